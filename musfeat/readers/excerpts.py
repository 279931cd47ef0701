"""Cutting an ABC or kern file into its pieces without parsing them."""

import codecs
import re
from itertools import pairwise

from musfeat.errors import ReadError
from musfeat.files import decode, encoding_of, is_utf8
from musfeat.readers.formats import MAX_FILE_BYTES, Excerpt

MAX_PIECES = 200_000

_DECLARED_ENCODING = re.compile(rb"(?:I: *|%%)(?:abc-charset|encoding)[ \t]+([\w-]{1,30})")


def with_plain_line_ends(data: bytes) -> bytes:
    """The bytes with "\\n" before every line, even the first, for patterns to search for."""
    if b"\0" in data or (b"\x1b" in data and data.isascii()):
        data = decode(data).encode()
    # Files joined end to end have a byte-order mark in the middle too.
    return b"\n" + data.replace(codecs.BOM_UTF8, b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def cut_into_excerpts(data: bytes, starts: list[int], header: bytes = b"") -> list[Excerpt]:
    """One excerpt for each start, with the header before it. A start is the index of a "\\n"."""
    if len(starts) > MAX_PIECES:
        raise ReadError(f"more than {MAX_PIECES:,} pieces; split the file")
    if len(header) * len(starts) > MAX_FILE_BYTES:
        raise ReadError("its header is too long to repeat over every piece; shorten it")
    shift = data.count(b"\n", 0, starts[0]) - header.count(b"\n")
    excerpts = []
    for start, end in pairwise([*starts, len(data)]):
        excerpts.append(Excerpt(header + data[start + 1 : end].rstrip() + b"\n", shift))
        shift += data.count(b"\n", start, end)
    return excerpts if is_utf8(data) else _in_utf8(excerpts, _declared(data[: starts[0]]))


def _in_utf8(excerpts: list[Excerpt], declared: str) -> list[Excerpt]:
    """Convert the pieces that are not in UTF-8. One title is too little to tell a code page by."""
    others = b"".join(excerpt.data for excerpt in excerpts if not is_utf8(excerpt.data))
    usual = encoding_of(others, declared)
    return [
        Excerpt(decode(data, _declared(data) or usual).encode(), shift) for data, shift in excerpts
    ]


def _declared(data: bytes) -> str:
    """The encoding that ABC names in `I:abc-charset`. A tune's own overrides the file's."""
    names = _DECLARED_ENCODING.findall(data)
    return names[-1].decode() if names else ""


def piece_text(data: bytes, megabytes: int) -> str:
    """Decode one piece, or refuse it if it is larger than the limit."""
    if len(data) > megabytes << 20:
        raise ReadError(f"one piece of more than {megabytes} MB; split it into movements")
    plain = data.isascii() and b"\0" not in data and b"\r" not in data
    return data.decode() if plain else decode(data, _declared(data))
