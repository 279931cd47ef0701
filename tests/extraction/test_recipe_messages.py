"""An earlier table whose columns cannot be made again is blamed on the right cause."""

from dataclasses import replace

import pytest

from musfeat.errors import MusfeatError
from musfeat.extraction.recipe import ChangedFeatures, Like, Recipe
from musfeat.extraction.request import Request
from musfeat.features import catalogue
from musfeat.tables.table import Column


def earlier(column, **recipe):
    written = Recipe(versions={"family": "1"}, **recipe).to_json()
    return Like(
        "old.tab", [Column("id", "string", "meta", (), {"recipe": written}), Column(column)]
    )


def test_a_plugin_that_was_given_is_not_asked_for(tmp_path):
    plugin = tmp_path / "mine.py"
    plugin.write_text(
        "from musfeat import Score, feature\n"
        "@feature\ndef own(score: Score) -> int:\n    'One.'\n    return 1\n"
    )
    like = earlier("removed_feature", plugins=["mine.py"])
    with pytest.raises(MusfeatError, match=r"add --plugin mine\.py"):
        like.selection(Request.of("tunes"))
    with pytest.raises(ChangedFeatures, match="renamed or removed"):
        like.selection(Request.of("tunes", plugins=plugin))


def test_a_changed_melody_is_not_blamed_on_the_file_of_patterns():
    on_melody = next(f for f in catalogue.built_in() if "+melody" in str(f.version))
    feature = replace(on_melody, name="pattern", family="patterns", own_version="hash")
    with pytest.raises(ChangedFeatures):
        earlier("pattern", feature_versions={"pattern": "hash"}).check_versions([feature])
    with pytest.raises(MusfeatError, match="another patterns file"):
        earlier("pattern", feature_versions={"pattern": "other"}).check_versions([feature])
