import re
import tomllib
from pathlib import Path

import pytest

from tests.loopback import Server
from tests.workspaces import Bench, fetch_provider, question, results, search_provider, unwrapped

MANUAL = Path(__file__).parents[2] / "docs" / "outside-figures.md"
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)[1]


@pytest.fixture
def boards():
    return tomllib.loads(EXAMPLE)["board"]


@pytest.fixture
def report(bench, server, weeks):
    pages = (server.add(f"/{n}", f"<p>It is worth {100 + n} credits.</p>") for n in range(10))
    weeks.questions = [weeks.question(n, source=page) for n, page in enumerate(pages)]
    weeks.run(fabrikam=range(10), northwind=range(9), contoso=range(1))

    def write(boards, form="md"):
        bench.save("figures.toml", {"board": boards})
        done = bench("report", "--format", form, "-o", "-")
        return done.stdout.rpartition("What others have published")[2]

    return write


def names(markdown):
    return re.findall(r"^\| ([A-Z]\w+) \|", markdown, re.M)


def test_the_manuals_example(report, boards):
    for board in boards[:2]:
        board["topic"] = "news search"
    text = report(boards)
    assert names(text) == ["Contoso", "Northwind", "Fabrikam", "Skimmer", "Burrow"]
    assert "| Northwind | 71.5% | 94% |" in text
    assert "(independent): accuracy. Example Institute, 2026-09-14." in text
    assert "Example Arena puts Contoso ahead of Northwind, and Northwind's launch post" in text
    assert "Not shown: 1 vendor figure" in text
    assert "Tailspin" not in text + report(boards, "html")

    boards[0]["lower_is_better"] = True
    del boards[2]["entries"][0]["adoption"]
    assert names(report(boards)) == ["Fabrikam", "Northwind", "Contoso", "Burrow", "Skimmer"]


def test_the_run_orders_its_topic_and_disagrees_only_beyond_noise(report, boards):
    text = report(boards[:1])
    assert names(text) == ["Fabrikam", "Northwind", "Contoso"]
    assert "| Northwind | 90% | 71.5% |" in text
    # Fabrikam's lead over Northwind is one question, so that is no third disagreement.
    assert "This run puts Fabrikam ahead of Contoso" in text
    assert "also disagree on 1 other pair." in text


def test_our_own_measurement_does_not_admit_a_vendors(report, boards):
    text = report(boards[1:2])
    assert "94%" not in text
    assert "Not shown: 3 vendor figures" in text


@pytest.mark.parametrize("form", ["md", "html"])
def test_text_stays_text(report, boards, form):
    hostile = "<img src=x> [a](javascript:x) |"
    for board in boards:
        board |= dict.fromkeys(("topic", "title", "publisher", "note", "unit", "measure"), hostile)
    boards[0]["scores"][hostile] = 1
    boards[2] |= {"adoption": hostile, "entries": [{"name": hostile, "note": hostile}]}
    text = report(boards, form)
    assert "&lt;img" in text
    assert "<img src=x" not in text
    assert form == "html" or "[a](" not in text


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    with Server() as server:
        providers = {"p": search_provider(server.add("/search", results("$12")))}
        bench = Bench(tmp_path_factory.mktemp("ran")).write([question("q", None, "$12")], providers)
        bench("run", "--unverified")
    return bench


@pytest.mark.parametrize(
    ("number", "change", "message"),
    [
        (0, {"badge": "indepndent"}, 'Did you mean "independent"?'),
        (0, {"publisher": " "}, '"publisher" is empty'),
        (0, {"date": "last year"}, '"date" must be a date'),
        (0, {"url": "javascript:x"}, "must be a whole URL"),
        (0, {"paid_by": "Contoso"}, 'must be "vendor"'),
        (0, {"scores": {"You.com": 1, "youcom": 2}}, "given twice"),
        (0, {"scores": {"You": {"com": 1}}}, 'Write it in quotes: "You.com"'),
        (2, {"scores": {"Burrow": 9}}, "desk research is never a score"),
    ],
)
def test_mistakes_name_the_line_and_the_board(ran, boards, number, change, message):
    boards[number] |= change
    ran.save("figures.toml", {"board": boards})
    said = unwrapped(ran("report", exit=2).stderr)
    assert re.search(r'figures.toml:\d+: board "', said)
    assert message in said


def test_a_run_ranked_by_a_fault_puts_the_least_of_it_first(bench, server, boards):
    prose = "The Team plan costs $12 a seat and every seat can call the API from its own scripts"
    source = server.add("/page", f"<nav>Home Pricing Careers</nav><main><p>{prose}</p></main>")
    texts = {"northwind": f"Home Pricing Careers {prose}", "contoso": prose}
    tools = {n: fetch_provider(server.add(f"/{n}", {"text": text})) for n, text in texts.items()}
    bench.write([question("q", source, "$12")], tools)("run")
    bench.save("figures.toml", {"board": [boards[0] | {"topic": "fetch"}]})
    text = bench("report", "--format", "md", "--rank-by", "noise").stdout
    assert names(text.partition("have published")[2]) == ["Contoso", "Northwind", "Fabrikam"]
    assert "(measured): noise, lower is better." in text
