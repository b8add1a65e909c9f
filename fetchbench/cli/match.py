"""`fetchbench match`: try one fact on one text."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fetchbench.cli import context
from fetchbench.errors import InputError
from fetchbench.report.escaping import one_line

if TYPE_CHECKING:
    from fetchbench.match import Match

_CONTEXT = 45  # characters shown on each side
_MOST_SHOWN = 5


@click.command()
@click.argument("fact")
@click.argument("file", required=False, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--near",
    multiple=True,
    metavar="PHRASE",
    help="Words that must stand within 200 characters of the fact.",
)
@click.option("--regex", is_flag=True, help="FACT is a regular expression in RE2 syntax.")
@click.option(
    "-q",
    "--question",
    default="",
    metavar="TEXT",
    help="The question asked, for the lenient reading.",
)
@context.json_option
def match(
    fact: str, file: Path | None, near: tuple[str, ...], regex: bool, question: str, as_json: bool
) -> None:
    """Show where a fact matches a text, or why it does not.

    FILE may be HTML, Markdown, PDF, JSON, XML or plain text. Without it, standard input is read.
    The exit status is 1 when the fact is not found strictly, even if the lenient reading finds it.
    Put -- before a fact that starts with a dash.

    \b
    Examples:
      fetchbench match '$12' pricing.html --near Team
      echo 'Use --force-with-lease' | fetchbench match -- --force
    """
    from fetchbench.api.matching import search_document, typed_fact

    wanted = typed_fact(fact, near, regex=regex)
    if file is not None and str(file) != "-":
        body, name = context.given_path(file).read_bytes(), file.name
    elif sys.stdin.isatty():
        raise InputError("There is no text to search. Name a FILE, or pipe the text in.")
    else:
        body, name = sys.stdin.buffer.read(), "Standard input"
    found = search_document(wanted, body, name, question)
    if as_json:
        context.print_json(found.document())
    elif matches := found.matches:
        times = "once" if len(matches) == 1 else f"{len(matches):,} times"
        click.secho(f"Found {times}.", fg="green", bold=True)
        for each in matches[:_MOST_SHOWN]:
            _print_in_context(found.text, each, "green")
    else:
        click.secho("Not found.", fg="red", bold=True)
        if miss := found.nearest:
            _print_in_context(found.text, miss.place, "yellow")
            click.echo(one_line(f"Refused: {miss.reason}."))
        else:
            click.echo("Nothing in the text is like it.")
        if found.lenient:
            click.secho("The lenient reading finds it.", fg="yellow", bold=True)
            _print_in_context(found.text, found.lenient, "yellow")
    context.fail_if(not found.matches)


def _print_in_context(text: str, place: "Match", colour: str) -> None:
    start, end = max(0, place.start - _CONTEXT), place.end + _CONTEXT
    before = ("…" if start else "") + one_line(text[start : place.start]).lstrip()
    after = one_line(text[place.end : end]).rstrip() + ("…" if end < len(text) else "")
    marked = click.style(f"«{one_line(text[place.start : place.end])}»", fg=colour, bold=True)
    click.echo(f"  {before}{marked}{after}")
