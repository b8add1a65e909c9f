"""`fetchbench report`: write a run's report."""

from pathlib import Path

import click

from fetchbench.cli import context
from fetchbench.errors import InputError


@click.command()
@click.argument("names", metavar="[RUN]...", nargs=-1)
@click.option(
    "--format",
    "form",
    type=click.Choice(
        ["html", "md", "csv", "json", "trec", "qrels", "jsonl"], case_sensitive=False
    ),
    help="By default, what the suffix of FILE says, or else html.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path),
    help="Where to write it; - is stdout. By default HTML goes to reports/, the rest to stdout.",
)
@click.option("--open", "then_open", is_flag=True, help="Then open the file in your browser.")
@click.option("--public", is_flag=True, help="Show totals, and only questions marked `public`.")
@click.option("--history", is_flag=True, help="Add trends, from the earlier runs in snapshots/.")
@click.option(
    "-p",
    "--provider",
    "providers",
    metavar="NAME",
    multiple=True,
    help="For trec, qrels and jsonl: write only this provider. Repeatable.",
)
@context.key_option
@context.rank_by_option
def report(
    names: tuple[str, ...],
    form: str | None,
    output: Path | None,
    then_open: bool,
    public: bool,
    history: bool,
    providers: tuple[str, ...],
    keys: list[Path],
    rank_by: str | None,
) -> None:
    """Write a run's report, as HTML, Markdown or data.

    It says who leads, what is noise, and why each miss happened. It needs no network.

    RUN is a run's id, its folder, its bundle or "latest". Of several, the last is
    reported, and the others give its trends.

    \b
    Examples:
      fetchbench report --open
      fetchbench report --format md >> "$GITHUB_STEP_SUMMARY"
      fetchbench report --public --history -o site/index.html
      fetchbench report bundles/*.zip -o site/index.html
    """
    from fetchbench.api.reporting import format_for, report_text, report_warnings, write_report
    from fetchbench.api.results import as_graded

    form = form or format_for(output)
    to_stream = _is_stream(output) if output else not (form == "html" or then_open)
    if to_stream and then_open:
        raise InputError("--open needs a file. Name one with -o, or leave -o out.")
    *earlier, run_name = names or ["latest"]
    if earlier and history:
        raise InputError(
            "--history takes the runs in snapshots/. Give it one run, or leave it out."
        )
    if earlier or history:
        context.limit_memory(*earlier)
    context.limit_memory(run_name)
    run = as_graded(run_name, context.folder(), keys, rank_by, to_report=True)
    for warning in report_warnings(run, form, providers):
        context.warn(warning)
    runs = earlier or history
    if to_stream:
        pieces = report_text(run, form, public=public, providers=providers, history=runs)
        with click.open_file(output or "-", "wb") as stream:
            stream.writelines(piece.encode("utf-8") for piece in pieces)
        return
    written = write_report(
        run, output, format=form, public=public, providers=providers, history=runs
    )
    click.echo(written)
    if then_open:
        _open(written)


def _is_stream(output: Path) -> bool:
    return output == Path("-") or output.is_char_device() or output.is_fifo()


def _open(path: Path) -> None:
    import webbrowser

    click.get_current_context().close()  # or the browser would inherit a bundle's memory ceiling
    if not webbrowser.open(path.absolute().as_uri()):
        click.echo("No browser could be started here. Open that file in one.", err=True)
