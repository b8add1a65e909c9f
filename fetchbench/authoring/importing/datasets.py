"""Recognise the layouts of public question sets, and read a row of each."""

import ast
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from fetchbench.authoring.importing.answers import answer_fields
from fetchbench.authoring.importing.rows import SheetRow
from fetchbench.authoring.importing.sheet import read_date
from fetchbench.authoring.words import normalised
from fetchbench.urls import is_web_url
from fetchbench.workspace.keys import Table

_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_LONGEST_WORD = 40
# Not the comma of "1,500" or "May 5, 2020", nor one before "Jr." or "Inc." or inside brackets.
_BETWEEN_ITEMS = re.compile(
    r",(?!(?<=\d,)\d{3}\b|(?<=[a-z] \d,) \d{4}\b|(?<=[a-z] \d\d,) \d{4}\b"
    r"| (?:Jr|Sr|Inc|Ltd|LLC|D\.C)\b|[^()]*\))"
)
# The start of a URL that goes on to hold another: a parameter's value, or an archive's copy.
_WRAPPER = re.compile(r".*[=?]|.*cache:\S*|.*/\d{8,14}\w*\*?/|https?://[^/]*archive[^/]*/(.*/)?")


class Unusable(Exception):
    """A row that cannot become a question. The message is the reason under which it is counted."""


class Dataset(NamedTuple):
    title: str
    signatures: tuple[set[str], ...]  # sets of columns; any one of them tells the layout
    read: Callable[[SheetRow], Table]
    remark: str = ""


def _simpleqa(row: SheetRow) -> Table:
    metadata = _literal(row.get("metadata"))
    if not isinstance(metadata, dict):
        raise Unusable("unreadable metadata")
    return _question(
        row, metadata.get("topic"), metadata.get("urls"), [metadata.get("answer_type")]
    )


def _simpleqa_verified(row: SheetRow) -> Table:
    flags = [name for name in ("multi_step", "requires_reasoning") if _is_true(row, name)]
    return _question(row, row.get("topic"), row.get("urls"), [row.get("answer_type"), *flags])


def _freshqa(row: SheetRow) -> Table:
    if _is_true(row, "false_premise"):
        raise Unusable("false premise, which string matching cannot grade")
    answers = [row.text(f"answer_{number}") for number in range(10)]
    tags = [row.get("split"), row.get("num_hops")]
    return _question(row, row.get("fact_type"), row.get("source"), tags, answers=answers)


def _frames(row: SheetRow) -> Table:
    kinds = [_label(kind) for kind in row.text("reasoning_types").split("|")]
    links = _urls([cell for name, cell in row.cells if name.startswith("wikipedia_link")])
    return _question(row, kinds[0], tags=kinds) | {
        "source": _urls(_literal(row.get("wiki_links"))) or links,  # all are needed
        "derived": bool({"numerical-reasoning", "post-processing"}.intersection(kinds)),
    }


def _livenewsbench(row: SheetRow) -> Table:
    table = _question(row, row.get("category") or "news", row.get("link"))
    if when := row.text("event_date", "date"):
        try:
            table["event_date"] = read_date(when)
        except ValueError:
            table["note"] = f"Dated {when}. {table['note']}"
    return table


def _sealqa(row: SheetRow) -> Table:
    tags = [row.get("freshness"), *_listed(row.get("question_types"))]
    return _question(row, row.get("topic"), _listed(row.get("urls")), tags)


def _deepsearchqa(row: SheetRow) -> Table:
    """Every item of a "Set Answer" is needed, in any order."""
    answer, kind = row.text("answer"), _label(row.get("answer_type"))
    table = _question(row, row.get("problem_category"), tags=[kind])
    if kind == "set-answer":
        items = re.split(r"[;\n]" if re.search(r"[;\n]", answer) else _BETWEEN_ITEMS, answer)
        bare = dict.fromkeys(re.sub(r"^(and|[-*•]|\d+[.)]) ", "", item.strip()) for item in items)
        table["facts"] = [
            f for item in bare for f in answer_fields([item], table["question"])["facts"]
        ]
    return table


def _nq_open(row: SheetRow) -> Table:
    answers = [str(answer).strip() for answer in _listed(row.get("answer")) if answer is not None]
    return _question(row, answers=answers)


