from __future__ import annotations

import contextlib
from typing import Annotated

import typer

from ..shell.exits import ExitStatus
from ..shell.notes import mention_slow_engine
from . import flags


def serve(
    file: flags.GameOrRecord = None,
    humans: flags.Humans = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="By default 8000, or the next free one.")
    ] = None,
    lan: Annotated[bool, typer.Option("--lan", help="Let in other devices on this network.")] = False,
    bot: flags.Bot = None,
    pace: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, max=60, help="The least time that a bot takes to move.")
    ] = 0.8,
    save: flags.Save = None,
    resume: flags.Resume = False,
    reseat: Annotated[
        bool, typer.Option("--reseat", help="With --resume, free every seat, as after losing a device.")
    ] = False,
    players: flags.Players = None,
    settings: flags.Settings = None,
    variants: flags.Variants = None,
    seed: flags.Seed = None,
) -> None:
    """Play in the browser, each on their own device. Without --humans, people join by name.

    Example: gdl serve race_to_the_top --lan
    """
    from ..browser import server
    from ..browser.room import Room
    from ..browser.seat_tokens import SeatTokens
    from ..table.seating import Setup, check_resume_flags, parse_people, saved_match

    saved = None
    setup = None
    tokens = SeatTokens()
    if resume:
        check_resume_flags(humans, players, settings, variants, seed)
        saved = saved_match(file, save, bot)
        match, path = saved
        tokens = SeatTokens.load(path, match.seed)
        if reseat:
            tokens = SeatTokens(tokens.port)
    else:
        setup = Setup.of(file, bot, players, settings, variants, seed, save)
        setup.check()
    mention_slow_engine()
    with server.listen(port, tokens.port, lan) as listener:
        tokens.port = listener.getsockname()[1]
        room = Room(tokens, pace, setup)
        with contextlib.closing(room):
            if saved:
                room.begin(*saved)
            elif setup and humans is not None:
                room.begin(*setup.start(parse_people(humans)))
            server.serve(room, listener, lan)
    raise typer.Exit(ExitStatus.INTERRUPTED)  # nothing but Ctrl-C ends the serving
