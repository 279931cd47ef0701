"""What one column measures, as a phrase that can stand in a sentence.

A vector's definition describes all its columns at once, so it cannot serve for one of them.
A phrase is looked up under `feature.label`, then under `feature`. A field such as `{degree}`
is the column's label, put into words by the function of that name in `_LABEL_WORDS`.
"""

import re
from collections.abc import Callable
from fractions import Fraction
from string import Formatter

from musfeat.report.ngram_words import accidentals, interval_size, numeral, pitch_band

_QUALITIES = {"P": "perfect", "M": "major", "m": "minor", "A": "augmented", "d": "diminished"}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_INVERTED = str.maketrans("MmAd", "mMdA")
_COLOURS = {
    "chromatic": "a cluster of semitones",
    "dyadic": "two clusters a tritone apart",
    "triadic": "triads",
    "octatonic": "an octatonic scale",
    "diatonic": "a diatonic scale",
    "whole-tone": "a whole-tone scale",
}
_MATERIAL = {
    "chords": "chords",
    "voicings": "chord voicings",
    "pitch_class_sets": "pitch-class sets",
    "progressions": "four-chord progressions",
    "melody_pairs": "three-note figures in the melody",
    "melody_runs": "five-note figures in the melody",
    "bass_runs": "five-note figures in the bass",
}
_COURSES = {
    "low": "the bottom of the texture",
    "high": "the top of the texture",
    "size": "the thickness of the chords",
}
_ASPECTS = {"low": "lowest pitch", "high": "highest pitch", "size": "number of notes"}
_POSITIONS = {"root": "root position", **{nth: f"{nth} inversion" for nth in _ORDINALS}}
_STATISTICS = {
    "mean": "the mean",
    "std": "the standard deviation",
    "change": "the change from frame to frame",
    "max": "the maximum",
    "median": "the median",
    "iqr": "the interquartile range",
    "skew": "the skew",
    "kurtosis": "the kurtosis",
    "correlation": "the correlation with a nearby band",
    **{f"p{n}": f"the {n}th percentile" for n in (10, 50, 90)},
    **{f"segment{n + 1}": f"the departure, in fifth {n + 1} of the sound," for n in range(5)},
}


def _plain(label: str) -> str:
    return label.replace("_", " ")


def _interval(label: str) -> str:
    if not re.fullmatch(r"[PMmAd][1-8]", label):
        return "of another kind" if label == "other" else f"{_plain(label)}s"
    size = {"1": "unison", "8": "octave"}.get(label[1], _ORDINALS[int(label[1]) - 1])
    return f"{_QUALITIES[label[0]]} {size}s"


def _from_the_end(label: str) -> str:
    return "last" if label == "1" else f"{_ORDINALS[int(label) - 1]}-last"


def _key(label: str) -> str:
    degree, mode = label.split("_")
    return f"the {mode} key on degree {accidentals(degree)}"


def _numeral_in_mode(label: str) -> str:
    mode, name = label.split("_")
    return f"{numeral(name)} in a {mode} key"


def _step(label: str) -> str:
    size = int(label.rpartition("_")[2])
    distance = f"{interval_size(abs(size))} {'higher' if size > 0 else 'lower'}"
    return distance if size else "of the same pitch"


def _root_move(label: str) -> str:
    """Octaves aside, so a rising major seventh is named as a falling minor second."""
    if label[1] not in "567" or label[0] == "d":
        return f"rising {_interval(label)}"
    return f"falling {_interval(label[0].translate(_INVERTED) + str(9 - int(label[1])))}"


_LABEL_WORDS: dict[str, Callable[[str], str]] = {
    "label": _plain,
    "degree": accidentals,
    "interval": _interval,
    "nth": lambda label: _ORDINALS[int(label) - 1],
    "nth_last": _from_the_end,
    "ratio": lambda label: label.replace("to", ":"),
    "key": _key,
    "numeral": numeral,
    "numeral_in_mode": _numeral_in_mode,
    "position": lambda label: _POSITIONS[label.partition("_")[2]],
    "part": lambda label: "an inner part" if label == "inner" else f"the {label} part",
    "statistic": lambda label: _STATISTICS[label.partition("_")[0]],
    "which": lambda label: accidentals(label.partition("_")[2].replace("s", "#")),
    "band": lambda label: f"from {pitch_band(label.replace('s', '#'), 3)}",
    "step": _step,
    "of_12": lambda label: str(Fraction(int(label), 12)),
    "of_16": lambda label: str(Fraction(int(label), 16)),
    "of_48": lambda label: str(Fraction(int(label), 48)),
    "root_move": _root_move,
    "colour": lambda label: _COLOURS[label.partition("_")[0]],
    "material": _MATERIAL.__getitem__,
    "course": lambda label: _COURSES[label.partition("_")[0]],
    "count": lambda label: label.rpartition("_")[2],
    "aspect": lambda label: _ASPECTS[label.partition("_")[0]],
    "prefix": lambda label: label.partition("_")[0],
}

