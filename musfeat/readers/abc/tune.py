"""One ABC tune: its fields applied to its voices, line by line."""

import re
from copy import copy
from itertools import chain

from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers.abc import fields, tokens
from musfeat.readers.abc.lines import MUSIC, STRAY_MUSIC, tune_lines
from musfeat.readers.abc.voice import Settings, Voice
from musfeat.readers.abc.words import Underlay
from musfeat.readers.builder import ScoreBuilder, note_table
from musfeat.readers.credits import encoder_name
from musfeat.readers.excerpts import piece_text
from musfeat.readers.instruments import program_of
from musfeat.readers.signs import transposed_key, whole_number
from musfeat.readers.spelling import interval_fifths
from musfeat.repeat_signs import Section
from musfeat.score import KeySignature, Metre, Part, Score, Tempo

MAX_MEGABYTES = 2
MAX_VOICES = 200

# A macro for a decorated note only says how to play it, and the note stays as written.
_DECORATED_NOTE = re.compile(r"[~.H-Wh-w][\^_]*[A-Gna-g][,'\d/]*\s*=")
_DESCRIPTIVE = frozenset("ABCDEFGHNORSTXZ")
_DESCRIPTIVE_IN_HEADER = frozenset("KLMPQ")


def read(document: Document) -> Score:
    tune = _Tune()
    for number, letter, value in tune_lines(piece_text(document.data, MAX_MEGABYTES)):
        try:
            tune.read_line(number, letter, value)
        except ReadError as error:
            raise ReadError(str(error), number) from None
    return tune.finish()


