"""A run of the tests leaves the developer's own cache and data folders alone."""

import os
import shutil
import subprocess
import sys

from support import ROOT

# Each of these loads a game, which fills the cache, and saves a file where games are saved.
INNER = '''
import multiprocessing, subprocess, sys
import pytest

USE = """
from gdl.interpreter.runtime.records import home
from gdl.interpreter import Game
Game.load("pig")
home().mkdir(parents=True, exist_ok=True)
(home() / "game.json").touch()
"""
exec(USE)

@pytest.fixture(scope="session")
def early():
    exec(USE)
    subprocess.run([sys.executable, "-P", "-c", USE], check=True)
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    child = multiprocessing.get_context(method).Process(target=exec, args=(USE,))
    child.start()
    child.join()
    assert child.exitcode == 0

def test_inner(early):
    exec(USE)
'''


def test_collection_fixtures_workers_and_their_processes_write_nothing_in_the_users_folders(tmp_path):
    (user := tmp_path / "user").mkdir()
    (tests := tmp_path / "tests").mkdir()
    shutil.copy(ROOT / "tests" / "conftest.py", tests)
    (tests / "test_inner.py").write_text(INNER)
    names = ("HOME", "GDL_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
    done = subprocess.run(
        [sys.executable, "-P", "-m", "pytest", "-q", "-n", "1"],
        cwd=tests,
        env=os.environ | dict.fromkeys(names, str(user)),
        capture_output=True,
        text=True,
    )
    assert "1 passed" in done.stdout, done.stdout + done.stderr
    assert list(user.rglob("*")) == []
