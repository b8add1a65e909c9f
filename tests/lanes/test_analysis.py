"""Duels, triage and the decision rule, on rows made by hand."""

from datetime import date
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from fetchbench.analysis.lanes import analyse_lanes, decide, head_to_head, triage
from fetchbench.boards.agent import RolloutEvidence
from fetchbench.boards.marks import Cell, Mark, mean
from fetchbench.grade.scorecard import Row
from fetchbench.model import Question
from fetchbench.providers.agent.spec import ApiLaneSpec
from fetchbench.workspace.decision import DecisionRule


def rollout(full, unsupported=0, lenient=0, **details):
    scores = {"facts": full, "full": full, "source": full, "unsupported": unsupported}
    scores["lenient"] = max(full, lenient)
    usual = {"surfaced": full, "fetched": 0, "cited": 0, "read_all_facts": full, "searches": 1}
    details = usual | {"answer": "I could not find this."} | details
    return Mark(
        call=None, answered=True, scores=scores, found=(), evidence=RolloutEvidence(**details)
    )


def lane(name, **classes):
    """Each class is a list of questions, and each question a rollout or a list of them."""
    cells = {}
    for class_, questions in classes.items():
        for n, marks in enumerate(questions):
            marks = marks if isinstance(marks, list) else [marks]
            scores = {s: mean(mark.scores[s] for mark in marks) for s in marks[0].scores}
            item = Question(id=f"{class_}{n}", class_=class_, question="?")
            cells[item.id] = Cell(item, tuple(marks), scores, page=len(cells))
    scores = {"unsupported": mean(cell.scores["unsupported"] for cell in cells.values())}
    day, n = date(2026, 1, 1), len(cells)
    return Row(board="agent", provider=name, date=day, n=n, answered=n, scores=scores, cells=cells)


def test_the_published_disagreement_table():
    """117 against 69 of 1,329, with 132 failed by both, is a lead of 3.6 points."""
    outcomes = [(1, 1)] * 1011 + [(1, 0)] * 117 + [(0, 1)] * 69 + [(0, 0)] * 132
    a, b = (lane(name, news=[rollout(o[n]) for o in outcomes]) for n, name in enumerate("ab"))
    found = head_to_head(a, b)
    assert (found.both, found.only_a, found.only_b, found.neither) == (1011, 117, 69, 132)
    assert found.overall["full"].difference == pytest.approx(48 / 1329)
    assert triage([a, b], []).counts["different_sources"] == 186


def test_rollouts_are_averaged_before_a_question_is_won():
    a = lane("a", docs=[[rollout(1), rollout(0, 1)], [rollout(1), rollout(1)]])
    b = lane("b", docs=[[rollout(0), rollout(0)], [rollout(1), rollout(1)]])
    found = head_to_head(a, b)
    full, unsupported = (found.by_class["docs"][score] for score in ("full", "unsupported"))
    assert (full.wins, full.ties, full.losses, full.difference) == (1, 1, 0, 0.25)
    assert (unsupported.wins, unsupported.losses) == (0, 1)
    assert (found.both, found.neither) == (1, 1)  # half of its rollouts is not most


@pytest.mark.parametrize(
    ("unaided", "one", "other", "problems"),
    [
        (1, rollout(1), rollout(1), []),
        (0, rollout(1), rollout(1), ["lacked_fact"]),
        (0, rollout(1), rollout(0), ["different_sources"]),
        (0, rollout(0, read_all_facts=1), rollout(0), ["had_facts"]),
        (0, rollout(0, answer="4 seats"), rollout(0, answer="It rose by 4 seats"), ["suspect_key"]),
        (0, rollout(0, answer="4 seats"), rollout(0, answer="5 seats"), []),
        (0, rollout(0, 1, answer="4 seats"), rollout(0, answer="4 seats"), []),
        (0, rollout(0, searches=3), rollout(0), ["plan_failed"]),
    ],
)
def test_triage(unaided, one, other, problems):
    found = triage([lane("a", q=[one]), lane("b", q=[other])], [lane("n", q=[rollout(unaided)])])
    assert [name for name, count in found.counts.items() if count] == problems


def test_triage_leaves_out_rollouts_that_never_finished():
    timed_out = replace(rollout(0), answered=False)
    flaky = lane("a", q=[[rollout(1), timed_out, timed_out]])
    found = triage([flaky, lane("b", q=[rollout(1)])], [lane("n", q=[rollout(0)])])
    assert [name for name, count in found.counts.items() if count] == ["lacked_fact"]


