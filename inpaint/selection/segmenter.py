"""What the rest of the package needs from a segmenter. Segmenters hold no visitor's data."""

from pathlib import Path
from typing import Any, Protocol

import cv2
import numpy as np
import torch

from inpaint.choices import SEGMENTERS
from inpaint.errors import InpaintError

# What a prompt's point stands for; the numbers are those that both models were trained with.
EXCLUDE, INCLUDE, TOP_LEFT, BOTTOM_RIGHT = range(4)
FULL_SIDE_PX = 1024
LOGIT_STRIDE_PX = 4

IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_STD = (58.395, 57.12, 57.375)


class Segmenter(Protocol):
    def embed(self, rgb: np.ndarray, side_px: int) -> Any:
        """The slow half, once per picture. `side_px` is the least resolution that will do."""

    def decode(
        self, embedding: Any, points: np.ndarray, labels: list[int], hint: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """`points` (N,2) are x, y as shares of the picture's width and height; `hint` is earlier logits.

        Returns logits (K,h,w) that span the picture, positive inside, and the model's estimate of the
        IoU of each (K,).
        """


def load_segmenter(name: str, checkpoint: Path | None, device: torch.device) -> Segmenter:
    if name not in SEGMENTERS:
        raise InpaintError(f"There is no segmenter named {name!r}. Choose {' or '.join(SEGMENTERS)}.")
    if name == "sam":
        from inpaint.selection.sam import Sam

        return Sam(checkpoint, device)
    if checkpoint:
        raise InpaintError(f"{checkpoint.name} can only be used with the segmenter sam. Choose that one.")
    from inpaint.selection.sam2 import Sam2

    return Sam2(device)


def model_input(rgb: np.ndarray, width: int, height: int, device: torch.device) -> torch.Tensor:
    """(1,3,height,width), channels last, normalised as the segmenters and the detector expect."""
    # Averaging a 24 MP photo by a whole factor first is several times quicker than by a fraction.
    while rgb.shape[1] >= 2 * width and rgb.shape[0] >= 2 * height:
        rgb = cv2.resize(rgb, (rgb.shape[1] // 2, rgb.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    shrinks = rgb.shape[1] > width and rgb.shape[0] > height
    resized = cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
    pixels = torch.from_numpy(resized).to(device).float()
    pixels = (pixels - pixels.new_tensor(IMAGENET_MEAN)) / pixels.new_tensor(IMAGENET_STD)
    return pixels[None].permute(0, 3, 1, 2)
