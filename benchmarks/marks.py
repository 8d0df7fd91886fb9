"""Lettering and shared watermarks, laid over real photos and then removed.

    python -m benchmarks.marks stamps PHOTOS... --fonts FONTS [--sheet FILE]
    python -m benchmarks.marks captions PHOTOS... --fonts FONTS
    python -m benchmarks.marks watermark PHOTOS... --fonts FONTS
    python -m benchmarks.marks unasked PHOTOS...

Marked photos go through JPEG files and the same code as `inpaint remove`. It exits with 1 on a missed target.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image, ImageOps

from benchmarks.drawn_marks import WHITE, dot_matrix, inked, lay, logo, seven_segment, tiled, written
from inpaint.batch import Batch, Recipe
from inpaint.batch.jobs import looks_like_photo
from inpaint.errors import InpaintError
from inpaint.masks import Box
from inpaint.photo import Photo
from inpaint.remover import Remover
from inpaint.selection.lines import Line
from inpaint.selection.ocr import READER_HEIGHT_PX, shared_ocr
from inpaint.selection.watermark import WatermarkSearch

STAMPS_GONE, RESTORED_DB = 0.95, 32
CORNERS = ((1, 1), (0, 1), (1, 1), (1, 0), (0, 0))
STAMP_COLOURS = ((255, 140, 20), (255, 225, 0), WHITE, (240, 40, 30))
DATES = (
    "{y}/{m:02}/{d:02}",
    "{d:02}.{m:02}.{y} {h:02}:{n:02}",
    "{y}-{m:02}-{d:02}",
    "JUL {d} {y}",
    "{m}/{d}/{y}",
)
CAPTIONS = ("© Northlight Studio", "example.org", "Summer at the lake", "PROOF COPY", "Photo by R. Quill")


@dataclass(frozen=True)
class Case:
    kind: str
    clean: Image.Image
    mark: Image.Image
    anchor: tuple[float, float]
    margin_px: int
    quality: int

    def write(self, path: Path) -> np.ndarray:
        """Saves the marked photo; returns the mark's opacity on it."""
        marked, opacity = lay(self.clean, self.mark, self.anchor, self.margin_px)
        marked.save(path, quality=self.quality)
        return opacity


