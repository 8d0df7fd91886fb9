"""The first Segment Anything, through the segment-anything package."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from segment_anything import sam_model_registry

from inpaint.devices import fast_dtype
from inpaint.errors import InpaintError
from inpaint.hub import HubModel
from inpaint.selection.segmenter import (
    FULL_SIDE_PX,
    IMAGENET_MEAN,
    IMAGENET_STD,
    LOGIT_STRIDE_PX,
    TOP_LEFT,
    model_input,
)

SAM_BASE = HubModel(
    "facebook/sam-vit-base",
    "70c1a07f894ebb5b307fd9eaaee97b9dfc16068f",
    ("model.safetensors",),
    "Or name an official SAM checkpoint; the brush and mask files work without either.",
)

_VARIANT_BY_WIDTH = {768: "vit_b", 1024: "vit_l", 1280: "vit_h"}

# From the hub's names to the package's, applied in order.
_RENAMES = (
    (r"^vision_encoder\.layers", "image_encoder.blocks"),
    (r"^vision_encoder", "image_encoder"),
    (r"patch_embed\.projection", "patch_embed.proj"),
    (r"neck\.conv1", "neck.0"),
    (r"neck\.layer_norm1", "neck.1"),
    (r"neck\.conv2", "neck.2"),
    (r"neck\.layer_norm2", "neck.3"),
    (r"mask_embed\.conv1", "mask_downscaling.0"),
    (r"mask_embed\.layer_norm1", "mask_downscaling.1"),
    (r"mask_embed\.conv2", "mask_downscaling.3"),
    (r"mask_embed\.layer_norm2", "mask_downscaling.4"),
    (r"mask_embed\.conv3", "mask_downscaling.6"),
    (r"upscale_conv1", "output_upscaling.0"),
    (r"upscale_layer_norm", "output_upscaling.1"),
    (r"upscale_conv2", "output_upscaling.3"),
    (r"layer_norm", "norm"),
    (r"\.point_embed\.", ".point_embeddings."),
    (r"^shared_image_embedding.*", "prompt_encoder.pe_layer.positional_encoding_gaussian_matrix"),
    (r"(head|mlps\.\d)\.layers\.0", r"\1.layers.1"),
    (r"proj_in", "layers.0"),
    (r"proj_out", "layers.2"),
)


class Embedding(NamedTuple):
    features: torch.Tensor
    size_px: tuple[int, int]  # the picture's width and height inside the model's padded square


class Sam:
    def __init__(self, checkpoint: Path | None, device: torch.device) -> None:
        path = checkpoint or SAM_BASE.fetch() / "model.safetensors"
        if not path.is_file():
            raise InpaintError(f"There is no file {path}. Check the SAM checkpoint's path.")
        try:
            model = build_sam(path)
        except Exception as error:  # a wrong file fails in many ways, in three libraries
            raise InpaintError(
                f"{path.name} is not a SAM ViT-B, ViT-L or ViT-H checkpoint, or is damaged. "
                "Download an official one, such as sam_vit_b_01ec64.pth."
            ) from error
        self._device, self._dtype = device, fast_dtype(device)
        self._encoder = model.image_encoder.to(device, self._dtype).eval()
        self._prompt_encoder = model.prompt_encoder.to(device, torch.float32).eval()
        self._decoder = model.mask_decoder.to(device, torch.float32).eval()

    @torch.inference_mode()
    def embed(self, rgb: np.ndarray, side_px: int) -> Embedding:
        """Always at full size: this model's position tables are made for no other."""
        cells_per_px = FULL_SIDE_PX / LOGIT_STRIDE_PX / max(rgb.shape[:2])
        height, width = (max(round(side * cells_per_px), 1) * LOGIT_STRIDE_PX for side in rgb.shape[:2])
        pixels = model_input(rgb, width, height, self._device).to(self._dtype)
        square = F.pad(pixels, (0, FULL_SIDE_PX - width, 0, FULL_SIDE_PX - height))
        return Embedding(self._encoder(square).float(), (width, height))

    @torch.inference_mode()
    def decode(
        self, embedding: Embedding, points: np.ndarray, labels: list[int], hint: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        places = torch.tensor(points * embedding.size_px - 0.5).float().to(self._device)
        kinds = torch.tensor(labels, device=self._device)
        is_click = kinds < TOP_LEFT
        sparse, dense = self._prompt_encoder(
            points=(places[is_click][None], kinds[is_click][None]) if is_click.any() else None,
            boxes=None if is_click.all() else places[~is_click].view(1, 4),
            masks=None if hint is None else _square(hint).to(self._device),
        )
        logits, scores = self._decoder(
            embedding.features, self._prompt_encoder.get_dense_pe(), sparse, dense, multimask_output=True
        )
        width, height = (side // LOGIT_STRIDE_PX for side in embedding.size_px)
        return logits[0, :, :height, :width].cpu().numpy(), scores[0].cpu().numpy()


def _square(logits: np.ndarray) -> torch.Tensor:
    side = FULL_SIDE_PX // LOGIT_STRIDE_PX
    padding = (0, side - logits.shape[1], 0, side - logits.shape[0])
    return F.pad(torch.from_numpy(logits), padding, value=float(logits.min()))[None, None]


def build_sam(path: Path) -> Any:
    """The package's model, from the hub's file or an official checkpoint."""
    if path.suffix == ".safetensors":
        weights = load_file(path)
    else:
        # The package's own loader would run whatever code the pickle holds.
        weights = torch.load(path, map_location="cpu", weights_only=True)
    if "vision_encoder.pos_embed" in weights:
        weights = {_package_name(name): tensor for name, tensor in weights.items()}
    with torch.device("meta"):
        model = sam_model_registry[_VARIANT_BY_WIDTH[weights["image_encoder.pos_embed"].shape[-1]]]()
    model.load_state_dict(weights, assign=True)
    # The two buffers that no checkpoint holds.
    model.pixel_mean, model.pixel_std = (
        torch.tensor(rgb).view(3, 1, 1) for rgb in (IMAGENET_MEAN, IMAGENET_STD)
    )
    return model


def _package_name(name: str) -> str:
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)
    return name
