"""`export --public` and `audit`: totals that anyone can regrade, with the key kept private."""

import json

import pytest

from tests.over_time.test_bundles import members, repack
from tests.workspaces import (
    Bench,
    fetch_provider,
    question,
    results,
    search_provider,
    unpacked,
    unwrapped,
)


@pytest.fixture
def made(bench, server, tmp_path):
    """Three public and five private questions. All that is private has "hush" in it."""
    names = [f"open{n}" for n in range(3)] + [f"hush{n}" for n in range(5)]
    sources = {
        n: server.add(f"/{n}", f"<p>It is {n}-value.</p>" + "<p>More.</p>" * 500) for n in names
    }
    questions = [
        question(n, sources[n], f"{n}-value", public="open" in n, tags=[n], **{"class": n})
        for n in names
    ]
    questions.append(question("hush-shared", sources["open0"], "More"))
    questions.append(question("hush-rotten", sources["hush0"], "hush-gone"))

    def search(knows):
        def reply(request):
            name = request.json["query"].split()[-1].rstrip("?")
            found = name in sources and name[-1] in knows
            return results(
                *[{"url": f"{sources[name]}?via=search", "text": f"{name}-value"}] if found else []
            )

        return search_provider(server.add(f"/search{knows}", reply), price=0.01)

    fetch = server.add("/fetch", lambda request: {"text": request.json["url"][-5:] + "-value"})
    bench.providers = {"a": search("0123"), "b": search("04"), "f": fetch_provider(fetch)}
    bench.questions, bench.later = questions, search("1")
    bench.mirrors = {sources["hush4"]: sources["hush4"]}
    bench.write(questions, bench.providers, mirrors=bench.mirrors)("run")
    bench("export", "-o", tmp_path / "full.zip")
    bench("export", "--public", "-o", tmp_path / "public.zip")
    return Bench(tmp_path)


def test_it_gives_the_full_totals_and_says_what_is_on_trust(made):
    public, full = made.json("grade", "public.zip"), made.json("grade", "full.zip")
    for board, rows in full["boards"].items():
        # A note that quotes a setting is not for the public.
        assert public["boards"][board] == [row | {"on_trust": 6, "notes": []} for row in rows]
    for name in ("pairs", "rankings", "signature"):
        assert public[name] == full[name]
    assert "on trust" in unwrapped(made("grade", "public.zip").stdout)
    assert "«open0-value»" in made("explain", "public.zip", "open0").stdout
    for form in ("html", "csv", "json"):
        assert "open1" in made("report", "public.zip", "--format", form, "-o", "-").stdout


def test_nothing_private_is_in_it(made, bench):
    files = members(made.root / "public.zip")
    stored = b"".join(unpacked(name, data) for name, data in files.items())
    salt = json.loads(members(made.root / "full.zip")["run.json"])["salt"]
    assert b"open0-value" in stored
    assert b"hush" not in stored
    assert salt.encode() not in stored
    assert len(set(json.loads(files["commitments.json"]))) == 6


def test_the_audit_passes_even_after_the_run_has_grown(made, bench):
    assert "3 public, 6 private" in unwrapped(made("audit", "public.zip", "full.zip").stdout)
    bench.write(bench.questions, bench.providers | {"c": bench.later}, mirrors=bench.mirrors)
    bench("run", "--resume", "latest", "-p", "c")
    assert bench.json("audit", made.root / "public.zip", "latest")["matches"]
    assert "public edition" in made("audit", "full.zip", "public.zip", exit=2).stderr


def test_numbers_that_cannot_be_are_refused(made):
    files = members(made.root / "public.zip")
    for old, new in [
        (b'"full":1.0', b'"full":7'),
        (b'"provider":"f"', b'"provider":"other"'),
        (b'"unreadable_pages":0', b'"unreadable_pages":"x"'),
    ]:
        forged = {"withheld.json": files["withheld.json"].replace(old, new)}
        repack(made.root / "public.zip", files | forged, rehash=True)
        said = unwrapped(made("grade", "public.zip", exit=2).stderr)
        assert "withheld scores are not valid" in said


def test_the_audit_finds_a_forged_score(made):
    files = members(made.root / "public.zip")
    forged = files["withheld.json"].replace(b'"fact@5":0.0', b'"fact@5":1.0', 1)
    repack(made.root / "public.zip", files | {"withheld.json": forged}, rehash=True)
    assert "taken on trust are not those" in made("audit", "public.zip", "full.zip", exit=1).stderr


def test_the_audit_finds_another_key_or_another_run(made, bench):
    bench.questions[4]["facts"] = ["It is"]
    bench.write(bench.questions, bench.providers, mirrors=bench.mirrors)
    bench("export", "--key", bench.root / "keys", "-o", made.root / "full.zip")
    assert "not as committed: hush1." in made("audit", "public.zip", "full.zip", exit=1).stderr
    bench("run")
    assert (
        "the full bundle is run"
        in bench("audit", made.root / "public.zip", "latest", exit=1).stderr
    )
