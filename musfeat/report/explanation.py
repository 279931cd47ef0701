"""Trees and weights as sentences."""

from collections.abc import Iterator

from musfeat.learning.explain.explanation import Branch, Explanation
from musfeat.report.glossary import Glossary

_MOST_RANGES = 5


def explanation_text(explanation: Explanation, glossary: Glossary, top: int) -> str:
    lines = ["A decision tree of the training pieces", ""]
    lines += ["  " * (depth + 1) + text for depth, text in tree_lines(explanation.tree, glossary)]
    lines += ["", "What weighs most for each class, in a linear model of the training pieces"]
    for name, weights in explanation.weights.items():
        lines += ["", name, *(f"  {glossary.comparison(weight)}" for weight in weights[:top])]
    if meanings := terms(explanation, glossary, top):
        lines += ["", "Terms", *(f"  {term}: {meaning}" for term, meaning in meanings.items())]
    return "\n".join(lines) + "\n"


def explanation_page(explanation: Explanation, models: str, glossary: Glossary, top: int) -> str:
    from musfeat.report.html import render

    return render(
        "explain_models.html",
        models=models,
        tree=list(tree_lines(explanation.tree, glossary)),
        weights={
            name: list(map(glossary.comparison, weights[:top]))
            for name, weights in explanation.weights.items()
        },
        terms=terms(explanation, glossary, top),
    )


def tree_lines(branch: Branch, glossary: Glossary, depth: int = 0) -> Iterator[tuple[int, str]]:
    """A sentence for each branch, with its depth."""
    if not branch.column:
        yield depth, f"every piece → {_outcome(branch)}"
    for holds, child in _children(branch):
        condition = ("and " if depth else "") + glossary.condition(branch, holds)
        if child.column:
            yield depth, condition
            yield from tree_lines(child, glossary, depth + 1)
        else:
            yield depth, f"{condition} → {_outcome(child)}"


def rule_sentence(branch: Branch, glossary: Glossary) -> str:
    """A tree on one column in one line."""
    if len(ranges := _ranges(branch)) > 2:
        return _ranges_sentence(branch, ranges, glossary)
    steps = []
    while branch.column:
        (holds, first), (_, rest) = _children(branch)
        outcome = f"({rule_sentence(first, glossary)})" if first.column else first.answer
        steps.append(f"{glossary.condition(branch, holds)} → {outcome}")
        branch = rest
    return "; otherwise ".join([*steps, branch.answer]) if steps else f"always {branch.answer}"


def terms(explanation: Explanation, glossary: Glossary, top: int) -> dict[str, str]:
    """The definitions of the features that the sentences name."""
    columns = [*_columns(explanation.tree)]
    columns += [
        weight.column for weights in explanation.weights.values() for weight in weights[:top]
    ]
    return glossary.terms(columns)


def _ranges(branch: Branch, floor: float | None = None) -> list[tuple[float | None, str]]:
    """From the highest down, what each range of an amount lies above, and its answer."""
    if not branch.yes or not branch.no or branch.value is not None:
        return [(floor, branch.answer)]
    if branch.above is None:
        return _ranges(branch.no, floor)
    upper, lower = _ranges(branch.yes, branch.above), _ranges(branch.no, floor)
    return upper[: -1 if upper[-1][1] == lower[0][1] else None] + lower


def _ranges_sentence(
    branch: Branch, ranges: list[tuple[float | None, str]], glossary: Glossary
) -> str:
    column = branch.column
    if len(ranges) > _MOST_RANGES:
        return f"{glossary.subject(column)}, cut into {len(ranges)} ranges"
    (top, first), *middle, (_, last) = ranges
    steps = [f"{glossary.condition(Branch({}, column, above=top), True)} → {first}"]
    steps += [f"more than {glossary.threshold(column, x or 0)} → {name}" for x, name in middle]
    steps.append(f"otherwise {last}")
    if branch.above is None or branch.missing is not None:
        while child := branch.yes if branch.above is None or branch.missing else branch.no:
            branch = child
        steps.append(f"missing → {branch.answer}")
    return "; ".join(steps)


def _children(branch: Branch) -> list[tuple[bool, Branch]]:
    """Leaves first, which keeps the sentences of one question close together."""
    children = [
        (holds, child) for holds, child in ((True, branch.yes), (False, branch.no)) if child
    ]
    return sorted(children, key=lambda pair: bool(pair[1].column))


def _columns(branch: Branch) -> Iterator[str]:
    for _, child in _children(branch):
        yield branch.column
        yield from _columns(child)


def _outcome(leaf: Branch) -> str:
    return f"{leaf.answer} ({leaf.pieces[leaf.answer]:,} of {sum(leaf.pieces.values()):,})"
