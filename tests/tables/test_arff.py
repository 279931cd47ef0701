from pathlib import Path

import numpy as np
import pytest

from musfeat.errors import MusfeatError
from musfeat.tables.read import read_table

ORDINARY = Path(__file__).parents[1] / "ordinary-files"
HEAD = "@relation r\n@attribute x numeric % cm\n@attribute c {a,'b, 5%'} % two\n@data % rows\n"


@pytest.mark.parametrize("name", ["class-named-na", "comment", "tabs"])
def test_ordinary_files(name):
    assert read_table(ORDINARY / f"{name}.arff").numbers.tolist() == [[1, 0], [2, 1]]


@pytest.mark.parametrize(
    "rows",
    [
        "0,a\n2, 'b, 5%' % it's a note\n?,?",
        "0 a\n  % a note\n2  'b, 5%'\n? ?\n",
        "0,\ta\n2\t'b, 5%'\t\nNA,?\n",
        "{}\n{0 2, 1 'b, 5%'}\n{0 ?,1 ?}\n",
    ],
)
def test_every_way_to_write_rows(tmp_path, rows):
    (path := tmp_path / "t.arff").write_text(HEAD + rows)
    table = read_table(path)
    assert table.columns[1].values == ("a", "b, 5%")
    np.testing.assert_array_equal(table.numbers, [[0, 0], [2, 1], [np.nan, np.nan]])


@pytest.mark.parametrize("row", ["{0 2", "{7 1}", "{-1 a}", "{0}"])
def test_a_wrong_sparse_row_is_named(tmp_path, row):
    (path := tmp_path / "t.arff").write_text(HEAD + row + "\n")
    with pytest.raises(MusfeatError, match="line 5"):
        read_table(path)
