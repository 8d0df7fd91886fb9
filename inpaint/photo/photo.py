"""A photo: upright pixels, and what it takes to write them back as they came."""

import os
import re
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from inpaint.errors import InpaintError
from inpaint.files import written_whole
from inpaint.masks import Box
from inpaint.photo import colour, formats
from inpaint.photo.codecs import Stored, codec
from inpaint.photo.conversion import converted
from inpaint.photo.formats import FORMAT_OF_SUFFIX, SUFFIXES, Refused
from inpaint.photo.metadata import Metadata
from inpaint.photo.orientation import to_stored, to_upright
from inpaint.photo.pillow import from_pillow, mode_of, to_pillow
from inpaint.photo.samples import shrunk, to_8_bits

FileName = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Photo:
    """Never changes: an edit is a new Photo, and nothing is compressed until `save`."""

    pixels: np.ndarray = field(repr=False)  # upright, H x W x C, uint8 or uint16, read-only
    mode: str  # L, LA, RGB, RGBA or CMYK; alpha is not premultiplied
    format: str = "png"
    metadata: Metadata = field(default_factory=Metadata, repr=False)
    encoding: Any = field(default=None, repr=False)  # see `Stored`
    source: Path | None = None  # the file that it came from, which `save` never replaces

    def __post_init__(self) -> None:
        pixels = np.ascontiguousarray(self.pixels).view()
        pixels.flags.writeable = False
        object.__setattr__(self, "pixels", pixels)

    def __reduce__(self) -> tuple:
        return Photo, tuple(getattr(self, part.name) for part in fields(self))  # without the cached `rgb`

    @classmethod
    def open(cls, path: FileName) -> "Photo":
        path = Path(path)
        try:
            format, stored = _read(path)
        except Refused as reason:
            raise InpaintError(f"{shown(path)} {reason}") from reason
        pixels = to_upright(stored.pixels, stored.metadata.orientation)
        return cls(pixels, stored.mode, format, stored.metadata, stored.encoding, path.resolve())

    @classmethod
    def from_pil(cls, image: Image.Image) -> "Photo":
        """Turned upright by its EXIF tag. Its profile, EXIF and XMP go with it."""
        _check_size("The image", *image.size)
        pixels, mode = from_pillow(image)
        info, packet = image.info, image.info.get("xmp")
        metadata = Metadata.gather(
            info.get("exif"),
            packet.encode() if isinstance(packet, str) else packet,
            icc=info.get("icc_profile"),
            dpi=info.get("dpi"),
        )
        source = (
            Path(name).resolve() if isinstance(name := getattr(image, "filename", ""), str) and name else None
        )
        upright = converted(Stored(to_upright(pixels, metadata.orientation), mode, metadata), "tiff")
        return cls(upright.pixels, mode, "tiff" if mode == "CMYK" else "png", upright.metadata, source=source)

    @classmethod
    def from_array(cls, array: np.ndarray) -> "Photo":
        """A copy of H x W (grey) or H x W x C (grey, grey and alpha, RGB, RGBA), uint8 or uint16."""
        array = np.asarray(array)
        if array.dtype not in (np.uint8, np.uint16):
            raise InpaintError(f"Pixels must be uint8 or uint16, not {array.dtype}. Scale and convert them.")
        if array.ndim != 2 and (array.ndim != 3 or not 1 <= array.shape[2] <= 4):
            raise InpaintError(f"Pixels must be H x W, or H x W x 1 to 4 channels, not {array.shape}.")
        _check_size("The array", array.shape[1], array.shape[0])
        pixels = np.atleast_3d(array).copy()
        return cls(pixels, mode_of(pixels))

    @property
    def shape(self) -> tuple[int, int]:
        """Height and width."""
        return self.pixels.shape[0], self.pixels.shape[1]

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format][0]

    @property
    def nbytes(self) -> int:
        """The memory that it takes, once `rgb` has been used."""
        is_rgb = self.mode == "RGB" and self.pixels.dtype == np.uint8
        rgb_bytes = 0 if is_rgb else 3 * self.shape[0] * self.shape[1]
        return self.pixels.nbytes + rgb_bytes + len(getattr(self.encoding, "stream", b""))

    @cached_property
    def rgb(self) -> np.ndarray:
        """H x W x 3 uint8, read-only, for models to look at. Alpha is ignored."""
        if self.mode.startswith("RGB"):
            rgb = to_8_bits(self.pixels)
        else:
            rgb = colour.to_srgb(self.pixels, self.mode, self.metadata.icc if self.mode == "CMYK" else b"")
        if rgb.shape[2] == 4:
            rgb = cv2.cvtColor(rgb, cv2.COLOR_RGBA2RGB)
        rgb.flags.writeable = False
        return rgb

    def to_pil(self) -> Image.Image:
        """Upright, in its own mode and with its profile; 8 bits a sample."""
        image = to_pillow(self.pixels, self.mode)
        if self.metadata.icc:
            image.info["icc_profile"] = self.metadata.icc
        return image

    def with_pixels(self, pixels: np.ndarray) -> "Photo":
        """The same photo with other pixels, of any size. They are not copied: do not change them later."""
        pixels = np.atleast_3d(pixels)
        if pixels.shape[2:] != self.pixels.shape[2:] or pixels.dtype != self.pixels.dtype:
            wanted = f"H x W x {self.pixels.shape[2]} {self.pixels.dtype}"
            raise InpaintError(f"This photo's pixels must be {wanted}, not {pixels.shape} {pixels.dtype}.")
        if pixels.shape == self.pixels.shape:
            return replace(self, pixels=pixels)
        # Neither a block grid nor a palette suits another size.
        return replace(self, pixels=pixels, metadata=self.metadata.with_shape(pixels.shape), encoding=None)

    def resized(self, long_side_px: int) -> "Photo":
        """Never enlarged."""
        pixels = self._within(self.pixels, long_side_px)
        return self if pixels is self.pixels else self.with_pixels(pixels)

    def preview(self, box: Box | None = None, long_side_px: int | None = None) -> Image.Image:
        """RGB or RGBA for a screen. Save it with `info["icc_profile"]`, if it has one, or it looks dull."""
        pixels = self._within(self.pixels[box.slices] if box else self.pixels, long_side_px)
        icc = self.metadata.icc
        if not self.mode.startswith("RGB"):
            pixels, icc = colour.to_srgb(pixels, self.mode, icc), b""
        elif not colour.fits(icc, self.mode):
            icc = colour.profile_for(self.metadata.cicp)
        image = to_pillow(pixels, mode_of(pixels))
        if icc:
            image.info["icc_profile"] = icc
        return image

    def _within(self, pixels: np.ndarray, long_side_px: int | None) -> np.ndarray:
        height, width = pixels.shape[:2]
        if long_side_px is None or long_side_px >= max(height, width):
            return pixels
        scale = long_side_px / max(height, width)
        return shrunk(pixels, (max(1, round(width * scale)), max(1, round(height * scale))), "A" in self.mode)

    def check_output(self, path: FileName, format: str | None = None) -> str:
        """Raises what `save` would about the name, without encoding; returns the format it would write."""
        path = Path(path)
        try:
            self._check_place(Path(os.path.realpath(path)))  # also through a folder that `save` would make
            format = _format_for(path.suffix.lower(), format) or self.format
            if max(self.shape) > (longest := formats.LONGEST_SIDE_PX.get(format, formats.MAX_PIXELS)):
                raise Refused(
                    f"cannot be written: {format.upper()} stops at {longest} pixels a side. Use PNG."
                )
        except Refused as reason:
            raise InpaintError(f"{shown(path)} {reason}") from None
        except (OSError, ValueError) as error:
            raise InpaintError(
                f"{shown(path)} cannot be written: {_cause(error)}. Choose another name."
            ) from error
        return format

    def _check_place(self, path: Path) -> None:
        if not path.exists():
            return
        if not path.is_file():
            raise Refused("is a folder or a device, not a file. Name a file to write.")
        if self.source and self.source.exists() and path.samefile(self.source):
            raise Refused("is the photo itself, which is never overwritten. Choose another name.")

    def save(self, path: FileName, format: str | None = None) -> None:
        """In the format of the name's extension; without one, in `format` or else the photo's own."""
        format = self.check_output(path, format)
        if format == self.format:
            pixels = to_stored(self.pixels, self.metadata.orientation)
            stored = Stored(pixels, self.mode, self.metadata, self.encoding)
        else:
            stored = converted(Stored(self.pixels, self.mode, self.metadata), format)
        with written_whole(Path(path)) as draft, draft.open("w+b") as file:
            try:
                codec(format).write(stored, file)
            except (RuntimeError, ValueError) as error:  # an encoder's own limits
                raise InpaintError(
                    f"{shown(path)} cannot be written as {format.upper()}. Use PNG."
                ) from error


