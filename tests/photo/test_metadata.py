"""Profiles, dates and credits stay. Embedded pictures go."""

import base64
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, IptcImagePlugin, PngImagePlugin

from inpaint import Photo
from tests.photo.makers import (
    ADOBE_RGB,
    DISPLAY_P3,
    edited_copy,
    encoded,
    exif_of,
    iptc,
    picture,
    png_chunk,
    resource,
    scene,
    with_segment,
    xmp_of,
)

TAGGED = ["jpg", "png", "webp", "heic", "avif", "tif"]
DATE, OWNER = "2021:06:01 12:30:00", "Copyright the owner"
TAGS = {33432: OWNER, 34665: {36867: DATE}, 34853: {1: "N", 2: (51.0, 30.0, 0.0)}}
JPEG = encoded(picture(scene()), "JPEG")
THUMBNAIL = encoded(picture(scene(24, 32, grain=0.1)), "JPEG")
THUMBNAIL_64 = base64.b64encode(THUMBNAIL).decode()


@pytest.mark.parametrize("profile", [DISPLAY_P3, ADOBE_RGB, ADOBE_RGB + bytes(150_000)], ids=len)
@pytest.mark.parametrize("suffix", TAGGED)
def test_the_same_profile_comes_out_and_reaches_the_preview(tmp_path, suffix, profile):
    picture(scene()).save(path := tmp_path / f"in.{suffix}", icc_profile=profile)
    with Image.open(edited_copy(path)) as image:
        assert image.info["icc_profile"] == profile
    photo = Photo.open(path)
    assert photo.preview().info["icc_profile"] == profile
    assert np.array_equal(photo.preview(), photo.pixels)


@pytest.mark.parametrize("suffix", [".bmp", ".gif"])
def test_bmp_and_gif_hold_a_profile_too(tmp_path, suffix):
    picture(scene()).save(path := tmp_path / "in.png", icc_profile=DISPLAY_P3)
    out = edited_copy(path, suffix)
    assert Photo.open(out).metadata.icc == DISPLAY_P3
    with Image.open(out) as image:
        assert np.array_equal(image.convert("RGB"), Photo.open(out).pixels)


def test_a_wide_gamut_given_by_number_becomes_a_profile(tmp_path):
    picture(scene()).save(path := tmp_path / "in.heic", color_primaries=12, transfer_characteristics=13)
    with Image.open(edited_copy(path, ".jpg")) as image:
        profile = image.info["icc_profile"]
    assert Photo.open(path).preview().info["icc_profile"] == profile
    red = profile[int.from_bytes(profile[profile.index(b"rXYZ") + 4 :][:4]) + 8 :][:4]
    assert int.from_bytes(red) / 65536 == pytest.approx(0.515, abs=0.002)  # sRGB's is 0.436


@pytest.mark.parametrize("target", TAGGED)
@pytest.mark.parametrize("source", TAGGED)
def test_date_copyright_place_and_xmp_are_kept(tmp_path, source, target):
    options = {"exif": exif_of(TAGS), "xmp": xmp_of()}
    if source == "png":
        options["pnginfo"] = PngImagePlugin.PngInfo()
        options["pnginfo"].add_itxt("XML:com.adobe.xmp", xmp_of(), zip=True)
    elif source == "tif":
        options = {"exif": exif_of(TAGS | {700: xmp_of()})}
    picture(scene()).save(path := tmp_path / f"in.{source}", **options)
    with Image.open(edited_copy(path, f".{target}")) as image:
        exif = image.getexif()
        assert exif[33432] == OWNER
        assert exif.get_ifd(34665)[36867] == DATE
        assert exif.get_ifd(34853)[2] == (51, 30, 0)
        assert image.info["xmp"] == xmp_of()


def test_png_text_is_kept(tmp_path):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", "Somebody")
    notes.add_text("Description", "words " * 50, zip=True)
    notes.add_itxt("Title", "夏の海")
    picture(scene()).save(path := tmp_path / "in.png", pnginfo=notes)
    with Image.open(path) as before, Image.open(edited_copy(path)) as after:
        assert after.text == before.text


@pytest.mark.parametrize("target", [".tif", ".png", ".jpg", ".bmp"])
@pytest.mark.parametrize("source", [".tif", ".png", ".jpg", ".bmp"])
def test_600_dpi_is_kept(tmp_path, source, target):
    picture(scene()).save(path := tmp_path / f"in{source}", dpi=(600, 600))
    with Image.open(edited_copy(path, target)) as image:
        assert [float(dots) for dots in image.info["dpi"]] == pytest.approx([600, 600], abs=0.1)


