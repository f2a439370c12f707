"""A folder from `gdl share`, on a plain web host, in real Chromium and real Pyodide."""

import base64
import json
import os
import zlib

import pytest
from publishing import BIDS, PYODIDE, hosted, start_game

from gdl.cli.share import codemirror, third_party
from gdl.interpreter.runtime import records

pytestmark = pytest.mark.slow
TITLE = 'variant "<img src=x> No ones" of "game.gdl"\n'
ENDLESS = """variant "Endless" of "game.gdl"
die coin = 1, 2
replace turn:
  roll coin
  repeat 900 times:
    repeat 900 times:
      set my points = coin
"""


@pytest.fixture(autouse=True)
def pyodide(monkeypatch):
    if not PYODIDE.is_dir():
        (pytest.fail if os.environ.get("GDL_NEEDS_NODE") else pytest.skip)("run `make pyodide` first, with Node.js")
    monkeypatch.setenv("GDL_ENGINE", "reference")


def type_rule(page, text):
    page.click(".cm-content")
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)


def link_to(address, rule):
    picks = {"rule": rule, "variants": ["house_rule.gdl"], "settings": {}, "players": None}
    return f"{address}#rule={base64.urlsafe_b64encode(zlib.compress(json.dumps(picks).encode())).decode().rstrip('=')}"


@pytest.mark.in_ci
def test_a_game_is_played_changed_tested_and_passed_on(run, write, tmp_path, device):
    run("share", write(BIDS), "--out", tmp_path / "site" / "bids", "--runtime", PYODIDE, "--players", 2)
    with hosted(tmp_path / "site") as address:
        ann = device(None, address=f"{address}bids/", permissions=["clipboard-read", "clipboard-write"])
        page = ann.page
        assert page.inner_text("#title") == "Bids <i>" and "Objective" in page.inner_text("#about")
        start_game(page, "Ann")
        ann.choose("Offer 2")
        page.wait_for_selector("#news :text('Round 1 is over')", state="attached")
        story = page.text_content("#story")
        page.reload()
        assert ann.await_choice_or_end() and page.text_content("#story").startswith(story)
        with page.expect_download() as download:
            ann.press("Menu", "Download this game, with its secrets")
        assert [move.parts for move in records.read(download.value.path()).moves if move.seat == 0] == [("2",)]

        ann.press("Close", "House rules")
        assert "# change rounds = 3" in page.inner_text(".cm-content")
        type_rule(page, f"{TITLE}change round = 5\n")
        assert page.inner_text(".cm-lintRange-error") == "round" and page.inner_text(".keyword") == "variant"
        rule = f'{TITLE}before offer(number):\n  needs number > 1 else "no ones"\n'
        type_rule(page, f"{rule}always brief = played < 2\n")
        ann.press("Test")
        page.wait_for_selector("#house-verdict.failed", timeout=60_000)
        assert "`brief` does not hold" in page.inner_text("#house-report")
        type_rule(page, rule)
        ann.press("Copy link")
        page.wait_for_selector("#house-link :text('copied')")
        link = page.evaluate("navigator.clipboard.readText()")
        ann.press("Close")
        assert ann.offered().count() == 2

        bo = device(None, address=link)  # in a profile of its own
        start_game(bo.page, "Bo")
        assert bo.await_choice_or_end() and bo.offered().count() == 2
        assert "a variant: “<img src=x> No ones”" in bo.page.text_content("#origin")
        assert bo.page.locator("img").count() == 0


def test_the_runtime_can_come_from_another_site_and_a_strangers_rule_is_held_in_check(
    run, write, tmp_path, chromium, monkeypatch
):
    for path, text in codemirror.files().items():
        (file := tmp_path / "published" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8", newline="")
    (tmp_path / "published" / "pyodide").symlink_to(PYODIDE)
    with hosted(tmp_path / "published") as elsewhere, hosted(tmp_path / "site") as address, chromium.new_page() as page:
        monkeypatch.setattr(third_party, "PYODIDE_URL", f"{elsewhere}pyodide/")
        monkeypatch.setattr(codemirror, "PUBLISHED", elsewhere)
        run("share", write(BIDS), "--out", tmp_path / "site", "--players", 2)

        page.context.route("**/pyodide.mjs", lambda route: route.fulfill(response=route.fetch(), body="postMessage(1)"))
        page.goto(f"{address}#rule=cut-short")
        page.wait_for_selector("#stopped:visible")  # since the checksum differs
        page.context.unroute_all()
        page.click("#go-on")
        page.wait_for_selector("#origin:text('damaged')")

        deep = "".join(f"rule r{n} = r{n + 1} + played\n" for n in range(70))
        page.goto(link_to(address, f"{TITLE}{deep}rule r70 = 1\nchange score = r0\n"))
        page.wait_for_selector("#origin:text('a variant')")

        page.goto(link_to(address, ENDLESS))
        page.wait_for_selector("#origin:text('Endless')")
        start_game(page, "Ann")
        page.wait_for_selector("#stop:visible")
        with page.workers[-1].expect_event("close"):
            page.click("#stop")
        page.click("#afresh")
        page.wait_for_selector("#origin:text('not in play')")
        assert page.inner_text("#title") == "Bids <i>"
        page.click("#open-house")
        page.wait_for_selector(".cm-editor")
