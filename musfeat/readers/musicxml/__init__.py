"""MusicXML, plain or packed, partwise or timewise."""

from musfeat.readers.musicxml.document import read

__all__ = ["read"]
