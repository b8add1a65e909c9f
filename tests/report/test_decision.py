"""What a report opens with, on a run in which each provider is best at something."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.loopback import Server
from tests.workspaces import Bench, question, results, search_provider, unwrapped

N = 12
# The questions whose answer is in its snippet, whether it links the source, and its price.
ENGINES = {
    "deep": (range(N), False, 0.010),
    "links": (range(N // 2), True, 0.002),
    "junk": (range(1), False, 0.0001),
}


def asked(n):
    return f"What does the plan with the number {n} cost for each seat in a month?"


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    bench, today = Bench(tmp_path_factory.mktemp("contest")), datetime.now(UTC).date()
    with Server() as server:
        sources = [server.add(f"/{n}", f"<p>It costs ${100 + n}.</p>") for n in range(N)]
        blog = server.add("/blog", "<p>A post about plans.</p>")

        def engine(name):
            known, links, price = ENGINES[name]

            def reply(request):
                n = int(re.search(r"\d+", request.json["query"])[0])
                text = f"${100 + n}" if n in known else "It was $99."
                copy = f"{asked(n)} {text}" if name == "junk" and n in known else text
                return results({"url": sources[n] if links else blog, "text": copy})

            return search_provider(server.add(f"/{name}", reply), price=price)

        questions = [
            question(
                f"q{n}",
                sources[n],
                f"${100 + n}",
                question=asked(n),
                stale=["$99"],
                public=n < 4,
                event_date=today - timedelta(days=3 if n >= 8 else 400),
                tags=["drafted:table"] if n < 3 else [],
            )
            for n in range(N)
        ]
        providers = {name: engine(name) for name in ENGINES}
        providers["log"] = {"kind": "search", "recorded": "log.jsonl"}
        rows = (
            {"id": f"q{n}", "results": [{"url": blog, "text": "$100"}], "latency_ms": 0.001}
            for n in range(N)
        )
        (bench.root / "log.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        bench.write(questions, providers)("run")
    return bench


def page(bench, *flags):
    return LexborHTMLParser(bench("report", "-o", "-", *flags).stdout)


def texts(node, selector):
    return [" ".join(each.text().split()) for each in node.css(selector)]


def test_the_picks_the_reversal_and_the_doubts_come_before_the_table(contest):
    view = page(contest).css_first(".opening")
    assert texts(view, "h1") == ["deep is best on fact@5, but links on top1"]
    reversal, leak = texts(view.css_first(".alerts"), "li")
    assert "agents that fetch pages" in reversal
    assert leak.startswith("junk: leaked on 1 question")
    # junk costs $0.0012 a correct answer and links $0.004, but junk scores under half of 100%.
    assert texts(view, ".picks dd > b")[:3] == ["deep", "links", "log (supplied)"]
    assert texts(view, ".picks small")[1].startswith("$0.0040 a correct answer (1 unpriced)")
    assert "supplied, not measured by us" in texts(view, ".ranking tbody th")[-1]
    assert texts(view, ".shares b") == ["100%", "100%"]
    assert "Log scale: cost of 1,000 calls, unknown for log" in texts(view, "figcaption")


def test_another_score_can_rank_it(contest):
    view = page(contest, "--rank-by", "top3").css_first(".opening")
    assert texts(view, ".ranking bdi")[0] == texts(view, ".picks dd > b")[0] == "links"
    assert texts(view, ".picks dt")[0].startswith("Best on top3")


@pytest.mark.parametrize("command", [["grade"], ["report", "--format", "md"]])
def test_text_formats_give_the_decision_the_table_and_then_the_caveats(contest, command):
    printed = unwrapped(contest(*command).stdout)
    order = ("The scores disagree", "Best value", "95% interval", "leaked on 1", "were supplied")
    places = [printed.index(words) for words in order]
    assert places == sorted(places)


def test_freshness_and_drafting_have_their_tables(contest):
    text = contest("report", "--format", "md").stdout
    assert "| links | 0%, 100% stale | 75%, 25% stale |" in text
    assert "3 of 12 questions were drafted" in text
    assert "| not drafted | 9 | **100%** | 33% | 0% | 0% |" in text


def test_a_leak_is_flagged_in_the_evidence(contest):
    html = page(contest)
    assert [a.attributes["href"] for a in html.css("a.flagged")] == ["#search/q0/junk"]
    assert texts(html, "[id='search/q0/junk'] h3 .warn") == ["leaked"]


def test_a_public_edition_counts_what_it_shows_and_says_what_is_on_trust(contest, tmp_path):
    contest("export", "--public", "-o", tmp_path / "public.zip")
    ours, theirs = page(contest, "--public"), page(contest, tmp_path / "public.zip")
    assert texts(ours, ".ranking tbody tr") == texts(theirs, ".ranking tbody tr")
    for html in (ours, theirs):
        assert "4 of 12 questions are shown" in html.css_first(".opening header").text()
        assert len(html.css(".grid tbody tr")) == 4
    assert "8 private questions were taken on trust" in theirs.css_first(".alerts").text()


def test_a_disagreement_says_whom_each_score_matters_to(contest):
    assert (
        "The scores disagree: deep is first on fact@5, which matters to agents that read "
        "snippets. For agents that fetch pages, links is better on top1 (100% to 0%) and top3 "
        "(100% to 0%). deep has the top score"
    ) in unwrapped(contest("grade").stdout)


def test_a_page_is_not_flagged_for_a_question_with_its_id(bench, server):
    source = server.add("/", "<p>The plan is $12 a seat per year for all teams.</p>")
    asked = question("plan", source, "$12", quote="The plan is $12 a seat per month for all teams.")
    walled = {"id": "plan", "url": source, "phrases": ["all teams"], "checked": datetime.now(UTC)}
    bench.write([asked], {"http": {"use": "http"}}, pages=[walled])("run")
    html = page(bench)
    assert texts(html, "[data-board=fetch] .warn") == ["key warning"]
    assert texts(html, "[data-board=blocked] tbody th") == [f"{source} plan · general"]
