"""Lifting questions from the values that a page states, by the rules in english.toml."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from fetchbench.authoring.drafting.site.english import (
    compiled,
    english,
    is_word,
    mid_sentence,
    pattern,
    sentences,
)
from fetchbench.authoring.drafting.site.outline import Entry, Field, plain
from fetchbench.authoring.drafting.site.purposes import purposes_in
from fetchbench.authoring.drafting.site.subjects import Subject, heading_of, owner_of, subject_of
from fetchbench.authoring.words import keywords

_OPENING_PARAGRAPHS = 3  # further down, "the default" is often that of something else
_SHORTEST_PASSAGE = 40  # characters
_LONGEST_PASSAGE = 400


class Lifted(Struct, frozen=True):
    """A question that still lacks the product's name."""

    method: str
    question: str  # with {product} where its name goes, or {brand} for that without a version
    answers: tuple[str, ...]  # wordings of one value; none if the page gives no single value
    passages: tuple[str, ...]
    cues: tuple[str, ...] = ()  # words that may tie a common value to its subject


class _Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """english.toml explains each field."""

    ask: str
    of: Literal["any", "thing", "code", "setting", "callable", "plan", "goods", "codes", "itself"]
    says: str = ""
    label: str = ""
    value: str = ""
    cue: str = ""
    specific: int = 0


@cache
def _rules(name: str) -> list[_Rule]:
    return msgspec.convert(english()[name], list[_Rule])


def lift(entries: Sequence[Entry]) -> Iterator[Lifted]:
    defined: set[str] = set()
    for entry in entries:
        if not (entry.paragraphs or entry.fields):
            continue
        headings = (each.terms[0] + each.caption for each in (entry, *entry.ancestors))
        if any(map(pattern("no_facts").search, headings)):
            continue
        reader = _EntryReader(entry)
        for field in entry.fields:
            if pattern("worth_reading").search(field.passage):
                yield from reader.from_field(field)
        for number, paragraph in enumerate(entry.paragraphs):
            if pattern("worth_reading").search(paragraph):
                yield from reader.from_paragraph(paragraph, number)
        for question, names, passages in purposes_in(entry, reader.subject):
            if not defined.intersection(names[:1]):  # later mentions tell of its details
                defined.update(names[:1])
                yield Lifted("definition", question, names, passages)


