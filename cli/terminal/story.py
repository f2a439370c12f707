"""Tells what has happened in a match."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from gdl.interpreter.runtime.match import Entry, Match

from ..display.looks import Looks
from ..display.wording import changed_settings, winners_line
from ..table import saves
from .drawing import draw
from .screen import Screen


def introduce(screen: Screen, match: Match) -> None:
    game = match.game
    screen.say(game.title, "bold")
    screen.say("; ".join([f"Players: {', '.join(game.names)}", *changed_settings(game.model)]))


def tell(screen: Screen, match: Match, entries: Iterable[Entry], reader: int) -> None:
    for entry in entries:
        for line in match.game.wording.story(entry.events, reader):
            screen.say(line)


def conclude(screen: Screen, match: Match) -> None:
    game, result = match.game, match.state.result
    if game.model.score:
        screen.say(
            "Scores: " + ", ".join(f"{name} {score}" for name, score in zip(game.names, result.scores, strict=True))
        )
    screen.console.print(winners_line([game.names[seat] for seat in result.winners]), style="bold", soft_wrap=True)


def retell(screen: Screen, match: Match, path: Path | None = None) -> None:
    """`path` is the record's, if the reader may want to go on with it."""
    introduce(screen, match)
    tell(screen, match, match.entries, match.game.everyone)
    draw(screen, Looks(match.game), match.state.view())
    if match.fault:
        raise match.fault
    if match.state.is_over:
        conclude(screen, match)
        return
    screen.say(f"The game is not finished: it stops in turn {match.turns}." if match.turns else "Play has not begun.")
    if path:
        screen.say(f"To go on: {saves.resume_command(path)}\n", end="")
