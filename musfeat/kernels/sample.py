"""An even sample of a corpus of any size, taken in one pass."""

import heapq
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from musfeat.kernels.roll import Roll

T = TypeVar("T")


class Reservoir(Generic[T]):
    """Holds at most `size` of the things offered, each with the same chance."""

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self.offered = 0
        self._size, self._random = size, random
        self._heap: list[tuple[float, int, T]] = []

    def offer(self, thing: T) -> None:
        push = heapq.heappush if len(self._heap) < self._size else heapq.heappushpop
        push(self._heap, (self._random.random(), self.offered, thing))
        self.offered += 1

    def things(self) -> list[T]:
        """In the order in which they were offered."""
        return [thing for _, _, thing in sorted(self._heap, key=lambda entry: entry[1])]


def drawn(passages: Sequence[Roll], cells: int, random: np.random.Generator) -> list[Roll]:
    """Random passages with about this many cells together, or all of them."""
    order = random.permutation(len(passages))
    enough = np.cumsum([len(passages[n]) for n in order]).searchsorted(cells) + 1
    return [passages[n] for n in order[:enough]]
