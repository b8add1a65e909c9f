"""One question laid open, without grading the rest."""

from fetchbench.grade.grading import grade_one
from fetchbench.store import open_run
from tests.workspaces import question, results, search_provider, unwrapped


def test_a_miss_shows_the_text_that_was_refused_and_why(bench, server):
    provider = search_provider(server.add("/search", results("Nothing.", "Team is $120 a seat.")))
    bench.write([question("q", server.add("/page", "<p>Team is $12.</p>"), "$12")], {"p": provider})
    bench("run")

    said = unwrapped(bench("explain", "latest", "q").stdout)
    assert "missed $12 nearest, in result 2: Team is «$12" in said
    assert "refused: " in said


def test_only_that_question_is_marked_but_every_reply_vouches_for_the_mapping(bench, server):
    def search(request):
        return {} if "empty" in request.json["query"] else results("alpha")

    source = server.add("/page", "<p>alpha</p>")
    questions = [question(id, source, "alpha") for id in ("empty", "full")]
    bench.write(questions, {"p": search_provider(server.add("/search", search))})("run")

    (only,), dropped = grade_one(open_run("latest", bench.root), "empty")
    assert (list(only.cells), only.reason, dropped) == (["empty"], None, [])
