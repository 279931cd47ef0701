"""Tables as the learning steps take them: for fitting, or for models that are fitted already."""

from musfeat.extraction.recipe import Like
from musfeat.files import StrPath
from musfeat.learning.dataset import Dataset
from musfeat.learning.models.conforming import conformed
from musfeat.learning.models.manifest import COLUMNS
from musfeat.learning.models.store import StoredModels
from musfeat.progress import log
from musfeat.tables.read import read_table


def load(table: StrPath) -> Dataset:
    data = Dataset.of(read_table(table), str(table))
    for weight in (column for column in data.table.columns if column.role == "weight"):
        log.warning("%s: the weights in %s are not used; each row counts once", table, weight.name)
    return data


def for_models(data: Dataset, stored: StoredModels, origin: str) -> Dataset:
    """With the models' columns, which must mean the same. `origin` is a table to extract like."""
    like(stored).check_table(data.table.columns, data.name)
    return conformed(data, stored.columns(), origin)


def like(stored: StoredModels) -> Like:
    """The training table's columns, for extracting new pieces in the same way."""
    return Like(str(stored.folder / COLUMNS), stored.header)
