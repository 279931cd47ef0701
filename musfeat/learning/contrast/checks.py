"""What counts as one piece of evidence in a contrast, and what the reader should be warned of."""

from dataclasses import replace

import numpy as np

from musfeat.learning.audit.confounds import confound_clause, find_confounds, serious
from musfeat.learning.audit.groups import find_forgotten_group, grouped_by
from musfeat.learning.dataset import Dataset
from musfeat.learning.scoring.results import Caution
from musfeat.progress import counted, examples
from musfeat.tables.fields import field_words

_FEWEST_GROUPS = 6


def with_units(data: Dataset, ignore_groups: bool, seed: int) -> tuple[Dataset, str]:
    """With the groups that `evaluate` would hold out, and the field that it added, if any."""
    if ignore_groups:
        return replace(data, groups=np.arange(len(data))), ""
    if forgotten := find_forgotten_group(data, seed):
        return grouped_by(data, forgotten.fields), field_words(forgotten.fields)
    return data, ""


def cautions(data: Dataset, field: str, within_groups: bool, seed: int) -> list[Caution]:
    found = []
    if field:
        message = (
            f"The pieces of one {field} resemble each other and mostly share their target, so "
            f"each {field} counts once. Extract with --group to choose other groups."
        )
        found.append(Caution("group", message))
    groups = len(np.unique(data.groups))
    few = [
        name
        for n, name in enumerate(data.classes)
        if len(np.unique(data.groups[data.labels == n])) < _FEWEST_GROUPS
    ]
    if groups < (_FEWEST_GROUPS if within_groups else 2 * _FEWEST_GROUPS) or few:
        too_few = counted(groups, "group") + " are too few"
        if few and len(few) < len(data.classes):
            too_few = f"The groups of {examples(few, 6)} are too few"
        message = f"{too_few} to show any but the largest differences; finding none says little."
        found.append(Caution("few-groups", message))
    if confounds := serious(find_confounds(data, seed)):
        clues = "; ".join(map(confound_clause, confounds))
        message = (
            f"The pieces may differ in their source and not in their music: {clues}. Findings "
            "that depend on the edition may show only that."
        )
        found.append(Caution("confound", message))
    return found
