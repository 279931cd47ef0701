"""What a notebook's user passes and gets: streams, scores, mappings and DataFrames."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import musfeat
from musfeat.tables.write import table_writer
from tests.tunes import dances, tune

QUICK = {"features": "starter,interval", "jobs": 1}


@pytest.fixture(scope="module")
def tunes(tmp_path_factory):
    return dances(tmp_path_factory.mktemp("notebook") / "tunes", each=8)


@pytest.fixture(scope="module")
def frame(tunes):
    return musfeat.extract_frame(tunes, label="folder", group="name:\\d+", **QUICK)


@pytest.fixture(scope="module")
def stored(tunes):
    path = tunes.with_name("f.tab")
    musfeat.extract(tunes, path, label="folder", group="name:\\d+", **QUICK)
    return path


def assert_same(table, other):
    assert {c.name: c for c in table.columns} == {c.name: c for c in other.columns}
    pd.testing.assert_frame_equal(table.to_frame(), other.to_frame(), check_like=True)


def test_a_frame_an_orange_table_and_a_file_are_one_table(frame, stored):
    import Orange.data

    table = musfeat.read_table(stored)
    assert frame["sharps"].tolist() == [1] * 8 + [2] * 8 and frame["class"][0] == "jig"
    assert_same(musfeat.as_table(frame), table)
    assert_same(musfeat.as_table(frame.set_index("id")), table)
    assert_same(musfeat.as_table(pickle.loads(pickle.dumps(frame))), table)
    assert_same(musfeat.as_table(Orange.data.Table(str(stored))), table)
    assert pd.DataFrame(table).shape == frame.shape


def test_roles_outlive_filtering_merging_and_a_trip_through_csv(frame, tmp_path):
    years = pd.DataFrame({"id": frame["id"], "year": range(1700, 1716)})
    merged = frame[frame["group"] != "000"].merge(years, on="id")
    columns = {column.name: column for column in musfeat.as_table(merged).columns}
    assert "recipe" in columns["id"].attributes and columns["year"].role == "meta"
    assert musfeat.as_table(merged, target="year").columns[-1].role == "class"
    assert musfeat.as_table(merged, features="year").columns[-1].role == "feature"
    merged.to_csv(tmp_path / "f.csv")
    again = {c.name: c for c in musfeat.as_table(pd.read_csv(tmp_path / "f.csv")).columns}
    assert again["interval:+2"] == columns["interval:+2"] and again["group"].role == "meta"
    assert again["Unnamed: 0"].role == "meta" and again["class"].values == ("jig", "reel")


def test_every_step_takes_a_frame(frame, stored, tunes, tmp_path):
    options = {"learners": "knn", "folds": 2}
    result = musfeat.evaluate(frame, **options)
    assert result.learners == musfeat.evaluate(stored, **options).learners
    assert pd.DataFrame(result)["learner"].tolist() == ["majority", "knn"]
    assert "16 pieces in 2 classes" in result._repr_html_()
    each = result.predictions.to_frame()
    assert (each["knn"] == each["class"]).sum() == result.learners["knn"].correct
    train, test = musfeat.split_frame(frame)
    assert len(train) + len(test) == 16 and set(train["group"]).isdisjoint(test["group"])
    assert sum(musfeat.split(frame, tmp_path / "a.tab", tmp_path / "b.tab")) == 16
    musfeat.train(frame[2:], models := tmp_path / "models", learners="knn")
    answers = musfeat.predict(models, frame[:2]).to_frame()
    (of_file,) = musfeat.predict(models, tunes / "jig/001.abc", jobs=1)
    assert answers["p(reel)"][1] == of_file.probabilities["reel"]
    assert musfeat.explain(models, frame[1:2]).to_frame()["predicted"][0] == of_file.predicted
    assert len(musfeat.similar(frame, distance="cosine", top=1)) == 16
    assert list(musfeat.extract_frame(tunes / "reel", like=frame, jobs=1)) == list(frame)


def test_streams_and_scores_give_the_features_of_their_files(frame, tunes):
    from music21 import converter

    stream = converter.parse(tune(0), format="abc")
    (named,) = musfeat.read_pieces(tunes / "reel/000.abc")
    lower = replace(
        named.piece, notes=replace(named.piece.notes, pitch=named.piece.notes.pitch * 0)
    )
    given = {"stream": stream, "score": named.piece, "changed": lower}
    got = musfeat.extract_frame(given, like=frame, label={"score": "reel"}, jobs=1)
    assert got["id"].tolist() == list(given) and got["class"].isna().tolist() == [True, False, True]
    values = got.select_dtypes("number").to_numpy()
    expected = frame.select_dtypes("number").to_numpy()[8]
    np.testing.assert_array_equal(values[:2], [expected, expected])
    assert got["interval:+2"][2] == 0 < got["interval:+2"][1]
    assert musfeat.extract_frame(stream, features="music21:R31", jobs=1).iloc[0, -3] == 4


def test_a_stream_is_read_at_sounding_pitch_and_left_as_it_was():
    from music21 import instrument, note, stream

    part = stream.Part([instrument.Clarinet(), note.Note("D4")])
    part.atSoundingPitch = False
    assert next(musfeat.read_pieces(part)).piece.notes.pitch.tolist() == [60]
    assert part.notes[0].pitch.midi == 62


def test_a_score_can_be_a_query(tunes):
    (named,) = musfeat.read_pieces(tunes / "reel/003.abc")
    nearest = musfeat.similar(
        tunes, named.piece, top=1, checkpoint=tunes.with_name("melodies"), jobs=1
    )
    assert nearest.to_frame()["match"].tolist() == ["reel/003.abc"]


def test_a_worker_of_joblib_can_extract(tunes):
    from joblib import Parallel, delayed

    (got,) = Parallel(2)([delayed(musfeat.extract_frame)(tunes / "reel/000.abc", **QUICK)])
    assert got["sharps"].tolist() == [2]


def test_labels_groups_and_targets_as_mappings_and_series(tunes):
    sheet = pd.DataFrame({"path": sorted(tunes.glob("*/00[01].abc")), "year": [1, 2, None, 4]})[
        ::-1
    ]
    got = musfeat.extract_frame(
        sheet["path"],
        target=sheet["year"].sort_index(),
        group=pd.Series({"jig/000": "a", "reel/000.abc": "a"}),
        meta={"place": ["d", "c", "b", "a"], "type": "field:R"},
        **QUICK,
    )
    np.testing.assert_array_equal(got["target"], [1, 2, np.nan, 4])
    assert got["group"].tolist()[::2] == ["a", "a"] and "".join(got["place"]) == "abcd"


def test_notes_and_tables_show_themselves_with_their_text_escaped(tmp_path):
    Path(tmp_path, "a.abc").write_text(tune(1).replace("Tune 1", "<b>Tune"))
    (named,) = musfeat.read_pieces(tmp_path)
    assert pd.DataFrame(named.piece.notes)["pitch"].tolist() == named.piece.notes.pitch.tolist()
    assert "<table" in named.piece.notes._repr_html_()
    assert named.piece.to_frame()["bar"].max() == 8 and "&lt;b&gt;" in named.piece._repr_html_()
    shown = musfeat.as_table(pd.DataFrame({"title": ["<b>Tune"], "x": [1]}))._repr_html_()
    assert "&lt;b&gt;Tune" in shown and "<b>" not in shown


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: musfeat.extract(3, "f.tab"), "a source cannot be 3"),
        (lambda: musfeat.extract("jigs"), "missing a required argument: 'output'"),
        (lambda: musfeat.extract("jigs", None), "output cannot be None"),
        (lambda: musfeat.extract_frame("jigs", label=len), "label cannot be of type"),
        (lambda: musfeat.extract_frame("jigs", label=["a", "b"]), "2 values for 1 source"),
        (lambda: musfeat.extract_frame("jigs", jobs="2"), "give a whole number"),
        (lambda: musfeat.extract_frame("jigs", features=[len]), "features cannot be"),
        (lambda: musfeat.extract_frame(pd.DataFrame({"a": [1]})), "needs the music"),
        (lambda: musfeat.evaluate(np.zeros((3, 3))), "table cannot be of type ndarray"),
        (lambda: musfeat.evaluate("t.tab", folds="5"), "folds cannot be '5'"),
        (lambda: musfeat.evaluate("t.tab", learners=[object()]), "learners cannot be"),
        (lambda: musfeat.evaluate("t.tab", fold=5), "did you mean folds"),
        (lambda: musfeat.predict({}, "a.abc"), "models cannot be of type dict; give a path"),
    ],
)
def test_a_wrong_kind_of_argument_is_a_usage_error(call, message):
    with pytest.raises(musfeat.UsageError, match=message):
        call()


def test_every_kind_of_result_is_a_frame_and_html(frame, tunes):
    results = {
        "effect": musfeat.contrast(frame),
        "cluster": musfeat.map(frame),
        "support": musfeat.patterns(tunes / "reel", min_length=3, jobs=1),
        "definition": musfeat.list_features("starter"),
    }
    for column, result in results.items():
        assert column in result.to_frame() and f"<th>{column}</th>" in result._repr_html_()


def test_concatenated_frames_do_not_show_which_one_a_row_came_from(tunes, tmp_path):
    files = sorted(tunes.glob("jig/*"))
    parts = [musfeat.extract_frame(some, **QUICK) for some in (files[:4], files[3:])]
    shared = set(parts[0]) & set(parts[1])
    both = pd.concat([part.assign(label=name) for part, name in zip(parts, "ab", strict=True)])
    assert len(both.columns) > len(shared) + 1
    zeros = dict.fromkeys(both.select_dtypes("number"), 0)
    for joined in both.fillna(zeros), pd.DataFrame(both.to_dict("list")):
        table = musfeat.as_table(joined.assign(group=list("abcdefghi")))
        assert {column.name for column in table.columns} == {*shared, "label"}
        assert table.texts["group"] == list("abcddfghi")  # one tune is in both frames
    assert "recipe" in musfeat.as_table(both).columns[0].attributes


def test_parquet_keeps_the_header_between_musfeat_and_pandas(frame, stored, tmp_path):
    table = musfeat.read_table(stored)
    path = tmp_path / "own.parquet"
    with path.open("wb") as file, table_writer(file, path, table.columns) as write:
        write(table)
    assert_same(musfeat.as_table(pd.read_parquet(path)), table)
    frame.to_parquet(tmp_path / "saved.parquet")
    assert musfeat.read_table(tmp_path / "saved.parquet").columns == musfeat.as_table(frame).columns


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_metas_of_a_frame_that_pandas_saved_are_not_learned_from(frame, tmp_path, suffix):
    getattr(frame.assign(year=range(16)), f"to_{suffix}")(tmp_path / f"f.{suffix}")
    tables = musfeat.read_table(tmp_path / f"f.{suffix}"), musfeat.as_table(frame)
    saved, own = ([c.name for c in table.columns if c.role == "feature"] for table in tables)
    assert saved == own


def test_an_old_index_is_not_learned_from():
    frame = pd.DataFrame({"x": [1.5, 2.5], "class": ["a", "b"]}).reset_index()
    assert [c.role for c in musfeat.as_table(frame).columns] == ["meta", "feature", "class"]


def test_labels_fit_a_filtered_sheet_and_named_paths(tunes):
    sheet = pd.DataFrame({"path": sorted(tunes.glob("jig/*"))[:3], "kind": ["a", "b", "c"]})
    some = musfeat.extract_frame(sheet["path"][1:], label=sheet["kind"], **QUICK)
    named = musfeat.extract_frame({"x": sheet["path"][0]}, label={"x": "a"}, **QUICK)
    assert [*some["class"], *named["class"]] == ["b", "c", "a"]


def test_common_slips_name_their_remedy(frame, stored):
    for remedy, call in {
        "target='target'": lambda: musfeat.evaluate(frame.assign(target=range(16))),
        "as_table.table, label='genre'": lambda: musfeat.evaluate(frame, label="genre"),
        "read_table": lambda: musfeat.evaluate(pd.read_csv(stored, sep="\t")),
        "an item of learners": lambda: musfeat.evaluate(frame, learners=["auto", object()]),
        "from 0": lambda: musfeat.evaluate(frame, seed=-1),
        "Extractor": lambda: musfeat.AutoClassifier().fit(["a.abc", "b.abc"], [0, 1]),
    }.items():
        with pytest.raises(musfeat.UsageError, match=remedy):
            call()


def test_a_plain_tables_artist_is_a_group_and_no_feature(tmp_path):
    columns = {"x": [1.5, 2.5], "Artist": pd.Categorical(["p", "p"]), "speaker": [3, 4]}
    frame = pd.DataFrame(columns | {"class": ["a", "b"]})
    frame.to_csv(tmp_path / "f.csv", index=False)
    for table in musfeat.as_table(frame), musfeat.read_table(tmp_path / "f.csv"):
        assert [column.role for column in table.columns] == ["feature", "meta", "meta", "class"]
    assert musfeat.as_table(frame, features="speaker").columns[2].role == "feature"


def test_a_model_takes_files_after_frames_were_merged_and_filtered(frame, tunes, tmp_path):
    musfeat.train(frame, tmp_path / "first", learners="majority")  # imports Orange
    more = musfeat.extract_frame(tunes, features="key_clarity", jobs=1)[["id", "key_clarity"]]
    frame.merge(more, on="id").to_parquet(tmp_path / "f.parquet")
    plain = pd.read_parquet(tmp_path / "f.parquet")
    musfeat.train(plain[plain["group"] != "000"].set_index(["class", "id"]), tmp_path / "models")
    tune_file = next(tunes.glob("jig/*"))
    assert musfeat.predict(tmp_path / "models", tune_file, jobs=1)[0].predicted == "jig"


def test_frames_with_other_options_have_no_common_recipe(frame, tunes):
    played = musfeat.extract_frame(tunes, label="folder", repeats="played", **QUICK)
    assert "recipe" not in musfeat.as_table(pd.concat([frame, played])).columns[0].attributes


def test_a_test_that_shares_every_artist_leads_with_the_held_out_score(tmp_path):
    random, artists = np.random.default_rng(0), np.arange(120) // 10
    cells = 2 * random.normal(size=(12, 12))[artists] + random.normal(size=(120, 12))
    frame = pd.DataFrame(cells).assign(artist=artists, label=artists % 2)
    musfeat.train(frame[::2], tmp_path / "models")
    page = musfeat.evaluate(frame[1::2], models=tmp_path / "models")._repr_html_()
    assert "<p>With each artist held out" in page and "shares its artist" in page
