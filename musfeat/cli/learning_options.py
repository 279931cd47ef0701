"""The options that say what is learned and what is reported, for `train`, `evaluate` and `run`."""

import click

from musfeat.cli.options import together

learner_options = together(
    click.option(
        "--learner",
        "learners",
        metavar="NAME[:KEY=VALUE,...]",
        multiple=True,
        help="auto, knn, cosine-nn, tree, forest, logistic, linear, svm, naive-bayes, boosting or "
        "neural, with any parameters, as in knn:k=3. May be repeated; a baseline is always added.  "
        "[default: auto]",
    ),
    click.option(
        "--tune",
        is_flag=True,
        help="Search the parameters that were not given, in folds of the training rows.",
    ),
)
folds = click.option(
    "--folds",
    type=click.IntRange(2),
    help="Cross-validate in this many folds, with each group in one of them.",
)
rounds = click.option(
    "--rounds",
    type=click.IntRange(1),
    metavar="N",
    help="Cross-validate N times, each time in other folds, and give the spread.",
)
per = click.option(
    "--per",
    metavar="COLUMN",
    help="Give one answer for each value of this meta column, such as work. By default, windows "
    "and parts are judged by their piece; id judges every row.",
)
new_only = click.option(
    "--new-only",
    is_flag=True,
    help="Leave out the pieces that the models were trained on, so that a folder of secure and "
    "doubtful pieces gives answers for the doubtful ones.",
)
report = click.option("--report", type=click.Path(), help="Also write this HTML page.")
predictions = click.option(
    "--predictions", type=click.Path(), help="Also write a table with a row for each piece."
)
