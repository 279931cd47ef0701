"""What a call from a notebook costs once the process is warm: one tune, and a corpus as a frame."""

import statistics
import time
from collections.abc import Callable, Iterator

import psutil
from music21 import converter

import musfeat
from benchmarks.measure import BUNDLED, print_table

TUNES = sorted((BUNDLED / "ryansMammoth").glob("*.abc"))


def cpu_of_all() -> float:
    """The CPU seconds of this process and its waiting workers."""
    workers = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in workers)


def measured(call: Callable[[object], object], arguments: list) -> tuple[float, float]:
    """In milliseconds, the median wall time and the mean CPU time, each call on another input."""
    call(arguments[0])
    walls, before = [], cpu_of_all()
    for argument in arguments[1:]:
        start = time.perf_counter()
        call(argument)
        walls.append(time.perf_counter() - start)
    return 1000 * statistics.median(walls), 1000 * (cpu_of_all() - before) / len(walls)


def rows() -> Iterator[tuple[str, float, float]]:
    paths = TUNES[::20][:41]
    scores = [named.piece for named in musfeat.read_pieces(paths)]
    streams = [converter.parse(path) for path in paths]
    for name, pieces in (("its path", paths), ("a `Score`", scores), ("a stream", streams)):
        yield f"`extract_frame` of one tune, from {name}", *measured(musfeat.extract_frame, pieces)
    extractor = musfeat.Extractor().fit(TUNES[1:200])
    one = measured(lambda path: extractor.transform([path]), paths)
    yield "`Extractor.transform` of one tune", *one
    frame = musfeat.extract_frame("jigs")
    size = " x ".join(f"{count:,}" for count in frame.shape)
    yield f"`as_table` of a frame of {size}", *measured(musfeat.as_table, [frame] * 6)


if __name__ == "__main__":
    print_table("Calls in a warm process", ["Call", "Wall ms", "CPU ms, with workers"], rows())
