from pathlib import Path

import pytest

from musfeat.files import decode
from musfeat.piece import Document
from musfeat.readers import formats

ORDINARY = Path(__file__).with_name("ordinary-files")


def pieces(suffix, data):
    several = formats.FORMATS[suffix].several
    excerpts = [each.data for each in formats.split(suffix, data)] if several else [data]
    return [formats.read(Document(suffix, excerpt)) for excerpt in excerpts]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Ach synku, synku, doma-li jsi, tatíček se ptá", "cp1250"),
        ("Szła dzieweczka do laseczka, napotkała myśliweczka", "iso-8859-2"),
        ("Во поле берёза стояла", "koi8-r"),
        ("Σε γνωρίζω από την κόψη", "cp1253"),
        ("夕焼け小焼けの赤とんぼ、負われて見たのは①", "cp932"),
        ("荒城の月", "iso2022_jp"),
        ("O’Neill’s Ländler", "cp1252"),
        *(("A tune: Dvořák", f"utf-{kind}") for kind in ("8-sig", "16", "16-le", "16-be", "32")),
    ],
)
def test_texts_in_their_usual_encodings(text, encoding):
    assert decode(f"{text}\r\n".encode(encoding)) == f"{text}\n"


@pytest.mark.parametrize("declared", ["utf-8", "us-ascii", "utf-16", "zlib", "nonsense", ""])
def test_a_declaration_that_cannot_be_right_is_ignored(declared):
    assert decode("Ländler".encode("cp1252"), declared) == "Ländler"


def test_utf8_wins_over_an_outdated_declaration():
    assert decode("Dvořák".encode(), "iso-8859-2") == "Dvořák"


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("declared-charset.abc", "Dvořák"),
        ("russian-cp1251.abc", "Во поле берёза"),
        ("polish-cp1250.txt", "myśliweczka"),
    ],
)
def test_ordinary_files(name, words):
    (piece,) = pieces(name[-4:], (ORDINARY / name).read_bytes())
    assert words in f"{piece.title} {piece.text}"


def test_a_declared_code_page_decides_what_no_detector_can():
    tune = "X:1\n{}T:Tromsø\nK:C\nC|\n\n"
    book = "I:abc-charset iso-8859-1\n\n" + tune.format("") + tune.format("%%abc-charset cp1250\n")
    assert [tune.title for tune in pieces(".abc", book.encode("cp1252"))] == ["Tromsø", "Tromsř"]


def test_the_tunes_of_a_book_share_a_code_page_unless_they_are_in_utf8():
    titles = ["Tromsø", "Gånglåt från Äppelbo", "Bjørn på fjellet", "Dvořák"]
    encodings = ["cp1252"] * 3 + ["utf-8"]
    tunes = (f"X:1\nT:{t}\nK:C\nC|\n\n".encode(e) for t, e in zip(titles, encodings, strict=True))
    assert [tune.title for tune in pieces(".abc", b"".join(tunes))] == titles
