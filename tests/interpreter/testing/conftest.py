import sys

import pytest

from gdl.cli.main import main


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `gdl` in this process. Gives its exit status, and all that it printed."""

    def command(*words):
        monkeypatch.setattr(sys, "argv", ["gdl", *map(str, words)])
        with pytest.raises(SystemExit) as leaving:
            main()
        return leaving.value.code or 0, "".join(capsys.readouterr())

    return command


@pytest.fixture
def tested(command, write, monkeypatch):
    """Runs `gdl test` on a text. For a small game, the reference interpreter is done sooner than the compiler."""

    def tested(text, *flags, games=40, engine="reference"):
        monkeypatch.setenv("GDL_ENGINE", engine)
        return command("test", write(text), "--seed", 1, "--games", games, *flags)

    return tested
