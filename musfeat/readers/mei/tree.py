"""Walking an MEI tree, choosing one editorial reading and following `copyof` references."""

from collections.abc import Iterator

from musfeat.errors import ReadError
from musfeat.readers.markup import Element, check_notes_and_rests, parse_tree

MAX_BYTES = 64 << 20
"""Any element may point at any other, so the whole tree is held."""

_ALTERNATIVES = {"app": ("lem", "rdg"), "choice": ("corr", "reg", "expan", "*")}
_WRAPPERS = {"add", "abbr", "corr", "damage", "expan", "lem", "orig", "rdg", "reg", "restore"}
_WRAPPERS |= {"sic", "subst", "supplied", "unclear"}
_MAX_COPIED = 5_000_000


class Tree:
    def __init__(self, xml: bytes) -> None:
        if len(xml) > MAX_BYTES:
            raise ReadError(f"larger than {MAX_BYTES >> 20} MB, the limit for MEI; split the file")
        check_notes_and_rests(xml)
        # As xml:id, an identifier that is repeated or starts with a digit would stop the parser.
        self.root = parse_tree(xml.replace(b"xml:id=", b"id="))
        self._by_id: dict[str | None, Element] = {}
        for element in self.root.iter("*"):
            element.tag = element.tag.rpartition("}")[2]
            if name := element.get("id"):
                self._by_id.setdefault(name, element)
        self._copied = 0

    def children(self, element: Element) -> Iterator[Element]:
        """The children in the preferred reading. A copy has those of its original."""
        original = self.original(element) if not len(element) else element
        if original is not element:
            self._copied += len(original) + 1
            if self._copied > _MAX_COPIED:
                raise ReadError("its copyof attributes multiply without end", element.sourceline)
        for child in original.iterchildren("*"):
            tag = child.tag
            if tag in _WRAPPERS:
                yield from self.children(child)
            elif tag in _ALTERNATIVES:
                found = (child.find(choice) for choice in _ALTERNATIVES[tag])
                if (chosen := next((one for one in found if one is not None), None)) is not None:
                    yield from self.children(chosen)
            elif tag != "del":
                yield child

    def attributes(self, element: Element) -> dict[str, str]:
        """An element's attributes. A copy inherits those that it lacks from its original."""
        own = dict(element.items())
        if "copyof" in own or "sameas" in own:
            return dict(self.original(element).items()) | {"id": ""} | own
        return own

    def original(self, element: Element) -> Element:
        for _ in range(100):
            name = element.get("copyof") or element.get("sameas")
            if not name or (source := self._by_id.get(target(name))) is None:
                break
            element = source
        return element


def target(reference: str | None) -> str:
    """The identifier that a reference such as "#n12" points to."""
    return (reference or "").strip().removeprefix("#")
