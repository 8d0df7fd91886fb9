"""Takes docs/screenshot.jpg from a running server: python scripts/take_screenshot.py [URL]"""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

TARGET = Path(__file__).parent.parent / "docs/screenshot.jpg"
GAP_PX = 12


def glance(page: Page) -> Image.Image:
    page.mouse.move(0, 0)
    expect(page.locator(".activity")).to_have_count(0)
    page.wait_for_timeout(3000)  # for the sharp picture of the zoomed part
    return Image.open(io.BytesIO(page.screenshot()))


def main(url: str = "http://127.0.0.1:7860") -> None:
    expect.set_options(timeout=300_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 880, "height": 700}, device_scale_factor=1.25)
        page.goto(url)
        page.get_by_role("button", name="An object").click()
        expect(page.locator("#object-options")).to_be_visible()
        page.mouse.move(640, 290)
        page.mouse.wheel(0, -250)
        page.mouse.wheel(0, -150)
        marked = glance(page)
        page.click("#remove")
        expect(page.locator("#hint")).to_contain_text("Done")
        removed = glance(page)
    both = Image.new("RGB", (2 * marked.width + GAP_PX, marked.height), "#b9b1a6")
    both.paste(marked)
    both.paste(removed, (marked.width + GAP_PX, 0))
    both.save(TARGET, quality=86)


if __name__ == "__main__":
    main(*sys.argv[1:])
