"""XML as people save it: packed or plain, in any encoding, parsed without entities or includes."""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

from lxml import etree

from musfeat.errors import NotMusic, ReadError
from musfeat.files import encoding_of, is_utf8
from musfeat.readers.builder import MAX_NOTES, ScoreBuilder, check_note_count
from musfeat.readers.formats import MAX_FILE_BYTES

Element: TypeAlias = etree._Element

_CHUNK = 1 << 16
_PARSED_WHOLE = 2 << 20
"""A file up to this size is parsed in one call, which is a third faster than streaming it."""
_SAFE_PARSING = {
    # Leave collect_ids alone: switching it off makes libxml2 open the DTD, whatever load_dtd says.
    "encoding": "utf-8",
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_blank_text": True,
    "remove_comments": True,
    "remove_pis": True,
}
_PARSER = etree.XMLParser(**_SAFE_PARSING)
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")


def xml_bytes(data: bytes, suffixes: tuple[str, ...] = (".musicxml", ".xml")) -> bytes:
    """The XML of a file as UTF-8. From an archive, that of the main file with such a suffix."""
    return _as_utf8(_unpack(data, suffixes) if data.startswith(b"PK") else data)


def score_root(xml: bytes, suffix: str) -> str:
    """The outermost tag of a MusicXML or MEI score, with any namespace in braces before it."""
    root = _root(xml)
    name = root.rpartition("}")[2]
    if name in ("score-partwise", "score-timewise", "mei"):
        return root
    if name == "opus" or (suffix == ".xml" and (root or b"score-partwise" not in xml[:1000])):
        raise NotMusic("XML that is not a score")
    raise ReadError("not a score: it has no <score-partwise>, <score-timewise> or <mei> at the top")


def _root(xml: bytes) -> str:
    parser = etree.XMLPullParser(events=("start",), **_SAFE_PARSING)
    for at in range(0, min(len(xml), 1 << 20), 512):
        broken = True
        with suppress(etree.XMLSyntaxError):
            parser.feed(xml[at : at + 512])
            broken = False
        for _, root in parser.read_events():
            return root.tag
        if broken:
            break
    return ""


def parse_tree(xml: bytes) -> Element:
    try:
        return etree.fromstring(xml, _PARSER)
    except etree.XMLSyntaxError as error:
        raise _as_read_error(error) from None


def stream_elements(xml: bytes, *tags: str) -> Iterator[Element]:
    """The elements with these tags. In a large file, each is emptied after use to save memory."""
    if len(xml) <= _PARSED_WHOLE:
        yield from parse_tree(xml).iter(tags)
        return
    parser = etree.XMLPullParser(events=("end",), tag=tags, **_SAFE_PARSING)
    try:
        for at in range(0, len(xml), _CHUNK):
            parser.feed(xml[at : at + _CHUNK])
            for _, element in parser.read_events():
                yield element
                element.clear()
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _as_read_error(error) from None


def _as_read_error(error: etree.XMLSyntaxError) -> ReadError:
    reason = re.sub(r",? line \d+.*", "", " ".join(error.msg.split()))
    message = f"the XML is broken or cut short ({reason}); export the file again"
    return ReadError(message, error.lineno or 0)


def notice_entities(xml: bytes, builder: ScoreBuilder) -> None:
    if (at := xml.find(b"<!ENTITY", 0, _CHUNK)) >= 0:
        builder.notice("XML entities are not expanded", xml.count(b"\n", 0, at) + 1)


def child_named(element: Element, tag: str) -> Element | None:
    """The first child with this tag. `find` does the same, but is several times slower."""
    for child in element[:]:
        if child.tag == tag:
            return child
    return None


def text_of(element: Element | None) -> str:
    """All the text within an element, on one line."""
    if element is None:
        return ""
    return " ".join(("".join(element.itertext()) if len(element) else element.text or "").split())


def check_notes_and_rests(xml: bytes) -> None:
    """Refuse too many <note> elements before any is parsed."""
    if len(xml) > len(b"<note/>") * MAX_NOTES:
        check_note_count(xml.count(b"<note>") + xml.count(b"<note "))


def check_unpacked_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ReadError(f"larger than {MAX_FILE_BYTES >> 20} MB when unpacked; split the file")


def _as_utf8(data: bytes) -> bytes:
    if b"\0" in data[:8] or not is_utf8(data):
        declared = _DECLARED_ENCODING.match(data.lstrip())
        encoding = encoding_of(data, declared[1].decode() if declared else "")
        data = data.decode(encoding, "replace").encode()
    return data.removeprefix(b"\xef\xbb\xbf").lstrip()


def _unpack(data: bytes, suffixes: tuple[str, ...]) -> bytes:
    import zipfile

    def member(name: str) -> bytes:
        size = archive.getinfo(name).file_size
        check_unpacked_size(size)
        with archive.open(name) as file:
            return file.read(size + 1)

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            scores = [
                name
                for name in names
                if name.lower().endswith(suffixes)
                and not name.startswith(("META-INF/", "__MACOSX/", "Excerpts/"))
            ]
            if len(scores) != 1 and "META-INF/container.xml" in names:
                container = _as_utf8(member("META-INF/container.xml"))
                for root_file in stream_elements(container, "{*}rootfile"):
                    if root_file.get("full-path") in (scores or names):
                        return member(root_file.get("full-path"))
            if scores:
                return member(scores[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise ReadError("the archive is damaged, cut short or locked; get a whole copy") from None
    raise ReadError(f"the archive holds no {suffixes[0]} file")
