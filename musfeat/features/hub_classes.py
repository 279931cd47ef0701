"""The features of `hub-classes:MODEL`: the probabilities from a pretrained audio classifier."""

from musfeat.features.declaration import Feature
from musfeat.features.hub import of_model
from musfeat.pretrained import folders
from musfeat.pretrained.sound import SoundClassifier


def features_for(name: str) -> list[Feature]:
    folder = folders.find(name)
    definition = f"The probability of each class of the pretrained model {name}."
    return [of_model(folder, SoundClassifier, "hub_classes", len(folder.classes), definition)]
