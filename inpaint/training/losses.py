"""How far a fill is from the truth. Pictures are (B,3,H,W) in [-1,1]; hole is (B,1,H,W), 1 = missing."""

from dataclasses import asdict, dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.transforms.v2.functional import gaussian_blur

from inpaint.networks.pyramidfill import LEAST_CONTRAST
from inpaint.networks.vgg import build_lpips


@dataclass(frozen=True)
class LossWeights:
    hole_l1: float = 0.0
    known_l1: float = 0.0
    perceptual: float = 0.0
    style: float = 0.0
    # Ours.
    log_error: float = 0.0
    lpips: float = 0.0
    contrast: float = 0.0
    anchor: float = 0.0

    @property
    def needs_vgg(self) -> bool:
        return bool(self.perceptual or self.style or self.lpips)


class Losses(nn.Module):
    def __init__(self, vgg: dict[str, Tensor] | None) -> None:
        super().__init__()
        self.vgg = build_lpips(vgg) if vgg else None

    def forward(self, picture: Tensor, batch: dict[str, Tensor], weights: LossWeights) -> dict[str, Tensor]:
        """Each loss that has a weight, times that weight."""
        truth, hole = batch["truth"], batch["hole"]
        pasted, error = torch.lerp(truth, picture, hole), picture - truth
        losses = {
            "hole_l1": mean_inside(error.abs(), hole).mean(),
            "known_l1": mean_inside(error.abs(), 1 - hole).mean(),
            # The logarithm makes a smudge on a clear sky count as much as a miss in a crowd.
            "log_error": (mean_inside(error.square(), hole) / 0.002).log1p().mean(),
        }
        if weights.contrast:
            losses["contrast"] = contrast_gap(pasted, truth, batch["guess"], hole)
        if weights.anchor:
            # Borrowed texture stays unless the truth clearly says otherwise. Without this, the generator
            # swaps it for haze, or for streaks that have the right contrast.
            change = (picture - batch["guess"]) / (batch["contrast"] + LEAST_CONTRAST)
            losses["anchor"] = mean_inside((change - _blurred(change, 2.0)).abs(), hole).mean()
        if weights.lpips:
            losses["lpips"] = self._lpips(pasted, truth)
        if weights.perceptual or weights.style:
            pairs = list(zip(self._pooled(pasted), self._pooled(truth), strict=True))
            losses["perceptual"] = torch.stack([F.l1_loss(*pair) for pair in pairs]).sum()
            losses["style"] = torch.stack([F.l1_loss(_gram(ours), _gram(true)) for ours, true in pairs]).sum()
        return {name: weight * losses[name] for name, weight in asdict(weights).items() if weight}

    def _pooled(self, picture: Tensor) -> list[Tensor]:
        """VGG-16's pool1, pool2 and pool3."""
        assert self.vgg
        features = [self.vgg.scaling_layer(picture)]
        for block in (self.vgg.net.slice1, self.vgg.net.slice2, self.vgg.net.slice3):
            features.append(block(features[-1]))
        return [F.max_pool2d(feature, 2) for feature in features[1:]]

    def _lpips(self, picture: Tensor, truth: Tensor) -> Tensor:
        """The package's own forward pass has no finite gradient where all features are zero."""
        assert self.vgg
        ours, true = (self.vgg.net(self.vgg.scaling_layer(one)) for one in (picture, truth))
        gaps = [
            ((_unit(a) - _unit(b)).square() @ layer.model[-1].weight.flatten()).float().mean()
            for a, b, layer in zip(ours, true, self.vgg.lins, strict=True)
        ]
        return torch.stack(gaps).sum()


def mean_inside(values: Tensor, mask: Tensor) -> Tensor:
    """(B,): each picture's mean over `mask`; 0 for an empty one."""
    return (values * mask).mean(dim=(1, 2, 3)) / mask.mean(dim=(1, 2, 3)).clamp(min=1e-6)


def contrast_gap(picture: Tensor, truth: Tensor, guess: Tensor, hole: Tensor) -> Tensor:
    """How far the hole's contrast is from the truth's, octave by octave. Haze and noise both lose.

    It never asks for much more than `guess` has, which could only be made up.
    """
    gaps, holes = [], hole.repeat(3, 1, 1, 1)
    finer = torch.cat([picture, truth, guess]).mean(dim=1, keepdim=True)
    for octave, share in enumerate((0.5, 0.25, 0.15, 0.1)):  # the eye misses grain first
        coarser = _blurred(finer, 1.0)
        ours, true, given = (mean_inside((finer - coarser).abs(), holes) + 0.001).log().chunk(3)
        true = torch.minimum(true, given + 0.2)
        gaps.append(share * (ours - true).abs().mean())
        finer, holes = (coarser[..., ::2, ::2], holes[..., ::2, ::2]) if octave else (coarser, holes)
    return torch.stack(gaps).sum()


def _blurred(picture: Tensor, sigma_px: float) -> Tensor:
    with torch.autocast(picture.device.type, enabled=False):
        return gaussian_blur(picture, [round(4 * sigma_px) + 1] * 2, [sigma_px] * 2)


def _unit(features: Tensor) -> Tensor:
    """(B,H,W,C), each pixel's features scaled to length 1."""
    features = features.permute(0, 2, 3, 1)
    return features * torch.rsqrt(features.square().sum(dim=3, keepdim=True) + 1e-4)


def _gram(features: Tensor) -> Tensor:
    # Divided by C as well as H x W: this VGG has no batch norm, and large features.
    flat = features.flatten(2)
    return (flat @ flat.transpose(1, 2)).float() / flat[0].numel()
