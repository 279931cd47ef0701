"""Fitting the two networks with PyTorch."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional

from benchmarks.analyses import Analysed
from musfeat.theory.harmony import networks
from musfeat.theory.harmony.frame_inputs import frame_inputs
from musfeat.theory.harmony.frames import Timeline
from musfeat.theory.harmony.spans import Spans
from training.harmony.examples import Examples

CHANGE_CHANNELS = 24
CHORD_CHANNELS = 32
SUMMARY_CHANNELS = 6
EXCERPT_ROWS = 96
LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.2
DROPOUT = 0.15

Arrays = dict[str, np.ndarray]
Tensors = dict[str, torch.Tensor]


def _rectify_with_dropout(values: torch.Tensor) -> torch.Tensor:
    """A row loses a channel for all pitch classes at once, which is quicker to draw."""
    rows, width = values.shape
    channels = CHORD_CHANNELS if width == 12 * CHORD_CHANNELS else width
    kept = (torch.rand(rows, 1, channels) > DROPOUT) / (1 - DROPOUT)
    return (values.relu().view(rows, -1, channels) * kept).view(values.shape)


_TORCH = networks.Operations(
    lambda values, rows: values.index_select(0, torch.from_numpy(rows)), _rectify_with_dropout
)


def fit_change_network(
    pieces: Sequence[Analysed], epochs: int, random: np.random.Generator
) -> Arrays:
    size = CHANGE_CHANNELS
    inputs = frame_inputs(Examples(pieces[:1], random).frames).shape[1]
    shapes = {"input": (inputs, size), "output": (size, 1), "bias": (1,)}
    for layer in range(len(networks.CHANGE_REACHES)):
        shapes |= _layer_shapes(layer, size)
    weights = _initial("change", shapes)

    def losses() -> Iterator[tuple[float, torch.Tensor]]:
        examples = Examples(pieces, random)
        inputs = np.ascontiguousarray(frame_inputs(examples.frames))
        for done, rows, timeline in _batches(examples.frames.timeline, 16, random):
            odds = networks.change_odds(weights, torch.from_numpy(inputs[rows]), timeline, _TORCH)
            answers = torch.from_numpy(examples.change[rows]).float()
            yield done, functional.binary_cross_entropy_with_logits(odds, answers)

    return _optimise(weights, losses, epochs)


def fit_chord_network(
    pieces: Sequence[Analysed], first: Arrays, epochs: int, random: np.random.Generator
) -> Arrays:
    """Fit it on the spans that the first network finds, with a varying threshold."""

    def spans_of(examples: Examples) -> Spans:
        frames = examples.frames
        odds = networks.change_odds(first, frame_inputs(frames), frames.timeline)
        shift = random.normal(0, 0.5, len(frames.reference))[frames.timeline.piece]
        return Spans(frames, odds, shift + random.normal(0, 0.5, len(frames)))

    size, outputs = CHORD_CHANNELS, networks.BASS_OUTPUT + 3
    by_class, whole = spans_of(Examples(pieces[:1], random)).inputs()
    shapes = {
        "input": (by_class.shape[1], size),
        "whole": (whole.shape[1], size),
        "intervals": (12 * networks.COMPARED_INPUTS, size),
        "output": (size, outputs),
        "bias": (outputs,),
    }
    for layer in range(len(networks.CHORD_REACHES)):
        shapes |= _layer_shapes(layer, size)
        shapes[f"{layer}.summary"] = (size, SUMMARY_CHANNELS)
        shapes[f"{layer}.intervals"] = (12 * SUMMARY_CHANNELS, size)
    weights = _initial("chord", shapes)

    def losses() -> Iterator[tuple[float, torch.Tensor]]:
        examples = Examples(pieces, random)
        spans = spans_of(examples)
        by_class, whole = map(np.ascontiguousarray, spans.inputs())
        by_class = by_class.reshape(len(spans), 12, -1)
        answers = _span_answers(examples, spans, random)
        for done, rows, timeline in _batches(spans.timeline, 6, random):
            inputs = torch.from_numpy(by_class[rows]).flatten(0, 1), torch.from_numpy(whole[rows])
            scores = networks.chord_scores(networks.expanded(weights), *inputs, timeline, _TORCH)
            yield done, _chord_loss(scores, *(torch.from_numpy(each[rows]) for each in answers))

    return _optimise(weights, losses, epochs)


def _span_answers(
    examples: Examples, spans: Spans, random: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """The answers at a random time in each span, and the span's weight in the loss."""
    frames = spans.frames
    times = frames.time[spans.first_frame] + random.integers(spans.ticks)
    frame = frames.time.searchsorted(times, "right") - 1
    weight = np.sqrt(spans.ticks / spans.usual_ticks).clip(0.3, 2.5).astype(np.float32)
    change = examples.change[spans.first_frame].astype(np.float32)
    members = examples.members[frame].astype(np.float32)
    return examples.chord[frame], examples.key[frame], examples.bass[frame], change, members, weight


