import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from benchmarks.drawn_marks import WHITE, dot_matrix, inked, lay, logo, seven_segment, tiled, written
from inpaint import Photo
from inpaint.masks import Box, grow_mask
from inpaint.selection.lines import Line, join_lines
from inpaint.selection.strokes import tighten
from inpaint.selection.text import TextFinder
from tests.selection.marked_scenes import scene, with_shop_sign

ORANGE = (255, 140, 20)


@pytest.fixture(scope="module")
def finder():
    return TextFinder()


def overlays(found, shape):
    return np.any([np.zeros(shape, bool), *(each.mask for each in found if each.is_overlay)], axis=0)


@pytest.mark.parametrize(
    ("mark", "anchor"),
    [
        (inked(written("2019/07/14 18:02", 16), ORANGE), (1, 1)),
        (inked(written("14.07.2019", 18), WHITE, backing="outline"), (0, 0)),
        (inked(seven_segment("'98  7 14", 20), ORANGE), (0, 1)),
        (inked(dot_matrix("14  7 '98", 21), (255, 225, 0)), (1, 0)),
        (inked(seven_segment("'03 12 24", 20), ORANGE).rotate(90, expand=True), (1, 0)),
        (inked(written("Photo by R. Quill", 18), WHITE, 0.7, "shadow"), (0.5, 1)),
        (inked(written("PROOF COPY", 34), WHITE, 0.5, degrees=30), (0.5, 0.5)),
    ],
    ids=["date", "outlined", "seven-segment", "dot-matrix", "sideways", "credit", "slanted"],
)
def test_overlays_are_covered(finder, mark, anchor):
    marked, opacity = lay(scene(1), mark, anchor, 12)
    mask = overlays(finder.find(Photo.from_pil(marked)), opacity.shape)
    assert mask[opacity > 0.5 * opacity.max()].mean() > 0.99
    assert mask[~grow_mask(opacity > 0, 8)].sum() < 0.1 * mask.sum()


def test_the_picture_between_the_letters_survives(finder):
    marked, opacity = lay(scene(2, (1600, 1200)), inked(written("2020/01/07", 60), ORANGE), (1, 1), 40)
    [stamp] = finder.find(Photo.from_pil(marked))
    assert stamp.text == "2020/01/07"
    assert stamp.mask[opacity > 0.05].all()
    assert stamp.mask[Box.around(opacity > 0).slices].mean() < 0.75


def test_a_shop_sign_is_proposed_but_is_no_overlay(finder):
    photo, _ = with_shop_sign(scene(3))
    assert [(each.text, each.is_overlay) for each in finder.find(Photo.from_pil(photo))] == [
        ("BAKERY", False)
    ]


def test_every_copy_of_a_tiled_mark_is_found(finder):
    clean = scene(4, (720, 540))
    sheet = tiled(inked(written("example.org", 18), WHITE, 0.4, degrees=30), clean.size)
    marked, opacity = lay(clean, sheet, (0, 0))
    mask = overlays(finder.find(Photo.from_pil(marked)), opacity.shape)
    assert mask[opacity > 0.2].mean() > 0.97
    assert mask.mean() < 0.25


@pytest.mark.parametrize("size", [(480, 360), (1, 1), (3, 900), (2000, 9)])
def test_a_photo_without_lettering_has_none(finder, size):
    assert finder.find(Photo.from_pil(scene(5).resize(size))) == []


def test_grey_and_deep_photos_are_read_too(finder):
    marked, _ = lay(scene(1), inked(written("2019/07/14", 18), WHITE, backing="outline"), (1, 1), 12)
    deep_grey = Photo.from_array(np.asarray(marked.convert("L")).astype(np.uint16) * 257)
    assert [each.is_overlay for each in finder.find(deep_grey)] == [True]


@pytest.mark.parametrize(
    "mark",
    [
        inked(logo("Studio", 60), (20, 60, 230)),
        inked(logo("Studio", 60), WHITE, 0.6),
        inked(written("Signed", 30), WHITE, degrees=20),
    ],
)
def test_a_rough_box_tightens_to_the_logo(mark):
    marked, opacity = lay(scene(6), mark, (0.5, 0.5))
    rough = np.zeros(opacity.shape, bool)
    rough[Box.around(opacity > 0).padded(15, rough.shape).slices] = True
    tight = tighten(Photo.from_pil(marked), rough)
    assert tight[opacity > 0.3].mean() > 0.99
    assert tight.sum() < 0.6 * rough.sum()
    assert not tight[~rough].any()


def test_a_piece_with_nothing_in_it_stays_whole():
    rough = np.zeros((120, 200), bool)
    rough[30:80, :150] = rough[100, 190] = True
    assert (tighten(Photo.from_pil(Image.new("RGB", (200, 120), "teal")), rough) == rough).all()


@given(st.floats(-1.5, 1.5), st.floats(0, 12))
def test_words_of_one_line_join_and_the_next_line_does_not(angle, gap_px):
    word = Line(200, 200, 80, 20, angle)
    along, down = word.axes
    next_word, next_line = word.moved(*along * (80 + gap_px)), word.moved(*down * 30)
    lengths = sorted(line.length for line in join_lines([word, next_line, next_word]))
    assert lengths == pytest.approx([80, 160 + gap_px], abs=0.01)
