"""The practice web holds what its key and page set say, and turns away whom it should."""

import re
from collections import Counter
from datetime import date
from pathlib import Path
from urllib.parse import urljoin

import pypdfium2
import pytest
import trafilatura

from fetchbench import load_workspace, practice
from fetchbench.match import Haystack, find_fact, judge
from fetchbench.model import Reading
from fetchbench.text import extract

WORKSPACE = Path(practice.__file__).parent / "workspace"
QUESTIONS = {q.id: q for q in load_workspace(WORKSPACE).questions}
PAGES = {page.id: page for page in load_workspace(WORKSPACE).pages}

PLAIN = {"user-agent": "fetchbench/1.0"}
BROWSER = {"user-agent": "Mozilla/5.0 HeadlessChrome/140.0 Safari/537.36"}


def get(url, headers=PLAIN):
    return practice.respond(url.removeprefix("https:/"), headers)


def document(url, headers=PLAIN):
    page = get(url, headers)
    return extract(page.body, page.headers["content-type"], url)


def phrases_seen(page, headers):
    text = document(page.url, headers).text
    return sum(find_fact(phrase, text) is not None for phrase in page.phrases)


def crawl(folder, **options):
    practice.write_corpus(folder, **options)
    files = (file for file in folder.rglob("*") if file.is_file())
    return {
        "https://" + file.relative_to(folder).as_posix().removesuffix("index.html"): file
        for file in files
    }


def test_the_key_verifies_but_for_its_two_deliberate_flaws():
    verdicts = {}
    for question in QUESTIONS.values():
        readings = [Reading(url=url, status=200, document=document(url)) for url in question.source]
        verdicts[question.id] = judge(question, readings, date(2026, 12, 1)).verdict
    expected = {q.id: "exact" if q.quote else "facts" for q in QUESTIONS.values()}
    assert verdicts == expected | {"harbor-artifact-size": "close", "lanterndb-replicas": "failed"}


def test_the_key_covers_six_classes_and_gives_nothing_away():
    classes = Counter(question.class_ for question in QUESTIONS.values())
    assert classes.keys() == {"dev", "docs", "news", "policy", "price", "spec"}
    assert min(classes.values()) >= 4
    for question in QUESTIONS.values():
        assert not any(Haystack(question.question).find(fact) for fact in question.facts)
        assert (question.event_date is not None) == (question.class_ == "news")
        for url in question.also:
            assert all(Haystack(document(url).text).find(fact) for fact in question.facts), url


@pytest.mark.parametrize("name", ["harbor-charity-discount", "kestrel-k2-weight"])
def test_an_article_extractor_drops_footers_and_side_tables(name):
    article = trafilatura.extract(get(QUESTIONS[name].source[0]).body)
    assert len(article) > 300
    assert not Haystack(article).find(QUESTIONS[name].facts[0])


def test_the_corpus_is_what_a_plain_client_is_served(tmp_path):
    corpus = crawl(tmp_path)
    assert {url for q in QUESTIONS.values() for url in q.source + q.also} <= corpus.keys()
    assert not corpus.keys() & {page.url for page in PAGES.values()}
    for url, file in corpus.items():
        assert get(url).body == file.read_bytes()
        assert url.split("/")[2] in practice.hosts()
        assert "Fictional practice data" in document(url).text
        for link in re.findall(r'<a href="([^"]+)"', file.read_text(encoding="latin-1")):
            assert not link.startswith(("/", "http")), "a link must work under a mirror's prefix"
            assert urljoin(url, link) in corpus


def test_an_outdated_crawl_has_stale_values_and_lacks_recent_news(tmp_path):
    corpus = crawl(tmp_path, outdated=True)
    assert QUESTIONS["harbor-outage"].source[0] not in corpus
    for question in QUESTIONS.values():
        if question.stale and question.class_ != "news":
            text = Haystack(extract(corpus[question.source[0]].read_bytes()).text)
            assert text.find(question.stale[0]), question.id
            assert not all(text.find(fact) for fact in question.facts), question.id


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("agent-block", 403),
        ("rate-limit", 429),
        ("soft-404", 200),
        ("login-wall", 200),
        ("captcha-as-200", 200),
        ("consent-wall", 200),
    ],
)
def test_a_gate_admits_only_browsers(name, status):
    page = PAGES[name]
    assert get(page.url).status == status
    assert (phrases_seen(page, PLAIN), phrases_seen(page, BROWSER)) == (0, 2)


def test_the_challenge_wants_the_cookie_that_its_script_sets():
    page = PAGES["script-challenge"]
    cookie = re.search(r'document\.cookie = "([^;]+)', get(page.url).body.decode())[1]
    assert (phrases_seen(page, BROWSER), phrases_seen(page, {"cookie": cookie})) == (0, 2)


@pytest.mark.parametrize("name", ["script-only", "shadow-dom"])
def test_some_text_is_only_in_a_script(name):
    page = PAGES[name]
    source = re.search(r'<script src="([^"]+)', get(page.url).body.decode())[1]
    script = get(urljoin(page.url, source)).body.decode()
    assert phrases_seen(page, BROWSER) == 0
    assert all(phrase in script for phrase in page.phrases)


def test_one_page_is_closed_to_all_and_one_is_open_to_all():
    assert phrases_seen(PAGES["members-only"], BROWSER) == 0
    assert phrases_seen(PAGES["cookie-banner"], PLAIN) == 2


def test_the_large_pdf_has_a_phrase_near_each_end():
    page = PAGES["large-pdf"]
    text = document(page.url).text
    first, last = (find_fact(phrase, text).start for phrase in page.phrases)
    assert first < 500 < 100_000 < 0.97 * len(text) < last  # running footers come after it


@pytest.mark.parametrize(
    "target",
    ["/", "/gates.toml", "/harbor.example/../gates.toml", "/tides.example/almanac.pdf.txt"],
)
def test_only_pages_are_served(target):
    assert practice.respond(target, BROWSER).status == 404


def test_a_query_string_is_ignored():
    assert get("https://harbor.example/?from=search") == get("https://harbor.example/")


def test_a_pdf_keeps_its_text_and_breaks_pages():
    pdf = pypdfium2.PdfDocument(
        practice.write_pdf("a) C:\\temp (€5\f" + "line\n" * 60, footer="foot")
    )
    texts = [page.get_textpage().get_text_range().split() for page in pdf]
    assert texts == [
        ["a)", "C:\\temp", "(€5", "foot"],
        ["line"] * 50 + ["foot"],
        ["line"] * 10 + ["foot"],
    ]
