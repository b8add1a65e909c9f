"""A run graded from its public questions and the numbers of the rest gives the full totals."""

import msgspec
import pytest
from msgspec.structs import replace

from fetchbench import RunError
from fetchbench.grade.grading import grade, signature_of
from fetchbench.grade.withheld import withhold
from fetchbench.report.document import scorecard_document
from fetchbench.store import open_run
from tests.workspaces import fetch_provider, question, results, search_provider


@pytest.fixture
def run(bench, server):
    page = server.add("/secret-page", "<main><p>The secret price is $12 for a seat.</p></main>")
    key = [question(f"secret{n}", f"{page}?{n // 2}", "$12", public=n in (1, 4)) for n in range(8)]

    def some(request):
        return results({"url": page, "text": "$12" if request.json["query"][-2] < "5" else "no"})

    providers = {
        "all": search_provider(server.add("/a", results({"url": page, "text": "$12"})), price=0.01),
        "some": search_provider(server.add("/s", some)),
        "tool": fetch_provider(server.add("/f", {"text": "The secret price is $12"}), price=0.02),
    }
    bench.write(key, providers)("run")
    return open_run("latest", bench.root)


def without_private_questions(run, numbers):
    public = tuple(each for each in run.manifest.questions if each.public)
    run.manifest, run.withheld = replace(run.manifest, questions=public), numbers
    return run


def test_the_totals_are_those_of_the_full_run(run):
    full = grade(run)
    numbers = msgspec.json.encode(withhold(full).numbers)
    assert [b"secret%d" % n in numbers for n in range(8)] == [n in (1, 4) for n in range(8)]
    assert b"secret-page" not in numbers
    assert b"price" not in numbers

    public = grade(without_private_questions(run, numbers))
    before, after = scorecard_document(full), scorecard_document(public)
    assert (public.on_trust, signature_of(run)) == (6, full.signature)
    assert (after["pairs"], after["rankings"]) == (before["pairs"], before["rankings"])
    for name, rows in before["boards"].items():
        # A note that quotes a setting is not for the public.
        assert after["boards"][name] == [row | {"on_trust": 6, "notes": ()} for row in rows]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"full":1.0', b'"full":7'),
        (b'"tool"', b'"other"'),
        (b'"unreadable_pages":0', b'"unreadable_pages":"x"'),
    ],
)
def test_numbers_that_cannot_be_are_refused(run, old, new):
    numbers = msgspec.json.encode(withhold(grade(run)).numbers).replace(old, new)
    with pytest.raises(RunError, match="withheld scores are not valid"):
        grade(without_private_questions(run, numbers))
