import json
import tomllib
from functools import cache

import pytest
from jsonschema import Draft7Validator

from tests.material import ROOT
from tests.workspaces import output_of

SHIPPED = {"key": "keys/*.toml", "pages": "pages/*.toml", "bench": "bench.toml"}
ENTRY = '[[question]]\nid = "a"\nquestion = "Q?"\n'


@cache
def printed(name):
    return output_of("key", "schema", name)


def schema(name):
    return json.loads(printed(name))


def errors(name, text):
    document = json.loads(json.dumps(tomllib.loads(text), default=str))  # as editors pass dates
    return [error.message for error in Draft7Validator(schema(name)).iter_errors(document)]


@pytest.mark.parametrize("name", SHIPPED)
def test_every_shipped_file_is_valid(name):
    Draft7Validator.check_schema(schema(name))
    paths = [*ROOT.glob(SHIPPED[name]), *(ROOT / "fetchbench").rglob(SHIPPED[name])]
    assert paths
    assert [error for p in paths for error in errors(name, p.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    ("name", "text", "valid"),
    [
        ("key", ENTRY + "facts = 2000", True),
        ("key", ENTRY + 'skip = "draft"', True),
        ("key", ENTRY, False),
        ("key", ENTRY + "facts = [3.10]", False),
        ("key", ENTRY + 'facts = [{ text = "a", any = ["b"] }]', False),
        ("key", ENTRY + 'facts = "a"\nsorce = "b"', False),
        ("bench", '[providers.a]\nuse = "http"\ntimeout = "${SECONDS}"', True),
        ("bench", '[providers.a]\nuse = "Exa_Search"', True),
        ("bench", '[providers.a]\nkind = "serch"', False),
        ("bench", "[run]\nconcurrency = 0", False),
    ],
)
def test_schemas_agree_with_the_loaders(name, text, valid):
    assert (not errors(name, text)) == valid


@pytest.mark.parametrize("name", SHIPPED)
def test_the_copies_are_current(name):
    copy = json.loads((ROOT / "schemas" / f"{name}.json").read_text(encoding="utf-8"))
    current = schema(name)
    for each in (copy, current) if name == "bench" else ():  # a new preset only lacks completion
        del each["properties"]["providers"]["additionalProperties"]["properties"]["use"]
    assert copy == current, "run `fetchbench key schema -o schemas`"
