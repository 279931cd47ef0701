"""`musfeat notes`."""

from typing import Any

import click

from musfeat.cli import extract_options, options


@click.command()
@options.sources
@options.corpora
@extract_options.reader
@options.of_extract("repeats")
def notes(sources: tuple[str, ...], **settings: Any) -> None:
    """Print the notes as they were read, with times in quarter notes.

    \b
    Example:
      musfeat notes tune.abc
    """
    from musfeat.pipeline.pieces import read_pieces
    from musfeat.report.note_list import HEADER, note_lines

    header = HEADER
    for id, _, score in read_pieces(sources, notices=True, **options.given(settings)):
        click.echo(header + note_lines(id, score), nl=False)  # type: ignore[arg-type]
        header = ""
