"""Writing a table's file, unless the file is up to date already."""

import hashlib
import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from musfeat import __version__
from musfeat.extraction.columns import provenance
from musfeat.extraction.tabulate import Tabulation
from musfeat.files import atomic_write, remove_abandoned
from musfeat.tables.write import write_table


class TableFile:
    """A stamp in the checkpoint says what the file was made from, and its size and time then."""

    def __init__(self, tabulation: Tabulation) -> None:
        self._tabulation = tabulation
        self._path = Path(str(tabulation.plan.request.output))
        self._stamp_file = tabulation.plan.request.saved_file(".stamp")

    def is_up_to_date(self) -> bool:
        """Whether the file holds this table, and has not been changed since it was written."""
        with suppress(FileNotFoundError):
            return self._stamp_file.read_bytes() == self._stamp()
        return False

    def write(self) -> None:
        remove_abandoned(self._path.parent, self._path.name)
        if self.is_up_to_date():
            self._path.touch()  # or Make would take it for stale
        else:
            write_table(self._path, self._tabulation.columns, self._tabulation.blocks())
        with atomic_write(self._stamp_file) as file:
            file.write(self._stamp())

    def _stamp(self) -> bytes:
        written = self._path.stat()
        return f"{self._digest} {written.st_size} {written.st_mtime_ns}".encode()

    @cached_property
    def _digest(self) -> str:
        """A hash of everything that decides the table's bytes."""
        table = self._tabulation
        plan, request = table.plan, table.plan.request
        inputs = [
            [__version__, provenance(plan), request.sentinel, request.max_counts],
            [[f.name, f.sets, f.family, f.notation, f.discrete, f.sentinel] for f in plan.features],
            plan.like and repr((plan.like.columns, plan.like.classes)),
            [table.checkpointed.keys[n] for n in table.pieces],
            table.checkpointed.flawed().nonzero()[0].tolist(),
            [[item.id for item in table.items], table.given_groups, table.statuses, table.folds],
            [repr(table.target.column), table.target.values.tolist(), repr(table.given_metas)],
            [str(plan.naming.groups), table.checkpointed.about_column],
        ]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()
