"""A user's program, for the names and flags that have come since the last release."""

import json
import subprocess
import sys


def gdl(*arguments):
    done = subprocess.run([sys.executable, "-P", "-m", "gdl.cli", *arguments], capture_output=True, text=True)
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
assert "--as-example" in gdl("replay", "--help")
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
