"""The whole job on real pages: Debian's copies of the starter key's sources."""

import json
import shutil

from tests.debian import MIRRORED, needs_debian_docs, packaged
from tests.loopback import Response, Server
from tests.material import ROOT
from tests.workspaces import row


def serve(request):
    body = packaged(f"https:/{request.path}") or packaged(f"https:/{request.path}index.html")
    kind = "application/pdf" if request.path.endswith(".pdf") else "text/html"
    return Response(body, 200, {"content-type": kind}) if body else Response("Not found", 404)


def sample(prefix, key, folder):
    """The pages of one manual that the key names, among every tenth of its other pages."""
    manual = MIRRORED[prefix]
    pages = sorted(page.relative_to(manual).as_posix() for page in manual.rglob("*.html"))
    for name in {*pages[::10], *(name for name in pages if prefix + name in key)}:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(manual / name, folder / name)
    return str(folder)


@needs_debian_docs
def test_the_starter_key_is_verified_run_and_regraded(bench, tmp_path):
    key = (ROOT / "keys/starter.toml").read_text(encoding="utf-8")
    folders = {
        prefix: sample(prefix, key, tmp_path / str(n))
        for n, prefix in enumerate(list(MIRRORED)[:3])
    }
    providers = {"fts5": {"use": "fts5-search", "folders": folders}, "http": {}, "trafilatura": {}}
    with Server({"*": serve}) as server:
        mirrors = {prefix: server.base + prefix.removeprefix("https:/") for prefix in MIRRORED}
        bench.write(providers=providers, mirrors=mirrors)
        shutil.copy(ROOT / "keys/starter.toml", bench.root / "keys/key.toml")
        printed = bench("run", "--json").stdout

    document = json.loads(printed)
    search = row(document, "fts5")
    assert document["dropped"] == []
    assert search["answered"] == search["n"] >= 40
    assert search["unreadable_pages"] == 0
    assert 0 < search["scores"]["full"] < search["scores"]["top3"] < 1
    whole_pages = row(document, "http", "fetch")["scores"]
    assert [whole_pages[name] for name in ("full", "coverage", "code", "tables")] == [1, 1, 1, 1]
    assert 0.5 < row(document, "trafilatura", "fetch")["scores"]["facts"] < 1  # it reads no PDF
    assert bench("grade", "--json").stdout == printed
