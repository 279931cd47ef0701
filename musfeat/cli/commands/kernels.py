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
@options.jobs
@options.timeout
def learn(sources: tuple[str, ...], output: str, **settings: Any) -> None:
    """Learn small figures under which the music is a sparse sum.

    No labels are used. A large corpus is sampled.

    \b
    Example:
      musfeat kernels learn scores/ --only train.tab -o kernels.npz
    """
    from musfeat.pipeline.kernels.learn import learn_kernels

    learn_kernels(sources, output, progress=ShowProgress(), **options.given(settings))


_bank = click.argument("bank", metavar="KERNELS", type=click.Path())


@kernels.command()
@_bank
@click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=click.Path())
@options.output("The sheet of piano rolls: a .png, .svg or .pdf file.")
@click.option("--top", type=int, metavar="N", help="Only the N most useful kernels.")
@options.corpora
def show(bank: str, output: str | None, **settings: Any) -> None:
    """List and draw the kernels, each with its name in theory.

    Each also gets the hand-made feature that it correlates with most: in the pieces that it was
    learned from, or in the sources given.

    \b
    Example:
      musfeat kernels show kernels.npz -o kernels.png
    """
    from musfeat.pipeline.kernels.show import show_kernels
    from musfeat.report.kernel_list import kernel_lines

    entries = show_kernels(bank, output, progress=ShowProgress(), **settings)
    click.echo("\n".join(kernel_lines(entries)))


@kernels.command()
@_bank
@options.sources
@options.output("The MIDI file.", required=True)
@click.option("--rebuild", is_flag=True, help="Rebuild one piece from its sparse code.")
@click.option(
    "--piece", metavar="ID", help="Which piece to rebuild, by id or by place.  [default: 1]"
)
@click.option("--bars", type=int, help="The length of the new phrase.  [default: 8]")
@options.seed
@options.corpora
def generate(
    bank: str,
    sources: tuple[str, ...],
    output: str,
    rebuild: bool,
    piece: str | None,
    bars: int | None,
    seed: int,
    corpora: str | None,
) -> None:
    """Write a new phrase, or a rebuilt piece, as MIDI.

    The phrase is drawn from the activations of the kernels in the sources.

    \b
    Example:
      musfeat kernels generate kernels.npz scores/ -o phrase.mid
      musfeat kernels generate kernels.npz sonata.krn --rebuild -o rebuilt.mid
    """
    from musfeat.pipeline.kernels.generate import generate_phrase, rebuild_piece
    from musfeat.report.kernel_list import phrase_text, rebuilt_text

    if not rebuild and piece is None:
        settings = options.given({"bars": bars, "seed": seed, "corpora": corpora})
        phrase = generate_phrase(bank, sources, output, progress=ShowProgress(), **settings)
        click.echo(phrase_text(phrase))
    elif bars is None:
        click.echo(rebuilt_text(rebuild_piece(bank, sources, output, piece=piece, corpora=corpora)))
    else:
        raise click.UsageError("--bars is for a new phrase; leave it out to rebuild a piece")
