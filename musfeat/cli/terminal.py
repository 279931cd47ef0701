"""Keeping control characters in users' text from reaching a terminal, which would obey them."""

import re
from collections.abc import Iterable
from typing import Any, TextIO

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f](?<!\r(?=\n))")
"""All but tabs and line ends."""


def harmless(text: str) -> str:
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


class HarmlessOutput:
    """Stands in for standard output, so that no command has to think of this."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(harmless(text))

    def writelines(self, lines: Iterable[str]) -> None:
        self._stream.writelines(map(harmless, lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
