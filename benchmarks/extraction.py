"""How well `noise` and `coverage` agree with WCXB's reviewed labels, over six real extractors.

scripts/install extractors
python benchmarks/extraction.py [--tuning]

The rules were shaped on half of the pages, which --tuning shows. Report only the other half.
"""

import gzip
import hashlib
import json
import re
import runpy
import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import correlation, mean
from typing import NamedTuple

from fetchbench.text import decode, extract
from fetchbench.text.quality import measure_reply, outline_of

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data" / "extraction"


class Cell(NamedTuple):
    tool: str
    coverage: float
    recall: float
    cleanness: float | None  # 1 - noise; an empty reply has none
    precision: float


def words(text: str) -> Counter[str]:
    """As WCXB counts them."""
    return Counter(re.findall(r"\w+", text.lower()))


def cells(body: bytes, main_content: str, tools: dict) -> Iterator[Cell]:
    outline, wanted = outline_of(body, "text/html"), words(main_content)
    for name, tool in tools.items() if outline else ():
        try:
            reply = tool(decode(body))
        except Exception:  # as on the board, a failure is an empty reply
            reply = ""
        quality = measure_reply(outline, reply)
        # WCXB scores text, and readability returns HTML.
        text = extract(reply.encode(), "text/html; charset=utf-8").text
        got = words(text if name == "readability" else reply)
        right = (got & wanted).total()
        yield Cell(
            name,
            quality.coverage.value,
            right / max(1, wanted.total()),
            quality.noise and 1 - quality.noise.value,
            right / max(1, got.total()),
        )


def spearman(pairs: Sequence[tuple[float, float]]) -> float:
    def ranks(values: Sequence[float]) -> list[int]:
        ordered = sorted(values)
        return [bisect_left(ordered, value) + bisect_right(ordered, value) for value in values]

    return correlation(*map(ranks, zip(*pairs, strict=True)))


def main(*, tuning: bool) -> None:
    example = runpy.run_path(str(ROOT / "examples" / "extractors" / "extractors.py"))
    tools = {n.removeprefix("with_"): f.__wrapped__ for n, f in example.items() if "with_" in n}
    with gzip.open(DATA / "labels.jsonl.gz") as lines:
        labels = list(map(json.loads, lines))
    half = [x for x in labels if hashlib.sha256(x["file"].encode()).digest()[0] % 2 != tuning]
    found: list[Cell] = []
    for label in half:
        body = gzip.decompress((DATA / "pages" / label["file"]).read_bytes())
        found += cells(body, label["main_content"], tools)
    spoken = [cell for cell in found if cell.cleanness is not None]
    print(f"{len(found) // len(tools)} of {len(half)} pages have main content")
    print(f"{'':12} coverage  recall  1-noise  precision")
    for name in tools:
        each, said = ([c for c in group if c.tool == name] for group in (found, spoken))
        print(
            f"{name:12} {mean(c.coverage for c in each):8.2f} {mean(c.recall for c in each):7.2f}"
            f" {mean(c.cleanness for c in said):8.2f} {mean(c.precision for c in said):10.2f}"
        )
    for title, pairs in (
        ("1 - noise and precision", [(c.cleanness, c.precision) for c in spoken]),
        ("coverage and recall", [(c.coverage, c.recall) for c in found]),
    ):
        print(f"Spearman, {title}: {spearman(pairs):.3f} over {len(pairs)} replies")


if __name__ == "__main__":
    if not DATA.is_dir():
        sys.exit(f"WCXB's pages and labels are not in {DATA}.")
    main(tuning="--tuning" in sys.argv)
