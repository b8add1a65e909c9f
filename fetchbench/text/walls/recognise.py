"""Weighs the evidence for a wall: headers, then markup and wording, then the status."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from http import HTTPStatus
from itertools import accumulate

from msgspec.structs import replace

from fetchbench.model import Wall, WallKind
from fetchbench.text.walls.page import Page, is_too_long, paragraphs_of, short_page
from fetchbench.text.walls.signatures import (
    Signature,
    ideas,
    signatures,
    vocabulary,
    wording_sieve,
)
from fetchbench.text.walls.structure import Marks, may_mark, shell
from fetchbench.text.walls.wording import Sentence, hinted_signatures, sentences_of

_REFUSALS: dict[int | None, WallKind] = {
    401: "login",
    402: "login",
    403: "block",
    429: "rate_limit",
    451: "block",
    999: "block",
}
# These stand in for a page that was served. Under an error status, the status says it all.
_ONLY_ON_SUCCESS = ("soft_404", "js_shell")

# All in characters.
_USUAL_ROOM = 500  # only a few walls, all of known vendors, have more content than this
_ROOM_BEFORE_NOTICE = 40  # a wall leads with its notice; a form's CAPTCHA follows the content
_ROOM_BEFORE_CUE = 60
_LONGEST_BESIDE_CUE = 700
_ROOM_BESIDE_HEADING = 60  # "Access denied" also heads a short page of a manual
_ROOM_WHEN_SURE = 20
_LONGEST_EXPLANATION = 1_500  # a help page addresses its reader as a wall does, but goes on


def recognise_wall(
    text: str,
    *,
    markup: str = "",
    status: int | None = None,
    headers: Mapping[str, str] | None = None,
    url: str = "",
) -> Wall | None:
    """Name the wall that was served in place of a page, if any.

    `text` is a page's reduced text, or whatever a fetch API returned: HTML, Markdown or plain.
    `markup` is the raw HTML, and `url` the address at which the redirects ended.
    """
    sent = {name.lower(): value.strip() for name, value in (headers or {}).items()}
    if wall := _by_headers(sent):
        return wall
    failed = status is not None and status >= HTTPStatus.BAD_REQUEST
    is_ordinary = is_too_long(text, markup) or _is_plainly_content(text, markup, url)
    page = None if is_ordinary else short_page(text, markup)
    for wall in _on_page(page, sent, url) if page else ():
        if not (failed and wall.kind in _ONLY_ON_SUCCESS):
            return replace(wall, sure=True) if status in _REFUSALS else wall
    if status in _REFUSALS:
        return Wall(_REFUSALS[status], f"HTTP {status}", sure=True)
    return None


def _by_headers(sent: Mapping[str, str]) -> Wall | None:
    for signature in signatures():
        for name, values in signature.headers.items():
            if name in sent and values.regex.fullmatch(sent[name]):
                return Wall(signature.kind, f"header {name}: {sent[name]}", signature.vendor, True)
    return None


def _is_plainly_content(text: str, markup: str, url: str) -> bool:
    """Lets most pages go before they are taken apart, on a few paragraphs of plain prose."""
    contents = accumulate(each.content for each in sentences_of(paragraphs_of(text, markup)))
    if not any(content > _USUAL_ROOM for content in contents):
        return False
    worded = set(hinted_signatures(wording_sieve()(text.replace("’", "'"))))
    rooms = [s.room for s in _roomy() if s in worded or may_mark(s, markup or text, url)]
    return not rooms or any(content > max(rooms) for content in contents)


@cache
def _roomy() -> list[Signature]:
    return [signature for signature in signatures() if signature.room > _USUAL_ROOM]


def _on_page(page: Page, sent: Mapping[str, str], url: str) -> Iterator[Wall]:
    """Every wall that the page could be, the likeliest first."""
    body, content = [], 0
    most_room = max(signature.room for signature in _roomy())
    for sentence in sentences_of(page.lines):
        body.append(sentence)
        content += sentence.content
        if content > most_room:
            return
    # A title is no content, and ordinary pages carry <noscript> warnings that nobody sees.
    unseen = [page.title] if page.lines else [page.title, page.noscript]
    spoken = [*sentences_of(unseen, seen=False), *body]
    worded = {each for sentence in spoken for each in hinted_signatures(sentence.hints)}
    marks = Marks(page, url)

    for signature in signatures():
        if content > signature.room:
            continue
        wall = marks.wall_of(signature)
        if not wall and signature in worded:
            cued = signature.cues
            wall = _by_cue(signature, spoken) if cued else _by_wording(signature, spoken, content)
            wall = None if wall and _is_about_walls(page, body) else wall
        if wall and not (signature.unless and page.has(signature.unless)):
            yield wall

    if not page.lines and re.fullmatch(r"0(\.0)?", sent.get("x-ratelimit-remaining", "")):
        yield Wall("rate_limit", "no text, and x-ratelimit-remaining is 0")
    if content <= _USUAL_ROOM and (evidence := shell(page, content)):
        yield Wall("js_shell", evidence)


def _is_about_walls(page: Page, body: list[Sentence]) -> bool:
    """Whether the title is that of an article, or the headings list several kinds of error."""
    errors = {
        signature.kind
        for signature in signatures()
        if signature.kind in ("block", "rate_limit", "soft_404")
        and any(any(sentence.headings(signature)) for sentence in body)
    }
    titles = (page.title, *page.lines[:1])
    return len(errors) > 1 or any(map(vocabulary().article.regex.search, titles))


def _by_wording(signature: Signature, spoken: list[Sentence], content: int) -> Wall | None:
    said: list[str] = []
    before = explanation = 0
    for sentence in spoken:
        said += sentence.notices(signature)
        if content <= _ROOM_BESIDE_HEADING:
            said += sentence.headings(signature)
        if not said and sentence.states_a_figure and not signature.after_content:
            return None
        before += 0 if said else sentence.content
        explanation += len(sentence.text) if sentence.text[-1] in ".。" else 0
    if not said:
        return None
    if not signature.after_content and (
        before > _ROOM_BEFORE_NOTICE or explanation > _LONGEST_EXPLANATION
    ):
        return None
    corroborated = len({notice.casefold() for notice in said}) > 1
    sure = signature.sure and corroborated and content <= _ROOM_WHEN_SURE
    return Wall(signature.kind, f'says "{said[0][:100]}"', signature.vendor, sure)


def _by_cue(signature: Signature, spoken: list[Sentence]) -> Wall | None:
    """Looser than wording, so the page must be barer: no figure of its own, and few sentences."""
    cue = next((n for n, sentence in enumerate(spoken) if sentence.is_cue(signature)), None)
    if cue is None or any(sentence.has_own_figure for sentence in spoken):
        return None
    if signature.beside and not any(each.has(ideas()[signature.beside]) for each in spoken):
        return None
    before = sum(sentence.content for sentence in spoken[:cue])
    explanation = sum(len(sentence.text) for sentence in spoken if sentence.text[-1] in ".。")
    if not signature.after_content and (
        before > _ROOM_BEFORE_CUE or explanation > _LONGEST_BESIDE_CUE
    ):
        return None
    return Wall(signature.kind, f'says "{spoken[cue].text[:100]}"')
