"""Accuracy with and without pretrained encoders: python -m benchmarks.pretrained [TASK...].

It needs the extra `pretrained`, and fetches three models from the Hugging Face hub.
"""

import argparse
import logging
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import TASKS, scored
from benchmarks.measure import DATA, MUSFEAT, print_table, run
from musfeat import extract

WHISPER = "openai/whisper-tiny"
ENCODERS = {
    "hymn-topics": ("lyrics", "sentence-transformers/all-MiniLM-L6-v2"),
    "lieder": ("lyrics", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
    "esc10": ("audio", WHISPER),
    "spoken-digits": ("audio", WHISPER),
}
SAMPLES = {"spoken-digits": "*/*_[0-4].flac"}
"""Whisper takes as long over one digit as over 30 seconds, so five takes of each are used."""


def rows(names: list[str], folder: Path) -> Iterator[list[object]]:
    for name in names:
        task, (own, model) = TASKS[name], ENCODERS[name]
        sources = sorted((DATA / name).glob(SAMPLES[name])) if name in SAMPLES else [DATA / name]
        rules = {"label": task.label, "group": task.group, "fold": task.fold}
        options = {k: f"csv:{DATA / name / 'labels.csv'}:{v}" for k, v in rules.items() if v}
        options |= {"checkpoint": folder / name, "kind": "score" if name == "lieder" else None}
        words = [word for k, v in options.items() if v for word in (f"--{k}", v)]
        table = folder / f"{name}.parquet"
        command = [*MUSFEAT, "extract", *sources, *words, "-o", table, "-j1"]
        usage = run([*command, "--features", f"hub:{model}"])
        scores = []
        for features in own, f"hub:{model}", f"{own},hub:{model}":
            extract(sources, table, features=features, jobs=1, **options)
            scores.append(f"{scored(task, table).learners['auto'].accuracy:.1%}")
        yield [name, model.partition("/")[2], *scores, usage.cpu, usage.megabytes]


if __name__ == "__main__" and DATA and find_spec("transformers"):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(ENCODERS))
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the checkpoints")
    given = parser.parse_args()
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as scratch:
        header = ["Task", "Encoder", "musfeat's features", "Embedding", "Both"]
        header += ["CPU seconds to embed", "MB"]
        print_table("Pretrained encoders", header, rows(given.tasks, given.keep or Path(scratch)))
