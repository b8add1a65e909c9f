import json
from datetime import UTC, datetime

import pytest

from fetchbench import InputError, check_gates, compare_runs, open_run
from tests.loopback import Response
from tests.workspaces import Bench, fetch_provider, question, results, search_provider, unwrapped

ALL = range(12)


def change(document, provider, score="full"):
    return next(c for c in document["changes"] if (c["provider"], c["score"]) == (provider, score))


def spread_over_pages(weeks):
    for n, entry in enumerate(weeks.questions):
        entry["source"] = weeks.server.add(f"/page{n}", f"<p>It is worth {100 + n} credits.</p>")


def test_ten_losses_on_one_page_are_one_trial(bench, weeks):
    weeks.run(falls=ALL)
    weeks.run(falls=[])
    falls = change(bench.json("compare", "--fail-on-regression"), "falls")
    assert (falls["losses"], falls["pages"], falls["p"]) == (10, 1, 1)


@pytest.mark.parametrize(
    ("later", "verdict", "agrees"),
    [("Lovelace, Ada", "not distinguishable", False), ("Babbage", "worse", True)],
)
def test_a_change_must_hold_under_both_readings(bench, server, later, verdict, agrees):
    questions = [question(f"q{n}", None, "Ada Lovelace") for n in range(8)]
    for text in ("Ada Lovelace", later):
        api = {"kind": "answer", "url": server.add("/a", {"text": text}), "body": {"q": "{query}"}}
        bench.write(questions, {"api": api | {"fields": {"text": "text"}}})("run", "--unverified")
    found = change(bench.json("compare", "--fail-on-regression", exit=int(agrees)), "api")
    assert (found["difference"], found["verdict"]) == (-1, verdict)
    assert found["other_reading_agrees"] is agrees


def test_a_corrected_key_applies_to_both_runs(bench, weeks):
    weeks.run(a=[11])
    weeks.run(a=[11])
    weeks.questions[0]["facts"] = ["111 credits"]
    key = bench.save("fixed/key.toml", {"question": weeks.questions})
    document = bench.json("compare", "--key", key.parent)
    assert (change(document, "a")["before"], change(document, "a")["after"]) == (0.1, 0.1)
    assert compare_runs(workspace=bench.root, keys=[key]) == document


@pytest.fixture(scope="module")
def slower(tmp_path_factory):
    """Logged calls: 100 to 500 ms, $0.001 and 10 characters; then twice, thrice and half that."""
    bench = Bench(tmp_path_factory.mktemp("bench"))
    for count, slowness, cost, text in ((5, 100, 0.001, "$12 a year"), (6, 200, 0.003, "$12 a")):
        providers = {name: {"kind": "answer", "recorded": name} for name in ("log", "untimed")}
        bench.write([question(f"q{n}", None, "$12") for n in range(count)], providers)
        plain = [{"id": f"q{n}", "text": text} for n in range(count)]
        timed = [r | {"latency_ms": slowness * n, "cost": cost} for n, r in enumerate(plain, 1)]
        for name, rows in (("log", timed), ("untimed", plain)):
            (bench.root / name).write_text("\n".join(map(json.dumps, rows)))
        bench("run", "--unverified")
    return bench


def test_latency_cost_and_size_are_compared_on_the_shared_questions(slower):
    found = {
        (m["provider"], m["measure"]): (m["before"], m["after"], m["growth"])
        for m in slower.json("compare")["measures"]
    }
    assert found["log", "latency_ms"] == (300, 600, 1)
    assert found["log", "latency_p95_ms"] == pytest.approx((480, 960, 1))
    assert found["log", "per_1000_calls"] == (1, 3, 2)
    assert found["log", "delivered_chars"] == (10, 5, -0.5)
    assert found["untimed", "latency_ms"] == (None, None, None)
    assert "B 600 ms 960 ms $3.00 5 change +100% +100% +200% -50%" in unwrapped(
        slower("compare").stdout
    )


@pytest.mark.parametrize(
    ("ceiling", "reason"),
    [
        ("log:p95=1150", None),
        ("log:p95=0.8s", "log (answer): p95 is 1,150 ms, over 800 ms."),
        ("log:latency_ms = 699 ms", "latency is 700 ms, over 699 ms."),
        ("log:cost=$3", None),
        ("log:cost=2.5", "cost is $3 per 1,000, over $2.5 per 1,000."),
        ("answer:size=5", None),
        ("p95=2s", "untimed (answer): its p95 is not known"),
        ("log:cost=+200%", None),
        ("log:p95=+99%", "p95 grew from 480 ms to 960 ms, by over 99%."),
        ("size=+0%", None),
        ("untimed:cost=+9%", "not known in both runs"),
        ("false_success=1%", "No row of run"),
    ],
)
def test_ceilings(slower, ceiling, reason):
    said = slower("compare", "--fail-over", ceiling, exit=int(bool(reason))).stderr
    reasons = check_gates(workspace=slower.root, fail_over=ceiling, baseline="previous")
    assert said == "".join(f"failed: {each}\n" for each in reasons)
    assert [reason in each for each in reasons] == [True] * bool(reason)


def test_ceilings_on_one_run(slower):
    slower("grade", "--fail-over", "log:p95=800ms", exit=1)
    run = open_run(workspace=slower.root)
    assert check_gates(run, fail_under=[0.9], fail_over=["log:p95=2s"]) == []
    for wrong in ({}, {"fail_on_regression": True}, {"fail_over": [800]}):
        with pytest.raises(InputError):
            check_gates(run, **wrong)


@pytest.mark.parametrize(
    ("ceiling", "message"),
    [
        ("800", "write a ceiling like"),
        ("p95=-1", "write a ceiling like"),
        ("p95=8min", "give p95 in ms or s"),
        ("p95=+20%", "Use it with `compare`"),
        ("latancy=1", 'Did you mean "latency"?'),
        ("full=50%", "Use --fail-under"),
    ],
)
def test_a_wrong_ceiling_is_refused_before_any_call(bench, ceiling, message):
    bench.write(providers={"good": {"use": "http"}})
    assert message in bench("run", "--fail-over", ceiling, exit=2).stderr
    assert not (bench.root / "snapshots").exists()


def test_a_real_loss_trips_the_gate_and_noise_does_not(bench, weeks):
    spread_over_pages(weeks)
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
