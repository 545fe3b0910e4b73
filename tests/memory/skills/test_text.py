import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from vault_memory.memory import skills
from vault_memory.memory.skills.sections import patched
from vault_memory.store.format.outline import headings

BLOCKS = st.lists(
    st.sampled_from(["text", "- item", "```\n## B\n```", "> ## B", "    ## B", "### Sub", "<div>\n</div>\n"]),
    min_size=1,
    max_size=4,
).map("\n\n".join)


@given(st.text(max_size=200))
def test_a_slug_is_always_a_name_that_hosts_take(name):
    slug = skills.slug(name)
    assert re.fullmatch(r"(?:[a-z0-9]+(?:-[a-z0-9]+)*)?", slug)
    assert len(slug) <= 64
    assert skills.slug(slug) == slug


@pytest.mark.parametrize(
    ("name", "slug"),
    [("CI/CD Übersicht", "ci-cd-ubersicht"), ("NUL", "nul-skill"), ("word " * 20, "-".join(["word"] * 13))],
)
def test_slugs(name, slug):
    assert skills.slug(name) == slug


@given(BLOCKS, BLOCKS, BLOCKS, st.sampled_from(["\n", "\r\n"]))
def test_a_patch_changes_one_section_only(first, old, last, newline):
    def body(middle):
        return f"## A\n{first}\n\n## B\n{middle.rstrip()}\n\n## C\n{last}".replace("\n", newline)

    assert patched(body(old), "b", "new\nlines") == body("new\nlines")


@pytest.mark.parametrize("body", ["", "intro", "## A", "## A\n## B\nx", "## B", "# Title\n\n## A\ntext\n"])
def test_a_missing_or_empty_section_is_filled(body):
    result = patched(body, "B", "new")
    assert result.endswith("## B\nnew\n")
    assert [heading.title for heading in headings(result)].count("B") == 1


@pytest.mark.parametrize(
    ("data", "description"),
    [
        (
            b"---\nname: Other\ndescription: Use when: it breaks\n  again\n---\nBody",
            "Use when: it breaks again",
        ),
        (b'---\ndescription: "say "hi" now"\n---\nBody', 'say "hi" now'),
        (b"---\r\ndescription: fix ticket #41 now\r\n---\r\nBody", "fix ticket #41 now"),
        ("---\ndescription: café\n---\nBody".encode("utf-16"), "café"),
        (b"---\ndescription:\n---\nBody", "Body"),
        (b"# Title\n\nBody", "Body"),
    ],
)
def test_normalising_gives_a_file_that_every_host_reads(data, description):
    repaired = skills.normalised(data, "x")
    assert yaml.safe_load(repaired.split(b"---\n")[1]) == {"name": "x", "description": description}
    assert repaired.endswith(b"Body")
    assert skills.normalised(repaired, "x") == repaired


def test_normalising_leaves_a_good_file_alone():
    data = b"---\nname: x # mine\ndescription: >\n  Two\n  lines\nlicense: MIT\n---\nBody\n"
    assert skills.normalised(data, "x") == data
