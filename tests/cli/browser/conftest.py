import os
import shutil

import pytest
from browsing import QUIET, Device
from serving import Server


@pytest.fixture
def serve(tmp_path):
    started = []

    def serve(*arguments):
        port = [] if {"--resume", "--port"} & set(arguments) else ["--port", 0]
        started.append(Server(*arguments, *port, errors=tmp_path / f"errors{len(started)}.txt"))
        return started[-1]

    yield serve
    for server in started:
        server.kill()
        assert "Traceback" not in server.errors.read_text("utf-8")


@pytest.fixture
def device(chromium):
    opened = []

    def device(*arguments, **options):
        opened.append(Device(chromium, *arguments, **options))
        return opened[-1]

    yield device
    for each in opened:
        each.close()
    assert [error for each in opened for error in each.errors] == []


@pytest.fixture(scope="module")
def chromium():
    # The headless shell draws pages with the same engine, and is twice as quick since it has no browser window.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    if not (path := os.environ.get("GDL_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("GDL_NEEDS_CHROMIUM") else pytest.skip)(
            "no Chromium: install it, or set GDL_CHROMIUM to its path, to test the pages in a browser"
        )
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)