_CEPSTRA = {"mfcc": "mel", "gfcc": "gammatone", "bfcc": "Bark", "lpcc": "linear-prediction"}
_SOUND_MEASURES = {
    "spectral_centroid": "brightness (the spectral centroid in hertz)",
    "spectral_spread": "the spectrum's spread in hertz",
    "spectral_entropy": "the spectrum's entropy",
    "spectral_flux": "the spectrum's rate of change",
    "spectral_rolloff": "the frequency below which 85% of the sound lies",
    "spectral_flatness": "noisiness (spectral flatness)",
    "zero_crossing_rate": "the zero crossings a second",
    "rms_energy": "the sound's energy",
    "harmonic_ratio": "how pitched the sound is (the harmonic ratio)",
    "onset_strength": "the strength of attacks in decibels",
    "fundamental_pitch": "the pitch as a MIDI number",
    "spectral_contrast": "the spectral contrast in the octave from {which}",
    "chroma": "the strength of the pitch class {which}",
    "band_level": "the decibels in band {which}",
    "band_moments": "the decibels in band {which}",
    "band_change_moments": "the changes of level in band {which}",
    "pncc": "power-normalised cepstral coefficient {which}",
    **{name: f"{scale} cepstral coefficient {{which}}" for name, scale in _CEPSTRA.items()},
}

