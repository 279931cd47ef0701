"""Tables as pandas DataFrames, and DataFrames as tables."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from musfeat.errors import UsageError, suggestion
from musfeat.progress import counted, examples, log
from musfeat.tables import frame_header
from musfeat.tables.fields import GROUP_FIELDS
from musfeat.tables.header import is_number
from musfeat.tables.table import RESERVED_NAMES, Column, Table

_HEADER = frame_header.KEY
_TARGET_NAMES = ("class", "target", "label")
_OLD_INDEX = re.compile(r"(index|level_0|Unnamed: 0(\.\d+)?)$")
"""What pandas calls an old index. Rows are often sorted by class, so it would give that away."""


class FeatureFrame(pd.DataFrame):
    """A DataFrame that keeps its header in `merge`, `join` and `concat`, where pandas drops it."""

    @property
    def _constructor(self) -> type["FeatureFrame"]:
        return FeatureFrame

    def __finalize__(self, other: Any, method: str | None = None, **kwargs: Any) -> "FeatureFrame":
        super().__finalize__(other, method, **kwargs)
        # Importing Orange replaces the method of pandas with one that never copies `attrs`.
        if _HEADER in getattr(other, "attrs", ()):
            self.attrs[_HEADER] = other.attrs[_HEADER]
        if method in ("merge", "concat"):
            parts = getattr(other, "objs", None) or getattr(other, "input_objs", None)
            parts = parts or (other.left, other.right)
            headed = {part.attrs[_HEADER]: part for part in parts if _HEADER in part.attrs}
            if len(headed) == 1:
                self.attrs[_HEADER] = next(iter(headed))
            elif headed:
                stacked = method == "concat" and len(self) == sum(map(len, parts))
                headers = list(map(header_of, headed.values()))
                columns = frame_header.combined(headers, stacked=stacked)
                self.attrs[_HEADER] = frame_header.encoded(columns)
        return self


def to_frame(table: Table, *, only_features: bool = False) -> FeatureFrame:
    """With `only_features`, all cells are numbers: a category that is a word gives its index."""
    numeric = [column for column in table.columns if column.type != "string"]
    others: dict[str, Any] = {} if only_features else dict(table.texts)
    numbers, plain = table.numbers.copy(), []
    for place, column in enumerate(numeric):
        if only_features and column.role != "feature":
            continue
        if column.type == "continuous":
            plain.append(place)
        elif column.type == "discrete" and column.role == "feature" and _has_numbers(column):
            listed = np.array([*map(float, column.values), np.nan])
            numbers[:, place] = listed[_codes(numbers[:, place])]
            plain.append(place)
        elif only_features:
            plain.append(place)
        elif column.type == "time":
            others[column.name] = pd.to_datetime(numbers[:, place], unit="s")
        else:
            others[column.name] = pd.Categorical.from_codes(
                _codes(numbers[:, place]), column.values
            )
    block = pd.DataFrame(numbers[:, plain], columns=[numeric[n].name for n in plain], copy=False)
    kept = [c for c in table.columns if not only_features or c.role == "feature"]
    if others:
        joined = pd.concat([block, pd.DataFrame(others)], axis=1)
        block = joined.reindex(columns=[column.name for column in kept])
    frame = FeatureFrame(block)
    frame.attrs[_HEADER] = frame_header.encoded(kept)
    return frame


def header_of(frame: pd.DataFrame) -> dict[str, Column]:
    """By name, the columns of the table that the frame came from; none for any other frame."""
    return frame_header.decoded(frame.attrs)


def from_frame(
    frame: pd.DataFrame,
    known: dict[str, Column],
    *,
    label: str | None = None,
    target: str | None = None,
    group: str | None = None,
    features: Sequence[str] = (),
) -> Table:
    """`known` are the columns whose roles and attributes are known. `as_table` has the rules."""
    _refuse_header_rows(frame)
    frame = _with_plain_names(frame)
    for name in filter(None, (label, target, group, *features)):
        if name not in frame:
            raise UsageError(f"the DataFrame has no column {name}; {suggestion(name, frame)}")
    if "id" in known and "id" not in frame:
        frame = frame.assign(id=frame.index.astype(str))  # its attributes describe the table
    if group:
        frame = frame.assign(group=frame[group])
    frame = _without_partial_features(frame, known, features)
    predicted = label or target or _target_name(frame, known)
    columns, added = [], []
    for name, dtype in frame.dtypes.items():
        is_meta = known or name == group or _describes_pieces(name)
        column = known.get(name) or Column(name, role="meta" if is_meta else "feature")
        if name == predicted:
            own = (
                known[name].type == "continuous"
                if name in known and known[name].role == "class"
                else name == "target"
            )
            is_a_number = bool(target) or (not label and own and is_numeric_dtype(dtype))
            columns.append(_as_target(column, dtype, is_a_number))
            continue
        if name in features:
            column = replace(column, role="feature")
        elif column.role == "class" or name == group:
            column = replace(column, role="meta")
        elif known and name not in known and is_numeric_dtype(dtype):
            added += [] if _describes_pieces(name) else [name]
        columns.append(_typed(column, dtype, name in known, name in features))
    if added:
        log.warning(
            "%s: added to the table, and not learned from; to learn from a column, use "
            "musfeat.as_table(frame, features=[%r])",
            *(examples(added), added[0]),
        )
    return _filled(frame, columns)


def _describes_pieces(name: str) -> bool:
    """Whether the name alone shows that a column is no feature."""
    return name in RESERVED_NAMES or name.casefold() in GROUP_FIELDS or bool(_OLD_INDEX.match(name))


def _refuse_header_rows(frame: pd.DataFrame) -> None:
    """Refuse a table's file that pandas read with its rows of types and flags as data."""
    if len(frame) > 1 and len(frame.columns) and "musfeat=" in str(frame.iat[1, 0]):
        raise UsageError(
            "the DataFrame's first two rows are the types and flags of a musfeat table; read its "
            "file with musfeat.read_table(path).to_frame()"
        )


