"""Tells what has happened in a match."""

from __future__ import annotations

import functools
from pathlib import Path

from rich.text import Text

from gdl.diagnostics import GdlError
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.runtime.match import Match
from gdl.model import Model

from ..display.looks import Looks
from ..display.scene import arrange
from ..display.wording import changed_settings, winners_line
from ..table import saves
from ..table.briefing import in_own_words
from ..table.chronicle import Chronicle
from ..table.table import Table
from .drawing import draw
from .screen import Screen


def introduce(screen: Screen, match: Match) -> None:
    game = match.game
    screen.say(game.title, "bold")
    screen.say("; ".join([f"Players: {', '.join(game.names)}", *changed_settings(game.model)]))


def opening_of(model: Model) -> dict[str, str]:
    from ..rulebook.sections import opening  # slow to load, and a game that is under way does not need it

    return opening(model)


def tell(screen: Screen, match: Match) -> Chronicle:
    """Print who played, and all that was said to everyone. Return the chronicle that it was told from."""
    introduce(screen, match)
    chronicle = Chronicle(match)
    for line in chronicle.story(match.game.everyone):
        screen.say(line)
    return chronicle


def result_lines(match: Match) -> list[str]:
    """Return the scores, if the game has any, and then the winners."""
    game, result = match.game, match.state.result
    winners = winners_line([game.names[seat] for seat in result.winners])
    scores = ", ".join(f"{name} {score}" for name, score in zip(game.names, result.scores, strict=True))
    return [f"Scores: {scores}", winners] if game.model.score else [winners]


def conclude(screen: Screen, match: Match) -> None:
    *scores, winners = result_lines(match)
    for line in scores:
        screen.say(line)
    screen.lines([Text.styled(winners, "bold")])


def say_how_to_resume(screen: Screen, path: Path) -> None:
    screen.say("The game is saved. To go on:")
    screen.say(f"  {saves.resume_command(path)}\n", end="")


def rules_text(model: Model, width: int, whole: bool = False, files: Files | None = None) -> str:
    """Return the one-page summary, or the whole rulebook."""
    from ..rulebook.forms import as_text
    from ..rulebook.sections import rulebook, summary

    if whole:
        return as_text(rulebook(model, files), width)
    return f"{as_text(summary(model), width)}\n\nType `rules all` for the whole rulebook."


@functools.lru_cache(maxsize=1)
def rules_page(model: Model, width: int) -> str:
    """Return the summary and then the rulebook, for a page that scrolls.

    Examples take time to play, and are left out.
    """
    from ..rulebook.forms import as_text
    from ..rulebook.sections import rulebook, summary

    return "\n\n\n".join(as_text(each, width) for each in (summary(model), rulebook(model)))


def retell(screen: Screen, match: Match, path: Path | None = None) -> None:
    """Print a match from its start. If it is unfinished and `path` is given, say how to go on with it."""
    chronicle, view = tell(screen, match), match.state.view()
    draw(screen, in_own_words(arrange(Looks(match.game), view), chronicle, match.game.everyone), view)
    if match.fault:
        raise match.fault
    if match.state.is_over:
        conclude(screen, match)
        return
    screen.say(f"The game is not finished: it stops in turn {match.turns}." if match.turns else "Play has not begun.")
    if path:
        screen.say(f"To go on: {saves.resume_command(path)}\n", end="")


def example_text(table: Table) -> str:
    """Return the game so far as an example, or the reason why it cannot be given."""
    try:
        return table.as_example()
    except GdlError as problem:
        return str(problem)
