"""A Humdrum file, record by record."""

import html
import re
from math import inf

import numpy as np

from musfeat.errors import ReadError
from musfeat.notes import DEFAULT_VELOCITY, SNARE_DRUM, UNSPELLED
from musfeat.piece import Document
from musfeat.readers.bars import MAX_QUARTERS, check_length
from musfeat.readers.builder import MAX_NOTES, ScoreBuilder, check_note_count, note_table
from musfeat.readers.credits import encoder_name
from musfeat.readers.excerpts import piece_text
from musfeat.readers.kern.chords import CHORD_SPINES
from musfeat.readers.kern.sections import Sections
from musfeat.readers.kern.spines import MANIPULATORS, MAX_SPINES, Spine, Spines, Track
from musfeat.readers.kern.tokens import parse_token
from musfeat.readers.marks import DRUM, TIE_START, TIE_STOP
from musfeat.readers.spelling import LETTER_FIFTHS, MODE_BY_ABBREVIATION, MODES
from musfeat.repeat_signs import FINAL_BAR_LINE, Marker, RepeatEnd
from musfeat.score import ChordSymbol, Dynamic, KeySignature, Metre, Score, Syllable, Tempo

MAX_MEGABYTES = 16

_REFERENCE = re.compile(r"!!!([^\s:!][^:]*):(.*)")
_PRINTED_WORDS = re.compile(r":t=([^:\t]{1,100})")
_METRE = re.compile(r"\*M([0-9]{1,3}(?:\+[0-9]{1,3}){0,30})/([0-9]{1,3})(?:%([0-9]{1,2}))?")
_TEMPO = re.compile(r"\*MM([0-9]{1,4}(?:\.[0-9]+)?)")
_KEY = re.compile(r"\*([A-Ga-g])([#-]?):([a-z]*)")
_BAR_NUMBER = re.compile(r"=+([0-9]{1,7})")
_SECTION_END = re.compile(r"==|\|\||[:!]")
_DYNAMIC = re.compile(r"(?<![a-z])(?:p{1,4}|f{1,4}|m[pf]|s?f[zp]|sf|rfz?)(?![a-wz])|[<>]")
_HAIRPINS = {"<": "crescendo", ">": "diminuendo"}
_TOLERANCE = 1e-7


def read(document: Document) -> Score:
    piece = _Piece()
    for number, line in enumerate(piece_text(document.data, MAX_MEGABYTES).split("\n"), 1):
        try:
            if line := line.strip():
                piece.read_record(line, number)
        except ReadError as error:
            raise ReadError(str(error), number) from None
    return piece.finish()


