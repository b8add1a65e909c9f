"""Give out the values of `${NAME}`, and keep them out of what is stored or printed."""

import io
import os
import re
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from fetchbench.config.files import read_text
from fetchbench.config.secrets.literals import (
    names_a_credential,
    replace_credential,
    replace_credentials_in,
)
from fetchbench.config.secrets.spellings import Spellings, replace_all
from fetchbench.config.variables import VARIABLE, map_strings, variables_in
from fetchbench.urls import login_of, without_login

# A shorter value, such as a port number, could stand in a reply by chance.
_SHORTEST_IN_REPLIES = 12
_SHORTEST_SAVED = 6  # for a value in .env whose name says that it is a credential

_REDACTED_ORIGIN = re.compile(r"(?P<start>https?://(?:[\w-]+\.)*)?\$\{(?P<name>\w+)\}")
_PLAIN_HOST = re.compile(r"(?:(?:[a-z0-9-]+\.)+[a-z]{2,12}|\d+(?:\.\d+){3}|localhost)(?::\d+)?")
_PLAIN_ORIGIN = re.compile(r"https?://[^/@?#\s]+/?")


class Secrets:
    """Gives out values of variables, and redacts each one that it has given out."""

    def __init__(
        self, values: Mapping[str, str], saved: Mapping[str, str | None] | None = None
    ) -> None:
        """`saved` is what `.env` holds. It counts where `values` leave a name unset."""
        self._saved = _present(saved or {})
        self._values = self._saved | _present(values)
        self._logins: dict[str, str] = {}
        self._given: dict[str, Spellings] = {}
        self._long: list[Spellings] = []

    @classmethod
    def of_workspace(cls, root: Path) -> "Secrets":
        saved: Mapping[str, str | None] = {}
        if (root / ".env").is_file():
            from dotenv import dotenv_values

            saved = dotenv_values(stream=io.StringIO(read_text(root / ".env")), interpolate=False)
        return cls(os.environ, saved)

    def __repr__(self) -> str:
        return "Secrets(...)"

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def unset(self, value: Any) -> list[str]:
        return [name for name in variables_in(value) if name not in self._values]

    def expand(self, value: Any) -> Any:
        """Fill in every variable that is set."""
        return map_strings(value, lambda text: VARIABLE.sub(self._give, text))

    def expand_openly(self, value: Any) -> Any:
        """For a setting that is never sent, and is stored as filled in: it is no secret."""
        return Secrets(self._values).expand(value)

    def hide_literals(self, value: Any, name: str = "") -> Any:
        """Turn credentials written straight into a setting into variables, so none is stored."""
        return self._hide(value, name, is_credential=False)

    def _hide(self, value: Any, name: str, is_credential: bool, flag: str = "") -> Any:
        """All that stands under a credential's name is one."""
        if isinstance(value, Mapping):
            return {
                key: self._hide(item, f"{name}_{key}", is_credential or names_a_credential(key))
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):  # in a command, a value is named by the flag before it
            before = ["", *map(str, value)]
            flags = [word if re.fullmatch(r"--[\w-]+", word) else "" for word in before]
            return type(value)(
                self._hide(item, f"{name}_{n}{flags[n]}", is_credential, before[n])
                for n, item in enumerate(value)
            )
        if not isinstance(value, str):
            return value
        as_variable = partial(self._name, setting=name)
        is_named = names_a_credential(name) and not re.search(r"_\d+$", name)  # a list's index
        if is_credential or (is_named and not (flag and value.startswith("-"))):
            return replace_credential(value, as_variable)
        return replace_credentials_in(value, as_variable, flag)

    def take_login(self, url: str) -> str:
        """The URL without its `user:password@`, which `with_login` puts back."""
        if login := login_of(url):
            user, _, password = self.expand(login).partition(":")
            self._logins[_origin(url)] = self.expand(login)
            if "${" not in login:
                self.expand(self._name(unquote(password or user), "login"))
        return without_login(url)

    def with_login(self, url: str) -> str:
        """Only for the origin that it was written with."""
        login = self._logins and not login_of(url) and self._logins.get(_origin(url))
        return url.replace("://", f"://{login}@", 1) if login else url

    def redact(self, data: bytes) -> bytes:
        """For what we sent, and for error messages: every value goes."""
        return replace_all(data, list(self._given.values()))

    def redact_reply(self, data: bytes) -> bytes:
        """For what we received: only values too long to be there by chance."""
        return replace_all(data, self._long)

    def redact_output(self, data: bytes) -> bytes:
        """For what a local program printed: it may have read any secret, not only those given."""
        return replace_all(data, [*self._long, *self._within_reach])

    @cached_property
    def _within_reach(self) -> list[Spellings]:
        def is_secret(name: str, value: str) -> bool:
            if names_a_credential(name):
                return len(value) >= (
                    _SHORTEST_SAVED if name in self._saved else _SHORTEST_IN_REPLIES
                )
            is_address = _PLAIN_ORIGIN.fullmatch(value) or _PLAIN_HOST.fullmatch(value)
            return name in self._saved and len(value) >= _SHORTEST_IN_REPLIES and not is_address

        pairs = {*self._saved.items(), *self._values.items()}
        pairs |= {(n, unquote(login_of(v).partition(":")[2])) for n, v in self._saved.items()}
        return [Spellings(v, f"${{{name}}}") for name, v in sorted(pairs) if is_secret(name, v)]

    def restore_origin(self, url: str) -> str:
        """Undo the redaction of a result URL on a host that the user named by a variable.

        Nothing else is ever restored, or a reply could have a key sent to a host of its choosing.
        """
        found = _REDACTED_ORIGIN.match(url)
        if not found or found["name"] not in self._given:
            return url
        start, value = found["start"] or "", self._values[found["name"]]
        is_plain = (_PLAIN_HOST if start else _PLAIN_ORIGIN).fullmatch(value)
        return start + value + url[found.end() :] if is_plain else url

    def _name(self, secret: str, setting: str) -> str:
        """The variable that stands for a literal credential from now on."""
        variable = re.sub(r"[^A-Z0-9]", "_", f"LITERAL_{setting}".upper())
        while self._values.get(variable, secret) != secret:  # the name is another value's
            variable += "_"
        self._values[variable] = secret
        return f"${{{variable}}}"

    def _give(self, found: re.Match[str]) -> str:
        name, placeholder = found[1], found[0]
        value = self._values.get(name)
        if value is not None and name not in self._given:
            self._given[name] = Spellings(value, placeholder)
            if len(value) >= _SHORTEST_IN_REPLIES:
                self._long.append(self._given[name])
        return placeholder if value is None else value


def _present(values: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value.strip() for name, value in values.items() if value and value.strip()}


def _origin(url: str) -> str:
    return "/".join(re.split(r"[/?#]", without_login(url), maxsplit=3)[:3]).lower()
