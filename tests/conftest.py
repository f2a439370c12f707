import importlib.util
import io
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from gdl.cli.main import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    """Without llvmlite, skips a test that is marked `native`, or whose parameters ask for the native engine."""
    given = item.callspec.params if hasattr(item, "callspec") else {}
    is_asked = given.get("native") is True or any(each == "native" for each in given.values() if isinstance(each, str))
    if (is_asked or item.get_closest_marker("native")) and not importlib.util.find_spec("llvmlite"):
        pytest.skip("needs llvmlite")


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test saves a game among the user's own."""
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
