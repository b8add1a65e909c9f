"""Confirms, before a run, that each page's truth phrases still hold."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from fetchbench.match import Haystack
from fetchbench.model import Fact, TruthPage
from fetchbench.net.browser import BrowserUnavailable
from fetchbench.net.pages import PageReader
from fetchbench.record.progress import Progress, together
from fetchbench.record.verify import Keep
from fetchbench.store.records import Page, Truth
from fetchbench.store.truth import evidence_folder, load_evidence

TRUTH_HOLDS = timedelta(hours=24)

_STAGE = "Confirming truth"


def is_fresh(checked: datetime | None) -> bool:
    """A time far ahead is a slip of the pen, and must not hold for ever."""
    return checked is not None and abs(datetime.now(UTC) - checked) <= TRUTH_HOLDS


def missing_phrases(phrases: Iterable[str], text: str) -> tuple[str, ...]:
    haystack = Haystack(text, reduced=True)
    return tuple(phrase for phrase in phrases if not haystack.find(Fact((phrase,))))


def obstacle(render: Page) -> str:
    """What stood in place of the page, if anything did."""
    reading = render.summary
    return reading.detail or str(reading.wall or "")


async def confirm_pages(
    pages: Sequence[TruthPage], reader: PageReader, progress: Progress, keep: Keep
) -> tuple[Truth, ...]:
    if pages:
        progress.begin(_STAGE, len(pages))

    async def one(page: TruthPage) -> Truth:
        truth = await _confirm(page, reader)
        if truth.render:
            keep(truth.render)
        progress.advance(_STAGE)
        return truth

    return tuple(await together(map(one, pages)))


async def _confirm(page: TruthPage, reader: PageReader) -> Truth:
    if not page.phrases:
        return Truth(id=page.id, problem="no phrases yet; `fetchbench truth` proposes some")
    why = "its truth is not from the last 24 hours"
    if is_fresh(page.checked):
        seen = load_evidence(evidence_folder(reader.root, page.id))
        if seen is None or seen.at != page.checked:  # a person stamped it, or another machine
            return Truth(id=page.id, checked=page.checked)
        if seen.url == page.url and not _missing(page, seen):
            return Truth(id=page.id, checked=page.checked, render=seen)
        why = "it was edited after its truth was read"
    try:
        render = await reader.render(page.url, screenshot=True)
    except BrowserUnavailable as error:
        return Truth(id=page.id, problem=f"{why}, and {error}")
    if not (missing := _missing(page, render)):
        return Truth(id=page.id, checked=render.at, render=render)
    cause = f'no longer finds "{missing[0]}"'
    if met := obstacle(render):
        cause = f"met a wall ({met})" if render.summary.wall else f"could not read it ({met})"
    problem = f"the browser {cause}. See `fetchbench truth`"
    return Truth(id=page.id, problem=problem, render=render)


def _missing(page: TruthPage, render: Page) -> tuple[str, ...]:
    return missing_phrases(page.phrases, render.reading().document.text)
