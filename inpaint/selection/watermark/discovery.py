"""The first sight of a common mark: lay the photos on one another in each usual way, and see what agrees."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from inpaint.masks import Box, grow_mask
from inpaint.selection.edges import RISE, Consensus
from inpaint.selection.watermark.locator import SIZE_RULES, Thumbnail

WINDOW_PX = 5
SURE, LIKELY = 4.0, 1.2  # evidence; unrelated photos stay below the first
MARGIN_SHARES = (0.01, 0.02, 0.025, 0.03, 0.04, 0.05)


class Sighting(NamedTuple):
    consensus: Consensus
    known_shape: tuple[int, int]  # of one of the photos
    known_step_px: float  # that photo's pixels in one of the consensus's


def discover(thumbnails: Sequence[Thumbnail]) -> Sighting | None:
    for sightings in (_plain_sightings, _sightings_with_margins):
        best = max(sightings(thumbnails), key=lambda sighting: _weight(sighting.consensus), default=None)
        if best and _weight(best.consensus) > 0:
            return best
    return None


def isolate(consensus: Consensus) -> tuple[np.ndarray, Box] | None:
    """The edges that agree, and their box in the consensus."""
    evidence = consensus.evidence(WINDOW_PX)
    # Among many photos, slight agreement is significant but no mark.
    evidence[consensus.agreement(WINDOW_PX) < 0.025] = 0
    likely = evidence > LIKELY
    count, groups = cv2.connectedComponents(grow_mask(likely, 5 * WINDOW_PX).view(np.uint8))
    is_sure = np.bincount(groups[evidence > SURE], minlength=count) > 0
    # One straight edge is a horizon or a border that the photos happen to share; a mark turns corners.
    across, down = consensus.total[likely][:, RISE].T
    xx, yy, xy = (np.bincount(groups[likely], part, count) for part in (across**2, down**2, across * down))
    is_sure &= xx * yy - xy**2 > 0.08 * (xx + yy) ** 2
    region = grow_mask(likely & is_sure[groups.astype(int)], 3 * WINDOW_PX)
    if not region.any():
        return None
    box = Box.around(region)
    return (consensus.total * region[..., None])[box.slices], box


def _weight(consensus: Consensus) -> float:
    return float(np.maximum(consensus.evidence(WINDOW_PX) - SURE, 0).sum())


def _scalings(thumbnails: Sequence[Thumbnail]) -> Iterator[tuple[float, list[np.ndarray]]]:
    """For each size rule, the first photo's step and the fields in which such a mark has one size."""
    measures = (np.array([rule(each.photo_shape) for each in thumbnails]) for rule in SIZE_RULES)
    for ratios in sorted({tuple(measure / measure[0]) for measure in measures}):
        step_px = float(
            np.median([each.step_px / ratio for each, ratio in zip(thumbnails, ratios, strict=True)])
        )
        steps = [(each, step_px * ratio) for each, ratio in zip(thumbnails, ratios, strict=True)]
        yield step_px, [each.field(step) for each, step in steps if 0.4 < step / each.step_px < 4]


def _plain_sightings(thumbnails: Sequence[Thumbnail]) -> Iterator[Sighting]:
    for step_px, fields in _scalings(thumbnails):
        by_shape = defaultdict(list)
        for field in fields:
            by_shape[field.shape].append(field)
        # Photos of one shape agree under any rule for the mark's position.
        stacks = [stack for stack in by_shape.values() if len(stack) > 2]
        if len(by_shape) > 1:
            stacks += [_stacked(fields, anchor) for anchor in product((0, 0.5, 1), repeat=2)]
        for stack in stacks:
            yield Sighting(Consensus.of(stack), thumbnails[0].photo_shape, step_px)


def _sightings_with_margins(thumbnails: Sequence[Thumbnail]) -> Iterator[Sighting]:
    for step_px, fields in _scalings(thumbnails):
        if len({field.shape for field in fields}) > 1:
            for share, anchor in product(MARGIN_SHARES, product((0, 1), repeat=2)):
                stack = _stacked(fields, anchor, share, 0.5)
                yield Sighting(Consensus.of(stack), thumbnails[0].photo_shape, step_px)


def _stacked(
    fields: list[np.ndarray], anchor: tuple[float, ...], margin_share: float = 0, part: float = 1
) -> list[np.ndarray]:
    """The part that all fields have, once their anchors (0 to 1 down and across) coincide."""
    shapes = np.array([field.shape[:2] for field in fields])
    height, width = common = np.ceil(part * shapes.min(axis=0)).astype(int)
    margins = (margin_share * shapes).astype(int)
    corners = (margins + (shapes - 2 * margins - common) * anchor).astype(int)
    return [
        field[top : top + height, left : left + width]
        for field, (top, left) in zip(fields, corners, strict=True)
    ]
