"""Results that turn into pandas DataFrames and show themselves as HTML in a notebook."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from html import escape
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

_ROWS_SHOWN, _COLUMNS_SHOWN = 30, 24


class Tabular:
    """A subclass gives its rows in `records`. Then `pandas.DataFrame(result)` works too."""

    def records(self) -> list[dict[str, Any]]:
        """One dictionary for each row."""
        raise NotImplementedError

    def caption(self) -> list[str]:
        """The paragraphs that a notebook shows above the rows."""
        return []

    def to_frame(self) -> "pd.DataFrame":
        """As a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.records())

    def __iter__(self) -> Iterator[Any]:
        return iter(self.records())

    def _repr_html_(self) -> str:
        return as_html(self.caption(), _tidied(self.to_frame()))


class Results(list[T], Tabular, Generic[T]):
    """A list of results, such as predictions or matches."""

    def records(self) -> list[dict[str, Any]]:
        return [record_of(result) for result in self]


def record_of(result: Any) -> dict[str, Any]:
    """The row for a dataclass or a named tuple. A mapping of numbers gets a column for each key."""
    if hasattr(result, "record"):
        return result.record()
    if is_dataclass(result):
        values = {field.name: getattr(result, field.name) for field in fields(result)}
    else:
        values = result._asdict() if hasattr(result, "_asdict") else {"value": result}
    record: dict[str, Any] = {}
    for name, value in values.items():
        if name == "probabilities" and isinstance(value, Mapping):
            record |= {f"p({key})": share for key, share in value.items()}
        elif not callable(value):
            record[name] = value
    return record


def _tidied(frame: "pd.DataFrame") -> "pd.DataFrame":
    """Without empty columns, and with intervals in a few digits, which pandas would not round."""
    frame = frame.dropna(axis="columns", how="all").copy()
    for name in frame.columns:
        if frame[name].dtype == object:
            frame[name] = frame[name].map(_short)
    return frame


def _short(cell: Any) -> Any:
    if isinstance(cell, tuple) and len(cell) == 2 and all(isinstance(x, float) for x in cell):
        return "{:.5g} to {:.5g}".format(*cell)
    return cell


def as_html(paragraphs: list[str], frame: "pd.DataFrame") -> str:
    """All text is escaped, and a notebook is told not to take dollar signs in it for formulas."""
    import pandas as pd

    with pd.option_context("display.html.use_mathjax", False, "display.max_colwidth", 80):
        rows = frame.to_html(
            max_rows=_ROWS_SHOWN, max_cols=_COLUMNS_SHOWN, show_dimensions="truncate", notebook=True
        )
    above = "".join(f"<p>{escape(text)}</p>" for text in paragraphs)
    return f'<div class="tex2jax_ignore mathjax_ignore">{above}{rows if len(frame) else ""}</div>'
