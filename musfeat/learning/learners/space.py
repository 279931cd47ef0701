"""Where `auto` puts pieces: a space in which no family of features drowns the others."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import encoding
from musfeat.learning.learners.encoding import Encoding, Kinds
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model
from musfeat.learning.models.steps import Transform
from musfeat.tables.table import Column

USUAL_SHARE_OF_COUNTS = 0.4
_SOFT_LIMIT = 1.5
"""Standard scores are bent towards this, since a rare value can lie 30 deviations out."""
_SMALL_FAMILY = 8
"""A family with this many columns weighs half as much as a very large one."""
_ROWS_TO_FIT = 4000


class Block(NamedTuple):
    """Some of the dimensions of the space. Over the training rows their total variance is 1."""

    encoding: Encoding
    points: np.ndarray
    """Those of the training rows."""


def space_of(model: Model, training: Dataset) -> Transform:
    """From feature cells to points whose Euclidean distance says how alike two pieces are.

    It is the model's own space if it has one, and otherwise the one that `auto` starts from.
    """
    if model.space:
        return model.space
    found = blocks(training.columns, training.sample(_ROWS_TO_FIT, 0).values())
    return mixed(found).encoding.step if found else steps.constant(np.zeros(1))


def blocks(
    columns: Sequence[Column], values: np.ndarray, limit: float = _SOFT_LIMIT
) -> dict[str, Block]:
    """The blocks "counts" and "others", as far as the table has such columns and they vary."""
    kinds = Kinds.of(columns, values)
    encodings = {}
    if kinds.counts:
        terms = [encoding.tf_idf(values, places) for places in kinds.counts.values()]
        encodings["counts"] = encoding.joined(terms)
    if kinds.amounts or kinds.categories:
        encodings["others"] = _others(columns, values, kinds, limit)
    found = {}
    for name, encoded in encodings.items():
        points = encoded(values)
        if (variance := float(variances(points).sum())) > 1e-6:
            points *= variance**-0.5
            found[name] = Block(encoding.then(encoded, steps.times(variance**-0.5)), points)
    return found


def shares(blocks: Collection[str], counts: float) -> dict[str, float]:
    """Each block's share in the squared distance, given that of the counts."""
    if len(blocks) == 1:
        return dict.fromkeys(blocks, 1.0)
    return {name: counts if name == "counts" else 1 - counts for name in blocks}


def mixed(blocks: dict[str, Block], counts: float = USUAL_SHARE_OF_COUNTS) -> Block:
    """The whole space."""
    scaled = [(blocks[name], steps.times(s**0.5)) for name, s in shares(blocks, counts).items()]
    return Block(
        encoding.joined([encoding.then(block.encoding, scale) for block, scale in scaled]),
        np.hstack([scale(block.points) for block, scale in scaled]),
    )


def variances(points: np.ndarray) -> np.ndarray:
    """Of each column. This is several times as fast as NumPy's, and exact enough for weights."""
    means = np.full(len(points), 1 / len(points), points.dtype) @ points
    return np.maximum(np.einsum("ij,ij->j", points, points) / len(points) - means**2, 0)


def distances_within(points: np.ndarray) -> np.ndarray:
    """The squared distance between every two points."""
    return steps.squared_distances(points)(points)


def _others(columns: Sequence[Column], values: np.ndarray, kinds: Kinds, limit: float) -> Encoding:
    """Amounts and categories. A family of 300 columns weighs little more than one of 30."""
    amounts = values.take(kinds.amounts, axis=1)
    # Shares and sizes crowd near 0, where small differences matter most. Their roots do not.
    root = steps.signed_root(np.fmin.reduce(amounts) >= 0)
    scores = encoding.standardising(root(amounts), limit=100)
    bent = [steps.times(1 / limit), steps.tanh(), steps.times(limit)]
    block = encoding.joined(
        [
            encoding.each(kinds.amounts, root, *scores, *bent),
            encoding.one_hot(values, kinds.categories),
        ]
    )
    families = [columns[source].attributes.get("family") for source in block.sources]
    sizes = Counter(families)
    weights = np.array([sizes[family] + _SMALL_FAMILY for family in families], np.float32) ** -0.5
    return encoding.then(block, steps.times(weights))
