"""Try one fact on one document, and say why it is not found."""

from typing import NamedTuple

from fetchbench.errors import InputError
from fetchbench.match import Haystack, Match, Miss, find_lenient, nearest_miss, regex_error
from fetchbench.model import Fact
from fetchbench.text import decode, extract


class FactSearch(NamedTuple):
    text: str
    matches: list[Match]
    nearest: Miss | None = None  # these two are looked for only if there is no match
    lenient: Match | None = None

    def document(self) -> dict[str, object]:
        """What `match --json` prints."""
        miss = self.nearest
        return {
            "found": bool(self.matches),
            "matches": [*map(self._described, self.matches)],
            "nearest": miss and self._described(miss.place) | {"reason": miss.reason},
            **({"lenient": self._described(self.lenient)} if self.lenient else {}),
        }

    def _described(self, place: Match) -> dict[str, object]:
        return {"start": place.start, "end": place.end, "text": self.text[place.start : place.end]}


def typed_fact(text: str, near: tuple[str, ...] = (), *, regex: bool = False) -> Fact:
    """A fact as it is given on the command line."""
    if not all(phrase.strip() for phrase in (text, *near)):
        raise InputError("The fact is empty. Use single quotes, as a shell expands $12 in others.")
    if regex and (problem := regex_error(text)):
        raise InputError(f"The regex is not valid: {problem}. Write it in RE2 syntax.")
    return Fact(regex=text, near=near) if regex else Fact((text,), near=near)


def search_document(fact: Fact, body: bytes, name: str, question: str = "") -> FactSearch:
    """Text and Markdown are read as a provider's reply is, and the rest as a source is."""
    document = extract(body, url=name)
    if not document.text:
        raise InputError(
            f"{name} holds no text. Images, and PDFs that are scanned or encrypted, cannot be read."
        )
    is_text = document.format in ("text", "markdown") and not body.startswith(b"\x1f\x8b")
    haystack = Haystack(decode(body)) if is_text else Haystack(document.text, reduced=True)
    if matches := list(haystack.find_all(fact)):
        return FactSearch(haystack.text, matches)
    lenient = next(find_lenient(fact, haystack, question), None)
    return FactSearch(haystack.text, [], nearest_miss(fact, haystack), lenient)
