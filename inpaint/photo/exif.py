"""EXIF, which is also how a TIFF file lays out its tags.

Only tags are read and written again, so the thumbnail and any bytes between the tags are left behind.
Pillow's `Exif` would move the maker note, which breaks the offsets in it, and change the tags' types.
"""

import struct
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from mmap import mmap
from typing import NamedTuple

from inpaint.photo.embedded import holds_picture

BYTE, ASCII, SHORT, LONG, RATIONAL, UNDEFINED = 1, 2, 3, 4, 5, 7
_TYPE_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 129: 1}

ORIENTATION, X_RESOLUTION, Y_RESOLUTION, RESOLUTION_UNIT = 274, 282, 283, 296
XMP, IPTC, PHOTOSHOP, ICC = 700, 33723, 34377, 34675
EXIF_FOLDER, GPS_FOLDER, INTEROP_FOLDER, MAKER_NOTE = 34665, 34853, 40965, 37500
PREFIX = b"Exif\0\0"

# Where further pictures lie, and Photoshop's layers and a raw converter's private data, which hold some.
_PICTURE_TAGS = {273, 279, 288, 289, 324, 325, 330, 400, 513, 514, 519, 520, 521, 559, 37724, 50740}
# Any other long run of bytes may be a picture in a form that we cannot recognise.
_KNOWN_BLOBS = {XMP, IPTC, PHOTOSHOP, ICC, MAKER_NOTE, 37510, 40091, 40092, 40093, 40094, 40095}
_LONGEST_UNKNOWN_BLOB = 2048
_MOST_BYTES = 32 << 20
_LAST_FIXED_OFFSET = 1 << 16


class Tag(NamedTuple):
    type: int
    length: int  # in values
    data: bytes


Folder = dict[int, "Tag | Folder"]


@dataclass(frozen=True)
class Exif:
    tags: Folder = field(default_factory=dict)
    order: str = "<"  # of the bytes in every tag's data
    maker_note_offset: int = 0

    @classmethod
    def parse(cls, data: bytes | mmap, whole: bool = False) -> "Exif":
        """Whatever is readable. With `whole`, the tags that locate pixels stay."""
        while data[:6] == PREFIX:
            data = data[6:]
        if len(data) < 16 or data[:2] not in (b"II", b"MM"):
            return cls()
        reader = _Reader(data, whole)
        tags = reader.folder(reader.first_offset, (EXIF_FOLDER, GPS_FOLDER))
        return cls(tags, reader.order, reader.maker_note_offset)

    def data(self, code: int) -> bytes:
        tag = self.tags.get(code)
        return tag.data if isinstance(tag, Tag) else b""

    def number(self, code: int) -> float | None:
        tag = self.tags.get(code)
        if not isinstance(tag, Tag) or not tag.length or tag.type not in (SHORT, LONG, RATIONAL):
            return None
        if tag.type == RATIONAL:
            above, below = struct.unpack_from(self.order + "II", tag.data)
            return above / below if below else None
        return struct.unpack_from(self.order + ("H" if tag.type == SHORT else "I"), tag.data)[0]

    @property
    def orientation(self) -> int:
        value = self.number(ORIENTATION)
        return int(value) if value and value in range(1, 9) else 1

    @property
    def dpi(self) -> tuple[float, float] | None:
        across, down = self.number(X_RESOLUTION), self.number(Y_RESOLUTION)
        per_inch = {2: 1, 3: 2.54}.get(int(self.number(RESOLUTION_UNIT) or 2))
        return (across * per_inch, down * per_inch) if across and down and per_inch else None

    def with_tags(self, tags: Folder) -> "Exif":
        return replace(self, tags=self.tags | tags)

    def without(self, codes: Collection[int]) -> "Exif":
        return replace(self, tags={code: tag for code, tag in self.tags.items() if code not in codes})

    def with_orientation(self, orientation: int) -> "Exif":
        if orientation == self.orientation:
            return self
        return self.with_tags({ORIENTATION: Tag(SHORT, 1, struct.pack(self.order + "H", orientation))})

    def with_size(self, width: int, height: int) -> "Exif":
        sides = {256: width, 257: height, 40962: width, 40963: height}

        def corrected(folder: Folder) -> Folder:
            new: Folder = {code: corrected(tag) for code, tag in folder.items() if isinstance(tag, dict)}
            for code in sides.keys() & folder.keys():
                new[code] = Tag(LONG, 1, struct.pack(self.order + "I", sides[code]))
            return folder | new

        return replace(self, tags=corrected(self.tags))

    def header(self, first_offset: int) -> bytes:
        return (b"II" if self.order == "<" else b"MM") + struct.pack(self.order + "HI", 42, first_offset)

    def to_bytes(self, most_bytes: int = _MOST_BYTES) -> bytes:
        """Without the `PREFIX`; empty if there are no tags. If too long, it loses its longest values."""
        tags, longest = self.tags, most_bytes
        while tags:
            body = replace(self, tags=tags).body(8)
            if 8 + len(body) <= most_bytes:
                return self.header(8) + body
            longest //= 2
            tags = _shorter_than(longest, tags)
        return b""

    def body(self, offset: int) -> bytes:
        """The tags as they would lie from `offset` in a file, the first folder first."""
        return _Writer(self, offset).written


