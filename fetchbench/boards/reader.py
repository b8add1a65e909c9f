"""Reading a run's stored replies and pages, for grading and for reports."""

from collections.abc import Sequence
from functools import lru_cache

from fetchbench.boards.facts import find_facts
from fetchbench.boards.marks import Found, ResultSpan
from fetchbench.match import Haystack
from fetchbench.model import Fact
from fetchbench.providers.read import reply_of
from fetchbench.providers.reply import Reply
from fetchbench.store import Run
from fetchbench.store.records import CallKey
from fetchbench.text.quality import Outline, Quality, measure_reply, outline_of

_KEPT_CHARS = 20_000_000
_OVERHEAD = 250  # what a reply or a result takes besides its text


class RunReader:
    """Providers return the same pages, so what was found on the last few is kept."""

    def __init__(self, run: Run, *, keep_replies: bool = False) -> None:
        self.run, self._pages = run, run.pages
        self._replies, self._room = dict[CallKey, Reply](), _KEPT_CHARS if keep_replies else 0
        self._found = lru_cache(maxsize=1024)(self._find_on)
        self.is_same_page = lru_cache(maxsize=1024)(run.is_same_page)
        self.page = lru_cache(maxsize=32)(self._load)
        # Grading takes one source at a time, and a reply may serve all the questions on it.
        self._outline = lru_cache(maxsize=1)(self._outline_of)
        self.quality = lru_cache(maxsize=32)(self._quality_of)

    def reply(self, key: CallKey) -> Reply:
        """A report looks at each search reply three times, so it may keep the first of them."""
        if (reply := self._replies.get(key)) is None:
            reply = reply_of(self.run.calls[key], self.run.providers)
            if self._room > 0 and self.run.providers[key.provider].kind == "search":
                self._replies[key] = reply
                self._room -= sum(_OVERHEAD + len(r.graded_text) for r in reply.results) + _OVERHEAD
        return reply

    def is_readable(self, url: str) -> bool:
        return (page := self._pages.get(url)) is not None and page.summary.problem is None

    def page_text(self, url: str) -> str:
        return self.page(url).text

    def find_on_pages(self, facts: tuple[Fact, ...], urls: Sequence[str]) -> Found:
        """Each fact's match on the first of these pages that has it."""
        found: list[ResultSpan | None] = [None] * len(facts)
        for rank, url in enumerate(urls):
            if all(found):
                break
            for number, span in enumerate(self._found(url, facts)):
                found[number] = found[number] or (span and ResultSpan(rank, span.start, span.end))
        return tuple(found)

    def _find_on(self, url: str, facts: tuple[Fact, ...]) -> Found:
        return find_facts(facts, [self.page(url)])

    def _quality_of(self, url: str, reply: str) -> Quality:
        outline = self._outline(url)
        return measure_reply(outline, reply) if outline else Quality()

    def _outline_of(self, url: str) -> Outline | None:
        if not (self.is_readable(url) and (exchanges := self._pages[url].exchanges)):
            return None
        return outline_of(exchanges[-1].read(), exchanges[-1].headers.get("content-type"))

    def _load(self, url: str) -> Haystack:
        text = self._pages[url].reading().document.text if self.is_readable(url) else ""
        return Haystack(text, reduced=True)
