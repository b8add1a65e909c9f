"""`fetchbench key`: the group of commands that write and check answer keys."""

import click

from fetchbench.cli.key import add, draft, export, import_, lint, mine, quote, schema


@click.group(
    commands=[
        add.add,
        draft.draft,
        export.export,
        import_.import_,
        lint.lint,
        mine.mine,
        quote.quote,
        schema.schema,
    ]
)
def key() -> None:
    """Write, import and check answer keys.

    \b
    Examples:
      fetchbench key add https://harbor.example/pricing --find '$12'
      fetchbench key lint
    """
