"""Open models in Orange's real widgets, and print what they show as JSON.

It runs in a Python without musfeat: widgets.py TABLE MODEL.pkcls...
"""

import json
import pickle
import sys
from importlib.util import find_spec
from pathlib import Path

import Orange.data
import sklearn
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.model.owloadmodel import OWLoadModel
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.visualize.owtreeviewer import OWTreeGraph


def loaded(canvas, path):
    widget = canvas.create_widget(OWLoadModel)
    widget.add_path(path)
    widget.open_file()
    model = canvas.get_output(widget.Outputs.model, widget)
    return pickle.loads(pickle.dumps(model))  # as after the Save Model widget


def predictions(canvas, model, data):
    widget = canvas.create_widget(OWPredictions)
    widget.shown_probs = widget.MODEL_PROBS
    canvas.send_signal(widget.Inputs.data, data, widget=widget)
    canvas.send_signal(widget.Inputs.predictors, model, 1, widget=widget)
    assert not widget.Error.active, [str(message) for message in widget.Error.active]
    table = canvas.get_output(widget.Outputs.annotated, widget)
    added = [v for v in table.domain.metas if v.name.startswith(model.name)]
    return {
        v.name: [v.values[int(x)] if v.is_discrete else x for x in table.get_column(v).tolist()]
        for v in added
    }


def tree_view(canvas, model):
    widget = canvas.create_widget(OWTreeGraph)
    assert isinstance(model, widget.Inputs.tree.type)
    canvas.send_signal(widget.Inputs.tree, model, widget=widget)
    widget.root_node.setSelected(True)
    selected = canvas.get_output(widget.Outputs.selected_data, widget)
    return {"nodes": [node.toPlainText() for node in widget.scene.nodes()], "pieces": len(selected)}


def main(table, *paths):
    assert not find_spec("musfeat")
    WidgetTest.setUpClass()
    canvas, data = WidgetTest(), Orange.data.Table(table)
    shown = {"scikit-learn": sklearn.__version__}
    for path in paths:
        model = loaded(canvas, path)
        shown[model.name] = predictions(canvas, model, data)
        if Path(path).stem == "tree":
            shown["viewer"] = tree_view(canvas, model)
    print(json.dumps(shown), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
