"""Chorales, as musfeat and music21 read them."""

import pytest

from musfeat.piece import Document
from musfeat.readers import formats


@pytest.fixture(scope="session")
def chorales():
    from music21 import converter, corpus

    paths = [corpus.getWork(f"bach/{name}.mxl") for name in ("bwv269", "bwv347", "bwv66.6")]
    return [
        (formats.read(Document(".mxl", path.read_bytes())), converter.parse(path)) for path in paths
    ]
