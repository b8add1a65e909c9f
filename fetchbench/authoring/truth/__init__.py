"""Confirm or propose a page's truth phrases, keep the evidence, and update its page set."""

import shutil
from datetime import datetime
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from fetchbench.authoring.editing import update_entries
from fetchbench.authoring.truth.phrases import propose_phrases
from fetchbench.match import Haystack
from fetchbench.model import TruthPage
from fetchbench.net.pages import PageReader
from fetchbench.record.truth import is_fresh, missing_phrases, obstacle
from fetchbench.store.records import Page
from fetchbench.store.truth import evidence_folder, keep_evidence
from fetchbench.text import decode
from fetchbench.text.worker import Job
from fetchbench.workspace import Workspace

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
    def is_fresh(self) -> bool:
        return is_fresh(self.checked)


async def settle_truth(
    workspace: Workspace, reader: PageReader, page: TruthPage, render: Page, *, renew: bool
) -> TruthResult:
    """`render` is the page as a browser showed it, or as a person saved it."""
    render = replace(render, at=render.at.replace(microsecond=0))
    result = await _judge(reader, page, render, renew=renew)
    folder = evidence_folder(workspace.root, page.id)
    if result.holds:
        shutil.rmtree(folder / _FAILED, ignore_errors=True)
    else:
        folder /= _FAILED
    keep_evidence(folder, render)
    updated = replace(page, phrases=result.phrases, checked=result.checked)
    if updated != page and update_entries(workspace.page_files, [(page, updated)]):
        warning = "its entry was edited meanwhile, and was left as it is. Run `truth` again"
        result = replace(result, checked=None, warnings=(*result.warnings, warning))
    return replace(result, evidence=folder.relative_to(workspace.root).as_posix())


async def _judge(reader: PageReader, page: TruthPage, render: Page, *, renew: bool) -> TruthResult:
    reading = render.reading()
    result = partial(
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
        return result(outcome="confirmed", checked=render.at)
    if cause := obstacle(render):
        is_missing = reading.problem == "gone" or (reading.wall and reading.wall.kind == "soft_404")
        refused = not is_missing and (reading.wall or reading.problem == "blocked")
        return result(outcome="blocked" if refused else "unreadable", detail=cause)
    if missing:  # a browser disproves the stamp, but a file may only be the wrong one
        checked = page.checked if reading.via == "file" else None
        return result(outcome="changed", missing=missing, checked=checked)
    phrases, doubts = await _propose(reader, render)
    if phrases:
        return result(outcome="proposed", phrases=phrases, checked=render.at, warnings=doubts)
    return result(outcome="unreadable", detail="too little text to choose two phrases from")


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
