"""Cutting a Humdrum file into pieces: usually one, but files may be joined end to end."""

import re
from itertools import islice, pairwise

from musfeat.readers.excerpts import MAX_PIECES, cut_into_excerpts, with_plain_line_ends
from musfeat.readers.formats import Excerpt

_OPENING = re.compile(rb"\n\*\*")
_HEADING = re.compile(rb"\n!!!(?:!SEGMENT|COM|OTL)")


def split(data: bytes) -> list[Excerpt]:
    data = with_plain_line_ends(data)
    starts = [0]
    for previous, opening in pairwise(islice(_OPENING.finditer(data), MAX_PIECES + 1)):
        ended = data.rfind(b"\n*-", previous.end(), opening.start())
        if ended >= 0:
            # The second piece's records begin with its file name, composer or title.
            starts.append((_HEADING.search(data, ended, opening.start()) or opening).start())
    return cut_into_excerpts(data, starts)
