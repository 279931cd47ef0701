"""Real ABC and kern files: they are read, quietly, and as independent readers read them."""

import shutil
from collections import Counter

import pytest

from benchmarks.agreement import abc2midi, verovio_kern
from benchmarks.agreement.__main__ import documents, judge
from benchmarks.agreement.midi_notes import notes_played
from benchmarks.agreement.reference import unmatched
from benchmarks.measure import BUNDLED
from musfeat.readers import formats


@pytest.mark.parametrize("pattern", ["tunebook/*.abc", "piano-composers/joplin/*.krn"])
def test_ordinary_files_are_read_without_a_notice(data, pattern):
    scores = [formats.read(document) for _, document in documents(list(data.glob(pattern)))]
    assert scores
    assert all(len(score.notes) and not score.notices for score in scores)


@pytest.mark.skipif(not shutil.which("abc2midi"), reason="abc2midi is not installed")
def test_abc_agrees_with_abc2midi():
    tunes = documents(list(BUNDLED.glob("ryansMammoth/A*.abc")))
    assert {judge(abc2midi.REFERENCE, tune, Counter()) for _, tune in tunes} == {""}


def test_kern_agrees_with_verovio():
    def notes(document):
        score = verovio_kern.as_written(document.data.decode("latin-1"))
        return notes_played(verovio_kern.to_midi(score))

    reference = verovio_kern.REFERENCE._replace(notes=notes)
    pieces = documents(list(BUNDLED.glob("chopin/*.krn")))
    assert {judge(reference, piece, Counter()) for _, piece in pieces} == {""}


@pytest.mark.parametrize("other", [(0.1, 1, 60), (0, 1.1, 60), (0, 1, 61)])
def test_the_comparison_sees_a_wrong_onset_duration_or_pitch(other):
    assert unmatched([(0, 1, 60)] * 2, [(0, 1, 60), other], 0.02) == ([(0, 1, 60)], [other])
