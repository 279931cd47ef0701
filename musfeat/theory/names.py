"""Names for pitches, degrees, intervals and chords, in ASCII so that they can be typed."""


def simplest_fifths(pitch_class: int) -> int:
    """The usual spelling of a pitch class on the line of fifths, from Db (-5) to F# (6)."""
    return (7 * pitch_class + 5) % 12 - 5


def pitch_name(fifths: int) -> str:
    """The name of a place on the line of fifths: F# for 6, Bb for -2."""
    return "FCGDAEB"[(fifths + 1) % 7] + _accidental(fifths)


def degree_name(fifths: int) -> str:
    """The scale degree that lies `fifths` above the tonic: "5" for 1, "b3" for -3.

    Accidentals are relative to the major scale.
    """
    return f"{_accidental(fifths)}{4 * fifths % 7 + 1}"


def interval_name(fifths: int) -> str:
    """The name of a rising interval given in fifths: P5 for 1, m3 for -3, A4 for 6."""
    if abs(fifths) <= 1:
        quality = "P"
    elif abs(fifths) <= 5:
        quality = "M" if fifths > 0 else "m"
    else:
        quality = ("A" if fifths > 0 else "d") * ((abs(fifths) + 1) // 7)
    return f"{quality}{4 * fifths % 7 + 1}"


def _accidental(fifths: int) -> str:
    sharps = (fifths + 1) // 7
    return "#" * sharps + "b" * -sharps
