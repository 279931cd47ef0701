"""Whether a test has pieces that the models, or the learned features, have already met."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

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
            numbers = data.targets
            names = [data.classes[n] for n in data.labels] if numbers is None else numbers.tolist()
            rows = [f"{row} {name}" for row, name in zip(data.row_hashes(), names, strict=True)]
        split = data.attribute("split")
        return cls(
            data.name, data_hash, split, data.meta("id"), data.meta("group"), fingerprints, rows
        )


def are_halves(test: Dataset, training: Seen) -> bool:
    """Whether one run of `split` made both tables."""
    return bool(training.split) and test.attribute("split") == training.split


def related_rows(
    test: Dataset, data_hash: str, training: Seen, rows: Dataset | None, per: str | None = None
) -> np.ndarray:
    """Which test rows have a copy, a twin or a piece of their group among the training rows.

    A test table with some of the very training pieces is refused, unless they are copies that
    `split` was told to deal at random or in turn.

    Args:
        rows: The training rows with their metas, if the models have them.
        per: A meta column whose values also count as groups.
    """
    remedy = "test on other pieces, or use split or --folds"
    if data_hash == training.data_hash:
        raise MusfeatError(f"{test.name} is the table that the models were trained on; {remedy}")
    seen = Seen.of(test, data_hash, by_rows=bool(training.rows))
    known, given = (s.rows if training.rows else s.fingerprints for s in (training, seen))
    contents = set(known) - {""}
    shared = [row for row, content in enumerate(given) if content in contents]
    halves = are_halves(test, training)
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
    related = np.zeros(len(test), bool)
    related[shared] = True
    if halves:
        related |= _also_in(seen.groups, training.groups)
    elif rows:
        related |= _twins(test, rows)
        # Without a rule, a group is named after a file, and another extraction may reuse the name.
        if test.groups_were_given() and test.group_rule() == rows.group_rule() != "":
            related |= _also_in(seen.groups, training.groups) & ~_also_in(seen.groups, seen.ids)
    if rows and per and (column := per.strip()) != "id":
        related |= _also_in(test.meta(column), rows.meta(column))
    return related


def twin_cautions(related: np.ndarray) -> list[Caution]:
    message = (
        f"{related.sum():,} of {counted(len(related), 'test piece')} have a copy, a twin or a "
        "piece of their group among the training pieces, which can flatter the scores."
    )
    return [Caution("twins", message)] if related.any() else []


def _also_in(cells: list[str], others: list[str]) -> np.ndarray:
    known = set(others) - {""}
    return np.array([cell in known for cell in cells], bool)


def _twins(test: Dataset, training: Dataset) -> np.ndarray:
    from musfeat.corpus.twins import twins_between

    new, known = ({n: rows.meta(n) for n in ("fingerprint", "sketch")} for rows in (test, training))
    if not (any(new["sketch"]) and any(known["sketch"])):
        return np.zeros(len(test), bool)
    return np.array(twins_between(new, known)) >= 0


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
    """Different things can have equal rows, but about as often as within the training table."""
    from scipy.special import bdtrc

    repeated = sum(count for count in Counter(training).values() if count > 1)
    chance = min(1, (repeated + 2 + 2 * repeated**0.5) / len(training))
    return bool(bdtrc(shared - 1, rows, chance) < _BY_CHANCE)
