"""Drafting from a site: read its pages, lift questions, and admit a few from each."""

import asyncio
import random
from collections import Counter, defaultdict, deque
from collections.abc import Iterator

from msgspec import Struct

from fetchbench.authoring.drafting.job import DraftingJob
from fetchbench.authoring.drafting.model import check_model
from fetchbench.authoring.drafting.site.crawl import Crawl, SitePage
from fetchbench.authoring.drafting.site.lifting import Lifted, lift
from fetchbench.authoring.drafting.site.outline import outline
from fetchbench.authoring.drafting.site.product import product_of, without_version
from fetchbench.authoring.drafting.site.prose import draft_from_prose
from fetchbench.authoring.naming import gist, new_id, telling_words
from fetchbench.authoring.passages import check_source_url
from fetchbench.errors import InputError
from fetchbench.model import Fact, Question, Reading
from fetchbench.net.pages import PageReader
from fetchbench.wording import counted

_PAGES_COMPARED = 60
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
        if site.has_candidates or (job.options.model and site.sources):
            if not product:
                raise InputError(
                    "The pages' titles do not say which product the site is about, and each "
                    'question must. Name it, as in --product "Harbor".'
                )
            site.admit(product)
        else:
            raise InputError(site.why_nothing())
        if job.options.model:
            await draft_from_prose(job, reader, [s.reading for s in site.sources], product)


class _Site:
    def __init__(self, job: DraftingJob, crawl: Crawl) -> None:
        self.crawl = crawl
        self.sources: list[_Source] = []
        self._job, self._options = job, job.options
        self._declared: list[str] = []
        self._fruitful = 0  # pages
        # For each question, its pages. The shortest is its source, as a long one is often a digest.
        self._stated_on: dict[str, dict[str, None]] = defaultdict(dict)

    @property
    def has_candidates(self) -> bool:
        return any(lifted.answers for source in self.sources for lifted in source.lifted)

    def take(self, page: SitePage) -> None:
        reading, body = page.reading, page.tree.body
        is_foreign = page.tree.css_first('html[lang]:not([lang=""]):not([lang^="en" i])')
        lifted = (
            list(lift(outline(body, reading.document.title))) if body and not is_foreign else []
        )
        self.sources.append(_Source(reading, lifted))
        self._fruitful += any(each.answers for each in lifted) and not (
            self._job.gate.room_on(reading.url) <= 0
        )
        if name := page.tree.css_first('meta[property="og:site_name"]'):
            self._declared.append(name.attrs.get("content") or "")
        self._job.result.pages = read = len(self.sources)
        if read % _PAGES_TO_A_NOTE == 0:
            self._job.progress.note(f"Read {read:,} pages, and found {self.crawl.unread:,} more.")

    def pages_wanted(self) -> int:
        limit, read = self._options.limit, self.crawl.read
        has_plenty = limit and read >= _FEWEST_PAGES and self._fruitful >= 2 * limit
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
        pages = counted(len(self.sources), "page")
        return " ".join(
            (
                f"Found nothing to ask in {pages} under {self.crawl.start}.",
                *self._job.result.warnings,
                "Questions are lifted from English tables, definition lists, and stated defaults,",
                "limits, prices and versions. Give the folder of the site's reference or pricing",
                "pages, or add --model LANE to draft from prose.",
            )
        )

    def admit(self, product: str) -> None:
        """One question from each page, then a second from each, and so on."""
        gate, shuffler = self._job.gate, random.Random(self._options.seed)
        sources = shuffler.sample(self.sources, len(self.sources))
        gate.compare_with(source.reading for source in sources[:_PAGES_COMPARED])
        turns = deque(
            self._admit_from(source.reading, lifted, product)
            for source, lifted in zip(sources, self._unambiguous(sources, product), strict=True)
        )
        while turns and not self._job.is_full:
            if next(turn := turns.popleft(), None):
                turns.append(turn)

    def _unambiguous(self, sources: list[_Source], product: str) -> Iterator[list[Lifted]]:
        """For each page, those of its questions to which the whole site gives one answer."""
        answers: dict[str, set[str]] = defaultdict(set)
        defined = Counter[str]()
        for source in sorted(sources, key=lambda source: len(source.reading.document.text)):
            for each in source.lifted:
                answers[_sense(each)].add(gist(each.answers[0]) if each.answers else "")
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
        turns = deque(
            (is_version, iter(kinds[is_version, method]))
            for is_version, method in sorted(kinds, key=lambda kind: kind[0])
        )
        while turns:
            is_version, waiting = turns.popleft()
            if admitted := next(
                filter(None, (self._offer(e, reading, product) for e in waiting)), None
            ):
                yield admitted
                turns.extend([] if is_version else [(is_version, waiting)])

    def _offer(self, lifted: Lifted, reading: Reading, product: str) -> Question | None:
        question = Question(
            id=new_id(_named(lifted.question, ""), ()),
            class_=self._options.class_ or "docs",
            question=_named(lifted.question, product),
            source=(reading.url,),
            quote=lifted.passages,
            facts=(Fact(lifted.answers),),
            also=tuple(self._stated_on[_sense(lifted)])[1 : 1 + _MOST_ALSO],
            tags=(f"drafted:{lifted.method}",),
        )
        return self._job.gate.admit(question, reading, lifted.cues)


def _definition(lifted: Lifted) -> str:
    return lifted.answers[0] if lifted.answers and lifted.method == "definition" else ""


def _sense(lifted: Lifted) -> str:
    return " ".join(telling_words(lifted.question))


def _named(question: str, product: str) -> str:
    """With the product's name, unless the question has it already."""
    brand = without_version(product)
    if brand and brand in question:
        question = question.replace(" at {brand}", "")
        if brand == product:
            question = question.replace(" in {product}", "")
    return question.replace("{product}", product).replace("{brand}", brand)
