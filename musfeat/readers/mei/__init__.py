"""MEI in common music notation, versions 3 to 5."""

from musfeat.readers.mei.document import read

__all__ = ["read"]
