"""How fast the matcher is, against raw `str.find`, and whether its time is linear.

    python benchmarks/matching.py FOLDER

FOLDER holds real HTML pages, such as a copy of Python's documentation. Times are CPU times, the
best of three. The `test` dependency group provides html2text.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import html2text

from fetchbench.match import Haystack
from fetchbench.model import Fact
from fetchbench.text import decode, extract

WORDINGS = ("$12.50", "14 business days", "max_batch_size")
FACTS = [Fact((wording,)) for wording in WORDINGS]
REPLY_SIZE = 10_000
PAGES = 60


def seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(3))


def raw(texts: list[str]) -> list[int]:
    return [text.find(wording) for text in texts for wording in WORDINGS]


def grade(texts: list[str]) -> list[object]:
    haystacks = map(Haystack, texts)
    return [(each.length, [each.find(fact) for fact in FACTS]) for each in haystacks]


def main(folder: Path) -> None:
    paths = sorted(folder.rglob("*.html"))
    pages = [path.read_bytes() for path in paths[:: max(1, len(paths) // PAGES)]]
    if not pages:
        sys.exit(f"There are no .html files under {folder}.")
    plain = "\n\n".join(extract(page).text for page in pages)
    markdown = "\n\n".join(html2text.html2text(decode(page), bodywidth=0) for page in pages)

    print(f"{'10 KB replies, three facts':28}{'MB/s':>8}{'of str.find':>14}")
    for name, text in (("plain text", plain), ("Markdown", markdown)):
        replies = [text[at : at + REPLY_SIZE] for at in range(0, len(text), REPLY_SIZE)]
        ours, floor = seconds(partial(grade, replies)), seconds(partial(raw, replies))
        print(f"{name:28}{len(text) / ours / 1e6:8.1f}{f'1/{ours / floor:.0f}':>14}")

    print(f"\n{'One plain text':28}{'MB/s':>8}")
    for megabytes in (1, 5, 20):
        size = megabytes * 10**6
        text = (plain * (size // len(plain) + 1))[:size]
        print(f"{f'{megabytes} MB':28}{megabytes / seconds(partial(grade, [text])):8.1f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
