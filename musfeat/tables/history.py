"""What `split` records in the header of its two tables, and the commands that made a table."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import PurePath

from musfeat.tables.table import Column

SPLITS = "splits"
"""The attribute that lists every split which led to a table."""
_SHEET_RULE = re.compile(r"(?:[^:]*=)?csv:(.+):[^:]+", re.IGNORECASE)


@dataclass(frozen=True)
class Split:
    """It names no file, so that equal splits give equal tables."""

    method: str
    test_size: float
    seed: int
    train_rows: int
    test_rows: int
    together: Sequence[str] = ()
    """The fields that were kept on one side, though the table's groups did not ask for it."""
    held_out: float = 0
    """A quick model's score with those fields held out."""
    mixed: float = 0
    """Its score without."""
    ignore_groups: bool = False

    def options(self) -> list[str]:
        """Those of the command that makes this split."""
        words = ["--method", self.method, "--test-size", self.test_size, "--seed", self.seed]
        return [*map(str, words), *["--ignore-groups"] * self.ignore_groups]


def splits(columns: Sequence[Column]) -> list[Split]:
    # The header may have been edited by hand, and its history is no reason to refuse a table.
    try:
        return [Split(**entry) for entry in json.loads(_attribute(columns, SPLITS))]
    except (ValueError, TypeError):
        return []


def with_split(columns: Sequence[Column], split: Split) -> Mapping[str, str]:
    """The attribute that records one more split."""
    entries = [asdict(entry) for entry in (*splits(columns), split)]
    return {SPLITS: json.dumps(entries, separators=(",", ":"))}


def commands(columns: Sequence[Column], rows: int, name: str, other_half: str = "") -> list[str]:
    """The commands that make the table `name` from its sources, as far as its header tells.

    Args:
        other_half: If this is a test table, the name of its training table.
    """
    extract, done = _attribute(columns, "command"), splits(columns)
    lines: list[str] = []
    if name.startswith("<"):  # a table in memory, which Python may have changed in any way
        made = [f"{extract} -o features.tab", f"# {name} was made from that table in Python"]
        return made if extract else []
    for number, split in reversed(list(enumerate(done))):
        is_training = rows == split.train_rows and not other_half
        other = other_half or _beside(name, "test.tab" if is_training else "train.tab")
        train, test = (name, other) if is_training else (other, name)
        whole = f"part{number}.tab" if number else "features.tab" if extract else "TABLE"
        name, rows, other_half = _beside(name, whole), split.train_rows + split.test_rows, ""
        options = split.options()
        lines.insert(0, command_line("split", name, "--train", train, "--test", test, *options))
    return [f"{extract} -o {shlex.quote(name)}", *lines] if extract else lines


def sheets(columns: Sequence[Column]) -> list[str]:
    """The spreadsheets that a table's labels, targets, groups and metas were taken from."""
    try:
        words = shlex.split(_attribute(columns, "command"))
    except ValueError:
        return []
    return [found[1] for word in words if (found := _SHEET_RULE.fullmatch(word))]


def command_line(*words: object) -> str:
    return shlex.join(["musfeat", *map(str, words)])


def _beside(path: str, name: str) -> str:
    return str(PurePath(path).with_name(f"other-{name}" if PurePath(path).name == name else name))


def _attribute(columns: Sequence[Column], key: str) -> str:
    return next((column.attributes[key] for column in columns if key in column.attributes), "")
