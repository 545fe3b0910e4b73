"""Word forms, stop words and symbols, in one vault that mixes every language."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vault_memory.search.language import stop_words, word_forms

# For each language a short note, and another form of one of its words.
INFLECTED = {
    "arabic": ("ملف الإعدادات في الجذر", "الملف"),
    "armenian": ("Պահուստային պատճենները պահվում են", "պատճեն"),
    "basque": ("Zerbitzaria goizean pizten da", "zerbitzariak"),
    "catalan": ("Les contrasenyes caduquen", "contrasenya"),
    "czech": ("Zálohy běží každou noc", "zálohami"),
    "danish": ("Filerne gemmes lokalt", "filen"),
    "dutch": ("Wachtwoorden verlopen snel", "wachtwoord"),
    "esperanto": ("La dosieroj estas grandaj", "dosieron"),
    "estonian": ("Varukoopiad tehakse öösel", "varukoopiatest"),
    "finnish": ("Tietokannassa on virhe", "tietokannasta"),
    "french": ("Les migrations échouaient souvent", "échoué"),
    "german": ("Die Häuser sind alt", "Hauses"),
    "greek": ("Η βάση δεδομένων είναι αργή", "βάσης"),
    "hindi": ("फ़ाइलें बैकअप में रखो", "फाइल"),
    "hungarian": ("A szerveren fut", "szerverek"),
    "indonesian": ("Gunakan pnpm untuk proyek ini", "menggunakan"),
    "irish": ("Tá an bhunachar mall", "bunachar"),
    "italian": ("Le cartelle sono condivise", "cartella"),
    "lithuanian": ("Slaptažodžiai keičiami kasmet", "slaptažodis"),
    "nepali": ("कागजातहरू सुरक्षित छन्", "कागजातमा"),
    "norwegian": ("Rapportene sendes fredag", "rapporten"),
    "persian": ("کتاب‌ها روی میز هستند", "کتاب"),
    "polish": ("Klucze trzymamy w sejfie", "kluczami"),
    "portuguese": ("As implantações falharam ontem", "implantar"),
    "romanian": ("Parolele expiră lunar", "parolă"),
    "russian": ("Мы перенесли базу на новый сервер", "база"),
    "serbian": ("Лозинке се мењају", "лозинка"),
    "sesotho": ("Batho ba sebetsa", "motho"),
    "spanish": ("Guardamos copias cada noche", "guardar"),
    "swedish": ("Nycklarna ligger i valvet", "nycklar"),
    "tamil": ("கோப்புகள் இங்கே உள்ளன", "கோப்பு"),
    "turkish": ("Sunucu sabah açılır", "sunucularda"),
    "yiddish": ("די קינדער שפּילן", "קינד"),
}


@pytest.fixture(scope="module")
def mixed(make_notes):
    notes = make_notes()
    notes.add("The build runs on the shared worker", *(text for text, _ in INFLECTED.values()))
    return notes


@pytest.mark.parametrize("language", INFLECTED)
def test_another_form_of_a_word_finds_its_entry(mixed, language):
    text, query = INFLECTED[language]
    assert mixed.find(query)[:1] == [text]


def test_every_language_has_stop_words_and_a_case():
    assert set(stop_words.by_language()) == {"english", *INFLECTED}


@pytest.mark.parametrize(
    "family",
    [
        "tulis menulis ditulis penulisan",
        "kirim mengirim pengiriman kirimkan",
        "kerja bekerja pekerjaan mengerjakan",
        "periksa memeriksa diperiksa pemeriksaan",
        "masuk memasukkan dimasukkan",
        "cek mengecek pengecekan",
        "simpan menyimpan penyimpanan",
    ],
)
@pytest.mark.parametrize("frame", ["{}", "Ini yang harus {} untuk tim"])
def test_indonesian_affixes(notes, family, frame):
    texts = [frame.format(word) for word in family.split()]
    notes.add(*texts, frame.format("kopi"))
    for word in family.split():
        found = notes.find(word)
        assert set(found) <= set(texts)
        # A note of one word has no known language, and then a root of three letters must be typed bare.
        assert len(found) == len(texts) or (frame == "{}" and word in ("mengecek", "pengecekan"))


def test_a_foreign_stemmer_leaves_english_entries_alone(notes):
    notes.add("Der Server ist auf dem neuen Port", "The port is closed", "The porter has the key")
    assert notes.find("port") == ["The port is closed", "Der Server ist auf dem neuen Port"]


def test_stop_words_of_the_query_s_language_find_nothing(notes):
    notes.add("Itu yang benar", "Wir sind für dich da", "Это на столе")
    assert (
        notes.find("apa itu zebra yang liar") == notes.find("wir für Zebras") == notes.find("на зебре") == []
    )
    assert notes.find("itu") == ["Itu yang benar"]


def test_a_word_is_a_stop_word_only_in_its_own_language(notes):
    notes.add("Serwer jest już na nowym porcie, ale nie działa", "We run the tests with jest")
    assert notes.find("jest config") == ["We run the tests with jest"]


def test_an_entry_may_be_in_two_languages():
    text = "Kami tidak bisa menyimpan data yang lama. Das ist aber nicht schlimm. It is the plan."
    assert set(word_forms.detect(text)) == {"indonesian", "german"}


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("🚀", 0),
        ("what does 🚀 stand for", 0),
        ("??", 1),
        ("||", 1),
        ("⚠", 2),
        ("→", 2),
        ("👍", 3),
        ('"🚀"', 0),
    ],
)
def test_emoji_and_symbols_find_their_entries(notes, query, found):
    texts = [
        "Put🚀in release titles",
        "Prefer ?? over || for defaults",
        "⚠️ draft → final",
        "Agreed 👍🏽",
        "Why?",
    ]
    notes.add(*texts)
    assert notes.find(query) == [texts[found]]


def test_a_symbol_may_be_quoted_and_is_best_alone(notes):
    notes.add("Arrows use => here", "Sort with <=>")
    assert notes.find('"=>"') == ["Arrows use => here", "Sort with <=>"]


@given(st.text() | st.text("aé İßяΩ\u0301\u200c.-क\ud800"), st.sampled_from([None, (), word_forms.LATIN]))
def test_forms_are_safe_to_join_with_spaces(text, spoken):
    for form in word_forms.forms(text, spoken):
        assert form.encode()
        assert form.split() == [form]
        assert '"' not in form
