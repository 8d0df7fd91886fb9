import pickle
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from benchmarks.drawn_marks import lay, tiled
from inpaint import InpaintError, Photo
from inpaint.masks import grow_mask
from inpaint.selection.watermark import WatermarkSearch
from inpaint.selection.watermark.lattice import Lattice
from inpaint.selection.watermark.pattern import Placement
from tests.selection.marked_scenes import psnr, scene, studio_mark, write_album


def search(album):
    return WatermarkSearch([path for path, _, _ in album]).run()


def scores(mark, album):
    return [psnr(mark.undo(Photo.open(path))[0].rgb, clean, opacity > 0.02) for path, clean, opacity in album]


@pytest.fixture(scope="module")
def album(tmp_path_factory):
    return write_album(tmp_path_factory.mktemp("album"), 10, studio_mark())


@pytest.fixture(scope="module")
def mark(album):
    return search(album)


def test_a_white_mark_is_undone_without_filling(album, mark):
    assert mark.opacity == pytest.approx(0.4, abs=0.02)
    for path, clean, opacity in album:
        photo = Photo.open(path)
        restored, traces, _ = mark.undo(photo)
        assert psnr(photo.rgb, clean, opacity > 0.02) < 20 < 32 < psnr(restored.rgb, clean, opacity > 0.02)
        assert traces.sum() < 0.1 * (opacity > 0).sum()
        far = ~grow_mask(opacity > 0, 20)
        assert (restored.rgb[far] == photo.rgb[far]).all()


