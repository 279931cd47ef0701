"""ABC against abc2midi, which is given the tune without what it would perform."""

import re
import subprocess
import tempfile
from pathlib import Path

from benchmarks.agreement.midi_notes import notes_played
from benchmarks.agreement.reference import Note, Reference
from benchmarks.measure import BUNDLED, DATA
from musfeat.piece import Document

_PERFORMED_FIELD = re.compile(r"[RPQ]:|%%MIDI (?!nobarlines|transpose)")
_FIELD = re.compile(r"[A-Za-z+]:(?![|:])|%")
_ORNAMENTS = re.compile(r'(\[[A-OS-Z]:[^]]*\])|\[[PQR]:[^]]*\]|"[^"]*"|![^!\s|]*!|[~.HLMPRTJ]')
_REPEATS = re.compile(r"(?:[|:]*\||::)[|:\]]* ?\[?(?:\d+(?:[-,]\d+)*)?(?<!\[)|\[\d+(?:[-,]\d+)*")


def corpora() -> dict[str, list[Path]]:
    folders = [*sorted(BUNDLED.iterdir()), *([DATA / "tunebook"] if DATA else [])]
    return {folder.name: files for folder in folders if (files := list(folder.glob("*.abc")))}


def as_written(tune: str, repeats: bool) -> str:
    """Without ornaments, chord symbols, swing and spread chords, and with or without repeats."""
    lines = []
    for line in tune.split("\n"):
        if not _FIELD.match(line):
            plain = _ORNAMENTS.sub(r"\1", line)
            lines.append((plain if repeats else _REPEATS.sub("|", plain)) or (line and "%"))
        elif not _PERFORMED_FIELD.match(line) or (repeats and line.startswith("P:")):
            lines.append(line + "\n%%MIDI chordattack 0" * line.startswith(("K:", "V:")))
    return "\n".join(lines)


def notes(document: Document, repeats: bool = False) -> list[Note]:
    with tempfile.TemporaryDirectory() as folder:
        tune, played = Path(folder, "tune.abc"), Path(folder, "tune.mid")
        tune.write_text(as_written(document.data.decode("latin-1"), repeats), "latin-1")
        command = ["abc2midi", tune, "-NGRA", "-NGUI", "-o", played]
        subprocess.run(command, capture_output=True, timeout=60, check=False)
        return list(notes_played(played.read_bytes()))


# It starts each note a tick late, and rounds tuplets to its 480 ticks.
REFERENCE = Reference("ABC", "abc2midi", corpora, notes, tolerance=0.01, through_midi=True)
