"""The public verbs. A Remover owns loaded models and nothing of any photo."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from inpaint.choices import DEVICES, ENGINES, QUALITIES, SEGMENTERS
from inpaint.devices import choose_device
from inpaint.engine.filling import fill_photo
from inpaint.engine.loading import load_engine
from inpaint.engine.pyramid import Pyramid
from inpaint.engine.views import Level
from inpaint.errors import InpaintError
from inpaint.masks import default_growth_px, grow_mask
from inpaint.photo import Photo

if TYPE_CHECKING:
    from inpaint.selection.clicks import ClickSelector
    from inpaint.selection.people import Person
    from inpaint.selection.text import Lettering

__all__ = ["Level", "Remover"]

Model = TypeVar("Model")
Points = Sequence[tuple[float, float]]


class Remover:
    """Removes things from photos. Models load on first use; threads may share one Remover."""

    def __init__(
        self,
        quality: str = QUALITIES[0],
        device: str = DEVICES[0],
        engine: str = ENGINES[0],
        weights: str | PathLike[str] | None = None,
        segmenter: str = SEGMENTERS[0],
        sam_checkpoint: str | PathLike[str] | None = None,
    ) -> None:
        self.quality = _one_of("quality", quality, QUALITIES)
        self.engine = _one_of("engine", engine, ENGINES)
        self.device = choose_device(_one_of("device", device, DEVICES))
        self._segmenter = _one_of("segmenter", segmenter, SEGMENTERS)
        self._weights = Path(weights) if weights else None
        self._sam_checkpoint = Path(sam_checkpoint) if sam_checkpoint else None
        self._models: dict[str, Any] = {}
        self._locks: dict[str, RLock] = {}

    def with_settings(self, quality: str | None = None, engine: str | None = None) -> "Remover":
        """Another Remover that shares this one's loaded models."""
        other = copy(self)
        other.quality = _one_of("quality", quality or self.quality, QUALITIES)
        other.engine = _one_of("engine", engine or self.engine, ENGINES)
        return other

    def remove(
        self,
        photo: Photo,
        mask: np.ndarray,
        grow: int | None = None,
        seed: int = 0,
        protect: np.ndarray | None = None,
    ) -> Photo:
        """`photo` with what `mask` marks (bool, H x W, True = remove) filled in.

        The mask first grows by `grow` pixels, by default in proportion to the photo. Pixels that `protect`
        marks neither change nor have any part in the fill.
        """
        return deque(self._fill(photo, mask, grow, seed, protect, show=False), maxlen=1)[0].picture

    def levels(
        self,
        photo: Photo,
        mask: np.ndarray,
        grow: int | None = None,
        seed: int = 0,
        protect: np.ndarray | None = None,
    ) -> Iterator[Level]:
        """Like `remove`, but yields each level as it is made. The last one's `picture` is the result."""
        return self._fill(photo, mask, grow, seed, protect, show=True)

    def warm_up(self) -> None:
        """Loads the fill's models and compiles its kernels, so that the first removal need not."""
        pixels = np.random.default_rng(0).integers(0, 256, (160, 160, 3), np.uint8)
        self.remove(Photo.from_array(pixels), np.pad(np.ones((60, 60), bool), 50))

    @property
    def selector(self) -> "ClickSelector":
        from inpaint.selection.clicks import ClickSelector

        return self._shared(
            "clicks", lambda: ClickSelector(self._segmenter, self._sam_checkpoint, self.device)
        )

    def select(
        self, photo: Photo, points: Points = (), exclude: Points = (), box: Sequence[float] | None = None
    ) -> np.ndarray:
        """The mask of the object at `points` (x, y), or inside `box` (left, top, right, bottom)."""
        return self.selector.select(photo, points, exclude, box)

    def find_people(self, photo: Photo) -> list["Person"]:
        from inpaint.selection.people import PeopleFinder

        return self._shared("people", lambda: PeopleFinder(self.selector, self.device)).find(photo)

    def find_text(self, photo: Photo) -> list["Lettering"]:
        from inpaint.selection.text import TextFinder

        return self._shared("text", TextFinder).find(photo)

    def _fill(
        self,
        photo: Photo,
        mask: np.ndarray,
        grow: int | None,
        seed: int,
        protect: np.ndarray | None,
        show: bool,
    ) -> Iterator[Level]:
        if not isinstance(photo, Photo):
            raise InpaintError(
                "The photo must be a Photo: use Photo.open, Photo.from_pil or Photo.from_array."
            )
        growth_px = default_growth_px(photo.shape) if grow is None else _count("grow", grow)
        unknown = hole = grow_mask(_checked("mask", mask, photo), growth_px)
        if protect is not None:
            protect = _checked("protect mask", protect, photo)
            hole, unknown = hole & ~protect, hole | protect
        if not hole.any():
            raise InpaintError("Nothing is marked for removal: the mask is empty, or all of it is protected.")
        if unknown.all():
            raise InpaintError(
                "The whole photo is marked, so nothing is left to fill it from. Mark or grow less."
            )
        return fill_photo(self._pyramid(), photo, hole, unknown, _count("seed", seed), show)

    def _pyramid(self) -> Pyramid:
        load = partial(load_engine, self.engine, self._weights, self.device, self.quality == "best")
        return self._shared(f"{self.engine} {self.quality}", load)

    def _shared(self, name: str, load: Callable[[], Model]) -> Model:
        with self._locks.setdefault(name, RLock()):
            if name not in self._models:
                self._models[name] = load()
            return self._models[name]


def _one_of(setting: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise InpaintError(f"There is no {setting} {value!r}. Choose one of: {', '.join(choices)}.")
    return value


def _count(setting: str, value: int) -> int:
    if not isinstance(value, Integral) or value < 0:
        raise InpaintError(f"{setting} must be a whole number, 0 or more, not {value!r}.")
    return int(value)


def _checked(name: str, mask: np.ndarray, photo: Photo) -> np.ndarray:
    mask = np.ascontiguousarray(mask)
    if mask.dtype != bool:
        raise InpaintError(
            f"The {name} must be a boolean array, not {mask.dtype}: pass `mask > 0`, or use read_mask."
        )
    if mask.shape != photo.shape:
        raise InpaintError(
            f"The {name}'s shape is {mask.shape}, but the photo's (height, width) is {photo.shape}."
        )
    return mask
