from __future__ import annotations

import typer

from . import flags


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
) -> None:
    """Play a game in the terminal. With --humans 0, watch the bots.

    Example: gdl play race_to_the_top --humans Ann,Bo --with race_bump
    """
    from ..table.seating import Setup, check_resume_flags, parse_people, saved_match
    from ..terminal.keyboard import Keyboard, Quit
    from ..terminal.table import Table, ask_who_plays

    keyboard = Keyboard()
    try:
        if resume:
            check_resume_flags(humans, players, settings, variants, seed)
            match, path = saved_match(file, save, bot)
        else:
            setup = Setup.of(file, bot, players, settings, variants, seed, save)
            people = ask_who_plays(keyboard, setup) if humans is None else parse_people(humans)
            match, path = setup.start(people)
    except Quit:
        return
    raise typer.Exit(Table(match, path, keyboard).run())
