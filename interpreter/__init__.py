"""Runs rule files. The names here are the public interface; `docs/python.md` describes them."""

from gdl.diagnostics import GdlError, RulesError, UsageError

from .bots.registry import Bot
from .game import Game
from .runtime.faults import PlayError
from .runtime.history import Moment
from .runtime.state import Option, Outcome, Result, State
from .runtime.views import HIDDEN, Piece, View

__all__ = [
    "HIDDEN",
    "Bot",
    "Game",
    "GdlError",
    "Moment",
    "Option",
    "Outcome",
    "Piece",
    "PlayError",
    "Result",
    "RulesError",
    "State",
    "UsageError",
    "View",
]
