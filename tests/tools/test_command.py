import json
import socket
import sys

import pytest

from tests.tools.asking import ask
from tests.workspaces import question, row, unwrapped


def python(script, *arguments, **settings):
    command = [sys.executable, "-c", f"import json, sys\n{script}", *arguments]
    return {"kind": "answer", "command": command} | settings


def test_a_question_reaches_the_program_as_text(bench):
    wording = 'Is it $12; `id` $(id) "é" {url} > out?'
    found, calls = ask(bench, python("print(json.dumps(sys.argv[1:]))", "{query}"), wording)
    assert json.loads(calls[wording].exchanges[0].read()) == [wording]
    assert found["scores"]["full"] == 1


@pytest.mark.parametrize(
    ("arguments", "query", "last"),
    [
        (["{query}"], "--force: what is it?", " --force: what is it?"),
        (["-d", "{query}"], "@types/node?", " @types/node?"),
        (["--", "{query}"], "-O2?", "-O2?"),
        (["--query={query}"], "-O2?", "--query=-O2?"),
        (["{query}", "-n{count}"], "Why?", "-n5"),
    ],
)
def test_a_question_never_becomes_a_flag(bench, arguments, query, last):
    _, calls = ask(bench, python("print(json.dumps(sys.argv))", *arguments, count=5), query)
    assert json.loads(calls[query].exchanges[0].read())[-1] == last


def test_stdin_and_a_mapping(bench):
    script = "print(json.dumps(dict(hits=[dict(u='', t=sys.stdin.read())])))"
    mapping = {"kind": "search", "results": "hits", "fields": {"url": "u", "text": "t"}}
    found, _ = ask(bench, python(script, stdin="{query}", **mapping), "$12?", "$13?")
    assert found["scores"]["fact@5"] == 0.5


def test_whose_failure(bench):
    script = "exec(sys.argv[1])"
    scripts = ["exit('no route')", "while 1: print('x' * 9999)", "pass", "print('$12')"]
    found, calls = ask(bench, python(script, "{query}"), *scripts, max_reply_mb=1)
    assert (found["answered"], found["scores"]["full"]) == (2, 0.25)
    reasons = ["exit code 1: no route", "over the cap of 1 MB", "", ""]
    assert [calls[script].reason for script in scripts] == reasons


def test_a_missing_program_is_not_measured(bench):
    found, _ = ask(bench, {"kind": "answer", "command": ["my tool", "{query}"]}, "a", exit=1)
    assert "as an item of its own" in found["reason"]


def test_a_key_in_an_argument_or_a_complaint_is_not_stored(bench):
    key = "sk-it's-0123456789"
    signals = [{"means": "bad_key", "contains": "rejected"}]
    provider = python("exit(sys.argv[1] + ' rejected')", "${K}", "{query}", signals=signals)
    found, _ = ask(bench, provider, "a", exit=1, env={"K": key})
    assert "bad key" in found["reason"]
    assert b"0123456789" not in bench.stored_bytes()


@pytest.mark.parametrize(
    ("command", "remedy"),
    [
        (["bash", "-lc", "tool {query}"], "a shell read the question as code"),
        (["env", "A=1", "/bin/sh", "-c", "tool {query}"], "a shell read the question as code"),
        (["cmd.exe", "/c", "tool", "{query}"], "a shell read the question as code"),
        (["{query}"], "must begin with a program"),
        (["tool"], "never uses"),
        ("tool {query}", "as in ["),
    ],
)
def test_mistakes_in_the_table(bench, command, remedy):
    bench.write([], {"tool": {"kind": "answer", "command": command}})
    assert remedy in unwrapped(bench("run", exit=2).stderr)


def test_the_deadline_ends_the_whole_group_and_keeps_the_output_so_far(bench):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        child = (
            f"import socket, time; held = socket.create_connection({listener.getsockname()});"
            "print('so far', flush=True); time.sleep(60)"
        )
        parent = f"import subprocess; subprocess.run([sys.executable, '-c', {child!r}])"
        _, calls = ask(bench, python(parent, "{query}", timeout=2), "a")
        [exchange] = calls["a"].exchanges
        assert (exchange.error, exchange.read().strip()) == ("timeout", b"so far")
        with listener.accept()[0] as held:
            held.settimeout(5)
            assert held.recv(1) == b""  # the grandchild's end has closed


@pytest.mark.parametrize(
    "printed", [r"Set max\_size.", "<!doctype html><p>Set <b>max</b>_size.", "Set max_size."]
)
def test_a_fetched_page_scores_the_same_in_any_format(bench, server, printed):
    provider = python("print(sys.argv[1])", printed, "{url}", kind="fetch")
    bench.write(
        [question("q", server.add("/", "<p>Set max_size.</p>"), "max_size")], {"t": provider}
    )
    assert row(bench.json("run"), "t", "fetch")["scores"]["full"] == 1
