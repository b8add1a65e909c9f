import gc
import hashlib
import json
import os
import shutil
import sys
import tempfile
import zipfile

import pytest

from tests.workspaces import Bench, question, results, row, search_provider


@pytest.fixture
def folder(weeks):
    return weeks.folder(weeks.run(mine=range(6)))


@pytest.fixture
def bundle(bench, folder, tmp_path):
    bench("export", "-o", tmp_path / "run.zip")
    return tmp_path / "run.zip"


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """An empty folder, with a temporary folder of its own."""
    for name in ("elsewhere", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return Bench(tmp_path / "elsewhere")


def members(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}


def repack(bundle, files, *, rehash=False, compression=zipfile.ZIP_DEFLATED):
    if rehash:
        listed = {name: data for name, data in files.items() if name != "SHA256SUMS"}
        sums = [f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in listed.items()]
        files = listed | {"SHA256SUMS": "".join(sums)}
    with zipfile.ZipFile(bundle, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def test_it_regrades_elsewhere_to_the_same_bytes(bench, bundle, elsewhere, server, tmp_path):
    expected, requests = bench("grade", "--json").stdout, len(server.requests)
    shutil.rmtree(bench.root)
    shutil.unpack_archive(bundle, tmp_path / "unpacked")
    for form in (bundle, tmp_path / "unpacked", next((tmp_path / "unpacked").iterdir())):
        assert elsewhere("grade", form, "--json").stdout == expected
        assert "100 credits" in elsewhere("explain", form, "q0").stdout
    gc.collect()
    assert len(server.requests) == requests
    assert [*elsewhere.root.iterdir(), *(tmp_path / "temporary").iterdir()] == []


def test_reviews_travel_with_it(bench, folder, elsewhere):
    review = b'{"answer":"0","question":"q0","verdict":"wrong","at":"2026-11-07T18:00:00Z"}\n'
    (folder / "reviews.jsonl").write_bytes(review)
    bundle = bench.json("export")["bundle"]
    assert members(bundle)["reviews.jsonl"] == review
    repack(bundle, members(bundle) | {"reviews.jsonl": review.replace(b"wrong", b"correct")})
    assert "reviews.jsonl does not match" in elsewhere("grade", bundle, exit=2).stderr


def test_it_depends_on_the_run_alone(bench, folder, bundle):
    (folder / "notes.txt").write_text("private", encoding="utf-8")
    os.utime(folder / "run.json", (0, 10**9))
    again = bench.json("export")
    assert again["bundle"] == str(bench.root / f"{folder.name}.zip")
    assert again["sha256"] == hashlib.sha256(bundle.read_bytes()).hexdigest()
    assert bench.json("export", bundle)["sha256"] == again["sha256"]


def test_every_kind_of_damage_is_noticed(bundle, elsewhere):
    files, whole = members(bundle), bundle.read_bytes()
    blob = next(name for name in files if name.startswith("blobs/"))
    cut = b"".join(files["records.jsonl"].splitlines(keepends=True)[:-1])
    without_blob = {name: data for name, data in files.items() if name != blob}
    for changed, rehash, message in [
        (files | {"records.jsonl": cut}, False, "records.jsonl does not match its hash"),
        (files | {blob: b"other"}, False, f"{blob} does not match its hash"),
        (files | {blob: b"other"}, True, f"{blob} does not match its hash"),
        (without_blob, False, f"{blob} is missing"),
        (without_blob, True, f"does not list {blob}"),
        (files | {"reviews.jsonl": b""}, False, "does not list reviews.jsonl"),
        ({"run.json": files["run.json"]}, False, "must hold one run"),
    ]:
        repack(bundle, changed, rehash=rehash)
        said = elsewhere("grade", bundle, exit=2).stderr
        assert message in said
        assert str(bundle) in said
    bundle.write_bytes(whole[:-30])
    assert "not a whole zip file" in elsewhere("grade", bundle, exit=2).stderr


def test_damage_to_a_run_in_its_folder_is_noticed(bench, folder):
    assert not any("closing record" in warning for warning in bench.json("grade")["warnings"])
    records = folder / "records.jsonl"
    records.write_bytes(b"".join(records.read_bytes().splitlines(keepends=True)[:-1]))
    assert "no closing record" in bench.json("grade")["warnings"][0]
    assert "no closing record" in bench("export").stderr
    for path in (next((folder / "blobs").iterdir()), records.with_name("run.json")):
        path.unlink()
        assert path.name in bench("grade", exit=2).stderr


def test_a_member_cannot_choose_where_it_is_written(bundle, elsewhere, tmp_path):
    strays = {"../../stray": b"x", f"{tmp_path}/stray": b"x", "blobs/../../stray": b"x"}
    files = members(bundle)
    repack(bundle, files | strays)
    elsewhere("grade", bundle)
    repack(bundle, files | strays, rehash=True)
    assert "is not the hash of a run's file" in elsewhere("grade", bundle, exit=2).stderr
    assert list(tmp_path.rglob("stray")) == []


@pytest.mark.parametrize("name", ["records.jsonl", "blobs", "report.html"])
def test_no_link_is_followed(bench, folder, bundle, tmp_path, name):
    shutil.unpack_archive(bundle, tmp_path / "unpacked")
    for run in (tmp_path / "unpacked" / folder.name, folder):
        outside = tmp_path / f"outside-{run.parent.name}"
        if (run / name).exists():
            (run / name).rename(outside)
        (run / name).symlink_to(outside)
        assert f"{name}, which is a link" in bench("grade", run, exit=2).stderr


def test_a_bundle_is_never_resumed(bench, folder, bundle, server, tmp_path):
    shutil.unpack_archive(bundle, tmp_path / "unpacked")
    requests = len(server.requests)
    for form in (bundle, tmp_path / "unpacked"):
        assert "is a bundle" in bench("run", "--resume", form, exit=2).stderr
    assert len(server.requests) == requests


def test_a_small_file_cannot_unpack_to_a_huge_one(bundle, elsewhere):
    files = members(bundle)
    repack(bundle, files | {f"blobs/{'0' * 64}": bytes(70 * 2**20)})
    assert "would unpack to 70 MB" in elsewhere("grade", bundle, exit=2).stderr
    repack(bundle, files, compression=zipfile.ZIP_BZIP2)
    assert "other than deflate" in elsewhere("grade", bundle, exit=2).stderr


def test_an_honest_reply_that_shrinks_like_a_bomb_still_travels(bench, weeks, monkeypatch):
    monkeypatch.setattr("fetchbench.store.bundle._ALLOWANCE", 2**16)
    weeks.run(mine=results("100 credits") | {"padding": " " * 2**20})
    assert bench.json("grade", bench.json("export")["bundle"]) == bench.json("grade")


@pytest.mark.parametrize("path", [" | ".join(["[@, @][]"] * 40), "join(text, results[*].text)"])
def test_a_mapping_cannot_multiply_a_reply(bundle, elsewhere, path):
    manifest = json.loads(members(bundle)["run.json"])
    manifest["settings"]["providers"]["mine"]["results"] = path
    repack(bundle, {"run.json": json.dumps(manifest).encode(), "records.jsonl": b""}, rehash=True)
    assert '"results" of mine is not a JMESPath' in elsewhere("grade", bundle, exit=2).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the ceiling")
def test_memory_has_a_ceiling_for_as_long_as_the_command_runs(bench, bundle, monkeypatch):
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    monkeypatch.setattr("fetchbench.api.results.grade", lambda *_, **__: bytes(5 * 2**30))
    assert "Out of memory" in bench("grade", bundle, exit=2).stderr
    assert resource.getrlimit(resource.RLIMIT_DATA) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"kind": "search"', b'"kind": "search", "price": 1e308', "too high to add up"),
        (b'Z",\n "rules"', b'",\n "rules"', "no time zone"),
    ],
)
def test_sound_hashes_do_not_make_a_sound_run(bundle, elsewhere, old, new, message):
    manifest = members(bundle)["run.json"].replace(old, new)
    repack(bundle, {"run.json": manifest, "records.jsonl": b""}, rehash=True)
    assert message in elsewhere("grade", bundle, exit=2).stderr


