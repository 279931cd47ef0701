"""Whether a test has pieces that the models, or the learned features, have already met."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from scipy.stats import binom

from musfeat.errors import MusfeatError
from musfeat.learning.dataset import Dataset
from musfeat.learning.scoring.results import Caution
from musfeat.progress import counted

_BY_CHANCE = 1e-3
_WITH_LABELS = ", with their classes, which inflates the scores"


@dataclass(frozen=True)
class Seen:
    """The pieces of a table, by content."""

    table: str
    data_hash: str
    split: str
    """Equal in the two halves of one split."""
    ids: list[str]
    groups: list[str]
    fingerprints: list[str]
    """Of the music; empty in a table that `extract` did not write."""
    rows: list[str]
    """Of the feature cells and the class, where there are no fingerprints."""

    @classmethod
    def of(cls, data: Dataset, data_hash: str, by_rows: bool = False) -> "Seen":
        fingerprints = data.meta("fingerprint")
        rows = []
        if by_rows or not any(fingerprints):
            names = (data.classes[label] for label in data.labels)
            rows = [f"{row} {name}" for row, name in zip(data.row_hashes(), names, strict=True)]
        split = data.attribute("split")
        return cls(
            data.name, data_hash, split, data.meta("id"), data.meta("group"), fingerprints, rows
        )


def check_unseen(test: Dataset, data_hash: str, training: Seen) -> list[Caution]:
    """Refuse a test table that shares pieces with the training table.

    Copies that `split` was told to deal at random or in turn are only warned of.
    """
    remedy = "test on other pieces, or use split or --folds"
    if data_hash == training.data_hash:
        raise MusfeatError(f"{test.name} is the table that the models were trained on; {remedy}")
    seen = Seen.of(test, data_hash, by_rows=bool(training.rows))
    known, given = (s.rows if training.rows else s.fingerprints for s in (training, seen))
    contents = set(known) - {""}
    shared = [row for row, content in enumerate(given) if content in contents]
    halves = bool(seen.split) and seen.split == training.split
    named = set(zip(training.ids, known, strict=True))
    same_piece = any(seen.ids[row] and (seen.ids[row], given[row]) in named for row in shared)
    if training.rows:
        refused = same_piece or _beyond_chance(len(shared), len(given), known)
    else:
        refused = same_piece or (bool(shared) and not halves)
    if refused:
        raise MusfeatError(
            f"{test.name} shares {counted(len(shared), 'piece')} with the training table "
            f"{training.table}, such as {test.ids()[shared[0]]}; {remedy}"
        )
    # Group names mean the same only within one extraction.
    groups = set(training.groups) - {""} if halves else set()
    related = {*shared, *(row for row, group in enumerate(seen.groups) if group in groups)}
    message = (
        f"{len(related):,} of {counted(len(test), 'test piece')} have a copy, a twin or a piece "
        "of their group among the training pieces, which can flatter the scores."
    )
    return [Caution("twins", message)] if related else []


def learned_from_cautions(test: Dataset) -> list[Caution]:
    """Learned features, such as kernels and patterns, record the pieces that they came from."""
    learned = defaultdict[str, set[str]](set)
    for about in (column.attributes for column in test.table.columns):
        if about.get("learned_from"):
            learned[about.get("family", "features")].update(about["learned_from"].split(","))
    fingerprints = test.meta("fingerprint")
    return [
        Caution(
            "learned-from",
            f"{count:,} of {counted(len(test), 'test piece')} are among those that the {family} "
            f"were learned from{_WITH_LABELS if family == 'patterns' else ''}. For a clean test, "
            "split first and learn them with --only train.tab.",
        )
        for family, known in learned.items()
        if (count := sum(fingerprint in known for fingerprint in fingerprints))
    ]


def _beyond_chance(shared: int, rows: int, training: list[str]) -> bool:
    """Two irises may measure the same; but hardly more often than two of the training rows do."""
    repeated = sum(count for count in Counter(training).values() if count > 1)
    chance = min(1, (repeated + 2 + 2 * repeated**0.5) / len(training))
    return bool(binom.sf(shared - 1, rows, chance) < _BY_CHANCE)
