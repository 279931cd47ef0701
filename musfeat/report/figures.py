"""Scores and their intervals as text."""

from musfeat.learning.scoring.intervals import Interval


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def percent_interval(interval: Interval) -> str:
    return f"{100 * interval[0]:.1f} to {interval[1]:.1%}"


def amount(number: float | None, digits: int = 3) -> str:
    """A number with some significant digits, and with all those before the point."""
    if number is None:
        return "-"
    return f"{number:.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:.{digits}g}"


def amount_interval(interval: Interval | None) -> str:
    return " to ".join(map(amount, interval)) if interval else "-"


def r2_text(r2: float | None) -> str:
    return "-" if r2 is None else "below -10" if r2 < -10 else f"{r2:z.2f}"


def r2_interval(interval: Interval | None) -> str:
    return " to ".join(map(r2_text, interval)) if interval else "-"


def main_score(score: float, numeric: bool) -> str:
    """An accuracy, or a mean absolute error."""
    return amount(score) if numeric else percent(score)


def p_text(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"
