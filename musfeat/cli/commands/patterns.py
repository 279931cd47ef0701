"""`musfeat patterns`."""

from typing import Any

import click

from musfeat.cli import melody_options, options
from musfeat.cli.progress import ShowProgress


def _number(name: str, help: str) -> options.Decorator:
    return click.option(name, type=int, metavar="N", help=help)


def _file(name: str, help: str) -> options.Decorator:
    return click.option(name, type=click.Path(), metavar="FILE", help=help)


@click.command()
@options.sources
@melody_options.viewpoint(None, "steps+inter-onset")
@melody_options.line("parts")
@_number("--min-support", "The fewest occurrences.  [default: 2]")
@_number("--min-pieces", "The fewest pieces with an occurrence.  [default: 2, of several]")
@_number("--min-length", "The fewest notes.  [default: 5]")
@_number("--max-length", "The most notes.  [default: no limit]")
@_number(
    "--max-distance",
    "The most edits between any two occurrences. Among intervals, a changed note is two edits.  "
    "[default: more for longer patterns; 0 with --all]",
)
@_number("--top", "How many patterns to list.  [default: those that stand out]")
@click.option("--all", "exhaustive", is_flag=True, help="List every pattern within the limits.")
@click.option("--each", is_flag=True, help="Search each piece by itself.")
@click.option("--piece", metavar="ID", help="Search only this piece, given by id or by place.")
@options.label
@_file("--only", "Search only the pieces of this table, such as train.tab.")
@click.option(
    "--format",
    type=click.Choice(["text", "tsv", "json", "mirex"], case_sensitive=False),
    default="text",
    show_default=True,
    help="A summary to read, or every occurrence with its notes.",
)
@_file("--dictionary", "Save the patterns, for extract --features patterns:FILE.")
@_file("--picture", "Draw the occurrences on a piano roll: .png, .svg or .pdf.")
@_file("--coverage", "Plot by class how much of the pieces the patterns cover.")
@options.corpora
@options.jobs
@options.timeout
def patterns(sources: tuple[str, ...], format: str, **settings: Any) -> None:
    """Find the motifs, themes and sections that recur.

    In one piece it finds what the piece repeats. In several it finds what they share, class by
    class if they have classes.

    \b
    Examples:
      musfeat patterns fugue.krn --picture fugue.png
      musfeat patterns ryan-types --dictionary dances.json --coverage dances.png
    """
    from musfeat.pipeline.patterns import patterns
    from musfeat.report.pattern_list import FORMATS

    single = format == "mirex"
    findings = patterns(sources, single=single, progress=ShowProgress(), **options.given(settings))
    click.echo("".join(FORMATS[format](findings)), nl=False)
