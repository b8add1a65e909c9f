"""Invented rows, in the layouts of the public sets."""

import base64
import hashlib
import json
import re
from datetime import date

import pytest

from fetchbench.authoring.importing import DATASETS
from fetchbench.model import Fact

A, B = "https://a.example/x,y", "https://b.example/"


@pytest.fixture
def load(key_import):
    def load(*lines, layout=None, exit=0):
        return key_import("\n".join(lines), *(["--layout", layout] if layout else []), exit=exit)

    return load


def test_the_command_offers_every_layout(bench):
    offered = re.search(r"--layout \[(.*?)\]", bench("key", "import", "--help").stdout)[1]
    assert set(offered.split("|")) == {"sheet", *DATASETS}


def test_simpleqa(load):
    metadata = {"topic": "TV shows", "answer_type": "Person", "urls": [f"{A}\n{B}", A]}
    result = load("metadata,problem,answer", f'"{metadata}",Who?,Ada Quill.', "{,Why?,So")
    [question] = result.questions
    assert (question.class_, question.source, question.also) == ("tv-shows", (A,), (B,))
    assert question.facts == (Fact(("Ada Quill",)),)
    assert result.skipped == {"unreadable metadata": 1}


def test_simpleqa_verified(load):
    [question] = load(
        "original_index,problem,answer,topic,answer_type,multi_step,requires_reasoning,urls",
        "5,How far?,150 (acceptable range: anything between 148 and 152),"
        f'Art,Number,True,False,"{A},{B}"',
    ).questions
    assert question.facts == (Fact(("150",)),)
    assert question.note == "acceptable range: anything between 148 and 152"
    assert (question.source, question.also, question.tags) == ((A,), (B,), ("number", "multi-step"))


def test_freshqa(load):
    result = load(
        "Warning: this sheet changes weekly,,,",
        ",,,",
        "id,split,question,false_premise,num_hops,fact_type,source,answer_0,answer_1,answer_2,note",
        f'0,TEST,Where?,FALSE,one-hop,fast-changing,"{A}\n{B}",Washington D.C.,DC,,',
        "1,TEST,When did it sink?,TRUE,one-hop,never-changing,,It did not.,,,",
    )
    [question] = result.questions
    assert question.facts == (Fact(("Washington D.C.", "DC")),)
    assert (question.class_, question.source, question.also) == ("fast-changing", (A,), (B,))
    assert result.skipped == {"false premise, which string matching cannot grade": 1}


def test_frames(load):
    summed, wordy = load(
        "\tPrompt\tAnswer\twikipedia_link_1\twikipedia_link_11+\treasoning_types\twiki_links",
        f"0\tHow many?\t12\t{A}\t\tNumerical reasoning | Tabular reasoning\t{[A, 'b.example/']}",
        f"1\tWhy?\tOne two three four five six seven eight nine\t{A}\t\tTemporal reasoning\t",
    ).questions
    assert (summed.source, summed.derived, summed.skip) == ((A, B), True, None)
    assert (wordy.source, wordy.derived) == ((A,), False)
    assert "too long" in wordy.skip


def test_livenewsbench_in_both_releases(load, bench):
    september = {"question": "Who?", "answer": "Ada", "link": B, "event_date": "2025-09-01"}
    [question] = load(json.dumps(september)).questions
    assert (question.source, question.event_date) == ((B,), date(2025, 9, 1))

    january = {"question": "Who?", "answer": "Ada", "date": "January 5, 2026", "category": "SPORTS"}
    line = json.dumps(january | {"canary": "canary 1234", "articles": [{"title": "x" * 230_000}]})
    result = load(line, line)
    [question] = result.questions
    assert (question.class_, question.source, question.event_date) == (
        "sports",
        (),
        date(2026, 1, 5),
    )
    assert result.skipped == {"duplicate": 1}
    digest = hashlib.sha256(f"{line}\n{line}".encode()).hexdigest()
    written = (bench.root / "keys/in.toml").read_text(encoding="utf-8")
    assert written.splitlines()[1:4] == [f"# SHA-256 {digest}", "# canary 1234", ""]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (f"{B}a)", [f"{B}a"]),
        (f"({B}Mars_(planet)).", [f"{B}Mars_(planet)"]),
        (f"{B}Acme_Inc.", [f"{B}Acme_Inc."]),
        (f"{B}a{A}", [f"{B}a", A]),
        (f"{B}{A}", [B, A]),
        (f"[{A}]({B})", [A, B]),
        (f"{B}?next={A}", [f"{B}?next={A}"]),
        (f"{B}web/20200101id_/{A},{B}", [f"{B}web/20200101id_/{A}", B]),
        (f"https://archive.example/{A}", [f"https://archive.example/{A}"]),
    ],
)
def test_stray_and_glued_urls(load, written, expected):
    [question] = load("metadata,problem,answer", f'"{ {"urls": [written]} }",Who?,Ada').questions
    assert [*question.source, *question.also] == expected


@pytest.mark.parametrize("layout", [None, "sheet", "nq-open"])
def test_encrypted_rows_are_never_questions(load, layout):
    secret = base64.b64encode(bytes(range(20))).decode()
    lines = ["problem,answer,problem_topic,canary", f"{secret},q83v,Art,canary 1"]
    assert "encrypted" in load(*lines, layout=layout, exit=2).said
    result = load(*lines, "Who?,Ada,Art,canary 1", layout=layout)
    assert ([q.question for q in result.questions], result.skipped) == (["Who?"], {"encrypted": 1})


def test_sealqa(load):
    [question] = load(
        "question,answer,urls,freshness,question_types,topic,canary",
        f"""Who?,Ada,"{[A, B]}",fast-changing,['temporal tracking'],Sports,canary 1""",
    ).questions
    assert (question.class_, question.source, question.also) == ("sports", (A,), (B,))
    assert question.tags == ("fast-changing", "temporal-tracking")


@pytest.mark.parametrize(
    ("answer", "kind", "facts", "is_draft"),
    [
        ("Peru, Chile, and Fiji", "Set", ["Peru", "Chile", "Fiji"], False),
        ("1,500 km, 2,000 km", "Set", ["1,500 km", "2,000 km"], False),
        ("May 5, 2020, June 16, 2021", "Set", ["May 5, 2020", "June 16, 2021"], False),
        ("2019,2020", "Set", ["2019", "2020"], False),
        ("red green blue pink grey teal gold plum rust", "Single", None, True),
    ],
)
def test_deepsearchqa(load, answer, kind, facts, is_draft):
    header = "problem,problem_category,answer,answer_type"
    [question] = load(header, f'Which?,Travel,"{answer}",{kind} Answer').questions
    assert [fact.any[0] for fact in question.facts] == (facts or [answer])
    assert (question.class_, bool(question.skip)) == ("travel", is_draft)


def test_nq_open_lists_alternatives(load):
    line = json.dumps({"question": "when did it open", "answer": ["spring", 1931]})
    for layout in (None, "nq-open"):
        assert load(line, layout=layout).questions[0].facts == (Fact(("spring", "1931")),)
    assert load(line, layout="sheet").questions[0].facts == (Fact(("spring",)), Fact(("1931",)))
