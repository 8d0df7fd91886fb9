"""A photo: upright pixels, and what it takes to write them back as they came."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from inpaint.errors import InpaintError
from inpaint.files import written_whole
from inpaint.masks import Box
from inpaint.photo.formats import SUFFIXES


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: np.ndarray
    mode: str
    format: str = "png"

    def __post_init__(self) -> None:
        self.pixels.flags.writeable = False

    @classmethod
    def open(cls, path: str | Path) -> "Photo":
        try:
            with Image.open(path) as image:
                return replace(cls.from_pil(image), format="jpeg" if image.format == "JPEG" else "png")
        except OSError as error:
            raise InpaintError(f"{path} cannot be read as a photo.") from error

    @classmethod
    def from_pil(cls, image: Image.Image) -> "Photo":
        image = ImageOps.exif_transpose(image)
        if image.mode not in ("L", "LA", "RGB", "RGBA", "CMYK"):
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        return cls(np.atleast_3d(np.asarray(image)), image.mode)

    @classmethod
    def from_array(cls, array: np.ndarray) -> "Photo":
        pixels = np.atleast_3d(array).copy()
        return cls(pixels, ("L", "LA", "RGB", "RGBA")[pixels.shape[2] - 1])

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    @property
    def suffix(self) -> str:
        return SUFFIXES[self.format][0]

    @property
    def rgb(self) -> np.ndarray:
        if self.mode == "RGB" and self.pixels.dtype == np.uint8:
            return self.pixels
        return np.asarray(self.to_pil().convert("RGB"))

    def to_pil(self) -> Image.Image:
        pixels = self.pixels if self.pixels.dtype == np.uint8 else (self.pixels >> 8).astype(np.uint8)
        return Image.frombytes(self.mode, self.shape[::-1], pixels.tobytes())

    def with_pixels(self, pixels: np.ndarray) -> "Photo":
        return replace(self, pixels=np.ascontiguousarray(np.atleast_3d(pixels)))

    def resized(self, long_side_px: int) -> "Photo":
        scale = long_side_px / max(self.shape)
        if scale >= 1:
            return self
        size = [max(1, round(side * scale)) for side in self.shape[::-1]]
        return self.with_pixels(cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA))

    def preview(self, box: Box | None = None, long_side_px: int | None = None) -> Image.Image:
        part = self.with_pixels(self.pixels[box.slices]) if box else self
        part = part.resized(long_side_px) if long_side_px else part
        return part.to_pil().convert("RGBA" if "A" in self.mode else "RGB")

    def check_output(self, path: str | Path, format: str | None = None) -> str:
        """Raises what `save` would about the name, without encoding; returns the format it would write."""
        return format or ("jpeg" if Path(path).suffix.lower() in SUFFIXES["jpeg"] else "png")

    def save(self, path: str | Path, format: str | None = None) -> None:
        with written_whole(Path(path)) as draft:
            self.to_pil().save(draft, self.check_output(path, format), quality=95)
