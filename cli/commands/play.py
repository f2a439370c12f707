from __future__ import annotations

import contextlib
import io
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from gdl.diagnostics import Diagnostic
from gdl.source import printable

from ..display.wording import counted
from . import flags

_WARNINGS = 2  # that are shown before a game
Plain = Annotated[bool, typer.Option("--plain", help="Write line by line, as for a screen reader.")]


def play(
    file: flags.GameOrRecord = None,
    humans: flags.Humans = None,
    bot: flags.Bot = None,
    save: flags.Save = None,
    resume: flags.Resume = False,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
    plain: Plain = False,
) -> None:
    """Play a game in the terminal. With --humans 0, watch the bots.

    Example: gdl play race_to_the_top --humans Ann,Bo --with race_bump
    """
    from ..table import saves
    from ..table.seating import Setup, check_resume_flags, parse_people
    from ..table.table import Table
    from ..terminal.keyboard import Keyboard, Quit
    from ..terminal.plain import PlainFace, ask_who_plays
    from ..terminal.session import run

    keyboard = Keyboard()
    if resume:
        check_resume_flags(humans, players, settings, variants, seed)
    else:
        setup = Setup.of(file, bot, players, settings, variants, seed, save)
        try:
            setup, people = ask_who_plays(keyboard, setup) if humans is None else (setup, parse_people(humans))
        except Quit:
            return
    with _overheard() as notes:
        if resume:
            match, path = saves.saved_match(file, save, bot)
        else:
            match, path = setup.start(people), saves.place_for(setup.file, save)
        table = Table(match, saves.Saver(match, path))
        _mention(table.game.warnings)
    if plain or not (keyboard.live and keyboard.screen.has_alternate_screen):
        raise typer.Exit(run(table, keyboard.screen, lambda: PlainFace(table, keyboard)))
    from ..terminal.full.app import FullScreenFace

    raise typer.Exit(
        run(table, keyboard.screen, lambda: FullScreenFace(table, keyboard.screen, notes.getvalue().splitlines()))
    )


@contextlib.contextmanager
def _overheard() -> Iterator[io.StringIO]:
    """Keeps a copy of what is said on standard error, since the full screen will cover it."""
    notes = io.StringIO()
    try:
        with contextlib.redirect_stderr(notes):
            yield notes
    finally:
        sys.stderr.write(notes.getvalue())


def _mention(warnings: Sequence[Diagnostic]) -> None:
    """Print a line for each of the first few warnings."""
    for each in warnings[:_WARNINGS]:
        place = f"{Path(each.span.source.name).name}:{each.span.line}: " if each.span else ""
        print(printable(f"{place}warning: {each.message}"), file=sys.stderr)
    if warnings:
        more = len(warnings) - _WARNINGS
        rest = f"has {counted(more, 'more warning')}" if more > 0 else "says more"
        print(f"`gdl check` {rest}.", file=sys.stderr)
