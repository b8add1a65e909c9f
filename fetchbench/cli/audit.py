"""`fetchbench audit`: check a public edition against its full run."""

import click

import fetchbench
from fetchbench.cli import context


@click.command()
@click.argument("public")
@click.argument("full")
@context.json_option
def audit(public: str, full: str, as_json: bool) -> None:
    """Check a public edition against the full bundle.

    PUBLIC was made by `export --public`. FULL is the same run's whole bundle, or its folder.
    Exits with 1 unless every question, reply and score is what PUBLIC committed to.

    \b
    Example:
      fetchbench audit march-public.zip march.zip
    """
    context.limit_memory(public, full)
    found = fetchbench.audit_bundle(public, full, workspace=context.folder())
    if as_json:
        context.print_json(found)
    elif found["matches"]:
        click.echo(
            f"Run {found['run']} is what was committed to: the questions ({found['public']:,} "
            f"public, {found['private']:,} private), their replies and their scores all agree."
        )
    context.fail_with([f"{problem}." for problem in found["problems"]])
