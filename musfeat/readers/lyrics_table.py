"""Song texts in a CSV or TSV file, one in each row. The other columns become header fields."""

import json
import re

from musfeat.errors import MusfeatError, NotMusic, ReadError
from musfeat.piece import Document, Piece
from musfeat.readers.formats import Excerpt
from musfeat.readers.lyrics import check_plain_text, with_words
from musfeat.tables.sheet import NoSuchColumn, read_sheet

TEXT_COLUMNS = ("lyrics", "lyric", "text")
_ROWS_CHECKED = 100
# Exports write line breaks like this. If they were kept, they would become parts of words.
_LINE_BREAK = re.compile(r"(?:\\r)?\\n|<(?i:br) ?/?>")


def split(data: bytes) -> list[Excerpt]:
    """Each row as JSON, so that it can be read without the file's header and separator."""
    try:
        sheet = read_sheet(data, "the sheet", ["|".join(TEXT_COLUMNS)])
    except NoSuchColumn:
        raise NotMusic("a table without a column named text or lyrics") from None
    except MusfeatError as error:
        raise ReadError(str(error)) from None
    check_plain_text(" ".join(cell for row in sheet.rows[:_ROWS_CHECKED] for cell in row))
    text_column = next(name for name in TEXT_COLUMNS if name in sheet.header)
    excerpts = []
    for row, line in zip(sheet.rows, sheet.lines, strict=True):
        fields = {name: cell for name, cell in zip(sheet.header, row, strict=True) if name and cell}
        text = fields.pop(text_column, "")
        excerpts.append(Excerpt(json.dumps([text, fields], sort_keys=True).encode(), line - 1))
    return excerpts


def read(document: Document) -> Piece:
    """The song text in an excerpt from `split`."""
    text, fields = json.loads(document.data)
    return Piece(format="csv", text=with_words(_LINE_BREAK.sub("\n", text)), fields=fields)
