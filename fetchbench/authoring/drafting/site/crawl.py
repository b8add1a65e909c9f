"""Finding and reading the pages under a prefix, by sitemap, llms.txt and links."""

import hashlib
import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from markdown_it import MarkdownIt
from msgspec import Struct
from msgspec.structs import replace
from protego import Protego
from selectolax.lexbor import LexborHTMLParser

from fetchbench.errors import InputError
from fetchbench.model import Reading
from fetchbench.net.pacing import Pacer
from fetchbench.net.pages import PageReader
from fetchbench.record.progress import Progress, together
from fetchbench.store.records import Page
from fetchbench.text import decode
from fetchbench.text.html import parse_html
from fetchbench.urls import comparable, is_web_url, without_fragment

_AGENT = "fetchbench"
_BATCH = 16  # pages are chosen a batch at a time, so that a seed gives the same ones at any speed
_MOST_SITEMAPS = 50
_MOST_BLOCKED = 12  # pages in a row
_LARGEST_PAGE = 4 * 2**20  # characters of markup
_INDEX = re.compile(r"(?<=/)(index\.\w+|sitemap[\w-]*\.xml(\.gz)?|llms\.txt)$")
_NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|m?js|json|xml|rss|atom|txt|pdf|epub|zip|t?gz|bz2|xz"
    r"|7z|exe|dmg|msi|deb|rpm|whl|jar|mp[34]|webm|woff2?|ttf|csv|py|c|h|sh)$",
    re.IGNORECASE,
)


class SitePage(Struct, frozen=True):
    reading: Reading  # its `url` is where any redirect led
    tree: LexborHTMLParser


