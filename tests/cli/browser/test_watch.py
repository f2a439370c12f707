"""`gdl serve --watch`: the table follows the rule file."""

import pytest
from browsing import PHONE, TELEVISION
from serving import Client

from gdl.interpreter.runtime import records

STICKS = """game "Sticks"
players 2
value sticks in 0 to 20 = 12
turn: must take
action take(number in 1 to 3):
  label "Take {number}"
  needs number <= sticks
  set sticks = sticks - number
win last when sticks is 0 and me is active
"""
NO_THREES = STICKS.replace("  needs", '  needs number < 3 else "that is greedy"\n  needs')


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """Games this small take longer to compile than to test."""
    monkeypatch.setenv("GDL_ENGINE", "reference")


def watch(client, words):
    return client.until(lambda screen: words in str(screen["watch"]))["watch"]


def moves_in(path):
    return [move.label for move in records.read(path).moves]


def test_a_save_replays_the_game_as_far_as_it_is_legal(serve, write, tmp_path):
    record = tmp_path / "evening.json"
    server = serve(write(STICKS), "--watch", "--humans", "Ann,Bo", "--save", record)
    ann, bo = server.sit(seat=0), server.sit(seat=1)
    for client, option in ((ann, 0), (bo, 2), (ann, 1)):
        client.play(option)
    stale = bo.choice["ticket"]

    write(STICKS.replace("= 12", "= 20").replace("Sticks", "More sticks"))
    assert watch(bo, "reloaded")["outcome"].endswith("Replayed the whole game so far, to turn 4.")
    assert bo.screen["title"].startswith("More sticks") and bo.move(0, stale)[0] == 409
    assert "= 20" in str(records.read(record).files.copies.sources.popitem()[1].text)

    write(STICKS.replace("sticks - number", "stcks - number"))
    [error] = watch(bo, "1 error")["errors"]
    assert "game.gdl:8:16: error: nothing is called `stcks`" in error[0]["text"] and "= stcks" in error[1]["text"]
    assert [line["is_excerpt"] for line in error[:4]] == [False, True, True, False]
    bo.play(0)  # by the last rules that worked
    assert bo.screen["title"].startswith("More sticks")

    write(NO_THREES)
    told = 'as far as turn 2 of 5. It stopped at your choice "Take 3", which is no longer allowed: that is greedy.'
    assert watch(bo, "stopped")["outcome"].endswith(told) and bo.screen["watch"]["errors"] == []
    assert watch(ann, "stopped")["outcome"].endswith("at a choice of Bo's, which is no longer allowed.")
    assert moves_in(record) == ["Take 1", "Take 3", "Take 2", "Take 1"]
    assert moves_in(tmp_path / "evening-2.json") == ["Take 1"]

    # Nobody has played on, so the rest comes back, even with other labels.
    write(STICKS.replace("Take {", "Grab {"))
    watch(bo, "whole game so far, to turn 5")
    assert moves_in(tmp_path / "evening-3.json") == ["Grab 1", "Grab 3", "Grab 2", "Grab 1"]

    write(STICKS.replace("0 to 20", "9 to 20"))
    assert "game.gdl:8:" in watch(bo, "1 error")["errors"][0][0]["text"]  # met only in the replay

    write(STICKS.replace("players 2", "players 3"))
    watch(ann, "not for 2 players, so this is a new game")
    assert ann.screen["you"] == "Ann" and ann.choice

    write(STICKS)
    watch(ann, "whole game so far, to turn 5")
    assert len(ann.screen["names"]) == 2 and moves_in(tmp_path / "evening-5.json") == moves_in(record)

    write(STICKS.replace("= 12", "= 4"))
    assert watch(ann, "sooner")["outcome"] == "The rules are reloaded. They end the game sooner, in turn 2 of 5."
    assert ann.screen["status"] == "Winner: Bo"
    write(STICKS)
    watch(ann, "whole game so far, to turn 5")


def test_the_draws_of_a_setup_are_not_counted(serve, write):
    ann = serve(write('variant "Ours" of switch_house\n'), "--watch", "--humans", "3").sit(seat=0)
    write('variant "Mine" of switch_house\n')
    assert watch(ann, "reloaded")["outcome"] == "The rules are reloaded."


def test_it_follows_a_base_and_a_file_that_was_missing_and_keeps_the_rolls(serve, write):
    rolling = STICKS.replace("turn: must take", "die dice = 1 to 6\nturn:\n  roll dice\n  must take")
    write(rolling, "base.gdl")
    variant = 'variant "Ours" of "base.gdl"\n'
    ann = serve(write(variant), "--watch", "--humans", "Ann,Bo").sit(seat=0)
    ann.play()
    write(variant + 'use "extra.gdl"\n')
    watch(ann, "there is no file `extra.gdl`")
    write("figure left_over = sticks\n", "extra.gdl")
    watch(ann, "whole game so far, to turn 2")
    write(rolling.replace("1 to 6", "7 to 9"), "base.gdl")
    watch(ann, "Replayed as far as turn 1 of 2. It stopped at a roll or a draw that cannot come out that way now.")


def test_the_lobby_follows_too_and_only_with_the_flag(serve, write):
    assert "watch" not in Client(serve(write(STICKS))).screen
    screen = Client(serve(write(STICKS), "--watch"))
    write(STICKS.replace("Sticks", "Twigs"))
    assert screen.until(lambda page: page["title"].startswith("Twigs"))["lobby"]


@pytest.mark.slow
def test_the_page_shows_errors_as_text_and_what_gdl_test_finds(serve, write, device):
    server = serve(write(STICKS), "--watch", "--humans", "2")
    page = device(server, viewport=TELEVISION).page
    patience = 400_000  # ms; `gdl test` runs at a low priority, so it crawls while other tests keep every core busy
    page.locator("#watch-verdict", has_text="Passed").wait_for(timeout=patience)
    panel, table = (page.locator(each).bounding_box() for each in ("#watch", "#game"))
    assert panel["x"] >= table["x"] + table["width"] - 1

    write(STICKS + "<b>bold</b>\n")
    page.locator("#watch .error", has_text="10 | <b>bold</b>").wait_for()
    assert page.locator("#watch b").count() == 0 and page.locator("#game").is_visible()

    write(STICKS + "always plenty = sticks > 3\n")
    page.locator("#watch-findings", has_text="game.gdl:10: `plenty` does not hold").wait_for(timeout=patience)
    assert "Failed" in page.inner_text("#watch-verdict") and page.locator("#watch .error").count() == 0
    page.set_viewport_size(PHONE)
    assert page.locator("#watch").bounding_box()["height"] < PHONE["height"] / 3
