"""However a mask was saved, it gives the same hole, or a message."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image, PngImagePlugin

from inpaint import InpaintError, Photo
from inpaint.photo import read_mask, save_mask
from tests.photo.makers import exif_of, scene

PHOTO = Photo.from_array(scene(120, 180))
HOLE = np.zeros(PHOTO.shape, bool)
HOLE[30:70, 50:111] = True
WHITE = HOLE * np.uint8(255)
BLACK = np.zeros_like(WHITE)


def read(tmp_path, pixels, name="mask.png", **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(tmp_path / name, **options)
    return read_mask(tmp_path / name, PHOTO)


def indexed():
    image = Image.fromarray(HOLE.astype(np.uint8))
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


ENCODINGS = {
    "white on black": WHITE,
    "rgb": np.dstack([WHITE] * 3),
    "opaque rgba": np.dstack([WHITE] * 3 + [~BLACK]),
    "1-bit": HOLE,
    "0 and 1": HOLE.astype(np.uint8),
    "16-bit 0 and 1": HOLE.astype(np.uint16),
    "16-bit": HOLE * np.uint16(65535),
    "labels": (HOLE * (1 + np.arange(180) // 80)).astype(np.uint8),
    "palette": indexed(),
    "blue on black": np.dstack([BLACK, BLACK, WHITE]),
    "alpha over black": np.dstack([BLACK] * 3 + [WHITE]),
    "alpha over white": np.dstack([~BLACK, WHITE]),
    "translucent red": np.dstack([WHITE, BLACK, BLACK, WHITE // 3]),
    "rubbed out of black": np.dstack([BLACK] * 3 + [~WHITE]),
    "rubbed out of the photo": np.dstack([PHOTO.pixels, ~WHITE]),
    "a clear border": np.dstack([WHITE, np.pad(~BLACK[2:-2, 2:-2], 2)]),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_gives_the_same_hole(tmp_path, encoding):
    assert_array_equal(read(tmp_path, ENCODINGS[encoding]), HOLE, strict=True)


@pytest.mark.parametrize("suffix", ["jpg", "webp", "gif", "bmp", "tif"])
def test_any_format_gives_the_same_hole(tmp_path, suffix):
    assert_array_equal(read(tmp_path, WHITE, f"mask.{suffix}"), HOLE)


def test_a_soft_edge_is_cut_half_way(tmp_path):
    mask = read(tmp_path, cv2.GaussianBlur(WHITE, (0, 0), 2))
    assert_array_equal(mask[35:65], HOLE[35:65])
    assert (mask != HOLE).sum() <= 16  # the rounded corners


def test_a_mask_is_turned_upright(tmp_path):
    assert_array_equal(read(tmp_path, np.rot90(WHITE), "mask.jpg", exif=exif_of({274: 6})), HOLE)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (~WHITE, "inverted.*Invert it"),
        (BLACK, "empty.*in white"),
        (np.dstack([~BLACK, BLACK]), "empty"),
        (~BLACK, "whole photo"),
        (BLACK + 1, "whole photo"),
        (PHOTO.pixels, "looks like a photo"),
        (WHITE[:, :120], "another shape.*120 x 120.*180 x 120"),
        (WHITE.T, "Turn it"),
    ],
)
def test_a_wrong_mask_gets_a_message(tmp_path, pixels, cause):
    with pytest.raises(InpaintError, match=rf"mask\.png .*{cause}"):
        read(tmp_path, pixels)


def test_black_on_white_is_noticed_when_the_object_touches_the_edge(tmp_path):
    pixels = ~BLACK
    pixels[40:, 60:130] = 0
    with pytest.raises(InpaintError, match="inverted"):
        read(tmp_path, pixels)


def test_large_holes_that_are_meant_are_read(tmp_path):
    sky, frame, strokes = BLACK.copy(), ~BLACK, BLACK.copy()
    sky[:80], frame[8:-8, 8:-8] = 255, 0
    cv2.polylines(strokes, [np.array([(20, 20), (165, 25), (20, 65), (150, 100), (30, 110)])], False, 255, 40)
    assert strokes.mean() > 0.8 * 255
    for pixels in (sky, frame, strokes):
        assert_array_equal(read(tmp_path, pixels), pixels > 0)


@pytest.mark.parametrize("size", [(90, 60), (720, 480), (100, 67)])
def test_another_size_of_the_same_shape_is_scaled(tmp_path, size):
    mask = read(tmp_path, cv2.resize(WHITE, size, interpolation=cv2.INTER_AREA))
    assert (mask & HOLE).sum() / (mask | HOLE).sum() > 0.93


def test_a_thin_stroke_survives_shrinking(tmp_path):
    pixels = np.zeros((480, 720), np.uint8)
    pixels[201] = 255
    assert read(tmp_path, pixels)[50].all()


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 1000), st.sampled_from([0.001, 0.5, 0.99]))
def test_an_exported_mask_is_imported_exactly(tmp_path_factory, seed, share):
    mask = np.random.default_rng(seed).random(PHOTO.shape) < share
    save_mask(mask, path := tmp_path_factory.mktemp("masks") / "mask.png")
    assert_array_equal(read_mask(path, PHOTO), mask)


def test_an_exported_mask_that_was_then_inverted_is_noticed(tmp_path):
    save_mask(HOLE, tmp_path / "exported.png")
    notes = PngImagePlugin.PngInfo()
    with Image.open(tmp_path / "exported.png") as image:
        notes.add_text("Comment", image.text["Comment"])
    with pytest.raises(InpaintError, match="inverted"):
        read(tmp_path, ~WHITE, pnginfo=notes)
