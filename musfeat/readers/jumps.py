"""Parsing the words for endings and jumps, such as "1.-3." and "D.S. al Coda"."""

import re
from functools import lru_cache

from musfeat.repeat_signs import FINAL_BAR_LINE, Jump, Marker

_DA_CAPO = re.compile(r"\bD(?:\. ?)?C\b|(?i:\bda ?capo\b)")
_DAL_SEGNO = re.compile(r"\bD(?:\. ?)?S\b|(?i:\bdal ?segno\b)")
_REMARK = re.compile(
    r"(?i:\b(?:on|after|before|in|during|for|at|no|senza|ohne|beim?|im|nach|nel|dopo)"
    r"(?: the| il| dem)? \(?(?:d\.? ?[cs]\b|da ?capo|dal ?segno)|\b(?:only|tacet)\b)"
)
"""Words such as "tacet on D.S." say what to do after a jump, and are not one."""
_MARKERS = {"fine": "fine", "segno": "segno", "coda": "coda", "𝄋": "segno", "𝄌": "coda"}
_MARKERS |= dict.fromkeys(("tocoda", "alcoda", "allacoda", "dacoda", "to𝄌"), "to coda")


@lru_cache(1024)
def jump_or_marker(words: str) -> Jump | Marker | None:
    """The sign that these words stand for, at onset 0, or None if they are about something else."""
    bare = re.sub(r"[\s.()\[\]]", "", words).lower()
    to = "segno" if _DAL_SEGNO.search(words) else "start" if _DA_CAPO.search(words) else ""
    if to and _REMARK.search(words):
        return Marker(0.0, "to coda") if bare.startswith("tocoda") else None
    if to:
        until = "to coda" if "coda" in bare else "fine" if "fine" in bare else ""
        return Jump(0.0, to, until, with_repeats="conrep" in bare or "withrep" in bare)
    return Marker(0.0, _MARKERS[bare]) if bare in _MARKERS else None


def acts_at_end_of_bar(sign: Jump | Marker) -> bool:
    """Whether the sign is obeyed after the bar that it stands in, wherever it is printed."""
    return isinstance(sign, Jump) or sign.label.startswith(("fine", "to coda", FINAL_BAR_LINE))


@lru_cache(256)
def ending_passes(label: str) -> tuple[int, ...]:
    """(1, 2, 3) for "1, 2, 3" or "1.-3."."""
    passes: set[int] = set()
    for first, last in re.findall(r"(\d{1,2})(?:\.? *[-–] *(\d{1,2}))?", label[:100]):
        passes.update(range(int(first), int(last or first) + 1))
    return tuple(sorted(passes - {0}))
