"""Two published MCP servers compete on the fetch board. scripts/mcp-servers installs them."""

from pathlib import Path

import pytest

from tests.loopback import Response, Server
from tests.workspaces import question, row

PROGRAMS = Path(__file__).parents[2] / ".venv-mcp-servers" / "bin"

pytestmark = pytest.mark.skipif(
    not (PROGRAMS / "markitdown-mcp").exists(), reason="run scripts/mcp-servers first"
)


def page(*paragraphs):
    body = "".join(f"<p>{text}</p>" for text in paragraphs)
    return f"<!doctype html><html><title>Harbor</title><body><main>{body}</main></body></html>"


def test_mcp_server_fetch_and_markitdown(bench, server, tmp_path):
    filler = ["Harbor moves containers between ports, in all weathers."] * 120
    server.add("/robots.txt", Response(b"User-agent: *\nDisallow: /private\n"))
    questions = [
        question("markup", server.add("/a", page("Set <b>max_batch_size</b>.")), "max_batch_size"),
        question("long", server.add("/b", page(*filler, "The trial is 14 days.")), "14 days"),
        question("robots", server.add("/private", page("Team costs $12 a seat.")), "$12"),
    ]
    with Server() as proxy:
        env = {
            "PATH": str(tmp_path),  # if it finds Node, mcp-server-fetch runs `npm install`
            "ORT_DISABLE_TELEMETRY": "1",  # markitdown loads onnxruntime
            **dict.fromkeys(("http_proxy", "https_proxy"), proxy.base),
            "no_proxy": "127.0.0.1",
        }
        fetch = {"command": [str(PROGRAMS / "mcp-server-fetch"), "--allow-private-ips"]}
        fetch |= {"tool": "fetch", "arguments": {"url": "{url}"}}
        markitdown = {"command": [str(PROGRAMS / "markitdown-mcp")]}
        markitdown |= {"tool": "convert_to_markdown", "arguments": {"uri": "{url}"}}
        common = {"kind": "fetch", "env": env}
        bench.write(questions, {"fetch": common | fetch, "markitdown": common | markitdown})
        document = bench.json("run")
    assert not proxy.requests
    # Out of the box, mcp-server-fetch stops at 5,000 characters and obeys robots.txt.
    rows = [row(document, name, "fetch") for name in ("fetch", "markitdown")]
    assert [(r["answered"], r["scores"]["full"]) for r in rows] == [(2, 1 / 3), (3, 1)]
