import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from inpaint import Photo
from inpaint.choices import ENGINES
from inpaint.masks import default_growth_px, grow_mask
from tests.engine.scenes import disc, erase, gravel, rectangle


def scrambled(pixels, mask):
    noise = np.random.default_rng(1).integers(0, 256, pixels.shape, np.uint8)
    return np.where(mask[..., None], noise, pixels)


@st.composite
def photos_with_holes(draw):
    height, width = draw(st.integers(2, 300)), draw(st.integers(2, 300))
    mask = np.zeros((height, width), bool)
    for _ in range(draw(st.integers(1, 9))):
        x, y = draw(st.integers(0, width - 1)), draw(st.integers(0, height - 1))
        mask |= disc(mask.shape, x, y, draw(st.integers(0, 90)))
    mask[0, 0], mask[-1, -1] = False, True
    return gravel(height, width), mask


@given(photos_with_holes(), st.sampled_from(ENGINES))
def test_any_hole_is_filled_from_outside_it_and_nothing_else_changes(fast, case, engine):
    (pixels, mask), remover = case, fast.with_settings(engine=engine)
    result = erase(remover, pixels, mask, grow=0)
    assert_array_equal(result[~mask], pixels[~mask])
    assert_array_equal(result, erase(remover, scrambled(pixels, mask), mask, grow=0))


def test_the_mask_grows_by_default_and_no_further(either):
    pixels = gravel(300, 400)
    mask = disc(pixels.shape, 200, 150, 50)
    grown = grow_mask(mask, default_growth_px(mask.shape))
    changed = (erase(either, pixels, mask) != pixels).any(axis=2)
    assert not changed[~grown].any()
    assert changed[grown & ~mask].mean() > 0.9


@pytest.mark.parametrize("engine", ENGINES)
def test_no_level_depends_on_what_was_under_the_mask(best, engine):
    pixels = gravel(701, 903)
    mask = disc(pixels.shape, 400, 333, 171) | disc(pixels.shape, 700, 500, 31)
    remover = best.with_settings(engine=engine)
    runs = [remover.levels(Photo.from_array(one), mask, grow=0) for one in (pixels, scrambled(pixels, mask))]
    for first, second in zip(*runs, strict=True):
        assert_array_equal(first.picture.pixels, second.picture.pixels)


def test_levels_double_from_64_to_1024_and_end_with_the_result(fast):
    photo = Photo.from_array(gravel(2100, 2100))
    mask = rectangle(photo.shape, 900, 600, 1100, 1400)
    levels = list(fast.levels(photo, mask))
    assert [level.name for level in levels] == ["64", "128", "256", "512", "1024", "full"]
    assert [level.job for level in levels] == ["content", *["texture"] * 4, "detail"]
    assert [level.picture.shape[0] for level in levels] == [64, 128, 256, 512, 1024, 2100]
    assert_array_equal(levels[-1].picture.pixels, fast.remove(photo, mask).pixels)


def test_a_seed_repeats_and_another_differs(either):
    pixels = gravel(256, 256)
    mask = disc(pixels.shape, 128, 128, 50)
    first, again, other = (erase(either, pixels, mask, seed=seed) for seed in (3, 3, 4))
    assert_array_equal(first, again)
    assert np.abs(first.astype(int) - other)[mask].mean() > 3


def test_a_far_hole_does_not_change_a_fill(fast):
    pixels = gravel(400, 1600)
    near, far = disc(pixels.shape, 200, 200, 40), disc(pixels.shape, 1400, 200, 60)
    assert_array_equal(erase(fast, pixels, near)[near], erase(fast, pixels, near | far)[near])


@pytest.mark.parametrize("engine", ENGINES)
def test_protected_pixels_neither_change_nor_take_part(best, engine):
    pixels, remover = gravel(300, 400), best.with_settings(engine=engine)
    mask, kept = rectangle(pixels.shape, 100, 80, 200, 220), rectangle(pixels.shape, 180, 60, 260, 240)
    result = erase(remover, pixels, mask, protect=kept)
    assert_array_equal(result[kept], pixels[kept])
    assert_array_equal(result[~kept], erase(remover, scrambled(pixels, kept), mask, protect=kept)[~kept])
