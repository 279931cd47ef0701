"""Sorting a tune's lines into fields and music, and dropping comments and the prose around it."""

import re
from collections.abc import Iterator

from musfeat.readers.abc import tokens

MUSIC = ""
STRAY_MUSIC = "?"
"""Used in place of a field's letter: for music, and for a line that may be music but is skipped."""

_FIELD = re.compile(r"([A-Za-z+]):(?![|:])|([H-Wh-w]):|([H-W]) +:(?![|:])")
_KEY = re.compile(r"\n[ \t]*K *:")
_DOUBLE_SPACED = re.compile(r"\n\nK:[^\n]*\n\n")
_COMMENT = re.compile(r"(?<!\\)%.*")
_MUSIC_COMMENT = re.compile(r'("[^"]*")|%.*')
# Tunes saved from e-mail keep its quoted-printable escapes, and "=3DB" would gain a note D.
_EMAIL_ESCAPE = re.compile(r"=3D|=20$|=$")
_EMAIL_UNESCAPED = {"=3D": "=", "=20": "", "=": "\\"}
# Word processors replace the signs for chord symbols, octaves and ties with typographic ones.
_PLAIN_PUNCTUATION = str.maketrans("“”„’‘–", '"""\'\'-')


Line = tuple[int, str, str]
"""Its number, field letter and value. A %% directive is an I: field."""


def tune_lines(text: str) -> list[Line]:
    """The tune's lines. A field continued by +:, or lyrics by a backslash, become one line."""
    lines: list[Line] = []
    continued: dict[int, list[str]] = {}
    field, words_go_on = -1, False
    for line in _classified(text):
        _, letter, value = line
        if letter == "+" or (words_go_on and letter == "w"):
            if field >= 0:
                continued.setdefault(field, [lines[field][2]]).append(value)
                words_go_on = lines[field][1] == "w" and value.endswith("\\")
            continue
        if letter != "I":
            field = -1 if letter in (MUSIC, STRAY_MUSIC) else len(lines)
            words_go_on = letter == "w" and value.endswith("\\")
        lines.append(line)
    for field, values in continued.items():
        number, letter, _ = lines[field]
        lines[field] = number, letter, " ".join(value.removesuffix("\\") for value in values)
    return lines


def _classified(text: str) -> Iterator[Line]:
    """An empty line ends a tune, unless a bar follows it directly or the tune is double-spaced."""
    in_header = bool(_KEY.search("\n" + text))
    spacing, empty_lines = bool(_DOUBLE_SPACED.search(text)), 0
    begun = after_gap = ended = in_block = False
    waiting: list[Line] = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        empty_lines = 0 if line else empty_lines + 1
        if not line:
            after_gap = after_gap or (begun and empty_lines > spacing)
        elif line.startswith(("%%begin", "%%end")):
            in_block = line.startswith("%%begin")
        elif in_block:
            continue
        elif line[0] == "%":
            if line.startswith("%%") and not after_gap:
                yield number, "I", _COMMENT.sub("", line[2:]).strip()
        elif field := _FIELD.match(line):
            letter, value = field[field.lastindex or 0], line[field.end() :]
            value = (_COMMENT.sub("", value) if "%" in value else value).strip()
            in_header = in_header and letter != "K"
            if not after_gap or (letter in "Ww" and not ended):
                yield number, letter, value
            else:
                waiting.append((number, letter, value))
        else:
            if not line.isascii():
                line = line.translate(_PLAIN_PUNCTUATION)
            if "%" in line:
                line = _MUSIC_COMMENT.sub(r"\1", line).rstrip()
            if "=" in line:
                line = _EMAIL_ESCAPE.sub(lambda damage: _EMAIL_UNESCAPED[damage[0]], line)
            doubtful = in_header or after_gap or not ("|" in line or line.endswith("\\"))
            if not doubtful or _is_music(line, needs_bar=in_header or after_gap):
                if ended:
                    yield number, STRAY_MUSIC, line
                    continue
                yield from waiting
                yield number, MUSIC, line
                waiting, begun, after_gap = [], True, False
            elif after_gap:
                ended = True
            elif not in_header:
                yield number, STRAY_MUSIC, line


def _is_music(line: str, needs_bar: bool) -> bool:
    """A line is prose if many of its letters are neither notes nor usual decorations."""
    if needs_bar and "|" not in line:
        return False
    kinds = list(map(tokens.parse_token, tokens.find_tokens(line)))
    odd = sum(kind == tokens.SYMBOL and value in tokens.PROSE_LETTERS for kind, value in kinds)
    sounds = sum(kind == tokens.SOUND for kind, _ in kinds)
    return odd * 4 <= sounds and (sounds > 0 or not needs_bar)
