"""What every command's output has in common."""

import pytest
from rich.console import Console

from fetchbench.cli import main
from fetchbench.report.table import Table
from fetchbench.report.terminal.screen import print_table
from fetchbench.wording import listed
from tests.workspaces import question, results, search_provider, unwrapped


@pytest.fixture
def keyless(bench, server):
    url = server.add("/s", results("$12"))
    variables = {"a": "${A_KEY}", "b": "${B_KEY}${B_ZONE}", "c": "${A_KEY}", "open": "none"}
    providers = {name: search_provider(url, headers={"x-key": v}) for name, v in variables.items()}
    return bench.write([question("price", None, "$12")], providers)


def test_no_summary_is_cut_off_at_80_columns(bench):
    for group in ((), ("key",), ("providers",)):
        commands = bench(*group, "--help", terminal_width=78).stdout.partition("and exit.")[2]
        assert commands
        assert "..." not in commands


def test_every_command_has_an_example(bench):
    for name in main.list_commands(None):
        assert "Example" in bench(name, "--help").stdout


def test_unset_variables_are_named_once(keyless):
    reason = "A_KEY, B_KEY and B_ZONE are not set. Put them in the environment or in .env."
    planned = keyless("run", "--unverified", "--dry-run").output
    assert f"a, b and c would be skipped: {reason}" in unwrapped(planned)
    made = keyless("run", "--unverified", exit=1).output
    assert f"a, b and c: not measured: {reason}" in unwrapped(made)
    assert made.count("A_KEY") == planned.count("A_KEY") == 1


def test_no_line_ends_in_a_space(keyless):
    printed = keyless("run", "--unverified", exit=1).output
    for arguments in (["providers"], ["history"], ["run", "--dry-run"], ["explain", "price"]):
        printed += keyless(*arguments).output
    assert " \n" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lint"], 'No such command "lint". Did you mean "key lint"?'),
        (["verfy"], 'No such command "verfy". Did you mean "verify"?'),
        (["providers", "check"], "Missing argument"),
        (["--colour"], "No such option"),
        (["key", "lint", "--ignore", "all"], 'There is no rule "all".'),
        (["key", "import", "mine.toml"], "mine.toml: a key in TOML needs no import."),
    ],
)
def test_a_mistake_comes_first_and_in_one_form(keyless, arguments, message):
    assert keyless(*arguments, exit=2).stderr.startswith(f"error: {message}")


@pytest.mark.parametrize(("width", "left_out"), [(16, []), (15, ["cc"]), (11, ["cc", "bb"])])
def test_spare_columns_give_way_in_order(width, left_out):
    table = Table("name", figures=("bb", "cc", "empty"), spare=("empty", "cc", "bb"))
    table.add_row("seventy", "1", "2", "")  # " seventy  bb  cc" takes 16 columns
    assert print_table(Console(width=width, quiet=True), table) == left_out


@pytest.mark.parametrize(
    ("names", "most", "text"),
    [("a", None, "a"), ("abc", 3, "a, b and c"), ("abcd", 2, "a, b and 2 more")],
)
def test_names_are_listed_as_in_a_sentence(names, most, text):
    assert listed(list(names), most) == text
