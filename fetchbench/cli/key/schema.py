"""`fetchbench key schema`: JSON Schemas for editors."""

from pathlib import Path

import click

from fetchbench.cli import context

_NAMES = ("key", "pages", "bench")


@click.command()
@click.argument("name", type=click.Choice(_NAMES), required=False)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write key.json, pages.json and bench.json there.",
)
def schema(name: str | None, output: Path | None) -> None:
    """Print or write JSON Schemas, for completion in an editor.

    \b
    Example:
      fetchbench key schema -o schemas
    """
    from fetchbench.api.keys import schema_text, write_schema

    if output is None:
        click.echo(schema_text(name or "key"), nl=False)
        return
    for each in [name] if name else _NAMES:
        click.echo(f"Wrote {click.format_filename(write_schema(each, output, context.folder()))}")
