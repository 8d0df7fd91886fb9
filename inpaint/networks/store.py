"""Trained generators on disk: FOLDER/ENGINE/LEVEL.safetensors, each naming its own shape."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from inpaint.errors import InpaintError
from inpaint.files import written_whole
from inpaint.networks.pyramidfill import ContentGenerator, ContentShape, TextureGenerator, TextureShape
from inpaint.networks.two_stage import TwoStageGenerator, TwoStageShape

FORMAT_VERSION = "1"

Generator = ContentGenerator | TextureGenerator | TwoStageGenerator
Shape = ContentShape | TextureShape | TwoStageShape

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the checkout's weights/ inside the package.
SHIPPED = (
    _PACKAGE / "shipped_weights" if (_PACKAGE / "shipped_weights").is_dir() else _PACKAGE.parent / "weights"
)

_KINDS: dict[str, tuple[type, type]] = {
    "content": (ContentShape, ContentGenerator),
    "texture": (TextureShape, TextureGenerator),
    "two-stage": (TwoStageShape, TwoStageGenerator),
}


def generator_path(folder: Path, engine: str, level_px: int) -> Path:
    return folder / engine / f"{level_px}.safetensors"


def build_generator(shape: Shape) -> Generator:
    return _KINDS[_kind_of(shape)][1](shape).to(memory_format=torch.channels_last)


def save_generator(generator: Generator, path: Path, training: dict[str, object]) -> None:
    metadata = {
        "format_version": FORMAT_VERSION,
        "kind": _kind_of(generator.shape),
        "shape": json.dumps(asdict(generator.shape)),
        "training": json.dumps(training),
    }
    tensors = {name: tensor.cpu().contiguous() for name, tensor in generator.state_dict().items()}
    with written_whole(path) as draft:
        draft.write_bytes(save(tensors, metadata))


def load_generator(path: Path) -> Generator:
    if not path.is_file():
        raise InpaintError(f"{path} is missing. Name the folder that `inpaint train` wrote its weights to.")
    try:
        with safe_open(path, "pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            if metadata["format_version"] != FORMAT_VERSION:
                raise InpaintError(f"{path} comes from a newer Pyramid Eraser. Update to use it.")
            sizes = {
                k: tuple(v) if isinstance(v, list) else v for k, v in json.loads(metadata["shape"]).items()
            }
            generator = build_generator(_KINDS[metadata["kind"]][0](**sizes))
            generator.load_state_dict({name: file.get_tensor(name) for name in names})
    except (SafetensorError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise InpaintError(f"{path} is damaged, or was not written by `inpaint train`.") from error
    return generator.eval()


def _kind_of(shape: Shape) -> str:
    return next(kind for kind, (shape_type, _) in _KINDS.items() if isinstance(shape, shape_type))
