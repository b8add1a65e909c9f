"""Counts, lists of names, paths and suggestions, the same in every message."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int | None = None) -> str:
    """As in "a, b and c", or with `most=1`, "a and 2 more"."""
    if most is not None and len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to a message, or "" if no choice is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.65)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""


def display_path(path: Path) -> str:
    """Relative to the current folder, when it lies inside."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)
