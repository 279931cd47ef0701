"""Small MusicXML, MEI and MIDI files for the readers' tests."""

import io
import struct
import zipfile

from musfeat.piece import Document
from musfeat.readers import formats


def read(suffix, content, reader="musfeat"):
    data = content.encode() if isinstance(content, str) else content
    return formats.read(Document(suffix, data), formats.ReadOptions(reader))


def heard(notes):
    """Onset, duration and pitch of each note."""
    columns = notes.onset.round(6), notes.duration.round(6), notes.pitch
    return list(zip(*(column.tolist() for column in columns), strict=True))


def note(name, duration=1, more="", before=""):
    """A MusicXML note such as "F#4", or the rest "r"."""
    alter = f"<alter>{name.count('#') - name.count('b')}</alter>" if len(name) > 2 else ""
    pitch = f"<pitch><step>{name[0]}</step>{alter}<octave>{name[-1]}</octave></pitch>"
    sound = "<rest/>" if name == "r" else pitch
    return f"<note>{before}{sound}<duration>{duration}</duration>{more}</note>"


def attributes(metre="2/4", divisions=1, more=""):
    beats, unit = metre.split("/")
    time = f"<time><beats>{beats}</beats><beat-type>{unit}</beat-type></time>"
    return f"<attributes><divisions>{divisions}</divisions>{time}{more}</attributes>"


def backup(duration):
    return f"<backup><duration>{duration}</duration></backup>"


def musicxml(*parts, head="", listing="<part-name/>"):
    """A partwise score. Each part is the content of its measures, with "|" between them."""
    listed = "".join(f'<score-part id="P{n}">{listing}</score-part>' for n in range(len(parts)))
    body = "".join(
        f'<part id="P{n}">'
        + "".join(f'\n<measure number="{m}">{bar}</measure>' for m, bar in enumerate(bars, 1))
        + "</part>"
        for n, bars in enumerate(part.split("|") for part in parts)
    )
    return f"<score-partwise>{head}<part-list>{listed}</part-list>{body}</score-partwise>"


def packed(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def mei(section, key="0", staves='<staffDef n="1"/>', head=""):
    """A score in 2/4."""
    return (
        f'<mei xmlns="http://www.music-encoding.org/ns/mei"><meiHead>{head}</meiHead>'
        f'<music><body><mdiv><score><scoreDef meter.count="2" meter.unit="4" keysig="{key}">'
        f"<staffGrp>{staves}</staffGrp></scoreDef><section>{section}</section>"
        "</score></mdiv></body></music></mei>"
    )


def measure(*layers, controls=""):
    body = "".join(f"<layer>{layer}</layer>" for layer in layers)
    return f'<measure><staff n="1">{body}</staff>{controls}</measure>'


def midi(*tracks, format=1, division=4):
    """A file whose tracks are given in hexadecimal, without their end."""
    chunks = [bytes.fromhex(track + " 00 FF2F00") for track in tracks]
    header = b"MThd" + struct.pack(">IHHH", 6, format, len(tracks), division)
    return header + b"".join(b"MTrk" + struct.pack(">I", len(chunk)) + chunk for chunk in chunks)
