"""Lengths that an MEI layer leaves to be worked out: of tuplets, and of spaces without one."""

from collections.abc import Iterator
from fractions import Fraction
from math import isclose

from musfeat.readers.marks import GRACE
from musfeat.readers.markup import Element
from musfeat.readers.mei.values import UNUSABLE, name_and_items, parse_values
from musfeat.readers.signs import whole_number

EVENTS = frozenset(("note", "chord", "rest", "space"))
GROUPS = frozenset(("beam", "tuplet", "bTrem", "fTrem", "graceGrp", "ligature"))
_DEEPEST = 6
"""The `tuplet` attribute has six levels."""


def group_scale(group: Element) -> float:
    """The factor by which a group changes the lengths of its notes."""
    if group.tag == "tuplet":
        return tuplet_ratio(group)
    # Each of the two notes of a fingered tremolo is written with the length of the whole.
    return {"fTrem": 0.5, "graceGrp": 0.0}.get(group.tag, 1.0)


def tuplet_ratio(tuplet: Element) -> float:
    count = abs(whole_number(tuplet.get("num", "")) or 3)
    return abs(whole_number(tuplet.get("numbase", "")) or _usual_base(count)) / count


def open_length(layer: Element, bar_length: float, ratios: dict[Element, float]) -> float:
    """The length of each space that states none, and of each note with an unusable one.

    Together they fill up the bar.
    """
    stated, count = 0.0, 0
    for event, length, _ in _written_lengths(layer, 1.0):
        stated += max(length, 0) * ratios.get(event, 1.0)
        count += length < 0 or (not length and event.tag == "space")
    return max(bar_length - stated, 0) / count if count else 0.0


def implied_tuplets(layer: Element, bar_length: float) -> dict[Element, float]:
    """The ratio for each event of the tuplets that only `tuplet="i1"` to `"t1"` mark."""
    groups: list[dict[Element, float]] = []
    # The lengths in each open tuplet, outermost first, and the ratios of those within others.
    opened: list[dict[Element, float]] = []
    inner: dict[Element, float] = {}
    total = 0.0
    for event, length, place in _written_lengths(layer, 1.0):
        total += max(length, 0)
        if "i" in place and next(event.iterancestors("tuplet"), None) is None:
            is_nested = "m" in place or "i1" not in place
            starts = min(place.count("i"), _DEEPEST - len(opened))
            opened += [{} for _ in range(starts if is_nested or not opened else 0)]
        if opened and length > 0:
            opened[-1][event] = length
        for _ in range(min(place.count("t"), len(opened))):
            group = opened.pop()
            if not opened:
                groups.append(group)
            elif group:
                ratio = _usual_base(count := _tuplet_count(group)) / count
                inner |= {each: inner.get(each, 1.0) * ratio for each in group}
                opened[-1] |= {each: written * ratio for each, written in group.items()}
    groups = [group for group in groups + opened[:1] if group]
    if not groups or isclose(total, bar_length):
        return {}
    total -= sum(group[e] / inner[e] - group[e] for group in groups for e in group if e in inner)
    sums = [sum(group.values()) for group in groups]
    counts = list(map(_tuplet_count, groups))
    ratios = [_usual_base(count) / count for count in counts]
    # The bar tells whether a quintuplet, say, stands for three, four or six notes.
    needed = (bar_length - total + sum(sums)) / sum(sums)
    base = needed * counts[0]
    if len(set(counts)) == 1 and counts[0] > 3 and 0.5 < needed < 2 and isclose(base, round(base)):
        ratios = [needed] * len(groups)
    pairs = zip(groups, ratios, strict=True)
    return {event: ratio * inner.get(event, 1.0) for group, ratio in pairs for event in group}


def _tuplet_count(group: dict[Element, float]) -> int:
    """3 for a triplet or sextuplet, 5 for a quintuplet, and so on."""
    count = Fraction(sum(group.values())).limit_denominator(1 << 16).numerator or 1
    odd = count // (count & -count)
    return odd if odd > 1 else 2 if len(group) < 4 else 4


def _usual_base(count: int) -> int:
    """A tuplet stands for the power of two below it, and a duplet or quadruplet for three."""
    return 3 if count in (2, 4) else 2 ** (count.bit_length() - 1)


def _written_lengths(parent: Element, scale: float) -> Iterator[tuple[Element, float, str]]:
    """Each event but grace notes, its length (0 if not given), and its `tuplet` attribute."""
    for element in parent[:]:
        if element.tag in EVENTS:
            items = name_and_items(element)[1]
            if element.tag == "chord" and (note := element.find("note")) is not None:
                items = name_and_items(note)[1] + items
            values = parse_values(items)
            if scale and not values.marks & GRACE:
                length = max(values.undotted * values.dotting * scale, UNUSABLE)
                yield element, length, dict(items).get("tuplet", "")
        elif element.tag in GROUPS:
            yield from _written_lengths(element, scale * group_scale(element))
