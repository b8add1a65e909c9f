from datetime import UTC, date, datetime

import pytest

from fetchbench import InputError
from fetchbench.model import Fact, Question, TruthPage
from fetchbench.workspace.keys import load_pages, load_questions

HEAD = '[[question]]\nid = "a"\nquestion = "How much?"\n'


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="key.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def problems(*paths, load=load_questions):
    with pytest.raises(InputError) as raised:
        load(paths)
    return raised.value.problems


def test_every_form_of_fact(write):
    facts = (
        """facts = ["$12", {text = "4", near = "seats"}, {any = ["a", "b"]}, {regex = 'v\\d'}]"""
    )
    assert load_questions([write(HEAD + facts)])[0].facts == (
        Fact(("$12",)),
        Fact(("4",), near=("seats",)),
        Fact(("a", "b")),
        Fact(regex=r"v\d"),
    )


def test_casual_spellings_read_like_careful_ones(write):
    path = write("""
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
    assert load_questions([path]) == (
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
def test_a_mistake_names_its_file_line_and_entry(write, line, message):
    [problem] = problems(write(HEAD + line))
    assert problem.startswith('key.toml:4: question "a": ')
    assert message in problem


def test_a_quoted_or_spaced_number_is_not_suspected(write):
    [question] = load_questions([write(HEAD + 'facts = ["1,500", 1, 500]  # not 1,500')])
    assert [str(fact) for fact in question.facts] == ["1,500", "1", "500"]


def test_only_a_draft_may_lack_facts(write):
    assert load_questions([write(HEAD + 'skip = "draft"')])[0].facts == ()


def test_all_mistakes_of_all_files_come_at_once(write):
    one = write(
        HEAD + 'facts = "x"\nnote = """\n[[question]]\n"""\n[[question]]\nfacts = "y"', "1.toml"
    )
    found = problems(one, write("id = a", "2.toml"), write(HEAD + 'facts = "z"', "3.toml"))
    assert [problem.split(": ")[0] for problem in found] == [
        "1.toml:8",
        "1.toml:8",
        "2.toml:1",
        "3.toml:2",
    ]
    assert 'question number 2: "id" is missing' in found[0]
    assert "already used at 1.toml:2" in found[3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[questions]]", 'Did you mean "question"?'),
        ("[[page]]", "belong in a file in pages/"),
        ('question = "Why?"', "stands outside any entry"),
    ],
)
def test_entries_need_the_right_header(write, text, message):
    assert message in problems(write(text))[0]


def test_pages(write):
    head = '[[page]]\nid = "p"\nurl = "https://a.example/"\n'
    assert load_pages([write(head + 'phrases = "one, two"'), write("# none", "empty.toml")]) == (
        TruthPage(id="p", url="https://a.example/", phrases=("one, two",)),
    )
    assert problems(write(head + 'phrase = "x"'), load=load_pages) == (
        'key.toml:4: page "p": "phrase" is not a known field. Did you mean "phrases"?',
    )
