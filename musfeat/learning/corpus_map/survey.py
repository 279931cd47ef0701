"""From a table to its clusters, typical pieces, outliers and twins."""

from collections import Counter, defaultdict

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import NearestNeighbors

from musfeat.corpus.twins import merge_groups, sketch_of_cell
from musfeat.learning.contrast.measures import Grouping, Measures
from musfeat.learning.corpus_map.clusters import clusters
from musfeat.learning.corpus_map.layout import Components, components, plane
from musfeat.learning.corpus_map.marks import cluster_marks, piece_marks
from musfeat.learning.corpus_map.results import Cluster, CorpusMap, Named, Outlier
from musfeat.learning.dataset import Dataset, sampled_rows
from musfeat.learning.models.encodings import trait_names
from musfeat.runs import first_of_each
from musfeat.tables.folds import numbered
from musfeat.tables.ranges import as_numbers, named_ranges

_FEWEST_GROUPS = 30
"""With fewer, such as six speakers, no gap could be shown, so the piece is the unit."""
_LISTED = 5
_MOST_OUTLIERS = 20
_NEIGHBOURS = 5
_GROUPS_COMPARED = 10_000
_FAR_OUT = 3.5
"""In robust standard deviations of the logarithm of the distance (Iglewicz and Hoaglin 1993)."""
_FEWEST_TIMES_AS_FAR = 1.5
_MOSTLY = 0.8
_FOLLOWS = 0.5
_RANGES = 5
_ROWS_FOR_MARKS = 5000


def survey(data: Dataset, seed: int) -> CorpusMap:
    """`data` has only readable pieces. Its class is compared with the clusters, and no more."""
    found = components(data, seed)
    groups = Grouping(data.groups).of_row
    pieces = numbered([own or n for n, own in enumerate(data.meta("piece"))])
    units = groups if groups.max() + 1 >= _FEWEST_GROUPS else pieces
    labels, stability = clusters(found.points, units, seed)
    names = list(map(Named, data.ids(), data.titles()))
    described = _descriptions(data)
    listed = []
    if labels.any():
        rows = sampled_rows(len(data), _ROWS_FOR_MARKS, seed)
        rows = np.union1d(rows, np.unique(labels, return_index=True)[1])
        for n, marks in enumerate(cluster_marks(Measures.of(data[rows]), labels[rows], _LISTED)):
            inside = labels == n
            listed.append(
                Cluster(
                    name=f"C{n + 1}",
                    pieces=int(inside.sum()),
                    groups=len(np.unique(groups[inside])),
                    stability=float(stability[n]),
                    marks=marks,
                    typical=[names[row] for row in _typical(found, units, inside)],
                    mostly=_mostly(described, inside),
                )
            )
    follows = {
        name: max(float(adjusted_mutual_info_score(cells, labels)), 0)
        for name, cells in (described.items() if listed else ())
    }
    distances = _distances(found, units, seed)
    far = _outlying(distances, units)
    far_marks = piece_marks(Measures.of(data), far, 3) if len(far) else []
    return CorpusMap(
        table=data.name,
        unit="row" if any(data.meta("piece")) else "piece",
        pieces=len(data),
        groups=int(groups.max()) + 1,
        clusters=listed,
        typical=[names[row] for row in _typical(found, units, np.ones(len(data), bool))],
        outliers=[
            Outlier(names[row].id, names[row].title, float(distances[row]), marks)
            for row, marks in zip(far.tolist(), far_marks, strict=True)
        ],
        twins=_twins(data),
        follows=dict(sorted(follows.items(), key=lambda pair: -pair[1])),
        warnings=_source_warnings(data, listed, follows),
        ids=data.ids(),
        labels=labels,
        coordinates=plane(found.points, seed),
        distances=distances,
    )


def _descriptions(data: Dataset) -> dict[str, np.ndarray]:
    """The class and the meta columns that divide the pieces, with numbers put into ranges."""
    described = {}
    for name in filter(None, [data.target_name, *data.descriptive_metas()]):
        cells = np.array(data.meta(name), object)
        numbers = as_numbers(cells.tolist())
        if numbers is not None and len(set(cells)) > 2 * _RANGES:
            ranges, which = named_ranges(numbers[cells != ""], _RANGES)
            cells[cells != ""] = np.array(ranges, object)[which]
        if name != "piece" and 1 < len(set(cells)) <= len(cells) / 2:
            described[name] = cells
    return described


