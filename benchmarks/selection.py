"""How well and how fast clicks select objects and people are found. Exits with 1 if a target is missed.

python -m benchmarks.selection quality PEOPLE             # instances.json (COCO's format) and photos/
python -m benchmarks.selection small PEOPLE BACKGROUNDS   # those people, pasted small into large photos
python -m benchmarks.selection speed PEOPLE BACKGROUNDS
"""

import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median
from time import perf_counter

import cv2
import numpy as np
import torch
from PIL import Image
from pycocotools.coco import COCO
from segment_anything import SamPredictor
from tqdm import tqdm

from inpaint import Photo, Remover
from inpaint.choices import SEGMENTERS
from inpaint.masks import Box, Cutout, default_growth_px, grow_mask
from inpaint.selection.cutouts import area, box_overlap, iou, trimmed
from inpaint.selection.sam import SAM_BASE, build_sam

CLICKED_ABOVE_PX, SOUGHT_ABOVE_PX = 1200, 400
HEIGHTS_PX = (40, 60, 100, 200, 600, 1500)
CAMERA_SIZE = (6000, 4000)


def labelled_photos(folder: Path) -> Iterator[tuple[dict, Photo, list[Cutout]]]:
    coco = COCO()
    coco.dataset = json.loads((folder / "instances.json").read_text())
    with redirect_stdout(None):
        coco.createIndex()
    people = coco.getCatIds(catNms=["person"])
    for _, image in sorted(coco.imgs.items()):
        labels = coco.loadAnns(coco.getAnnIds(image["id"], people, iscrowd=False))
        truths = [as_cutout(coco.annToMask(label) > 0) for label in labels]
        yield image, Photo.open(folder / "photos" / image["file_name"]), truths


def as_cutout(mask: np.ndarray) -> Cutout:
    return trimmed(Box(0, 0, *mask.shape[::-1]), np.ascontiguousarray(mask), mask.shape)


