"""Draft questions from the searches in agents' transcripts, with secrets masked."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import re2
from msgspec import Struct, field

from fetchbench.authoring.words import STOP_WORDS, new_id, normalised, printable
from fetchbench.config.files import read_bytes
from fetchbench.errors import InputError
from fetchbench.model import Question
from fetchbench.providers.agent.transcripts import FORMATS, read_transcript
from fetchbench.providers.agent.transcripts.transcript import ToolUse
from fetchbench.urls import comparable, is_web_url
from fetchbench.wording import display_path
from fetchbench.workspace.presets import preset_names

_MASK = "[secret]"
_TO_DO = "draft: word it as a question, confirm its source and add facts"
_LARGEST_FILE_MB = 512
_SHARED_WORDS = 0.75
_FOLLOWS_WITHIN = 3  # tool calls, for a fetched page that no search had returned
_MOST_LISTED = 5


class _Search(Struct):
    """One search, in all its wordings, with the pages that were then fetched."""

    wordings: Counter[str] = field(default_factory=Counter)
    pages: Counter[str] = field(default_factory=Counter)


class MinedQuestion(Struct, frozen=True):
    question: Question
    times: int
    pages: tuple[str, ...]
    flags: tuple[str, ...]


class Mined(Struct):
    drafts: list[MinedQuestion] = []  # the most often sent first
    searches: int = 0
    known: int = 0  # drafts that the key has already
    notes: list[str] = []


def mine_transcripts(paths: Sequence[Path], existing: Sequence[Question]) -> Mined:
    mined, merger, unknown = Mined(), _Merger(), []
    other_tools: Counter[str] = Counter()
    for path in dict.fromkeys(paths):
        transcript = read_transcript(_read(path), every_branch=True)
        if transcript is None:
            unknown.append(f"{display_path(path)}: no transcript was found. It must be {FORMATS}.")
            continue
        if transcript.damaged:
            mined.notes.append(f"{display_path(path)}: damaged lines: {transcript.damaged}.")
        other_tools.update(use.name for use in transcript.uses if _is_search(use, of_web=False))
        for query, pages in _searches(transcript.uses):
            mined.searches += 1
            search = merger.search_for(query)
            search.wordings[query] += 1
            search.pages.update(pages)
    if len(unknown) == len(set(paths)):
        raise InputError(*unknown)
    mined.notes += unknown
    mined.notes += [
        f"Left out {n} calls to {tool}: not a web search." for tool, n in other_tools.items()
    ]
    taken = {question.id for question in existing}
    in_key = {_words(text) for question in existing for text in _wordings_of(question)}
    for search in sorted(merger.searches, key=lambda search: -search.wordings.total()):
        if in_key.isdisjoint(map(_words, search.wordings)):
            mined.drafts.append(draft := _draft(search, taken))
            taken.add(draft.question.id)
        else:
            mined.known += 1
    return mined


def _read(path: Path) -> bytes:
    if path.is_dir():
        raise InputError(f"{display_path(path)} is a folder. Name its files, as in {path}/*.jsonl.")
    if path.is_file() and path.stat().st_size > _LARGEST_FILE_MB * 2**20:
        raise InputError(f"{display_path(path)} is over {_LARGEST_FILE_MB} MB. Split it by lines.")
    return read_bytes(path)


def _is_search(use: ToolUse, *, of_web: bool) -> bool:
    """Searches of a team's chat or code are not questions for the web."""
    if use.step is None or use.step.kind != "search":
        return False
    names_the_web = any(word in _web_words() for word in re.split("[_-]", use.name.lower()))
    return names_the_web == of_web


@cache
def _web_words() -> set[str]:
    vendors = {name.partition("-")[0] for name in preset_names() if "-search" in name}
    return vendors | {"web", "websearch", "google", "bing", "duckduckgo"}


