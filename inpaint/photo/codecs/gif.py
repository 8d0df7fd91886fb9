"""Still GIF. The fill takes the nearest colours of the file's palette."""

import struct
from dataclasses import dataclass
from io import BytesIO
from typing import Any, BinaryIO

import numpy as np
from PIL.GifImagePlugin import GifImageFile

from inpaint.photo.codecs import Stored
from inpaint.photo.embedded import holds_picture
from inpaint.photo.formats import check_size, check_still
from inpaint.photo.metadata import Metadata
from inpaint.photo.pillow import from_pillow, palette_of, to_palette_image, to_pillow

MODES = ("RGB", "RGBA")
DEEP = HAS_CICP = False

_XMP, _ICC = b"!\xff\x0bXMP DataXMP", b"!\xff\x0bICCRGBG1012"
_XMP_END = bytes([1, *range(255, -1, -1), 0])  # leads a reader that takes XMP for blocks to their end
_BLOCK_BYTES = 255


@dataclass(frozen=True, eq=False)
class Encoding:
    palette: np.ndarray | None


def read(file: BinaryIO) -> Stored:
    data = file.read()
    check_size(*struct.unpack_from("<6xHH", data))
    gif = GifImageFile(BytesIO(data))
    check_size(*gif.size)  # a frame may be larger than the header says
    check_still(gif.is_animated)
    image = gif.convert("P")  # Pillow opens a grey palette as plain grey
    comment = gif.info.get("comment", b"")
    metadata = Metadata.gather(
        xmp_packet=data.partition(_XMP)[2].partition(_XMP_END[:3])[0],
        icc=_unblocked(data.partition(_ICC)[2]),
        native=((b"comment", comment),) if comment and not holds_picture(comment) else (),
    )
    return Stored(*from_pillow(image), metadata, Encoding(palette_of(image)))


def _unblocked(blocks: bytes) -> bytes:
    stream = BytesIO(blocks)
    return b"".join(iter(lambda: stream.read(int.from_bytes(stream.read(1))), b""))


def write(stored: Stored, file: BinaryIO) -> None:
    metadata, plain = stored.metadata, BytesIO()
    options: dict[str, Any] = {kind.decode(): content for kind, content in metadata.native}
    if stored.encoding is None:
        image = to_pillow(stored.pixels, stored.mode)
    else:
        palette = stored.encoding.palette
        image, options["optimize"] = to_palette_image(stored.pixels, palette), False
        if palette[:, 3].min() == 0:
            options["transparency"] = int(palette[:, 3].argmin())
    image.save(plain, "GIF", **options)
    data = plain.getvalue()
    palette_end = 13 + (3 * 2 ** (1 + data[10] % 8) if data[10] & 0x80 else 0)
    file.write(b"GIF89a" + data[6:palette_end])
    if metadata.xmp:
        file.write(_XMP + metadata.xmp + _XMP_END)
    if metadata.icc:
        blocks = (metadata.icc[at : at + _BLOCK_BYTES] for at in range(0, len(metadata.icc), _BLOCK_BYTES))
        file.write(_ICC + b"".join(bytes([len(block)]) + block for block in blocks) + b"\0")
    file.write(data[palette_end:])
