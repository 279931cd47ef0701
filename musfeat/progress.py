"""How long steps tell their caller what they are doing.

Messages go to the logger `musfeat`, which the command line prints on standard error.
"""

import logging
from collections.abc import Callable

log = logging.getLogger("musfeat")

Progress = Callable[[str, int, int], None]
"""Called with what is being counted ("pieces", "folds"), how many are done, and the total."""


def silent(what: str, done: int, total: int) -> None:
    """The progress callback that shows nothing."""


def counted(count: int, noun: str) -> str:
    """ "1 piece", "1,059 pieces", "2 classes"."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"
