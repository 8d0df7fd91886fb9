"""Times the page in Chromium: its start, a 12 MP removal, and a click.

    python -m benchmarks.page PHOTO_FOLDER [--masks MASK_FOLDER]

Each photo is scaled to 12 MP. Without masks, the hole is a standing person's size.
"""

import argparse
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.servers import OUR_APP, is_listening, running_server
from inpaint import Photo, Remover, read_mask
from inpaint.batch.jobs import gather_photos
from inpaint.batch.mask_sources import MaskFolder
from inpaint.photo import save_mask

BARE_APP = ["-c", "import gradio as gr; gr.Interface(str, 'text', 'text').launch()"]
PIXELS = 12_000_000
CLICKS = [(0.5, 0.5), (0.4, 0.6), (0.6, 0.4), (0.45, 0.35)]  # as shares of the stage

# Seconds from the next release of the pointer until each condition holds on the screen.
STOPWATCH = """(conditions) => {
  const drawn = (condition, since) => new Promise((resolve) => {
    const holds = new Function(`return ${condition}`);
    const observer = new MutationObserver(() => {
      if (!holds()) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - since) / 1000)));
    });
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
  });
  window.laps = new Promise((resolve) => addEventListener("pointerup", ({ timeStamp }) =>
    resolve(Promise.all(conditions.map((condition) => drawn(condition, timeStamp)))),
    { once: true, capture: true }));
}"""
FIRST_LEVEL = "document.querySelector('#levels li')"
FINISHED = "document.getElementById('photo-canvas').dataset.version > 0"
ANSWERED = "!document.getElementById('object-options').hidden || document.querySelector('#notice p')"


@contextmanager
def launched(browser: Browser, app: list[str], control: str) -> Iterator[tuple[Page, float]]:
    """The page of a new server in a browser with an empty cache, and the seconds until `control` showed."""
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.set_default_timeout(300_000)
        start = time.perf_counter()
        with running_server(app, is_listening) as (address, _):
            page.goto(address, wait_until="commit")
            page.wait_for_function("(control) => document.querySelector(control)?.offsetWidth", arg=control)
            yield page, time.perf_counter() - start
            page.close()


def time_start(browser: Browser, repeats: int) -> None:
    ours, bare = [], []
    for _ in range(repeats):
        for times, app, control in ((bare, BARE_APP, "textarea"), (ours, OUR_APP, "#choose")):
            with launched(browser, app, control) as (_page, seconds):
                times.append(seconds)
    print(f"Usable after {median(ours):.2f} s; a bare Gradio app after {median(bare):.2f} s")
    print(f"Start: {median(ours) / median(bare):.2f} times the bare app's (target: 1.5 at most)")


def make_inputs(source: Path, masks: MaskFolder | None, folder: Path) -> tuple[Path, Path]:
    photo = Photo.open(source)
    width, height = (round(side * (PIXELS / np.prod(photo.shape)) ** 0.5) for side in photo.shape[::-1])
    mask = np.zeros((height, width), np.uint8)
    if masks:
        given = read_mask(masks.file_for(source), photo).view(np.uint8)
        mask = cv2.resize(given, (width, height), interpolation=cv2.INTER_NEAREST)
    else:
        cv2.line(mask, (width // 2, height * 45 // 100), (width // 2, height * 70 // 100), 1, height // 8)
    paths = folder / f"{source.stem}.jpg", folder / "mask.png"
    Photo.from_array(cv2.resize(photo.rgb, (width, height), interpolation=cv2.INTER_CUBIC)).save(paths[0])
    save_mask(mask.view(bool), paths[1])
    return paths


def settle(page: Page) -> None:
    page.wait_for_function("!document.querySelector('.activity')")
    page.wait_for_timeout(300)


def time_clicks(page: Page) -> list[float]:
    page.click("#tool-click")
    stage, seconds = page.locator("#stage").bounding_box(), []
    assert stage
    for x, y in CLICKS:
        page.evaluate(STOPWATCH, [ANSWERED])
        page.mouse.click(stage["x"] + x * stage["width"], stage["y"] + y * stage["height"])
        seconds += page.evaluate("laps")
        settle(page)
        page.keyboard.press("Escape")
        while page.is_enabled("#undo"):
            page.click("#undo")
    page.click("#tool-brush")
    return seconds[1:]  # the first waited for the embedding


def time_removal(page: Page, remover: Remover, files: tuple[Path, Path], repeats: int) -> list[float]:
    """Median seconds until the first level, until the result, and of the Python call."""
    photo = Photo.open(files[0])
    mask, laps = read_mask(files[1], photo), []
    page.set_input_files("#mask-input", files[1])
    settle(page)
    for _ in range(repeats):
        start = time.perf_counter()
        remover.remove(photo, mask)
        in_python = time.perf_counter() - start
        page.evaluate(STOPWATCH, [FIRST_LEVEL, FINISHED])
        page.click("#remove")
        laps.append([*page.evaluate("laps"), in_python])
        settle(page)
        page.click("#undo")
        settle(page)
    return np.median(laps, axis=0).tolist()


def time_editing(browser: Browser, photos: list[Path], masks: MaskFolder | None, repeats: int) -> None:
    remover = Remover()
    remover.warm_up()
    clicks, removals = [], []
    with TemporaryDirectory() as folder, launched(browser, OUR_APP, "#choose") as (page, _seconds):
        print(f"{'photo':24} first level  result  Python  click (s)")
        for source in photos:
            files = make_inputs(source, masks, Path(folder))
            with page.expect_request("**/eraser/study"):
                page.set_input_files("#photo-input", files[0])
            seconds = time_clicks(page)
            clicks += seconds
            removals.append(time_removal(page, remover, files, repeats))
            first, result, in_python = removals[-1]
            print(
                f"{source.name[:24]:24} {first:11.2f} {result:7.2f} {in_python:7.2f} {median(seconds):6.2f}"
            )
    first_share = median(first / result for first, result, _ in removals)
    overhead = median(result / in_python - 1 for _, result, in_python in removals)
    print(f"First level: after {first_share:.0%} of the removal's time in the page (target: 33% at most)")
    print(f"Overhead above the Python call: {overhead:.0%} (target: under 30%)")
    print(
        f"Click: median {1000 * median(clicks):.0f} ms, slowest {1000 * max(clicks):.0f} ms (target: 300 ms)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--masks", type=Path, help="a folder of masks, matched by name")
    parser.add_argument("--count", type=int, default=6, help="how many of the photos to use")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=("start", "editing"))
    options = parser.parse_args()
    photos = gather_photos([options.photos])[0][: options.count]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        if options.only != "editing":
            time_start(browser, options.repeats)
        if options.only != "start":
            time_editing(browser, photos, options.masks and MaskFolder(options.masks), options.repeats)


if __name__ == "__main__":
    main()
