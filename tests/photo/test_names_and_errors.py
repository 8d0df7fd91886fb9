"""Names mean nothing on the way in and decide on the way out. Bad input gets one clear line."""

import struct
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from inpaint import InpaintError, Photo
from inpaint.photo.codecs import codec
from tests.photo.makers import DISPLAY_P3, PILLOW_NAMES, encoded, exif_of, picture, png_chunk, scene, xmp_of

OPTIONS = {"exif": exif_of({274: 6, 34665: {36867: "2021"}}), "xmp": xmp_of(), "icc_profile": DISPLAY_P3}
FILES = {name: encoded(picture(scene(64, 64, grain=0.1)), name, **OPTIONS) for name in PILLOW_NAMES.values()}


def refusal(path):
    with pytest.raises(InpaintError) as raised:
        Photo.open(path)
    message = str(raised.value)
    assert message.startswith(str(path))
    assert "\n" not in message
    return message


def refusal_of(tmp_path, data):
    (path := tmp_path / "some.jpg").write_bytes(data)
    return refusal(path).removeprefix(str(path))


@pytest.mark.parametrize(
    ("name", "content", "written"),
    [
        ("PHOTO.JPG", "JPEG", "JPEG"),
        ("été 01.jpeg", "JPEG", "JPEG"),
        ("really a png.jpg", "PNG", "JPEG"),
        ("really a heic.png", "HEIF", "PNG"),
        ("no extension", "WEBP", "WEBP"),
    ],
)
def test_any_name_opens_and_the_output_matches_its_extension(tmp_path, name, content, written):
    (tmp_path / name).write_bytes(FILES[content])
    Photo.open(str(tmp_path / name)).save(tmp_path / "new folder" / name)
    with Image.open(tmp_path / "new folder" / name) as image:
        assert image.format == written


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("out.txt", None, "extension"),
        ("out.jpg", "png", r"End it in \.png"),
        ("out", "psd", "Choose one of"),
        (".", None, "folder"),
        ("x" * 300 + ".png", None, "too long"),
    ],
)
def test_unfit_output_names(tmp_path, name, format, cause):
    with pytest.raises(InpaintError, match=cause):
        Photo.from_array(scene()).save(tmp_path / name, format)
    assert not list(tmp_path.iterdir())


def test_a_side_too_long_for_the_format(tmp_path):
    with pytest.raises(InpaintError, match="WEBP stops at 16383"):
        Photo.from_array(np.zeros((2, 17_000), np.uint8)).check_output(tmp_path / "wide.webp")


def test_the_input_is_never_overwritten(tmp_path, monkeypatch):
    (path := tmp_path / "in.jpg").write_bytes(FILES["JPEG"])
    (tmp_path / "soft.jpg").symlink_to(path)
    (tmp_path / "hard.jpg").hardlink_to(path)
    (tmp_path / "folder").symlink_to(tmp_path)
    monkeypatch.chdir(tmp_path)
    photo = Photo.open("soft.jpg").resized(20)
    monkeypatch.chdir(tmp_path.parent)
    for name in ("in.jpg", "soft.jpg", "hard.jpg", "folder/in.jpg", "missing/../in.jpg"):
        with pytest.raises(InpaintError, match="never overwritten"):
            photo.save(tmp_path / name)
    assert path.read_bytes() == FILES["JPEG"]


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fill_the_disk(_stored, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(codec("png"), "write", fill_the_disk)
    (out := tmp_path / "out.png").write_bytes(b"old")
    with pytest.raises(InpaintError, match=r"out\.png.*No space left"):
        Photo.from_array(scene()).save(out)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("format", "cause"),
    [
        *((name, "animated") for name in ("GIF", "WEBP", "PNG", "AVIF")),
        ("TIFF", "pages"),
        ("HEIF", "2 photos"),
    ],
)
def test_no_frame_is_dropped_silently(tmp_path, format, cause):
    data = encoded(picture(scene()), format, save_all=True, append_images=[picture(scene(seed=1))])
    assert cause in refusal_of(tmp_path, data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7\n", "PDF"),
        (b"<!DOCTYPE html>", "web page"),
        (b"\0\0\0\x14ftypqt  ", "video"),
        (b"II*\0\x10\0\0\0CR\2\0", "raw"),
        (b"BMW service notes, and nothing else", "not a photo"),
    ],
)
def test_what_is_not_a_photo_is_named(tmp_path, data, cause):
    assert cause in refusal_of(tmp_path, data)


