import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from inpaint.engine.regions import plan_regions
from tests.engine.scenes import disc


def window_area(regions):
    return sum(cell.window.width * cell.window.height for region in regions for cell in region.cells)


@given(st.integers(0, 10_000))
def test_regions_cover_the_mask_exactly_once(seed):
    rng = np.random.default_rng(seed)
    marks = np.zeros(rng.integers(20, 900, 2), np.uint8)
    for _ in range(rng.integers(1, 30)):
        start = rng.integers(0, marks.shape[::-1])
        end = start + rng.normal(0, rng.choice([2, 200]), 2).astype(int)
        cv2.line(marks, start.tolist(), end.tolist(), 1, int(rng.integers(1, 15)))
    covered = np.zeros_like(marks)
    for region in plan_regions(marks > 0, marks > 0):
        for cell in region.cells:
            covered += cell.hole.mask
            box = cell.hole.box.moved(-cell.window.left, -cell.window.top)
            assert box.padded(0, (cell.window.height, cell.window.width)) == box
    assert_array_equal(covered, marks)


def test_far_holes_are_separate_regions_largest_first():
    mask = disc((1000, 3000), 300, 500, 60) | disc((1000, 3000), 2600, 500, 120)
    large, small = plan_regions(mask, mask)
    assert large.cells[0].window.left > small.cells[0].window.right


def test_many_small_holes_share_a_few_regions():
    marks = np.zeros((4000, 6000), np.uint8)
    for x, y in np.random.default_rng(0).integers(0, (6000, 4000), (500, 2)).tolist():
        cv2.circle(marks, (x, y), 6, 1, -1)
    regions = plan_regions(marks > 0, marks > 0)
    assert len(regions) < 15
    assert window_area(regions) < 0.1 * marks.size


def test_work_on_a_wire_follows_its_length_and_not_its_box():
    wire = cv2.line(np.zeros((4000, 6000), np.uint8), (0, 0), (5999, 3999), 1, 3) > 0
    assert window_area(plan_regions(wire, wire)) < 0.15 * wire.size
