"""Small corpora of made-up tunes, and a way to look at the tables that come of them."""

import random
from pathlib import Path

from musfeat.tables.read import read_table


def tune(seed, metre="4/4", kind="reel", key="D", bars=8):
    """A tune that differs from that of any other seed."""
    notes = random.Random(seed).choices(
        "DEFGABcdefg", k=bars * (width := 6 if metre == "6/8" else 8)
    )
    body = "|".join("".join(notes[n : n + width]) for n in range(0, len(notes), width))
    return f"X:1\nT:Tune {seed}\nR:{kind}\nM:{metre}\nL:1/8\nK:{key}\n{body}|]\n"


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(folder)


def dances(folder, each=6):
    """Reels and jigs in folders of those names."""
    reels = {f"reel/{n:03}.abc": tune(n) for n in range(each)}
    jigs = {f"jig/{n:03}.abc": tune(-n - 1000, "6/8", "jig", "G") for n in range(each)}
    return write_files(folder, reels | jigs)


def cells(path):
    """A table by column name: strings, categories or numbers, and None where missing."""
    table = read_table(path)
    numbers = zip((c for c in table.columns if c.type != "string"), table.numbers.T, strict=True)
    return table.texts | {
        column.name: [
            None if n != n else column.values[int(n)] if column.type == "discrete" else n
            for n in values.tolist()
        ]
        for column, values in numbers
    }
