"""What the importer writes into the key for a gold answer."""

import json

import pytest


def nq_open(question, *answers):
    return json.dumps({"question": question, "answer": answers})


@pytest.mark.parametrize(
    ("question", "answers", "facts"),
    [
        ("?", ["Paris.", "", "paris"], [["Paris"]]),
        ("?", ['"Fix You"'], [["Fix You"]]),
        ("?", ['27"'], [['27"']]),
        ("?", ["11 (Ada Byron)"], [["11 (Ada Byron)", "11"]]),
        ("?", ["f(x)"], [["f(x)"]]),
        ("?", ["Total Cost (TC)"], [["Total Cost (TC)", "Total Cost", "TC"]]),
        ("?", ["Burma (accept Myanmar)"], [["Burma (accept Myanmar)", "Burma", "Myanmar"]]),
        ("?", ["in the Royal Navy"], [["in the Royal Navy", "Royal Navy"]]),
        ("?", ["before 1908"], [["before 1908"]]),
        ("?", ["The Who"], [["The Who"]]),
        ("?", ["A minor"], [["A minor"]]),
        ("?", ["peptide bond"], [["peptide bond", "peptide bonds"]]),
        ("?", ["green"], [["green"]]),
        ("?", ["a seer"], [["a seer", "seer", "seers"]]),
        ("?", ["the fourth season"], [["the fourth season", "fourth season", "4th season"]]),
        ("?", ["first published in 1890"], [["first published in 1890"]]),
        ("?", ["St. Louis"], [["St. Louis", "Saint Louis"]]),
        ("Who?", ["Taylor Michel Momsen"], [["Taylor Michel Momsen", "Taylor Momsen"]]),
        ("Who?", ["Sir Rowland Hill"], [["Sir Rowland Hill", "Rowland Hill"]]),
        ("What?", ["Empire State Building"], [["Empire State Building"]]),
        ("Where?", ["Tucson, Arizona"], [["Tucson, Arizona", "Tucson"]]),
        ("?", ["5 or 6 days"], [["5 or 6 days", "5 days", "6 days"]]),
        ("?", ["18 or older"], [["18 or older"]]),
        ("?", ["1951–52"], [["1951–52", "1951–1952"]]),
        ("?", ["Green, White and Orange"], [["Green"], ["White"], ["Orange"]]),
        ("?", ["Ann and Bob", "Smiths"], [["Ann", "Smiths"], ["Bob", "Smiths"]]),
        ("?", ["Sunday, May 5, 2020"], [["Sunday, May 5, 2020"]]),
        ("?", ["one hundred and five"], [["one hundred and five"]]),
        ("?", ["between 10 and 14"], [["between 10 and 14"]]),
        ("Is it Rome or Milan?", ["Rome (Italy)"], [["Rome (Italy)"]]),
    ],
)
def test_facts(key_import, question, answers, facts):
    [imported] = key_import(nq_open(question, *answers)).questions
    assert [list(fact.any) for fact in imported.facts] == facts


def test_a_blank_answer_is_none(key_import):
    assert "no answer" in key_import(nq_open("?", " "), exit=2).said


def test_a_tolerance_becomes_a_note(key_import):
    [imported] = key_import(nq_open("?", "120 km (acceptable range: 118 to 122)")).questions
    assert [fact.any for fact in imported.facts] == [("120 km",)]
    assert imported.note == "acceptable range: 118 to 122"