@pytest.mark.parametrize(
    ("count", "drawn", "anchor"),
    [
        (5, studio_mark(), (1, 1)),
        (20, studio_mark(), (0, 1)),
        (8, studio_mark(degrees=30), (0.5, 0.5)),
        (8, studio_mark(colour=(0, 0, 0)), (1, 0)),
        (8, studio_mark(colour=(220, 30, 30)), (0.5, 1)),
        (8, studio_mark(backing="outline"), (0, 0)),
        (8, lambda photo: studio_mark(photo.width // 9), (1, 1)),
    ],
    ids=["five", "twenty", "slanted", "black", "red", "outlined", "sized by width"],
)
def test_other_marks_and_places(tmp_path, count, drawn, anchor):
    album = write_album(tmp_path, count, drawn, anchor)
    assert np.mean(scores(search(album), album)) > 31


def test_a_tiled_mark(tmp_path):
    album = write_album(tmp_path, 9, lambda photo: tiled(studio_mark(30, degrees=30), photo.size), (0, 0), 0)
    assert np.mean(scores(search(album), album)) > 31


def test_the_mark_is_found_on_a_new_photo_in_another_corner(mark):
    marked, opacity = lay(scene(50), studio_mark(), (0, 1), 7)
    restored, _, _ = pickle.loads(pickle.dumps(mark)).undo(Photo.from_pil(marked))
    assert psnr(restored.rgb, np.asarray(scene(50)), opacity > 0.02) > 32


@pytest.mark.parametrize("size", [(480, 360), (20, 10), (1, 1), (3000, 1)])
def test_a_photo_without_the_mark_is_left_alone(mark, size):
    photo = Photo.from_pil(scene(51).resize(size))
    restored, traces, note = mark.undo(photo)
    assert restored is photo and not traces.any() and note == "does not bear the mark"


@pytest.mark.parametrize("mode", ["L", "RGBA", "deep", "CMYK"])
def test_each_kind_of_photo_keeps_its_kind(mark, mode):
    def as_photo(picture):
        if mode == "deep":
            return Photo.from_array(np.asarray(picture).astype(np.uint16) * 257)
        return Photo.from_pil(picture.convert(mode))

    marked, opacity = lay(scene(52), studio_mark(), (0.5, 0.5))
    restored, traces, _ = mark.undo(photo := as_photo(marked))
    assert (restored.mode, restored.pixels.dtype) == (photo.mode, photo.pixels.dtype)
    if mode == "CMYK":
        assert traces[opacity > 0.1].all()
    else:
        assert psnr(restored.rgb, as_photo(scene(52)).rgb, opacity > 0.02) > 32


def test_an_opaque_mark_is_left_to_the_fill(tmp_path):
    album = write_album(tmp_path, 6, studio_mark(opacity=1), (1, 1))
    path, _, opacity = album[0]
    _, traces, _ = search(album).undo(Photo.open(path))
    assert traces[opacity > 0.5].all() and traces.mean() < 0.05


def test_a_trace_is_left_to_the_fill(mark):
    changed = studio_mark()
    changed.paste((0, 0, 0, 0), (0, 0, 56, changed.height))  # this copy has no emblem
    marked, _ = lay(Image.new("RGB", (480, 360), (90, 120, 160)), changed, (0.5, 0.5))
    restored, traces, _ = mark.undo(Photo.from_pil(marked))
    is_wrong = np.abs(restored.rgb.astype(int) - (90, 120, 160)).max(axis=2) > 20
    assert is_wrong.any() and traces[is_wrong].mean() > 0.95


def test_the_picture_shows_the_mark(mark):
    picture = np.asarray(mark.picture())
    assert picture[..., 0].max() > picture[0, 0, 0] + 60
    assert "10 photos" in mark.describe()


def test_progress_rises_to_one_and_bad_files_are_passed_over(tmp_path, album, mark):
    (tmp_path / "bad.jpg").write_bytes(b"not a photo")
    again = WatermarkSearch([tmp_path / "bad.jpg", *(path for path, _, _ in album)])
    shares = list(again.steps())
    assert shares == sorted(shares) and shares[-1] == 1
    assert again.mark.digest == mark.digest


@pytest.mark.parametrize(
    "kind", ["unmarked", "too few", "copies", "tripod", "backdrop", "letterboxed", "blank"]
)
def test_no_common_mark(tmp_path, album, kind):
    paths = [tmp_path / f"{seed}.jpg" for seed in range(2 if kind == "too few" else 6)]
    for seed, path in enumerate(paths):
        if kind in ("too few", "copies"):
            shutil.copy(album[seed if kind == "too few" else 0][0], path)
        elif kind == "tripod":
            picture = scene(0).point(lambda level, seed=seed: level * (1 + seed / 30))
            picture.paste("red", (70 * seed, 200, 70 * seed + 40, 300))
            picture.save(path)
        elif kind == "backdrop":
            picture = scene(0)
            picture.paste(scene(seed + 1).crop((0, 0, 300, 300)), (90 + 5 * seed, 60))
            picture.save(path)
        elif kind == "letterboxed":
            ImageOps.expand(scene(seed), (0, 40)).save(path)
        else:
            (scene(seed) if kind == "unmarked" else Image.new("RGB", (200, 150), "white")).save(path)
    with pytest.raises(InpaintError, match="no common mark"):
        WatermarkSearch(paths).run()


@given(st.integers(0, 1000))
def test_integration_recovers_values_from_their_differences(seed):
    rng = np.random.default_rng(seed)
    lattice = Lattice(rng.random((24, 30)) < 0.3, np.pad(np.ones((20, 26), bool), 2))
    values = np.concatenate([[0], rng.random(len(lattice.is_cell) - 1)])[:, None]
    steps = lattice.differences @ values
    solved = lattice.integrate(steps, rng.uniform(1, 100, len(steps)), np.zeros(len(values), bool))
    assert solved == pytest.approx(values, abs=1e-3)


@given(st.floats(0.2, 5), st.floats(-99, 99), st.floats(-99, 99))
def test_a_placement_and_its_inverse_cancel(scale, left, top):
    placement = Placement(scale, left, top)
    assert placement.inside(placement.inverse) == pytest.approx((1, 0, 0), abs=1e-9)
