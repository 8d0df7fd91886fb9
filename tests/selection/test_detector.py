import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inpaint.masks import Box
from inpaint.selection.cutouts import holds
from inpaint.selection.detector import tiles


@given(st.integers(1200, 10_000), st.integers(1200, 12_000), st.integers(0, 999))
def test_a_few_tiles_show_any_small_person_whole(height, width, seed):
    parts = tiles((height, width))
    assert 2 <= len(parts) <= 42 and all(holds(Box(0, 0, width, height), tile) for tile in parts)
    side = round(0.025 * min(height, width))
    for left, top in np.random.default_rng(seed).integers(0, (width - side, height - side), (20, 2)):
        assert any(holds(tile, Box(left, top, left + side, top + side)) for tile in parts)


def test_a_small_photo_is_not_tiled():
    assert tiles((768, 1024)) == []
