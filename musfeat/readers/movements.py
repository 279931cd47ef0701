"""Where the movements of a score begin. A da capo or a repeat goes no further back than that."""

from bisect import bisect_left, bisect_right
from dataclasses import replace

from musfeat.repeat_signs import FINAL_BAR_LINE, Marker, Repeats
from musfeat.score import Bars


def with_movements(repeats: Repeats, bars: Bars) -> Repeats:
    """The signs, with a "start" wherever the bar numbers begin again or a final bar line stands."""
    before, own, after = bars.number[:-2], bars.number[1:-1], bars.number[2:]
    # A single bar with a low number, such as an upbeat or an ending, starts nothing.
    renumbered = set(bars.onset[1:-1][(before > 1) & (own <= 1) & (after == own + 1)].tolist())
    finals = {marker.onset for marker in repeats.markers if marker.label == FINAL_BAR_LINE}
    if not renumbered and not finals:
        return repeats
    fines = [marker.onset for marker in repeats.markers if marker.label == "fine"]
    jumps = [jump.onset for jump in repeats.jumps]
    da_capos = [jump.onset for jump in repeats.jumps if jump.to == "start"]
    ends = [end.onset for end in repeats.ends]
    edges = sorted(renumbered | finals)
    at_fines = set(fines)
    starts, markers = list(repeats.starts), list(repeats.markers)
    for onset in edges:
        if onset in at_fines and _next(jumps, onset) < _next(fines, onset):
            # The trio follows, and its da capo leads back over this place.
            starts += [onset] if onset in renumbered else []
        elif onset in renumbered:
            markers.append(Marker(onset, "start"))
        else:
            # A final bar line also stands in place of the word "Fine".
            da_capo = _next(da_capos, onset)
            is_fine = da_capo <= _next(edges, onset) and da_capo < _next(fines, onset)
            is_within_repeat = _last(repeats.starts, onset) >= max(_last(ends, onset), 0) and (
                _next(ends, onset) < _next(repeats.starts, onset)
            )
            if not is_fine and not is_within_repeat:
                markers.append(Marker(onset, "start"))
    return replace(repeats, starts=sorted(set(starts)), markers=sorted(set(markers)))


def _next(times: list[float], time: float) -> float:
    index = bisect_right(times, time)
    return times[index] if index < len(times) else float("inf")


def _last(times: list[float], time: float) -> float:
    index = bisect_left(times, time)
    return times[index - 1] if index else float("-inf")
