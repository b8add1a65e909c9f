import csv
import io
from collections import Counter
from datetime import UTC, date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fetchbench import InputError, load_workspace
from fetchbench.authoring.importing import ImportOptions, import_questions
from fetchbench.authoring.importing.sheet import write_csv
from fetchbench.model import Fact, Question
from tests.workspaces import Bench, question

PRICE = Question(
    id="team-cost",
    question="What does Team cost?",
    source=("https://a.example/",),
    facts=(Fact(("€1,500",)), Fact(("14 days",))),
)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(content, existing=(), **options):
        (tmp_path / "in").write_bytes(content.encode() if isinstance(content, str) else content)
        return import_questions([tmp_path / "in"], existing, ImportOptions(**options))

    return load


def workbook(*rows, formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    book.create_sheet("Read me", 0).append(["Nothing here"])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        'question,source,facts\nWhat does Team cost?,https://a.example/,"€1,500\n14 days"\n',
        "Our key\n\n Question ;URL;Fact 1;Fact 2\r\n;;;\r\nWhat does Team cost? ;"
        "https://a.example/;€1,500; 14 days\r\n".encode("cp1252"),
        "QUESTION\tlink\tfact\tfact\n"
        "What does Team cost?\thttps://a.example/\t€1,500\t14 days".encode("utf-16"),
        '{"query": "What does Team cost?", "source": "https://a.example/", "note": null,'
        ' "facts": ["€1,500", {"text": "14 days"}]}\n\n',
        workbook(
            ["Title"],
            ["Question", "Source", "Fact 1", "Fact 2"],
            ["What does Team cost?", "https://a.example/", 1500, "14 days"],
            formats={"C3": "[$€-2]#,##0"},
        ),
    ],
    ids=["csv", "semicolons", "tsv", "jsonl", "xlsx"],
)
def test_every_format_gives_the_same_question(load, content):
    assert load(content).questions == [PRICE]


@pytest.mark.parametrize(
    ("content", "fact"),
    [
        ('{"question": "Q?", "facts": 3.10}', "3.10"),
        ("question,facts\nQ?,3.10", "3.10"),
        ('question\tfacts\n"Q" is?\t"a', '"a'),
        ("question,facts\nQ?,[1]", "[1]"),
        (workbook(["question", "facts"], ["Q?", 2000]), "2000"),
        (workbook(["question", "facts"], ["Q?", 3.1], formats={"B2": "0.00"}), "3.10"),
        (workbook(["question", "facts"], ["Q?", 0.999], formats={"B2": "0.0%"}), "99.9%"),
        (workbook(["question", "facts", "quote"], ["Q?", 3.1, "Needs 3.1 or later"]), "3.1"),
    ],
    ids=range(8),
)
def test_a_fact_is_read_as_it_was_shown(load, content, fact):
    assert load(content).questions[0].facts == (Fact((fact,)),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook(["question", "facts"], ["Q?", 3.1]), "row 2: .* turns 3.10 into 3.1"),
        (workbook(["question", "facts"], ["Q?", date(2026, 3, 10)]), "turned into a date"),
        (workbook(["question", "facts"], ["Q?", "=1+1"]), "formula with no saved result"),
        ("question,facts\nQ?,10-Mar", "in:2: .* turned into a date"),
        ("question,facts\nQ?,1,500", "in:2: .* more cells than the header"),
        ('question,facts\nQ?,a\nR?,"b\nS?,c', "in:3: a quote mark .* not closed"),
        ("question,fcats\nQ?,a", 'Did you mean "facts"'),
        ("qestion,facts\nQ?,a", 'Did you mean "question"'),
        ("question,facts,manual\nQ?,a,11/07/2026", "day or the month first"),
        ("id,question,facts\na,Q?,x\na,R?,y", 'in:3: id "a" is used in in:2'),
        ('{"question": "Q?", "facts": "a"}\n{"question": \n{"question": "R?"}', "in:2: .* JSON"),
        (workbook(["question", "false_premise", "answer_0"], ["Q?", False, 3.1]), "answer changed"),
        ("question,facts\n", "no rows"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1", "Parquet"),
    ],
    ids=range(15),
)
def test_doubt_is_an_error_that_names_its_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_all_bad_rows_are_reported_at_once(load):
    with pytest.raises(InputError) as raised:
        load("question,source,facts\nQ?,nowhere,a\nR?,,b\n,,c\n")
    assert [problem[:4] for problem in raised.value.problems] == ["in:2", "in:4"]


def test_other_columns_are_noted_or_mapped(load):
    result = load("Frage,Antwort,Owner\nQ?,a,me", columns=["Frage=question", "Antwort=facts"])
    assert result.questions[0].facts == (Fact(("a",)),)
    assert '"owner" was left out' in result.notes[0]


def test_every_row_is_imported_or_counted(load):
    rows = "question,facts\nQ?,a\n q ,a\nQ?,b\nwhat does team cost,c\nR?,\n"
    result = load(rows, existing=[PRICE])
    assert [(q.id, q.skip) for q in result.questions] == [("q", None), ("r", "draft: no facts yet")]
    assert result.skipped == {
        "duplicate": 1,
        "duplicate with another answer (first kept)": 1,
        "already in the workspace": 1,
    }


