"""PNG. Libraries see only the chunks that make up the pixels; the others are read and written here."""

import logging
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO

import imagecodecs
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from inpaint.photo import photoshop
from inpaint.photo.codecs import Stored
from inpaint.photo.colour import SRGB, Cicp
from inpaint.photo.embedded import holds_picture
from inpaint.photo.formats import check_size, check_still
from inpaint.photo.metadata import Metadata
from inpaint.photo.pillow import from_pillow, mode_of, palette_of, to_palette_image

MODES = ("L", "LA", "RGB", "RGBA")
DEEP = HAS_CICP = True

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PIXEL_CHUNKS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_PLAIN_CHUNKS = (b"gAMA", b"cHRM", b"sRGB", b"mDCV", b"cLLI", b"pHYs", b"tIME", b"oFFs", b"sCAL")
_XMP = b"XML:com.adobe.xmp"
_RAW_PROFILE = b"Raw profile type "  # how ImageMagick and GIMP store EXIF, XMP and IPTC, in hexadecimal
_PALETTE_TYPE = 3
_MOST_TEXT_BYTES = 32 << 20
_INCH_M = 0.0254

logging.getLogger("imagecodecs").addHandler(logging.NullHandler())  # it remarks on interlacing, on stderr

Chunk = tuple[bytes, bytes]


@dataclass(frozen=True, eq=False)
class Encoding:
    bits: int
    palette: np.ndarray | None


def read(file: BinaryIO) -> Stored:
    width, height, bits, colour_type = struct.unpack(">16xIIBB", file.read(26))
    check_size(width, height)
    file.seek(0)
    chunks = list(_chunks(file.read()))
    check_still(any(kind == b"acTL" and int.from_bytes(whole[8:12]) > 1 for kind, whole in chunks))
    stream = b"".join([_SIGNATURE, *(whole for kind, whole in chunks if kind in _PIXEL_CHUNKS)])
    metadata = _metadata((kind, bytes(whole[8:-4])) for kind, whole in chunks if kind not in _PIXEL_CHUNKS)
    if colour_type == _PALETTE_TYPE:
        image = PngImageFile(BytesIO(stream))
        return Stored(*from_pillow(image), metadata, Encoding(bits, palette_of(image)))
    pixels = np.atleast_3d(imagecodecs.png_decode(stream))
    return Stored(pixels, mode_of(pixels), metadata, Encoding(bits, None))


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's kind, and the whole of it: length, kind, content and checksum."""
    at, kind = len(_SIGNATURE), b""
    while kind != b"IEND":
        size, kind = struct.unpack_from(">I4s", data, at)
        yield kind, memoryview(data)[at : at + size + 12]
        at += size + 12


def _metadata(chunks: Iterable[Chunk]) -> Metadata:
    found: dict[bytes, bytes] = {}
    native, bytes_left = [], _MOST_TEXT_BYTES
    for kind, content in chunks:
        if kind in _PLAIN_CHUNKS and len(content) <= 64:
            native.append((kind, content))
        if kind not in (*_TEXT_CHUNKS, b"iCCP"):
            found[kind] = content
            continue
        with suppress(ValueError, IndexError, zlib.error):  # a damaged note does not spoil the photo
            keyword, text = _unpacked(kind, content, bytes_left)
            bytes_left -= len(text)
            if kind == b"iCCP":
                found[kind] = text
            elif keyword == _XMP:
                found[b"xmp"] = text
            elif keyword.startswith(_RAW_PROFILE):
                found[keyword.removeprefix(_RAW_PROFILE).lower()] = bytes.fromhex(
                    text.strip().split(b"\n", 2)[2].decode()
                )
            elif not holds_picture(text):
                native.append((kind, content))
    across, down, unit = struct.unpack(">IIB", found.get(b"pHYs", b"").ljust(9, b"\0")[:9])
    resources = found.get(b"8bim") or found.get(b"iptc", b"")
    if resources.startswith(b"\x1c"):
        resources = photoshop.to_bytes(photoshop.from_iptc(resources))
    cicp = found.get(b"cICP", b"")
    return Metadata.gather(
        exif=found.get(b"eXIf") or found.get(b"exif") or found.get(b"app1"),
        xmp_packet=found.get(b"xmp"),
        resources=resources,
        icc=found.get(b"iCCP") or found.get(b"icc"),
        cicp=Cicp(cicp[0], cicp[1], SRGB.matrix) if len(cicp) == 4 else None,
        dpi=(across * _INCH_M, down * _INCH_M) if unit == 1 else None,
        native=tuple(native),
    )


def _unpacked(kind: bytes, content: bytes, most_bytes: int) -> tuple[bytes, bytes]:
    keyword, text = content.split(b"\0", 1)
    if kind == b"iTXt":
        is_compressed, text = bool(text[0]), text[2:].split(b"\0", 2)[2]
    else:
        is_compressed = kind != b"tEXt"
        text = text[is_compressed:]
    if is_compressed:
        text = (inflater := zlib.decompressobj()).decompress(text, max(most_bytes, 1))
        if not inflater.eof:
            return _RAW_PROFILE, text  # cut short or too long: counted, and then found unreadable
    return keyword, text


def write(stored: Stored, file: BinaryIO) -> None:
    stream = _encode(stored)
    header_end = len(_SIGNATURE) + 25
    file.write(stream[:header_end])
    for kind, content in _metadata_chunks(stored.metadata):
        file.write(len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4))
    file.write(memoryview(stream)[header_end:])


def _encode(stored: Stored) -> bytes:
    encoding, stream = stored.encoding, BytesIO()
    if encoding and encoding.palette is not None:
        alpha = {"transparency": encoding.palette[:, 3].tobytes()} if stored.mode == "RGBA" else {}
        to_palette_image(stored.pixels, encoding.palette).save(stream, "PNG", bits=encoding.bits, **alpha)
    elif encoding and encoding.bits == 1 and stored.mode == "L":
        Image.fromarray(stored.pixels[..., 0] > 127).save(stream, "PNG")
    else:
        pixels = stored.pixels.ravel().reshape(stored.pixels.shape)  # plain strides, also for a side of 1
        # The usual level 6 takes six times as long, for a photo a tenth smaller.
        return bytes(imagecodecs.png_encode(pixels, level=2, filter=imagecodecs.PNG.FILTER.PAETH))
    return stream.getvalue()


def _metadata_chunks(metadata: Metadata) -> Iterator[Chunk]:
    if metadata.icc:
        yield b"iCCP", b"ICC profile\0\0" + zlib.compress(metadata.icc)
    if metadata.cicp and metadata.cicp[:2] != SRGB[:2] and 2 not in metadata.cicp[:2]:  # 2 is "unspecified"
        yield b"cICP", bytes([*metadata.cicp[:2], 0, 1])
    yield from metadata.native
    if metadata.dpi and b"pHYs" not in dict(metadata.native):
        yield (
            b"pHYs",
            struct.pack(">IIB", *(min(round(dots / _INCH_M), 2**31 - 1) for dots in metadata.dpi), 1),
        )
    if tags := metadata.exif.to_bytes():
        yield b"eXIf", tags
    if metadata.xmp:
        yield b"iTXt", _XMP + bytes(5) + metadata.xmp
    if resources := photoshop.to_bytes(metadata.resources):
        text = f"\nIPTC profile\n{len(resources):8}\n{resources.hex(chr(10), -36)}\n"
        yield b"zTXt", _RAW_PROFILE + b"iptc\0\0" + zlib.compress(text.encode())
