"""Whom a photo is of: one person, a couple, a group, or nobody."""

from inpaint.masks import Cutout
from inpaint.selection.cutouts import area, gap_px

_DOMINANT = 2.5  # times the area of anyone else
_SCENERY_HEIGHT = 0.18  # of the photo's: when nobody is taller, the photo is of the place


def choose_subject(bodies: list[Cutout]) -> set[int]:
    """Indices into `bodies`."""
    if not bodies:
        return set()
    areas = [area(body) for body in bodies]
    largest, *others = sorted(range(len(bodies)), key=lambda index: -areas[index])
    if not others or areas[largest] >= _DOMINANT * areas[others[0]]:
        return {largest}
    if max(body.box.height for body in bodies) < _SCENERY_HEIGHT * min(bodies[0].photo_shape):
        return set()
    lead = max(range(len(bodies)), key=lambda index: areas[index] * _prominence(bodies[index]))
    group = [lead]
    for member in group:  # which grows meanwhile, from neighbour to neighbour
        group += [
            index
            for index, body in enumerate(bodies)
            if index not in group and _is_companion(body, bodies[member], bodies[lead])
        ]
    return set(group)


def _prominence(body: Cutout) -> float:
    """1 in the middle of the photo; less towards its sides, and least for someone walking out of it."""
    off_centre = abs((body.box.left + body.box.right) / body.photo_shape[1] - 1)
    return (1 - 0.6 * off_centre**2) * (0.6 if _is_cut_off(body) else 1)


def _is_cut_off(body: Cutout) -> bool:
    margin_px = 0.005 * body.photo_shape[1]
    return body.box.left <= margin_px or body.box.right >= body.photo_shape[1] - margin_px


def _is_companion(body: Cutout, neighbour: Cutout, lead: Cutout) -> bool:
    """Someone as near to the camera as the lead, and the closer by, the smaller they may be: a child."""
    size, height = area(body) / area(lead), body.box.height / lead.box.height
    gap = gap_px(body.box, neighbour.box) / lead.box.height
    if _is_cut_off(body) and (size < 0.5 or gap > 0.05):
        return False
    if gap < 0.05:
        return size > 0.28 and height > 0.45
    return gap < 0.8 and size > 0.45 and height > 0.65
