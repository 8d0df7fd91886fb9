"""JPEG. It is written back with its own tables, subsampling and block grid, so the rest barely moves."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import Any, BinaryIO

import cv2
import imagecodecs
import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from inpaint.photo import exif, photoshop, xmp
from inpaint.photo.codecs import Stored
from inpaint.photo.embedded import holds_picture
from inpaint.photo.formats import Refused, check_size
from inpaint.photo.metadata import Metadata
from inpaint.photo.pillow import to_pillow

MODES = ("L", "RGB", "CMYK")
DEEP = HAS_CICP = False
NEW_FILE_QUALITY = 95

_START, _END, _SCAN, _COMMENT = b"\xff\xd8", b"\xff\xd9", b"\xda", b"\xfe"
_APP0, _APP1, _APP2, _APP13, _APP14 = b"\xe0", b"\xe1", b"\xe2", b"\xed", b"\xee"
_JFIF, _ICC, _ADOBE = b"JFIF\0", b"ICC_PROFILE\0", b"Adobe"
_XMP, _PHOTOSHOP = b"http://ns.adobe.com/xap/1.0/\0", b"Photoshop 3.0\0"
_MARKER = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])")
_FRAMES = {bytes([code]) for code in range(0xC0, 0xD0)} - {b"\xc4", b"\xc8", b"\xcc"}
_SCAN_HEADER_BYTES = 16  # at most
_SEGMENT_BYTES = 65_533
_PILLOW_SUBSAMPLING = {(1, 1): 0, (2, 1): 1, (2, 2): 2}
_BLOCK_PX = 16
# libjpeg doubles chroma with weights 3/4 and 1/4. These taps undo that exactly; an average would blur it.
_UNDO_UPSAMPLING = np.array([-1, 3, 3, -1], np.float32) / 4


@dataclass(frozen=True)
class Encoding:
    stream: bytes  # the first picture alone, without metadata
    space: str  # of its samples, as libjpeg names it
    tables: list[list[int]]  # for each component; the last serves the remaining ones
    chroma_step: tuple[int, int]  # across and down
    progressive: bool


def read(file: BinaryIO) -> Stored:
    data = file.read()
    *segments, (_, _, scan_start) = _segments(data)
    head = [(marker, content) for marker, content, _ in segments]
    bits, height, width = struct.unpack_from(">BHH", next(text for mark, text in head if mark in _FRAMES))
    check_size(width, height)
    if bits != 8:
        raise Refused(f"is a {bits}-bit JPEG, which cannot be read. Save it as 16-bit TIFF or PNG.")
    # The decoder would paint a missing end grey. Further pictures and videos come after the end.
    scans = memoryview(data)[scan_start : data.index(_END, scan_start) + 2]
    # JFIF and Adobe's segment tell the decoder the colour space.
    needed = [part for part in head if not _is_metadata(part[0]) or part[1].startswith((_JFIF, _ADOBE))]
    encoding = _encoding(needed, scans)
    mode = {"GRAYSCALE": "L", "YCBCR": "RGB", "RGB": "RGB"}.get(encoding.space, "CMYK")
    return Stored(_decode(encoding), mode, _metadata(head), encoding)


def _segments(data: bytes) -> Iterator[tuple[bytes, bytes, int]]:
    """Marker, content and offset, up to and including the first scan's header."""
    at = 2
    while found := _MARKER.search(data, at):
        at = found.end() + max(2, int.from_bytes(data[found.end() : found.end() + 2]))
        yield found[1], data[found.end() + 2 : at], found.start()
        if found[1] == _SCAN:
            return
    raise EOFError


def _is_metadata(marker: bytes) -> bool:
    return marker >= _APP0


def _segment(marker: bytes, content: bytes) -> bytes:
    return b"\xff" + marker + (len(content) + 2).to_bytes(2) + content