def _mostly(described: dict[str, np.ndarray], inside: np.ndarray) -> dict[str, str]:
    found = {}
    for name, cells in described.items():
        value, count = Counter(cells[inside]).most_common(1)[0]
        here, elsewhere = count / inside.sum(), (cells[~inside] == value).mean()
        if value and here >= _MOSTLY and here - elsewhere >= _MOSTLY / 2:
            found[name] = value
    return found


def _source_warnings(
    data: Dataset, listed: list[Cluster], follows: dict[str, float]
) -> list[dict[str, str]]:
    clues = []
    for name in ("format", "encoder", *trait_names(data)):
        cells = Counter(data.meta(name))
        own = [
            f"{cluster.name} is {value}"
            for cluster in listed
            if (value := cluster.mostly.get(name)) and cluster.pieces >= _MOSTLY * cells[value]
        ]
        if own or follows.get(name, 0) >= _FOLLOWS:
            clues.append(f"the {name}" + (f" ({', '.join(own[:3])})" if own else ""))
    message = (
        f"The clusters follow {' and '.join(clues)}, so they may show how the files were made and "
        "not the music. Extract with --features notation-free, or map the files of one source."
    )
    return [{"kind": "confound", "message": message}] if clues else []


def _typical(found: Components, groups: np.ndarray, inside: np.ndarray) -> list[int]:
    """The rows that are nearest to the centre of some, with one of each group."""
    rows = inside.nonzero()[0]
    centre = Grouping(groups[rows]).means(found.points[rows]).mean(axis=0)
    order = rows[np.linalg.norm(found.points[rows] - centre, axis=1).argsort(kind="stable")]
    return first_of_each(order, groups)[:_LISTED].tolist()


def _distances(found: Components, groups: np.ndarray, seed: int) -> np.ndarray:
    """How far each piece is from the nearest pieces of other groups, relative to the median."""
    order = np.random.default_rng(seed).permutation(len(groups))
    others = first_of_each(order, groups)[:_GROUPS_COMPARED]
    if len(others) <= _NEIGHBOURS:
        return np.ones(len(groups))
    index = NearestNeighbors(n_neighbors=_NEIGHBOURS + 1).fit(found.points[others])
    apart, which = index.kneighbors(found.points)
    apart[groups[others][which] == groups[:, None]] = np.inf
    distances = np.hypot(np.sort(apart)[:, :_NEIGHBOURS].mean(axis=1), found.left_over)
    return distances / (np.median(distances) or distances.mean() or 1)


def _outlying(distances: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows that lie far out, the furthest first, with one of each group."""
    logarithms = np.log(np.maximum(distances, 1e-9))
    # Only the upper side tells how far out the usual pieces reach.
    spread = np.quantile(logarithms, 0.84) - np.median(logarithms)
    far = logarithms - np.median(logarithms) > max(_FAR_OUT * spread, np.log(_FEWEST_TIMES_AS_FAR))
    order = np.argsort(-distances, kind="stable")[: far.sum()]
    return first_of_each(order, groups)[:_MOST_OUTLIERS]


def _twins(data: Dataset) -> list[list[str]]:
    """The sets of copies and variants, the largest first. Windows count as their piece."""
    ids = [piece or id for piece, id in zip(data.meta("piece"), data.ids(), strict=True)]
    if not any(fingerprints := data.meta("fingerprint")):
        sets = data.groups.tolist() if not any(data.meta("group")) else data.row_hashes()
    elif data.groups_were_given():
        sketches = list(map(sketch_of_cell, data.meta("sketch")))
        sets = merge_groups(ids, [""] * len(ids), fingerprints, sketches)
    else:
        sets = data.groups.tolist()
    members: dict[object, dict[str, None]] = defaultdict(dict)
    for key, id in zip(sets, ids, strict=True):
        members[key][id] = None
    return sorted((list(each) for each in members.values() if len(each) > 1), key=len, reverse=True)
