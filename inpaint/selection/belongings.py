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
_MOST_LOADED = 2.3  # a person's area with all that they carry, over their own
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
        rest = without(thing, people)
        can_lift = area(people[owner]) + area(rest) <= _MOST_LOADED * area(bodies[owner])
        if claims[owner] > 0 and area(rest) and can_lift:
            people[owner] = union([people[owner], rest])
    return people


def _could_carry(person: Box, thing: Detection) -> bool:
    box = thing.box
    if thing.kind != "umbrella" or not _is_overhead(box, person):
        return gap_px(person, box) <= _REACH * _stature_px(person) and box_area(box) < 1.5 * box_area(person)
    # A parasol over a table is wider than those under it are tall, or far above them, or furled.
    is_under = box.left < (person.left + person.right) / 2 < box.right
    is_held = gap_px(person, box) < 0.1 * _stature_px(person)
    return is_under and is_held and box.height < box.width < 1.1 * _stature_px(person)


def _is_overhead(umbrella: Box, person: Box) -> bool:
    return umbrella.top < person.top + 0.1 * person.height


def _stature_px(person: Box) -> float:
    """By their width where they sit, or only their shoulders show."""
    return max(person.height, 2.2 * person.width)


def _claim(body: Cutout, thing: Cutout, detection: Detection) -> float:
    """Above 0 if the body may be the thing's owner; the higher, the likelier."""
    if detection.kind == "umbrella" and _is_overhead(detection.box, body.box):
        off_centre_px = abs(body.box.left + body.box.right - thing.box.left - thing.box.right) / 2
        return area(body) / (1 + 4 * off_centre_px / thing.box.width)
    reach_px = ceil(_REACH * max(body.box.width, body.box.height))
    around = thing.box.padded(reach_px, thing.photo_shape)
    inside = np.zeros((around.height, around.width), bool)
    part(inside, around, thing.box)[:] = thing.inside
    return overlap(body, Cutout(around, grow_mask(inside, reach_px), thing.photo_shape))
