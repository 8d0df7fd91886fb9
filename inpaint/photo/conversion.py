"""Fitting a photo into what a format can hold."""

from dataclasses import replace

from inpaint.photo import colour
from inpaint.photo.codecs import Stored, codec
from inpaint.photo.samples import on_white, to_8_bits


def converted(upright: Stored, format: str) -> Stored:
    """For a format that is not the photo's own. It is stored upright: not every reader turns a PNG."""
    target, pixels, mode = codec(format), upright.pixels, upright.mode
    metadata = replace(upright.metadata.with_orientation(1), native=())
    if upright.metadata.orientation > 4:
        metadata = metadata.with_shape(pixels.shape)
    if "A" in mode and "RGBA" not in target.MODES:
        pixels, mode = on_white(pixels), mode.removesuffix("A")
    if mode not in target.MODES:
        pixels, mode = colour.to_srgb(pixels, mode, metadata.icc), "RGBA" if "A" in mode else "RGB"
        metadata = replace(metadata, icc=b"", cicp=None)
    # Most readers of PNG know only profiles, so the numbers alone are never enough there.
    if not metadata.icc and mode.startswith("RGB") and (format == "png" or not target.HAS_CICP):
        metadata = replace(metadata, icc=colour.profile_for(metadata.cicp))
    return Stored(pixels if target.DEEP else to_8_bits(pixels), mode, metadata)
