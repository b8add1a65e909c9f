"""A small matrix, from bench.toml to the terminal, the JSON and the reports."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.lanes.models import PATHS, lane, parrot, says, searches
from tests.loopback import Server
from tests.workspaces import Bench, question, results, search_provider, unwrapped

HOSTILE = "<script>alert(1)</script>"
RULE = {"default": "m-old", "challenger": "m-new", "score": "full"}


@pytest.fixture(scope="module")
def matrix(tmp_path_factory):
    """The new index has every answer, and the old one only the first."""
    with Server({PATHS["chat"]: parrot}) as server:
        pages = [server.add(f"/pricing/{n}", "<p>Team is $12 per seat.</p>") for n in range(7)]
        today = datetime.now(UTC).date()

        def old(request):
            price = "$12" if "q0" in request.json["query"] else "$10"
            return results({"url": f"https://old.example/{HOSTILE}", "text": f"Stale {price}"})

        def new(request):
            source = next(page for n, page in enumerate(pages) if f"q{n}" in request.json["query"])
            return results({"url": source, "text": "Fresh $12", "date": str(today)})

        providers = {
            "old": search_provider(server.add("/old", old)),
            "new": search_provider(server.add("/new", new)),
            "m": lane(server, search=["none", "old", "new"]),
        }
        providers["new"]["fields"]["published"] = "date"
        questions = [
            question(f"q{n}", pages[n], "$12", event_date=today - timedelta(days), public=n == 1)
            for n, days in enumerate([3, 3, 20, 400, 400, 400, 400])
        ]
        bench = Bench(tmp_path_factory.mktemp("matrix")).write(questions, providers, decision=RULE)
        bench("run", "-p", "m-none", "-p", "m-old", "-p", "m-new")
    return bench.write(questions, providers, decision=RULE | {"min_questions": 99})


def test_the_json_has_the_analysis_under_the_rule_that_was_frozen(matrix):
    document = matrix.json("grade")
    lanes = document["lanes"]
    assert (lanes["decision"]["outcome"], lanes["decision"]["use"]) == ("drop", "m-new")
    assert [(d["a"], d["b"], d["both"], d["only_a"]) for d in lanes["duels"]] == [
        ("m-new", "m-old", 1, 6)
    ]
    old = lanes["by_lane"]["m-old"]
    assert (old["gain"]["over"], old["gain"]["difference"]) == ("m-none", pytest.approx(1 / 7))
    assert [(s["label"], s["n"]) for s in old["by_searches"]] == [("1", 7)]
    ages = [(s["label"], s["n"], s["gain"]) for s in old["by_event_age"]]
    assert ages == [("up to a week", 2, 0.5), ("up to a month", 1, 0), ("over a year", 4, 0)]
    assert lanes["triage"][0]["questions"]["lacked_fact"] == ["q0"]
    assert document["boards"]["agent"][0]["temporal_grounding"] == 1


def test_the_terminal_gives_the_gist(matrix):
    printed = unwrapped(matrix("grade").stdout)
    assert "m-new has the top score, 100% of facts found" in printed
    assert "Decision: Drop m-old: m-new wins or ties every class." in printed


def report(bench, *options):
    bench("report", "-o", bench.root / "out", *options)
    return (bench.root / "out").read_text(encoding="utf-8")


def test_the_json_report_has_each_rollout(matrix):
    rollouts = json.loads(report(matrix, "--format", "json"))["rollouts"]
    stale = next(r for r in rollouts if (r["provider"], r["id"]) == ("m-old", "q1"))
    assert (len(rollouts), stale["answer"], stale["answer_coverage"]) == (21, "Stale $10", 0)


def test_the_tables_read_without_a_legend(matrix):
    text = report(matrix, "--format", "md")
    assert "| m-old | up to a week | 2 | 50% | +50.0 |" in text
    assert "| All | 7 | won 6 | won 7 | all tied |" in text


def test_a_disagreement_opens_onto_both_trajectories(matrix):
    page = LexborHTMLParser(report(matrix, "--format", "html"))
    links = [a.attributes["href"] for a in page.css("#agent .folds tbody th a[href^='#agent/']")]
    assert links == [f"#agent/q{n}" for n in range(1, 7)]
    new, old = (page.css_first(f"[id='agent/q1/m-{name}']") for name in ("new", "old"))
    assert [step.text() for step in old.css("dt")] == ["Search", "Answer"]
    assert "Fresh <mark>$12</mark>" in new.html
    assert "Stale $10" in old.text()
    assert HOSTILE in old.text()


@pytest.mark.parametrize("format", ["html", "md", "json"])
def test_a_public_report_keeps_the_decision_and_withholds_the_rest(matrix, format):
    text = report(matrix, "--format", format, "--public")
    assert "m-new wins or ties every class" in text
    if format != "json":
        assert ("What to do" in report(matrix, "--format", format)) and "What to do" not in text
    for private in ('"q2"', "about q2", ">q2", " q2", "Stale $", "Fresh", "old.example"):
        assert private not in text


def test_a_public_edition_has_the_same_analysis(matrix, tmp_path):
    matrix("export", "--public", "-o", edition := str(tmp_path / "public.zip"))
    public, whole = (matrix.json("grade", name)["lanes"] for name in (edition, "latest"))
    assert public["by_lane"]["m-old"]["by_searches"] == whole["by_lane"]["m-old"]["by_searches"]
    assert public["decision"]["outcome"] == "not_enough_evidence"  # it needs the classes
    assert "m-new" in matrix("report", edition, "-o", "-").stdout


def test_explain_tells_the_rollout_and_names_what_is_unsupported(scene):
    answer = "<answer>$12 for 5 seats</answer> https://made-up.example/a"
    scene.run("chat", searches("chat"), says("chat", answer))
    printed = unwrapped(scene.bench("explain", "latest", "price", "lane").stdout)
    assert f"search harbor price {scene.source} (the source) Pricing Team is «$12»" in printed
    assert "unsupported: the number 5 unsupported: the url https://made-up.example/a" in printed


def test_a_rule_must_name_lanes(scene):
    providers = scene.providers | {"m": lane(scene.server, search=["none", "web"])}
    scene.bench.write([], providers, decision={"default": "m-web", "challenger": "web"})
    assert 'challenger = "web" is not an agent lane' in unwrapped(scene.bench("run", exit=2).stderr)
