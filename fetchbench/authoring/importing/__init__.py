"""Turn a file's rows into new questions: tell its layout, drop duplicates, and sample."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from fetchbench.authoring.editing import append_questions
from fetchbench.authoring.importing import sheet
from fetchbench.authoring.importing.datasets import DATASETS, Unusable, is_encrypted, layout_of
from fetchbench.authoring.importing.rows import SheetRow, column_name, encoding_note, read_rows
from fetchbench.authoring.importing.workbook import SheetCell
from fetchbench.authoring.weakness import is_too_long
from fetchbench.authoring.words import new_id, normalised
from fetchbench.config.files import read_bytes
from fetchbench.errors import InputError
from fetchbench.model import Question
from fetchbench.wording import did_you_mean, display_path
from fetchbench.workspace.keys import read_question

_UNNAMED = "\0"  # the id of a question until it is given one
_ALREADY_THERE = "already in the workspace"
_DATASET_COLUMNS = {
    name for dataset in DATASETS.values() for name in set().union(*dataset.signatures)
}

_Placed = list[tuple[str, Question]]  # each with its file and row


class ImportOptions(Struct, frozen=True, kw_only=True):
    layout: str | None = None  # a key of DATASETS or "sheet"; by default told from the columns
    sheet: str | None = None
    columns: Sequence[str] = ()  # each as HEADING=FIELD. With no field, the column is left out
    sample: int | None = None
    per_class: int | None = None
    seed: int = 0


class Imported(Struct):
    """Every row read is either one of `questions` or counted in `skipped`."""

    questions: list[Question] = []
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = []
    provenance: list[str] = []

    @property
    def is_empty(self) -> bool:
        """The key holds none of the rows. Repeating an import is no failure."""
        return not (self.questions or self.skipped[_ALREADY_THERE])

    def append_to(self, path: Path) -> None:
        added = append_questions(path, self.questions, "\n".join(self.provenance))
        self.skipped += Counter({_ALREADY_THERE: len(self.questions) - len(added)})
        self.questions = added


def import_questions(
    paths: Sequence[Path], existing: Sequence[Question], options: ImportOptions
) -> Imported:
    result, renames = Imported(), _renames(options.columns)
    problems: list[str] = []
    placed: _Placed = []
    for path in paths:
        try:
            placed += _read_file(path, options, renames, result)
        except InputError as error:
            problems.extend(error.problems)
    questions = _distinct(placed, existing, result.skipped, problems)
    if problems:
        raise InputError(*problems)
    # Sampling comes before the workspace is looked at, so the same command twice adds nothing.
    chosen = _sample(questions, options)
    result.skipped["not in the sample"] += len(questions) - len(chosen)
    asked = {normalised(question.question) for question in existing}
    taken = {question.id for question in (*existing, *chosen)}
    for question in chosen:
        if normalised(question.question) in asked:
            result.skipped[_ALREADY_THERE] += 1
            continue
        if question.id == _UNNAMED:
            question = replace(question, id=new_id(question.question, taken))
            taken.add(question.id)
        result.questions.append(question)
    result.skipped = +result.skipped  # without the reasons that count 0
    return result


def _renames(texts: Sequence[str]) -> dict[str, str]:
    renames = {}
    for text in texts:
        heading, equals, name = (part.strip() for part in text.rpartition("="))
        if not equals or (name and not sheet.field_of(name)):
            hint = did_you_mean(name, sheet.FIELDS) if equals else ""
            raise InputError(
                f'--column "{text}" must be HEADING=FIELD, with a field of a key.{hint}'
            )
        renames[column_name(heading)] = name
    return renames


def _read_file(
    path: Path, options: ImportOptions, renames: Mapping[str, str], result: Imported
) -> _Placed:
    def header_score(headings: list[str]) -> int:
        names = [renames.get(heading, heading) for heading in headings]
        fields = [sheet.field_of(name) for name in names]
        known = len({*filter(None, fields), *_DATASET_COLUMNS.intersection(names)})
        return known if "question" in fields else 0

    where = display_path(path)
    if path.suffix.lower() == ".toml":
        raise InputError(f"{where}: a key in TOML needs no import. Put it in keys/.")
    rows = [
        replace(row, cells=[(renames.get(n, n), v) for n, v in row.cells if renames.get(n) != ""])
        for row in read_rows(path, header_score, options.sheet)
    ]
    if not rows:
        raise InputError(f"{where}: there are no rows under the header. Add a question.")
    legible = [row for row in rows if not is_encrypted(row)]
    if not legible:
        raise InputError(
            f"{where}: its questions are encrypted, as BrowseComp's are, so nothing was imported. "
            "Decrypt the file as its authors describe, import that, and keep the key private."
        )
    result.skipped["encrypted"] += len(rows) - len(legible)
    result.notes += filter(None, [encoding_note(rows, where)])
    rows = legible
    layout = options.layout or layout_of(rows)
    title = DATASETS[layout].title if layout in DATASETS else "a sheet"
    digest = hashlib.sha256(read_bytes(path)).hexdigest()
    result.provenance += [f"Imported from {path.name}, read as {title}", f"SHA-256 {digest}"]
    result.provenance += sorted({row.text("canary") for row in rows} - {""})
    if layout in DATASETS:
        result.notes.append(f"{where} was read as {title}. {DATASETS[layout].remark}".strip())
        return _read_dataset(rows, layout, result.skipped)
    return _read_sheet(rows, where, result)


def _read_dataset(rows: list[SheetRow], layout: str, skipped: Counter[str]) -> _Placed:
    """A bad row is counted and passed over, since a public set is not the user's to mend."""
    placed = []
    for row in rows:
        try:
            if row.damage:
                raise Unusable("damaged row")
            answers = (cell for name, cell in row.cells if name.startswith("answer"))
            if any(isinstance(cell, SheetCell) and cell.converted for cell in answers):
                raise Unusable("answer changed by a spreadsheet (import the original file)")
            table = DATASETS[layout].read(row)
            question = read_question(table | {"id": f"{layout}-{_digest(table['question'])[:10]}"})
            if isinstance(question, list):
                raise Unusable(str(question[0]))
        except Unusable as reason:
            skipped[str(reason)] += 1
            continue
        placed.append((row.place, _draft_if_long(question)))
    if not placed:
        reasons = "; ".join(+skipped)
        raise InputError(
            f"{rows[0].place}: no row can be read as {DATASETS[layout].title} ({reasons}). "
            "Check the file, or give another --layout."
        )
    return placed


