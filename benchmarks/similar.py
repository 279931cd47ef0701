"""`similar`: how well it ranks, how fast it is beside music21, and what its index misses."""

import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

import musfeat
from benchmarks.measure import DATA, MUSFEAT, cpu_seconds, print_table, run
from benchmarks.variations import SHUFFLES, VARIATIONS, melody_of, score_of
from musfeat.melody.similarity.matches import Match
from musfeat.melody.similarity.melodies import Melodies, encode
from musfeat.melody.similarity.resemblance import Alignment
from musfeat.melody.similarity.search import nearest
from musfeat.melody.viewpoints import viewpoint
from musfeat.piece import Piece
from musfeat.pipeline.similar.inputs import as_melodies
from musfeat.progress import silent

MEASURES = {
    "default": {},
    "`--viewpoint interval`": {"viewpoint": "interval"},
    "`--distance levenshtein --normalise`": {"distance": "levenshtein", "normalise": True},
    "`--distance overlap`": {"distance": "overlap"},
    "`--distance cosine --viewpoint interval`": {"distance": "cosine", "viewpoint": "interval"},
}
PITCH = viewpoint("pitch-class")


def mean_average_precision(matches: Sequence[Match], family: Callable[[str], str]) -> float:
    """Over the queries that have a relative; every other piece must be ranked."""
    ranks = defaultdict(list)
    for match in matches:
        if family(match.query) == family(match.match):
            ranks[match.query].append(match.rank)
    return float(np.mean([np.mean(np.arange(1, len(r) + 1) / np.array(r)) for r in ranks.values()]))


def folder_of(id: str) -> str:
    return id.split("/")[0]


def by_music21(folder: Path) -> tuple[float, float, float]:
    """Its precision, and the seconds to read and to compare."""
    from music21 import converter
    from music21.search import segment

    files = sorted(folder.glob("*/*.mid"))
    start = time.process_time()
    index = {
        file.relative_to(folder).as_posix(): segment.indexScoreParts(
            converter.parse(file, forceSource=True, storePickle=False)
        )
        for file in files
    }
    read = time.process_time()
    scores = segment.scoreSimilarity(index, giveUpdates=False, includeReverse=True)
    compared = time.process_time()
    best: dict[str, Counter[str]] = defaultdict(Counter)
    for one, _, _, _, other, _, _, _, ratio in scores:
        best[one][other] = max(best[one][other], ratio)
    shuffled = Random(0).sample(list(index), len(index))
    matches = [
        Match(one, other, rank, 0, "")
        for one in index
        for rank, other in enumerate(
            sorted((each for each in shuffled if each != one), key=lambda o: -best[one][o]), 1
        )
    ]
    return mean_average_precision(matches, folder_of), read - start, compared - read


def families(folder: Path, named: Iterable[tuple[str, Piece]]) -> Path:
    """A folder for each name that several pieces have."""
    by_name = defaultdict(list)
    for name, piece in named:
        by_name[re.sub(r"\W", "", name.casefold())].append(piece.document)
    for name, documents in by_name.items():
        for n, document in enumerate(documents if name and len(documents) > 1 else []):
            (folder / name).mkdir(parents=True, exist_ok=True)
            (folder / name / f"{n}{document.suffix}").write_bytes(document.data)
    return folder


def chorales() -> Iterator[tuple[str, Piece]]:
    """By their hymn's title, which mostly means its tune."""
    from music21.corpus.chorales import ChoraleListRKBWV

    about = ChoraleListRKBWV().byBWV
    for id, _, piece in musfeat.read_pieces("music21:bach"):
        yield about.get(id.removeprefix("bwv").removesuffix(".mxl"), {}).get("title", ""), piece


def dances() -> Iterator[tuple[str, Piece]]:
    """By title. Some namesakes are different tunes."""
    books = ["music21:ryansMammoth", "music21:airdsAirs", "music21:oneills1850"]
    for _, _, piece in musfeat.read_pieces(books):
        yield re.sub(r"(?i)\bthe\b|\(.*|\[.*|--.*", "", piece.title), piece


