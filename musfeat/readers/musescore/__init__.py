"""MuseScore's own files, .mscz and .mscx, of versions 2, 3 and 4."""

from musfeat.readers.musescore.document import read

__all__ = ["read"]
