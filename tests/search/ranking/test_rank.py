from datetime import UTC, datetime, timedelta

import pytest

MARCH = datetime(2026, 3, 10, tzinfo=UTC)
MAY = datetime(2026, 5, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("redis timeout", "Redis has a timeout of five seconds", "Redis runs on the worker host"),
        ("price_cents", "Read price_cents", "Each price is rounded to whole cents"),
        ("3.11", "Needs 3.11", "Needs 11.3"),
        ("--force", "Ask before any --force", "Brute force works"),
        ("db", "The db sits in Frankfurt", "Nightly database dumps"),
        ("red car", "Sam parked a red car outside", "Red paint ruined one car door"),
    ],
)
def test_the_closer_match_leads_though_it_is_older(notes, query, better, worse):
    notes.add(better, worse)
    assert notes.find(query) == [better, worse]


def test_a_label_counts_for_more_than_a_mention(notes):
    notes.add("Rotate keys monthly", labels="security")
    notes.add("Lunch with security")
    assert notes.find("security") == ["Rotate keys monthly", "Lunch with security"]


@pytest.mark.parametrize(
    ("query", "old", "new"),
    [
        ("indent", "Indent is 2 spaces", "Indent is 4 spaces in every file that we own"),
        ("indent", "Indent is 2 spaces", "From now on we indent with tabs, as the linter wants"),
        ("which database", "The database is MySQL", "Our database is PostgreSQL 16 on a managed host"),
        ("what to use for installs npm", "Use npm for installs", "Use pnpm, not npm"),
        ("用户住在哪里", "用户住在柏林", "用户现在住在巴黎"),
        ("where are logs kept", "Logs are kept in Splunk", "Logs moved from Splunk to Loki"),
    ],
)
def test_of_two_conflicting_entries_the_newer_leads(notes, query, old, new):
    notes.add(old, new)
    assert notes.find(query) == [new, old]


def test_a_chain_of_changes_runs_newest_first(notes):
    chain = ["Port is 8100", "The port is 8200 locally", "Port is 8300 for the local test server, like 8200"]
    notes.add(*chain)
    assert notes.find("port") == chain[::-1]


def test_a_question_about_the_past_or_the_old_value_finds_the_old_entry(notes):
    notes.add("Logs are kept in Splunk", "Logs moved from Splunk to Loki", "Port is 8100", "Port is 8200")
    assert notes.find("where were logs kept")[0] == "Logs are kept in Splunk"
    assert notes.find("port 8100")[0] == "Port is 8100"


def test_an_unrelated_change_does_not_displace_the_answer(notes):
    notes.add(
        "Invoice numbers come from one locked counter row", "Phone numbers are now optional on every form"
    )
    assert notes.find("invoice numbers")[0].startswith("Invoice")


def test_a_named_period_chooses_between_matches(notes):
    notes.add("Outage from a full disk on the build host", date=MARCH)
    notes.add("Outage from DNS", date=MAY)
    assert "disk" in notes.find("outage in March")[0]
    assert "DNS" in notes.find("outage last month")[0]


def test_a_month_with_no_year_is_the_latest_one_that_has_entries(notes):
    notes.add("Outage from a bad cable", date=MARCH.replace(year=2023))
    notes.add("Outage from a full disk on the build host", date=MARCH.replace(year=2024))
    notes.add("Outage from DNS", date=MAY)
    assert "disk" in notes.find("outage in March")[0]
    assert "DNS" in notes.find("outage in March 2025")[0]


def test_a_period_alone_lists_its_entries(notes):
    notes.add("Painted the shed", date=notes.now - timedelta(days=1))
    notes.add("Fed the cat", date=MAY)
    assert notes.find("what did we do yesterday?") == ["Painted the shed"]


def test_the_date_alone_does_not_beat_the_words(notes):
    notes.add("Deploy with make", date=MARCH)
    notes.add("Fed the cat", date=notes.now)
    assert notes.find("how do I deploy today")[0] == "Deploy with make"


