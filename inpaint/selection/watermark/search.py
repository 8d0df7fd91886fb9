"""From a set of photos to the mark that they share."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from inpaint.errors import InpaintError
from inpaint.masks import Box, grow_mask
from inpaint.photo import Photo
from inpaint.selection.edges import Consensus
from inpaint.selection.watermark.crop import Crop, share_one_grid
from inpaint.selection.watermark.discovery import discover, isolate
from inpaint.selection.watermark.lattice import Lattice
from inpaint.selection.watermark.locator import Locator, Thumbnail
from inpaint.selection.watermark.mark import Watermark
from inpaint.selection.watermark.matting import Matting
from inpaint.selection.watermark.pattern import Pattern, Placement

LEAST_PHOTOS = 3
MOST_PHOTOS = 20  # more add time, and little else
DISCOVERY_PHOTOS = 12
MOST_CROP_PIXELS = 60_000_000  # in all crops together; a larger mark is estimated at a smaller size
SPECK_AREA_PX = 250
SAME_SCENE = 0.7  # the correlation of two tiny copies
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
        step_px = _usual_step(list(placements.values()), locator.field.shape)
        shape = tuple(round(side * step_px) for side in locator.field.shape[:2])
        crops = []
        for path, placement in placements.items():
            guess = Placement(1 / step_px, 0, 0).inside(placement)
            crops.append(Crop(Photo.open(path).rgb, guess, shape, step_px / 2))
            yield 0.5 + 0.2 * len(crops) / len(placements)
        for blur_px in (max(0.7, step_px / 4), 0.7):
            consensus = Consensus.of(crop.aligned_field(blur_px) for crop in crops)
            agreement = consensus.agreement(blur_px)
            pattern = Pattern(consensus.total * (agreement >= min(0.1, agreement.max()))[..., None])
            for crop in crops:
                crop.fit(pattern, blur_px)
                yield 0.75
            share_one_grid(crops)
        consensus = Consensus.of(crop.aligned_field() for crop in crops)
        region = cv2.resize(_hulls(locator.field), shape[::-1]).view(bool)
        outline = region & _outline(consensus, region)
        if not outline.any():
            raise InpaintError(NO_MARK)
        yield 0.85
        lattice = Lattice(outline, region)
        matte = Matting(lattice, [crop.aligned() for crop in crops], [crop.trust() for crop in crops]).solve()
        fine = Pattern(consensus.total * outline[..., None])
        self.mark = Watermark(matte, locator, fine, step_px, len(crops))
        yield 1.0

    def _read_thumbnails(self) -> Generator[float, None, dict[Path, Thumbnail]]:
        """Spread over the whole set, and one for each scene: a still scene would pass for a mark."""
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
    view = _shared_view(
        [place.inverse.box(thumbnails[path].photo_shape) for path, place in placements.items()]
    )
    wide = {path: Placement(1, view.left, view.top).inside(place) for path, place in placements.items()}
    shape = view.height, view.width
    consensus = Consensus.of(
        place.inside(Placement(1 / place.scale, 0, 0)).cut(thumbnails[path].field(place.scale), shape)
        for path, place in wide.items()
    )
    if not (isolated := isolate(consensus)):
        raise InpaintError(NO_MARK)
    field, box = isolated
    placements = {path: Placement(1, box.left, box.top).inside(place) for path, place in wide.items()}
    if np.count_nonzero(field[..., 0]) > 0.08 * view.height * view.width and _is_scenery(
        field, thumbnails, placements
    ):
        raise InpaintError(NO_MARK)
    return Locator(field, sighting.known_shape, sighting.known_step_px), placements


def _shared_view(boxes: list[Box]) -> Box:
    """As far as enough photos reach."""
    edges = np.sort(boxes, axis=0)
    return Box(*edges[LEAST_PHOTOS - 1, :2], *edges[-LEAST_PHOTOS, 2:])


def _is_scenery(
    field: np.ndarray, thumbnails: dict[Path, Thumbnail], placements: dict[Path, Placement]
) -> bool:
    """Behind a mark the colours change from photo to photo. A backdrop shot from a tripod keeps its own."""
    seen = [
        place.inside(Placement(1 / thumbnails[path].step_px, 0, 0)).cut(thumbnails[path].rgb, field.shape)
        for path, place in placements.items()
    ]
    colours = np.stack([picture[field[..., 0] != 0] for picture in seen]).astype(np.float32)
    colours -= np.median(colours, axis=1, keepdims=True)  # the exposure may differ
    usual = np.median(colours, axis=0)
    return bool(np.median(np.abs(colours - usual)) < 0.25 * np.median(np.abs(usual)))


def _usual_step(placements: list[Placement], shape: tuple[int, ...]) -> float:
    """The scale that most photos share, the larger in a tie, so that these need no resampling."""
    scales = np.array([placement.scale for placement in placements])
    alike = np.abs(np.log(scales[:, None] / scales)) < 0.02
    usual = np.median(scales[alike[np.lexsort((scales, alike.sum(axis=1)))[-1]]])
    return float(min(usual, np.sqrt(MOST_CROP_PIXELS / max(len(scales), 10) / (shape[0] * shape[1]))))


def _hulls(field: np.ndarray) -> np.ndarray:
    """The inside of a solid logo has no edges, yet belongs to it."""
    hulls = np.asarray(field.any(axis=2), np.uint8)
    for outline in cv2.findContours(hulls, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cv2.fillConvexPoly(hulls, cv2.convexHull(outline), (1,))
    return hulls


def _outline(consensus: Consensus, region: np.ndarray) -> np.ndarray:
    """A band along the mark's edges. A faint mark gets a lower bar, since a gap lets its inside leak out."""
    agreement = consensus.agreement(1)
    strong = np.quantile(agreement[region], 0.98)
    bar = np.clip(0.1 * strong, 0.03, 0.06)
    # Few photos agree by chance all over, in specks that would be most of the work.
    _, pieces, sizes, _ = cv2.connectedComponentsWithStats(
        ((agreement > bar) & (consensus.evidence(1) > 6 * bar)).view(np.uint8)
    )
    is_edge = sizes[:, cv2.CC_STAT_AREA] > SPECK_AREA_PX
    is_edge[pieces[agreement > 0.8 * strong]] = True
    is_edge[0] = False
    return grow_mask(is_edge[pieces], 2)
