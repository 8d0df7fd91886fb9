"""WebP. A lossless file stays lossless."""

import struct
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO

from PIL.WebPImagePlugin import WebPImageFile

from inpaint.photo.codecs import Stored
from inpaint.photo.formats import check_size, check_still
from inpaint.photo.metadata import Metadata
from inpaint.photo.pillow import from_pillow, to_pillow

MODES = ("RGB", "RGBA")
DEEP = HAS_CICP = False
QUALITY = 92


@dataclass(frozen=True)
class Encoding:
    lossless: bool


def read(file: BinaryIO) -> Stored:
    data = file.read()
    if data[12:16] == b"VP8X":  # the decoder allocates this canvas as it opens
        check_size(*(1 + int.from_bytes(data[at : at + 3], "little") for at in (24, 27)))
    image = WebPImageFile(BytesIO(data))
    check_size(*image.size)
    check_still(image.is_animated)
    metadata = Metadata.gather(
        image.info.get("exif"), image.info.get("xmp"), icc=image.info.get("icc_profile")
    )
    return Stored(*from_pillow(image), metadata, Encoding(_is_lossless(data)))


def _is_lossless(data: bytes) -> bool:
    at = 12
    while True:
        kind, size = struct.unpack_from("<4sI", data, at)
        if kind in (b"VP8 ", b"VP8L"):
            return kind == b"VP8L"
        at += 24 if kind == b"ANMF" else 8 + size + size % 2  # a frame's own chunks follow its header


def write(stored: Stored, file: BinaryIO) -> None:
    metadata = stored.metadata
    lossless = bool(stored.encoding and stored.encoding.lossless)
    to_pillow(stored.pixels, stored.mode).save(
        file,
        "WEBP",
        lossless=lossless,
        exact=True,  # keep the colour of transparent pixels
        quality=20 if lossless else QUALITY,  # when lossless, this is the effort
        method=1 if lossless else 3,
        icc_profile=metadata.icc,
        exif=metadata.exif.to_bytes(),
        xmp=metadata.xmp,
    )
