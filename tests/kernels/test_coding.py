"""The sparse array, its code, the pooled columns and the way back to notes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate2d

from musfeat.kernels.coding import FITTING_SHARE, PASSAGE_CELLS, UNEXPLAINED, encode
from musfeat.kernels.description import describe
from musfeat.kernels.pooling import POOLS, Pooling
from musfeat.kernels.roll import Grid, Roll
from musfeat.kernels.shapes import LONE_NOTE, Kernel, Kernels
from musfeat.kernels.synthesis import rebuild
from tests.scores import abc, played

GRID = Grid(2)


def kernel(*cells):
    step, pitch = np.array(cells).T
    return Kernel.of(step, pitch, np.ones(len(cells)))


TRIAD, RUN = kernel((0, 0), (0, 4), (0, 7)), kernel((0, 0), (1, 2), (2, 4))
KERNELS = Kernels.of([LONE_NOTE, TRIAD, RUN, kernel((0, 0), (1, -12))])

some_notes = st.lists(
    st.tuples(
        st.integers(0, 12).map(lambda n: n / 2), st.sampled_from([0.5, 1, 3]), st.integers(55, 68)
    ),
    min_size=1,
    max_size=80,
)


def pooled(score):
    return dict(zip(POOLS, Pooling(KERNELS, 2)(GRID.roll(score.notes)), strict=True))


def test_a_score_as_beat_pitch_class_and_octave():
    notes = abc("C/ ^f/ [E4G,4]").notes
    roll = GRID.roll(notes)
    assert roll.coordinates.T.tolist() == [[0, 0, 5], [1, 6, 6], [2, 7, 4], [2, 4, 5]]
    assert roll.value.tolist() == [1, 1, 1, 1]
    assert Grid(2, "duration").roll(notes).value ** 2 == pytest.approx([0.5, 0.5, 4, 4])


def test_known_code():
    roll = GRID.roll(abc("[CEG] G/A/B/ z/ ^c").notes)
    code = encode(roll, KERNELS)
    assert code.kernel.tolist() == [1, 2, 0]
    assert roll.pitch[code.cell].tolist() == [60, 67, 73]
    assert code.strength == pytest.approx([3**0.5, 3**0.5, 1])


def test_the_code_is_that_of_plain_matching_pursuit_by_dense_correlation():
    random = np.random.default_rng(0)
    music = (random.random((40, 30)) < 0.5) * random.uniform(0.5, 2, (40, 30))
    step, pitch = music.nonzero()
    roll = Roll(step, pitch, music[step, pitch].astype(np.float32), step + 1)
    dense = np.zeros((3, 3, 8))
    for n, (steps, pitches, weights) in enumerate(kernels := Kernels.of([LONE_NOTE, TRIAD, RUN])):
        dense[n, steps, pitches] = weights

    def correlations(image, bank):
        return np.array([correlate2d(image, each, "valid") for each in bank])

    residual = np.pad(music, ((0, 2), (0, 7)))
    open_ = correlations(np.sign(residual), dense**2) >= FITTING_SHARE
    least, expected = UNEXPLAINED * correlations(residual, dense), []
    while (open_ := open_ & ((left := correlations(residual, dense)) >= least)).any():
        n, at, low = np.unravel_index((left * open_).argmax(), left.shape)
        residual[at : at + 3, low : low + 8] -= left[n, at, low] * dense[n]
        expected.append((at, low, n))
    code = encode(roll, kernels)
    assert sorted(expected) == list(
        zip(step[code.cell], pitch[code.cell], code.kernel, strict=True)
    )


@given(some_notes, st.sampled_from(["on-off", "duration"]))
def test_rebuilding_gives_every_note_back(notes, values):
    _, rebuilt = rebuild(played(notes).notes, KERNELS, Grid(2, values))
    assert (rebuilt.share, rebuilt.added) == (1, 0)


def test_rebuilding_counts_what_is_lost_and_what_is_added():
    run = kernel(*((step, step) for step in range(8)))
    notes = played([(n / 2, 0.5, 60 + n) for n in range(7)] + [(9, 1, 40)]).notes
    assert rebuild(notes, Kernels.of([run]), GRID)[1] == (8, 7, 1, 1)


def test_a_long_piece_with_long_rests_is_rebuilt_across_passages():
    notes = [(40 * n, 1, 60 + pitch) for n in range(PASSAGE_CELLS) for pitch in (0, 4, 7)]
    assert rebuild(played(notes).notes, KERNELS, GRID)[1] == (len(notes), len(notes), 0, 4096)


@given(some_notes, st.integers(0, 50), st.integers(-55, 59))
def test_columns_are_the_same_at_any_time_and_pitch(notes, later, higher):
    own = pooled(played(notes))
    moved = pooled(played([(at + later, length, pitch + higher) for at, length, pitch in notes]))
    assert np.isfinite(list(own.values())).all()
    assert np.array(list(moved.values())) == pytest.approx(np.array(list(own.values())), abs=1e-4)


def test_each_pool_overlooks_what_its_name_says():
    close, spread = pooled(abc("[CEG]")), pooled(abc("[C,G,e]"))
    assert close["used"] == pytest.approx(np.log10(np.array([0, 1, 0, 0]) + 0.003))
    assert spread["like"][1] < close["like"][1] - 0.1
    assert spread["any_octave"] == pytest.approx(close["any_octave"])
    quick, slow = pooled(abc("C/D/E/")), pooled(abc("C2 D E3"))
    assert slow["like"][2] < quick["like"][2] - 1
    assert slow["any_rhythm"] == pytest.approx(quick["any_rhythm"])


def test_pitch_and_duration_tell_where_a_kernel_occurs():
    own = pooled(abc("[C,4E,4G,4] c/d/e/ z/ z2 " * 4))
    assert own["like_pitch"][1] < 0 < own["like_pitch"][2]
    assert own["like_duration"][2] < 0 < own["like_duration"][1]


@pytest.mark.parametrize(
    ("notes", "name"),
    [
        ("C", "single note"),
        ("[Cc]", "octave"),
        ("[CEG]", "major triad"),
        ("[EAc]", "minor triad, second inversion"),
        ("[G,B,DF]", "dominant seventh"),
        ("[CGc]", "doubled fifth"),
        ("C c", "octave leap up"),
        ("E D", "whole step down"),
        ("C C C", "repeated note"),
        ("G F E D", "scale run down"),
        ("C ^C D", "chromatic run up"),
        ("C D E G", "near scale run up"),
        ("C D C", "neighbour note"),
        ("D C B, C", "turn"),
        ("C E G c", "broken chord up: major triad"),
        ("C G E G", "Alberti figure"),
        ("C c C c", "broken octave"),
        ("[CE] [DF] [EG]", "parallel thirds"),
        ("[CEG] [CEG]", "repeated major triad"),
        ("C, [CEG] G, [CEG]", "bass and major triad"),
        ("[C,E] F G", "scale run up, notes below"),
        ("[G,B,D] [G,C_E]", "major triad to minor triad"),
    ],
)
def test_descriptions(notes, name):
    roll = GRID.roll(abc(notes).notes)
    assert describe(Kernel.of(roll.step, roll.pitch, roll.value)) == name
