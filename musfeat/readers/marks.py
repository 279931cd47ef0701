"""Bits that readers add to a note's marks. The builder acts on them and then removes them."""

TIE_START = 1 << 16
TIE_STOP = 1 << 17
GRACE = 1 << 18
DRUM = 1 << 19

CUE = 1 << 20
"""Never sounds: a cue note, a note of an ossia, or a slash."""
HIDDEN = 1 << 21
"""Not printed. It is left out if it plays out a printed ornament or tremolo."""
TREMOLO = 1 << 22
TABLATURE = 1 << 23
"""Left out if it repeats what a normal staff shows."""
TOUCHED = 1 << 24
"""Where a string is touched for a harmonic. It is left out beside the stopped or sounding note."""
STOPPED = 1 << 25
"""Where a string is stopped for a harmonic. It is left out beside the sounding note."""

TIE_OVER_GAP = 1 << 26
"""The file says that the tie which ends here passes over other notes."""
SHARP_IN_PRINT = 1 << 27
FLAT_IN_PRINT = 1 << 28
"""Only a printed accidental gives the pitch. A note tied to it has the same, but shows none."""

MAY_BE_LEFT_OUT = CUE | HIDDEN | TABLATURE | TOUCHED | STOPPED
