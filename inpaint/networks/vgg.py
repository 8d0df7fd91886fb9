"""VGG-16 and LPIPS on top of it, for training and evaluation."""

import warnings

import lpips
import torch
from safetensors.torch import load_file
from torch import Tensor

from inpaint.hub import HubModel

MODEL = HubModel(
    "timm/vgg16.tv_in1k",
    "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
    ("model.safetensors",),
    without_it="To train with no network, make a pack with `inpaint pack` on a machine that has one.",
)


def fetch_vgg() -> dict[str, Tensor]:
    """The convolutions' tensors."""
    published = load_file(MODEL.fetch() / MODEL.files[0])
    return {name: tensor for name, tensor in published.items() if name.startswith("features.")}


def build_lpips(vgg: dict[str, Tensor]) -> lpips.LPIPS:
    # Built empty and filled from the pinned copy: left to itself, the package fetches an unpinned one.
    with warnings.catch_warnings(action="ignore"):
        metric = lpips.LPIPS(net="vgg", pnet_rand=True, verbose=False)
    metric.net.load_state_dict(
        {name: vgg["features." + name.split(".", 1)[1]] for name in metric.net.state_dict()}
    )
    return metric.requires_grad_(False).to(memory_format=torch.channels_last)
