"""`truth --from`, and how long a truth holds. No browser is started."""

import os
import plistlib
import quopri
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from fetchbench.practice import write_pdf
from fetchbench.store import open_run
from tests.blocked.pages import ARTICLE, BODY, PARAGRAPHS, PHRASES, WALL, page, saved_pages
from tests.workspaces import fetch_provider, row, unwrapped

URL = "https://reviews.example/ferry"
TEXT = "\n\n".join(PARAGRAPHS)


def mhtml(markup, url=URL, date=None):
    head = (
        f"From: <Saved by Blink>\nSnapshot-Content-Location: {url}\nSubject: Ferry\n"
        f"Date: {format_datetime(date or datetime.now(UTC))}\nMIME-Version: 1.0\n"
        'Content-Type: multipart/related;\n\ttype="text/html";\n\tboundary="--B--"\n\n'
        "----B--\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
    )
    whole = head.encode() + quopri.encodestring(markup.encode()) + b"\n----B----\n"
    return whole.replace(b"\n", b"\r\n")


def webarchive(markup):
    resource = {"WebResourceData": markup.encode(), "WebResourceURL": URL}
    return plistlib.dumps({"WebMainResource": resource}, fmt=plistlib.FMT_BINARY)


FILES = {
    "page.html": ARTICLE.encode(),
    "page.mhtml": mhtml(ARTICLE),
    "shadow.mht": mhtml(f'<html><body><div><template shadowmode="open">{BODY}</template></div>'),
    "page.webarchive": webarchive(ARTICLE),
    "page.pdf": write_pdf(TEXT, footer="Printed"),
    "notepad.txt": TEXT.replace("\n", "\r\n").encode("utf-16"),
}


def save(bench, data, name="saved.html"):
    (bench.root / name).write_bytes(data)
    return bench.root / name


def with_api(bench, server, *pages, text=TEXT):
    return bench.write([], {"api": fetch_provider(server.add("/api", {"text": text}))}, pages=pages)


@pytest.mark.parametrize("name", FILES)
def test_any_saved_form_confirms_the_phrases(bench, name):
    bench.write(pages=[page("ferry", URL, phrases=PHRASES)])
    [found] = bench.json("truth", "--from", save(bench, FILES[name], name))["pages"]
    assert (found["outcome"], found["via"], found["warnings"]) == ("confirmed", "file", [])
    assert datetime.now(UTC) - saved_pages(bench)["ferry"]["checked"] < timedelta(hours=1)


def test_proposals_are_written_back_and_comments_kept(bench):
    bench.write(pages=[page("ferry", URL)])
    written = f'# Reviews\n[[page]]\nid = "ferry"  # the small one\nurl = "{URL}"\n'
    (bench.root / "pages" / "pages.toml").write_text(written, encoding="utf-8")
    bench("truth", "--from", save(bench, FILES["notepad.txt"], "a.txt"))
    first, last = saved_pages(bench)["ferry"]["phrases"]
    assert first in PARAGRAPHS[0] and last in PARAGRAPHS[-1]
    assert (bench.root / "pages" / "pages.toml").read_text(encoding="utf-8").startswith(written)


def test_a_saved_wall_gives_no_phrases(bench):
    bench.write(pages=[page("ferry", URL)])
    [found] = bench.json("truth", "--from", save(bench, WALL.encode()), exit=1)["pages"]
    assert (found["outcome"], found["detail"]) == ("blocked", "block (cloudflare)")
    assert saved_pages(bench)["ferry"] == page("ferry", URL)


