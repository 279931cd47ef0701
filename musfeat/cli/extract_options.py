"""The options of `extract`, which `run` has too."""

import click

from musfeat.cli import audio_options, options

checkpoint = click.option(
    "--checkpoint", type=click.Path(), help="The checkpoint folder.  [default: beside the table]"
)
reader = click.option(
    "--reader",
    type=click.Choice(["musfeat", "music21"], case_sensitive=False),
    help="Read all scores through music21, to reproduce its figures.  [default: musfeat]",
)
kind = click.option(
    "--kind",
    type=click.Choice(["score", "audio", "lyrics"], case_sensitive=False),
    help="Which files to take from a folder that mixes kinds.",
)
features = click.option(
    "--features",
    metavar="NAME,...",
    multiple=True,
    help="Sets, families, features, jSymbolic codes, notation-free, music21:ID, kernels:FILE or "
    "patterns:FILE.  [default: all that suits the input]",
)

extract_options = options.together(
    features,
    options.label,
    click.option(
        "--group", metavar="RULE", help="Which pieces belong together, by a rule as for --label."
    ),
    click.option(
        "--fold",
        metavar="RULE",
        help="A corpus's own folds, by a rule as for --label, for evaluate --fold-column fold.",
    ),
    kind,
    click.option(
        "--rows",
        metavar="UNIT",
        help="What a row is: piece, part, bars:N or seconds:N.  [default: piece]",
    ),
    click.option(
        "--max-counts",
        type=click.IntRange(0),
        metavar="N",
        help="How many n-grams and words become columns.  [default: 4000]",
    ),
    click.option("--sentinel", metavar="VALUE", help="Written for a missing value.  [default: ?]"),
    click.option(
        "--like", metavar="TABLE", type=click.Path(), help="Give exactly this table's columns."
    ),
    options.plugins,
    options.corpora,
    reader,
    audio_options.cleaning,
    checkpoint,
    options.jobs,
    click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="The most that one piece may take.  [default: 600]",
    ),
    click.option("--memory", metavar="SIZE", help="The most that one worker may take, such as 2G."),
    click.option("--retry-failed", is_flag=True, help="Try failed pieces and features again."),
    click.option(
        "--max-failures",
        metavar="N",
        help="Stop with exit 1 when more pieces than this fail: a count, or a share such as 5%.",
    ),
)