def _without_partial_features(
    frame: pd.DataFrame, known: dict[str, Column], wanted: Sequence[str]
) -> pd.DataFrame:
    """Without the features that only some of the frames in a concatenation had.

    Each extraction chooses its own n-grams and words, so their gaps would give the class away.
    """
    partial = [name for name in frame if name in known and known[name].role == "ignore"]
    terms: dict[str, list[str]] = {}
    for column in (known[name] for name in frame if name in known):
        if column.role == "feature" and "counts" in column.attributes:
            terms.setdefault(column.attributes["counts"], []).append(column.name)
    # A frame may have lost the record of its concatenation. A piece has all counts of a feature or
    # none, so gaps among them show it too.
    for names in terms.values():
        gaps = frame[names].isna().to_numpy()
        partial += np.array(names)[gaps[~gaps.all(axis=1)].any(axis=0)].tolist()
    if not (partial := [name for name in partial if name not in wanted]):
        return frame
    log.warning(
        "%s left out, such as %s, which only some of the concatenated frames have; to keep all, "
        "extract the pieces in one call",
        *(counted(len(partial), "column"), partial[0]),
    )
    return frame.drop(columns=partial)


def _with_plain_names(frame: pd.DataFrame) -> pd.DataFrame:
    """With text for column names, and with the ids or several levels of the index as columns."""
    if frame.index.nlevels > 1:
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        frame = frame.reset_index(levels).reset_index(drop=True)
    if "id" not in frame and (frame.index.name == "id" or frame.index.inferred_type == "string"):
        frame = frame.rename_axis("id").reset_index()
    if frame.columns.inferred_type != "string":
        frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    for name in frame.columns[frame.columns.duplicated()]:
        raise UsageError(f"the DataFrame has several columns named {name}; rename or drop one")
    return frame


def _target_name(frame: pd.DataFrame, known: dict[str, Column]) -> str | None:
    own = [column.name for column in known.values() if column.role == "class"]
    present = [name for name in (*own, *_TARGET_NAMES) if name in frame]
    present = [name for name in present if name in own or name not in known]
    filled = [name for name in dict.fromkeys(present) if frame[name].notna().any()]
    if len(filled) > 1 and not frame[filled[0]].astype(str).equals(frame[filled[1]].astype(str)):
        raise UsageError(
            f"the DataFrame has both {filled[0]} and {filled[1]}; drop one, or say which to "
            f"predict, as in musfeat.as_table(frame, "
            f"{'target' if filled[1] == 'target' else 'label'}={filled[1]!r})"
        )
    return next(iter(filled or present), None)


