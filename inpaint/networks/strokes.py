"""A small U-Net that finds the strokes of lettering and logos, and tells overlays from the scene."""

import json
from itertools import pairwise
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from inpaint.errors import InpaintError
from inpaint.files import written_whole
from inpaint.networks.store import SHIPPED

FORMAT_VERSION = "1"
SHIPPED_STROKES = SHIPPED / "strokes" / "strokes.safetensors"
STRIP_HEIGHT_PX = 48  # it is trained on letters a third to three quarters of this
STRIP_WIDTH_PX = 128
WIDTHS = (16, 32, 48, 64)


def _layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, padding=dilation, dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class StrokeNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        steps = list(pairwise(WIDTHS))
        self.stem = _layer(6, WIDTHS[0])
        self.downs = nn.ModuleList(nn.Sequential(_layer(a, b, stride=2), _layer(b, b)) for a, b in steps)
        self.context = _layer(WIDTHS[-1], WIDTHS[-1], dilation=2)
        self.narrowers = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in reversed(steps))
        self.ups = nn.ModuleList(_layer(a, a) for a, _ in reversed(steps))
        self.strokes = nn.Conv2d(WIDTHS[0], 1, 1)
        self.overlay = nn.Sequential(nn.Conv2d(WIDTHS[-1], 32, 1), nn.ReLU(), nn.Conv2d(32, 1, 1))

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """image (B,3,H,W) in [0,1], sides multiples of 8 -> logits: stroke (B,H,W), overlay (B,)."""
        centred = image - image.mean((2, 3), keepdim=True)
        # A copy at even contrast shows faint marks; the plain one shows pure whites and flat colours.
        evened = centred / (centred.std((1, 2, 3), keepdim=True) + 0.02)
        features = self.stem(torch.cat([4 * image - 2, evened], dim=1))
        skips = []
        for down in self.downs:
            skips.append(features)
            features = down(features)
        features = features + self.context(features)
        overlay = self.overlay(features).mean((1, 2, 3))
        for narrower, up in zip(self.narrowers, self.ups, strict=True):
            features = up(F.interpolate(narrower(features), scale_factor=2) + skips.pop())
        return self.strokes(features)[:, 0], overlay


def save_stroke_network(network: StrokeNetwork, path: Path, training: dict[str, int]) -> None:
    tensors = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    with written_whole(path) as draft:
        draft.write_bytes(save(tensors, {"format_version": FORMAT_VERSION, "training": json.dumps(training)}))


def load_stroke_network(path: Path = SHIPPED_STROKES) -> StrokeNetwork:
    with safe_open(path, "pt") as file:
        if file.metadata()["format_version"] != FORMAT_VERSION:
            raise InpaintError(f"{path} comes from a newer Pyramid Eraser. Update to use it.")
    network = StrokeNetwork()
    network.load_state_dict(load_file(path))
    return network.eval()
