"""Takes docs/screenshot.jpg from a running server: python scripts/take_screenshot.py [URL]"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

TARGET = Path(__file__).parent.parent / "docs/screenshot.jpg"


def main(url: str = "http://127.0.0.1:7860") -> None:
    expect.set_options(timeout=300_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 820}, device_scale_factor=1.5)
        page.goto(url)
        page.get_by_role("button", name="An object").click()
        expect(page.locator("#object-options")).to_be_visible()
        page.click("#remove")
        expect(page.locator("#hint")).to_contain_text("Done")
        # The slider runs through what was removed, so half of it is still there.
        page.click("#compare")
        page.mouse.move(1000, 420)
        page.mouse.wheel(0, -250)
        page.mouse.wheel(0, -100)
        page.keyboard.press("Escape")
        page.click("#compare")
        page.mouse.move(0, 0)
        page.wait_for_timeout(3000)
        page.screenshot(path=TARGET, quality=88)


if __name__ == "__main__":
    main(*sys.argv[1:])
