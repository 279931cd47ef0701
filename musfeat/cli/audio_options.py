"""The options that clean recordings, for every command that reads them."""

import click

from musfeat.cli.options import together

cleaning = together(
    click.option("--trim-silence", is_flag=True, help="Leave out the silences of recordings."),
    click.option("--denoise", is_flag=True, help="Subtract steady noise from recordings."),
)
