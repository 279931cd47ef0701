"""Humdrum kern, with spine splits, joins and exchanges at any depth."""

from musfeat.readers.kern.records import read
from musfeat.readers.kern.segments import split

__all__ = ["read", "split"]
