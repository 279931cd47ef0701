"""The features of `--features hub:MODEL`: a pretrained encoder's embedding of a text or a sound."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from musfeat.errors import Undefined
from musfeat.features.declaration import Feature, feature
from musfeat.piece import Piece
from musfeat.pretrained import folders
from musfeat.pretrained.sound import SoundEncoder
from musfeat.pretrained.text import TextEncoder

_VERSION = 1
"""Raise it when windows or pooling change. The model's revision is added to it."""


def features_for(name: str) -> list[Feature]:
    folder = folders.find(name)
    model = SoundEncoder if folder.takes_sound else TextEncoder
    definition = f"The mean of the last hidden states of the pretrained model {name}."
    return [of_model(folder, model, "hub", folder.width, definition)]


def of_model(
    folder: folders.ModelFolder, model: Callable[..., Any], prefix: str, width: int, definition: str
) -> Feature:
    """A feature with a column for each of a model's outputs. Only workers load the model."""
    loaded = cache(lambda: model(folder))

    def compute(pieces: Sequence[Piece]) -> list[Any]:
        if folder.takes_sound:
            outputs, reason = loaded()(pieces), "silent"
        else:
            texts = [piece.text if any(map(str.isalnum, piece.text)) else "" for piece in pieces]
            outputs, reason = loaded()(texts), "no words"
        return [Undefined(reason) if output is None else output for output in outputs]

    short_name = folder.path.resolve().name if folder.path.name != folder.revision else folder.name
    name = re.sub(r"\W+", "_", f"{prefix} {short_name.partition('@')[0].rpartition('/')[2]}")
    declared = feature(
        compute,
        name=name,
        family=name,
        columns=range(width),
        version=f"{_VERSION}-{folder.revision}",
        many=True,
        notation=folder.takes_sound,
    )
    takes = "Recording" if folder.takes_sound else "Piece"
    return replace(declared, takes=takes, definition=definition, prepare=loaded)