def _as_target(column: Column, dtype: Any, is_a_number: bool) -> Column:
    if is_a_number and not is_numeric_dtype(dtype):
        raise UsageError(f"the target {column.name} holds text; convert it with pandas.to_numeric")
    if is_a_number:
        return replace(column, type="continuous", role="class", values=())
    return replace(column, type="discrete", role="class")


def _typed(column: Column, dtype: Any, is_known: bool, is_wanted: bool) -> Column:
    """The column with the type that its cells now have."""
    if is_known and column.type == "continuous" and column.role == "feature":
        return column
    if is_datetime64_any_dtype(dtype):
        return replace(column, type="time", values=())
    if column.role == "feature":
        if column.type == "discrete" or isinstance(dtype, pd.CategoricalDtype):
            return replace(column, type="discrete")
        if is_numeric_dtype(dtype):
            return replace(column, type="continuous")
        if is_wanted:
            return replace(column, type="discrete")
    if is_known and column.type != "string" and (column.values or is_numeric_dtype(dtype)):
        return column
    return replace(column, type="string", role="meta", values=())


def _filled(frame: pd.DataFrame, columns: list[Column]) -> Table:
    numeric = [column for column in columns if column.type != "string"]
    plain = {c.name: place for place, c in enumerate(numeric) if c.type == "continuous"}
    is_extracted = any("musfeat" in column.attributes for column in columns)
    timeless = all(column.type != "time" for column in columns)
    numbers = np.empty(
        (len(frame), len(numeric)), np.float32 if is_extracted and timeless else float
    )
    try:
        numbers[:, list(plain.values())] = frame[list(plain)].to_numpy(
            numbers.dtype, na_value=np.nan
        )
    except (ValueError, TypeError):
        name = next(name for name in plain if not is_numeric_dtype(frame[name]))
        raise UsageError(
            f"the feature {name} holds text; restore its numbers, or drop it"
        ) from None
    listed = {}
    for place, column in enumerate(numeric):
        if column.type == "discrete":
            listed[column.name], numbers[:, place] = _discrete(column, frame[column.name])
        elif column.type == "time":
            moments = pd.to_datetime(frame[column.name], utc=True)
            numbers[:, place] = (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    numbers[np.isinf(numbers)] = np.nan
    texts = {c.name: _texts(frame[c.name]) for c in columns if c.type == "string"}
    return Table([listed.get(column.name, column) for column in columns], numbers, texts)


def _discrete(column: Column, cells: pd.Series) -> tuple[Column, np.ndarray]:
    """The column with all the values that occur, after those that it had; and their indices."""
    if is_numeric_dtype(cells) and column.role == "feature" and not _has_numbers(column):
        codes = cells.to_numpy(float, na_value=np.nan)
        if np.isin(codes[~np.isnan(codes)], range(len(column.values))).all():
            return column, codes
    texts = _texts(cells)
    spelt = {_text(float(value)): value for value in column.values if is_number(value)}
    texts = [text if text in column.values else spelt.get(text, text) for text in texts]
    ordered = (
        map(_text, cells.cat.categories) if isinstance(cells.dtype, pd.CategoricalDtype) else ()
    )
    found = set(texts) - {""}
    values = dict.fromkeys([*column.values, *(v for v in ordered if v in found), *sorted(found)])
    code = {value: n for n, value in enumerate(values)}
    return replace(column, values=tuple(values)), np.array([code.get(t, np.nan) for t in texts])


def _texts(cells: pd.Series) -> list[str]:
    pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
    return ["" if missing else _text(cell) for cell, missing in pairs]


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _codes(numbers: np.ndarray) -> np.ndarray:
    return np.nan_to_num(numbers, nan=-1).astype(int)


def _has_numbers(column: Column) -> bool:
    return all(map(is_number, column.values))
