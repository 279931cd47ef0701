"""The training pieces that are nearest to a new piece, by the distances that the model goes by."""

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.results import Neighbour
from musfeat.learning.learners.space import space_of
from musfeat.learning.models.model import Model, apply
from musfeat.learning.scoring.pooling import Units
from musfeat.runs import first_of_each

_LISTED = 5


def nearest_pieces(model: Model, training: Dataset, pieces: list[Dataset]) -> list[list[Neighbour]]:
    """For each piece, given as its rows, the nearest of different groups."""
    space, known = space_of(model, training), Units.of(training)
    points = np.array([apply(space, piece).mean(axis=0) for piece in pieces], float)
    squares = []
    for block in training.blocks():
        others = space(block.values()).astype(float)
        squares.append((others**2).sum(axis=1)[:, None] - 2 * others @ points.T)
    distances = known.pooled(np.sqrt(np.maximum(np.vstack(squares) + (points**2).sum(axis=1), 0)))
    distances /= np.maximum(distances.mean(axis=0), 1e-30)
    firsts, titles = training[known.first_rows], known.titles(training)
    numbers = firsts.targets
    targets = [firsts.classes[n] for n in firsts.labels] if numbers is None else numbers.tolist()
    found = []
    for own in distances.T:
        order = first_of_each(own.argsort(kind="stable"), firsts.groups)[:_LISTED]
        found.append(
            [Neighbour(known.names[n], titles[n], targets[n], float(own[n])) for n in order]
        )
    return found
