import gc
import importlib.util
import io
import os
import signal
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from gdl.cli.main import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    """Gives the whole run a scratch cache and data folder, which its workers and every process they start inherit."""
    if hasattr(config, "workerinput"):
        return
    scratch = tempfile.TemporaryDirectory(prefix="gdl-tests-", ignore_cleanup_errors=True)
    config.add_cleanup(scratch.cleanup)
    os.environ["GDL_HOME"] = os.path.join(scratch.name, "home")
    os.environ["XDG_CACHE_HOME"] = os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = os.path.join(scratch.name, "cache")


def pytest_collection_finish():
    """Spares the garbage collector from looking through every module and test, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_runtest_setup(item):
    """Without llvmlite, skips a test that is marked `native`, or whose parameters ask for the native engine."""
    given = item.callspec.params if hasattr(item, "callspec") else {}
    is_asked = given.get("native") is True or any(each == "native" for each in given.values() if isinstance(each, str))
    if (is_asked or item.get_closest_marker("native")) and not importlib.util.find_spec("llvmlite"):
        pytest.skip("needs llvmlite")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Gives each test an empty data folder, so that no test finds another's saved games."""
    monkeypatch.setenv("GDL_HOME", str(tmp_path / "gdl-home"))


@pytest.fixture
def write(tmp_path):
    def write(text, name="game.gdl"):
        (path := tmp_path / name).write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def run(monkeypatch, capsys):
    """Gives standard output, or for a call that must fail, standard error."""

    def run(*arguments, answers=(), status=0):
        monkeypatch.setattr(sys, "argv", ["gdl", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        with pytest.raises(SystemExit) as stop:
            main()
        output = capsys.readouterr()
        assert stop.value.code == status, output.err
        return output.err if status else output.out

    return run
