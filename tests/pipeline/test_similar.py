"""`musfeat similar` as a user runs it."""

import csv
import shutil

import numpy as np
import pytest

import musfeat
from musfeat.pipeline.similar.query import query_pieces
from tests.melody.similarity.lines import walk
from tests.tunes import tune, write_files

THEME = "C E G c|A F D B,|C G, C E|"
MOVED = "G B d g|e c A ^F|G D G B|"


def piece(title, body):
    return f"X:1\nT:{title}\nM:4/4\nL:1/4\nK:C\n{body}\n"


FILES = {
    "a.abc": piece("=Lender", f"c4|c4|{THEME}_e4|_e4|"),
    "b.abc": piece("Borrower", f"V:1\n{'b4|' * 8}\nV:2\nF,4|^F,4|F,4|^F,4|{MOVED}F4|"),
    "book.abc": "\n".join(tune(seed) for seed in range(3)),
    "c.abc": tune(1),
    "rests.abc": piece("Silence", "z4|"),
    "Été Ω.abc": tune(9),
}


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("similar"), {f"t/{n}": t for n, t in FILES.items()})


@pytest.fixture
def similar(cli, shared):
    def run(*arguments):
        return cli("similar", shared / "t", "--checkpoint", shared / "kept", "-j1", *arguments)

    return run


def rows(outcome):
    assert outcome.code == 0, outcome.err
    return list(csv.DictReader(outcome.out.splitlines(), delimiter="\t"))


def test_each_piece_against_the_others(similar):
    outcome = similar("--top", 2)
    assert outcome.out.startswith("query\tmatch\trank\tdistance\t")
    assert "rests.abc" in outcome.err and len(rows(outcome)) == 14
    assert "c.abc\tbook.abc#2\t1\t0\tTune 1\n" in outcome.out
    assert all(row["query"] != row["match"] for row in rows(outcome))


@pytest.mark.parametrize("options", ["", "--line parts --passages", "--distance levenshtein"])
def test_a_piece_named_by_its_id_is_not_its_own_match(similar, options):
    found = rows(similar("--query", "book.abc#2", "--top", 0, *options.split()))
    matches = list(dict.fromkeys(row["match"] for row in found))
    assert matches[0] == "c.abc" and len(matches) == 6 and "book.abc#2" not in matches


def test_a_query_is_a_file_or_a_piece_of_one(similar, shared):
    for query in (shared / "t/c.abc", f"{shared}/t/book.abc#2"):
        found = rows(similar("--query", query, "--top", 0))
        assert [row["match"] for row in found[:2]] == ["book.abc#2", "c.abc"] and len(found) == 7


def test_a_typed_fragment_is_placed(similar):
    (row,) = rows(similar("--query", "K:D dBG EC", "--top", 1))
    expected = {"match": "a.abc", "distance": "0", "title": " =Lender", "transposition": "-2"}
    assert row.items() >= expected.items()
    assert (row["match_bar"], row["match_beat"], row["match_notes"]) == (
        "3",
        "4",
        "C5 | A4 F4 D4 B3",
    )


def test_a_borrowing_in_an_inner_part_is_shown_with_its_bars(similar):
    found = rows(similar("--query", "a.abc", "--line", "parts", "--passages"))
    (row,) = (row for row in found if row["match"] == "b.abc")
    names = ("query_bar", "query_last_bar", "match_part", "match_bar", "match_last_bar")
    assert [row[name] for name in (*names, "transposition")] == ["3", "5", "2", "5", "7", "7"]


@pytest.mark.parametrize("viewpoint", [None, "interval"])
def test_passages_in_another_order_are_all_found(tmp_path, viewpoint):
    one, other = "C E G c A F D B, C G, _E ^F|", "g ^c d _B ^G A e _e B c' f a|"
    files = {
        "a.abc": piece("", f"{one} {other}"),
        "b.abc": piece("", f"{other} {walk(1, 9)} {one}"),
    }
    folder = write_files(tmp_path / "t", files)
    (match, _) = musfeat.similar(
        folder, viewpoint=viewpoint, passages=True, checkpoint=tmp_path / "kept", jobs=1
    )
    assert [len(p.query.notes.replace("|", "").split()) for p in match.passages] == [12, 12]
    assert all(p.query.notes.split()[:2] == p.match.notes.split()[:2] for p in match.passages)


@pytest.mark.parametrize("options", [(), ("--distance", "levenshtein", "--costs", "0.5,2,1")])
def test_orange_opens_the_matrix(similar, options):
    from Orange.misc import DistMatrix

    found = rows(similar("--matrix", "m.dst", "--top", 0, *options))
    matrix = DistMatrix.from_file("m.dst")
    ids = list(matrix.get_labels(matrix.row_items))
    assert ids[-1] == "Été Ω.abc" and not matrix.diagonal().any()
    assert [matrix[ids.index(row["query"]), ids.index(row["match"])] for row in found] == [
        float(row["distance"]) for row in found
    ]


