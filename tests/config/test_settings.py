"""Settings are forgiving to read, and a mistake is named."""

import subprocess
import sys

import pytest

from tests.support import cli, cli_json, configure, write
from vault_memory.config import settings
from vault_memory.config.file import has_value


def load(tmp_path, local, synced=""):
    return settings.load(write(tmp_path, "config.toml", local), write(tmp_path, "vault.toml", synced))


@pytest.mark.parametrize(
    "saved",
    [
        "memoryCharLimit = 80\r\n".encode("utf-8-sig"),
        "memoryCharLimit = 80".encode("utf-16"),
        "# café\nmemory_char_limit = 80".encode("cp1252"),
        'MemoryCharLimit = "80"',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    assert load(tmp_path, saved) == settings.Config(memory_char_limit=80)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("memoryCharLimt = 1", "memoryCharLimt is not a setting. Did you mean memoryCharLimit?"),
        ("memoryCharLimit = -1", "memoryCharLimit must be a whole number"),
        ("memoryCharLimit = true", "memoryCharLimit must be a whole number"),
        ('memoryOverflowStrategy = "drop"', "memoryOverflowStrategy must be one of auto-consolidate"),
        ("[sessionSearch]\nvariant = 3", "sessionSearch.variant must be one of"),
    ],
)
def test_a_mistake_names_its_key_and_spares_the_rest(tmp_path, line, said):
    loaded = load(tmp_path, f"userCharLimit = 7\n{line}")
    assert (loaded.user_char_limit, loaded.memory_char_limit) == (7, 5000)
    assert said in loaded.warnings[0]


def test_the_old_switch_means_reject_unless_a_strategy_is_named(tmp_path):
    assert load(tmp_path, "autoConsolidate = false").memory_overflow_strategy == "reject"
    both = 'autoConsolidate = false\nmemoryOverflowStrategy = "fifo-evict"'
    assert load(tmp_path, both).memory_overflow_strategy == "fifo-evict"


def test_the_synced_file_can_set_caps_and_nothing_else(tmp_path):
    loaded = load(tmp_path, "", 'userCharLimit = 7\nllmModelOverride = "x"')
    assert (loaded.user_char_limit, loaded.llm_model_override) == (7, "")
    assert "belongs in config.toml" in loaded.warnings[0]


def test_broken_toml_is_named_by_line_and_memory_still_works(home, vault):
    configure(home, "userCharLimit = 7\nmemoryMode = recall")
    done = cli("add", "kiwi")
    assert done.returncode == 0
    assert "config.toml: not valid TOML" in done.stderr
    assert "line 2" in done.stderr
    assert "config edit" in cli_json("config", "set", "userCharLimit", "9")["error"]


def test_set_and_unset_keep_comments_and_spelling(home, vault):
    configure(home, "# Mine\nuser_char_limit = 7  # small\n")
    cli("config", "set", "userCharLimit", "9")
    cli("config", "set", "sessionSearch.exclude", '["a", "b"]')
    cli("config", "set", "reviewEnabled", "no")
    assert (
        (home / "config.toml")
        .read_text()
        .startswith("# Mine\nuser_char_limit = 9  # small\nreviewEnabled = false\n")
    )
    assert cli_json("config")["settings"]["sessionSearch.exclude"] == ["a", "b"]
    cli("config", "unset", "userCharLimit")
    assert cli("config", "get", "userCharLimit").stdout == "5000\n"
    assert "whole number" in cli_json("config", "set", "userCharLimit", "-3")["error"]


def test_the_files_are_parsed_once_for_each_change(tmp_path):
    first = load(tmp_path, "userCharLimit = 7")
    assert load(tmp_path, "userCharLimit = 7") is first
    assert load(tmp_path, "userCharLimit = 8").user_char_limit == 8
    assert load(tmp_path, "userCharLimit = 8", "memoryCharLimit = 9").memory_char_limit == 9


@pytest.mark.parametrize(
    "saved",
    [
        'memoryMode = "recall"',
        'memory_mode = "Recall"'.encode("utf-16"),
        '# memoryMode = "recall"',
        'llmModelOverride = "recall"',
        "memoryMode = recall",
    ],
)
def test_the_hooks_quick_look_agrees_with_the_settings(tmp_path, saved):
    recalls = load(tmp_path, saved).memory_mode == "recall"
    assert has_value(tmp_path / "config.toml", "memoryMode", "recall") == recalls


def test_the_quick_look_does_not_load_the_settings():
    script = "import sys, vault_memory.config.file; assert 'dataclasses' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