def test_missing_files_folders_and_odd_names(tmp_path):
    assert "does not exist" in refusal(tmp_path / "gone.jpg")
    assert "is a folder" in refusal(tmp_path)
    with pytest.raises(InpaintError, match=r"two\?lines\.jpg does not exist"):
        Photo.open(tmp_path / "two\nlines.jpg")


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (np.zeros((8, 8), np.float32), {}, "floating-point"),
        (scene(), {"photometric": "cielab"}, "CIELAB"),
        (scene(channels=5), {"photometric": "rgb", "planarconfig": "contig"}, "extra channels"),
        (scene(), {"extratags": [(50706, 1, 4, b"\1\4\0\0", True)]}, "raw"),
    ],
)
def test_tiffs_that_are_no_plain_photos(tmp_path, data, options, cause):
    tifffile.imwrite(tmp_path / "in.tif", data, **options)
    assert cause in refusal(tmp_path / "in.tif")


@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("format", FILES)
def test_truncated_files(tmp_path, capfd, format, share):
    assert "truncated" in refusal_of(tmp_path, FILES[format][: int(share * len(FILES[format]))])
    assert capfd.readouterr().err == ""


def claiming(format, width, height):
    """A small file whose header claims another size."""
    data = FILES[format]
    if format == "PNG":
        return data[:8] + png_chunk(b"IHDR", struct.pack(">II", width, height) + data[24:29]) + data[33:]
    if format == "WEBP":
        return data[:24] + (width - 1).to_bytes(3, "little") + (height - 1).to_bytes(3, "little") + data[30:]
    before, layout = {
        "JPEG": (b"\xff\xc0\0\x11\x08", ">HH"),
        "HEIF": (b"ispe\0\0\0\0", ">II"),
        "AVIF": (b"ispe\0\0\0\0", ">II"),
        "TIFF": (b"\0\1\4\0\1\0\0\0", "<I8sI"),
        "BMP": (b"\x28\0\0\0", "<II"),
        "GIF": (data[:6], "<HH"),
    }[format]
    at = data.index(before) + len(before)
    sides = (width, data[at + 4 : at + 12], height) if format == "TIFF" else (width, height)
    return data[:at] + struct.pack(layout, *sides) + data[at + struct.calcsize(layout) :]


@pytest.mark.parametrize("side", [11_000, 60_000])
@pytest.mark.parametrize("format", FILES)
def test_over_120_megapixels_is_refused_from_the_header(tmp_path, format, side):
    assert "too large" in refusal_of(tmp_path, claiming(format, side, side))


@pytest.mark.filterwarnings("error")
def test_120_megapixels_is_accepted(tmp_path):
    Image.new("L", (12_000, 10_000)).save(tmp_path / "large.jpg")
    assert Photo.open(tmp_path / "large.jpg").shape == (10_000, 12_000)


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.sampled_from(list(FILES)), st.dictionaries(st.integers(0, 1500), st.integers(0, 255), max_size=6))
def test_a_damaged_file_is_refused_or_else_can_be_saved(tmp_path_factory, format, changes):
    data, folder = bytearray(FILES[format]), tmp_path_factory.mktemp("damaged")
    for place, value in changes.items():
        data[place] = value
    (folder / "in").write_bytes(data)
    try:
        photo = Photo.open(folder / "in")
    except InpaintError:
        refusal(folder / "in")
        return
    assert photo.preview(long_side_px=32).mode in ("RGB", "RGBA")
    photo.save(folder / "out")
    assert Photo.open(folder / "out").shape == photo.shape


def test_listing_the_formats_loads_no_library():
    code = "import sys, inpaint.photo; assert not {'numpy', 'PIL', 'cv2'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
