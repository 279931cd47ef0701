"""Small tables for tests, and ways to compare them."""

import numpy as np

from musfeat.tables.table import FORMAT_VERSION, Column, Table


def extracted(classes, groups=None, statuses=None):
    """A table shaped as `extract` writes it. A class of None is missing."""
    count = len(classes)
    values = tuple(sorted({name for name in classes if name is not None}))
    columns = [
        Column("id", "string", "meta", attributes={"musfeat": FORMAT_VERSION}),
        Column("group", "string", "meta"),
        Column("status", "string", "meta"),
        Column("x", attributes={"family": "f"}),
        Column("class", "discrete", "class", values),
    ]
    codes = [np.nan if name is None else values.index(name) for name in classes]
    ids = [f"{n}.abc" for n in range(count)]
    texts = {"id": ids, "group": groups or ids, "status": statuses or ["ok"] * count}
    return Table(columns, np.array([np.arange(count) / 7, codes], np.float32).T, texts)


def assert_same(found, expected):
    assert found.columns == expected.columns
    assert found.texts == expected.texts
    np.testing.assert_array_equal(found.numbers.astype(expected.numbers.dtype), expected.numbers)


def assert_orange_reads(path, table):
    import Orange.data

    loaded = Orange.data.Table(str(path))
    assert len(loaded) == len(table)
    numbers = iter(table.numbers.T)
    roles = {
        "feature": loaded.domain.attributes,
        "class": loaded.domain.class_vars,
        "meta": loaded.domain.metas,
    }
    for role, variables in roles.items():
        assert len(variables) == sum(column.role == role for column in table.columns)
    variables = {role: iter(variables) for role, variables in roles.items()}
    for column in table.columns:
        variable = next(variables[column.role])
        assert variable.name.strip() == column.name
        attributes = {k: str(v) for k, v in variable.attributes.items() if k != "only_value"}
        assert attributes == column.attributes
        cells = loaded.get_column(variable)
        if column.type == "string":
            assert list(cells) == table.texts[column.name]
        elif column.type == "discrete":
            names = [value.replace("\u2060", "") for value in variable.values]
            assert _named(cells, names) == _named(next(numbers), column.values)
            assert len(column.values) < 2 or tuple(names) == column.values
        else:
            np.testing.assert_array_equal(cells.astype(table.numbers.dtype), next(numbers))


def _named(codes, values):
    return [None if np.isnan(code) else values[int(code)] for code in codes]
