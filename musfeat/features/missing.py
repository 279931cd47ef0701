"""Why a feature has no value in a row, and how that is stored in a checkpoint."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from musfeat.errors import MusfeatError, Undefined

Cause = Literal["undefined", "partial", "failed"]
"""The music has no such value; a vector has only some of its values; or the code has a fault."""

_OPENING: dict[Cause, str] = {"failed": "failed: ", "partial": "in some columns, ", "undefined": ""}
_LONGEST_REASON = 200


class FeatureFailed(MusfeatError):
    """A plugin's feature has a fault, which the text describes for its author."""


class Missing(NamedTuple):
    feature: str
    cause: Cause
    reason: str

    @classmethod
    def of(cls, feature: str, error: Exception) -> "Missing":
        """From what the feature raised. Running out of memory is left to the worker."""
        if isinstance(error, MemoryError):
            raise error
        if isinstance(error, FeatureFailed):
            return cls(feature, "failed", str(error))
        text = " ".join(str(error).split())[:_LONGEST_REASON]
        if isinstance(error, Undefined):
            return cls(feature, "undefined", text)
        return cls(feature, "failed", f"{type(error).__name__}: {text}")

    @property
    def description(self) -> str:
        """The cause and the reason, as they are shown to people."""
        return _OPENING[self.cause] + self.reason


def to_stored(missing: Sequence[Missing]) -> str:
    """What a row lacks, as a JSON list; an empty string if it lacks nothing."""
    return json.dumps(missing, separators=(",", ":")) if missing else ""


def from_stored(text: str) -> list[Missing]:
    """The reverse of `to_stored`. It also reads the rows of checkpoint format 1."""
    # Parts of both formats may be merged into one, so each row shows its own format.
    if text.endswith("\n"):
        return _from_format_1(text)
    return [Missing(*each) for each in json.loads(text or "[]")]


def _from_format_1(text: str) -> list[Missing]:
    """Format 1 has a line for each feature: its name, a tab and the description."""
    missing = []
    for feature, tab, description in (line.partition("\t") for line in text.split("\n")):
        if tab:
            cause = next(c for c, opening in _OPENING.items() if description.startswith(opening))
            missing.append(Missing(feature, cause, description.removeprefix(_OPENING[cause])))
    return missing
