from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from fetchbench import InputError, load_workspace
from fetchbench.model import Fact, Question, TruthPage

HEAD = '[[question]]\nid = "a"\nquestion = "How much?"\n'


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("keys", "pages"):
        Path(folder).mkdir()


def write(text, name="keys/key.toml"):
    Path(name).write_text(text, encoding="utf-8")


def questions(text):
    write(text)
    return load_workspace().questions


def problems(text, name="keys/key.toml"):
    write(text, name)
    with pytest.raises(InputError) as raised:
        load_workspace()
    return raised.value.problems


def test_every_form_of_fact():
    facts = (
        """facts = ["$12", {text = "4", near = "seats"}, {any = ["a", "b"]}, {regex = 'v\\d'}]"""
    )
    assert questions(HEAD + facts)[0].facts == (
        Fact(("$12",)),
        Fact(("4",), near=("seats",)),
        Fact(("a", "b")),
        Fact(regex=r"v\d"),
    )


def test_casual_spellings_read_like_careful_ones():
    read = questions("""
        [[question]]
        id = 7
        class = ""
        question = " How many? "
        source = " https://a.example/ "
        quote = ""
        facts = 2000
        manual = "2026-11-07"
        checked = 2026-11-08
        public = "TRUE"
    """)
    assert read == (
        Question(
            id="7",
            question="How many?",
            source=("https://a.example/",),
            facts=(Fact(("2000",)),),
            manual=date(2026, 11, 7),
            checked=datetime(2026, 11, 8, tzinfo=UTC),
            public=True,
        ),
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("facts = [3.10]", "3.10 would be read as 3.1"),
        ("facts = [1,500]", "split at its comma"),
        ("facts = [0o755]", "would be rewritten"),
        ("facts = []", "is missing or empty"),
        ('facts = [" "]', "is empty"),
        ("facts = [{ any = [] }]", "is empty"),
        ('facts = [["a", "b"]]', "{ any = "),
        ('facts = [{ near = "a" }]', "exactly one of"),
        ('facts = [{ text = "a", regex = "b" }]', "exactly one of"),
        ('facts = [{ regex = "(?=a)" }]', "not a valid regex"),
        ('facts = [{ txt = "a" }]', 'Did you mean "text"?'),
        ('fact = "a"', 'Did you mean "facts"?'),
        ('source = "a.example"\nfacts = "a"', "starts with https://"),
        ('also = "https://a.example https://b.example"\nfacts = "a"', "as a list"),
        ('manual = "11/07/2026"\nfacts = "a"', "a date such as"),
    ],
)
def test_a_mistake_names_its_file_line_and_entry(line, message):
    [problem] = problems(HEAD + line)
    assert problem.startswith('keys/key.toml:4: question "a": ')
    assert message in problem


def test_a_quoted_or_spaced_number_is_not_suspected():
    [question] = questions(HEAD + 'facts = ["1,500", 1, 500]  # not 1,500')
    assert [str(fact) for fact in question.facts] == ["1,500", "1", "500"]


def test_only_a_draft_may_lack_facts():
    assert questions(HEAD + 'skip = "draft"')[0].facts == ()


def test_all_mistakes_of_all_files_come_at_once():
    two_entries = HEAD + 'facts = "x"\nnote = """\n[[question]]\n"""\n[[question]]\nfacts = "y"'
    write(two_entries, "keys/1.toml")
    write("id = a", "keys/2.toml")
    found = problems(HEAD + 'facts = "z"', "keys/3.toml")
    places = ["keys/1.toml:8", "keys/1.toml:8", "keys/2.toml:1", "keys/3.toml:2"]
    assert [problem.split(": ")[0] for problem in found] == places
    assert 'question number 2: "id" is missing' in found[0]
    assert "already used at keys/1.toml:2" in found[3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[questions]]", 'Did you mean "question"?'),
        ("[[page]]", "belong in a file in pages/"),
        ('question = "Why?"', "stands outside any entry"),
    ],
)
def test_entries_need_the_right_header(text, message):
    assert message in problems(text)[0]


def test_pages():
    head = '[[page]]\nid = "p"\nurl = "https://a.example/"\n'
    write(head + 'phrases = "one, two"', "pages/set.toml")
    write("# none", "pages/empty.toml")
    assert load_workspace().pages == (
        TruthPage(id="p", url="https://a.example/", phrases=("one, two",)),
    )
    assert problems(head + 'phrase = "x"', "pages/set.toml") == (
        'pages/set.toml:4: page "p": "phrase" is not a known field. Did you mean "phrases"?',
    )
