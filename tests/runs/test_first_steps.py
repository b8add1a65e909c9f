"""What a newcomer meets: help, `init`, a dry run, the boards, and the Python API."""

import asyncio
import re
import subprocess
import sys

import click
import pytest

import fetchbench
from fetchbench.cli import main
from tests.loopback import Response
from tests.workspaces import question, results, row, search_provider, unwrapped


def commands(group=main):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield command
        if isinstance(command, click.Group):
            yield from commands(command)


@pytest.mark.parametrize("command", list(commands()), ids=lambda command: command.name)
def test_every_command_has_an_example(command):
    assert "  fetchbench " in command.help


def test_help_begins_with_the_three_commands_that_matter(bench):
    first = bench("--help").stdout.partition("Start here:\n")[2].partition("\n\n")[0]
    assert [line.split()[0] for line in first.splitlines()] == ["demo", "init", "run"]


def imported_by(*arguments):
    """The top-level packages that a command loads."""
    command = [sys.executable, "-X", "importtime", "-m", "fetchbench", *arguments]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    packages = set(re.findall(r"^import time:.*\| +(\w+)", said, re.M))
    assert "click" in packages
    return packages


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {"httpx", "rich", "msgspec", "asyncio", "jinja2"}


def test_version_completion_and_a_misspelt_command(bench):
    assert bench("--version").stdout == f"fetchbench {fetchbench.__version__}\n"
    assert 'Did you mean "verify"?' in bench("verfy", exit=2).stderr
    asking = {"_MAIN_COMPLETE": "bash_complete", "COMP_WORDS": "main gr", "COMP_CWORD": "1"}
    assert bench(env=asking).stdout == "plain,grade\n"


def test_init_makes_a_workspace_that_loads(bench):
    bench("init")
    assert ".env" in (bench.root / ".gitignore").read_text(encoding="utf-8").split()
    assert bench.json("run", "--dry-run")["calls"] == 4


def test_an_empty_workspace_has_no_example_and_points_to_drafting(bench):
    assert "key draft --site URL" in bench("init", "--empty").stdout
    assert not fetchbench.load_workspace(bench.root).questions


def test_init_keeps_what_is_there(bench):
    bench.write([question("mine", "https://a.example/", "alpha")])
    (bench.root / ".gitignore").write_bytes(b"build/\r\ndist/")
    settings = (bench.root / "bench.toml").read_bytes()
    bench("init")
    bench("init")
    assert (bench.root / "bench.toml").read_bytes() == settings
    assert (bench.root / ".gitignore").read_bytes() == b"build/\r\ndist/\r\n.env\r\n"
    assert [path.name for path in (bench.root / "keys").iterdir()] == ["key.toml"]


@pytest.mark.parametrize("line", ["# never commit .env here", "!.env", "# .env"])
def test_init_ignores_the_api_keys_though_a_line_only_mentions_them(bench, line):
    (bench.write().root / ".gitignore").write_text(line, encoding="utf-8")
    bench("init")
    assert (bench.root / ".gitignore").read_text(encoding="utf-8") == f"{line}\n.env\n"


@pytest.fixture
def small(bench, server):
    source = server.add("/source", "<p>alpha bravo</p>")
    providers = {
        "a-provider-with-quite-a-long-name": search_provider(server.add("/a", results("alpha"))),
        "broke": search_provider(server.add("/b", Response("\x1b]0;owned\x07", 402))),
    }
    questions = [question(fact, source, fact) for fact in ("alpha", "bravo", "zulu")]
    return bench.write(questions, providers)


def test_a_dry_run_counts_calls_and_sends_nothing(small, server):
    assert "At most 3 calls" in small("run", "--dry-run", "-p", "broke").stdout
    assert not server.requests
    assert not (small.root / "snapshots").exists()


@pytest.mark.parametrize(
    "wrong", [["--rank-by", "topp3"], ["--max-cost", "-1"], ["--fail-under", "nobody:80%"]]
)
def test_a_dry_run_refuses_what_the_run_would(small, server, wrong):
    assert small("run", "--dry-run", *wrong, exit=2).stderr == small("run", *wrong, exit=2).stderr
    assert not server.requests


def test_the_boards_fit_100_columns_and_say_what_was_left_out(small):
    result = small("run", exit=1)
    assert max(map(len, result.stdout.splitlines())) <= 100
    assert "\x1b" not in result.output
    printed = unwrapped(result.stdout)
    for part in (
        "50%",
        "2 questions",
        "broke: not measured: out of credit",
        "2 facts, 1 failed",
        "zulu",
    ):
        assert part in printed
    assert small.json("grade")["signature"] in printed
    assert "run --resume" in result.stderr


def test_run_and_grade_import_only_what_they_use(small):
    unused = {"jinja2", "openpyxl", "playwright", "pypdfium2", "tomlkit", "trafilatura"}
    assert imported_by("-C", small.root, "run") & {"httpx", *unused} == {"httpx"}
    graded = imported_by("-C", small.root, "grade", "--json")
    assert graded & {"msgspec", "asyncio", "httpx", "rich", *unused} == {"msgspec"}


def test_the_python_api_gives_the_documents_of_the_command_line(small):
    workspace = fetchbench.load_workspace(small.root)
    verdicts = [q["verdict"] for q in fetchbench.verify_workspace(workspace)["questions"]]
    assert verdicts == ["facts", "facts", "failed"]

    async def as_in_a_notebook():
        return fetchbench.run_workspace(workspace, providers=["a-provider-with-quite-a-long-name"])

    document = asyncio.run(as_in_a_notebook())
    assert row(document, "a-provider-with-quite-a-long-name")["scores"]["full"] == 0.5
    assert document == fetchbench.grade_run(workspace=small.root) == small.json("grade")
    with pytest.raises(fetchbench.FetchbenchError, match="no run"):
        fetchbench.grade_run("absent", workspace=workspace)
