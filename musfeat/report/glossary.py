"""Columns and their values in a musician's words."""

import re
from collections.abc import Mapping

from musfeat.learning.explain.explanation import Branch
from musfeat.learning.explain.weights import Weight
from musfeat.report.ngram_words import accidentals, ngram_words

_SHARE = re.compile(r"(^|, the )(fraction|share|proportion)\b", re.IGNORECASE)
_WHOLE = re.compile(
    r"(?:Fraction|Share) of ((?:the |all )?(?:[\w']+ ){0,2}?"
    r"(?:notes|onsets|intervals|phrases|bars|words|lines|time|piece)) (?:on|in|at|that|with|of)\b"
)
_FLAG = re.compile(r"1 if (.+), else 0\.")
_PITCH = re.compile(r"[A-G][#b]?-?\d")
_DEGREE = re.compile(r"[#b]\d")


class Glossary:
    def __init__(self, definitions: Mapping[str, str]) -> None:
        """`definitions` has the docstring of each feature, by name."""
        self.definitions = definitions

    def condition(self, branch: Branch, holds: bool) -> str:
        """A tree's question as a statement: "F♯3 is more than 14% of the notes"."""
        column, subject = branch.column, self.subject(branch.column)
        if branch.value is not None:
            return f"{subject} is {'' if holds else 'not '}{branch.value}"
        if branch.above is None:
            return f"{subject} is {'missing' if holds else 'known'}"
        if self._is_count(column):
            times = self.threshold(column, branch.above)
            statement = f"{subject} occurs {'more than' if holds else 'at most'} {times}"
            if branch.above < 1:
                statement = f"{subject} {'occurs' if holds else 'does not occur'}"
        elif fact := self._fact(column):
            statement = fact if holds else f"it is not so that {fact}"
        else:
            amount = self.threshold(column, branch.above) + self._whole(column)
            statement = f"{subject} is {'more than' if holds else 'at most'} {amount}"
        return statement + (" (or missing)" if branch.missing == holds else "")

    def comparison(self, weight: Weight) -> str:
        """How a class differs from the others in a column."""
        column, subject = weight.column, self.subject(weight.column)
        shares = f"in {weight.inside:.0%} of its pieces, {weight.outside:.0%} of the others"
        if weight.value is not None or self._is_count(column):
            verb = "occurs" if weight.value is None else f"is {weight.value}"
            return f"{subject} {verb} {'more' if weight.weight > 0 else 'less'} often: {shares}"
        if fact := self._fact(column):
            return f"{fact}: {shares}"
        inside, outside = (self._amount(column, x, 3) for x in (weight.inside, weight.outside))
        direction = "higher" if weight.weight > 0 else "lower"
        return f"{subject} is {direction}: {inside}{self._whole(column)}, against {outside}"

    def subject(self, column: str) -> str:
        feature, label = self._parts(column)
        if not feature:
            return column
        if self._is_count(column):
            return ngram_words(feature, label)
        if _PITCH.fullmatch(label):
            return accidentals(label)
        label = accidentals(label) if _DEGREE.fullmatch(label) else label.replace("_", " ")
        return f"{self.term(column)} ({label})" if label else self.term(column)

    def threshold(self, column: str, value: float) -> str:
        if self._is_count(column):
            return {1: "once", 2: "twice"}.get(int(value), f"{int(value):,} times")
        return self._amount(column, value, 9)

    def term(self, column: str) -> str:
        return self._parts(column)[0].replace("_", " ")

    def explained(self, column: str) -> bool:
        """Whether the sentences about a column leave nothing to look up."""
        return self._is_count(column) or bool(self._fact(column))

    def meaning(self, column: str) -> str:
        """The first sentence of the definition, if the feature is built in."""
        definition = " ".join(self.definitions.get(self._parts(column)[0], "").split())
        return re.split(r"(?<=\.) (?=[A-Z])", definition)[0]

    def _amount(self, column: str, value: float, digits: int) -> str:
        if _SHARE.search(self.meaning(column)):
            return f"{100 * value:.{digits}g}%"
        return f"{value:,.{digits}g}" if abs(value) < 10**digits else f"{value:,.0f}"

    def _whole(self, column: str) -> str:
        """What a share is of."""
        found = _WHOLE.match(self.meaning(column))
        return f" of {found[1]}" if found else ""

    def _fact(self, column: str) -> str:
        """What a column of 0 and 1 says of a piece."""
        found = _FLAG.fullmatch(self.meaning(column))
        return found[1] if found and not self._parts(column)[1] else ""

    def _parts(self, column: str) -> tuple[str, str]:
        feature, *label = re.split("[.:]", column, maxsplit=1)
        return (feature, "".join(label)) if feature in self.definitions else ("", "")

    def _is_count(self, column: str) -> bool:
        feature = self._parts(column)[0]
        return bool(feature) and column.startswith(f"{feature}:")
