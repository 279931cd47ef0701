"""The meta columns of a table: what is known of each row besides its features and its target."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from musfeat.corpus.rules import Fields, field_value, one_spelling
from musfeat.tables.table import Column

CREDIT_FIELDS = {
    "artist": ("artist",),
    "album": ("album",),
    "composer": ("composer",),
    "work": ("work", "work-title", "workTitle", "OPR"),
}
"""Header fields that may name a group, each with its names in the various formats."""


class Meta(NamedTuple):
    column: Column
    cells: list[str]
    """One for each piece."""

    @classmethod
    def of(cls, name: str, cells: Sequence[str], **attributes: str) -> "Meta":
        given = {key: text for key, text in attributes.items() if text}
        return cls(Column(name, "string", "meta", attributes=given), list(cells))


def credit_metas(fields: Sequence[Fields]) -> list[Meta]:
    """A column for each of `CREDIT_FIELDS` that some piece has."""
    metas = []
    for name, spellings in CREDIT_FIELDS.items():
        cells = [_first_field(own, spellings) for own in fields]
        if any(cells):
            metas.append(Meta.of(name, one_spelling(cells), field="yes"))
    return metas


def _first_field(fields: Fields, names: Sequence[str]) -> str:
    return " ".join(next(filter(None, (field_value(fields, name) for name in names)), "").split())


def trait_metas(traits: Sequence[Mapping[str, str]]) -> list[Meta]:
    """A column for each property of the encoding, such as whether the timing is played."""
    names = dict.fromkeys(name for own in traits for name in own)
    return [Meta.of(name, [own.get(name, "") for own in traits], trait="yes") for name in names]
