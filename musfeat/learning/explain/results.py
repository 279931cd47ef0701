"""Why a model gave a piece its answer. The field names are the keys of `explain --json`."""

from dataclasses import asdict, dataclass, field
from html import escape
from typing import Any


@dataclass(frozen=True)
class Reason:
    column: str
    weight: float
    """How much the answer's lead over the runner-up falls if this column is unknown. It is
    negative for a reason against. With a numeric target, how much the estimate falls.
    """
    value: float | str
    """The piece's own."""
    usual: dict[str, float | str | None]
    """For each class its median or its commonest value; for a count, its mean at this length."""
    alike: list[str]
    """Other columns that say the same."""
    edition: bool
    """Whether the column depends on how the music was written down or encoded."""
    words: str = ""
    frequency: dict[str, float] = field(default_factory=dict)
    """For a discrete column, the share of each class that has the piece's value."""
    training: list[float] = field(default_factory=list, repr=False)
    """For a plot, the values at `PieceExplanation.training_targets`."""


@dataclass(frozen=True)
class Neighbour:
    id: str
    title: str
    label: str | float
    """Its class or number."""
    distance: float
    """As a share of the mean distance to all training pieces."""


@dataclass(frozen=True)
class Passage:
    unit: str
    """ "bars", "seconds" or "lines"."""
    start: float
    end: float
    """Its last bar or line, or the second at which it ends."""
    leans: str
    """A class. With a numeric target, "higher" or "lower" than the piece's passages on average,
    or "even" if the whole piece is one passage."""
    shares: dict[str, float]
    """How the model divides its vote among the classes; with a numeric target, the "estimate"."""
    steps: tuple[int, int] = field(default=(0, 0), repr=False)


@dataclass(frozen=True)
class PieceExplanation:
    id: str
    title: str
    status: str
    """This and the next two are as from `predict`."""
    predicted: str | float | None
    """None where `predict` declines. The reasons are then for the answer that it holds back."""
    note: str = ""
    answer: str | float | None = None
    runner_up: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    reasons: list[Reason] = field(default_factory=list)
    """The weightiest for the answer, then the weightiest against it."""
    nearest: list[Neighbour] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    interval: tuple[float, float] | None = None
    """With a numeric target, the 90% prediction interval."""
    course: list[list[float]] = field(default_factory=list, repr=False)
    """For a plot, the model's outputs round each bar, second or line."""
    training_targets: list[float] = field(default_factory=list, repr=False)
    """For a plot, the class, as an index, or the number of some training pieces."""

    def record(self) -> dict[str, Any]:
        """Its row in a DataFrame."""
        return {
            **{name: getattr(self, name) for name in ("id", "title", "status", "predicted")},
            "for": [reason.words for reason in self.reasons if reason.weight > 0],
            "against": [reason.words for reason in self.reasons if reason.weight < 0],
            "nearest": [neighbour.id for neighbour in self.nearest],
            "passages": [(each.start, each.end, each.leans) for each in self.passages],
        }

    def _repr_html_(self) -> str:
        from musfeat.pipeline.captions import of_piece

        return f'<pre class="tex2jax_ignore mathjax_ignore">{escape(of_piece(self))}</pre>'

    def as_json(self) -> dict[str, Any]:
        found = asdict(self)
        del found["course"], found["training_targets"]
        for reason in found["reasons"]:
            del reason["training"]
        for passage in found["passages"]:
            del passage["steps"]
        for neighbour in found["nearest"]:
            neighbour["class"] = neighbour.pop("label")
        return found
