"""The options of an extraction, each declared once.

The keywords of `extract`, `submit` and `run`, their documentation, the command line's options and
the saved request are all made from these two classes. To add an option, add one entry.
"""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict, TypeVar, get_args, get_type_hints

from musfeat.batch.limits import DEFAULT_TIMEOUT
from musfeat.files import StrPath

RuleOrValues = str | Mapping[Any, Any] | Iterable[Any] | None
"""A rule; a mapping or Series from the pieces' ids or paths; or a value for each source."""


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    default: Any = None
    """False makes it a flag, and () lets it be repeated."""
    shown_default: str = ""
    """What the help says of a default that is settled later, as by the table of `--like`."""
    choices: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    """On the command line, where they are not simply the keyword with dashes."""
    number: type[int] | type[float] | None = None
    is_path: bool = False

    def flags_for(self, name: str) -> tuple[str, ...]:
        return self.flags or ("--" + name.replace("_", "-"),)

    @property
    def described(self) -> str:
        shown = self.shown_default or (f"{self.default:g}" if self.number and self.default else "")
        return f"{self.help}  [default: {shown}]" if shown else self.help


class TableOptions(TypedDict, total=False):
    """The options that decide what a table holds. `status` remembers them."""

    features: Annotated[
        str | Sequence[str] | None,
        Option(
            "Sets, families, features, jSymbolic codes, notation-free, music21:ID, kernels:FILE, "
            "patterns:FILE or hub:MODEL.",
            "NAME,...",
            default=(),
            shown_default="all that suits the input",
        ),
    ]
    label: Annotated[
        RuleOrValues,
        Option(
            "Where classes come from: folder, field:NAME, name:REGEX or csv:FILE:COLUMN.", "RULE"
        ),
    ]
    target: Annotated[
        RuleOrValues,
        Option(
            "A number to predict in place of a class, such as a year, by a rule as for --label.",
            "RULE",
        ),
    ]
    group: Annotated[
        RuleOrValues, Option("Which pieces belong together, by a rule as for --label.", "RULE")
    ]
    fold: Annotated[
        RuleOrValues,
        Option(
            "A corpus's own folds, by a rule as for --label, for evaluate --fold-column fold.",
            "RULE",
        ),
    ]
    meta: Annotated[
        str | Sequence[str] | Mapping[str, RuleOrValues],
        Option(
            "A further column that describes the pieces and is not learned from, such as "
            "work=field:OPR. May be repeated.",
            "NAME=RULE",
            default=(),
        ),
    ]
    kind: Annotated[
        str | None,
        Option(
            "Which files to take from a folder that mixes kinds.",
            choices=("score", "audio", "lyrics"),
        ),
    ]
    rows: Annotated[
        str | None,
        Option("What a row is: piece, part, bars:N or seconds:N.", "UNIT", shown_default="piece"),
    ]
    max_counts: Annotated[
        int, Option("How many n-grams and words become columns.", "N", 4000, number=int)
    ]
    sentinel: Annotated[
        str | float | None, Option("Written for a missing value.", "VALUE", shown_default="?")
    ]
    like: Annotated[
        StrPath | None, Option("Give exactly this table's columns.", "TABLE", is_path=True)
    ]
    plugins: Annotated[
        StrPath | Sequence[StrPath],
        Option(
            "A Python file with features of your own. May be repeated.",
            default=(),
            flags=("--plugin",),
            is_path=True,
        ),
    ]
    corpora: Annotated[
        StrPath | None, Option("A corpora.yaml to add to the packaged one.", is_path=True)
    ]
    reader: Annotated[
        str | None,
        Option(
            "Read all scores through music21, to reproduce its figures.",
            choices=("musfeat", "music21"),
            shown_default="musfeat",
        ),
    ]
    repeats: Annotated[
        str | None,
        Option(
            "Whether repeats, endings and jumps stay as written or are played out.",
            choices=("written", "played"),
            shown_default="written",
        ),
    ]
    trim_silence: Annotated[bool, Option("Leave out the silences of recordings.", default=False)]
    denoise: Annotated[bool, Option("Subtract steady noise from recordings.", default=False)]
    checkpoint: Annotated[
        StrPath | None,
        Option("The checkpoint folder.", shown_default="beside the table", is_path=True),
    ]


class Options(TableOptions, total=False):
    """Those, and the options that only decide how the work is done."""

    jobs: Annotated[
        int | None,
        Option(
            "Worker processes.",
            "N",
            shown_default="the usable cores",
            flags=("-j", "--jobs"),
            number=int,
        ),
    ]
    timeout: Annotated[
        float,
        Option("The longest that one piece may take.", "SECONDS", DEFAULT_TIMEOUT, number=float),
    ]
    memory: Annotated[
        str | None, Option("The most memory that one worker may use, such as 2G.", "SIZE")
    ]
    retry_failed: Annotated[bool, Option("Try failed pieces and features again.", default=False)]
    max_failures: Annotated[
        int | str | None,
        Option(
            "Stop with exit 1 when more pieces than this fail: a count, or a share such as 5%.", "N"
        ),
    ]


_HINTS = get_type_hints(Options, include_extras=True)
OPTIONS: dict[str, Option] = {name: get_args(hint)[1] for name, hint in _HINTS.items()}
TABLE_OPTIONS = tuple(TableOptions.__annotations__)

F = TypeVar("F", bound=Callable[..., Any])


def lists_options(function: F) -> F:
    """Spell out a function's `**options` in its signature and docstring, for `help` and editors."""
    signature = inspect.signature(function)
    own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
    names = [name for name in OPTIONS if name not in signature.parameters]
    keywords = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=OPTIONS[name].default,
            annotation=get_args(_HINTS[name])[0],
        )
        for name in names
    ]
    function.__signature__ = signature.replace(parameters=own + keywords)  # type: ignore[attr-defined]
    described = "\n".join(f"{name}: {OPTIONS[name].described}" for name in names)
    function.__doc__ = (
        f"{inspect.getdoc(function)}\n\nKeyword Args:\n{textwrap.indent(described, '    ')}"
    )
    return function
