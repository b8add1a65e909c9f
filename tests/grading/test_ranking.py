"""Who leads a board: by page, under both readings, and on the score that was asked for."""

from itertools import combinations
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fetchbench
from fetchbench.boards import BOARDS
from fetchbench.boards.marks import Cell
from fetchbench.grade.ranking import rank, tie_groups
from fetchbench.grade.scorecard import Row
from tests.workspaces import question, results, row, search_provider, unwrapped


def number_in(request):
    return int(request.json["query"][len("What about ") : -1])


def key(server, sources):
    page = server.add("/source", "<p>The mayor is Ada Quill Lovett.</p>")
    return [
        question(str(n), [f"{page}?{each}" for each in names], "Ada Quill Lovett")
        for n, names in enumerate(sources)
    ]


def engine(server, name, snippet=lambda n: False, page=lambda n: False):
    wrong = server.add("/other", "<p>The harbour is closed on Sundays.</p>")
    right = server.add("/copy", "<p>Our mayor: Ada Quill Lovett.</p>")

    def reply(request):
        n = number_in(request)
        text = "Ada Quill Lovett" if snippet(n) else "The mayor"
        return results({"url": right if page(n) else wrong, "text": text})

    return search_provider(server.add(f"/{name}", reply))


def always(_):
    return True


@pytest.mark.parametrize(
    ("sources", "pages", "p"),
    [
        ("abcdefghijkl", 12, 2 / 2**12),
        ("aabbccddeeff", 6, 2 / 2**6),
        ("aaaaaaaaaaaa", 1, 1),
        (["a", "b", "ab", "c", "d", "cd", "bd", "e"], 2, 0.5),  # linked through shared sources
    ],
)
def test_questions_on_one_page_are_one_trial(bench, server, sources, pages, p):
    providers = {"a": engine(server, "a", always), "b": engine(server, "b")}
    document = bench.write(key(server, sources), providers, run={"read_pages": False}).json("run")
    pair = document["pairs"][0]
    assert (row(document, "a")["pages"], pair["pages"], pair["p"]) == (pages, pages, p)
    assert document["rankings"]["search"]["leader"] == ("a" if p < 0.05 else None)


@pytest.fixture
def split(bench, server):
    providers = {
        "snippets": engine(server, "s", snippet=always),
        "pages": engine(server, "p", page=always),
    }
    bench.write(key(server, "abcdefgh"), providers)
    bench("run")
    return bench


def test_scores_that_name_another_leader_say_who_should_care(split):
    [disagreement] = split.json("grade")["rankings"]["search"]["disagreements"]
    assert disagreement == {
        "first": "snippets",
        "rival": "pages",
        "level": False,
        "matters_to": "agents that fetch pages",
        "leads": [{"score": s, "rival": 1, "first": 0, "clear": True} for s in ("top1", "top3")],
    }


def test_a_tool_that_fails_every_call_is_not_praised_for_making_no_false_claim():
    def tool(name, read, false_success):
        scores = {"read": read, "false_success": false_success}
        cells = {"p": Cell(None, (), scores, 0)}
        return Row(
            board="blocked", provider=name, date=None, n=1, answered=1, scores=scores, cells=cells
        )

    rows = [tool("bold", 0.6, 0.4), tool("careful", 0.4, 0.2), tool("down", 0, 0)]
    found = rank(BOARDS["blocked"], rows, BOARDS["blocked"].headline, [])
    [only] = found.disagreements
    assert (only.rival, [(lead.rival, lead.first) for lead in only.leads]) == (
        "careful",
        [(0.2, 0.4)],
    )


def test_rank_by_orders_the_board_and_its_verdict(split):
    document = split.json("grade", "--rank-by", "top3")
    assert [each["provider"] for each in document["boards"]["search"]] == ["pages", "snippets"]
    ranking = document["rankings"]["search"]
    assert (ranking["score"], ranking["leader"]) == ("top3", "pages")
    assert ranking["disagreements"][0]["matters_to"] == "agents that read snippets"
    assert fetchbench.grade_run(workspace=split.root, rank_by="top3") == document

    assert "top3" in split("grade", "--rank-by", "top33", exit=2).stderr
    assert "has a `read` score" in split.json("grade", "--rank-by", "read")["warnings"][-1]


def test_grade_says_when_the_key_has_changed(split, server):
    assert "has changed" not in split("grade").stderr
    split.save("keys/key.toml", {"question": key(server, "abcdefgX")})
    assert "key has changed since this run (7)" in unwrapped(split("grade").stderr)
    assert "has changed" not in split("grade", "--key", split.root / "keys").stderr
    assert "its source changed" in unwrapped(
        split("explain", "7", "--key", split.root / "keys").stdout
    )
    (split.root / "keys/key.toml").write_text("[[question")
    assert "has changed" not in split("grade").stderr


def test_a_baseline_keeps_the_tie_groups(bench, server):
    providers = {n: engine(server, n, always) for n in "ab"} | {n: engine(server, n) for n in "cd"}
    bench.write(key(server, "abcdefghij"), providers, run={"baseline": "d", "read_pages": False})
    document = bench.json("run")
    assert all("d" in (pair["a"], pair["b"]) for pair in document["pairs"])
    assert document["rankings"]["search"]["tie_groups"] == [["a", "b"], ["c", "d"]]


@pytest.mark.parametrize(
    ("said", "lenient", "ahead"), [("Lovett, Ada Quill", 1, None), ("Tom Reed", 0, "exact")]
)
def test_a_lead_is_clear_only_under_both_readings(bench, server, said, lenient, ahead):
    def answering(name, text):
        url = server.add(f"/{name}", {"text": text})
        return {"kind": "answer", "url": url, "body": {"q": "{query}"}, "fields": {"text": "text"}}

    providers = {"exact": answering("e", "Ada Quill Lovett"), "other": answering("o", said)}
    document = bench.write(key(server, "abcdefgh"), providers).json("run")
    assert row(document, "other", "answer")["scores"] == {"facts": 0, "full": 0, "lenient": lenient}
    pair = document["pairs"][0]
    assert (pair["p"], pair["ahead"], pair["other_reading_agrees"]) == (
        2 / 2**8,
        ahead,
        bool(ahead),
    )
    assert document["rankings"]["answer"]["leader"] == ahead
    assert ("Read leniently" in bench("explain", "0").stdout) == bool(lenient)


def pairs_of(names, apart):
    couples = combinations(names, 2)
    return [SimpleNamespace(a=a, b=b, distinguishable=a + b in apart) for a, b in couples]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.sampled_from([a + b for a, b in combinations("abcdef", 2)])))
def test_two_share_a_group_exactly_when_they_are_not_distinguishable(apart):
    groups = tie_groups("abcdef", pairs_of("abcdef", apart))
    for a, b in combinations("abcdef", 2):
        assert any(a in group and b in group for group in groups) == (a + b not in apart)
    assert not any(set(one) < set(other) for one in groups for other in groups)


def test_an_untested_pair_is_not_a_tie():
    assert tie_groups("abc", pairs_of("abc", [])[:2]) == (("a", "b"), ("a", "c"))