def _shorter_than(limit: int, folder: Folder) -> Folder:
    kept: Folder = {}
    for code, tag in folder.items():
        if isinstance(tag, Tag) and len(tag.data) < limit:
            kept[code] = tag
        elif isinstance(tag, dict) and (inner := _shorter_than(limit, tag)):
            kept[code] = inner
    return kept


class _Reader:
    def __init__(self, data: bytes | mmap, whole: bool) -> None:
        self.order = "<" if data[:2] == b"II" else ">"
        self.maker_note_offset = 0
        self._data, self._whole, self._bytes_left = data, whole, _MOST_BYTES
        is_big_tiff = b"+" in data[2:4]
        self._word, self._count = ("Q", "Q") if is_big_tiff else ("I", "H")
        self._word_bytes = struct.calcsize(self.order + self._word)
        self.first_offset = self._number(self._word, self._word_bytes)

    def _number(self, kind: str, offset: int) -> int:
        return struct.unpack_from(self.order + kind, self._data, offset)[0]

    def folder(self, offset: int, subfolders: tuple[int, ...]) -> Folder:
        entry = struct.Struct(self.order + "HH" + 2 * self._word)
        start = offset + struct.calcsize(self.order + self._count)
        if start > len(self._data):
            return {}
        count = min(self._number(self._count, offset), (len(self._data) - start) // entry.size, 1000)
        tags: Folder = {}
        for position in range(start, start + count * entry.size, entry.size):
            code, type, length, pointer = entry.unpack_from(self._data, position)
            if code in (EXIF_FOLDER, GPS_FOLDER, INTEROP_FOLDER):
                inner = (INTEROP_FOLDER,) if code == EXIF_FOLDER else ()
                if code in subfolders and code not in tags:
                    tags[code] = self.folder(pointer, inner)
            elif type in _TYPE_BYTES and (self._whole or code not in _PICTURE_TAGS):
                size = length * _TYPE_BYTES[type]
                at = pointer if size > self._word_bytes else position + entry.size - self._word_bytes
                if (data := self._value(code, type, at, size)) is not None:
                    tags[code] = Tag(type, length, data)
        return {code: tag for code, tag in tags.items() if tag}

    def _value(self, code: int, type: int, offset: int, size: int) -> bytes | None:
        is_unknown_blob = type in (BYTE, UNDEFINED) and code not in _KNOWN_BLOBS
        most = _LONGEST_UNKNOWN_BLOB if is_unknown_blob else self._bytes_left
        if size > most or offset + size > len(self._data):
            return None
        self._bytes_left -= size
        data = self._data[offset : offset + size]
        cleaned_elsewhere = code in (XMP, IPTC, PHOTOSHOP, ICC)
        if not (self._whole or cleaned_elsewhere) and holds_picture(data):
            return None
        if code == MAKER_NOTE:
            self.maker_note_offset = offset
        return data


class _Writer:
    """Lays folders and values out one after another, around the maker note at its old offset."""

    def __init__(self, exif: Exif, start: int) -> None:
        self._order, self._start, self._end = exif.order, start, start
        self._buffer = bytearray()
        inner = exif.tags.get(EXIF_FOLDER)
        self._note = inner.get(MAKER_NOTE) if isinstance(inner, dict) else None
        self._note_place = range(0)
        first_folder_end = start + 6 + 12 * len(exif.tags)
        if isinstance(self._note, Tag) and first_folder_end <= exif.maker_note_offset < _LAST_FIXED_OFFSET:
            self._note_place = range(exif.maker_note_offset, exif.maker_note_offset + len(self._note.data))
        self._folder(exif.tags)
        self.written = bytes(self._buffer)

    def _reserve(self, size: int) -> int:
        offset = self._end + self._end % 2
        if offset < self._note_place.stop and offset + size > self._note_place.start:
            offset = self._note_place.stop + self._note_place.stop % 2
        self._end = offset + size
        return offset

    def _put(self, offset: int, data: bytes) -> None:
        at = offset - self._start
        self._buffer.extend(bytes(max(0, at - len(self._buffer))))
        self._buffer[at : at + len(data)] = data

    def _folder(self, tags: Folder) -> int:
        offset = self._reserve(6 + 12 * len(tags))
        entries = [self._entry(code, tags[code]) for code in sorted(tags)]
        self._put(offset, struct.pack(self._order + "H", len(tags)) + b"".join(entries) + bytes(4))
        return offset

    def _entry(self, code: int, tag: Tag | Folder) -> bytes:
        if isinstance(tag, dict):
            return struct.pack(self._order + "HHII", code, LONG, 1, self._folder(tag))
        if len(tag.data) <= 4:
            return struct.pack(self._order + "HHI4s", code, *tag)
        stays_put = tag is self._note and self._note_place
        offset = self._note_place.start if stays_put else self._reserve(len(tag.data))
        self._put(offset, tag.data)
        return struct.pack(self._order + "HHII", code, tag.type, tag.length, offset)
