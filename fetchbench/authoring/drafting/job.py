"""One drafting job: its options, its gate, what it has to report, and saving what is admitted."""

from collections import Counter
from pathlib import Path

from msgspec import Struct

from fetchbench.authoring.drafting.gate import Gate, Reason, Refusal
from fetchbench.authoring.editing import append_questions, key_file, update_entries
from fetchbench.authoring.importing.rows import check_new_csv, save_csv
from fetchbench.authoring.importing.sheet import write_csv
from fetchbench.errors import InputError
from fetchbench.model import Question
from fetchbench.record.progress import Progress
from fetchbench.workspace import Workspace
from fetchbench.workspace.keys import load_questions


class DraftOptions(Struct, frozen=True, kw_only=True):
    """The options of `key draft`. docs/drafting.md explains each."""

    site: str | None = None
    feeds: tuple[str, ...] = ()
    queries: Path | None = None
    limit: int | None = None
    per_page: int = 3
    seed: int = 0
    class_: str | None = None
    to: Path | None = None
    sheet: Path | None = None
    dry_run: bool = False
    product: str | None = None
    max_pages: int = 2000
    providers: tuple[str, ...] = ()
    model: str | None = None
    max_cost: float | None = None

    def check(self) -> None:
        if (self.site is not None) + bool(self.feeds) + (self.queries is not None) != 1:
            raise InputError("Give one source: --site URL, --feed NAME or --queries FILE.")
        misplaced = {
            "--model is for --site and --queries. A feed words its own.": self.feeds and self.model,
            "--provider is for --queries, which alone searches.": self.providers
            and not self.queries,
            "--product is for --site, whose questions name it.": self.product and not self.site,
            "Give -o for a key or --sheet for a sheet, not both.": self.to and self.sheet,
        }
        if problems := [problem for problem, applies in misplaced.items() if applies]:
            raise InputError(*problems)


class Estimate(Struct, frozen=True):
    """One provider's paid calls, at most."""

    provider: str
    calls: int
    cost: float | None  # in USD, at its listed prices
    problem: str | None = None  # why it would not be called


class Drafted(Struct, kw_only=True):
    """What came of drafting."""

    file: Path
    added: list[Question] = []  # one with `skip` set awaits a person
    updated: list[Question] = []  # entries that the key had already
    unchanged: int = 0  # of a feed's questions
    refusals: list[Refusal] = []
    pages: int = 0  # that were read
    product: str | None = None
    surfaced: dict[str, int] = {}  # for each search provider, how many of the sources it found
    estimate: list[Estimate] = []
    cost: float | None = None  # in USD, if every provider has a price
    warnings: list[str] = []
    complete: bool = True  # unless a provider or the spend cap ended the work early

    @property
    def refused(self) -> dict[Reason, int]:
        return dict(Counter(refusal.reason for refusal in self.refusals).most_common())


class DraftingJob:
    def __init__(self, workspace: Workspace, options: DraftOptions, progress: Progress) -> None:
        options.check()
        self.workspace, self.options, self.progress = workspace, options, progress
        self._key = key_file(workspace, options.to or Path("drafted"))
        self._key_files = list(dict.fromkeys((*workspace.key_files, self._key)))
        self.existing = {question.id: question for question in workspace.questions}
        if self._key.exists() and self._key not in workspace.key_files:
            self.existing |= {question.id: question for question in load_questions([self._key])}
        if options.sheet:
            check_new_csv(options.sheet, workspace.root, "your edits")
        self.gate = Gate(self.existing.values(), options.per_page)
        self.result = Drafted(file=options.sheet or self._key, refusals=self.gate.refusals)
        self._in_use = {id for id, question in self.existing.items() if not question.skip}
        self._saved = 0

    @property
    def is_full(self) -> bool:
        """A question that is brought up to date is not a new one."""
        limit = self.options.limit
        return bool(limit and sum(q.id not in self._in_use for q in self.gate.admitted) >= limit)

    def save(self) -> None:
        """Write what has been admitted since the last time."""
        unsaved, self._saved = self.gate.admitted[self._saved :], len(self.gate.admitted)
        added = [question for question in unsaved if question.id not in self.existing]
        updated = [question for question in unsaved if question.id in self.existing]
        if updated and not self.options.dry_run:
            edits = [(self.existing[new.id], new) for new in updated]
            edited = update_entries(self._key_files, edits)
            updated = [question for question in updated if question.id not in edited]
        if added and not self.options.dry_run:
            if self.options.sheet:
                save_csv(self.options.sheet, write_csv([*self.result.added, *added]))
            else:
                added = append_questions(self._key, added)
        self.result.added += added
        self.result.updated += updated
