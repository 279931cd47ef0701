"""MEI against verovio, which runs in a process of its own because it can abort."""

import base64
import subprocess
import sys
from pathlib import Path

from lxml import etree

from benchmarks.agreement.midi_notes import notes_played
from benchmarks.agreement.reference import Note, Reference
from benchmarks.measure import DATA
from musfeat.piece import Document

_RENDER = """
import sys, verovio
toolkit = verovio.toolkit()
toolkit.setOptions({"midiNoCue": True, "expandNever": True, "mdivAll": True, "breaks": "none"})
assert toolkit.loadData(sys.stdin.buffer.read().decode())
print(toolkit.renderToMIDI())
"""


def corpora() -> dict[str, list[Path]]:
    return {"mei": list((DATA / "mei").glob("*.mei"))} if DATA else {}


def as_written(data: bytes) -> bytes:
    """Without the graces, arpeggios, tremolos and ornaments that verovio would perform."""
    root = etree.fromstring(data)
    performed = ("arpeg", "graceGrp", "trill", "mordent", "turn", "expansion")
    etree.strip_elements(root, *(f"{{*}}{tag}" for tag in performed))
    etree.strip_tags(root, "{*}bTrem")
    for grace in root.xpath("//*[@grace]"):
        grace.getparent().remove(grace)
    return etree.tostring(root)


def notes(document: Document) -> list[Note]:
    command = [sys.executable, "-c", _RENDER]
    done = subprocess.run(
        command, input=as_written(document.data), capture_output=True, timeout=120, check=True
    )
    return list(notes_played(base64.b64decode(done.stdout)))


# Its MIDI files have 120 ticks a quarter.
REFERENCE = Reference("MEI", "verovio", corpora, notes, tolerance=0.02)
