"""What people carry goes, or stays, with them."""

from math import ceil

import numpy as np

from inpaint.masks import Box, Cutout, grow_mask
from inpaint.selection.cutouts import (
    area,
    box_area,
    gap_px,
    overlap,
    part,
    union,
    without,
)
from inpaint.selection.detector import Detection
from inpaint.selection.figures import sketch_box
from inpaint.selection.views import Viewer

# COCO's names for things that would hang in the air, or stand about, without their owner.
_CARRIED = {
    *("backpack", "handbag", "suitcase", "umbrella", "tie", "cell phone"),
    *(
        "baseball bat",
        "baseball glove",
        "frisbee",
        "tennis racket",
        "skateboard",
        "surfboard",
        "snowboard",
        "skis",
    ),
}
_LEAST_SCORE = 0.7
_REACH = 0.04  # of the person's length: a strap or a handle that the outline misses


def with_belongings(viewer: Viewer, bodies: list[Cutout], detections: list[Detection]) -> list[Cutout]:
    people = list(bodies)
    for detection in sorted(detections, key=lambda one: one.box.left):
        if detection.kind not in _CARRIED or detection.score < _LEAST_SCORE:
            continue
        near = [index for index, body in enumerate(bodies) if _could_carry(body.box, detection)]
        sketch = sketch_box(viewer, detection.box) if near else None
        if sketch is None:
            continue
        thing = sketch.cutout(viewer.photo.shape)
        claims = {index: _claim(bodies[index], thing, detection) for index in near}
        owner = max(claims, key=claims.__getitem__)
        if claims[owner] > 0:
            rest = without(thing, people)
            people[owner] = union([people[owner], rest]) if area(rest) else people[owner]
    return people


def _could_carry(person: Box, thing: Detection) -> bool:
    length_px, box = max(person.width, person.height), thing.box
    if thing.kind != "umbrella":
        return gap_px(person, box) <= _REACH * length_px and box_area(box) < 1.5 * box_area(person)
    # A café's or a beach's parasol is wider than those under it are tall, and well above their heads.
    is_under = abs(person.left + person.right - box.left - box.right) < 0.7 * box.width
    is_held_up = -0.2 * length_px < person.top - box.top < 0.6 * length_px
    return is_under and is_held_up and box.width < 1.2 * length_px and gap_px(person, box) < 0.1 * length_px


def _claim(body: Cutout, thing: Cutout, detection: Detection) -> float:
    """Above 0 if the body may be the thing's owner; the higher, the likelier."""
    length_px = max(body.box.width, body.box.height)
    if detection.kind == "umbrella":
        off_centre_px = abs(body.box.left + body.box.right - thing.box.left - thing.box.right) / 2
        return length_px / (off_centre_px + thing.box.width / 2)
    reach_px = ceil(_REACH * length_px)
    around = thing.box.padded(reach_px, thing.photo_shape)
    inside = np.zeros((around.height, around.width), bool)
    part(inside, around, thing.box)[:] = thing.inside
    return overlap(body, Cutout(around, grow_mask(inside, reach_px), thing.photo_shape))
