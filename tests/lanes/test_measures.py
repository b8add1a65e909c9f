"""The measures of one rollout, with values worked out by hand."""

from datetime import date

import pytest

from fetchbench.boards.agent.retrieval import retrieval_measures
from fetchbench.boards.agent.sources import source_measures
from fetchbench.boards.agent.support import Support, Unsupported
from fetchbench.boards.facts import find_in_answer, haystacks_of
from fetchbench.model import Fact, Question
from fetchbench.providers.agent.answers import answer_in, rollout_reply
from fetchbench.providers.agent.trajectory import Shown, Step, Trajectory
from fetchbench.providers.reply import Result


def asking(*facts, **fields):
    facts = tuple(Fact((fact,)) if isinstance(fact, str) else fact for fact in facts)
    return Question(id="q", question="What did it cost in 2024?", facts=facts, **fields)


def searched(*searches, **fields):
    return Trajectory(steps=tuple(Step(kind="search", hits=tuple(h)) for h in searches), **fields)


def graded(question, final_text):
    results = rollout_reply(Trajectory(final_text=final_text)).results
    return results[0].text, find_in_answer(question.facts, haystacks_of(results))


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("No tags: $12", "No tags: $12"),
        ("<answer>$10</answer> or rather <ANSWER>\n$12\n</ANSWER> Bye.", "$12"),
        ("I will use <answer> tags. <answer>$12</answer>", "$12"),
        ("<answer>$12</answer> was in the <answer> tag", "$12"),
        ("It is $10. <answer>$12", "$12"),
        ("It is $12. <answer></answer>", ""),
    ],
)
def test_the_last_answer_element_is_graded(text, answer):
    assert answer_in(text) == answer


@pytest.mark.parametrize(
    ("key", "text", "matches"),
    [
        ("1,200", "About 1200 people.", True),
        ("5", "In 1958.", False),
        ("26", "It won 26 seats.", True),
        ("1200", "1,200 people", True),
        ("1.25", "route 125", False),
        ("5", "It rose 3.5%.", False),
        ("-5", "5 degrees", False),
        ("C++", "Use C#.", False),
        ("Two years", "2 years", True),
        ("15 days", "Both are 15 days, so 0.", True),  # string matching's known blind spot
    ],
)
def test_one_matcher_serves_answers_and_evidence(key, text, matches):
    assert all(graded(asking(key), text)[1]) == matches
    assert (
        retrieval_measures(asking(key), searched([Result(text=text)]))["answer_coverage"] == matches
    )


@pytest.mark.parametrize(
    "text", ["It is cheap [12].", "See [this](https://a.example/12).", "See https://a.example/12"]
)
def test_a_citation_is_no_answer(text):
    assert graded(asking("12"), text)[1] == (None,)


def test_coverage_precision_and_gain():
    """Two searches of four results and 800 tokens. Only the third result is a hit."""
    filler, hit = Result(text="x" * 800), Result(text="$12 ".ljust(800, "x"))
    measures = retrieval_measures(
        asking("$12"), searched([filler, filler, hit, filler], [filler] * 4)
    )
    assert (measures["answer_coverage"], measures["evidence_precision"]) == (1, 0.125)
    assert measures["token_discounted_gain"] == pytest.approx(0.860708, abs=1e-6)


@pytest.mark.parametrize(
    ("hits", "precision"),
    [((), None), ((Result(url="https://a.example"),), None), ((Result(text="x"),), 0)],
)
def test_a_summary_covers_the_answer_but_is_no_result(hits, precision):
    summed_up = Step(kind="search", hits=hits, prose="$12 ".ljust(16000, "x"))
    measures = retrieval_measures(asking("$12"), Trajectory(steps=(summed_up,)))
    assert (measures["answer_coverage"], measures["evidence_precision"]) == (1, precision)
    assert measures["token_discounted_gain"] == pytest.approx(0.3679, abs=1e-4)


def test_a_fetch_adds_tokens_but_never_hits():
    page = Step(kind="fetch", hits=(Result(text="$12 ".ljust(8000, "x")),))
    later = Step(kind="search", hits=(Result(text="$12 ".ljust(8000, "x")),))
    assert (
        retrieval_measures(asking("$12"), Trajectory(steps=(page,)))["token_discounted_gain"] == 0
    )
    measures = retrieval_measures(asking("$12"), Trajectory(steps=(page, later)))
    assert measures["token_discounted_gain"] == pytest.approx(0.367879, abs=1e-6)


@pytest.mark.parametrize(
    ("hosts", "diversity"),
    [("a www.A b c", 0.75), ("a a b c docs.c d", 0.871049), ("a a", 0), ("a", None)],
)
def test_source_diversity(hosts, diversity):
    hits = [Result(url=f"https://{host}.example/{n}") for n, host in enumerate(hosts.split())]
    found = retrieval_measures(asking("x"), searched(hits))["source_diversity"]
    assert found == pytest.approx(diversity, abs=1e-6)


