"""Finding near-duplicate pieces, and merging them with the user's groups.

A sketch is a sorted set of hashes. Two pieces are twins when their sketches overlap enough.
"""

import base64
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

from musfeat.progress import counted, log

SKETCH_SIZE = 128
"""A piece with more hashes than this keeps only the smallest, as a sample."""

FEWEST_SHARED = 8
"""Sketches that share fewer hashes may do so by chance; they are twins only if they are equal."""

COMMONPLACE = 0xFF
"""These bits are set in the hash of a run that many pieces have by chance, such as a scale."""
_MOSTLY_COMMONPLACE = 0.6
_COMMONPLACE_WEIGHT = 0.2
"""What such a run counts for between pieces that mostly consist of them, as exercises do."""
_NEARLY_EQUAL = 0.9
"""Sketches that share little but commonplace runs are twins only at this similarity."""

TWIN_SIMILARITY = 0.25
_LONG_TWIN_SIMILARITY = 0.14
"""The same for two pieces with full sketches, which have much less in common by chance."""
_SURE_SIMILARITY = 0.5
"""The similarity that makes twins even in a style where all pieces have much in common."""

_ABOVE_USUAL = 4
_SAMPLED = 32

_SMALL_SET = 20
"""Up to this size, a set takes in a twin of any of its members."""
_LARGEST_SHARE = 0.1
"""Twins may not chain the user's groups into one that has more than this share of the pieces."""

_CELL_PREFIX = "s1:"

_MIN_HASHES = 64
_ESTIMATE_MARGIN = 0.56
"""A pair is compared if its estimated similarity is this share of what it needs."""
_MOST_MISSES = 8
_HASHED_AT_ONCE = 512


class _Sets:
    """Disjoint sets of pieces. Importing SciPy's would take longer than grouping 1,000 tunes."""

    def __init__(self) -> None:
        self._parent: dict[int, int] = {}
        self._size: dict[int, int] = {}

    def root(self, piece: int) -> int:
        while piece in self._parent:
            piece = self._parent[piece]
        return piece

    def size(self, piece: int) -> int:
        return self._size.get(self.root(piece), 1)

    def join(self, one: int, other: int) -> None:
        if (one := self.root(one)) != (other := self.root(other)):
            larger, smaller = sorted((one, other), key=lambda root: (-self.size(root), root))
            self._size[larger] = self.size(larger) + self.size(smaller)
            self._parent[smaller] = larger


def merge_groups(
    ids: Sequence[str],
    given_groups: Sequence[str],
    fingerprints: Sequence[str],
    sketches: Sequence[np.ndarray],
) -> list[str]:
    """Each piece's group, named by its first given name or else by its first id.

    A given group is never divided. An empty name means that the user gave no group, and an empty
    fingerprint that the piece could not be read.
    """
    twins, links = _find_twins(fingerprints, sketches)
    if not links:
        firsts = {piece: first for first, piece in _equal_pairs(given_groups)}
        return _names(ids, given_groups, [firsts.get(piece, piece) for piece in range(len(ids))])
    groups = _Sets()
    for pair in _equal_pairs(given_groups):
        groups.join(*pair)
    # For each group, the largest given group or set of twins in it. A group that grows far beyond
    # that is a chain of pieces that have little to do with each other.
    largest = [0] * len(ids)
    for piece in range(len(ids)):
        root = groups.root(piece)
        largest[root] = max(largest[root], groups.size(root), twins.size(piece))
    named = {groups.root(piece) for piece, name in enumerate(given_groups) if name}

    limit = max(_SMALL_SET, _LARGEST_SHARE * len(ids))
    refused = []
    for link in links:
        one, other = map(groups.root, link)
        if one == other:
            continue
        unit = max(largest[one], largest[other])
        chained = groups.size(one) + groups.size(other) > max(limit, 2 * unit)
        if chained and one in named and other in named:
            refused.append(link)
            continue
        groups.join(one, other)
        root = groups.root(one)
        largest[root] = unit
        if one in named or other in named:
            named.add(root)
    if refused:
        log.warning(
            "%s of twins, such as %s and %s, would chain the given groups into a giant one and "
            "stay apart; remove one of each, or a split may divide them",
            counted(len(refused), "pair"),
            *(ids[piece] for piece in refused[0]),
        )
    return _names(ids, given_groups, [groups.root(piece) for piece in range(len(ids))])


