"""Where `auto` puts pieces: a space in which no family of features drowns the others."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import encoding
from musfeat.learning.learners.encoding import Encoding, Kinds
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model
from musfeat.learning.models.steps import Transform
from musfeat.tables.table import Column

_SOFT_LIMIT = 1.5
"""Standard scores are bent towards this, since a rare value can lie 30 deviations out."""
_SMALL_FAMILY = 8
"""A family with this many columns weighs half as much as a very large one."""
USUAL_SHARE_OF_COUNTS = 0.4
_ROWS_TO_FIT = 4000


def space_of(model: Model, training: Dataset) -> Transform:
    """From feature cells to points whose Euclidean distance says how alike two pieces are.

    It is the model's own space if it has one, and otherwise the one that `auto` starts from.
    """
    if model.space:
        return model.space
    found = blocks(training.columns, training.sample(_ROWS_TO_FIT, 0).values())
    return mixed(found, USUAL_SHARE_OF_COUNTS).step if found else steps.constant(np.zeros(1))


def shares(blocks: dict[str, Encoding], counts: float) -> dict[str, float]:
    """Each block's share in the squared distance, given that of the counts."""
    if len(blocks) == 1:
        return dict.fromkeys(blocks, 1.0)
    return {name: counts if name == "counts" else 1 - counts for name in blocks}


def mixed(blocks: dict[str, Encoding], counts: float) -> Encoding:
    parts = shares(blocks, counts).items()
    return encoding.joined([encoding.then(blocks[name], steps.times(s**0.5)) for name, s in parts])


def blocks(columns: Sequence[Column], values: np.ndarray) -> dict[str, Encoding]:
    """ "counts" and "others", each with a total variance of 1, as far as the table has them."""
    kinds = Kinds.of(columns, values)
    found = {}
    if kinds.counts:
        terms = [encoding.tf_idf(values, places) for places in kinds.counts.values()]
        found["counts"] = encoding.joined(terms)
    if kinds.amounts or kinds.categories:
        found["others"] = _others(columns, values, kinds)
    variances = {name: float(block(values).var(axis=0).sum()) for name, block in found.items()}
    return {
        name: encoding.then(found[name], steps.times(variance**-0.5))
        for name, variance in variances.items()
        if variance > 1e-9
    }


def _others(columns: Sequence[Column], values: np.ndarray, kinds: Kinds) -> Encoding:
    """Amounts and categories. A family of 300 columns weighs little more than one of 30."""
    scores = encoding.standardised(values, kinds.amounts, limit=100)
    bent = [steps.times(1 / _SOFT_LIMIT), steps.tanh(), steps.times(_SOFT_LIMIT)]
    block = encoding.joined(
        [encoding.then(scores, *bent), encoding.one_hot(values, kinds.categories)]
    )
    families = [columns[source].attributes.get("family") for source in block.sources]
    sizes = Counter(families)
    weights = np.array([sizes[family] + _SMALL_FAMILY for family in families], np.float32) ** -0.5
    return encoding.then(block, steps.times(weights))
