"""From a set of photos to the mark that they share."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from inpaint.errors import InpaintError
from inpaint.masks import Box, grow_mask
from inpaint.photo import Photo
from inpaint.selection.watermark.crop import Crop, share_one_grid
from inpaint.selection.watermark.discovery import discover, isolate
from inpaint.selection.watermark.edges import Consensus, edge_field
from inpaint.selection.watermark.locator import Locator
from inpaint.selection.watermark.mark import Watermark
from inpaint.selection.watermark.matting import Matting
from inpaint.selection.watermark.pattern import Pattern, Placement, Thumbnail

LEAST_PHOTOS = 3
MOST_PHOTOS = 20  # more add time, and little else
DISCOVERY_PHOTOS = 12
MOST_CROP_PIXELS = 60_000_000  # in all crops together; a larger mark is estimated at a smaller size
SAME_SCENE = 0.85  # the correlation of two tiny copies
NO_MARK = (
    "These photos have no common mark, so nothing was changed. "
    "It takes five or more different photos with the same mark in the same place."
)


class WatermarkSearch:
    """Iterate `steps` to the end, then read `mark`. Photos that cannot be opened are passed over."""

    mark: Watermark

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths

    def run(self) -> Watermark:
        for _ in self.steps():
            pass
        return self.mark

    def steps(self) -> Iterator[float]:
        """Yields the share that is done. Raises InpaintError if there is no common mark."""
        thumbnails = yield from self._read_thumbnails()
        locator, placements = yield from _locate_roughly(thumbnails)
        step_px = _usual_step(list(placements.values()), locator.rough.field.shape)
        shape = tuple(round(side * step_px) for side in locator.rough.field.shape[:2])
        crops = []
        for path, placement in placements.items():
            guess = Placement(1 / step_px, 0, 0).inside(placement)
            crops.append(Crop(Photo.open(path).rgb, guess, shape, step_px / 2))
            yield 0.5 + 0.2 * len(crops) / len(placements)
        for blur_px in (max(0.7, step_px / 4), 0.7):
            consensus = Consensus.of(edge_field(crop.aligned(), blur_px) for crop in crops)
            pattern = Pattern(consensus.total * (consensus.agreement(blur_px) > 0.1)[..., None])
            for crop in crops:
                crop.fit(pattern, blur_px)
                yield 0.75
            share_one_grid(crops)
        aligned = [crop.aligned() for crop in crops]
        consensus = Consensus.of(map(edge_field, aligned))
        region = cv2.resize(locator.rough.field.any(axis=2).view(np.uint8), shape[::-1]).view(bool)
        outline = region & _outline(consensus, aligned)
        yield 0.85
        if not outline.any():
            raise InpaintError(NO_MARK)
        matte = Matting(aligned, [crop.trust() for crop in crops], outline).solve()
        fine = Pattern(consensus.total * outline[..., None])
        self.mark = Watermark(matte, locator, fine, step_px, len(crops))
        yield 1.0

    def _read_thumbnails(self) -> Generator[float, None, dict[Path, Thumbnail]]:
        """Of photos spread over the whole set, and one for each scene: a still scene would pass for a mark."""
        stride = max(1, len(self._paths) // MOST_PHOTOS)
        order = sorted(range(len(self._paths)), key=lambda index: index % stride)[: 3 * MOST_PHOTOS]
        thumbnails: dict[Path, Thumbnail] = {}
        scenes: list[np.ndarray] = []
        for path in (self._paths[index] for index in order):
            with suppress(InpaintError):
                thumbnail = Thumbnail.of(Photo.open(path).rgb)
                scene = _scene(thumbnail.rgb)
                if min(thumbnail.rgb.shape[:2]) >= 32 and all(scene @ other < SAME_SCENE for other in scenes):
                    thumbnails[path] = thumbnail
                    scenes.append(scene)
            yield 0.25 * len(thumbnails) / min(MOST_PHOTOS, len(order))
            if len(thumbnails) == MOST_PHOTOS:
                break
        if len(thumbnails) < LEAST_PHOTOS:
            raise InpaintError(NO_MARK)
        return thumbnails


def _scene(rgb: np.ndarray) -> np.ndarray:
    """A unit vector of the broad detail, which a mark hardly changes."""
    tiny = cv2.resize(rgb, (24, 24), interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = np.tanh((tiny - cv2.blur(tiny, (5, 5))) / 4).ravel()
    return detail / (np.linalg.norm(detail) + 1e-6)


def _locate_roughly(
    thumbnails: dict[Path, Thumbnail],
) -> Generator[float, None, tuple[Locator, dict[Path, Placement]]]:
    sighting = discover(list(thumbnails.values())[:DISCOVERY_PHOTOS])
    if not sighting or not (isolated := isolate(sighting.consensus)):
        raise InpaintError(NO_MARK)
    locator = Locator(isolated[0], sighting.known_shape, sighting.known_step_px)
    placements = {}
    for number, (path, thumbnail) in enumerate(thumbnails.items(), 1):
        if placement := locator.locate(thumbnail):
            placements[path] = placement
        yield 0.3 + 0.2 * number / len(thumbnails)
    if len(placements) < LEAST_PHOTOS:
        raise InpaintError(NO_MARK)
    # The first sight may have been of a part: look again, all around it, with every photo in line.
    frames = [placement.inverse for placement in placements.values()]
    boxes = np.array(
        [frame.box(thumbnails[path].photo_shape) for path, frame in zip(placements, frames, strict=True)]
    )
    view = Box(
        *np.quantile(boxes[:, :2], 0.3, axis=0).astype(int),
        *np.quantile(boxes[:, 2:], 0.7, axis=0).astype(int),
    )
    wide = {
        path: Placement(1, view.left, view.top).inside(placement) for path, placement in placements.items()
    }
    consensus = Consensus.of(
        place.inside(Placement(1 / place.scale, 0, 0)).cut(
            thumbnails[path].field(place.scale), (view.height, view.width)
        )
        for path, place in wide.items()
    )
    if not (isolated := isolate(consensus)):
        raise InpaintError(NO_MARK)
    pattern, box = isolated
    placements = {path: Placement(1, box.left, box.top).inside(place) for path, place in wide.items()}
    return Locator(pattern, sighting.known_shape, sighting.known_step_px), placements


def _usual_step(placements: list[Placement], shape: tuple[int, ...]) -> float:
    """The scale that most photos share, the larger in a tie, so that these need no resampling."""
    scales = np.array([placement.scale for placement in placements])
    alike = np.abs(np.log(scales[:, None] / scales)) < 0.02
    usual = np.median(scales[alike[np.lexsort((scales, alike.sum(axis=1)))[-1]]])
    return float(min(usual, np.sqrt(MOST_CROP_PIXELS / max(len(scales), 10) / (shape[0] * shape[1]))))


def _outline(consensus: Consensus, crops: list[np.ndarray]) -> np.ndarray:
    """Where the mark changes, sharply or, like a shadow, softly."""
    sharp = (consensus.agreement(1) > 0.06) & (consensus.evidence(1) > 0.35)
    halves = Consensus.of(edge_field(cv2.pyrDown(crop), 1.2) for crop in crops)
    soft = (halves.agreement(1.5) > 0.08) & (halves.evidence(1.5) > 0.7)
    return grow_mask(sharp, 2) | cv2.resize(
        soft.view(np.uint8), sharp.shape[::-1], interpolation=cv2.INTER_NEAREST
    ).view(bool)
