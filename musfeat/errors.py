"""The exceptions that musfeat raises on purpose. Their text is one line: where, what, remedy."""

from collections.abc import Iterable


class MusfeatError(Exception):
    """The root of them all. The command line prints its text and exits with 1."""


class UsageError(MusfeatError):
    """An argument is wrong whatever the files hold. The command line exits with 2."""


class ReadError(MusfeatError):
    """A piece cannot be read.

    The reason names no file and `line` counts from 1 within the document, so that a stored
    failure stays true when the file is renamed or the tune moves.
    """

    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(reason)
        self.line = line


class NotMusic(ReadError):
    """A file has a known extension but is something else: it is counted and gets no row."""


class Undefined(MusfeatError):
    """A feature has no value for this piece. The text says why, as in "no metre"."""


def wrong_kind(name: str, value: object, wanted: str) -> UsageError:
    """The error for an argument of a Python function that has the wrong type."""
    shown = (
        repr(value)[:40]
        if isinstance(value, str | int | float | None)
        else f"of type {type(value).__name__}"
    )
    return UsageError(f"{name} cannot be {shown}; give {wanted}")


def suggestion(name: str, known: Iterable[str]) -> str:
    """The remedy for a misspelt name: the nearest known one, or else the choices."""
    import difflib

    by_folded = {choice.casefold(): choice for choice in known}
    if near := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"did you mean {by_folded[near[0]]}?"
    choices = list(by_folded.values())
    return f"choose from {', '.join(choices[:12])}{', ...' if len(choices) > 12 else ''}"
