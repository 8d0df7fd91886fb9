"""Date stamps, captions and logos to lay over photos, for the benchmark and the tests.

Each is an RGBA picture with straight alpha. None is drawn by the code that made the training samples.
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

Colour = tuple[int, int, int]
WHITE = (255, 255, 255)

SEGMENT_ENDS = {
    "a": (0, 0, 1, 0), "b": (1, 0, 1, 1), "c": (1, 1, 1, 2), "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 1, 1),
}  # fmt: skip
SEGMENTS = {
    "0": "abcdef", "1": "bc", "2": "abged", "3": "abgcd", "4": "fgbc", "5": "afgcd", "6": "afgedc",
    "7": "abc", "8": "abcdefg", "9": "abfgcd", "'": "b", " ": "",
}  # fmt: skip
# Seven rows of five dots, each row a digit in base 32.
DOTS = {
    "0": "ehjlphe", "1": "4c4444e", "2": "eh1248v", "3": "v2421he", "4": "26aiv22", "5": "vgu11he",
    "6": "68guhhe", "7": "v124888", "8": "ehhehhe", "9": "ehhf12c", "'": "c480000", " ": "0000000",
}  # fmt: skip


def written(text: str, height_px: int, font: Path | None = None) -> Image.Image:
    """The ink of `text`, with capitals `height_px` high."""
    face = ImageFont.truetype(font, 100) if font else ImageFont.load_default(100)
    _, top, _, bottom = face.getbbox("H")
    face = face.font_variant(size=100 * height_px / (bottom - top))
    left, top, right, bottom = map(round, face.getbbox(text))
    ink = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(ink).text((-left, -top), text, 255, face)
    return ink


def seven_segment(text: str, height_px: int) -> Image.Image:
    ink = Image.new("L", (80 * len(text) + 10, 112))
    for place, character in enumerate(text):
        for segment in SEGMENTS[character]:
            start, end = np.reshape(SEGMENT_ENDS[segment], (2, 2)) * 50.0
            ends = np.array([start + 0.14 * (end - start), end - 0.14 * (end - start)]) + 6
            ends[:, 0] += 80 * place + 0.1 * (106 - ends[:, 1])
            ImageDraw.Draw(ink).line(ends.ravel().tolist(), 255, 11)
    return _scaled(ink, height_px)


def dot_matrix(text: str, height_px: int) -> Image.Image:
    ink = Image.new("L", (96 * len(text), 112))
    for place, character in enumerate(text):
        for row, column in np.ndindex(7, 5):
            if int(DOTS[character][row], 32) >> (4 - column) & 1:
                ImageDraw.Draw(ink).circle((96 * place + 16 * column + 8, 16 * row + 8), 7, 255)
    return _scaled(ink, height_px)


def logo(text: str, height_px: int, font: Path | None = None) -> Image.Image:
    """A ring and a solid triangle beside `text`."""
    words = written(text, 200, font)
    ink = Image.new("L", (words.width + 480, max(400, words.height)))
    ImageDraw.Draw(ink).circle((200, 200), 195, outline=255, width=36)
    ImageDraw.Draw(ink).regular_polygon((200, 200, 130), 3, fill=255)
    ink.paste(words, (480, (ink.height - words.height) // 2))
    return _scaled(ink, height_px)


def inked(
    ink: Image.Image, colour: Colour = WHITE, opacity: float = 1, backing: str = "none", degrees: float = 0
) -> Image.Image:
    """`backing` is none, outline or shadow."""
    reach = max(1, ink.height // 16)
    ink = ink.crop((-4 * reach, -4 * reach, ink.width + 4 * reach, ink.height + 4 * reach))
    mark = Image.new("RGBA", ink.size)
    if backing == "outline":
        mark.putalpha(ink.filter(ImageFilter.MaxFilter(2 * reach + 1)))
    elif backing == "shadow":
        mark.putalpha(ink.rotate(0, translate=(reach, reach)).filter(ImageFilter.GaussianBlur(reach / 2)))
    letters = Image.new("RGBA", ink.size, colour)
    letters.putalpha(ink)
    mark.alpha_composite(letters)
    if degrees:
        mark = mark.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    mark.putalpha(mark.getchannel("A").point(lambda alpha: round(alpha * opacity)))
    return mark


def tiled(mark: Image.Image, size: tuple[int, int]) -> Image.Image:
    sheet = Image.new("RGBA", size)
    step_x, step_y = round(1.25 * mark.width), round(max(1.1 * mark.height, 0.5 * mark.width))
    for row, top in enumerate(range(-step_y // 3, size[1], step_y)):
        for left in range(-(row % 2) * step_x // 2, size[0], step_x):
            sheet.paste(mark, (left, top))
    return sheet


def lay(
    photo: Image.Image, mark: Image.Image, anchor: tuple[float, float], margin_px: int = 0
) -> tuple[Image.Image, np.ndarray]:
    """The marked photo, and the mark's opacity on it. `anchor` is (0, 0) at the top left, (1, 1) opposite."""
    place = [
        int(margin_px + share * (side - 2 * margin_px - own))
        for share, side, own in zip(anchor, photo.size, mark.size, strict=True)
    ]
    marked, alpha = photo.copy(), Image.new("L", photo.size)
    marked.paste(mark, place, mark)
    alpha.paste(mark.getchannel("A"), place)
    return marked, np.asarray(alpha, np.float32) / 255


def _scaled(ink: Image.Image, height_px: int) -> Image.Image:
    return ink.resize((round(ink.width * height_px / ink.height), height_px), Image.Resampling.HAMMING)
