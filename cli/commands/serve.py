from __future__ import annotations

import contextlib
import sys
from typing import Annotated

import typer

from ..shell.status import ExitStatus, mention_slow_engine
from . import flags


def serve(
    file: flags.GameOrRecord = None,
    humans: flags.Humans = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="By default 8000, or the next free one.")
    ] = None,
    lan: Annotated[bool, typer.Option("--lan", help="Let in other devices on this network.")] = False,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address of a proxy before the table, such as an https one.")
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="At each save, reload the rules, replay the game so far, and test them.")
    ] = False,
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
    from ..browser import server, storage
    from ..browser.app import LoopExecutor
    from ..browser.guards import origin_of
    from ..browser.lobby import Lobby
    from ..browser.room import Room
    from ..browser.seats import SeatTokens
    from ..table import saves
    from ..table.seating import Setup, check_resume_flags, parse_people

    if public_url is not None:
        origin_of(public_url)
    saved = None
    kept = None
    new_game = humans, players, settings, variants, seed, save and save.resolve()
    new_game_flags = repr(new_game) if any(each not in (None, []) for each in new_game) else ""
    interrupted = None
    if resume:
        check_resume_flags(humans, players, settings, variants, seed)
        kept = storage.latest_lobby(file) if not file or saves.names_a_game(file) else None
    elif file:
        interrupted = storage.interrupted_game(file, new_game_flags, follows_edits=watch)
    if interrupted or (resume and not kept):
        saved = saves.saved_match(interrupted, None, bot) if interrupted else saves.saved_match(file, save, bot)
        match, path = saved
        lobby, tokens, warnings = (
            Lobby(Setup.like(match, bot)),
            storage.saved_seats(path, match.seed),
            match.game.warnings,
        )
    else:
        setup = kept.setup(bot, save) if kept else Setup.of(file, bot, players, settings, variants, seed, save)
        lobby, warnings = Lobby(setup), setup.check()
        if setup.save:
            saves.check_place(setup.save)
        if not kept and humans is None:
            kept = storage.lobby_for(setup, port)
        tokens = SeatTokens(kept.tokens.port if kept else 0)
    for warning in warnings:
        print(warning, end="\n\n", file=sys.stderr)
    mention_slow_engine()
    with server.listen(port, tokens.port, lan) as listener:
        bound = listener.getsockname()[1]
        if kept and (resume or kept.tokens.port == bound):  # on another port, it is another table's lobby
            kept.restore(lobby)
            tokens = kept.tokens
        tokens.port = bound
        store = storage.DiskStore(new_game_flags)
        room = Room(lobby, SeatTokens(bound) if reseat else tokens, pace, store, LoopExecutor())
        with contextlib.closing(room):
            if saved:
                room.begin(*saved)
                room.announce(saves.changed_rules_notice(saved[0].game.files))
            elif humans is not None:
                room.begin(lobby.setup.start(parse_people(humans)), saves.place_for(lobby.setup.file, lobby.setup.save))
            else:
                room.seats_changed()
            server.serve(room, listener, lan, public_url, watch)
            if room.table:
                store.save_table(room.table, was_stopped=True)
    raise typer.Exit(ExitStatus.INTERRUPTED)  # nothing but Ctrl-C ends the serving
