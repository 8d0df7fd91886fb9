"""What the engine finds out about a window before it borrows: faces, echoes, and the roughness to expect."""

import numpy as np
import pytest
from skimage import data

from inpaint.engine.canvas import as_float, cut_canvas
from inpaint.engine.echoes import find_echoes
from inpaint.engine.faces import find_faces
from inpaint.engine.likeness import Likeness
from inpaint.engine.pyramid import Pyramid
from inpaint.engine.regions import Cell, Region
from inpaint.engine.scales import build_scales
from inpaint.masks import Box, Cutout
from tests.engine.scenes import detail, gravel, rectangle

NOSE = 122 // 8, 224 // 8  # the astronaut's, at the coarsest scale


def scales_of(pixels, mask):
    """With the whole photo, 512 px square, as the window."""
    box = Box.around(mask)
    region = Region([Cell(Cutout(box, mask[box.slices], mask.shape), Box(0, 0, 512, 512))], 3)
    return build_scales(*cut_canvas(region, pixels, "RGB", mask), 3)


@pytest.mark.parametrize("grey", [False, True])
def test_a_face_beside_the_hole_is_found_and_little_else(grey):
    pixels = data.astronaut()[..., [1, 1, 1]].copy() if grey else data.astronaut()
    faces = find_faces(scales_of(pixels, rectangle(pixels.shape, 290, 60, 390, 220)))
    assert faces[NOSE]
    assert faces.mean() < 0.12


def test_a_face_that_is_being_retouched_keeps_lending_its_skin():
    pixels = data.astronaut()
    assert not find_faces(scales_of(pixels, rectangle(pixels.shape, 244, 124, 252, 132)))[NOSE]


def test_no_patch_comes_from_a_face(monkeypatch):
    pixels = data.astronaut()
    scales = scales_of(pixels, rectangle(pixels.shape, 262, 70, 340, 190))  # it cuts the cheek

    def patches_from_the_face():
        *_, fill = Pyramid().climb(scales, np.random.default_rng(0))
        work, offsets = fill.scale.work, fill.matches.offsets
        centres = 2 * np.indices(offsets.shape[:2]).transpose(1, 2, 0) + (work.top + 4, work.left + 4)
        y, x = (centres + offsets)[fill.scale.unknown[centres[..., 0], centres[..., 1]]].T
        return np.count_nonzero((y > 90) & (y < 155) & (x > 190) & (x < 255))

    assert patches_from_the_face() == 0
    monkeypatch.setattr("inpaint.engine.pyramid.find_faces", lambda scales: np.zeros((64, 64), bool))
    assert patches_from_the_face() > 20


def test_the_best_echoes_are_the_steps_of_a_pattern():
    pixels = np.tile(gravel(72, 104), (8, 5, 1))[:512, :512].copy()
    echoes = find_echoes(scales_of(pixels, rectangle(pixels.shape, 220, 200, 300, 320))[2])
    assert (echoes.best[:4] % (36, 52) == 0).all()
    assert echoes.cost[0, -52] < 0.3 < 0.7 < echoes.cost[0, -40]


def test_roughness_is_expected_from_what_looks_alike_not_from_what_is_nearest():
    sky = np.indices((64, 64))[0] < 32
    content = np.where(sky[..., None], [0.2, 0.5, 0.9], [-0.3, -0.2, -0.6]).astype(np.float32)
    hole = rectangle((64, 64), 8, 4, 56, 34)  # all the ground is near, and little of the sky
    expected = Likeness.of(content, hole).expected(np.float32(~sky), np.float32(~hole))
    assert expected[13, 16] < 0.1 < 0.8 < expected[16, 16]


def test_a_faded_fill_gets_contrast_back_and_a_true_one_stays():
    pixels, mask = gravel(512, 512), rectangle((512, 512), 200, 180, 320, 340)
    scales = scales_of(pixels, mask)
    scale, likeness = scales[3], Likeness.of(as_float(scales[0].known), scales[0].unknown)
    truth = np.float32(pixels[scale.work.slices] / 127.5 - 1)

    def restored_contrast(strength):
        fill = truth * np.float32(strength)
        likeness.restore_contrast(fill, scale)
        return detail(fill, scale.hole) / detail(truth, scale.hole)

    assert restored_contrast(0.6) > 0.72
    assert restored_contrast(1) == pytest.approx(1, abs=0.05)
