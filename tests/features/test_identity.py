import numpy as np

from musfeat.corpus.twins import SKETCH_SIZE, TWIN_SIMILARITY, merge_groups, similarity
from musfeat.features.identity import fingerprint, sketch
from musfeat.piece import Piece
from tests.scores import abc, played

RANDOM = np.random.default_rng(0)
TUNE, OTHER = (
    [(n / 2, 0.5, pitch) for n, pitch in enumerate(RANDOM.integers(60, 75, 100).tolist())]
    for _ in range(2)
)
VERSE = "The water is wide, I cannot get o'er, and neither have I wings to fly, give me a boat"


def text(words):
    return Piece(format="text", text=words)


def test_the_fingerprint_is_the_same_in_another_format():
    performed = played([(1, 0.9, 60), (2, 0.9, 62), (3.001, 1.9, 67)], [(3, 2, 64), (3, 2, 67)])
    assert fingerprint(abc("C D [EG]2")) == fingerprint(performed)


def test_the_fingerprint_tells_pitch_and_rhythm_apart():
    assert len({fingerprint(abc(body)) for body in ("C D E", "C D F", "C2 D E", "D E ^F")}) == 4


def test_stored_fingerprints_stay_valid():
    assert fingerprint(played([(0, 1, 60), (1, 1, 62)])) == "bed715742529d2b0"
    assert fingerprint(text("row your boat")) == "4152c83a07937ad3"


def test_texts_go_by_their_words():
    assert fingerprint(text(VERSE)) == fingerprint(text(VERSE.upper().replace(",", "!\n")))
    assert fingerprint(text(VERSE)) != fingerprint(text(VERSE + " now"))
    assert similarity(sketch(text(VERSE)), sketch(text(VERSE.replace("wide", "deep")))) > 0.6


def test_what_is_empty_has_no_identity():
    for piece in (text("..."), played([])):
        assert (fingerprint(piece), len(sketch(piece))) == ("", 0)


def test_the_sketch_ignores_key_note_values_and_accompaniment():
    expected = sketch(played(TUNE)).tolist()
    doubled = [(2 * onset, 1, pitch + 5) for onset, _, pitch in TUNE]
    bass = [(n / 4 + 0.01, 0.25, 40 + n % 7) for n in range(200)]
    assert sketch(played(doubled)).tolist() == expected
    assert similarity(sketch(played(TUNE, bass)), sketch(played(TUNE))) > TWIN_SIMILARITY


def test_a_variant_is_a_twin_and_another_tune_is_not():
    varied = [(onset, length, pitch + (onset % 10 == 4)) for onset, length, pitch in TUNE]
    assert similarity(sketch(played(TUNE)), sketch(played(varied))) > TWIN_SIMILARITY
    assert similarity(sketch(played(TUNE)), sketch(played(OTHER))) < 0.02


def test_short_pieces_are_twins_only_when_all_intervals_agree():
    scale, higher, other = (sketch(abc(body)) for body in ("CDEFGAB", "GABcde^f", "CDEFGAc"))
    assert scale.tolist() == higher.tolist() != other.tolist()
    assert len(scale) == 1


def test_the_sketch_of_a_long_piece_is_small():
    long = [(n, 1, pitch) for n, pitch in enumerate(RANDOM.integers(50, 80, 3000).tolist())]
    assert (len(sketch(played(long))), sketch(played(long)).dtype) == (SKETCH_SIZE, np.uint32)


def test_exercises_in_steps_are_twins_only_of_their_transpositions():
    random, exercises = np.random.default_rng(0), []
    for _ in range(60):
        turns = np.where(random.random(random.integers(16, 48)) < 0.25, -1, 1)
        finger = abs((turns.cumprod().cumsum() + 4) % 8 - 4)
        exercises.append(np.array([60, 62, 64, 65, 67])[finger])
    exercises.append(exercises[0] + 7)
    sketches = [sketch(played([(n, 1, p) for n, p in enumerate(each)])) for each in exercises]
    ids = [str(n) for n in range(61)]
    groups = merge_groups(ids, [""] * 61, ids, sketches)
    assert groups[60] == "0" and len(set(groups)) >= 58
