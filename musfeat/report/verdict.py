"""The verdict of an evaluation, in a few sentences."""

from musfeat.learning.audit.confounds import serious
from musfeat.learning.scoring.results import Evaluation
from musfeat.learning.scoring.scores import AnyScores, Scores
from musfeat.learning.scoring.significance import SIGNIFICANT
from musfeat.learning.scoring.verdict import balanced_above_chance
from musfeat.progress import counted
from musfeat.report import figures
from musfeat.report.explanation import rule_sentence
from musfeat.report.glossary import Glossary
from musfeat.tables.fields import field_words

_UNEVEN = 1.5
"""Classes are uneven if the largest has this many times the pieces of the smallest."""
_FEW_PIECES = 20
_RELATIONS = {"better": "beats", "worse": "is worse than", "unclear": "cannot be told from"}


def verdict_text(evaluation: Evaluation, glossary: Glossary) -> str:
    return " ".join(verdict_sentences(evaluation, glossary))


def verdict_sentences(evaluation: Evaluation, glossary: Glossary) -> list[str]:
    """The first sentence gives the score that can be trusted most. The others qualify it."""
    verdict, learner = evaluation.verdict, evaluation.leading
    result = f"{learner} {_result(verdict.scores)}"
    if verdict.outcome == "no-new-pieces" and (shared := _shared_field(evaluation)):
        return [shared, f"On the test pieces {result}."]
    if verdict.outcome == "no-new-pieces":
        return [
            "The test says nothing about new music, since nearly every test piece has a twin or a "
            "piece of its group among the training pieces.",
            f"On such pieces {result}.",
        ]
    result = _condition(evaluation) + result
    if learner == evaluation.baseline:
        return [f"{result}."]
    sentences = [*_judgement(evaluation, result), *_balance(evaluation), *_other_score(evaluation)]
    if verdict.rule_score is not None:
        score = figures.main_score(verdict.rule_score, not evaluation.classes)
        score = score if evaluation.classes else f"an error of {score}"
        rule = rule_sentence(evaluation.audit.rule, glossary)
        sentences.append(f"It is not clearly better than one column ({score}): {rule}.")
    return sentences


def _shared_field(evaluation: Evaluation) -> str:
    """If a forgotten group spoils the whole test, the only held-out score is from training."""
    forgotten = evaluation.audit.forgotten_group
    if not forgotten or forgotten.kept_together:
        return ""
    field = field_words(forgotten.fields)
    return (
        f"With each {field} held out, a quick linear model {_gets(evaluation, forgotten.held_out)} "
        "on the training pieces. The test says nothing about new music, since nearly every test "
        f"piece shares its {field} with a training piece, or has a twin there."
    )


def _gets(evaluation: Evaluation, score: float) -> str:
    return f"gets {score:.1%}" if evaluation.classes else f"errs by {figures.amount(score)}"


def constant_is_baseline(evaluation: Evaluation) -> bool:
    """Whether `majority` gave the best constant answer. The median of a test is never `mean`'s."""
    baseline = evaluation.learners[evaluation.baseline]
    if not isinstance(baseline, Scores):
        return False
    return baseline.correct == max(of.pieces for of in baseline.classes.values())


def _result(scores: AnyScores) -> str:
    if isinstance(scores, Scores):
        return f"gets {scores.accuracy:.1%} right ({figures.percent_interval(scores.interval)})"
    interval = f" ({figures.amount_interval(scores.interval)})" if scores.interval else ""
    return f"errs by {figures.amount(scores.mean_absolute_error)} on average{interval}"


def _condition(evaluation: Evaluation) -> str:
    verdict, forgotten = evaluation.verdict, evaluation.audit.forgotten_group
    conditions = []
    if forgotten and forgotten.kept_together:
        conditions.append(f"with each {field_words(forgotten.fields)} held out")
    if verdict.pieces < evaluation.pieces:
        shared = field_words(forgotten.fields) if forgotten and not forgotten.kept_together else ""
        relative = f"twin and no {shared}" if shared else "twin or piece of their group"
        conditions.append(f"on the {verdict.pieces:,} pieces with no {relative} in training")
    if verdict.basis == "notation-free":
        conditions.append("on what holds across encodings")
    text = " and ".join(conditions)
    return f"{text[0].upper()}{text[1:]}, " if text else ""


