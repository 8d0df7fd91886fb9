"""Building blocks of PyramidFill."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def activate(features: Tensor, normalise: bool) -> Tensor:
    if normalise:
        features = features * torch.rsqrt(features.square().mean(dim=1, keepdim=True) + 1e-8)
    return F.leaky_relu(features, 0.2)


class GatedConv(nn.Module):
    """Features, multiplied by a learned soft mask (Yu et al., 2019)."""

    def __init__(
        self, inputs: int, outputs: int, normalise: bool, kernel: int = 3, dilation: int = 1
    ) -> None:
        super().__init__()
        # Two convolutions: splitting the channels of one takes a CPU up to three times as long.
        self.features, self.gate = (
            nn.Conv2d(inputs, outputs, kernel, padding=dilation * (kernel // 2), dilation=dilation)
            for _ in range(2)
        )
        self.normalise = normalise
        # The gate halves the signal at first; this gain keeps its size from layer to layer.
        nn.init.normal_(self.features.weight, std=2.4 / (inputs * kernel**2) ** 0.5)

    def forward(self, image: Tensor) -> Tensor:
        return activate(self.features(image), self.normalise) * torch.sigmoid(self.gate(image))


class DenseBlock(nn.Module):
    """Each layer sees all the earlier ones' outputs."""

    def __init__(self, width: int, dilations: tuple[int, ...], normalise: bool) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            GatedConv(width * depth, width, normalise, dilation=dilation)
            for depth, dilation in enumerate(dilations, 1)
        )

    def forward(self, features: Tensor) -> Tensor:
        outputs = [features]
        for layer in self.layers:
            outputs.append(layer(torch.cat(outputs, dim=1)))
        return outputs[-1]


class Residual(nn.Sequential):
    def __init__(self, *layers: nn.Module, scale: float = 1.0) -> None:
        super().__init__(*layers)
        self.scale = scale

    def forward(self, features: Tensor) -> Tensor:
        return features.add(super().forward(features), alpha=self.scale)


def zero_head(inputs: int, outputs: int, kernel: int) -> nn.Conv2d:
    """A plain last layer that starts at zero, so that training starts from the network's best input."""
    head = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2)
    for parameter in head.parameters():
        nn.init.zeros_(parameter)
    return head