def ranking(scratch: Path) -> None:
    corpora = {
        each.__name__: families(scratch / each.__name__, each()) for each in (chorales, dances)
    }
    if DATA:
        corpora = {"`tune-families`": DATA / "tune-families"} | corpora
    settings = {"top": 0, "checkpoint": scratch / "small", "jobs": 1}

    def precisions(options: dict) -> Iterator[float]:
        for folder in corpora.values():
            yield mean_average_precision(musfeat.similar(folder, **options, **settings), folder_of)

    header = ["Mean average precision"]
    header += [f"{name} ({len(list(path.glob('*/*')))})" for name, path in corpora.items()]
    print_table("Ranking", header, ([name, *precisions(each)] for name, each in MEASURES.items()))


def beside_music21(folder: Path, scratch: Path) -> None:
    precision, reading, comparing = by_music21(folder)
    starting = run([sys.executable, "-c", "import music21"]).cpu
    cold = run([*MUSFEAT, "similar", folder, "--top", 0, "-j1", "--checkpoint", scratch]).cpu
    warm = cpu_seconds(lambda: musfeat.similar(folder, top=0, checkpoint=scratch), 3)
    theirs = f"`music21.search.segment` (precision {precision:.2f})"
    rows = [[theirs, starting + reading + comparing, comparing], ["musfeat", cold, warm]]
    print_table("All pairs of `tune-families`", ["CPU s", "Whole first run", "Once read"], rows)


def variations(tunes: int = 100) -> None:
    changes = [*VARIATIONS.values(), *SHUFFLES.values()]
    random, arrays = Random(1), []
    for source in ("music21:essenFolksong/kinder0", "music21:oneills1850", "music21:bach"):
        for _, _, score in islice(musfeat.read_pieces(source), tunes):
            melody = melody_of(score)
            for each in (melody, *(change(melody, random) for change in changes)):
                arrays.append(encode(score_of(each, score), PITCH.name, "top"))
    lines, size = np.arange(len(arrays)), len(changes) + 1
    measure = Alignment(Melodies.decode(arrays, PITCH), True)
    distances = measure.distances(lines // size * size, lines).reshape(-1, size)[:, 1:]
    shuffled = distances[:, len(VARIATIONS) :].min(axis=1)
    rows = [
        [name, float(own.mean()), int((own < shuffled).sum()) if name in VARIATIONS else ""]
        for name, own in zip(VARIATIONS | SHUFFLES, distances.T, strict=True)
    ]
    header = ["Version", "Mean distance", f"Nearer than both shuffles, of {len(distances)}"]
    print_table("Variations", header, rows)


def essen(scratch: Path, sampled: int = 150) -> None:
    command = [*MUSFEAT, "similar", "essen", "-j1", "--checkpoint", scratch / "essen"]
    fragment = ["--query", "K:G D GGAB G2 B dcBA"]
    searches = {
        "First query, with reading": fragment,
        "A typed fragment": fragment,
        "A tune as the query": ["--query", "music21:essenFolksong/erk5.abc#3"],
        "The ten nearest of every tune": [],
    }
    rows = ([name, *run(command + options)[1:]] for name, options in searches.items())
    print_table("Essen's 8,514 tunes", ["Whole command", "CPU s", "Peak MB"], rows)

    _, melodies = as_melodies(["essen"], None, PITCH, "top", checkpoint=scratch / "essen")
    measure, corpus = Alignment(melodies, True), np.arange(len(melodies))
    query = np.sort(np.random.default_rng(0).choice(corpus, sampled, replace=False))
    pruned, full = (
        nearest(measure, query, corpus, 10, silent, exhaustive=e) for e in (False, True)
    )
    found = np.isin(
        full.query * len(corpus) + full.match, pruned.query * len(corpus) + pruned.match
    )
    wanted = {
        "The ten nearest": full.rank <= 10,
        "The nearest": full.rank == 1,
        "Those of the ten within 0.6": full.distance < 0.6,
    }
    rows = ([name, int(each.sum()), float(found[each].mean())] for name, each in wanted.items())
    print_table(f"Recall of the index, for {sampled} tunes", ["Matches", "Number", "Found"], rows)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        if sys.argv[1:] == ["essen"]:
            essen(Path(folder))
        else:
            ranking(Path(folder))
            variations()
            if DATA:
                beside_music21(DATA / "tune-families", Path(folder, "new"))
