from pathlib import Path

import click

from fetchbench.cli import context, gates


@click.command()
@context.run_argument
@click.option(
    "--key",
    "keys",
    metavar="FILE",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Grade with this key, joined to the run by id. Repeatable.",
)
@gates.fail_under_option
@context.json_option
def grade(run_name: str, keys: tuple[Path, ...], floors: gates.Floors, as_json: bool) -> None:
    """Grade a stored run again, offline.

    RUN is a run's id, its folder, its bundle or "latest".

    \b
    Examples:
      fetchbench grade --json
      fetchbench grade latest --key keys/corrected.toml
    """
    from fetchbench.grade.grading import grade as grade_run
    from fetchbench.workspace.keys import load_questions

    key = load_questions([context.given_path(path) for path in keys]) if keys else None
    card = grade_run(context.stored_run(run_name), key)
    context.print_scores(card, as_json=as_json)
    gates.enforce(card, floors)
