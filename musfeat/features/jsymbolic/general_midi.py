"""Short names for the programs and drum keys of General MIDI, which label columns."""

_PROGRAM_GROUPS = """
grand_piano bright_piano electric_grand honky_tonk electric_piano_1 electric_piano_2 harpsichord
    clavinet
celesta glockenspiel music_box vibraphone marimba xylophone tubular_bells dulcimer
drawbar_organ percussive_organ rock_organ church_organ reed_organ accordion harmonica bandoneon
nylon_guitar steel_guitar jazz_guitar clean_guitar muted_guitar overdriven_guitar distorted_guitar
    guitar_harmonics
acoustic_bass fingered_bass picked_bass fretless_bass slap_bass_1 slap_bass_2 synth_bass_1
    synth_bass_2
violin viola cello double_bass tremolo_strings pizzicato_strings harp timpani
strings_1 strings_2 synth_strings_1 synth_strings_2 choir_aahs voice_oohs synth_voice orchestra_hit
trumpet trombone tuba muted_trumpet horn brass_section synth_brass_1 synth_brass_2
soprano_sax alto_sax tenor_sax baritone_sax oboe english_horn bassoon clarinet
piccolo flute recorder pan_flute blown_bottle shakuhachi whistle ocarina
square_lead sawtooth_lead calliope_lead chiff_lead charang_lead voice_lead fifths_lead bass_lead
new_age_pad warm_pad polysynth_pad choir_pad bowed_pad metallic_pad halo_pad sweep_pad
rain soundtrack crystal atmosphere brightness goblins echoes sci_fi
sitar banjo shamisen koto kalimba bagpipe fiddle shanai
tinkle_bell agogo steel_drums woodblock taiko melodic_tom synth_drum reverse_cymbal
fret_noise breath_noise seashore bird_tweet telephone helicopter applause gunshot
"""
_DRUMS = """
acoustic_bass_drum bass_drum side_stick acoustic_snare hand_clap electric_snare low_floor_tom
closed_hi_hat high_floor_tom pedal_hi_hat low_tom open_hi_hat low_mid_tom high_mid_tom
crash_cymbal_1 high_tom ride_cymbal_1 chinese_cymbal ride_bell tambourine splash_cymbal cowbell
crash_cymbal_2 vibraslap ride_cymbal_2 high_bongo low_bongo muted_high_conga open_high_conga
low_conga high_timbale low_timbale high_agogo low_agogo cabasa maracas short_whistle long_whistle
short_guiro long_guiro claves high_wood_block low_wood_block muted_cuica open_cuica muted_triangle
open_triangle
"""

PROGRAM_NAMES = _PROGRAM_GROUPS.split()
DRUM_NAMES = _DRUMS.split()
DRUM_KEYS = slice(35, 82)
