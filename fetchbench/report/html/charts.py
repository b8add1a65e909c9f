"""Laying out charts. Every coordinate is a share of the plot, from its top left corner."""

from collections.abc import Callable, Mapping, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from fetchbench.report.numbers import percent

# A label's size, as a share of the smallest plot that the stylesheet allows.
_LETTER_WIDTH, _LINE_HEIGHT = 0.026, 0.065
_TALL_LINE_HEIGHT, _MOST_DOTS_IF_SHORT = 0.04, 6
_LONGEST_LABEL = 18
_SIDES = {"start": 0.0, "end": 1.0}  # how much of a label lies to the left of its anchor
_CLEARANCE = 0.035


class Tick(NamedTuple):
    at: float
    label: str


class Label(NamedTuple):
    text: str
    x: float
    y: float
    anchor: str


class Dot(NamedTuple):
    name: str
    reading: str  # its values, in words
    x: float
    y: float
    label: Label | None  # where there is no room, the name shows on hovering
    unbeaten: bool  # no other is as good on both axes and better on one


class Scatter(NamedTuple):
    ticks: list[Tick]
    dots: list[Dot]
    is_tall: bool


class Curve(NamedTuple):
    name: str
    points: list[tuple[float, float]]
    label: Label


class Curves(NamedTuple):
    ticks: list[Tick]
    curves: list[Curve]


_Box = tuple[float, float, float]  # left, right, and the height of its middle


def scatter(
    values: Mapping[str, tuple[float, float]], written: Callable[[float], str]
) -> Scatter | None:
    """A value is an amount to keep low and a share to keep high. None if the amounts are alike."""
    amounts = {amount for amount, _ in values.values()}
    if len(amounts) < 2:
        return None
    ticks, place = _scale(min(amounts), max(amounts))
    spots = {name: (place(amount), 1 - score) for name, (amount, score) in values.items()}
    taken = [(x - 0.02, x + 0.02, y) for x, y in spots.values()]
    line = _TALL_LINE_HEIGHT if len(spots) > _MOST_DOTS_IF_SHORT else _LINE_HEIGHT
    dots = [
        Dot(
            name=name,
            reading=f"{percent(values[name][1])} at {written(values[name][0])}",
            x=x,
            y=y,
            label=_label_near(_shortened(name), x, y, line, taken),
            unbeaten=not any(a <= x and b <= y and (a, b) != (x, y) for a, b in spots.values()),
        )
        for name, (x, y) in spots.items()
    ]
    return Scatter([Tick(place(tick), written(tick)) for tick in ticks], dots, line < _LINE_HEIGHT)


def _scale(low: float, high: float) -> tuple[list[float], Callable[[float], float]]:
    """From zero, unless the values span so much that only powers of ten can part them."""
    if low > 0 and high > 30 * low:
        first, last = floor(log10(low)), floor(log10(high)) + 1
        powers = range(first, last + 1, ceil((last - first) / 4))
        return [10.0**power for power in powers], lambda x: (log10(x) - first) / (last - first)
    unit = 10.0 ** floor(log10(high / 4))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size * 4 >= high)
    end = high * 1.1
    return [step * n for n in range(int(end / step) + 1)], lambda x: x / end


def _label_near(text: str, x: float, y: float, line: float, taken: list[_Box]) -> Label | None:
    """Beside its dot if there is room, or else on a free line nearby. Adds to `taken`."""
    width = len(text) * _LETTER_WIDTH
    for lines in sorted(range(-5, 6), key=abs):
        for anchor, side in _SIDES.items():
            label = Label(text, x + _CLEARANCE * (1 - 2 * side), y + lines * line, anchor)
            left = label.x - side * width
            box = left, left + width, label.y
            is_inside = left >= 0 and left + width <= 1.04 and -line <= label.y <= 1
            if is_inside and not any(_overlap(box, other, line) for other in taken):
                taken.append(box)
                return label
    return None


def _overlap(a: _Box, b: _Box, line: float) -> bool:
    return a[0] < b[1] and b[0] < a[1] and abs(a[2] - b[2]) < 0.9 * line


def curves(series: Mapping[str, Mapping[int, float | None]], steps: Mapping[int, str]) -> Curves:
    """Shares over evenly spaced steps, each curve named in the right margin."""
    places = {step: n / max(1, len(steps) - 1) for n, step in enumerate(steps)}
    lines = {
        name: points
        for name, values in series.items()
        if (points := [(x, 1 - v) for s, x in places.items() if (v := values.get(s)) is not None])
    }
    order = sorted(lines, key=lambda name: lines[name][-1][1])
    heights = dict(zip(order, _spread([lines[name][-1][1] for name in order]), strict=True))
    return Curves(
        [Tick(places[step], label) for step, label in steps.items()],
        [
            Curve(name, points, Label(_shortened(name), 1.04, heights[name], "start"))
            for name, points in lines.items()
        ],
    )


def _spread(heights: Sequence[float]) -> list[float]:
    """Push sorted heights down until they are a line apart, then back up into the plot."""
    line, spread = min(_LINE_HEIGHT, 1 / max(1, len(heights))), list(heights)
    for n in range(1, len(spread)):
        spread[n] = max(spread[n], spread[n - 1] + line)
    return [min(height, 1 - (len(spread) - 1 - n) * line) for n, height in enumerate(spread)]


def _shortened(name: str) -> str:
    """In the middle, since a vendor's tiers differ at the end."""
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[1 - half :]}"
