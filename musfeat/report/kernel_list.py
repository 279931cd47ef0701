"""Text output of the kernel commands."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from musfeat.kernels.bank import Bank, Correlate
from musfeat.kernels.description import describe
from musfeat.kernels.phrase import Phrase
from musfeat.kernels.shapes import Kernel
from musfeat.kernels.synthesis import Rebuilt
from musfeat.progress import counted
from musfeat.tables.printed import text_cell


class KernelEntry(NamedTuple):
    number: int
    """The number in the names of the kernel's columns."""
    kernel: Kernel
    description: str
    correlate: Correlate
    notes: str
    """For each note, its onset in quarter notes and its semitones above the lowest note."""


def entries_of(bank: Bank, correlates: Sequence[Correlate]) -> list[KernelEntry]:
    return [
        KernelEntry(
            n, kernel, describe(kernel), correlate, _notes(kernel, bank.settings.resolution)
        )
        for n, (kernel, correlate) in enumerate(zip(bank.kernels, correlates, strict=True))
    ]


def kernel_lines(entries: Sequence[KernelEntry]) -> Iterator[str]:
    """The kernels as tab-separated lines, with a header."""
    yield "kernel\tdescription\tfeature\tcorrelation\tnotes"
    for number, _, description, (column, rho), notes in entries:
        correlation = f"{rho:.2f}" if column else ""
        yield f"{number}\t{description}\t{text_cell(column)}\t{correlation}\t{notes}"


def rebuilt_text(rebuilt: Rebuilt) -> str:
    # Rounded down, so that 100% means that every note was recovered.
    share = 1000 * rebuilt.recovered // rebuilt.notes / 1000
    return (
        f"{rebuilt.recovered:,} of {counted(rebuilt.notes, 'note')} recovered ({share:.1%}) "
        f"from {counted(rebuilt.activations, 'activation')}, "
        f"with {counted(rebuilt.added, 'wrong note')} added"
    )


def phrase_text(phrase: Phrase) -> str:
    _, numerator, denominator = phrase.metre
    return (
        f"{counted(len(phrase.roll), 'note')} in {numerator}/{denominator} and {phrase.tonality}, "
        f"from {counted(phrase.activations, 'activation')} of {counted(phrase.pieces, 'piece')}"
    )


def _notes(kernel: Kernel, resolution: int) -> str:
    cells = zip(kernel.step.tolist(), (kernel.pitch - kernel.pitch.min()).tolist(), strict=True)
    return " ".join(f"({Fraction(step, resolution)}, {pitch})" for step, pitch in cells)
