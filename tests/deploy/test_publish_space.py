"""Publishing, against a stand-in for the hub's client that checks each call's arguments."""

import shutil
from importlib.metadata import version
from unittest.mock import create_autospec

import pytest
from huggingface_hub import HfApi, RepoUrl, SpaceCard, SpaceHardware
from packaging.requirements import Requirement

from deploy.publish_space import ROOT, ZERO_GPU, publish

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="publishes what git tracks")


def published(folder, hardware):
    hub = create_autospec(HfApi, instance=True)
    hub.create_repo.return_value = RepoUrl("https://huggingface.co/spaces/someone/eraser")
    hub.upload_folder.side_effect = lambda **call: shutil.copytree(call["folder_path"], folder)
    assert publish(hub, "eraser", hardware, private=False).endswith("/spaces/someone/eraser")
    assert hub.create_repo.call_args.kwargs["space_hardware"] == hardware
    assert hub.upload_folder.call_args.kwargs["repo_id"] == "someone/eraser"
    return folder


def test_a_zerogpu_space_follows_its_rules(tmp_path):
    space = published(tmp_path / "space", ZERO_GPU)
    names = {path.name for path in space.iterdir()}
    assert names == {"LICENSE", "README.md", "app.py", "inpaint", "requirements.txt", "weights"}
    assert not list(space.rglob("__pycache__"))
    assert "ZeroGpuWorkshop" in (space / "app.py").read_text()

    card = SpaceCard.load(space / "README.md").data
    assert (card.sdk, card.sdk_version, card.python_version) == ("gradio", version("gradio"), "3.12")
    assert len(card["short_description"]) <= 60
    assert [line.split()[0] for line in card["preload_from_hub"]] == card.models
    assert all(len(line.split()[2]) == 40 for line in card["preload_from_hub"])

    requirements = [Requirement(line) for line in (space / "requirements.txt").read_text().splitlines()]
    assert "spaces" not in [requirement.name for requirement in requirements]
    torch = [requirement.specifier for requirement in requirements if requirement.name == "torch"]
    allowed = [minor for minor in range(6, 15) if all(f"2.{minor}.0" in rule for rule in torch)]
    assert allowed == [8, 9, 10, 11]


def test_other_hardware_gets_the_plain_app(tmp_path):
    space = published(tmp_path / "space", SpaceHardware.CPU_BASIC)
    for name in ("app.py", "requirements.txt"):
        assert (space / name).read_bytes() == (ROOT / name).read_bytes()