def twins_between(
    new: Mapping[str, Sequence[str]], known: Mapping[str, Sequence[str]]
) -> list[int]:
    """For each row of one table, a row of another that is the same piece or its twin, or -1.

    Both tables are given by the cells of their columns `fingerprint` and `sketch`. Without
    sketches, as in tables of musfeat 0.1, only exact copies are found.
    """
    fingerprints = [*known["fingerprint"], *new["fingerprint"]]
    cells = [c for t in (known, new) for c in t.get("sketch") or [""] * len(t["fingerprint"])]
    twins, _ = _find_twins(fingerprints, list(map(sketch_of_cell, cells)))
    count = len(known["fingerprint"])
    by_set = {twins.root(row): row for row in reversed(range(count))}
    copies = {fingerprints[row]: row for row in reversed(range(count)) if fingerprints[row]}
    return [
        copies.get(fingerprints[row], by_set.get(twins.root(row), -1))
        for row in range(count, len(fingerprints))
    ]


def sketch_cell(sketch: np.ndarray) -> str:
    """A sketch as text for a table. The prefix gives its version."""
    data = np.asarray(sketch, "<u4").tobytes()
    return _CELL_PREFIX + base64.b64encode(data).decode() if data else ""


def sketch_of_cell(cell: str) -> np.ndarray:
    """The sketch in a table's cell; empty if the cell is damaged or of another version."""
    if cell.startswith(_CELL_PREFIX):
        with suppress(ValueError):
            return np.frombuffer(base64.b64decode(cell.removeprefix(_CELL_PREFIX)), "<u4")
    return np.empty(0, np.uint32)


def similarity(one: np.ndarray, other: np.ndarray) -> float:
    """The Jaccard similarity of the sets behind two sketches, over the range that both cover.

    It is 0 if what they share could be chance.
    """
    both = np.sort(np.concatenate((one, other)))
    if ends := [sketch[-1] for sketch in (one, other) if len(sketch) == SKETCH_SIZE]:
        both = both[: both.searchsorted(min(ends), "right")]
    shared = both[1:][both[1:] == both[:-1]]
    if len(shared) < FEWEST_SHARED:
        return 0.0
    jaccard = len(shared) / (len(both) - len(shared))
    if jaccard >= _NEARLY_EQUAL or _commonplace(both) < _MOSTLY_COMMONPLACE * len(both):
        return jaccard
    evidence = len(shared) - (1 - _COMMONPLACE_WEIGHT) * _commonplace(shared)
    return jaccard if evidence >= FEWEST_SHARED else 0.0


def _commonplace(hashes: np.ndarray) -> int:
    return int(np.count_nonzero(hashes & COMMONPLACE == COMMONPLACE))


def _equal_pairs(keys: Sequence[str | bytes]) -> Iterator[tuple[int, int]]:
    """Each position with the first that has the same key, unless that is empty."""
    firsts: dict[str | bytes, int] = {}
    for position, key in enumerate(keys):
        if key and (first := firsts.setdefault(key, position)) != position:
            yield first, position


def _find_twins(
    fingerprints: Sequence[str], sketches: Sequence[np.ndarray]
) -> tuple[_Sets, list[tuple[int, int]]]:
    """The sets of twins, and the pairs that joined them, closest first."""
    twins = _Sets()
    keys = [s.tobytes() if f else b"" for f, s in zip(fingerprints, sketches, strict=True)]
    same_sketch = list(_equal_pairs(keys))
    links = [*_equal_pairs(fingerprints), *same_sketch]
    for link in links:
        twins.join(*link)

    copies = {copy for _, copy in same_sketch}
    pieces = [piece for piece, key in enumerate(keys) if key and piece not in copies]
    signatures = _signatures([sketches[piece] for piece in pieces])
    long = np.array([len(sketches[piece]) == SKETCH_SIZE for piece in pieces], bool)
    thresholds = _thresholds(signatures, long)
    misses = [0] * len(fingerprints)
    for first, second in _candidates(signatures, long):
        one, other = pieces[first], pieces[second]
        roots = twins.root(one), twins.root(other)
        # Likelier pairs come first, so a piece that keeps missing has no twin left to find.
        if roots[0] == roots[1] or min(misses[one], misses[other]) >= _MOST_MISSES:
            continue
        threshold = max(thresholds[first], thresholds[second])
        # To join a large set, a piece must also resemble the set's first member. Otherwise a chain
        # of variants would connect unrelated pieces.
        if similarity(sketches[one], sketches[other]) >= threshold and (
            twins.size(one) + twins.size(other) <= _SMALL_SET
            or similarity(sketches[roots[0]], sketches[roots[1]]) >= threshold / 2
        ):
            twins.join(one, other)
            links.append((one, other))
        else:
            misses[one] += 1
            misses[other] += 1
    return twins, links


