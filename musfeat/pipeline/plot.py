"""A picture of one recording or score."""

from musfeat.corpus.kinds import choose_kind
from musfeat.corpus.sources import as_arguments, find_sources
from musfeat.errors import MusfeatError, ReadError, Undefined
from musfeat.extraction.pieces import one_piece
from musfeat.extraction.reading import Reading
from musfeat.files import StrPath
from musfeat.outputs import writes
from musfeat.readers.formats import ReadOptions
from musfeat.recording import Recording
from musfeat.report.pictures import picture_format, save_figure
from musfeat.score import Score


@writes("output")
def plot(
    source: StrPath,
    output: StrPath,
    *,
    piece: str | None = None,
    harmony: bool = False,
    trim_silence: bool = False,
    denoise: bool = False,
    corpora: StrPath | None = None,
) -> None:
    """Draw a recording's waveform, spectrogram, MFCC, GFCC and chroma, or a score's piano roll.

    Args:
        output: A `.png`, `.svg` or `.pdf` file.
        piece: Which of several pieces, by its id or its place from 1; the first by default.
        harmony: Write the keys, Roman numerals and cadences under a score's piano roll.
    """
    picture_format(output)
    _, found = choose_kind(find_sources(as_arguments(source), corpora), ["score", "audio"])
    reading = Reading(ReadOptions(trim_silence=trim_silence, denoise=denoise))
    item, music = one_piece(found, piece, "drawing", reading, None)

    from musfeat.report.piece_plot import recording_figure, score_figure
    from musfeat.theory.harmony.listing import listed_chords

    try:
        title = f"{music.title} ({item.id})" if music.title else item.id
        if harmony:
            if not isinstance(music, Score):
                raise ReadError("only a score's harmony can be analysed; leave out --harmony")
            figure = score_figure(music, title, listed_chords(music, music.harmony))
        elif isinstance(music, Recording):
            figure = recording_figure(music, title)
        elif isinstance(music, Score) and (music.notes or music.drums):
            figure = score_figure(music, title)
        else:
            raise ReadError("no notes to draw")
    except (ReadError, Undefined) as error:
        raise MusfeatError(f"{item.where(getattr(error, 'line', 0))}: {error}") from None
    save_figure(figure, output)
