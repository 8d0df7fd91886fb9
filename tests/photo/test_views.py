"""The ways in from NumPy and Pillow, and the ways to look at a photo."""

from io import BytesIO

import cv2
import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from inpaint import InpaintError, Photo
from inpaint.masks import Box
from tests.photo.makers import DISPLAY_P3, distance, encoded, exif_of, picture, scene


def test_a_photo_does_not_follow_its_array_or_its_image():
    array = scene(channels=4)
    photo = Photo.from_array(array)
    array[:] = 0
    photo.to_pil().paste((0, 0, 0, 0), (0, 0, 60, 40))
    assert_array_equal(photo.pixels, scene(channels=4))
    assert not photo.pixels.flags.writeable


@pytest.mark.parametrize(
    "array",
    [np.zeros((4, 4)), np.zeros((3, 9, 9), np.uint8), np.zeros(5, np.uint8), np.zeros((0, 4), np.uint8)],
)
def test_unfit_arrays(array):
    with pytest.raises(InpaintError):
        Photo.from_array(array)


def test_other_pixels_must_be_of_the_photos_kind():
    with pytest.raises(InpaintError, match="H x W x 3 uint8"):
        Photo.from_array(scene()).with_pixels(scene(channels=4))


def test_from_pil_turns_upright_and_keeps_the_profile():
    data = encoded(picture(scene()), "PNG", exif=exif_of({274: 8}), icc_profile=DISPLAY_P3)
    image = Photo.from_pil(Image.open(BytesIO(data))).to_pil()
    assert_array_equal(image, np.rot90(scene()))
    assert image.info["icc_profile"] == DISPLAY_P3


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr"])
def test_every_mode_has_an_rgb_view(mode):
    image = picture(scene(channels=4)).convert(mode)
    assert_array_equal(Photo.from_pil(image).rgb, image.convert("RGB"))


def test_16_bits_are_rounded_for_the_eye():
    photo = Photo.from_pil(Image.fromarray(np.array([[0, 128, 129, 65535]], np.uint16)))
    assert photo.pixels.dtype == np.uint16
    assert photo.rgb[0, :, 0].tolist() == [0, 0, 1, 255]


def test_a_grey_profile_is_applied_to_the_preview():
    image = Image.new("L", (4, 4), 128)
    image.info["icc_profile"] = imagecodecs.cms_profile("gray", gamma=1.0)
    assert Photo.from_pil(image).preview().getpixel((0, 0)) == pytest.approx((188,) * 3, abs=1)


def test_a_preview_is_the_average_of_its_part():
    pixels, box = scene(403, 611), Box(10, 20, 412, 322)
    expected = cv2.resize(pixels[box.slices], (80, 60), interpolation=cv2.INTER_AREA)
    assert distance(np.array(Photo.from_array(pixels).preview(box, 80)), expected).mean() < 1


def test_hidden_colour_does_not_bleed_into_a_smaller_copy():
    pixels = np.zeros((8, 8, 4), np.uint8)
    pixels[::2], pixels[1::2] = (255, 0, 0, 0), (0, 200, 0, 255)
    assert Photo.from_array(pixels).resized(4).pixels[0, 0].tolist() == pytest.approx([0, 200, 0, 128], abs=1)
