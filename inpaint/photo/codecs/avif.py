"""AVIF. Pillow reads its metadata but only 8 bits; imagecodecs codes any depth but no metadata."""

import os
import struct
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO

import imagecodecs
import numpy as np
from PIL.AvifImagePlugin import AvifImageFile

from inpaint.photo.codecs import Stored, heif_boxes
from inpaint.photo.colour import IDENTITY_MATRIX, SRGB, Cicp
from inpaint.photo.formats import check_size, check_still
from inpaint.photo.metadata import Metadata
from inpaint.photo.pillow import mode_of
from inpaint.photo.samples import narrowed, widened

MODES = ("L", "LA", "RGB", "RGBA")
DEEP = HAS_CICP = True
QUALITY = 88

_UNSPECIFIED = Cicp(2, 2, SRGB.matrix)
_LIGHT_LEVELS = (b"clli", b"mdcv", b"pasp")
# For each EXIF orientation: quarter turns to the left, and then the axis to mirror by.
_TURNS = {3: 2, 5: 1, 6: 3, 7: 3, 8: 1}
_MIRRORS = {2: 1, 4: 0, 5: 0, 7: 0}


@dataclass(frozen=True)
class Encoding:
    bits: int = 10
    chroma: str = "yuv420"


def read(file: BinaryIO) -> Stored:
    data = file.read()
    check_still(data[8:12] == b"avis")
    own, every = heif_boxes.properties(data)
    for kind, content in every:
        if kind == b"ispe":
            check_size(*struct.unpack(">4xII", content))
    header = AvifImageFile(BytesIO(data))
    check_still(header.is_animated)
    # A picture made of tiles has no codec settings of its own.
    flags = next(content for kind, content in own + every if kind == b"av1C")[2]
    bits = 12 if flags & 0x20 else 10 if flags & 0x40 else 8
    chroma = "yuv420" if flags & 0x04 else "yuv422" if flags & 0x08 else "yuv444"
    pixels = widened(np.atleast_3d(imagecodecs.avif_decode(data, numthreads=os.cpu_count())), bits)
    nclx = [content for kind, content in own if kind == b"colr" and content.startswith(b"nclx")]
    metadata = Metadata.gather(
        header.info.get("exif"),  # Pillow has set its orientation to the container's, which is what counts
        header.info.get("xmp"),
        icc=header.info.get("icc_profile"),
        cicp=Cicp(*struct.unpack_from(">4xHHH", nclx[0])) if nclx else None,
        native=tuple(box for box in own if box[0] in _LIGHT_LEVELS),
    )
    return Stored(pixels, mode_of(pixels), metadata, Encoding(bits, chroma))


def write(stored: Stored, file: BinaryIO) -> None:
    encoding, metadata = stored.encoding or Encoding(), stored.metadata
    bits = 8 if stored.pixels.dtype == np.uint8 else encoding.bits
    cicp = metadata.cicp or (_UNSPECIFIED if metadata.icc else SRGB)
    lossless = cicp.matrix == IDENTITY_MATRIX
    plain = imagecodecs.avif_encode(
        narrowed(stored.pixels, bits),
        100 if lossless else QUALITY,
        speed=9,
        bitspersample=bits,
        pixelformat="yuv444" if lossless else encoding.chroma,
        primaries=cicp.primaries,
        transfer=cicp.transfer,
        matrix=cicp.matrix,
        numthreads=os.cpu_count(),
    )
    properties = [*metadata.native, *([(b"colr", b"prof" + metadata.icc)] if metadata.icc else [])]
    steps = ((b"irot", _TURNS), (b"imir", _MIRRORS))
    turns = [(kind, bytes([by[metadata.orientation]])) for kind, by in steps if metadata.orientation in by]
    file.write(heif_boxes.extended(bytes(plain), properties, turns, metadata.exif.to_bytes(), metadata.xmp))