class _Piece:
    """Reads one piece. Notes, dynamics and syllables hold a staff as their part until `finish`."""

    def __init__(self) -> None:
        self.score = ScoreBuilder("kern")
        self.spines = Spines(0)
        self.sections = Sections(self.score.repeats)
        self.now = 0.0
        self.spines_agree = True
        self.timed_spines: list[tuple[int, Spine, int]] = []
        self.text_spines: list[tuple[int, Spine, int]] = []
        self.signatures: dict[float, int] = {}
        self.designations: dict[float, tuple[int, str]] = {}

    def read_record(self, line: str, number: int) -> None:
        first = line[0]
        if first == "!":
            if reference := _REFERENCE.match(line):
                self._read_reference(reference[1].strip(), reference[2].strip())
            elif "LO:TX" in line and (words := _PRINTED_WORDS.search(line)):
                self.sections.read_words(words[1], self.now)
            return
        tokens = line.split("\t")
        if len(tokens) != len(self.spines.open):
            tokens = self._split_irregular_record(line, number)
            if not tokens:
                return
        if first == "=":
            self._read_bar_line(tokens[0].strip())
        elif first == "*":
            self._read_interpretations([token.strip() for token in tokens])
        else:
            self._read_data(tokens, number)

    def _split_irregular_record(self, line: str, number: int) -> list[str]:
        """Split a record that does not match the open spines. An empty list means: skip it."""
        tokens = [token for token in line.split("\t") if token.strip()]
        if not self.spines.open:
            if self.spines.staves:
                self.score.notice("passed over a record after the end of the spines", number)
            if self.spines.staves or not line.startswith("**"):
                return []
            if len(tokens) < line.count("**"):
                raise ReadError("the spines are not separated by tabs; put one between each two")
            self.spines = Spines(len(tokens))
        elif len(tokens) != len(self.spines.open) and line[0] != "=":
            raise ReadError(
                f"{len(tokens)} tokens for {len(self.spines.open)} spines; "
                "check the tabs here, and the *^ and *v above"
            )
        return tokens

    def _read_data(self, tokens: list[str], number: int) -> None:
        now, notes = self.now, self.score.notes
        moves, grace = False, False
        next_end, after = inf, now + _TOLERANCE
        for column, spine, layer in self.timed_spines:
            if (token := tokens[column]) != ".":
                length, heads, fault, outer_tie = parse_token(token)
                staff, bits = spine.track.staff, spine.track.drum | spine.cue
                for duration, pitch, fifths, marks in heads:
                    notes.append(
                        (now, duration, pitch, fifths, staff, layer, DEFAULT_VELOCITY, marks | bits)
                    )
                if outer_tie:
                    self._tie_whole_chords(
                        spine, range(len(notes) - len(heads), len(notes)), outer_tie
                    )
                if length:
                    if spine.end > after and self.spines_agree:
                        self._report_disagreeing_spines(token, number)
                    spine.end, moves = now + length, True
                elif heads and spine.end < after and not fault:
                    grace = True
                if fault and spine.track.kind == "**kern" and token.strip() != ".":
                    self.score.notice(f"{token[:20]!r} {fault}", number)
            if after < spine.end < next_end:
                next_end = spine.end
        for column, spine, strophe in self.text_spines:
            if tokens[column] != ".":
                self._read_text(tokens[column].strip(), spine.track, strophe)
        # A record lasts until the first of its notes ends. One with a grace note takes no time.
        if moves and not grace and next_end < inf:
            self.now = next_end
        if self.now > MAX_QUARTERS or len(notes) > MAX_NOTES:
            check_length(self.now, 0)
            check_note_count(len(notes))

    def _tie_whole_chords(self, spine: Spine, rows: range, tie: int) -> None:
        """In old files, "[4c 4e 4g" and then "4c 4e 4g]" tie all notes of the chord."""
        notes, before = self.score.notes, spine.tied_chord
        spine.tied_chord = rows if tie & TIE_START else range(0)
        if (
            not before
            or not tie & TIE_STOP
            or abs(sum(notes[before[0]][:2]) - self.now) > _TOLERANCE
        ):
            return
        starting = {notes[row][2] for row in before if notes[row][7] & TIE_START}
        stopping = {notes[row][2] for row in rows if notes[row][7] & TIE_STOP}
        # A tie from one note to the same note is an ordinary tie of that note alone.
        if starting != stopping and {notes[row][2] for row in rows} >= starting:
            for chord, bits in ((before, TIE_START), (rows, tie)):
                for row in chord:
                    notes[row] = (*notes[row][:7], notes[row][7] | bits)

    def _report_disagreeing_spines(self, token: str, number: int) -> None:
        """Reported once, because the later disagreements follow from the first."""
        self.spines_agree = False
        self.score.notice(f"the spines' durations disagree: {token[:20]!r} comes too early", number)

    def _read_text(self, token: str, track: Track, strophe: int) -> None:
        """A chord symbol, a dynamic or a syllable. Each branch of a split text is a verse."""
        if track.kind in CHORD_SPINES:
            if chord := CHORD_SPINES[track.kind](token):
                self.score.chord_symbols.append(ChordSymbol(self.now, *chord))
        elif track.kind == "**dynam":
            for mark in _DYNAMIC.findall(token):
                self.score.dynamics.append(
                    Dynamic(self.now, track.staff, _HAIRPINS.get(mark, mark))
                )
        elif text := html.unescape(token).strip("-_|%"):
            verse = track.verse + strophe
            syllable = Syllable(self.now, track.staff, verse, text, token.endswith("-"))
            self.score.syllables.append(syllable)

    def _read_bar_line(self, token: str) -> None:
        self.sections.end_bar(self.now)
        if number := _BAR_NUMBER.match(token):
            self.score.bar_starts[self.now] = int(number[1])
        else:
            self.score.bar_starts.setdefault(self.now)
        if _SECTION_END.search(token):
            self.score.section_starts.append(self.now)
            if ":|" in token or ":!" in token:
                self.score.repeats.ends.append(RepeatEnd(self.now))
            elif token.startswith("=="):
                self.score.repeats.markers.append(Marker(self.now, FINAL_BAR_LINE))
            if "|:" in token or "!:" in token:
                self.score.repeats.starts.append(self.now)

    def _read_interpretations(self, tokens: list[str]) -> None:
        spines = self.spines
        if named := any(token.startswith("**") for token in tokens):
            spines.name(tokens)
        for spine, token in zip(spines.open, tokens, strict=True):
            if len(token) > 2 and spine.track.kind == "**kern":
                self._read_interpretation(token, spine.track)
        if any(token.startswith(("*S", "*Xstrophe")) for token in tokens):
            spines.choose_strophes(tokens)
        if rearranged := not MANIPULATORS.isdisjoint(tokens):
            spines.rearrange(tokens)
        if named or rearranged:
            self.timed_spines = spines.columns("**kern", "**recip")
            self.text_spines = spines.columns("**dynam", "**text", "**silbe", *CHORD_SPINES)

    def _read_interpretation(self, token: str, track: Track) -> None:
        if token.startswith('*I"'):
            track.name = track.name or html.unescape(token[3:])
        elif token[1] == "I" and token[2].islower():
            track.instrument = track.instrument or token[2:]
        elif token.startswith("*clef"):
            track.drum = DRUM if token.startswith("*clefX") else 0
        elif token.startswith("*>"):
            self.sections.read(token[2:], self.now)
        elif token.startswith("*part"):
            track.part = token
        elif token.startswith("*k["):
            self.signatures.setdefault(self.now, token.count("#") - token.count("-"))
        elif metre := _METRE.match(token):
            beats = sum(map(int, metre[1].split("+"))) * int(metre[3] or 1)
            # The denominators 0 and 00 are the breve and the long.
            beats *= 1 if int(metre[2]) else 2 ** len(metre[2])
            if beats:
                self.score.metres.append(Metre(self.now, beats, int(metre[2]) or 1))
        elif (tempo := _TEMPO.match(token)) and float(tempo[1]):
            self.score.tempi.append(Tempo(self.now, float(tempo[1])))
        elif key := _KEY.fullmatch(token):
            mode = MODE_BY_ABBREVIATION.get(key[3], "minor" if key[1].islower() else "major")
            tonic = LETTER_FIFTHS[key[1].upper()] + 7 * (key[2].count("#") - key[2].count("-"))
            self.designations.setdefault(self.now, (tonic + MODES[mode], mode))

    def _read_reference(self, name: str, value: str) -> None:
        if value:
            fields, value = self.score.fields, html.unescape(value)
            fields.setdefault(name, value)
            # OTL@@DE is a title in its original German, OTL@EN a translation.
            fields.setdefault(name.partition("@@")[0], value)

    def _keys(self) -> list[KeySignature]:
        keys, written = [], None
        for onset in sorted(self.signatures | self.designations):
            implied, mode = self.designations.get(onset, (0, ""))
            written = self.signatures.get(onset, written)
            keys.append(KeySignature(onset, implied if written is None else written, mode))
        return keys

    def finish(self) -> Score:
        score, staves = self.score, self.spines.staves
        if not staves:
            raise ReadError("no **kern spine found; a score opens with a line of **kern")
        if not self.now:
            raise ReadError("no note or rest has a duration")
        if self.spines.open:
            score.notice("the spines do not end with *-: the file may be cut short")
        score.length, score.keys = self.now, self._keys()
        self.sections.finish(self.now)
        score.parts, part_of = self.spines.parts()
        score.dynamics = [mark._replace(part=part_of[mark.part]) for mark in score.dynamics]
        score.syllables = [word._replace(part=part_of[word.part]) for word in score.syllables]
        for name, codes in (("title", ("OTL", "OTL@EN", "OPR")), ("composer", ("COM", "COA"))):
            if given := [score.fields[code] for code in codes if code in score.fields]:
                score.fields[name] = given[0]
        score.encoder = encoder_name(score.fields.get("ENC") or score.fields.get("EED", ""))
        table = note_table(score.notes)
        staff = table[:, 4].astype(np.intp)
        table[table[:, 7].astype(int) & DRUM != 0, 2:4] = SNARE_DRUM, UNSPELLED
        table[:, 4] = np.take(part_of, staff)
        table[:, 5] += (len(staves) - staff) * MAX_SPINES
        return score.build(table)
