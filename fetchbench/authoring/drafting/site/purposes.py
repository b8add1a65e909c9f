"""Questions that say what an option or function does, and ask for its name."""

import re
from collections.abc import Iterator

from fetchbench.authoring.drafting.site.english import (
    english,
    is_word,
    mid_sentence,
    pattern,
    sentences,
    third_person,
)
from fetchbench.authoring.drafting.site.outline import Entry, plain
from fetchbench.authoring.drafting.site.subjects import Subject, owner_of
from fetchbench.authoring.words import keywords

_LONGEST_PURPOSE = 9  # words; more would copy the passage
_LONG_MEMBER = 8  # letters; a member's name this long is seldom an ordinary word

# The question, the names that answer it, and the passages that say so. One with no name is never
# asked, but shows when two things have the same description.
Purpose = tuple[str, tuple[str, ...], tuple[str, ...]]


def purposes_in(entry: Entry, subject: Subject | None) -> Iterator[Purpose]:
    described = [field.value for field in entry.fields if is_word(field.label, "descriptions")]
    prose = [text for text in entry.paragraphs if not pattern("no_description").match(text)]
    if subject and subject.sort == "code" and (described or prose):
        sentence = sentences((described or prose)[0])[0]
        line = next((t for t in entry.terms if subject.short_name in plain(t)), entry.terms[0])
        parameters = re.findall(r"\w+", plain(line).partition("(")[2])
        if not (subject.is_callable and any(f"⟦{name}⟧" in sentence for name in parameters)):
            yield from _asked(subject, sentence, (plain(line), plain(sentence)))
    for paragraph in prose:
        if found := pattern("named_definition").match(paragraph):
            kind = found["kind"].casefold()
            named = Subject(
                (found["name"],), english()["synonyms"].get(kind, kind), owner_of(entry)
            )
            sentence = sentences(paragraph)[0]
            is_placed = named.owner or not is_word(kind, "parts") or "_" in found["name"]
            if is_placed and named.owner.removesuffix("()") != found["name"]:
                yield from _asked(named, sentence[found.end() :], (plain(sentence),))


def _asked(subject: Subject, sentence: str, passages: tuple[str, ...]) -> Iterator[Purpose]:
    names, purpose = _answers(subject), _purpose(sentence, subject)
    if not purpose or subject.kind in ("", "module"):
        return
    if is_word(subject.kind, "holding") and not subject.owner:
        return
    specific = [word for word in keywords(purpose)[1:] if len(word) > 2]
    specific = [word for word in specific if not is_word(word, "generic")]
    if len(specific) < 2 or len(purpose.split()) < (3 if subject.owner else 5):
        return
    if subject.owner:
        yield f"In {{product}}, which {subject.owner} {subject.kind} {purpose}?", names, passages
    else:
        yield f"Which {{product}} {subject.kind} {purpose}?", names, passages


def _answers(subject: Subject) -> tuple[str, ...]:
    """Those of its names that no reply would hold by chance."""
    member = subject.names[0].rpartition(".")[2]
    if member.startswith("_") or not pattern("identifier").fullmatch(subject.names[0]):
        return ()
    if subject.kind == "option":
        return subject.names
    names = [name for name in (*subject.names, member) if pattern("identifier").fullmatch(name)]
    return tuple(dict.fromkeys([*names, *([member] if len(member) >= _LONG_MEMBER else [])]))


def _purpose(sentence: str, subject: Subject) -> str | None:
    """`Dump only the data (no schema).` gives `dumps only the data`."""
    found = pattern("purpose").fullmatch(sentence)
    if not found or pattern("dangling").search(found["rest"]):
        return None
    if pattern("placeholder").search(found["rest"]):
        return None
    first, rest = found["first"], plain(found["rest"])
    if pattern("quantity").match(f"{first} {rest}") and not subject.is_callable:
        verb = "holds" if is_word(subject.kind, "holding") else "sets"
        if verb == "sets" and not is_word(subject.kind, "settable"):
            return None
        purpose = f"{verb} the {mid_sentence(f'{first} {rest}').removeprefix('the ')}"
    elif is_word(subject.kind, "holding") and not first.endswith("s"):
        return None  # data does nothing, so "insert time" is a noun
    elif (does := third_person(first)) and not pattern("not_an_object").match(rest):
        purpose = f"{does} {pattern('second_verb').sub(_inflected, rest)}"
    else:
        return None
    return purpose if len(purpose.split()) <= _LONGEST_PURPOSE else None


def _inflected(joined: re.Match[str]) -> str:
    conjunction, verb = joined[0].split()
    return f"{conjunction} {third_person(verb) or verb}"
