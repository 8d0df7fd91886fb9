import numpy as np
import pytest

from inpaint import InpaintError
from inpaint.masks import Box
from inpaint.selection.prompts import Prompt

SHAPE = (100, 200)


@pytest.mark.parametrize(
    ("points", "exclude", "box", "cause"),
    [
        ([], [], None, "nothing to select"),
        ([], [(5, 5)], None, "nothing to select"),
        ([(200, 5)], [], None, "200,5 is outside the photo, which is 200 wide and 100 high"),
        ([(5, 5)], [(5, -1)], None, "5,-1 is outside"),
        ((5, 5), [], None, "list of x, y pairs"),
        ([(1, 2, 3), (4, 5, 6)], [], None, "list of x, y pairs"),
        ([("left", 5)], [], None, "list of x, y pairs"),
        ([(np.nan, 5)], [], None, "list of x, y pairs"),
        ([(5, 5)], [(5, 5)], None, "both selected and excluded"),
        ([(x, 5) for x in range(65)], [], None, "at most 64 points"),
        ([], [], (1, 2, 3), "four numbers"),
        ([], [], (), "four numbers"),
        ([], [], (300, 0, 400, 50), "holds no part of the photo"),
        ([], [], (10, 10, 10, 50), "holds no part of the photo"),
    ],
)
def test_a_bad_prompt_is_told_its_cause(points, exclude, box, cause):
    with pytest.raises(InpaintError, match=cause):
        Prompt.checked(SHAPE, points, exclude, box)


def test_arrays_fractions_and_overshooting_boxes_are_taken():
    prompt = Prompt.checked(SHAPE, np.array([[199.9, 0.2]]), (), (250, 60.5, 150.5, -20))
    assert prompt == Prompt(((199, 0),), (), Box(150, 0, 200, 61))
