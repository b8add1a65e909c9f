"""Drafting from a site: read its pages, lift questions, and admit a few from each."""

import asyncio
import random
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct

from fetchbench.authoring.drafting.job import DraftingJob
from fetchbench.authoring.drafting.paid_calls import check_model
from fetchbench.authoring.drafting.site.crawl import Crawl, SitePage
from fetchbench.authoring.drafting.site.lifting import Lifted, lift
from fetchbench.authoring.drafting.site.outline import outline
from fetchbench.authoring.drafting.site.product import product_of, without_version
from fetchbench.authoring.drafting.site.prose import draft_from_prose
from fetchbench.authoring.passages import check_source_url
from fetchbench.authoring.weakness import PageSample
from fetchbench.authoring.words import keywords, new_id, normalised
from fetchbench.errors import InputError
from fetchbench.model import Fact, Question, Reading
from fetchbench.net.pages import PageReader
from fetchbench.wording import counted

_FEWEST_PAGES = 100  # are read whatever the limit, to spread over and to find rival answers
_MOST_ALIKE = 3  # pages that define one name; more, and it is boilerplate, such as --help
_MOST_ALSO = 5
_PAGES_TO_A_NOTE = 100
_OF_VERSIONS = "Which version"


class _Source(Struct):
    reading: Reading
    lifted: list[Lifted]


async def draft_from_site(job: DraftingJob, url: str) -> None:
    check_source_url(url := url.strip())
    check_model(job)
    async with PageReader(job.workspace, [url]) as reader:
        site = _Site(job, Crawl(reader, url, job.options.seed, job.progress))
        try:
            await site.crawl.run(site.take, site.pages_wanted)
        except asyncio.CancelledError:
            job.progress.note("Drafting from the pages read so far. Ctrl-C again gives up.")
            if product := site.product():
                site.admit(product)
            raise
        product = job.result.product = site.product()
        site.warn_of_pages_unread()
        if not (site.has_candidates or (job.options.model and site.sources)):
            raise InputError(site.why_nothing())
        if not product:
            raise InputError(
                "The pages' titles do not say which product the site is about, and each question "
                'must. Name it, as in --product "Harbor".'
            )
        site.admit(product)
        if job.options.model:
            await draft_from_prose(job, reader, [s.reading for s in site.sources], product)


