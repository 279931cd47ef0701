"""The syllables of w: lines, set under a voice's notes."""

import re
from bisect import bisect_left, bisect_right

from musfeat.readers.abc.fields import plain_text
from musfeat.readers.abc.ties import LAYER, ONSET
from musfeat.readers.abc.voice import Voice
from musfeat.score import Syllable

_WORDS = re.compile(r"(?:\\.|[^\s\-_*|\\])+|(?<=[^\s-])-|\s-|[-_*|]")
_VERSE_NUMBER = re.compile(r"^\d+\.?~")


class Underlay:
    """Remembers which notes of a voice the next w: line belongs to."""

    def __init__(self, voice: Voice) -> None:
        self.voice = voice
        self.line_start = 0
        """The first row of the latest line of music."""
        self._sung = 0
        self._onsets: list[float] = []
        self._verse = 0

    def syllables(self, text: str) -> list[Syllable]:
        words = _WORDS.findall(text)
        self._choose_notes(sum(word not in ("-", "|") for word in words))
        onsets, bars = self._onsets, self.voice.bar_starts
        found: list[Syllable] = []
        note, previous = 0, ""
        for word in words:
            if word == "|":
                if 0 < note <= len(onsets):
                    bar = bisect_right(bars, onsets[note - 1])
                    note = bisect_left(onsets, bars[bar]) if bar < len(bars) else len(onsets)
            elif word.strip() == "-":
                if found:
                    found[-1] = found[-1]._replace(continues=True)
                note += word != "-" or previous.strip() in ("-", "")
            else:
                if word not in ("_", "*") and onsets:
                    sung = plain_text(re.sub(r"(?<!\\)~", " ", _VERSE_NUMBER.sub("", word)))
                    # Words beyond the last note stay in the text, on that note.
                    onset = onsets[min(note, len(onsets) - 1)]
                    found.append(Syllable(onset, self.voice.part, self._verse, sung, False))
                note += 1
            previous = word
        return found

    def _choose_notes(self, wanted: int) -> None:
        """Use the notes of the line above or, if those are too few, all that have no words yet."""
        if self._sung == len(self.voice.rows):
            self._verse += bool(self._onsets)
            return
        self._onsets = self._onsets_from(max(self.line_start, self._sung))
        if wanted > len(self._onsets) + 1:
            self._onsets = self._onsets_from(self._sung)
        self._sung, self._verse = len(self.voice.rows), 0

    def _onsets_from(self, first: int) -> list[float]:
        return sorted({row[ONSET] for row in self.voice.rows[first:] if not row[LAYER]})