class Crawl:
    def __init__(self, reader: PageReader, start: str, seed: int, progress: Progress) -> None:
        self.start, self.read = without_fragment(start), 0
        self.left_out = Counter[str]()  # pages, by why
        self.stopped = ""  # why, if the site ended the crawl
        self._reader, self._seed, self._progress = reader, seed, progress
        self._prefix = _prefix_of(self.start)
        self._waiting: list[tuple[bytes, str]] = []
        self._queued: set[str] = set()
        self._texts: set[int] = set()
        self._robots, self._pacer = Protego.parse(""), Pacer(0)
        self._blocked_in_a_row = 0

    @property
    def unread(self) -> int:
        return len(self._waiting)

    async def run(self, take: Callable[[SitePage], None], wanted: Callable[[], int]) -> None:
        """Read the start page, then others in an order that the seed shuffles, while `wanted`."""
        await self._read_robots()
        if not self._robots.can_fetch(self.start, _AGENT):
            raise InputError(
                f"The site's robots.txt does not let fetchbench read {self.start}. If the site is "
                f"yours, allow `User-agent: {_AGENT}` there. If not, draft from another."
            )
        first = await self._read(self.start)
        await self._follow_redirect(first.summary)
        self._queued.add(_identity(self.start))
        if page := self._usable(first):
            take(page)
        await self._read_listings()
        if first.summary.problem and not self._waiting:
            raise InputError(_unreadable(first.summary))
        while not self.stopped and (size := min(_BATCH, self.unread, wanted())) > 0:
            await self._read_batch([heapq.heappop(self._waiting)[1] for _ in range(size)], take)

    async def _read_batch(self, urls: list[str], take: Callable[[SitePage], None]) -> None:
        arrived: dict[str, Page] = {}

        async def read(url: str) -> None:
            arrived[url] = await self._read(url)

        try:
            await together(map(read, urls))
        finally:  # an interrupt keeps what has arrived
            for url in urls:
                if url in arrived and (page := self._usable(arrived[url])):
                    take(page)

    async def _read(self, url: str) -> Page:
        await self._pacer.wait()
        return await self._reader.read(url)

    def _is_within_reach(self, url: str) -> bool:
        """A site that is read from a mirror is not troubled for what the mirror lacks."""
        real = self._reader.mirrors.real
        is_beyond_mirror = real(self.start) != self.start and real(url) == url
        return self._robots.can_fetch(url, _AGENT) and not is_beyond_mirror

    async def _read_robots(self) -> None:
        """As RFC 9309 has it: a missing file allows everything, and an unreachable one nothing."""
        if not self._is_within_reach(url := urljoin(self.start, "/robots.txt")):
            return
        page = await self._reader.fetch(url)
        status, last = page.summary.status or 0, page.exchanges[-1]
        if last.error and not status:
            raise InputError(f"{self.start} could not be reached ({last.detail}). Check the URL.")
        if status >= 500:
            raise InputError(
                f"The site's robots.txt gave HTTP {status}, which forbids crawling for now. "
                "Try again later."
            )
        self._robots = Protego.parse(decode(last.read()) if status == 200 else "")
        if delay := self._robots.crawl_delay(_AGENT):
            self._pacer = Pacer(delay)
            self._progress.note(f"robots.txt asks for {delay:g} s between pages.")

    async def _follow_redirect(self, first: Reading) -> None:
        """Where the start page has moved, the site has: to https, say, or to its latest version."""
        if first.problem or not first.final_url:
            return
        before, self.start = self.start, first.final_url
        if not self._is_under(self.start):
            self._prefix = _prefix_of(urljoin(self.start, "."))
            self._progress.note(f"{before} leads to {self.start}")
        if urlsplit(before).netloc != urlsplit(self.start).netloc:
            self._robots = Protego.parse("")
            await self._read_robots()

    async def _read_listings(self) -> None:
        folders = dict.fromkeys((_INDEX.sub("", self.start).rstrip("/") + "/", "/"))
        names = (f"{folder}{name}" for folder in folders for name in ("sitemap.xml", "llms.txt"))
        listings = list(
            dict.fromkeys(urljoin(self.start, n) for n in (*self._robots.sitemaps, *names))
        )
        for number, url in enumerate(listings):  # it grows as indexes are read
            if number >= _MOST_SITEMAPS or not self._is_within_reach(url):
                continue
            await self._pacer.wait()
            page = await self._reader.fetch(url)
            reading = page.reading()
            if reading.problem or reading.document.format == "html":
                continue
            if url.endswith("llms.txt"):
                self._queue(_links(_tree(page, "markdown"), url))
                continue
            found = re.findall(r"https?://\S+", reading.document.text)
            inner = [each for each in found if re.search(r"\.xml(\.gz)?(\?|$)", each)]
            listings += [each for each in dict.fromkeys(inner) if each not in listings]
            self._queue(found)

    def _queue(self, urls: Iterable[str]) -> None:
        for url in urls:
            if not self._is_under(url) or _NOT_A_PAGE.search(urlsplit(url).path):
                continue
            if (identity := _identity(url)) in self._queued:
                continue
            self._queued.add(identity)
            if not self._robots.can_fetch(url, _AGENT):
                self.left_out["barred by robots.txt"] += 1
                continue
            # Addresses with a query are often endless views of one page, so they come last.
            place = hashlib.sha256(f"{self._seed} {identity.partition('/')[2]}".encode()).digest()
            heapq.heappush(self._waiting, (bytes(["?" in url]) + place, url))

    def _is_under(self, url: str) -> bool:
        return is_web_url(url) and f"{comparable(url).partition('?')[0]}/".startswith(self._prefix)

    def _usable(self, page: Page) -> SitePage | None:
        """The page, unless no question should rest on it. Its links are queued."""
        self.read += 1
        reading = page.reading()
        url = without_fragment(reading.final_url or reading.url)
        self._blocked_in_a_row = self._blocked_in_a_row + 1 if reading.problem == "blocked" else 0
        if self._blocked_in_a_row >= _MOST_BLOCKED:
            self.stopped = f"it refused {_MOST_BLOCKED} pages in a row ({reading.detail})"
        if reading.problem:
            self.left_out[reading.problem.replace("_", " ")] += 1
            return None
        if not (self._is_under(url) and self._robots.can_fetch(url, _AGENT)):
            self.left_out["redirected elsewhere"] += 1
            return None
        tree = _tree(page, reading.document.format)
        rules = " ".join(m.attrs.get("content") or "" for m in tree.css('meta[name="robots" i]'))
        rules = f"{rules} {page.exchanges[-1].headers.get('x-robots-tag', '')}".lower()
        if "nofollow" not in rules:
            self._queue(_links(tree, url))
        if "noindex" in rules:  # no search engine could be expected to find it
            self.left_out["marked noindex"] += 1
            return None
        if (text := hash(reading.document.text)) in self._texts:
            return None
        self._texts.add(text)
        return SitePage(replace(reading, url=url), tree)


def _prefix_of(url: str) -> str:
    return f"{comparable(_INDEX.sub('', url.partition('?')[0]))}/"


def _identity(url: str) -> str:
    return comparable(re.sub(r"/index\.\w+$", "/", url))


def _tree(page: Page, format: str) -> LexborHTMLParser:
    last = page.exchanges[-1]
    source = decode(last.read(), last.headers.get("content-type"))
    if format == "pdf" or len(source) > _LARGEST_PAGE:
        source = ""
    elif format != "html":
        source = MarkdownIt("commonmark").enable("table").render(source)
    return parse_html(source) or LexborHTMLParser("")


def _links(tree: LexborHTMLParser, url: str) -> list[str]:
    base = tree.css_first("base[href]")
    targets = (node.attrs.get("href") or node.attrs.get("src") for node in tree.css("a, frame"))
    links = []
    for target in dict.fromkeys(without_fragment(each.strip()) for each in targets if each):
        with suppress(ValueError):
            links.append(urljoin(urljoin(url, base.attrs["href"]) if base else url, target))
    return links


def _unreadable(first: Reading) -> str:
    remedy = {
        "blocked": "The site turns our requests away. If it is yours, let fetchbench in, or name "
        "a copy under [mirrors] in bench.toml. If not, draft from another.",
        "gone": "No sitemap or llms.txt lists a page under it either. Check the path.",
    }.get(first.problem or "", "Check the URL in a browser.")
    return f"{first.url} could not be read ({first.detail or first.problem}). {remedy}"
