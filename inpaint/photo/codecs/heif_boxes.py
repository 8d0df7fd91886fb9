"""The container of HEIC and AVIF (ISO/IEC 23008-12): boxes that list items and their properties."""

import struct
from collections.abc import Iterable, Iterator

Box = tuple[bytes, bytes]  # kind and content

_VERSION_0 = bytes(4)
_ESSENTIAL = 0x80


def check_whole(data: bytes) -> None:
    """libheif says nothing of metadata that was cut off the end."""
    for _ in _boxes(data):
        pass


def properties(data: bytes) -> tuple[list[Box], list[Box]]:
    """Those of the main picture, and all that the file has."""
    meta = _meta(data)
    inner = dict(_boxes(meta[b"iprp"]))
    every = list(_boxes(inner[b"ipco"]))
    places = _associations(inner[b"ipma"])[int.from_bytes(meta[b"pitm"][4:])]
    return [every[place - 1] for place, _ in places if place], every


def extended(plain: bytes, added: list[Box], turns: list[Box], exif: bytes, xmp: bytes) -> bytes:
    """A file fresh from libavif, with more properties for its main picture, and with metadata items."""
    meta = _meta(plain)
    main = int.from_bytes(meta[b"pitm"][4:])
    # libavif gives every item one extent: id, reference, extent count, offset, length.
    extents = struct.iter_unpack(">HHHII", meta[b"iloc"][8:])
    items = {item: plain[offset : offset + size] for item, _, _, offset, size in extents}
    entries, references = list(_boxes(meta[b"iinf"][6:])), meta.get(b"iref", _VERSION_0)
    blocks = {b"Exif\0": exif and bytes(4) + exif, b"mime\0application/rdf+xml\0": xmp}
    for description, content in blocks.items():
        if content:
            item = max(items) + 1
            items[item] = content
            entries.append((b"infe", struct.pack(">B3xHH", 2, item, 0) + description))
            references += _joined([(b"cdsc", struct.pack(">HHH", item, 1, main))])
    meta[b"iinf"] = _VERSION_0 + len(entries).to_bytes(2) + _joined(entries)
    meta[b"iprp"] = _with_properties(meta[b"iprp"], main, added, turns)
    if references != _VERSION_0:
        meta[b"iref"] = references

    def head(offset: int) -> bytes:
        meta[b"iloc"] = _VERSION_0 + b"\x44\0" + len(items).to_bytes(2)
        for item, content in items.items():
            meta[b"iloc"] += struct.pack(">HHHII", item, 0, 1, offset, len(content))
            offset += len(content)
        return _joined([next(_boxes(plain)), (b"meta", _VERSION_0 + _joined(meta.items()))])

    return head(len(head(0)) + 8) + _joined([(b"mdat", b"".join(items.values()))])


def _with_properties(iprp: bytes, main: int, added: list[Box], turns: list[Box]) -> bytes:
    inner = dict(_boxes(iprp))
    every, associations = list(_boxes(inner[b"ipco"])), _associations(inner[b"ipma"])
    for box in added:
        every.append(box)
        associations[main].append((len(every), False))
    for box in turns:
        every.append(box)
        for places in associations.values():  # the alpha picture turns too
            places.append((len(every), True))
    table = _VERSION_0 + len(associations).to_bytes(4)
    for item, places in associations.items():
        table += struct.pack(">HB", item, len(places))
        table += bytes(place | _ESSENTIAL * is_essential for place, is_essential in places)
    return _joined([(b"ipco", _joined(every)), (b"ipma", table)])


def _associations(ipma: bytes) -> dict[int, list[tuple[int, bool]]]:
    """For each item: its properties' places in the list, from 1, and whether a reader must know them."""
    item_bytes, place_bytes = 4 if ipma[0] else 2, 1 + ipma[3] % 2
    associations, at = {}, 8
    while at < len(ipma):
        start = at + item_bytes + 1
        stop = start + ipma[start - 1] * place_bytes
        values = (
            int.from_bytes(ipma[place : place + place_bytes]) for place in range(start, stop, place_bytes)
        )
        pairs = (divmod(value, _ESSENTIAL << 8 * (place_bytes - 1)) for value in values)
        associations[int.from_bytes(ipma[at : start - 1])] = [(place, bool(flag)) for flag, place in pairs]
        at = stop
    return associations


def _meta(data: bytes) -> dict[bytes, bytes]:
    return dict(_boxes(next(content for kind, content in _boxes(data) if kind == b"meta")[4:]))


def _boxes(data: bytes) -> Iterator[Box]:
    at = 0
    while at + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        start = at + 8
        if size == 1:
            size, start = int.from_bytes(data[start : start + 8]), start + 8
        at = max(at + size, start) if size else len(data)
        if at > len(data) and kind in (b"meta", b"mdat"):  # what phones append need not be a box
            raise EOFError
        yield kind, data[start:at]


def _joined(boxes: Iterable[Box]) -> bytes:
    return b"".join((8 + len(content)).to_bytes(4) + kind + content for kind, content in boxes)
