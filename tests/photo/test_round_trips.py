"""A photo comes back in its own format, size, orientation, mode and depth."""

import pickle

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image, JpegImagePlugin

from inpaint import Photo
from tests.photo.makers import (
    HOLE,
    PILLOW_NAMES,
    distance,
    edited_copy,
    exif_of,
    patched,
    picture,
    scene,
    seen,
)


@pytest.mark.parametrize("suffix", PILLOW_NAMES)
def test_each_format_comes_back_as_itself(tmp_path, suffix):
    picture(scene()).save(path := tmp_path / f"in.{suffix}")
    photo = Photo.open(path)
    assert distance(photo.pixels, seen(path)).max() <= 1
    with Image.open(out := edited_copy(path)) as image:
        assert (image.format, image.size) == (PILLOW_NAMES[suffix], (60, 40))
    assert distance(seen(out), patched(photo).pixels).mean() < 3


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic", "avif", "tif"])
def test_orientation_is_shown_and_kept(tmp_path, suffix, orientation):
    picture(scene(41, 63)).save(path := tmp_path / f"in.{suffix}", exif=exif_of({274: orientation}))
    photo = Photo.open(path)
    assert photo.shape == ((63, 41) if orientation > 4 else (41, 63))
    assert distance(photo.pixels, seen(path)).max() <= 1
    for out in (edited_copy(path), edited_copy(path, ".bmp")):
        assert distance(seen(out), patched(photo).pixels).mean() < 3
    assert Photo.open(tmp_path / f"out.{suffix}").metadata.orientation == orientation


