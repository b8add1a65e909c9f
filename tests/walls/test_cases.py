"""The walls and ordinary pages of cases/, in each form that a site or a fetch API sends."""

from pathlib import Path

import html2text
import markdownify
import pytest

from fetchbench.text import extract
from fetchbench.text.walls import recognise_wall

MENU = '<nav><a href="/">Home</a> <a href="/help">Help</a> <a href="/login">Log in</a></nav>'
FOOT = '<footer><a href="/terms">Terms</a> <p>© 2026 Acme Ltd. All rights reserved.</p></footer>'
PROSE = "<footer><p>Acme makes tools for people who look after boats.</p></footer>"
SCRIPT = "<script src=app.js></script>"


def cases(name):
    lines = (Path(__file__).parent / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def served(markup):
    text = extract(markup.encode(), "text/html; charset=utf-8").text
    return recognise_wall(text, markup=markup, status=200)


def kinds_in_every_form(case):
    markup = case.replace("MENU", MENU).replace("FOOT", FOOT)
    markdown = markdownify.markdownify(markup, heading_style="atx")
    with_preamble = f"URL Source: https://a.example/7\n\nMarkdown Content:\n{markdown}"
    texts = (markup, html2text.html2text(markup), markdown, with_preamble)
    return [wall and wall.kind for wall in (served(markup), *map(recognise_wall, texts))]


@pytest.mark.parametrize("case", cases("walls.txt"))
def test_a_wall(case):
    kind, _, markup = case.partition(" ")
    assert kinds_in_every_form(markup) == [kind] * 5


@pytest.mark.parametrize("case", cases("pages.txt"))
def test_an_ordinary_page(case):
    assert kinds_in_every_form(case) == [None] * 5


@pytest.mark.parametrize(
    "body",
    [
        "<div id=root></div>",
        "<main></main>",
        "<main><div class=spinner></div></main>",
        "<shop-app></shop-app>",
        "<div id=content>Loading…</div>",
    ],
)
def test_a_shell_is_empty_whatever_its_footer_says(body):
    wall = served(f"<title>Acme</title>{MENU}{body}{PROSE}{SCRIPT}")
    assert (wall.kind, wall.sure) == ("js_shell", False)


def test_a_footer_is_the_page_when_there_are_no_scripts():
    assert served(f"{MENU}<main></main>{PROSE}") is None


@pytest.mark.parametrize(
    "mark", ["<script id=anubis_challenge></script>", "<p>Protected by Anubis"]
)
def test_a_talkative_wall_is_not_let_go_as_prose(mark):
    prose = "<p>Tämä sivusto laskee pienen tehtävän ennen kuin sisältö tulee näkyviin.</p>" * 10
    assert served(f"<h1>Hetki</h1>{prose}") is None
    assert served(f"<h1>Hetki</h1>{mark}{prose}").vendor == "anubis"