def test_truth_dates_from_when_the_file_was_saved(bench):
    bench.write(pages=[page("ferry", URL, phrases=PHRASES)])
    then = datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)
    old = save(bench, mhtml(ARTICLE, "https://other.example/", then))
    shown = unwrapped(bench("truth", "--from", old, exit=1).stdout)
    assert "saved from https://other.example/" in shown and "saved on 2026-01-02" in shown
    assert saved_pages(bench)["ferry"]["checked"] == then
    os.utime(save(bench, ARTICLE.encode()), (time.time() - 90_000,) * 2)
    assert "24 hours" in unwrapped(bench("truth", "--from", old, exit=1).stdout)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"", "no text"),
        (b"\x89PNG\r\n\x1a\n" + bytes(200), "no text"),
        (b"{\\rtf1 Hello}", "word processor"),
        (b"bplist00 cut short", "damaged web archive"),
        (b'Content-Type: multipart/related; boundary="B"\n\n', "no text"),
        (None, "cannot be read"),
    ],
)
def test_a_file_that_is_no_page_is_refused(bench, data, complaint):
    bench.write(pages=[page("ferry", URL)])
    path = bench.root / "saved.html" if data is None else save(bench, data)
    error = bench("truth", "--from", path, exit=2).stderr
    assert "saved.html" in error and complaint in error and "Save the page again" in error


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["ferri"], 'no page "ferri". Did you mean'),
        (["--from", "a.html"], "--from is for one page"),
        (["ferry", "--from", "a.html", "--headed"], "opens no window"),
        ([], "the browser is turned off"),
    ],
)
def test_bad_usage(bench, arguments, complaint):
    bench.write(pages=[page("ferry", URL), page("tram", f"{URL}/2")])
    assert complaint in bench("truth", *arguments, exit=2).stderr


def test_evidence_stays_in_its_folder_whatever_the_id(bench):
    ids = ("../a", "a", "A", "nul", "日本", "a/b")
    bench.write(pages=[page(id, f"{URL}/{n}", phrases=PHRASES) for n, id in enumerate(ids)])
    saved = save(bench, TEXT.encode(), "saved.txt")
    for id in ids:
        bench("truth", id, "--from", saved)
    folders = [each for each in (bench.root / "snapshots/truth").iterdir() if each.is_dir()]
    assert len({folder.name.lower() for folder in folders} - {"nul"}) == 6
    assert not any(each.is_dir() for folder in folders for each in folder.iterdir())


def test_a_run_takes_the_evidence_and_so_sees_a_cut_before_the_first_phrase(bench, server):
    phrases = ["heavy orange tarpaulins", "the galley stove"]
    with_api(bench, server, page("ferry", URL, phrases=phrases), text=PARAGRAPHS[0])
    bench("truth", "--from", save(bench, ARTICLE.encode()))
    assert row(bench.json("run"), "api", "blocked")["causes"] == {"truncated": 1}
    [truth] = open_run("latest", bench.root).checks[0].truths
    assert TEXT in truth.render.reading().document.text


def test_a_phrase_edited_after_its_truth_was_read_is_not_trusted(bench, server):
    with_api(bench, server, page("ferry", URL, phrases=PHRASES))
    bench("truth", "--from", save(bench, ARTICLE.encode()))
    with_api(bench, server, saved_pages(bench)["ferry"] | {"phrases": ["a whole dry season"]})
    [dropped] = bench.json("run", exit=1)["dropped"]
    assert "edited after its truth was read" in dropped["reason"]


def test_without_a_browser_only_the_last_24_hours_hold(bench, server):
    ages = {"fresh": 23.9, "old": 24.1, "next-year": -9000}
    stamps = {id: datetime.now(UTC) - timedelta(hours=age) for id, age in ages.items()}
    pages = [page(id, f"{URL}/{id}", phrases=PHRASES, checked=at) for id, at in stamps.items()]
    result = with_api(bench, server, *pages, page("draft", URL)).json("run")
    assert row(result, "api", "blocked")["n"] == len(server.hits("/api")) == 1
    reasons = {dropped["id"]: dropped["reason"] for dropped in result["dropped"]}
    assert list(reasons) == ["old", "next-year", "draft"]
    assert "not from the last 24 hours, and the browser is turned off" in reasons["old"]
    assert "no phrases yet" in reasons["draft"]


def test_a_phrase_from_outside_the_main_content_is_doubted(bench):
    footer = "<footer><p>Tidewater Press publishes maritime journalism.</p></footer>"
    brief = f"<html><body><article><p>Sailings resume after the storm.</p></article>{footer}"
    bench.write(pages=[page("ferry", URL)])
    [found] = bench.json("truth", "--from", save(bench, brief.encode()))["pages"]
    [warning] = found["warnings"]
    assert warning.startswith('"Tidewater Press publishes maritime journalism" is outside')
