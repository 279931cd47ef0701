"""Values worked out by hand on tiny scores."""

from io import BytesIO
from statistics import stdev

import mido
import pytest

from musfeat.errors import Undefined
from musfeat.features.catalogue import in_set
from musfeat.piece import Document
from musfeat.readers import formats
from tests.scores import abc, played

FEATURES = {feature.name: feature for feature in in_set("jsymbolic")}


def check(score, **expected):
    """A vector is given as its columns that are not zero."""
    for name, value in expected.items():
        found = FEATURES[name](score)
        if isinstance(value, dict):
            labels = (column.partition(".")[2] for column in FEATURES[name].columns)
            found = {label: x for label, x in zip(labels, found, strict=True) if x}
        assert found == pytest.approx(value), name


def midi(*tracks):
    """Each track is a list of messages as mido prints them, at 96 ticks a quarter."""
    file, stream = mido.MidiFile(ticks_per_beat=96), BytesIO()
    file.tracks += [mido.MidiTrack(map(mido.Message.from_str, track)) for track in tracks]
    file.save(file=stream)
    return formats.read(Document(".mid", stream.getvalue()))


def note(pitch, velocity=64, channel=0):
    key = f"channel={channel} note={pitch}"
    return [f"note_on {key} velocity={velocity}", f"note_off {key} time=96"]


def test_pitch():
    pitches = [67, 67, 67, 62, 62, 72, 48, 74]
    check(
        abc("G G G D | D c C, d |", key="Dm"),
        basic_pitch_histogram={"C3": 1 / 8, "D4": 2 / 8, "G4": 3 / 8, "C5": 1 / 8, "D5": 1 / 8},
        pitch_class_histogram={"0": 3 / 8, "5": 3 / 8, "10": 2 / 8},
        folded_fifths_pitch_class_histogram={"C": 2 / 8, "G": 3 / 8, "D": 3 / 8},
        range=26,
        mean_pitch=64,
        importance_of_middle_register=6 / 8,
        dominant_spread=3,
        interval_between_most_prevalent_pitches=5,
        pitch_variability=stdev(pitches),
        pitch_skewness=3 * (sum(pitches) / 8 - 67) / stdev(pitches),
        major_or_minor=1,
        first_pitch=67,
        last_pitch_class=2,
    )


def test_melody():
    check(
        abc("C D E E | C G F2 |"),
        melodic_interval_histogram={"0": 1 / 6, "2": 3 / 6, "4": 1 / 6, "7": 1 / 6},
        stepwise_motion=1 / 2,
        direction_of_melodic_motion=3 / 5,
        average_length_of_melodic_arcs=5 / 3,
        average_interval_spanned_by_melodic_arcs=(4 + 4 + 7) / 3,
        melodic_pitch_variety=(4 + 1) / 2,
    )
    check(abc("C3/2 D/ E2 |"), melodic_embellishments=1 / 3)


def test_melodic_intervals_stay_within_a_line():
    score = played([(0, 1, 72), (1, 1, 74)], [(0, 1, 48), (1, 1, 43)])
    check(score, melodic_interval_histogram={"2": 1 / 2, "5": 1 / 2})


def test_chords_and_vertical_intervals():
    check(
        abc("[CEG]3 [G,B,DF] | z3 C |"),
        chord_type_histogram={"major": 3 / 4, "dominant_seventh": 1 / 4},
        vertical_interval_histogram={
            "3": 5 / 15,
            "4": 4 / 15,
            "6": 1 / 15,
            "7": 4 / 15,
            "10": 1 / 15,
        },
        vertical_dissonance_ratio=2 / 13,
        vertical_major_third_prevalence=4 / 5,
        average_number_of_simultaneous_pitches=(9 + 4 + 1) / 5,
        chord_duration=(5 - 2 / 480) / 3,
    )
    doubled = played([(0, 1, 60)], [(0, 1, 60)], [(0, 1, 72)])
    check(doubled, vertical_unisons=2 / 5, vertical_octaves=3 / 5)


