"""How numbers are written, the same in every format."""

from math import floor, log10

from fetchbench.wording import counted

NOT_APPLICABLE = "–"


def percent(share: float | None) -> str:
    """Never 0% or 100% unless it is so."""
    if share is None:
        return NOT_APPLICABLE
    rounded = round(share * 100)
    if 0 < share < 1:
        rounded = min(max(rounded, 1), 99)
    return f"{rounded}%"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOT_APPLICABLE
    return f"{milliseconds:.0f} ms" if milliseconds < 9999.5 else f"{milliseconds / 1000:.1f} s"


def dollars(amount: float | None) -> str:
    """Cents, or two significant figures of a smaller sum, so that only nothing reads as $0."""
    if amount is None:
        return "unknown"
    if amount == 0:
        return "$0"
    return f"${amount:,.{max(2, 1 - floor(log10(amount)))}f}"


def count(number: float | None) -> str:
    return NOT_APPLICABLE if number is None else f"{number:,.0f}"


def tokens(characters: float | None) -> float | None:
    """An estimate, which holds roughly for English."""
    return None if characters is None else characters / 4


def points(gap: float) -> str:
    """A difference between two shares."""
    if 0 < abs(gap) < 0.0095:  # under one point, even when rounded
        return f"{gap * 100:.1f} points"
    return counted(round(gap * 100), "point")


def percent_range(interval: tuple[float, float] | None) -> str:
    return f"{interval[0] * 100:.0f}–{interval[1]:.0%}" if interval else NOT_APPLICABLE


def signed(gap: float | None) -> str:
    """A difference between two shares, in points."""
    if gap is None:
        return NOT_APPLICABLE
    return f"{gap * 100:+z.1f}".replace("-", "−") if gap else "0"


def signed_range(interval: tuple[float, float] | None) -> str:
    return " to ".join(map(signed, interval)) if interval else NOT_APPLICABLE


def p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"
