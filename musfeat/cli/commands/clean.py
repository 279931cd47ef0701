"""`musfeat clean`."""

from typing import Any

import click

from musfeat.cli import audio_options, options
from musfeat.cli.progress import ShowProgress


@click.command()
@options.sources
@options.output("A folder, or a .wav file for one recording.", required=True)
@audio_options.cleaning
@click.option("--rate", type=int, metavar="HZ", help="Resample.  [default: each file's own rate]")
@click.option("--mono", is_flag=True, help="Mix the channels into one.")
@options.corpora
def clean(sources: tuple[str, ...], output: str, **settings: Any) -> None:
    """Write recordings as WAV files, cleaned or converted.

    Without options the sound stays as it is, and only the format changes.

    \b
    Example:
      musfeat clean tapes/ -o cleaned/ --denoise --trim-silence
    """
    from musfeat.pipeline.clean import clean

    clean(sources, output, **settings, progress=ShowProgress())
