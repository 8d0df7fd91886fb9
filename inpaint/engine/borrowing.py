"""Borrowed texture: the hole repainted with patches of the photo's own known pixels."""

from dataclasses import dataclass

import cv2
import numpy as np

from inpaint.engine.canvas import ENERGY, EXTRA
from inpaint.engine.echoes import NO_ECHOES, find_echoes
from inpaint.engine.membrane import fade_inward
from inpaint.engine.patch_search import GUIDE_CHANNELS, PATCH_PX, STRIDE_PX, search, vote
from inpaint.engine.regions import BASE_PX
from inpaint.engine.restraint import restrain_to_patches
from inpaint.engine.scales import Scale
from inpaint.masks import Box


@dataclass(frozen=True)
class Effort:
    rounds: int  # of searching, then voting
    passes: int  # over all patches, per search
    radius_px: int  # of the random search
    hold_px: float  # the Gaussian's sigma: what is coarser than this stays as the level below made it
    blend_px: float  # the sigma over which neighbouring patches mix
    doubts: bool = False  # lets go of the level below where the patches fit the rim well
    wear: float = 0.0  # relative cost of each other patch that borrows from the same place


# By level. The coarse ones blend widely and hold tight, to keep the layout true; the fine ones stay sharp.
EFFORTS = [
    Effort(4, 6, 64, 1.5, 3.0, doubts=True),
    Effort(4, 3, 64, 1.5, 3.0, doubts=True),
    Effort(3, 2, 16, 2.5, 1.2, doubts=True),
    Effort(2, 2, 4, 2.0, 0.9),
    Effort(1, 1, 1, 2.5, 0.8),
]
# Where most of the window is hole, the level below is a haze, and the little that is left would repeat.
MOSTLY_HOLE_EFFORTS = [
    Effort(4, 6, 64, 4.0, 1.5, wear=0.05),
    Effort(4, 3, 64, 5.0, 1.2, wear=0.05),
    Effort(3, 2, 16, 5.0, 1.0, wear=0.05),
    Effort(2, 2, 4, 4.0, 0.9),
    EFFORTS[-1],
]

_ENERGY_HOLD = 0.7  # how far texture energy stays as the level below made it
_FACE_TOLL = 1000
_ECHO_LEVELS = 1, 2  # coarser, echoes are chance; finer, patches only shift a little
_NEARNESS = 13  # a patch from a window's width away costs this many times more