def shown(path: FileName) -> str:
    """A name for a one-line message."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", "?", str(path))


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def _read(path: Path) -> tuple[str, Stored]:
    try:
        if path.is_dir():
            raise Refused("is a folder, not a photo. Name a file in it.")
        if path.exists() and not path.is_file():
            raise Refused("is a pipe or a device, not a file. Save the photo as a file first.")
        file = path.open("rb")
    except FileNotFoundError as error:
        raise Refused("does not exist. Check the name.") from error
    except (OSError, ValueError) as error:
        raise Refused(f"cannot be opened: {_cause(error)}.") from error
    with file:
        format = formats.detect_format(file.read(formats.HEAD_BYTES))
        read = codec(format).read
        file.seek(0)
        try:
            stored = read(file)
            if stored.pixels.ndim != 3 or not stored.pixels.size:
                raise EOFError
        except Refused:
            raise
        except MemoryError as error:
            raise Refused("needs more memory than is free. Use a smaller copy.") from error
        except Exception as error:  # each decoder has errors of its own, of no common class
            raise Refused(
                f"is a damaged or truncated {format.upper()} file. Copy or download it again."
            ) from error
    return format, stored


def _check_size(what: str, width: int, height: int) -> None:
    if not width * height:
        raise InpaintError(f"{what} has no pixels.")
    try:
        formats.check_size(width, height)
    except Refused as reason:
        raise InpaintError(f"{what} {reason}") from None


def _format_for(suffix: str, asked: str | None) -> str | None:
    format = asked and FORMAT_OF_SUFFIX.get(f".{asked.lower()}")
    if asked and not format:
        raise Refused(f"cannot be written as {asked!r}. Choose one of: {', '.join(SUFFIXES)}.")
    if not suffix:
        return format
    if format and suffix not in SUFFIXES[format]:
        raise Refused(f"is the wrong name for a {format.upper()} file. End it in {SUFFIXES[format][0]}.")
    if suffix not in FORMAT_OF_SUFFIX:
        usual = ", ".join(suffixes[0] for suffixes in SUFFIXES.values())
        raise Refused(f"does not end in a photo's extension. Use one of: {usual}.")
    return FORMAT_OF_SUFFIX[suffix]
