import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import cv2
import numpy as np
import pytest
from skimage import data

from inpaint import InpaintError, Photo
from inpaint.selection.cutouts import area
from tests.selection.scenes import BLUE, lawn, mask_iou, paint_disc


@pytest.fixture(scope="module")
def astronaut():
    return Photo.from_array(data.astronaut())


@pytest.fixture(scope="module")
def balls():
    pixels = lawn(480, 640)
    shadow = cv2.ellipse(np.zeros((480, 640), np.uint8), (250, 330), (90, 26), 0, 0, 360, 1, -1).view(bool)
    pixels[shadow] //= 2
    red, blue = paint_disc(pixels, (170, 240), 70), paint_disc(pixels, (480, 140), 45, BLUE)
    return Photo.from_array(pixels), red, blue, shadow


@pytest.fixture(scope="module")
def field():
    pixels = lawn(4000, 6000)
    tiny, small = paint_disc(pixels, (4100, 900), 14), paint_disc(pixels, (1500, 3000), 90, BLUE)
    return Photo.from_array(pixels), tiny, small


@pytest.fixture
def embed(best):
    segmenter = best.selector.segmenter
    with patch.object(segmenter, "embed", wraps=segmenter.embed) as spy:
        yield spy


def test_a_click_on_the_suit_selects_the_whole_person(best, astronaut):
    mask = best.select(astronaut, [(150, 330)])
    assert mask.dtype == bool and mask.shape == astronaut.shape
    assert mask[120, 225] and mask[330, 300]  # her face and her other shoulder
    for side in (mask, ~mask):  # no specks, no pinholes
        assert cv2.connectedComponentsWithStats(side.view(np.uint8))[2][:, cv2.CC_STAT_AREA].min() > 12
    assert not mask[100, 40] and not mask[100, 420]  # the flag and the shuttle


def test_readings_run_from_a_part_to_the_whole(best, astronaut):
    cutouts, chosen, is_rough = best.selector.readings(astronaut, [(225, 120)])
    areas = [area(cutout) for cutout in cutouts]
    assert areas == sorted(areas) and areas[0] < areas[chosen] / 2
    assert not is_rough


def test_an_excluded_point_is_left_out_of_every_reading(best, astronaut):
    readings = best.selector.readings(astronaut, [(150, 330)], exclude=[(225, 120)])
    assert not any(cutout.mask[110:130, 215:235].any() for cutout in readings.cutouts)
    assert readings.cutouts[readings.best].mask[330, 150]


def test_a_click_selects_one_object_only(best, balls):
    photo, red, blue, _ = balls
    assert mask_iou(best.select(photo, [(170, 240)]), red) > 0.93
    assert mask_iou(best.select(photo, [(480, 140)]), blue) > 0.93


def test_points_on_two_objects_select_both(best, balls):
    photo, red, blue, _ = balls
    assert mask_iou(best.select(photo, [(170, 240), (480, 140)]), red | blue) > 0.93


def test_a_click_on_a_shadow_adds_it(best, balls):
    photo, red, _, shadow = balls
    assert mask_iou(best.select(photo, [(170, 240), (280, 332)]), red | shadow) > 0.9


@pytest.mark.parametrize(
    "box", [(425, 85, 535, 195), (405, 65, 555, 215), (535, 195, 425, 85), np.array([420.5, 80, 540, 200])]
)
def test_a_box_selects_what_is_in_it(best, balls, box):
    photo, _, blue, _ = balls
    assert mask_iou(best.select(photo, box=box), blue) > 0.93


def test_small_objects_in_24_megapixels_get_tight_masks(best, field):
    photo, tiny, small = field
    assert mask_iou(best.select(photo, [(4100, 900)]), tiny) > 0.88
    assert mask_iou(best.select(photo, [(1500, 3000)]), small) > 0.96
    assert mask_iou(best.select(photo, box=(4080, 880, 4120, 920)), tiny) > 0.88
    assert mask_iou(best.select(photo, [(4100, 900), (1500, 3000)]), tiny | small) > 0.96


def test_the_quick_answer_embeds_nothing_and_says_that_it_is_rough(best, field, embed):
    best.selector.prepare(field[0])
    embed.reset_mock()
    assert best.selector.readings(field[0], [(1500, 3000)], look_closer=False).is_rough
    embed.assert_not_called()


def test_a_close_up_is_reused(best, field, embed):
    first = best.select(field[0], [(1500, 3000)])
    embed.reset_mock()
    assert np.array_equal(best.select(field[0], [(1500, 3000)]), first)
    embed.assert_not_called()


def test_early_clicks_share_one_embedding_which_goes_with_the_photo(best, balls, embed):
    photo = Photo.from_array(balls[0].pixels)
    with ThreadPoolExecutor(3) as pool:
        masks = list(pool.map(best.select, [photo] * 3, [[(170, 240)]] * 3))
    assert embed.call_count == 1
    assert all(mask_iou(mask, balls[1]) > 0.93 for mask in masks)
    held = weakref.ref(photo), weakref.ref(best.selector.prepare(photo))
    embed.reset_mock()
    del photo
    gc.collect()
    assert [reference() for reference in held] == [None, None]


def test_a_caller_can_keep_the_embedding_itself(best, balls, embed):
    photo, red, *_ = balls
    kept = pickle.loads(pickle.dumps(best.selector.prepare(photo)))
    embed.reset_mock()
    readings = best.selector.readings(Photo.from_array(photo.pixels), [(170, 240)], embedding=kept)
    assert mask_iou(readings.cutouts[readings.best].mask, red) > 0.93
    embed.assert_not_called()


def test_a_click_outside_is_refused_before_any_work(best, embed):
    with pytest.raises(InpaintError, match="640,10 is outside the photo"):
        best.select(Photo.from_array(lawn(480, 640)), [(640, 10)])
    embed.assert_not_called()


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000)])
def test_any_photo_gives_a_mask_that_holds_the_click(best, shape):
    photo = Photo.from_array(np.full(shape, 40_000, np.uint16))
    corner = shape[1] - 1, shape[0] - 1
    assert best.select(photo, [corner])[-1, -1]
    assert best.select(photo, box=(0, 0, 1, 1))[0, 0]