def _thresholds(signatures: np.ndarray, long: np.ndarray) -> list[float]:
    """For each sketch, the similarity that a twin needs: well above its mean with all others."""
    agreeing = np.zeros(len(signatures))
    for values in signatures.T:
        agreeing += np.bincount(values)[values] - 1
    # The added count keeps the twins in a small corpus from raising the mean by themselves.
    usual = agreeing / _MIN_HASHES / (len(signatures) + _SMALL_SET)
    if long.any():
        # The many performances of a few pieces raise the mean too, but not the lower quartile.
        own = signatures[long]
        alike = [(own == other).sum(axis=1) for other in own[:: len(own) // _SAMPLED + 1]]
        quartile = np.sort(alike, axis=0)[len(alike) // 4]
        usual[long] = np.minimum(usual[long], 2 * quartile / _MIN_HASHES)
    least = np.where(long, _LONG_TWIN_SIMILARITY, TWIN_SIMILARITY)
    return np.clip(least - 0.1 + _ABOVE_USUAL * usual, least, _SURE_SIMILARITY).tolist()


def _candidates(signatures: np.ndarray, long: np.ndarray) -> Iterator[tuple[int, int]]:
    """Pairs that may be twins, likeliest first. Each sketch is in a limited number of pairs.

    Sorting by a few MinHash values at a time makes neighbours of sketches that share them.
    """
    count = len(signatures)
    found = []
    for start in range(_MIN_HASHES):
        band = signatures[:, (start + np.arange(4)) % _MIN_HASHES].astype(np.uint64)
        keys = band[:, 0] << 48 | band[:, 1] << 32 | band[:, 2] << 16 | band[:, 3]
        order = keys.argsort(kind="stable")
        apart, both_long = keys[order[1:]] ^ keys[order[:-1]], long[order[1:]] & long[order[:-1]]
        # Neighbours must agree in the first two values; long pieces, which need less, in one.
        neighbours = np.flatnonzero(apart < np.where(both_long, 1 << 48, 1 << 32).astype(np.uint64))
        one, other = order[neighbours], order[neighbours + 1]
        differing = np.count_nonzero(signatures[one] != signatures[other], axis=1)
        codes = (differing * count + np.minimum(one, other)) * count + np.maximum(one, other)
        least = np.where(both_long[neighbours], _LONG_TWIN_SIMILARITY, TWIN_SIMILARITY)
        found.append(codes[differing <= (1 - least * _ESTIMATE_MARGIN) * _MIN_HASHES])
    codes = np.sort(np.concatenate(found))
    codes = codes[np.diff(codes, prepend=-1) > 0]
    for some in np.array_split(codes, len(codes) // 65536 + 1):
        yield from zip((some // count % count).tolist(), (some % count).tolist(), strict=True)


def _signatures(sketches: list[np.ndarray]) -> np.ndarray:
    """A row of 16-bit MinHash values for each sketch."""
    multipliers = _scrambled(np.arange(1, _MIN_HASHES + 1, dtype=np.uint32)) | 1
    signatures = np.empty((len(sketches), _MIN_HASHES), np.uint16)
    for start in range(0, len(sketches), _HASHED_AT_ONCE):
        some = sketches[start : start + _HASHED_AT_ONCE]
        tokens = _scrambled(np.concatenate(some).astype(np.uint32) + 1)
        starts = np.cumsum([0, *map(len, some[:-1])])
        for column, multiplier in enumerate(multipliers):
            least = np.minimum.reduceat(tokens * multiplier, starts)
            signatures[start : start + len(some), column] = least >> 4
    return signatures


def _scrambled(values: np.ndarray) -> np.ndarray:
    for _ in range(2):
        values = (values ^ (values >> 16)) * np.uint32(0x9E3779B1)
    return values ^ (values >> 16)


def _names(ids: Sequence[str], given_groups: Sequence[str], roots: list[int]) -> list[str]:
    names: dict[int, str] = {}
    for root, given in zip(roots, given_groups, strict=True):
        if given:
            names.setdefault(root, given)
    taken = set(names.values())
    for root, name in zip(roots, ids, strict=True):
        if root not in names:
            while name in taken:
                name += "+"
            names[root] = name
            taken.add(name)
    return [names[root] for root in roots]
