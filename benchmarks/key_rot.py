"""How often verification notices that a source has changed, and how often it doubts a true key.

    python benchmarks/key_rot.py CASES.jsonl.gz [FOLDER ...] [--part held-out|tuning|all]

A line of CASES has an `id`, a `quote` and `facts` from an old page, the newer page as `html`, and a
`label`: changed or same. Each FOLDER holds real HTML pages, whose sentences are edited here in
known ways. A hash splits both in two, and only the tuning part may shape a rule.
"""

import argparse
import gzip
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from fetchbench.match import judge
from fetchbench.model import Document, Fact, Question, Reading
from fetchbench.text import extract

# The cases that were known to go wrong before the split, and so belong to the tuning part.
KNOWN = {"g143", "g116", "d66", "g131", "d65", "g102", "g115", "g117", "g146"}
SENTENCES_A_PAGE = 2
MEASURE = re.compile(r"(?<= )([1-9]\d{0,5}) (seconds|minutes|days|bytes|bits|characters|MB|kB)\b")
SENTENCE = re.compile(r"(?:^|(?<=\. ))[A-Z][^.\n]{40,220}\.(?= |$)", re.MULTILINE)
# A pattern and what replaces its first match. The names in braces come from the measure.
CHANGES = {
    "value": ("{fact}", "{other} {unit}"),
    "value, the old one kept": ("{fact}", "{other} {unit} (it was {fact})"),
    "successor in brackets": ("{fact}", "{fact} (now {other} {unit})"),
    "unit": ("{fact}", "{number} pages"),
    "period": ("{fact}", "{fact} per hour"),
    "name": (r"(?<=[a-z] )[A-Z][A-Za-z]+\b", "Heron"),
    "identifier": (r"\b[a-z]+_[a-z_]+\b", "other_setting"),
    "subject": (r"(?<=^The )[a-z]+(?=( \w+)? (is|are) )", "backup"),
    "negation": (r"\b(is|are|can|will|must) (?!not|only)", r"\1 not "),
    "comparator": (r"\b(?:at least|more than|longer than|larger than) ", "at most "),
    "bound": ("{fact}", "more than {fact}"),
    "condition": (r"\.$", " on paid plans."),
    "past": (r"^(The|This|A)\b", "Before the last release, the"),
    "deleted": (r"^.*", "A log entry takes {fact} in the audit trail."),
}
REWORDINGS = {
    "parenthesis": (r"(?<=[a-z]{{4}}) ", " (see the notes at the end of this section) "),
    "adverb": (r"\b(is|are|can|will) ", r"\1 also "),
    "opening": (r"^(The|This|A)\b", r"Note that the"),
    "closing": (r"\.$", ", as explained in the next section."),
    "last word": (r"(?<!\d )\b[a-z]{{5,}}\.$", "outcome."),
}


class Trial(NamedTuple):
    name: str  # decides the part
    kind: str
    quote: str
    facts: list[str]
    page: Document


def real_edits(path: Path) -> Iterator[Trial]:
    with gzip.open(path) as lines:
        for case in map(json.loads, lines):
            page = extract(case["html"].encode(), "text/html; charset=utf-8")
            yield Trial(case["id"], f"real: {case['label']}", case["quote"], case["facts"], page)


def made_edits(path: Path) -> Iterator[Trial]:
    text = extract(path.read_bytes()).text
    measured = [(s, m) for s in SENTENCE.finditer(text) if (m := MEASURE.search(s[0]))]
    once = [(sentence, measure) for sentence, measure in measured if text.count(sentence[0]) == 1]
    for sentence, measure in once[:SENTENCES_A_PAGE]:
        parts = {
            "fact": measure[0],
            "other": int(measure[1]) * 2 + 1,
            "unit": measure[2],
            "number": measure[1],
        }
        for label, edits in (("changed", CHANGES), ("same", REWORDINGS)):
            for kind, edit in edits.items():
                old, new = (each.format(**parts) for each in edit)
                if (edited := re.sub(old, new, sentence[0], count=1)) != sentence[0]:
                    page = Document(text[: sentence.start()] + edited + text[sentence.end() :])
                    yield Trial(sentence[0], f"{label}: {kind}", sentence[0], [measure[0]], page)


def part_of(trial: Trial) -> str:
    is_held_out = trial.name not in KNOWN and hashlib.sha256(trial.name.encode()).digest()[0] % 2
    return "held-out" if is_held_out else "tuning"


def outcome(trial: Trial) -> str:
    facts = tuple(Fact((fact,)) for fact in trial.facts)
    question = Question(id="-", question="-", source=("-",), quote=(trial.quote,), facts=facts)
    verdict = judge(question, [Reading(url="-", document=trial.page)], date.min)
    return "dropped" if not verdict.graded else "queried" if verdict.warnings else "passed"


def main(cases: Path, folders: list[Path], part: str) -> None:
    pages = sorted(page for folder in folders for page in folder.rglob("*.html"))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for trials in (real_edits(cases), *map(made_edits, pages)):
        for trial in trials:
            if part in ("all", part_of(trial)):
                result = outcome(trial)
                counts[trial.kind][result] += 1
                if not trial.kind.startswith("real"):
                    counts[f"{trial.kind.partition(':')[0]} in all"][result] += 1
    outcomes = ("dropped", "queried", "passed")
    print(f"{part:36}" + "".join(f"{name:>9}" for name in outcomes))
    for kind, count in sorted(counts.items()):
        print(f"{kind:36}" + "".join(f"{count[name]:9}" for name in outcomes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--part", choices=("held-out", "tuning", "all"), default="held-out")
    main(**vars(parser.parse_args()))
