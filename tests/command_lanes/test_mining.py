import pytest

from fetchbench import load_workspace
from tests.command_lanes import events as e

A, B, C = (f"https://{host}.example/page" for host in "abc")


@pytest.fixture
def mine(bench, tmp_path):
    bench.write()

    def run(*transcripts, options=()):
        paths = [tmp_path / f"{number}.jsonl" for number in range(len(transcripts))]
        for path, events in zip(paths, transcripts, strict=True):
            path.write_text(e.lines(*events), encoding="utf-8")
        return bench.json("key", "mine", *paths, *options)

    return run


def test_drafts_from_three_formats(bench, mine):
    stream = [
        e.web_search("Harbor team plan price", A, B),
        e.web_search("quill retry default", C),
        e.web_fetch(A, "Forbidden", 403),
        e.web_fetch(B, "Team is $12."),
        e.call("mcp__chat__search_messages", {"query": "salary bands"}, "Private"),
    ]
    session = e.saved(
        e.exa_search("price of Harbor's team plans, monthly?", (A, "")),
        e.web_fetch(B, "x"),
        e.web_fetch(A, "y"),
    )
    codex = e.codex(e.item("web_search", query="lanterndb port"), answer="")
    document = mine(stream, session, codex)
    price, retry, port = load_workspace(bench.root).questions
    assert (price.id, price.question) == ("harbor-team-plan-price", "Harbor team plan price")
    assert (price.source, price.facts, retry.source) == ((B,), (), ())
    assert price.note.startswith("Searched 2 times") and price.note.endswith(f"fetched: {A}")
    assert (port.question, document["searches"]) == ("lanterndb port", 4)
    assert {q["verdict"] for q in bench.json("verify")["questions"]} == {"skipped"}

    path = bench.root / "keys" / "mined.toml"
    reworded = path.read_text("utf-8").replace('= "lanterndb port"', '= "Where does it listen?"')
    path.write_text(reworded, "utf-8")
    assert mine(stream, session, codex)["already_in_key"] == 3
    assert path.read_text("utf-8") == reworded


@pytest.mark.parametrize(
    ("first", "second", "drafts"),
    [
        ("nix flake lock update semantics", "Nix lock update semantics (flakes)", 1),
        ("python 3.11 end of life date", "python 3.12 end of life date", 2),
        ("nix issue status merged fix", "nix issue 7730 status merged fix", 2),
        (
            "postgres max connections default value docs",
            "mysql max connections default value docs",
            2,
        ),
        ("c++ default integer width", "c# default integer width", 2),
        ("quill retries failed uploads", "quill not retries failed uploads", 2),
        ("harbor price", "harbor price history outage report", 2),
    ],
)
def test_near_duplicates(mine, first, second, drafts):
    assert len(mine([e.web_search(first), e.web_search(second)])["drafts"]) == drafts


SECRET = "Zq8fK2mW" * 3


@pytest.mark.parametrize(
    ("query", "flags"),
    [
        (f"401 with sk-ant-api03-{SECRET}", ["a secret (masked)"]),
        (f"why is Authorization: Bearer {SECRET} refused", ["a secret (masked)"]),
        (f"connect postgres://app:{SECRET}@db/main", ["a secret (masked)"]),
        (f"login fails password={SECRET}", ["a secret (masked)"]),
        ("who is pat@corp.example", ["an email address"]),
        ("whose number is +44 20 7946 0000", ["a phone number"]),
        ("ENOENT /Users/pat/app", ["a home folder"]),
        ("timeout at build.internal", ["a private host"]),
        ("react@18.2.0 sk-learn token: expired on 2026-11-07 CVE-2024-12345", []),
    ],
)
def test_secrets_are_masked_and_details_flagged(bench, mine, query, flags):
    (draft,) = mine([e.web_search(query)])["drafts"]
    assert draft["flags"] == flags
    assert "pat" not in draft["question"]["id"]
    assert SECRET.lower() not in (bench.root / "keys" / "mined.toml").read_text("utf-8").lower()


def test_a_signed_url_is_no_source(mine):
    (draft,) = mine([e.web_search("report"), e.web_fetch(f"{A}?sig={SECRET}", "x")])["drafts"]
    assert (draft["pages"], "source" in draft["question"]) == ([f"{A}?sig=[secret]"], False)


def test_a_dry_run_and_wrong_files_write_nothing(bench, mine):
    searches = [e.web_search("one thing"), e.web_search("another matter")]
    assert len(mine(searches, [], options=["--dry-run", "--limit", 1])["drafts"]) == 1
    for name, message in (("bench.toml", "no transcript"), ("keys", "folder"), ("x", "no such")):
        assert message in bench("key", "mine", bench.root / name, exit=2).stderr
    assert not (bench.root / "keys" / "mined.toml").exists()