def test_a_sample_keeps_class_shares_and_depends_only_on_its_seed(load):
    rows = [f"Q{n}?,x,{'a' if n < 30 else 'b'}" for n in range(40)]

    def sample(rows, **options):
        return set(load("\n".join(["question,facts,class", *rows]), **options).questions)

    assert Counter(q.class_ for q in sample(rows, sample=8)) == {"a": 6, "b": 2}
    assert Counter(q.class_ for q in sample(rows, per_class=3)) == {"a": 3, "b": 3}
    assert sample(rows, sample=8) == sample(rows[::-1], sample=8) != sample(rows, sample=8, seed=1)


awkward = (
    st.lists(
        st.sampled_from(["a", "3.10", "10-Mar", "=", "-", "'", '"', ",", ";", "\n", " ", "[", "é"]),
        min_size=1,
        max_size=4,
    )
    .map("".join)
    .map(str.strip)
    .filter(bool)
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(awkward)
def test_export_imports_back_and_holds_no_formula(tmp_path_factory, text):
    full = Question(
        id=text,
        class_=text,
        question=text,
        source=("https://a.example/?a=1,https://b.example/",),
        quote=(text,),
        facts=(Fact((text,)), Fact((text, "b"), near=(text,)), Fact(regex=r"\d+")),
        stale=(Fact((text,)),),
        skip=text,
        derived=True,
        manual=date(2026, 11, 7),
        tags=(text, "b"),
        checked=datetime(2026, 11, 7, 12, 30, tzinfo=UTC),
        note=text,
    )
    path = tmp_path_factory.mktemp("export") / "key.csv"
    path.write_bytes((written := write_csv([full, PRICE])).encode("utf-8-sig"))
    assert import_questions([path], (), ImportOptions()).questions == [full, PRICE]
    cells = [cell for row in csv.reader(io.StringIO(written)) for cell in row]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_the_commands_carry_a_key_from_one_workspace_to_another(tmp_path):
    entries = [question("a", "https://a.example/", "3.10"), question("b", None, skip="draft")]
    old, new = Bench(tmp_path / "old").write(entries), Bench(tmp_path / "new").write()
    old("key", "export", "-o", sheet := tmp_path / "all.csv")
    assert new.json("key", "import", sheet, "--dry-run")["imported"] == 2
    assert "Added 2 of 2" in new("key", "import", sheet).stdout
    assert new.json("key", "import", sheet)["skipped"] == {"already in the workspace": 2}
    assert load_workspace(new.root).questions == load_workspace(old.root).questions


@pytest.mark.parametrize(
    ("cell", "skip"), [("N", None), ("no", None), ("FALSE", None), ("Y", "Y"), ("new", "new")]
)
def test_no_in_a_skip_column_means_no(load, cell, skip):
    assert load(f"question,facts,skip\nHow much?,$12,{cell}").questions[0].skip == skip


@pytest.mark.parametrize(
    ("encoding", "read_as"),
    [("utf-8", None), ("utf-8-sig", None), ("utf-16", "UTF-16"), ("mac_roman", "Windows-1252")],
)
def test_a_sheet_that_is_not_utf8_says_how_it_was_read(load, encoding, read_as):
    notes = load("question,facts\nWho won?,José Müller\n".encode(encoding)).notes
    assert [f"read as {read_as}. If names look wrong" in n for n in notes] == [True] * bool(read_as)


def test_a_long_answer_is_a_draft_but_a_long_fact_is_meant(load):
    row = "Why?,red green blue pink grey teal gold plum rust"
    assert "too long" in load(f"question,answer\n{row}").questions[0].skip
    assert load(f"question,facts\n{row}").questions[0].skip is None


def test_merged_cells_links_and_a_formatted_cell_at_the_foot(load):
    book = openpyxl.Workbook()
    for row in (["class", "question", "source"], ["price", "One?", "here"], [None, "Two?"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active["C2"].hyperlink = "https://a.example/"
    book.active["Z1048576"].number_format = "0.00"
    book.save(saved := io.BytesIO())
    read = [(q.class_, q.source) for q in load(saved.getvalue()).questions]
    assert read == [("price", ("https://a.example/",)), ("price", ())]


def test_an_import_that_adds_nothing_fails(bench, tmp_path):
    (sheet := tmp_path / "in.csv").write_text("id,question\n1,\n2,\n", encoding="utf-8")
    assert "2 skipped: no question" in bench.write()("key", "import", sheet, exit=1).stdout


@pytest.mark.parametrize("name", ["bench.toml", "pages/set.toml"])
def test_no_command_writes_questions_over_other_files(bench, tmp_path, name):
    (sheet := tmp_path / "in.csv").write_text("question,facts\nHow much?,$12", encoding="utf-8")
    target = bench.write().root / name
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(b"# mine\n")
    for command in (["import", sheet], ["export"]):
        assert "nothing was written" in bench("key", *command, "-o", target, exit=2).stderr
    assert target.read_bytes() == b"# mine\n"
