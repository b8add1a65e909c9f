"""What a number of questions can detect, four times in five, at the 5% level."""

from math import ceil, sqrt

_REACH = 2.80  # the normal quantiles for a two-sided 5% test and for 80% power, added
_USUAL_DISCORDANCE = 0.30


def detectable_gap(n: int, discordance: float = _USUAL_DISCORDANCE) -> float | None:
    """The smallest true gap that `n` paired questions detect, or None if they can detect none.

    `discordance` is the share of questions that just one of the two providers passes; for
    fractional scores, the variance of the differences. Providers cannot differ by more than they
    disagree, which sets a floor: else two that always agreed would promise to detect any gap.
    """
    if n < _REACH * _REACH:
        return None
    return min(max(_REACH * sqrt(discordance / n), _REACH * _REACH / n), 1.0)


def questions_needed(gap: float, discordance: float = _USUAL_DISCORDANCE) -> int | None:
    """The fewest questions that detect a true `gap` of either sign, or None for no gap."""
    if gap == 0:
        return None
    # Rounding first keeps 784.0000000000001 from becoming 785.
    return ceil(round(_REACH * _REACH * max(discordance, abs(gap)) / (gap * gap), 6))
