"""HEIC. Only the main picture is read, so thumbnails, depth maps and gain maps stay behind."""

from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
import pillow_heif

from inpaint.photo.codecs import Stored, heif_boxes
from inpaint.photo.colour import IDENTITY_MATRIX, SRGB, Cicp
from inpaint.photo.exif import PREFIX
from inpaint.photo.formats import Refused, check_size, check_still
from inpaint.photo.metadata import Metadata
from inpaint.photo.orientation import to_stored
from inpaint.photo.pillow import mode_of
from inpaint.photo.samples import narrowed, unpremultiplied, widened

MODES = ("L", "LA", "RGB", "RGBA")
DEEP = HAS_CICP = True
QUALITY = 60

_TILE_PX = 512  # as phones write it, and as their decoders expect
_LONGEST_UNTILED_PX = 2048
_LIGHT_LEVELS = (
    "content_light_level",
    "mastering_display_colour_volume",
    "ambient_viewing_environment",
    "nominal_diffuse_white_luminance",
    "pixel_aspect_ratio",
)


@dataclass(frozen=True)
class Encoding:
    bits: int = 10
    chroma: int = 420
    properties: dict[str, Any] = field(default_factory=dict)


def read(file: BinaryIO) -> Stored:
    data = file.read()
    check_still(pillow_heif.get_file_mimetype(data[:12]).endswith("sequence"))
    heif_boxes.check_whole(data)
    try:
        heif = pillow_heif.open_heif(data, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    except RuntimeError as error:
        if "Security limit" not in str(error):
            raise
        raise Refused("is too large, or has too many parts. Use a smaller copy.") from error
    check_size(*heif.size)
    _check_single(heif)
    info, bits = heif.info, heif.info["bit_depth"]
    pixels = widened(np.atleast_3d(np.asarray(heif)), bits)
    if heif.premultiplied_alpha:
        pixels = unpremultiplied(pixels)
    nclx = info.get("nclx_profile")
    cicp = nclx and Cicp(
        nclx["color_primaries"], nclx["transfer_characteristics"], nclx["matrix_coefficients"]
    )
    metadata = Metadata.gather(info["exif"], info.get("xmp"), icc=info.get("icc_profile"), cicp=cicp)
    properties = {name: info[name] for name in _LIGHT_LEVELS if name in info}
    encoding = Encoding(max(bits, 8), info.get("chroma", 420), properties)
    # libheif has turned it upright, and turns it by the EXIF tag when it writes.
    return Stored(to_stored(pixels, metadata.orientation), mode_of(pixels), metadata, encoding)


def _check_single(heif: pillow_heif.HeifFile) -> None:
    """A spatial photo's two eyes, and other renderings of the same picture, do not count."""
    groups = heif.info.get("entity_groups", [])
    views = {index for group in groups if group["type"] in ("ster", "altr") for index in group["images"]}
    if set(range(len(heif))) - views - {heif.primary_index}:
        raise Refused(
            f"holds {len(heif)} photos, and the others would be lost. Export the one that you want."
        )


def write(stored: Stored, file: BinaryIO) -> None:
    encoding = stored.encoding or Encoding()
    metadata = stored.metadata.with_orientation(stored.metadata.orientation)  # XMP's would turn it too
    bits = 8 if stored.pixels.dtype == np.uint8 else encoding.bits
    pixels = np.ascontiguousarray(narrowed(stored.pixels, bits))
    height, width = pixels.shape[:2]
    cicp, tags = metadata.cicp or SRGB, metadata.exif.to_bytes()
    lossless = cicp.matrix == IDENTITY_MATRIX
    pillow_heif.encode(
        stored.mode if bits == 8 else f"{stored.mode};{bits}",
        (width, height),
        pixels.reshape(-1).view(np.uint8).data,
        file,
        bit_depth=bits,
        quality=-1 if lossless else QUALITY,
        chroma=444 if lossless else encoding.chroma,
        enc_params={"preset": "ultrafast"},  # at this quality, slower presets gain nothing on a still
        tile_size=_TILE_PX if max(width, height) > _LONGEST_UNTILED_PX else 0,
        exif=PREFIX + tags if tags else None,
        xmp=metadata.xmp or None,
        icc_profile=metadata.icc or None,
        # Beside a profile, some readers would go by these numbers instead.
        save_nclx_profile=bool(metadata.cicp) or not metadata.icc,
        color_primaries=cicp.primaries,
        transfer_characteristics=cicp.transfer,
        matrix_coefficients=cicp.matrix,
        full_range_flag=1,
        **encoding.properties,
    )
