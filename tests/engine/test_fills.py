"""What users see go wrong in such tools, with the shipped weights."""

import cv2
import numpy as np
import pytest
from skimage import data

from inpaint.choices import ENGINES
from inpaint.masks import grow_mask
from tests.engine.scenes import bricks, detail, disc, erase, gravel, rectangle


def test_a_soft_edged_disc_leaves_no_red_under_a_mask_that_is_too_small(either):
    pixels = gravel(400, 400)[..., 1:2].repeat(3, axis=2)
    distance = np.hypot(*(np.mgrid[:400, :400] - 200))
    opacity = ((63 - distance) / 3).clip(0, 1)[..., None]
    marked = (pixels * (1 - opacity) + opacity * [255, 0, 0]).astype(np.uint8)
    result = erase(either, marked, distance <= 58).astype(int)
    assert (result[..., 0] - result[..., 1]).max() <= 12


def test_a_sky_gradient_goes_on_with_no_step_or_smudge(either):
    sky = (
        np.linspace([70, 120, 210], [190, 215, 245], 600)[:, None]
        .repeat(800, axis=1)
        .round()
        .astype(np.uint8)
    )
    result = erase(either, sky, disc(sky.shape, 400, 300, 100)).astype(int)
    assert np.abs(result - sky).max() <= 2
    assert max(np.abs(np.diff(result, axis=axis)).max() for axis in (0, 1)) <= 1


@pytest.mark.parametrize("value", [0, 255])
def test_pure_backgrounds_stay_pure(either, value):
    pixels = np.full((500, 500, 3), value, np.uint8)
    mask = disc(pixels.shape, 250, 250, 110)
    pixels[mask] = 90, 140, 30
    assert (erase(either, pixels, mask) == value).all()


@pytest.mark.parametrize(("x", "y"), [(300, 0), (0, 0), (599, 449)])
def test_bricks_are_as_sharp_on_the_edge_as_in_the_middle(either, x, y):
    wall = bricks(450, 600)
    edge, middle = disc(wall.shape, x, y, 90), disc(wall.shape, 300, 225, 70)
    at_edge, in_middle = (detail(erase(either, wall, mask), mask) for mask in (edge, middle))
    assert at_edge > 0.8 * in_middle
    assert in_middle > 0.8 * detail(wall, middle)


def test_grain_in_a_large_hole_matches_the_ring_around_it(best):
    pixels = gravel(3000, 4000)
    mask = disc(pixels.shape, 2000, 1500, 450)
    result, ring = erase(best, pixels, mask), grow_mask(mask, 150) & ~grow_mask(mask, 20)
    for sigma in (1, 4):
        assert detail(result, mask, sigma) == pytest.approx(detail(result, ring, sigma), rel=0.2)


@pytest.mark.parametrize("slope", [0, 0.15])
def test_a_horizon_goes_on_straight(either, slope):
    y, x = np.mgrid[:480, :640]
    line = 240 + slope * (x - 320)
    ground = gravel(480, 640) // 3 + np.uint8([10, 50, 0])
    pixels = np.where((y < line)[..., None], np.uint8([170, 200, 240]), ground)
    result = erase(either, pixels, rectangle(pixels.shape, 270, 140, 370, 340))
    sky_rows = (result[:, 270:370, 2] > 140).sum(axis=0)
    assert np.abs(sky_rows - line[0, 270:370]).max() <= 4


def test_a_railing_goes_on(best):
    pixels = gravel(480, 640) // 2 + 110
    pixels[236:246] = 25
    result = erase(best, pixels, rectangle(pixels.shape, 280, 150, 360, 330))
    assert result[238:244, 280:360].mean(axis=(0, 2)).max() < 80
    assert result[150:228, 280:360].mean(axis=(1, 2)).min() > 130


@pytest.mark.parametrize("box", [(275, 60, 390, 220), (70, 50, 175, 210)])
def test_no_part_of_a_face_beside_the_hole_is_copied(either, box):
    pixels = data.astronaut()
    mask = rectangle(pixels.shape, *box)
    fill = erase(either, pixels, mask)[box[1] : box[3], box[0] : box[2]]
    for x, y in ((203, 101), (247, 103), (224, 146)):  # the eyes and the mouth
        feature = pixels[y - 12 : y + 12, x - 16 : x + 16]
        assert cv2.matchTemplate(fill, feature, cv2.TM_CCOEFF_NORMED).max() < 0.85


def test_dust_and_a_wire_vanish(fast):
    clean = cv2.resize(gravel(24, 32), (1600, 1200), interpolation=cv2.INTER_CUBIC)
    marks = cv2.line(np.zeros((1200, 1600), np.uint8), (0, 0), (1599, 1199), 1, 3)
    for x, y in np.random.default_rng(0).integers(0, (1600, 1200), (200, 2)).tolist():
        cv2.circle(marks, (x, y), 4, 1, -1)
    mask = marks.view(bool)
    result = erase(fast, np.where(mask[..., None], np.uint8(0), clean), mask, grow=1)
    assert np.abs(result.astype(int) - clean)[mask].mean() < 2


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_clearly_beats_a_flat_fill(best, engine):
    gains_db = []
    for pixels in (data.astronaut(), data.coffee(), data.rocket(), data.chelsea()):
        mask = np.any([rectangle(pixels.shape, x, 70, x + 40, 230) for x in (40, 180, 320)], axis=0)
        result = erase(best.with_settings(engine=engine), pixels, mask, grow=0)[mask]
        truth = pixels[mask].astype(float)
        ours, flat = (np.square(fill - truth).mean() for fill in (result, pixels[~mask].mean(axis=0)))
        gains_db.append(10 * np.log10(flat / ours))
    assert np.mean(gains_db) > 2


def test_nothing_is_invented_in_a_plain_night_sky(best):
    sky = np.random.default_rng(0).normal([10, 25, 75], 3, (400, 400, 3)).astype(np.uint8)
    for mask in (disc(sky.shape, 200, 200, 45), rectangle(sky.shape, 100, 60, 150, 130)):
        assert np.abs(cv2.blur(erase(best, sky, mask), (9, 9)) - np.array([10, 25, 75])).max() < 6
