"""`musfeat kernels`."""

from typing import Any

import click

from musfeat.cli import options
from musfeat.cli.progress import ShowProgress


@click.group()
def kernels() -> None:
    """Learn features from the music itself, look at them, and hear them.

    \b
    Example:
      musfeat kernels learn scores/ -o kernels.npz
      musfeat extract scores/ -o features.tab --features kernels:kernels.npz
    """


@kernels.command()
@options.sources
@options.output("The bank of kernels: a .npz file.", required=True)
@click.option(
    "--only",
    metavar="TABLE",
    type=click.Path(),
    help="Learn from the pieces of this table alone, such as train.tab.",
)
@click.option(
    "--method",
    type=click.Choice(["sparse", "kmeans", "random"], case_sensitive=False),
    help="Convolutional sparse coding, k-means on patches, or random patches as a control.  "
    "[default: sparse]",
)
@click.option("--count", type=int, help="How many kernels, at most.  [default: 256]")
@click.option(
    "--length",
    type=float,
    help="Quarter notes from a kernel's first onset to its last.  [default: 1]",
)
@click.option(
    "--span", type=int, help="Semitones from its lowest note to its highest.  [default: 48]"
)
@click.option("--resolution", type=int, help="Steps a quarter note.  [default: 12]")
@click.option(
    "--values",
    type=click.Choice(["on-off", "duration"], case_sensitive=False),
    help="What the cell of a note holds.  [default: on-off]",
)
@options.seed
@options.corpora
def learn(sources: tuple[str, ...], output: str, **settings: Any) -> None:
    """Learn small figures under which the music is a sparse sum.

    No labels are used. A large corpus is sampled.

    \b
    Example:
      musfeat kernels learn scores/ --only train.tab -o kernels.npz
    """
    from musfeat.pipeline.kernels_learn import learn_kernels

    learn_kernels(sources, output, progress=ShowProgress(), **options.given(settings))
