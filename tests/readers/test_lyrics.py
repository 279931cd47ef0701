import pytest

from musfeat.errors import NotMusic, ReadError
from musfeat.piece import Document
from musfeat.readers import formats


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_in_any_usual_encoding(encoding):
    document = Document(".txt", "Über allen\r\nGipfeln\r\n".encode(encoding))
    assert formats.read(document).text == "Über allen\nGipfeln"


@pytest.mark.parametrize("data", [b"MThd\0\0\0\6\0", b"{\\rtf1\\ansi la la}"])
def test_what_is_not_plain_text_is_refused(data):
    with pytest.raises(ReadError, match="not plain text"):
        formats.read(Document(".txt", data))


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("Во поле берёза стояла, во поле кудрявая", "cp1251"),
        ("さくらさくら やよいの空は", "shift_jis"),
    ],
)
def test_an_old_code_page_is_not_read_as_gibberish(words, encoding):
    assert formats.read(Document(".txt", words.encode())).text == words
    assert formats.read(Document(".txt", words.encode(encoding))).text == words


def test_each_row_of_a_sheet_is_a_piece_with_fields():
    data = b'Songs\nTitle;Genre;Lyrics\nOne;folk;"la; la\nlo"\n\nTwo;;lu\n'
    excerpts = formats.split(".csv", data)
    pieces = [formats.read(Document(".csv", excerpt.data)) for excerpt in excerpts]
    assert [(piece.text, piece.fields) for piece in pieces] == [
        ("la; la\nlo", {"title": "One", "genre": "folk"}),
        ("lu", {"title": "Two"}),
    ]
    assert [excerpt.line_shift for excerpt in excerpts] == [2, 5]


@pytest.mark.parametrize("data", [b"file,genre\na.txt,folk\n", b"id,format\na,text\nb,text\n", b""])
def test_a_sheet_without_a_text_column_is_not_music(data):
    with pytest.raises(NotMusic):
        formats.split(".csv", data)


def test_line_breaks_written_out_in_a_cell_are_not_words():
    (excerpt,) = formats.split(".csv", b"title,text\nOne,la\\r\\nle\\nli<BR />lo\n")
    assert formats.read(Document(".csv", excerpt.data)).text == "la\nle\nli\nlo"


def test_an_open_quote_does_not_swallow_later_songs():
    with pytest.raises(ReadError, match="line 2"):
        formats.split(".csv", b'title,text\nOne,"la\nTwo,lo\n')
