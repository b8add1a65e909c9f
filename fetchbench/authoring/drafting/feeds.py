"""Drafting from feeds: a question to each item, kept up to date when it is drafted again."""

import hashlib
import random
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urljoin

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.authoring.drafting.feed_items import (
    check_expressions,
    fill,
    fill_list,
    items_of,
    moment_in,
)
from fetchbench.authoring.drafting.job import DraftingJob
from fetchbench.authoring.words import keywords, normalised
from fetchbench.errors import InputError
from fetchbench.model import Fact, Question, Reading
from fetchbench.net.pacing import Pacer
from fetchbench.net.pages import PageReader
from fetchbench.record.progress import together
from fetchbench.urls import is_web_url, without_fragment, without_login
from fetchbench.wording import listed
from fetchbench.workspace.feeds import FeedSpec, load_feed

_TAG = "drafted:feed"
_BATCH = 16  # sources read between one save and the next
_UNDATED = datetime.min.replace(tzinfo=UTC)


class _Item(Struct, frozen=True):
    question: Question
    at: datetime
    cues: tuple[str, ...]  # the values in its question


async def draft_from_feeds(job: DraftingJob, names: Sequence[str]) -> None:
    """Every feed is read before anything is written, so a mistake in one changes nothing."""
    feeds = [_Feed(job, name) for name in dict.fromkeys(names)]
    written = [url for feed in feeds for url in feed.written_urls]
    async with PageReader(job.workspace, written) as reader:
        found = [await feed.read(reader) for feed in feeds]
        for feed, items in zip(feeds, found, strict=True):
            await feed.admit(reader, items)


