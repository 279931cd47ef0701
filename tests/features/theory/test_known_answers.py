"""Theory features on scores small enough to work out by hand."""

import math
from dataclasses import replace

import pytest

from musfeat.errors import Undefined
from musfeat.features.catalogue import in_set
from musfeat.score import Dynamic, Syllable
from tests.scores import abc, played

FEATURES = {feature.name: feature for feature in in_set("theory")}

CADENCE = "[C,EGc][F,D_Ad][G,DFB][C,EGc]|[C,EGc][A,,EAc][D,D^FA][G,,DGB]|[C,EGc]4"
PASSING = "V:1\ncde2|\nV:2\nC,4|"
SUSPENSION = "V:1\nc3B|\nV:2\nC,2G,2|"


def value(column, score):
    feature = FEATURES[column.partition(".")[0]]
    result = feature(score)
    return result if column == feature.name else result[feature.columns.index(column)]


@pytest.mark.parametrize(
    ("column", "body", "expected"),
    [
        ("key_tonic", "DFAd|cAFE|D4", "D"),
        ("key_mode", "DFAd|cAFE|D4", "minor"),
        ("key_accidentals", "DFAd|cAFE|D4", -1),
        ("key_signature_surplus", "DFAd|cAFE|D4", 1),
        ("church_mode", "DFAd|cBAF|D4", "dorian"),
        ("home_key_fraction", "CDEF|GEC2", 1),
        ("spelled_degrees.#4", "CE^FG|C4", 1 / 8),
        ("spelled_degrees.b5", "CE^FG|C4", 0),
        ("opening_degree", "G,CEG|C4", "5"),
        ("chromatic_note_fraction", "CE^FG|C4", 1 / 5),
        ("scale_coverage.pentatonic", "CDEG|AFC2", 6 / 7),
        ("notes_outside_signature.flatter", "CE_BG", 1 / 4),
        ("spelled_melodic_intervals.A2", "F^GFA", 2 / 3),
        ("spelled_melodic_intervals.m3", "F_AF^G", 2 / 3),
        ("spelled_melodic_intervals.A1", "C^C=CD", 2 / 3),
        ("melodic_staff_steps.down_octave", "cCD", 1 / 2),
        ("altered_melodic_intervals.diminished", "BfB", 1),
        ("spelled_harmonic_intervals.A4", "[FB]3[Bf]", 3 / 4),
        ("outer_voice_intervals.M3", "[CGe][CG]", 1 / 2),
        ("chord_qualities.diminished", CADENCE, 1 / 12),
        ("triad_inversions.first", "[CEG]3[EGc]", 1 / 4),
        ("seventh_inversions.third", "[FGBd][GBdf]", 1 / 2),
        ("triad_doubling.root", "[CEGc]", 1 / 2),
        ("misspelled_triad_fraction", "[C^DG][C_EG]", 1 / 2),
        ("sonority_variety.set_classes", "[CEG][FAc][DFA]", 2),
        ("commonest_sonority_fraction.set", "[CEG][EGc][FAc][DFA]", 1 / 2),
        ("roman_numerals.major_iio", CADENCE, 1 / 12),
        ("roman_numerals.major_I", CADENCE, 7 / 12),
        ("harmonic_functions.borrowed", CADENCE, 1 / 12),
        ("harmonic_functions.applied", CADENCE, 1 / 12),
        ("chord_root_degrees.b6", "[CEG]3[CE_A]|[CEG]4", 1 / 8),
        ("root_progressions.P4", CADENCE, 5 / 7),
        ("implied_triads.V", "CEGE|DGBG|CEGc|C4", 1 / 4),
        ("implied_triad_fit", "CDEG|C4", 4 / 5),
        ("final_cadence", CADENCE, "perfect_authentic"),
        ("picardy_third", "[A,CE]4|[A,DF]2[E,B,^G]2|[A,CE]4|[A,^CE]", True),
        ("landini_cadence", "cBBA|c4", True),
        ("landini_cadence", "cBAB|c4", False),
        ("phrase_length.mean", "CDEF|G4|GFED|C4", 5),
        ("phrase_end_degrees.5", "CDEF|G4|GFED|C4", 1 / 2),
        ("closing_intervals.1", "GFED|C4", -2),
        ("onsets_in_bar.36", "C|C3D|", 2 / 3),
        ("onsets_in_closing_bars.8", "CCCC|CCCC|CCCC|C2C2|", 1 / 2),
        ("beat_figures.dotted", "C3/4D/4 C/4D3/4 C3/4D/4 C", 1 / 2),
        ("beat_figures.snap", "C3/4D/4 C/4D3/4 C3/4D/4 C", 1 / 4),
        ("syncopation.beat", "C/DE/F2", 1 / 4),
        ("syncopation.bar_line", "C3D-|DE3", 1 / 3),
        ("upbeat_length", "G|c4", 1 / 4),
        ("number_of_bars", "G|c3:|G|c4|c4", 3),
        ("successive_length_ratios.1to3", "C3D|C3D|C4", 2 / 3),
        ("pairwise_variability", "C3D|C3D|C4", 100),
        ("contour_class", "CEGE|C4", "convex"),
        ("contour_class", "cGEC", "descending"),
        ("ambitus_round_final.below", "G,CEC", 5),
        ("turning_point_fraction", "CDDE|D4", 1 / 2),
        ("leap_recovery", "CGFc|d4", 1 / 2),
        ("degree_entropy", "CDEF", 2),
        ("interval_entropy.given_previous", "CDCD|CDCD", 0),
        ("repeated_interval_runs.2", "CDEC|DE", 1 / 4),
        ("transposed_run_fraction", "CDEDC GABAG", 1 / 6),
        ("recurrence_after_bars.pitch_2", "CDEF|G4|CDEF|A4", 4 / 5),
        ("recurrence_after_bars.rhythm_2", "CDEF|G4|CDEF|A4", 1),
        ("dissonance_treatment.passing", PASSING, 1),
        ("dissonance_treatment.suspension", SUSPENSION, 1),
        ("dissonant_time_fraction", SUSPENSION, 1 / 4),
        ("outer_voice_motion.parallel_thirds", "[CE][DF][Cc]", 1 / 2),
        ("outer_voice_motion.contrary", "[CE][DF][Cc]", 1 / 2),
        ("imitation", "V:1\ncded|c4|\nV:2\nz4|GABA|G4|", 1),
        ("homorhythm", PASSING, 1 / 3),
        ("bass_figures.alberti", "V:1\nc4|\nV:2\nC,G,E,G,|", 1),
        ("repeated_chord_fraction", "[CEc][CEd][DFd]", 1 / 2),
        ("octave_doubling.bass", "[C,CE][DF]", 1 / 2),
        ("part_range.first", PASSING, 4),
        ("part_note_share.last", PASSING, 1 / 4),
        ("part_sounding_fraction.first", "CzDz", 1 / 2),
        ("articulation_marks.staccato", ".C.DEF", 1 / 2),
        ("grace_note_rate", "{d}CDEF", 1 / 4),
    ],
)
def test_known_answers(column, body, expected):
    assert value(column, abc(body)) == pytest.approx(expected)


