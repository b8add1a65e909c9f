"""Pages for the tests of truth, and a way to look at the page set afterwards."""

import tomllib

OPENING = "Our reviewers spent a whole wet season aboard the little ferry."
CLOSING = "Nobody expected the galley stove to outlast its gleaming engine."
PARAGRAPHS = [
    OPENING + " Its timetable bends around spring tides and autumn gales.",
    "Passengers praised the varnished benches but grumbled about lukewarm coffee.",
    "Freight travels on the foredeck, lashed beneath heavy orange tarpaulins.",
    CLOSING + " Mechanics blame decades of brackish cooling water.",
]
PHRASES = ["a whole wet season", "the galley stove"]
BODY = "<article><h1>Ferry review</h1>" + "".join(f"<p>{p}</p>" for p in PARAGRAPHS) + "</article>"
ARTICLE = f"<!doctype html><title>Ferry review</title><body>{BODY}</body>"
SHELL = f"<title>Ferry</title><div id=root></div><script>root.innerHTML = `{BODY}`</script>"
WALL = "<h1>Sorry, you have been blocked</h1>"


def page(id, url, **fields):
    return {"id": id, "url": url} | fields


def saved_pages(bench):
    text = (bench.root / "pages" / "pages.toml").read_text(encoding="utf-8")
    return {entry["id"]: entry for entry in tomllib.loads(text)["page"]}
