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
