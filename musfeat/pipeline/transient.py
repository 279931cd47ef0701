"""Extracting a table that is wanted only in memory."""

from collections.abc import Sequence
from logging import LogRecord
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from musfeat.files import StrPath
from musfeat.pipeline.extract import extract
from musfeat.progress import log
from musfeat.tables.read import read_table
from musfeat.tables.table import Table


def transient_table(sources: Sequence[StrPath], **options: Any) -> Table:
    """The table that `extract` would write. No file is left, and no message names one."""
    with TemporaryDirectory(prefix="musfeat-") as folder:

        def is_about_the_sources(record: LogRecord) -> bool:
            return folder not in record.getMessage()

        log.addFilter(is_about_the_sources)
        try:
            extract(sources, path := Path(folder, "new.parquet"), **options)
        finally:
            log.removeFilter(is_about_the_sources)
        return read_table(path)
