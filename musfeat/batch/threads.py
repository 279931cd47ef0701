"""Mapping in threads, for work that NumPy and Arrow do without the interpreter's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

MAX_THREADS = 3
"""More threads gain little speed, and each one holds a result in memory."""

T = TypeVar("T")
R = TypeVar("R")


def in_threads(function: Callable[[T], R], items: Iterable[T], cores: int) -> Iterator[R]:
    """`map` in threads. To save memory, it works ahead by only one item for each thread."""
    if cores == 1:
        yield from map(function, items)
        return
    threads = min(cores, MAX_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[R]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
