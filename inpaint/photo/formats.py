"""The file formats: their extensions, first bytes and limits. Free of heavy imports, for `--help`."""

import re

MAX_PIXELS = 120_000_000

# The first extension is the usual one. An MPO file is a JPEG with further pictures after it.
SUFFIXES = {
    "jpeg": (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    "png": (".png",),
    "webp": (".webp",),
    "heic": (".heic", ".heif", ".hif"),
    "avif": (".avif",),
    "tiff": (".tif", ".tiff"),
    "bmp": (".bmp",),
    "gif": (".gif",),
}
SAVE_FORMATS = tuple(SUFFIXES)
FORMAT_OF_SUFFIX = {suffix: format for format, suffixes in SUFFIXES.items() for suffix in suffixes}
PHOTO_SUFFIXES = tuple(FORMAT_OF_SUFFIX)
LONGEST_SIDE_PX = {"jpeg": 65_500, "webp": 16_383, "heic": 32_768, "avif": 32_768, "gif": 65_535}

HEAD_BYTES = 64
_SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftyp(avi[fs]|(mif1|msf1)(....){1,6}avi[fs])",
    "heic": rb"....ftyp(he[iv][cxms]|mif1|msf1)",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "gif": rb"GIF8[79]a",
}

_USE_JPEG = "Save it as JPEG or PNG first."
RAW = "is a camera's raw file. Develop it first, and save it as JPEG or TIFF."
_LOOKALIKES = {
    rb"\Z": "is empty. Copy or download it again.",
    rb"%PDF": "is a PDF, not a photo. Export the page as JPEG or PNG.",
    rb"II\*\0....CR|....ftypcrx |FUJIFILMCCD|II(RO|RS|U\0)": RAW,
    rb"....ftyp(qt  |isom|mp4|M4V|3gp)|\x1aE\xdf\xa3|RIFF....AVI ": "is a video. Save one frame as a photo.",
    rb"8BPS": f"is a Photoshop document. {_USE_JPEG}",
    rb"\xff\x0a|\0\0\0\x0cJXL ": f"is in JPEG XL format, which cannot be read. {_USE_JPEG}",
    rb"\0\0\0\x0cjP  ": f"is in JPEG 2000 format, which cannot be read. {_USE_JPEG}",
    rb"PK\x03\x04": "is a zip archive or a document, not a photo. Take the photo out of it.",
    rb"\s*<(\?xml|svg|!DOCTYPE|!doctype|html)": "is a web page or a drawing. Save the picture itself.",
}


class Refused(Exception):
    """Why a file cannot be used: a sentence that lacks only its subject, the file's name."""


def detect_format(head: bytes) -> str:
    """The format that a file's first `HEAD_BYTES` announce. Its name has no say."""
    for signature, reason in _LOOKALIKES.items():
        if re.match(signature, head, re.DOTALL):
            raise Refused(reason)
    for format, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return format
    raise Refused("is not a photo in a known format. Use JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP or GIF.")


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise Refused(
            f"is too large: {width} x {height} pixels, over the limit of {MAX_PIXELS // 10**6} megapixels. "
            "Use a smaller copy."
        )


def check_still(is_animated: bool) -> None:
    if is_animated:
        raise Refused("is animated, and its other frames would be lost. Save one frame as a photo.")
