import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.ndimage import distance_transform_edt

from inpaint.masks import default_growth_px, grow_mask


@given(st.integers(0, 10_000), st.integers(0, 30))
def test_growth_takes_in_every_pixel_within_the_distance(seed, growth_px):
    rng = np.random.default_rng(seed)
    mask = np.zeros((300, 540), bool)  # several tiles
    mask[rng.integers(0, 300, 30), rng.integers(0, 540, 30)] = True
    assert_array_equal(grow_mask(mask, growth_px), distance_transform_edt(~mask) <= growth_px)


def test_default_growth_follows_the_photos_size():
    assert [default_growth_px(shape) for shape in ((480, 640), (3000, 4000), (8000, 6000))] == [6, 8, 16]
