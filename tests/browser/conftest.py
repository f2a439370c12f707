import os
import shutil

import pytest
from serving import Server

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def serve():
    started = []

    def serve(*arguments):
        started.append(Server(*arguments, *["--port", 0] * ("--resume" not in arguments)))
        return started[-1]

    yield serve
    for server in started:
        if server.process.returncode is None:
            server.kill()


@pytest.fixture(scope="module")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := os.environ.get("GDL_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("GDL_NEEDS_CHROMIUM") else pytest.skip)(
            "no Chromium: install it, or set GDL_CHROMIUM to its path, to test the pages in a browser"
        )
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)