class _Site:
    def __init__(self, job: DraftingJob, crawl: Crawl) -> None:
        self.crawl = crawl
        self.sources: list[_Source] = []
        self._job, self._options = job, job.options
        self._declared: list[str] = []
        self._pages_with_questions = 0
        # For each question, its pages. The shortest is its source, as a long one is often a digest.
        self._stated_on: dict[str, dict[str, None]] = defaultdict(dict)

    @property
    def has_candidates(self) -> bool:
        return any(lifted.answers for source in self.sources for lifted in source.lifted)

    def take(self, page: SitePage) -> None:
        reading, body = page.reading, page.tree.body
        is_foreign = page.tree.css_first('html[lang]:not([lang=""]):not([lang^="en" i])')
        entries = outline(body, reading.document.title) if body and not is_foreign else []
        lifted = list(lift(entries))
        self.sources.append(_Source(reading, lifted))
        if any(each.answers for each in lifted) and self._job.gate.room_on(reading.url) > 0:
            self._pages_with_questions += 1
        if name := page.tree.css_first('meta[property="og:site_name"]'):
            self._declared.append(name.attrs.get("content") or "")
        self._job.result.pages = read = len(self.sources)
        if read % _PAGES_TO_A_NOTE == 0:
            self._job.progress.note(f"Read {read:,} pages, and found {self.crawl.unread:,} more.")

    def pages_wanted(self) -> int:
        limit, read = self._options.limit, self.crawl.read
        has_plenty = limit and read >= _FEWEST_PAGES and self._pages_with_questions >= 2 * limit
        return 0 if has_plenty else self._options.max_pages - read

    def product(self) -> str | None:
        documents = [source.reading.document for source in self.sources]
        given = (self._options.product or "").strip()
        return given or product_of(self.crawl.start, documents, self._declared)

    def warn_of_pages_unread(self) -> None:
        crawl, warnings = self.crawl, self._job.result.warnings
        if crawl.stopped:
            self._job.result.complete = False
            warnings.append(f"Stopped reading the site: {crawl.stopped}. Lower `per_host`.")
        elif crawl.unread and crawl.read >= self._options.max_pages:
            warnings.append(
                f"Stopped at {counted(crawl.read, 'page')}, with at least {crawl.unread:,} unread. "
                "--max-pages raises the cap."
            )
        if crawl.left_out:
            causes = ", ".join(f"{n:,} {why}" for why, n in crawl.left_out.most_common())
            warnings.append(f"Pages left out: {causes}.")

    def why_nothing(self) -> str:
        found = f"Found nothing to ask in {counted(len(self.sources), 'page')}"
        remedy = (
            "Questions are lifted from English tables, definition lists, and stated defaults, "
            "limits, prices and versions. Give the folder of the site's reference or pricing "
            "pages, or add --model LANE to draft from prose."
        )
        return " ".join((f"{found} under {self.crawl.start}.", *self._job.result.warnings, remedy))

    def admit(self, product: str) -> None:
        """One question from each page, then a second from each, and so on."""
        sources = random.Random(self._options.seed).sample(self.sources, len(self.sources))
        self._job.gate.sample = PageSample(
            (s.reading.url, s.reading.document.text) for s in sources
        )
        pages = zip(sources, self._unambiguous(sources, product), strict=True)
        for _ in _in_turn(self._admit_from(s.reading, lifted, product) for s, lifted in pages):
            if self._job.is_full:
                break

    def _unambiguous(self, sources: list[_Source], product: str) -> Iterator[list[Lifted]]:
        """For each page, those of its questions to which the whole site gives one answer."""
        answers: dict[str, set[str]] = defaultdict(set)
        defined = Counter[str]()
        for source in sorted(sources, key=lambda source: len(source.reading.document.text)):
            for each in source.lifted:
                answers[_sense(each)].add(normalised(each.answers[0]) if each.answers else "")
                self._stated_on[_sense(each)][source.reading.url] = None
            defined.update({_definition(each) for each in source.lifted} - {""})
        for source in sources:
            kept = []
            for each in source.lifted:
                if not each.answers or defined[_definition(each)] > _MOST_ALIKE:
                    continue
                if len(answers[_sense(each)]) > 1:
                    self._job.gate.refuse(_named(each.question, product), "ambiguous")
                elif next(iter(self._stated_on[_sense(each)])) == source.reading.url:
                    kept.append(each)
            yield kept

    def _admit_from(
        self, reading: Reading, lifted: list[Lifted], product: str
    ) -> Iterator[Question]:
        """Shuffled, with each kind of question taking its turn."""
        shuffler = random.Random(f"{self._options.seed} {reading.document.title}")
        kinds: dict[tuple[bool, str], list[Lifted]] = defaultdict(list)
        for each in shuffler.sample(lifted, len(lifted)):
            kinds[each.question.startswith(_OF_VERSIONS), each.method].append(each)
        # Versions would crowd out all else on some sites, so they come last, and one to a page.
        return _in_turn(
            islice(self._admitted(of_kind, reading, product), 1 if is_version else None)
            for (is_version, _), of_kind in sorted(kinds.items(), key=lambda kind: kind[0][0])
        )

    def _admitted(self, lifted: list[Lifted], reading: Reading, product: str) -> Iterator[Question]:
        for each in lifted:
            question = Question(
                id=new_id(_named(each.question, ""), ()),
                class_=self._options.class_ or "docs",
                question=_named(each.question, product),
                source=(reading.url,),
                quote=each.passages,
                facts=(Fact(each.answers),),
                also=tuple(self._stated_on[_sense(each)])[1 : 1 + _MOST_ALSO],
                tags=(f"drafted:{each.method}",),
            )
            if admitted := self._job.gate.admit(question, reading, each.cues):
                yield admitted


def _in_turn(iterators: Iterable[Iterator[Question]]) -> Iterator[Question]:
    turns = deque(iterators)
    while turns:
        if question := next(turn := turns.popleft(), None):
            yield question
            turns.append(turn)


def _definition(lifted: Lifted) -> str:
    return lifted.answers[0] if lifted.answers and lifted.method == "definition" else ""


def _sense(lifted: Lifted) -> str:
    """The same for two wordings of one question."""
    return " ".join(keywords(lifted.question))


def _named(question: str, product: str) -> str:
    """With the product's name, unless the question has it already."""
    brand = without_version(product)
    if brand and brand in question:
        question = question.replace(" at {brand}", "")
        if brand == product:
            question = question.replace(" in {product}", "")
    return question.replace("{product}", product).replace("{brand}", brand)
