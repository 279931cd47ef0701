import unicodedata

import numpy as np
import pytest

from musfeat.errors import Undefined
from musfeat.features.declaration import Feature
from musfeat.features.lyrics import wording
from musfeat.features.lyrics.stem import stem
from musfeat.features.lyrics.word import word
from musfeat.piece import Document, Piece
from musfeat.readers import formats

MEASURES = [value for value in vars(wording).values() if isinstance(value, Feature)]


def text(words):
    return Piece(format="text", text=words)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Row, row—ROW (your) boat_2!", "row row row your boat 2"),
        ("'Tis o’er, O'ER the ‘lovers’", "tis o'er o'er the lovers"),
        ("Straße STRASSE Lie\u00adbe", "strasse strasse liebe"),
        (unicodedata.normalize("NFD", "Été été"), "été été"),
        ("ΛΟΓΟΣ λογος, Ой ОЙ İki", "λογοσ λογοσ ой ой iki"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया"),
        ("שָׁלוֹם, حُبّ،", "שָׁלוֹם حُبّ"),
        ("1. Ten\n(2) in 1815.\n3.5", "ten in 1815 3 5"),
        ("사랑해 너를", "사랑해 너를"),
        ("茉莉花，花love ❤️", "茉 莉 花 花 love 茉莉 莉花"),
        ("さくら", "さ く ら さく くら"),
        ("รัก", "รั ก รัก"),
    ],
)
def test_words_in_any_script(written, expected):
    assert sorted(word(text(written)).elements()) == sorted(expected.split())


def test_stems_bring_the_forms_of_longer_words_together():
    assert stem(text("Mourn, ye mourners, and love")) == {"mour": 2, "love": 1}


def test_a_sung_text_has_whole_words_and_a_line_a_clause():
    abc = b"X:1\nL:1/4\nK:C\nCDEF|GA|\nw:1.~A-men, a-men. Se-lah\nw:2.~Glo-ry, glo-ry be now\n"
    score = formats.read(Document(".abc", abc))
    assert list(word(score)) == ["amen", "selah", "glory", "be", "now"]
    assert wording.repeated_text_lines(score) == pytest.approx(1 / 5)


def test_measures_of_a_known_text():
    piece = text("La la la la,\n\nla LA la la!\nOh, dear")
    expected = {
        "number_of_words": 10,
        "number_of_text_lines": 3,
        "words_per_line": [10 / 3, np.std([4, 4, 2])],
        "mean_word_length": 2.2,
        "vocabulary_size": 3,
        "type_token_ratio": 0.3,
        "words_used_once": 2 / 3,
        "word_entropy": -0.8 * np.log2(0.8) - 0.2 * np.log2(0.1),
        "commonest_word_share": 0.8,
        "repeated_text_lines": 1 / 3,
        "repeated_line_openings": 1 / 3,
        "repeated_word_triples": 5 / 8,
    }
    for name, value in expected.items():
        assert getattr(wording, name)(piece) == pytest.approx(value), name


@pytest.mark.parametrize("count", [25, 26, 200])
def test_the_moving_ratio_is_the_mean_over_all_runs(count):
    words = [f"w{n}" for n in np.random.default_rng(0).integers(0, 30, count)]
    ratios = [len(set(words[n : n + 25])) / 25 for n in range(count - 24)]
    assert wording.moving_type_token_ratio(text(" ".join(words))) == pytest.approx(np.mean(ratios))


@pytest.mark.parametrize("feature", [word, stem, *MEASURES], ids=lambda feature: feature.name)
def test_a_text_without_words_has_no_values(feature):
    with pytest.raises(Undefined, match="no words"):
        feature(text(" ... \n"))


def test_one_word_has_no_repetition():
    for feature in (wording.repeated_text_lines, wording.moving_type_token_ratio):
        with pytest.raises(Undefined, match="fewer than"):
            feature(text("Amen"))
