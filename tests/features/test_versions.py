"""A view's version reaches everything that uses the view, and nothing else."""

import sys
from functools import cache, cached_property, partial

import pytest

from musfeat import piece
from musfeat.errors import Undefined
from musfeat.features import identity, plugins
from musfeat.features.catalogue import SETS, in_set, kinds_of
from musfeat.features.declaration import feature
from musfeat.features.family import Family
from musfeat.features.measurer import Measurer
from musfeat.features.versions import views_used
from musfeat.piece import together, view, view_property
from musfeat.recording import Recording
from musfeat.score import Score
from musfeat.scores import outcome_of
from tests.features import golden
from tests.scores import abc


@view(version=2)
def tonic(score):
    return 0


@view
def degrees(score):
    return tonic(score)


class Helper:
    def method(self, score):
        return degrees(score)


TABLE = {"helper": Helper(), "cached": cache(lambda score: degrees(score))}
OUTCOME = outcome_of.__code__
THIS = sys.modules[__name__]


def _imports_it(score):
    from tests.features.test_versions import degrees as renamed

    return renamed(score)


@pytest.mark.parametrize(
    "function",
    [
        lambda score: tonic(score),
        lambda score: [degrees(each) for each in [score]],
        lambda score: Helper().method(score),
        lambda score: TABLE["cached"](score),
        lambda score: THIS.degrees(score),
        lambda score, use=degrees: use(score),
        (lambda use: lambda score: use(score))(partial(degrees)),
        _imports_it,
    ],
)
def test_however_a_view_is_reached_its_version_is_the_features(function):
    assert feature(function, version=3).version == "3+tonic.2"


def test_a_feature_without_raised_views_keeps_its_own_version():
    assert feature(lambda score: isinstance(score, Score) and score.length).version == 1


def test_a_helper_that_is_named_like_a_view_of_the_score_is_not_that_view():
    helper = {"melody": len}
    assert not views_used(eval("lambda score: melody(score)", helper | globals()), Score)
    assert views_used(eval("lambda score: melody(score.melody)", helper | globals()), Score)


def test_a_view_of_the_score_reaches_a_plugin_and_its_family(tmp_path, monkeypatch):
    raised = view_property(version=7)(lambda score: 1)
    raised.__set_name__(Score, "novelty")
    monkeypatch.setattr(Score, "novelty", raised, raising=False)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (path := tmp_path / "mine.py").write_text(
        "from musfeat import feature\n"
        "@feature\ndef uses(score): return score.novelty\n"
        "@feature\ndef other(score): return score.length\n"
    )
    uses, other = plugins.from_file(str(path))
    assert uses.version.endswith(".7") and "+" not in other.version
    old, new = (feature(f, name="f") for f in (lambda s: s.length, lambda s: s.novelty))
    assert Family("f", (old,)).stored_as != Family("f", (new,)).stored_as


def _views_that_run(function, sample):
    """The code of the views that are really computed for a piece that has none yet."""
    ran = set()

    def trace(frame, event, _):
        if frame.f_back.f_code.co_filename == piece.__file__ or frame.f_back.f_code is OUTCOME:
            ran.add(frame.f_code)

    for name in [name for name in vars(sample) if name not in sample.__dataclass_fields__]:
        del vars(sample)[name]
    before = sys.gettrace()
    sys.settrace(trace)
    try:
        function(sample)
    except Undefined:
        pass
    finally:
        sys.settrace(before)
    files = (piece.__file__, OUTCOME.co_filename, "<string>")
    return {c for c in ran if "musfeat" in c.co_filename and c.co_filename not in files}


@pytest.mark.parametrize("name", [name for name in SETS if name not in ("audio", "cepstra")])
def test_every_view_that_a_built_in_feature_computes_was_found(name):
    sample = golden.pieces(kinds_of(in_set(name)[0])[-1])[-2:][0]
    takes = Recording if isinstance(sample, Recording) else Score
    for function in (*(f.compute for f in in_set(name)), identity.sketch):
        found = {each.__wrapped__.__code__ for each in views_used(function, takes)}
        declared = {f.for_scores.__code__ for f in in_set(name) if f.for_scores}
        assert _views_that_run(function, sample) - declared <= found, function


def test_a_view_of_many_pieces_is_called_once_and_a_fault_costs_one_piece():
    calls = []

    @view(many=True)
    def sizes(scores):
        calls.append(len(scores))
        return [len(s.notes) if len(s.notes) > 1 else Undefined("one note") for s in scores]

    @feature(many=True)
    def inverse(scores):
        return [1 / (len(score.notes) - 2) for score in scores]

    scores = [abc("C"), abc("CD"), abc("CDEF")]
    with together(scores):
        assert [sizes(scores[2]), sizes(scores[1])] == [4, 2]
        with pytest.raises(Undefined, match="one note"):
            sizes(scores[0])
    assert calls == [3] and sizes(abc("CDE")) == 3

    family = Family("inverse", (inverse,))
    records = Measurer([family]).records([[score] for score in scores])
    assert [family.stored_as in record for record in records] == [True, False, True]
    assert records[2][family.stored_as]["values"] == [0.5]


def test_every_stored_property_of_a_score_can_have_a_version():
    assert not [name for name, each in vars(Score).items() if isinstance(each, cached_property)]


def test_a_plugin_gets_its_batch_in_one_call_as_copies(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (path := tmp_path / "batched.py").write_text(
        "from musfeat import feature\nCALLS = []\n"
        "@feature(many=True, columns=['calls', 'pitch'])\ndef first(scores):\n"
        "    CALLS.append(1)\n    for score in scores: score.notes.pitch += 1\n"
        "    return [(len(CALLS), score.notes.pitch[0]) for score in scores]\n"
    )
    family, scores = Family("f", tuple(plugins.from_file(str(path)))), [abc("C"), abc("D")]
    records = Measurer([family]).records([[score] for score in scores])
    assert [list(each[family.stored_as]["values"]) for each in records] == [[1, 61], [1, 63]]
    assert scores[1].notes.pitch[0] == 62
