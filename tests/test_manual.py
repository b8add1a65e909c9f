"""The manual describes today's product: its links lead somewhere, and its examples are accepted."""

import json
import re
import shlex
import tomllib

import click
import msgspec
import pytest

import fetchbench
from fetchbench.cli import main
from fetchbench.model import Question
from tests.material import ROOT
from tests.workspaces import output_of, shipped_presets, unwrapped

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", TEXTS[page], re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def parse(command, arguments):
    """Raises if click would not accept the words. Values are not converted, and nothing is run."""
    context = click.Context(command)
    if not isinstance(command, click.Group):
        _, extra, _ = command.make_parser(context).parse_args(arguments)
        assert not extra
        return
    context.allow_interspersed_args = False
    _, rest, _ = command.make_parser(context).parse_args(arguments)
    if rest:
        parse(command.get_command(context, rest[0]), rest[1:])


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", TEXTS[page], flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = (page.parent / target).resolve() if target else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), anchor


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in TEXTS[PAGES[0]]] == []


@each_page
def test_commands_are_accepted(page):
    for line in re.findall(r"^(?:\$ (?:.*\| )?| +(?:run: )?)fetchbench (.*)", TEXTS[page], re.M):
        parse(main, shlex.split(re.split(r" [|>]", line)[0], comments=True))


@each_page
def test_toml_examples_parse(page):
    for block in re.findall(r"```toml\n(.*?)```", TEXTS[page], re.S):
        assert tomllib.loads(block)


def test_every_setting_is_explained():
    tables = json.loads(output_of("key", "schema", "bench"))["properties"]
    names = {
        *tables["run"]["properties"],
        *tables["providers"]["additionalProperties"]["properties"],
    }
    manual = "".join(TEXTS.values())
    written = {name for name in names if re.search(rf"`{name}\b|^{name} =", manual, re.M)}
    assert names - written <= {"reader"}  # set by three presets


def test_every_field_of_a_key_and_rule_of_lint_is_explained(bench):
    names = [field.encode_name for field in msgspec.structs.fields(Question)]
    said = unwrapped(bench.write()("key", "lint", "--ignore", "?", exit=2).stderr)
    rules = re.search(r"The rules are: (.*)\.", said)[1].split(", ")
    page = TEXTS[ROOT / "docs" / "keys.md"]
    assert [name for name in (*names, *rules) if not re.search(rf"`{name}[` ]", page)] == []


def test_every_public_name_is_explained():
    page = TEXTS[ROOT / "docs" / "python.md"]
    assert [name for name in fetchbench.__all__ if name not in page] == []


def test_the_readme_counts_the_presets():
    (claimed,) = re.findall(r"over (\d+) \[presets", TEXTS[PAGES[0]])
    assert len(shipped_presets()) > int(claimed)