def test_one_part_has_no_inner_or_last_part():
    assert math.isnan(value("part_range.last", abc("CDEF")))


def test_dynamics():
    marks = [Dynamic(0, 0, "p"), Dynamic(1, 0, "sfz"), Dynamic(3, 0, "ff"), Dynamic(3, 1, "ff")]
    score = replace(abc("CDEF"), dynamics=marks)
    assert value("dynamic_levels.p", score) == 3 / 4
    assert value("dynamic_mark_range", score) == 4
    assert FEATURES["dynamic_mark_rate"](score) == [50, 25, 0, 0]


def test_a_melisma_ends_at_the_next_syllable_or_rest():
    syllables = [Syllable(onset, 0, 0, "la", False) for onset in (0.0, 3.0)]
    score = replace(abc("CDEF|zGAB"), syllables=syllables)
    assert value("notes_per_syllable", score) == 2
    assert value("longest_melisma", score) == 3
    assert value("sung_note_fraction", score) == 4 / 7


@pytest.mark.parametrize("name", ["articulation_marks", "dynamic_mark_rate", "notes_per_syllable"])
def test_what_midi_does_not_write_is_missing_and_not_zero(name):
    with pytest.raises(Undefined):
        FEATURES[name](played([(0, 1, 60), (1, 1, 62)]))
