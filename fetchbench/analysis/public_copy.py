"""A copy of a run that holds only its public questions, and what was recorded for them."""

from collections.abc import Iterator

from msgspec.structs import replace

from fetchbench.boards import BOARDS
from fetchbench.grade.withheld import REASON_WITHHELD
from fetchbench.model import Question, TruthPage
from fetchbench.providers.read import reply_of
from fetchbench.store import Run
from fetchbench.store.copying import edited_copy, records_of, stored_manifest
from fetchbench.store.plan import sources_to_read
from fetchbench.store.records import AnyRecord, Call, Check, Halt, Outage, Page
from fetchbench.store.reviews import add_reviews, read_reviews


def public_copy(run: Run) -> Run:
    """A corrected key, if there is one, says which questions are public."""
    manifest, key = stored_manifest(run), run.corrected_key
    part = _PublicPart(run)
    mirrors = {
        prefix: mirror
        for prefix, mirror in manifest.settings.mirrors.items()
        if any(url.startswith(prefix) for url in part.sources)
    }
    public = replace(
        manifest,
        salt="",
        settings=replace(manifest.settings, mirrors=mirrors),
        questions=part.questions,
        pages=tuple(page for page in manifest.pages if page.public),
    )
    copy = edited_copy(public, part.records())
    copy.corrected_key = key and tuple(question for question in key if question.public)
    reviews = read_reviews(run.folder).values()
    add_reviews(copy.folder, (each for each in reviews if each.question in part.ids[Question]))
    return copy


class _PublicPart:
    def __init__(self, run: Run) -> None:
        self._run, manifest = run, run.manifest
        self.ids: dict[type, set[str]] = {
            Question: {each.id for each in run.corrected_key or manifest.questions if each.public},
            TruthPage: {page.id for page in manifest.pages if page.public},
        }
        self.questions = tuple(q for q in manifest.questions if q.id in self.ids[Question])
        self.sources = {url for question in self.questions for url in sources_to_read(question)}

    def records(self) -> Iterator[AnyRecord]:
        """Result pages follow the call that found them, so none is seen to be a private source."""
        written = set(self.sources)
        for record in records_of(self._run):
            match record:
                case Call():
                    yield from self._call(record, written)
                case Check():
                    yield replace(
                        record,
                        verdicts=tuple(v for v in record.verdicts if v.id in self.ids[Question]),
                        sources=tuple(page for page in record.sources if page.url in self.sources),
                        truths=tuple(t for t in record.truths if t.id in self.ids[TruthPage]),
                    )
                case Halt():  # its reason may echo a private question, in any encoding
                    yield replace(record, reason=REASON_WITHHELD)
                case Outage():
                    yield Outage(at=record.at, provider=record.provider)
                case Page() if record.url not in self.sources:
                    pass
                case _:
                    yield record

    def _call(self, call: Call, written: set[str]) -> Iterator[AnyRecord]:
        """One fetch may serve several questions."""
        served = ((call.board, call.id), *call.also)
        if not (public := [(b, id) for b, id in served if id in self.ids[BOARDS[b].takes]]):
            return
        (board, id), *also = public
        is_search = BOARDS[board].ranks_results
        urls = reply_of(call, self._run.providers).pages_to_read if is_search else []
        yield replace(call, board=board, id=id, also=tuple(also))
        for url in urls:
            if url in self._run.pages and url not in written:
                written.add(url)
                yield self._run.pages[url]