def test_rhythm_and_rests():
    check(
        abc("C/ D/ E z | F3/2 G/ z |", metre="3/4"),
        initial_time_signature={"numerator": 3, "denominator": 4},
        triple_initial_meter=1,
        note_density_per_quarter_note=5 / 6,
        rhythmic_value_histogram={"eighth": 3 / 5, "quarter": 1 / 5, "dotted_quarter": 1 / 5},
        rhythmic_value_median_run_lengths_histogram={
            "eighth": 1 / 2,
            "quarter": 1 / 4,
            "dotted_quarter": 1 / 4,
        },
        mean_rhythmic_value_run_length=5 / 4,
        complete_rests_fraction=1 / 3,
        mean_complete_rest_duration=1,
    )
    check(
        played([(0, 4, 72)], [(1, 1, 60)]),
        complete_rests_fraction=0,
        partial_rests_fraction=3 / 4,
        average_rest_fraction_across_voices=3 / 8,
        longest_partial_rest=2,
    )


def test_density_varies_over_whole_windows_even_empty_ones():
    score = played([(onset, 1, 60) for onset in (0, 1, 2, 3, 16, 24)])
    check(score, note_density_per_quarter_note_variability=stdev([4 / 8, 0, 1 / 8]))


def test_tempo_moves_the_beat_histogram_but_not_the_standardised_one():
    check(
        abc("[Q:1/4=100] C D E F |"),
        beat_histogram={"100": 3 / 5, "50": 2 / 5},
        beat_histogram_tempo_standardized={"120": 3 / 6, "60": 2 / 6, "40": 1 / 6},
        harmonicity_of_two_strongest_rhythmic_pulses=2,
        polyrhythms=1,
        duration_in_seconds=2.4,
        average_time_between_attacks=0.6 * 479 / 480,
    )
    check(abc("[Q:1/4=60] C3 [Q:1/4=180] D |"), mean_tempo=90, minimum_note_duration=1 / 3)


def test_texture_and_motion():
    upper = [(0, 1, 67), (1, 1, 69), (2, 1, 72), (3, 1, 74), (4, 1, 76)]
    lower = [(0, 1, 60), (1, 1, 62), (2, 2, 55)]
    check(
        played(upper, lower),
        average_number_of_independent_voices=9 / 5,
        voice_equality_number_of_notes=stdev([5, 3]),
        relative_note_density_of_highest_line=5 / 4,
        relative_range_of_highest_line=9 / 21,
        voice_separation=71 - 59,
        voice_overlap=0,
        parallel_fifths=1 / 3,
        contrary_motion=1 / 3,
        oblique_motion=1 / 3,
    )


def test_instruments_and_drums():
    check(
        midi(["program_change program=40", *note(60), *note(62), *note(64)], note(38, channel=9)),
        note_prevalence_of_pitched_instruments={"violin": 3 / 4},
        time_prevalence_of_pitched_instruments={"violin": 1},
        unpitched_instruments_present={"acoustic_snare": 1},
        unpitched_percussion_instrument_prevalence=1 / 4,
        number_of_pitches=3,
    )


def test_loudness_follows_the_volume_of_its_own_channel():
    fading = [*note(60, 100), "control_change control=7 value=64", *note(60, 100)]
    check(
        midi(fading, [*note(48, 90, channel=1), *note(48, 90, channel=1)]),
        dynamic_range=50,
        importance_of_loudest_voice=90 - 75,
        average_note_to_note_change_in_dynamics=50 / 4,
    )


def test_pitch_bends():
    on, off = note(62)
    wobble = [f"pitchwheel pitch={value} time=1" for value in (0, 1280, -640, 1280, 0)]
    check(
        midi([*note(60), on, *wobble, off]),
        glissando_prevalence=1 / 2,
        average_range_of_glissandos=10,
        vibrato_prevalence=1 / 2,
        microtone_prevalence=0,
    )


def test_a_release_ends_every_note_on_its_key():
    on, off = note(60)
    check(midi([on, f"{on} time=96", off, off]), minimum_note_duration=0.5, maximum_note_duration=1)


def test_graces_and_slurs():
    check(abc("{d}c (B A) G |"), number_of_grace_notes=1 / 4, number_of_slurs=1 / 2)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("initial_time_signature", "no metre"),
        ("initial_tempo", "no tempo mark"),
        ("dynamic_range", "no velocities"),
        ("violin_prevalence", "no instrument is named"),
        ("vertical_thirds", "no notes sound together"),
        ("standard_triads", "no chords"),
        ("voice_separation", "only one channel"),
        ("mean_complete_rest_duration", "no rests"),
        ("minor_major_melodic_third_ratio", "no melodic major thirds"),
    ],
)
def test_what_a_plain_tune_does_not_have_is_missing(name, reason):
    with pytest.raises(Undefined, match=reason):
        FEATURES[name](abc("C D F G", metre="none"))
