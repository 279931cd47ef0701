"""The ways in which the dots of a map can be coloured: by class, or by a meta column."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.report.html import colour
from musfeat.tables.ranges import as_numbers, named_ranges

_MOST_VALUES = 12
_GREY = "#c3c8cf"
_LOW_TO_HIGH = ("#440154", "#3b528b", "#21918c", "#5ec962", "#e6c800")
"""Steps of Matplotlib's viridis, with the last darkened to show on white."""


class Colouring(NamedTuple):
    name: str
    legend: dict[str, str]
    """The colour of each value."""
    dots: list[str]
    """The colour of each dot."""


def by_categories(name: str, cells: Sequence[str], values: Sequence[str]) -> Colouring:
    """A colour for each of `values`, and grey for any other cell."""
    legend = {value: colour(n) for n, value in enumerate(values)}
    dots = [legend.get(cell, _GREY) for cell in cells]
    return Colouring(name, legend | ({"other or missing": _GREY} if _GREY in dots else {}), dots)


def by_numbers(name: str, numbers: np.ndarray) -> Colouring:
    """From dark to light, in ranges with about as many dots each."""
    known = np.isfinite(numbers)
    names, ranges = named_ranges(numbers[known], len(_LOW_TO_HIGH))
    steps = np.linspace(0, len(_LOW_TO_HIGH) - 1, len(names)).round().astype(int)
    colours = np.array(_LOW_TO_HIGH)[steps]
    dots = np.full(len(numbers), _GREY)
    dots[known] = colours[ranges]
    legend = dict(zip(names, colours.tolist(), strict=True))
    return Colouring(name, legend | ({} if known.all() else {"missing": _GREY}), dots.tolist())


def by_metas(data: Dataset) -> list[Colouring]:
    """One for each meta column that divides the pieces. Rare values are grey."""
    found = []
    for name in data.descriptive_metas():
        cells = data.meta(name)
        counts = Counter(cells)
        numbers = as_numbers(cells)
        if numbers is not None and len(counts) > len(_LOW_TO_HIGH):
            found.append(by_numbers(name, numbers))
        elif 1 < len(counts) < len(cells):
            del counts[""]
            common = sorted(value for value, _ in counts.most_common(_MOST_VALUES))
            found.append(by_categories(name, cells, common))
    return found