class _Tune:
    def __init__(self) -> None:
        self.score = ScoreBuilder("abc")
        self.defaults = Settings()
        self.voices: dict[str, Voice] = {}
        self.voice: Voice | None = None
        """None until the body has music or selects a voice. Until then, fields apply to all."""
        self.declared: Voice | None = None
        self.in_header = True
        self.header: dict[str, list[str]] = {}
        self.shared: dict[str, list[str]] = {}
        self.tempo = ""
        self.order: list[str] = []
        self.sections: list[Section] = []
        self.signatures: dict[Voice, tuple[fields.Key | None, tuple[int, int] | None]] = {}
        self.underlays: dict[Voice, Underlay] = {}
        self.words: list[tuple[Voice, str]] = []
        self.verses: list[str] = []
        self.continued = False

    def read_line(self, number: int, letter: str, value: str) -> None:
        if letter == STRAY_MUSIC:
            self.score.notice(f"took {value[:30]!r} for text, not music", number)
        elif letter == "m" and not _DECORATED_NOTE.match(value):
            self.score.notice(f"did not expand the macro m:{value[:30]}", number)
        elif letter in ("k", "l"):
            self.score.notice(f"passed over {letter}:{value[:30]}; write {letter.upper()}:", number)
        elif letter == MUSIC:
            self._read_music(value, number)
        else:
            self._read_field_or_pass(letter, value, number)

    def _read_field_or_pass(self, letter: str, value: str, number: int) -> None:
        """Once the music has begun, a bad field leaves the key or the unit as it was."""
        try:
            self._read_field(letter, value)
        except ReadError:
            if letter not in "KLM" or not (self.voice and self.voice.time):
                raise
            self.score.notice(f"passed over {letter}:{value[:30]}, which is not valid", number)

    def _read_music(self, text: str, number: int) -> None:
        self._place_lyrics()
        self._end_header()
        line = map(tokens.parse_token, tokens.find_tokens(text))
        for kind, value in line:
            if kind == tokens.FIELD:
                self._read_field_or_pass(value[0], value[1], number)
                continue
            voice = self._current_voice()
            if not self.continued:
                self.underlays[voice].line_start = len(voice.rows)
                self.continued = True
            if inline := voice.read_tokens(chain([(kind, value)], line), number):
                self._read_field_or_pass(*inline, number)
        self.continued = text.endswith("\\")
        if self.voice and not self.continued:
            self.voice.end_line()

    def _read_field(self, letter: str, value: str) -> None:
        if letter == "X":
            self.shared, self.header = self.header, {}
        if letter in _DESCRIPTIVE or (self.in_header and letter in _DESCRIPTIVE_IN_HEADER):
            self.header.setdefault(letter, []).append(value)
        if letter == "K":
            self._read_key(value)
        elif letter == "M":
            self._set("metre", fields.metre_of(value))
        elif letter == "L" and value:
            self._set("unit", fields.unit_of(value))
        elif letter == "Q":
            self._read_tempo(value)
        elif letter == "V":
            self._select_voice(value)
        elif letter == "P":
            self._read_part(value)
        elif letter == "I":
            self._read_directive(value)
        elif letter == "U":
            self._define_symbol(value)
        elif letter == "w" and self.voice:
            self.words.append((self.voice, value))
        elif letter in "Ww":
            self.verses.append(value)

    def _place_lyrics(self) -> None:
        for voice, text in self.words:
            self.score.syllables += self.underlays[voice].syllables(text)
        self.words.clear()

    def _settings(self) -> Settings:
        return self.voice.settings if self.voice else self.defaults

    def _set(self, name: str, value: object, voice: Voice | None = None) -> None:
        if voice := voice or self.voice:
            setattr(voice.settings, name, value)
        else:
            for settings in (self.defaults, *(each.settings for each in self.voices.values())):
                setattr(settings, name, value)

    def _set_staff(self, value: str, voice: Voice | None = None) -> None:
        for name, setting in zip(fields.Staff._fields, fields.staff_of(value), strict=True):
            if setting is not None:
                self._set(name, setting, voice)

    def _read_key(self, value: str) -> None:
        self._set_staff(value)
        if key := fields.key_of(value, self._settings().key or fields.NO_KEY):
            if self.voice:
                self.voice.change_key(key)
            else:
                self._set("key", key)
        self._end_header()

    def _record_signatures(self, voice: Voice) -> None:
        """Record the key and metre only when music follows, so that the last of several counts."""
        key, metre = voice.settings.key, voice.settings.metre
        old_key, old_metre = self.signatures.get(voice, (None, None))
        self.signatures[voice] = key, metre
        if key and key is not old_key:
            sharps = transposed_key(key.sharps, voice.settings.shift()[1])
            self.score.keys.append(KeySignature(voice.time, sharps, key.mode))
        if metre and metre != old_metre:
            self.score.metres.append(Metre(voice.time, *metre))

    def _read_tempo(self, value: str) -> None:
        if self.in_header:
            self.tempo = value
        elif rate := fields.tempo_of(value, self._settings().unit):
            self.score.tempi.append(Tempo(self.voice.time if self.voice else 0.0, rate))

    def _read_part(self, value: str) -> None:
        if self.in_header:
            self.order = fields.order_of(value)
            if not self.order and re.fullmatch(r"[A-Z(][A-Z\d(). ]*\d", value):
                self.score.notice(f"passed over the order P:{value[:30]}, which cannot be played")
        elif label := re.match(r"[A-Z](?![A-Za-z])", value):
            self.sections.append(Section(self.voice.time if self.voice else 0.0, label[0]))

    def _end_header(self) -> None:
        if self.in_header:
            self.in_header, self.declared = False, None
            if not self.defaults.unit:
                short_bars = (self.defaults.bar_length() or 4) < 3
                self._set("unit", 0.25 if short_bars else 0.5)

    def _select_voice(self, value: str) -> None:
        name, _, properties = value.replace("\t", " ").partition(" ")
        voice = self.voices.get(name)
        if not voice:
            if "" in self.voices and name == "1":
                voice = self.voices[name] = self.voices.pop("")
            else:
                voice = self._add_voice(name)
        if self.in_header:
            self.declared = voice
        else:
            self.voice = voice
        self._set_staff(properties, voice)

    def _add_voice(self, name: str) -> Voice:
        if len(self.voices) == MAX_VOICES:
            raise ReadError(f"more than {MAX_VOICES} voices; check the V: fields")
        voice = self.voices[name] = Voice(len(self.voices), copy(self.defaults), self.score)
        self.underlays[voice] = Underlay(voice)
        return voice

    def _current_voice(self) -> Voice:
        if not self.voice:
            self.voice = next(iter(self.voices.values()), None) or self._add_voice("")
        self._record_signatures(self.voice)
        return self.voice

    def _read_directive(self, value: str) -> None:
        words = value.replace("=", " ").split()
        number = whole_number(words[-1]) if words else None
        match words:
            case ["abc-creator", *creator]:
                self.header["abc-creator"] = [" ".join(creator)]
            case ["propagate-accidentals", "not" | "octave" | "pitch" as reach]:
                self._set("propagation", reach)
            case ["MIDI", "nobarlines"]:
                self._set("propagation", "not")
            case ["MIDI", "program", *_] if number is not None and 0 <= number < 128:
                self._set("program", number, self.declared)
            case ["MIDI", "voice", *rest] if "instrument" in rest[:-1]:
                # Unlike "MIDI program", this counts from 1.
                program = whole_number(rest[rest.index("instrument") + 1])
                if program and 0 < program <= 128:
                    self._set("program", program - 1, self.voices.get(rest[0], self.declared))
            case ["MIDI", "channel", _]:
                self._set("percussion", number == 10, self.declared)
            case ["MIDI", "transpose", _] if number is not None:
                self._set("midi_transposition", (number, interval_fifths(number)), self.declared)
            case ["octave", _] if number is not None:
                self._set("octave", number, self.declared)

    def _define_symbol(self, value: str) -> None:
        symbol, _, decoration = value.partition("=")
        mark = tokens.DECORATIONS.get(decoration.strip(" !+"), 0)
        if tokens.parse_token(symbol.strip()[:1] or " ")[0] == tokens.SYMBOL:
            self._set("symbols", self._settings().symbols | {symbol.strip()[0]: mark})

    def finish(self) -> Score:
        self._place_lyrics()
        score, voices = self.score, list(self.underlays)
        for voice in voices:
            voice.finish()
        # Prose contains the letters A to G too, so a text with no header must be entirely music.
        is_prose = score.notices and self.header.keys().isdisjoint("XK")
        if is_prose or not any(voice.time for voice in voices):
            raise ReadError("no music found; a tune is X:, T: and K: lines with notes under them")
        longest = max(voices, key=lambda voice: round(voice.time, 6))
        score.length = longest.time
        if len(longest.bar_starts) > 1:
            score.bar_starts = dict.fromkeys(longest.bar_starts)
            score.section_starts = longest.section_starts
        # Often only the first voice has the repeat signs.
        marked = (voice.signs.repeats for voice in (longest, *voices))
        score.repeats = max(marked, key=lambda signs: len(signs.ends) + len(signs.jumps))
        score.repeats.order, score.repeats.sections = self.order, self.sections
        for voice in voices:
            name, program = voice.settings.name, voice.settings.program
            score.parts.append(
                Part(name, program_of(name) if name and program is None else program)
            )
        if self.tempo and (rate := fields.tempo_of(self.tempo, self.defaults.unit)):
            score.tempi.append(Tempo(0.0, rate))
        score.verses = [fields.plain_text(verse) for verse in self.verses]
        self._store_header_fields()
        return score.build(note_table([row for v in voices for row in v.rows + v.grace_rows]))

    def _store_header_fields(self) -> None:
        header = {
            name: texts
            for name, values in (self.shared | self.header).items()
            if (texts := [fields.plain_text(value) for value in values if value])
        }
        described = self.score.fields = {name: texts[0] for name, texts in header.items()}
        described |= {name: " ".join(header[name]) for name in "HN" if name in header}
        for name, letter in (("title", "T"), ("composer", "C")):
            if letter in header:
                described[name] = described[letter]
        credits = [text for text in header.get("Z", ()) if not text.startswith("abc-copyright")]
        credit = credits[0] if credits else described.get("abc-creator", "")
        self.score.encoder = encoder_name(re.sub(r"^abc-[\w-]+", "", credit))
