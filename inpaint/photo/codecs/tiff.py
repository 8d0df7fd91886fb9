"""TIFF. tifffile reads and writes the pixels; the photo's own tags are then joined to those that it wrote."""

import logging
import mmap
import struct
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from inpaint.photo import photoshop
from inpaint.photo.codecs import Stored
from inpaint.photo.exif import BYTE, ICC, IPTC, LONG, PHOTOSHOP, UNDEFINED, XMP, Exif, Folder, Tag
from inpaint.photo.formats import RAW, Refused, check_size
from inpaint.photo.metadata import Metadata
from inpaint.photo.pillow import mode_of, palette_indices
from inpaint.photo.samples import premultiplied, unpremultiplied, widened

MODES = ("L", "LA", "RGB", "RGBA", "CMYK")
DEEP, HAS_CICP = True, False

# How the pixels are laid out, which a new file says for itself.
_LAYOUT_TAGS = {*range(254, 267), 277, 278, 280, 281, 284, 292, 293, 317, 320, 322, 323, *range(338, 342)}
_LAYOUT_TAGS |= {347, *range(512, 522), *range(529, 533), 32997, 32998}
_COLOUR_CHANNELS: dict[int, int] = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
# Any other compression, such as JPEG, becomes Deflate, which is lossless too.
_KEPT_COMPRESSIONS = (COMPRESSION.NONE, COMPRESSION.LZW, COMPRESSION.PACKBITS)
_MOST_PAGES_SEEN = 64

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # it remarks on odd tags, on stderr


@dataclass(frozen=True, eq=False)
class Encoding:
    compression: COMPRESSION = COMPRESSION.ADOBE_DEFLATE
    alpha: EXTRASAMPLE = EXTRASAMPLE.UNASSALPHA
    is_bilevel: bool = False
    colormap: np.ndarray | None = None  # 3 x N, uint16


def read(file: BinaryIO) -> Stored:
    with tifffile.TiffFile(file) as tiff:
        page = tiff.pages.first
        _check(tiff, page)
        values = page.asarray(squeeze=False)  # planes, depth, H, W, samples
        encoding = Encoding(
            COMPRESSION(page.compression if page.compression in _KEPT_COMPRESSIONS else Encoding.compression),
            EXTRASAMPLE(page.extrasamples[0]) if page.extrasamples else Encoding.alpha,
            page.bitspersample == 1 and page.samplesperpixel == 1,
            page.colormap if page.photometric == PHOTOMETRIC.PALETTE else None,
        )
    values = np.moveaxis(values[:, 0], 0, -1).reshape(page.imagelength, page.imagewidth, -1)
    values = np.ascontiguousarray(values.view(np.uint8) if values.dtype == bool else values)
    if encoding.colormap is not None:
        pixels = _palette(encoding.colormap)[:, :3][values[..., 0]]
    else:
        pixels = widened(values, page.bitspersample)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        np.invert(pixels[..., 0], out=pixels[..., 0])
    mode = "CMYK" if page.photometric == PHOTOMETRIC.SEPARATED else mode_of(pixels)
    if "A" in mode and encoding.alpha == EXTRASAMPLE.ASSOCALPHA:
        pixels = unpremultiplied(pixels)
    return Stored(pixels, mode, Metadata.gather(_tags(file).without(_LAYOUT_TAGS)), encoding)


def _check(tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> None:
    is_raw = page.is_dng or page.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW)
    if is_raw or (page.is_reduced and page.subifds):
        raise Refused(RAW)
    check_size(page.imagewidth, page.imagelength)
    check_size(page.tilewidth, page.tilelength)
    others = (other.aspage() for other in tiff.pages[1:_MOST_PAGES_SEEN])
    if page.imagedepth > 1 or not all(other.is_reduced or other.is_mask for other in others):
        raise Refused("has several pages, and the others would be lost. Save each page as a file of its own.")
    colours = _COLOUR_CHANNELS.get(page.photometric)
    if colours is None or (page.photometric == PHOTOMETRIC.YCBCR and not _is_jpeg(page)):
        space = getattr(page.photometric, "name", "an unknown space")
        raise Refused(f"has its colours in {space}, which cannot be read. Save it as RGB.")
    if page.sampleformat != tifffile.SAMPLEFORMAT.UINT or page.bitspersample not in range(1, 17):
        raise Refused("has floating-point, signed or 32-bit samples. Save it with 8 or 16 bits a channel.")
    may_have_alpha = page.photometric not in (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.PALETTE)
    if page.samplesperpixel not in (colours, colours + may_have_alpha):
        raise Refused("has extra channels, which would be lost. Save a flattened copy.")
    ends = (start + size for start, size in zip(page.dataoffsets, page.databytecounts, strict=True))
    if max(ends) > tiff.filehandle.size:
        raise EOFError


