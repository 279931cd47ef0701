"""The contract of `notation-free`: its features hold when the same music is encoded otherwise."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.agreement_of_features import LEAST_AGREEMENT, agreement
from musfeat.features.reencoding import REENCODERS, played_timing
from tests.features.editions import differing, row
from tests.features.test_catalogue import BUNDLED, NOTATION_FREE, read
from tests.scores import abc

EXACT = ("one MIDI track", "merged voices", "padded pickup")

NAMES = (
    *("bach/bwv66.6.mxl", "bach/bwv269.mxl", "bach/bwv846.mxl", "palestrina/Agnus_01.krn"),
    *("cpebach/h186.mxl", "corelli/opus3no1/1grave.xml", "joplin/maple_leaf_rag.mxl"),
    *("chopin/mazurka06-2.krn", "schubert/Lindenbaum.xml", "schoenberg/opus19/movement2.mxl"),
    *("schumann_robert/dichterliebe_no2.xml", "schumann_clara/polonaise_op1n1.mxl"),
    *("schumann_clara/polonaise_op1n2.mxl", "mozart/k545/movement1_exposition.mxl"),
    *("mozart/k80/movement3.mxl", "haydn/opus74no1/movement3.mxl", "verdi/laDonnaEMobile.mxl"),
    *("johnson_j_r/lift_every_voice.mxl", "ryansMammoth/DuncanDavidsonStrathspey.abc"),
    *("ryansMammoth/7thRegimentReel.abc", "ryansMammoth/AllTheWayToGalwayReel.abc"),
)


@cache
def corpus():
    tunes = sorted(BUNDLED.glob("ryansMammoth/*.abc"))[50::100]
    scores = [read(BUNDLED / name) for name in (*NAMES, *tunes)]
    return scores, [row(score)[0] for score in scores]


def moved(originals, copies):
    """The notation-free features that do not agree well enough, with their agreement."""
    found = {
        name: agreement(*([values[name] for values in rows] for rows in (originals, copies)))
        for name in NOTATION_FREE
    }
    return {name: f"{value:.2f}" for name, value in found.items() if value < LEAST_AGREEMENT}


def test_two_voices_and_the_same_notes_as_chords():
    voices = abc("V:1\ncdef|gfed|\nV:2\nEFGA|BAGF|")
    different = differing(voices, abc("[Ec][Fd][Ge][Af]|[Bg][Af][Ge][Fd]|"))
    assert "stepwise_motion" in different and not different & NOTATION_FREE


@pytest.mark.parametrize("name", EXACT)
def test_every_value_is_the_same(name):
    for score in corpus()[0][::3]:
        changed = differing(score, REENCODERS[name](score), tolerance=0.005) & NOTATION_FREE
        assert not changed


@pytest.mark.parametrize("name", sorted(REENCODERS.keys() - set(EXACT)))
def test_a_piece_stays_much_nearer_to_itself_than_to_others(name):
    scores, originals = corpus()
    assert not moved(originals, [row(REENCODERS[name](score))[0] for score in scores])


def test_agreement_tells_a_steady_feature_from_one_that_moves():
    values = list(np.arange(20.0)[:, None])
    assert agreement(values, values) == 1
    assert agreement(values, [value + 10 for value in values]) < 0.5
    assert agreement(values, values[::-1]) < 0


def test_what_needs_bars_is_missing_in_a_performance():
    score = corpus()[0][0]
    values, reasons = row(played_timing(score))
    needs_bars = {"onsets_in_bar", "time_signature_numerator", "duration_position", "part_density"}
    assert needs_bars <= reasons.keys() and needs_bars.isdisjoint(row(score)[1])
    assert np.isfinite(values["mean_rhythmic_value"]).all()  # jSymbolic's keep their definitions


@pytest.mark.parametrize("tracks", ["separate", "merged"])
def test_an_early_release_lets_no_inner_voice_into_the_melody(tracks):
    score = abc("L:1/8\nV:1\ne2 d2 c2 d2|e2 d2 c4|\nV:2\ncG BF AE BF|cG BF A4|")
    random = np.random.default_rng(0)
    onset = abs(score.notes.onset + random.normal(0, 0.01, len(score.notes)))
    duration = 0.6 * score.notes.duration
    notes = replace(score.notes, onset=onset, duration=duration, end=onset + duration)
    played = replace(score, notes=notes[onset.argsort()], format="midi")
    played = REENCODERS["merged voices"](played) if tracks == "merged" else played
    assert played.played
    for line in "melody", "bass":
        pitches = [each.notes.pitch[getattr(each, line)].tolist() for each in (score, played)]
        assert pitches[0] == pitches[1]
