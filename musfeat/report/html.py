"""Web pages from the templates. A page needs no other file, no script and no network."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from musfeat.errors import UsageError
from musfeat.files import StrPath, atomic_write

_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7b6fd0", "#8c6d31")
"""The first six are Okabe and Ito's, which colour-blind readers can tell apart."""


def render(template: str, **values: object) -> str:
    """Fill a template of `templates/`. Every value is escaped, so users' text stays text."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(values)


def check_page_name(path: StrPath | None) -> None:
    """Call it before any long work, so that a wrong name is refused at once."""
    if path is not None and not str(path).lower().endswith((".html", ".htm")):
        raise UsageError(f"{path} is not the name of a web page; end it in .html")


def write_page(path: StrPath, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode(errors="replace"))


def colour(number: int) -> str:
    """The colour of a class or a cluster, by its number."""
    if number < len(_COLOURS):
        return _COLOURS[number]
    return f"hsl({number * 137.5 % 360:.0f} 60% {35 + 12 * (number % 3)}%)"
