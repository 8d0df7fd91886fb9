import json

import numpy as np
from PIL import Image
from skimage import data

from inpaint.training.cases import Cases
from inpaint.training.holes import centre_hole
from inpaint.training.person_masks import PersonMasks
from inpaint.training.photos import PhotoFolder
from tests.training.folders import inpaint, photo_folder


def test_the_centre_hole_is_a_quarter_of_the_picture():
    assert centre_hole((64, 128)).mean() == 0.25


def test_a_set_from_coco_holds_people_alone_and_knows_the_subject(people):
    assert json.loads((people / "set.json").read_text())["masks"] == [
        {"photo": "more/0.jpg", "subjects": [1]}
    ]
    assert np.asarray(Image.open(people / "0.png")).max() == 2


def test_holes_keep_off_the_subject(tmp_path, people):
    cases = Cases(
        PhotoFolder(photo_folder(tmp_path / "one", count=1)), PersonMasks(people), ("person", "centre")
    )
    holes = [case.hole for number in range(30) if (case := cases.make(number))]
    assert holes and not np.any(holes, axis=0)[:, :100].any()


def test_a_set_from_photos_is_model_labelled(tmp_path):
    Image.fromarray(data.astronaut()).save(tmp_path / "astronaut.png")
    assert inpaint("person-masks", tmp_path, "-o", tmp_path / "set") == 0
    assert json.loads((tmp_path / "set" / "set.json").read_text())["labelled_by"] == "model-labelled"
    assert PersonMasks(tmp_path / "set").subject("astronaut.png", (512, 512))[300, 200]


def test_validation_photos_are_never_trained_on(tmp_path):
    folder = PhotoFolder(photo_folder(tmp_path, count=45, shape=(64, 64)))
    trained, checked = (
        {Cases(folder, None, ("centre",), validation).make(number).pixels.tobytes() for number in range(200)}
        for validation in (False, True)
    )
    assert len(trained) > 30 and checked and not trained & checked


def test_bad_sources_are_named(tmp_path, capsys):
    (tmp_path / "notes.json").write_text("[1, 2]")
    assert inpaint("person-masks", tmp_path / "notes.json", "-o", tmp_path / "set") == 1
    assert inpaint("train", tmp_path, "-o", tmp_path / "run") == 1
    first, second = capsys.readouterr().err.splitlines()
    assert "not a COCO instances file" in first and "no photos" in second


def test_a_set_is_never_written_among_other_files(tmp_path, people, capsys):
    assert inpaint("person-masks", tmp_path / "coco.json", "-o", tmp_path) == 1
    assert "Name a new folder" in capsys.readouterr().err
