"""XML files as people save them, and as they should not be."""

import pytest

from musfeat.errors import NotMusic, ReadError
from musfeat.readers import builder, markup
from tests.readers.written import attributes, heard, measure, mei, musicxml, note, packed, read

TITLED = musicxml(attributes() + note("C4"), head="<movement-title>Rêve</movement-title>")
INCLUDE = '<include xmlns="http://www.w3.org/2001/XInclude" href="{}" parse="text"/>'


@pytest.mark.parametrize("declared", ["UTF-8", "ISO-8859-1", "UTF-16"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_bytes_decide_the_encoding(declared, saved):
    text = f'\r\n<?xml version="1.0" encoding="{declared}"?>\r\n{TITLED}'
    assert read(".xml", text.encode(saved)).title == "Rêve"


def test_archives_with_and_without_a_container():
    container = '<container><rootfiles><rootfile full-path="b.xml"/></rootfiles></container>'
    named = {"META-INF/container.xml": container, "a.xml": "<other/>", "b.xml": TITLED}
    assert read(".mxl", packed(named)).title == "Rêve"
    assert read(".mxl", packed({"__MACOSX/a.xml": "", "A.XML": TITLED})).title == "Rêve"


def test_the_content_decides_the_format():
    assert read(".xml", mei(measure("<mRest/>"))).format == "mei"
    assert read(".mxl", TITLED).title == read(".xml", packed({"a.xml": TITLED})).title == "Rêve"
    namespaced = TITLED.replace("<score-partwise>", '<score-partwise xmlns="urn:musicxml">')
    assert heard(read(".xml", namespaced).notes) == [(0, 1, 60)]


@pytest.mark.parametrize("text", ["<catalogue><book/></catalogue>", "<opus/>", "", "not XML"])
def test_other_xml_is_not_music(text):
    with pytest.raises(NotMusic):
        read(".xml", text)


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        (".xml", TITLED[:-30], "broken or cut short"),
        (".musicxml", "<html/>", "not a score"),
        (".musicxml", "<score-partwise/>", "no measures"),
        (".mxl", packed({"a.xml": TITLED})[:-30], "archive is damaged"),
        (".mxl", packed({"a.pdf": ""}), "no .musicxml file"),
        (".mei", TITLED, "rename it"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "zip",
)
def test_broken_scores_are_failures_with_a_cause(suffix, content, cause):
    with pytest.raises(ReadError, match=cause) as error:
        read(suffix, content)
    assert not isinstance(error.value, NotMusic)


def test_limit_on_unpacked_size(monkeypatch):
    monkeypatch.setattr(markup, "MAX_FILE_BYTES", 1 << 20)
    with pytest.raises(ReadError, match="1 MB when unpacked"):
        read(".mxl", packed({"a.xml": TITLED + " " * (1 << 20)}))


def test_too_many_notes_are_refused_before_parsing():
    with pytest.raises(ReadError, match="more than 2,000,000 notes"):
        read(".xml", "<score-partwise>" + "<note>  " * (builder.MAX_NOTES + 1))


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("root", ["score-partwise", "mei"])
def test_entities_includes_and_dtds_are_not_opened(root, streamed, tmp_path, monkeypatch):
    if streamed:
        monkeypatch.setattr(markup, "_PARSED_WHOLE", 0)
    secret, dtd = tmp_path / "secret.txt", tmp_path / "broken.dtd"
    secret.write_text("private")
    dtd.write_text("<!a parser that opens this stops")
    title = f"A&leak;{INCLUDE.format(secret.as_uri())}"
    body = TITLED.replace("Rêve", title)
    if root == "mei":
        body = mei(measure("<mRest/>"), head=f"<titleStmt><title>{title}</title></titleStmt>")
    declarations = f'<!ENTITY leak SYSTEM "{secret.as_uri()}">'
    declarations += f'<!ENTITY % more SYSTEM "{dtd.as_uri()}">%more;'
    text = f'<!DOCTYPE {root} SYSTEM "{dtd.as_uri()}" [{declarations}]>{body}'
    piece = read(".xml", text)
    assert "private" not in repr(piece.fields)
    assert "entities are not expanded" in piece.notices[0].text
    with pytest.raises(ReadError, match="declares XML entities"):
        read(".xml", text, "music21")


def test_entities_cannot_multiply():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    text = f'<!DOCTYPE score-partwise [<!ENTITY e0 "ha">{levels}]>{TITLED.replace("Rêve", "&e9;")}'
    with pytest.raises(ReadError, match="amplification"):
        read(".xml", text)
