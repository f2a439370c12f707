"""Keeps a room on disk, so that a restarted server has everyone's names and seats. A lobby is filed by its port."""

from __future__ import annotations

import contextlib
import json
import sys
import time
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from gdl.atomic import replacing
from gdl.diagnostics import GdlError, UsageError, listed
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime import journal, locks, records
from gdl.interpreter.runtime.compiled import checked_names

from ..table import saves
from ..table.seating import DEFAULT_BOT, Setup
from ..table.table import Table
from .lobby import Lobby, path_of
from .protocol import Refused
from .seats import SeatTokens, digest

_KEPT_FOR = 6 * 60 * 60  # seconds; an older lobby was another evening's
_UNREADABLE = OSError, ValueError, KeyError, TypeError, AttributeError  # what a missing or damaged file can raise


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
        """Return the setup that the lobby was opened with, except for the flags that are given again."""
        first = self.opened_with
        settings = [f"{name}={value}" for name, value in first.settings.items()]
        place = save or (Path(self.save) if self.save else None)
        return Setup.of(self.file, bot or self.bot, first.players, settings, first.variants, self.seed, place)

    def restore(self, lobby: Lobby) -> None:
        """Bring back the names. Bring back the picks too, unless the command line now asks for something else."""
        lobby.names = self.names
        if self.bot in registry.LEVELS and lobby.setup.bot == DEFAULT_BOT:
            lobby.pick_level(self.bot)
        if (save := lobby.setup.save) and str(saves.following(save.resolve())) == self.save:  # the evening goes on
            lobby.setup = evolve(lobby.setup, save=Path(str(self.save)), seed=self.seed)
        if Picks.of(lobby.setup) == self.opened_with != self.picks:
            with contextlib.suppress(Refused):  # the files have changed, so people pick again
                lobby.pick(self.picks.variants, self.picks.settings, self.picks.players)
        print(f"The lobby is as it was left, with {listed(self.names)}.", file=sys.stderr)


@frozen
class KeptTable:
    """The game that was last served for a rule file, so that the command can lead back to it."""

    record: str
    flags: str  # those of the command that describe a new game, in any form that can be compared
    was_stopped: bool = False  # by Ctrl-C; otherwise the server was killed, or is still running


class DiskStore:
    """A room's store in gdl's own folder. If seats or a lobby cannot be saved, people only have to join again."""

    place_for = staticmethod(saves.place_for)
    following = staticmethod(saves.following)
    record = staticmethod(saves.Saver)

    def __init__(self, flags: str = "") -> None:
        self._flags = flags

    def save_seats(self, tokens: SeatTokens, table: Table) -> None:
        _write(_seats_path(table.path, table.match.seed), tokens)
        self.save_table(table, was_stopped=False)

    def save_table(self, table: Table, was_stopped: bool) -> None:
        kept = KeptTable(str(table.path.resolve()), self._flags, was_stopped)
        _write(_table_path(saves.rules_path(table.game.files.roots[0])), kept)

    def save_lobby(self, lobby: Lobby, tokens: SeatTokens) -> None:
        if not lobby.names:
            return self.discard_lobby(tokens)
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
        _write(_folder() / f"{tokens.port}.json", kept)

    def discard_lobby(self, tokens: SeatTokens) -> None:
        with contextlib.suppress(OSError):
            (_folder() / f"{tokens.port}.json").unlink()


def _write(path: Path, content: SeatTokens | KeptLobby | KeptTable) -> None:
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, private=True) as file:
            json.dump(asdict(content), file)


def interrupted_game(file: str, flags: str, follows_edits: bool) -> str | None:
    """Return the record that a command for a new game should go on with instead, since its server was killed.

    If the rule file has an unfinished game that the command may not mean, print how to go on with that.
    """
    with contextlib.suppress(*_UNREADABLE, GdlError):  # which includes a record that another gdl is playing
        kept = KeptTable(**json.loads(_table_path(path_of(file)).read_bytes()))
        if not saves.is_unfinished(record := Path(kept.record)):
            return None
        with locks.locked(record, patience=0):
            files = [each for each in (record, journal.path_of(record)) if each.exists()]
            is_recent = max(each.stat().st_mtime for each in files) > time.time() - _KEPT_FOR
        has_old_rules = not follows_edits and saves.changed_rules_notice(records.read(record).files)
        if is_recent and flags in ("", kept.flags) and not (kept.was_stopped or has_old_rules):
            print("The last game was cut off, so it goes on. For a new one, abandon it in the menu.", file=sys.stderr)
            return kept.record
        command = saves.resume_command(record, "serve")
        print(f"An earlier game is unfinished. To go on with that one instead:\n  {command}", file=sys.stderr)
    return None


def _table_path(rules: Path) -> Path:
    return records.home() / "tables" / f"{digest(str(rules))[:24]}.json"


def saved_seats(record: Path, seed: int) -> SeatTokens:
    """Return who held the seats of a saved game. If that is not known, every seat is free."""
    try:
        return _tokens_from_json(json.loads(_seats_path(record, seed).read_bytes()))
    except _UNREADABLE:
        return SeatTokens()


def _seats_path(record: Path, seed: int) -> Path:
    name = digest(f"{record.resolve()} {seed}")[:24]
    return records.home() / "seats" / f"{name}.json"


def _tokens_from_json(saved: Any) -> SeatTokens:
    return SeatTokens(
        port=int(saved["port"]),
        holders={  # an earlier gdl kept one seat for each token
            hashed: tuple(map(int, held if isinstance(held, list) else [held]))
            for hashed, held in saved["holders"].items()
        },
        veils={int(seat): int(place) for seat, place in saved.get("veils", {}).items()},
    )


def lobby_for(setup: Setup, port: int | None) -> KeptLobby | None:
    """Return the latest lobby for this game, on that port if one is asked for."""
    fitting = (each for each in _kept_since(0) if Path(each.file) == path_of(setup.file))
    return next((each for each in fitting if port in (None, each.tokens.port)), None)


def latest_lobby(file: str | None) -> KeptLobby | None:
    """Return the lobby that `--resume` means: the latest, of this game if one is named, unless one is played since."""
    kept = _kept_since(saves.last_played())
    return next((each for each in kept if not file or Path(each.file) == path_of(file)), None)


def _folder() -> Path:
    return records.home() / "lobbies"


def _kept_since(moment: float) -> list[KeptLobby]:
    """Return the lobbies that have been saved since a time, the latest first."""
    found = []
    for path in _folder().glob("*.json"):
        with contextlib.suppress(*_UNREADABLE, UsageError):
            if (written := path.stat().st_mtime) >= max(moment, time.time() - _KEPT_FOR):
                found.append((written, _lobby_from_json(json.loads(path.read_bytes()))))
    return [kept for _, kept in sorted(found, key=lambda each: -each[0])]


def _lobby_from_json(saved: Any) -> KeptLobby:
    parts = {
        "opened_with": Picks(**saved["opened_with"]),
        "picks": Picks(**saved["picks"]),
        "names": list(checked_names(saved["names"])),
        "tokens": _tokens_from_json(saved["tokens"]),
    }
    return KeptLobby(**saved | parts)
