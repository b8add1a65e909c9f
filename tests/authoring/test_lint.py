import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.workspaces import question, results, search_provider, unwrapped

URL = "https://a.example/docs/3.11/write-ahead-log.html"


def rules(bench, questions=(), *options, pages=()):
    result = bench.write(questions, pages=pages)("key", "lint", "--json", *options, exit=None)
    found = [finding["rule"] for finding in json.loads(result.stdout)["findings"]]
    assert result.exit_code == bool(found)
    return found


@pytest.mark.parametrize(
    ("facts", "fields", "expected"),
    [
        (["$12", "14 days", "C++", "東京", {"text": "4", "near": "seats"}], {}, []),
        (["$1,000"], {"question": "Is it USD 1000?"}, ["in-question"]),
        (["write-ahead log"], {}, ["in-url"]),
        (
            ["4", "3.8", "2019", "Yes", {"regex": ".*"}],
            {},
            ["short"] * 4 + ["in-question", "in-url", "short"],
        ),
        (["red green blue pink grey"], {}, ["long"]),
        (["red green blue pink", {"any": ["red green blue pink grey", "teal"]}], {}, []),
        (["$12"], {"quote": "It is $120."}, ["not-in-quote"]),
        (["$12", "$12"], {}, ["duplicate"]),
        (["$12"], {"stale": ["$12"]}, ["stale"]),
        (["4"], {"skip": "draft"}, []),
    ],
)
def test_rules_for_a_question(bench, facts, fields, expected):
    assert rules(bench, [question("q", URL, *facts, **fields)]) == expected


@pytest.mark.parametrize(
    ("field", "days", "expected"),
    [("checked", 90, []), ("checked", 91, ["old"]), ("manual", 79, ["old"])],
)
def test_a_check_grows_old(bench, field, days, expected):
    then = datetime.now(UTC).date() - timedelta(days)
    assert rules(bench, [question("q", URL, "$12", **{field: then})]) == expected


def test_rules_for_pages(bench):
    phrases = ["Sign in", "write ahead log", "took three weeks", "took three weeks"]
    pages = [{"id": "a", "url": URL, "phrases": phrases}, {"id": "b", "url": URL}]
    assert rules(bench, pages=pages) == ["short", "in-url", "duplicate", "no-phrases", "duplicate"]


def test_rules_for_the_whole_key(bench):
    key = [question(f"q{n}", URL, "$12", **{"class": "dev" if n else "news"}) for n in range(20)]
    key[2]["question"] = key[1]["question"].upper()
    assert rules(bench, key, "--gap", 10) == ["duplicate", "unbalanced", "few-pages", "too-few"]
    assert "too-few" not in rules(bench, key, "--gap", 90)


@pytest.mark.parametrize(
    ("per_page", "warns"),
    [
        ([30], True),
        ([5] * 6, True),
        ([8, 1, 1], True),
        ([9], False),
        ([3] * 4, False),
        ([10] + [1] * 10, False),
        ([4] * 12, False),
    ],
)
def test_a_few_pages_must_not_carry_the_key(bench, per_page, warns):
    key = [
        question(f"q{page}-{n}", f"https://a.example/{page}#part{n}", "$12")
        for page, count in enumerate(per_page)
        for n in range(count)
    ]
    assert rules(bench, key) == ["few-pages"] * warns


def test_a_small_key_is_pointed_to_drafting(bench):
    bench.write([question("q", URL, "$12")])
    assert "`fetchbench key draft`" in bench("key", "lint", "--gap", "10", exit=1).stdout


def test_a_finding_has_its_line_and_can_be_ignored(bench):
    bench.write([question("q", URL, "4")])
    [finding] = bench.json("key", "lint", exit=1)["findings"]
    assert (finding["file"][-8:], finding["line"], finding["id"]) == ("key.toml", 4, "q")
    bench("key", "lint", "--ignore", "short")


def test_a_run_sums_up_weak_spots_in_one_line_or_none(bench, server):
    providers = {"p": search_provider(server.add("/search", results()))}

    def said(*facts):
        bench.write([question("q", None, *facts)], providers)
        return unwrapped(bench("run", "--unverified").stderr)

    line = "Weak spots in the key: 2 short enough to match by chance. See `fetchbench key lint`."
    assert "Weak spots" not in said("$12")
    assert line in said("4", "5")


def test_chance_is_measured_on_pages_that_were_not_returned_for_the_question(bench, server):
    pages = [
        server.add(f"/{n}", f"<p>Page {n} says: free shipping, and $12.</p>") for n in range(5)
    ]

    def search(request):
        wanted = pages[1:4] if "price" in request.json["query"] else []
        return results(*({"url": url, "text": "x"} for url in wanted))

    key = [question("price", pages[0], "$12"), question("post", pages[4], "free shipping")]
    bench.write(key, {"mine": search_provider(server.add("/search", search))})("run")
    [finding] = bench.json("key", "lint", exit=1)["findings"]
    assert (finding["rule"], finding["id"]) == ("common", "post")
    assert "4 of 4 unrelated pages" in finding["message"]
