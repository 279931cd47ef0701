"""What a folder of models has learned, in words."""

from musfeat.files import StrPath
from musfeat.learning.explain.explanation import Explanation
from musfeat.learning.models.store import StoredModels
from musfeat.report.glossary import Glossary


def explain(models: StrPath) -> Explanation:
    """A decision tree of the training pieces, and the columns that weigh most for each class.

    The tree is the model `tree` if that was trained, and otherwise a small one.
    """
    return StoredModels(models).training().explanation


def glossary() -> Glossary:
    """Words for the columns of the built-in features."""
    from musfeat.features.catalogue import built_in

    return Glossary({feature.name: feature.definition for feature in built_in()})