@pytest.mark.parametrize("suffix", ["jpg", "gif"])
def test_a_comment_is_kept(tmp_path, suffix):
    picture(scene()).save(path := tmp_path / f"in.{suffix}", comment=b"At the lake")
    with Image.open(edited_copy(path)) as image:
        assert image.info["comment"] == b"At the lake"


@pytest.mark.parametrize("by_way_of", [".jpg", ".tif", ".png"])
def test_iptc_is_kept_without_photoshops_previews(tmp_path, by_way_of):
    resources = resource(0x040C, bytes(28) + THUMBNAIL)
    resources += resource(0x0404, iptc(116, b"The owner") + iptc(202, THUMBNAIL))
    (path := tmp_path / "in.jpg").write_bytes(with_segment(JPEG, 0xED, b"Photoshop 3.0\0" + resources))
    Photo.open(edited_copy(path, by_way_of)).save(out := tmp_path / "last.jpg")
    with Image.open(out) as image:
        assert IptcImagePlugin.getiptcinfo(image) == {(2, 116): b"The owner"}
    assert THUMBNAIL[-100:] not in out.read_bytes()


def raw_exif(maker_note, thumbnail=THUMBNAIL):
    """IFD0 at 8, the EXIF folder at 38, IFD1 at 56, the maker note at 200, and then the thumbnail."""

    def folder(entries, following=0):
        packed = b"".join(struct.pack("<HHII", *entry) for entry in entries)
        return struct.pack("<H", len(entries)) + packed + struct.pack("<I", following)

    data = b"II*\0\x08\0\0\0" + folder([(274, 3, 1, 1), (34665, 4, 1, 38)], following=56)
    data += folder([(37500, 7, len(maker_note), 200)])
    data += folder([(513, 4, 1, 200 + len(maker_note)), (514, 4, 1, len(thumbnail))])
    return b"Exif\0\0" + data.ljust(200, b"\0") + maker_note + thumbnail


def test_a_maker_note_stays_at_its_offset(tmp_path):
    note = b"a lens, and offsets counted from the start of EXIF"
    (path := tmp_path / "in.jpg").write_bytes(with_segment(JPEG, 0xE1, raw_exif(note)))
    with Image.open(edited_copy(path)) as image:
        assert image.info["exif"][6 + 200 :] == note


XMP = b"http://ns.adobe.com/xap/1.0/\0"
GOOGLE = "http://ns.google.com/photos/1.0"
MOTION = f'xmlns:GCamera="{GOOGLE}/camera/" GCamera:MotionPhoto="1"'
THUMBNAILS = f"<xmp:Thumbnails><rdf:Alt><rdf:li>{THUMBNAIL_64}</rdf:li></rdf:Alt></xmp:Thumbnails>"
HIDING_PLACES = {
    "exif thumbnail": with_segment(JPEG, 0xE1, raw_exif(b"a plain note")),
    "maker note": with_segment(JPEG, 0xE1, raw_exif(b"Nikon\0" + THUMBNAIL, b"")),
    "spoilt maker note": with_segment(JPEG, 0xE1, raw_exif(b"SONY\0\2" + THUMBNAIL[1:], b"")),
    "jfif thumbnail": with_segment(JPEG, 0xE0, b"JFIF\0\1\1\0\0\1\0\1\x08\x08" + THUMBNAIL[-192:]),
    "jfxx thumbnail": with_segment(JPEG, 0xE0, b"JFXX\0\x10" + THUMBNAIL),
    "flashpix": with_segment(JPEG, 0xE2, b"FPXR\0" + THUMBNAIL),
    "content credentials": with_segment(JPEG, 0xEB, b"JP" + THUMBNAIL),
    "xmp thumbnail": with_segment(JPEG, 0xE1, XMP + xmp_of(elements=THUMBNAILS)),
    "xmp original": with_segment(
        JPEG, 0xE1, XMP + xmp_of(f'xmlns:G="{GOOGLE}/image/" G:Data="{THUMBNAIL_64}"')
    ),
    "xmp of an unknown maker": with_segment(JPEG, 0xE1, XMP + xmp_of(f'xmlns:a="b" a:c="{THUMBNAIL_64}"')),
    "ill-formed xmp": with_segment(JPEG, 0xE1, XMP + xmp_of(elements=THUMBNAILS)[:-20]),
    "extended xmp": with_segment(JPEG, 0xE1, b"http://ns.adobe.com/xmp/extension/\0" + THUMBNAIL_64.encode()),
    "motion photo": with_segment(JPEG, 0xE1, XMP + xmp_of(MOTION)) + b"\0\0\0\x18ftypmp42" + THUMBNAIL,
    "mpo": encoded(picture(scene()), "MPO", save_all=True, append_images=[picture(scene(24, 32, grain=0.1))]),
}