class _EntryReader:
    def __init__(self, entry: Entry) -> None:
        self._entry, self.subject = entry, subject_of(entry)

    def from_field(self, field: Field) -> Iterator[Lifted]:
        """`Default: 8190` under a heading, or a cell under its column's heading."""
        entry = self._entry
        label = pattern("footnote").sub("", field.label).strip(" :")
        subject, label = self._subject_and_label(label)
        value = field.value
        if subject:  # the value may be shown as it is set: `Timeout 60`
            value = re.sub(rf"^⟦{re.escape(subject.short_name)}(?: ?= ?| )", "⟦", value)
        parts = {"label": mid_sentence(label), "column": mid_sentence(entry.column)}
        if parts["column"] == "code" and (sort := pattern("sort_of_code").search(self._context)):
            parts["column"] = f"{sort[0].lower()} code"
        for rule in _rules("labels"):
            named = compiled(rule.label).fullmatch(label)
            found = named and compiled(f"(?:{rule.value})\\.?").fullmatch(value)
            if named and found and self._fits(rule, subject):
                method = "table" if entry.shape in ("row", "column") else "label"
                parts |= _groups(named) | _groups(found)
                yield from self._worded(rule, method, parts, subject, field.passage)
                return

    def _subject_and_label(self, label: str) -> tuple[Subject | None, str]:
        entry, heading = self._entry, plain(heading_of(self._entry))
        if entry.shape == "row" and is_word(label, "values") and not is_word(entry.column, "kinds"):
            label, heading = heading, f"{entry.column} {entry.caption}"  # the row names its value
        elif entry.shape == "heading" and entry.parent and is_word(heading, "sections"):
            return subject_of(entry.parent), label  # "Specifications", under a name
        elif entry.shape == "row" or not pattern("about_limits").search(heading):
            return self.subject, label
        if pattern("about_limits").search(heading) and not pattern("attribute").fullmatch(label):
            return Subject((mid_sentence(label),), owner=owner_of(entry), sort="thing"), "limit"
        return None, label

    def from_paragraph(self, paragraph: str, number: int) -> Iterator[Lifted]:
        """`The default is 100.`, or `A primary can feed up to 24 replicas.`"""
        entry, said = self._entry, sentences(paragraph)
        # Further down a section, or below a box of labels, a sentence may be about a detail.
        has_box = any(is_word(field.label, "descriptions") for field in entry.fields)
        is_detail = entry.shape != "term" and (has_box or number >= _OPENING_PARAGRAPHS)
        subject = self.subject
        if subject and subject.sort == "topic":
            is_detail |= not pattern("setting_in_words").fullmatch(subject.names[0])
        for n, sentence in enumerate(said):
            if len(sentence) > _LONGEST_PASSAGE or not pattern("worth_reading").search(sentence):
                continue
            for rule in _rules("sentences"):
                if not self._fits(rule, None if is_detail else subject):
                    continue
                if found := compiled(rule.says).search(sentence):
                    parts = _groups(found)
                    if pattern("condition").search(pattern("afterthought").sub("", sentence)):
                        parts.pop("value", None)
                    # A short sentence may stand elsewhere too, so it takes the one before it.
                    first = max(0, n - (len(sentence) < _SHORTEST_PASSAGE))
                    passage = plain(" ".join(said[first : n + 1]))
                    yield from self._worded(rule, "sentence", parts, subject, passage)
                    break

    @property
    def _context(self) -> str:
        return " ".join((self._entry.caption, *(e.terms[0] for e in self._entry.ancestors)))

    def _fits(self, rule: _Rule, subject: Subject | None) -> bool:
        """Is the entry the sort of thing that the rule speaks of?"""
        if rule.of == "codes":
            return bool(pattern("code_column").fullmatch(self._entry.column))
        if rule.of == "itself" or subject is None:
            return rule.of == "itself"
        return {
            "any": True,
            "thing": subject.sort != "topic",
            "code": subject.sort == "code",
            "setting": not subject.is_callable and subject.sort != "goods",
            "callable": subject.is_callable,
            "plan": subject.kind == "plan",
            "goods": subject.sort == "goods",
        }[rule.of]

    def _worded(
        self, rule: _Rule, method: str, parts: dict[str, str], subject: Subject | None, passage: str
    ) -> Iterator[Lifted]:
        entry, parts = self._entry, {name: plain(text) for name, text in parts.items()}
        line, phrase = plain(entry.terms[0]), mid_sentence(parts.get("phrase", ""))
        owner = owner_of(entry)
        if subject and subject.sort in ("code", "goods"):
            owner = str(subject)
        owner = "" if owner in (*phrase.split(), parts.get("name")) else owner
        specific = [w for w in keywords(phrase) if not is_word(w, "generic")]
        specific = [w for w in specific if w not in keywords(owner)]
        borrowed = " ".join((phrase, parts.get("meaning", ""), parts.get("things", ""))).strip()
        is_vague = len(specific) + bool(owner and specific) < rule.specific
        if is_vague or pattern("dangling").search(borrowed):
            return
        is_bare = subject and subject.stands_alone and "default" not in str(subject).casefold()
        per = parts.get("per", "")
        question = rule.ask.format_map(
            parts
            | {"product": "{product}", "brand": "{brand}", "subject": subject, "phrase": phrase}
            | {"for_owner": owner and f" for {owner}"}
            | {"for_subject": subject if is_bare else f"for {subject}"}
            | {"per": per and f" per {english()['periods'].get(per, per)}"}
        )
        value = line if rule.of == "codes" else parts.get("value", "").strip("\"'“”‘’")
        answers = tuple(filter(None, (re.sub(r"^v(?=\d)", "", value), parts.get("other"))))
        is_own = rule.of == "itself"
        name = parts.get("name") or ("" if is_own or not subject else subject.short_name)
        nouns = [*parts.get("things", "").split()[:2], *reversed(specific)]
        yield Lifted(
            method,
            question,
            () if pattern("weak_value").fullmatch(value) else answers,
            (passage,) if is_own or line in passage or entry.shape == "page" else (line, passage),
            tuple(filter(None, (name, rule.cue, *nouns, parts.get("label")))),
        )


def _groups(found: re.Match[str]) -> dict[str, str]:
    return {name: text for name, text in found.groupdict().items() if text}
