"""Many visitors at once, each with a 12 MP photo, on a server that this script starts on loopback.

Each does what the page does: upload, preview, embedding, a brushed removal, a click, download, delete.
It fails if anyone is lost or gets another's photo, or if memory goes too high or stays up. Linux only.
"""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import httpx
import numpy as np
from PIL import Image, ImageOps

from benchmarks.servers import running_server
from inpaint.photo import PHOTO_SUFFIXES, Photo

WIDTH, HEIGHT = 4032, 3024
PEAK_LIMIT_GB = 6.0
LEFT_OVER_LIMIT_GB = 0.5  # above the server's size after one visitor
SETTLING_S = 30
INTRUDER = (255, 0, 255)
BADGE_PX = 128  # one square a bit, along the top edge, spells the visitor's number
BADGE_BITS = 10

Waits = dict[str, float]


@dataclass(frozen=True)
class Visitor:
    number: int
    upload: bytes
    stroke: list[tuple[int, int]]  # covers a bar of INTRUDER


def make_visitor(number: int, source: Path) -> Visitor:
    pixels = np.array(ImageOps.fit(Image.fromarray(Photo.open(source).rgb), (WIDTH, HEIGHT)))
    for bit in range(BADGE_BITS):
        pixels[:BADGE_PX, bit * BADGE_PX : (bit + 1) * BADGE_PX] = 255 * (number >> bit & 1)
    x, y = np.random.default_rng(number).integers((600, 800), (WIDTH - 600, HEIGHT - 1200)).tolist()
    stroke = [(x, y), (x, y + 700)]  # about a passer-by's size
    cv2.line(pixels, stroke[0], stroke[1], INTRUDER, 280)
    Image.fromarray(pixels).save(file := BytesIO(), "JPEG", quality=92)
    return Visitor(number, file.getvalue(), stroke)


def check_own(visitor: Visitor, picture: bytes, is_result: bool) -> None:
    image = Image.open(BytesIO(picture))
    scale = image.width / WIDTH

    def colour(x: float, y: float) -> np.ndarray:
        return np.array(image.getpixel((int(x * scale), int(y * scale))))

    bits = [int(colour((bit + 0.5) * BADGE_PX, BADGE_PX / 2).mean() > 127) for bit in range(BADGE_BITS)]
    if (owner := sum(value << bit for bit, value in enumerate(bits))) != visitor.number:
        raise RuntimeError(f"got the photo of visitor {owner}")
    if is_result and image.size != (WIDTH, HEIGHT):
        raise RuntimeError(f"got a result of {image.size}")
    if is_result and any(np.abs(colour(*point) - INTRUDER).max() < 40 for point in visitor.stroke):
        raise RuntimeError("got a result with nothing removed")


def visit(address: str, visitor: Visitor) -> Waits:
    waits: Waits = {}

    def ask(step: str, route: str, **request: Any) -> httpx.Response:
        start = time.perf_counter()
        response = client.post(f"/eraser/{route}", **request)
        if response.is_error:
            raise RuntimeError(f"{step}: {response.status_code} {response.text}")
        waits[step] = time.perf_counter() - start
        return response

    def follow(step: str, route: str, order: dict) -> dict:
        start = time.perf_counter()
        with client.stream("POST", f"/eraser/{route}", json=order) as response:
            for line in filter(None, response.iter_lines()):
                news = json.loads(line.removeprefix("data: "))
                if "error" in news:
                    raise RuntimeError(f"{step}: {news['error']}")
                if "level" in news:
                    waits.setdefault("first level", time.perf_counter() - start)
                if "done" in news:
                    waits[step] = time.perf_counter() - start
                    return news["done"]
        raise RuntimeError(f"{step}: the stream ended with no answer")

    with (
        httpx.Client(base_url=address, timeout=900, trust_env=False) as client,
        ThreadPoolExecutor(1) as aside,
    ):
        opened = ask("upload", "open", files={"file": ("photo.jpg", visitor.upload)}).json()
        client.headers["X-Visit"] = opened["token"]
        whole = {"box": [0, 0, WIDTH, HEIGHT], "long_side_px": 1600}
        check_own(visitor, ask("preview", "picture", json=whole).content, is_result=False)
        embedding = aside.submit(follow, "ready for clicks", "study", {})
        mark = {"effect": "remove", "points": visitor.stroke, "radius": 160}
        version = follow("removal", "remove", {"marks": [mark]})["version"]
        check_own(visitor, ask("download", "download", json={"version": version}).content, is_result=True)
        embedding.result()
        follow("click", "click", {"points": visitor.stroke[:1]})
        ask("delete", "delete")
    return waits


def memory_gb(pid: int, kind: str = "VmRSS") -> float:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status[kind].split()[0]) * 1024 / 1e9


def report(waits: list[Waits], alone: Waits) -> None:
    print("| Wait, in seconds | Alone | Median | Longest |\n|---|---|---|---|")
    for step in alone if waits else ():
        seconds = [one[step] for one in waits]
        print(f"| {step} | {alone[step]:.2f} | {np.median(seconds):.2f} | {max(seconds):.2f} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Further options go to `inpaint serve`.")
    parser.add_argument("photos", type=Path, help="a folder; each photo is cropped and scaled to 12 MP")
    parser.add_argument("--visitors", type=int, default=20)
    options, server_options = parser.parse_known_args()
    sources = sorted(path for path in options.photos.glob("*") if path.suffix.lower() in PHOTO_SUFFIXES)
    if not sources or not 0 < options.visitors < 2**BADGE_BITS:
        parser.error(f"give a folder with photos, and 1 to {2**BADGE_BITS - 1} visitors")
    first, *crowd = (make_visitor(n, sources[n % len(sources)]) for n in range(options.visitors + 1))

    with running_server(["-m", "inpaint", "serve", *server_options]) as (address, pid):
        visit(address, first)  # loads the segmenter
        alone = visit(address, first)
        before_gb, start = memory_gb(pid), time.perf_counter()
        with ThreadPoolExecutor(len(crowd)) as pool:
            futures = [pool.submit(visit, address, visitor) for visitor in crowd]
        total_s = time.perf_counter() - start
        time.sleep(SETTLING_S)
        peak_gb, after_gb = memory_gb(pid, "VmHWM"), memory_gb(pid)

    faults = [
        f"visitor {n}: {error!r}" for n, future in enumerate(futures, 1) if (error := future.exception())
    ]
    report([future.result() for future in futures if not future.exception()], alone)
    print(f"\n{len(crowd) - len(faults)} of {len(crowd)} visitors served in {total_s:.1f} s")
    print(
        f"Memory: {before_gb:.2f} GB before, {peak_gb:.2f} GB at most, {after_gb:.2f} GB {SETTLING_S} s after"
    )
    if peak_gb >= PEAK_LIMIT_GB:
        faults.append(f"memory reached {PEAK_LIMIT_GB} GB")
    if after_gb > before_gb + LEFT_OVER_LIMIT_GB:
        faults.append(f"memory stayed up by more than {LEFT_OVER_LIMIT_GB} GB")
    print("\n".join(f"FAILED: {fault}" for fault in faults) or "All targets met.")
    return bool(faults)


if __name__ == "__main__":
    raise SystemExit(main())
