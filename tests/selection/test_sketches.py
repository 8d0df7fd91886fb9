import cv2
import numpy as np

from inpaint.masks import Box
from inpaint.selection.sketches import Sketch
from tests.selection.scenes import mask_iou

FRAME = Box(0, 0, 1000, 1000)


def flawed_square():
    logits = np.full((100, 100), -8, np.float32)
    logits[20:60, 20:60] = 8
    logits[30:32, 30:32] = -8  # a pinhole
    logits[40:50, 40:50] = -8  # a real opening
    logits[80:82, 80:82] = 8  # a speck
    return Sketch(FRAME, logits, 1)


def test_pinholes_close_and_specks_go_but_openings_stay():
    cleaned = flawed_square().cleaned()
    assert cleaned.covers((305, 305)) and not cleaned.covers((805, 805)) and not cleaned.covers((450, 450))
    assert cleaned.box == Box(200, 200, 600, 600)


def test_what_the_user_pointed_at_is_no_flaw():
    cleaned = flawed_square().cleaned(include=[(805, 805)], exclude=[(305, 305)])
    assert cleaned.covers((805, 805)) and not cleaned.covers((305, 305))


def test_a_piece_behind_a_railing_stays_and_a_far_look_alike_goes():
    logits = np.full((100, 100), -8, np.float32)
    logits[10:40, 10:20] = logits[43:60, 10:20] = logits[10:60, 70:80] = 8
    near = Sketch(FRAME, logits, 1).near([(150, 200)])
    assert near.box == Box(100, 100, 200, 600)


def test_a_coarse_disc_comes_out_round_and_in_its_place():
    rows, columns = np.mgrid[:60, :60] + 0.5
    logits = 3 * (12 - np.hypot(columns - 25, rows - 35)).astype(np.float32)
    mask = Sketch(Box(400, 100, 1900, 1600), logits, 1).cutout((2000, 2000)).mask
    disc = cv2.circle(np.zeros((2000, 2000), np.uint8), (1025, 975), 300, 1, -1).view(bool)
    assert mask_iou(mask, disc) > 0.99


def test_a_lawn_is_a_backdrop_and_a_portrait_as_wide_is_not():
    logits = np.full((100, 100), -8, np.float32)
    logits[60:] = 8
    assert Sketch(FRAME, logits.copy(), 1).is_backdrop
    logits[15:60, 35:65] = 8
    assert not Sketch(FRAME, logits, 1).is_backdrop
