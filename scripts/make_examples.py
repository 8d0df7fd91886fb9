"""Makes the page's example photos, and their before-and-after cards with the current weights.

python scripts/make_examples.py /usr/share/backgrounds   # from Debian's lomiri-wallpapers-16.04
"""

import argparse
import json
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

from inpaint import Photo, Remover
from inpaint.batch import Recipe
from inpaint.selection.watermark import WatermarkSearch

EXAMPLES = Path(__file__).parent.parent / "inpaint/ui/static/examples"
CARD_HALF = (240, 300)
OBJECT_POINT = (1378, 600)
SET = [
    "aitzgorri_by_Aitzol_Berasategi",
    "picosdeeuropa_by_Aitzol_Berasategi",
    "sunset_by_Aitzol_Berasategi",
    "seeding_by_Clements_Engelhardt",
    "life_by_Aitzol_Berasategi",
    "Picture_0B_by_freespace",
    "Wine_by_Jakkub_Mede",
    "friends_by_Aitzol_Berasategi",
]
CREDITS = (
    "Example photos, resized and marked: Aitzol Berasategi, Trevor “Freespace” and Jakub Mede (CC BY 4.0), "
    "Clemens Engelhardt (CC0)."
)


def lettered(photo: Image.Image, text: str, place: tuple[int, int], size: int, ink: tuple) -> Image.Image:
    layer = Image.new("RGBA", photo.size, (*ink[:3], 0))
    font = ImageFont.load_default(size)
    ImageDraw.Draw(layer).text(place, text, ink, font, anchor="mm", stroke_width=size / 40)
    return Image.alpha_composite(photo.convert("RGBA"), layer).convert("RGB")


def save(photo: Image.Image, name: str) -> Path:
    photo.save(EXAMPLES / name, quality=86, optimize=True)
    return EXAMPLES / name


def make_card(remover: Remover, path: Path, recipe: Recipe, middle: tuple[int, int], width: int) -> str:
    before = Photo.open(path)
    after = recipe.erase(remover, recipe.choose(remover, before, path))
    height = width * CARD_HALF[1] // CARD_HALF[0]
    left = min(middle[0] - width // 2, before.shape[1] - width)
    top = min(middle[1] - height // 2, before.shape[0] - height)
    card = Image.new("RGB", (2 * CARD_HALF[0] + 2, CARD_HALF[1]), "white")
    for photo, x in ((before, 0), (after, CARD_HALF[0] + 2)):
        card.paste(photo.to_pil().resize(CARD_HALF, box=(left, top, left + width, top + height)), (x, 0))
    return save(card, f"card-{path.name}").name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wallpapers", type=Path)
    wallpapers = parser.parse_args().wallpapers

    def source(name: str, size: tuple[int, int]) -> Image.Image:
        return ImageOps.fit(Image.open(wallpapers / f"{name}.jpg").convert("RGB"), size)

    meadow = save(source(SET[0], (1800, 1200)), "meadow.jpg")
    trail = save(
        lettered(source(SET[1], (1600, 1200)), "2009/08/14", (1430, 1150), 50, (255, 140, 30, 255)),
        "trail.jpg",
    )
    flowers = save(
        lettered(source(SET[3], (1600, 1000)), "SAMPLE", (950, 720), 130, (255, 255, 255, 190)), "flowers.jpg"
    )
    proofs = [
        save(
            lettered(source(name, (900, 600)), "© PROOF", (450, 300), 80, (255, 255, 255, 102)),
            f"proof-{number}.jpg",
        )
        for number, name in enumerate(SET[1:] + SET[:1], 1)
    ]
    remover, mark = Remover(), WatermarkSearch(proofs).run()
    examples = [
        {
            "title": title,
            "method": method,
            "files": [file.name for file in files],
            "card": make_card(remover, files[0], *card),
        }
        for title, method, files, *card in (
            ("An object", "click", [meadow], Recipe(clicks=(OBJECT_POINT,)), OBJECT_POINT, 440),
            ("A date stamp", "text", [trail], Recipe(text=True), (1430, 1150), 340),
            ("A watermark", "text", [flowers], Recipe(text=True), (950, 720), 620),
            ("A whole set", "watermark", proofs, Recipe(watermark=mark), (450, 300), 420),
        )
    ]
    examples[0]["point"] = OBJECT_POINT
    listing = json.dumps({"examples": examples, "credits": CREDITS}, indent=2, ensure_ascii=False)
    (EXAMPLES / "examples.json").write_text(f"{listing}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
