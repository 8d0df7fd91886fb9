"""The prior: a pretrained model's blurry guess at what the hole hides."""

from typing import Protocol

import cv2
import numpy as np
import torch
from safetensors.torch import load_file

from inpaint.devices import fast_dtype
from inpaint.engine.canvas import COLOUR, as_float
from inpaint.engine.membrane import stretch_membrane
from inpaint.engine.scales import Scale
from inpaint.hub import HubModel
from inpaint.masks import Box
from inpaint.networks.masked_autoencoder import GRID, PATCH_PX, SIDE_PX, MaskedAutoencoder

MODEL = HubModel(
    "facebook/vit-mae-base",
    "25b184bea5538bf5c4c852c79d221195fdd2778d",
    ("model.safetensors",),
    without_it="The quality `fast` (--quality fast) needs no download.",
)

_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 2 - 1
_SPREAD = np.array([0.229, 0.224, 0.225], np.float32) * 2
_VISIBLE = 60  # it was trained on 49 visible patches, and leaves a grey haze when shown many more
# A patch with this much hole in it is hidden: the first, or up to the second where too few would be left.
_HIDING_SHARES = 0.02, 0.6
_MARGIN = 0.15  # around the hole, as a share of its extent
_LONGEST_ASPECT = 1.5


class Guesser(Protocol):
    def guess(
        self, scales: list[Scale], smooth: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray | None: ...


class Prior:
    def __init__(self, device: torch.device) -> None:
        self._device, self._dtype = device, fast_dtype(device)
        published = load_file(MODEL.fetch() / MODEL.files[0])
        self._model = MaskedAutoencoder.from_published(published).to(device, self._dtype)

    def guess(self, scales: list[Scale], smooth: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
        """`smooth`, the coarsest scale's colours with a membrane in the hole, with the guess put in.

        None where the model would see too little.
        """
        coarsest, level = scales[0], min(2, len(scales) - 1)
        crop = _crop_around(coarsest.target, coarsest.unknown.shape)
        fine = Box(*(edge << level for edge in crop)).slices
        unknown = scales[level].unknown[fine]
        backdrop = cv2.resize(smooth[crop.slices], unknown.shape[::-1])
        seen = np.where(unknown[..., None], backdrop, as_float(scales[level].known[fine][COLOUR]))
        share = cv2.resize(unknown.astype(np.float32), (GRID, GRID), interpolation=cv2.INTER_AREA)
        hidden = share >= np.sort(share, axis=None)[_VISIBLE - 1].clip(*_HIDING_SHARES)
        if not hidden.any() or np.count_nonzero(~hidden) < 4:
            return None
        painted = self._paint(cv2.resize(seen, (SIDE_PX, SIDE_PX)), hidden, rng)
        guess = smooth.copy()
        guess[crop.slices] = cv2.resize(painted, (crop.width, crop.height), interpolation=cv2.INTER_AREA)
        # The guess overlaps known pixels; its error there says how to shift it inside the hole.
        return guess + stretch_membrane(smooth - guess, coarsest.unknown)

    def _paint(self, picture: np.ndarray, hidden: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        distances = cv2.distanceTransform((~hidden).astype(np.uint8), cv2.DIST_L2, 3).ravel()
        order = np.argsort(np.where(distances > 0, distances + 2 * rng.random(GRID**2), np.inf))
        count = int(np.count_nonzero(hidden))
        visible, wanted = np.split(order, [min(_VISIBLE, GRID**2 - count)])
        tiles = picture.reshape(GRID, PATCH_PX, GRID, PATCH_PX, 3).swapaxes(1, 2).reshape(GRID**2, -1, 3)
        shown = torch.from_numpy((tiles[visible] - _MEAN) / _SPREAD).flatten(1).to(self._device, self._dtype)
        with torch.inference_mode():
            predicted = self._model(shown, *(torch.from_numpy(n).to(self._device) for n in (visible, wanted)))
        tiles[wanted[-count:]] = (
            predicted[-count:].float().cpu().numpy().reshape(count, -1, 3) * _SPREAD + _MEAN
        )
        return tiles.reshape(GRID, GRID, PATCH_PX, PATCH_PX, 3).swapaxes(1, 2).reshape(SIDE_PX, SIDE_PX, 3)


def _crop_around(target: Box, shape: tuple[int, ...]) -> Box:
    extent = max(target.width, target.height)
    margin = _MARGIN * extent

    def span(start: int, stop: int, limit: int) -> tuple[int, int]:
        length = min(
            limit, round(max(stop - start + 2 * margin, (extent + 2 * margin) / _LONGEST_ASPECT, GRID))
        )
        first = max(0, min((start + stop - length) // 2, limit - length))
        return first, first + length

    (left, right), (top, bottom) = (
        span(target.left, target.right, shape[1]),
        span(target.top, target.bottom, shape[0]),
    )
    return Box(left, top, right, bottom)
