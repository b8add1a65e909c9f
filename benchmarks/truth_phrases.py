"""Do proposed truth phrases survive the converters that fetch tools use?

python benchmarks/truth_phrases.py [FOLDER]    a folder of saved pages, as *.html.gz
"""

import gzip
import sys
from collections import Counter
from pathlib import Path

import html2text
import markdownify
import trafilatura

from fetchbench import find_fact
from fetchbench.authoring.truth.phrases import propose_phrases
from fetchbench.text import decode, extract

SAVED_PAGES = Path(__file__).parents[2] / "shared" / "data" / "real-pages" / "pages"
CONVERTERS = {
    "markdownify": markdownify.markdownify,
    "html2text": html2text.html2text,
    "trafilatura": trafilatura.extract,
}


def main(folder: Path) -> None:
    counts = Counter[str]()
    for path in sorted(folder.glob("*.gz")):
        body = gzip.decompress(path.read_bytes())
        markup = decode(body, None)
        content = trafilatura.extract(markup, output_format="markdown", include_comments=False)
        phrases = propose_phrases(extract(body), "", markup=markup, main=content or "")
        counts.update(pages=1, proposed=int(bool(phrases)))
        for name, convert in CONVERTERS.items() if phrases else ():
            text = convert(markup) or ""
            counts[f"both in {name}"] += all(find_fact(phrase, text) for phrase in phrases)
    if not counts:
        sys.exit(f"{folder} has no saved pages.")
    for name, count in counts.items():
        print(f"{count:4}  {name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else SAVED_PAGES)
