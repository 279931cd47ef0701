"""The set against jSymbolic 2.2's catalogue and its values for real MIDI files."""

import csv
import re

from benchmarks.jsymbolic import agreements
from musfeat.features.catalogue import in_set


def test_the_set_has_246_features_and_1497_values():
    features = in_set("jsymbolic")
    assert len({feature.jsymbolic for feature in features}) == len(features) == 246
    assert len({column for feature in features for column in feature.columns}) == 1497


def test_names_and_sizes_are_those_of_the_catalogue(data):
    with (data / "jsymbolic/catalogue.tsv").open(newline="") as file:
        theirs = {
            row["code"]: (re.sub("[^a-z]+", "_", row["name"].lower()), int(row["dimensions"]))
            for row in csv.DictReader(file, delimiter="\t")
        }
    assert {f.jsymbolic: (f.name, len(f.columns)) for f in in_set("jsymbolic")} == theirs


def test_features_match_or_say_why_not(data):
    found = agreements(data / "jsymbolic")
    differing = [each.feature for each in found if each.files >= 10 and not each.agrees]
    assert len(found) == 244
    assert all(each.matching >= each.files - 1 > 0 for each in found if each.files < 10)
    assert {f.jsymbolic for f in differing} == {"R-12", "R-28", "R-29", "RT-6", "I-5", "T-13"}
    for feature in differing:
        assert feature.definition.split("\n\n")[-1].startswith("Differs from jSymbolic:")
