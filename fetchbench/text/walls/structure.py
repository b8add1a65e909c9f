"""Signs in a page's markup, which an article that quotes a wall does not have."""

import re
from collections.abc import Iterable
from functools import cache

from fetchbench.model import Wall
from fetchbench.text.walls.page import Page
from fetchbench.text.walls.signatures import Signature, script_sieve, signatures

_LONGEST_EMPTY_FRAME = 300  # characters

_APP_ROOT = ", ".join(
    f"{root}:empty" for root in ("#root", "#app", "#__next", "#__nuxt", "#___gatsby", "app-root")
)
_MEDIA = "body > :is(img, embed, object, video)"
_MAIN_MEDIA = ":is(main, article) :is(img, iframe, video, canvas)"
_FRAME = (
    "nav, footer, header:not(:has(h1)), [role='contentinfo'], [role='navigation'], "
    "div:is(#footer, .footer, .site-footer)"
)
_NAME = re.compile(r"[\w-]+")  # the longest in a selector is in any markup that it matches
_LOADING = re.compile(r"(?:loading|please wait|wird geladen|chargement|cargando)\W*", re.I)


class Marks:
    """The elements, scripts and address by which a signature is known."""

    def __init__(self, page: Page, url: str) -> None:
        self._page, self._url = page, url
        self._has_elements = page.has(_every_element())
        self._in_scripts = script_sieve()("\n".join(page.scripts)) if page.scripts else set()

    def wall_of(self, signature: Signature) -> Wall | None:
        mark = self._find(signature)
        return Wall(signature.kind, mark, signature.vendor, signature.sure) if mark else None

    def _find(self, signature: Signature) -> str | None:
        for selector in signature.elements if self._has_elements else ():
            if self._page.has(selector):
                return f"element {selector}"
        for script in self._page.scripts if signature.scripts in self._in_scripts else ():
            if found := signature.scripts.regex.search(script):
                return f"script with {' '.join(found[0].split())[:60]}"
        found = signature.url.regex.search(self._url) if signature.url.source else None
        return f"address with {found[0]}" if found else None


@cache
def _every_element() -> str:
    return ", ".join(selector for signature in signatures() for selector in signature.elements)


def may_mark(signature: Signature, markup: str, url: str) -> bool:
    """False only if its elements and address are not there. It spares parsing the page."""
    names = (max(_NAME.findall(selector), key=len) for selector in signature.elements)
    return signature.url.regex.search(url) is not None or any(name in markup for name in names)


def shell(page: Page, content: int) -> str | None:
    """The evidence that the page is empty until its scripts run."""
    if not page.scripts:  # some fetch APIs take them out
        is_bare = page.title and not page.lines and not page.has(_MEDIA)
        return "a title and no text" if is_bare else None
    if not content and _says_nothing(page, page.lines):
        return "scripts and no text"
    is_frame = not content and sum(map(len, page.lines)) <= _LONGEST_EMPTY_FRAME
    if is_frame and (page.has(_APP_ROOT) or any(map(_LOADING.fullmatch, page.lines))):
        return "scripts, and menus around an empty page"
    if _says_nothing(page, page.lines_outside(_FRAME)) and not page.has(_MAIN_MEDIA):
        return "scripts, and menus around an empty page"
    return None


def _says_nothing(page: Page, lines: Iterable[str]) -> bool:
    return all(_LOADING.fullmatch(line) or line == page.title for line in lines)
