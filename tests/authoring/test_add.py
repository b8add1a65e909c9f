import pytest

from fetchbench.authoring.passages import passages_with, propose_facts
from fetchbench.model import Document, Fact
from tests.workspaces import Typed, question

PAGE = """<h1>Plans</h1>
<p>Welcome. Team is <del>$10</del> <b>$12</b> per seat, after a 14-day trial. Cancel any time.</p>
<p>A spare dongle costs $12 in our shop.</p>"""
TEAM = "Team is $10 $12 per seat, after a 14-day trial."
DONGLE = "A spare dongle costs $12 in our shop."


@pytest.fixture
def bench(bench):
    return bench.write()


@pytest.fixture
def url(server):
    return server.add("/plans", PAGE)


@pytest.mark.parametrize(
    ("text", "sought", "passage"),
    [
        (
            "One. It runs on 3.10, e.g. on\nLinux or macOS. Two.",
            "3.10",
            "It runs on 3.10, e.g. on Linux or macOS.",
        ),
        ("Solo\n\n1\n\nTeam\n\n4\n\n$12", "4", "Solo 1 Team 4 $12"),
        ("Jan\n\n2019\n\nDec", "2019", "Jan\n\n2019\n\nDec"),
    ],
)
def test_a_passage_is_a_sentence_or_a_run_of_cells(text, sought, passage):
    assert passages_with(Fact((sought,)), [Document(text)]) == [passage]


@pytest.mark.parametrize(
    ("sought", "asked", "likely"),
    [
        ("30 days", "How long?", ["30 days"]),
        ("exports are kept", "How long are exports kept?", ["30 days", "3.8 (near kept)"]),
        ("are kept for 30 days", "How long?", ["30 days"]),
        ("3.8", "Since which version?", ["3.8 (near version)"]),
    ],
)
def test_proposed_facts_are_neither_given_away_nor_bare(sought, asked, likely):
    quote = "All exports are kept for 30 days, as of version 3.8."
    assert [str(fact) for fact in propose_facts(quote, sought, asked)[0]] == likely


def test_a_script_gets_the_passage_most_like_the_question(bench, url):
    result = bench("key", "add", url, "--find", "$12", "-q", "What is a spare dongle?")
    [added] = bench.key()
    assert (added.id, added.quote, added.facts) == ("spare-dongle", (DONGLE,), (Fact(("$12",)),))
    assert added.checked is not None
    assert "--pick" in result.stderr


def test_options_decide_everything(bench, url):
    facts = ["--fact", "$12", "--fact", '{ any = ["14 days", "two weeks"] }', "--stale", "$10"]
    options = ["--pick", 2, "-q", "Q?", "--id", "x", "-o", "new"]
    bench("key", "add", url, "--find", "$12", *options, *facts)
    [added] = bench.key()
    assert (added.id, added.quote, added.stale) == ("x", (DONGLE, TEAM), (Fact(("$10",)),))
    assert (bench.root / "keys" / "new.toml").exists()


def test_a_terminal_is_asked_and_never_offered_a_struck_value(bench, url):
    typed = Typed(b"1\nWhat is Team?\n\ny\nper seat\n\n")
    result = bench("key", "add", url, "--find", "$12", input=typed)
    assert [str(fact) for fact in bench.key()[0].facts] == ["$12", "14-day", "per seat"]
    assert 'Require "$10"' not in result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--find", "$10"], "only in struck-through text"),
        (["--find", "spare dongel"], "The nearest text is"),
        (["--find", "$12", "--fact", "$99"], '"$99" is not on the page'),
        (["--find", "$12", "--id", "old"], "already used"),
    ],
)
def test_nothing_is_added_that_would_not_hold(bench, url, arguments, message):
    bench.write([question("old", url, "$12")])
    assert message in bench("key", "add", url, "-q", "Q?", *arguments, exit=2).stderr
    assert len(bench.key()) == 1


def test_a_login_is_neither_written_nor_shown(bench, url):
    private = url.replace("://", "://ann:hunter2@")
    said = bench("key", "add", private, "--find", "$12", "-q", "Q?", exit=2).output
    assert "[mirrors]" in said and "hunter2" not in said
    assert bench.key() == ()


def test_quote_fills_what_it_can_and_says_why_not(bench, url, server):
    bench.write(
        [
            question("both", url, "$12", "14 days"),
            question("kept", url, "$12", quote="my own words"),
            question("wrong", url, "$99"),
            question("gone", server.base + "/gone", "$12"),
        ]
    )
    result = bench("key", "quote", exit=1)
    assert [q.quote for q in bench.key()] == [(TEAM,), ("my own words",), (), ()]
    assert '"$99" is not on the page' in result.stderr
    assert "could not be read (HTTP 404)" in result.stderr


def test_quote_says_when_several_passages_fit(bench, server):
    line, field = (f"By default it allows a {what} of 8190 bytes." for what in ("line", "field"))
    url = server.add(
        "/core", f"<h2>LimitLine</h2><p>{line}{'<p>Filler.' * 60}<h2>LimitField</h2><p>{field}"
    )
    bench.write([question("size", url, "8190") | {"question": "What is LimitField set to?"}])
    result = bench("key", "quote")
    assert bench.key()[0].quote == (field,)
    assert "several passages fit (2)" in result.stderr
    assert f"2. {line}" in result.stderr
    bench("key", "quote", "size", "--pick", "2")
    assert bench.key()[0].quote == (line,)
