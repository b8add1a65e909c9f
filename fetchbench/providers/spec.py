"""The settings that every provider has, and what other code may ask of any route."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import cache
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, Literal, Self

import msgspec
from msgspec import Meta, Struct

from fetchbench.config.secrets import Secrets
from fetchbench.config.variables import VARIABLE, map_strings
from fetchbench.model import Question, TruthPage
from fetchbench.urls import is_web_url
from fetchbench.wording import did_you_mean, listed

Kind = Literal["search", "fetch", "answer", "docs", "agent"]
Count = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0)]

PLACEHOLDER = re.compile(r"(?<!\$)\{([a-z_]+)\}")

# What each kind may put in a request. The first is what it is asked, so it cannot be left out.
PLACEHOLDERS: dict[str, tuple[str, ...]] = {
    "search": ("query", "count"),
    "fetch": ("url",),
    "answer": ("query", "count"),
    "docs": ("query", "count", "library", "repo"),
    "agent": ("query",),
}
_ALL_PLACEHOLDERS = {name for names in PLACEHOLDERS.values() for name in names}

MOST_NAMED = 10  # questions or rows, in one message

_imported = cache(resolve_name)


def is_filled_in(template: str) -> bool:
    """Whether it differs from call to call."""
    return not _ALL_PLACEHOLDERS.isdisjoint(PLACEHOLDER.findall(template))


def url_problems(settings: Mapping[str, object]) -> Iterator[str]:
    """A variable may stand for a URL's start, and a variable or a placeholder for any part."""
    for name, url in settings.items():
        if url is None or str(url).startswith("${"):
            continue
        if not is_web_url(PLACEHOLDER.sub("1", VARIABLE.sub("1", str(url)))):
            yield f'"{name}" must begin with http:// or https://, and a valid host.'


RUNS_A_COMMAND, READS_FILES = "it runs a command", "it reads files on this machine"


class Spec(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="route"):
    """docs/settings.md explains each field."""

    # A table that has any of these settings is this route's.
    CHOSEN_BY: ClassVar[tuple[str, ...]] = ()
    # Its Provider and its reader, as "module:name" beside the spec. Each is imported when first
    # needed, so that grading loads nothing that makes a call.
    CALL: ClassVar[str]
    READ: ClassVar[str]
    # The settings that shape what is sent. They may hold secrets, and a resumed run may not
    # change them. The others only say how fast to ask and how to read the replies.
    SENT: ClassVar[tuple[str, ...]] = ()
    # These shape what is sent too, but hold no secret, and so are stored with variables filled in.
    SENT_OPENLY: ClassVar[tuple[str, ...]] = ()
    # The settings that reach into this machine, and how. From a stranger's run they are not used.
    RISKS: ClassVar[Mapping[str, str]] = {}

    # Its replies were recorded elsewhere, so that we neither send nor time a call.
    supplied: ClassVar[bool] = False
    # Its exchanges are the page's own, with the site's status and headers.
    reads_pages_itself: ClassVar[bool] = False

    kind: Kind
    use: str | None = None
    profile: str | None = None
    count: Count = 5
    classes: tuple[str, ...] = ()
    concurrency: Count = 4
    per_minute: Annotated[float, Meta(gt=0)] | None = None
    timeout: Seconds | None = None
    price: Annotated[float, Meta(ge=0)] | None = None
    price_date: date | None = None
    max_query_chars: Count | None = None
    max_query_words: Count | None = None
    about: str | None = None  # what these settings are
    source: str | None = None  # on whose word
    as_of: date | None = None  # and when that was read
    changed: tuple[str, ...] = ()  # set by the loader: the profile's options that were overridden
    unset: tuple[str, ...] = ()  # set by the loader: variables that the other settings lacked

    @classmethod
    def claims(cls, table: Mapping[str, Any]) -> bool:
        return any(setting in table for setting in cls.CHOSEN_BY)

    def load(self, part: str) -> Any:
        """What `CALL` or `READ` names."""
        return _imported(f"{type(self).__module__.rpartition('.')[0]}.{part}")

    @property
    def sent(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*self.SENT, *self.SENT_OPENLY)}

    @property
    def placeholders(self) -> set[str]:
        found: set[str] = set()
        map_strings(self.sent, lambda text: found.update(PLACEHOLDER.findall(text)))
        return found

    @property
    def repeats(self) -> int:
        """How many times each question is put."""
        return 1

    @property
    def reports_cost(self) -> bool:
        """Whether its replies may say what they cost, with no `price` to go by."""
        return False

    @property
    def cost_is_listed(self) -> bool:
        """Whether the cost on its replies is worked out by us, from prices in its settings."""
        return False

    @property
    def gives_urls(self) -> bool:
        return False

    def paths(self) -> dict[str, str]:
        """Every JMESPath by which its replies are read, by the name of its setting."""
        return {}

    @property
    def needed_paths(self) -> tuple[str, ...]:
        """The settings among `paths` that must find something for a reply to be of use."""
        return ()

    @property
    def lookup_paths(self) -> tuple[str, ...]:
        """The settings among `paths` whose finding goes into a later request of the same call."""
        return ()

    @property
    def tool_providers(self) -> dict[str, str]:
        """The provider behind each tool that we offer a lane's model."""
        return {}

    @property
    def relies_on(self) -> tuple[str, ...]:
        """The other providers that this one calls."""
        return tuple(self.tool_providers.values())

    def unset_variables(self, secrets: Secrets) -> list[str]:
        return [*self.unset, *secrets.unset(self.sent)]

    def with_secrets(self, secrets: Secrets) -> Self:
        """The spec to call with. It must never be stored or printed."""
        return msgspec.structs.replace(self, **secrets.expand(self.sent))

    def problems(self) -> Iterator[str]:
        """Mistakes that the types do not catch, each with its remedy."""
        yield from ()

    def conflicts(self, providers: Mapping[str, "Spec"]) -> Iterator[str]:
        """Mistakes in what this provider says of the others."""
        yield from ()

    def placeholder_problems(self) -> Iterator[str]:
        allowed, used = PLACEHOLDERS[self.kind], self.placeholders
        for name in sorted(used - set(allowed)):
            # Other braces are left alone: a GraphQL query is full of them.
            if (hint := did_you_mean(name, allowed)) or name in _ALL_PLACEHOLDERS:
                yield f"{{{name}}} is not filled in for a {self.kind} provider.{hint}"
        if allowed[0] not in used and not (self.kind == "docs" and used & {"library", "repo"}):
            yield f'the request never uses "{{{allowed[0]}}}". Put it where the API expects it.'


def over_cap(spec: Spec, items: Iterable[Question | TruthPage]) -> str | None:
    """A warning that names them. They are still sent whole, as a cut one is another question."""
    chars, words = spec.max_query_chars, spec.max_query_words

    def is_too_long(query: str) -> bool:
        return bool((chars and len(query) > chars) or (words and len(query.split()) > words))

    questions = (item for item in items if isinstance(item, Question))
    too_long = list(dict.fromkeys(each.id for each in questions if is_too_long(each.question)))
    if not too_long:
        return None
    limits = ((chars, "characters"), (words, "words"))
    cap = " or ".join(f"{limit:,} {unit}" for limit, unit in limits if limit)
    named = listed(too_long, MOST_NAMED)
    return f"too long for its cap of {cap}: {named}. Sent whole, so a refusal is a failed call"
