"""The server's pure parts."""

import weakref
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from inpaint import InpaintError, Photo
from inpaint.ui.edits import Edits
from inpaint.ui.limits import Busy, Limits
from inpaint.ui.marks import Mark, draw_marks, outline
from inpaint.ui.uploads import safe_name
from inpaint.ui.visits import Visits

quick = settings(derandomize=True, deadline=None, database=None)


@quick
@given(arrays(bool, (12, 15), fill=st.nothing()).filter(np.any))
def test_an_outline_drawn_again_is_exactly_its_mask(mask):
    assert_array_equal(draw_marks([Mark(effect="remove", rings=outline(mask))], mask.shape).mask, mask)


def test_only_loose_marks_grow_beside_tight_ones():
    marks = [
        Mark(effect="remove", points=[(20, 20)], radius=3),
        Mark(effect="tight", points=[(70, 20)], radius=3),
    ]
    marked = draw_marks(marks, (40, 100))
    mask, grow = marked.for_removal(None)
    assert grow == 0 and mask[:, :50].sum() > marked.mask[:, :50].sum()
    assert_array_equal(mask[:, 50:], marked.mask[:, 50:])


@quick
@given(
    st.text(st.characters(), max_size=300)
    | st.sampled_from(["../../a.jpg", "C:\\a\\CON.jpg", "..", "a.\ud800"])
)
def test_any_name_becomes_one_plain_file_name(name):
    safe = safe_name(name)
    assert PurePosixPath(safe).name == PureWindowsPath(safe).name == safe
    assert safe.strip(".") and len(safe.encode()) < 220


@pytest.mark.parametrize("seed", range(10))
def test_every_version_within_reach_comes_back_exactly(seed):
    rng = np.random.default_rng(seed)
    original = Photo.from_array(rng.integers(0, 256, (9, 11, 3), np.uint8))
    edits, line = Edits(original, "a.png", max_steps=4), [(0, original.pixels)]
    for _ in range(25):
        line = line[: rng.integers(max(1, len(line) - 1), len(line) + 1)]  # sometimes an undo
        made_from, pixels = line[-2 if len(line) > 1 and rng.random() < 0.3 else -1]  # sometimes Try again
        hole = rng.random((9, 11)) < 0.2
        pixels = np.where(hole[..., None], rng.integers(0, 256, pixels.shape, np.uint8), pixels)
        step = edits.add(original.with_pixels(pixels.copy()), hole, made_from, after=line[-1][0])
        line = [state for state in [*line, (step.version, pixels)] if state[0] >= edits.oldest]
        for version, expected in [(0, original.pixels), *line]:
            assert_array_equal(edits.photo(version).pixels, expected)
        assert len(line) <= 5
    with pytest.raises(InpaintError, match="too far back"):
        edits.photo(1)


def test_only_a_long_idle_visit_makes_room_for_another(tmp_path):
    visits = Visits(Limits(disk_bytes=10), tmp_path)
    with visits.opening() as first, visits.opening() as second:
        visits.reserve(first, disk_bytes=8)
    with pytest.raises(Busy):
        visits.reserve(second, disk_bytes=8)
    first.used_at -= 2 * visits.limits.grace_s
    visits.reserve(second, disk_bytes=8)
    assert first.is_closed and not first.folder.exists()


def test_only_the_version_in_use_keeps_its_photo_object_and_so_its_embedding():
    edits = Edits(Photo.from_array(np.zeros((4, 4, 3), np.uint8)), "a.png", max_steps=4)
    studied = weakref.ref(edits.photo(0))
    assert edits.photo(0) is studied()
    result = edits.original.with_pixels(np.ones((4, 4, 3), np.uint8))
    edits.add(result, np.ones((4, 4), bool), made_from=0, after=0)
    edits.photo(0, keep=False)
    assert studied() is None and edits.photo(1) is result
