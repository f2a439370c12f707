"""Turns command-line arguments into settings, games and seeds."""

from __future__ import annotations

import enum
import secrets

from gdl.diagnostics import UsageError
from gdl.interpreter.runtime.compiled import CompiledGame, Files

from .status import mention_warnings


class Policy(enum.StrEnum):
    """How everyone plays in a game that is being solved."""

    RANDOM = "random"
    BEST = "best"


def parse_settings(written: list[str] | None) -> dict[str, str]:
    """Reads the NAME=VALUE of each `--set`."""
    settings: dict[str, str] = {}
    for each in written or ():
        name, equals, value = (part.strip() for part in each.partition("="))
        if not (name and equals):
            raise UsageError(f"--set takes NAME=VALUE, not `{each}`.")
        if name in settings and settings[name] != value:
            raise UsageError(f"`{name}` is set twice. For several values, write {name}={settings[name]},{value}.")
        settings[name] = value
    return settings


def load_game(file: str, players: int | None, settings: list[str] | None, variants: list[str] | None) -> CompiledGame:
    files = Files.open(file, variants or ())
    game = CompiledGame(files, files.model(players, parse_settings(settings)))
    mention_warnings(game.warnings)
    return game


def secret_seed(given: int | None = None) -> int:
    """Returns the seed that was given, or a new one too long to guess: it decides a game's hidden cards."""
    return secrets.randbelow(10**18) if given is None else given


def short_seed(given: int | None) -> int:
    """Returns the seed that was given, or a new one short enough to retype from a report."""
    return secrets.randbelow(10**6) if given is None else given
