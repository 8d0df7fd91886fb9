"""Inverting the blend on one photo, and finding what the inversion could not mend."""

from typing import NamedTuple

import cv2
import numpy as np

from inpaint.masks import grow_mask
from inpaint.selection.watermark.matting import TO_RGB, TO_YCC, Matte
from inpaint.selection.watermark.ringing import calm

NEARLY_OPAQUE = 0.78  # beyond it, inverting magnifies the noise more than fourfold
CHROMA_BLUR_PX = 1.2  # lossy formats keep colour at half the resolution
VISIBLE_SLOPE = 1.5  # levels per pixel
REACH_PX = 48  # no pixel's result depends on anything farther away


class Adapted(NamedTuple):
    matte: Matte
    strength: float  # about 1, or 0 if the mark is absent
    roughness: float  # of what it leaves of the photo; lower is a better fit


def adapted(matte: Matte, rgb: np.ndarray) -> Adapted:
    """`matte`, made as strong and as sharp as the mark is on `rgb`."""
    luma = cv2.transform(rgb.astype(np.float32), TO_YCC[:1])
    ink = cv2.transform(matte.ink, TO_YCC[:1])
    trust = (1 - matte.opacity) ** 4 + 1e-6
    ground = _blurred(trust * (luma - ink) / (1 - np.minimum(matte.opacity, 0.9)), 3) / _blurred(trust, 3)
    effect = ink - matte.opacity * ground.clip(0, 255)
    seen, *causes = (_slopes(plane) for plane in (luma, effect, _blurred(effect, 1) - effect))
    near = np.abs(causes[0]).sum(axis=0) > 1
    design, fit = np.stack([cause[:, near].ravel() for cause in causes]), np.array([1.0, 0])
    for _ in range(3):
        misfit = np.square(seen - float(fit[0]) * causes[0] - float(fit[1]) * causes[1]).sum(axis=0)
        weighted = design * np.tile(1 / (2 + _blurred(misfit, 2)[near]), 2)
        doubt = np.diag([30, 30])
        fit = np.linalg.solve(weighted @ design.T + doubt, weighted @ seen[:, near].ravel() + doubt @ (1, 0))
    strength, softness = map(float, fit)
    opacity, ink = (
        strength * part + softness * (_blurred(part, 1) - part) for part in (matte.opacity, matte.ink)
    )
    return Adapted(Matte(opacity, ink), strength, float(np.log(2 + misfit).sum()))


def unblend(rgb: np.ndarray, matte: Matte, quantiser: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """The picture under the mark (float RGB), and the mask of what must be filled instead."""
    marked, ink = (cv2.transform(part.astype(np.float32), TO_YCC) for part in (rgb, matte.ink))
    opacity = soft = np.minimum(matte.opacity, 0.9)
    if quantiser is not None:
        soft = _blurred(opacity, CHROMA_BLUR_PX)
    restored = (marked - ink) / (1 - cv2.merge([opacity, soft, soft]))
    effect = ink[..., 0] - opacity * _blurred(restored[..., 0], 2).clip(0, 255)
    slopes = _slopes(effect)
    if quantiser is not None:
        # Ringing fills the blocks that an edge crosses, and grows with the edge up to the quantiser's step.
        contrast = _blurred(cv2.dilate(np.hypot(*slopes), np.ones((9, 9), np.uint8)), 1.5)
        share = np.clip((contrast - 1) / (2 * quantiser[:3, :3].mean()), 0, 1).astype(np.float32)
        gain = 1 / (1 - min(opacity.max(), 0.6))
        noises = 0.5 * gain * quantiser, *[np.full(64, 0.9 * gain * quantiser[:2, :2].mean())] * 2
        for channel, noise in enumerate(noises):
            restored[..., channel] += share * (calm(restored[..., channel], noise) - restored[..., channel])
    is_opaque = grow_mask(matte.opacity > NEARLY_OPAQUE, 3)
    return cv2.transform(restored, TO_RGB), is_opaque | _traces(restored[..., 0], slopes)


def _traces(luma: np.ndarray, mark_slopes: np.ndarray) -> np.ndarray:
    """The mark's edges, wherever the picture still has edges that follow them, and few beside them."""
    slopes, edges = _slopes(luma), np.hypot(*mark_slopes)
    on = edges > 4
    steepness = np.square(slopes).sum(axis=0)
    following = 2 * np.square((slopes * mark_slopes).sum(axis=0) / np.maximum(edges, 1)) - steepness
    # Each pixel has one vote, or a single bold edge of the photo's own would carry the count.
    along, beside = (
        _blurred(votes / (steepness + VISIBLE_SLOPE**2) * part, 10)
        / (_blurred(part.astype(np.float32), 10) + 0.03)
        for votes, part in ((following, on), (steepness, ~grow_mask(on, 2)))
    )
    return grow_mask(on & (along > 0.25 + 0.5 * beside), 3)


def _slopes(plane: np.ndarray) -> np.ndarray:
    return np.stack([cv2.Sobel(plane, -1, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1))])


def _blurred(picture: np.ndarray, sigma_px: float) -> np.ndarray:
    return cv2.GaussianBlur(picture, (0, 0), sigma_px)
