import cv2
import numpy as np
import pytest
from skimage import data

from inpaint import InpaintError, Photo
from inpaint.masks import Box
from inpaint.selection.belongings import with_belongings
from inpaint.selection.detector import Detection
from inpaint.selection.figures import outline_people
from inpaint.selection.people import Person, sort_people
from inpaint.selection.views import Viewer
from tests.selection.scenes import BLUE, RED, block, lawn, mask_iou, paint_disc, paste_cameraman


def test_the_subject_and_a_distant_person_in_a_large_photo(best, capfd):
    pixels = lawn(1500, 2000)
    pixels[500:, 100:1100] = cv2.resize(data.astronaut(), (1000, 1000))
    coat = paste_cameraman(pixels, 1700, 300, 90)
    subject, passer_by = best.find_people(Photo.from_array(pixels))
    assert subject.is_subject and subject.mask[740, 540] and subject.score > 0.9
    assert not passer_by.is_subject and passer_by.covers(coat) and passer_by.box.height < 100
    assert "UNEXPECTED" not in capfd.readouterr().err


def test_nobody_is_found_in_a_photo_of_a_cup(best):
    assert best.find_people(Photo.from_array(data.coffee())) == []


class TestDrawnPeople:
    """The real segmenter on drawn figures, given the boxes that a detector would give."""

    @pytest.fixture(scope="class")
    @staticmethod
    def street(best):
        pixels, masks = lawn(600, 800), {}
        for name, box, colour in [
            ("behind", Box(160, 150, 260, 480), BLUE),
            ("in front", Box(230, 200, 340, 550), RED),
            ("walker", Box(520, 200, 600, 520), (40, 40, 40)),
            ("handbag", Box(600, 360, 650, 420), (240, 200, 40)),
            ("suitcase", Box(720, 480, 780, 570), (130, 70, 20)),
        ]:
            pixels[box.slices] = colour
            masks[name] = block(*box, photo_shape=(600, 800)).mask
        masks["behind"] &= ~masks["in front"]
        canopy = cv2.ellipse(np.zeros((600, 800), np.uint8), (560, 185), (95, 60), 0, 180, 360, 1, -1)
        masks["umbrella"] = canopy.view(bool)
        pixels[masks["umbrella"]] = (150, 40, 170)
        masks["parasol"] = paint_disc(pixels, (210, 45), 40, (250, 250, 250))
        photo = Photo.from_array(pixels)
        return Viewer(best.selector.segmenter, photo, best.selector.prepare(photo)), masks

    def test_people_who_overlap_come_apart_and_none_is_found_twice(self, street):
        viewer, masks = street
        boxes = [Box.around(masks["behind"]), Box.around(masks["in front"]), Box(225, 195, 345, 555)]
        scores = (0.99, 0.98, 0.9)
        found = [Detection("person", box, score) for box, score in zip(boxes, scores, strict=True)]
        behind, in_front = (figure.body.mask for figure in outline_people(viewer, found))
        assert not (behind & in_front).any()
        assert mask_iou(behind, masks["behind"]) > 0.92 and mask_iou(in_front, masks["in front"]) > 0.92

    def test_what_is_carried_goes_along_and_what_stands_about_does_not(self, street):
        viewer, masks = street
        kinds = {"handbag": "handbag", "umbrella": "umbrella", "suitcase": "suitcase", "parasol": "umbrella"}
        things = [Detection(kind, Box.around(masks[name]), 0.95) for name, kind in kinds.items()]
        bodies = [block(*Box.around(masks[name]), photo_shape=(600, 800)) for name in ("behind", "walker")]
        unladen, walker = (person.mask for person in with_belongings(viewer, bodies, things))
        assert mask_iou(walker, masks["walker"] | masks["handbag"] | masks["umbrella"]) > 0.95
        assert np.array_equal(unladen, bodies[0].mask)


def test_a_point_switches_a_person_between_keep_and_remove():
    shape = (1000, 1500)
    subject, other = (
        Person(cutout.box, cutout.inside, shape, 1, is_subject)
        for cutout, is_subject in ((block(0, 0, 50, 90), True), (block(50, 0, 70, 40), False))
    )
    proposed = sort_people([subject, other], shape)
    assert np.array_equal(proposed.remove, other.mask) and np.array_equal(proposed.protect, subject.mask)
    switched = sort_people([subject, other], shape, keep=[(60, 10)], remove=[(10, 10)])
    assert np.array_equal(switched.remove, subject.mask) and np.array_equal(switched.protect, other.mask)
    assert sort_people([subject, other], shape, keep=[(72, 10)])[2:] == (0, 2)
    with pytest.raises(InpaintError, match="outside the photo"):
        sort_people([subject], shape, keep=[(1500, 0)])
