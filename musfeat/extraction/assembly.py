"""Filling a table's rows from a checkpoint, one block at a time to bound memory."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from musfeat.arrow import from_numbers, from_strings, offsets, to_numbers
from musfeat.batch.checkpoint import Checkpoint, Found
from musfeat.batch.threads import in_threads
from musfeat.errors import MusfeatError
from musfeat.features.declaration import Feature
from musfeat.features.family import Family
from musfeat.progress import examples, log
from musfeat.runs import expand
from musfeat.tables.table import Column

_BLOCK_CELLS = 1 << 23
_NOWHERE = from_numbers(np.array([-1], np.int32))[0]


class Assembler:
    """Puts each stored value in its place among `columns`, which are all numeric."""

    def __init__(self, columns: Sequence[Column], families: Sequence[Family]) -> None:
        self._columns = columns
        self._families = {family.stored_as: family for family in families}
        counted: dict[str, list[int]] = {}
        fixed: dict[str, int] = {}
        for place, column in enumerate(columns):
            if "counts" in column.attributes:
                counted.setdefault(column.attributes["counts"], []).append(place)
            else:
                fixed[column.name] = place
        self._places: dict[str, np.ndarray] = {}
        self._terms: dict[str, pa.Array] = {}
        self._picked: dict[str, list[int]] = {}
        self._codes: dict[int, dict[float, int]] = {}
        for stored, family in self._families.items():
            if family.counts:
                places = counted.get(family.name, [])
                self._terms[stored] = _terms(
                    family.features[0], tuple(columns[n].name for n in places)
                )
            else:
                self._picked[stored] = [n for n, name in enumerate(family.columns) if name in fixed]
                places = [fixed[name] for name in family.columns if name in fixed]
                self._learn_codes(family, fixed)
            self._places[stored] = np.array(places, np.int64)
        self._unlisted: set[str] = set()

    def _learn_codes(self, family: Family, fixed: dict[str, int]) -> None:
        for feature in family.features:
            for place in (fixed[name] for name in feature.columns if name in fixed):
                if (column := self._columns[place]).type == "discrete":
                    listed = enumerate(column.values)
                    self._codes[place] = (
                        {feature.values.index(v): n for n, v in listed if v in feature.values}
                        if feature.values
                        else {float(value): n for n, value in listed}
                    )

    def blocks(
        self,
        checkpoint: Checkpoint,
        pieces: np.ndarray,
        sizes: np.ndarray,
        read: np.ndarray,
        cores: int,
    ) -> Iterator[np.ndarray]:
        """The rows of the pieces, which have `sizes` rows each. Those not `read` are missing."""
        starts = offsets(sizes)
        block_rows = max(1, _BLOCK_CELLS // len(self._columns))
        firsts = np.unique(starts[:-1] // block_rows, return_index=True)[1].tolist()

        def filled(span: tuple[int, int]) -> np.ndarray:
            first, last = span
            block = np.zeros((starts[last] - starts[first], len(self._columns)), np.float32)
            block[np.repeat(~read[first:last], sizes[first:last])] = np.nan
            chosen = first + read[first:last].nonzero()[0]
            for found in checkpoint.gather(list(self._families), pieces[chosen]):
                at = chosen[found.positions]
                self._place(found, block, expand(starts[at] - starts[first], sizes[at]))
            self._encode(block)
            return block

        yield from in_threads(filled, pairwise([*firsts, len(pieces)]), cores)
        if self._unlisted:
            names = examples(sorted(self._unlisted))
            log.warning("%s: a value that the earlier table never had counts as missing", names)

    def _place(self, found: Found, block: np.ndarray, rows: np.ndarray) -> None:
        places, values = self._places[found.column], to_numbers(found.flat("values"))
        if found.column in self._picked:
            picked = values.reshape(len(rows), -1)[:, self._picked[found.column]]
            block[np.ix_(rows, places)] = picked
            return
        term = pc.index_in(found.flat("terms"), self._terms[found.column])
        term = to_numbers(pc.coalesce(term, _NOWHERE))
        kept = (term >= 0).nonzero()[0]
        row = np.repeat(rows, to_numbers(found.flat("sizes")))
        block[row[kept], places[term[kept]]] = values[kept]
        undefined = to_numbers(pc.binary_length(found.flat("missing"))) > 0
        block[np.ix_(rows[undefined], places)] = np.nan

    def _encode(self, block: np.ndarray) -> None:
        """Turn the numbers in discrete columns into indices into their lists of values."""
        for place, codes in self._codes.items():
            numbers, which = np.unique(block[:, place], return_inverse=True)
            block[:, place] = np.array([codes.get(n, np.nan) for n in numbers.tolist()])[which]
            if not codes.keys() >= set(numbers[~np.isnan(numbers)].tolist()):
                self._unlisted.add(self._columns[place].name)


@lru_cache(maxsize=64)
def _terms(feature: Feature, names: tuple[str, ...]) -> pa.Array:
    """The terms of count columns as they are stored. A model asks for the same ones each time."""
    prefix = f"{feature.name}:"
    terms = [name.removeprefix(prefix) for name in names]
    if not (vocabulary := feature.vocabulary):
        return from_strings(terms)
    try:
        return from_numbers(np.array([vocabulary.parse(term) for term in terms], np.int64))
    except (ValueError, LookupError):
        raise MusfeatError(
            f"a column of {feature.name} has been renamed; restore its name"
        ) from None
