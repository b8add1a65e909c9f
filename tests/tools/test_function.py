"""A Python function as a provider, named in the settings or given in code."""

import asyncio
import functools
import json
import subprocess
import sys
import textwrap
from collections import namedtuple
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

import fetchbench
from fetchbench import InputError, function_provider
from fetchbench.store import open_run
from tests.tools.asking import ask
from tests.workspaces import FETCHBENCH, Bench, question, row

HIT = {"url": "https://a.example/", "title": "Plans", "text": "It costs $12."}
SEARCH = {"kind": "search", "function": "engines:search"}


def save(bench, source, name="engines"):
    bench.root.mkdir(exist_ok=True)
    (bench.root / f"{name}.py").write_text(f"HIT = {HIT}\n" + textwrap.dedent(source))


def run(bench, function, *wordings, kind="search", **settings):
    """The row of a function that is given in code, and its stored calls."""
    wordings = wordings or ["Price?"]
    asked = [question(f"q{n}", None, "$12", question=text) for n, text in enumerate(wordings)]
    bench.write(asked, run={"read_pages": False})
    mine = function_provider(function, kind=kind, name="mine", **settings)
    return row(
        fetchbench.run_workspace(bench.root, providers=[mine], unverified=True), "mine", kind
    )


def reasons(bench):
    calls = open_run("latest", bench.root).calls.values()
    return [call.reason for call in sorted(calls, key=lambda call: call.id)]


async def awaited(query):
    await asyncio.sleep(0)
    return [HIT]


async def streamed(query):
    yield HIT


def endless(query):
    while True:
        yield HIT


class Engine:
    async def __call__(self, query):
        return (HIT,)


@dataclass
class Found:
    url: str
    title: str
    text: str


class Lazy:
    url = HIT["url"]

    @property
    def text(self):
        return HIT["text"]


@pytest.mark.parametrize(
    "function",
    [
        lambda query: [HIT],
        lambda query: awaited(query),
        lambda query: [Found(**HIT)],
        lambda query: [SimpleNamespace(**HIT)],
        lambda query: [Lazy()],
        lambda query: [namedtuple("Hit", HIT)(**HIT)],
        lambda query: [HIT | {"text": "\ud83d $12", "score": float("nan"), "at": object()}],
        awaited,
        streamed,
        endless,
        Engine(),
        functools.partial(lambda hits, query: hits, [HIT]),
    ],
)
def test_any_callable_and_any_sequence_of_results(bench, function):
    assert run(bench, function)["scores"]["full"] == 1


@pytest.mark.parametrize(
    ("function", "full"),
    [
        (lambda query: "It is $12.", 1),
        (lambda query: iter(["It is $1", "2."]), 1),
        (lambda query: None, 0),
    ],
)
def test_an_answer_is_a_string(bench, function, full):
    got = run(bench, function, kind="answer")
    assert (got["answered"], got["scores"]["full"]) == (1, full)


def test_only_the_result_is_stored_of_an_object(bench):
    run(bench, lambda query: [SimpleNamespace(**HIT, token="sk-0123456789")])
    assert b"0123456789" not in bench.stored_bytes()


def test_another_shape_is_read_by_a_mapping(bench):
    mapping = {"results": "hits", "fields": {"text": "snippet"}}
    got = run(bench, lambda query: {"hits": [{"snippet": "$12"}]}, **mapping)
    assert got["scores"]["full"] == 1


@pytest.mark.parametrize("error", [ValueError, SystemExit, TimeoutError, asyncio.CancelledError])
@pytest.mark.parametrize("is_async", [False, True])
def test_an_exception_is_one_failed_call(bench, error, is_async):
    def plain(query):
        if query == "Bad?":
            raise error("no index")
        return [HIT]

    async def coroutine(query):
        return plain(query)

    got = run(bench, coroutine if is_async else plain, "Bad?", "Good?")
    assert (got["status"], got["answered"], got["scores"]["full"]) == ("measured", 1, 0.5)
    assert reasons(bench)[0].startswith(f"{error.__name__} at test_function.py:")
    assert reasons(bench)[0].endswith(": no index")


def test_a_function_that_always_raises_is_not_measured(bench):
    got = run(bench, lambda query: 1 / 0, *(f"Price {n}?" for n in range(6)))
    assert got["status"] == "not_measured"
    assert got["reason"].startswith("every call failed: ZeroDivisionError at test_function.py:")


