"""Student's t distribution, from its closed form for whole degrees of freedom."""

from collections.abc import Callable
from functools import cache
from math import fsum, pi, sqrt


def boundary(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Bisect for the last point, going from `inside` to `outside`, at which `holds` is true."""
    for _ in range(52):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


@cache
def t_critical(df: int) -> float:
    """The t within plus or minus which 95% of the distribution lies."""
    return boundary(lambda t: _share_within(t, df) <= 0.95, 1.9, 13.0)


def _share_within(t: float, df: int) -> float:
    cos_squared = df / (df + t * t)
    odd = df % 2
    series, term = 0.0, t / sqrt(df + t * t)
    for k in range(2 + odd, df + 1, 2):
        series += term
        term *= cos_squared * (k - 1) / k
    return (_arctan(t / sqrt(df)) + series * sqrt(cos_squared)) * 2 / pi if odd else series


def _arctan(x: float) -> float:
    """Halve the angle three times, after which the Taylor series soon converges."""
    for _ in range(3):
        x /= 1 + sqrt(1 + x * x)
    terms, power = [], x
    for k in range(1, 28, 2):
        terms.append(power / k)
        power *= -x * x
    return 8 * fsum(terms)
