"""A score's notes as tab-separated lines."""

from musfeat.melody.note_names import note_name
from musfeat.score import Score
from musfeat.tables.printed import text_cell

HEADER = "id\tonset\tduration\tpitch\tname\tpart\tvoice\tbar\tposition\tvelocity\n"


def note_lines(id: str, score: Score) -> str:
    """Parts and voices count from 1; `position` is in quarter notes from the downbeat."""
    notes, cell = score.notes, text_cell(id)
    spellings = list(zip(notes.pitch.tolist(), notes.fifths.tolist(), strict=True))
    names = {each: note_name(*each) if score.spelled else "" for each in set(spellings)}
    columns = (notes.onset, notes.duration, notes.part + 1, notes.voice + 1)
    places = (score.bars.number[score.bar_index], score.position_in_bar, notes.velocity)
    return "".join(
        f"{cell}\t{onset:.12g}\t{duration:.12g}\t{spelling[0]}\t{names[spelling]}\t{part}\t{voice}"
        f"\t{bar}\t{position:.12g}\t{velocity}\n"
        for spelling, onset, duration, part, voice, bar, position, velocity in zip(
            spellings, *(column.tolist() for column in columns + places), strict=True
        )
    )
