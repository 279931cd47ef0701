"""What readers take and give: a document's bytes, and the piece in them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar, get_args

from musfeat.errors import Undefined

Kind = Literal["score", "audio", "lyrics"]
KINDS: tuple[Kind, ...] = get_args(Kind)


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


def view(compute: Callable[[P], T]) -> Callable[[P], T]:
    """Make a function of a piece a shared view: computed once a piece, when first asked for.

    That it is `Undefined` is remembered too.
    """
    key = f"{compute.__module__}.{compute.__qualname__}"
    reason = f"{key}!"

    @wraps(compute)
    def cached(piece: P) -> T:
        views = piece.__dict__
        if key in views:
            return views[key]
        if reason in views:
            raise Undefined(views[reason])
        try:
            value = views[key] = compute(piece)
        except Undefined as error:
            views[reason] = str(error)
            raise
        return value

    return cached
