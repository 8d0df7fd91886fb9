"""The discriminators of both papers. `width` is that of the first layer: 64 as published."""

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm


def content_critic(width: int) -> nn.Module:
    """PyramidFill's D0: a verdict for each pixel."""
    return _patch_critic(width, [(1, 1), (2, 1), (2, 1), (4, 1), (4, 1), (2, 1), (1, 1)])


def texture_critic(width: int) -> nn.Module:
    """PyramidFill's D1 to D4: a verdict for each 16 x 16 patch."""
    return _patch_critic(width, [(1, 1), (2, 2), (2, 1), (4, 2), (4, 1), (4, 2), (4, 1), (4, 2)])


def _patch_critic(width: int, multiples_and_strides: list[tuple[int, int]]) -> nn.Module:
    layers: list[nn.Module] = []
    inputs = 3
    for multiple, stride in multiples_and_strides:
        layers += [spectral_norm(nn.Conv2d(inputs, multiple * width, 3, stride, 1)), nn.LeakyReLU(0.2)]
        inputs = multiple * width
    return nn.Sequential(*layers, spectral_norm(nn.Conv2d(inputs, 1, 3, padding=1)))


class GlobalLocalCritic(nn.Module):
    """The two-stage network's pair: one sees the whole picture, one a half-size crop around the hole."""

    def __init__(self, width: int, side_px: int) -> None:
        super().__init__()
        self.whole, self.local = _scorer(width, side_px), _scorer(width, side_px // 2)

    def forward(self, image: Tensor, hole: Tensor) -> Tensor:
        """(B,2): the global and the local score."""
        return torch.cat([self.whole(image), self.local(_around_hole(image, hole))], dim=1)


def _scorer(width: int, side_px: int) -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, outputs in ((3, width), (width, 2 * width), (2 * width, 4 * width), (4 * width, 4 * width)):
        layers += [nn.Conv2d(inputs, outputs, 5, 2, 2), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(4 * width * (side_px // 16) ** 2, 1))


def _around_hole(image: Tensor, hole: Tensor) -> Tensor:
    half = image.shape[2] // 2
    positions = torch.arange(2 * half, device=hole.device)
    profiles = torch.stack([hole.sum(dim=(1, 3)), hole.sum(dim=(1, 2))], dim=1)
    centres = (profiles * positions).sum(dim=2) / profiles.sum(dim=2).clamp(min=1)
    corners = (centres - half / 2).clamp(0, half).long().tolist()
    crops = [one[:, y : y + half, x : x + half] for one, (y, x) in zip(image, corners, strict=True)]
    return torch.stack(crops)
