"""Scores as music21 reads them: the rarer formats, and any format under `--reader music21`."""

import io
import re
import tempfile
import warnings
import zipfile
import zlib
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from musfeat import notes
from musfeat.errors import NotMusic, ReadError
from musfeat.files import decode
from musfeat.piece import IN_MEMORY, Document
from musfeat.readers import markup
from musfeat.readers.builder import ScoreBuilder
from musfeat.readers.credits import encoder_name
from musfeat.readers.formats import FORMATS
from musfeat.readers.instruments import program_of
from musfeat.readers.jumps import acts_at_end_of_bar, jump_or_marker
from musfeat.readers.marks import DRUM, GRACE, TIE_START, TIE_STOP
from musfeat.readers.spelling import MODES, spell
from musfeat.repeat_signs import Ending, RepeatEnd
from musfeat.score import Dynamic, KeySignature, Metre, Part, Score, Syllable, Tempo

Stream = Any
"""A `music21.stream.Stream`. music21 is imported only when a score is really parsed."""

_MUSEDATA = re.compile(rb"^(?:Group memberships:|/END\s*$|/FINE\s*$)", re.MULTILINE)
_TIES = {"start": TIE_START, "continue": TIE_START | TIE_STOP, "stop": TIE_STOP}
_MARKS = {
    "Staccato": notes.STACCATO,
    "Accent": notes.ACCENT,
    "Tenuto": notes.TENUTO,
    "Fermata": notes.FERMATA,
    "Trill": notes.TRILL,
    "GeneralMordent": notes.ORNAMENT,
    "Turn": notes.ORNAMENT,
}


def parse(document: Document) -> Stream:
    """A fresh stream, as `music21.converter.parse` gives it, but without its pickle cache."""
    if document.suffix == IN_MEMORY:
        from music21.converter import thawStr

        return thawStr(document.data)
    content, format = _content(document)
    from music21 import converter, stream

    try:
        # It prints as well as warns, which would break up the progress bar.
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            if format:
                parsed = converter.parseData(content, format=format)
            else:
                with tempfile.TemporaryDirectory() as folder:
                    path = Path(folder, f"score{document.suffix}")
                    path.write_bytes(content)
                    parsed = converter.parseFile(path, forceSource=True, storePickle=False)
    except MemoryError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise ReadError(f"music21 cannot read it: {reason}") from error
    if isinstance(parsed, stream.Opus):
        raise ReadError("music21 finds several pieces in it; put each in a file of its own")
    return parsed


def _content(document: Document) -> tuple[Any, str]:
    """The text or bytes to hand to music21, and its name for the format if no file is needed."""
    suffix, data, name = document.suffix, document.data, FORMATS[document.suffix].name
    if name in ("musicxml", "mei"):
        xml = markup.xml_bytes(data)
        root = markup.score_root(xml, suffix)
        if b"<!ENTITY" in xml:
            raise ReadError("it declares XML entities, which music21 would expand; remove them")
        return xml.decode(), "mei" if root.endswith("mei") else "musicxml"
    if suffix == ".md" and not _MUSEDATA.search(data):
        raise NotMusic("Markdown, not MuseData")
    if suffix in (".capx", ".nwc"):
        markup.check_unpacked_size(_unpacked_size(data))
        return data, ""
    if name == "midi":
        return data, name
    if suffix == ".nwctxt":
        return decode(data).encode(), ""
    return decode(data), "humdrum" if name == "kern" else name


