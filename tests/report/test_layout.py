"""Excerpts and charts."""

from itertools import pairwise

import pytest

from fetchbench.report.excerpts import highlighted
from fetchbench.report.html.charts import curves, scatter

WORDS = "one two three four five six seven eight nine ten eleven twelve"


def shown(spans, room):
    pieces = highlighted(WORDS, [(start, end, "fact") for start, end in spans], room)
    return "".join(f"[{text}]" if kind else text for text, kind in pieces)


@pytest.mark.parametrize(
    ("spans", "room", "expected"),
    [
        ([], 12, "one two…"),
        ([(4, 7)], 100, WORDS.replace("two", "[two]")),
        ([(24, 27)], 16, "…five [six] seven…"),
        ([(56, 62), (0, 3)], 32, "[one] two… eleven [twelve]"),
        ([(0, 7), (4, 13), (8, 13)], 0, "[one two][ three]…"),
    ],
)
def test_an_excerpt_keeps_every_match(spans, room, expected):
    assert shown(spans, room) == expected


def test_only_a_provider_that_no_other_beats_is_singled_out():
    plot = scatter({"cheap": (1, 0.4), "best": (8, 0.9), "beaten": (9, 0.5)}, str)
    assert [dot.name for dot in plot.dots if dot.unbeaten] == ["cheap", "best"]


def test_amounts_far_apart_get_a_log_scale():
    plot = scatter({"a": (10, 0.5), "b": (100, 0.5), "c": (1000, 0.5)}, str)
    assert [dot.x for dot in plot.dots] == pytest.approx([0, 1 / 3, 2 / 3])


def test_nothing_is_plotted_against_one_amount():
    assert scatter({"a": (0, 0.5), "b": (0, 0.7)}, str) is None


def test_curves_that_end_together_are_named_apart():
    chart = curves({name: {1: 0.0, 2: 0.0} for name in "abcd"}, {1: "1", 2: "2"})
    heights = [curve.label.y for curve in chart.curves]
    assert max(heights) <= 1
    assert all(below - above > 0.06 for above, below in pairwise(heights))


def test_long_names_keep_the_end_that_tells_them_apart():
    chart = curves({f"a-vendor-with-tiers-{tier}": {1: 0.5} for tier in ("fast", "deep")}, {1: "1"})
    assert [c.label.text for c in chart.curves] == ["a-vendor…ers-fast", "a-vendor…ers-deep"]
