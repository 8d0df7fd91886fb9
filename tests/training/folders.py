import json

from PIL import Image

from inpaint.cli import main
from tests.engine.scenes import gravel


def inpaint(*arguments):
    return main([str(argument) for argument in arguments])


def photo_folder(folder, count=3, shape=(140, 200)):
    (folder / "more").mkdir(parents=True)
    for number in range(count):
        Image.fromarray(gravel(*shape, seed=number)).save(folder / "more" / f"{number}.jpg")
    return folder


def coco_file(path):
    """Photo 0 has a subject, who takes its left half, and a passer-by. Photo 1 has a dog."""

    def note(image, category, left, top, right, bottom):
        outline = [[left, top, right, top, right, bottom, left, bottom]]
        return {"image_id": image, "category_id": category, "segmentation": outline}

    coco = {
        "categories": [{"id": 1, "name": "person"}, {"id": 18, "name": "dog"}],
        "images": [{"id": n, "file_name": f"more/{n}.jpg", "width": 200, "height": 140} for n in (0, 1)],
        "annotations": [
            note(0, 1, 0, 0, 100, 139),
            note(0, 1, 150, 40, 170, 100),
            note(1, 18, 10, 10, 50, 50),
            {
                "image_id": 0,
                "category_id": 1,
                "iscrowd": 1,
                "segmentation": {"counts": [], "size": [140, 200]},
            },
        ],
    }
    path.write_text(json.dumps(coco))
    return path
