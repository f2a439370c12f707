"""Runs every command of an installed gdl once."""

import re
import subprocess
import sys
import urllib.request
from pathlib import Path

# What to run, and something that it prints. The later ones use files that the earlier ones write.
USES = [
    ("--version", "gdl "),
    ("--help", "simulate"),
    ("list", "switch_house"),
    ("new ours.gdl", "Wrote"),
    ("check ours.gdl", "no faults found"),
    ("format ours.gdl --check", ""),
    ("explain pig", "Pig"),
    ("explain pig --source", "game"),
    ("play switch_house --humans 0 --bot easy --seed 1 --save game.json", "Winner: "),
    ("replay game.json", "Winner: "),
    ("test tic_tac_toe --games 200 --seed 1", "passed"),
    ("simulate race_bump --games 200 --seed 1 --html report.html --csv games.csv", "Wins by turn order"),
    ("simulate kuhn_poker --games 4 --bots search,random --think 20 --jobs 2", "Wins by bot"),
    ("compare race_to_the_top race_bump --games 100 --seed 1", "race_bump"),
    ("playtest pig --set goal=10 --games 40 --think 5 --seed 1 --html playtest.html", "How long is it?"),
    ("tune pig --vary goal=10..11 --want turns=3 --games 20 --bots random --seed 1", "change goal"),
    ("profile tic_tac_toe --seconds 0.5", "of the time goes to line"),
    ("solve kuhn_poker", "+0.125000"),
    ("print race_own_questions --out kit.html", "Wrote"),
    ("share tic_tac_toe --out site", "Wrote"),
    ("lsp --help", "Usage"),  # it needs an extra, and a client
]


def run(*command: str | Path, cwd: Path) -> str:
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{done.stdout}\nThis failed: {' '.join(map(str, command))}")
    return done.stdout


def try_commands(tools: Path, folder: Path) -> None:
    """`tools` has the environment's programs. `folder` is made, and written in."""
    folder.mkdir()
    names = "from gdl.cli.main import COMMANDS; print(*(name for group in COMMANDS.values() for name in group))"
    commands = set(run(tools / "python", "-c", names, cwd=folder).split())
    if untried := commands - {"serve", *(use.split()[0] for use, _ in USES)}:
        sys.exit(f"Add these to USES: {', '.join(sorted(untried))}")
    for arguments, expected in USES:
        printed = run(tools / "gdl", *arguments.split(), cwd=folder)
        if expected not in printed:
            sys.exit(f"{printed}\n`gdl {arguments}` did not print `{expected}`.")
    try_serving(tools, folder)


def try_serving(tools: Path, folder: Path) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    command = [str(tools / "gdl"), "serve", "switch_house", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().split()[-1]
            page = opener.open(address, timeout=60).read().decode()
            for name in ["choosing.js", *re.findall(r'"/?(\w+\.(?:js|css|svg))"', page)]:
                assert opener.open(address + name, timeout=60).read(), name
        finally:
            server.terminate()