class _Feed:
    def __init__(self, job: DraftingJob, name: str) -> None:
        self._job, self._name, self._secrets = job, name, job.workspace.secrets
        self._spec: FeedSpec = load_feed(job.workspace, name)
        self._where = f"[feeds.{name}]"
        if problems := list(check_expressions(self._spec)):
            raise InputError(*(f"{self._where}: {problem}" for problem in problems))
        base = (self._spec.base_url or "").rstrip("/")
        self._url = self._secrets.expand(self._spec.url.replace("{base_url}", base))
        self._base = without_login(self._secrets.expand_openly(base))  # it may stand in a source
        if not is_web_url(self._url):
            raise InputError(f'{self._where}: "url" must start with https:// or http://.')
        self._pacer = Pacer(60 / self._spec.per_minute if self._spec.per_minute else 0)
        self._has_refused = False

    @property
    def written_urls(self) -> list[str]:
        """The user named these hosts, so they may be private."""
        return list(filter(is_web_url, (self._url, self._base, self._spec.source.split("{")[0])))

    async def read(self, reader: PageReader) -> list[_Item]:
        names = list(dict.fromkeys(name.strip() for name in self._spec.names)) or [""]
        self._job.progress.begin(stage := f"Reading {self._name}", len(names))
        raw: list[dict[str, Any]] = []
        failures: dict[str, list[str]] = defaultdict(list)
        for name in names:
            try:
                body = await self._fetch(reader, name)
                given = {"listed": name, "base_url": self._base} if name else {}
                raw += [item | given for item in items_of(self._spec, body)]
            except InputError as error:
                failures[str(error)].append(name)
            self._job.progress.advance(stage)
        problems = [
            f"{self._where}: {f'{listed(failed, 5)}: ' if any(failed) else ''}{why}"
            for why, failed in failures.items()
        ]
        if not raw:
            raise InputError(*problems or [f'{self._where}: the feed has no items. Check "items".'])
        self._job.result.warnings += problems
        self._job.result.complete &= not problems
        return self._current(self._filled(raw))

    async def _fetch(self, reader: PageReader, name: str) -> bytes:
        if self._has_refused:
            raise InputError("not asked for, since the service had begun to refuse.")
        await self._pacer.wait()
        url = self._url.replace("{listed}", quote(name, safe="/@"))
        page = await reader.fetch(url, headers=self._secrets.expand(self._spec.headers))
        last = page.exchanges[-1]
        if last.error:
            raise InputError(f'the feed could not be read ({last.detail}). Check "url".')
        if last.status in (401, 403, 429):
            self._has_refused = True
            raise InputError(
                f'the service refused (HTTP {last.status}). Give it a token in "headers", lower '
                '"per_minute", or try later.'
            )
        if last.status != 200:
            raise InputError(f"HTTP {last.status}. Check the {'name' if name else 'address'}.")
        return last.read()

    def _filled(self, raw: Sequence[Mapping[str, Any]]) -> list[_Item]:
        items, lacking = [], ""
        for number, values in enumerate(raw, 1):
            try:
                items.append(self._item(values))
            except KeyError as error:
                lacking = error.args[0]
                self._job.gate.refuse(f"{self._name}, item {number}", "incomplete", lacking)
            except InputError as error:
                raise InputError(f"{self._where}: {error}") from None
        if not items:
            names = ", ".join(name for name in raw[0] if name != "root" and "_detail" not in name)
            raise InputError(
                f"{self._where}: no item has a usable value for {lacking}. Mend that path. The "
                f"first item has: {names[:300]}."
            )
        if self._spec.event_date and not any(item.question.event_date for item in items):
            self._job.result.warnings.append(
                f"{self._where}: no item has a date at {self._spec.event_date}. Mend `event_date`."
            )
        return items

    def _item(self, values: Mapping[str, Any]) -> _Item:
        spec = self._spec
        asked, source = fill(spec.question, values), fill(spec.source, values)
        if source.startswith("/"):
            source = urljoin(without_login(self._url), source)
        if not is_web_url(source):
            raise KeyError(f"{spec.source}, which must be a whole URL")
        facts = [
            text for each in spec.facts for text in fill_list(each, values) or [fill(each, values)]
        ]
        stale = [text for each in spec.stale for text in fill_list(each, values)]
        at = next(filter(None, map(moment_in, fill_list(spec.event_date or "", values))), None)
        cues = fill_list("{listed}", values) + [
            text
            for each in re.findall(r"\{[\w.]+\}", spec.question)
            for text in fill_list(each, values)
        ]
        question = Question(
            id=_id(self._name, spec.question, asked),
            class_=self._job.options.class_ or spec.class_,
            question=asked,
            source=(source.replace(" ", "%20"),),
            facts=tuple(Fact((text,)) for text in dict.fromkeys(facts)),
            stale=tuple(Fact((text,)) for text in stale),
            tags=(_TAG, f"feed:{self._name}"),
            event_date=at.date() if at else None,
        )
        return _Item(question, at or _UNDATED, tuple(cues))

    def _current(self, items: Sequence[_Item]) -> list[_Item]:
        """Of items that answer one question, the newest. The one before it is stale."""
        by_question: dict[str, list[_Item]] = defaultdict(list)
        for item in sorted(items, key=lambda item: item.at, reverse=True):
            by_question[normalised(item.question.question)].append(item)
        current = []
        for newest, *older in by_question.values():
            question = newest.question
            before = next((item for item in older if item.question.facts != question.facts), None)
            if before and before.at == newest.at:
                why = "no date tells which is newer"
                self._job.gate.refuse(question.question, "ambiguous", why)
                continue
            stale = (*question.stale, *(before.question.facts if before else ()))
            current.append(replace(newest, question=_with_stale(question, stale)))
        return current

    async def admit(self, reader: PageReader, items: list[_Item]) -> None:
        """Changed values first, whatever the limit, and then new questions, the newest first."""
        job, pending = self._job, []
        drafted = [q for q in job.existing.values() if _TAG in q.tags]
        by_id, by_wording = {q.id: q for q in drafted}, {normalised(q.question): q for q in drafted}
        random.Random(job.options.seed).shuffle(items)
        for item in sorted(items, key=lambda item: item.at, reverse=True):
            old = by_id.get(item.question.id) or by_wording.get(normalised(item.question.question))
            if old and (old.skip or _states(old.facts, item.question.facts)):
                job.result.unchanged += 1
            else:
                pending.append((item, old))
        pending.sort(key=lambda pair: pair[1] is None)
        job.progress.begin(stage := "Verifying sources", len(pending))
        readings: dict[str, Reading] = {}
        for start in range(0, len(pending), _BATCH):
            batch = [pair for pair in pending[start : start + _BATCH] if pair[1] or not job.is_full]
            sources = {without_fragment(item.question.source[0]) for item, _ in batch}
            urls = sources - readings.keys()
            for page in await together(map(reader.read, urls)):
                readings[page.url] = page.reading()
            job.result.pages += len(urls)
            for item, old in batch:
                if old or not job.is_full:
                    question = _updated(old, item.question) if old else item.question
                    reading = readings[without_fragment(question.source[0])]
                    job.gate.admit(question, reading, item.cues, replacing=old)
                job.progress.advance(stage)
            job.save()


def _id(feed: str, template: str, question: str) -> str:
    """The same whenever the feed asks the same, however the key's copy has been reworded."""
    filled_in = [word for word in keywords(question) if word not in keywords(template)]
    stem = "-".join(keywords(feed) + filled_in)[:40].rstrip("-")
    return f"{stem}-{hashlib.sha256(normalised(question).encode()).hexdigest()[:4]}"


def _states(facts: Sequence[Fact], values: Sequence[Fact]) -> bool:
    """A person may have added wordings, or a `near`."""
    return all(any(value.any[0] in fact.any for fact in facts) for value in values)


def _updated(old: Question, new: Question) -> Question:
    revised = replace(old, source=new.source, quote=(), facts=new.facts, event_date=new.event_date)
    return _with_stale(revised, (*old.stale, *old.facts, *new.stale))


def _with_stale(question: Question, stale: Sequence[Fact]) -> Question:
    """Each once, and none that is current."""
    kept: list[Fact] = []
    for fact in stale:
        if all(set(fact.any).isdisjoint(other.any) for other in (*question.facts, *kept)):
            kept.append(fact)
    return replace(question, stale=tuple(kept))
