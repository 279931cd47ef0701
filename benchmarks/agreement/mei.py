"""MEI against verovio, which runs in a process of its own because it can abort.

verovio plays only what is spelled out, so copies, the lengths of spaces and the accidentals that
a key signature or the bar implies are written into its input, without using musfeat's reader.
"""

import base64
import json
import subprocess
import sys
from copy import deepcopy
from fractions import Fraction
from pathlib import Path

from lxml import etree

from benchmarks.agreement.midi_notes import notes_played
from benchmarks.agreement.reference import Note, Reference
from benchmarks.measure import DATA
from musfeat.piece import Document

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_RENDER = """
import json, sys, verovio
toolkit = verovio.toolkit()
toolkit.setOptions({"midiNoCue": True, "expandNever": True, "mdivAll": True, "breaks": "none"})
assert toolkit.loadData(sys.stdin.buffer.read().decode())
print(json.dumps([toolkit.renderToMIDI(), toolkit.renderToTimemap()]))
"""


def corpora() -> dict[str, list[Path]]:
    return {"mei": list((DATA / "mei").glob("*.mei"))} if DATA else {}


def render(root: etree._Element) -> tuple[bytes, dict[str, float]]:
    """A MIDI file, and the onset of each note by its identifier."""
    command = [sys.executable, "-c", _RENDER]
    done = subprocess.run(
        command, input=etree.tostring(root), capture_output=True, timeout=120, check=True
    )
    midi, times = json.loads(done.stdout)
    onsets = {name: time["qstamp"] for time in times for name in time.get("on", ())}
    return base64.b64decode(midi), onsets


def remove_performance(music: etree._Element) -> None:
    """Take out the graces, arpeggios, tremolos and ornaments that verovio would perform."""
    performed = ("arpeg", "graceGrp", "trill", "mordent", "turn", "expansion")
    etree.strip_elements(music, *(f"{{*}}{tag}" for tag in performed))
    etree.strip_tags(music, "{*}bTrem")
    for grace in music.xpath(".//*[@grace]"):
        grace.getparent().remove(grace)


def write_out(music: etree._Element) -> None:
    """Say in the one way that verovio understands what MEI allows to be said in several."""
    by_id = {f"#{element.get(_ID)}": element for element in music.iter("*")}
    while copies := music.xpath(".//*[@copyof]"):
        for copy in copies:
            original = deepcopy(by_id[copy.attrib.pop("copyof")])
            for element in original.iter("*"):
                element.attrib.pop(_ID, None)
            copy.attrib.update(dict(original.attrib) | dict(copy.attrib))
            copy.extend(original)
    for chord in music.iter("{*}chord"):
        for name in ("dur", "dots") if "dur" not in chord.attrib else ():
            if value := chord.find("{*}note").get(name):
                chord.set(name, value)
    for layer in music.iter("{*}layer"):
        fill_spaces(layer)
    # A tie given both as an attribute and as an element would break a chain of ties.
    for tie in list(music.iter("{*}tie")):
        start = by_id.get(tie.get("startid"))
        if start is not None and {"i", "m"} & {start.get("tie"), start.getparent().get("tie")}:
            tie.getparent().remove(tie)
    for number, note in enumerate(music.iter("{*}note")):
        note.set(_ID, note.get(_ID, f"unnamed{number}"))


def fill_spaces(layer: etree._Element) -> None:
    """Share what a bar lacks among its spaces without `dur`, which verovio takes as quarters."""
    if spaces := layer.xpath(".//*[local-name()='space' and not(@dur)]"):
        metre = layer.xpath("preceding::*[@meter.count][1]")[0]
        lacking = int(metre.get("meter.count")) / int(metre.get("meter.unit")) - sum(
            (2 - 0.5 ** int(event.get("dots", 0))) / int(event.get("dur"))
            for event in layer.xpath(".//*[@dur and not(@grace or ../@dur)]")
        )
        for space in spaces if lacking > 0 else ():
            space.set("dur", "1")
            share = Fraction(lacking / len(spaces)).limit_denominator()
            tuplet = etree.Element(layer.tag.replace("layer", "tuplet"))
            tuplet.attrib.update({"num": str(share.denominator), "numbase": str(share.numerator)})
            space.addprevious(tuplet)
            tuplet.append(space)


def write_accidentals(music: etree._Element, onsets: dict[str, float]) -> None:
    """Give `accid.ges` to each note that has no accidental of either kind."""
    signatures: dict[str | None, str] = {}
    for element in music.iter("{*}scoreDef", "{*}staffDef", "{*}measure"):
        if not element.tag.endswith("measure"):
            sign = element.find("{*}keySig")
            if signature := element.get("keysig") if sign is None else sign.get("sig"):
                if element.tag.endswith("scoreDef") and signature != signatures.get(None):
                    signatures.clear()
                signatures[element.get("n")] = signature
            continue
        in_bar = {}
        for note in sorted(element.iter("{*}note"), key=lambda n: onsets.get(n.get(_ID), 0)):
            staff = note.xpath("(. | ..)/@staff | ancestor::*[local-name()='staff']/@n")[-1]
            line = staff, note.get("pname"), note.get("oct")
            if written := note.xpath(".//@accid"):
                in_bar[line] = written[0].replace("x", "ss")
            elif not note.xpath(".//@accid.ges"):
                signature = signatures.get(staff, signatures.get(None, "0"))
                altered = ("fcgdaeb" if "s" in signature else "beadgcf")[: int(signature[0])]
                by_key = signature[-1] if note.get("pname", "?") in altered else "n"
                note.set("accid.ges", in_bar.get(line, by_key))


def notes(document: Document) -> list[Note]:
    root = etree.fromstring(document.data)
    music = root.find("{*}music")
    write_out(music)
    write_accidentals(music, render(root)[1])
    remove_performance(music)
    return list(notes_played(render(root)[0]))


# Its MIDI files have 120 ticks a quarter.
REFERENCE = Reference("MEI", "verovio", corpora, notes, tolerance=0.02)
