"""The two-stage network: a dilated VGG-style encoder-decoder, then an SRGAN-style refiner, at 256 px."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from inpaint.networks.layers import Residual, zero_head

SIDE_PX = 256
SIDE_STEP_PX = 32  # five halvings


@dataclass(frozen=True)
class TwoStageShape:
    widths: tuple[int, ...] = (64, 128, 256, 512, 512)
    refiner_width: int = 64
    outer_kernel: int = 9


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, dilation * (kernel // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def _doubling(inputs: int, outputs: int) -> nn.Module:
    convolution = nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def _sub_pixel(width: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(width, 4 * width, 3, padding=1), nn.PixelShuffle(2), nn.ReLU())


class TwoStageGenerator(nn.Module):
    def __init__(self, shape: TwoStageShape) -> None:
        super().__init__()
        self.shape = shape
        widths, fine = shape.widths, shape.refiner_width
        self.encoder = nn.ModuleList(
            nn.Sequential(_conv(inputs, width, stride=2), _conv(width, width, dilation=dilation))
            for inputs, width, dilation in zip((4, *widths[:-1]), widths, (16, 8, 4, 2, 1), strict=True)
        )
        self.bottom = _doubling(widths[-1], widths[-2])
        self.decoder = nn.ModuleList(_doubling(2 * widths[at], widths[at - 1]) for at in (3, 2, 1))
        self.coarse_head = nn.ConvTranspose2d(2 * widths[0], 3, 4, 2, 1)

        def block() -> nn.Module:
            return Residual(_conv(fine, fine), nn.Conv2d(fine, fine, 3, padding=1), nn.BatchNorm2d(fine))

        self.refiner = nn.Sequential(
            _conv(4, fine, shape.outer_kernel, stride=2),
            _conv(fine, fine, stride=2),
            Residual(*(block() for _ in range(5))),
            _sub_pixel(fine),
            _sub_pixel(fine),
            zero_head(fine, 3, shape.outer_kernel),
        )

    def forward(self, image: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
        """Both stages' pictures, whole. `image` has white holes, and sides that are multiples of 32."""
        features, skips = torch.cat([image, hole], dim=1), []
        for level in self.encoder:
            features = level(features)
            skips.append(features)
        features = self.bottom(skips.pop())
        for level in self.decoder:
            features = level(torch.cat([features, skips.pop()], dim=1))
        coarse = torch.tanh(self.coarse_head(torch.cat([features, skips.pop()], dim=1)).float())
        pasted = torch.lerp(image, coarse, hole)
        return coarse, pasted + self.refiner(torch.cat([pasted, hole], dim=1))
