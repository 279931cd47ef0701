"""Finding the columns that say the same thing, so that a list names each thing once."""

import numpy as np

from musfeat.learning.contrast.measures import unit_columns

_ALIKE = 0.7
_COPY = 0.98


def leaders(cells: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each column, the earliest column that says the same, which may be itself.

    Two columns that both part the classes well correlate for that reason alone. So they count
    as one only if they also correlate once the targets are taken out, or are all but equal.
    """
    whole, basis = unit_columns(cells), unit_columns(targets)
    rest = unit_columns(whole - basis @ np.linalg.lstsq(basis, whole, rcond=1e-6)[0])
    rest[:, np.linalg.norm(basis.T @ whole, axis=0) > 0.9999] = 0
    whole, rest = (np.ascontiguousarray(each.T, np.float32) for each in (whole, rest))
    found = np.full(len(whole), -1)
    step = 256
    for start in range(0, len(found), step):
        rows, later = slice(start, start + step), slice(start, None)
        same = abs(rest[rows] @ rest[later].T) >= _ALIKE
        same |= abs(whole[rows] @ whole[later].T) >= _COPY
        for column, alike in enumerate(same, start):
            if found[column] < 0:
                found[later][alike & (found[later] < 0)] = column
                found[column] = column
    return found
