"""The table of wire contracts, and one call to a provider: on loopback, or as it was stored."""

import asyncio
import re
import tomllib
from pathlib import Path

from fetchbench.config.secrets import Secrets
from fetchbench.net.client import Client
from fetchbench.providers.call import Services, Task, Wire
from fetchbench.providers.http.call import HttpProvider
from fetchbench.providers.read import read_reply
from fetchbench.store.blobs import Blob
from fetchbench.store.records import Exchange
from fetchbench.text import extract
from fetchbench.workspace.settings import load_spec
from tests.loopback import Response

KEY = "practice-key/0123456789"
URL = "https://harbor.example/plans"
TEXT = "Pro costs $20."
ACCOUNT = {
    "WEB_UNLOCKER_ZONE": "unlocker",
    "CLOUDFLARE_ACCOUNT_ID": "acct",
    "OXYLABS_USERNAME": "me",
}
TASK = Task(query="q", url=URL, library="quill", repo="harbor/quill")


def _read(path):
    text = path.read_text(encoding="utf-8")
    return tomllib.loads(re.sub(r"(?<!Target )\bURL\b", URL, text).replace("TEXT", TEXT))


CONTRACTS = {
    name: contract
    for path in sorted((Path(__file__).parent / "contracts").glob("*.toml"))
    for name, contract in _read(path).items()
}


def response(status, body, headers=None):
    kind = "application/json" if body.startswith(("{", "[")) else "text/plain"
    return Response(body.encode(), status, {"content-type": kind} | (headers or {}))


def variables_for(name):
    return ACCOUNT | dict.fromkeys(CONTRACTS[name].get("key", [])[:1], KEY)


def spec_of(settings, variables=None):
    secrets = Secrets(variables or {})
    return load_spec("it", settings, secrets, "bench.toml").with_secrets(secrets)


def call(spec, task=TASK):
    async def exchanges():
        client = Client()
        wire = Wire(client, asyncio.get_running_loop().time() + 30, 2**20)
        await HttpProvider(spec, Services(None, None, {})).call(task, wire)
        await client.aclose()
        return wire.exchanges

    return read_reply(spec, asyncio.run(exchanges()), {})


def read_stored(settings, *bodies, **fields):
    """What grading makes of a call whose exchanges have these bodies and fields."""
    return read_reply(spec_of(settings), [Exchange(body=Blob(b), **fields) for b in bodies], {})


def call_preset(server, name, reply, task=TASK, **settings):
    server.routes["*"] = reply
    settings = {"use": name, "base_url": server.base} | settings
    return call(spec_of(settings, variables_for(name)), task)


def text_of(reply):
    if reply.document:
        return extract(reply.document.body, reply.document.content_type).text.strip()
    return "|".join(result.text for result in reply.results)
