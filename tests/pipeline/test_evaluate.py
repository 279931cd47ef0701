"""`evaluate`: on a test table and in folds, and what it refuses."""

import json
import shlex
import shutil

import numpy as np
import pytest

from musfeat.errors import MusfeatError
from musfeat.learning.learners import choice as learners
from musfeat.pipeline.evaluate import evaluate
from musfeat.pipeline.split import split
from musfeat.pipeline.train import train
from musfeat.tables.read import read_table
from musfeat.tables.table import Column
from tests.learning.samples import ORANGE_DATA, blobs, saved
from tests.tunes import dances, write_files


def kinds(result):
    return [warning.kind for warning in result.warnings]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blobs")
    train(saved(folder / "train.tab", *blobs()), folder / "models", learners="knn:k=3,tree")
    return folder / "models"


@pytest.mark.parametrize(("name", "least"), [("iris", 0.9), ("zoo", 0.85), ("titanic", 0.75)])
def test_oranges_own_tables_go_through_all_steps(cli, name, least):
    cli("split", ORANGE_DATA / f"{name}.tab", "--train", "a.tab", "--test", "b.tab")
    assert cli("train", "a.tab", "-o", "models").code == 0
    result = json.loads(cli("evaluate", "b.tab", "--models", "models", "--json").out)
    assert list(result["learners"]) == ["majority", "auto"]
    assert result["learners"]["auto"]["accuracy"] >= least
    assert result["pieces"] == len(read_table("b.tab"))
    assert "trained on" in cli("evaluate", "a.tab", "--models", "models").err


def test_the_text_has_scores_matrix_and_audit(cli, models):
    saved("test.tab", *blobs(20, seed=1))
    out = cli("evaluate", "test.tab", "--models", models / "manifest.json", "--learner", "knn").out
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert "majority 10 of 20 50.0% 29.9 to 70.1% 50.0%" in lines
    assert "knn:k=3 19 of 20 95.0% 76.4 to 99.1% 95.0% p = 0.012" in lines
    assert "jig 10 100.0% 90.0% 94.7% 9 1" in lines
    assert "one column gets 100.0%, more than knn:k=3: x0 is more than 3 → reel" in out
    assert "tree" not in out
    assert "beats the majority learner's 50.0%. It is not clearly better than one column" in out


def test_columns_may_come_in_any_order_but_not_be_absent(tmp_path, models):
    cells, labels = blobs(seed=1)
    columns = [Column(name) for name in ("x2", "x1", "x0")]
    table = saved(tmp_path / "t.tab", cells[:, ::-1], labels, columns)
    assert evaluate(table, models=models).learners["tree"].accuracy > 0.95
    with pytest.raises(MusfeatError, match=r"lacks 1 column .* x2; extract it with --like"):
        evaluate(saved(table, cells[:, :2], labels), models=models)


def test_a_shared_piece_is_refused_by_content_and_not_by_name(tmp_path, models):
    cells, labels = blobs(seed=1)
    assert evaluate(saved(tmp_path / "t.tab", cells, labels), models=models).warnings == []
    cells[7] = blobs()[0][3]
    with pytest.raises(MusfeatError, match=r"shares 1 piece .* such as piece7"):
        evaluate(saved(tmp_path / "t.tab", cells, labels), models=models)


def test_a_part_of_a_foreign_training_table_is_refused(tmp_path):
    lines = (ORANGE_DATA / "iris.tab").read_text().splitlines(keepends=True)
    (tmp_path / "part.tab").write_text("".join(lines[:3] + lines[3::10]))
    train(ORANGE_DATA / "iris.tab", tmp_path / "m", learners="knn")
    with pytest.raises(MusfeatError, match="shares 15 pieces"):
        evaluate(tmp_path / "part.tab", models=tmp_path / "m")


def test_twins_that_an_alternate_split_parts_are_a_warning(tmp_path):
    cells, labels = blobs(apart=3, classes=("a", "a", "b", "b"))
    cells[1] = cells[0]
    halves = tmp_path / "a.tab", tmp_path / "b.tab"
    split(saved(tmp_path / "t.tab", cells, labels), *halves, method="alternate")
    train(halves[0], tmp_path / "m", learners="knn")
    assert kinds(evaluate(halves[1], models=tmp_path / "m")) == ["twins"]