def test_export_overwrites_nothing_but_a_zip(bench, folder):
    assert "is no zip file" in bench("export", "-o", bench.root / "bench.toml", exit=2).stderr


def test_a_corrected_key_travels_in_the_bundle(bench, server, tmp_path, elsewhere):
    source = server.add("/source", "<p>alpha or bravo</p>")
    provider = search_provider(server.add("/s", results("bravo")))
    bench.write([question("q", source, "alpha")], {"p": provider})("run")
    bench.save("keys/key.toml", {"question": [question("q", source, {"any": ["alpha", "bravo"]})]})
    bench("export", "--key", bench.root / "keys", "-o", tmp_path / "run.zip")
    regraded = elsewhere.json("grade", tmp_path / "run.zip")
    assert regraded == bench.json("grade", "--key", bench.root / "keys")
    assert (
        row(bench.json("grade"), "p")["scores"]["full"],
        row(regraded, "p")["scores"]["full"],
    ) == (0, 1)
    assert "«bravo»" in elsewhere("explain", tmp_path / "run.zip", "q").stdout


def test_a_large_bundle_holds_result_pages_as_text(bench, server, monkeypatch, elsewhere):
    page = server.add("/page", f"<script>{'padding ' * 1000}</script><p>alpha</p>")
    provider = search_provider(server.add("/s", results({"url": page, "text": ""})))
    graded = bench.write(
        [question("q", server.add("/source", "alpha"), "alpha")], {"p": provider}
    ).json("run")
    assert bench.json("export")["raw_pages_left_out"] == 0
    monkeypatch.setattr("fetchbench.store.export.LARGEST_WITH_RAW_PAGES", 0)
    assert bench.json("export", "--whole")["raw_pages_left_out"] == 0
    made = bench.json("export")
    assert made["raw_pages_left_out"] == 1
    assert not any(name.endswith(".zst") for name in members(made["bundle"]))
    assert elsewhere.json("grade", made["bundle"]) == graded
    assert row(graded, "p")["scores"]["top1"] == 1


def test_a_renamed_run_keeps_its_place_and_its_id(bench, weeks):
    old = weeks.run(mine=range(6))
    new = weeks.run(mine=range(3))
    weeks.folder(old).rename(bench.root / "snapshots/baseline")
    assert bench.json("grade")["run"] == new["run"]
    assert bench.json("grade", "previous") == bench.json("grade", "baseline") == old
    assert bench.json("grade", old["run"]) == old
