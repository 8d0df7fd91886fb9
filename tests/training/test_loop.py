import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.testing import assert_close

from inpaint import Remover, hub
from inpaint.choices import ENGINES, PRESETS
from inpaint.engine.loading import PYRAMIDS
from inpaint.networks.vgg import fetch_vgg
from inpaint.training.cases import Cases
from inpaint.training.examples import Examples, crop, stack
from inpaint.training.learner import Learner
from inpaint.training.losses import Losses
from inpaint.training.photos import PhotoFolder
from inpaint.training.recipes import RECIPES
from inpaint.training.team import Team
from tests.engine.scenes import disc, erase, gravel
from tests.training.folders import inpaint

CONTENT_ONLY = ("--engine", "pyramidfill", "--levels", 64, "--device", "cpu")


def content_weights(folder):
    return load_file(folder / "pyramidfill" / "64.safetensors")


def one_batch(photos, engine, stage, side_px):
    cases = Cases(PhotoFolder(photos), None, ("centre",))
    examples = Examples(cases, lambda rng: (0, None), PYRAMIDS[engine](), stage.level, (0,))
    rng = np.random.default_rng(0)
    return stack([crop(examples.make(index), side_px, rng) for index in range(2)])


@pytest.mark.parametrize("engine", ENGINES)
def test_each_engine_trains_and_its_weights_fill_a_hole(photos, people, tmp_path, engine, caplog):
    (photos / "broken.jpg").write_bytes(b"not a photo" * 3000)
    run = tmp_path / "run"
    assert (
        inpaint("train", photos, "-o", run, "--engine", engine, "--steps", 2, "--person-masks", people) == 0
    )
    assert caplog.text.count("broken.jpg") == 1
    assert engine == "two-stage" or "too small to train the 512 px level" in caplog.text
    curves = EventAccumulator(str(run / "curves" / f"{engine}-256")).Reload().Tags()
    assert "validation/psnr" in curves["scalars"] and curves["images"]
    pixels = gravel(600, 700)
    mask = disc(pixels.shape, 300, 300, 120)
    results = [erase(Remover("fast", engine=engine, weights=folder), pixels, mask) for folder in (run, None)]
    assert (results[0] != results[1])[mask].mean() > 0.5


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("preset", PRESETS)
def test_each_recipe_moves_its_generator_and_has_finite_losses(photos, preset, engine):
    for stage in RECIPES[preset][engine][:2]:
        side_px = 64 if engine == "two-stage" else 32
        stage = replace(stage, crop_px=side_px, critic_steps=1)
        learner = Learner(stage, Losses(fetch_vgg()), Team(torch.device("cpu")), None)
        before = torch.nn.utils.parameters_to_vector(p.contiguous() for p in learner.generator.parameters())
        losses = learner.step(one_batch(photos, engine, stage, side_px), 0)
        after = torch.nn.utils.parameters_to_vector(p.contiguous() for p in learner.generator.parameters())
        assert all(loss.isfinite() for loss in losses.values())
        assert (before != after).any()


def test_a_generator_learns(photos):
    torch.manual_seed(0)
    stage = RECIPES["slim"]["pyramid"][0]
    learner, batch = (
        Learner(stage, Losses(None), Team(torch.device("cpu")), None),
        one_batch(photos, "pyramid", stage, 32),
    )
    errors = [learner.step(batch, 0)["log_error"] for _ in range(40)]
    assert errors[-1] < 0.8 * errors[0]


def test_a_run_that_pauses_at_every_step_ends_like_one_that_never_does(photos, tmp_path, capsys):
    command = ("train", photos, *CONTENT_ONLY, "--steps", 3, "-o")
    inpaint(*command, tmp_path / "straight")
    for _ in range(4):
        inpaint(*command, tmp_path / "paused", "--pause-after", 1e-9)
    assert capsys.readouterr().out.count("Paused") == 3
    assert_close(content_weights(tmp_path / "paused"), content_weights(tmp_path / "straight"), rtol=0, atol=0)


def test_a_time_budget_ends_the_run_and_fine_tuning_starts_from_it(photos, tmp_path):
    assert inpaint("train", photos, *CONTENT_ONLY, "--minutes", 0.01, "-o", tmp_path / "a", "--seed", 1) == 0
    inpaint(
        "train", photos, *CONTENT_ONLY, "--steps", 1, "-o", tmp_path / "b", "--start-from", tmp_path / "a"
    )
    assert_close(content_weights(tmp_path / "b"), content_weights(tmp_path / "a"), rtol=0, atol=0.01)


def test_a_damaged_checkpoint_is_named(photos, tmp_path, capsys):
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "checkpoints" / "pyramidfill-64.pt").write_bytes(b"half a file")
    assert inpaint("train", photos, *CONTENT_ONLY, "-o", tmp_path) == 1
    assert "pyramidfill-64.pt is damaged" in capsys.readouterr().err


# The consistency loss trains the critic, and two steps leave its mark on the generator below rounding.
@pytest.mark.parametrize(("part", "level_px", "learner"), [("consistency", 64, 2), ("refiner", 128, 0)])
def test_an_ablation_changes_what_is_learnt(photos, tmp_path, part, level_px, learner):
    command = ("train", photos, "--engine", "pyramidfill", "--levels", 64, level_px, "--steps", 2, "-o")
    assert inpaint(*command, tmp_path / "with") == 0
    assert inpaint(*command, tmp_path / "without", "--without", part) == 0
    whole, ablated = (
        torch.load(tmp_path / run / "checkpoints" / f"pyramidfill-{level_px}.pt")["states"][learner]
        for run in ("with", "without")
    )
    assert any((whole[name] != ablated[name]).any() for name in whole)


def test_two_processes_train_together(photos, tmp_path):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = ["train", photos, *CONTENT_ONLY, "--steps", 2, "-o"]
    subprocess.run([*launch, "-m", "inpaint", *map(str, command), tmp_path / "two"], check=True, timeout=600)
    inpaint(*command, tmp_path / "one")
    two, one = content_weights(tmp_path / "two"), content_weights(tmp_path / "one")
    # The first process sees the batches that a lone one does, so any difference came from the second.
    assert max((two[name] - one[name]).abs().max() for name in one) > 1e-5


def test_a_pack_trains_with_no_network(photos, people, tmp_path, monkeypatch):
    pack = tmp_path / "pack"
    assert (
        inpaint("pack", photos, "-o", pack, "--person-masks", people, "--guesses", 6, "--megabytes", 16) == 0
    )
    assert sum(path.stat().st_size for path in pack.rglob("*")) < 16e6
    assert np.load(pack / "guesses.npz")["steps"].any()
    monkeypatch.setattr(hub, "hf_hub_download", None)
    assert inpaint("train", pack, "-o", tmp_path / "run", "--levels", 64, 128, "--steps", 1) == 0
    assert (tmp_path / "run" / "pyramid" / "128.safetensors").exists()


def test_weights_that_have_no_checkpoint_are_never_replaced(photos, tmp_path, capsys):
    weights = tmp_path / "pyramidfill" / "64.safetensors"
    weights.parent.mkdir()
    weights.write_bytes(b"a week of training")
    assert inpaint("train", photos, *CONTENT_ONLY, "--steps", 1, "-o", tmp_path) == 1
    assert "would be lost" in capsys.readouterr().err and weights.read_bytes() == b"a week of training"