@pytest.mark.parametrize("distance", ["overlap", "emd", "cosine --viewpoint interval"])
def test_other_distances_find_the_twin(similar, distance):
    found = rows(similar("--distance", *distance.split(), "--query", "c.abc", "--top", 2))
    assert [row["distance"] == "0" for row in found] == [True, False]


def test_features_of_music(similar, shared):
    found = rows(
        similar("--distance", "cosine", "--features", "interval", "--query", shared / "t/c.abc")
    )
    assert [(row["match"], row["distance"]) for row in found[:2]] == [
        ("book.abc#2", "0"),
        ("c.abc", "0"),
    ]


def test_features_of_any_table(cli):
    write_files(".", {"t.tab": "id\tx\ty\nstring\tc\tc\nmeta\t\t\na\t0\t0\nb\t3\t4\nc\t?\t20\n"})
    found = rows(
        cli("similar", "t.tab", "--distance", "euclidean", "--no-normalise", "--query", "a")
    )
    assert [float(row["distance"]) for row in found] == pytest.approx([5, np.hypot(1.5, 20)], 1e-5)


def test_a_changed_file_is_read_again_and_the_cache_may_be_unwritable(cli, shared, monkeypatch):
    shutil.copytree(shared / "t", "t")
    assert "c.abc\tbook.abc#2\t1\t0\t" in cli("similar", "t", "--checkpoint", "kept", "-j1").out
    write_files(".", {"t/c.abc": tune(2)})
    assert "c.abc\tbook.abc#3\t1\t0\t" in cli("similar", "t", "--checkpoint", "kept", "-j1").out
    monkeypatch.setattr(
        "musfeat.extraction.arrays.user_cache_path", lambda name: shared / "t/a.abc/x"
    )
    outcome = cli("similar", "t", "-j1")
    assert rows(outcome) and "name a --checkpoint" in outcome.err


@pytest.mark.parametrize(
    "typed",
    [
        "K:D dfa",
        "K: D major dfa",
        "M:6/8 L:1/8 K:Bm dfa|",
        "[K:D]dfa",
        "d^fa",
        "X:1\\nT:A b\\nK:D\\ndfa",
        "L:1/4\r\nK:D\r\ndfa\r\n",
        "d/.^f.a",
    ],
)
def test_fragments_as_people_type_them(typed):
    ((_, score),) = query_pieces(typed)
    assert score.notes.pitch.tolist() == [74, 78, 81]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("--query tune.mid", 1, "tune.mid is no file"),
        ("--query melody", 1, "no ABC fragment"),
        ("--query CD", 1, "fewer than 3 notes"),
        ("--query CDEF --viewpoint beats", 1, "no time signature"),
        ("--distance cosinus", 2, "did you mean cosine"),
        ("--viewpoint intervall", 2, "did you mean interval"),
        ("--costs 1,1,2", 2, "--distance levenshtein"),
        ("--distance levenshtein --costs 1,0,1", 2, "three numbers"),
        ("--matrix m.csv", 2, ".dst"),
        ("--matrix m.dst --query CDE", 2, "leave out --query"),
        ("--anywhere", 2, "needs a --query"),
        ("--top -1", 2, "negative"),
    ],
)
def test_mistakes_get_one_line(similar, arguments, code, message):
    outcome = similar(*arguments.split())
    assert (outcome.code, outcome.out) == (code, "") and message in outcome.err.splitlines()[-1]


def test_tune_families(data, tmp_path):
    from benchmarks.similar import mean_average_precision

    matches = musfeat.similar(data / "tune-families", top=0, checkpoint=tmp_path, jobs=1)
    assert mean_average_precision(matches, lambda id: id.split("/")[0]) >= 0.9


def test_a_tune_with_repeat_signs_is_its_written_out_copy_once_they_are_played(cli):
    files = {"signs.abc": piece("A", f"|:{THEME}:|"), "long.abc": piece("B", THEME * 2)}
    write_files("pair", files)
    options = {"checkpoint": "kept", "jobs": 1, "anywhere": False}
    assert musfeat.similar("pair", **options)[0].distance > 0.1
    for query in None, "pair/signs.abc":
        found = musfeat.similar("pair", query, repeats="played", **options)
        assert [match.distance for match in found] == pytest.approx([0, 0], abs=1e-5)
    assert cli("similar", "pair", "--repeats", "played", "--checkpoint", "kept").code == 0
