"""Keeps each open lobby on disk, under its port, so that a restarted server has everyone's names and seats."""

from __future__ import annotations

import contextlib
import json
import sys
import time
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from gdl.atomic import replacing
from gdl.diagnostics import UsageError, listed
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.compiled import checked_names

from ..table import saves
from ..table.seating import Setup
from .lobby import Lobby
from .refused import Refused
from .seat_tokens import UNREADABLE, SeatTokens
from .variants import path_of

_KEPT_FOR = 6 * 60 * 60  # seconds; an older lobby was another evening's


@frozen
class Picks:
    """What can be picked in a lobby."""

    variants: list[str]
    settings: dict[str, str]
    players: int | None

    @classmethod
    def of(cls, setup: Setup) -> Picks:
        return cls([str(path_of(each)) for each in setup.variants], setup.settings, setup.players)


@frozen
class KeptLobby:
    file: str
    bot: str
    seed: int
    save: str | None
    opened_with: Picks
    picks: Picks
    names: list[str]
    tokens: SeatTokens

    def setup(self, bot: str | None, save: Path | None) -> Setup:
        """As the lobby was opened, but for the flags that are given again."""
        first = self.opened_with
        settings = [f"{name}={value}" for name, value in first.settings.items()]
        place = save or (Path(self.save) if self.save else None)
        return Setup.of(self.file, bot or self.bot, first.players, settings, first.variants, self.seed, place)

    def restore(self, lobby: Lobby) -> None:
        """What people had picked stands too, unless the command line now asks for something else."""
        lobby.names = self.names
        if self.bot in registry.LEVELS and lobby.setup.bot == registry.KINDS[0]:
            lobby.pick_level(self.bot)
        if (save := lobby.setup.save) and str(saves.following(save.resolve())) == self.save:  # the evening goes on
            lobby.setup = evolve(lobby.setup, save=Path(str(self.save)), seed=self.seed)
        if Picks.of(lobby.setup) == self.opened_with != self.picks:
            with contextlib.suppress(Refused):  # the files have changed, so people pick again
                lobby.pick(self.picks.variants, self.picks.settings, self.picks.players)
        print(f"The lobby is as it was left, with {listed(self.names)}.", file=sys.stderr)


def keep(lobby: Lobby, tokens: SeatTokens) -> None:
    if not lobby.names:
        return discard(tokens.port)
    setup = lobby.setup
    kept = KeptLobby(
        file=str(path_of(setup.file)),
        bot=setup.bot,
        seed=setup.seed,
        save=str(setup.save.resolve()) if setup.save else None,
        opened_with=Picks.of(lobby.opened_with),
        picks=Picks.of(setup),
        names=lobby.names,
        tokens=tokens,
    )
    with contextlib.suppress(OSError):  # after a restart, people would only have to join again
        _folder().mkdir(parents=True, exist_ok=True)
        with replacing(_folder() / f"{tokens.port}.json", private=True) as file:
            json.dump(asdict(kept), file)


def discard(port: int) -> None:
    with contextlib.suppress(OSError):
        (_folder() / f"{port}.json").unlink()


def left_open(setup: Setup, port: int | None) -> KeptLobby | None:
    """The latest lobby for this game, on that port if one is asked for."""
    fitting = (each for each in _kept_since(0) if Path(each.file) == path_of(setup.file))
    return next((each for each in fitting if port in (None, each.tokens.port)), None)


def latest() -> KeptLobby | None:
    """The lobby that a bare `--resume` means: the latest, unless a game has been played since."""
    return next(iter(_kept_since(saves.last_played())), None)


def _folder() -> Path:
    return saves.home() / "lobbies"


def _kept_since(moment: float) -> list[KeptLobby]:
    """The latest first."""
    found = []
    for path in _folder().glob("*.json"):
        with contextlib.suppress(*UNREADABLE, UsageError):
            if (written := path.stat().st_mtime) >= max(moment, time.time() - _KEPT_FOR):
                found.append((written, _from_json(json.loads(path.read_bytes()))))
    return [kept for _, kept in sorted(found, key=lambda each: -each[0])]


def _from_json(saved: Any) -> KeptLobby:
    parts = {
        "opened_with": Picks(**saved["opened_with"]),
        "picks": Picks(**saved["picks"]),
        "names": list(checked_names(saved["names"])),
        "tokens": SeatTokens.from_json(saved["tokens"]),
    }
    return KeptLobby(**saved | parts)
