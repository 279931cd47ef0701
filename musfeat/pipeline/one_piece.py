"""The piece that `--piece` names."""

from musfeat.corpus.items import Item
from musfeat.errors import MusfeatError, suggestion
from musfeat.files import StrPath
from musfeat.progress import counted, log


def chosen_item(items: list[Item], piece: str | None, source: StrPath, doing: str) -> Item:
    """By its id or its place from 1; the first by default."""
    if not items:
        raise MusfeatError(f"{source} holds no piece; check the path")
    held = counted(len(items), "piece")
    if piece is None:
        if len(items) > 1:
            log.info("%s %s, the first of %s; --piece takes another", doing, items[0].id, held)
        return items[0]
    by_id = {item.id: item for item in items}
    if piece in by_id:
        return by_id[piece]
    if piece.isdecimal() and 1 <= int(piece) <= len(items):
        return items[int(piece) - 1]
    raise MusfeatError(f"{source} has {held}, and none is {piece}; {suggestion(piece, by_id)}")
