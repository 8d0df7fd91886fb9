from fractions import Fraction

import numpy as np
import pytest
import torch
from skimage import data
from transformers import Sam2Model

from inpaint import InpaintError, Photo, Remover
from inpaint.selection.sam import SAM_BASE, build_sam
from inpaint.selection.sam2 import SAM2_TINY
from inpaint.selection.segmenter import INCLUDE, load_segmenter, model_input
from tests.selection.scenes import BLUE, lawn, mask_iou, paint_disc

CPU = torch.device("cpu")


def test_sam2_as_we_run_it_agrees_with_the_library(best):
    rgb, segmenter = data.astronaut(), best.selector.segmenter
    ours, _ = segmenter.decode(segmenter.embed(rgb, 1024), np.array([[0.44, 0.24]]), [INCLUDE])
    with torch.inference_mode():
        theirs = Sam2Model.from_pretrained(SAM2_TINY.fetch())(
            model_input(rgb, 1024, 1024, CPU), torch.tensor([[[[0.44, 0.24]]]]) * 1024 - 0.5
        ).pred_masks[0, 0]
    assert mask_iou(ours > 0, theirs.numpy() > 0) > 0.95


def test_the_first_sam_selects_by_click_and_by_box():
    pixels = lawn(300, 640)
    red, blue = paint_disc(pixels, (170, 200), 70), paint_disc(pixels, (480, 90), 45, BLUE)
    photo, remover = Photo.from_array(pixels), Remover(device="cpu", segmenter="sam")
    assert mask_iou(remover.select(photo, [(170, 200)]), red) > 0.93
    assert mask_iou(remover.select(photo, box=(430, 40, 530, 140)), blue) > 0.93


def test_a_checkpoint_in_the_official_form_loads(tmp_path):
    weights = build_sam(SAM_BASE.fetch() / "model.safetensors").state_dict()
    torch.save(weights, tmp_path / "sam_vit_b.pth")
    loaded = build_sam(tmp_path / "sam_vit_b.pth").state_dict()
    (tmp_path / "sam_vit_b.pth").unlink()
    assert all(torch.equal(loaded[name], tensor) for name, tensor in weights.items())


def test_a_checkpoint_may_hold_tensors_only(tmp_path):
    torch.save({"image_encoder.pos_embed": Fraction(1, 2)}, tmp_path / "objects.pth")
    with pytest.raises(InpaintError, match=r"objects\.pth is not a SAM") as refusal:
        load_segmenter("sam", tmp_path / "objects.pth", CPU)
    assert "Weights only load failed" in str(refusal.value.__cause__)


@pytest.mark.parametrize(
    ("name", "file", "cause"),
    [
        ("sam", "absent.pth", "There is no file"),
        ("sam", "notes.pth", "is not a SAM ViT-B"),
        ("sam2", "notes.pth", "can only be used with the segmenter sam"),
        ("lasso", "notes.pth", "no segmenter named 'lasso'"),
    ],
)
def test_a_wrong_choice_is_told_its_cause(tmp_path, name, file, cause):
    (tmp_path / "notes.pth").write_text("not a model")
    with pytest.raises(InpaintError, match=cause):
        load_segmenter(name, tmp_path / file, CPU)


def test_a_model_that_cannot_be_fetched_names_the_way_out(monkeypatch):
    def unreachable(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr("inpaint.hub.hf_hub_download", unreachable)
    with pytest.raises(InpaintError, match=r"sam2\.1-hiera-tiny could not be downloaded.*brush"):
        Remover(device="cpu").select(Photo.from_array(lawn(64, 64)), [(5, 5)])
