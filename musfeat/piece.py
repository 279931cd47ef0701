"""What readers take and give (a document and the piece in it), and views of a piece."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar, get_args, overload

from musfeat.errors import Undefined

Kind = Literal["score", "audio", "lyrics"]
KINDS: tuple[Kind, ...] = get_args(Kind)

IN_MEMORY = "(memory)"
"""In place of a suffix, for a piece that a caller passed as an object. No file can have it."""


class Document(NamedTuple):
    """The stored form of one piece: a whole file, or one tune cut out of a tunebook.

    `suffix` is in lower case, with its dot. Recordings on disk come as a `path` with empty
    `data`, since they are read in blocks.
    """

    suffix: str
    data: bytes
    path: Path | None = None


class Notice(NamedTuple):
    """Something that a reader passed over and that could have been a note.

    `line` counts from 1 within the document; it is 0 when the text names a bar instead.
    """

    text: str
    line: int = 0


@dataclass(eq=False, kw_only=True)
class Piece:
    """What scores, recordings and texts have in common. Used alone, it is a song text.

    `fields` holds header fields under the format's own names (`R`, `COM`), and under `title`
    and `composer` where they are known. `encoder` is the program or person that wrote the
    file. `text` is the sung words: a line a line, verses in order.
    """

    format: str
    encoder: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    text: str = ""
    notices: list[Notice] = field(default_factory=list)
    document: Document | None = field(default=None, repr=False)

    @property
    def title(self) -> str:
        return self.fields.get("title", "")


P = TypeVar("P", bound=Piece)
T = TypeVar("T")


_BATCH = "_batch"


@overload
def view(compute: Callable[[P], T], /) -> Callable[[P], T]: ...
@overload
def view(
    *, version: int | str = 1, many: Literal[False] = False
) -> Callable[[Callable[[P], T]], Callable[[P], T]]: ...
@overload
def view(
    *, version: int | str = 1, many: Literal[True]
) -> Callable[[Callable[[Sequence[P]], Sequence[T | Undefined]]], Callable[[P], T]]: ...
def view(compute: Any = None, /, *, version: int | str = 1, many: bool = False) -> Any:
    """Make a function of a piece a shared view, which is computed once for each piece.

    If it raises `Undefined`, that is remembered too.

    Args:
        version: Raise it when the result changes. Every feature that uses the view, directly or
            through other views, is then computed again.
        many: Whether the function takes a list of pieces and returns a result for each, with an
            `Undefined` in place of a result that does not exist. The view is still called with
            one piece; the first call computes it for all the pieces that are read with that one.
            A piece's result must not depend on the other pieces.
    """

    def declare(function: Any) -> Any:
        cached = wraps(function)(_cached(function, many))
        vars(cached)["version"] = version
        return cached

    return declare if compute is None else declare(compute)


def _cached(compute: Any, many: bool) -> Callable[[Any], Any]:
    key = f"{compute.__module__}.{compute.__qualname__}"
    reason_key = f"{key}!"

    def cached(piece: Piece) -> Any:
        views = piece.__dict__
        if key in views:
            return views[key]
        if reason_key in views:
            raise Undefined(views[reason_key])
        if many:
            compute_batch(piece)
            return cached(piece)
        try:
            value = views[key] = compute(piece)
        except Undefined as error:
            views[reason_key] = str(error)
            raise
        return value

    def compute_batch(piece: Piece) -> None:
        batch = piece.__dict__.get(_BATCH)
        pieces = [piece]
        if batch and key not in batch.failed_views:
            pieces = [p for p in batch.pieces() if not (key in vars(p) or reason_key in vars(p))]
        try:
            results = compute(pieces)
            if len(results) != len(pieces):
                raise ValueError(f"gave {len(results)} results for {len(pieces)} pieces")
        except Exception as error:
            if batch and len(pieces) > 1:
                # One piece may be the cause, so each piece is computed alone from now on.
                batch.failed_views.add(key)
                return
            if not isinstance(error, Undefined):
                raise
            results = [Undefined(str(error))]
        for each, result in zip(pieces, results, strict=True):
            if isinstance(result, Undefined):
                each.__dict__[reason_key] = str(result)
            else:
                each.__dict__[key] = result

    return cached


class _Batch(NamedTuple):
    pieces: Callable[[], Sequence[Piece]]
    failed_views: set[str]


@contextmanager
def together(
    pieces: Sequence[Piece], with_others: Callable[[], Sequence[Piece]] | None = None
) -> Iterator[None]:
    """Within the block, a view with `many=True` is computed for all these pieces in one call.

    `with_others` gives these pieces and further ones, which are then made only if they are needed.
    """
    batch = _Batch(with_others or (lambda: pieces), set())
    for piece in pieces:
        piece.__dict__[_BATCH] = batch
    try:
        yield
    finally:
        for piece in pieces:
            piece.__dict__.pop(_BATCH, None)


def batch_of(piece: Piece) -> Sequence[Piece]:
    """The pieces that are `together` with this one, itself included."""
    batch = piece.__dict__.get(_BATCH)
    return batch.pieces() if batch else [piece]


class _ViewProperty(Generic[T]):
    def __init__(self, cached: Callable[[Any], T]) -> None:
        self.cached = cached
        self.__doc__ = cached.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, piece: Piece | None, owner: type | None = None) -> T:
        if piece is None:
            return self  # type: ignore[return-value]
        value = piece.__dict__[self.name] = self.cached(piece)
        return value


@overload
def view_property(compute: Callable[[Any], T], /) -> _ViewProperty[T]: ...
@overload
def view_property(*, version: int | str) -> Callable[[Callable[[Any], T]], _ViewProperty[T]]: ...
def view_property(compute: Any = None, /, *, version: int | str = 1) -> Any:
    """A `view` that is read as an attribute of the piece, as in `score.melodic_intervals`."""

    def declare(function: Any) -> Any:
        return _ViewProperty(view(version=version)(function))

    return declare if compute is None else declare(compute)
