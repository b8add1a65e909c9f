"""Reading the truth of pages that block bots, in a browser or from a saved copy."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from fetchbench.api.blocking import wait_for
from fetchbench.authoring.truth import TruthResult, settle_truth
from fetchbench.authoring.truth.saved import REMEDY, read_saved_page
from fetchbench.authoring.words import require_ids
from fetchbench.errors import InputError
from fetchbench.model import TruthPage
from fetchbench.net.pages import PageReader
from fetchbench.record.progress import SILENT, Progress, together
from fetchbench.record.truth import is_fresh, missing_phrases
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange
from fetchbench.text import extract
from fetchbench.text.walls import recognise_wall
from fetchbench.urls import comparable
from fetchbench.wording import display_path
from fetchbench.workspace import Workspace

_HEADED_SECONDS = 180  # for a person to pass a check
_STAGE = "Reading truth"


def read_truth(
    workspace: Workspace,
    ids: Sequence[str] = (),
    *,
    saved: Path | None = None,
    headed: bool = False,
    renew: bool = False,
    progress: Progress = SILENT,
) -> list[TruthResult]:
    """Confirm or propose the phrases of the pages named, or else of all."""
    if not workspace.pages:
        raise InputError(
            f"{display_path(workspace.root / 'pages')} has no pages. Add a file such as "
            'pages/reviews.toml, with [[page]], id = "NAME" and url = "URL" for each.'
        )
    require_ids(ids, workspace.pages, "pages/ has no page")
    pages = [page for page in workspace.pages if not ids or page.id in ids]
    if not saved:
        return wait_for(_from_browser(workspace, pages, progress, headed=headed, renew=renew))
    if len(pages) > 1:
        raise InputError(f"--from is for one page. Name it, as in: truth {pages[0].id} --from")
    return [wait_for(_from_file(workspace, pages[0], saved, renew=renew))]


async def _from_browser(
    workspace: Workspace,
    pages: Sequence[TruthPage],
    progress: Progress,
    *,
    headed: bool,
    renew: bool,
) -> list[TruthResult]:
    """Each page is written back as it is done, so that an interruption loses nothing."""
    if headed:
        progress.note(
            "Pass any check in the window. It closes once the page shows, or after "
            f"{_HEADED_SECONDS // 60} minutes. Close it to skip a page."
        )
    progress.begin(_STAGE, len(pages))

    async def look(page: TruthPage) -> TruthResult:
        until = partial(_shows_page, () if renew else page.phrases) if headed else None
        deadline = _HEADED_SECONDS if headed else None
        render = await reader.render(page.url, deadline=deadline, screenshot=True, until=until)
        result = await settle_truth(workspace, reader, page, render, renew=renew)
        progress.advance(_STAGE)
        return result

    async with PageReader(workspace, headed=headed) as reader:
        return await together(map(look, pages))


async def _from_file(
    workspace: Workspace, page: TruthPage, path: Path, *, renew: bool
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
        result = await settle_truth(workspace, reader, page, render, renew=renew)
    warnings = list(result.warnings)
    if saved.url.startswith("http") and comparable(saved.url) != comparable(page.url):
        warnings.append(f"the file says that it was saved from {saved.url}")
    if not is_fresh(render.at):
        warnings.append(
            f"the file was saved on {render.at:%Y-%m-%d}, and truth holds for 24 hours. "
            "Save the page again"
        )
    return replace(result, warnings=tuple(warnings))


def _shows_page(phrases: Sequence[str], markup: str) -> bool:
    """Has the person got past the site's check?"""
    text = extract(markup.encode(), "text/html; charset=utf-8").text
    if phrases:
        return not missing_phrases(phrases, text)
    return bool(text) and recognise_wall(text, markup=markup) is None
