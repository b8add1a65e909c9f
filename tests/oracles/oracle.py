"""Putting the same call through a vendor's SDK and through our preset."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

import pytest

from tests.presets.contract import CONTRACTS, call_preset, response

STRICT = {"max_retries": 0, "_strict_response_validation": True}


@dataclass
class Oracle:
    """`ask(sdk, base_url, **options)` makes the call, and gives what the SDK read of the reply.

    `profiles` holds each profile's options in the SDK's own words. Every difference between the
    two requests is listed: `sdk_adds` and `we_add` name options, and `paths` is (theirs, ours).
    """

    preset: str
    module: str
    ask: Callable
    profiles: dict = field(default_factory=lambda: {"default": {}})
    sdk_adds: tuple = ()
    we_add: tuple = ()
    paths: tuple = ()


def each_profile(oracles):
    cases = [pytest.param(o, p, id=f"{o.preset}:{p}") for o in oracles for p in o.profiles]
    return pytest.mark.parametrize(("oracle", "profile"), cases)


def read_by_sdk_once_requests_agree(server, oracle, profile):
    sdk = pytest.importorskip(oracle.module, reason="run scripts/oracles")
    contract = CONTRACTS[oracle.preset]
    call_preset(server, oracle.preset, response(200, contract["good"]), profile=profile)
    read = oracle.ask(sdk, server.base, **oracle.profiles[profile])
    ours, theirs = server.requests
    assert ours.method == theirs.method
    assert (theirs.path, ours.path) == (oracle.paths or (ours.path, ours.path))
    assert _options(ours, oracle.we_add) == _options(theirs, oracle.sdk_adds)
    for header in contract["key"][1:]:
        name = header.partition(":")[0]
        assert ours.headers[name] == theirs.headers[name]
    return read


def _options(request, apart):
    query = {name: value.lower() for name, value in request.params.items()}  # True or true
    options = dict(_leaves(json.loads(request.body or "{}"))) | query
    return {name: value for name, value in options.items() if not name.startswith(apart)}


def _leaves(table, prefix=""):
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value
