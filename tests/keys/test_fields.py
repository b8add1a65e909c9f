from typing import Annotated, Any, Literal

import pytest
from msgspec import Meta, Struct

from fetchbench import InputError
from fetchbench.config.fields import convert
from fetchbench.wording import did_you_mean


class Limits(Struct):
    timeout: Annotated[float, Meta(gt=0)] | None = None
    count: int = 5


class Tool(Struct):
    url: str
    method: Literal["GET", "POST"] = "GET"
    browser: bool | str = True
    args: tuple[str, ...] = ()
    headers: dict[str, str] = {}
    body: Any = None
    limits: Limits | None = None


def test_lone_and_quoted_values_are_accepted():
    table = {"url": "u", "args": "-v", "headers": {"V": 2}, "limits": {"count": "3", "timeout": 1}}
    assert convert(table, Tool, "here") == Tool(
        "u", args=("-v",), headers={"V": "2"}, limits=Limits(1.0, 3)
    )


@pytest.mark.parametrize("value", [False, "/usr/bin/chromium"])
def test_a_union_keeps_the_type_that_was_written(value):
    assert convert({"url": "u", "browser": value, "body": [1.5]}, Tool, "here").browser == value


def test_every_mistake_is_listed_and_no_value_is_shown():
    table = {"method": "post", "headers": "secret", "limits": {"timeout": 0, "cuont": "secret"}}
    with pytest.raises(InputError) as raised:
        convert(table, Tool, "here")
    assert raised.value.problems == (
        'here: "method" must be one of "GET", "POST". Did you mean "POST"?',
        'here: "headers" must be a table.',
        'here: "limits.timeout" must be more than 0.',
        'here: "limits.cuont" is not a known field. Did you mean "count"?',
        'here: "url" is missing. Add it.',
    )


def test_a_distant_word_gets_no_suggestion():
    assert did_you_mean("banana", ["facts", "quote"]) == ""
