"""Writing recordings again as WAV files, cleaned or converted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from musfeat.corpus.items import Item, Loader, list_items
from musfeat.corpus.kinds import choose_kind
from musfeat.corpus.sources import File, Source, as_arguments, find_sources
from musfeat.errors import MusfeatError, ReadError, UsageError
from musfeat.files import StrPath, atomic_write
from musfeat.outputs import claim, writes
from musfeat.progress import Progress, counted, log, silent
from musfeat.readers.audio import cleaned_samples, opened, require_extra
from musfeat.readers.formats import FORMATS, ReadOptions
from musfeat.sound.wav import is_own_wav, write_wav

RATES = range(4_000, 384_001)


@writes("output")
def clean(
    sources: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    trim_silence: bool = False,
    denoise: bool = False,
    rate: int | None = None,
    mono: bool = False,
    corpora: StrPath | None = None,
    progress: Progress = silent,
) -> list[Path]:
    """Write a WAV file for each recording, and return their paths.

    Unreadable recordings are reported and skipped. No source is ever overwritten.

    Args:
        output: A folder, which gets the sources' own subfolders; or a `.wav` for one recording.
        rate: Samples a second; by default each file's own.
        mono: Whether to mix the channels into one.
    """
    require_extra()
    if rate is not None and rate not in RATES:
        raise UsageError(f"--rate {rate} is not from {RATES[0]} to {RATES[-1]} samples a second")
    _, found = choose_kind(find_sources(as_arguments(sources), corpora), ["audio"])
    items, load = list_items([_without_results(s, Path(output)) for s in found]), Loader()
    options, written = ReadOptions(trim_silence=trim_silence, denoise=denoise), []
    for done, (item, target) in enumerate(zip(items, _targets(items, Path(output)), strict=True)):
        try:
            with opened(load(item).document) as stream:
                samples = cleaned_samples(stream, rate or stream.rate, mono, options)
        except ReadError as error:
            log.warning("%s: %s", item.where(), error)
        else:
            with atomic_write(target) as file:
                write_wav(file, samples, rate or stream.rate, stream.codec, stream.tags)
            written.append(target)
        progress("recordings", done + 1, len(items))
    if not written:
        raise MusfeatError("no recording could be read, so nothing was written")
    log.info("wrote %s to %s", counted(len(written), "recording"), output)
    return written


def _without_results(source: Source, output: Path) -> Source:
    """Without what an earlier run wrote for its other files, if the output lies in the source."""
    folder = output.resolve()
    origins: dict[Path, set[str]] = {}
    for name in (file.name for file in source.files):
        for target in (folder / name).with_suffix(".wav"), folder / f"{name}.wav":
            origins.setdefault(target, set()).add(name)

    def is_result(file: File) -> bool:
        path = Path(file.path).resolve()
        return bool(origins.get(path, set()) - {file.name}) and is_own_wav(path)

    return replace(source, files=[file for file in source.files if not is_result(file)])


def _targets(items: list[Item], output: Path) -> list[Path]:
    if output.suffix.lower() == ".wav":
        if len(items) > 1:
            raise UsageError(f"{output} is one file for {len(items)} recordings; name a folder")
        return [output]
    if output.suffix.lower() in FORMATS:
        raise UsageError(f"{output}: only WAV is written; name a .wav file or a folder")
    targets = [output / name for name in _wav_names(items)]
    for target in targets:
        claim(target, is_own_wav)
    return targets


def _wav_names(items: list[Item]) -> list[PurePosixPath]:
    """Where a.mp3 and a.flac would meet in a.wav, they become a.mp3.wav and a.flac.wav."""
    # A name from an archive must not lead out of the folder.
    paths = [PurePosixPath(*(_safe(part) for part in item.id.split("/"))) for item in items]
    stems = Counter(str(path.with_suffix("")).casefold() for path in paths)
    names, taken = [], set()
    for path in paths:
        stem = str(path.with_suffix(""))
        if stems[stem.casefold()] > 1:
            stem = str(path)
        while stem.casefold() in taken:
            stem += "~"
        taken.add(stem.casefold())
        names.append(PurePosixPath(f"{stem}.wav"))
    return names


def _safe(part: str) -> str:
    return "_" if part == ".." else part.replace(":", "_")
