"""BMP. Pillow writes the oldest header, so a file with alpha or a profile gets the newest here."""

import struct
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.BmpImagePlugin import BmpImageFile

from inpaint.photo.codecs import Stored
from inpaint.photo.formats import check_size
from inpaint.photo.metadata import Metadata
from inpaint.photo.pillow import from_pillow, palette_of, to_palette_image, to_pillow

MODES = ("L", "RGB", "RGBA")
DEEP = HAS_CICP = False

_FILE_HEADER_BYTES, _OLD_HEADER_BYTES, _NEW_HEADER_BYTES = 14, 40, 124
# What the newest header adds: four channel masks, the colour space, the intent, the profile's place.
_NEW_FIELDS = struct.Struct("<4I4s48xIII4x")
_BGRA_MASKS = (0xFF0000, 0xFF00, 0xFF, 0xFF000000)
_EMBEDDED_PROFILE, _SRGB = b"DEBM", b"BGRs"
_BIT_FIELDS, _PERCEPTUAL = 3, 4
_MOST_PROFILE_BYTES = 8 << 20


@dataclass(frozen=True, eq=False)
class Encoding:
    is_bilevel: bool
    palette: np.ndarray | None


def read(file: BinaryIO) -> Stored:
    image = BmpImageFile(file)
    check_size(*image.size)
    pixels, mode = from_pillow(image)
    metadata = Metadata.gather(icc=_profile(file), dpi=image.info.get("dpi"))
    return Stored(pixels, mode, metadata, Encoding(image.mode == "1", palette_of(image)))


def _profile(file: BinaryIO) -> bytes:
    file.seek(_FILE_HEADER_BYTES)
    header = file.read(_NEW_HEADER_BYTES)
    if header[0] != _NEW_HEADER_BYTES:
        return b""
    *_, space, _, offset, size = _NEW_FIELDS.unpack_from(header, _OLD_HEADER_BYTES)
    file.seek(_FILE_HEADER_BYTES + offset)
    return file.read(size) if space == _EMBEDDED_PROFILE and size <= _MOST_PROFILE_BYTES else b""


def write(stored: Stored, file: BinaryIO) -> None:
    encoding, icc, has_alpha = stored.encoding, stored.metadata.icc, stored.mode == "RGBA"
    if encoding and encoding.palette is not None:
        image = to_palette_image(stored.pixels, encoding.palette)
    elif encoding and encoding.is_bilevel:
        image = Image.fromarray(stored.pixels[..., 0] > 127)
    else:
        image = to_pillow(stored.pixels, stored.mode)
    dpi = stored.metadata.dpi or (96, 96)
    if not (has_alpha or icc):
        image.save(file, "BMP", dpi=dpi)
        return
    image.save(plain := BytesIO(), "BMP", dpi=dpi)
    data, old_end = plain.getbuffer(), _FILE_HEADER_BYTES + _OLD_HEADER_BYTES
    profile_start = len(data) + _NEW_FIELDS.size
    pixels_start = struct.unpack_from("<I", data, 10)[0] + _NEW_FIELDS.size
    struct.pack_into("<IIII", data, 2, profile_start + len(icc), 0, pixels_start, _NEW_HEADER_BYTES)
    struct.pack_into("<I", data, 30, _BIT_FIELDS if has_alpha else 0)
    space, place = (_EMBEDDED_PROFILE, profile_start - _FILE_HEADER_BYTES) if icc else (_SRGB, 0)
    added = _NEW_FIELDS.pack(*_BGRA_MASKS, space, _PERCEPTUAL, place, len(icc))
    file.writelines([data[:old_end], added, data[old_end:], icc])
