"""Weighs the evidence for a wall: headers, then markup and wording, then the status."""

import re
from collections.abc import Iterator, Mapping
from http import HTTPStatus

from msgspec.structs import replace

from fetchbench.model import Wall, WallKind
from fetchbench.text.walls.page import Page, short_page
from fetchbench.text.walls.signatures import Signature, signatures, vocabulary
from fetchbench.text.walls.wording import Sentence, headings, notices, sentences_of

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
_ROOM_BEFORE_NOTICE = 40  # a wall leads with its notice; a form's CAPTCHA follows the content
_ROOM_BESIDE_HEADING = 60  # "Access denied" also heads a short page of a manual
_ROOM_WHEN_SURE = 20
_LONGEST_EXPLANATION = 1_500  # a help page addresses its reader as a wall does, but goes on
_LONGEST_EMPTY_FRAME = 300

_APP_ROOT = ", ".join(
    f"{root}:empty" for root in ("#root", "#app", "#__next", "#__nuxt", "#___gatsby", "app-root")
)
_MEDIA = "body > :is(img, embed, object, video)"
_LOADING = re.compile(r"(?:loading|please wait|wird geladen|chargement|cargando)\W*", re.I)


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
    page = short_page(text, markup)
    for wall in _on_page(page, sent, url) if page else ():
        if not (failed and wall.kind in _ONLY_ON_SUCCESS):
            return replace(wall, sure=True) if status in _REFUSALS else wall
    if status in _REFUSALS:
        return Wall(_REFUSALS[status], f"HTTP {status}", sure=True)
    return None


def _by_headers(sent: Mapping[str, str]) -> Wall | None:
    for signature in signatures():
        for name, values in signature.headers.items():
            if name in sent and values.fullmatch(sent[name]):
                return Wall(signature.kind, f"header {name}: {sent[name]}", signature.vendor, True)
    return None


def _on_page(page: Page, sent: Mapping[str, str], url: str) -> Iterator[Wall]:
    """Every wall that the page could be, the likeliest first."""
    body, content = [], 0
    most_room = max(signature.room for signature in signatures())
    for sentence in sentences_of(page.lines):
        body.append(sentence)
        content += sentence.content
        if content > most_room:
            return
    # A title is no content, and ordinary pages carry <noscript> warnings that nobody sees.
    unseen = [page.title] if page.lines else [page.title, page.noscript]
    spoken = [Sentence(s.text, s.unquoted, 0) for s in sentences_of(unseen)] + body

    for signature in signatures():
        if content > signature.room or (signature.unless and page.has(signature.unless)):
            continue
        if mark := _mark(signature, page, url):
            yield Wall(signature.kind, mark, signature.vendor, signature.sure)
        elif (wall := _by_wording(signature, spoken, content)) and not _is_about_walls(page, body):
            yield wall

    if not page.lines and re.fullmatch(r"0(\.0)?", sent.get("x-ratelimit-remaining", "")):
        yield Wall("rate_limit", "no text, and x-ratelimit-remaining is 0")
    if evidence := _shell(page, content):
        yield Wall("js_shell", evidence)


def _is_about_walls(page: Page, body: list[Sentence]) -> bool:
    """Whether the title is that of an article, or the headings list several kinds of error."""
    errors = {
        signature.kind
        for signature in signatures()
        if signature.kind in ("block", "rate_limit", "soft_404")
        and any(any(headings(signature, sentence.unquoted)) for sentence in body)
    }
    return len(errors) > 1 or any(map(vocabulary().article.search, (page.title, *page.lines[:1])))


def _mark(signature: Signature, page: Page, url: str) -> str | None:
    """A sign in the page's structure, which an article that quotes it does not have."""
    for selector in signature.elements:
        if page.has(selector):
            return f"element {selector}"
    for script in page.scripts:
        if found := signature.scripts.search(script):
            return f"script with {' '.join(found[0].split())[:60]}"
    found = signature.url.search(url)
    return f"address with {found[0]}" if found else None


def _by_wording(signature: Signature, spoken: list[Sentence], content: int) -> Wall | None:
    said: list[str] = []
    before = explanation = 0
    for sentence in spoken:
        said += notices(signature, sentence.unquoted)
        if content <= _ROOM_BESIDE_HEADING:
            said += headings(signature, sentence.unquoted)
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


def _shell(page: Page, content: int) -> str | None:
    if not page.scripts:  # some fetch APIs take them out
        is_bare = page.title and not page.lines and not page.has(_MEDIA)
        return "a title and no text" if is_bare else None
    if content:
        return None
    if all(_LOADING.fullmatch(line) or line == page.title for line in page.lines):
        return "scripts and no text"
    is_frame = sum(map(len, page.lines)) <= _LONGEST_EMPTY_FRAME
    if is_frame and (page.has(_APP_ROOT) or any(map(_LOADING.fullmatch, page.lines))):
        return "scripts, and menus around an empty page"
    return None
