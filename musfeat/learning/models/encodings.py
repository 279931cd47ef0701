"""Whether new pieces are encoded like the training pieces: as performances, say, or as scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from musfeat.learning.dataset import Dataset

_BANDWIDTH = "bandwidth"
_LEAST_BANDWIDTH = 0.8
"""Of the bandwidth that nine training recordings in ten reach."""
_TELEPHONE_BANDWIDTH = 4000
"""The columns that hold across encodings need the sound up to here."""
_FAMILIAR_SHARE = {"timing": 0.15, "spelling": 0.15, _BANDWIDTH: 0.15}
_OTHERWISE_FAMILIAR = 0.03
"""A value of a trait is familiar if this share of the training pieces has it. Timing, spelling
and bandwidth change most features, so a model needs more examples of them."""
_WORDS = {
    ("timing", "played"): "played timing",
    ("timing", "quantised"): "quantised timing",
    ("spelling", "spelled"): "spelled pitches",
    ("spelling", "unspelled"): "unspelled pitches",
    ("voices", "merged"): "merged voices",
    ("voices", "separate"): "separate voices",
    ("repeats", "written-out"): "repeats written out",
    ("repeats", "once"): "no repeats written out",
    ("pickup", "padded"): "a padded pickup",
    ("pickup", "unpadded"): "no padded pickup",
}


@dataclass(frozen=True)
class Encodings:
    """How the training pieces are encoded, from the table's meta columns with `trait=yes`."""

    familiar: dict[str, list[str]] = field(default_factory=dict)
    """The values of each trait that the models know."""
    least_bandwidth: float = 0.0

    @classmethod
    def of(cls, data: Dataset) -> "Encodings":
        familiar = {}
        for name in trait_names(data):
            if counts := Counter(filter(None, data.meta(name))):
                least = _FAMILIAR_SHARE.get(name, _OTHERWISE_FAMILIAR) * counts.total()
                familiar[name] = sorted(value for value in counts if counts[value] >= least)
        known = [hertz for hertz in _bandwidths(data) if hertz]
        return cls(familiar, _LEAST_BANDWIDTH * float(np.quantile(known, 0.1)) if known else 0.0)

    def differences(self, data: Dataset) -> list[list[str]]:
        """For each row, in words, the traits that the training pieces rarely or never have."""
        found: list[list[str]] = [[] for _ in range(len(data))]
        for name, familiar in self.familiar.items():
            for words, value in zip(found, data.meta(name), strict=True):
                if value and value not in familiar:
                    unit = " Hz" if name == _BANDWIDTH else ""
                    words.append(_WORDS.get((name, value), f"{name} {value}{unit}"))
        return found

    def too_narrow(self, data: Dataset, has_notation_free: bool) -> list[str]:
        """For each row, a reason to decline it if it lacks high sounds that the models need."""
        needed = min(self.least_bandwidth, _TELEPHONE_BANDWIDTH if has_notation_free else np.inf)
        usual = self.least_bandwidth / _LEAST_BANDWIDTH
        return [
            f"its sound reaches only {hertz:,.0f} Hz, and that of most training pieces {usual:,.0f}"
            if 0 < hertz < needed
            else ""
            for hertz in _bandwidths(data)
        ]


def trait_names(data: Dataset) -> list[str]:
    return [column.name for column in data.metas() if column.attributes.get("trait") == "yes"]


def in_words(differences: Sequence[Sequence[str]]) -> str:
    """The differences of several rows, the commonest first."""
    counts = Counter(words for row in differences for words in row)
    return ", ".join(words for words, _ in counts.most_common())


def _bandwidths(data: Dataset) -> list[float]:
    """0 where it is not known."""
    cells = data.meta(_BANDWIDTH) if _BANDWIDTH in trait_names(data) else [""] * len(data)
    return [float(cell) if cell.replace(".", "", 1).isdecimal() else 0.0 for cell in cells]
