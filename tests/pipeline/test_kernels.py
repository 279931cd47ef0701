"""The kernel commands, and kernel columns through extract, evaluate and predict."""

import json
import shutil
from pathlib import Path

import mido
import numpy as np
import pytest

import musfeat
from musfeat.kernels.bank import Bank
from musfeat.kernels.pooling import POOLS
from musfeat.kernels.synthesis import rebuild
from musfeat.pipeline.kernels import learn as kernels_learn

STORED = Path(__file__).parents[1] / "stored" / "kernels-1.npz"
LETTERS = "CDEFGABcdefgab"


def tune(seed, leap):
    """Figures of four notes: scale runs for a leap of 1, broken chords for 2."""
    starts = np.random.default_rng(seed).integers(0, 7, 24)
    figures = ["".join(LETTERS[start + n * leap] for n in range(4)) for start in starts]
    return f"X:1\nM:2/4\nL:1/8\nK:C\n{'|'.join(figures)}|c4|]\n"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for name, leap in (("runs", 1), ("chords", 2)):
        (folder / name).mkdir()
        for n in range(8):
            (folder / name / f"{n}.abc").write_text(tune(10 * leap + n, leap))
    return folder


@pytest.fixture(scope="module")
def bank(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("bank") / "kernels.npz"
    musfeat.learn_kernels(corpus, path, count=16, length=1.5)
    return path


def extract(cli, corpus, table, kernels):
    arguments = ("--label", "folder", "--features", f"kernels:{kernels}", "-j", 1)
    assert cli("extract", corpus, "-o", table, *arguments).code == 0


def notes_of(path):
    (named,) = musfeat.read_pieces(path)
    return named.piece.notes


def test_the_stored_format_opens_without_pickle():
    with np.load(STORED, allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays.files)
    stored = Bank.load(STORED)
    assert (stored.settings.resolution, len(stored.kernels), len(stored.pieces)) == (12, 8, 16)
    assert stored.kernels[1].step.tolist() == [0, 6, 12, 18]


@pytest.mark.parametrize("method", ["sparse", "kmeans", "random"])
def test_a_seed_gives_the_same_bytes(cli, corpus, method):
    for name in ("a.npz", "b.npz"):
        done = cli(
            "kernels", "learn", corpus / "runs", "-o", name, "--method", method, "--count", 8
        )
        assert done.code == 0
    assert Path("a.npz").read_bytes() == Path("b.npz").read_bytes()


def test_a_sample_records_only_the_pieces_in_it(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(kernels_learn, "PASSAGES", 3)
    assert len(musfeat.learn_kernels(corpus / "runs", tmp_path / "k.npz").pieces) == 3


def test_evaluate_says_when_test_pieces_were_learned_from(cli, corpus, bank):
    def warnings(kernels):
        extract(cli, corpus, "all.tab", kernels)
        cli(
            "split",
            "all.tab",
            "--train",
            "train.tab",
            "--test",
            "test.tab",
            "--method",
            "alternate",
        )
        cli("train", "train.tab", "-o", "models", "--learner", "knn")
        result = json.loads(cli("evaluate", "test.tab", "--models", "models", "--json").out)
        assert result["learners"]["knn"]["accuracy"] == 1
        return [each["message"] for each in result["warnings"] if each["kind"] == "learned-from"]

    (warning,) = warnings(bank)
    assert warning.startswith("8 of 8 test pieces")
    cli("kernels", "learn", corpus, "--only", "train.tab", "-o", "clean.npz", "--count", 16)
    assert list(Bank.load("clean.npz").pieces) == musfeat.read_table("train.tab").texts["id"]
    assert not warnings("clean.npz")


def test_like_and_predict_need_neither_the_folder_nor_the_file(cli, corpus, bank, monkeypatch):
    shutil.copy(bank, "kernels.npz")
    extract(cli, corpus, "all.tab", "kernels.npz")
    cli("train", "all.tab", "-o", "models", "--learner", "knn")
    Path("kernels.npz").unlink()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    like = ("extract", corpus, "--like", "../all.tab", "--label", "folder", "-j", 1, "-o")
    assert cli(*like, "again.tab").code == 0
    again, first = (Path(name).read_text().splitlines() for name in ("again.tab", "../all.tab"))
    assert again[:2] + again[3:] == first[:2] + first[3:]  # the third row records the command
    table = musfeat.read_table("again.tab")
    assert table.numbers.shape[1] == len(POOLS) * len(Bank.load(bank).kernels) + 1
    assert sum("learned_from" in column.attributes for column in table.columns) == 2
    Path("new.abc").write_text(tune(99, 2))
    assert musfeat.predict("../models", "new.abc", jobs=1)[0].predicted == "chords"
    assert cli(*like, "other.tab", "--features", f"kernels:{STORED}").code == 1


def test_show_names_and_draws_each_kernel(cli, bank):
    done = cli("kernels", "show", bank, "-o", "sheet.png")
    rows = [line.split("\t") for line in done.out.splitlines()[1:]]
    assert len(rows) == len(Bank.load(bank).kernels)
    assert {"scale run up", "broken chord up: dominant seventh"} <= {row[1] for row in rows}
    assert all(row[2] and abs(float(row[3])) > 0.5 for row in rows[1:5])
    assert Path("sheet.png").read_bytes().startswith(b"\x89PNG")


def test_show_says_when_pieces_are_too_few_to_correlate(cli, bank, corpus):
    done = cli("kernels", "show", bank, corpus / "runs", "--top", 1)
    assert done.out.splitlines()[1:] == ["0\tsingle note\t\t\t(0, 0)"]
    assert "correlations need 10" in done.err


def test_the_rebuilt_file_has_the_notes_that_were_counted(cli, bank, corpus):
    done = cli("kernels", "generate", bank, corpus, "--piece", "runs/3.abc", "-o", "again.mid")
    assert done.out.startswith("97 of 97 notes recovered (100.0%) from 2")
    original, rebuilt = notes_of(corpus / "runs" / "3.abc"), notes_of("again.mid")
    assert rebuilt.onset.tolist() == original.onset.tolist()
    assert rebuilt.pitch.tolist() == original.pitch.tolist()


def test_a_phrase_is_seeded_new_and_in_the_style(cli, bank, corpus):
    for name, seed in (("a.mid", 1), ("b.mid", 1), ("c.mid", 2)):
        cli("kernels", "generate", bank, corpus / "runs", "-o", name, "--seed", seed, "--bars", 8)
    assert Path("a.mid").read_bytes() == Path("b.mid").read_bytes() != Path("c.mid").read_bytes()
    assert mido.MidiFile("a.mid").tracks[0][0].numerator == 2
    notes = notes_of("a.mid")
    assert 14 <= notes.onset[-1] < 16
    assert np.mean(abs(np.diff(notes.pitch)) <= 2) > 0.6
    pieces = [named.piece.notes.pitch.tobytes() for named in musfeat.read_pieces(corpus)]
    assert not any(notes.pitch[:20].tobytes() in piece for piece in pieces)


def test_a_source_is_not_overwritten(cli, bank, corpus):
    cli("kernels", "generate", bank, corpus, "-o", "piece.mid")
    before = Path("piece.mid").read_bytes()
    assert cli("kernels", "generate", bank, "piece.mid", "--rebuild", "-o", "piece.mid").code == 2
    assert Path("piece.mid").read_bytes() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"musfeat_kernels": 2}, "kernel format 2"),
        ({"weight": np.full((8, 4), np.nan)}, "not a kernel file"),
        ({"step": np.full((8, 4), 30_000)}, "not a kernel file"),
        ({"ids": np.array([{}], object)}, "not a kernel file"),
        ({"settings": '{"resolution": 0}'}, "not a kernel file"),
    ],
)
def test_a_changed_file_is_refused(cli, change, message):
    with np.load(STORED) as arrays:
        np.savez("changed.npz", **{**arrays, **change})
    done = cli("kernels", "show", "changed.npz")
    assert done.code == 1
    assert message in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--count", 1), "--count 1: Expected int >= 2"),
        (("--length", 40), "over 96 steps"),
        (("-o", "features.tab"), "must end in .npz"),
        (("--only", "plain.csv"), "plain.csv has no fingerprints"),
    ],
)
def test_wrong_options(cli, corpus, arguments, message):
    Path("plain.csv").write_text("a,b\n1,2\n")
    done = cli("kernels", "learn", corpus, "-o", "k.npz", *arguments)
    assert done.code and message in done.err


def test_real_sonatas_are_rebuilt_from_far_fewer_activations(data, tmp_path):
    folder = data / "piano-composers"
    learned = musfeat.learn_kernels(sorted(folder.glob("haydn/*"))[:8], tmp_path / "k.npz")
    notes = notes_of(min(folder.glob("mozart/*")))
    _, rebuilt = rebuild(notes, learned.kernels, learned.settings.grid)
    assert rebuilt.share > 0.9
    assert rebuilt.activations < 0.6 * rebuilt.notes
    assert rebuilt.added < 0.05 * rebuilt.notes
