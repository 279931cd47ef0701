"""A model of ESC-10's sounds, asked about copies at lower rates: python -m benchmarks.bandwidth."""

import csv
import logging
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile
import soxr

import musfeat
from benchmarks.measure import DATA, print_table

COPIES = {
    "Originals, 44.1 kHz": (44_100,),
    "16 kHz": (16_000,),
    "8 kHz": (8000,),
    "8 kHz, saved again at 44.1": (8000, 44_100),
    "4 kHz": (4000,),
}
TEST_FOLDS = ("4", "5")


def copy(source: Path, target: Path, rates: tuple[int, ...]) -> None:
    signal, rate = soundfile.read(source, dtype="float32")
    for new_rate in rates:
        signal, rate = soxr.resample(signal, rate, new_rate), new_rate
    target.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(target.with_suffix(".wav"), signal / max(abs(signal).max(), 1), rate)


def rows(corpus: Path, folder: Path) -> Iterator[list[object]]:
    with (corpus / "labels.csv").open(encoding="utf-8") as file:
        clips = list(csv.DictReader(file))
    training = [corpus / clip["file"] for clip in clips if clip["fold"] not in TEST_FOLDS]
    rule = f"csv:{corpus / 'labels.csv'}:class"
    musfeat.extract(training, folder / "train.tab", label=rule, jobs=1)
    musfeat.train(folder / "train.tab", folder / "models")
    for number, (name, rates) in enumerate(COPIES.items()):
        for clip in clips:
            if clip["fold"] in TEST_FOLDS:
                copy(corpus / clip["file"], folder / str(number) / clip["file"], rates)
        answers = musfeat.predict(folder / "models", folder / str(number), jobs=1)
        given = [answer for answer in answers if answer.predicted is not None]
        right = sum(Path(answer.id).parent.name == answer.predicted for answer in given)
        confidence = sum(max(answer.probabilities.values()) for answer in given)
        shares = [f"{total / len(given):.1%}" if given else "" for total in (right, confidence)]
        yield [name, len(answers), len(answers) - len(given), *shares]


if __name__ == "__main__" and DATA:
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as scratch:
        header = ["New recordings", "Clips", "Declined", "Right, of the rest", "Mean confidence"]
        print_table("Sounds at a lower bandwidth", header, rows(DATA / "esc10", Path(scratch)))
