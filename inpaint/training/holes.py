"""Holes to train and evaluate on. Each is a boolean mask of `shape`."""

import cv2
import numpy as np

from inpaint.errors import InpaintError
from inpaint.masks import Box, grow_mask
from inpaint.training.person_masks import PersonMasks

Shape = tuple[int, int]

HOLE_ODDS = {"person": 6.0, "free-form": 3.5, "centre": 0.5}  # in training


def hole_kinds(asked: tuple[str, ...], people: PersonMasks | None) -> tuple[str, ...]:
    """Those `asked` for, or else all that can be made."""
    if "person" in asked and not people:
        raise InpaintError("Person holes need --person-masks. Build them with `inpaint person-masks`.")
    return tuple(kind for kind in HOLE_ODDS if kind in (asked or HOLE_ODDS) and (people or kind != "person"))


def centre_hole(shape: Shape, side_share: float = 0.5) -> np.ndarray:
    """As published: half of each side."""
    top, left = (round(side * (1 - side_share) / 2) for side in shape)
    mask = np.zeros(shape, bool)
    mask[top : shape[0] - top, left : shape[1] - left] = True
    return mask


def free_form_hole(
    shape: Shape, share: float, rng: np.random.Generator, thickness: float = 1.0
) -> np.ndarray:
    """Brush strokes, added until they cover `share`. At `thickness` 1 they are as wide as published."""
    mask, side_px = np.zeros(shape, np.uint8), min(shape)
    while True:
        width_px = max(2, round(thickness * side_px * rng.uniform(60, 160) / 1024))
        point, heading = rng.random(2) * shape[::-1], rng.uniform(0, 2 * np.pi)
        for _ in range(rng.integers(3, 11)):
            heading += rng.uniform(-2, 2)
            step = side_px * rng.uniform(0.04, 0.2) * np.array([np.cos(heading), np.sin(heading)])
            start, point = point, (point + step).clip(0, shape[::-1])
            cv2.line(mask, start.astype(int).tolist(), point.astype(int).tolist(), (1,), width_px)
            if np.count_nonzero(mask) >= share * mask.size:
                return mask.view(bool)


def person_hole(shape: Shape, extent_px: float, people: PersonMasks, rng: np.random.Generator) -> np.ndarray:
    """Someone's outline, a little grown, `extent_px` on its longer side or as near as fits."""
    outline = people.draw(rng)
    outline = outline[Box.around(outline).slices][:, :: rng.choice([-1, 1])]
    scale = min(extent_px / max(outline.shape), shape[0] / outline.shape[0], shape[1] / outline.shape[1])
    size = [max(1, int(side * scale)) for side in outline.shape[::-1]]
    scaled = cv2.resize(outline.astype(np.float32), size) > 0.3
    return grow_mask(placed(scaled, shape, rng), round(extent_px * rng.uniform(0.005, 0.03)))


def placed(piece: np.ndarray, shape: Shape, rng: np.random.Generator) -> np.ndarray:
    top, left = (int(rng.integers(room - side + 1)) for room, side in zip(shape, piece.shape, strict=True))
    mask = np.zeros(shape, bool)
    mask[top : top + piece.shape[0], left : left + piece.shape[1]] = piece
    return mask


def training_hole(
    kind: str, shape: Shape, people: PersonMasks | None, rng: np.random.Generator
) -> np.ndarray:
    """A hole of `kind`, in the range of sizes that users make."""
    extent_px = max(16, int(min(shape) * rng.triangular(0.05, 0.7, 0.85)))
    if kind == "centre":
        return centre_hole(shape)
    if kind == "person" and people:
        return person_hole(shape, extent_px, people, rng)
    style = rng.random()
    if style < 0.4:  # over the whole photo, up to most of it
        return free_form_hole(shape, rng.uniform(0.1, 0.8), rng, rng.uniform(0.7, 2.5))
    piece = extent_px, int(extent_px * rng.uniform(0.4, 1))
    piece = piece if rng.random() < 0.5 else piece[::-1]
    if style < 0.55:  # lettering and wires
        return placed(free_form_hole(piece, rng.uniform(0.1, 0.4), rng, 0.5), shape, rng)
    return placed(free_form_hole(piece, rng.uniform(0.4, 0.95), rng, 4), shape, rng)
