import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from fetchbench import InputError, load_workspace
from fetchbench.authoring.editing import append_questions, update_entries
from fetchbench.model import Fact, Question

NOON = datetime(2026, 11, 7, 12, tzinfo=UTC)
KEY = """\
# Prices, from the café's own pages

[[question]]
id = "a"   # keep this short
question = 'How much?'
facts = [
    "$10",  # monthly
    {text="14 days"},  # the trial
]

# About the second one
[[question]]
id = "b"
question = \"\"\"Is this a header?
[[question]]\"\"\"
checked = 2020-01-01  # long ago
facts = "no"
# the end
"""


@pytest.fixture
def key(tmp_path):
    (tmp_path / "keys").mkdir()
    path = tmp_path / "keys/key.toml"
    path.write_bytes(KEY.encode())
    return path


def read(path):
    return load_workspace(path.parent.parent).questions


def edit(path, id, **fields):
    [old] = [question for question in read(path) if question.id == id]
    assert update_entries([path], [(old, replace(old, **fields))]) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_edited_values_change(key, encoding, newline):
    key.write_bytes(KEY.replace("\n", newline).encode(encoding))
    facts = (Fact(("$12",)), Fact(("14 days",)))
    edit(key, "a", facts=facts, stale=(Fact(("$10",)),))
    edit(key, "b", checked=NOON)
    expected = (
        KEY.replace('"$10",', '"$12",')
        .replace("trial\n]\n", 'trial\n]\nstale = ["$10"]\n')
        .replace("2020-01-01", "2026-11-07T12:00:00Z")
    )
    assert key.read_bytes() == expected.replace("\n", newline).encode(encoding)


def test_none_removes_a_field(key):
    edit(key, "b", checked=None)
    assert read(key)[1].checked is None


def test_text_that_the_encoding_lacks_is_escaped(key):
    key.write_bytes(KEY.encode("cp1252"))
    edit(key, "a", quote=["月額 😀"])
    assert read(key)[0].quote == ("月額 😀",)
    assert b"caf\xe9" in key.read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        'question = [{ id = "a", question = "Q?", facts = ["x"] }]',
        '[question]\nid = "a"\nquestion = "Q?"\nfacts = "x"',
        '[[question]]\nid = "a"\nquestion = "Q?"\n[[question.facts]]\ntext = "x"\n',
        '  [[ "question" ]]\n  id = "a"\n  question = "Q?"\n  facts = "x"\n',
    ],
)
def test_other_toml_spellings_can_be_edited(key, text):
    key.write_text(text, encoding="utf-8")
    edit(key, "a", checked=NOON, facts=[Fact(("y",))])
    assert read(key) == (Question(id="a", question="Q?", facts=(Fact(("y",)),), checked=NOON),)


def test_an_edit_that_would_break_the_key_changes_nothing(key):
    with pytest.raises(InputError, match="is missing or empty"):
        edit(key, "a", facts=())
    assert key.read_bytes() == KEY.encode()


@pytest.mark.parametrize(
    ("old", "new", "left_alone"),
    [
        ('"$10"', '"$99"', ["a"]),
        ("How much?", "How dear?", ["a"]),
        ('id = "a"', 'id = "renamed"', ["a"]),
        ("# monthly", "# yearly", []),
        ('id = "a"', 'id = "a"\nnote = "Ask sales"', []),
        ("2020-01-01", "2021-01-01", []),
    ],
)
def test_only_what_was_verified_is_stamped(key, old, new, left_alone):
    seen = read(key)
    key.write_bytes(KEY.replace(old, new).encode())
    assert update_entries([key], [(q, replace(q, checked=NOON)) for q in seen]) == left_alone
    assert [q.checked for q in read(key)] == [None if left_alone else NOON, NOON]


def test_edits_at_once_lose_nothing_and_repeat_nothing(tmp_path):
    paths = [tmp_path / "keys" / name for name in ("a.toml", "b.toml")]

    def add(n):
        return append_questions(
            paths[n % 2], [Question(id="q", question=f"Q{n % 7}?", skip="draft")]
        )

    with ThreadPoolExecutor(8) as pool:
        added = [question for some in pool.map(add, range(8)) for question in some]
    assert sorted(question.question for question in added) == [f"Q{n}?" for n in range(7)]
    assert set(read(paths[0])) == set(added)


def test_a_big_endian_key_stays_so(key):
    key.write_bytes(f"\ufeff{KEY}".encode("utf-16-be"))
    edit(key, "b", checked=NOON)
    expected = KEY.replace("2020-01-01", "2026-11-07T12:00:00Z")
    assert key.read_bytes() == f"\ufeff{expected}".encode("utf-16-be")


def test_all_of_a_file_is_synced_before_it_replaces_the_old(key, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.fstat(file).st_size))
    edit(key, "a", checked=NOON)
    assert synced == [key.stat().st_size]


def test_a_failed_write_leaves_the_file_and_no_litter(key, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        edit(key, "a", checked=NOON)
    assert key.read_bytes() == KEY.encode()
    assert list(key.parent.iterdir()) == [key]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_links_and_permissions_survive(key, tmp_path):
    key.chmod(0o640)
    link = tmp_path / "other/keys/link.toml"
    link.parent.mkdir(parents=True)
    link.symlink_to(key)
    edit(link, "a", checked=NOON)
    assert link.is_symlink()
    assert key.stat().st_mode & 0o777 == 0o640
    assert read(key)[0].checked == NOON


@pytest.mark.parametrize("inline", ["", '{ id = "a", question = "Q?", facts = ["x"] }'])
def test_appending_after_an_inline_list(key, inline):
    key.write_text(f"# Mine\nquestion = [{inline}]\n", encoding="utf-8")
    before, new = read(key), Question(id="b", question="R?", skip="draft")
    append_questions(key, [new])
    assert read(key) == (*before, new)
    assert key.read_text(encoding="utf-8").startswith("# Mine\n")


def test_appending_makes_the_file(tmp_path):
    path, new = tmp_path / "keys" / "new.toml", Question(id="b", question="R?", skip="draft")
    append_questions(path, [new], comment="Made today")
    assert path.read_text(encoding="utf-8").startswith('# Made today\n\n[[question]]\nid = "b"\n')
    assert read(path) == (new,)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from("ab'\"\\\n\r\t\0\x7f#[]{}=é😀\u2028")))
def test_any_text_reads_back(tmp_path_factory, middle):
    path, text = tmp_path_factory.mktemp("key") / "keys/key.toml", f"<{middle}>"
    append_questions(path, [Question(id="a", question=text, facts=(Fact((text,), near=(text,)),))])
    edit(path, "a", quote=[text, "and"])
    [back] = read(path)
    assert (back.question, back.facts[0].near, back.quote) == (text, (text,), (text, "and"))
