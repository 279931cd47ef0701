"""`explain MODELS SOURCE...`: faithful reasons, the nearest pieces, and the seam of a splice."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

import musfeat
from musfeat.learning.explain.results import PieceExplanation, Reason
from musfeat.pipeline.explain import glossary
from tests.learning.samples import blobs, saved
from tests.sounds import encoded, tone
from tests.tunes import write_files


def bars(seed, count, leaping):
    """A melody that moves by steps, or by leaps."""
    chance, place, notes = random.Random(seed), 5, []
    for _ in range(8 * count):
        moves = (-4, -3, -2, 2, 3, 4) if leaping else (-1, -1, 1, 1, 0, 2)
        place = chance.choice([place + move for move in moves if 0 <= place + move < 11])
        notes.append("DEFGABcdefg"[place])
    return "".join("".join(notes[n : n + 8]) + "|" for n in range(0, len(notes), 8))


def abc(body):
    return f"X:1\nT:<Air>\nM:4/4\nL:1/8\nK:D\n{body}\n"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    tunes = {
        f"{('steps', 'leaps')[n % 2]}/{n}.abc": abc(bars(n, 16 + n % 5 * 8, n % 2))
        for n in range(30)
    }
    write_files(folder / "tunes", tunes)
    musfeat.extract(folder / "tunes", folder / "t.parquet", label="folder", jobs=1)
    musfeat.train(folder / "t.parquet", folder / "models")
    return folder / "models"


def test_the_seam_of_a_splice_is_found_and_drawn(cli, models):
    Path("new.abc").write_text(abc(bars(100, 36, False) + bars(101, 24, True)))
    [found] = json.loads(cli("explain", models, "new.abc", "--json", "--report", "w.html").out)
    assert [passage["leans"] for passage in found["passages"]] == ["steps", "leaps"]
    first, second = found["passages"]
    assert (first["start"], second["end"]) == (1, 60) and abs(second["start"] - 37) <= 3
    page = Path("w.html").read_text()
    assert 'class="timeline"' in page and "&lt;Air&gt;" in page and "<Air>" not in page


def test_the_answer_is_that_of_predict_and_a_training_piece_is_its_own_nearest(cli, models):
    source = models.parent / "tunes/leaps/7.abc"
    [said], [found] = musfeat.predict(models, source), musfeat.explain(models, source)
    assert (found.predicted, found.probabilities) == (said.predicted, said.probabilities)
    assert found.nearest[0].id == "leaps/7.abc" and found.nearest[0].distance < 0.01
    assert {passage.leans for passage in found.passages} == {"leaps"}
    assert "For leaps" in cli("explain", models, source).out


def test_hiding_the_reasons_moves_the_answer_far_more_than_hiding_other_columns(cli):
    cells, labels = blobs(120, columns=900, apart=0)
    cells[1::2, 100:108] += 1.5
    musfeat.train(saved("t.parquet", cells[:100], labels[:100]), "m")
    found = musfeat.explain("m", saved("new.parquet", cells[100:], labels[100:]), top=5)

    def confidence(hidden):
        changed = cells[100:].copy()
        for row, columns in zip(changed, hidden, strict=True):
            row[columns] = np.nan
        answers = musfeat.predict("m", saved("h.parquet", changed, labels[100:]), always=True)
        shares = np.array([a.probabilities[f.answer] for a, f in zip(answers, found, strict=True)])
        return np.log(shares / (1 - shares)).mean()

    named = [[int(r.column[1:]) for r in each.reasons if r.weight > 0] for each in found]
    whole, others = confidence([[]] * 20), np.random.default_rng(0).integers(900, size=(20, 5))
    assert whole - confidence(named) > 10 * abs(whole - confidence(others))
    assert np.isin(np.concatenate(named), range(100, 108)).mean() > 0.3


@pytest.mark.parametrize("learner", ["tree", "knn", "logistic"])
def test_the_reason_of_any_learner_is_the_column_that_tells(cli, learner):
    musfeat.train(saved("t.tab", *blobs(apart=10)), "m", learners=[learner])
    for found in musfeat.explain("m", saved("new.tab", *blobs(4, apart=10, seed=1))):
        first = found.reasons[0]
        assert first.column == "x0" and first.weight > 0 and not found.passages
        assert first.usual == pytest.approx({"jig": 0, "reel": 10}, abs=0.6)


def test_a_text_is_divided_by_lines(cli):
    chance = random.Random(0)

    def text(stem, lines):
        words = [f"{stem}{letter}" for letter in "abcdefghijklmnopqrst"] + ["and", "the"]
        return "".join(" ".join(chance.choices(words, k=6)) + "\n" for _ in range(lines))

    write_files("texts", {f"{s}/{n}.txt": text(s, 12) for s in ("sea", "war") for n in range(8)})
    write_files(".", {"new.txt": text("war", 12) + text("sea", 8)})
    musfeat.extract("texts", "t.tab", label="folder", jobs=1)
    musfeat.train("t.tab", "m")
    [found] = musfeat.explain("m", "new.txt", report="w.html", jobs=1)
    assert [(p.unit, p.leans) for p in found.passages] == [("lines", "war"), ("lines", "sea")]
    assert abs(found.passages[0].end - 12) <= 1 and 'class="verse"' in Path("w.html").read_text()


def test_a_recording_is_divided_by_seconds_and_a_number_is_explained(cli):
    pitches = np.geomspace(200, 900, 14).round()
    write_files("sound", {f"{hz:.0f}.wav": encoded(tone(hz), ".wav") for hz in pitches})
    write_files(".", {"new.wav": encoded(np.concatenate([tone(250), tone(700)]), ".wav")})
    musfeat.extract("sound", "t.tab", target=r"name:(\d+)", features="spectral", jobs=1)
    musfeat.train("t.tab", "m")
    [found] = musfeat.explain("m", "new.wav", report="w.html", jobs=1)
    first, last = found.passages[0], found.passages[-1]
    assert (first.unit, first.leans, last.leans) == ("seconds", "lower", "higher")
    assert found.reasons and 'class="timeline"' in Path("w.html").read_text()


def test_an_unreadable_file_gets_its_reason_and_no_explanation(cli, models):
    write_files("new", {"bad.musicxml": "<score", "good.abc": abc(bars(5, 8, True))})
    bad, good = musfeat.explain(models, "new", jobs=1)
    assert bad.status != "ok" and not bad.reasons and good.reasons


def test_new_only_picks_the_doubtful_pieces_out_of_a_folder(cli, models):
    known = (models.parent / "tunes/leaps/7.abc").read_text()
    write_files("all", {"7.abc": known, "copy.abc": known, "new.abc": abc(bars(99, 16, True))})
    for command in "predict", "explain":
        found = json.loads(cli(command, models, "all", "--new-only", "--json", "-j1").out)
        assert [piece["id"] for piece in found] == ["copy.abc", "new.abc"]
    assert "only training pieces" in cli("predict", models, "all/7.abc", "--new-only").err


def test_an_answer_that_rests_on_the_edition_says_so_and_shows_itself_in_a_notebook():
    def shown(*editions):
        reasons = [Reason("<x>", 1, 2, {}, [], edition, "<x> is 2") for edition in editions]
        found = PieceExplanation("a", "", "ok", 18, "", 18, reasons=reasons, interval=(10, 26))
        return found._repr_html_()

    assert "notation-free" in shown(True, True) and "notation-free" not in shown(True, False)
    assert glossary().dependence("mfcc.std_3") == "depends on the bandwidth"
    assert "10 to 26" in shown(True) and "&lt;x&gt; is 2" in shown(True)


def test_a_discrete_reason_says_how_often_each_class_has_the_value(tmp_path):
    rows = ["red\ta"] * 9 + ["blue\ta"] + ["red\tb"] * 2 + ["blue\tb"] * 8
    path = tmp_path / "t.tab"
    path.write_text("\n".join(["colour\tkind", "red blue\ta b", "\tclass", *rows, ""]))
    musfeat.train(path, tmp_path / "m", learners="naive-bayes")
    [reason] = musfeat.explain(tmp_path / "m", path)[0].reasons
    assert reason.words == "colour is red (how often: 90% for a, 20% for b)"
    found = musfeat.contrast(path)
    assert f"{found.columns[0].interval[0]:.5g} to " in found._repr_html_()


def test_the_nearest_text_is_explained_by_the_words_that_it_shares(cli):
    words = {"sea": "wave ship salt gull tide mast", "war": "drum gun flag march foe sword"}
    texts = {
        f"{name}/{n}.txt": " ".join(random.Random(n).choices(own.split(), k=12))
        for name, own in words.items()
        for n in range(4)
    }
    write_files("texts", texts)
    cli("extract", "texts", "-o", "t.tab", "--label", "folder", "--features", "word", "-j1")
    cli("train", "t.tab", "-o", "m", "--learner", "cosine-nn")
    Path("new.txt").write_text("wave ship salt gull tide mast drum")
    [found] = musfeat.explain("m", "new.txt", jobs=1)
    pro = [reason.column.removeprefix("word:") for reason in found.reasons if reason.weight > 0]
    assert found.predicted == "sea" and pro and set(pro) <= set(words["sea"].split())
