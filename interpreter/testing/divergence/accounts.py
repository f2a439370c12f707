"""Puts a divergence into words, which can be sent between processes."""

from __future__ import annotations

from attrs import frozen

from ...engines.protocol import Policy
from ...engines.reference import PolicyPlayer
from ...engines.traces import play_answer
from ...runtime.events import TESTER, TurnBegins
from ...runtime.match import stream
from ..checked_run import PlayedMove, Run
from ..configurations import changed_settings
from .differences import Aspect
from .search import Divergence

_SEQUEL = 12  # moves


@frozen
class Account:
    players: int
    settings: dict[str, str]  # those that are not at their defaults
    turns: int
    story: tuple[str, ...]  # what is said under both sets of rules
    aspect: Aspect
    first: str  # what happens then under the first
    second: str
    sequel: tuple[str, ...]  # how that turn can go on under the first, if they have a move that the second lack


def account_of(divergence: Divergence) -> Account:
    run, game = divergence.run, divergence.pair.first
    assert (difference := run.difference)
    settings = changed_settings(game.model)
    sequel = _sequel(run, PlayedMove(run.turns, difference.move)) if difference.move is not None else ()
    return Account(
        game.players,
        settings,
        run.turns,
        tuple(run.said),
        difference.aspect,
        difference.first,
        difference.second,
        sequel,
    )


def _sequel(run: Run, move: PlayedMove) -> tuple[str, ...]:
    match = Run(run.game, run.moves, [run.game.start()]).story()
    assert match
    chooser, answer = PolicyPlayer(Policy(), stream(0, "sequel")), move.answer
    lines: list[str] = []
    for _ in range(_SEQUEL):
        play_answer(match, answer)
        for event in match.entries[-1].events:
            if isinstance(event, TurnBegins):
                return tuple(lines)
            lines += run.game.wording.story([event], TESTER)
        if match.fault or match.state.is_over:
            break
        answer = chooser(match.state)
    return tuple(lines)
