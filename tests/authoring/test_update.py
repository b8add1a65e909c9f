from datetime import date

import pytest

from fetchbench.authoring.upkeep import propose
from fetchbench.match import judge
from fetchbench.model import Document, Fact, Question, Reading
from tests.loopback import Response
from tests.workspaces import Typed, question

PRICE = "The Team plan is $12 per seat, after a free trial of 14 days."
EXPORTS = "Exports are kept for 30 days in cold storage before they are deleted for good."


@pytest.fixture
def bench(bench, server):
    page = f"<p>{PRICE.replace('$12', '$15')}<p>{EXPORTS.replace('deleted', 'removed')}<p>Was $12."
    url = server.add("/plans", page)
    moved = server.add("/old", Response(status=301, headers={"Location": url}))
    return bench.write(
        [
            question("price", url, "$12", "14 days", quote=PRICE),
            question("exports", url, "30 days", quote=EXPORTS),
            question("moved", moved, "cold storage"),
            question("draft", url, skip="draft"),
        ]
    )


def key(bench):
    return {question.id: question for question in bench.key()}


def test_unasked_it_only_stamps_what_holds(bench, server):
    before = key(bench)
    result = bench("verify", "--update", exit=1)
    after = key(bench)
    assert [id for id in after if after[id].checked] == ["exports", "moved"]
    assert (after["price"], after["exports"].quote) == (before["price"], (EXPORTS,))
    assert f"has moved to {server.base}/plans" in result.stderr
    assert "--accept price" in result.stderr


def test_yes_takes_rewordings_but_no_fact(bench):
    bench("verify", "--update", "--yes", exit=1)
    assert "removed" in key(bench)["exports"].quote[0]
    assert key(bench)["price"].facts[0] == Fact(("$12",))


def test_an_accepted_value_moves_the_old_one_to_stale(bench):
    document = bench.json("verify", "--update", "--accept", "price")
    price = key(bench)["price"]
    assert (price.facts, price.stale) == ((Fact(("$15",)), Fact(("14 days",))), (Fact(("$12",)),))
    assert document["questions"][0]["verdict"] == "exact"


def test_a_source_with_a_login_is_stamped_and_keeps_it(bench, server):
    url = server.add("/private", f"<p>{PRICE}").replace("://", "://ann:hunter2@")
    bench.write([question("price", url, "$12")])
    bench("key", "quote")
    assert "1 stamped" in bench("verify", "--update").stderr
    assert key(bench)["price"].quote == (PRICE,)
    assert url in (bench.root / "keys/key.toml").read_text(encoding="utf-8")


def test_answers_given_before_an_interruption_are_kept(bench):
    bench("verify", "--update", input=Typed(b"y\n"), exit=1)
    assert key(bench)["price"].stale == (Fact(("$12",)),)
    assert key(bench)["exports"].quote == (EXPORTS,)


@pytest.mark.parametrize(
    ("old", "new", "fact", "expected"),
    [
        ("$12", "$12.50", "$12", "$12.50"),
        ("$12", "$1,200", "$12", "$1,200"),
        ("14 days", "30 days", "14-day", "30 days"),
        ("Team plan", "Crew plan", "Team plan", "Crew plan"),
        ("is $12", "is not $12", "$12", None),
    ],
)
def test_the_new_value_is_what_stands_in_the_old_ones_place(old, new, fact, expected):
    asked = Question(id="a", question="Q?", source=("u",), quote=(PRICE,), facts=(Fact((fact,)),))
    readings, today = (
        [Reading(url="u", document=Document(PRICE.replace(old, new)))],
        date(2026, 1, 1),
    )
    proposal = propose(asked, judge(asked, readings, today), readings, today)
    assert (proposal and str(proposal.revised.facts[0])) == expected


def test_a_warned_question_needs_its_own_yes(bench, server):
    url = server.add("/limits", f"<p>{PRICE.replace('seat', 'project')}<p>A mug weighs 300 g.")
    bench.write(
        [
            question("seat", url, "$12", quote=PRICE),
            question("gone", url, "300 g", quote="Each parcel may hold 300 g of samples."),
        ]
    )
    before = key(bench)
    result = bench("verify", "--update", "--yes")
    assert key(bench) == before
    assert "--accept seat" in result.stderr
    assert "fetchbench key quote gone" in result.stderr
    bench("verify", "--update", "--accept", "seat")
    assert "per project" in key(bench)["seat"].quote[0]
    assert [id for id, entry in key(bench).items() if entry.checked] == ["seat"]


@pytest.mark.parametrize(
    "broken",
    [
        "kept for\n\nWren Service Terms, page 7\n\nRevision 3\n\n90 days",
        "kept for 90\n\nWren Terms, page 7\n\ndays",
        "kept for\n\n7\n\n90 days",
        "kept for 90\n\nWren\n\ndays",
    ],
)
def test_a_footer_is_never_proposed_as_a_fact(broken):
    quote = (
        "Every backup is copied to a second region and then kept for 90 days before it is erased."
    )
    asked = Question(
        id="a", question="Q?", source=("u",), quote=(quote,), facts=(Fact(("90 days",)),)
    )
    page = Document(quote.replace("kept for 90 days", broken), format="pdf")
    readings, today = [Reading(url="u", document=page)], date(2026, 1, 1)
    proposal = propose(asked, judge(asked, readings, today), readings, today)
    assert not (proposal and proposal.changed)
