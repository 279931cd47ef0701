"""What `contrast` finds."""

from dataclasses import dataclass, field
from typing import Any

from musfeat.tabular import Tabular

FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class Difference:
    """How one column goes with the classes, or with the number."""

    name: str
    value: str | None
    """For a discrete column, the value whose frequency differs most."""
    label: str | None
    """The class that stands out most from the others; None for a numeric target."""
    effect: float
    """Hedges' g of that class against the others, or the correlation with the number."""
    interval: tuple[float, float]
    p: float
    q: float
    """The lowest false-discovery rate at which this column is a finding."""
    inside: float
    """The mean in the class, or in the third of the pieces with the highest numbers."""
    outside: float
    """The mean in the other classes, or in the third with the lowest numbers."""
    edition: bool
    """Whether the column depends on how the music was written down or encoded."""


@dataclass(frozen=True)
class Finding:
    """A difference that is unlikely to be chance, with the columns that say the same."""

    lead: Difference
    alike: list[str]
    values: list[float] = field(default_factory=list, repr=False)
    """The lead's value at each of `Contrast.points`; only the strongest findings have them."""


@dataclass(frozen=True)
class Contrast(Tabular):
    table: str
    by: str
    """The column that was compared by."""
    classes: tuple[str, ...]
    """Empty if that column is a number."""
    pieces: int
    rows: int
    """More than `pieces` in a table of windows or parts."""
    groups: int
    grouped_by: str
    """The meta column that the groups come from."""
    within_groups: bool
    """Whether pieces were compared within their groups, since groups have several classes."""
    findings: list[Finding] = field(repr=False)
    columns: list[Difference] = field(repr=False)
    """Every column that was tested: first those with a low `q`, each lot by size of effect."""
    warnings: list[dict[str, str]]
    points: list[float] = field(default_factory=list, repr=False)
    """For the plots: the class, as an index, or the number of each group."""

    def records(self) -> list[dict[str, Any]]:
        """A row for each column that was tested."""
        return list(map(_as_json, self.columns))

    def caption(self) -> list[str]:
        from musfeat.pipeline.captions import of_contrast

        return of_contrast(self)

    def as_json(self) -> dict[str, Any]:
        findings = [{**_as_json(each.lead), "alike": each.alike} for each in self.findings]
        own = {name: value for name, value in vars(self).items() if name != "points"}
        return own | {"findings": findings, "columns": list(map(_as_json, self.columns))}


def _as_json(difference: Difference) -> dict[str, Any]:
    return {"class" if key == "label" else key: value for key, value in vars(difference).items()}
