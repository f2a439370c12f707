"""Installs gdl beside the lowest version of each dependency that pyproject.toml allows, and uses it.

The versions come from uv's resolver, so a new dependency is covered as soon as it is listed. What those depend on in
turn is left at its newest, as a user's pip would leave it.
"""

import os
import re
import shutil
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

from uses import run, try_commands

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
# Between them, these reach what the commands do not: the socket, messages, saving, plugins and strategies.
TESTS = [
    "tests/cli/browser/test_server.py",
    "tests/cli/commands/test_main.py",
    "tests/cli/editor/test_protocol.py",
    "tests/language/test_atomic.py",
    "tests/language/test_mistakes.py",
    "tests/interpreter/testing/test_plugin.py",
    "tests/interpreter/testing/test_strategies.py",
]
CHOSEN = "not in_a_few_turns"  # the oldest Hypothesis takes minutes over these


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


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    os.environ.update(GDL_HOME=str(folder / "home"), XDG_CACHE_HOME=str(folder / "cache"), PYTHONIOENCODING="utf-8")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # uv compiles nothing, so every command would do it again
    os.environ["PYTHONSAFEPATH"] = "1"  # or the copy's `gdl` folder would hide the installed package from subprocesses
    tools = install(folder)
    try_commands(tools, folder / "work")
    print(run(tools / "pytest", "-q", "-x", "-k", CHOSEN, *TESTS, cwd=folder / "source").splitlines()[-1])
    print("It works with the lowest versions allowed.")
