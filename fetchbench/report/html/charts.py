"""Laying out charts. Every coordinate is a share of the plot, from its top left corner."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from math import ceil, floor, log10
from typing import NamedTuple, TypeVar

from fetchbench.report.numbers import percent

Step = TypeVar("Step")
Scale = Callable[[float], float]

# A label's size, as a share of the smallest plot that the stylesheet allows.
_LETTER_WIDTH, _LINE_HEIGHT, _TALL_LINE_HEIGHT = 0.023, 0.07, 0.05
_MOST_IF_SHORT, _DECADES_WITH_ROOM = 6, 2.6
_LONGEST_LABEL = 18
_CLEARANCE, _DATE_WIDTH = 0.03, 0.33


class Tick(NamedTuple):
    at: float
    label: str


class Label(NamedTuple):
    text: str
    y: float
    side: int  # 1 to the right of its dot, -1 to the left


class Sample(NamedTuple):
    amount: float
    share: float
    interval: tuple[float, float] | None = None


class Dot(NamedTuple):
    x: float
    y: float
    whisker: tuple[float, ...]  # the heights of its interval's ends, if it has one
    reading: str  # its values, in words


class Series(NamedTuple):
    name: str
    dots: list[Dot]
    label: Label | None  # where there is no room, the name shows on hovering
    unbeaten: bool = False  # no other is as good on both axes and better on one


class Plot(NamedTuple):
    caption: str
    across: list[Tick]
    up: list[Tick]
    series: list[Series]
    frontier: Sequence[tuple[float, float]] = ()

    @property
    def is_tall(self) -> bool:
        return len(self.series) > _MOST_IF_SHORT


_Box = tuple[float, float, float]  # left, right, and the height of its middle


def scatter(
    caption: str,
    samples: Mapping[str, Sample],
    written: Callable[[float], str],
    *,
    lower_is_better: bool = False,
) -> Plot | None:
    """Shares against an amount to keep low. None if the amounts are alike."""
    amounts = {sample.amount for sample in samples.values()}
    if len(amounts) < 2:
        return None
    is_log = min(amounts) > 0 and max(amounts) > 30 * min(amounts)
    ticks, place = (_log_scale if is_log else _linear_scale)(min(amounts), max(amounts))
    up, height = _share_scale(samples.values())
    dots = {name: _dot(s, place(s.amount), height, written) for name, s in samples.items()}
    sign = -1 if lower_is_better else 1
    spots = {(dot.x, sign * dot.y) for dot in dots.values()}
    best = sorted(s for s in spots if not any(x <= s[0] and y <= s[1] for x, y in spots - {s}))
    # Steps, as no provider lies between two on the frontier.
    ends = [*(x for x, _ in best[1:]), 1.0]
    frontier = [(x, sign * y) for (at, y), end in zip(best, ends, strict=True) for x in (at, end)]
    taken = [(dot.x - 0.02, dot.x + 0.02, dot.y) for dot in dots.values()]
    line = _TALL_LINE_HEIGHT if len(dots) > _MOST_IF_SHORT else _LINE_HEIGHT
    series = [
        Series(name, [dot], _label_near(name, dot, line, taken, unbeaten=unbeaten), unbeaten)
        for name, dot in dots.items()
        for unbeaten in [(dot.x, sign * dot.y) in best]
    ]
    across = [Tick(place(tick), written(tick)) for tick in ticks]
    return Plot(
        f"Log scale: {caption[0].lower()}{caption[1:]}" if is_log else caption,
        across,
        up,
        series,
        frontier,
    )


def _dot(sample: Sample, x: float, height: Scale, written: Callable[[float], str]) -> Dot:
    reading = f"{percent(sample.share)} at {written(sample.amount)}"
    return Dot(x, height(sample.share), tuple(map(height, sample.interval or ())), reading)


def _log_scale(low: float, high: float) -> tuple[list[float], Scale]:
    margin = 0.1 * log10(high / low)
    first, last = log10(low) - margin, log10(high) + margin
    powers = range(floor(first), ceil(last), ceil((last - first) / 5))
    sizes = (1, 3) if last - first < _DECADES_WITH_ROOM else (1,)
    rounded = (size * 10.0**power for power in powers for size in sizes)
    ticks = [tick for tick in rounded if first <= log10(tick) <= last]
    return ticks, lambda x: (log10(x) - first) / (last - first)


def _linear_scale(_: float, high: float) -> tuple[list[float], Scale]:
    unit = 10.0 ** floor(log10(high / 4))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size * 4 >= high)
    end = high * 1.1
    return [step * n for n in range(int(end / step) + 1)], lambda x: x / end


def _share_scale(samples: Iterable[Sample]) -> tuple[list[Tick], Scale]:
    """Up to 100%, from the highest round figure that leaves every interval in view."""
    lowest = min((min((s.share, *(s.interval or ()))) for s in samples), default=0.0)
    span = next((span for span in (0.2, 0.4, 0.6, 0.8) if 1 - span <= lowest), 1.0)
    return [Tick(n / 4, f"{1 - span * n / 4:.0%}") for n in range(5)], lambda y: (1 - y) / span


def _label_near(
    name: str, dot: Dot, line: float, taken: list[_Box], *, unbeaten: bool
) -> Label | None:
    """Beside its dot if there is room, or else on a free line nearby. Adds to `taken`."""
    text = _shortened(name)
    for lines in sorted(range(-5, 6), key=abs):
        for side in (-1, 1) if unbeaten else (1, -1):  # the frontier leaves a dot to its right
            near, y = dot.x + side * _CLEARANCE, dot.y + lines * line
            left, right = sorted((near, near + side * len(text) * _LETTER_WIDTH))
            is_free = not any(
                left < r and at < right and abs(y - h) < 0.9 * line for at, r, h in taken
            )
            if is_free and left >= 0 and right <= 1.04 and 0 <= y <= 1:
                taken.append((left, right, y))
                return Label(text, y, side)
    return None


def curves(
    caption: str, shares: Mapping[str, Mapping[Step, float | None]], steps: Mapping[Step, str]
) -> Plot:
    """Shares over evenly spaced steps."""
    places = {step: n / max(1, len(steps) - 1) for n, step in enumerate(steps)}
    labels = {x: steps[step] for step, x in places.items()}
    samples = {
        name: [Sample(x, v) for step, x in places.items() if (v := each.get(step)) is not None]
        for name, each in shares.items()
    }
    return _lines(caption, samples, [Tick(*tick) for tick in labels.items()], labels.__getitem__)


def timeline(caption: str, samples: Mapping[str, Sequence[Sample]]) -> Plot:
    """Each amount is a Unix time. Dates are written where they have room."""
    times = sorted({sample.amount for each in samples.values() for sample in each})
    places = {time: (time - times[0]) / (times[-1] - times[0] or 1) for time in times}
    days = {x: f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d}" for time, x in places.items()}
    across: list[Tick] = []
    for x in reversed(days):
        if not across or across[-1].at - x >= _DATE_WIDTH:
            across.append(Tick(x, days[x]))
    placed = {
        name: [sample._replace(amount=places[sample.amount]) for sample in each]
        for name, each in samples.items()
    }
    return _lines(caption, placed, across, days.__getitem__)


def _lines(
    caption: str,
    samples: Mapping[str, Sequence[Sample]],
    across: list[Tick],
    written: Callable[[float], str],
) -> Plot:
    """Each amount is a place from 0 to 1. Lines are named in the right margin."""
    up, height = _share_scale(sample for each in samples.values() for sample in each)
    dots = {
        name: [_dot(sample, sample.amount, height, written) for sample in each]
        for name, each in samples.items()
        if each
    }
    order = sorted(dots, key=lambda name: dots[name][-1].y)
    heights = dict(zip(order, _spread([dots[name][-1].y for name in order]), strict=True))
    series = [Series(name, dots[name], Label(_shortened(name), heights[name], 1)) for name in dots]
    return Plot(caption, across, up, series)


def _spread(heights: Sequence[float]) -> list[float]:
    """Push sorted heights down until they are a line apart, then back up into the plot."""
    line = _TALL_LINE_HEIGHT if len(heights) > _MOST_IF_SHORT else _LINE_HEIGHT
    line, spread = min(line, 1 / max(1, len(heights))), list(heights)
    for n in range(1, len(spread)):
        spread[n] = max(spread[n], spread[n - 1] + line)
    return [min(height, 1 - (len(spread) - 1 - n) * line) for n, height in enumerate(spread)]


def _shortened(name: str) -> str:
    """In the middle, since a vendor's tiers differ at the end."""
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[1 - half :]}"
