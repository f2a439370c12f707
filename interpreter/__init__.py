"""Runs rule files. The names here are the public interface; `docs/python.md` describes them."""

from gdl.diagnostics import GdlError, RulesError, UsageError

from .faults import PlayError
from .game import Game
from .records import RecordError
from .state import Option, Outcome, Result, State
from .views import HIDDEN, Piece, View

__all__ = [
    "HIDDEN",
    "Game",
    "GdlError",
    "Option",
    "Outcome",
    "Piece",
    "PlayError",
    "RecordError",
    "Result",
    "RulesError",
    "State",
    "UsageError",
    "View",
]