@pytest.mark.parametrize(
    ("kind", "good", "bad", "reason"),
    [
        ("search", [HIT], "$12", "str, and not a list of dicts"),
        ("search", [HIT], HIT, "dict, and not a list of dicts"),
        ("search", [HIT], ["$12"], "a list of str, and not a list of dicts"),
        ("answer", "$12", [HIT], "a list of dict, and not a string"),
    ],
)
def test_a_wrong_type_is_named(bench, kind, good, bad, reason):
    got = run(bench, {"Bad?": bad, "Good?": good}.get, "Bad?", "Good?", kind=kind)
    assert got["scores"]["full"] == 0.5
    assert f"the function returned {reason}" in reasons(bench)[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fn": "engines:search"}, "must be a function"),
        ({"fn": lambda query, count: []}, "must take one argument"),
        ({"kind": "serach"}, 'Did you mean "search"'),
        ({"name": "builtin"}, "cannot be a name"),
        ({"timout": 3}, 'Did you mean "timeout"'),
    ],
)
def test_a_wrong_argument_is_an_input_error(arguments, message):
    with pytest.raises(InputError, match=message):
        function_provider(**{"fn": awaited} | arguments)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import no_such_library", "ModuleNotFoundError at engines.py:2"),
        ("def search(:", "SyntaxError"),
        ("raise SystemExit('no key')", "no key"),
        ("def serach(query): ...", "has no attribute 'search'"),
        ("search = 3", "must be a function"),
        ("def search(query):\n import no_such_library", "No module named 'no_such_library'"),
    ],
)
def test_a_function_that_cannot_be_imported_is_not_measured_until_it_is_mended(
    bench, source, reason
):
    save(bench, source)
    got, _ = ask(bench, SEARCH, "Price?", exit=1, read_pages=False)
    assert got["status"] == "not_measured"
    assert reason in got["reason"]
    save(bench, "def search(query): return [HIT]  # mended")
    assert row(bench.json("run", "--resume", "latest"), "tool")["scores"]["full"] == 1


def test_a_refused_import_leaves_the_callers_own_path(bench, monkeypatch):
    save(bench, "", "json")
    expected = [*sys.path, str(bench.root)]
    monkeypatch.setattr(sys, "path", list(expected))
    got, _ = ask(bench, SEARCH | {"function": "json:search"}, "Price?", exit=1)
    assert "Python has a module json of its own" in got["reason"]
    assert sys.path == expected


def test_two_workspaces_may_have_modules_of_one_name(tmp_path):
    for name, text, full in (("a", "$12", 1), ("b", "$13", 0)):
        bench = Bench(tmp_path / name).write()
        save(bench, f"TEXT = {text!r}", "corpus")
        save(bench, "def search(query):\n import corpus\n return [{'text': corpus.TEXT}]")
        assert ask(bench, SEARCH, "Price?", read_pages=False)[0]["scores"]["full"] == full
    got, _ = ask(Bench(tmp_path / "c"), SEARCH, "Price?", exit=1)
    assert "No module named 'engines'" in got["reason"]


def test_one_call_at_a_time_stays_on_the_thread_that_imported_it(bench):
    source = """
        import sqlite3
        db = sqlite3.connect(":memory:")
        db.row_factory = sqlite3.Row
        def search(query): return db.execute("SELECT '$12' AS text")
    """
    save(bench, source)
    got, _ = ask(bench, SEARCH | {"concurrency": 1}, "A?", "B?", read_pages=False)
    assert got["scores"]["full"] == 1


def test_a_function_that_hangs_and_prints_spoils_neither_the_run_nor_its_json(bench):
    source = """
        import os, pathlib, time
        pathlib.Path(__file__).with_name("imported").touch()
        def search(query):
            os.write(1, b"from C")
            while query == "Hang?":
                print("still going")
                time.sleep(0.01)
            return [HIT]
    """
    save(bench, source)
    asked = [question(text[:-1], None, "$12", question=text) for text in ("Hang?", "A?", "B?")]
    provider = SEARCH | {"timeout": 1, "concurrency": 1}
    bench.write(asked, {"mine": provider}, run={"read_pages": False})

    def command(*words):
        argv = [*FETCHBENCH, "-C", bench.root, *words, "--json"]
        return json.loads(subprocess.run(argv, capture_output=True, timeout=60).stdout)

    assert row(command("run", "--unverified"), "mine")["answered"] == 2
    assert reasons(bench) == ["", "", "timeout"]
    (bench.root / "imported").unlink()
    assert row(command("grade"), "mine")["answered"] == 2
    assert not (bench.root / "imported").exists()
