"""`musfeat plot`."""

from typing import Any

import click

from musfeat.cli import audio_options, options


@click.command()
@click.argument("source", type=click.Path())
@options.output("The picture: a .png, .svg or .pdf file.", required=True)
@click.option(
    "--piece", metavar="ID", help="Which of several pieces, by id or by place.  [default: 1]"
)
@click.option("--harmony", is_flag=True, help="Write the harmonic analysis under the piano roll.")
@audio_options.cleaning
@options.corpora
def plot(source: str, output: str, **settings: Any) -> None:
    """Draw a recording, or the piano roll of a score.

    A recording is shown as its waveform, spectrogram, MFCC, GFCC and chroma.

    \b
    Example:
      musfeat plot song.mp3 -o song.png
    """
    from musfeat.pipeline.plot import plot

    plot(source, output, **settings)