PHRASES = {
    **{name: f"{{statistic}} of {measure}" for name, measure in _SOUND_MEASURES.items()},
    "modulation_depth": "the fluctuation at {prefix} in band {which}, in decibels",
    "pitch_motion": "the share of frames in which the pitch is {label}",
    "words_per_line": "{statistic} of the number of words in a line",
    # Pitch and melody
    "basic_pitch_histogram": "the share of notes on {degree}",
    "pitch_class_histogram": "the share of notes {label} semitones above the commonest pitch class",
    "folded_fifths_pitch_class_histogram": "the share of notes on {degree} in any octave",
    "melodic_interval_histogram": "the share of melodic intervals of {label} semitones",
    "spelled_melodic_intervals": "the share of melodic intervals that are {interval}",
    "melodic_staff_steps": "the share of melodic intervals of the kind “{label}”",
    "altered_melodic_intervals": "the share of melodic intervals that are {label}",
    "contour_profile": "the height of the melody's {nth} eighth, in semitones above its mean",
    "melody_landmarks": "the melody's {label} note, in semitones above its mean pitch",
    "ambitus_round_final": "the melody's reach {label} its last note, in semitones",
    "extreme_note_position": "the share of the melody that passes before its {label} note",
    "move_pairs": "the share of the melody's pairs of moves that are “{label}”",
    "opening_intervals": "the melody's {nth} interval, in semitones",
    "closing_intervals": "the melody's {nth_last} interval, in semitones",
    "interval_entropy.alone": "the unpredictability of the melody's intervals, in bits",
    "interval_entropy": "the unpredictability of a melodic interval after a known one, in bits",
    "repeated_interval_runs": "the share of the melody's runs of {label} intervals heard before",
    "sung_intervals": "the share of sung intervals of the size “{label}”",
    "melisma_lengths": "the share of syllables sung on {label} notes",
    "melisma_lengths.1": "the share of syllables sung on one note",
    "melisma_lengths.more": "the share of syllables sung on more than four notes",
    # Keys and degrees
    "spelled_degrees": "the share of the notes' duration on degree {degree} of the main key",
    "melody_degrees": "the share of the melody's notes on degree {degree} of the local key",
    "bass_degrees": "the share of bass notes on degree {degree} of the local key",
    "downbeat_degrees": "the share of downbeat notes on degree {degree} of the local key",
    "phrase_end_degrees": "the share of phrases that end on degree {degree} of the main key",
    "scale_coverage": "the share of notes that fit one {label} scale",
    "notes_outside_signature": "the share of notes that are {label} than the key signature",
    "key_regions": "the share of notes in {key}",
    # The keys that are struck
    "chord_bottom_register": "the share of chords whose lowest note is {band}",
    "chord_top_register": "the share of chords whose highest note is {band}",
    "lone_note_register": "the share of notes struck alone that are {band}",
    "melody_register": "the MIDI pitch below which {label}% of the melody lies",
    "bass_register": "the MIDI pitch below which {label}% of the bass lies",
    "opening_texture": "the mean {aspect} of the first {count} chords or single notes",
    **{f"opening_texture.{key}_1": f"the first chord's {what}" for key, what in _ASPECTS.items()},
    "closing_texture": "the mean {aspect} of the last {count} chords or single notes",
    "intervals_struck_together": "the share of notes that are struck together with one {step}",
    "intervals_to_next_onset": "the share of notes that are followed, in any voice, by one {step}",
    "intervals_to_later_onsets": (
        "the share of notes that are followed, {prefix} onsets later, by one {step}"
    ),
    "pitch_return": "the share of notes whose pitch comes back after {label} onsets",
    "pitch_return.1": "the share of notes that are repeated at once",
    "pitch_return.more": "the share of notes whose pitch stays away for over 32 onsets",
    "struck_span": "the span within which {label}% of chords and single notes stay, in semitones",
    "pitch_class_colour": "the likeness of {count}-note passages to {colour}",
    "pitch_classes_in_passages": "the mean number of pitch classes in {label} successive notes",
    "pitch_class_turnover": "the change of pitch classes from one {label}-note passage to the next",
    "amount_of_material": "the variety of {material}, in doublings of their number",
    "material_per_chord": "the variety of {material} relative to that of chords, in doublings",
    "texture_spread": "the variation in {course} among passages of {count} onsets",
    "texture_change": "the change in {course} from one passage of {count} onsets to the next",
    "repeated_chord_fraction": "the share of chords that repeat the last one's lowest two notes",
    "bass_activity": "the share of the outer voices' notes that are in the bass",
    "harmonic_rhythm_variability": "the unevenness of the harmonic rhythm",
    "transposed_run_fraction": "the share of the melody's five-note figures that transpose another",
    # Performances
    "sustain_pedal_time.down": "the share of the time with the sustain pedal down",
    "sustain_pedal_time": "the share of the time with the sustain pedal half down",
    "chord_asynchrony.mean": "the mean milliseconds over which a chord is spread",
    "chord_asynchrony": "the standard deviation of the milliseconds over which a chord is spread",
    "played_touch": "the share of melody notes that are played {label}",
    "played_articulation": "the share of the time to the next melody note for which a key is held",
    "onsets_per_second": "the number of onsets in a second",
    "played_dynamics": "the MIDI velocity of the {label} notes",
    "played_dynamics.median": "the median MIDI velocity",
    "dynamic_course": "the velocity of the {nth} of five equal sections, above the mean",
    "dynamic_shaping": "the melody's mean change of velocity from {label} to {label}",
    "tempo_direction": "the share of even runs in which the tempo is {label}",
    # Harmony
    "roman_numerals": "the share of time on {numeral_in_mode}",
    "roman_numerals.other": "the share of time on rare chords",
    "harmonic_functions": "the share of time on {label} chords",
    "harmonic_functions.other": "the share of time on chords with no usual function",
    "harmony_qualities": "the share of time on {label} chords, non-chord notes aside",
    "harmony_positions": "the share of time on {prefix} chords in {position}",
    **{
        f"harmony_positions.triad_{position}": f"the share of time on triads in {words}"
        for position, words in list(_POSITIONS.items())[:3]
    },
    "root_progressions": "the share of root progressions that are {root_move}",
    "chord_bass_progressions": "the share of bass moves between chords that are {root_move}",
    "harmony_change_weights": "the share of chord changes on the metric level “{label}”",
    "non_chord_notes": "the share of notes that are {label} notes",
    "non_chord_notes.suspension": "the share of notes that are suspensions",
    "non_chord_notes.anticipation": "the share of notes that are anticipations",
    "non_chord_notes.appoggiatura": "the share of notes that are appoggiaturas",
    "non_chord_notes.other": "the share of notes that are non-chord notes of no usual kind",
    "cadence_kinds": "the share of cadences that are {label} cadences",
    "cadence_rate": "the number of {label} cadences per 100 chords",
    "cadence_goals": "the share of perfect authentic cadences that close in the {label} key",
    "cadence_goals.other": "the share of perfect authentic cadences that close in a remoter key",
    "implied_triads": "the share of time on a sounded or implied {numeral}",
    "implied_triads.other": "the share of time on implied diminished or augmented chords",
    "implied_root_progressions": "the share of implied root moves that are {root_move}",
    "symbol_numerals": "the share of time under chord symbols for {numeral_in_mode}",
    "symbol_numerals.other": "the share of time under symbols for rare chords",
    "symbol_functions": "the share of time under symbols for {label} chords",
    "symbol_kinds": "the share of time under chord symbols of the kind “{label}”",
    "symbol_root_progressions": "the share of the symbols' root moves that are {root_move}",
    # Chords and texture
    "chord_root_degrees": "the share of sounding chords whose root is on degree {degree}",
    "chord_type_histogram": "the share of time on chords of the type “{label}”",
    "chord_qualities": "the share of time on chords of the quality “{label}”",
    "triad_inversions": "the share of triads in {label} inversion",
    "triad_inversions.root": "the share of triads in root position",
    "seventh_inversions": "the share of seventh chords in {label} inversion",
    "seventh_inversions.root": "the share of seventh chords in root position",
    "triad_doubling": "the share of the notes of triads that are the {label}",
    "vertical_interval_histogram": "the share of vertical intervals of {label} semitones",
    "wrapped_vertical_interval_histogram": (
        "the share of vertical intervals that are {interval}, octaves aside"
    ),
    "spelled_harmonic_intervals": "the share of intervals above the bass that are {interval}",
    "outer_voice_intervals": "the share of intervals between the outer voices that are {interval}",
    "outer_voice_motion": "the share of the outer voices' motions of the kind “{label}”",
    "dissonance_treatment": "the share of dissonances with the bass of the kind “{label}”",
    "notes_struck_together": "the share of onsets at which {label} notes start together",
    "notes_struck_together.1": "the share of onsets at which a single note starts",
    "notes_struck_together.more": "the share of onsets at which more than five notes start",
    "chord_spacing.above_bass": "the mean gap between the two lowest notes, in semitones",
    "chord_spacing.below_top": "the mean gap between the two highest notes, in semitones",
    "chord_spacing.whole": "the mean gap between the lowest and highest notes, in semitones",
    "octave_doubling": "the share of chords whose {label} note is doubled at the octave",
    "bass_moves": "the share of the bass's moves of the kind “{label}”",
    "bass_figures": "the share of the bass's four-note figures of the kind “{label}”",
    "sonority_variety.sets": "the number of different sets of pitch classes that sound",
    "sonority_variety": "the number of different sonorities, transpositions counted as one",
    "part_range": "the range of {part}, in semitones",
    "part_highest_pitch": "the highest MIDI pitch of {part}",
    "part_mean_pitch": "the mean MIDI pitch of {part}",
    "part_mean_interval": "the mean melodic interval of {part}, in semitones",
    "part_note_share": "the share of notes that are in {part}",
    "part_density": "the number of onsets to a quarter note in {part}",
    "part_sounding_fraction": "the share of the piece in which {part} sounds",
    # Rhythm and metre
    "initial_time_signature": "the first time signature's {label}",
    "beat_histogram": "the strength of the pulse of {label} beats a minute",
    "beat_histogram_tempo_standardized": (
        "the strength of the pulse of {label} beats a minute, if played at ♩ = 120"
    ),
    "rhythmic_value_histogram": "the share of notes with the value “{label}”",
    "rhythmic_value_median_run_lengths_histogram": "the relative length of runs of {label} notes",
    "rhythmic_value_variability_in_run_lengths_histogram": (
        "the relative variation in the length of runs of {label} notes"
    ),
    "onsets_in_bar": "the share of onsets that fall {of_48} of the way through the bar",
    "onsets_in_bar.0": "the share of onsets on the downbeat",
    "onsets_in_beat": "the share of onsets that fall {of_12} of the way through the beat",
    "onsets_in_beat.0": "the share of onsets on a beat",
    "onsets_in_closing_bars": (
        "the share of onsets, in the sparsest bars, that fall {of_16} of the way through"
    ),
    "onsets_in_four_bar_group": "the share of onsets in the {nth} bar of a group of four",
    "onsets_per_bar.mean": "the mean number of onsets in a bar",
    "onsets_per_bar": "the standard deviation of the number of onsets in a bar",
    "metric_weights": "the share of onsets on the metric level “{label}”",
    "beat_figures": "the share of the melody's beats that are divided as “{label}”",
    "syncopation": "the share of notes that start off the beat and are held over a {label}",
    "accent_on_beats": "the margin by which the melody's notes on beats exceed the rest in {label}",
    "closing_rhythm": (
        "the time between the melody's {nth_last} pair of notes, in doublings of the usual time"
    ),
    "successive_length_ratios": "the share of notes that last {ratio} against the note before",
    "relative_lengths": "the share of notes that last {ratio} against the melody's usual note",
    "rhythm_entropy.alone": "the unpredictability of the melody's rhythm, in bits",
    "rhythm_entropy": "the unpredictability of a note's length after a known rhythm, in bits",
    "repeated_rhythm_runs": "the share of the melody's rhythms of {label} steps heard before",
    "recurrence_after_bars": "the share of melody notes whose {prefix} returns {which} bars on",
    "pitch_after_pulses": (
        "the share of notes whose pitch comes back {label} pulses (usual notes) later"
    ),
    "long_note_after_pulses": (
        "the share of notes that are long and have another {label} pulses (usual notes) later"
    ),
    "phrase_length.mean": "the mean number of notes in a phrase",
    "phrase_length": "the variation in the length of phrases, relative to their mean",
    "phrase_end_approach": "the share of phrases whose last move is of the kind “{label}”",
    # Single columns whose definitions are too long for a sentence
    "sharps": "the key signature's number of sharps (negative for flats)",
    "key_accidentals": "the key's number of sharps (negative for flats)",
    "key_tonic": "the tonic",
    "key_mode": "the mode",
    "church_mode": "the church mode",
    "final_cadence": "the final cadence",
    "contour_class": "the melody's contour",
    "number_of_bars": "the number of bars",
    "number_of_parts": "the number of parts",
    "number_of_local_keys": "the number of keys that the piece passes through",
    "total_number_of_notes": "the number of notes",
    "upbeat_length": "the share of a bar that the upbeat takes",
    "mean_pitch": "the mean MIDI pitch",
    "mean_tempo": "the mean tempo, in quarter notes a minute",
    "homorhythm": "the share of chords whose notes all start together",
    "dissonant_time_fraction": "the share of time with a dissonance above the bass",
    "chromatic_note_fraction": "the share of notes outside the local key",
    "turning_point_fraction": "the share of the melody's moves that change direction",
    "grace_note_rate": "the number of grace notes to a main note",
    "number_of_grace_notes": "the number of grace notes to a main note",
    "standard_triads": "the share of time on major and minor triads",
    "dominant_seventh_chords": "the share of time on dominant sevenths",
    "seventh_chords": "the share of time on seventh chords",
    "partial_chords": "the share of time on chords of two pitch classes",
    "average_number_of_simultaneous_pitches": "the mean number of pitches that sound together",
    "moving_outer_voices": "the share of chords in which the top moves and the bass is held",
    "moving_outer_voices.bass": "the share of chords in which the bass moves and the top is held",
    "moving_outer_voices.both": "the share of chords in which both outer voices move",
    "moving_outer_voices.inner": "the share of chords in which only inner voices move",
    # Markings and instruments
    "dynamic_mark_rate": "the number of dynamic marks of the kind “{label}” in 100 notes",
    "dynamic_levels": "the share of notes under the dynamic {label}",
    "articulation_marks": "the share of notes with the mark “{label}”",
    "note_prevalence_of_pitched_instruments": "the share of notes played by the {label}",
    "note_prevalence_of_unpitched_instruments": "the share of notes played on the {label}",
    "time_prevalence_of_pitched_instruments": "the share of time in which the {label} sounds",
}