def _chord_loss(scores: torch.Tensor, *answers: torch.Tensor) -> torch.Tensor:
    """The last two outputs say whether the chord changes and whether a pitch class is in it."""
    chord, key, bass, change, members, weight = answers
    roots, tonics, rest = scores.split(
        [networks.TONIC_OUTPUTS.start, 2, scores.shape[2] - networks.BASS_OUTPUT], 2
    )
    basses, changes, in_chord = rest.unbind(2)
    choice, yes_or_no = functional.cross_entropy, functional.binary_cross_entropy_with_logits
    loss = (
        choice(roots.flatten(1), chord, reduction="none")
        + choice(tonics.flatten(1), key, reduction="none")
        + 0.5 * choice(basses, bass, reduction="none")
        + 2 * yes_or_no(in_chord, members, reduction="none").mean(1)
    )
    return (loss * weight).mean() + yes_or_no(changes.mean(1), change)


def _batches(
    timeline: Timeline, excerpts: int, random: np.random.Generator
) -> Iterator[tuple[float, np.ndarray, Timeline]]:
    """One pass over the rows in random excerpts: the share done, the rows, and their timeline."""
    starts = np.arange(0, len(timeline), EXCERPT_ROWS) + random.integers(EXCERPT_ROWS)
    batches = np.array_split(random.permutation(starts), max(len(starts) // excerpts, 1))
    for number, batch in enumerate(batches):
        rows = (batch[:, None] + np.arange(EXCERPT_ROWS)).ravel() % len(timeline)
        opens = (np.arange(len(rows)) % EXCERPT_ROWS == 0) | (rows == timeline.first[rows])
        yield number / len(batches), rows, Timeline(opens.cumsum() - 1)


def _layer_shapes(layer: int, size: int) -> dict[str, tuple[int, ...]]:
    matrices = {f"{layer}.{name}": (size, size) for name in ("now", "earlier", "later", "output")}
    return matrices | {f"{layer}.bias": (size,)}


def _initial(network: str, shapes: dict[str, tuple[int, ...]]) -> Tensors:
    return {
        f"{network}.{name}": (
            torch.randn(shape) * (0.6 / math.sqrt(shape[0]) if len(shape) == 2 else 0)
        ).requires_grad_()
        for name, shape in shapes.items()
    }


def _optimise(
    weights: Tensors, losses: Callable[[], Iterator[tuple[float, torch.Tensor]]], epochs: int
) -> Arrays:
    """Muon for the matrices and Adam for the rest, at a rate that falls linearly to zero."""
    matrices = [each for each in weights.values() if each.ndim == 2 and each.shape[1] > 1]
    others = [each for each in weights.values() if each.ndim < 2 or each.shape[1] == 1]
    optimisers = (
        torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0),
    )
    for epoch in range(epochs):
        seen = []
        for done, loss in losses():
            rate = LEARNING_RATE * min(2 * (epoch + done) + 0.05, 1 - (epoch + done) / epochs)
            loss.backward()
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
                optimiser.zero_grad()
            seen.append(loss.item())
        print(f"epoch {epoch + 1} of {epochs}: loss {np.mean(seen):.3f}", flush=True)
    return {name: each.detach().numpy() for name, each in weights.items()}