def test_entries_from_the_conversation_on_the_subject_gain(notes):
    notes.add("The timeout is 5 s", "Webhooks come from Stripe", session="payments")
    notes.add("A timeout hit CI", session="builds")
    found = notes.find("webhook timeout")
    assert found.index("The timeout is 5 s") < found.index("A timeout hit CI")


def test_related_finds_the_near_duplicate_of_a_long_text(notes):
    text = " ".join(f"step{number}" for number in range(500))
    notes.add("step1 alone", "nothing shared")
    twin = notes.add(text + " done")
    notes.reconcile()
    assert list(notes.index.related(f'NOT "{text}', among=None, limit=1)) == [twin]
    assert notes.index.related("nothnig", among=None, limit=5) == {}


FILLER = " ".join(f"filler{number}" for number in range(300))


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        pytest.param(f"Backups run {FILLER[:900]}", f"{FILLER[:900]} Backups run", id="the lead"),
        pytest.param(f"backup backup backup {FILLER}", f"backups {FILLER}", id="saturation"),
        pytest.param(f"{FILLER} backups", f"{FILLER} backups {FILLER} {FILLER} backups", id="length"),
        pytest.param(f"{FILLER} backups, backups", f"{FILLER} backups, tapes", id="repetition"),
        pytest.param(f"{FILLER} backups", f"{FILLER} [[Backups]] [backups](backups.md)", id="links"),
        pytest.param(f"backups {FILLER}", f"backup {FILLER}", id="spelling"),
    ],
)
def test_what_counts_in_a_long_entry(notes, better, worse):
    notes.add(better, worse)
    assert notes.find("backups") == [better, worse]


def test_short_facts_do_not_bury_a_long_entry_on_the_subject(notes):
    guide = f"Backups and how to restore backups. {FILLER} Test the backups. Keep backups for a year."
    notes.add(guide, *(f"Host h{number} is in rack r{number} and has no backups" for number in range(3)))
    notes.add(*(f"Fact number {number}" for number in range(200)))
    assert notes.find("restore backups")[0] == guide


def test_a_title_finds_its_own_entry_first(notes):
    notes.add(FILLER, names="Daily notes\nJournal")
    notes.add("Templates for them", names="Templates for daily notes and the journal")
    notes.add("Daily notes: my daily notes go in the journal, a journal of daily notes")
    assert notes.find("daily notes")[0] == notes.find("journal")[0] == FILLER
    notes.add("One daily note, and more daily notes", names="Daily note")
    assert notes.find("Daily_Notes")[0] == FILLER
    notes.add("Nulls break it", names="Avoid NOT IN")
    notes.add("Avoid nulls")
    assert notes.find("Avoid NOT IN")[0] == "Nulls break it"
    assert notes.find("journal templates")[0] == "Templates for them"


@pytest.mark.parametrize(
    ("query", "answer", "newer"),
    [
        (
            "rotate nginx logs",
            "Rotate nginx logs: put a file in logrotate.d, then run the command by hand to check.",
            "Run this command on each file. Now the photos are small. Errors go to the logs, beside nginx.",
        ),
        (
            "Postgres backup",
            "# Postgres backup\n\nRun pg_dump each night and copy the backup file to the second server.",
            "# Printer setup\n\nCopy the driver file to the server instead. Keep a backup of the driver.",
        ),
        ("cancel a parcel", "Cancel a parcel on the order page", f"Cancel on the order page now. {FILLER}"),
    ],
)
def test_a_newer_entry_on_another_subject_supersedes_nothing(notes, query, answer, newer):
    notes.add(answer, newer)
    assert notes.find(query) == [answer, newer]


def test_a_change_announced_in_indonesian_leads(notes):
    notes.add("Log aplikasi disimpan di Splunk", "Log aplikasi sekarang pindah ke Loki karena biaya")
    assert "Loki" in notes.find("log aplikasi disimpan di mana")[0]