def _searches(uses: Sequence[ToolUse]) -> list[tuple[str, list[str]]]:
    """A fetched page goes to the last search that returned it, or else to one just before it."""
    searches: list[tuple[str, list[str]]] = []
    returned_by: dict[str, list[str]] = {}
    latest, latest_at = list[str](), 0
    for place, use in enumerate(uses):
        if use.step and _is_search(use, of_web=True):
            latest, latest_at = [], place
            searches += [(query, latest) for query in map(_masked, use.step.asked) if _words(query)]
            returned_by |= {comparable(hit.url): latest for hit in use.step.hits}
        elif use.step and use.step.kind == "fetch":
            for url in (hit.url for hit in use.step.hits if is_web_url(hit.url)):
                nearby = latest if place - latest_at <= _FOLLOWS_WITHIN else []
                returned_by.get(comparable(url), nearby).append(_masked(url))
    return searches


def _words(query: str) -> frozenset[str]:
    """Without order, case, plurals and function words. A denial is kept."""
    words = re.findall(r"\w+(?:\.\w+)*[+#]*", normalised(query))
    kept = (word for word in words if word in ("no", "not") or word not in STOP_WORDS)
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in kept)


class _Merger:
    """Two queries are one if the longer only adds a word or so, and no number or denial."""

    def __init__(self) -> None:
        self.searches: list[_Search] = []
        self._firsts: list[frozenset[str]] = []
        self._holding: dict[str, list[int]] = {}

    def search_for(self, query: str) -> _Search:
        words = _words(query)
        shared = Counter(n for word in sorted(words) for n in self._holding.get(word, ()))
        for number, count in shared.most_common():
            if count < _SHARED_WORDS * len(words):
                break
            shorter, longer = sorted((words, self._firsts[number]), key=len)
            adds_meaning = any(re.search(r"\d|^not?$", word) for word in longer - shorter)
            if count == len(shorter) >= _SHARED_WORDS * len(longer) and not adds_meaning:
                return self.searches[number]
        for word in words:
            self._holding.setdefault(word, []).append(len(self.searches))
        self._firsts.append(words)
        self.searches.append(_Search())
        return self.searches[-1]


def _wordings_of(question: Question) -> Iterator[str]:
    """A draft's note keeps what was sent, so it is known again after it has been reworded."""
    yield question.question
    yield from re.findall("“([^”]*)”", question.note or "")


def _draft(search: _Search, taken: set[str]) -> MinedQuestion:
    wordings = [wording for wording, _ in search.wordings.most_common(_MOST_LISTED)]
    pages = [url for url, _ in search.pages.most_common(_MOST_LISTED)]
    flags = tuple(dict.fromkeys(flag for text in (*wordings, *pages) for flag in _flags_for(text)))
    source = [url for url in pages if _MASK not in url and is_web_url(url)][:1]
    times, others = search.wordings.total(), [url for url in pages if url not in source]
    quoted = ", ".join(f"“{re.sub('[“”]', '', wording)}”" for wording in wordings)
    note = f"Searched {'once' if times == 1 else f'{times} times'}: {quoted}."
    question = Question(
        id=new_id(_without_details(wordings[0]), taken),
        question=wordings[0],
        source=tuple(source),
        skip=_TO_DO + (f". It may hold {', '.join(flags)}" if flags else ""),
        tags=("mined", "sensitive") if flags else ("mined",),
        note=note + (f" Also fetched: {' '.join(others)}" if others else ""),
    )
    return MinedQuestion(question, times, tuple(pages), flags)


def _masked(text: str) -> str:
    text = printable(text)
    for pattern in _patterns()["secrets"].values():
        text = pattern.sub(lambda found: "".join(filter(None, found.groups()[:1])) + _MASK, text)
    return text


def _without_details(text: str) -> str:
    for pattern in _patterns()["personal"].values():
        text = pattern.sub(" ", text)
    return text.replace(_MASK, " ")


def _flags_for(masked: str) -> list[str]:
    personal = [name for name, pattern in _patterns()["personal"].items() if pattern.search(masked)]
    return ["a secret (masked)", *personal] if _MASK in masked else personal


@cache
def _patterns() -> dict[str, dict[str, Any]]:
    written = tomllib.loads(Path(__file__).with_name("privacy.toml").read_text(encoding="utf-8"))
    return {
        kind: {name: re2.compile(pattern) for name, pattern in patterns.items()}
        for kind, patterns in written.items()
    }
