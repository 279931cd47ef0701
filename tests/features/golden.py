"""Stored values of every built-in feature on a few tiny pieces.

After adding a feature or raising a version, run `python -m tests.features.golden`.
"""

import argparse
import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from musfeat.features.catalogue import SETS, built_in, in_set, kinds_of
from musfeat.features.selection import families_of
from musfeat.piece import Piece
from musfeat.score import Bend, Dynamic, Part, Tempo
from tests import sounds
from tests.features.editions import row, with_notes
from tests.scores import abc, played

FILE = Path(__file__).with_name("golden.json")
TOLERANCE, AUDIO_TOLERANCE = 2e-5, 1e-3
"""Processors and libraries differ in how they round single-precision transforms."""

TUNE = """Q:3/8=110
A|.d>ed (fed)|{e}cAA TA2z|Bcd efg|a2^g a3-|afd =cAF|G/A/Bd e2c|dfe d2A|F2E D2|]"""
SONG = """V:1
G|c2B c|d3/e/ Hc2|_A/G/F E^F|G4|zc dB|c4|]
w:Now the day is o-ver night_ is draw-ing nigh and so to bed
V:2
z|[EG]2[DG][EG]|[FA][FB] [EG]2|[CF]D C2-|C2B,2|z[EG][FA][DF]|[EG]4|]
V:3
z|C,2G,C|F,G, C,2|F,_A,/G,/ A,2|G,4|zC, F,G,|C,4|]"""
TEXT = """The water is wide, I cannot get over,
And neither have I wings to fly.

Give me a boat that will carry two,
And both shall row, my love and I!"""


def _performance():
    """Two hands, a little uneven, with drums."""
    upper = [(n / 2 + n % 3 / 100, 0.4 + n % 4 / 20, 67 + n * n % 11) for n in range(48)]
    lower = [(n + k / 80, 0.9, 43 + n * 5 % 7 + k) for n in range(24) for k in (0, 4, 7)]
    score = played(upper, lower)
    return replace(
        with_notes(score, velocity=40 + score.notes.pitch * 7 % 60),
        drums=played([(n, 0.1, 35 + n % 3) for n in range(20)]).notes,
        parts=[Part("", 40, 0), Part("", 26, 1)],
        tempi=[Tempo(0.0, 90), Tempo(8.0, 132)],
        bends=[Bend(1 + n / 20, 0, 2000 * (-1) ** n) for n in range(6)],
    )


def pieces(kind):
    if kind == "audio":
        return [sounds.recording(sounds.melody())]
    if kind == "lyrics":
        return [Piece(format="text", text=TEXT)]
    marks = [Dynamic(0.0, 0, "p"), Dynamic(4.0, 0, "crescendo"), Dynamic(9.0, 0, "f")]
    tune = abc(TUNE, key="D", metre="6/8", unit="1/8")
    return [tune, replace(abc(SONG), dynamics=marks), _performance()]


def _checksum(value):
    """One number, which rounding hardly moves but a change or a swap of values does."""
    if not isinstance(value, dict):
        value = dict(enumerate(np.nan_to_num(value, nan=-7)))
    weights = [1 + zlib.crc32(str(term).encode()) / 2**30 for term in value]
    # The logarithm keeps large values from hiding small ones.
    return float(f"{np.arcsinh(100 * np.array(list(value.values()), float)) @ weights:.6g}")


def current():
    """By the name that checkpoints store a family under, its features' checksums."""
    checksums = {}
    for name in SETS:
        rows = [row(piece, (name,))[0] for piece in pieces(kinds_of(in_set(name)[0])[-1])]
        for family in families_of(in_set(name)):
            checksums[family.stored_as] = {
                feature.name: [_checksum(values[feature.name]) for values in rows]
                for feature in family.features
            }
    return checksums


def stored(file=FILE):
    return json.loads(file.read_text(encoding="utf-8"))


def changed_unannounced(now, before):
    """The features whose values differ although checkpoints would take the old ones."""
    loose = {f.name: AUDIO_TOLERANCE for f in built_in() if f.takes == "Recording"}
    return [
        name
        for family in now.keys() & before.keys()
        for name, checksums in now[family].items()
        if not np.allclose(checksums, before[family][name], loose.get(name, TOLERANCE), TOLERANCE)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--force", action="store_true", help="for values that were never released")
    now = current()
    if not parser.parse_args().force and (names := changed_unannounced(now, stored())):
        parser.exit(
            1,
            f"the values of {', '.join(sorted(names))} changed; raise their or a view's version\n",
        )
    lines = (f"{json.dumps(family)}: {json.dumps(now[family])}" for family in sorted(now))
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
