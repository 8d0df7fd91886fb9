"""Boxes around people and the things that they carry, from DETR."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise, product
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_weights
from transformers import DetrForObjectDetection, logging

from inpaint.devices import fast_dtype
from inpaint.hub import HubModel
from inpaint.masks import Box
from inpaint.selection.cutouts import box_area, box_iou
from inpaint.selection.segmenter import model_input

DETR = HubModel(
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    ("config.json", "model.safetensors"),
    "The brush and mask files work without it.",
)

_SHORT_SIDE_PX, _LONG_SIDE_PX = 800, 1333  # as the model was trained
_LEAST_SCORE = 0.5
_LEAST_TILE_SCORE = 0.75  # blown up, a rock or a post passes for a person more easily
_UNTILED_PIXELS = 1_300_000
_TILE_OVERLAP = 0.12
_SMALL = 0.025  # of the long side: less than the tiles overlap by


class Detection(NamedTuple):
    kind: str  # one of COCO's names, such as "person"
    box: Box
    score: float


class Detr:
    def __init__(self, device: torch.device) -> None:
        self._device, self._dtype = device, fast_dtype(device)
        folder = DETR.fetch()
        with _quietly():
            self._model = DetrForObjectDetection.from_pretrained(folder).to(device).eval()
        _fold_batch_norms(self._model.model.backbone)
        self._model.model.backbone.to(self._dtype, memory_format=torch.channels_last)

    def survey(self, rgb: np.ndarray) -> list[Detection]:
        """Everything in a photo of any size: in the whole of it, then in tiles for what is far away."""
        found, parts = self.detect(rgb), tiles(rgb.shape[:2])
        if parts:  # they see small things better; here their boxes often miss
            found = [one for one in found if max(one.box.width, one.box.height) > _SMALL * max(rgb.shape)]
        for tile in parts:
            for kind, box, score in self.detect(rgb[tile.slices]):
                detection = Detection(kind, box.moved(tile.left, tile.top), score)
                if score >= _LEAST_TILE_SCORE and not _is_fragment(detection.box, tile, rgb.shape[:2]):
                    found.append(detection)
        return _without_repeats(found)

    @torch.inference_mode()
    def detect(self, rgb: np.ndarray) -> list[Detection]:
        height, width = rgb.shape[:2]
        scale = min(_SHORT_SIDE_PX / min(height, width), _LONG_SIDE_PX / max(height, width))
        pixels = model_input(rgb, ceil(width * scale), ceil(height * scale), self._device)
        with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
            output = self._model(pixels)
        scores, kinds = output.logits[0].float().softmax(-1)[:, :-1].max(-1)  # the last is "nothing"
        centres, sizes = output.pred_boxes[0].float().chunk(2, dim=-1)
        corners = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1).clamp(0, 1).cpu().numpy()
        boxes = (corners * (width, height, width, height)).round().astype(int)
        found = (
            Detection(self._model.config.id2label[kind], Box(*box), score)
            for kind, box, score in zip(kinds.tolist(), boxes.tolist(), scores.tolist(), strict=True)
        )
        return [one for one in found if one.score >= _LEAST_SCORE and box_area(one.box)]


def tiles(shape: tuple[int, int]) -> list[Box]:
    """Overlapping parts of a large photo. Their number grows with the square root of its pixels."""
    height, width = shape
    if height * width <= _UNTILED_PIXELS:
        return []
    tile_pixels = max(400 * sqrt(height * width), _SHORT_SIDE_PX**2)
    tile_width = min(tile_pixels / min(sqrt(tile_pixels * 3 / 4), height), width)
    rows, columns = _spans(height, tile_pixels / tile_width), _spans(width, tile_width)
    return [Box(left, top, right, bottom) for (top, bottom), (left, right) in product(rows, columns)]


def _spans(length_px: int, about_px: float) -> list[tuple[int, int]]:
    count = max(round((length_px / about_px - _TILE_OVERLAP) / (1 - _TILE_OVERLAP)), 1)
    span_px = ceil(length_px / (count - (count - 1) * _TILE_OVERLAP))
    return [(round(start), round(start) + span_px) for start in np.linspace(0, length_px - span_px, count)]


def _is_fragment(box: Box, tile: Box, shape: tuple[int, int]) -> bool:
    """Cut by the tile's edge. A small thing is whole in the next tile, a large one in the whole photo."""
    edges = zip(box, tile, (0, 0, *shape[::-1]), strict=True)
    return any(abs(edge - own) < 0.01 * tile.height and own != outer for edge, own, outer in edges)


def _without_repeats(found: list[Detection]) -> list[Detection]:
    """Only near copies go: two people can have much the same box, and their outlines tell them apart."""
    kept: list[Detection] = []
    for one in sorted(found, key=lambda one: -one.score):
        if not any(one.kind == other.kind and box_iou(one.box, other.box) > 0.85 for other in kept):
            kept.append(one)
    return kept


@contextmanager
def _quietly() -> Iterator[None]:
    """Loading draws a bar and reports four unused counters, which would alarm the command's users."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _fold_batch_norms(backbone: nn.Module) -> None:
    """Merges each frozen normalisation into the convolution before it: fewer passes over memory."""
    for parent in list(backbone.modules()):
        for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and hasattr(norm, "running_var"):
                mean, variance, gain, shift = map(
                    norm.get_buffer, ("running_mean", "running_var", "weight", "bias")
                )
                conv.weight, conv.bias = fuse_conv_bn_weights(
                    conv.weight, conv.bias, mean, variance, 1e-5, gain, shift
                )
                setattr(parent, name, nn.Identity())
