import csv
import io
import random
import shutil
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pytest

from fetchbench import open_run
from fetchbench.api.reviewing import choose_answers
from fetchbench.grade.reviews import answers_of, with_reviews
from fetchbench.store import Run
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


# For each kind of answer: its words, how many there are, and the share that a person accepts.
KINDS = {
    "disputed": ("Lovelace, Ada", 10, 0.8),
    "miss": ("The Countess", 30, 0.2),
    "hit": ("Ada Lovelace", 50, 0.9),
    "failed": (None, 10, 0),
}


@pytest.fixture
def hundred(bench, server):
    """Strictly 50% and leniently 60%, where a person would say 8 + 6 + 45 = 59%."""
    texts = [
        words and f"{words} ({'right' if n < share * count else 'amiss'})"
        for words, count, share in KINDS.values()
        for n in range(count)
    ]

    def reply(request):
        return {"text": text} if (text := texts[int(request.json["q"])]) else Response("", 500)

    api = {"kind": "answer", "url": server.add("/a", reply), "body": {"q": "{query}"}}
    questions = [question(f"q{n}", None, "Ada Lovelace", question=str(n)) for n in range(100)]
    bench.write(questions, {"api": api | {"fields": {"text": "text"}}})("run", "--unverified")
    return bench


def judged(bench, rows):
    """The estimate from these verdicts alone."""
    for earlier in bench.root.glob("snapshots/*/reviews.jsonl"):
        earlier.unlink()
    filled = [each | {"verdict": "c" if "right" in each["answer"] else "w"} for each in rows]
    bench("review", "--import", saved(bench, filled))
    said = bench("grade").stdout
    return row(bench.json("grade"), "api", "answer")["review"]["corrected"], unwrapped(said)


def kind_of(each):
    return next(kind for kind, (words, *_) in KINDS.items() if each["answer"].startswith(words))


def test_disputed_answers_come_first_and_the_rest_are_shuffled(hundred):
    kinds = list(map(kind_of, exported(hundred, "--sample", 12)))
    assert kinds[:10] == ["disputed"] * 10
    assert sorted(kinds[10:]) == ["hit"] * 12 + ["miss"] * 12
    assert set(kinds[10:22]) == {"hit", "miss"}


def test_the_corrected_score_weighs_each_stratum_by_its_size(hundred):
    rows = exported(hundred, "--hits", 50)

    def some(kind, right, amiss):
        of_kind = sorted((r for r in rows if kind_of(r) == kind), key=lambda r: r["answer"])
        return of_kind[:amiss] + of_kind[len(of_kind) - right :]

    estimate, said = judged(hundred, some("disputed", 8, 2) + some("miss", 1, 1))
    assert estimate is None
    assert "No corrected score yet for api" in said

    sample = some("disputed", 8, 2) + some("miss", 1, 3) + some("hit", 4, 1)
    estimate, said = judged(hundred, sample)
    assert estimate["score"] == pytest.approx(0.1 * 8 / 10 + 0.3 * 1 / 4 + 0.5 * 4 / 5)
    assert (estimate["reviewed"], estimate["answers"]) == (19, 90)

    estimate, said = judged(hundred, rows)  # all that is left is Wilson's interval for 59 of 100
    assert [estimate["score"], *estimate["interval"]] == pytest.approx(
        [0.59, 0.492, 0.681], abs=1e-3
    )
    assert "api 50% 60% 59% 49–68% 90 of 90" in said


def test_estimates_centre_on_the_truth_wherever_the_reviewer_stops(hundred, monkeypatch):
    card, chance, estimates = open_run(workspace=hundred.root).card, random.Random(0), []
    read_once = list(answers_of(card.run, card.rows[0]))
    for module in ("grade.reviews", "api.reviewing"):
        monkeypatch.setattr(f"fetchbench.{module}.answers_of", lambda *_: read_once)
    for seed in range(150):
        offered = choose_answers(card, hits=0, sample=15, seed=seed)[: chance.randint(25, 40)]
        verdicts = {
            a.hash: SimpleNamespace(verdict="correct" if "right" in a.text else "wrong")
            for a in offered
        }
        estimates.append(with_reviews(card.run, card.rows[0], verdicts).corrected)
    assert fmean(each.score for each in estimates) == pytest.approx(0.59, abs=0.015)
    assert fmean(each.interval[0] < 0.59 < each.interval[1] for each in estimates) >= 0.95


def test_a_sheet_is_not_written_through_a_link_to_the_settings(ran):
    (link := ran.root / "sheet.csv").symlink_to(ran.root / ".env")
    assert "nothing was written" in ran("review", "--export", link, exit=2).stderr
    assert not (ran.root / ".env").exists()


def test_verdicts_reach_the_run_when_a_scrubbed_copy_is_opened(ran, monkeypatch, tmp_path_factory):
    def copied(run, _):
        return Run(Path(shutil.copytree(run.folder, tmp_path_factory.mktemp("copy") / "run")))

    monkeypatch.setattr("fetchbench.api.results.scrubbed", copied)
    ran("review", input="w\n")
    ran("review", "--import", saved(ran, [each | {"verdict": "w"} for each in exported(ran)]))
    assert tally(ran, "alpha") == {"wrong": 2}


def test_a_run_with_no_answers_has_nothing_to_review(bench, server):
    providers = {"s": search_provider(server.add("/s", {"results": []}))}
    bench.write([question("q", None, "$12")], providers)("run", "--unverified")
    assert "nothing to review" in bench("review", exit=2).stderr