@pytest.mark.parametrize(
    ("name", "unaided"),
    [("glm-exa", "glm-none"), ("glm-xhigh-exa", "glm-xhigh-none"), ("other", "glm-none")],
)
def test_gain_is_over_the_no_search_lane_with_the_nearest_name(name, unaided):
    searches = {name: "builtin", "glm-none": "none", "glm-xhigh-none": "none"}
    run = SimpleNamespace(
        providers={each: glm_lane(search) for each, search in searches.items()},
        manifest=SimpleNamespace(settings=SimpleNamespace(decision=None)),
    )
    rows = [lane(each, q=[rollout(1)]) for each in searches]
    analysis = analyse_lanes(SimpleNamespace(run=run, rows_on=lambda _: rows))
    assert analysis.by_lane[name].gain.over == unaided


def glm_lane(search):
    return ApiLaneSpec(kind="agent", api="anthropic", model="glm", search=search)


def passing(name, counts, unsupported):
    """Classes of 20 questions, of which so many pass; and so many of each are unsupported."""
    marks = (
        [rollout(int(n < count), unsupported and int(n < unsupported)) for n in range(20)]
        for count in counts
    )
    return lane(name, **dict(zip("xyz", marks, strict=True)))


@pytest.mark.parametrize(
    ("old", "new", "unsupported", "rule", "outcome", "use"),
    [
        ((5, 5, 12), (15, 15, 10), 0, {}, "switch", "new"),
        ((5, 5, 12), (15, 15, 10), 1, {"veto_margin": 0.1}, "not_enough_evidence", None),
        ((15, 15, 10), (5, 5, 12), 0, {}, "not_enough_evidence", None),
        ((5, 15, 9), (15, 5, 9), 0, {}, "route", "old"),
        ((8, 12, 9), (12, 8, 9), 0, {}, "not_enough_evidence", None),
        ((8, 12, 9), (12, 8, 9), 0, {"max_p": 1}, "route", "old"),  # exactly 20 points
        ((5, 9, 9), (15, 9, 8), 0, {}, "drop", "new"),
        ((15, 9, 9), (5, 9, 9), 0, {}, "drop", "old"),
        ((9, 9, 9), (11, 9, 9), 0, {}, "not_enough_evidence", None),
        ((9, 9, 9), (9, 9, 9), 0, {"max_p": 1}, "not_enough_evidence", None),
        ((5, 5, 5), (20, 20, 20), 4, {}, "veto", "old"),
        ((5, 5, 5), (20, 20, 20), 1, {}, "not_enough_evidence", None),
        ((5, 5, 5), (20, 20, 20), None, {}, "not_enough_evidence", None),
        ((5, 5, 5), (20, 20, 20), None, {"veto": False}, "drop", "new"),
        ((5, 5, 5), (20, 20, 20), 0, {"min_questions": 21}, "not_enough_evidence", None),
    ],
)
def test_the_decision_rule(old, new, unsupported, rule, outcome, use):
    rows = {"old": passing("old", old, 0), "new": passing("new", new, unsupported)}
    decision = decide(DecisionRule(default="old", challenger="new", **rule), rows)
    assert (decision.outcome, decision.use) == (outcome, use)
    assert decision.routes == ({"x": "new", "y": "old"} if outcome == "route" else {})


@pytest.mark.parametrize(
    ("lenient", "one_page", "outcome"),
    [(0, False, "drop"), (1, False, "not_enough_evidence"), (0, True, "not_enough_evidence")],
    ids=["a real lead", "a lead in wording alone", "a lead on one page"],
)
def test_a_decision_holds_under_both_readings_and_across_pages(lenient, one_page, outcome):
    rows = {
        "old": lane("old", q=[rollout(0, lenient=lenient)] * 12),
        "new": lane("new", q=[rollout(1)] * 12),
    }
    for row in rows.values() if one_page else ():
        row.cells.update({id: replace(cell, page=0) for id, cell in row.cells.items()})
    rule = DecisionRule(default="old", challenger="new", score="full")
    assert decide(rule, rows).outcome == outcome


def test_a_lane_that_was_not_measured_decides_nothing():
    rows = {"old": passing("old", (1, 1, 1), 0)}
    decision = decide(DecisionRule(default="old", challenger="new"), rows)
    assert decision.summary == "Not enough evidence: the run did not measure new."
