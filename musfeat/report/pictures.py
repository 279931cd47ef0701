"""Saving a figure in the format that its file's name asks for."""

from pathlib import Path
from typing import TYPE_CHECKING

from musfeat.errors import UsageError
from musfeat.files import StrPath, atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg", "tif", "tiff", "eps")


def picture_format(path: StrPath) -> str:
    """Call it before any long work, so that a wrong name is refused at once."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise UsageError(f"{path} is no name for a picture; end it with .png, .svg or .pdf")
    return format


def save_figure(figure: "Figure", path: StrPath) -> None:
    with atomic_write(path) as file:
        figure.savefig(file, format=picture_format(path), dpi=120)
