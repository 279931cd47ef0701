"""Humdrum kern, with spine splits, joins and exchanges at any depth."""

from musfeat.readers.kern.records import read, split

__all__ = ["read", "split"]
