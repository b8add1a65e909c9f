"""`fetchbench match`, and the reasons that it gives for a miss."""

import json

import pytest
from click.testing import CliRunner

from fetchbench.cli import main


def run(*arguments, text=None, **options):
    return CliRunner().invoke(main, ["match", *arguments], input=text, **options)


def test_a_match_is_shown_in_its_context(tmp_path):
    page = tmp_path / "pricing.html"
    page.write_bytes("<html><p>Café plan: <b>USD 12.00</b> a seat</p>".encode("cp1252"))
    result = run("$12", str(page))
    assert result.exit_code == 0
    assert result.output == "Found once.\n  Café plan: «USD 12.00» a seat\n"


@pytest.mark.parametrize(
    ("arguments", "text", "shown", "reason"),
    [
        (["15"], "It seats 150.", "«15»0", "part of a longer number"),
        (["Java"], "In JavaScript.", "«Java»Script", "part of a longer word"),
        (["--", "--force"], "--force-with-lease", "«--force»-with", "part of a longer flag"),
        (["100 MB/s"], "At 100 Mb/s.", "«100 Mb/s»", "the case differs"),
        (["15 days"], "| 15 | days |", "«15 | days»", "spans two blocks"),
        (["3.11"], "See [it](/3.11/).", "«3.11»", "only in markup"),
        (["30 days"], "For 60 days.", "0 days»", "the value differs"),
        (["$5", "--near", "Team"], "Solo is $5.", "«$5»", "'Team' must be within 200"),
        (["zebra"], "Solo is $5.", "Not found.", "Nothing in the text is like it"),
    ],
)
def test_a_miss_says_why(arguments, text, shown, reason):
    result = run(*arguments, text=text)
    assert result.exit_code == 1
    assert shown in result.output
    assert reason in result.output


def test_json_gives_offsets():
    result = run("--regex", r"\d+ GB", "--json", text="Get **5 GB** free")
    matches = [{"start": 6, "end": 10, "text": "5 GB"}]
    assert json.loads(result.output) == {"found": True, "matches": matches, "nearest": None}


def test_a_text_cannot_drive_the_terminal():
    result = run("$5", text="\x1b]0;title\x07 $5 \x9b2J", color=True)
    assert "$5" in result.output
    assert not any(escape in result.output for escape in ("\x1b]", "\x07", "\x9b"))


@pytest.mark.parametrize(
    ("arguments", "text", "complaint"),
    [([" "], "a", "is empty"), (["--regex", "(?=a)"], "a", "RE2"), (["a"], "", "holds no text")],
)
def test_bad_input_is_explained(arguments, text, complaint):
    result = run(*arguments, text=text)
    assert result.exit_code == 2
    assert complaint in result.stderr


def test_a_miss_shows_the_lenient_reading():
    result = run("Richard Nixon", text="It was Nixon.")
    assert result.exit_code == 1
    assert result.output.endswith("The lenient reading finds it.\n  It was «Nixon».\n")
    document = json.loads(run("Richard Nixon", "--json", text="It was Nixon.").output)
    assert document["lenient"] == {"start": 7, "end": 12, "text": "Nixon"}
