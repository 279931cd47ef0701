"""A picture of one recording or score."""

from musfeat.corpus.items import Item, Loader, list_items
from musfeat.corpus.kinds import choose_kind
from musfeat.corpus.sources import as_arguments, find_sources
from musfeat.errors import MusfeatError, ReadError, Undefined, suggestion
from musfeat.files import StrPath
from musfeat.progress import counted, log
from musfeat.readers import formats
from musfeat.readers.formats import ReadOptions
from musfeat.recording import Recording
from musfeat.report.pictures import picture_format, save_figure
from musfeat.score import Score


def plot(
    source: StrPath,
    output: StrPath,
    *,
    piece: str | None = None,
    trim_silence: bool = False,
    denoise: bool = False,
    corpora: StrPath | None = None,
) -> None:
    """Draw a recording's waveform, spectrogram, MFCC, GFCC and chroma, or a score's piano roll.

    Args:
        output: A `.png`, `.svg` or `.pdf` file.
        piece: Which of several pieces, by its id or its place from 1; the first by default.
    """
    picture_format(output)
    _, found = choose_kind(find_sources(as_arguments(source), corpora), ["score", "audio"])
    item = _chosen(list_items(found), piece, source)
    options = ReadOptions(trim_silence=trim_silence, denoise=denoise)

    from musfeat.report.piece_plot import recording_figure, score_figure

    try:
        music = formats.read(Loader()(item).document, options)
        title = f"{music.title} ({item.id})" if music.title else item.id
        if isinstance(music, Recording):
            figure = recording_figure(music, title)
        elif isinstance(music, Score) and (music.notes or music.drums):
            figure = score_figure(music, title)
        else:
            raise ReadError("no notes to draw")
    except (ReadError, Undefined) as error:
        raise MusfeatError(f"{item.where(getattr(error, 'line', 0))}: {error}") from None
    save_figure(figure, output)


def _chosen(items: list[Item], piece: str | None, source: StrPath) -> Item:
    if not items:
        raise MusfeatError(f"{source} holds no piece; check the path")
    held = counted(len(items), "piece")
    if piece is None:
        if len(items) > 1:
            log.info("drawing %s, the first of %s; --piece takes another", items[0].id, held)
        return items[0]
    by_id = {item.id: item for item in items}
    if piece in by_id:
        return by_id[piece]
    if piece.isdecimal() and 1 <= int(piece) <= len(items):
        return items[int(piece) - 1]
    raise MusfeatError(f"{source} has {held}, and none is {piece}; {suggestion(piece, by_id)}")
