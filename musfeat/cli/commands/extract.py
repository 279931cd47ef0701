"""`musfeat extract`."""

from typing import Any

import click

from musfeat.batch.limits import keep_freed_memory, use_one_thread
from musfeat.cli import options
from musfeat.cli.extract_options import extract_options
from musfeat.cli.progress import ShowProgress
from musfeat.errors import UsageError


@click.command()
@options.sources
@options.output("The table: .tab, .tab.gz, .csv, .arff or .parquet.", required=True)
@extract_options
@click.option("--shard", metavar="I/N", help="Compute one share, from 0, and write no table.")
@click.option(
    "--slurm", type=click.IntRange(1), metavar="N", help="Submit N shards and a job for the table."
)
@click.option("--partition", metavar="NAME", help="With --slurm: the partition.")
@click.option("--account", metavar="NAME", help="With --slurm: the account to charge.")
@click.option(
    "--time", metavar="LIMIT", help="With --slurm: minutes or H:MM:SS a task.  [default: 60]"
)
@click.option(
    "--sbatch",
    metavar="OPTION",
    multiple=True,
    help="With --slurm: a further option for sbatch, such as qos=long or constraint=avx2.",
)
def extract(sources: tuple[str, ...], output: str, slurm: int | None, **settings: Any) -> None:
    """Compute features into a table, resuming from its checkpoint.

    SOURCE is a folder, a file, a zip archive, the name of a corpus, music21:NAME, or - for a
    list of paths on standard input.

    \b
    Example:
      musfeat extract tunes/ -o features.tab --label folder
    """
    settings = options.given(settings | {"sbatch": settings["sbatch"] or None})
    if slurm:
        from musfeat.pipeline.cluster import submit

        if "shard" in settings:
            raise UsageError("--slurm makes its own shards; leave out --shard")
        click.echo("\n".join(submit(sources, output, slurm, progress=ShowProgress(), **settings)))
        return
    for name in settings.keys() & {"partition", "account", "time", "sbatch"}:
        raise UsageError(f"--{name} is for a job on Slurm; add --slurm N")
    use_one_thread()
    keep_freed_memory()
    from musfeat.pipeline.extract import extract

    extract(sources, output, progress=ShowProgress(), **settings)
