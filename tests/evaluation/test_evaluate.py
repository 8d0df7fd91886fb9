import csv

import numpy as np
import pytest
import torch
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

from inpaint.choices import ABLATIONS, HOLES
from inpaint.evaluation.metrics import Scorer
from inpaint.evaluation.trials import BANDS, hole_in_band
from inpaint.training.person_masks import PersonMasks
from tests.engine.scenes import disc, gravel
from tests.training.folders import coco_file, inpaint, photo_folder


@pytest.fixture
def people(tmp_path):
    inpaint("person-masks", coco_file(tmp_path / "coco.json"), "-o", tmp_path / "people")
    return tmp_path / "people"


@pytest.mark.parametrize("kind", HOLES)
def test_holes_fall_in_their_band(people, kind):
    for band in BANDS:
        for seed in range(10):
            hole = hole_in_band(kind, band, 64, PersonMasks(people), np.random.default_rng(seed))
            assert band / 10 <= hole.mean() < (band + 1) / 10 and hole.any()


def test_scores_of_a_known_error():
    truth = gravel(64, 64) // 2
    hole = disc(truth.shape, 32, 32, 16)
    fill = truth + np.uint8(51) * hole[..., None]
    scores = Scorer(torch.device("cpu")).score(truth, fill, hole)
    assert scores["hole L1"] == pytest.approx(0.2, abs=1e-5)
    assert scores["L1"] == pytest.approx(0.2 * hole.mean(), abs=1e-5)
    assert scores["PSNR"] == pytest.approx(peak_signal_noise_ratio(truth, fill), abs=1e-3)
    assert 0 < scores["SSIM"] < 1 and scores["LPIPS"] > 0


def test_the_command_writes_tables_and_a_contact_sheet(tmp_path, people, capsys):
    photos, out = photo_folder(tmp_path / "photos", count=2), tmp_path / "out"
    (photos / "broken.png").write_bytes(b"")
    assert inpaint("evaluate", photos, "-o", out, "--size", 64, "--person-masks", people) == 0
    table = (out / "table.md").read_text()
    assert table in capsys.readouterr().out
    assert all(f"| {kind} | {share} |" in table for kind in HOLES for share in ("0-10%", "40-50%"))
    assert len(list(csv.DictReader((out / "scores.csv").read_text().splitlines()))) == 2 * 3 * 5
    assert Image.open(out / "contact-sheet.png").size == (2 * 256, 9 * 256)


def test_each_ablation_changes_the_scores(tmp_path):
    photos, tables = photo_folder(tmp_path / "photos", count=1), set()
    for extra in ([], *(["--without", part] for part in ABLATIONS)):
        assert (
            inpaint("evaluate", photos, "-o", tmp_path / "out", "--size", 128, "--holes", "centre", *extra)
            == 0
        )
        tables.add((tmp_path / "out" / "table.md").read_text())
    assert len(tables) == 4
