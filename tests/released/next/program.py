"""A user's program, for the names and flags that have come since the last release."""

import json
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from gdl.interpreter import Game
from gdl.interpreter.environments import Agent, Batch, Step, open_spiel_game, pettingzoo_env


def gdl(*arguments, cwd=None):
    done = subprocess.run([sys.executable, "-P", "-m", "gdl.cli", *arguments], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


assert "in brief" in gdl("explain", "pig", "--summary") and "The option reads" in gdl("explain", "pig", "--exact")
assert "main:" in gdl("explain", "tic_tac_toe", "--core")
assert "--check" in gdl("format", "--help") and "--watch" in gdl("serve", "--help") and gdl("lsp", "--help")
assert "--public-url" in gdl("serve", "--help")
assert {"value", "interval"} <= set(*json.loads(gdl("simulate", "pig", "--games", "4", "--json"))["stops"].values())
assert json.loads(gdl("compare", "pig", "--vary", "goal=5,6", "--games", "4", "--json"))["notes"] == []
assert "Winner: " in gdl("play", "pig", "--humans", "0", "--bot", "random", "--seed", "1", "--plain")
assert "passed" in gdl("test", "tic_tac_toe", "--games", "200", "--seed", "1", "--shorten", "5")
verdict = json.loads(gdl("test", "tic_tac_toe", "--games", "200", "--seed", "1", "--strict", "--json"))
assert (verdict["passed"], verdict["warnings"], verdict["failures"], verdict["positions"]) == (True, [], [], 5478)
assert "Best of three" in gdl("explain", "pig", "--with", "best_of_three", "--with", "partners")
assert "lines" in json.loads(gdl("profile", "tic_tac_toe", "--seconds", "0.1", "--json"))
assert "--mutate" in gdl("test", "--help")
assert gdl("lsp", "--stdio", "--help")
assert "--as-example" in gdl("replay", "--help")


class First(Agent):
    def act(self, observation, mask):
        return mask.argmax()


noughts = pickle.loads(pickle.dumps(Game.load("tic_tac_toe")))
start, sheet = noughts.start(), noughts.planes["sheet"]
corner = First().choose(start.view(0), start.options(0), lambda: start)
assert (corner.number, corner.numbers, corner.parts_by_name) == (0, (0,), {"square": "a1"})
assert start.mask(0, chosen=()).sum() == noughts.option_count and "a1" in noughts.option_name(0)
assert sheet.of(start.view(0).array(chosen=())).shape == sheet.shape == (len(sheet.values), 3, 3)
assert (sheet.name, sheet.start, sheet.size, sheet.axes[0], sheet.low, sheet.high) == ("sheet", 4, 18, "value", 0, 1)
batch = Batch(noughts, size=2, seed=1, reward="win")
assert isinstance(batch.reset(seed=2), Step) and (batch.game, batch.size, batch.reward) == (noughts, 2, "win")
step = batch.step([0, 1])
assert (step.seats.tolist(), step.observations.shape, step.masks.sum()) == ([1, 1], (2, 22), 16)
assert not (step.rewards.any() or step.terminated.any() or step.truncated.any()) and batch.is_native in (True, False)
assert pettingzoo_env(noughts, reward="share", render_mode="ansi").possible_agents == ["player_0", "player_1"]
assert open_spiel_game(noughts, reward="share", zero_sum=True).num_distinct_actions() == 9

seated = gdl("simulate", "tic_tac_toe", "--bots", "sensible,search:20", "--games", "2", "--jobs", "1", "--json")
assert len(json.loads(seated)["wins_by_bot"]) == 2
assert "Bot 1" in gdl("play", "tic_tac_toe", "--humans", "0", "--bot", "easy", "--seed", "1", "--plain")

HISTORIAN = """
from gdl.interpreter import Bot, Moment

class Historian(Bot):
    def choose(self, view, options, sample):
        first, now = view.history[0], view.history[-1]
        assert isinstance(now, Moment) and now.view == view == sample().view(view.seat)
        assert (first.chose, first.said) == (None, ())
        assert view.seat == 0 or now.said == ("Player 1 checks.",)
        return options[0]
"""
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "historian.py").write_text(HISTORIAN)
    gdl("simulate", "kuhn_poker", "--bots", "historian:Historian", "--games", "2", "--jobs", "1", cwd=folder)

assert "scores_by_bot" in json.loads(gdl("simulate", "pig", "--games", "4", "--json"))
assert len(json.loads(gdl("compare", "pig", "--vary", "goal=5,6", "--games", "4", "--json"))["summary"]) == 1
played = json.loads(gdl("playtest", "pig", "--set", "goal=5", "--games", "8", "--think", "2", "--jobs", "1", "--json"))
assert {"turns", "wins", "skill", "findings", "answers", "actions", "nudges", "things", "lead", "random"} <= set(played)
assert all(flag in gdl("playtest", "--help") for flag in ("--seconds", "--html", "--cluster"))
wanted = [
    "--vary",
    "goal=5..6",
    "--want",
    "turns=4",
    "--trials",
    "2",
    "--games",
    "4",
    "--bots",
    "random",
    "--jobs",
    "1",
]
assert json.loads(gdl("tune", "pig", *wanted, "--json"))["best"]["settings"]["goal"] in ("5", "6")
