"""The numba kernels against slow, obvious code."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from inpaint.engine.canvas import COLOUR, as_float
from inpaint.engine.echoes import NO_ECHOES
from inpaint.engine.membrane import stretch_membrane
from inpaint.engine.patch_search import patch_distance, search, vote
from inpaint.engine.scales import build_scales
from inpaint.masks import Box
from tests.engine.scenes import disc, rectangle

SEEDS = st.integers(0, 10_000)


def missing_counts(unknown):
    return cv2.boxFilter(unknown.view(np.uint8), -1, (8, 8), anchor=(0, 0), normalize=False)


@given(SEEDS)
def test_patch_distance_is_the_weighted_squared_difference(seed):
    rng = np.random.default_rng(seed)
    guide = rng.integers(0, 256, (30, 41, 4), np.uint8)
    y, x, other_y, other_x = rng.integers(0, 23, 4).tolist()
    a, b = guide[y : y + 8, x : x + 8].astype(int), guide[other_y : other_y + 8, other_x : other_x + 8]
    trust = rng.integers(1, 13, 256, np.uint8)
    assert (
        patch_distance(guide.ravel(), trust, 41, y, x, other_y, other_x) == np.square(a - b).ravel() @ trust
    )


@pytest.mark.parametrize(("dear", "found"), [(np.s_[:, :8], [28, 28]), (np.s_[:, 8:], [28, -4])])
def test_the_search_finds_a_repeated_piece_where_the_toll_is_low(dear, found):
    guide = cv2.blur(np.random.default_rng(0).integers(0, 256, (64, 64, 4), np.uint8), (3, 3))
    guide[8:32, 8:32] = guide[36:60, 4:28] = guide[36:60, 36:60]
    unknown, toll = rectangle((64, 64), 8, 8, 32, 32), np.ones((16, 16), np.float32)
    toll[dear] = 10
    offsets = np.full((9, 9, 2), 20, np.int32)
    search(guide, unknown, missing_counts(unknown), toll, *NO_ECHOES, 8, 8, offsets, 40, 64, 0.0, 0)
    assert (offsets == found).all()


@given(SEEDS)
def test_a_vote_is_the_weighted_mean_of_the_known_pixels_borrowed(seed):
    rng = np.random.default_rng(seed)
    known, unknown = rng.integers(0, 65536, (32, 32, 4), np.uint16), disc((32, 32), 16, 16, 5)
    offsets, window = rng.integers(-8, 9, (5, 5, 2), np.int32), rng.uniform(0.1, 1, (8, 8)).astype(np.float32)
    totals, weights = np.zeros((16, 16, 4)), np.zeros((16, 16, 1))
    for row, column in np.ndindex(5, 5):
        y, x = 2 * row, 2 * column
        if unknown[8 + y : 16 + y, 8 + x : 16 + x].any():
            top, left = offsets[row, column] + (8 + y, 8 + x)
            weight = (window * ~unknown[top : top + 8, left : left + 8])[..., None]
            totals[y : y + 8, x : x + 8] += weight * as_float(known[top : top + 8, left : left + 8])
            weights[y : y + 8, x : x + 8] += weight
    fallback = np.full((16, 16, 4), 0.5, np.float32)
    voted = vote(known, unknown, missing_counts(unknown), 8, 8, offsets, window, fallback)
    assert_allclose(voted, np.where(weights > 0, totals / weights.clip(1e-9), 0.5), atol=1e-4)


@given(SEEDS)
def test_a_coarse_pixel_is_the_mean_of_four_known_ones_or_else_unknown(seed):
    rng = np.random.default_rng(seed)
    known, unknown = rng.integers(0, 65536, (16, 24, 4), np.uint16), rng.random((16, 24)) < 0.1
    coarse = build_scales(known, unknown, Box(0, 0, 24, 16), 1)[0]
    assert_array_equal(coarse.unknown, unknown.reshape(8, 2, 12, 2).any(axis=(1, 3)))
    means = known.reshape(8, 2, 12, 2, 4).mean(axis=(1, 3)) * ~coarse.unknown[..., None]
    assert_allclose(coarse.known[COLOUR], means[COLOUR], atol=0.5)


def test_a_membrane_restores_a_plane():
    y, x = np.mgrid[:63, :50].astype(np.float32)
    plane = np.dstack([x / 50, y / 63, (x - y) / 100, x * 0, y * 0 + 1])
    assert_allclose(stretch_membrane(plane, disc(plane.shape, 25, 30, 18)), plane, atol=2e-3)
