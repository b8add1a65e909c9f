"""Confirm or propose each page's truth phrases, keep the evidence, and update its page set."""

import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.authoring.editing import set_fields
from fetchbench.authoring.truth.phrases import propose_phrases
from fetchbench.authoring.truth.saved import REMEDY, read_saved_page
from fetchbench.errors import InputError
from fetchbench.match import Haystack
from fetchbench.model import TruthPage
from fetchbench.providers.pages import PageReader
from fetchbench.record.progress import Progress, together
from fetchbench.record.truth import is_fresh, missing_phrases, obstacle
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange, Page
from fetchbench.store.truth import evidence_folder, keep_evidence
from fetchbench.text.extract import decode, extract
from fetchbench.text.walls import recognise_wall
from fetchbench.text.worker import Job
from fetchbench.urls import comparable
from fetchbench.wording import did_you_mean, display_path
from fetchbench.workspace import Workspace

HEADED_SECONDS = 180  # for a person to pass a check

_STAGE = "Reading truth"
_FAILED = "failed"  # a look that confirms nothing must not replace the evidence of one that did


class TruthResult(Struct, frozen=True, kw_only=True):
    id: str
    url: str
    outcome: Literal["confirmed", "proposed", "changed", "blocked", "unreadable"]
    via: str
    phrases: tuple[str, ...]
    missing: tuple[str, ...] = ()
    checked: datetime | None = None  # as the page set now has it
    detail: str = ""
    warnings: tuple[str, ...] = ()
    evidence: str = ""  # a folder, from the workspace

    @property
    def holds(self) -> bool:
        return self.outcome in ("confirmed", "proposed")

    @property
    def needs_a_look(self) -> bool:
        return not (self.holds and is_fresh(self.checked))


def select_pages(workspace: Workspace, ids: Sequence[str]) -> list[TruthPage]:
    """Those named, or else all."""
    known = {page.id: page for page in workspace.pages}
    if not known:
        raise InputError(
            f"{display_path(workspace.root / 'pages')} has no pages. Add a file such as "
            'pages/reviews.toml, with [[page]], id = "NAME" and url = "URL" for each.'
        )
    listed = f" Its ids begin: {', '.join(list(known)[:5])}."
    if unknown := [id for id in ids if id not in known]:
        raise InputError(
            *(f'pages/ has no page "{id}".{did_you_mean(id, known) or listed}' for id in unknown)
        )
    return [page for page in known.values() if not ids or page.id in ids]


async def truth_from_browser(
    workspace: Workspace,
    pages: Sequence[TruthPage],
    progress: Progress,
    *,
    headed: bool = False,
    renew: bool = False,
) -> list[TruthResult]:
    """Each page is written back as it is done, so that an interruption loses nothing."""
    progress.begin(_STAGE, len(pages))

    async def look(page: TruthPage) -> TruthResult:
        wanted = () if renew else page.phrases
        deadline, until = (HEADED_SECONDS, partial(_is_through, wanted)) if headed else (None, None)
        render = await reader.render(page.url, deadline=deadline, screenshot=True, until=until)
        finding = await _settle(workspace, reader, page, render, renew=renew)
        progress.advance(_STAGE)
        return finding

    async with PageReader(workspace, headed=headed) as reader:
        return await together(map(look, pages))


async def truth_from_file(
    workspace: Workspace, page: TruthPage, path: Path, *, renew: bool = False
) -> TruthResult:
    """The truth dates from when the file was saved. Nothing is fetched."""
    saved = read_saved_page(path, workspace.settings.run.max_page_bytes)
    headers = {"content-type": saved.content_type}
    exchange = Exchange(method="FILE", url=page.url, headers=headers, body=Blob(saved.body))
    async with PageReader(workspace) as reader:
        render = await reader.page_of(page.url, [exchange])
        if render.summary.problem in ("no_text", "needs_browser", "error"):
            cause = f"there is no text to read in it ({render.summary.detail})"
            raise InputError(f"{display_path(path)}: {cause}. {REMEDY}")
        render = replace(render, at=min(saved.saved_at, datetime.now(UTC)))
        finding = await _settle(workspace, reader, page, render, renew=renew)
    warnings = list(finding.warnings)
    if saved.url.startswith("http") and comparable(saved.url) != comparable(page.url):
        warnings.append(f"the file says that it was saved from {saved.url}")
    if not is_fresh(render.at):
        warnings.append(
            f"the file was saved on {render.at:%Y-%m-%d}, and truth holds for 24 hours. "
            "Save the page again"
        )
    return replace(finding, warnings=tuple(warnings))


