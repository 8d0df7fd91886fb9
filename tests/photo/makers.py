"""Inputs for the photo tests, and a second opinion on the outputs: Pillow's."""

import struct
import zlib
from io import BytesIO

import cv2
import imagecodecs
import numpy as np
import pillow_heif
from PIL import Image, ImageOps

from inpaint import Photo

pillow_heif.register_heif_opener()

PILLOW_NAMES = {
    "jpg": "JPEG",
    "png": "PNG",
    "webp": "WEBP",
    "heic": "HEIF",
    "avif": "AVIF",
    "tif": "TIFF",
    "bmp": "BMP",
    "gif": "GIF",
}
DISPLAY_P3 = imagecodecs.cms_profile(
    "rgb",
    whitepoint=(0.3127, 0.3290, 1),
    primaries=(0.68, 0.32, 1, 0.265, 0.69, 1, 0.15, 0.06, 1),
    gamma=2.2,
)
ADOBE_RGB = imagecodecs.cms_profile("adobergb")
HOLE = np.s_[8:20, 10:26]


def scene(height=40, width=60, channels=3, dtype=np.uint8, seed=0, grain=0.0):
    """Smooth, and different in every corner."""
    rng = np.random.default_rng(seed)
    coarse = rng.uniform(0.15, 0.85, (2 + height // 40, 2 + width // 40, channels))
    values = np.atleast_3d(cv2.resize(coarse, (width, height)))
    values = values + grain * rng.standard_normal(values.shape)
    return np.rint(values.clip(0, 1) * np.iinfo(dtype).max).astype(dtype)


def picture(pixels, mode=None):
    mode = mode or ("L", "LA", "RGB", "RGBA")[pixels.shape[2] - 1]
    return Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes())


def encoded(image, format, **options):
    image.save(file := BytesIO(), format, **options)
    return file.getvalue()


def exif_of(tags):
    exif = Image.Exif()
    exif.update(tags)
    return exif.tobytes()


def xmp_of(attributes="", elements=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" '
        f'xmlns:xmp="http://ns.adobe.com/xap/1.0/" dc:rights="© The owner" {attributes}>{elements}'
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def with_segment(jpeg, marker, content):
    return jpeg[:2] + bytes([0xFF, marker]) + (len(content) + 2).to_bytes(2) + content + jpeg[2:]


def png_chunk(kind, content):
    return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)


def resource(number, data):
    return struct.pack(">4sHHI", b"8BIM", number, 0, len(data)) + data + bytes(len(data) % 2)


def iptc(dataset, data):
    return struct.pack(">BBBH", 0x1C, 2, dataset, len(data)) + data


def seen(path, mode="RGB"):
    """As a viewer shows it."""
    with Image.open(path) as image:
        return np.atleast_3d(ImageOps.exif_transpose(image).convert(mode))


def patched(photo):
    """As if something had been removed in `HOLE`."""
    pixels = photo.pixels.copy()
    pixels[HOLE] = pixels[-1, -1]
    return photo.with_pixels(pixels)


def edited_copy(path, suffix=None):
    out = path.with_name(f"out{suffix or path.suffix}")
    patched(Photo.open(path)).save(out)
    return out


def distance(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b)
