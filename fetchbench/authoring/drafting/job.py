"""One drafting job: its options, its gate, what it has to report, and saving what is admitted."""

from collections import Counter
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from fetchbench.authoring.drafting.gate import Gate, Reason, Refusal
from fetchbench.authoring.editing import append_entries, set_fields
from fetchbench.authoring.importing.sheet import write_csv
from fetchbench.authoring.naming import key_file
from fetchbench.config.files import check_output, replace_file
from fetchbench.errors import InputError
from fetchbench.model import Question
from fetchbench.record.progress import Progress
from fetchbench.wording import display_path
from fetchbench.workspace import Workspace
from fetchbench.workspace.keys import load_questions


class DraftOptions(Struct, frozen=True, kw_only=True):
    """The options of `key draft`. docs/drafting.md explains each."""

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
        self.workspace, self.options, self.progress = workspace, options, progress
        self._key = key_file(workspace, options.to or Path("drafted"))
        self._key_files = list(dict.fromkeys((*workspace.key_files, self._key)))
        self.existing = {question.id: question for question in workspace.questions}
        if self._key.exists() and self._key not in workspace.key_files:
            self.existing |= {question.id: question for question in load_questions([self._key])}
        if options.sheet:
            _check_sheet(options.sheet, workspace.root)
        self.gate = Gate(self.existing.values(), options.per_page)
        self.result = Drafted(file=options.sheet or self._key, refusals=self.gate.refusals)
        self._saved = 0

    @property
    def is_full(self) -> bool:
        """A question that is brought up to date is not a new one."""
        if self.options.limit is None:
            return False
        in_use = {id for id, question in self.existing.items() if not question.skip}
        return sum(q.id not in in_use for q in self.gate.admitted) >= self.options.limit

    def save(self) -> None:
        """Write what has been admitted since the last time."""
        unsaved, self._saved = self.gate.admitted[self._saved :], len(self.gate.admitted)
        added = [question for question in unsaved if question.id not in self.existing]
        updated = [question for question in unsaved if question.id in self.existing]
        if updated and not self.options.dry_run:
            changes = {new.id: _changes(self.existing[new.id], new) for new in updated}
            edited = set_fields(self._key_files, "question", changes, self.existing.values())
            updated = [question for question in updated if question.id not in edited]
        if added and not self.options.dry_run:
            if self.options.sheet:
                sheet = write_csv([*self.result.added, *added])
                replace_file(self.options.sheet, sheet.encode("utf-8-sig"))
            else:
                added = append_entries(self._key, added)
        self.result.added += added
        self.result.updated += updated


def _changes(old: Question, new: Question) -> dict[str, object]:
    before = asdict(old)
    return {name: value or None for name, value in asdict(new).items() if value != before[name]}


def _check_sheet(path: Path, root: Path) -> None:
    check_output(path, root)
    if path.suffix.lower() != ".csv":
        raise InputError(f"{display_path(path)}: the sheet is CSV. Give a name that ends in .csv.")
    if path.exists():
        raise InputError(f"{display_path(path)} is there already. Import it, or name a new sheet.")
