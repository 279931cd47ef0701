"""Models as Orange's widgets take them, in a Python that has other libraries and no musfeat."""

import inspect
import pickle
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import Orange.base
import Orange.data
import Orange.tree

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import encoding
from musfeat.learning.learners.conversion import Nodes
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model
from musfeat.learning.models.steps import Step, Transform
from musfeat.tables.header import is_number
from musfeat.tables.orange import restore_pandas_attrs
from musfeat.tables.table import Column

restore_pandas_attrs()

# A pickle can only name classes that the reader has. So an export carries the text of steps.py
# and of this class, which also lets Orange's Save Model widget pickle it again.
_PREDICTOR = """
class Predictor:
    def __init__(self, loader, names):
        self.recipe = eval, (loader, {k: names[k] for k in ("loader", "source", "plain")})
        self.step = from_plain(names["plain"]["step"], np.asarray)
        self.numeric = names["plain"]["numeric"]

    def __call__(self, x):
        x = x.toarray() if hasattr(x, "toarray") else np.asarray(x, float)
        blocks = [self.step(x[start : start + 1000]) for start in range(0, len(x) or 1, 1000)]
        outputs = np.vstack(blocks)
        return outputs[:, 0] if self.numeric else (outputs.argmax(axis=1).astype(float), outputs)

    def __reduce__(self):
        return self.recipe
"""
_LOADER = "exec(source, globals()) or Predictor(loader, globals())"


def pickled_for_orange(model: Model, name: str, data: Dataset) -> bytes:
    """The content of a .pkcls file. `data` is what the model was fitted on."""
    return pickle.dumps(to_orange(model, name, data), protocol=4)


def to_orange(model: Model, name: str, data: Dataset) -> Orange.base.Model:
    """A model that holds only Orange's own classes, NumPy's arrays and text."""
    outputs = model.outputs
    if name.partition(":")[0] == "tree" and (nodes := _single_tree(model)):
        exported, places = _viewable_tree(nodes, model, data)
        # The tree has only the columns that it asks about. The others may hold anything.
        spread = np.zeros(len(data.columns), int)
        spread[places] = np.arange(len(places))
        outputs = steps.chain(steps.take(spread), outputs)
        columns = [data.columns[place] for place in places]
    else:
        exported, columns = Orange.base.Model(_domain(data.columns, model, data)), data.columns
    exported.predict = _predictor(steps.chain(blanking_sentinels(columns), outputs), model)
    exported.name = name
    exported.params = model.settings
    return exported


def blanking_sentinels(columns: Sequence[Column]) -> Step:
    """Makes sentinels missing, since Orange loads -999 as a number."""
    texts = ["?" if c.type == "discrete" else c.attributes.get("sentinel", "?") for c in columns]
    return steps.missing_where_equal(
        np.array([float(t) if is_number(t) else np.nan for t in texts])
    )


def _predictor(step: Transform, model: Model) -> Any:
    plain = {"step": steps.to_plain(step, np.asarray), "numeric": not model.classes}
    names = {"loader": _LOADER, "source": inspect.getsource(steps) + _PREDICTOR, "plain": plain}
    return eval(_LOADER, names)


def _domain(columns: Sequence[Column], model: Model, data: Dataset) -> Orange.data.Domain:
    target = next(column for column in data.table.columns if column.role == "class")
    target = replace(target, values=model.classes)
    # Orange takes two domains for equal whatever their lists of values, and then recodes nothing.
    # A meta column that no table has makes it convert every table, value by value.
    unique_meta = Orange.data.StringVariable("(training piece)")
    return Orange.data.Domain(list(map(_variable, columns)), _variable(target), [unique_meta])


def _variable(column: Column) -> Orange.data.Variable:
    if column.type == "discrete":
        return Orange.data.DiscreteVariable(column.name, column.values)
    if column.type == "time":
        return Orange.data.TimeVariable(column.name)
    return Orange.data.ContinuousVariable(column.name)


def _single_tree(model: Model) -> Nodes | None:
    """The nodes of the learner `tree`. It has none if no column varied."""
    assert isinstance(model.scores, Step)
    if model.scores.operation != "chain":
        return None
    _roots, *arrays = model.scores.arguments[1].arguments
    return Nodes(*arrays)


def _viewable_tree(
    nodes: Nodes, model: Model, data: Dataset
) -> tuple[Orange.tree.TreeModel, list[int]]:
    """The tree for Orange's Tree Viewer, and the places of the columns that it asks about."""
    values = data.values()
    encoded = encoding.unscaled(data.columns, values)
    cells = encoded(values)
    places = np.unique(encoded.sources[nodes.columns[nodes.columns >= 0]]).tolist() or [0]
    domain = _domain([data.columns[place] for place in places], model, data)
    targets = data.labels if data.targets is None else data.targets

    def node(number: int, rows: np.ndarray) -> Orange.tree.Node:
        if data.numeric:
            summary = np.array([targets[rows].mean(), targets[rows].var()])
        else:
            summary = np.bincount(targets[rows], minlength=len(model.classes)).astype(float)
        if (column := nodes.columns[number]) < 0:
            made = Orange.tree.Node(None, None, summary)
        else:
            index, threshold = places.index(encoded.sources[column]), nodes.thresholds[number]
            variable, here = domain[index], cells[rows, column]
            if (category := encoded.categories[column]) >= 0:
                sides = (np.arange(len(variable.values)) == category).astype(np.int16)
                made = Orange.tree.MappedDiscreteNode(variable, index, sides, summary)
            else:
                made = Orange.tree.NumericNode(variable, index, float(threshold), summary)
            right = np.where(np.isnan(here), nodes.missing_goes_right[number], here > threshold)
            made.children = list(map(node, nodes.children[number], (rows[~right], rows[right])))
        made.subset = rows
        return made

    ids = np.array(data.ids(), object)[:, None]
    pieces = Orange.data.Table.from_numpy(domain, values[:, places], targets, ids)
    return Orange.tree.TreeModel(pieces, node(0, np.arange(len(data)))), places
