"""Boxes around people and the things that they carry, from DETR."""

from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_weights
from transformers import DetrForObjectDetection

from inpaint.hub import HubModel
from inpaint.selection.segmenter import model_input

DETR = HubModel(
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    ("config.json", "model.safetensors"),
    "The brush and mask files work without it.",
)

_SHORT_SIDE_PX, _LONG_SIDE_PX = 800, 1333  # as the model was trained


class Detr:
    def __init__(self, device: torch.device) -> None:
        self._device = device
        self._model = DetrForObjectDetection.from_pretrained(DETR.fetch()).to(device).eval()
        _fold_batch_norms(self._model.model.backbone)
        self._model.model.backbone.to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def look(self, rgb: np.ndarray, short=800, dt=torch.bfloat16):
        height, width = rgb.shape[:2]
        scale = min(short / min(height, width), _LONG_SIDE_PX / max(height, width))
        pixels = model_input(rgb, round(width * scale), round(height * scale), self._device)
        with torch.autocast("cpu", dt, enabled=dt != torch.float32):
            out = self._model(pixels)
        return out.logits[0].float().softmax(-1).numpy(), out.pred_boxes[0].float().numpy()


def _fold_batch_norms(backbone: nn.Module) -> None:
    """Merges each frozen normalisation into the convolution before it: fewer passes over memory."""
    for parent in list(backbone.modules()):
        for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and hasattr(norm, "running_var"):
                conv.weight, conv.bias = fuse_conv_bn_weights(
                    conv.weight, conv.bias, norm.running_mean, norm.running_var, 1e-5, norm.weight, norm.bias
                )
                setattr(parent, name, nn.Identity())
