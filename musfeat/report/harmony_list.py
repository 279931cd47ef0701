"""A harmonic analysis as tab-separated lines or as RomanText."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

from musfeat.runs import changes
from musfeat.score import Metre, Score
from musfeat.tables.printed import text_cell
from musfeat.theory.harmony.listing import Chord

HEADER = "id\tonset\tbar\tbeat\tkey\tnumeral\tcadence\n"

_ENDING_LETTERS = ascii_lowercase[:8]
"""RomanText tells bars with one number apart by the letters a to h."""


def chord_lines(id: str, chords: Sequence[Chord]) -> str:
    cell = text_cell(id)
    return "".join(
        f"{cell}\t{onset:.12g}\t{bar}\t{_beat(beat)}\t{key}\t{numeral}\t{cadence}\n"
        for onset, bar, beat, key, numeral, cadence in chords
    )


def roman_text(id: str, score: Score, chords: Sequence[Chord], doubt: str = "") -> str:
    """The analysis with the score's own bar numbers. Cadences follow their bars as notes."""
    fields = {
        "Composer": score.fields.get("composer", ""),
        "Title": score.title or id,
        "Analyst": "musfeat (automatic analysis)",
        "Note": doubt,
    }
    header = [f"{name}: {' '.join(text.split())}" for name, text in fields.items() if text.strip()]
    return "\n".join([*header, *_bar_lines(score, chords)]) + "\n"


def _bar_lines(score: Score, chords: Sequence[Chord]) -> Iterator[str]:
    starts, names = _bars(score)
    by_bar: dict[int, list[Chord]] = defaultdict(list)
    for chord in chords:
        by_bar[bisect_right(starts, chord.onset) - 1].append(chord)
    metres = score.metres or [Metre(0.0, 4, 4)]
    metre_onsets = [metre.onset for metre in metres[1:]]
    signature, key, held = "", "", None
    for bar in range(min(by_bar), len(starts)):
        own = by_bar[bar]
        wanted = _signature(metres[bisect_right(metre_onsets, starts[bar])], own)
        # A reader fills in bars without a line only as long as their numbers simply count on.
        if not own and held and (wanted != signature or names[bar] != _next_name(names[bar - 1])):
            own = [held._replace(beat=1.0, cadence="")]
        if not own:
            continue
        if wanted != signature:
            signature = wanted
            yield f"Time Signature: {signature}"
        words = [f"m{names[bar]}"]
        for held in own:
            words += [f"b{_beat(held.beat)}"] * (held.beat != 1)
            words += [f"{held.key}:"] * (held.key != key) + [held.numeral]
            key = held.key
        yield " ".join(words)
        yield from (
            f"Note: {each.cadence} on beat {_beat(each.beat)}" for each in own if each.cadence
        )


def _bars(score: Score) -> tuple[list[float], list[str]]:
    """The onset and the name of each bar. The halves of a bar split by a repeat sign are one.

    Where repeats are played, the second half may be an earlier pickup, with a lower number.
    """
    onset, downbeat, numbers = score.bars
    opens = changes(downbeat.round(6))
    opens[1:] |= numbers[1:] > numbers[:-1]
    bars = list(zip(onset[opens].tolist(), numbers[opens].tolist(), strict=True))
    uses = Counter(number for _, number in bars)
    seen: Counter[int] = Counter()
    names = []
    for _, number in bars:
        lettered = 1 < uses[number] <= len(_ENDING_LETTERS)
        names.append(f"{max(number, 0)}{_ENDING_LETTERS[seen[number]] if lettered else ''}")
        seen[number] += 1
    return [onset for onset, _ in bars], names


def _next_name(name: str) -> str:
    return str(int(name.rstrip(_ENDING_LETTERS)) + 1)


def _signature(metre: Metre, chords: Sequence[Chord]) -> str:
    """The bar's time signature, made longer if chords fall beyond it, as in a cadenza."""
    per_beat = round(metre.beat_length * metre.denominator / 4)
    beats = max((math.floor(chord.beat + 1e-3) for chord in chords), default=0)
    numerator = max(metre.numerator, beats * per_beat)
    # "slow" keeps a reader from grouping the beats of 3/8 or 6/4 in threes.
    is_grouped = numerator % 3 == 0 and (numerator > 3 or metre.denominator >= 8)
    return f"{'slow ' * (per_beat == 1 and is_grouped)}{numerator}/{metre.denominator}"


def _beat(beat: float) -> str:
    return f"{beat:.3f}".rstrip("0").rstrip(".")
