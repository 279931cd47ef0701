"""Cutting a Humdrum file into pieces: usually one, but files may be joined end to end."""

import re
from itertools import islice, pairwise

from musfeat.readers.excerpts import MAX_PIECES, cut, searchable
from musfeat.readers.formats import Excerpt

_OPENING = re.compile(rb"\n\*\*")
_HEADING = re.compile(rb"\n!!!(?:!SEGMENT|COM|OTL)")


def split(data: bytes) -> list[Excerpt]:
    data = searchable(data)
    starts = [0]
    for previous, opening in pairwise(islice(_OPENING.finditer(data), MAX_PIECES + 1)):
        ended = data.rfind(b"\n*-", previous.end(), opening.start())
        if ended >= 0:
            # Of the reference records between two pieces, the second's start at a name or title.
            starts.append((_HEADING.search(data, ended, opening.start()) or opening).start())
    return cut(data, starts)
