"""Gets a match ready from the command line: a new one with people and bots seated, or a saved one."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable
from pathlib import Path

from attrs import evolve

from gdl import limits
from gdl.diagnostics import UsageError
from gdl.interpreter import bots, records
from gdl.interpreter.game import Files, Game, checked_names
from gdl.interpreter.match import Match
from gdl.interpreter.records import Seat
from gdl.model import Model

from . import flags, saves


def people_of(written: str) -> list[str]:
    """`--humans`: a count, or names with commas between them."""
    written = written.strip()
    if not written.lstrip("-").isdecimal():
        return list(checked_names(written.removesuffix(",").split(",")))
    if len(written) > 3 or not 0 <= int(written) <= limits.PLAYERS:
        raise UsageError(f"From 0 to {limits.PLAYERS} people can play, not {written}.")
    return [f"Player {number + 1}" for number in range(int(written))]


def players_for(model: Model, people: int, asked: int | None) -> int:
    """The fewest seats that take everyone, unless a number was asked for."""
    counts = model.player_counts if asked is None else (asked,)
    if people > counts[-1]:
        seats = "is only 1 seat" if counts[-1] == 1 else f"are only {counts[-1]} seats"
        raise UsageError(f"{people} people cannot play: there {seats}.")
    return next(count for count in counts if count >= people)


def new_match(
    file: str | None,
    humans: str | Callable[[Model], list[str]],
    bot: str | None,
    players: int | None,
    settings: list[str] | None,
    variants: list[str] | None,
    seed: int | None,
    save: Path | None,
) -> tuple[Match, Path]:
    """`humans` is as on the command line, or a way to ask who is playing."""
    if not file:
        raise UsageError("Name a game, as in `gdl play switch_house`, or give --resume. `gdl list` shows the games.")
    kind, chosen = bots.check_kind(bot or bots.KINDS[0]), flags.settings_of(settings)
    files = Files.open(file, variants or ())
    model = files.model(players, chosen)
    people = people_of(humans) if isinstance(humans, str) else humans(model)
    count = players_for(model, len(people), players)
    taken = {name.casefold() for name in people}
    free = (name for number in itertools.count(1) if (name := f"Bot {number}").casefold() not in taken)
    seats = [*map(Seat, people), *(Seat(name, kind) for name in itertools.islice(free, count - len(people)))]
    game = Game(files, model if count == model.players else files.model(count, chosen), [seat.name for seat in seats])
    return Match(game, seats, flags.seed_or_new(seed)), saves.place_for(file, save)


def saved_match(record: str | None, save: Path | None, bot: str | None, **unwanted: object) -> tuple[Match, Path]:
    for name, value in unwanted.items():
        if value is not None:
            raise UsageError(
                f"--{name.rstrip('_')} cannot be given with --resume: the record says how the game is played."
            )
    path = Path(record) if record else saves.latest()
    saved = records.read(path)
    match = Match.restore(evolve(saved, seats=tuple(_reseated(seat, bot) for seat in saved.seats)))
    if match.fault and match.step_back():
        print(
            "This game stopped with an error. It goes on from the choice before that, as a new record.", file=sys.stderr
        )
        return match, saves.place_for(path.stem, save)
    return match, path if not save or save.resolve() == path.resolve() else saves.place_for(path.stem, save)


def _reseated(seat: Seat, kind: str | None) -> Seat:
    """A record may be a stranger's, so no Python is imported on its word alone."""
    if seat.bot and kind:
        return Seat(seat.name, bots.check_kind(kind))
    if seat.bot and seat.bot not in bots.KINDS:
        raise UsageError(
            f"{seat.name} is played by `{seat.bot}`. Name that with --bot if you trust it, or give --bot search."
        )
    return seat