def _draft_if_long(question: Question) -> Question:
    if question.skip or not any(map(is_too_long, question.facts)):
        return question
    return replace(question, skip="draft: the answer is too long to match literally")


def _read_sheet(rows: list[SheetRow], where: str, result: Imported) -> _Placed:
    problems = _check_columns(rows, where, result.notes)
    placed = []
    for row in rows:
        table, mistakes = sheet.read_row(row)
        if row.damage:
            problems.append(f"{row.place}: this row {row.damage}")
            continue
        if not mistakes and "question" not in table and table.keys() <= {"id", "class", "note"}:
            result.skipped["no question"] += 1
            continue
        if not table.get("facts") and not table.get("skip"):
            table["skip"] = "draft: no facts yet"
        question = read_question({"id": _UNNAMED} | table)
        if isinstance(question, list):
            mistakes += question
        else:  # a `facts` column stays as typed, but an `answer` may be a whole sentence
            is_answer = row.get("answer", "answers", "expected_answer")
            placed.append((row.place, _draft_if_long(question) if is_answer else question))
        problems += [f"{row.place}: {mistake}" for mistake in mistakes]
    if problems:
        raise InputError(*problems)
    joined = (
        f'{place}: "{text}" was kept as one fact. Give each fact its own line or column.'
        for place, question in placed
        for fact in question.facts
        for text in fact.any
        if ";" in text or "|" in text
    )
    result.notes += list(joined)[:3]
    return placed


def _check_columns(rows: list[SheetRow], where: str, notes: list[str]) -> list[str]:
    """A column near to a missing field is a mistake; any other unknown one is only noted."""
    filled = dict.fromkeys(
        name for row in rows for name, cell in row.cells if cell not in ("", None)
    )
    present = {sheet.field_of(name) for name in filled}
    absent = [name for name in sheet.FIELDS if name not in present]
    problems = []
    for name in filled:
        if sheet.field_of(name):
            continue
        if hint := did_you_mean(name, absent):
            remedy = f'Rename it, or leave it out with --column "{name}=".'
            problems.append(f'{where}: "{name}" is not a known column.{hint} {remedy}')
        elif name:
            notes.append(f'{where}: "{name}" was left out. Use it with --column "{name}=FIELD".')
        else:
            notes.append(f"{where}: a column with no heading was left out.")
    return problems


def _distinct(
    placed: _Placed,
    existing: Sequence[Question],
    skipped: Counter[str],
    problems: list[str],
) -> list[Question]:
    """Keep the first of each question. One with an id of its own is taken to be meant."""
    owners = {question.id: ("the workspace", question) for question in existing}
    kept: dict[tuple[str, str], Question] = {}
    for place, question in placed:
        text = normalised(question.question)
        other_place, other = owners.setdefault(question.id, (place, question))
        if question.id != _UNNAMED and normalised(other.question) != text:
            problems.append(f'{place}: id "{question.id}" is used in {other_place}. Rename one.')
        elif (first := kept.setdefault((question.id, text), question)) is not question:
            same = first.facts == question.facts
            skipped["duplicate" if same else "duplicate with another answer (first kept)"] += 1
    return list(kept.values())


def _sample(questions: list[Question], options: ImportOptions) -> list[Question]:
    """A sample that depends on the seed and the questions, and not on their order. No drafts."""
    if options.sample is None and options.per_class is None:
        return questions
    classes: dict[str, list[Question]] = defaultdict(list)
    for question in sorted(questions, key=lambda q: _digest(f"{options.seed} {q.question}")):
        if not question.skip:
            classes[question.class_].append(question)
    capped = {name: members[: options.per_class] for name, members in classes.items()}
    # The nth of a class of size s is drawn at (n + ½) / s, which keeps classes in proportion.
    draws = sorted(
        ((rank + 0.5) / len(kept), name, question.id, question.question)
        for name, kept in capped.items()
        for rank, question in enumerate(kept)
    )
    chosen = {draw[2:] for draw in draws[: options.sample]}
    return [question for question in questions if (question.id, question.question) in chosen]


def _digest(text: str) -> str:
    return hashlib.sha256(normalised(text).encode("utf-8", "replace")).hexdigest()
