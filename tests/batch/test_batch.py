import gc
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from benchmarks.drawn_marks import inked, lay, seven_segment, written
from inpaint import InpaintError, Photo
from inpaint.batch import Batch, Recipe
from inpaint.batch.jobs import plan_jobs
from inpaint.batch.ledger import LEDGER_NAME
from tests.selection.marked_scenes import scene, with_shop_sign

LOGO = Image.new("RGBA", (30, 16), (255, 0, 0, 255))


def write_photo(path, size=(160, 120), **options):
    path.parent.mkdir(exist_ok=True)
    lay(Image.new("RGB", size, (60, 110, 160)), LOGO, (1, 1), 8)[0].save(path, **options)
    return path


def write_mask(path, size=(160, 120)):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(lay(Image.new("RGB", size), LOGO, (1, 1), 8)[1] > 0).save(path)
    return path


def has_logo(path):
    return Photo.open(path).rgb[..., 0].max() > 110


@pytest.fixture
def run(tmp_path, fast):
    mask = write_mask(tmp_path / "mask.png")

    def statuses(paths=(tmp_path / "in",), recipe=None, **options):
        batch = Batch(paths, tmp_path / "out", recipe or Recipe(mask=mask), **options)
        return {outcome.target.name: outcome.status for outcome in batch.run(fast)}

    return statuses


def test_one_corner_logo_on_wide_upright_corrupt_and_namesake_photos(tmp_path, fast):
    exif = Image.Exif()
    exif[ExifTags.Base.Copyright] = "The owner"
    write_photo(tmp_path / "a" / "wide.jpg", exif=exif)
    write_photo(tmp_path / "a" / "upright.jpg", (120, 160))
    write_photo(tmp_path / "a" / "same.jpg")
    write_photo(tmp_path / "b" / "same.jpg")
    (tmp_path / "a" / "corrupt.jpg").write_bytes((tmp_path / "a" / "same.jpg").read_bytes()[:300])
    for stray in (".DS_Store", "._wide.jpg", "Thumbs.db"):
        (tmp_path / "a" / stray).write_bytes(b"\0")
    out = tmp_path / "out"
    outcomes = list(
        Batch([tmp_path / "a", tmp_path / "b"], out, Recipe(write_mask(tmp_path / "m.png"))).run(fast)
    )

    [failed] = [outcome for outcome in outcomes if outcome.status == "failed"]
    assert "corrupt.jpg" in failed.notes[0]
    results = sorted(out.glob("*.jpg"))
    assert [file.name for file in results] == ["same (2).jpg", "same.jpg", "upright.jpg", "wide.jpg"]
    assert not any(map(has_logo, results))
    with Image.open(out / "wide.jpg") as wide:
        assert wide.getexif()[ExifTags.Base.Copyright] == "The owner"


def test_stamps_in_different_corners_go_and_a_shop_sign_stays(tmp_path, fast):
    stamps = {
        (1, 1): written("2021/03/09", 16),
        (0, 0): seven_segment("'98  7 14", 20),
        (0, 1): written("09.03.2021", 16),
    }
    for seed, (corner, ink) in enumerate(stamps.items()):
        clean, sign = with_shop_sign(scene(seed))
        marked, opacity = lay(clean, inked(ink, (255, 140, 20)), corner, 10)
        marked.save(path := tmp_path / f"{seed}.png")
        [outcome] = Batch([path], tmp_path / "out", Recipe(text=True)).run(fast)
        change = np.abs(Photo.open(outcome.target).rgb.astype(int) - np.asarray(clean))
        assert change[opacity > 0.5].mean() < 12 and not change[sign].any()
        assert outcome.notes[0].startswith("removed") and "BAKERY" in outcome.notes[1]


def test_masks_are_matched_by_name(tmp_path, run):
    for name, mask in {
        "a.jpg": "a.png",
        "b.jpg": "B_mask.png",
        "c.png": "c.png.png",
        "d.jpg": "e.png",
    }.items():
        write_photo(tmp_path / "in" / name)
        write_mask(tmp_path / "masks" / mask)
    statuses = run(recipe=Recipe(mask=tmp_path / "masks"))
    assert statuses == {"a.jpg": "done", "b.jpg": "done", "c.png": "done", "d.jpg": "failed"}


