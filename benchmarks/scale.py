"""Time and memory on large corpora: `python -m benchmarks.scale [PIECES...]`.

The pieces are distinct 32-bar tunes, one a file, put together from random bars of Ryan's reels,
hornpipes and jigs. The default sizes take about a quarter of an hour and 6 GB of disk.
"""

import random
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import BUNDLED, MUSFEAT, Usage, print_table, run

SIZES = (10_000, 100_000)
PLAIN_BAR = re.compile(r"(?<=\|)[A-Ga-g2-4,'>^_= ]{5,}(?=\|)")
KINDS = {"reel": ("2/4", "1/16"), "hornpipe": ("2/4", "1/16"), "jig": ("6/8", "1/8")}


def write_corpus(folder: Path, pieces: int) -> None:
    bars = defaultdict(list)
    for path in sorted((BUNDLED / "ryansMammoth").glob("*.abc")):
        text = path.read_text(encoding="latin-1")
        fields = dict(re.findall(r"(?m)^([RML]): *(\S+)", text))
        if KINDS.get(kind := fields.get("R", "").lower()) == (fields.get("M"), fields.get("L")):
            bars[kind] += PLAIN_BAR.findall(text)
    chance = random.Random(0)
    for n in range(pieces):
        kind = chance.choice(list(KINDS))
        metre, unit = KINDS[kind]
        body = "|".join(chance.choices(bars[kind], k=32))
        path = folder / kind / f"{n // 1000}" / f"{n}.abc"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"X:1\nT:{n}\nM:{metre}\nL:{unit}\nK:{chance.choice('GDA')}\n{body}|]\n")


def steps(folder: Path) -> Iterator[tuple[str, Usage]]:
    for name, command in {
        "extract, one worker": "extract tunes -o one.tab --label folder --jobs 1",
        "extract, two workers": "extract tunes -o two.tab --label folder --jobs 2",
        "extract, nothing to do": "extract tunes -o two.tab --label folder --jobs 2",
        "split": "split two.tab --train train.tab --test test.tab",
        "train": "train train.tab -o models",
        "evaluate": "evaluate test.tab --models models",
        "ten folds": "evaluate two.tab --folds 10",
    }.items():
        yield name, run(MUSFEAT + command.split(), folder)


def rows(sizes: list[int]) -> Iterator[tuple]:
    for pieces in sizes:
        with tempfile.TemporaryDirectory() as folder:
            write_corpus(Path(folder, "tunes"), pieces)
            for name, usage in steps(Path(folder)):
                yield pieces, name, usage.wall, usage.wall / pieces * 1000, usage.megabytes


if __name__ == "__main__":
    header = ["Pieces", "Step", "Seconds", "ms a piece", "Largest process, MB"]
    print_table("Scale", header, rows([int(size) for size in sys.argv[1:] or SIZES]))
