"""Strips of photos with lettering on them: overlays, logos and signs that are drawn here, and real signs."""

import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from inpaint.networks.strokes import STRIP_HEIGHT_PX, STRIP_WIDTH_PX
from inpaint.selection.lines import Line
from inpaint.selection.ocr import LETTERS_IN_BOX

STRIP_SIZE = (STRIP_WIDTH_PX, STRIP_HEIGHT_PX)
UNKNOWN = -1.0
STAMP_COLOURS = [(255, 140, 0), (255, 165, 40), (255, 100, 20), (255, 220, 0), (255, 255, 0), (240, 30, 20)]
LETTERS = "eeeaaaoooiittnnssrrhhlld" + string.ascii_lowercase


class Sample(NamedTuple):
    strip: np.ndarray  # uint8, 48 x 128 x 3
    strokes: np.ndarray  # float32, 48 x 128: 0 to 1, or UNKNOWN
    is_overlay: float  # 0, 1 or UNKNOWN


class StrokeSamples:
    def __init__(
        self, photos: Sequence[np.ndarray], signs: Sequence[tuple[np.ndarray, Line]], fonts: Sequence[Path]
    ) -> None:
        self._photos = photos
        sides = np.array([min(photo.shape[:2]) for photo in photos], float)
        self._photo_chances = sides / sides.sum()
        self._signs = signs
        # Drawn by folder first, so that a family of fifty weights counts once.
        families = defaultdict(list)
        for font in fonts:
            families[font.parent].append(font)
        self._families = list(families.values())

    def draw(self, rng: np.random.Generator) -> Sample:
        kind = rng.choice(
            ["overlay", "logo", "drawn sign", "real sign", "bare"], p=[0.58, 0.1, 0.12, 0.16, 0.04]
        )
        if kind == "real sign" and self._signs:
            return self._real_sign(rng)
        height = round(np.exp(rng.uniform(np.log(18), np.log(88))))
        picture = self._background(rng, height)
        cover = np.zeros(picture.shape[:2], np.float32)
        if kind == "logo":
            for _ in range(rng.integers(1, 4)):
                cover = np.maximum(cover, _lay_over(picture, _shape(rng, cover.shape), rng))
        elif kind == "overlay":
            cover = _lay_over(picture, self._lettering(rng, cover.shape), rng)
        elif kind == "drawn sign":
            cover = self._lettering(rng, cover.shape)
            _paint_sign(picture, cover, rng)
        strip = cv2.resize(_compressed(picture, rng), STRIP_SIZE, interpolation=_resampling(height))
        # Doubled, so that a hairline counts in full.
        strokes = np.minimum(2 * cv2.resize(cover, STRIP_SIZE, interpolation=_resampling(height)), 1)
        return Sample(strip, strokes, 1.0 if kind == "overlay" else UNKNOWN if kind == "logo" else 0.0)

    def _background(self, rng: np.random.Generator, height: int) -> np.ndarray:
        width = height * STRIP_SIZE[0] // STRIP_SIZE[1]
        crops = []
        for _ in range(rng.integers(1, 4)):  # the busiest of a few: plain backgrounds teach little
            photo = self._photos[rng.choice(len(self._photos), p=self._photo_chances)]
            top = rng.integers(max(photo.shape[0] - height, 1))
            left = rng.integers(max(photo.shape[1] - width, 1))
            crops.append(cv2.resize(photo[top : top + height, left : left + width], (width, height)))
        return max(crops, key=lambda crop: crop[::3, ::3, 1].std()).astype(np.float32)

    def _lettering(self, rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
        family = self._families[rng.integers(len(self._families))]
        font = ImageFont.truetype(family[rng.integers(len(family))], 64, layout_engine=ImageFont.Layout.BASIC)
        _, top, _, bottom = font.getbbox("80")
        letter_px = shape[0] * rng.uniform(0.28, 0.72)
        font = font.font_variant(size=float(64 * letter_px / max(bottom - top, 30)))
        canvas = Image.new("L", (shape[1], shape[0]))
        left = shape[1] * rng.uniform(-0.2, 0.5 if rng.random() < 0.5 else 0)
        baseline = (shape[0] + letter_px) / 2 + shape[0] * rng.uniform(-0.1, 0.1)
        for row in (0, rng.choice([-1, 1]))[: 1 + (rng.random() < 0.15)]:
            place = (left, baseline + row * letter_px * rng.uniform(1.4, 1.9))
            ImageDraw.Draw(canvas).text(place, _words(rng), 255, font, anchor="ls")
        if rng.random() < 0.1 and letter_px > 12:
            canvas = _as_dots(canvas, letter_px / rng.uniform(6.5, 9), rng)
        if rng.random() < 0.3:
            canvas = canvas.rotate(rng.normal(0, 3), Image.Resampling.BICUBIC)
        return np.asarray(canvas, np.float32) / 255

    def _real_sign(self, rng: np.random.Generator) -> Sample:
        photo, line = self._signs[int(rng.integers(len(self._signs)))]
        box_height = line.height / LETTERS_IN_BOX
        height = box_height * rng.uniform(1.2, 1.9)
        x, y = (line.x, line.y) + (rng.uniform(-0.4, 0.4, 2) * (line.length, box_height / 3)) @ line.axes
        angle = line.angle + rng.normal(0, 0.03)
        view = replace(
            line, x=x, y=y, height=height, length=height * STRIP_SIZE[0] / STRIP_SIZE[1], angle=angle
        )
        strip = view.strip(photo, STRIP_HEIGHT_PX)[:, :: rng.choice([-1, 1], p=[0.2, 0.8])]
        # There are few real signs: recoloured, they cannot be learned by heart.
        strip = strip[..., rng.permutation(3)] * rng.uniform(0.8, 1.15, 3) if rng.random() < 0.7 else strip
        return Sample(strip.clip(0, 255).astype(np.uint8), np.full(strip.shape[:2], UNKNOWN, np.float32), 0.0)


def _words(rng: np.random.Generator) -> str:
    if rng.random() < 0.4:
        numbers = [f"{rng.integers(32):0{rng.integers(1, 3)}}" for _ in range(rng.integers(2, 5))]
        numbers[rng.integers(len(numbers))] = rng.choice(
            [f"'{rng.integers(100):02}", str(rng.integers(1980, 2040))]
        )
        return str(rng.choice(list("/-.:  ")).join(numbers))
    words = ["".join(rng.choice(list(LETTERS), rng.integers(1, 8))) for _ in range(rng.integers(1, 4))]
    text = rng.choice(["", "", "", "© ", "@", "#"]) + rng.choice(list("    .,_|")).join(words)
    return str(rng.choice([text, text.upper(), text.title()]))


def _as_dots(lettering: Image.Image, pitch_px: float, rng: np.random.Generator) -> Image.Image:
    """As a dot-matrix display shows it, with round or square dots."""
    grid = np.asarray(
        lettering.resize([round(side / pitch_px) for side in lettering.size], Image.Resampling.BOX)
    )
    offsets = np.abs(np.mgrid[:8, :8] - 3.5)
    dot = np.linalg.norm(offsets, rng.choice([2, 8]), axis=0) < rng.uniform(2.7, 4.6)
    dots = np.kron(grid > 0.45 * grid.max(), dot).astype(np.uint8) * 255
    return Image.fromarray(dots).resize(lettering.size, Image.Resampling.BOX)


def _shape(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """A disc, ring, star or polygon, filled or outlined."""
    centre = rng.uniform((0.1, 0.4), (0.9, 0.6)) * shape[::-1]
    corners = rng.choice([3, 4, 4, 6, 10, 40, 40])
    turns = np.linspace(0, 2 * np.pi, corners, endpoint=False) + rng.choice([np.pi / 4, rng.uniform(0, 7)])
    radii = np.full(corners, shape[0] * rng.uniform(0.15, 0.45))
    radii[::2] *= 0.45 if corners == 10 else 1
    points = centre + radii[:, None] * np.column_stack([np.cos(turns) * rng.choice([1, 1, 2]), np.sin(turns)])
    canvas = np.zeros(shape, np.uint8)
    outline = [(16 * points).astype(np.int32)]
    if rng.random() < 0.5:
        cv2.fillPoly(canvas, outline, (255,), cv2.LINE_AA, 4)
    else:
        cv2.polylines(
            canvas, outline, True, (255,), max(1, round(shape[0] * rng.uniform(0.02, 0.12))), cv2.LINE_AA, 4
        )
    return canvas.astype(np.float32) / 255


def _lay_over(picture: np.ndarray, ink: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Blends `ink` (0 to 1) into `picture`, maybe with an outline or a shadow; returns all that it covers."""
    opacity = 1.0 if rng.random() < 0.55 else rng.uniform(0.18, 0.9)
    for _ in range(5):  # nobody stamps what cannot be seen
        stamp = np.array(STAMP_COLOURS[rng.integers(len(STAMP_COLOURS))]) + rng.normal(0, 10, 3)
        colours = [
            np.full(3, 255),
            stamp,
            np.zeros(3),
            np.full(3, rng.uniform(0, 255)),
            rng.uniform(0, 255, 3),
        ]
        colour = colours[rng.choice(5, p=[0.42, 0.22, 0.11, 0.08, 0.17])].clip(0, 255).astype(np.float32)
        if opacity * (np.abs(picture - colour).max(axis=2) * ink).sum() > 14 * ink.sum():
            break
    if rng.random() < 0.15:
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 1.0))
    reach = max(1, round(len(ink) * rng.uniform(0.01, 0.06)))
    backing = np.zeros_like(ink)
    style = rng.choice(["plain", "outline", "shadow", "glow"], p=[0.52, 0.22, 0.2, 0.06])
    if style == "glow" and colour.max() > 200:  # exposed onto film, a stamp adds light
        light = np.minimum(ink + 0.7 * cv2.GaussianBlur(ink, (0, 0), reach), 1)
        picture += opacity * light[..., None] * colour * (1 - picture / 255)
        return np.clip(4 * light - 0.1, 0, 1)
    if style == "outline":
        backing = cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
    elif style == "shadow":
        backing = np.roll(ink, (reach, reach * rng.choice([-1, 0, 1, 1, 1])), axis=(0, 1))
        backing = cv2.GaussianBlur(backing, (0, 0), rng.choice([0.1, reach * rng.uniform(0.4, 1.2)]))
        backing = backing * rng.uniform(0.5, 1)
    backing_colour = 0 if colour.max() > 110 else 255
    picture += (opacity * backing * (1 - ink))[..., None] * (backing_colour - picture)
    picture += opacity * ink[..., None] * (colour - picture)
    return np.clip(np.maximum(2 * ink, 4 * backing - 0.1), 0, 1)


def _paint_sign(picture: np.ndarray, ink: np.ndarray, rng: np.random.Generator) -> None:
    """Puts `ink` on a board, under the scene's light, blur and noise."""
    board, colour = rng.uniform(0, 255, (2, 3)) if rng.random() < 0.6 else rng.uniform(0, 255, (2, 1))
    if np.abs(board - colour).max() < 70:
        colour = np.where(board > 128, board - 120, board + 120)
    left, top, width, height = cv2.boundingRect((ink > 0.5).view(np.uint8))
    margin = round(len(ink) * rng.uniform(0.05, 0.7))
    on_board = np.s_[
        max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin
    ]
    picture[on_board] = board
    picture += ink[..., None] * (colour - picture)
    light = cv2.resize(
        rng.normal(0.95, rng.uniform(0, 0.12), (2, 4)), ink.shape[::-1], interpolation=cv2.INTER_CUBIC
    )
    picture[:] = cv2.GaussianBlur(picture * light[..., None], (0, 0), rng.uniform(0.3, 1.2))
    picture += rng.normal(0, rng.uniform(0, 4), (*ink.shape, 1))


def _compressed(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    pixels = picture.clip(0, 255).round().astype(np.uint8)
    if rng.random() < 0.2:
        return pixels
    _, data = cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 98))])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR_RGB))


def _resampling(height: int) -> int:
    return cv2.INTER_AREA if height > 1.5 * STRIP_HEIGHT_PX else cv2.INTER_LINEAR
