"""Checking the length of MP3, Ogg and WAV files against their headers. libsndfile does not."""

import io
import re
import struct
from typing import BinaryIO, Literal

Extent = Literal["as stated", "cut", "longer"]
"""A file is "longer" if it exceeds its stated length or states none. libsndfile stops early."""

# The flags say that the frame count and then the byte count follow.
_XING = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL)
_END_TAG_BYTES = 1024
_OGG_PAGE = struct.Struct("<4sxB8xI8xB")
_LARGEST_OGG_PAGE = 65_307
_END_OF_STREAM = 4
_CHUNK = struct.Struct("<4sI")
_MOST_CHUNKS = 100
_TAG = re.compile(rb"\0?(LIST|id3 |ID3|TAG|APETAGEX)")


def extent(file: BinaryIO) -> Extent:
    """How the file's length compares with its header. Other formats are always "as stated"."""
    size, start = file.seek(0, io.SEEK_END), 0
    head = _read(file, 0, 200)
    if head.startswith(b"RIFF"):
        return _wav_extent(file, size)
    if head.startswith(b"ID3"):
        start = 10 + sum(byte << 7 * i for i, byte in enumerate(reversed(head[6:10])))
        head = _read(file, start, 200)
    if head.startswith(b"OggS"):
        return _ogg_extent(head, _read(file, max(size - 2 * _LARGEST_OGG_PAGE, 0), -1))
    if head.startswith(b"fLaC") or not (start or head.startswith((b"\xff", b"\0"))):
        return "as stated"
    if not (xing := _XING.search(head)):
        return "longer"
    stated = int.from_bytes(xing[1])
    # Some encoders count the tags among the bytes.
    if size < 0.99 * stated:
        return "cut"
    return "longer" if size - start > stated + _END_TAG_BYTES else "as stated"


def _wav_extent(file: BinaryIO, size: int) -> Extent:
    """A recorder that stops abruptly leaves a size of 0, or an earlier size, in the header."""
    end = 12
    for _ in range(_MOST_CHUNKS):
        if end + _CHUNK.size > size:
            break
        name, length = _CHUNK.unpack(_read(file, end, _CHUNK.size))
        end += _CHUNK.size + length
        if name == b"data":
            left = size - end
            more_sound = left > _END_TAG_BYTES and not _is_metadata(_read(file, end, 16), left)
            return "longer" if more_sound else "as stated"
        end += length % 2
    return "as stated"


def _is_metadata(start: bytes, left: int) -> bool:
    """Whether the bytes after a WAV file's samples are a tag or a chunk, perhaps after padding."""
    name, length = _CHUNK.unpack_from(start, start.startswith(b"\0"))
    return bool(_TAG.match(start) or (re.fullmatch(rb"[\w ]{4}", name) and length < left))


def _ogg_extent(head: bytes, tail: bytes) -> Extent:
    last_page = tail[tail.rfind(b"OggS\0") :]
    if min(len(head), len(last_page)) < _OGG_PAGE.size:
        return "cut"
    _, flags, serial, segments = _OGG_PAGE.unpack_from(last_page)
    length = _OGG_PAGE.size + segments + sum(last_page[_OGG_PAGE.size :][:segments])
    if len(last_page) < length or not flags & _END_OF_STREAM:
        return "cut"
    return "as stated" if serial == _OGG_PAGE.unpack_from(head)[2] else "longer"


def _read(file: BinaryIO, start: int, count: int) -> bytes:
    file.seek(start)
    return file.read(count)
