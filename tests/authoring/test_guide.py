"""Follows docs/keys.md as a newcomer would, against a loopback stand-in for its site."""

import re
import shlex

import msgspec
from click.testing import CliRunner

from fetchbench.authoring.lint import RULES
from fetchbench.cli import main
from fetchbench.model import Question
from tests.material import ROOT

GUIDE = (ROOT / "docs" / "keys.md").read_text(encoding="utf-8")


def test_every_command_gives_the_output_shown(server, tmp_path, monkeypatch):
    server.add("/pricing", "<p>Team is <b>$12</b> per seat, after a 14-day trial. Try it.</p>")
    server.add(
        "/limits",
        "<p>Each export is kept for 30&nbsp;days.</p><p>A project may run up to 4 workers.</p>",
    )
    monkeypatch.chdir(tmp_path)
    guide = GUIDE.replace("https://harbor.example", server.base)
    exits = []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", guide, re.S):
        if language == "csv":
            (tmp_path / "more.csv").write_text(block, encoding="utf-8")
        elif language == "toml":
            key = tmp_path / "keys" / "more.toml"
            edited = key.read_text(encoding="utf-8").replace('facts = ["4"]\n', block)
            key.write_text(edited, encoding="utf-8")
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M):
            program, *arguments = shlex.split(command)
            if program == "rm":
                (tmp_path / arguments[0]).unlink()
                continue
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert shown.strip() in result.stdout.replace("\\", "/"), result.output
            exits.append(result.exit_code)
    assert exits == [0, 0, 0, 0, 1, 0, 0, 0]


def test_every_field_and_rule_is_explained():
    names = [field.encode_name for field in msgspec.structs.fields(Question)]
    assert [name for name in (*names, *RULES) if f"`{name}`" not in GUIDE] == []