def _encoding(head: list[tuple[bytes, bytes]], scans: memoryview) -> Encoding:
    # Pillow warns of sizes that we accept, so it is shown the header of a single pixel.
    tiny = [(mark, text[:1] + b"\0\1\0\1" + text[5:] if mark in _FRAMES else text) for mark, text in head]
    stream, sample = (
        b"".join([_START, *(_segment(*part) for part in parts), rest])
        for parts, rest in ((head, scans), (tiny, scans[:_SCAN_HEADER_BYTES]))
    )
    header = JpegImageFile(BytesIO(sample))
    names, across, down, numbers = (list(column) for column in zip(*header.layer, strict=True))
    transform = header.info.get("adobe_transform")
    if len(names) == 3:
        is_rgb = "jfif" not in header.info and (transform == 0 or names == list(b"RGB"))
        space = "RGB" if is_rgb else "YCBCR"
    else:
        space = "GRAYSCALE" if len(names) == 1 else "YCCK" if transform == 2 else "CMYK"
    tables = [list(header.quantization[number]) for number in numbers]
    while len(tables) > len(header.quantization) and tables[-1] == tables[-2]:
        tables.pop()
    step = (across[0] // max(across[1:], default=1), down[0] // max(down[1:], default=1))
    can_keep_step = space == "YCBCR" and step in _PILLOW_SUBSAMPLING
    return Encoding(stream, space, tables, step if can_keep_step else (1, 1), "progressive" in header.info)


def _decode(encoding: Encoding) -> np.ndarray:
    if encoding.space in ("CMYK", "YCCK"):
        return ~imagecodecs.jpeg8_decode(encoding.stream, outcolorspace="CMYK")  # Adobe stores ink inverted
    return np.atleast_3d(imagecodecs.jpeg8_decode(encoding.stream))


def _metadata(head: list[tuple[bytes, bytes]]) -> Metadata:
    def after(marker: bytes, prefix: bytes) -> list[bytes]:
        return [text[len(prefix) :] for mark, text in head if mark == marker and text.startswith(prefix)]

    def first(marker: bytes, prefix: bytes) -> bytes:
        return next(iter(after(marker, prefix)), b"")

    native = [(_COMMENT, text) for text in after(_COMMENT, b"") if not holds_picture(text)]
    dpi = None
    if len(jfif := first(_APP0, _JFIF)) >= 7:
        native.append((_APP0, _JFIF + jfif[:7] + bytes(2)))  # with a thumbnail of 0 x 0
        unit, across, down = struct.unpack_from(">BHH", jfif, 2)
        per_inch = {1: 1, 2: 2.54}.get(unit, 0)
        dpi = across * per_inch, down * per_inch
    return Metadata.gather(
        exif=first(_APP1, exif.PREFIX),
        xmp_packet=first(_APP1, _XMP),
        resources=b"".join(after(_APP13, _PHOTOSHOP)),
        icc=b"".join(part[2:] for part in sorted(after(_APP2, _ICC))),
        dpi=dpi,
        native=tuple(native),
    )


def write(stored: Stored, file: BinaryIO) -> None:
    encoding = stored.encoding
    if encoding is None:
        stream = _encode(to_pillow(stored.pixels, stored.mode), quality=NEW_FILE_QUALITY, subsampling=0)
    else:
        stream = _encode_like(encoding, stored)
    start = next(offset for marker, _, offset in _segments(stream) if not _is_metadata(marker))
    space = encoding.space if encoding else {"L": "GRAYSCALE", "RGB": "YCBCR", "CMYK": "CMYK"}[stored.mode]
    file.write(_START + b"".join(_segment(*part) for part in _head(stored.metadata, space)))
    file.write(memoryview(stream)[start:])


def _encode(image: Image.Image, **options: Any) -> bytes:
    image.save(stream := BytesIO(), "JPEG", **options)
    return stream.getvalue()


def _encode_like(encoding: Encoding, stored: Stored) -> bytes:
    if encoding.space == "YCBCR":
        image = to_pillow(_samples(encoding, stored.pixels), "YCbCr")
    elif encoding.space == "YCCK":
        # Pillow inverts four channels and stores them as they are; our Adobe segment then says YCCK.
        image = to_pillow(np.dstack([~_to_ycbcr(stored.pixels[..., :3]), stored.pixels[..., 3]]), "CMYK")
    else:
        image = to_pillow(stored.pixels, stored.mode)
    options = {
        "qtables": encoding.tables,
        "subsampling": _PILLOW_SUBSAMPLING[encoding.chroma_step],
        "keep_rgb": encoding.space == "RGB",
    }
    stream = _encode(image, **options)
    # A second, slower pass finds the best Huffman codes. Pillow gives it two bytes a pixel to work in.
    has_room = len(stream) < 1.8 * image.width * image.height
    if has_room and (encoding.progressive or len(stream) > 1.05 * len(encoding.stream)):
        return _encode(image, **options, optimize=True, progressive=encoding.progressive)
    return stream


def _to_ycbcr(rgb: np.ndarray) -> np.ndarray:
    weights = [[0.299, 0.587, 0.114, 0], [-0.168736, -0.331264, 0.5, 128], [0.5, -0.418688, -0.081312, 128]]
    return cv2.transform(np.ascontiguousarray(rgb), np.array(weights))


def _samples(encoding: Encoding, rgb: np.ndarray) -> np.ndarray:
    """YCbCr that compresses to the file's own coefficients, but for rounding, wherever `rgb` is as it was."""
    samples = imagecodecs.jpeg8_decode(encoding.stream, outcolorspace="YCBCR")
    before = _decode(encoding)
    # Whole blocks are replaced: values beyond white in them could still hold a trace of the old picture.
    for top in range(0, len(rgb), _BLOCK_PX):
        rows = slice(top, top + _BLOCK_PX)
        if not np.array_equal(before[rows], rgb[rows]):
            columns = (before[rows] != rgb[rows]).any(axis=0).any(axis=1)
            blocks = np.logical_or.reduceat(columns, range(0, len(columns), _BLOCK_PX))
            changed = blocks.repeat(_BLOCK_PX)[: len(columns)]
            samples[rows, changed] = _to_ycbcr(rgb[rows, changed])
    del before
    if encoding.chroma_step != (1, 1):
        for channel in (1, 2):
            cv2.insertChannel(_in_steps(cv2.extractChannel(samples, channel), encoding), samples, channel)
    return samples


def _in_steps(chroma: np.ndarray, encoding: Encoding) -> np.ndarray:
    """Each stored chroma value repeated over its pixels, so that the encoder's average gives it back."""
    across, down = encoding.chroma_step
    taps_down = _UNDO_UPSAMPLING if down == 2 else np.ones(1, np.float32)
    filtered = cv2.sepFilter2D(
        chroma, -1, _UNDO_UPSAMPLING, taps_down, anchor=(1, down - 1), borderType=cv2.BORDER_REPLICATE
    )
    filtered[:, 1::across] = filtered[:, :-1:across]
    if down == 2:
        filtered[1::2] = filtered[:-1:2]
    return filtered


def _head(metadata: Metadata, space: str) -> Iterator[tuple[bytes, bytes]]:
    jfif = [part for part in metadata.native if part[0] == _APP0]
    tags = metadata.exif.to_bytes(_SEGMENT_BYTES - len(exif.PREFIX))
    if not jfif and space in ("GRAYSCALE", "YCBCR") and (not tags or metadata.dpi != metadata.exif.dpi):
        density = [min(max(round(dots), 1), 65_535) for dots in metadata.dpi or (1, 1)]
        jfif = [(_APP0, _JFIF + struct.pack(">HBHHH", 0x0101, bool(metadata.dpi), *density, 0))]
    yield from jfif
    if tags:
        yield _APP1, exif.PREFIX + tags
    if packet := xmp.shortened(metadata.xmp, _SEGMENT_BYTES - len(_XMP)):
        yield _APP1, _XMP + packet
    profile = _split(metadata.icc, _SEGMENT_BYTES - len(_ICC) - 2)
    for number, part in enumerate(profile, 1):
        yield _APP2, _ICC + bytes([number, len(profile)]) + part
    for part in _split(photoshop.to_bytes(metadata.resources), _SEGMENT_BYTES - len(_PHOTOSHOP)):
        yield _APP13, _PHOTOSHOP + part
    if space in ("RGB", "CMYK", "YCCK"):
        yield _APP14, _ADOBE + struct.pack(">HIB", 100, 0, 2 if space == "YCCK" else 0)
    yield from (part for part in metadata.native if part[0] == _COMMENT)


def _split(data: bytes, size: int) -> list[bytes]:
    return [data[at : at + size] for at in range(0, len(data), size)]
