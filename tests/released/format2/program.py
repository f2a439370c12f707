"""A user's program, written against the second release. It uses every name, command, flag and route that was new in it.

It is run in a copy of this folder, and is never edited.
"""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

from websockets.sync.client import connect

from gdl.interpreter import Bot, Game, Moment
from gdl.interpreter.environments import Agent, Batch, Step, open_spiel_game, pettingzoo_env

GDL = str(Path(sys.executable).with_name("gdl"))
TABLE = "pig --players 2 --set goal=5 --with rules/own/lucky_pig.gdl --seed 1"
STICKS = """game "Sticks"
players 2
value sticks = 3
turn: must take
action take:
  set sticks = sticks - 1
win last when sticks is 0 and me is active
"""


class First(Agent):
    def act(self, observation, mask):
        return mask.argmax()


class Historian(Bot):
    def choose(self, view, options, sample):
        first, now = view.history[0], view.history[-1]
        assert isinstance(now, Moment) and now.view == view == sample().view(view.seat)
        assert (first.chose, first.said) == (None, ())
        assert view.seat == 0 or len(now.said) == 1
        return options[0]


def gdl(line, status=0, typed=""):
    done = subprocess.run([GDL, *line.split()], input=typed, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == status, f"{line}: {done.stderr}"
    return done.stdout


def framed(**message):
    text = json.dumps({"jsonrpc": "2.0", **message})
    return f"Content-Length: {len(text)}\r\n\r\n{text}"


def use_the_numbers_and_arrays():
    game = pickle.loads(pickle.dumps(Game.load("rules/classics/tic_tac_toe.gdl")))
    start, sheet = pickle.loads(pickle.dumps(game.start())), game.planes["sheet"]
    corner = First().choose(start.view(0), start.options(0), lambda: start)
    assert (corner.number, corner.numbers, corner.parts_by_name) == (0, (0,), {"square": "a1"})
    assert start.mask(0, chosen=()).sum() == game.option_count and "a1" in game.option_name(0)
    assert sheet.of(start.view(0).array(chosen=())).shape == sheet.shape == (len(sheet.values), 3, 3)
    assert (sheet.name, sheet.start, sheet.size, sheet.axes[0]) == ("sheet", 4, 18, "value")
    assert (sheet.low, sheet.high) == (0, 1)


def use_the_environments():
    game = Game.load("rules/classics/tic_tac_toe.gdl")
    batch = Batch(game, size=2, seed=1, reward="win")
    assert isinstance(batch.reset(seed=2), Step) and (batch.game, batch.size, batch.reward) == (game, 2, "win")
    step = batch.step([0, 1])
    assert (step.seats.tolist(), step.observations.shape, step.masks.sum()) == ([1, 1], (2, 22), 16)
    assert not (step.rewards.any() or step.terminated.any() or step.truncated.any())
    assert isinstance(batch.is_native, bool)
    assert pettingzoo_env(game, reward="share", render_mode="ansi").possible_agents == ["player_0", "player_1"]
    assert open_spiel_game(game, reward="share", zero_sum=True).num_distinct_actions() == 9


def use_the_commands():
    assert len({gdl(f"explain pig {flag}") for flag in ("", "--summary", "--exact", "--core")}) == 4
    assert "Best of three" in gdl("explain pig --players 4 --with best_of_three --with partners")
    for level in ("easy", "normal", "hard"):
        assert "Winner: " in gdl(f"play {TABLE} --humans 0 --bot {level} --plain --save {level}.json")
    assert gdl("replay easy.json --as-example").startswith("example ")
    Path("sticks.gdl").write_text(STICKS.replace(" = ", "="))
    gdl("format sticks.gdl --check", status=1)
    gdl("format sticks.gdl")
    gdl("format sticks.gdl --check")
    session = framed(id=1, method="initialize", params={"capabilities": {}})
    session += framed(id=2, method="shutdown") + framed(method="exit")
    for line in ("lsp", "lsp --stdio"):
        assert "hoverProvider" in gdl(line, typed=session)


def use_the_tests():
    verdict = json.loads(gdl("test rules/classics/tic_tac_toe.gdl --games 200 --seed 1 --strict --shorten 5 --json"))
    assert {"file", "seed", "games", "inherited"} <= set(verdict)
    assert (verdict["passed"], verdict["warnings"], verdict["failures"], verdict["positions"]) == (True, [], [], 5478)
    mutated = json.loads(gdl("test sticks.gdl --games 20 --seed 1 --mutate --json"))
    assert mutated["mutants"] == mutated["caught"] + len(mutated["survivors"]) and "unshown" in mutated
    assert {"file", "line", "column", "change", "game", "example"} <= set(mutated["survivors"][0])
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--gdl", "--gdl-games=20", "--gdl-shorten=1", "sticks.gdl"], check=True
    )


