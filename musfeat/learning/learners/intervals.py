"""How far a predicted number may be off, judged by the errors on held-out groups."""

import numpy as np

from musfeat.learning.models.model import COVERAGE


def margin(errors: np.ndarray, groups: np.ndarray, choices: int = 0) -> float:
    """The distance within which `COVERAGE` of the pieces of new groups should fall.

    This is split conformal prediction, with the group as the unit of evidence. With too few
    groups for such a quantile, the errors are taken to be normal.

    `choices` is the number of things that were fitted to these very errors. That makes them too
    small, so they are enlarged as in Akaike's final prediction error.
    """
    count = len(np.unique(groups))
    errors = errors * np.sqrt((count + choices) / max(count - choices, 1))
    level = COVERAGE * (count + 1) / count
    found = float(np.quantile(np.abs(errors), min(level, 1), method="higher"))
    if level <= 1:
        return found
    from scipy.special import stdtrit

    spread = np.sqrt(np.mean(errors**2) * (1 + 1 / count))
    return max(found, float(stdtrit(max(count - 1, 1), (1 + COVERAGE) / 2) * spread))
