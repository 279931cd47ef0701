"""Parsing MEI into a plain tree: copies are written out, and one editorial reading is chosen."""

from copy import deepcopy

from lxml import etree

from musfeat.errors import ReadError
from musfeat.readers.markup import Element, check_notes_and_rests, parse_tree

MAX_BYTES = 64 << 20
"""Any element may point at any other, so the whole tree is held."""

_MAX_COPIED = 1_000_000
_ALTERNATIVES = {"app": ("lem", "rdg", "rdgGrp"), "choice": ("corr", "reg", "expan", "*")}
_ALTERNATIVES["rdgGrp"] = _ALTERNATIVES["app"]
_EDITS = "add abbr corr damage expan lem orig rdg reg restore sic subst supplied unclear"
_WRAPPERS = (*_EDITS.split(), "ossia", *_ALTERNATIVES)
_REFERENCES = ("startid", "endid", "plist")


def plain_tree(xml: bytes) -> tuple[Element, int]:
    """The root, without namespaces, and the number of notes that were removed as ossias."""
    if len(xml) > MAX_BYTES:
        raise ReadError(f"larger than {MAX_BYTES >> 20} MB, the limit for MEI; split the file")
    check_notes_and_rests(xml)
    # As xml:id, an identifier that is repeated or starts with a digit would stop the parser.
    # Replacing is fastest with texts of the same length.
    root = parse_tree(xml.replace(b"xml:id=", b"    id=").replace(b"xmlns=", b"space="))
    if root.tag.startswith("{"):
        for element in root.iter("*"):
            element.tag = element.tag.rpartition("}")[2]
    if b"copyof" in xml or b"sameas" in xml:
        _Copier(root).write_out(root)
    return root, sum(map(_choose_readings, root.iterchildren("music")))


def target(reference: str | None) -> str:
    """The identifier that a reference such as "#n12" points to."""
    return (reference or "").strip().removeprefix("#")


def _choose_readings(music: Element) -> int:
    editorial = list(music.iter("del", *_WRAPPERS))
    if not editorial:
        return 0
    left_out = 0
    # Inner elements first, so that no note is counted twice.
    for element in reversed(editorial):
        if element.tag in _ALTERNATIVES:
            found = (element.find(choice) for choice in _ALTERNATIVES[element.tag])
            element[:] = [one for one in found if one is not None][:1]
        elif element.tag == "ossia":
            for alternative in _ossias(element):
                left_out += len(alternative.findall(".//note"))
                element.remove(alternative)
    etree.strip_elements(music, "del", with_tail=False)
    etree.strip_tags(music, *_WRAPPERS)
    return left_out


def _ossias(ossia: Element) -> list[Element]:
    """The children that are alternatives. Before MEI 4, these were staves without a number."""
    if named := list(ossia.iterchildren("oStaff", "oLayer")):
        return named
    unnumbered = [child for child in ossia if not child.get("n")]
    return unnumbered if 0 < len(unnumbered) < len(ossia) else ossia[:-1]


class _Copier:
    """Gives each element with `copyof` or `sameas` the attributes and children of its original."""

    def __init__(self, root: Element) -> None:
        named = reversed(root.xpath("//*[@id]"))
        self._by_id = {element.get("id"): element for element in named}
        self._pending = set(root.xpath("//*[@copyof or @sameas]"))
        self._open: set[Element] = set()
        self._copied = 0

    def write_out(self, within: Element) -> None:
        for element in list(within.iter("*")):
            if element in self._open:
                raise ReadError("an element is a copy of one that holds it; check copyof")
            if element in self._pending:
                self._pending.remove(element)
                self._fill(element)

    def _fill(self, copy: Element) -> None:
        original = self._by_id.get(target(copy.get("copyof") or copy.get("sameas")))
        if original is None or original in self._open or original is copy:
            return
        self._open.add(copy)
        self.write_out(original)
        self._open.remove(copy)
        for name, value in original.items():
            if name not in ("id", "sameas") and copy.get(name) is None:
                copy.set(name, value)
        if not len(copy) and len(original):
            copy.extend(map(deepcopy, original))
            self._rename_within(copy)

    def _rename_within(self, copy: Element) -> None:
        """Give copied elements new identifiers, which the copied ties and slurs then refer to."""
        elements = list(copy.iterdescendants("*"))
        self._copied += len(elements)
        if self._copied > _MAX_COPIED:
            raise ReadError("its copyof attributes multiply without end", copy.sourceline)
        renamed = {}
        for number, element in enumerate(elements):
            if name := element.get("id"):
                renamed[name] = f"copy:{self._copied}:{number}"
                element.set("id", renamed[name])
        for element in elements if renamed else ():
            for attribute in _REFERENCES:
                if names := element.get(attribute, "").split():
                    element.set(attribute, " ".join(renamed.get(target(n), n) for n in names))
