import json
import os
import shutil
from datetime import date, timedelta

import pytest

from fetchbench.api import over_time
from tests.loopback import Response
from tests.workspaces import Bench, question, unwrapped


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


def test_days_to_learn_a_fact_lie_between_two_runs(bench):
    """Version 2 comes out on 1 March, and version 3 on the 10th, under the same id."""
    said = {
        "quick": ["v2.0", "v2.0", "v3.0", "v3.0"],
        "slow": ["v1.0", None, "v2.0", "v2.0"],  # its second call fails
        "steady": ["v1.0", "v2.0", "v2.0", "v3.0"],
    }
    for n, day in enumerate((3, 8, 12, 19)):
        value, since = ("v2.0", 1) if day < 10 else ("v3.0", 10)
        latest = question("latest", None, value, event_date=date(2025, 3, since))
        providers = {name: {"kind": "answer", "recorded": name} for name in said}
        bench.write([latest, question("undated", None, "v2.0")], providers)
        for name, texts in said.items():
            reply = {"text": texts[n]} if texts[n] else {"error": "boom"}
            rows = [{"id": "latest", "at": f"2025-03-{day:02}T09:00:00Z"} | reply]
            rows.append({"id": "undated", "text": "v2.0"})
            (bench.root / name).write_text("\n".join(map(json.dumps, rows)))
        bench("run", "--unverified")
    document = bench.json("history")
    lags = {
        trend["provider"]: [(lag["missed_at"], lag["days"]) for lag in trend["learning"]["facts"]]
        for trend in document["trends"]
    }
    assert lags == {
        "quick": [(None, 2), (None, 2)],
        "slow": [(2, None), (9, None)],
        "steady": [(2, 7), (2, 9)],
    }
    shown = unwrapped(bench("history").stdout)
    assert (
        "quick (supplied) 2 or fewer 2 2 0 steady (supplied) 2 to 8 2 0 0 "
        "slow (supplied) 5.5 or more 0 0 2 missed on day 9"
    ) in shown


@pytest.fixture
def graded(bench, weeks, monkeypatch):
    """The runs that `history` grades, after it was asked once about two."""
    weeks.run(a=range(4))
    weeks.run(a=range(6))
    bench("history")
    seen, real = [], over_time.totals_of
    monkeypatch.setattr(over_time, "totals_of", lambda card: seen.append(card.run.id) or real(card))
    return seen


def test_the_cache_is_only_a_cache(bench, graded):
    cached = bench("history", "--json").stdout
    assert not graded
    folder = bench.root / ".fetchbench_cache"
    for entry in folder.glob("[0-9a-f]*"):
        entry.write_bytes(entry.read_bytes().replace(b"0.4", b"0.9"))
    assert bench("history", "--json").stdout == cached
    shutil.rmtree(folder)
    folder.write_text("in the way, so that nothing can be written")
    graded.clear()
    assert bench("history", "--json").stdout == cached
    assert len(graded) == 2


def test_the_cache_is_renewed_with_the_run_or_the_rules(bench, graded, monkeypatch):
    first = min(bench.root.glob("snapshots/2*"))
    (first / "reviews.jsonl").write_text("\n")
    bench("history")
    assert graded == [first.name]
    monkeypatch.setattr("fetchbench.version.RULES_VERSION", 99)
    bench("history")
    assert len(graded) == 3


def test_a_cache_that_came_with_a_workspace_is_not_used(bench, graded, tmp_path):
    bench.root.rename(original := tmp_path / "original")
    Bench(shutil.copytree(original, bench.root))("history")
    assert len(graded) == 2


def test_damage_is_noticed_in_spite_of_the_cache(bench, graded):
    blob = next(bench.root.glob("snapshots/*/blobs/*"))
    before = blob.stat()
    blob.write_bytes(blob.read_bytes()[::-1])
    os.utime(blob, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "does not match its hash" in bench.json("history", exit=1)["warnings"][0]


def test_no_runs(bench):
    bench.write()
    assert bench.json("history") == {"runs": [], "trends": [], "warnings": []}
    assert "There is no run" in bench("compare", exit=2).stderr


def test_the_age_warning_starts_after_90_days_and_never_touches_a_grade(bench, weeks, monkeypatch):
    measured = date.fromisoformat(weeks.run(a=[])["date"])
    graded = bench("grade").output
    monkeypatch.setattr("fetchbench.api.results.today", lambda: measured + timedelta(90))
    assert bench.json("history")["warnings"] == []
    monkeypatch.setattr("fetchbench.api.results.today", lambda: measured + timedelta(91))
    assert "The latest run is 91 days old" in bench.json("history")["warnings"][0]
    assert "days old" in bench("run", "--dry-run").stderr
    assert bench("grade").output == graded
