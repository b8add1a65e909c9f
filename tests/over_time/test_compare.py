from datetime import UTC, datetime

import pytest

from tests.loopback import Response
from tests.workspaces import fetch_provider, results, search_provider, unwrapped

ALL = range(12)


def change(document, provider, score="full"):
    return next(c for c in document["changes"] if (c["provider"], c["score"]) == (provider, score))


def test_a_real_loss_trips_the_gate_and_noise_does_not(bench, weeks):
    weeks.run(falls=ALL, wobbles=ALL)
    weeks.run(falls=[0, 1], wobbles=range(8))
    document = bench.json("compare")
    falls, wobbles = change(document, "falls"), change(document, "wobbles")
    # Eight losses and no win: p = 2 / 2^8, doubled by Holm for the two providers.
    assert (falls["before"], falls["after"], falls["losses"]) == (1, 0.2, 8)
    assert (falls["p"], falls["p_adjusted"], falls["verdict"]) == (2 / 256, 4 / 256, "worse")
    assert falls["worse_on"] == [f"q{n}" for n in range(2, 10)]
    assert (wobbles["p_adjusted"], wobbles["verdict"]) == (0.5, "not distinguishable")
    assert document["warnings"] == []

    tripped = bench("compare", "--fail-on-regression", exit=1)
    assert "falls (search): full is worse by 80 points" in tripped.stderr
    assert "wobbles" not in tripped.stderr
    assert "falls: full is worse on q2, q3" in unwrapped(tripped.stdout)

    backwards = bench.json("compare", "latest", "previous", "--fail-on-regression")
    assert change(backwards, "falls")["verdict"] == "better"
    assert "The first run is the later one" in backwards["warnings"][0]


def test_key_drift_is_not_blamed_on_the_provider(bench, weeks):
    weeks.run(steady=range(10))
    weeks.questions[0]["facts"] = ["111 credits"]
    weeks.questions[1]["facts"] = ["no longer on the page"]
    weeks.questions[2] = weeks.question(10)
    weeks.questions[3]["note"] = "A note changes no score."
    weeks.run(steady=range(10))
    document = bench.json("compare", "--fail-on-regression")
    steady = change(document, "steady")
    assert (document["shared"], steady["n"], steady["difference"]) == (7, 7, 0)
    assert steady["key_drift"] == pytest.approx(7 / 9 - 1)
    assert [(d["id"], d["change"]) for d in document["key_drift"]] == [
        ("q0", "edited"),
        ("q1", "dropped"),
        ("q10", "added"),
        ("q2", "removed"),
    ]
    assert "signatures differ in more than the date" in document["warnings"][0]
    assert "edited (facts): q0 " in unwrapped(bench("compare").stdout)


def test_pages_that_a_run_had_no_tool_for_are_not_key_drift(bench, weeks, server):
    page = {"id": "p", "url": weeks.source, "phrases": ["Item 3"], "checked": datetime.now(UTC)}
    providers = {
        "finder": search_provider(server.add("/s", results("nothing"))),
        "reader": fetch_provider(server.add("/f", {"text": "Item 3"})),
    }
    bench.write(weeks.questions, providers, pages=[page])
    assert bench.json("run")["boards"]["blocked"][0]["n"] == 1
    bench("run", "-p", "finder")
    assert bench.json("compare")["key_drift"] == []


def test_the_gate_never_passes_for_want_of_a_measurement(bench, weeks):
    weeks.run(broke=ALL, fine=ALL, retired=ALL)
    weeks.run(broke=Response("No credit", 402), fine=ALL, exit=1)
    said = bench("compare", "--fail-on-regression", exit=1).stderr
    assert "broke (search) cannot be compared" in said
    assert "retired" not in said
    assert "broke (search) was not measured" in bench("grade", "--fail-under", 0, exit=1).stderr
    weeks.run(new=ALL)
    assert "nothing to compare" in bench("compare", "--fail-on-regression", exit=1).stderr


def test_floors(bench, weeks):
    weeks.run(good=range(9), poor=range(3))
    for floor, code in {
        "0.3": 0,
        "30%": 0,
        "31": 1,
        "0.5%": 0,
        "good:0.9": 0,
        "good:full=91%": 1,
        "search:fact@5=.4": 1,
        "top1=0": 1,  # pages were not read, so no row has this score
    }.items():
        bench("grade", "--fail-under", floor, exit=code)
    tripped = bench("grade", "--json", "--fail-under", "0.5", exit=1)
    assert tripped.stderr == "failed: poor (search): fact@5 is 30%, under 50%.\n"
    assert tripped.stdout == bench("grade", "--json").stdout
    bench("run", "--fail-under", "0.5", exit=1)
    bench("compare", "--fail-under", "0.5", exit=1)


@pytest.mark.parametrize(
    ("floor", "message"),
    [
        ("high", "write a floor like"),
        ("101", "write a floor like"),
        ("ful=0.5", 'Did you mean "full"?'),
        ("false_success=0.1", "lower is better"),
        ("god:0.5", 'Did you mean "good"?'),
    ],
)
def test_a_wrong_floor_is_refused_before_any_call(bench, floor, message):
    bench.write(providers={"good": {"use": "http"}})
    assert message in bench("run", "--fail-under", floor, exit=2).stderr
    assert not (bench.root / "snapshots").exists()