def _is_jpeg(page: tifffile.TiffPage) -> bool:
    return page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)


def _tags(file: BinaryIO, whole: bool = False) -> Exif:
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return Exif.parse(data, whole)


def _palette(colormap: np.ndarray) -> np.ndarray:
    if colormap.shape[1] > 256:
        raise Refused("has a palette of more than 256 colours. Save it as RGB.")
    colours = colormap.T >> 8 if colormap.max() > 255 else colormap.T
    return np.pad(colours.astype(np.uint8), ((0, 0), (0, 1)), constant_values=255)


def write(stored: Stored, file: BinaryIO) -> None:
    metadata = stored.metadata
    tifffile.imwrite(
        file,
        **_layout(stored, stored.encoding or Encoding()),
        byteorder="<" if metadata.exif.order == "<" else ">",
        resolution=metadata.dpi,
        software=False,
        metadata=None,
    )
    file.flush()
    own = metadata.exif.without(_LAYOUT_TAGS).with_tags(_blocks(metadata))
    tags = replace(own, tags=_tags(file, whole=True).tags | own.tags)
    end = file.seek(0, 2)
    start = end + end % 2
    file.write(bytes(start - end) + tags.body(start))
    file.seek(4)
    file.write(struct.pack(tags.order + "I", start))


def _layout(stored: Stored, encoding: Encoding) -> dict[str, Any]:
    layout: dict[str, Any] = {"compression": encoding.compression}
    if encoding.compression == COMPRESSION.ADOBE_DEFLATE:
        layout["compressionargs"] = {"level": 3}
    if encoding.colormap is not None:
        indices = palette_indices(stored.pixels, _palette(encoding.colormap))
        colormap = np.pad(encoding.colormap, ((0, 0), (0, 256 - encoding.colormap.shape[1])))
        return layout | {"data": indices, "photometric": PHOTOMETRIC.PALETTE, "colormap": colormap}
    if encoding.is_bilevel:
        return layout | {"data": stored.pixels[..., 0] > 127, "photometric": PHOTOMETRIC.MINISBLACK}
    pixels, mode = stored.pixels, stored.mode
    if "A" in mode:
        layout["extrasamples"] = [encoding.alpha]
        pixels = premultiplied(pixels) if encoding.alpha == EXTRASAMPLE.ASSOCALPHA else pixels
    return layout | {
        "data": pixels[..., 0] if mode == "L" else pixels,
        "photometric": {"L": PHOTOMETRIC.MINISBLACK, "R": PHOTOMETRIC.RGB, "C": PHOTOMETRIC.SEPARATED}[
            mode[0]
        ],
        "planarconfig": None if mode == "L" else "contig",
        "predictor": encoding.compression in (COMPRESSION.LZW, COMPRESSION.ADOBE_DEFLATE),
    }


def _blocks(metadata: Metadata) -> Folder:
    others = dict(metadata.resources)
    _, iptc = others.pop(photoshop.IPTC, (b"", b""))
    iptc += bytes(-len(iptc) % 4)
    resources = photoshop.to_bytes(others)
    blocks = {
        ICC: Tag(UNDEFINED, len(metadata.icc), metadata.icc),
        XMP: Tag(BYTE, len(metadata.xmp), metadata.xmp),
        IPTC: Tag(LONG, len(iptc) // 4, iptc),
        PHOTOSHOP: Tag(BYTE, len(resources), resources),
    }
    return {code: tag for code, tag in blocks.items() if tag.data}
