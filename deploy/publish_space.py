"""Publishes this checkout as a Hugging Face Space, or updates one. Log in first, with `hf auth login`."""

import argparse
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import HfApi, SpaceCard, SpaceHardware
from huggingface_hub.errors import HfHubHTTPError

from inpaint.engine.prior import MODEL
from inpaint.selection.detector import DETR
from inpaint.selection.sam2 import SAM2_TINY

ROOT = Path(__file__).resolve().parents[1]
MODELS = (MODEL, SAM2_TINY, DETR)
ZERO_GPU = SpaceHardware.ZERO_A10G  # its name in the API, whichever card is behind it
ZERO_GPU_TORCH = "torch<2.12"


def stage(folder: Path, hardware: SpaceHardware) -> None:
    """Only files that git tracks, so that nothing lying about in the checkout is published."""
    listing = ["git", "ls-files", "-z", "inpaint", "weights", "LICENSE", "requirements.txt"]
    for name in subprocess.check_output(listing, cwd=ROOT, encoding="utf-8").split("\0"):
        if (ROOT / name).is_file():  # a deleted file is listed until the next commit
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, folder / name)
    shutil.copyfile(ROOT / ("deploy/zerogpu_app.py" if hardware == ZERO_GPU else "app.py"), folder / "app.py")
    if hardware == ZERO_GPU:
        with (folder / "requirements.txt").open("a") as requirements:
            print(ZERO_GPU_TORCH, file=requirements)
    card = SpaceCard.load(ROOT / "deploy/space.md")
    card.data["sdk_version"] = version("gradio")
    card.data["models"] = [model.repo for model in MODELS]
    card.data["preload_from_hub"] = [f"{m.repo} {','.join(m.files)} {m.revision}" for m in MODELS]
    card.save(folder / "README.md")


def publish(hub: HfApi, name: str, hardware: SpaceHardware, private: bool) -> str:
    """Returns the Space's address."""
    with TemporaryDirectory() as folder:
        stage(Path(folder), hardware)
        space = hub.create_repo(
            name,
            repo_type="space",
            space_sdk="gradio",
            space_hardware=hardware,
            private=private,
            exist_ok=True,
        )
        hub.upload_folder(
            repo_id=space.repo_id,
            repo_type="space",
            folder_path=folder,
            delete_patterns=["inpaint/*", "weights/*"],  # what an earlier version had
            commit_message="Publish Pyramid Eraser",
        )
    return str(space)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", metavar="USER/SPACE")
    parser.add_argument(
        "--hardware",
        choices=[hardware.value for hardware in SpaceHardware],
        default=ZERO_GPU.value,
        metavar="NAME",
        help="such as cpu-basic or t4-small; all but the default, ZeroGPU, need a paid plan",
    )
    parser.add_argument("--private", action="store_true", help="for a new Space")
    options = parser.parse_args()
    try:
        print(publish(HfApi(), options.name, SpaceHardware(options.hardware), options.private))
    except HfHubHTTPError as error:
        reason = error.server_message or error.response.reason_phrase
        raise SystemExit(f"Hugging Face refused: {reason}. Check `hf auth whoami` and the name.") from None


if __name__ == "__main__":
    main()
