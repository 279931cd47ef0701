"""`explain`, `contrast` and `map`: whether their answers are true, and how long they take."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

import musfeat
from benchmarks.measure import DATA, MUSFEAT, print_table, run
from benchmarks.splices import spliced
from musfeat.learning.contrast.findings import contrast
from musfeat.learning.corpus_map.clusters import clusters
from musfeat.learning.corpus_map.layout import components
from musfeat.learning.dataset import Dataset, for_training
from musfeat.learning.models.store import StoredModels
from musfeat.pipeline.datasets import load
from musfeat.tables.table import Column, Table

FOLDER = tempfile.TemporaryDirectory()
SPLICES = 40
DEALS = 100
PLANTED = 10


@cache
def table_of(name: str, label: str = "", group: str = "") -> Path:
    path, source = Path(FOLDER.name, f"{name}.parquet"), name
    options = {}
    if label:
        source = DATA / name
        rules = {"label": label, "group": group}
        options = {key: f"csv:{source}/labels.csv:{column}" for key, column in rules.items()}
    musfeat.extract(source, path, **options)
    return path


def explanations() -> Iterator[list[object]]:
    for name in ("piano-composers", "lieder"):
        table = table_of(name, "composer", "work")
        train, test, models = (table.with_name(f"{name}-{n}") for n in ("a.tab", "b.tab", "m"))
        musfeat.split(table, train, test)
        musfeat.train(train, models)
        held_out = set(musfeat.read_table(test).texts["id"])
        rule = f"csv:{DATA / name}/labels.csv:composer"
        pieces = [
            each for each in musfeat.read_pieces(DATA / name, label=rule) if each.id in held_out
        ]
        longest = max(pieces, key=lambda each: len(each.piece.notes))
        usage = run(
            [*MUSFEAT, "explain", models, DATA / name / longest.id, "--report", f"{models}.html"]
        )
        yield [
            name,
            *faithfulness(models, test),
            *seams(models, pieces),
            len(longest.piece.notes),
            usage.cpu,
        ]


def faithfulness(models: Path, test: Path) -> tuple[float, float]:
    """The mean fall in the log odds of the answer without its reasons, and without others."""
    data, random = load(test)[:40], np.random.default_rng(0)
    places = {column.name: n for n, column in enumerate(data.columns)}
    falls = []
    found_models = StoredModels(models).models_for(data)
    for found, row, model in zip(
        musfeat.explain(models, test), data.values(), found_models, strict=False
    ):
        named = [places[reason.column] for reason in found.reasons if reason.weight > 0]
        rows = np.tile(row, (22, 1))
        rows[1, named] = np.nan
        for other in rows[2:]:
            other[random.choice(np.nan_to_num(row).nonzero()[0], len(named), replace=False)] = (
                np.nan
            )
        scores = model.scores(rows)
        answer, rival = (model.classes.index(name) for name in (found.answer, found.runner_up))
        lead = scores[:, answer] - scores[:, rival]
        falls.append((lead[0] - lead[1], abs(lead[0] - lead[2:]).mean()))
    return tuple(np.mean(falls, axis=0).tolist())


def seams(models: Path, pieces: list) -> tuple[str, str, str]:
    """How often the clearest seam is within eight bars, and the two sides lean the right way."""
    random = np.random.default_rng(0)
    long = [each for each in pieces if len(each.piece.bars.onset) > 40 and each.piece.barred]
    cases = []
    while len(cases) < SPLICES:
        one, other = (long[n] for n in random.choice(len(long), 2))
        sizes = [random.integers(24, min(len(p.piece.bars.onset), 81)) for p in (one, other)]
        if one.label != other.label:
            cases.append(
                (one.label, other.label, sizes[0], spliced(one.piece, other.piece, *sizes))
            )
    near = ordered = named = 0
    explained = musfeat.explain(models, [case[3] for case in cases])
    for (first, second, seam, _), found in zip(cases, explained, strict=True):
        if len(found.passages) > 1:
            before, after = max(pairwise(found.passages), key=lambda pair: _change(*pair))
            hit = abs(after.start - 1 - seam) <= 8
            odds = [each.shares[first] / each.shares[second] for each in (before, after)]
            near, ordered = near + hit, ordered + (hit and odds[0] > odds[1])
            named += hit and (before.leans, after.leans) == (first, second)
    return f"{near} of {SPLICES}", f"{ordered} of {SPLICES}", f"{named} of {SPLICES}"


def _change(before, after) -> float:
    return sum(abs(before.shares[name] - after.shares[name]) for name in before.shares)


def contrasts() -> Iterator[list[object]]:
    tables = {
        "`song-composers`, by composer": table_of("song-composers", "gender", "composer"),
        "`lieder`, by set": table_of("lieder", "composer", "work"),
    }
    for name, path in tables.items():
        data, random = for_training(load(path)), np.random.default_rng(0)
        groups = data.groups.max() + 1
        false = 0
        for deal in range(DEALS):
            shares = [(0.5, 0.5), (0.85, 0.15), (0.4, 0.3, 0.2, 0.1)][deal % 3]
            labels = random.choice(len(shares), groups, p=shares)[data.groups]
            dealt = replace(data, classes=tuple("abcd"[: len(shares)]), labels=labels)
            false += bool(contrast(dealt, "class", False, deal).findings)
        found = [_planted_found(data, size, random) for size in (0.75, 1, 1.5)]
        yield [name, int(groups), f"{false} of {DEALS}", *(f"{share:.0%}" for share in found)]


def _planted_found(data: Dataset, size: float, random: np.random.Generator) -> float:
    """Of random columns that one random class has raised by so many standard deviations."""
    found = []
    for seed in range(5):
        labels = random.integers(2, size=data.groups.max() + 1)[data.groups]
        values, numbers = data.values(), data.table.numbers.copy()
        amounts = [c.type == "continuous" and "counts" not in c.attributes for c in data.columns]
        usable = amounts & np.isfinite(values).all(axis=0) & (np.ptp(values, axis=0) > 0)
        chosen = random.choice(usable.nonzero()[0], PLANTED, replace=False)
        raised = size * values[:, chosen].std(axis=0) * labels[:, None]
        numbers[np.ix_(data.rows, data.places[chosen])] += raised
        table = replace(data.table, numbers=numbers)
        result = contrast(
            replace(data, table=table, classes=("a", "b"), labels=labels), "", False, seed
        )
        listed = {each.name for each in result.columns if each.q <= 0.05}
        found += [data.columns[n].name in listed for n in chosen]
    return float(np.mean(found))


def maps() -> Iterator[list[object]]:
    random = np.random.default_rng(0)

    def labels_of(cells: np.ndarray) -> np.ndarray:
        columns = [Column(f"x{n}") for n in range(cells.shape[1])]
        data = Dataset.of(Table(columns, cells.astype(np.float32), {}), "")
        return clusters(components(data, 0).points, data.groups, 0).labels

    sizes = [(40, 4), (40, 200), (200, 2), (200, 30), (1000, 3), (1000, 300)]
    for shape in ("normal", "uniform", "exponential", "lognormal"):
        runs = [labels_of(getattr(random, shape)(size=size)).any() for size in sizes * 5]
        yield [f"Shapeless, {shape}", f"clusters in {sum(runs)} of {len(runs)}"]
    for count, each, apart in (2, 100, 5), (3, 20, 8), (4, 100, 6), (8, 30, 8):
        planted = np.arange(count * each) % count
        # Each cluster is raised in three columns of its own.
        shift = (planted[:, None] == np.arange(30) // 3) * apart / 6**0.5
        fits = [
            adjusted_rand_score(planted, labels_of(shift + random.normal(size=shift.shape)))
            for _ in range(5)
        ]
        name = f"{count} clusters of {each}, {apart} deviations apart"
        yield [name, f"adjusted Rand index {np.mean(fits):.2f}"]


def speed() -> Iterator[list[object]]:
    page = Path(FOLDER.name, "page.html")
    for command, name in ("contrast", "ryan-types"), ("map", "ryan-types"), ("map", "essen"):
        usage = run([*MUSFEAT, command, table_of(name), "--report", page])
        yield [f"`{command}`", f"`{name}`", usage.cpu, usage.megabytes]


def main() -> None:
    wanted = sys.argv[1:] or ["speed", "explain", "contrast", "map"]
    if "speed" in wanted:
        print_table("With a report", ["Command", "Corpus", "CPU seconds", "MB"], speed())
    if "explain" in wanted and DATA:
        header = ["Corpus", "Without the reasons", "Without other columns", "Seam found"]
        header += ["Sides in order", "Sides named", "Notes of the longest", "CPU seconds"]
        print_table("Explanations", header, explanations())
    if "contrast" in wanted and DATA:
        header = ["Table", "Groups", "Random labels with a finding", "0.75", "1", "1.5"]
        print_table("Contrasts", header, contrasts())
    if "map" in wanted:
        print_table("Clusters", ["Data", "Result"], maps())


if __name__ == "__main__":
    main()
