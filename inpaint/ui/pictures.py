"""Pictures for the browser, encoded here so that they keep their colour profile."""

import base64
import io

from PIL import Image


def encode(image: Image.Image, lossless: bool = False) -> tuple[bytes, str]:
    """The file's bytes and its media type. Nothing of the photo's metadata goes with it."""
    file, profile = io.BytesIO(), image.info.get("icc_profile")
    if lossless or image.has_transparency_data:
        image.save(file, "PNG", compress_level=1, icc_profile=profile)
        return file.getvalue(), "image/png"
    image.save(file, "JPEG", quality=92, subsampling=0, icc_profile=profile)
    return file.getvalue(), "image/jpeg"


def data_url(image: Image.Image) -> str:
    content, media_type = encode(image)
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
