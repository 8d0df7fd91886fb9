"""From the detector's boxes to one outline for each person, with no pixel claimed twice."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from inpaint.masks import Box, Cutout
from inpaint.selection.cutouts import area, iou, overlap, part, shared_box, specks, trimmed
from inpaint.selection.detector import Detection
from inpaint.selection.prompts import Prompt
from inpaint.selection.sketches import DOUBTFUL_LOGIT, Sketch, best_in_box
from inpaint.selection.views import Viewer

_LEAST_SCORE = 0.6
_SAME_IOU = 0.6
_HAND_SHARE = 0.002  # of the body: a hand on someone's shoulder is a piece of its own, and no speck
_CONTEXT = 5  # wider than for a click, so that one close-up serves several people
_PIECE_SHARE = 0.8  # of an outline lying inside another
_SURE_SCORE = 0.95  # a person in front of another, then, and no piece of them
_LEAST_SHARE_LEFT = 0.35


class Figure(NamedTuple):
    body: Cutout
    score: float


@dataclass(eq=False)
class _Claim:
    detection: Detection
    cutout: Cutout
    confidence: np.ndarray  # uint8, over the cutout's box


def outline_people(viewer: Viewer, detections: list[Detection]) -> list[Figure]:
    wanted = [one for one in detections if one.kind == "person" and one.score >= _LEAST_SCORE]
    # From left to right, so that neighbours share a close-up.
    claims = [_claim(viewer, detection) for detection in sorted(wanted, key=lambda one: one.box.left)]
    return _settled(_distinct([claim for claim in claims if claim]))


def sketch_box(viewer: Viewer, box: Box) -> Sketch | None:
    """The thing in a detector's box, erring on the side of too much: a shoe left behind shows more."""
    view, length_px = viewer.embedding.whole, max(box.width, box.height)
    if viewer.has_more_detail and view.is_too_coarse_for(box, _CONTEXT * 0.7):
        view = viewer.close_up(box, _CONTEXT)
    sketches = [sketch for sketch in viewer.sketches(view, Prompt(box=box)) if sketch.cells]
    if not sketches:
        return None
    best = best_in_box(sketches, box, fit_slack=0.3, score_slack=0.05)
    best = Sketch(best.frame, best.logits + DOUBTFUL_LOGIT, best.score)
    best = best.within(box.padded(round(0.08 * length_px + view.cell_px), viewer.photo.shape))
    best = best.cleaned(speck_share=_HAND_SHARE)
    return best if best.cells else None


def _claim(viewer: Viewer, detection: Detection) -> _Claim | None:
    sketch = sketch_box(viewer, detection.box)
    if sketch is None:
        return None
    box, confidence = sketch.enlarged()
    cutout = trimmed(box, confidence > 127, viewer.photo.shape)
    return _Claim(detection, cutout, part(confidence, box, cutout.box)) if area(cutout) else None


def _distinct(claims: list[_Claim]) -> list[_Claim]:
    """The detector often finds one person twice: as a whole again, or only the upper half."""
    kept: list[_Claim] = []
    for claim in sorted(claims, key=lambda claim: -claim.detection.score):
        if any(iou(claim.cutout, other.cutout) > _SAME_IOU for other in kept):
            continue
        is_piece = any(_lies_in(claim, other) for other in kept)
        if not is_piece or claim.detection.score > _SURE_SCORE:
            kept.append(claim)
    return kept


def _lies_in(inner: _Claim, outer: _Claim) -> bool:
    return overlap(inner.cutout, outer.cutout) > _PIECE_SHARE * area(inner.cutout)


def _settled(claims: list[_Claim]) -> list[Figure]:
    """Gives each disputed pixel to the outline that is surer of it."""
    owned = {claim: claim.cutout.inside.copy() for claim in claims}
    for small, large in combinations(sorted(claims, key=lambda claim: area(claim.cutout)), 2):
        common = shared_box(small.cutout.box, large.cutout.box)
        if common is None:
            continue
        of_small, of_large = (part(owned[claim], claim.cutout.box, common) for claim in (small, large))
        disputed = of_small & of_large
        sure_small, sure_large = (
            part(claim.confidence, claim.cutout.box, common) for claim in (small, large)
        )
        # A box around two people outlines both, and the one that has a box of its own is the smaller.
        small_wins = (sure_small >= sure_large) | _lies_in(small, large)
        of_large &= ~(disputed & small_wins)
        of_small &= ~(disputed & ~small_wins)
    figures = []
    for claim, inside in owned.items():
        inside &= ~specks(inside, _HAND_SHARE * area(claim.cutout))
        if np.count_nonzero(inside) > _LEAST_SHARE_LEFT * area(claim.cutout):
            figures.append(
                Figure(trimmed(claim.cutout.box, inside, claim.cutout.photo_shape), claim.detection.score)
            )
    return figures
