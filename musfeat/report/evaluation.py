"""An evaluation in words and plain tables, for the terminal and for the page."""

from collections.abc import Sequence

from musfeat.learning.audit.confounds import UNDEFINED, confound_clause
from musfeat.learning.scoring.results import Evaluation
from musfeat.learning.scoring.scores import Scores
from musfeat.progress import counted
from musfeat.report.explanation import rule_sentence
from musfeat.report.glossary import Glossary

_SIGNIFICANT = 0.05
_WIDEST_MATRIX = 20
_NO_WARNING = {False: "Too little for a warning", True: "No sign of another source"}

Rows = list[list[str]]
"""A table of text whose first row is its header."""


def evaluation_text(evaluation: Evaluation, glossary: Glossary) -> str:
    lines = [scope(evaluation), "", *_aligned(score_rows(evaluation.learners, "learner"))]
    for name, scores in evaluation.learners.items():
        if name != "majority" or name == evaluation.leading:
            lines += ["", *_aligned(_class_and_confusion_rows(name, scores))]
    if sets := evaluation.audit.feature_sets:
        lines += ["", *_aligned(score_rows(sets, f"{evaluation.leading} on"))]
    lines += ["", "Audit", *(f"  {line}" for line in audit_lines(evaluation, glossary))]
    if errors := evaluation.audit.confident_errors:
        lines.append("  The most confident errors, whose labels may be wrong:")
        lines += [
            f"    {error.id}{f' ({error.title})' if error.title else ''} is labelled "
            f"{error.label}, and looks like {error.predicted} ({error.probability:.0%})"
            for error in errors
        ]
    lines += ["", verdict(evaluation)]
    lines += [f"Warning ({caution.kind}): {caution.message}" for caution in evaluation.warnings]
    return "\n".join(lines) + "\n"


def scope(evaluation: Evaluation) -> str:
    text = (
        f"{evaluation.table}: {counted(evaluation.pieces, 'piece')} in "
        f"{counted(len(evaluation.classes), 'class')}, scored by {evaluation.method}"
    )
    left_out = [f"{count:,} {why}" for why, count in evaluation.left_out.items() if count]
    return f"{text}; left out: {', '.join(left_out)}" if left_out else text


def verdict(evaluation: Evaluation) -> str:
    scores, majority = evaluation.learners[evaluation.leading], evaluation.learners["majority"]
    result = f"{evaluation.leading} gets {scores.accuracy:.1%} right ({_interval(scores)})"
    if scores is majority:
        return f"{result}."
    if scores.p_value >= _SIGNIFICANT:
        relation = "cannot be told from"
    else:
        relation = "beats" if scores.accuracy > majority.accuracy else "is worse than"
    return f"{result}, which {relation} the majority learner's {majority.accuracy:.1%}."


def score_rows(learners: dict[str, Scores], heading: str) -> Rows:
    header = [heading, "correct", "accuracy", "95% interval", "balanced", "against majority"]
    return [header] + [
        [
            name,
            f"{scores.correct:,} of {sum(map(sum, scores.confusion)):,}",
            _percent(scores.accuracy),
            _interval(scores),
            _percent(scores.balanced_accuracy),
            "" if name == "majority" else _p(scores.p_value),
        ]
        for name, scores in learners.items()
    ]


def class_rows(heading: str, scores: Scores) -> Rows:
    return [[heading, "pieces", "precision", "recall", "F1"]] + [
        [name, f"{of.pieces:,}", *map(_percent, (of.precision, of.recall, of.f1))]
        for name, of in scores.classes.items()
    ]


def audit_lines(evaluation: Evaluation, glossary: Glossary) -> list[str]:
    audit = evaluation.audit
    rule = audit.rule_scores
    beats = rule.correct > evaluation.learners[evaluation.leading].correct
    lines = [
        f"The best rule on one column gets {rule.accuracy:.1%}"
        f"{f', more than {evaluation.leading}' if beats else ''}: "
        f"{rule_sentence(audit.rule, glossary)}."
    ]
    if not audit.confounds:
        lines.append("Neither file format, encoder nor missing values give a class away.")
    lines += [
        f"{_NO_WARNING[confound.cause == UNDEFINED]}, but {confound_clause(confound)}."
        for confound in audit.confounds
        if not confound.serious
    ]
    failed = [
        f"{n} {gap.failed:,} of {gap.pieces:,}" for n, gap in audit.gaps.items() if gap.failed
    ]
    missing = [f"{n} {gap.missing_share:.2%}" for n, gap in audit.gaps.items() if gap.missing_share]
    lines.append(f"Failed pieces: {', '.join(failed) or 'none'}.")
    lines.append(f"Missing values: {', '.join(missing) or 'none'}.")
    return lines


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


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _interval(scores: Scores) -> str:
    return f"{100 * scores.interval[0]:.1f} to {scores.interval[1]:.1%}"


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"
