"""Trains the stroke network: `python -m inpaint.training.strokes PHOTOS --fonts FONTS -o FILE`."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from tqdm import tqdm

from inpaint.devices import fast_dtype
from inpaint.networks.strokes import StrokeNetwork, save_stroke_network
from inpaint.photo import PHOTO_SUFFIXES, Photo
from inpaint.selection.lines import Line
from inpaint.selection.ocr import Ocr
from inpaint.training.stroke_samples import UNKNOWN, StrokeSamples

BATCH_SIZE = 16
SAVE_EVERY_STEPS = 500
MISSED_STROKE_WEIGHT = 2.0  # a missed stroke stays legible; a spare pixel is merely filled


def find_signs(photos: Sequence[np.ndarray]) -> Iterator[tuple[np.ndarray, Line]]:
    ocr = Ocr()
    for rgb in tqdm(photos, desc="Finding signs"):
        for line in ocr.detect(rgb, min(768, round(1.25 * max(rgb.shape)))):
            if is_surely_scene(line, rgb.shape):
                yield rgb, line


def is_surely_scene(line: Line, shape: tuple[int, ...]) -> bool:
    """Level lettering at the top or bottom may be the photographer's own signature."""
    return abs(line.angle) > 0.02 or 0.12 < line.y / shape[0] < 0.85


def train(network: StrokeNetwork, samples: StrokeSamples, steps: int, seed: int = 0) -> Iterator[float]:
    """Yields the loss of each step."""
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=steps, pct_start=0.05)
    dtype = fast_dtype(torch.device("cpu"))
    network.train().to(memory_format=torch.channels_last)
    for step in range(steps):
        rng = np.random.default_rng([seed, step])
        batch = [samples.draw(rng) for _ in range(BATCH_SIZE)]
        strips, strokes, is_overlay = (torch.from_numpy(np.stack(part)) for part in zip(*batch, strict=True))
        with torch.autocast("cpu", dtype, enabled=dtype != torch.float32):
            stroke_logits, overlay_logits = network(strips.permute(0, 3, 1, 2) / 255)
        loss = _loss(stroke_logits, strokes, MISSED_STROKE_WEIGHT) + 0.15 * _loss(
            overlay_logits, is_overlay, 0.5
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        yield loss.item()


def _loss(logits: torch.Tensor, truth: torch.Tensor, positive_weight: float) -> torch.Tensor:
    return F.binary_cross_entropy_with_logits(
        logits.float(),
        truth.float().clamp(min=0),
        weight=(truth != UNKNOWN).float(),
        pos_weight=torch.tensor(positive_weight),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the network that finds the strokes of lettering.")
    parser.add_argument("photos", type=Path, nargs="+", help="folders of photos, some with signs in them")
    parser.add_argument(
        "--fonts", type=Path, required=True, help="a folder with a subfolder for each font family"
    )
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=17_000)
    options = parser.parse_args()
    files = sorted(file for folder in options.photos for file in folder.rglob("*"))
    photos = [Photo.open(file).resized(2048).rgb for file in files if file.suffix.lower() in PHOTO_SUFFIXES]
    signs, fonts = list(find_signs(photos)), sorted(options.fonts.rglob("*.[ot]tf"))
    torch.manual_seed(0)
    network = StrokeNetwork()
    with tqdm(
        train(network, StrokeSamples(photos, signs, fonts), options.steps), "Training", options.steps
    ) as bar:
        for step, loss in enumerate(bar, 1):
            bar.set_postfix(loss=loss, refresh=False)
            if step % SAVE_EVERY_STEPS == 0 or step == options.steps:
                record = {"steps": step, "photos": len(photos), "signs": len(signs), "fonts": len(fonts)}
                save_stroke_network(network, options.output, record)


if __name__ == "__main__":
    main()
