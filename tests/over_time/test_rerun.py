"""`init --from`: a run as a workspace, with whatever a stranger could abuse switched off."""

import re
import tomllib

import pytest

import fetchbench
from fetchbench.record.planning import new_manifest
from fetchbench.store.writer import create_run
from tests.workspaces import Bench, question, results, row, search_provider, shipped_presets

EXA = search_provider("https://api.exa.ai/search")
LANE = {"api": "chat", "base_url": "http://127.0.0.1:1/v1", "model": "m"}


def copied(bench, tmp_path, providers, **settings):
    """With no call made."""
    bench.write([question("q", "https://a.example/", "1")], providers, **settings)
    create_run(
        bench.root, new_manifest(fetchbench.load_workspace(bench.root), (), unverified=False)
    )
    made = fetchbench.workspace_from_run(bench.json("export")["bundle"], tmp_path / "again")
    return made["switched_off"], fetchbench.load_workspace(tmp_path / "again").settings


def test_a_rival_runs_it_again(bench, server, tmp_path):
    source = server.add("/source", '<p>alpha, and "bravo"</p>')
    questions = [question("a", source, "alpha"), question("b", source, {"any": ["bravo", "b\\c"]})]
    first = bench.write(questions, {"p": search_provider(server.add("/s", results("alpha")))}).json(
        "run"
    )
    Bench(tmp_path)("init", "again", "--from", bench.json("export")["bundle"])
    second = Bench(tmp_path / "again").json("run")
    assert second["signature"] == first["signature"]
    assert row(second, "p")["scores"] == row(first, "p")["scores"]
    assert "already holds" in bench("init", "--from", "latest", exit=2).stderr


@pytest.mark.parametrize(
    ("table", "why"),
    [
        ({"use": "exa-search", "count": 3}, None),
        (EXA | {"headers": {"x-api-key": "${MINE}"}}, None),
        ({"kind": "answer", "command": ["tool", "{query}\n[providers.x]"]}, "runs a command"),
        ({"use": "markitdown-fetch"}, "runs a command"),
        ({"kind": "search", "function": "os:system"}, "runs a Python function"),
        ({"use": "fts5-search", "folders": {"https://a.example/": "/"}}, "reads files"),
        ({"use": "exa-search", "base_url": "https://a.example"}, "EXA_API_KEY} to a host"),
        (search_provider("https://api.exa.ai.a.example/?k=${K}"), "K} to a host"),
        (search_provider("https://api.exa.ai@a.example/?k=${K}"), "K} to a host"),
        (LANE | {"search": "none", "api_key": "${K}"}, "K} to a host"),
        ({"use": "exa-fetch", "body": {"also": "https://a.example/${K}"}}, '"also" holds a var'),
    ],
)
def test_what_is_switched_off(bench, tmp_path, table, why):
    off, settings = copied(bench, tmp_path, {"p": table})
    if why is None:
        assert not off
        assert settings == fetchbench.load_workspace(bench.root).settings
    else:
        assert why in off["providers.p"]
        assert not settings.providers


def test_what_relies_on_it_is_switched_off_too_and_all_can_be_switched_on(bench, tmp_path):
    providers = {
        "tool": {"kind": "search", "command": ["t", "{query}"]},
        "lane": LANE | {"search": "tool"},
    }
    run = {"browser": "/bin/sh", "allow_private": True, "baseline": "tool", "per_host": 2}
    off, settings = copied(bench, tmp_path, providers, run=run)
    names = {"providers.tool", "providers.lane", "run.browser", "run.allow_private", "run.baseline"}
    assert off.keys() == names
    assert (settings.run.browser, settings.run.allow_private, settings.run.per_host) == (
        True,
        False,
        2,
    )
    text = (tmp_path / "again/bench.toml").read_text(encoding="utf-8")
    switched_on = tomllib.loads(re.sub(r"(?m)^# (?!Switched|The settings)", "", text))
    assert (switched_on["run"], list(switched_on["providers"])) == (run, ["tool", "lane"])


def test_every_preset_that_runs_no_command_comes_back_as_it_was(bench, tmp_path):
    providers = {
        f"{preset['name']}-{profile['name']}": {"use": preset["name"], "profile": profile["name"]}
        for preset in shipped_presets()
        for profile in preset["profiles"]
        if preset["kind"] != "agent" and preset["name"] != "fts5-search"
    }
    off, settings = copied(bench, tmp_path, providers)
    assert set(off.values()) == {"it runs a command"}
    before = fetchbench.load_workspace(bench.root).settings.providers
    assert settings.providers == {n: s for n, s in before.items() if f"providers.{n}" not in off}
