import pytest
from hypothesis import given
from hypothesis import strategies as st

from inpaint.selection.subject import choose_subject
from tests.selection.scenes import block


def standing(centre, height):
    return block(centre - height // 6, 950 - height, centre + height // 6, 950)


@pytest.mark.parametrize(
    ("people", "subject"),
    [
        pytest.param([], set(), id="nobody"),
        pytest.param([(100, 60)], {0}, id="alone"),
        pytest.param([(600, 700), (850, 620), (1300, 250)], {0, 1}, id="couple"),
        pytest.param([(600, 700), (830, 660), (1000, 420), (200, 420)], {0, 1, 2}, id="family"),
        pytest.param([(x, 500) for x in range(300, 1300, 180)] + [(80, 150)], set(range(6)), id="group"),
        pytest.param([(750, 600), (1390, 660)], {0}, id="someone walking out of the frame"),
        pytest.param([(200, 90), (700, 110), (1200, 100)], set(), id="tourists at a landmark"),
    ],
)
def test_who_the_photo_is_of(people, subject):
    assert choose_subject([standing(*person) for person in people]) == subject


@given(st.integers(200, 1300), st.integers(120, 900), st.lists(st.integers(100, 1400), max_size=5))
def test_three_times_the_area_of_any_other_is_the_subject(centre, height, others):
    rest = [standing(other, int(height / 1.8)) for other in others]
    assert choose_subject([*rest, standing(centre, height)]) == {len(rest)}
