"""Photoshop's image resources, which is where JPEG and TIFF files keep IPTC captions and credits."""

import struct

IPTC = 0x0404
# Resolution, IPTC and its digest, the copyright flag and address, and paths. The rest includes previews.
_KEPT = {0x03ED, IPTC, 0x0425, 0x040A, 0x040B, *range(0x07D0, 0x0BB8)}
_IPTC_PREVIEW = {(2, 125), (2, 200), (2, 201), (2, 202), (8, 10)}

Resources = dict[int, tuple[bytes, bytes]]  # by number: the name as it is stored, and the data


def parse(data: bytes) -> Resources:
    """The resources that hold no picture."""
    resources, at = {}, 0
    while data[at : at + 4] == b"8BIM" and at + 12 <= len(data):
        number = int.from_bytes(data[at + 4 : at + 6])
        name = data[at + 6 : at + 8 + data[at + 6] // 2 * 2]
        start = at + 10 + len(name)
        size = int.from_bytes(data[start - 4 : start])
        if number in _KEPT and start + size <= len(data):
            content = data[start : start + size]
            resources[number] = name, _without_preview(content) if number == IPTC else content
        at = start + size + size % 2
    return resources


def from_iptc(data: bytes) -> Resources:
    return {IPTC: (b"\0\0", _without_preview(data))} if data else {}


def to_bytes(resources: Resources) -> bytes:
    return b"".join(
        struct.pack(">4sH", b"8BIM", number) + name + len(data).to_bytes(4) + data + bytes(len(data) % 2)
        for number, (name, data) in resources.items()
    )


def _without_preview(iptc: bytes) -> bytes:
    kept, at = [], 0
    while at + 5 <= len(iptc) and iptc[at] == 0x1C:
        record, dataset, size = struct.unpack_from(">BBH", iptc, at + 1)
        start = at + 5
        if size & 0x8000:  # the length of the length
            start += size & 0x7FFF
            size = int.from_bytes(iptc[at + 5 : start])
        if (record, dataset) not in _IPTC_PREVIEW:
            kept.append(iptc[at : start + size])
        at = start + size
    return b"".join(kept)
