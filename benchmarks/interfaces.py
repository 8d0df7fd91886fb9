"""Times every feature through every interface, at 0.3, 12 and 48 MP.

"Cold" is the first use at 0.3 MP, which loads the models. Every run of the command is cold.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import httpx
import numpy as np
from PIL import Image, ImageOps
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.drawn_marks import inked, lay, logo, written
from benchmarks.servers import OUR_APP, running_server
from inpaint import Photo, Remover, read_mask
from inpaint.batch import Batch, Recipe
from inpaint.batch.jobs import gather_photos
from inpaint.choices import ENGINES
from inpaint.selection.watermark import WatermarkSearch

SIZES = {"0.3 MP": (640, 480), "12 MP": (4000, 3000), "48 MP": (8000, 6000)}
SET_SIZE = 5

# A feature's name and what to time. What a generator does between two of them is not timed.
Steps = Iterator[tuple[str, Callable[[], object]]]


@dataclass(frozen=True)
class Inputs:
    photo: Path  # with people and a date stamp
    mask: Path  # a passer-by's size
    marked_set: Path
    centre: tuple[int, int]


def make_inputs(people: Path, others: list[Path], size: tuple[int, int], folder: Path) -> Inputs:
    width, height = size
    inputs = Inputs(folder / "photo.jpg", folder / "mask.png", folder / "set", (width // 2, height // 2))
    inputs.marked_set.mkdir(parents=True)
    first, *rest = (ImageOps.fit(Image.fromarray(Photo.open(path).rgb), size) for path in (people, *others))
    stamp, mark = inked(written("2011/06/23", height // 30), (255, 140, 20)), logo("PROOF", height // 8)
    lay(first, stamp, (1, 1), height // 30)[0].save(inputs.photo, quality=92)
    for number, image in enumerate(rest):
        lay(image, inked(mark, opacity=0.4), (0.5, 0.5))[0].save(
            inputs.marked_set / f"{number}.jpg", quality=92
        )
    ends = (width // 3, height * 45 // 100), (width // 3, height * 70 // 100)
    Image.fromarray(cv2.line(np.zeros((height, width), np.uint8), *ends, (255,), height // 8)).save(
        inputs.mask
    )
    return inputs


def in_python(remover: Remover, inputs: Inputs, out: Path) -> Steps:
    def run_batch(recipe: Recipe) -> None:
        assert all(outcome.status == "done" for outcome in Batch(paths, out, recipe).run(remover))

    def undo_watermark() -> None:
        search = WatermarkSearch(paths)
        search.run()
        run_batch(Recipe(watermark=search.mark))

    yield "open", lambda: Photo.open(inputs.photo)
    photo, paths = Photo.open(inputs.photo), sorted(inputs.marked_set.iterdir())
    mask = read_mask(inputs.mask, photo)
    for engine in ENGINES:
        yield f"brush, {engine}", partial(remover.with_settings(engine=engine).remove, photo, mask)
    yield "save", lambda: photo.save(out / "saved.jpg")
    yield "first click", lambda: remover.select(photo, [inputs.centre])
    yield "people", lambda: remover.find_people(photo)
    yield "text", lambda: remover.find_text(photo)
    yield "batch of 5", lambda: run_batch(Recipe(mask=inputs.mask))
    yield "watermark on 5", undo_watermark


def in_command(inputs: Inputs, out: Path) -> Steps:
    def remove(*arguments: object) -> Callable[[], object]:
        command = [sys.executable, "-m", "inpaint", "remove", *map(str, arguments)]
        return partial(subprocess.run, command, check=True, capture_output=True)

    one = inputs.photo, "-o", out / "result.jpg"
    for engine in ENGINES:
        yield f"brush, {engine}", remove(*one, "--mask", inputs.mask, "--engine", engine)
    yield "first click", remove(*one, "--click", "{},{}".format(*inputs.centre))
    yield "people", remove(*one, "--people")
    yield "text", remove(*one, "--text")
    yield "batch of 5", remove(inputs.marked_set, "-o", out, "--mask", inputs.mask)
    yield "watermark on 5", remove(inputs.marked_set, "-o", out, "--watermark")


def over_http(address: str, inputs: Inputs, _out: Path) -> Steps:
    files = {"photo": inputs.photo.read_bytes(), "mask": inputs.mask.read_bytes()}
    post = partial(httpx.post, f"{address}/remove", files=files, timeout=600, trust_env=False)
    yield f"brush, {ENGINES[0]}", lambda: post().raise_for_status()


def in_page(browser: Browser, address: str, inputs: Inputs, _out: Path) -> Steps:
    def settle(condition: str = "true") -> None:
        page.wait_for_function(f"({condition}) && !document.querySelector('.activity')")

    def press(name: str, condition: str = "true") -> None:
        page.get_by_role("button", name=name, exact=True).dispatch_event("click")
        settle(condition)

    def choose(selector: str, files: Path | list[Path], condition: str = "true") -> None:
        page.set_input_files(selector, files)
        settle(condition)

    def click() -> None:
        page.click("#stage")
        settle()

    def download() -> None:
        with page.expect_download():
            press("Download")
            page.get_by_role("button", name="like the original").click()

    def new_visit() -> Page:
        for earlier in browser.contexts:
            earlier.close()
        new = browser.new_page()
        new.set_default_timeout(300_000)
        new.goto(address)
        new.wait_for_selector("#choose")
        return new

    def begin_batch(method: str) -> None:
        paths = sorted(inputs.marked_set.iterdir())
        choose("#photo-input", paths, f"document.querySelectorAll('#album li').length == {SET_SIZE}")
        page.get_by_label(method).check()

    version = "document.getElementById('photo-canvas').dataset.version"
    all_done = f"document.getElementById('batch-hint').textContent.includes('{SET_SIZE} of {SET_SIZE}')"
    page = new_visit()
    yield "open", lambda: choose("#photo-input", inputs.photo, f"{version} === '0'")
    press("Click")
    yield "first click", click
    for name in ("people", "text"):
        yield name, partial(press, f"Find {name}")
    while page.is_enabled("#undo"):
        press("Undo")
    choose("#mask-input", inputs.mask)
    for engine in ENGINES:
        page.get_by_label("Engine").select_option(engine, force=True)
        yield f"brush, {engine}", lambda: press("Remove", f"{version} > 0")
        if engine == ENGINES[0]:
            yield "save", download
        yield "undo", lambda: press("Undo", f"{version} === '0'")
    page = new_visit()
    begin_batch("The same spot")
    choose("#batch-mask-input", inputs.mask)
    yield "batch of 5", lambda: press("Remove from all", all_done)
    page = new_visit()
    begin_batch("A watermark")
    yield "watermark on 5", lambda: (press("Find the watermark"), press("Remove from all", all_done))


def report(interface: str, steps: Callable[[Inputs, Path], Steps], columns: dict[str, Inputs]) -> None:
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for column, inputs in columns.items():
        with TemporaryDirectory() as out:
            for feature, work in steps(inputs, Path(out)):
                began = time.perf_counter()
                work()
                rows[feature][column] = time.perf_counter() - began
    for feature, row in rows.items():
        cells = (f"{row[column]:.2f}" if column in row else "" for column in ("Cold", *SIZES))
        print(f"| {interface} | {feature} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    interfaces = ("python", "command", "server")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path, help="a photo with people in it")
    parser.add_argument("photos", type=Path, help=f"a folder of at least {SET_SIZE} photos")
    parser.add_argument("--only", nargs="+", choices=interfaces, default=interfaces)
    options = parser.parse_args()
    others = gather_photos([options.photos])[0][:SET_SIZE]
    with TemporaryDirectory() as folder:
        warm = {
            name: make_inputs(options.people, others, size, Path(folder, name))
            for name, size in SIZES.items()
        }
        columns = {"Cold": warm["0.3 MP"]} | warm
        print(f"| Interface | Feature | {' | '.join(columns)} |\n{'|---' * (2 + len(columns))}|")
        if "python" in options.only:
            report("Python", partial(in_python, Remover(device="cpu")), columns)
        if "command" in options.only:
            report("Command", in_command, warm)
        if "server" in options.only:
            with running_server(OUR_APP) as (address, _), sync_playwright() as playwright:
                report("HTTP", partial(over_http, address), columns)
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                report("Page", partial(in_page, browser, address), columns)


if __name__ == "__main__":
    main()
