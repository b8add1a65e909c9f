"""The demo, and the manual's commands, which are run in the workspace that it leaves."""

import re
import shlex
import subprocess
from collections import Counter

import pytest

from fetchbench import open_run, write_report
from tests.material import ROOT
from tests.workspaces import FETCHBENCH, Bench, row, unwrapped


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo's workspace, with the practice web still up and `printed` as its output."""
    bench = Bench(tmp_path_factory.mktemp("demo") / "work space")
    command = [*FETCHBENCH, "demo", "--serve", bench.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            bench.printed = ""
            while "Ctrl-C" not in bench.printed:
                bench.printed += (line := process.stdout.readline())
                assert line, bench.printed
            bench.first = bench.json("grade")
            yield bench
        finally:
            process.kill()


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def test_the_demo_does_the_whole_job_and_says_that_it_is_practice(demo):
    document = demo.first
    assert document["practice"]
    assert "practice data" in demo.printed.lower()
    assert (document["verdicts"]["close"], document["verdicts"]["failed"]) == (1, 1)
    assert len({r["scores"]["fact@5"] for r in document["boards"]["search"]}) >= 3
    assert all(r["status"] == "measured" for rows in document["boards"].values() for r in rows)
    assert row(document, "http", "fetch")["n"] >= 24
    assert row(document, "trafilatura", "fetch")["scores"]["facts"] < 1
    assert "agent" in document["boards"]
    assert ("blocked" in document["boards"]) != ("Left out" in demo.printed)
    assert list(demo.root.glob("reports/*.html"))


def test_what_it_says_to_try_next_works(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    suggested = re.findall(r"^ +fetchbench (.*)", demo.printed, re.M)
    assert len(suggested) >= 3
    for line in suggested:
        arguments = [a for a in shlex.split(line, comments=True) if a != "--open"]
        assert Bench(tmp_path)(*arguments).output


@pytest.mark.parametrize("edition", [(), ("--public",)], ids=["full", "public"])
def test_every_board_reads_the_same_when_a_run_is_too_large_to_hold(demo, edition, monkeypatch):
    bundle = demo.root / "run.zip"

    def outputs():
        demo("export", demo.first["run"], *edition, "-o", str(bundle))
        graded = open_run(bundle)
        forms = ("html", "json", "csv", "jsonl")
        files = [bundle, *(write_report(graded, bundle.with_suffix(f".{form}")) for form in forms)]
        return [file.read_bytes() for file in files]

    held = outputs()
    monkeypatch.setattr("fetchbench.store.spooling.MOST_HELD", 2)
    assert outputs() == held


def test_the_commands_of_the_page_on_runs(demo):
    commands = re.findall(r"^\$ fetchbench (.*)", "".join(blocks("runs.md", "console")), re.M)
    assert commands
    for command in commands:
        assert demo(*shlex.split(command, comments=True)).stdout


def test_the_example_of_the_page_on_python(demo, monkeypatch):
    monkeypatch.chdir(demo.root)
    names = {}
    exec(blocks("python.md", "python")[0], names)
    assert Counter(q["verdict"] for q in names["verdicts"]) == demo.first["verdicts"]
    assert row(names["scores"], "passages")["scores"] == row(demo.first, "passages")["scores"]


def test_the_demo_leaves_a_real_workspace_alone(bench):
    bench.write()
    assert "a folder of its own" in unwrapped(bench("demo", ".", exit=2).stderr)
