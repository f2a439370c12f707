"""Installs gdl beside the lowest version of each dependency that pyproject.toml allows, and uses it.

The versions come from uv's resolver, so a new dependency is covered as soon as it is listed. What those depend on in
turn is left at its newest, as a user's pip would leave it.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
USES = [
    ("--help", "simulate"),
    ("list", "switch_house"),
    ("new ours.gdl", "Wrote"),
    ("check ours.gdl", "no faults found"),
    ("format ours.gdl --check", ""),
    ("explain pig", "Pig"),
    ("explain pig --source", "game"),
    ("play tic_tac_toe --humans 0 --bot random --seed 1 --save game.json", "Bot 1"),
    ("replay game.json", "Bot 1"),
    ("test tic_tac_toe --games 200 --seed 1", "passed"),
    ("simulate race_bump --games 200 --seed 1 --html report.html --csv games.csv", "Wins by turn order"),
    ("simulate kuhn_poker --games 4 --bots search,random --think 20 --jobs 2", "Wins by bot"),
    ("compare race_to_the_top race_bump --games 100 --seed 1", "race_bump"),
    ("solve kuhn_poker", "+0.125000"),
    ("print race_own_questions --out kit.html", "Wrote"),
]
# Between them, these reach what the commands above do not: the socket, messages, saving, plugins and strategies.
TESTS = [
    "tests/browser/test_server.py",
    "tests/cli/test_main.py",
    "tests/editor/test_protocol.py",
    "tests/interpreter/test_atomic.py",
    "tests/language/test_mistakes.py",
    "tests/testing/test_plugin.py",
    "tests/testing/test_strategies.py",
]


def run(*command: str | Path, cwd: Path) -> str:
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{done.stdout}\nThis failed with the lowest versions: {' '.join(map(str, command))}")
    return done.stdout


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")


def install(folder: Path) -> Path:
    """Gives the folder of the new environment's programs."""
    tools = folder / "environment" / SCRIPTS
    venv.create(tools.parent, with_pip=True)
    run(tools / "python", "-m", "pip", "install", "--quiet", "uv", cwd=folder)
    os.environ.setdefault("UV_NATIVE_TLS", "1")  # a package cache may have a certificate that only the system trusts
    for key, value in re.findall(
        r"^(\S+)='(.*)'$", run(tools / "python", "-m", "pip", "config", "list", cwd=folder), re.M
    ):
        if key.endswith(".index-url"):  # uv does not read pip's settings
            os.environ.setdefault("UV_DEFAULT_INDEX", value)

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    for_users = [each for extra in extras.keys() - {"test", "lint"} for each in extras[extra]]
    wanted = [*project["dependencies"], *for_users]
    if unbounded := [each for each in wanted if not re.search(r"(>=|==|~=)", each.partition(";")[0])]:
        sys.exit(f"Give these a lowest version in pyproject.toml: {', '.join(unbounded)}")
    # The tests' own floors must not lift those that users get.
    taken = set(map(name_of, wanted))
    wanted += [each for each in extras["test"] if name_of(each) not in taken]

    # A copy is built, so that no build folder is left in the checkout, nor taken from it.
    source = folder / "source"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "node_modules")
    )
    uv = (tools / "uv", "pip", "install", "--quiet", "--python", tools / "python")
    run(*uv, "--resolution", "lowest-direct", "--only-binary", ":all:", *wanted, cwd=folder)
    run(*uv, "--no-deps", source, cwd=folder)
    installed = run(tools / "uv", "pip", "freeze", "--quiet", "--python", tools / "python", cwd=folder).splitlines()
    print("Trying", ", ".join(each for each in installed if name_of(each) in map(name_of, wanted)), flush=True)
    return tools


def try_commands(tools: Path, folder: Path) -> None:
    """A command that `USES` does not know is at least asked for its help, which builds all its flags."""
    names = "from gdl.cli.main import COMMANDS; print(*(name for group in COMMANDS.values() for name in group))"
    unused = set(run(tools / "python", "-c", names, cwd=folder).split()) - {use.split()[0] for use, _ in USES}
    helps = [(f"{name} --help", "Usage") for name in sorted(unused)]
    for arguments, expected in [*helps, *USES]:
        printed = run(tools / "gdl", *arguments.split(), cwd=folder)
        if expected not in printed:
            sys.exit(f"{printed}\n`gdl {arguments}` did not print `{expected}` with the lowest versions.")


def try_serving(tools: Path, folder: Path) -> None:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    command = [str(tools / "gdl"), "serve", "switch_house", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            assert b"table.js" in opener.open(server.stdout.readline().split()[-1], timeout=60).read()
        finally:
            server.terminate()


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    os.environ.update(GDL_HOME=str(folder / "home"), XDG_CACHE_HOME=str(folder / "cache"), PYTHONIOENCODING="utf-8")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # uv compiles nothing, so every command would do it again
    tools = install(folder)
    try_commands(tools, folder)
    try_serving(tools, folder)
    print(run(tools / "pytest", "-q", "-x", *TESTS, cwd=folder / "source").splitlines()[-1])
    print("It works with the lowest versions allowed.")
