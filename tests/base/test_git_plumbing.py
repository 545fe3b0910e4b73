import os

import pytest

from tests.support import git, write
from vault_memory.base import git_plumbing
from vault_memory.base.git_plumbing import GitError, parse_raw, read_objects, stream_blobs


def test_raw_output_is_parsed_with_headings_merges_and_deletions():
    output = "c1\0\n:100644 000000 a 0 D\0:odd\0c2\0c3\0::100644 100755 100644 a b c MM\0x\ny\0"
    deleted, merged = parse_raw(output)
    assert (deleted.commit, deleted.path, deleted.blob) == ("c1", ":odd", None)
    assert (merged.commit, merged.path, merged.blob) == ("c3", "x\ny", "c")
    assert merged.before == [("a", "100644"), ("b", "100755")]


def test_a_missing_object_is_left_out_and_a_cut_one_is_an_error():
    output = b"a missing\nb blob 0\n\nc blob 2\nx\n\n"
    assert dict(read_objects(lambda *_, stdin: output, "abc")) == {"b": b"", "c": b"x\n"}
    with pytest.raises(GitError, match="doctor"):
        dict(read_objects(lambda *_, stdin: output[:-2], "abc"))


@pytest.mark.parametrize("has_posix_spawn", [True, False])
def test_blobs_are_streamed_in_blocks(tmp_path, monkeypatch, has_posix_spawn):
    git(tmp_path, "init", "-q")
    blob = git(tmp_path, "hash-object", "-w", write(tmp_path, "a", "12345"))
    if not has_posix_spawn:
        monkeypatch.delattr(os, "posix_spawnp")
    env = git_plumbing.isolated_environment(tmp_path / ".git")
    streamed = [[*blocks] for _, blocks in stream_blobs([blob, "1" * 40], 2, env)]
    assert streamed == [[b"12", b"34", b"5"]]
