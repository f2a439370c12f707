"""A user's program, written against the first release. It uses every public name, command and flag.

It is run in a copy of this folder, and is never edited.
"""

import csv
import json
import os
import subprocess
import sys
import urllib.request
from fractions import Fraction
from pathlib import Path

from hypothesis import HealthCheck, given, settings

from gdl.interpreter import (
    HIDDEN,
    Bot,
    Game,
    GdlError,
    Option,
    Outcome,
    Piece,
    PlayError,
    Result,
    RulesError,
    State,
    UsageError,
    View,
)
from gdl.interpreter.strategies import games, playthroughs, states

GDL = str(Path(sys.executable).with_name("gdl"))
TABLE = "switch_house --players 4 --set goal=rows,corners --with switch_house_free_center"


class Plain(Bot):
    def choose(self, view, options, sample):
        assert sample().view(view.seat) == view
        return self.rng.choice(options)


def raised(kind, call):
    try:
        call()
    except kind as error:
        return isinstance(error, GdlError) and bool(str(error))
    return False


def use_the_classes():
    game = Game.load("switch_house", players=3, settings={"goal": ["rows"]}, variants=[], names=["A", "B", "C"])
    assert (game.title, game.players, game.names, game.settings) == (
        "Switch House!",
        3,
        ("A", "B", "C"),
        {"goal": "rows"},
    )
    state = Game.load(Path("rules/classics/kuhn_poker.gdl")).start()
    while state.is_chance:
        outcome, chance = state.outcomes()[0]
        assert isinstance(outcome, Outcome) and isinstance(chance, Fraction)
        state = state.apply(outcome)
    view, (_, bet) = state.view(0), state.options(0)
    assert isinstance(state, State) and isinstance(view, View) and isinstance(bet, Option)
    assert (str(bet), bet.seat, bet.action, state.to_move, state in {state}) == ("Bet 1", 0, "bet", (0,), True)
    assert (view.seat, view.active, view.to_move, view.is_over, view.prompt) == (0, 0, (0,), False, "")
    assert (view.options, view.scores, view.look("stake")) == (("Check", "Bet 1"), (0, 0), 1)
    (card,) = view.look("hand")
    assert isinstance(card, Piece) and (card.name, dict(card.traits)) == ("jack", {"rank": "jack"})
    assert view.look("hand", owner=1) == state.view().look("hand", 0) == [HIDDEN]
    state = state.apply(bet)
    state = state.apply(state.options(1)[0])
    assert state.is_over and isinstance(state.result, Result)
    assert (state.result.winners, state.result.scores) == ((1,), (-2, 2))
    Path("misspelt.gdl").write_text('variant "V" of pig\nchange gaol = 5\n')
    Path("faulty.gdl").write_text('variant "V" of pig\nsetup: set dice = 6 / (goal - goal)\n')
    assert raised(UsageError, lambda: state.apply(bet)) and issubclass(UsageError, ValueError)
    assert raised(RulesError, lambda: Game.load("misspelt.gdl"))
    assert raised(PlayError, Game.load("faulty.gdl").start) and issubclass(PlayError, RulesError)


@settings(database=None, derandomize=True, deadline=None, max_examples=3, suppress_health_check=list(HealthCheck))
@given(states(games("pig", players=2, settings={"goal": 5}, variants=())), playthroughs(Game.load("tic_tac_toe")))
def use_the_strategies(state, whole):
    assert isinstance(state, State) and whole[-1].is_over


def gdl(line, status=0):
    done = subprocess.run([GDL, *line.split()], input="", capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == status, f"{line}: {done.stderr}"
    return done.stdout


def serve(line):
    with subprocess.Popen([GDL, "serve", *line.split()], stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().split("/")[2].split(":")[1]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert direct.open(f"http://127.0.0.1:{port}/", timeout=60).status == 200
        finally:
            server.terminate()


def use_the_commands():
    assert gdl("--version").startswith("gdl ") and "simulate" in gdl("--help") and "race_bump" in gdl("list")
    gdl("new ours.gdl")
    gdl("new theirs.gdl --from pig")
    gdl(f"check {TABLE}")
    gdl("check ours.gdl misspelt.gdl", status=1)
    gdl("check no_such_game", status=2)
    assert "Free center" in gdl(f"explain {TABLE}") and "game " in gdl("explain pig --source")
    gdl(f"print {TABLE} --seed 1 --out kit.html")
    assert (
        gdl(f"play {TABLE} --humans 0 --bot random --seed 1 --save game.json").splitlines()[-1].startswith("Winner: ")
    )
    assert gdl("replay game.json").splitlines()[-1].startswith("Winner: ")
    gdl("play tic_tac_toe --humans Ann --bot program:Plain --save open.json")
    gdl("play --resume open.json --bot search")
    gdl("play --resume")
    serve(f"{TABLE} --humans Ann,Bo --port 0 --bot random --pace 0 --seed 1 --save served.json")
    serve("--resume served.json --reseat --port 0")
    gdl("serve no_such_game --lan", status=2)
    gdl(f"test {TABLE} --games 20 --seed 1 --save failure.json")
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--gdl", "--gdl-games=50", "--gdl-seed=1", "ours.gdl"], check=True
    )


def use_the_figures():
    flags = "--games 4 --seed 1 --jobs 1 --json --html report.html --csv games.csv"
    found = json.loads(gdl(f"simulate {TABLE} --bots search,program:Plain,random --think 5 {flags}"))
    assert (found["games"], found["unfinished"], found["failed"], found["draws"]) == (4, 0, 0, 0)
    assert [len(found[key]) for key in ("wins", "wins_by_bot", "scores")] == [4, 4, 4]
    assert {"mean", "sd", "histogram"} <= set(found["turns"]) and {"seconds", "intervals", "figures", "choices"} <= set(
        found
    )
    assert {"value", "interval"} <= set(found["endings"]["full_row"])
    with open("games.csv", encoding="utf-8", newline="") as file:
        assert {"game", "status", "turns", "first_seat", "winners", "ending", "bot_1", "score_1"} <= set(
            next(csv.reader(file))
        )
    compared = json.loads(gdl(f"compare switch_house_long {TABLE} --bots random --think 5 {flags}"))
    assert all({"name", "differences", "wins"} <= set(column) for column in compared["columns"])
    gdl("compare pig --vary goal=5,6 --games 4")
    for command in ("simulate pig", "compare pig theirs.gdl"):
        gdl(f"{command} --cluster unused --jobs 1", status=2)  # the two do not go together
    solved = json.loads(
        gdl("solve pig --players 2 --set goal=2 --with theirs.gdl --policy best --max-positions 999 --json")
    )
    assert abs(solved["wins"][0] - 6 / 7) < 1e-9 and solved["turns"]["mean"] > 1
    assert {"states", "draws", "scores", "never_ends", "openings"} <= set(solved)


if __name__ == "__main__":
    os.environ["GDL_HOME"] = str(Path("home").resolve())
    use_the_classes()
    use_the_strategies()
    use_the_commands()
    use_the_figures()
