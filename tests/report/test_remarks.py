"""What the report says beside a board, in HTML and Markdown alike."""

import csv
import re

import pytest

from tests.workspaces import question, results, search_provider, unwrapped

pytestmark = pytest.mark.parametrize("form", ["html", "md"])
UNEVEN = "not all given the same questions"


def answering(server, text):
    url = server.add(f"/{text.encode().hex()}", {"text": text})
    return {"kind": "answer", "url": url, "body": {"q": "{query}"}, "fields": {"text": "text"}}


def test_reviews_are_counted_beside_the_scores(bench, server, form):
    source, sage = server.add("/", "<p>It is $12.</p>"), answering(server, "A dozen.")
    bench.write([question(id, source, "$12") for id in "ab"], {"sage": sage})("run")
    bench("review", input="p\nq\n")
    text = bench("report", "--format", form, "-o", "-", "--public").stdout
    cells = unwrapped(re.sub(r"<.*?>|\||:?--:?", " ", text))
    assert "correct partly right wrong declined unreviewed sage misses 0 1 0 0 1" in cells


def test_a_review_that_reverses_the_order_is_an_alert(bench, server, tmp_path, form):
    providers = {
        "bluffer": answering(server, "$12, or $15."),
        "sage": answering(server, "A dozen."),
    }
    bench.write([question("a", server.add("/", "<p>It is $12.</p>"), "$12")], providers)("run")
    sheet = tmp_path / "review.csv"
    bench("review", "--export", sheet, "--hits", 1)
    lines = [
        {"id": line["id"], "verdict": "wrong" if "$" in line["answer"] else "correct"}
        for line in csv.DictReader(sheet.read_text(encoding="utf-8-sig").splitlines())
    ]
    sheet.write_text("id,verdict\n" + "".join("{id},{verdict}\n".format(**n) for n in lines))
    bench("review", "--import", sheet)
    text = re.sub(r"</?b>|\*\*", "", bench("report", "--format", form, "-o", "-").stdout)
    assert (
        "After review, sage is better than bluffer on the corrected score "
        "(100% to 0%, perhaps by chance)."
    ) in text


def test_a_board_says_when_its_rows_had_different_questions(bench, server, written, form):
    source, url = server.add("/", "<p>It is $12.</p>"), server.add("/api", results("$12"))
    questions = [question(id, source, "$12", **{"class": id}) for id in ("easy", "hard")]
    providers = {"all": search_provider(url), "picky": search_provider(url, classes=["easy"])}
    bench.write(questions, providers)("run")
    assert UNEVEN in bench("report", "--format", form, "-o", "-", "--public").stdout
    assert UNEVEN not in written(form)


def test_a_run_with_no_scores_does_not_explain_any(bench, server, form):
    asked = question("price", server.add("/", "<p>It is $14.</p>"), "$12")
    bench.write([asked], {"mine": search_provider(server.base)})("run", exit=1)
    text = bench("report", "--format", form, "-o", "-").stdout
    assert "no question was left" in text
    assert "scored by" not in text
    assert "A dot is" not in text


def test_a_public_report_says_that_a_cap_was_passed_and_that_nobody_scored(bench, server, form):
    provider = search_provider(server.add("/search", results("nothing")), max_query_chars=5)
    asked = question("hushhush", server.add("/source", "alpha"), "alpha")
    bench.write([asked], {"a": provider, "b": provider})("run")
    written = bench("report", "--public", "--format", form, "-o", "-").stdout
    assert "too long for its cap" in written
    assert "Every provider scored zero" in written
    assert "hushhush" not in written


def test_what_verify_warned_of_is_said_and_in_public_counted(bench, server, form):
    source = server.add("/", "<p>The hushed plan is $12 a seat per year for all teams.</p>")
    quote = "The hushed plan is $12 a seat per month for all teams."
    provider = search_provider(server.add("/api", results("$12")))
    bench.write([question("price", source, "$12", quote=quote)], {"mine": provider})("run")
    [warning] = bench.json("verify")["questions"][0]["warnings"]
    assert warning[:20] in bench("report", "--format", form, "-o", "-").stdout
    public = bench("report", "--format", form, "-o", "-", "--public").stdout
    assert ("1 in doubt" if form == "html" else "Graded with a warning: 1 question") in public
    assert "hushed" not in public


def test_a_gap_under_one_reading_is_explained_beside_the_range(bench, server, form):
    pages = [server.add(f"/{n}", "<p>It was Ada Lovelace.</p>") for n in range(8)]
    providers = {
        "wordy": answering(server, "Ada Lovelace."),
        "terse": answering(server, "Lovelace."),
    }
    asked = [question(f"q{n}", page, "Ada Lovelace") for n, page in enumerate(pages)]
    bench.write(asked, providers)("run")
    text = bench("report", "--format", form, "-o", "-").stdout
    assert "Only one of the strict and lenient readings" in text
    assert "0–100%" in text
    assert "can go undetected" not in text