def use_the_figures():
    found = json.loads(gdl(f"simulate {TABLE} --bots sensible,search:20 --games 2 --jobs 1 --json"))
    assert len(found["wins_by_bot"]) == len(found["scores_by_bot"]) == 2
    assert {"value", "interval"} <= set(*found["stops"].values())
    gdl("simulate rules/classics/kuhn_poker.gdl --bots program:Historian --games 2 --jobs 1")
    compared = json.loads(gdl("compare pig --vary goal=5,6 --games 4 --json"))
    assert (compared["notes"], len(compared["summary"])) == ([], 1)
    assert {"file", "line", "share"} <= set(json.loads(gdl(f"profile {TABLE} --seconds 0.5 --json"))["lines"][0])

    played = json.loads(gdl(f"playtest {TABLE} --games 8 --seconds 600 --think 2 --jobs 1 --json --html report.html"))
    assert {"turns", "wins", "random", "answers", "findings", "actions", "nudges", "things", "lead"} <= set(played)
    assert {"matters", "ladder"} <= set(played["skill"]) and {"looked_at", "results_are"} <= set(played)
    wanted = "--vary goal=5..6 --want turns=4 --trials 2 --games 4 --bots random --think 2 --seed 1"
    tuned = json.loads(gdl(f"tune pig --players 2 --with rules/own/lucky_pig.gdl {wanted} --jobs 1 --json"))
    assert tuned["best"]["settings"]["goal"] in ("5", "6") and {"variant", "wants", "trials"} <= set(tuned)
    assert {"figures", "met", "confirmed"} <= set(tuned["best"])
    for line in ("playtest pig", f"tune pig {wanted}"):
        gdl(f"{line} --cluster unused --jobs 1", status=2)  # the two do not go together


class Served:
    def __init__(self, port):
        self.port, self._direct = port, urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def post(self, route, status=200, **body):
        address, headers = f"http://127.0.0.1:{self.port}{route}", {"Content-Type": "application/json"}
        try:
            answer = self._direct.open(urllib.request.Request(address, json.dumps(body).encode(), headers), timeout=60)
        except urllib.error.HTTPError as refusal:
            answer = refusal
        content = json.load(answer)
        assert answer.status == status and (status == 200 or content["reason"]), (route, answer.status, content)
        return content

    def entry(self, token, name):
        """Waits until the seat's page has it."""
        with connect(f"ws://127.0.0.1:{self.port}/screen", max_size=None, proxy=None, open_timeout=60) as socket:
            socket.send(json.dumps({"token": token}))
            while not (found := json.loads(socket.recv(timeout=60)).get(name)):
                pass
            return found


@contextlib.contextmanager
def serving(line):
    with subprocess.Popen([GDL, "serve", "--pace", "0", *line.split()], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline()
        finally:
            server.terminate()


def table_at(first_line):
    return Served(first_line.split("/")[2].split(":")[1])


def use_the_lobby():
    with serving("switch_house --port 0") as first_line:
        table = table_at(first_line)
        token = table.post("/sit", name="Ann")["token"]
        table.post("/sit", name="Bo")
        table.post("/remove", name="Bo")
        table.post("/variant", variant=0, on=True)
        table.post("/setting", name="goal", value="rows")
        table.post("/players", players=4)
        table.post("/level", level="easy")
        table.post("/start", token=token)
        assert table.entry(token, "choice")["ticket"]


def use_the_table():
    with serving("rules/classics/tic_tac_toe.gdl --port 0 --humans Ann,Bo --watch") as first_line:
        table = table_at(first_line)
        ann, bo = (table.post("/sit", seat=seat)["token"] for seat in (0, 1))
        assert {"option", "label"} <= set(table.post("/hint", token=ann))
        table.post("/move", token=ann, ticket=table.entry(ann, "choice")["ticket"], option=0)
        assert table.post("/why", token=bo, words="a1")["reasons"]
        assert "choose mark" in table.post("/example", token=bo)["example"]
        table.post("/move", token=bo, ticket=table.entry(bo, "choice")["ticket"], option=0)
        table.post("/undo", token=ann)
        table.post("/vote", token=bo, proposal=table.entry(bo, "proposal")["number"], agree=False)
        for route, more in (("/bot", {"on": True}), ("/free", {})):
            table.post(route, status=403, token="nobody's", seat=1, **more)
        for token in (ann, bo, ann, bo, ann):
            table.post("/move", token=token, ticket=table.entry(token, "choice")["ticket"], option=0)
        table.post("/lobby", token=ann)
    with serving("rules/recipes/riddles.gdl --port 0 --humans Ann,Bo") as first_line:
        table = table_at(first_line)
        ann = table.post("/sit", seat=0)["token"]
        choice = table.entry(ann, "choice")
        table.post("/move", token=ann, ticket=choice["ticket"], option=0, texts=["Why?" for _ in choice["blanks"]])
    with serving("pig --port 0 --public-url https://games.example.org/table/") as first_line:
        assert "://" in first_line


if __name__ == "__main__":
    os.environ["GDL_HOME"] = str(Path("home").resolve())
    use_the_numbers_and_arrays()
    use_the_environments()
    use_the_commands()
    use_the_tests()
    use_the_figures()
    use_the_lobby()
    use_the_table()
