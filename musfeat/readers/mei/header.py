"""The fields of an MEI header."""

from collections.abc import Iterator

from musfeat.readers.markup import Element, text_of

_ROLES = {"creator": "composer"} | {r: r for r in ("composer", "lyricist", "arranger", "encoder")}


def header_fields(root: Element) -> dict[str, str]:
    """The first text given for each field."""
    fields: dict[str, str] = {}
    for head in root.iterchildren("meiHead"):
        for name, element in _candidates(head):
            # A title's own text comes before that of its subtitles.
            if name not in fields and (text := _own_text(element) or text_of(element)):
                fields[name] = text
    return fields


def _own_text(element: Element) -> str:
    return " ".join((element.text or "").split())


def _candidates(head: Element) -> Iterator[tuple[str, Element]]:
    for element in head.iter(
        "titleStmt", "work", "composer", "lyricist", "arranger", "persName", "application", "term"
    ):
        tag = element.tag
        if tag in ("titleStmt", "work"):
            yield from (("title", title) for title in element.iterchildren("title"))
        elif tag == "application":
            yield from (("application", name) for name in element.iterchildren("name"))
        elif tag == "persName":
            if role := _ROLES.get(element.get("role")):
                yield role, element
        elif tag != "term" or next(element.iterancestors("classification"), None) is not None:
            yield tag, element