@pytest.mark.parametrize(
    ("suffix", "mode", "options"),
    [
        *(("png", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")),
        *(("tif", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK")),
        *(("tif", "RGB", {"compression": name}) for name in ("tiff_lzw", "packbits", "tiff_adobe_deflate")),
        ("tif", "RGB", {"big_tiff": True}),
        ("tif", "YCbCr", {"compression": "jpeg"}),
        ("tif", "1", {"compression": "group4"}),
        *(("bmp", mode, {}) for mode in ("1", "L", "P", "RGB")),
        *(("webp", mode, {"lossless": True}) for mode in ("RGB", "RGBA")),
        *(("gif", mode, {}) for mode in ("P", "L")),
        ("gif", "P", {"transparency": 3}),
        ("png", "P", {"transparency": bytes(range(0, 250, 20))}),
    ],
)
def test_lossless_and_palette_files_keep_every_untouched_pixel(tmp_path, suffix, mode, options):
    image = picture(scene(channels=4 if "A" in mode else 3, grain=0.05))
    image = image.quantize(13) if mode == "P" else image.convert(mode)
    image.save(path := tmp_path / f"in.{suffix}", **options)
    expected = seen(path, "RGBA").copy()
    expected[HOLE] = expected[-1, -1]
    out = edited_copy(path)
    assert_array_equal(seen(out, "RGBA"), expected)
    with Image.open(path) as before, Image.open(out) as after:
        assert after.mode == before.mode.replace("YCbCr", "RGB")


def test_a_new_colour_takes_the_nearest_in_the_palette(tmp_path):
    image = Image.new("P", (8, 8))
    image.putpalette([0, 0, 0, 200, 0, 0, 0, 0, 200, 190, 10, 10])
    image.save(tmp_path / "in.gif", transparency=3, optimize=False)
    photo = Photo.open(tmp_path / "in.gif")
    pixels = photo.pixels.copy()
    pixels[0, :2] = (190, 10, 10, 255), (9, 9, 9, 20)
    photo.with_pixels(pixels).save(tmp_path / "out.gif")
    first, second = seen(tmp_path / "out.gif", "RGBA")[0, :2]
    assert tuple(first) == (200, 0, 0, 255)
    assert second[3] == 0


def test_a_transparent_colour_key_stays_transparent(tmp_path):
    pixels = scene()
    pixels[30:, :9] = 1, 2, 3
    picture(pixels).save(path := tmp_path / "in.png", transparency=(1, 2, 3))
    assert_array_equal(seen(edited_copy(path), "RGBA")[..., 3], seen(path, "RGBA")[..., 3])


@pytest.mark.parametrize("suffix", ["png", "webp", "heic", "avif", "tif", "bmp"])
def test_alpha_is_kept(tmp_path, suffix):
    pixels = scene(channels=4)
    Photo.from_array(pixels).save(path := tmp_path / f"in.{suffix}")
    assert distance(seen(edited_copy(path), "RGBA")[25:], pixels[25:]).mean() < 3


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_16_bits_stay_exact(tmp_path, suffix, channels):
    pixels = scene(channels=channels, dtype=np.uint16, grain=0.01)
    path = tmp_path / f"in.{suffix}"
    if suffix == "png":
        path.write_bytes(imagecodecs.png_encode(pixels))
    else:
        extra = {"extrasamples": ["unassalpha"]} if channels % 2 == 0 else {}
        colours = "rgb" if channels > 2 else "minisblack"
        tifffile.imwrite(path, pixels.squeeze(), photometric=colours, byteorder=">", **extra)
    pixels[HOLE] = pixels[-1, -1]
    out = edited_copy(path)
    written = imagecodecs.png_decode(out.read_bytes()) if suffix == "png" else tifffile.imread(out)
    assert_array_equal(np.atleast_3d(written), pixels, strict=True)


@pytest.mark.parametrize(
    "options",
    [{"tile": (16, 16)}, {"planarconfig": "separate"}, {"extrasamples": ["assocalpha"]}],
)
def test_tiff_layouts(tmp_path, options):
    stored = scene(channels=4 if "extrasamples" in options else 3)
    if "extrasamples" in options:
        stored = np.minimum(stored, stored[..., 3:])
    data = np.moveaxis(stored, 2, 0) if "planarconfig" in options else stored
    tifffile.imwrite(path := tmp_path / "in.tif", data, photometric="rgb", **options)
    stored[HOLE] = stored[-1, -1]
    assert_array_equal(tifffile.imread(edited_copy(path)), stored)


@pytest.mark.parametrize("bits", [10, 12])
@pytest.mark.parametrize("suffix", ["heic", "avif"])
def test_deep_heic_and_avif_keep_depth_and_colour_space(tmp_path, suffix, bits):
    values = scene(64, 96, dtype=np.uint16) >> (16 - bits)
    path = tmp_path / f"in.{suffix}"
    if suffix == "avif":
        hdr = {"primaries": 9, "transfer": 16, "matrix": 9}
        path.write_bytes(imagecodecs.avif_encode(values, 95, bitspersample=bits, **hdr))
    else:
        hdr = {"color_primaries": 9, "transfer_characteristics": 16, "matrix_coefficients": 9}
        pillow_heif.encode(f"RGB;{bits}", (96, 64), values.tobytes(), path, quality=90, bit_depth=bits, **hdr)
    out = edited_copy(path)
    if suffix == "avif":
        written = imagecodecs.avif_decode(out.read_bytes())
    else:
        written = np.array(pillow_heif.open_heif(out, convert_hdr_to_8bit=False, hdr_to_16bit=False))
    assert distance(written[30:], values[30:]).mean() < 2**bits / 200
    assert b"nclx\0\x09\0\x10\0\x09" in out.read_bytes()


@pytest.mark.parametrize("full_range", [0, 1])
@pytest.mark.parametrize("matrix", [1, 2, 5, 6, 9])
@pytest.mark.parametrize("suffix", [".heic", ".avif"])
def test_every_colour_matrix_keeps_the_colours(tmp_path, suffix, matrix, full_range):
    colours = {"matrix_coefficients": matrix, "full_range_flag": full_range}
    picture(scene(64, 2100)).save(path := tmp_path / "in.heic", quality=90, **colours)
    assert distance(seen(edited_copy(path, suffix))[30:], seen(path)[30:]).mean() < 2


@pytest.mark.parametrize("suffix", ["heic", "avif"])
def test_lossless_heic_and_avif_stay_lossless(tmp_path, suffix):
    pixels, path = scene(64, 64, grain=0.05), tmp_path / f"in.{suffix}"
    if suffix == "avif":
        path.write_bytes(imagecodecs.avif_encode(pixels, 100, pixelformat="yuv444", matrix=0))
    else:
        picture(pixels).save(path, quality=-1, chroma=444, matrix_coefficients=0)
    assert_array_equal(seen(edited_copy(path))[25:], pixels[25:])


@pytest.mark.parametrize("orientation", [1, 6, 7])
def test_a_large_heic_of_odd_size(tmp_path, orientation):
    picture(scene(71, 2101)).save(path := tmp_path / "in.heic", exif=exif_of({274: orientation}))
    assert distance(seen(edited_copy(path)), patched(Photo.open(path)).pixels).mean() < 2


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize("subsampling", [0, 1, 2])
def test_jpeg_keeps_tables_subsampling_and_grid(tmp_path, subsampling, orientation, progressive):
    options = {"subsampling": subsampling, "progressive": progressive, "exif": exif_of({274: orientation})}
    picture(scene(203, 301, grain=0.08)).save(path := tmp_path / "in.jpg", quality=80, **options)
    out = edited_copy(path)
    with Image.open(path) as before, Image.open(out) as after:
        assert after.quantization == before.quantization
        assert JpegImagePlugin.get_sampling(after) == subsampling
        assert after.size == before.size
        assert ("progressive" in after.info) == progressive
    assert out.stat().st_size == pytest.approx(path.stat().st_size, rel=0.05)
    error = distance(seen(out), seen(path))[48:]
    assert error.mean() < 0.2
    assert (error[16:-16, 16:-16] == 0).mean() > 0.99  # all but the blocks that the photo's edge cuts


def test_white_on_white_leaves_no_trace_in_a_jpeg(tmp_path):
    pixels = np.full((48, 48, 3), 255, np.uint8)
    pixels[18:30:3, 18:30] = 0
    picture(pixels).save(tmp_path / "in.jpg", quality=60)
    Photo.open(tmp_path / "in.jpg").with_pixels(np.full_like(pixels, 255)).save(tmp_path / "out.jpg")
    assert seen(tmp_path / "out.jpg").min() >= 254


def test_a_jpeg_of_pure_noise_at_the_highest_quality(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (400, 400, 3), np.uint8)
    picture(noise).save(path := tmp_path / "in.jpg", quality=100, subsampling=0)
    assert distance(seen(edited_copy(path)), seen(path))[40:].mean() < 0.5


@pytest.mark.parametrize("space", ["L", "CMYK", "YCCK", "RGB", "440", "411"])
def test_uncommon_jpegs(tmp_path, space):
    mode = {"L": "L", "CMYK": "CMYK", "YCCK": "CMYK"}.get(space, "RGB")
    pixels, path = scene(channels=len(mode)), tmp_path / "in.jpg"
    if space == "YCCK":
        path.write_bytes(imagecodecs.jpeg8_encode(pixels, 90, colorspace="CMYK", outcolorspace="YCCK"))
    elif space.isdigit():
        path.write_bytes(imagecodecs.jpeg8_encode(pixels, 90, subsampling=space))
    else:
        picture(pixels, mode).save(path, quality=90, keep_rgb=space == "RGB")
    assert_array_equal(Photo.open(path).pixels, seen(path, mode))
    with Image.open(out := edited_copy(path)) as after:
        assert after.mode == mode
    assert distance(seen(out, mode), seen(path, mode))[32:].mean() < 1


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(list(PILLOW_NAMES)),
    st.sampled_from(list(PILLOW_NAMES)),
    st.tuples(st.integers(1, 70), st.integers(1, 70), st.integers(1, 4)),
    st.sampled_from([np.uint8, np.uint16]),
)
def test_any_photo_goes_through_any_two_formats(tmp_path_factory, first, second, shape, dtype):
    folder = tmp_path_factory.mktemp("formats")
    pixels = np.full(shape, np.iinfo(dtype).max, dtype)
    pixels[..., 0] //= 2
    photo = original = Photo.from_array(pixels)
    for name in (f"a.{first}", f"b.{first}", f"c.{second}"):
        photo.save(folder / name)
        photo = Photo.open(folder / name)
        assert distance(photo.rgb, original.rgb).max() <= 6


def test_jpeg_shows_white_where_the_photo_was_transparent(tmp_path):
    Photo.from_array(np.zeros((16, 16, 4), np.uint8)).save(tmp_path / "out.jpg")
    assert seen(tmp_path / "out.jpg").min() == 255


def test_a_photo_survives_pickling(tmp_path):
    picture(scene()).save(path := tmp_path / "in.jpg", exif=exif_of({274: 6, 315: "A. Name"}))
    photo = Photo.open(path)
    copy = pickle.loads(pickle.dumps(photo))
    assert not copy.pixels.flags.writeable
    photo.save(tmp_path / "a.jpg")
    copy.save(tmp_path / "b.jpg")
    assert (tmp_path / "a.jpg").read_bytes() == (tmp_path / "b.jpg").read_bytes()