DATASETS = {
    "simpleqa": Dataset("SimpleQA", ({"metadata", "problem", "answer"},), _simpleqa),
    "simpleqa-verified": Dataset(
        "SimpleQA Verified", ({"problem", "answer", "answer_type", "urls"},), _simpleqa_verified
    ),
    "freshqa": Dataset("FreshQA", ({"question", "false_premise", "answer_0"},), _freshqa),
    "frames": Dataset(
        "FRAMES", ({"answer", "wiki_links"}, {"answer", "wikipedia_link_1"}), _frames
    ),
    "livenewsbench": Dataset(
        "LiveNewsBench",
        ({"question", "answer", "articles"}, {"question", "answer", "link", "event_date"}),
        _livenewsbench,
    ),
    "sealqa": Dataset("SealQA", ({"question", "answer", "freshness", "question_types"},), _sealqa),
    "deepsearchqa": Dataset(
        "DeepSearchQA", ({"problem", "problem_category", "answer", "answer_type"},), _deepsearchqa
    ),
    "nq-open": Dataset(
        "NQ-open", (), _nq_open, "Any one answer of a list counts. To need all, add --layout sheet."
    ),
}


def layout_of(rows: list[SheetRow]) -> str:
    """A key of DATASETS, or "sheet"."""
    columns = {name for row in rows for name, _ in row.cells}
    if columns == {"question", "answer"}:  # many a sheet has these too, but holds no lists
        answers = [answer for row in rows if (answer := row.get("answer"))]
        return "nq-open" if answers and all(isinstance(a, list) for a in answers) else "sheet"
    fitting = [n for n, layout in DATASETS.items() if any(s <= columns for s in layout.signatures)]
    return fitting[0] if fitting and columns.isdisjoint({"facts", "quote", "class"}) else "sheet"


def is_encrypted(row: SheetRow) -> bool:
    """The question is Base64. A canary alone is no sign, since SealQA has one too."""
    question = row.text("question", "problem", "prompt", "query")
    is_suspect = bool(row.get("canary")) or len(question) > _LONGEST_WORD
    return is_suspect and bool(_BASE64.fullmatch(question))


def _question(
    row: SheetRow,
    class_: object = None,
    urls: object = None,
    tags: Sequence[object] = (),
    *,
    answers: Sequence[str] | None = None,
) -> Table:
    """Answers are alternatives, and so are URLs: the first is the source, and the rest `also`."""
    question, links = row.text("question", "problem", "prompt"), _urls(urls)
    answered = answer_fields([row.text("answer")] if answers is None else answers, question)
    if not question or not answered["facts"]:
        raise Unusable("no answer" if question else "no question")
    return {
        "class": _label(class_),
        "question": question,
        "source": links[:1],
        "also": links[1:],
        "tags": list(map(_label, tags)),
        **answered,
    }


def _urls(value: object) -> list[str]:
    """A URL may hold commas, and another URL as an archive's does, so split with care."""
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value or "")
    parts: list[str] = []
    for word in text.split():
        first, *glued = filter(None, re.split(r"(?=https?://)", word))
        parts.append(first)
        for piece in glued:
            parts.append(parts.pop() + piece if _WRAPPER.fullmatch(parts[-1]) else piece)
    whole = [f"https://{p}" if re.match(r"[\w-]+(\.[\w-]+)+/", p) else p for p in parts]
    return list(dict.fromkeys(filter(is_web_url, map(_without_punctuation, whole))))


def _without_punctuation(url: str) -> str:
    """End at a bracket that the URL did not open. A full stop stays, as in /wiki/Apple_Inc."""
    depth = 0
    for at, character in enumerate(url):
        depth += (character in "([") - (character in ")]")
        if depth < 0:
            url = url[:at]
            break
    return url.rstrip(',;|([<>"”')


def _listed(cell: object) -> list[object]:
    """A list, also as a CSV file spells it."""
    value = _literal(cell) if str(cell).lstrip().startswith("[") else cell
    return value if isinstance(value, list) else [cell]


def _literal(cell: object) -> object:
    try:
        return ast.literal_eval(cell.strip()) if isinstance(cell, str) else cell
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _label(value: object) -> str:
    return re.sub(r"[\W_]+", "-", normalised(str(value or ""))).strip("-")


def _is_true(row: SheetRow, column: str) -> bool:
    return row.text(column).lower() in ("true", "1", "yes")
