"""Groups that the user forgot are found and held out, and harmless fields are left alone."""

import numpy as np
import pytest

from musfeat.learning.audit.groups import find_forgotten_group
from musfeat.pipeline.evaluate import evaluate
from musfeat.pipeline.split import split
from musfeat.pipeline.train import train
from musfeat.tables.read import read_table
from tests.learning.samples import dataset, saved

SPEAKER = np.arange(160) // 8
NAMES = [f"voice {chr(97 + n)}" for n in SPEAKER]
LABELS = ["left" if n % 2 else "right" for n in SPEAKER]


def voices(own=2.0, seed=0):
    """Each speaker has a voice of their own, which has nothing to do with the class."""
    random = np.random.default_rng(seed)
    return own * random.normal(size=(20, 12))[SPEAKER] + random.normal(size=(160, 12))


def test_the_verdict_leads_with_the_held_out_score(cli):
    saved("t.tab", voices(), LABELS, artist=NAMES)
    result = evaluate("t.tab", folds=5)
    found = result.audit.forgotten_group
    assert found.held_out == result.learners["auto"].accuracy < 0.7 < 0.9 < found.mixed
    assert [warning.kind for warning in result.warnings] == ["group"]
    assert result.verdict.outcome != "better"
    out = cli("evaluate", "t.tab", "--folds", 5).out
    assert f"With each artist held out, auto gets {found.held_out:.1%}" in out
    assert f"on both sides, it gets {found.mixed:.1%}" in out
    assert evaluate("t.tab", folds=2, ignore_groups=True).audit.forgotten_group is None


def test_a_folder_is_a_field_too():
    ids = [f"{LABELS[n]}/{NAMES[n]}/{n}.wav" for n in range(160)]
    assert find_forgotten_group(dataset(voices(), LABELS, id=ids), 0).fields == ["folder level 2"]


@pytest.mark.parametrize(
    ("labels", "metas"),
    [
        ("ab" * 80, {"artist": NAMES}),
        (LABELS, {"artist": NAMES, "group": np.arange(160) // 2}),
        (LABELS, {"artist": ["Unknown Artist", "Anon."] * 80}),
        (LABELS, {"composer": [f"{x} {name}" for x, name in zip(LABELS, NAMES, strict=True)]}),
    ],
    ids=["across the classes", "groups were given", "placeholders", "spellings of the label"],
)
def test_other_fields_are_left_alone(labels, metas):
    assert find_forgotten_group(dataset(voices(), labels, **metas), 0) is None


@pytest.mark.parametrize("seed", range(5))
def test_a_field_that_makes_no_difference_is_left_alone(seed):
    cells = voices(0, seed)
    cells[:, 0] += 1.5 * (SPEAKER % 2)
    assert find_forgotten_group(dataset(cells, LABELS, album=SPEAKER % 4), 0) is None


@pytest.mark.parametrize("method", ["grouped", "alternate"])
def test_a_split_keeps_the_field_together_or_the_verdict_says_that_it_did_not(cli, method):
    split(saved("t.tab", voices(), LABELS, artist=NAMES), "a.tab", "b.tab", method=method)
    training, test = ({*read_table(name).texts["artist"]} for name in ("a.tab", "b.tab"))
    assert training.isdisjoint(test) == (method == "grouped")
    train("a.tab", "m", learners="knn")
    result = evaluate("b.tab", models="m")
    assert "group" in [warning.kind for warning in result.warnings]
    assert result.verdict.outcome == ("too-few-groups" if method == "grouped" else "no-new-pieces")