def test_a_class_that_training_lacked_counts_as_errors(tmp_path, models):
    table = saved(tmp_path / "t.tab", *blobs(30, ("jig", "reel", "air"), seed=1))
    result = evaluate(table, models=models)
    assert kinds(result) == ["unseen-class"]
    assert result.learners["tree"].confusion == [[10, 0, 0], [0, 10, 0], [0, 10, 0]]


@pytest.mark.parametrize("family", ["kernels", "patterns"])
def test_pieces_that_features_were_learned_from_are_counted(tmp_path, family):
    about = {"learned_from": "f1,f2,g", "family": family}
    columns = [Column(f"learned.{n}", attributes=about) for n in range(3)]
    prints = [f"f{n}" for n in range(60)]
    table = saved(tmp_path / "t.tab", *blobs(), columns, fingerprint=prints)
    [warning] = evaluate(table, folds=2, learners="knn").warnings
    assert (warning.kind, warning.message[:7]) == ("learned-from", "2 of 60")
    assert family in warning.message


def test_groups_stay_together_unless_ignored(tmp_path):
    cells, labels = blobs(100, columns=10, apart=0)
    table = saved(tmp_path / "t.tab", np.tile(cells, (2, 1)), labels * 2, group=[*range(100)] * 2)
    honest, flattered = (
        evaluate(table, folds=5, learners="knn:k=1", ignore_groups=x) for x in (False, True)
    )
    assert honest.learners["knn:k=1"].accuracy < 0.65 < 0.8 < flattered.learners["knn:k=1"].accuracy
    assert (kinds(honest), kinds(flattered)) == ([], ["twins"])


def test_copies_in_a_table_without_groups_stay_together(tmp_path):
    rows = [f"{x:.4f}\t{y:.4f}\t{label}\n" for (x, y, _), label in zip(*blobs(), strict=True)]
    (tmp_path / "t.tab").write_text("x\ty\tclass\nc\tc\td\n\t\tclass\n" + "".join(rows * 2))
    folds = evaluate(tmp_path / "t.tab", folds=3, learners="majority").predictions.folds
    assert (folds[:60] == folds[60:]).all()


@pytest.mark.parametrize("meta", ["group", "official"])
def test_given_folds_are_kept(tmp_path, meta):
    given = np.arange(60) // 15
    table = saved(tmp_path / "t.tab", *blobs(), **{meta: given})
    how = {"folds": 4} if meta == "group" else {"fold_column": meta}
    evaluate(table, learners="knn", predictions=tmp_path / "p.tab", **how)
    written = read_table(tmp_path / "p.tab")
    names = [column.name for column in written.columns]
    assert names[:4] == ["id", "title", "class", "fold"]
    assert names[-3:] == ["knn", "knn (jig)", "knn (reel)"]
    assert len(set(zip(given, written.numbers[:, 1], strict=True))) == 4
    assert set(written.numbers[:, 1]) == {1, 2, 3, 4}


