import csv
import io
import random
import re
from collections import Counter
from datetime import UTC, date, datetime

import openpyxl
import pytest

from fetchbench.model import Fact, Question
from tests.workspaces import Bench, question

PRICE = Question(
    id="team-cost",
    question="What does Team cost?",
    source=("https://a.example/",),
    facts=(Fact(("€1,500",)), Fact(("14 days",))),
)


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
def test_every_format_gives_the_same_question(key_import, content):
    assert key_import(content).questions == (PRICE,)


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
def test_a_fact_is_read_as_it_was_shown(key_import, content, fact):
    assert key_import(content).questions[0].facts == (Fact((fact,)),)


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
def test_doubt_is_an_error_that_names_its_cause(key_import, content, message):
    assert re.search(message, key_import(content, exit=2).said)


def test_all_bad_rows_are_reported_at_once(key_import):
    said = key_import("question,source,facts\nQ?,nowhere,a\nR?,,b\n,,c\n", exit=2).said
    assert re.findall(r"in:\d", said) == ["in:2", "in:4"]


def test_other_columns_are_noted_or_mapped(key_import):
    columns = ["--column", "Frage=question", "--column", "Antwort=facts"]
    result = key_import("Frage,Antwort,Owner\nQ?,a,me", *columns)
    assert result.questions[0].facts == (Fact(("a",)),)
    assert '"owner" was left out' in result.said


def test_every_row_is_imported_or_counted(key_import, bench):
    bench.write([question("old", None, "$12", question="What does Team cost?")])
    rows = "question,facts\nQ?,a\n q ,a\nQ?,b\nwhat does team cost,c\nR?,\n"
    result = key_import(rows)
    skips = {q.id: q.skip for q in result.questions}
    assert skips == {"q": None, "r": "draft: no facts yet", "old": None}
    assert result.skipped == {
        "duplicate": 1,
        "duplicate with another answer (first kept)": 1,
        "already in the workspace": 1,
    }


def test_a_sample_keeps_class_shares_and_depends_only_on_its_seed(key_import):
    rows = [f"Q{n}?,x,{'a' if n < 30 else 'b'}" for n in range(40)]

    def sample(rows, options):
        sheet = "\n".join(["question,facts,class", *rows])
        return set(key_import(sheet, *options.split()).questions)

    eight = sample(rows, "--sample 8")
    assert Counter(q.class_ for q in eight) == {"a": 6, "b": 2}
    assert Counter(q.class_ for q in sample(rows, "--per-class 3")) == {"a": 3, "b": 3}
    assert sample(rows[::-1], "--sample 8") == eight != sample(rows, "--sample 8 --seed 1")


def awkward_texts():
    pieces = ["a", "3.10", "10-Mar", "=", "-", "'", '"', ",", ";", "\n", " ", "[", "é"]
    chance = random.Random(0)
    joined = ("".join(chance.choices(pieces, k=chance.randint(2, 4))) for _ in range(50))
    return sorted({text.strip() for text in (*pieces, *joined)} - {""})


def test_export_imports_back_and_holds_no_formula(key_import, tmp_path):
    entries = [
        {
            **dict.fromkeys(("id", "class", "quote", "stale", "skip", "note"), text),
            "question": f"{text} {n} {text}",
            "source": "https://a.example/?a=1,https://b.example/",
            "facts": [text, {"any": [text, "b"], "near": text}, {"regex": r"\d+"}],
            "derived": True,
            "manual": date(2026, 11, 7),
            "tags": [text, "b"],
            "checked": datetime(2026, 11, 7, 12, 30, tzinfo=UTC),
        }
        for n, text in enumerate(awkward_texts())
    ]
    old = Bench(tmp_path / "old").write([*entries, question("plain", None, "€1,500", "14 days")])
    written = old("key", "export").stdout_bytes
    assert key_import(written).questions == old.key()
    cells = [cell for row in csv.reader(io.StringIO(written.decode())) for cell in row]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_the_commands_carry_a_key_from_one_workspace_to_another(tmp_path):
    entries = [question("a", "https://a.example/", "3.10"), question("b", None, skip="draft")]
    old, new = Bench(tmp_path / "old").write(entries), Bench(tmp_path / "new").write()
    old("key", "export", "-o", sheet := tmp_path / "all.csv")
    assert new.json("key", "import", sheet, "--dry-run")["imported"] == 2
    assert "Added 2 of 2" in new("key", "import", sheet).stdout
    assert new.json("key", "import", sheet)["skipped"] == {"already in the workspace": 2}
    assert new.key() == old.key()


@pytest.mark.parametrize(
    ("cell", "skip"), [("N", None), ("no", None), ("FALSE", None), ("Y", "Y"), ("new", "new")]
)
def test_no_in_a_skip_column_means_no(key_import, cell, skip):
    assert key_import(f"question,facts,skip\nHow much?,$12,{cell}").questions[0].skip == skip


@pytest.mark.parametrize(
    ("encoding", "read_as"),
    [("utf-8", None), ("utf-8-sig", None), ("utf-16", "UTF-16"), ("mac_roman", "Windows-1252")],
)
def test_a_sheet_that_is_not_utf8_says_how_it_was_read(key_import, encoding, read_as):
    said = key_import("question,facts\nWho won?,José Müller\n".encode(encoding)).said
    assert f"read as {read_as}. If names look wrong" in said if read_as else not said


def test_an_ascii_file_is_imported_with_no_word_about_its_encoding(key_import):
    assert "UTF-8" not in key_import('{"question": "Who?", "answer": ["Ada King"]}').said


def test_a_long_answer_is_a_draft_but_a_long_fact_is_meant(key_import):
    row = "Why?,red green blue pink grey teal gold plum rust"
    assert "too long" in key_import(f"question,answer\n{row}").questions[0].skip
    assert key_import(f"question,facts\n{row}").questions[0].skip is None


def test_merged_cells_links_and_a_formatted_cell_at_the_foot(key_import):
    book = openpyxl.Workbook()
    for row in (["class", "question", "source"], ["price", "One?", "here"], [None, "Two?"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active["C2"].hyperlink = "https://a.example/"
    book.active["Z1048576"].number_format = "0.00"
    book.save(saved := io.BytesIO())
    read = [(q.class_, q.source) for q in key_import(saved.getvalue()).questions]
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
