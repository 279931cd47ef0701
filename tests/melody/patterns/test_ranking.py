"""What the short list holds: whole sections, the themes in them, and planted motifs."""

import numpy as np
import pytest

from benchmarks.pattern_labels import melody_of
from benchmarks.planted_motifs import even, found_in, share_found, wandering
from musfeat.errors import MusfeatError
from musfeat.melody.patterns import windows


def section(seed, size):
    """Rows of length and pitch, with a long last note."""
    random = np.random.default_rng(seed)
    lengths = np.append(random.choice([0.25, 0.5, 1], size - 1), 3)
    return np.column_stack((lengths, random.integers(55, 80, size)))


def joined(*sections):
    lengths, pitches = np.vstack(sections).T
    return melody_of(np.column_stack((lengths.cumsum() - lengths, lengths, pitches)))


def test_a_minuet_and_trio_gives_its_four_sections_and_not_their_joins():
    a, b, c, d = (section(seed, 40) for seed in range(4))
    found = found_in(joined(a, a, b, b, c, c, d, d, a, b))
    places = ([0, 1, 8], [2, 3, 9], [4, 5], [6, 7])
    assert len(found) == 4
    assert all([range(40 * n, 40 * n + 40) for n in own] in found for own in places)


def test_a_theme_is_found_inside_its_section_and_transposed_outside_it():
    theme, rest = section(0, 10), section(1, 50)
    melody = joined(theme, rest, theme, rest, section(2, 30), theme + np.array([0, 5]))
    assert found_in(melody)[:2] == [
        [range(60), range(60, 120)],
        [range(10), range(60, 70), range(150, 160)],
    ]


def test_a_section_stays_whole_across_an_added_and_a_dropped_note():
    a = section(0, 80)
    varied = np.vstack((a[:25], [[0.25, 90]], a[25:55], a[56:]))
    assert found_in(joined(a, section(1, 20), varied))[0] == [range(80), range(100, 180)]


@pytest.mark.parametrize("exhaustive", [False, True])
def test_motifs_planted_with_transposition_and_edits_are_found(exhaustive):
    limits = {"viewpoint": "interval", "min_length": 12, "max_distance": 4}
    assert share_found(range(15), 14, 1, exhaustive=exhaustive, **limits) >= 0.95


@pytest.mark.parametrize("source", [wandering, even])
@pytest.mark.parametrize(("size", "edits"), [(8, 0), (12, 1), (24, 2)])
def test_planted_motifs_are_found_with_no_options(size, edits, source):
    assert share_found(range(15), size, edits, source) >= 0.95


def test_a_motif_is_whole_though_every_copy_is_altered():
    motif = section(0, 10)
    changed = motif + np.outer(np.arange(10) == 2, [0, 3])
    dropped = np.delete(motif, 5, axis=0) + np.array([0, 5])
    added = np.insert(motif, 8, [0.5, 90], axis=0) - np.array([0, 4])
    melody = joined(changed, section(1, 20), dropped, section(2, 20), added)
    assert found_in(melody)[0] == [range(10), range(30, 39), range(59, 70)]


def test_a_point_of_imitation_is_listed_however_many_sections_there_are():
    sections = [section(n // 2, 60 - 4 * (n // 2)) for n in range(10)]
    entries = [np.vstack((section(20, 7)[:6], section(30 + n, 12))) for n in range(3)]
    lengths, pitches = np.vstack(sections + entries).T
    starts = [len(lengths) - 18 * n for n in (3, 2, 1)]
    onsets = (
        lengths.cumsum() - lengths + 200 * np.searchsorted(starts, range(len(lengths)), "right")
    )
    found = found_in(melody_of(np.column_stack((onsets, lengths, pitches))))
    assert starts in [[each.start for each in pattern] for pattern in found]


@pytest.mark.parametrize("tempo", [0.87, 1, 1.17, 1.41])
def test_an_uneven_performance_at_any_tempo_has_the_patterns_of_its_score(tempo):
    a, b = section(0, 50), section(1, 50)
    notes = np.vstack((a, a, b, b))
    notes[:, 0] *= tempo * np.random.default_rng(0).normal(1, 0.05, len(notes))
    assert sorted(found_in(joined(notes))[:2], key=lambda pattern: pattern[0].start) == [
        [range(50), range(50, 100)],
        [range(100, 150), range(150, 200)],
    ]


def test_an_endless_drone_is_refused(monkeypatch):
    monkeypatch.setattr(windows, "_MOST_WINDOWS", 0)
    with pytest.raises(MusfeatError, match="--max-length"):
        found_in(joined(np.tile([1, 60], (300, 1))))
