"""Start-up, and every command beside its Python function: `python -m benchmarks.commands`.

The functions run in this process, after a first call that imports what they need.
"""

import os
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

import numpy as np
import soundfile

import musfeat
from benchmarks.measure import BUNDLED, MUSFEAT, print_table, run
from benchmarks.scale import write_corpus

REPEATS = 9


def start_up() -> Iterator[tuple]:
    """Taken in turns, so that a busy moment hits all alike."""
    tune = BUNDLED / "ryansMammoth/ChorusJig.abc"
    times: dict[str, list[float]] = {}
    for n in range(REPEATS):
        for name, command in {
            "import numpy": [sys.executable, "-c", "import numpy"],
            "musfeat --help": [*MUSFEAT, "--help"],
            "musfeat extract, one tune": [*MUSFEAT, "extract", tune, "-o", f"{n}.tab"],
        }.items():
            times.setdefault(name, []).append(run(command).wall)
    for name, each in times.items():
        yield name, np.median(each), np.median(each) / np.median(times["import numpy"])


def steps(corpus: str, score: str, sound: str) -> dict[str, Callable[[], object]]:
    """Each command line, and the call that does the same."""
    label = "folder" if Path(corpus).is_dir() else None
    rule = "--label folder" if label else ""
    query = "K:G GABc dedB"
    return {
        f"notes {corpus}": lambda: list(musfeat.read_pieces(corpus)),
        f"extract {corpus} -o f.tab {rule}": lambda: musfeat.extract(corpus, "f.tab", label=label),
        "status f.tab": lambda: musfeat.status("f.tab"),
        "split f.tab --train a.tab --test b.tab": lambda: musfeat.split("f.tab", "a.tab", "b.tab"),
        "train a.tab -o models": lambda: musfeat.train("a.tab", "models"),
        "evaluate b.tab --models models": lambda: musfeat.evaluate("b.tab", models="models"),
        "evaluate f.tab --folds 10": lambda: musfeat.evaluate("f.tab", folds=10),
        f"predict models {corpus}": lambda: musfeat.predict("models", corpus),
        "explain models": lambda: musfeat.explain("models"),
        f"explain models {score}": lambda: musfeat.explain("models", score),
        "contrast f.tab": lambda: musfeat.contrast("f.tab"),
        "map f.tab": lambda: musfeat.map("f.tab"),
        f"harmony {score}": lambda: musfeat.harmony(score),
        f"run {corpus} -o out": lambda: musfeat.run(corpus, "out"),
        "features": musfeat.list_features,
        f"similar {corpus}": lambda: list(musfeat.similar(corpus)),
        f"similar {corpus} --query '{query}'": lambda: list(musfeat.similar(corpus, query)),
        f"patterns {corpus}": lambda: musfeat.patterns(corpus),
        f"kernels learn {corpus} -o k.npz": lambda: musfeat.learn_kernels(corpus, "k.npz"),
        "kernels show k.npz -o k.png": lambda: musfeat.show_kernels("k.npz", "k.png"),
        f"kernels generate k.npz {corpus} -o new.mid": lambda: musfeat.generate_phrase(
            "k.npz", corpus, "new.mid"
        ),
        f"plot {score} -o roll.png": lambda: musfeat.plot(score, "roll.png"),
        f"clean {sound} -o c.wav --denoise": lambda: musfeat.clean(sound, "c.wav", denoise=True),
    }


def seconds(place: str, inputs: tuple[str, str, str], as_commands: bool) -> list[float]:
    Path(place).mkdir()
    os.environ["XDG_CACHE_HOME"] = str(Path(place, "cache").resolve())
    times = []
    with chdir(place):
        for command, call in steps(*inputs).items():
            start = time.perf_counter()
            run(MUSFEAT + shlex.split(command)) if as_commands else call()
            times.append(time.perf_counter() - start)
    return times


def commands() -> Iterator[tuple]:
    write_corpus(Path("tunes"), 40)
    for name, length in {"short.wav": 5, "long.wav": 600}.items():
        soundfile.write(name, np.random.default_rng(0).normal(0, 0.1, length * 44100), 44100)
    small = (str(Path("tunes").resolve()), "music21:bach/bwv66.6", "../short.wav")
    large = ("oneill-types", "music21:beethoven/opus133", "../long.wav")
    seconds("warm", small, as_commands=False)
    columns = [
        seconds(f"{size}-{as_commands}", inputs, as_commands)
        for size, inputs in {"small": small, "large": large}.items()
        for as_commands in (True, False)
    ]
    names = (f"`{' '.join(line.split())}`" for line in steps("CORPUS", "SCORE", "SOUND"))
    return zip(names, *columns, strict=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        print_table("Start-up", ["Command", "Seconds", "Times NumPy's import"], start_up())
        header = ["Seconds for", "Small, shell", "Small, Python", "Large, shell", "Large, Python"]
        print_table("Commands", header, commands())
