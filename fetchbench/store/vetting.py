"""What a run from elsewhere must pass before it is graded. docs/sharing.md lists the limits."""

import os
import stat
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

import jmespath

from fetchbench.errors import RunError
from fetchbench.store.plan import valid_items
from fetchbench.store.run import BLOBS, Run

_MOST_PROVIDERS = 200
_MOST_CALLS = 5_000_000
_HIGHEST_PRICE = 1e9
_LONGEST_PATH = 2000
_MOST_COPIES = 1000

# In these a JMESPath hands one part's output to the next, so their copies multiply.
_CHAINS = ("pipe", "subexpression", "index_expression", "projection")


def refuse_links(folder: Path) -> None:
    """Nothing may be read, or later written, through a link; and a pipe would never end."""
    for place in (folder, folder / BLOBS):
        if not place.is_dir():
            continue
        with os.scandir(place) as entries:
            for entry in entries:
                if not (entry.is_file(follow_symlinks=False) or _is_real_folder(entry)):
                    raise RunError(
                        f"The run in {folder} holds {Path(entry.path).relative_to(folder)}, which "
                        "is a link or a special file. Replace it with a plain file, or remove it."
                    )


def _is_real_folder(entry: os.DirEntry[str]) -> bool:
    status = entry.stat(follow_symlinks=False)
    return stat.S_ISDIR(status.st_mode) and not getattr(status, "st_reparse_tag", 0)  # a junction


def flaws(run: Run) -> Iterator[str]:
    """Whoever edits a run can hash it again, so sound hashes do not make it a sound run."""
    yield from _excesses(run)
    needed = {name for spec in run.providers.values() for name in spec.relies_on}
    for name in sorted(needed.union(run.manifest.selected) - run.providers.keys()):
        yield f"the settings of {name} are missing"
    for question in valid_items(run.manifest, run.checks[:1])[0] if run.checks else ():
        if not question.facts:
            yield f'the question "{question.id}" is graded, but has no facts'
    if run.manifest.started.tzinfo is None:
        yield "its start has no time zone"


def _excesses(run: Run) -> Iterator[str]:
    """Settings by which a few bytes could ask for more than any machine has."""
    if max(len(run.providers), len(run.manifest.selected)) > _MOST_PROVIDERS:
        yield f"it has over {_MOST_PROVIDERS} providers"
    planned = len(run.manifest.items) * sum(spec.repeats for spec in run.providers.values())
    if planned * max(1, len(run.checks)) > _MOST_CALLS:
        yield f"it plans over {_MOST_CALLS:,} calls"
    for name, spec in run.providers.items():
        if (spec.price or 0) > _HIGHEST_PRICE:
            yield f"the price of {name} is too high to add up"
        for setting, path in spec.paths().items():
            if not _is_modest(path):
                yield f'"{setting}" of {name} is not a JMESPath that a reply can safely be read by'


def _is_modest(path: str) -> bool:
    try:
        return len(path) <= _LONGEST_PATH and _copies(jmespath.compile(path).parsed) <= _MOST_COPIES
    except (ValueError, RecursionError):
        return False


def _copies(node: Any) -> int:
    """About how many times the output can hold the input: `[@, @] | [@, @]` gives 4."""
    kind, children = node["type"], [child for child in node["children"] if isinstance(child, dict)]
    counts = [_copies(child) for child in children] or [1]
    if kind == "function_expression":
        if node["value"] == "join" and children and children[0]["type"] != "literal":
            return _MOST_COPIES + 1  # a separator taken from the reply, once for each item
        if node["value"] in ("map", "to_string"):  # escaping may double a string
            return prod(counts) * (2 if node["value"] == "to_string" else 1)
    if kind.startswith(("multi_select", "function")):
        return sum(counts)
    return prod(counts) if kind.endswith(_CHAINS) else max(counts)
