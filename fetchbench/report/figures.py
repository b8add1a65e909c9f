"""How numbers are written, the same in every format."""

NOT_APPLICABLE = "–"


def percent(share: float | None) -> str:
    """Never 0% or 100% unless it is so."""
    if share is None:
        return NOT_APPLICABLE
    points = round(share * 100)
    return f"{min(max(points, 1), 99) if 0 < share < 1 else points}%"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOT_APPLICABLE
    return f"{milliseconds:.0f} ms" if milliseconds < 9999.5 else f"{milliseconds / 1000:.1f} s"


def count(number: float | None) -> str:
    return NOT_APPLICABLE if number is None else f"{number:,.0f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