def _unpacked_size(data: bytes) -> int:
    try:
        if not data.startswith(b"[NWZ]\0"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return sum(member.file_size for member in archive.infolist())
        stream, size = zlib.decompressobj(), 0
        for at in range(6, len(data), 4096):
            size += len(stream.decompress(data[at : at + 4096]))
            markup.check_unpacked_size(size)
        return size
    except (zipfile.BadZipFile, zlib.error):
        return len(data)


def read(document: Document) -> Score:
    """The notes that music21 finds, at sounding pitch and with ties joined."""
    parsed = parse(document)
    parsed.toSoundingPitch(inPlace=True)
    return score_from(parsed, FORMATS[document.suffix].name)


def score_from(parsed: Stream, format: str) -> Score:
    """The notes of a stream that is at sounding pitch already."""
    builder = ScoreBuilder(format)
    _read_header(parsed.metadata, builder)
    parts: dict[object, int] = {}
    voices: dict[tuple[int, object], int] = {}
    for staff in list(parsed.getElementsByClass("Part")) or [parsed]:
        # The staves of a keyboard come as parts named "P1-Staff1" and "P1-Staff2".
        name = str(staff.id).rpartition("-Staff")[0] or id(staff)
        if name not in parts:
            parts[name] = len(builder.parts)
            builder.parts.append(_part(staff))
        _read_staff(staff, parts[name], voices, builder)
    builder.length = float(parsed.highestTime)
    return builder.build()


def _read_header(metadata: Any, builder: ScoreBuilder) -> None:
    if metadata is None:
        return
    fields = {name: str(value) for name, value in metadata.all()}
    fields |= {"title": metadata.bestTitle, "composer": metadata.composer}
    builder.fields = {k: v for k, v in fields.items() if v and not k.startswith(("file", "softw"))}
    programs = [name for name in metadata.software if not name.startswith("music21")]
    builder.encoder = encoder_name(programs[0]) if programs else ""


def _part(staff: Stream) -> Part:
    instrument = staff.recurse().getElementsByClass("Instrument").first()
    name = getattr(staff, "partName", None) or ""
    program = None if instrument is None else instrument.midiProgram
    return Part(name, program_of(name) if program is None else program)


def _read_staff(
    staff: Stream, part: int, voices: dict[tuple[int, object], int], builder: ScoreBuilder
) -> None:
    slurs = staff.recurse().getElementsByClass("Slur")
    slur_marks: dict[int, int] = {}
    for slur in slurs:
        for end, mark in ((slur.getFirst(), notes.SLUR_START), (slur.getLast(), notes.SLUR_STOP)):
            slur_marks[id(end)] = slur_marks.get(id(end), 0) | mark
    for bracket in staff.recurse().getElementsByClass("RepeatBracket") if part == 0 else ():
        first, last = (
            bar.getOffsetInHierarchy(staff) for bar in (bracket.getFirst(), bracket.getLast())
        )
        end = float(last + bracket.getLast().highestTime)
        builder.repeats.endings.append(Ending(float(first), end, tuple(bracket.numberRange)))
    elements = staff.recurse()
    for element in elements:
        onset, kinds = float(elements.currentHierarchyOffset()), element.classSet
        if "NotRest" in kinds and "Harmony" not in kinds:
            site = element.activeSite
            place = site.activeSite.voices.index(site) if "Voice" in site.classSet else 0
            voice = voices.setdefault((id(staff), place), len(voices))
            _read_event(element, onset, part, voice, slur_marks.get(id(element), 0), builder)
        elif "Measure" in kinds and part == 0:
            builder.bar_starts[onset] = element.number or None
        elif "Repeat" in kinds and part == 0:
            if element.direction == "start":
                builder.repeats.starts.append(onset)
            else:
                builder.repeats.ends.append(RepeatEnd(onset, element.times or 2))
        elif "RepeatExpression" in kinds and (sign := jump_or_marker(element.getText() or "")):
            bar = element.activeSite
            bar_end = onset - float(element.offset) + float(bar.highestTime)
            builder.repeats.add(sign, bar_end if acts_at_end_of_bar(sign) else onset)
        elif "TimeSignature" in kinds:
            builder.metres.append(Metre(onset, element.numerator, element.denominator))
        elif "KeySignature" in kinds and part == 0 and element.sharps is not None:
            mode = getattr(element, "mode", "")
            builder.keys.append(KeySignature(onset, element.sharps, mode if mode in MODES else ""))
        elif "MetronomeMark" in kinds and (rate := element.getQuarterBPM()):
            builder.tempi.append(Tempo(onset, float(rate)))
        elif "Dynamic" in kinds:
            builder.dynamics.append(Dynamic(onset, part, element.value))


def _read_event(
    event: Any, onset: float, part: int, voice: int, marks: int, builder: ScoreBuilder
) -> None:
    duration, performed = float(event.quarterLength), builder.format == "midi"
    for sign in (*event.articulations, *event.expressions):
        marks |= sum(mark for kind, mark in _MARKS.items() if kind in sign.classSet)
    for note in getattr(event, "notes", [event]):
        bits = marks | (_TIES.get(note.tie.type, 0) if note.tie else 0) | (0 if duration else GRACE)
        if "Unpitched" in note.classSet:
            pitch = getattr(note.storedInstrument, "percMapPitch", None) or notes.SNARE_DRUM
            fifths, bits = notes.UNSPELLED, bits | DRUM
        else:
            pitch = int(note.pitch.ps + 0.5)
            fifths = spell(note.pitch.step, round(note.pitch.alter + 0.01), 0)[1]
        velocity = (performed and note.volume.velocity) or notes.DEFAULT_VELOCITY
        fifths = notes.UNSPELLED if performed else fifths
        builder.notes.append((onset, duration, pitch, fifths, part, voice, velocity, bits))
    for lyric in event.lyrics:
        if lyric.text:
            continues = lyric.syllabic in ("begin", "middle")
            verse = max(lyric.number - 1, 0)
            builder.syllables.append(Syllable(onset, part, verse, lyric.text, continues))
