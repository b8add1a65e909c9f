"""Making sure, before a run, that each page's truth phrases still hold."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from fetchbench.match import Haystack
from fetchbench.model import Fact, TruthPage
from fetchbench.net.browser import BrowserUnavailable
from fetchbench.providers.pages import PageReader
from fetchbench.record.progress import Progress
from fetchbench.record.tasks import together
from fetchbench.store.records import Truth

TRUTH_HOLDS = timedelta(hours=24)

_STAGE = "Confirming truth"


async def confirm_pages(
    pages: Sequence[TruthPage], reader: PageReader, progress: Progress
) -> tuple[Truth, ...]:
    if pages:
        progress.begin(_STAGE, len(pages))

    async def one(page: TruthPage) -> Truth:
        truth = await _confirm(page, reader)
        progress.advance(_STAGE)
        return truth

    return tuple(await together(map(one, pages)))


async def _confirm(page: TruthPage, reader: PageReader) -> Truth:
    if not page.phrases:
        return Truth(id=page.id, problem="no phrases yet; `fetchbench truth` proposes some")
    if page.checked and datetime.now(UTC) - page.checked <= TRUTH_HOLDS:
        return Truth(id=page.id, checked=page.checked)
    try:
        render = await reader.render(page.url, wait=page.wait, screenshot=True)
    except BrowserUnavailable as error:
        return Truth(id=page.id, problem=f"its truth is not from the last 24 hours, and {error}")
    reading = render.reading()
    text = Haystack(reading.document.text, reduced=True)
    missing = [phrase for phrase in page.phrases if not text.find(Fact((phrase,)))]
    if not missing:
        return Truth(id=page.id, checked=render.at, render=render)
    cause = reading.detail or f'"{missing[0]}" is no longer there'
    return Truth(id=page.id, problem=f"the browser could not confirm it: {cause}", render=render)
