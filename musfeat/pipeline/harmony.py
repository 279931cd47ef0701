"""`harmony`: the keys, Roman numerals and cadences of some scores."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from musfeat.corpus.sources import Sources
from musfeat.errors import MusfeatError
from musfeat.files import StrPath
from musfeat.pipeline.pieces import read_pieces
from musfeat.progress import log
from musfeat.report.harmony_list import roman_text
from musfeat.score import Score
from musfeat.tabular import Results
from musfeat.theory.harmony import views
from musfeat.theory.harmony.listing import Chord, listed_chords


class Analysis(NamedTuple):
    """The harmonic analysis of one piece."""

    id: str
    score: Score
    chords: list[Chord]
    doubt: str
    """Why the analysis may not suit the piece, as with modal music; otherwise empty."""

    def roman_text(self) -> str:
        """The text of a `.rntxt` file, with the score's own bar numbers."""
        return roman_text(self.id, self.score, self.chords, self.doubt)


class Analyses(Results[Analysis]):
    """A list of analyses. As a table, it has one row for each chord."""

    def records(self) -> list[dict[str, Any]]:
        return [{"id": each.id, **chord._asdict()} for each in self for chord in each.chords]


def harmony(
    sources: Sources,
    *,
    as_features: bool = False,
    piece: str | None = None,
    repeats: str = "written",
    corpora: StrPath | None = None,
) -> Analyses:
    """Analyse each score. Those that cannot be read or have no notes are logged and left out.

    Args:
        as_features: Give the analysis that the feature columns rest on. It uses neither the
            spelling nor the metre, so it holds across encodings and is slightly less accurate.
        piece: Analyse only one, given by its id or its place from 1.
        repeats: "played" plays out repeats, endings and jumps.
    """
    return Analyses(analyses(sources, as_features, piece=piece, repeats=repeats, corpora=corpora))


def analyses(sources: Sources, as_features: bool = False, **reading: Any) -> Iterator[Analysis]:
    """`harmony`, one piece at a time."""
    analysed = False
    for id, _, score in read_pieces(sources, **reading):
        if not (isinstance(score, Score) and score.notes):
            log.warning("%s has no pitched notes, so it has no harmony", id)
            continue
        found = views.feature_harmony(score) if as_features else views.harmony(score)
        if doubt := views.doubt(score, found):
            log.warning("%s: %s; take its keys and numerals as a rough guide", id, doubt)
        analysed = True
        yield Analysis(id, score, listed_chords(score, found), doubt)
    if not analysed:
        raise MusfeatError("no piece has a pitched note; name other sources")
