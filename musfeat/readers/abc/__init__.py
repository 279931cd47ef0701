"""ABC to the 2.1 standard, and as old tunebooks are typed."""

from musfeat.readers.abc.tune import read
from musfeat.readers.abc.tunebook import split

__all__ = ["read", "split"]
