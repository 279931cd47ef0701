"""What a folder of models records about its training, besides the rows."""

from dataclasses import dataclass

from musfeat.learning.audit.overlap import Seen
from musfeat.learning.explain.explanation import Branch, Explanation
from musfeat.learning.scoring.results import Confound


@dataclass(frozen=True)
class Training:
    seed: int
    command: str
    seen: Seen
    rule: Branch
    confounds: list[Confound]
    explanation: Explanation
