"""Pictures of patterns: their occurrences on piano rolls, and their coverage by class."""

from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from musfeat.melody.patterns.dictionary import SEGMENTS
from musfeat.melody.patterns.findings import Findings, PatternSet
from musfeat.melody.patterns.mining import Occurrence
from musfeat.progress import counted, log
from musfeat.report.piano_roll import draw_piano_roll

_MOST_PIECES = 4
# Matplotlib's ten colours without the grey, which is for the other notes.
_COLOURS = [f"C{n}" for n in (0, 1, 2, 3, 4, 5, 6, 8, 9)] + ["black"]


def occurrence_figure(findings: Findings) -> Figure:
    """The piece, or the few with most patterns: a piano roll, and a lane for each pattern."""
    shown = _richest(findings)
    figure = Figure((14, 5.5 * len(shown)), layout="constrained")
    rows = figure.subplots(2 * len(shown), height_ratios=[5, 2] * len(shown))
    for (among, id), roll, lanes in zip(shown, rows[::2], rows[1::2], strict=True):
        _draw_piece(roll, lanes, among, id)
    return figure


def _richest(findings: Findings) -> list[tuple[PatternSet, str]]:
    """The classes take turns, each with its pieces that have most of the patterns drawn."""
    ranked = []
    for among in findings.sets:
        drawn = among.patterns[: len(_COLOURS)]
        held = Counter(id for p in drawn for id in dict.fromkeys(o.piece for o in p.occurrences))
        ranked += [(turn, among, id) for turn, (id, _) in enumerate(held.most_common())]
    if len(ranked) > _MOST_PIECES:
        log.info("drawing %s of the %s with patterns", _MOST_PIECES, counted(len(ranked), "piece"))
    return [(among, id) for _, among, id in sorted(ranked, key=lambda r: r[0])[:_MOST_PIECES]]


def _draw_piece(roll: Axes, lanes: Axes, among: PatternSet, id: str) -> None:
    score = among.voices[among.ids.index(id)][0][0].score
    drawn = among.patterns[: len(_COLOURS)]
    colours = np.full(len(score.notes), "0.8", object)
    # Short patterns are painted last, so that a motif shows inside its section.
    for rank in sorted(range(len(drawn)), key=lambda n: -len(drawn[n].model.notes)):
        own = [occurrence for occurrence in drawn[rank].occurrences if occurrence.piece == id]
        for occurrence in own:
            colours[occurrence.notes.notes] = _COLOURS[rank]
        spans = list(map(_span, own))
        lanes.broken_barh(spans, (rank + 0.6, 0.8), facecolor=_COLOURS[rank], edgecolor="white")
    draw_piano_roll(roll, score.notes, colours.tolist())
    label = f" ({among.label})" if among.label else ""
    roll.set_title(f"{score.title}: {id}{label}".removeprefix(": "), parse_math=False)
    lanes.sharex(roll)
    bars = slice(None, None, -(-len(score.bars.onset) // 24))
    lanes.set_xticks(score.bars.onset[bars], score.bars.number[bars])
    lanes.set(xlabel="bar", ylabel="pattern", ylim=(len(drawn) + 0.6, 0.4))
    lanes.set_yticks(range(1, len(drawn) + 1))
    roll.set(xlabel="", xlim=(0, score.length))


def _span(occurrence: Occurrence) -> tuple[float, float]:
    notes = occurrence.notes
    return notes.onset[0], notes.duration.sum()


def coverage_figure(findings: Findings) -> Figure:
    figure = Figure((9, 5), layout="constrained")
    axes = figure.subplots()
    coverage, middles = findings.coverage(), (np.arange(SEGMENTS) + 0.5) / SEGMENTS
    lines = [axes.plot(middles, shares, marker="o")[0] for shares in coverage.values()]
    legend = figure.legend(lines, [name or "all" for name in coverage], loc="outside right upper")
    for text in legend.get_texts():
        text.set_parse_math(False)
    axes.set(xlabel="time through the piece", ylabel="notes in a pattern", xlim=(0, 1))
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
