"""A user's program, which uses every name and flag that is new since the second release. It is run in a copy of this folder."""

import json
import os
import subprocess
import sys
from pathlib import Path

from hypothesis import given, settings
from hypothesis.stateful import invariant, run_state_machine_as_test

from gdl.interpreter import Game
from gdl.interpreter.strategies import GameMachine, Playthrough, paired

GDL = str(Path(sys.executable).with_name("gdl"))
FEW = settings(max_examples=3, database=None, derandomize=True)
STICKS = """game "Sticks"
players 2
value sticks = 4
turn: must take
action take: set sticks = sticks - 1
end gone when sticks <= 0
always one_is_taken after take = sticks is earlier(sticks) - 1
"""
GREEDY = """variant "Greedy" of "sticks.gdl"
before take: if sticks is 1: cancel take "That one stays."
after take: set sticks = sticks - 1
change next player = if sticks is 2 then me else base
"""


def gdl(line, status=0):
    done = subprocess.run([GDL, *line.split()], input="", capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == status, f"{line}: {done.stderr}"
    return done.stdout


def use_the_verdicts():
    assert json.loads(gdl("test greedy.gdl --games 5 --json", status=1))["inherited"] == ["one_is_taken"]
    verdict = json.loads(gdl("test greedy.gdl --games 5 --json --accept --suggest"))
    assert (verdict["accepted"], verdict["inapplicable"]) == (["one_is_taken"], [])
    assert any("earlier(sticks) - 2" in line for line in verdict["suggestions"])


def use_sharing():
    gdl("share sticks.gdl --out site")
    assert "Sticks" in Path("site/index.html").read_text(encoding="utf-8")
    gdl("share sticks.gdl --out site --runtime site", status=2)  # which is not Pyodide


def use_the_strategies():
    class Sticks(GameMachine):
        game = Game.load("sticks.gdl")

        @invariant()
        def one_goes_with_each_move(self):
            assert self.state.view().look("sticks") == 5 - len(self.playthrough)

    @FEW
    @given(paired(Sticks.game, Game.load("greedy.gdl")))
    def greed_is_quicker(pair):
        usual, greedy = pair
        assert isinstance(greedy, Playthrough) and len(greedy.story) < len(usual.story)
        greedy.save("greedy.json")

    run_state_machine_as_test(Sticks, settings=FEW)
    greed_is_quicker()
    assert "Take" in gdl("replay greedy.json")


if __name__ == "__main__":
    os.environ.update(GDL_HOME=str(Path("home").resolve()), GDL_ENGINE="reference")
    Path("sticks.gdl").write_text(STICKS, encoding="utf-8")
    Path("greedy.gdl").write_text(GREEDY, encoding="utf-8")
    use_the_verdicts()
    use_sharing()
    use_the_strategies()
