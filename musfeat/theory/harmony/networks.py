"""The two networks. The same code runs on NumPy arrays here and on PyTorch tensors in training.

Both are stacks of residual layers that look at earlier and later rows. The chord network keeps
a set of channels for each pitch class, and its weights depend only on the intervals between pitch
classes. It therefore gives the same analysis in every transposition.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from musfeat.theory.harmony.frames import Timeline
from musfeat.theory.harmony.qualities import QUALITIES

CHANGE_REACHES = (1, 2, 4, 1)
CHORD_REACHES = (1, 2, 5, 14, 1)
"""For each layer, how many rows away the two neighbours are that it looks at."""

COMPARED_INPUTS = 4

# The chord network's outputs for each pitch class: as a root, as a tonic, and as the bass.
ROOT_OUTPUTS = slice(0, len(QUALITIES))
TONIC_OUTPUTS = slice(len(QUALITIES), len(QUALITIES) + 2)
BASS_OUTPUT = len(QUALITIES) + 2
"""Two more outputs follow, which only help the network to learn."""

CHORD_FIT = "fit.intervals"
"""The name, among the weights, of the log probability of each chord in each key."""

_INTERVALS = (np.arange(12)[:, None] - np.arange(12)) % 12

Weights = Mapping[str, Any]


class Operations(NamedTuple):
    """The two operations that NumPy and PyTorch spell differently."""

    rows: Callable[[Any, np.ndarray], Any]
    rectify: Callable[[Any], Any]


def _rectify(values: np.ndarray) -> np.ndarray:
    # NumPy compares with a row of zeros three times as fast as with the number.
    return np.maximum(values, np.zeros(values.shape[1], np.float32), out=values)


NUMPY = Operations(lambda values, rows: values.take(rows, 0), _rectify)


def expanded(weights: Weights) -> Weights:
    """Turn each table of weights by interval into a matrix over all pairs of pitch classes."""

    def matrix(table: Any) -> Any:
        by_interval = table.reshape(12, -1, table.shape[1])
        return by_interval[_INTERVALS].swapaxes(1, 2).reshape(len(table), -1)

    return {name: matrix(w) if name.endswith("intervals") else w for name, w in weights.items()}


def change_odds(weights: Weights, inputs: Any, timeline: Timeline, ops: Operations = NUMPY) -> Any:
    """For each frame, the log odds that a new chord starts there."""
    state = inputs @ weights["change.input"]
    for layer, reach in enumerate(CHANGE_REACHES):
        name = f"change.{layer}"
        hidden = _over_time(weights, name, state, timeline, reach, ops)
        hidden += weights[f"{name}.bias"]
        state = state + ops.rectify(hidden) @ weights[f"{name}.output"]
    return (state @ weights["change.output"] + weights["change.bias"])[:, 0]


def chord_scores(
    weights: Weights, by_class: Any, whole: Any, timeline: Timeline, ops: Operations = NUMPY
) -> Any:
    """The outputs for each span and pitch class, from the two arrays of `Spans.inputs`."""
    spans = len(whole)
    compared = by_class[:, :COMPARED_INPUTS].reshape(spans, -1) @ weights["chord.intervals"]
    state = (by_class @ weights["chord.input"]).reshape(spans, 12, -1)
    state += compared.reshape(state.shape)
    state += (whole @ weights["chord.whole"])[:, None]
    state = state.reshape(12 * spans, -1)
    for layer, reach in enumerate(CHORD_REACHES):
        name = f"chord.{layer}"
        hidden = _over_time(weights, name, state, timeline, reach, ops)
        summary = (state @ weights[f"{name}.summary"]).reshape(spans, -1)
        hidden += summary @ weights[f"{name}.intervals"]
        hidden += weights[f"{name}.bias"][np.arange(hidden.shape[1]) % state.shape[1]]
        update = ops.rectify(hidden).reshape(state.shape) @ weights[f"{name}.output"]
        update += state
        state = update
    return (state @ weights["chord.output"] + weights["chord.bias"]).reshape(spans, 12, -1)


def _over_time(
    weights: Weights, name: str, state: Any, timeline: Timeline, reach: int, ops: Operations
) -> Any:
    """A weighted sum of each row and its two neighbours, with one row for each of `timeline`."""
    total = (state @ weights[f"{name}.now"]).reshape(len(timeline), -1)
    for side, rows in (("earlier", timeline.earlier(reach)), ("later", timeline.later(reach))):
        # Adding into the newest array saves NumPy a copy, and PyTorch allows it.
        term = ops.rows((state @ weights[f"{name}.{side}"]).reshape(total.shape), rows)
        term += total
        total = term
    return total
