"""Writing a workspace for a test, and running the command line on it."""

import io
import json
import sys
from tempfile import TemporaryDirectory

import tomlkit
from click.testing import CliRunner

from fetchbench import load_workspace
from fetchbench.cli import main
from fetchbench.store.blobs import zstd

FETCHBENCH = [sys.executable, "-m", "fetchbench"]  # for tests that need a process of its own


def question(id, source, *facts, **fields):
    entry = {"id": id, "question": f"What about {id}?", "facts": list(facts)}
    return entry | ({"source": source} if source else {}) | fields


def search_provider(url, **settings):
    """Posts {"query": ...}, and reads {"results": [{"url", "title", "text"}]}."""
    fields = {"url": "url", "title": "title", "text": "text"}
    request = {"kind": "search", "url": url, "body": {"query": "{query}"}}
    return request | {"results": "results", "fields": fields} | settings


def fetch_provider(url, **settings):
    """Posts {"url": ...}, and reads {"text": ...}."""
    request = {"kind": "fetch", "url": url, "body": {"url": "{url}"}}
    return request | {"fields": {"text": "text"}} | settings


def results(*items):
    """A reply for `search_provider`. An item is its text, or a table of its fields."""
    return {"results": [{"url": "", "text": i} if isinstance(i, str) else i for i in items]}


class Typed(io.BytesIO):
    """As a command's `input`: keys pressed at a terminal, where it may ask questions."""

    def isatty(self):
        return True


class Bench:
    """A workspace in `root`. The browser is off unless `run` turns it on."""

    def __init__(self, root):
        self.root = root

    def write(self, questions=(), providers=None, *, pages=(), run=None, **tables):
        settings = {"run": {"browser": False} | (run or {}), "providers": providers or {}} | tables
        self.save("bench.toml", settings)
        self.save("keys/key.toml", {"question": list(questions)})
        if pages:
            self.save("pages/pages.toml", {"page": list(pages)})
        return self

    def save(self, name, table):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(tomlkit.dumps(table), encoding="utf-8")
        return path

    def __call__(self, *arguments, exit=0, **options):
        """Run a command, and insist on its exit code unless that is None. Gives click's result."""
        arguments = ["-C", str(self.root), *map(str, arguments)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
        assert exit in (result.exit_code, None), result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def key(self):
        return load_workspace(self.root).questions

    def stored_bytes(self):
        """Everything in snapshots/, to look for what must not be there."""
        files = (path for path in (self.root / "snapshots").rglob("*") if path.is_file())
        return b"\n".join(unpacked(path.name, path.read_bytes()) for path in files)


def unpacked(name, data):
    return zstd.decompress(data) if name.endswith(".zst") else data


def output_of(*arguments):
    """What a command that needs no workspace prints."""
    with TemporaryDirectory() as empty:
        return Bench(empty)(*arguments).stdout


def shipped_presets():
    return json.loads(output_of("providers", "--json"))["presets"]


def row(document, provider, board="search"):
    return next(row for row in document["boards"][board] if row["provider"] == provider)


def unwrapped(text):
    """Terminal output without its line breaks and padding."""
    return " ".join(text.split())
