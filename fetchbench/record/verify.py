"""Fetches every source again, and checks the key against it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import groupby

from msgspec import Struct

from fetchbench.match import judge
from fetchbench.model import Question, Reading, Verdict
from fetchbench.net.pages import PageReader
from fetchbench.record.progress import SILENT, Progress, for_each_url, together
from fetchbench.store.plan import sources_to_read
from fetchbench.store.records import Outage, Page
from fetchbench.workspace import Workspace

_STAGE = "Verifying sources"
_NOT_CONFIRMED = ("failed", "unreadable")

Keep = Callable[[Page], None]  # may move a page's bytes to disk


class Verification(Struct, frozen=True):
    checked_at: datetime
    verdicts: tuple[Verdict, ...]
    pages: dict[str, Page]  # by URL, without its fragment
    outage: Outage | None = None  # if some could not be reached

    @property
    def readings(self) -> dict[str, Reading]:
        return {url: page.reading() for url, page in self.pages.items()}

    @property
    def needs_a_look(self) -> bool:
        return any(verdict.verdict in _NOT_CONFIRMED for verdict in self.verdicts)


async def verify(workspace: Workspace, progress: Progress = SILENT) -> Verification:
    async with PageReader(workspace) as reader:
        return await verify_questions(workspace.questions, reader, progress)


async def verify_questions(
    questions: Sequence[Question],
    reader: PageReader,
    progress: Progress,
    keep: Keep = lambda _: None,
    known: Iterable[Page] = (),
) -> Verification:
    checked_at = datetime.now(UTC).replace(microsecond=0)
    asked_by: dict[str, list[Question]] = {}
    for question in questions:
        for url in sources_to_read(question):
            asked_by.setdefault(url, []).append(question)
    pages = {page.url: page for page in known}

    async def read(url: str) -> None:
        pages[url] = await reader.read(url)
        keep(pages[url])

    async def look_again(url: str) -> None:
        """Scripts or frames may add the facts to a page that seems whole without them."""
        rendered = await reader.look_again(pages[url])
        again = _judge_all(asked_by[url], pages | {url: rendered}, checked_at.date())
        if sum(v.graded for v in again.values()) > sum(verdicts[id].graded for id in again):
            pages[url] = rendered
            keep(rendered)
            verdicts.update(again)

    unread = [url for url in asked_by if url not in pages]
    await for_each_url(unread, read, reader.settings, progress, _STAGE)
    verdicts = _judge_all(questions, pages, checked_at.date())
    doubted = [
        url
        for url in unread
        if any(verdicts[q.id].verdict in _NOT_CONFIRMED for q in asked_by[url])
        and not pages[url].summary.problem
        and reader.may_hide_text(pages[url])
    ]
    await together(map(look_again, doubted))
    lost = [pages[url].exchanges[-1].url for url in unread if pages[url].is_unreached]
    outage = await reader.outage(lost) if lost else None
    ordered = tuple(verdicts[question.id] for question in questions)
    return Verification(checked_at, ordered, {url: pages[url] for url in asked_by}, outage)


def _judge_all(
    questions: Iterable[Question], pages: Mapping[str, Page], today: date
) -> dict[str, Verdict]:
    """Source by source, so that each page is read and prepared once."""
    verdicts = {}
    for sources, askers in groupby(sorted(questions, key=sources_to_read), key=sources_to_read):
        readings = [pages[url].reading() for url in sources]
        for question in askers:
            verdicts[question.id] = judge(question, readings, today)
    return verdicts
