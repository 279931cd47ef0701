"""What the harmonic analysis adds to classification, in the folds of `benchmarks.accuracy`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import available, extracted
from benchmarks.measure import print_table
from musfeat.pipeline.datasets import load
from musfeat.pipeline.evaluate import evaluate

TASKS = ["ryan-types", "lieder", "piano-composers"]
ANALYSED = ("harmony", "implied_harmony", "phrasing", "texture_ngrams")


def row(name: str, folder: Path) -> list[object]:
    table = extracted(name, folder, jobs=1)
    families = {column.attributes.get("family", "") for column in load(table).columns} - {""}
    sets = ["+".join(sorted(own)) for own in (families - {*ANALYSED}, families & {*ANALYSED})]
    result = evaluate(table, learners="auto", compare=sets, jobs=1)
    scores = [result.learners["auto"], *(result.audit.feature_sets[each] for each in sets)]
    return [name, result.pieces, *(f"{each.accuracy:.1%}" for each in scores)]


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        print_table(
            "Accuracy of `auto` in ten folds",
            ["Task", "Pieces", "All default columns", "Without these families", "These alone"],
            (row(name, Path(temporary)) for name in available(TASKS)),
        )