@dataclass(frozen=True)
class Matches:
    offsets: np.ndarray  # int32, rows x columns x (down, right)
    work: Box

    def doubled(self, work: Box) -> np.ndarray:
        """Starting offsets for the next finer scale, whose work box is `work`."""

        def nearest(start: int, length: int, start_below: int, count: int) -> np.ndarray:
            centres = start + np.arange(0, length - PATCH_PX + 1, STRIDE_PX) + PATCH_PX // 2
            return ((centres // 2 - PATCH_PX // 2 - start_below) // STRIDE_PX).clip(0, count - 1)

        rows = nearest(work.top, work.height, self.work.top, self.offsets.shape[0])
        columns = nearest(work.left, work.width, self.work.left, self.offsets.shape[1])
        return (2 * self.offsets).take(rows, axis=0).take(columns, axis=1)


def borrow_texture(
    scale: Scale,
    rough: np.ndarray,
    below: Matches | None,
    level: int,
    faces: np.ndarray | None,
    rng: np.random.Generator,
) -> tuple[np.ndarray, Matches]:
    """Repaints the hole of `rough`, a soft fill of the work box whose known pixels are true.

    `faces` (bool) covers the window at any scale, and marks what must lend no patches. It is None
    for thin holes, which need no look at the rest of the window.
    """
    efforts = MOSTLY_HOLE_EFFORTS if 2 * np.count_nonzero(scale.unknown) > scale.unknown.size else EFFORTS
    effort, work = efforts[min(level, len(efforts) - 1) if below else 0], scale.work
    missing = cv2.boxFilter(
        scale.unknown.view(np.uint8), -1, (PATCH_PX, PATCH_PX), anchor=(0, 0), normalize=False
    )
    offsets = below.doubled(work) if below else _random_offsets(missing, work, rng)
    guide = _fold_extra(cv2.convertScaleAbs(scale.known, alpha=1 / 257))
    echoes = find_echoes(scale) if faces is not None and below and level in _ECHO_LEVELS else NO_ECHOES
    hole = scale.hole[..., None]

    def repaint(blend_px: float) -> np.ndarray:
        window = cv2.getGaussianKernel(PATCH_PX if blend_px > 1 else 4, blend_px, cv2.CV_32F)
        voted = vote(
            scale.known, scale.unknown, missing, work.top, work.left, offsets, window * window.T, rough
        )
        if effort.doubts:
            drift = restrain_to_patches(rough - voted, scale.hole, effort.hold_px)
        else:
            drift = cv2.GaussianBlur(rough - voted, (0, 0), effort.hold_px)
        drift[..., ENERGY] *= _ENERGY_HOLD
        voted += drift
        return voted

    estimate = repaint(effort.blend_px) if below else rough
    for _ in range(effort.rounds):
        as_bytes = cv2.convertScaleAbs(np.maximum(estimate, -1), alpha=127.5, beta=127.5)
        np.copyto(guide[work.slices], _fold_extra(as_bytes), where=hole)
        toll, nearness = _toll(faces, offsets, missing, work, effort.wear), _NEARNESS / (BASE_PX << level)
        search(
            guide,
            scale.unknown,
            missing,
            toll,
            echoes.cost,
            echoes.best,
            work.top,
            work.left,
            offsets,
            effort.passes,
            effort.radius_px,
            nearness,
            int(rng.integers(2**31)),
        )
        estimate = repaint(effort.blend_px)
    # The patches also paint the known rim. What they get wrong there would be a step at the hole's edge.
    estimate += fade_inward(rough - estimate, scale.hole)
    return estimate, Matches(offsets, work)


def _toll(
    faces: np.ndarray | None, offsets: np.ndarray, missing: np.ndarray, work: Box, wear: float
) -> np.ndarray:
    """How much more it costs to borrow from each place: from a face, or from where many others do."""
    if faces is None:
        return np.ones((1, 1), np.float32)
    toll = 1 + _FACE_TOLL * faces.astype(np.float32)
    if not wear:
        return toll
    starts, use = _starts(work), np.zeros(np.floor_divide(missing.shape, STRIDE_PX), np.float32)
    sources = (starts + offsets)[missing[starts[..., 0], starts[..., 1]] > 0] + PATCH_PX // 2
    np.add.at(use, tuple((sources // STRIDE_PX).clip(0, np.subtract(use.shape, 1)).T), wear)
    return cv2.resize(toll, use.shape[::-1]) * (1 + cv2.GaussianBlur(use, (0, 0), 1.5))


def _fold_extra(guide: np.ndarray) -> np.ndarray:
    """Four channels to match on: alpha or black ink shares the fourth with texture energy."""
    if guide.shape[2] == GUIDE_CHANNELS:
        return guide
    return np.dstack([guide[..., :ENERGY], cv2.add(guide[..., ENERGY], 255 - guide[..., EXTRA])])


def _random_offsets(missing: np.ndarray, work: Box, rng: np.random.Generator) -> np.ndarray:
    whole = missing[: missing.shape[0] - PATCH_PX + 1, : missing.shape[1] - PATCH_PX + 1]
    sources = np.argwhere(whole <= max(whole.min(), PATCH_PX))
    starts = _starts(work)
    return np.ascontiguousarray(rng.choice(sources, starts.shape[:2]) - starts, np.int32)


def _starts(work: Box) -> np.ndarray:
    """The top and left of each patch."""
    return np.mgrid[
        work.top : work.bottom - PATCH_PX + 1 : STRIDE_PX, work.left : work.right - PATCH_PX + 1 : STRIDE_PX
    ].transpose(1, 2, 0)
