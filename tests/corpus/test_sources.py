import io
import sys
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from musfeat import read_pieces
from musfeat.corpus import documents
from musfeat.corpus.items import Shard, list_items
from musfeat.corpus.named import named_corpora
from musfeat.corpus.sources import find_sources
from musfeat.errors import MusfeatError
from tests.tunes import dances, tune, write_files


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ids(*sources, **options):
    return [piece.id for piece in read_pieces(sources, **options)]


def test_ids_are_sorted_paths_then_file_order():
    book = "\n".join(tune(n) for n in range(11))
    write_files("c", {"b/x.ABC": tune(1), "a.abc": book, "B.abc": tune(2)})
    assert ids("c") == ["B.abc", *(f"a.abc#{n}" for n in range(1, 12)), "b/x.ABC"]


def test_clutter_and_paperwork_are_not_pieces():
    clutter = (".DS_Store", "._a.abc", "__MACOSX/a.abc", "README.txt", "NOTES.md", "cover.jpg")
    write_files(
        "c", {"a.abc": tune(1), "labels.csv": "file,kind\n"} | dict.fromkeys(clutter, "# x")
    )
    assert ids("c", kind=None) == ["a.abc"]


def test_accents_in_ids_are_composed():
    write_files("c", {unicodedata.normalize("NFD", "Éire.abc"): tune(1)})
    assert ids("c") == ["Éire.abc"]


def test_equal_names_in_two_sources_get_their_source():
    write_files(".", {"one/01.abc": tune(1), "two/01.abc": tune(2)})
    pieces = read_pieces(["one", "two"], label="folder")
    assert [piece[:2] for piece in pieces] == [("one/01.abc", "one"), ("two/01.abc", "two")]


def test_a_file_reached_twice_is_one_piece():
    dances("c", 1)
    assert ids("c", "c/jig", "c/jig/000.abc") == ["jig/000.abc", "reel/000.abc"]


def test_a_link_to_a_parent_folder_ends():
    (dances("c", 1) / "jig" / "up").symlink_to("..")
    assert len(ids("c")) == 2


def test_a_packed_folder_has_the_classes_of_the_folder():
    with zipfile.ZipFile("c.zip", "w") as archive:
        archive.writestr("c/jig/a.abc", tune(1))
        archive.writestr("c\\reel\\b.abc", tune(2))
        archive.writestr("__MACOSX/c/jig/._a.abc", "x")
    assert [piece.label for piece in read_pieces("c.zip", label="folder")] == ["jig", "reel"]


def test_paths_on_standard_input(monkeypatch):
    dances("c", 1)
    listed = b"\xef\xbb\xbfc/reel/000.abc \r\n\r\nc\\jig\\000.abc\r\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(listed)))
    assert ids("-") == ["jig/000.abc", "reel/000.abc"]


def test_files_past_the_size_limit_are_refused_unread(monkeypatch):
    monkeypatch.setattr(documents, "MAX_FILE_BYTES", 1 << 20)
    write_files("c", {"big.abc": b" " * (2 << 20)})
    with zipfile.ZipFile("c.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("c/big.abc")
    for source in ("c", "c.zip"):
        with pytest.raises(MusfeatError, match=r"big\.abc: larger than 1 MB"):
            ids(source)


def test_mixed_kinds_get_a_choice():
    write_files("c", {"a.abc": tune(1), "b.txt": "la la la"})
    with pytest.raises(MusfeatError, match="--kind score or --kind lyrics"):
        ids("c", kind=None)
    assert ids("c", kind="lyrics") == ["b.txt"]


@pytest.mark.parametrize("count", [2, 3, 16])
def test_shards_divide_a_corpus_evenly(count):
    write_files("c", {"book.abc": "\n".join(tune(n) for n in range(600))} | {"x.abc": tune(0)})
    sources = find_sources(["c"])
    shares = [[item.id for item in list_items(sources, Shard(n, count))] for n in range(count)]
    assert Counter(id for share in shares for id in share) == Counter(ids("c"))
    assert all(0.5 < len(share) * count / 600 < 1.5 for share in shares)


@pytest.mark.parametrize("name", named_corpora())
def test_every_packaged_corpus_has_files_and_credit(name):
    (source,) = find_sources([name])
    assert source.files and source.corpus.description and source.corpus.citation
    assert source.corpus.licence


def test_a_corpus_of_ones_own():
    write_files(
        "data", {f"{n}.abc": tune(n, kind=k) for n, k in enumerate(["NO", "6:8", "air", "x"])}
    )
    entry = (
        "mine:\r\n  Source: data\r\n  exclude: 3*\r\n  label: field:R\r\n  classes: [no, jig]\r\n"
    )
    write_files(".", {"corpora.yaml": f"\ufeff{entry}  labels:\r\n    jig: 6:8\r\n    no:\r\n"})
    assert [piece[:2] for piece in read_pieces("mine")] == [("0.abc", "no"), ("1.abc", "jig")]


def test_a_folder_of_results_does_not_hide_the_corpus_of_its_name():
    write_files("jigs", {"features.tab": ""})
    assert find_sources(["jigs"])[0].corpus
    write_files("jigs", {"mine.abc": tune(1)})
    assert ids("jigs") == ["mine.abc"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mine:\n  source: x\n  lable: folder\n", "no key lable; did you mean label"),
        ("mine:\n  label: folder\n", "has no source"),
        ("mine:\n  source: x\n  first: many\n", "Expected int.*first"),
        ("mine:\n  source: x\nmine:\n  source: y\n", "line 3: mine is there twice"),
        ("mine:\n  source: [x\n", "line 3"),
        ("mine: x\n", "indented"),
    ],
)
def test_mistakes_in_corpora_yaml(text, message):
    write_files(".", {"corpora.yaml": text})
    with pytest.raises(MusfeatError, match=message):
        named_corpora()


def test_a_bundled_name_that_fits_several_works_is_refused():
    assert find_sources(["music21:bach/bwv66"])[0].files[0].name == "bwv66.6.mxl"
    with pytest.raises(MusfeatError, match=r"fits \d+ works: bwv244\."):
        find_sources(["music21:bach/bwv244"])


def test_a_pattern_takes_a_folder_and_a_misspelt_class_is_reported(caplog):
    write_files("c", {"jig/a.abc": tune(1), "jig/drafts/b.abc": tune(2), "reel/c.abc": tune(3)})
    entry = "mine:\n source: c\n exclude: jig/drafts/\n label: folder\n classes: [jig, reels]\n"
    write_files(".", {"corpora.yaml": entry})
    assert ids("mine") == ["jig/a.abc"]
    assert "no piece of the class reels" in caplog.text


def test_folders_deeper_than_the_recursion_limit():
    folder = Path("deep")
    for _ in range(1200):
        folder.mkdir()
        folder /= "d"
    folder.with_name("a.abc").write_text(tune(1))
    try:
        assert len(ids("deep")) == 1
    finally:
        # pytest's own cleaning is recursive.
        folder.with_name("a.abc").unlink()
        for above in folder.parents[:-1]:
            above.rmdir()
