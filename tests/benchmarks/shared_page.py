"""Switch House! from `gdl share`, in Chromium: how soon it shows and can be played, and how soon a move is answered.

It needs `make pyodide`. Each round has a new profile on disk, and the web host is on loopback.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from gdl.cli.commands.share import share

sys.path.append(str(Path(__file__).parent.parent))
from browsing import PHONE, QUIET  # noqa: E402
from publishing import PYODIDE, hosted  # noqa: E402

ROUNDS, MOVES = 5, 6
CHOICE = "#dock:not([aria-disabled]) #options:not([inert]) button"
# Gives the seconds from a tap on a move until the table has been drawn again.
MOVE = """(button) => new Promise((done, fail) => {
    const began = performance.now();
    document.addEventListener("drawn", () => done((performance.now() - began) / 1000), { once: true });
    setTimeout(fail, 10000, "no answer");
    button.click();
})"""


def appears(page, selector):
    """Gives the seconds since the visit began. Playwright's own waiting looks only twice a second."""
    seen = page.wait_for_function("(selector) => document.querySelector(selector) && performance.now()", arg=selector)
    return seen.json_value() / 1000


def visit(chromium, address):
    """Yields each measure's name, its target and its seconds."""
    with tempfile.TemporaryDirectory() as profile:
        path = os.environ.get("GDL_CHROMIUM") or shutil.which("chromium-headless-shell") or shutil.which("chromium")
        with chromium.launch_persistent_context(profile, executable_path=path, args=QUIET, viewport=PHONE) as browser:
            page = browser.new_page()
            page.goto(address, wait_until="commit")
            yield "the title and the rules", "at once", appears(page, "#about p")
            page.fill("#name", "Ann")
            page.press("#name", "Enter")
            appears(page, "#start:not([hidden])")
            page.dispatch_event("#start", "click")
            yield "the first choice, on a first visit", "6 s", appears(page, CHOICE)
            for _ in range(MOVES):
                appears(page, CHOICE)
                time.sleep(0.6)  # as a person would think
                while not page.locator(f"{CHOICE}.move").count():
                    page.click(CHOICE)
                    time.sleep(0.6)
                yield "a move", "0.2 s", page.locator(f"{CHOICE}.move").first.evaluate(MOVE)
            appears(page, CHOICE)
        with chromium.launch_persistent_context(profile, executable_path=path, args=QUIET, viewport=PHONE) as browser:
            page = browser.new_page()
            page.goto(address, wait_until="commit")
            yield "the first choice, on a later visit", "3 s", appears(page, CHOICE)


def main():
    times = {}
    with tempfile.TemporaryDirectory() as site, hosted(site) as address, sync_playwright() as playwright:
        share("switch_house", Path(site), PYODIDE, players=3)
        for _ in range(ROUNDS):
            for name, target, seconds in visit(playwright.chromium, address):
                times.setdefault((name, target), []).append(seconds)
    for (name, target), each in times.items():
        print(f"{name}: median {statistics.median(each):.2f} s, {min(each):.2f} to {max(each):.2f} (target {target})")
    print(f"load average {os.getloadavg()[0]:.1f}")
