"""Columns and their values in a musician's words."""

import re
from collections.abc import Mapping

from musfeat.learning.explanation import Branch, Weight

_SHARE = re.compile(r"(fraction|share|proportion)\b", re.IGNORECASE)


class Glossary:
    def __init__(self, definitions: Mapping[str, str]) -> None:
        """`definitions` has the docstring of each feature, by name."""
        self.definitions = definitions

    def condition(self, branch: Branch, holds: bool) -> str:
        """A tree's question as a statement: "the key has more than 2 sharps"."""
        subject = self.subject(branch.column)
        if branch.value is not None:
            return f"{subject} is {'' if holds else 'not '}{branch.value}"
        if branch.above is None:
            return f"{subject} is {'missing' if holds else 'known'}"
        if self._is_count(branch.column):
            statement = f"{subject} {_occurs(int(branch.above), holds)}"
        else:
            amount = self.amount(branch.column, branch.above, exact=True)
            statement = f"{subject} is {'more than' if holds else 'at most'} {amount}"
        return statement + (" (or missing)" if branch.missing == holds else "")

    def comparison(self, weight: Weight) -> str:
        """How a class differs from the others in a column."""
        subject = self.subject(weight.column)
        if weight.value is not None or self._is_count(weight.column):
            verb = "occurs" if weight.value is None else f"is {weight.value}"
            figures = f"{weight.inside:.0%} of its pieces, {weight.outside:.0%} of the others"
            return f"{subject} {verb} {'more' if weight.weight > 0 else 'less'} often: in {figures}"
        inside, outside = (self.amount(weight.column, x) for x in (weight.inside, weight.outside))
        direction = "higher" if weight.weight > 0 else "lower"
        return f"{subject} is {direction}: {inside} on average, against {outside}"

    def subject(self, column: str) -> str:
        feature, label = self._parts(column)
        if not feature:
            return column
        words = feature.replace("_", " ")
        if self._is_count(column):
            return f"the {words} “{label}”"
        return f"{words} ({label.replace('_', ' ')})" if label else words

    def term(self, column: str) -> str:
        return self._parts(column)[0].replace("_", " ")

    def amount(self, column: str, value: float, *, exact: bool = False) -> str:
        digits = 9 if exact else 3
        if _SHARE.match(self.meaning(column)):
            return f"{100 * value:.{digits}g}%"
        return f"{value:,.{digits}g}" if exact or abs(value) < 1000 else f"{value:,.0f}"

    def meaning(self, column: str) -> str:
        """The first sentence of the definition, if the feature is built in."""
        definition = " ".join(self.definitions.get(self._parts(column)[0], "").split())
        return re.split(r"(?<=\.) (?=[A-Z])", definition)[0]

    def _parts(self, column: str) -> tuple[str, str]:
        feature, *label = re.split("[.:]", column, maxsplit=1)
        return (feature, "".join(label)) if feature in self.definitions else ("", "")

    def _is_count(self, column: str) -> bool:
        feature = self._parts(column)[0]
        return bool(feature) and column.startswith(f"{feature}:")


def _occurs(times: int, more: bool) -> str:
    if not times:
        return "occurs" if more else "does not occur"
    often = {1: "once", 2: "twice"}.get(times, f"{times:,} times")
    return f"occurs {'more than' if more else 'at most'} {often}"
