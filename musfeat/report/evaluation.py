"""An evaluation in words and plain tables, for the terminal and for the page."""

from collections.abc import Sequence

import numpy as np

from musfeat.learning.audit.confounds import COLUMN, UNDEFINED, confound_clause
from musfeat.learning.scoring.results import Confound, Evaluation, Mistake
from musfeat.learning.scoring.scores import AnyScores, Scores
from musfeat.learning.scoring.significance import SIGNIFICANT
from musfeat.progress import counted
from musfeat.report import figures
from musfeat.report.explanation import rule_sentence
from musfeat.report.figures import amount, percent
from musfeat.report.glossary import Glossary
from musfeat.report.verdict import constant_is_baseline, verdict_text

_WIDEST_MATRIX = 20

Rows = list[list[str]]
"""A table of text whose first row is its header."""


def evaluation_text(evaluation: Evaluation, glossary: Glossary) -> str:
    lines = [
        scope(evaluation),
        "",
        *_aligned(score_rows(evaluation, evaluation.learners, "learner")),
    ]
    if evaluation.rounds:
        lines += ["", *_aligned(round_rows(evaluation))]
    for name, scores in evaluation.learners.items():
        shown = name != evaluation.baseline or name == evaluation.leading
        if shown and isinstance(scores, Scores):
            lines += ["", *_aligned(_class_and_confusion_rows(name, scores))]
    if sets := evaluation.audit.feature_sets:
        lines += ["", *_aligned(score_rows(evaluation, sets, f"{evaluation.leading} on"))]
        lines += ["", *comparison_lines(evaluation)]
    lines += ["", "Audit", *(f"  {line}" for line in audit_lines(evaluation, glossary))]
    if errors := evaluation.audit.confident_errors:
        which = "most confident" if evaluation.classes else "largest"
        lines.append(f"  The {which} errors, whose labels may be wrong:")
        lines += [f"    {_mistake_line(error)}" for error in errors]
    lines += ["", verdict_text(evaluation, glossary)]
    lines += [f"Warning ({caution.kind}): {caution.message}" for caution in evaluation.warnings]
    return "\n".join(lines) + "\n"


def scope(evaluation: Evaluation) -> str:
    what = counted(evaluation.pieces, "piece")
    if evaluation.per:
        if evaluation.per in ("work", "group", "album"):
            what = counted(evaluation.pieces, evaluation.per)
        elif evaluation.per != "piece":
            what = f"{counted(evaluation.pieces, 'value')} of {evaluation.per}"
        what += f" ({counted(evaluation.rows, 'row')}, averaged)"
    classes = evaluation.classes
    target = f"in {counted(len(classes), 'class')}" if classes else "with a numeric target"
    text = f"{evaluation.table}: {what} {target}, scored by {evaluation.method}"
    left_out = [f"{count:,} {why}" for why, count in evaluation.left_out.items() if count]
    return f"{text}; left out: {', '.join(left_out)}" if left_out else text


def score_rows(evaluation: Evaluation, learners: dict[str, AnyScores], heading: str) -> Rows:
    against = "against majority" if constant_is_baseline(evaluation) else "against a constant"
    rows = [
        {heading: name}
        | _score_cells(scores)
        | {against: "" if name == evaluation.baseline else figures.p_text(scores.p_value)}
        for name, scores in learners.items()
    ]
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def round_rows(evaluation: Evaluation) -> Rows:
    numeric = not evaluation.classes
    count = len(evaluation.rounds[evaluation.leading])
    heading = f"{'error' if numeric else 'accuracy'} in {count} rounds"
    rows = [[heading, "mean", "standard deviation", "lowest", "highest"]]
    for name, scores in evaluation.rounds.items():
        spread = np.mean(scores), np.std(scores, ddof=1), min(scores), max(scores)
        rows.append([name, *(figures.main_score(float(x), numeric) for x in spread)])
    return rows


def comparison_lines(evaluation: Evaluation) -> list[str]:
    lines = []
    for pair in evaluation.audit.comparisons:
        gap = (
            f"{100 * pair.difference:.1f} points" if evaluation.classes else amount(pair.difference)
        )
        if pair.p_value < SIGNIFICANT:
            finding = f"{pair.better} is better than {pair.worse}, by {gap}"
        else:
            finding = f"{pair.better} and {pair.worse} differ by {gap}, which could be chance"
        lines.append(f"{finding} ({figures.p_text(pair.p_value)})")
    return lines


