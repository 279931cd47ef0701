"""Exact times for notes that a file's divisions cannot express.

Sibelius writes a triplet as 85, 86 and 85 of 256 divisions, and other programs round their
septuplets. Taken as parse_note, these would be different durations, and would reveal the program.
"""

_TOLERANCE = 1 / 70
"""In quarters: more than rounding adds up to in a bar, and less than a 256th note."""


def exact_duration(duration: float, exact: float, divisions: float) -> float:
    """The `exact` length of a note if `duration` is that, rounded; else `duration`."""
    return exact if exact > 0 and abs(exact - duration) * divisions < 1 else duration


def position_after_move(position: float, move: float) -> float:
    """Where a <backup> or <forward> leads in a part with rounded durations."""
    if abs(move) < _TOLERANCE:
        return position
    reached = position + move
    simple = (round(reached * parts) / parts for parts in (1, 2, 4, 3, 6, 8, 12, 5, 7, 16, 32))
    return next((time for time in simple if abs(time - reached) < _TOLERANCE), reached)
