from datetime import date, timedelta

from tests.loopback import Response
from tests.workspaces import unwrapped


def test_trends_by_provider(bench, weeks):
    first = weeks.run(a=range(10), b=range(5))
    weeks.run(a=range(7), b=Response("No credit", 402), exit=1)
    del weeks.questions[5:]
    weeks.run(a=range(1))
    document = bench.json("history")
    assert [run["questions"] for run in document["runs"]] == [10, 10, 5]
    assert document["runs"][0]["signature"] == first["signature"]
    trends = {
        trend["provider"]: [
            point["scores"] and point["scores"]["full"] for point in trend["points"]
        ]
        for trend in document["trends"]
    }
    assert trends == {"a": [1, 0.7, 0.2], "b": [0.5, None]}
    shown = unwrapped(bench("history", "--score", "full").stdout)
    assert "#1 #2 #3*" in shown
    assert "a 100% 70% 20% █▆▂ b 50% – ▅" in shown
    assert len(bench.json("history", "--last", 2)["runs"]) == 2

    bench("export", first["run"], "-o", bundle := bench.root / "first.zip")
    named = bench.json("history", "latest", bundle, first["run"])
    assert named["runs"] == document["runs"][::2]


def test_a_damaged_run_is_named_and_the_rest_are_shown(bench, weeks):
    damaged, whole = weeks.run(a=[]), weeks.run(a=[])
    (weeks.folder(damaged) / "run.json").unlink()
    document = bench.json("history", exit=1)
    assert [run["run"] for run in document["runs"]] == [whole["run"]]
    assert damaged["run"] in document["warnings"][0]


def test_no_runs(bench):
    bench.write()
    assert bench.json("history") == {"runs": [], "trends": [], "warnings": []}
    assert "There is no run" in bench("compare", exit=2).stderr


def test_the_age_warning_starts_after_90_days_and_never_touches_a_grade(bench, weeks, monkeypatch):
    measured = date.fromisoformat(weeks.run(a=[])["date"])
    graded = bench("grade").output
    monkeypatch.setattr("fetchbench.cli.context.today", lambda: measured + timedelta(90))
    assert bench.json("history")["warnings"] == []
    monkeypatch.setattr("fetchbench.cli.context.today", lambda: measured + timedelta(91))
    assert "The latest run is 91 days old" in bench.json("history")["warnings"][0]
    assert "days old" in bench("run", "--dry-run").stderr
    assert bench("grade").output == graded
