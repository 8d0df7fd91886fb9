"""XMP, without the pictures in it and without claims about pictures that are no longer attached."""

import re
from collections.abc import Iterator
from xml.dom import minidom
from xml.parsers.expat import ExpatError

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
# Depth maps, gain maps, the unblurred original of a portrait, and the list of what follows a JPEG.
_PICTURE_NAMESPACES = re.compile(
    r"ns\.google\.com/photos/(dd/|1\.0/(image|depthmap|container|audio|focus))"
    r"|ns\.adobe\.com/hdr-gain-map|ns\.apple\.com/(HDRGainMap|depthData|pixeldatainfo)"
)
_PICTURE_PROPERTIES = re.compile(r"Thumbnails|PageInfo|HasExtendedXMP|MotionPhoto.*|MicroVideo.*")
_ORIENTATION = re.compile(rb"""(tiff:Orientation(?:=["']|>))\d""")
_BASE64_LINE = re.compile(r"[A-Za-z0-9+/]{60}")
_SHORTEST_BLOB = 256
_MOST_BYTES = 8 << 20

Property = minidom.Attr | minidom.Element


def clean(packet: bytes) -> bytes:
    """Empty if it is not well-formed, since nothing can then be said about its content."""
    packet = packet.strip(b"\0 \r\n\t")
    if not packet or len(packet) > _MOST_BYTES or b"<!DOCTYPE" in packet or b"\0" in packet:
        return b""
    try:
        document = minidom.parseString(packet)
        pictures = [node for node in _properties(document) if _is_picture(node)]
        for node in pictures:
            _remove(node)
        return _to_bytes(document) if pictures else packet
    except (ExpatError, LookupError, ValueError, RecursionError):
        return b""


def shortened(packet: bytes, most_bytes: int) -> bytes:
    """A cleaned packet, less its longest properties if it does not fit."""
    if len(packet) <= most_bytes:
        return packet
    document = minidom.parseString(packet)
    excess = len(_to_bytes(document)) - most_bytes
    for node in sorted(_properties(document), key=_length, reverse=True):
        if excess <= 0:
            break
        excess -= _length(node)
        _remove(node)
    packet = _to_bytes(document)
    return packet if len(packet) <= most_bytes else b""


def with_orientation(packet: bytes, orientation: int) -> bytes:
    return _ORIENTATION.sub(rb"\g<1>%d" % orientation, packet)


def _properties(document: minidom.Document) -> Iterator[Property]:
    for root in document.getElementsByTagNameNS(_RDF, "RDF")[:1]:
        for description in _children(root):
            attributes = description.attributes.values()
            yield from (node for node in attributes if node.prefix not in ("xmlns", "rdf"))
            yield from _children(description)


def _children(element: minidom.Element) -> list[minidom.Element]:
    return [node for node in element.childNodes if isinstance(node, minidom.Element)]


def _values(node: Property) -> Iterator[str]:
    if isinstance(node, minidom.Attr):
        yield node.value
        return
    yield "".join(part.data for part in node.childNodes if isinstance(part, minidom.Text))
    yield from (attribute.value for attribute in node.attributes.values())
    for inner in _children(node):
        yield from _values(inner)


def _is_picture(node: Property) -> bool:
    if _PICTURE_NAMESPACES.search(node.namespaceURI or "") or _PICTURE_PROPERTIES.fullmatch(node.localName):
        return True
    return any(len(text) >= _SHORTEST_BLOB and _is_base64(text) for text in _values(node))


def _is_base64(text: str) -> bool:
    return "://" not in text and _BASE64_LINE.search(text) is not None


def _length(node: Property) -> int:
    return len((node.value if isinstance(node, minidom.Attr) else node.toxml()).encode())


def _remove(node: Property) -> None:
    if isinstance(node, minidom.Element):
        node.parentNode.removeChild(node)  # type: ignore[union-attr]
    elif node.ownerElement:
        node.ownerElement.removeAttributeNode(node)


def _to_bytes(document: minidom.Document) -> bytes:
    return "".join(node.toxml() for node in document.childNodes).encode()
