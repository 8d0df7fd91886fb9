"""From file to file, with a real fill in between."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from inpaint import Photo, Remover
from inpaint.photo import read_mask, save_mask
from tests.photo.makers import HOLE, distance, exif_of, picture, scene, seen

MASK = np.zeros((40, 60), bool)
MASK[HOLE] = True


@pytest.fixture(scope="module")
def quick_remover():
    return Remover(quality="fast", device="cpu")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_corner_that_the_user_saw_is_filled(tmp_path, quick_remover, orientation):
    pixels = np.full((40, 60, 3), 90, np.uint8)
    pixels[:8, :8], pixels[-8:, :8] = 255, 0
    picture(pixels).save(path := tmp_path / "in.jpg", quality=95, exif=exif_of({274: orientation}))
    before = seen(path)
    quick_remover.remove(Photo.open(path), before[..., 0] > 200, grow=2).save(tmp_path / "out.jpg")
    after = seen(tmp_path / "out.jpg")
    assert after.max() < 130
    assert after[before < 20].max() < 30


def test_a_mark_in_the_alpha_channel_alone_is_filled(tmp_path, quick_remover):
    pixels = np.dstack([scene(), np.where(MASK, 60, 255).astype(np.uint8)])
    picture(pixels).save(tmp_path / "in.png")
    quick_remover.remove(Photo.open(tmp_path / "in.png"), MASK).save(tmp_path / "out.png")
    assert seen(tmp_path / "out.png", "RGBA")[..., 3].min() >= 253


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_grey_jpeg_keeps_its_mode_and_gets_no_tint(tmp_path, quick_remover, mode):
    picture(scene(channels=1, grain=0.03)).convert(mode).save(tmp_path / "in.jpg", quality=95)
    quick_remover.remove(Photo.open(tmp_path / "in.jpg"), MASK).save(tmp_path / "out.jpg")
    with Image.open(tmp_path / "out.jpg") as image:
        assert image.mode == mode
    assert np.ptp(seen(tmp_path / "out.jpg"), axis=2).max() <= 2


def test_ten_edits_in_a_row_do_not_drift(tmp_path, quick_remover):
    picture(scene(96, 128, grain=0.05)).save(path := tmp_path / "in.jpg", quality=80)
    photo, touched = Photo.open(path), np.zeros((96, 128), bool)
    for step in range(10):
        mask = np.zeros_like(touched)
        mask[5:20, 12 * step : 12 * step + 8] = True
        photo, touched = quick_remover.remove(photo, mask, grow=0), touched | mask
    assert_array_equal(photo.pixels[~touched], seen(path)[~touched])
    photo.save(tmp_path / "out.jpg")
    assert distance(seen(tmp_path / "out.jpg"), seen(path))[48:].mean() < 0.05


def test_an_exported_stroke_gives_the_same_result(tmp_path, quick_remover):
    photo = Photo.from_array(scene(grain=0.05))
    save_mask(MASK, tmp_path / "mask.png")
    imported = read_mask(tmp_path / "mask.png", photo)
    assert_array_equal(quick_remover.remove(photo, imported).pixels, quick_remover.remove(photo, MASK).pixels)
