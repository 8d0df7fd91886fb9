import numpy as np
import pytest
import torch
from PIL import Image

from inpaint import InpaintError, Photo, Remover, hub
from inpaint.choices import ENGINES
from inpaint.networks.store import SHIPPED
from tests.engine.scenes import disc, gravel

PHOTO = Photo.from_array(gravel(120, 160))
MASK = disc(PHOTO.shape, 80, 60, 30)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"mask": MASK.astype(np.uint8)}, "boolean"),
        ({"mask": MASK.T}, "shape"),
        ({"mask": MASK & False}, "Nothing is marked"),
        ({"mask": MASK | True}, "whole photo"),
        ({"mask": MASK, "grow": -1}, "grow"),
        ({"mask": MASK, "seed": 0.5}, "seed"),
        ({"mask": MASK, "grow": 0, "protect": MASK}, "protected"),
    ],
)
def test_bad_arguments_name_the_cause(fast, arguments, cause):
    with pytest.raises(InpaintError, match=cause):
        fast.remove(PHOTO, **arguments)


@pytest.mark.parametrize("setting", ["quality", "device", "engine", "segmenter"])
def test_an_unknown_setting_lists_the_choices(setting):
    with pytest.raises(InpaintError, match="Choose one of"):
        Remover(**{setting: "other"})


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_a_missing_device_is_named():
    with pytest.raises(InpaintError, match="no cuda device"):
        Remover(device="cuda")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("engine", ENGINES)
def test_the_gpus_first_level_is_the_cpus(best, engine):
    removers = Remover(device="cuda", engine=engine), best.with_settings(engine=engine)
    on_gpu, on_cpu = (next(remover.levels(PHOTO, MASK)) for remover in removers)
    assert np.abs(on_gpu.picture.pixels.astype(int) - on_cpu.picture.pixels)[on_cpu.hole].mean() < 3


def test_with_no_network_best_names_fast_and_fast_works(monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(hub, "hf_hub_download", unreachable)
    with pytest.raises(InpaintError, match="--quality fast"):
        Remover().remove(PHOTO, MASK)
    assert (Remover(quality="fast").remove(PHOTO, MASK).pixels != PHOTO.pixels).any()


def test_a_folder_with_no_weights_is_named(tmp_path):
    with pytest.raises(InpaintError, match="holds no weights"):
        Remover(quality="fast", weights=tmp_path).remove(PHOTO, MASK)


def test_pil_in_and_out(fast):
    result = fast.remove(Photo.from_pil(Image.fromarray(PHOTO.pixels)), MASK).to_pil()
    assert (result.mode, result.size) == ("RGB", (160, 120))


def test_the_shipped_weights_stay_under_40_mb():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.rglob("*.safetensors")) < 40e6
