"""One of Orange's own tables as a musfeat table, and Orange's effect on pandas."""

from functools import cache
from typing import Any

import numpy as np

from musfeat.tables.header import is_number
from musfeat.tables.table import Column, Role, Table


def is_orange_table(value: object) -> bool:
    return any(kind.__module__ == "Orange.data.table" for kind in type(value).__mro__)


@cache
def restore_pandas_attrs() -> None:
    """Call this after importing Orange, which stops every DataFrame from passing on its `attrs`.

    Without it, a frame from `pandas.read_parquet` would lose its header once a model was trained.
    """
    import pandas as pd
    from pandas.core.generic import NDFrame

    oranges = pd.DataFrame.__finalize__

    def finalize(frame: Any, other: Any, method: str | None = None, **keywords: Any) -> Any:
        NDFrame.__finalize__(frame, other, method, **keywords)
        return oranges(frame, other, method, **keywords)

    pd.DataFrame.__finalize__ = finalize


def from_orange(data: Any) -> Table:
    domain, dense = data.domain, data.to_dense()
    metas = [variable for variable in domain.metas if variable.is_primitive()]
    columns = [
        *(_column(variable, "feature") for variable in domain.attributes),
        *(_column(variable, "class") for variable in domain.class_vars),
        *(_column(variable, "meta") for variable in metas),
    ]
    numbers = np.column_stack([dense.X, dense.Y, *map(dense.get_column, metas)]).astype(float)
    # Orange loads a sentinel such as -999 as a number.
    sentinels = ["?" if c.values else c.attributes.get("sentinel", "?") for c in columns]
    numbers[numbers == [float(text) if is_number(text) else np.nan for text in sentinels]] = np.nan
    strings = [variable for variable in domain.metas if variable.is_string]
    texts = {v.name: ["" if t != t else str(t) for t in dense.get_column(v)] for v in strings}
    columns = [*(_column(variable, "meta") for variable in strings), *columns]
    is_extracted = any("musfeat" in column.attributes for column in columns)
    return Table(columns, numbers.astype(np.float32) if is_extracted else numbers, texts)


def _column(variable: Any, role: Role) -> Column:
    attributes = {key: str(value) for key, value in variable.attributes.items()}
    if variable.is_string:
        return Column(variable.name, "string", role, (), attributes)
    if variable.is_discrete:
        return Column(variable.name, "discrete", role, tuple(variable.values), attributes)
    return Column(variable.name, "time" if variable.is_time else "continuous", role, (), attributes)
