"""How a feature is declared. One declaration drives the listing, the manual and the table."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.versions import follow_package_of, with_view_versions
from musfeat.piece import view
from musfeat.recording import Recording
from musfeat.score import Score
from musfeat.scores import Scores, outcome_of


class Vocabulary(Protocol):
    """Names for terms that are counted as 63-bit codes, which is far quicker than as strings."""

    def spell(self, code: int) -> str: ...

    def parse(self, name: str) -> int: ...


@dataclass(frozen=True, eq=False)
class Feature:
    """A pure function of one piece, with what is needed to store and tabulate its value."""

    compute: Callable[[Any], Any]
    name: str
    family: str
    definition: str
    columns: tuple[str, ...]
    takes: str
    """The class that `compute` takes, by name: Score, Recording, Piece (any text) or Stream."""
    own_version: int | str = 1
    sets: tuple[str, ...] = ()
    jsymbolic: str | None = None
    notation: bool = False
    treble_columns: frozenset[str] = frozenset()
    """The columns that count as `notation` although the feature as a whole does not."""
    discrete: bool = False
    values: tuple[str, ...] = ()
    sentinel: int | None = None
    if_missing: str = "undefined"
    counts: bool = False
    vocabulary: Vocabulary | None = None
    attributes: tuple[tuple[str, str], ...] = ()
    prepare: Callable[[], object] | None = None
    """Loads what `compute` needs. A worker calls it once, outside any piece's time limit."""
    for_scores: Callable[[Scores], Any] | None = None
    """The declared function, if it takes `Scores`. `compute` then calls it with one score."""

    @cached_property
    def version(self) -> int | str:
        """Its own version together with those of the views that it uses."""
        takes = Recording if self.takes == "Recording" else Score
        return with_view_versions(self.own_version, self.for_scores or self.compute, takes)

    def __call__(self, piece: Any) -> Any:
        return self.compute(piece)


def feature(
    compute: Callable[[Any], Any] | None = None,
    /,
    *,
    name: str | None = None,
    family: str | None = None,
    columns: Iterable[object] | None = None,
    version: int | str = 1,
    many: bool = False,
    sets: Iterable[str] = (),
    jsymbolic: str | None = None,
    notation: bool = False,
    treble: Iterable[object] = (),
    discrete: bool = False,
    values: Iterable[str] = (),
    sentinel: int | None = None,
    if_missing: str = "undefined",
    counts: bool = False,
    vocabulary: Vocabulary | None = None,
) -> Any:
    """Declare a function of one piece as a feature; its docstring is its definition.

    It returns a number, or raises `Undefined` with the reason. NaN and None are missing too.

    Args:
        name: The column's name; the function's by default.
        family: The group that it is computed and stored with; its module's name by default.
        columns: For a vector, a label for each value. The columns are named `name.label`.
        version: Raise it when the value changes, so that checkpoints compute it again. The
            versions of the views that it uses are added without being named.
        many: Whether the function takes a list of pieces and returns a value for each, as a
            `view` with `many=True` does. That suits a model that is quicker on a batch.
        sets: Sets that it belongs to, besides the one that its package names.
        jsymbolic: Its code in jSymbolic 2.2.
        notation: Whether it depends on how the piece is encoded: on its time signature, note
            values, key signature, spelling, voices, instruments, tempo, velocities, repeats or
            a player's timing. For a recording, on what lies above 4 kHz. `notation-free`
            leaves such features out.
        treble: For a vector of a recording, the labels of the only columns that depend on what
            lies above 4 kHz. They are not used for recordings of a lower bandwidth.
        discrete: Whether its whole numbers are categories.
        values: Its categories, if it returns one of some strings.
        sentinel: What is written for a missing value in place of the table's sentinel.
        if_missing: The reason to give where it returns NaN or None, also in part of a vector.
        counts: Whether it returns a mapping from terms to how often they occur. The commonest
            terms of the corpus become columns, named `name:term`.
        vocabulary: With it, a count feature returns two arrays: distinct codes, and counts.
    """

    def declare(function: Callable[[Any], Any]) -> Feature:
        own_name = name or function.__name__
        counted = counts or vocabulary is not None
        labels = [own_name] if columns is None else [f"{own_name}.{label}" for label in columns]
        if not labels:
            raise ValueError(f"{own_name} has no columns")
        annotations = [a for key, a in function.__annotations__.items() if key != "return"]
        follow_package_of(function)
        for_scores = function if annotations and annotations[0] in (Scores, "Scores") else None
        for_one = _for_one_score(function) if for_scores else function
        return Feature(
            compute=_for_one_piece(function, own_name) if many else for_one,
            for_scores=for_scores,
            name=own_name,
            family=family or function.__module__.rpartition(".")[2],
            definition=inspect.cleandoc(function.__doc__ or ""),
            columns=() if counted else tuple(labels),
            takes=_class_name(annotations[0]) if annotations else "Score",
            own_version=version,
            sets=tuple(sets),
            jsymbolic=jsymbolic,
            notation=notation,
            treble_columns=frozenset(f"{own_name}.{label}" for label in treble),
            discrete=discrete or bool(values),
            values=tuple(values),
            sentinel=sentinel,
            if_missing=if_missing,
            counts=counted,
            vocabulary=vocabulary,
        )

    return declare if compute is None else declare(compute)


@view
def _alone(score: Score) -> Scores:
    return Scores([score])


def _for_one_score(function: Callable[[Scores], Any]) -> Callable[[Score], Any]:
    def compute(score: Score) -> Any:
        with np.errstate(all="ignore"):
            values, unmet = outcome_of(function, _alone(score))
        if unmet or values is None:
            raise Undefined(unmet[0][1])
        if isinstance(values, tuple):  # a count feature's codes and counts
            return values[0].values, values[1]
        (value,) = values
        return value

    compute.__module__ = function.__module__
    return compute


def _for_one_piece(function: Callable[[Any], Any], name: str) -> Callable[[Any], Any]:
    def for_many(pieces: Any) -> Any:
        return function(pieces)

    # A view is stored under its function's name, which features from one factory would share.
    for_many.__module__, for_many.__qualname__ = function.__module__, f"feature.{name}"
    return view(many=True)(for_many)


def _class_name(annotation: object) -> str:
    """The kind of piece that an annotation names. It may be a string, or music21's `Score`."""
    written = annotation if isinstance(annotation, str) else repr(annotation)
    if "stream" in written.lower():
        return "Stream"
    return next((name for name in ("Recording", "Piece") if name in written), "Score")


def fraction(chosen: np.ndarray) -> float:
    """The share of true values, which is undefined if there are none to choose from."""
    if not len(chosen):
        raise Undefined("nothing to count")
    return np.count_nonzero(chosen) / len(chosen)