def test_masks_among_the_photos_are_not_taken_for_photos(tmp_path, run):
    write_photo(tmp_path / "in" / "a.jpg")
    write_mask(tmp_path / "in" / "a_mask.png")
    assert run(recipe=Recipe(mask=tmp_path / "in")) == {"a.jpg": "done"}


def test_a_second_run_does_only_what_is_new_or_changed(tmp_path, run):
    for name in "abc":
        write_photo(tmp_path / "in" / f"{name}.jpg")
    run()
    write_photo(tmp_path / "in" / "b.jpg", quality=60)
    write_photo(tmp_path / "in" / "d.jpg")
    (tmp_path / "out" / "c.jpg").unlink()
    assert run() == {"a.jpg": "skipped", "b.jpg": "done", "c.jpg": "done", "d.jpg": "done"}
    assert set(run(recipe=Recipe(mask=tmp_path / "mask.png", seed=1)).values()) == {"done"}


def test_a_torn_ledger_line_costs_one_photo_at_most(tmp_path, run):
    for name in "ab":
        write_photo(tmp_path / "in" / f"{name}.jpg")
    run()
    ledger = tmp_path / "out" / LEDGER_NAME
    ledger.write_bytes(ledger.read_bytes()[:-20])
    assert run() == {"a.jpg": "skipped", "b.jpg": "done"}


def test_a_file_in_the_way_is_kept_unless_told(tmp_path, run):
    write_photo(tmp_path / "in" / "a.jpg")
    theirs = write_photo(tmp_path / "out" / "a.jpg", (50, 50))
    assert run() == {"a.jpg": "failed"} and Photo.open(theirs).shape == (50, 50)
    assert run(overwrite=True) == {"a.jpg": "done"} and Photo.open(theirs).shape == (120, 160)


def test_the_input_folder_is_never_the_output(tmp_path):
    write_photo(tmp_path / "in" / "a.jpg")
    with pytest.raises(InpaintError, match="overwritten"):
        Batch([tmp_path / "in"], tmp_path / "in" / ".." / "in", Recipe(text=True), overwrite=True)


def test_the_next_photo_is_read_early_and_earlier_ones_are_let_go(tmp_path, fast, monkeypatch):
    paths = [write_photo(tmp_path / "in" / f"{number}.png", (164, 123)) for number in range(8)]
    opened, open_photo = {path: threading.Event() for path in paths}, Photo.open

    def noting(path):
        photo = open_photo(path)
        opened.get(path, threading.Event()).set()
        return photo

    monkeypatch.setattr(Photo, "open", noting)
    batch = Batch(paths, tmp_path / "out", Recipe(write_mask(tmp_path / "mask.png")))
    for number, outcome in enumerate(batch.run(fast)):
        assert outcome.status == "done"
        assert all(opened[path].wait(30) for path in paths[: number + 2])
        assert not any(opened[path].is_set() for path in paths[number + 2 :])
    gc.collect()
    assert not [thing for thing in gc.get_objects() if type(thing) is Photo and thing.shape == (123, 164)]


def test_stopping_early_leaves_whole_files_alone(tmp_path, fast):
    paths = [write_photo(tmp_path / "in" / f"{number}.jpg") for number in range(4)]
    outcomes = Batch(paths, tmp_path / "out", Recipe(write_mask(tmp_path / "mask.png"))).run(fast)
    next(outcomes)
    outcomes.close()
    assert {file.name for file in (tmp_path / "out").iterdir()} == {"0.jpg", LEDGER_NAME}


@given(
    st.lists(st.sampled_from(["a.jpg", "A.JPG", "a.png", "a (2).jpg", "é.jpg", "e\u0301.jpg"]), min_size=1)
)
def test_no_two_results_share_a_name(tmp_path_factory, names):
    folder = tmp_path_factory.getbasetemp()
    jobs = plan_jobs([folder / str(number) / name for number, name in enumerate(names)], folder, "jpeg")
    assert len({job.target.name.lower().replace("e\u0301", "é") for job in jobs}) == len(names)
