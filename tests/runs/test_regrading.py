"""`grade` and `explain`, offline."""

import shutil

import pytest

from tests.loopback import Server
from tests.workspaces import Bench, question, results, row, search_provider, unwrapped


@pytest.fixture
def questions(bench):
    """The key of a run whose server has stopped."""
    with Server() as server:
        source = server.add("/source", "<p>alpha bravo charlie</p>")
        key = [question("a", source, "alpha"), question("b", source, "bravo")]
        key.append(question("rotten", source, "zulu"))
        reply = results({"url": source, "text": "first alpha, then \x1b[31m[bold]charlie"})
        bench.write(key, {"p": search_provider(server.add("/search", reply))})
        bench.printed = bench("run", "--json").stdout
    return key


def regrade(bench, key):
    return bench.json("grade", "--key", bench.save("other.toml", {"question": key}))


@pytest.mark.usefixtures("questions")
def test_a_run_grades_to_the_same_bytes_anywhere_by_any_name(bench, tmp_path):
    (folder,) = (bench.root / "snapshots").iterdir()
    (bench.root / "keys/key.toml").write_text("not even TOML", encoding="utf-8")
    for name in ([], ["latest"], [folder.name], [folder]):
        assert bench("grade", *name, "--json").stdout == bench.printed
    copy = shutil.copytree(folder, tmp_path / "elsewhere" / "renamed")
    assert Bench(tmp_path)("grade", copy, "--json").stdout == bench.printed


def test_a_corrected_key_is_verified_against_the_stored_sources(bench, questions):
    a, b, _ = questions
    assert row(bench.json("grade"), "p")["scores"]["full"] == 0.5
    assert row(regrade(bench, [a, b | {"facts": ["charlie"]}]), "p")["scores"]["full"] == 1

    document = regrade(bench, [a, b | {"facts": ["first"]}])  # in the reply, but not on the page
    assert row(document, "p")["n"] == 1
    assert [(d["id"], d["verdict"]) for d in document["dropped"]] == [("b", "failed")]


def test_what_was_not_asked_in_those_words_is_left_out_and_listed(bench, questions):
    a, b, rotten = questions
    key = [
        a | {"question": "Another question?"},
        b | {"source": "https://other.example/"},
        rotten | {"facts": ["alpha"]},
        a | {"id": "new"},
    ]
    document = regrade(bench, key)
    assert {d["id"]: d["reason"] for d in document["dropped"]} == {
        "a": "its question changed since the run",
        "b": "its source changed since the run",
        "rotten": "it was never asked in this run",
        "new": "it was never asked in this run",
    }
    assert row(document, "p")["scores"] is None


def test_the_signature_covers_what_is_graded_and_nothing_else(bench, questions):
    a, b, _ = questions
    original = bench.json("grade")["signature"]
    upkeep = {"note": "seen", "checked": "2026-01-01", "tags": ["x"], "stale": ["old"]}
    assert regrade(bench, [b, a | upkeep])["signature"] == original
    assert regrade(bench, [b, a | {"facts": ["charlie"]}])["signature"] != original


def test_a_key_may_be_named_from_a_workspace_that_is_given_after_it(bench, questions, tmp_path):
    document = Bench(tmp_path).json("grade", "--key", "keys/key.toml", "-C", bench.root)
    assert document["verdicts"]["facts"] == 2


@pytest.mark.usefixtures("questions")
def test_explain_shows_each_fact_in_its_context(bench):
    found = unwrapped(bench("explain", "latest", "a").stdout)
    assert "found alpha in result 1 first «alpha», then" in found
    assert "\x1b" not in found
    assert "[bold]charlie" in found
    missed = unwrapped(bench("explain", "latest", "b", "p").stdout)
    assert "missed bravo on page 1: alpha «bravo» charlie" in missed
    assert unwrapped(bench("explain", "b", "p").stdout) == missed
    assert 'missing "zulu"' in unwrapped(bench("explain", "latest", "rotten").stdout)


@pytest.mark.usefixtures("questions")
@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["explain", "latest", "roten"], 'Did you mean "rotten"?'),
        (["explain", "latest", "a", "nobody"], "It has: p"),
        (["explain", "yesterday", "a"], 'no run "yesterday"'),
        (["explain"], "Give the id of a question"),
        (["grade", "yesterday"], 'no run "yesterday"'),
        (["grade", "--key", "absent.toml"], "absent.toml"),
    ],
)
def test_a_wrong_name_is_explained(bench, arguments, said):
    assert said in bench(*arguments, exit=2).stderr


def test_a_run_that_is_too_large_to_hold_reads_the_same_from_disk(bench, server, monkeypatch):
    source, other = server.add("/source", "<p>alpha bravo</p>"), server.add("/other", "<p>bravo")
    reply = results({"url": other, "text": "alpha"}, {"url": f"{server.base}/gone", "text": "x"})
    key = [question("a", source, "alpha"), question("b", source, "bravo")]
    bench.write(key, {"p": search_provider(server.add("/search", reply))})
    assert row(bench.json("run"), "p")["scores"]["top1"] == 0.5
    commands = (("grade", "--json"), ("report", "-o", "-"))
    held = [bench(*command).stdout for command in commands]
    monkeypatch.setattr("fetchbench.store.spooling.MOST_HELD", 0)
    monkeypatch.setattr("fetchbench.boards.reader._KEPT_CHARS", 0)
    assert [bench(*command).stdout for command in commands] == held
