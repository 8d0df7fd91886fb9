"""Scores of a fill against the truth."""

import numpy as np
import torch
from torchmetrics.functional import mean_absolute_error
from torchmetrics.functional.image import peak_signal_noise_ratio, structural_similarity_index_measure

from inpaint.networks.vgg import build_lpips, fetch_vgg

_HIGHEST_PSNR = 60.0  # a perfect fill's is infinite, and would swallow the mean


class Scorer:
    def __init__(self, device: torch.device) -> None:
        self._device, self._lpips = device, build_lpips(fetch_vgg()).to(device)

    @torch.inference_mode()
    def score(self, truth: np.ndarray, fill: np.ndarray, hole: np.ndarray) -> dict[str, float]:
        """Pictures are H x W x 3 uint8. The first four scores are over the whole picture, as published."""
        true, ours = (
            torch.tensor(one, device=self._device).permute(2, 0, 1)[None] / 255 for one in (truth, fill)
        )
        inside = torch.tensor(hole, device=self._device)
        true_inside, ours_inside = true[..., inside], ours[..., inside]
        flat = true[..., ~inside].mean(dim=2, keepdim=True).expand_as(true_inside)
        return {
            "L1": float(mean_absolute_error(ours.flatten(), true.flatten())),
            "PSNR": _psnr(ours, true),
            "SSIM": float(structural_similarity_index_measure(ours, true, data_range=1.0)),  # type: ignore[arg-type]
            "LPIPS": float(self._lpips(ours, true, normalize=True)),
            "hole L1": float(mean_absolute_error(ours_inside.flatten(), true_inside.flatten())),
            "hole PSNR": _psnr(ours_inside, true_inside),
            "flat fill's hole PSNR": _psnr(flat, true_inside),
        }


def _psnr(ours: torch.Tensor, true: torch.Tensor) -> float:
    return min(_HIGHEST_PSNR, float(peak_signal_noise_ratio(ours, true, data_range=1.0)))