def assert_no_trace(path):
    data = path.read_bytes()
    for trace in (THUMBNAIL[-100:-2], THUMBNAIL_64[-100:].encode(), b"MotionPhoto", b"MPF\0"):
        assert trace not in data


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("place", HIDING_PLACES)
def test_no_second_picture_survives_from_a_jpeg(tmp_path, place, suffix):
    (path := tmp_path / "in.jpg").write_bytes(HIDING_PLACES[place])
    assert_no_trace(out := edited_copy(path, suffix))
    if place.startswith(("xmp", "motion")):
        assert "© The owner".encode() in out.read_bytes()
    if suffix == ".jpg":
        assert out.read_bytes().count(b"\xff\xd8\xff") == 1


@pytest.mark.parametrize("suffix", ["png", "webp", "heic", "avif"])
def test_no_thumbnail_survives_in_other_formats(tmp_path, suffix):
    options = {"exif": raw_exif(b"a plain note"), "xmp": xmp_of(elements=THUMBNAILS)}
    picture(scene()).save(path := tmp_path / f"in.{suffix}", **options)
    with pytest.raises(AssertionError):
        assert_no_trace(path)
    assert_no_trace(edited_copy(path))


def test_no_picture_survives_in_png_chunks(tmp_path):
    exif = raw_exif(b"a plain note")
    chunks = png_chunk(
        b"zTXt", b"Raw profile type exif\0\0" + zlib.compress(b"\nexif\n9\n" + exif.hex().encode())
    )
    chunks += png_chunk(b"tEXt", b"source\0" + THUMBNAIL_64.encode()) + png_chunk(b"prVW", THUMBNAIL)
    plain = encoded(picture(scene()), "PNG")
    (path := tmp_path / "in.png").write_bytes(plain[:33] + chunks + plain[33:] + THUMBNAIL)
    assert_no_trace(out := edited_copy(path))
    with Image.open(out) as image:
        assert image.text == {}
        assert image.getexif().get_ifd(34665)[37500] == b"a plain note"


def test_no_thumbnail_survives_in_a_heic(tmp_path):
    picture(scene(128, 128)).save(path := tmp_path / "in.heic", thumbnails=[64])
    assert pillow_heif.open_heif(path).info["thumbnails"]
    after = pillow_heif.open_heif(edited_copy(path))
    assert (len(after), after.info["thumbnails"], after.info["depth_images"], after.info["aux"]) == (
        1,
        [],
        [],
        {},
    )


@pytest.mark.parametrize("kind", [b"urn:mpeg:hevc:2015:auxid:2", b"urn:com:apple:hdrgainmap:1"])
def test_no_depth_or_gain_map_survives_in_a_heic(tmp_path, kind):
    # An alpha picture under another name is such a map.
    data = encoded(picture(scene(64, 64, channels=4)), "HEIF").replace(b"urn:mpeg:hevc:2015:auxid:1", kind)
    (path := tmp_path / "in.heic").write_bytes(data)
    assert kind in data
    assert b"auxC" not in edited_copy(path).read_bytes()


def test_no_thumbnail_or_layer_survives_in_a_tiff(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "in.tif") as tiff:
        tiff.write(scene(), extratags=[(37724, 7, 0, THUMBNAIL[-200:], True)], metadata=None)
        tiff.write(scene(10, 15), subfiletype=1, metadata=None)
    assert_no_trace(out := edited_copy(path))
    with tifffile.TiffFile(out) as tiff:
        assert len(tiff.pages) == 1


def test_metadata_too_long_for_jpeg_loses_only_its_longest_parts(tmp_path):
    long = "word " * 20_000
    options = {"exif": exif_of(TAGS | {270: long}), "xmp": xmp_of(elements=f"<dc:source>{long}</dc:source>")}
    picture(scene()).save(path := tmp_path / "in.webp", **options)
    with Image.open(edited_copy(path, ".jpg")) as image:
        assert image.getexif()[33432] == OWNER
        assert "© The owner".encode() in image.info["xmp"]


def test_a_smaller_copy_states_its_own_size(tmp_path):
    picture(scene()).save(path := tmp_path / "in.jpg", exif=exif_of({274: 6, 34665: {40962: 60, 40963: 40}}))
    Photo.open(path).resized(30).save(tmp_path / "small.jpg")
    with Image.open(tmp_path / "small.jpg") as image:
        sides = image.getexif().get_ifd(34665)
        assert image.size == (sides[40962], sides[40963]) == (30, 20)