def test_a_learner_that_fails_in_a_fold_is_not_scored(tmp_path, monkeypatch):
    monkeypatch.setitem(learners.LEARNERS, "knn", lambda data, seed: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        evaluate(saved(tmp_path / "t.tab", *blobs()), folds=2, learners="knn")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["absent.tab"], 1, "absent.tab"),
        (["t.tab", "--models", "."], 1, "not a folder of models"),
        (["t.tab", "--models", ".", "--folds", 3], 2, "leave out"),
        (["t.tab", "--folds", 61], 1, "use --folds 60"),
        (["t.tab", "--fold-column", "grup"], 1, "did you mean group"),
        (["t.tab", "--compare", "theory"], 2, "no feature set or family theory"),
        (["t.tab", "--report", "t.tab"], 2, "end it in .html"),
        (["t.tab", "--predictions", "t.tab"], 2, "also an input"),
        (["t.tab", "--per", "work"], 1, "--meta work=RULE"),
        (["t.tab", "--per", "format"], 1, "the format abc has pieces of several classes"),
        (["t.tab", "--rounds", 2, "--fold-column", "group"], 2, "leave out --rounds"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, code, message):
    saved("t.tab", *blobs())
    outcome = cli("evaluate", *arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (code, "", 1)
    assert message in outcome.err


def test_guessing_does_not_beat_majority_when_each_piece_is_held_out(cli):
    out = cli(
        "evaluate", saved("t.tab", *blobs(30, apart=0)), "--folds", 30, "--learner", "knn"
    ).out
    assert "cannot be told from the majority learner's 50.0%" in out


def test_a_fold_may_leave_one_class_to_train_on(cli):
    assert cli("evaluate", saved("t.tab", *blobs(3))).code == 0


def test_the_map_takes_rows_that_scaling_makes_equal(cli):
    columns = [Column("word:la", attributes={"counts": "word"})]
    table = saved("t.tab", np.arange(1, 41)[:, None], "ab" * 20, columns)
    assert cli("evaluate", table, "--folds", 2, "--report", "r.html").code == 0


def test_the_notation_free_score_is_not_given_to_another_learner(cli):
    columns = [Column("metre", attributes={"notation": "yes"}), Column("a"), Column("b")]
    for seed, name in enumerate(("train.tab", "test.tab")):
        cells, labels = blobs(seed=seed)
        saved(name, cells, labels, columns, encoder=labels)
    cli("train", "train.tab", "-o", "m", "--learner", "tree,knn")
    assert "notation-free columns tree" in cli("evaluate", "test.tab", "--models", "m").out
    out = cli("evaluate", "test.tab", "--models", "m", "--learner", "knn").out
    assert "Warning (confound)" in out and "notation-free columns" not in out


def test_given_folds_keep_their_numbers_and_one_is_too_few(cli):
    numbers = [12 - n // 2 for n in range(24)]
    table = saved("t.tab", *blobs(24), fold=numbers)
    result = evaluate(table, fold_column="fold", learners="majority")
    assert (result.predictions.folds + 1).tolist() == numbers
    assert "format is abc in every row" in cli("evaluate", table, "--fold-column", "format").err


def test_transposed_tunes_in_another_table_are_twins_and_the_verdict_leaves_them_out(cli):
    random = np.random.default_rng(0)
    tunes = ["".join(random.choice(list("CDEFGAB"), 48)) for _ in range(18)]
    for folder, numbers, spell in ("old", range(12), str.upper), ("new", range(6, 18), str.lower):
        texts = {
            f"{n % 2}/{folder}{n}.abc": f"X:1\nL:1/8\nK:C\n{spell(tunes[n])}\n" for n in numbers
        }
        write_files(folder, texts)
    cli("extract", "old", "-o", "a.tab", "--label", "folder", "--features", "interval", "-j1")
    cli("extract", "new", "-o", "b.tab", "--label", "folder", "--like", "a.tab", "-j1")
    train("a.tab", "m")
    result = evaluate("b.tab", models="m")
    assert "twins" in kinds(result)
    assert (result.pieces, result.verdict.pieces, result.verdict.basis) == (12, 6, "new-pieces")


def test_the_listed_commands_repeat_a_run_from_its_sources(cli):
    random = np.random.default_rng(0)
    notes = ["".join(random.choice(list("CDEFGAB"), 16)) for _ in range(12)]
    write_files("my tunes", {f"{n}.abc": f"X:1\nR:{n % 2}\nK:C\n{notes[n]}\n" for n in range(12)})
    options = "--label field:R --features starter --test-size 0.4 --seed 3 -j1 --json"
    first = json.loads(cli("run", "my tunes", "-o", "out", *options.split()).out)
    shutil.rmtree("out")
    *steps, last = (shlex.split(line)[1:] for line in first["provenance"]["command"].splitlines())
    assert [cli(*step).code for step in steps] == [0, 0, 0]
    assert json.loads(cli(*last, "--json").out) == first


def test_the_audit_says_when_the_one_telling_column_is_of_the_edition(cli):
    cli("extract", dances("d"), "-o", "t.tab", "--label", "folder", "--features", "starter", "-j1")
    assert "That column depends on the edition" in cli("evaluate", "t.tab", "--folds", 3).out


def test_run_judges_works_in_several_rounds_and_names_the_gaps_of_a_header_field(cli):
    random = np.random.default_rng(1)
    notes = ["".join(random.choice(list("CDEFGAB"), 16)) for _ in range(12)]
    tunes = {
        f"{n}.abc": f"X:1\nR:{n % 2}\nN:{n % 6}\n{'C:Ann' if n == 0 else '%'}\nK:C\n{notes[n]}\n"
        for n in range(12)
    }
    write_files("tunes", tunes)
    options = "--label field:R --meta work=field:N --features starter --per work --rounds 2 -j1"
    found = json.loads(cli("run", "tunes", "-o", "out", *options.split(), "--json").out)
    assert (found["pieces"], found["rows"], len(found["rounds"]["auto"])) == (6, 12, 2)
    said = cli("predict", "out/models", "out/features.tab", "--per", "composer").err
    assert "no composer for 11 of 12 rows" in said and "--meta composer=RULE" in said