def _judgement(evaluation: Evaluation, result: str) -> list[str]:
    verdict = evaluation.verdict
    if not evaluation.classes:
        answer = figures.amount(float(verdict.constant), 4)
        constant = (
            f"always answering {answer} (an error of {figures.amount(verdict.constant_score)})"
        )
    elif constant_is_baseline(evaluation) and verdict.pieces == evaluation.pieces:
        constant = f"the majority learner's {verdict.constant_score:.1%}"
    else:
        constant = f"always answering {verdict.constant} ({verdict.constant_score:.1%})"
    if verdict.outcome in _RELATIONS:
        few = f"With only {counted(verdict.pieces, 'test piece')}, even a large gap can be chance."
        is_small = verdict.outcome == "unclear" and verdict.pieces < _FEW_PIECES
        return [f"{result}, which {_RELATIONS[verdict.outcome]} {constant}.", *[few] * is_small]
    if verdict.outcome == "one-answer":
        return [f"{result}, but every test piece is {verdict.constant}, so that shows nothing."]
    if verdict.outcome == "unbalanced":
        return [f"{result}, more than {constant}, but that is no clear win."]
    if verdict.outcome == "confounded":
        cause = serious(evaluation.audit.confounds)[0].cause
        return [f"{result}, more than {constant}, but the {cause} may still explain that."]
    nearly = " of very unequal size" if verdict.groups >= 8 else ""
    return [
        f"{result}, but there are too few groups to tell that from {constant}.",
        f"The evidence is {counted(verdict.groups, 'group')}{nearly}, however many pieces "
        f"{'it has' if verdict.groups == 1 else 'they have'}; add pieces of other groups.",
    ]


def _balance(evaluation: Evaluation) -> list[str]:
    verdict = evaluation.verdict
    scores = verdict.scores
    if verdict.outcome == "one-answer":
        return []
    if not isinstance(scores, Scores):
        interval = f" ({figures.r2_interval(scores.r2_interval)})" if scores.r2_interval else ""
        return [f"R² is {figures.r2_text(scores.r2)}{interval}."]
    sizes = [of.pieces for of in scores.classes.values() if of.pieces]
    in_doubt = scores.p_value < SIGNIFICANT and verdict.outcome == "unbalanced"
    if max(sizes) < _UNEVEN * min(sizes) and not in_doubt:
        return []
    relation = "above" if balanced_above_chance(scores) else "not clearly above"
    interval = figures.percent_interval(scores.balanced_interval)
    return [
        f"Its balanced accuracy, in which every class counts alike, is "
        f"{scores.balanced_accuracy:.1%} ({interval}), {relation} chance ({scores.chance:.1%})."
    ]


def _other_score(evaluation: Evaluation) -> list[str]:
    """The more flattering score, which the verdict does not rest on."""
    verdict, forgotten = evaluation.verdict, evaluation.audit.forgotten_group
    sentences = []
    if verdict.basis != "all":
        whole = ["all columns"] * (verdict.basis == "notation-free")
        whole += ["all test pieces"] * (verdict.pieces < evaluation.pieces)
        score = abs(evaluation.learners[evaluation.leading].merit)
        if _gets(evaluation, score) != _gets(evaluation, abs(verdict.scores.merit)):
            sentences.append(f"On {' and '.join(whole)} it {_gets(evaluation, score)}.")
    if forgotten and forgotten.kept_together:
        who = "a quick linear model" if forgotten.quick else "it"
        field = field_words(forgotten.fields)
        sentences.append(
            f"With the same {field} on both sides, {who} {_gets(evaluation, forgotten.mixed)}."
        )
    return sentences