FACTS = {
    "pitched_instruments_present": "the {label} is played",
    "unpitched_instruments_present": "the {label} is played",
    "major_or_minor": "the key signature is that of a minor mode",
    "simple_initial_meter": "the opening metre is simple (2, 3 or 4 over any number)",
    "compound_initial_meter": "the opening metre is compound (such as 6/8, 9/8 or 12/8)",
    "complex_initial_meter": "the opening metre is complex (such as 5/4, 7/8 or 9/8)",
    "duple_initial_meter": "the opening metre is duple (2 or 6 over any number)",
    "triple_initial_meter": "the opening metre is triple (3 or 9 over any number)",
    "quadruple_initial_meter": "the opening metre is quadruple (4 or 12 over any number)",
    "picardy_third": "the last chord is a Picardy third",
    "landini_cadence": "the ending is a Landini cadence",
}
"""What a 1 says in a column of 0 and 1. Each has one "is", which "is not" denies."""


def worded(templates: dict[str, str], feature: str, label: str) -> str:
    """The phrase for a column, or an empty string if there is none or the label does not fit."""
    template = templates.get(f"{feature}.{label}") or templates.get(feature, "")
    fields = {field for _, field, _, _ in Formatter().parse(template) if field}
    try:
        return template.format_map({field: _LABEL_WORDS[field](label) for field in fields})
    except (KeyError, ValueError, IndexError):
        return ""
