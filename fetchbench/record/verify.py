"""Re-fetching every source, and checking the key against it."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from fetchbench.match.verdict import judge
from fetchbench.model import Question, Reading, Verdict
from fetchbench.net.browser import BrowserUnavailable
from fetchbench.providers.pages import PageReader
from fetchbench.record.progress import SILENT, Progress
from fetchbench.record.together import together
from fetchbench.store.plan import sources_to_read
from fetchbench.store.records import Page
from fetchbench.workspace import Workspace

_STAGE = "Verifying sources"

Keep = Callable[[Page], None]  # may move a page's bytes to disk


class Verification(Struct, frozen=True):
    checked_at: datetime
    verdicts: tuple[Verdict, ...]
    pages: dict[str, Page]  # by URL, without its fragment

    @property
    def readings(self) -> dict[str, Reading]:
        return {url: page.reading() for url, page in self.pages.items()}

    @property
    def counts(self) -> Counter[str]:
        return Counter(verdict.verdict for verdict in self.verdicts)

    @property
    def needs_a_look(self) -> bool:
        return any(verdict.verdict in ("failed", "unreadable") for verdict in self.verdicts)


async def verify(workspace: Workspace, progress: Progress = SILENT) -> Verification:
    async with PageReader(workspace) as reader:
        return await verify_questions(workspace.questions, reader, progress)


async def read_urls(workspace: Workspace, urls: Iterable[str]) -> dict[str, Reading]:
    """Read URLs that the user gave, exactly as sources are read."""
    urls = list(dict.fromkeys(urls))
    async with PageReader(workspace, trusted=urls) as reader:
        pages = await together(reader.read(url) for url in urls)
    return {page.url: page.reading() for page in pages}


async def verify_questions(
    questions: Sequence[Question],
    reader: PageReader,
    progress: Progress,
    keep: Keep = lambda _: None,
) -> Verification:
    checked_at = datetime.now(UTC).replace(microsecond=0)
    asked_by: dict[str, list[Question]] = {}
    for question in questions:
        for url in sources_to_read(question):
            asked_by.setdefault(url, []).append(question)
    progress.begin(_STAGE, len(asked_by))
    pages: dict[str, Page] = {}

    async def read(url: str) -> None:
        pages[url] = await reader.read(url)
        keep(pages[url])
        progress.advance(_STAGE)

    def verdicts_on(some: Iterable[Question], among: Mapping[str, Page]) -> dict[str, Verdict]:
        by_source = sorted(some, key=sources_to_read)  # so that each page is prepared once
        verdicts, sources, readings = {}, None, list[Reading]()
        for question in by_source:
            if sources != (sources := sources_to_read(question)):
                readings = [among[url].reading() for url in sources]
            verdicts[question.id] = judge(question, readings, checked_at.date())
        return verdicts

    async def look_again(url: str) -> None:
        """Scripts may add the facts to a page that seems whole without them."""
        try:
            rendered = await reader.render(url)
        except BrowserUnavailable:
            return
        again = verdicts_on(asked_by[url], pages | {url: rendered})
        if sum(v.graded for v in again.values()) > sum(verdicts[id].graded for id in again):
            exchanges = pages[url].exchanges + rendered.exchanges
            pages[url] = msgspec.structs.replace(rendered, exchanges=exchanges)
            verdicts.update(again)

    await together(map(read, asked_by))
    verdicts = verdicts_on(questions, pages)
    if reader.browser:
        failed = (
            url for url, qs in asked_by.items() if any(_lacks_facts(verdicts[q.id]) for q in qs)
        )
        await together([look_again(url) for url in failed if _has_unrun_scripts(pages[url])])
    ordered = tuple(verdicts[question.id] for question in questions)
    return Verification(checked_at, ordered, {url: pages[url] for url in asked_by})


def _lacks_facts(verdict: Verdict) -> bool:
    return verdict.verdict == "failed" and bool(verdict.missing)


def _has_unrun_scripts(page: Page) -> bool:
    last = page.exchanges[-1]
    return last.method != "BROWSER" and not last.error and b"<script" in last.read().lower()
