import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inpaint.masks import Box, Cutout
from inpaint.selection.cutouts import covers, overlap, union, without


@st.composite
def cutouts(draw):
    left, top, width, height = (draw(st.integers(1, 10)) for _ in range(4))
    inside = np.random.default_rng(draw(st.integers(0, 99))).random((height, width)) < 0.6
    return Cutout(Box(left, top, left + width, top + height), inside, (20, 20))


@given(cutouts(), cutouts(), st.integers(0, 19), st.integers(0, 19))
def test_set_operations_agree_with_whole_masks(first, second, x, y):
    assert overlap(first, second) == (first.mask & second.mask).sum()
    assert np.array_equal(union([first, second]).mask, first.mask | second.mask)
    assert np.array_equal(without(first, [second]).mask, first.mask & ~second.mask)
    assert covers(first, (x, y)) == first.mask[y, x]
