"""Opens and filters reports of 200 and 2,000 plants in headless Chromium.

Usage: python -m benchmarks.page_speed
"""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from calibrate.render.html import html
from tests.made import report

PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def timed(page, action) -> float:
    started = time.monotonic()
    action()
    page.evaluate(PAINTED)
    return time.monotonic() - started


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
    times = {}
    for plants in (8, 200, 2000):  # The first only warms the browser.
        path = Path(folder, f"{plants}.html")
        path.write_text(
            html(report([[n % 3 > 0 for n in range(8)]] * (plants // 8), lambda _, n: f"kind-{n}"))
        )
        opening = timed(page, lambda path=path: page.goto(path.as_uri()))
        choices = ("missed", "caught", "")
        times[plants] = (
            opening,
            max(timed(page, lambda c=c: page.select_option("[name=status]", c)) for c in choices),
        )
    for name, small, large in zip(("open", "slowest filter"), times[200], times[2000], strict=True):
        print(f"{name}: {small:.2f} s for 200 plants, {large:.2f} s for 2,000, {large / small:.1f} times")
