import csv
import io

import pytest

from tests.loopback import Response
from tests.workspaces import question, row, search_provider, unwrapped

ANSWERS = {
    "alpha": ["One more than eleven.", "I cannot say.", "$12", "It is $12."],
    "omega": ["=1+1\x1b[2J, “no”\nsecond line", "I cannot say.", None, "Yes, $12."],
}


@pytest.fixture
def ran(bench, server):
    """Three distinct misses, of which both providers gave one; three hits; one failed call."""

    def provider(name):
        def reply(request):
            text = ANSWERS[name][int(request.json["q"])]
            return {"text": text} if text else Response("", 500)

        request = {"url": server.add(f"/{name}", reply), "body": {"q": "{query}"}}
        return request | {"kind": "answer", "fields": {"text": "text"}}

    questions = [question(f"q{n}", None, "$12", question=str(n)) for n in range(4)]
    bench.write(questions, {name: provider(name) for name in ANSWERS})("run", "--unverified")
    return bench


def tally(bench, provider, group="misses"):
    review = row(bench.json("grade"), provider, "answer")["review"]
    return review and {verdict: n for verdict, n in review[group].items() if n}


def exported(bench, *options, name="sheet.csv"):
    bench("review", "--export", bench.root / name, *options)
    text = (bench.root / name).read_text(encoding="utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def saved(bench, rows, encoding="utf-8", **dialect):
    with (path := bench.root / "filled.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return path


def test_stepping_through_is_blind_resumable_and_changes_no_score(ran):
    before = ran.json("grade")
    records = next(ran.root.glob("snapshots/*/records.jsonl"))
    sealed = records.read_bytes()
    first = ran("review", input="huh\nw\nb\nc on reflection\nq\n").output
    second = ran("review", input="correct\nd\n").output
    assert "1 of 3" in first
    assert "1 of 2" in second
    assert not any(hidden in first + second for hidden in ("alpha", "omega", "\x1b"))
    assert "No answer is left" in ran("review").stdout
    assert tally(ran, "alpha") == tally(ran, "omega") == {"correct": 1, "declined": 1}
    assert "alpha misses 1 0 0 1 0" in unwrapped(ran("grade").stdout)
    after = ran.json("grade")
    for each in after["boards"]["answer"]:
        each["review"] = None
    assert after == before
    assert records.read_bytes() == sealed


def test_the_sample_of_hits_is_seeded_and_can_be_grown(ran):
    def ids(hits, name):
        return {each["id"] for each in exported(ran, "--hits", hits, name=name)}

    one, again, all_ = ids(1, "a.csv"), ids(1, "b.csv"), ids(9, "c.csv")
    assert (len(one), len(all_)) == (5, 6)
    assert one == again < all_


@pytest.mark.parametrize(("encoding", "delimiter"), [("cp1252", ";"), ("utf-16", "\t")])
def test_a_sheet_goes_out_inert_and_comes_back(ran, encoding, delimiter):
    rows = exported(ran, "--hits", 9)
    assert "'=1+1\ufffd[2J, “no”\nsecond line" in [each["answer"] for each in rows]
    verdicts = {"One more than eleven.": " Partly Right ", "$12": "W", "I cannot say.": "declined"}
    filled = [r | {"verdict": verdicts.get(r["answer"], ""), "answer": "é"} for r in rows[::-1]]
    path = saved(ran, filled, encoding, delimiter=delimiter)
    assert "3 new, 0 changed, 0 as before, 3 left blank" in ran("review", "--import", path).stdout
    assert "0 new, 0 changed, 3 as before" in ran("review", "--import", path).stdout
    assert tally(ran, "alpha") == {"partly_right": 1, "declined": 1}
    assert tally(ran, "alpha", "hits") == {"wrong": 1, "unreviewed": 1}


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"verdict": "maybe"}, '"maybe" is not a verdict'),
        ({"verdict": "wrong", "id": "r0"}, 'has the id "r0"'),
        ({"verdict": "wrong"}, "another verdict"),
    ],
)
def test_one_mistake_stores_nothing(ran, second, message):
    first = exported(ran)[-1] | {"verdict": "correct"}
    said = ran("review", "--import", saved(ran, [first, first | second]), exit=2).stderr
    assert "filled.csv:3" in said
    assert message in said
    assert tally(ran, "alpha") is None


def test_a_verdict_follows_the_words_and_not_the_call(ran, server):
    ran("review", input="w\nw\nw\n")
    reviews = next(ran.root.glob("snapshots/*/reviews.jsonl")).read_bytes()
    server.add("/alpha", {"text": "I cannot say."})
    second = ran.json("run", "--unverified")["run"]
    (ran.root / "snapshots" / second / "reviews.jsonl").write_bytes(reviews + b'{"answer": "cut')
    assert tally(ran, "alpha") == {"wrong": 1, "unreviewed": 3}
    ran("review", input="d\n")
    assert tally(ran, "alpha") == {"wrong": 1, "declined": 1, "unreviewed": 2}


def test_a_sheet_is_never_overwritten_and_needs_its_headings(ran):
    exported(ran)
    assert "may hold verdicts" in ran("review", "--export", ran.root / "sheet.csv", exit=2).stderr
    said = ran("review", "--import", saved(ran, [{"id": "r1", "grade": "c"}]), exit=2).stderr
    assert '"id" and "verdict"' in said


def test_each_rollout_of_a_lane_counts(bench, server):
    message = {"role": "assistant", "content": "Thinking. <answer>One more than eleven</answer>"}
    server.add("*", {"choices": [{"message": message, "finish_reason": "stop"}]})
    lane = {"kind": "agent", "api": "chat", "base_url": server.base, "model": "m"}
    bench.write([question("q", None, "$12")], {"lane": lane | {"search": "none", "rollouts": 3}})
    bench("run", "--unverified")
    assert "Reviewed 1 of 1" in bench("review", input="c\n").stdout
    assert row(bench.json("grade"), "lane", "agent")["review"]["misses"]["correct"] == 3


def test_a_run_with_no_answers_has_nothing_to_review(bench, server):
    providers = {"s": search_provider(server.add("/s", {"results": []}))}
    bench.write([question("q", None, "$12")], providers)("run", "--unverified")
    assert "nothing to review" in bench("review", exit=2).stderr
