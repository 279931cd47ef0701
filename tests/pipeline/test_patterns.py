"""`musfeat patterns` and `--features patterns:FILE`, as a user runs them."""

import csv
import io
import json
from pathlib import Path

import pytest
from mir_eval.io import load_patterns

from musfeat.features.dictionary import features_for
from tests.scores import abc
from tests.tunes import cells, tune, write_files

STORED = Path(__file__).parents[1] / "stored" / "patterns-1.json"

FUGUE = """X:1
M:4/4
L:1/8
K:C
V:1
z2 C2 E3D | GF B,2 c4 | z8 | z8 |]
V:2
z8 | z8 | z2 G2 B3A | dc F2 g2 z2 |]
"""


def rows(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


@pytest.fixture
def fugue(tmp_path):
    return write_files(tmp_path, {"fugue.abc": FUGUE}) / "fugue.abc"


@pytest.fixture
def dances(tmp_path):
    """Reels end with one figure, and jigs begin with another."""
    reels = {f"reel/{n}.abc": tune(n).replace("|]", "|D2 d3 A F4 f2 E4|]") for n in range(8)}
    jigs = {
        f"jig/{n}.abc": tune(n + 50).replace("K:D\n", "K:D\ng3 G4 B e2 D6 c4|") for n in range(8)
    }
    return write_files(tmp_path / "dances", reels | jigs)


def test_an_answer_in_another_part_has_its_place_and_notes(cli, fugue):
    found = rows(cli("patterns", fugue, "--format", "tsv").out)
    assert [(r["piece"], r["part"], r["bar"], r["beat"], r["notes"]) for r in found] == [
        ("fugue.abc", "1", "1", "2", "C4:1 E4:3/2 D4:1/2 G4 F4 B3:1 C5:2"),
        ("fugue.abc", "2", "3", "2", "G4:1 B4:3/2 A4:1/2 D5 C5 F4:1 G5"),
    ]
    assert "part 2, bar 3 beat 2 to bar 4, from G4" in cli("patterns", fugue).out


def test_mir_eval_reads_the_mirex_format(cli, fugue):
    ((subject, answer),) = load_patterns(io.StringIO(cli("patterns", fugue, "--format=mirex").out))
    assert subject[:3] == [(1, 60), (2, 64), (3.5, 62)]
    assert answer[-1] == (14, 79)


def test_each_class_gets_its_figure_and_its_coverage(cli, dances):
    result = json.loads(cli("patterns", dances, "--label=folder", "--top=1", "--format=json").out)
    jig, reel = result["patterns"]
    assert (jig["class"], jig["pieces"], reel["class"], reel["pieces"]) == ("jig", 8, "reel", 8)
    assert jig["notes"] == "G5:3/2 G4:2 B4:1/2 E5:1 D4:3 C#5:2"
    assert [result["coverage"]["jig"][n] for n in (0, 5, 9)] == [1, 0, 0]
    assert [result["coverage"]["reel"][n] for n in (0, 5, 9)] == [0, 0, 1]


def test_each_piece_can_be_searched_by_itself(cli, tmp_path):
    write_files(tmp_path, {"two/a.abc": FUGUE, "two/b.abc": FUGUE})
    found = rows(cli("patterns", "two", "--each", "--format=tsv").out)
    assert [(r["pattern"], r["piece"]) for r in found] == [("1", "a.abc")] * 2 + [
        ("2", "b.abc")
    ] * 2
    chosen = rows(cli("patterns", "two", "--piece=b.abc", "--format=tsv").out)
    assert [row["piece"] for row in chosen] == ["b.abc"] * 2


def test_pictures_show_users_text_as_it_is(cli, tmp_path):
    write_files(tmp_path, {"in/$\\x$/a.abc": FUGUE.replace("M:", "T:$\\y$\nM:")})
    assert not cli("patterns", "in", "--label=folder", "--picture=a.svg", "--coverage=b.svg").code
    assert "#1f77b4" in Path("a.svg").read_text()
    assert "$\\x$" in Path("b.svg").read_text()


def test_a_dictionary_becomes_columns_that_follow_its_content(cli, dances):
    extract = ("extract", dances, "--features=patterns:d.json", "-o", "f.tab", "--jobs=1")
    for top in (1, 2):
        cli("patterns", dances, "--label=folder", f"--top={top}", "--dictionary=d.json")
        assert not cli(*extract).code
        table = cells("f.tab")
        assert len([name for name in table if name.startswith("pattern.")]) <= 2 * top
        assert table["pattern.jig.1"] == pytest.approx([100 / 70] * 8 + [0] * 8)
    assert table["pattern_profile.jig.1"][:8] == [1] * 8


def test_evaluate_warns_unless_only_training_pieces_were_mined(cli, dances):
    def warnings(*only):
        cli("patterns", dances, "--label=folder", "--dictionary=d.json", *only)
        cli("extract", dances, "--label=folder", "--features=patterns:d.json", "-o", "f.tab", "-j1")
        cli("split", "f.tab", "--train=train.tab", "--test=test.tab", "--method=alternate")
        cli("train", "train.tab", "-o", "models", "--learner=majority")
        result = json.loads(cli("evaluate", "test.tab", "--models=models", "--json").out)
        return [warning["kind"] for warning in result["warnings"]]

    assert "learned-from" in warnings()
    assert "learned-from" not in warnings("--only=train.tab")


def test_a_stored_dictionary_of_version_1_opens():
    occurrences, coverage, _ = features_for(str(STORED))
    score = abc("z2 D2 F3E | AG C2 d4 | e e e", unit="1/8")
    assert occurrences.columns == ("pattern.all.1",)
    assert (occurrences(score).tolist(), coverage(score).tolist()) == ([10], [0.7])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "upgrade musfeat"),
        ('"patterns":', '"pattern":', "is no pattern dictionary"),
        ("@", "#", "is no symbol of"),
        ('"distance": 1', '"distance": 99', "over half"),
        ('"parts"', '"prts"', "did you mean parts?"),
    ],
)
def test_a_damaged_dictionary_is_named(cli, fugue, old, new, words):
    Path("d.json").write_text(STORED.read_text().replace(old, new))
    code, _, err = cli("extract", fugue, "--features=patterns:d.json", "-o", "f.tab")
    assert code == 1 and "d.json" in err and words in err


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ("--min-support 1", 2, "give 2 or more"),
        ("--min-length 9 --max-length 8", 2, "is below --min-length 9"),
        ("--max-distance 3", 2, "lower it to 2, or raise --min-length to 7"),
        ("--max-distance -1", 2, "give 0 or more"),
        ("--min-length 99999999999999999999", 2, "too large"),
        ("--top 0", 2, "give 1 or more"),
        ("--viewpoint intervall", 2, "did you mean interval?"),
        ("--each --dictionary d.json", 2, "leave out --each"),
        ("--picture a.txt", 2, ".png"),
        ("--format mirex", 2, "--piece"),
        ("--min-pieces 17", 1, "16 pieces"),
        ("--piece reel/9.abc", 1, "did you mean"),
        ("--min-length 60 --dictionary d.json", 1, "no pattern found"),
    ],
)
def test_impossible_options_say_what_to_change(cli, dances, options, code, words):
    result = cli("patterns", dances, *options.split())
    assert (result.code, result.out, result.err.count("\n")) == (code, "", 1)
    assert words in result.err


def test_a_search_that_would_explode_is_refused(cli, tmp_path):
    write_files(tmp_path, {"long.abc": tune(0, bars=8000)})
    code, _, err = cli("patterns", "long.abc", "--all", "--max-distance=2")
    assert code == 1 and "would take too long" in err
