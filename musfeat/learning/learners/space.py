"""Where `auto` puts pieces: a space in which no family of features drowns the others."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from musfeat.learning.learners import encoding
from musfeat.learning.learners.encoding import Encoding, Kinds
from musfeat.learning.models import portable
from musfeat.tables.table import Column

_SOFT_LIMIT = 1.5
"""Standard scores are bent towards this, since a rare value can lie 30 deviations out."""
_SMALL_FAMILY = 8
"""A family with this many columns weighs half as much as a very large one."""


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
        name: encoding.then(found[name], portable.times(variance**-0.5))
        for name, variance in variances.items()
        if variance > 1e-9
    }


def _others(columns: Sequence[Column], values: np.ndarray, kinds: Kinds) -> Encoding:
    """Amounts and categories. A family of 300 columns weighs little more than one of 30."""
    scores = encoding.standardised(values, kinds.amounts, limit=100)
    bent = [portable.times(1 / _SOFT_LIMIT), np.tanh, portable.times(_SOFT_LIMIT)]
    block = encoding.joined(
        [encoding.then(scores, *bent), encoding.one_hot(values, kinds.categories)]
    )
    families = [columns[source].attributes.get("family") for source in block.sources]
    sizes = Counter(families)
    weights = np.array([sizes[family] + _SMALL_FAMILY for family in families], np.float32) ** -0.5
    return encoding.then(block, portable.times(weights))