def middle(person: Cutout) -> tuple[int, int]:
    """The point that is furthest from the outline."""
    depth = cv2.distanceTransform(np.pad(person.inside, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    y, x = np.unravel_index(depth.argmax(), depth.shape)
    return int(x) + person.box.left, int(y) + person.box.top


def measure_photo(remover: Remover, photo: Photo, truths: list[Cutout]) -> Iterator[tuple[str, float]]:
    people = remover.find_people(photo)
    everyone = np.any([np.zeros(photo.shape, bool), *(person.mask for person in people)], axis=0)
    erased = grow_mask(everyone, default_growth_px(photo.shape))
    for truth in truths:
        if area(truth) > CLICKED_ABOVE_PX:
            yield "click IoU", iou(as_cutout(remover.select(photo, [middle(truth)])), truth)
            yield "box IoU", iou(as_cutout(remover.select(photo, box=truth.box)), truth)
        if area(truth) > SOUGHT_ABOVE_PX:
            yield "people found", any(iou(person, truth) >= 0.5 for person in people)
            yield "people 99% erased", erased[truth.box.slices][truth.inside].mean() >= 0.99
    largest, *others = sorted(truths, key=area, reverse=True)
    if others and area(largest) >= 3 * area(others[0]):
        match = max(people, key=partial(iou, largest), default=None)
        yield "dominant is subject", bool(match and match.is_subject)
        yield "and the only one", [person for person in people if person.is_subject] == [match]


def quality(remover: Remover, options: argparse.Namespace) -> bool:
    results: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for index, (image, photo, truths) in enumerate(tqdm(labelled_photos(options.people), disable=None)):
        # The thresholds were chosen on the even photos. The detector was trained on train2017.
        parts = ["all", *["odd"] * (index % 2), *["val2017"] * ("val2017" in image.get("coco_url", ""))]
        for name, value in measure_photo(remover, photo, truths):
            for part in parts:
                results[name][part].append(float(value))
    for name, by_part in results.items():
        figures = (f"{part} {mean(values):.3f} (n={len(values)})" for part, values in sorted(by_part.items()))
        print(f"{name:22}", *figures, sep="  ")
    targets = {"click IoU": 0.75, "people found": 0.85, "dominant is subject": 1}
    return all(mean(results[name]["all"] or [1]) >= least for name, least in targets.items())


def stands_free(person: Cutout, everyone: list[Cutout]) -> bool:
    """Upright, in one piece, and cut neither by the photo's edge nor by another person."""
    box, around = person.box, person.box.padded(2, person.photo_shape)
    return (
        box.height > max(150, 1.8 * box.width)
        and around.width + around.height == box.width + box.height + 8
        and cv2.connectedComponents(person.inside.view(np.uint8))[0] == 2
        and not any(other.box.bottom > box.bottom and box_overlap(other.box, box) for other in everyone)
    )


def staged_photos(options: argparse.Namespace) -> Iterator[tuple[Photo, list[Cutout]]]:
    """24 MP photos, each with a standing person of each of HEIGHTS_PX in its lower half."""
    figures = [
        (photo.rgb[truth.box.slices], truth.inside)
        for _, photo, truths in labelled_photos(options.people)
        for truth in truths
        if stands_free(truth, truths)
    ]
    next_figure, random = cycle(figures).__next__, np.random.default_rng(0)
    for path in sorted(options.backgrounds.iterdir()):
        picture = Image.fromarray(Photo.open(path).rgb).resize(CAMERA_SIZE)
        truths = []
        for column, height in enumerate(HEIGHTS_PX):
            rgb, inside = next_figure()
            size = round(height * inside.shape[1] / inside.shape[0]), height
            opacity = Image.fromarray(inside).convert("L").resize(size)
            left, top = 300 + 900 * column, int(random.integers(2000, CAMERA_SIZE[1] - height))
            picture.paste(Image.fromarray(rgb).resize(size), (left, top), opacity)
            box = Box(0, 0, *size).moved(left, top)
            truths.append(Cutout(box, np.asarray(opacity) > 127, CAMERA_SIZE[::-1]))
        yield Photo.from_pil(picture), truths


def small(remover: Remover, options: argparse.Namespace) -> bool:
    clicks, found, others = defaultdict(list), defaultdict(list), 0
    for photo, truths in tqdm(islice(staged_photos(options), options.photos), disable=None):
        people = remover.find_people(photo)
        others += sum(not any(iou(person, truth) for truth in truths) for person in people)
        for height, truth in zip(HEIGHTS_PX, truths, strict=True):
            clicks[height].append(iou(as_cutout(remover.select(photo, [middle(truth)])), truth))
            found[height].append(any(iou(person, truth) >= 0.5 for person in people))
    for height in HEIGHTS_PX:
        ious, hits = clicks[height], found[height]
        print(f"{height:5} px tall: median click IoU {median(ious):.2f}, mean {mean(ious):.2f}; ", end="")
        print(f"found {sum(hits)} of {len(hits)}")
    print(f"{others} others found, real or not")
    return True


def seconds(job: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    job(*arguments)
    return perf_counter() - start


def speed(remover: Remover, options: argparse.Namespace) -> bool:
    """Medians, with the models loaded. The peer is SAM ViT-B as its package runs it."""
    (warm_up, _), *staged = islice(staged_photos(options), 4)
    everyday = [(photo, truths) for _, photo, truths in islice(labelled_photos(options.people), 5, 10)]
    remover.select(warm_up, [(100, 100)])
    remover.find_people(everyday[0][0].resized(200))
    at_once = partial(remover.selector.readings, look_closer=False)
    times = defaultdict(list)
    for size, photos in (("0.3 MP", everyday), ("24 MP", staged)):
        for photo, truths in photos:
            smallest, *_, largest = (middle(truth) for truth in sorted(truths, key=area))
            times[f"{size}: first click"].append(seconds(at_once, photo, [largest]))
            times[f"{size}: further click"].append(seconds(at_once, photo, [largest]))
            times[f"{size}: select, large object"].append(seconds(remover.select, photo, [largest]))
            times[f"{size}: select, small object"].append(seconds(remover.select, photo, [smallest]))
            times[f"{size}: find people"].append(seconds(remover.find_people, photo))
    peer = SamPredictor(build_sam(SAM_BASE.fetch() / "model.safetensors").to(remover.device))

    def peer_click(photo: Photo) -> None:
        peer.set_image(photo.rgb)
        peer.predict(np.array([[100, 100]]), np.array([1]))

    peer_s = min(seconds(peer_click, photo) for photo, _ in everyday[:2])
    medians = {name: median(values) for name, values in times.items()}
    print(f"{torch.get_num_threads()} threads, {remover.device}")
    for name, value in (medians | {"0.3 MP: SAM ViT-B's first click": peer_s}).items():
        print(f"{name:34}{value:7.2f} s")
    speed_up = peer_s / medians["0.3 MP: first click"]
    print(f"The first click comes {speed_up:.1f} times sooner than SAM ViT-B's.")
    return speed_up >= 10 and medians["24 MP: further click"] < 0.3


def main() -> None:
    modes = {"quality": quality, "small": small, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=modes)
    parser.add_argument("people", type=Path)
    parser.add_argument("backgrounds", type=Path, nargs="?")
    parser.add_argument("--segmenter", choices=SEGMENTERS, default=SEGMENTERS[0])
    parser.add_argument("--photos", type=int, default=8, help="how many backgrounds `small` uses")
    options = parser.parse_args()
    if options.mode != "quality" and not options.backgrounds:
        parser.error(f"{options.mode} needs a folder of large photos")
    sys.exit(not modes[options.mode](Remover(segmenter=options.segmenter), options))


if __name__ == "__main__":
    main()
