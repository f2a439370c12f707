"""A room with a host of its own: no server, no thread and no disk, as inside a web page."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hosting import InlineExecutor, MemoryStore


def forbid_servers_and_threads():
    import threading

    def refuse(_):
        raise RuntimeError("can't start new thread")

    threading.Thread.start = refuse
    sys.modules.update(dict.fromkeys(["starlette", "uvicorn", "websockets", "llvmlite"]))
    with pytest.raises(ImportError):
        import starlette  # noqa: F401
    with pytest.raises(RuntimeError):
        threading.Timer(0, print).start()


def play_an_evening(game, bot):
    """Ann joins, asks for advice, takes a move back and plays to the end. Then she opens the lobby again."""
    from gdl.cli.browser.bots import BotRunner
    from gdl.cli.browser.handlers import handle
    from gdl.cli.browser.lobby import Lobby
    from gdl.cli.browser.pages import Feed, Pages
    from gdl.cli.browser.protocol import Refused
    from gdl.cli.browser.room import Room
    from gdl.cli.browser.seats import SeatTokens
    from gdl.cli.table.seating import Setup
    from gdl.interpreter.runtime.restoring import restore

    store, executor, page = MemoryStore(), InlineExecutor(), {}
    room = Room(Lobby(Setup.of(game, bot, seed=1)), SeatTokens(), 0.8, store, executor)

    def post(route, **body):
        answers = []
        handle(room, route, body, lambda answer: answers.append(answer()))
        executor.run_timers()
        return json.loads(json.dumps(*answers))

    def look():
        page.update(json.loads(json.dumps(feed.next_message())))
        return page

    def move():
        post("/move", token=token, ticket=look()["choice"]["ticket"], option=0)

    token = post("/sit", name="Ann")["token"]
    assert store.lobby == ["Ann"]
    pages = Pages(room)
    with BotRunner(room), Feed(pages, {"token": token}, lambda: None) as feed:
        post("/start", token=token)
        if room.table.match.question:
            move()
        options = [each["label"] for each in look()["choice"]["options"]]
        assert post("/hint", token=token)["label"] in options
        [reason] = post("/why", token=token, words="decline")["reasons"]
        assert reason["kind"] == ("offered" if "Decline" in options else "forbidden")
        move()
        assert post("/example", token=token)["example"].startswith("example")
        post("/undo", token=token)
        assert [each["label"] for each in look()["choice"]["options"]] == options
        with pytest.raises(Refused, match="earlier choice"):
            post("/move", token=token, ticket="stale", option=0)
        while not look()["over"]:
            move()
        assert page["trouble"] == ""
        assert restore(store.records[0].saved).state.is_over
        assert list(store.seats.values()) == [(0,)]
        post("/lobby", token=token)
        assert look()["lobby"]
        print(page["last_result"])


@pytest.mark.parametrize(
    ("game", "bot"), [("switch_house", "random"), ("race_to_the_top", "random"), ("tic_tac_toe", "normal")]
)
def test_a_whole_game_needs_no_server_thread_or_saved_file(game, bot, tmp_path):
    command, env = (
        [sys.executable, "-P", __file__, game, bot],
        os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
    )
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=env)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Winner: ")
    assert list(Path(os.environ["GDL_HOME"]).rglob("*.json")) == []


if __name__ == "__main__":
    forbid_servers_and_threads()
    play_an_evening(*sys.argv[1:])
