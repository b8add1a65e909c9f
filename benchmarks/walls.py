"""How many walls are recognised, how many good pages are flagged, and the CPU time it takes.

python benchmarks/walls.py [FOLDER]    a folder of walls, as *.html (the shared ones by default)
"""

import gzip
import hashlib
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import markdownify

from fetchbench.text import decode, extract
from fetchbench.text.walls import recognise_wall

DATA = Path(__file__).parents[2] / "shared" / "data"
MANUALS = ("apache2-doc", "postgresql-doc-15", "python3.11/html", "sqlite3")
SHORT = 6_000  # characters of text
SMALL_FILE = 25_000  # bytes


def good_pages() -> Iterator[Path]:
    """The half that shaped no rule. Of the manuals, only small pages could be taken for walls."""
    manuals = (path for name in MANUALS for path in Path("/usr/share/doc", name).rglob("*.html"))
    small = (path for path in manuals if path.is_file() and path.stat().st_size < SMALL_FILE)
    for path in (*DATA.glob("*/pages/*.gz"), *small):
        if hashlib.sha256(path.name.encode()).digest()[0] % 2:
            yield path


def measure(name: str, paths: list[Path], *, are_walls: bool) -> None:
    flagged: Counter[str] = Counter()
    seconds: dict[str, list[float]] = {"short": [], "long": []}
    for path in paths:
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        markup, text = decode(body, None), extract(body, "text/html").text
        began = time.process_time()
        walls = {"HTML": recognise_wall(text, markup=markup, status=200)}
        seconds["short" if len(text) <= SHORT else "long"].append(time.process_time() - began)
        walls["text"] = recognise_wall(text)
        if len(text) <= 2 * SHORT:  # converting is slow, and a longer page is never examined
            walls["Markdown"] = recognise_wall(markdownify.markdownify(markup))
        flagged.update(form for form, wall in walls.items() if wall)
        if wrong := {form: wall for form, wall in walls.items() if bool(wall) != are_walls}:
            print(f"  {path.name}: {wrong}")
    print(f"{len(paths)} {name}, flagged as: {dict(flagged)}")
    for length, times in seconds.items():
        if times:
            print(f"  {len(times)} {length}: mean {1000 * mean(times):.2f} ms")


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else DATA / "walls"
    walls = [path for path in sorted(folder.glob("*.html")) if "not-a-wall" not in path.name]
    recognise_wall("The first call compiles the patterns.")
    measure("walls", walls, are_walls=True)
    measure("good pages", list(good_pages()), are_walls=False)
