"""A uniform random sample of a corpus of any size, taken in one pass."""

import heapq
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from musfeat.kernels.roll import Roll

T = TypeVar("T")


class Reservoir(Generic[T]):
    """Keeps at most `size` of the items offered to it, each with the same probability."""

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self.offered = 0
        self._size, self._random = size, random
        self._heap: list[tuple[float, int, T]] = []

    def offer(self, item: T) -> None:
        push = heapq.heappush if len(self._heap) < self._size else heapq.heappushpop
        push(self._heap, (self._random.random(), self.offered, item))
        self.offered += 1

    def kept(self) -> list[T]:
        """The items that were kept, in the order in which they were offered."""
        return [item for _, _, item in sorted(self._heap, key=lambda entry: entry[1])]


def random_passages(
    passages: Sequence[Roll], cells: int, random: np.random.Generator
) -> list[Roll]:
    """Random passages with about `cells` cells in total, or all passages if they have fewer."""
    order = random.permutation(len(passages))
    enough = np.cumsum([len(passages[n]) for n in order]).searchsorted(cells) + 1
    return [passages[n] for n in order[:enough]]
