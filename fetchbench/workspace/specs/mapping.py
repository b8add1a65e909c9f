"""How to read a provider's reply: where its results are, and what its errors mean."""

from collections.abc import Iterator
from typing import Literal

import jmespath
import msgspec
from jmespath.exceptions import JMESPathError
from msgspec import Struct

from fetchbench.workspace.specs.base import Spec


class Fields(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """JMESPaths: within each item of `results`, or within the whole reply if that is unset."""

    url: str | None = None
    title: str | None = None
    text: str | None = None


class Signal(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a reply means when every condition that is given holds. The first that fits decides."""

    means: Literal["bad_key", "no_credit", "rate_limited", "failed", "empty"]
    status: tuple[int, ...] = ()
    when: str | None = None  # a JMESPath that is truthy on the reply
    contains: str | None = None


class MappedSpec(Spec, frozen=True, kw_only=True):
    results: str | None = None
    fields: Fields = Fields()
    signals: tuple[Signal, ...] = ()

    def paths(self) -> dict[str, str]:
        """Every JMESPath, by the name of its setting."""
        named = {"results": self.results}
        named |= {f"fields.{n}": path for n, path in msgspec.structs.asdict(self.fields).items()}
        named |= {f"signals[{n}].when": signal.when for n, signal in enumerate(self.signals)}
        return {name: path for name, path in named.items() if path is not None}

    def problems(self) -> Iterator[str]:
        yield from self.placeholder_problems()
        for name, path in self.paths().items():
            if complaint := _path_problem(path):
                yield f'"{name}" is not a valid JMESPath: {complaint}'
        if self.kind == "search" and self.results is None:
            yield '"results" is missing. Give the JMESPath to the ranked list, like "data.items".'
        if self.kind == "search" and not (self.fields.text or self.fields.title):
            yield (
                '"fields" must say where each result\'s text is, as in '
                'fields = { url = "link", title = "title", text = "snippet" }.'
            )
        if any(not (s.status or s.when or s.contains) for s in self.signals):
            yield 'each of "signals" needs a condition: "status", "when" or "contains".'


def _path_problem(path: str) -> str | None:
    try:
        jmespath.compile(path).search({})
    except jmespath.exceptions.JMESPathTypeError:
        return None  # only because the trial reply is empty
    except JMESPathError as error:
        cause = str(error).splitlines()[0].removesuffix(", for expression:").rstrip(":")
        return (
            f"{path!r} ({cause}). Write it like data.items or choices[0].text, with double quotes "
            "round a name that holds a hyphen."
        )
    return None