def class_rows(heading: str, scores: Scores) -> Rows:
    return [[heading, "pieces", "precision", "recall", "F1"]] + [
        [name, f"{of.pieces:,}", *map(percent, (of.precision, of.recall, of.f1))]
        for name, of in scores.classes.items()
    ]


def audit_lines(evaluation: Evaluation, glossary: Glossary) -> list[str]:
    audit = evaluation.audit
    rule = audit.rule_scores.merit
    result = f"gets {rule:.1%}" if evaluation.classes else f"errs by {amount(-rule)}"
    if rule > evaluation.learners[evaluation.leading].merit:
        result += f", {'more' if evaluation.classes else 'less'} than {evaluation.leading}"
    lines = [f"The best rule on one column {result}: {rule_sentence(audit.rule, glossary)}."]
    if audit.rule_edition and evaluation.verdict.rule_score is not None:
        lines.append(
            f"That column {glossary.dependence(audit.rule.column or '')}. To score without such "
            "columns, cross-validate with --compare notation-free."
        )
    if all(
        confound.cause.startswith(COLUMN) and not confound.serious for confound in audit.confounds
    ):
        target = "a class" if evaluation.classes else "the target"
        lines.append(f"Neither file format, encoder nor missing values give {target} away.")
    lines += [_confound_line(confound) for confound in audit.confounds if not confound.serious]
    failed = [
        f"{n} {gap.failed:,} of {gap.pieces:,}" for n, gap in audit.gaps.items() if gap.failed
    ]
    missing = [f"{n} {gap.missing_share:.2%}" for n, gap in audit.gaps.items() if gap.missing_share]
    lines.append(f"Failed pieces: {', '.join(failed) or 'none'}.")
    lines.append(f"Missing values: {', '.join(missing) or 'none'}.")
    return lines


def _score_cells(scores: AnyScores) -> dict[str, str]:
    """By the heading of each column."""
    if isinstance(scores, Scores):
        return {
            "correct": f"{scores.correct:,} of {sum(map(sum, scores.confusion)):,}",
            "accuracy": percent(scores.accuracy),
            "95% interval": figures.percent_interval(scores.interval),
            "balanced": percent(scores.balanced_accuracy),
        }
    return {
        "mean error": amount(scores.mean_absolute_error),
        "95% interval": figures.amount_interval(scores.interval),
        "RMSE": amount(scores.root_mean_squared_error),
        "R²": figures.r2_text(scores.r2),
        "in predicted range": percent(scores.coverage),
    }


def _confound_line(confound: Confound) -> str:
    clause = confound_clause(confound)
    if confound.cause.startswith(COLUMN):
        return f"T{clause[1:]}, so the learner may be recognising that."
    if confound.cause == UNDEFINED:
        return f"No sign of another source, but {clause}."
    return f"Too little for a warning, but {clause}."


def _mistake_line(error: Mistake) -> str:
    piece = f"{error.id} ({error.title})" if error.title else error.id
    if error.probability is None:
        label, answer = amount(float(error.label), 4), amount(float(error.predicted), 4)
        return f"{piece} is labelled {label}, and looks like {answer}"
    answer = f"{error.predicted} ({error.probability:.0%})"
    return f"{piece} is labelled {error.label}, and looks like {answer}"


def _class_and_confusion_rows(name: str, scores: Scores) -> Rows:
    rows = class_rows(name, scores)
    names = list(scores.classes)
    if len(names) <= _WIDEST_MATRIX:
        if sum(map(len, names)) > 50:
            for number, row in enumerate(rows[1:], 1):
                row[0] = f"{number} {row[0]}"
            names = [str(number + 1) for number in range(len(names))]
        rows[0] += ["predicted:", *names]
        for row, counts in zip(rows[1:], scores.confusion, strict=True):
            row += ["", *(f"{count:,}" for count in counts)]
        return rows
    rows[0].append("most often taken for")
    for label, (row, counts) in enumerate(zip(rows[1:], scores.confusion, strict=True)):
        count, other = max((count, names[n]) for n, count in enumerate(counts) if n != label)
        row.append(f"{other} ({count:,})" if count else "")
    return rows


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    ]
