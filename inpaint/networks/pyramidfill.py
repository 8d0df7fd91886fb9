"""The generators of PyramidFill. The default sizes are the published ones.

A `guided` generator also gets a first guess and corrects it: the prior at the content level, borrowed
texture above. It sees the guess against its `local_mean` and in units of its local `contrast`, and answers
in those units: one lesson then serves mist and neon alike, and what is flat stays flat. An unguided
generator is the paper's.
"""

from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from inpaint.networks.layers import DenseBlock, GatedConv, Residual, activate, zero_head

LEAST_CONTRAST = 0.01


@dataclass(frozen=True)
class ContentShape:
    widths: tuple[int, ...] = (64, 128, 256, 512)
    guided: bool = False
    normalise: bool = True
    outer_kernel: int = 5


@dataclass(frozen=True)
class TextureShape:
    width: int = 64
    dense_blocks: int = 3  # in each of the two RRDBs
    dense_dilations: tuple[int, ...] = (1, 1, 1, 1)
    fine_width: int = 64  # after the sub-pixel layer, and at the refiner's ends
    refiner_width: int = 128
    guided: bool = False
    normalise: bool = True
    outer_kernel: int = 9
    one_stage: bool = False  # the paper's ablation: the refiner gets features, and no picture


class ContentGenerator(nn.Module):
    def __init__(self, shape: ContentShape) -> None:
        super().__init__()
        self.shape = shape
        widths, normalise, half = shape.widths, shape.normalise, shape.widths[-1] // 2
        steps = list(pairwise(widths))
        self.encoder = nn.Sequential(
            GatedConv(8 if shape.guided else 4, widths[0], normalise, shape.outer_kernel),
            *(GatedConv(narrow, wide, normalise) for narrow, wide in steps),
        )
        self.dilated = nn.Sequential(*(GatedConv(half, half, normalise, dilation=d) for d in (2, 4, 8, 12)))
        self.local = nn.Sequential(*(GatedConv(half, half, normalise) for _ in range(4)))
        self.decoder = nn.Sequential(
            *(GatedConv(wide, narrow, normalise) for narrow, wide in reversed(steps)),
            zero_head(widths[0], 3, shape.outer_kernel),
        )

    def forward(
        self,
        image: Tensor,
        hole: Tensor,
        guess: Tensor | None = None,
        local_mean: Tensor | None = None,
        contrast: Tensor | None = None,
    ) -> tuple[Tensor]:
        """Unguided, `image` has white holes. Guided, a membrane, and `guess` is that or the prior."""
        if guess is None or local_mean is None or contrast is None:
            return (torch.tanh(self._paint(torch.cat([image, hole], dim=1))),)
        seen = torch.cat([guess - local_mean, guess - image], dim=1) / (contrast + LEAST_CONTRAST)
        return (guess + contrast * self._paint(torch.cat([seen, hole, contrast.sqrt()], dim=1)),)

    def _paint(self, seen: Tensor) -> Tensor:
        far, near = self.encoder(seen).chunk(2, dim=1)
        return self.decoder(torch.cat([self.dilated(far), self.local(near)], dim=1)).float()


class TextureGenerator(nn.Module):
    def __init__(self, shape: TextureShape) -> None:
        super().__init__()
        self.shape = shape
        width, fine, wide = shape.width, shape.fine_width, shape.refiner_width
        normalise, kernel = shape.normalise, shape.outer_kernel

        def rrdb() -> nn.Module:
            blocks = [DenseBlock(width, shape.dense_dilations, normalise) for _ in range(shape.dense_blocks)]
            return Residual(*(Residual(block, scale=0.5) for block in blocks), scale=0.2)

        self.super_resolution = nn.Sequential(
            GatedConv(35 if shape.guided else 3, width, normalise, kernel),
            Residual(rrdb(), rrdb(), GatedConv(width, width, normalise)),
            nn.Conv2d(width, 4 * fine, 3, padding=1),
            nn.PixelShuffle(2),
        )
        self.settle = GatedConv(fine, fine, normalise)
        self.enlarged_head = zero_head(fine, 3, kernel)
        self.refiner_entry = GatedConv(8 if shape.guided else 3, fine, normalise, kernel)
        self.refiner = nn.Sequential(
            Residual(
                *(
                    GatedConv(a, b, normalise)
                    for a, b in ((fine, wide), (wide, wide), (wide, wide), (wide, fine))
                )
            ),
            zero_head(fine, 4 if shape.guided else 3, kernel),
        )

    def forward(
        self,
        below: Tensor,
        rough: Tensor,
        hole: Tensor,
        guess: Tensor | None = None,
        local_mean: Tensor | None = None,
        contrast: Tensor | None = None,
        reach: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        """Both stages' pictures, with the known pixels put back.

        `below` is the level below; `rough` is it enlarged inside the hole and the known pixels outside;
        `guess` is `rough` with borrowed texture. `reach` falls from 1 at the hole's rim to 0 inside it. Past
        it, a guided generator can only strengthen or weaken what was borrowed: let paint there, it embosses.
        """
        if self.shape.one_stage:
            return (rough + hole * self.refiner(self._enlarge(below)),)
        if guess is None or local_mean is None or contrast is None or reach is None:
            enlarged = rough + hole * self.enlarged_head(self._enlarge(below))
            return enlarged, enlarged + hole * self.refiner(self.refiner_entry(enlarged))
        unit = contrast + LEAST_CONTRAST
        whole, detail, setting = (guess - local_mean) / unit, (guess - rough) / unit, [hole, contrast.sqrt()]
        folded = F.pixel_unshuffle(torch.cat([whole, detail, *setting], dim=1), 2)
        features = self._enlarge(torch.cat([below, folded], dim=1))
        first = reach * self.enlarged_head(features)
        features = features + self.refiner_entry(torch.cat([whole + first, detail, *setting], dim=1))
        residual, gain = self.refiner(features).float().split([3, 1], dim=1)
        change = first + reach * residual + hole * torch.tanh(gain) * detail
        return rough + contrast * first, guess + contrast * change

    def _enlarge(self, coarse: Tensor) -> Tensor:
        coarse = coarse.contiguous(memory_format=torch.channels_last)
        return self.settle(activate(self.super_resolution(coarse), self.shape.normalise))