class Bench:
    def __init__(self, photos: list[Path], fonts: list[list[Path]], seed: int, scratch: Path) -> None:
        self.photos, self.fonts, self.scratch = photos, fonts, scratch
        self.rng = np.random.default_rng(seed)
        self.remover = Remover()
        self.pictures: list[Image.Image] = []

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def font(self) -> Path | None:
        return self.pick(self.pick(self.fonts)) if self.fonts else None

    def clean_photos(self, count: int) -> Iterator[Image.Image]:
        for index in np.resize(self.rng.permutation(len(self.photos)), count):
            yield Image.fromarray(Photo.open(self.photos[index]).rgb)

    def stamp_cases(self, count: int) -> Iterator[Case]:
        for number, clean in enumerate(self.clean_photos(count)):
            kind = ("font", "font", "seven-segment", "dot-matrix")[number % 4]
            height_px = max(14, round(max(clean.size) * self.rng.uniform(0.012, 0.04)))
            y, m, d, h, n = self.rng.integers((1985, 1, 1, 0, 0), (2030, 13, 29, 24, 60))
            if kind == "font":
                ink = written(self.pick(DATES).format(y=y, m=m, d=d, h=h, n=n), height_px, self.font())
                mark = inked(ink, self.pick(STAMP_COLOURS), 1, self.pick(("none", "outline", "shadow")))
            else:
                text = self.pick((f"'{y % 100:02} {m:2} {d:2}", f"{d:2} {m:2} '{y % 100:02}"))
                ink = (seven_segment if kind == "seven-segment" else dot_matrix)(text, height_px)
                mark = inked(ink, self.pick(STAMP_COLOURS))
            if self.rng.random() < 0.15:  # the camera was held upright
                mark = mark.rotate(self.pick((90, -90)), expand=True)
            margin_px = round(min(clean.size) * self.rng.uniform(0.01, 0.07))
            yield Case(kind, clean, mark, self.pick(CORNERS), margin_px, self.pick((80, 90, 95)))

    def caption_cases(self, count: int) -> Iterator[Case]:
        for number, clean in enumerate(self.clean_photos(count)):
            kind = ("caption", "slanted", "tiled")[number % 3]
            share = {"caption": (0.02, 0.04), "slanted": (0.04, 0.06), "tiled": (0.02, 0.035)}[kind]
            ink = written(self.pick(CAPTIONS), round(max(clean.size) * self.rng.uniform(*share)), self.font())
            if kind == "caption":
                mark = inked(ink, WHITE, self.pick((1, 0.7)), self.pick(("none", "outline", "shadow")))
                yield Case(kind, clean, mark, self.pick((*CORNERS, (0.5, 1))), min(clean.size) // 40, 90)
            else:
                mark = inked(ink, WHITE, self.rng.uniform(0.35, 0.6), degrees=self.pick((-30, 20, 30, 45)))
                yield Case(
                    kind, clean, tiled(mark, clean.size) if kind == "tiled" else mark, (0.5, 0.5), 0, 90
                )

    def lettering(self, cases: Iterator[Case]) -> float:
        """Gone: the mask holds 99% of the visible ink, no text is read in its place, and no ghost stays."""
        scores = defaultdict(list)
        path, recipe = self.scratch / "marked.jpg", Recipe(text=True)
        for case in cases:
            opacity = case.write(path)
            photo = Photo.open(path)
            choice = recipe.choose(self.remover, photo, path)
            result = recipe.erase(self.remover, choice)
            ink, box = opacity > 0.5 * opacity.max(), Box.around(opacity > 0)
            ink &= np.abs(photo.rgb.astype(np.int16) - np.asarray(case.clean)).max(axis=2) > 20
            covered = choice.mask[ink].sum() / max(ink.sum(), 1)
            is_gone = covered >= 0.99 and not _is_legible(result.rgb, np.asarray(case.clean), box)
            is_gone &= not _has_ghost(
                result.rgb[box.slices], np.asarray(case.clean)[box.slices], choice.mask[box.slices]
            )
            for kind in (case.kind, "all"):
                scores[kind].append((is_gone, covered, choice.mask[box.slices].mean()))
            self.show(photo, result, box)
        for kind, rows in sorted(scores.items()):
            gone, covered, masked = np.mean(rows, axis=0)
            print(
                f"{kind:14} {len(rows):3}: {gone:6.1%} gone; masked {covered:.1%} of ink, {masked:.0%} of box"
            )
        return float(np.mean(scores["all"], axis=0)[0])

    def watermark(self, count: int) -> float:
        """Sets of ten with a 40% white mark; every third photo is cut to be upright."""
        means = []
        for number in range(count):
            photos = list(self.clean_photos(10))
            long_px = min(max(photo.size) for photo in photos)
            sizes = [(long_px, long_px * 3 // 4)[:: -1 if index % 3 == 1 else 1] for index in range(10)]
            anchor, quality = ((0.5, 0.5), (1, 1), (0, 1))[number % 3], (90, 80, 95, 85)[number % 4]
            degrees = self.pick((0, 25)) if anchor == (0.5, 0.5) else 0
            ink = logo(self.pick(CAPTIONS[:2]), round(long_px * self.rng.uniform(0.04, 0.07)), self.font())
            mark = inked(ink, WHITE, 0.4, degrees=degrees)
            cases = [
                Case("", ImageOps.fit(photo, size), mark, anchor, long_px // 50, quality)
                for photo, size in zip(photos, sizes, strict=True)
            ]
            before, after = self.restore(cases, self.scratch / str(number)).T
            means.append(after.mean())
            print(
                f"{long_px} px q{quality} {before.mean():.1f} to {after.mean():.1f} dB, min {after.min():.1f}"
            )
        print(f"mean of {count} sets: {np.mean(means):.1f} dB, worst set {min(means):.1f} dB")
        return float(np.mean(means))

    def restore(self, cases: list[Case], folder: Path) -> np.ndarray:
        """PSNR under the mark, of each marked file and of each saved result."""
        folder.mkdir()
        paths = [folder / f"{index}.jpg" for index in range(len(cases))]
        unders = [case.write(path) > 0.02 for case, path in zip(cases, paths, strict=True)]
        batch = Batch(paths, folder / "out", Recipe(watermark=WatermarkSearch(paths).run()))
        scores = []
        for case, under, outcome in zip(cases, unders, batch.run(self.remover), strict=True):
            pair = Photo.open(outcome.source), Photo.open(outcome.target)
            errors = [photo.rgb[under] - np.asarray(case.clean)[under].astype(float) for photo in pair]
            if np.mean(errors[0] ** 2) > 65:  # above 30 dB it is white on white, and would flatter the mean
                scores.append([10 * np.log10(255**2 / np.mean(error**2)) for error in errors])
            self.show(*pair, Box.around(under))
        return np.array(scores)

    def unasked(self) -> None:
        """On photos as they are. The sheet shows what was taken for an overlay: some of it truly is one."""
        found = []
        for path in self.photos:
            photo = Photo.open(path)
            found.append(self.remover.find_text(photo))
            for lettering in (lettering for lettering in found[-1] if lettering.is_overlay):
                print(f"{path.name}: {lettering.text!r} at {lettering.box.left},{lettering.box.top}")
                self.show(photo, photo.with_pixels(photo.pixels * ~lettering.mask[..., None]), lettering.box)
        removed = [sum(lettering.is_overlay for lettering in lines) for lines in found]
        print(
            f"{sum(map(len, found))} lines in {sum(map(bool, found))} of {len(found)} photos; "
            f"{sum(removed)} lines in {np.count_nonzero(removed)} photos would be removed"
        )
        false_marks = 0
        for _ in range(10):
            try:
                WatermarkSearch(
                    [self.photos[i] for i in self.rng.permutation(len(found))[: self.pick((5, 10))]]
                ).run()
                false_marks += 1
            except InpaintError:
                pass
        print(f"a common mark was seen in {false_marks} of 10 sets that have none")

    def show(self, before: Photo, after: Photo, box: Box) -> None:
        """Keeps the middle of `box` at 100%, before and after."""
        x, y = (box.left + box.right) // 2, (box.top + box.bottom) // 2
        for photo in (before, after):
            self.pictures.append(Image.fromarray(photo.rgb).crop((x - 150, y - 45, x + 150, y + 45)))

    def save_sheet(self, path: Path) -> None:
        sheet = Image.new("RGB", (4 * 302, 92 * (len(self.pictures) // 4 + 1)))
        for index, picture in enumerate(self.pictures):
            sheet.paste(picture, (index % 4 * 302, index // 4 * 92))
        sheet.save(path)


def _is_legible(result: np.ndarray, clean: np.ndarray, box: Box) -> bool:
    """Whether two or more characters can be read in `box` that the clean photo does not have there."""
    x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
    for angle in (0,) if box.width > box.height else (np.pi / 2, -np.pi / 2):
        line = Line(x, y, max(box.width, box.height), min(box.width, box.height), angle)
        (text, confidence), (own_text, _) = (
            shared_ocr().read(line.strip(rgb, READER_HEIGHT_PX)) for rgb in (result, clean)
        )
        if confidence > 0.6 and len(set(text) - set(own_text)) >= 2:
            return True
    return False


def _has_ghost(result: np.ndarray, clean: np.ndarray, mask: np.ndarray) -> bool:
    """Whether any filled piece is, on average, well off the true colour for so calm a ground."""
    count, pieces = cv2.connectedComponents(mask.astype(np.uint8))
    for piece in (pieces == number for number in range(1, count)):
        error = np.abs(result[piece].mean(axis=0) - clean[piece].mean(axis=0)).max()
        if piece.sum() > 0.02 * mask.sum() and error > 10 + 2 * clean[piece].std(axis=0).max():
            return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=("stamps", "captions", "watermark", "unasked"))
    parser.add_argument("photos", nargs="+", type=Path, help="folders of photos")
    parser.add_argument("--fonts", nargs="*", type=Path, default=[], help="a folder for each font family")
    parser.add_argument("--count", type=int, help="of photos, or of sets for the watermark")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sheet", type=Path, help="write each case, before and after, to this picture")
    options = parser.parse_args()
    photos = sorted(file for folder in options.photos for file in folder.rglob("*") if looks_like_photo(file))
    fonts = [sorted(folder.rglob("*.[ot]tf")) for folder in options.fonts]
    with TemporaryDirectory() as scratch:
        bench, is_met = Bench(photos, fonts, options.seed, Path(scratch)), True
        if options.part == "stamps":
            is_met = bench.lettering(bench.stamp_cases(options.count or 120)) >= STAMPS_GONE
        elif options.part == "captions":
            bench.lettering(bench.caption_cases(options.count or 30))
        elif options.part == "watermark":
            is_met = bench.watermark(options.count or 8) >= RESTORED_DB
        else:
            bench.unasked()
    if options.sheet:
        bench.save_sheet(options.sheet)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
