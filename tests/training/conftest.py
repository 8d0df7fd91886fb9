import pytest

from inpaint.training import report
from tests.training.folders import coco_file, inpaint, photo_folder


@pytest.fixture
def photos(tmp_path):
    return photo_folder(tmp_path / "photos")


@pytest.fixture
def people(tmp_path):
    assert inpaint("person-masks", coco_file(tmp_path / "coco.json"), "-o", tmp_path / "people") == 0
    return tmp_path / "people"


@pytest.fixture(autouse=True)
def short_validation(monkeypatch):
    monkeypatch.setattr(report, "VALIDATION_EXAMPLES", 2)