def _is_through(phrases: Sequence[str], markup: str) -> bool:
    text = extract(markup.encode(), "text/html; charset=utf-8").text
    if phrases:
        return not missing_phrases(phrases, text)
    return bool(text) and recognise_wall(text, markup=markup) is None


async def _settle(
    workspace: Workspace, reader: PageReader, page: TruthPage, render: Page, *, renew: bool
) -> TruthResult:
    render = replace(render, at=render.at.replace(microsecond=0))
    finding = await _judge(reader, page, render, renew=renew)
    folder = evidence_folder(workspace.root, page.id)
    if finding.holds:
        shutil.rmtree(folder / _FAILED, ignore_errors=True)
    else:
        folder /= _FAILED
    keep_evidence(folder, render)
    changes = {page.id: {"phrases": finding.phrases or None, "checked": finding.checked}}
    is_news = (finding.phrases, finding.checked) != (page.phrases, page.checked)
    if is_news and set_fields(workspace.page_files, "page", changes, seen=[page]):
        warning = "its entry was edited meanwhile, and was left as it is. Run `truth` again"
        finding = replace(finding, checked=None, warnings=(*finding.warnings, warning))
    return replace(finding, evidence=folder.relative_to(workspace.root).as_posix())


async def _judge(reader: PageReader, page: TruthPage, render: Page, *, renew: bool) -> TruthResult:
    reading = render.reading()
    finding = partial(
        TruthResult,
        id=page.id,
        url=page.url,
        via=reading.via,
        phrases=page.phrases,
        checked=page.checked,
    )
    wanted = () if renew else page.phrases
    missing = missing_phrases(wanted, reading.document.text)
    if wanted and not missing:
        return finding(outcome="confirmed", checked=render.at)
    if cause := obstacle(render):
        is_missing = reading.problem == "gone" or (reading.wall and reading.wall.kind == "soft_404")
        refused = not is_missing and (reading.wall or reading.problem == "blocked")
        return finding(outcome="blocked" if refused else "unreadable", detail=cause)
    if missing:  # a browser disproves the stamp, but a file may only be the wrong one
        checked = page.checked if reading.via == "file" else None
        return finding(outcome="changed", missing=missing, checked=checked)
    phrases, doubts = await _propose(reader, render)
    if phrases:
        return finding(outcome="proposed", phrases=phrases, checked=render.at, warnings=doubts)
    return finding(outcome="unreadable", detail="too little text to choose two phrases from")


async def _propose(reader: PageReader, render: Page) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The phrases, and any doubts about them."""
    reading, markup, main, wall = render.reading(), "", "", ""
    if reading.document.format == "html":
        last = render.exchanges[-1]
        markup = decode(last.read(), last.headers.get("content-type"))
        job = Job("main_content", markup.encode("utf-8", "replace"), comments=False)
        main = (await reader.parsers.parse(job)).document.text
    if reading.via == "browser" and markup:  # a wall may show the page's opening as a teaser
        plain = await reader.fetch(reading.url)
        wall = plain.reading().document.text if obstacle(plain) else ""
    phrases = propose_phrases(reading.document, reading.url, markup=markup, main=main, wall=wall)
    outside = missing_phrases(phrases, Haystack(main).visible) if markup else ()
    doubt = "is outside the main content, so a good tool may leave it out"
    return phrases, tuple(f'"{phrase}" {doubt}' for phrase in outside)