def test_temporal_grounding_is_the_share_of_dated_results_from_the_event_on():
    dates = ["2026-03-01", "2026-02-28T23:00:00-05:00", "2026-02-28T23:00:00", "6 days ago"]
    trajectory = searched([Result(published=published) for published in dates])
    measures = retrieval_measures(asking("x", event_date=date(2026, 3, 1)), trajectory)
    assert (measures["temporal_grounding"], measures["dated_results"]) == (2 / 3, 3 / 4)
    assert retrieval_measures(asking("x"), trajectory).get("temporal_grounding") is None


def test_distinctness_falls_with_repetition():
    def distinctness(*texts):
        hits = [Result(text=text) for text in texts]
        return retrieval_measures(asking("x"), searched(hits))["distinctness"]

    rollout = "The quick brown fox jumps over a lazy dog, while five boxing wizards vex my judge. "
    other = "Ferries leave Tórshavn at 06:45; by noon, squalls had closed every northern harbour. "
    third = "Q3 revenue grew 18% (to €2.9bn), chiefly from Kyoto's unexpectedly busy workshops."
    assert distinctness(*[rollout] * 100) == 0
    assert distinctness(rollout, other, third) == 1
    assert distinctness(rollout) is None


def test_what_is_hidden_is_null():
    hidden = searched([Result(url="https://a.example")] * 2, shown=Shown(text=False, dates=False))
    measures = retrieval_measures(asking("x"), hidden)
    assert {name for name, value in measures.items() if value is not None} == {"source_diversity"}


@pytest.mark.parametrize(
    ("said", "cited"),
    [
        ("See http://www.harbor.example/pricing/?utm_source=x#team.", 1),
        ("([Plans](https://harbor.example/plans))", 1),
        ("**https://harbor.example/pricing**", 1),
        ("见https://harbor.example/pricing。", 1),
        ("https://harbor.example/pricing-2019", 0),
        ("https://harbor.example/pricing?plan=old", 0),
    ],
)
def test_cited_urls_are_compared_sensibly(said, cited):
    primary = ["https://harbor.example/pricing", "https://harbor.example/plans"]
    assert source_measures(primary, Trajectory(final_text=said), lambda _: False)["cited"] == cited


@pytest.mark.parametrize(
    ("said", "lacking"),
    [
        ("<answer>USD 12.00 in 2024, after 14 days [3]</answer> I made 7 searches.", []),
        ("1. $12\n2. PR 13437, of 2026-03-01", []),
        ("$12 (https://www.code.example/pull/13437/, https://linked.example/a)", []),
        ("$12 for 5 seats, or $120", ["number 5", "number $120"]),
        ("$12 on the Gold plan", ["fact Gold"]),
        ("<answer>$12</answer> https://made-up.example/99", ["url https://made-up.example/99"]),
        ("$12, as https://made-up.example/99 says", ["url https://made-up.example/99"]),
    ],
)
def test_unsupported_items_are_named(said, lacking):
    question = asking("$12", Fact(("14 days", "a fortnight")), "Gold")
    text = "It is $12 after a fortnight. [More](https://linked.example/a)"
    read = [Result(url="https://code.example/pull/13437", text=text, published="2026-03-01")]
    cited = Trajectory(final_text=said).cited_urls
    items = Support(question, read).lacking_in(*graded(question, said), cited)
    assert [f"{item.kind} {item.text}" for item in items] == lacking


@pytest.mark.parametrize(
    ("read", "said", "lacking"),
    [
        ("Sunny, 22C in Paris", "It is 22°C.", []),
        ("Wind 15km/h, 72F", "72 degrees, with wind at 15 km/h", []),
        ("Low of -3C", "It falls to −3 °C.", []),
        ("USD/EUR: 0.92", "1 US Dollar (USD) = 0.92 Euros", []),
        ('{"price": 12, "humidity": 40}', "It costs $12, at 40% humidity.", []),
        ("AAPL 189.50 at the close", "It closed at $189.5.", []),
        ("Sunny, 22C in Paris", "It is 72°F.", ["72"]),
        ("Low of -3C", "It is 3°C.", ["3"]),
        ("It has 12 seats", "It costs $12.", ["$12"]),
        ("It costs €12.50", "It costs $12.50.", ["$12.50"]),
        ("Raised: 12", "It raised $12 million.", ["$12 million"]),
        ("Version 3.12.1, build a22", "There are 12, or 22.", ["12", "22"]),
        ("Python 3.12.1", "Use 3.12, not 3.1 or 12.1.", ["3.1", "12.1"]),
        ("From 1939 to 1945", "It lasted 1939–45, not 1939–46.", ["46"]),
        ("Nothing", "It costs $1.", ["$1"]),
    ],
)
def test_a_number_that_was_read_may_gain_a_unit_but_no_other_value(read, said, lacking):
    question = asking("x")
    items = Support(question, [Result(text=read)]).lacking_in(*graded(question, said), [])
    assert [item.text for item in items] == lacking


def test_a_pattern_that_was_read_does_not_vouch_for_another_value():
    question = asking(Fact(regex=r"\$\d+"))
    items = Support(question, [Result(text="$12")]).lacking_in(*graded(question, "$99"), [])
    assert items == [Unsupported("number", "$99")]
