"""How long steps tell their caller what they are doing.

Messages go to the logger `musfeat`, which the command line prints on standard error.
"""

import logging
import time
from collections.abc import Callable, Sequence

LOG_EVERY_SECONDS = 30

log = logging.getLogger("musfeat")

Progress = Callable[[str, int, int], None]
"""Called with what is being counted ("pieces", "folds"), how many are done, and the total."""


def silent(what: str, done: int, total: int) -> None:
    """The progress callback that shows nothing."""


class LoggedProgress:
    """The progress callback for a log file: a plain line now and then."""

    def __init__(self) -> None:
        self._last_line = time.monotonic()

    def __call__(self, what: str, done: int, total: int) -> None:
        if time.monotonic() - self._last_line > LOG_EVERY_SECONDS:
            self._last_line = time.monotonic()
            log.info("%s %s of %s %s", time.strftime("%F %T"), f"{done:,}", f"{total:,}", what)


def counted(count: int, noun: str) -> str:
    """ "1 piece", "1,059 pieces", "2 classes"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def examples(names: Sequence[str], shown: int = 3) -> str:
    """ "a, b, c and 12 more"."""
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more
