"""Finds the squares to light for an option."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable, Sequence

from gdl.interpreter import PlayError
from gdl.interpreter.bots.sampling import NoSample, sample
from gdl.interpreter.runtime import views
from gdl.interpreter.runtime.events import TESTER, data
from gdl.interpreter.runtime.state import Option, State
from gdl.model.types import NONE, Square

from ...table import changes
from ...table.changes import Mark, SquareKey


def named_squares(option: Option) -> list[SquareKey]:
    """Those in its label and its parts."""
    found = (
        (each.type.board, *divmod(each.code, each.type.board.topology.size))
        for each in data(option.nodes, 1 << option.seat)
        if isinstance(each.type, Square) and each.code != NONE
    )
    return list(dict.fromkeys(found))


def any_squares(options: Iterable[Option]) -> set[SquareKey]:
    return {key for option in options for key in named_squares(option)}


def lit_squares(state: State, options: Sequence[Option]) -> list[SquareKey]:
    """For one answer to a menu, which leaves these options: the squares that all of them have, or else that any has."""
    named = [named_squares(option) for option in options]
    if len(options) == 1:
        return named[0] or _landings(state, options[0])
    return [key for key in named[0] if all(key in each for each in named)] or list(any_squares(options))


def _landings(state: State, option: Option) -> list[SquareKey]:
    """Where something would arrive, as with "Go 7 forward". Nothing, if a secret could have a say in that."""
    seat, game = option.seat, state.game
    if state.branches:
        return []
    seen, whole = state.view(seat), views.view(state, seat, TESTER)
    secrets = ((each, copy) for each in game.model.components if not each.is_open for copy in range(each.copies))
    if any(seen.codes(*secret) != whole.codes(*secret) for secret in secrets):
        return []
    with contextlib.suppress(PlayError, NoSample):
        guess = sample(state, seat, random.Random(0), trial=0)  # never the true state, whose `let` names may be secret
        if option in guess.options(seat):
            marks = changes.between(seen, guess.apply(option).view(seat)).squares
            return [key for key, mark in marks.items() if mark is Mark.ARRIVED]
    return []
