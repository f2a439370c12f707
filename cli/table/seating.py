"""Sets up a new match: its rules, and the people and bots in its seats."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from attrs import evolve, frozen

from gdl import limits
from gdl.diagnostics import Diagnostic, UsageError
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.compiled import CompiledGame, Files, checked_names
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import Seat
from gdl.model import Model

from ..shell.arguments import parse_settings, secret_seed

DEFAULT_BOT = "normal"


def parse_people(written: str) -> list[str]:
    """Return the names that `--humans` stands for. It is a count, or names with commas between them."""
    written = written.strip()
    if not written.lstrip("-").isdecimal():
        return list(checked_names(written.removesuffix(",").split(",")))
    if len(written) > 3 or not 0 <= int(written) <= limits.PLAYERS:
        raise UsageError(f"From 0 to {limits.PLAYERS} people can play, not {written}.")
    return [f"Player {number + 1}" for number in range(int(written))]


@frozen
class Setup:
    """Everything that a new match needs, except the names of the people."""

    file: str
    files: Files
    model: Model
    bot: str
    players: int | None
    settings: dict[str, str]
    seed: int
    save: Path | None
    variants: tuple[str, ...] = ()
    open_files: Callable[[str, Sequence[str]], Files] = Files.open  # finds a game and its variants by name

    @classmethod
    def of(
        cls,
        file: str | None,
        bot: str | None = None,
        players: int | None = None,
        settings: list[str] | None = None,
        variants: list[str] | None = None,
        seed: int | None = None,
        save: Path | None = None,
    ) -> Setup:
        if not file:
            raise UsageError("Name a game, such as switch_house, or give --resume. `gdl list` shows the games.")
        kind = registry.check_kind(bot or DEFAULT_BOT)
        chosen = parse_settings(settings)
        files = Files.open(file, variants or ())
        return cls(
            file=file,
            files=files,
            model=files.model(players, chosen),
            bot=kind,
            players=players,
            settings=chosen,
            seed=secret_seed(seed),
            save=save,
            variants=tuple(variants or ()),
        )

    @classmethod
    def like(cls, match: Match, bot: str | None = None) -> Setup:
        """Return a setup with the rules that a match was played by, whatever has become of their files."""
        game, bots = match.game, [seat.bot for seat in match.seats if seat.bot]
        file, *variants = map(_as_argument, game.files.roots)
        changed = {name: each.value for name, each in game.model.settings.items() if each.value != each.default}
        has_spare_seats = bool(bots) and game.players > game.model.player_counts[0]
        return cls(
            file=file,
            files=game.files,
            model=game.model,
            bot=registry.check_kind(bot or next(iter(bots), DEFAULT_BOT)),
            players=game.players if has_spare_seats else None,
            settings=changed,
            seed=secret_seed(),
            save=None,
            variants=tuple(variants),
        )

    def changed(self, variants: Sequence[str], settings: Mapping[str, str], players: int | None) -> Setup:
        """Return this setup with other rules or seats. A setting is dropped if the variant that declared it is."""
        files = self.files
        if tuple(variants) != self.variants:
            files = self.open_files(self.file, variants)
            known = files.model(players).settings
            settings = {name: value for name, value in settings.items() if name in known}
        model = files.model(players, settings)
        return evolve(
            self, files=files, model=model, players=players, settings=dict(settings), variants=tuple(variants)
        )

    def check(self) -> list[Diagnostic]:
        """Compile and start the game, so that any error is raised before people have gathered. Return its warnings."""
        game = CompiledGame(self.files, self.model)
        game.start()
        return game.warnings

    def players_for(self, people: int) -> int:
        """Return the fewest seats that take everyone, unless a number was asked for."""
        counts = self.model.player_counts if self.players is None else (self.players,)
        if people > counts[-1]:
            seats = "is only 1 seat" if counts[-1] == 1 else f"are only {counts[-1]} seats"
            raise UsageError(f"{people} people cannot play: there {seats}.")
        return next(count for count in counts if count >= people)

    def seats_for(self, people: Sequence[str]) -> list[Seat]:
        """Return a seat for each person, and then a bot's for each that is left."""
        spare = self.players_for(len(people)) - len(people)
        return [*map(Seat, people), *(Seat(name, self.bot) for name in _bot_names(spare, people))]

    def start(self, people: Sequence[str]) -> Match:
        seats = self.seats_for(people)
        count = len(seats)
        model = self.model if count == self.model.players else self.files.model(count, self.settings)
        return Match(CompiledGame(self.files, model, [seat.name for seat in seats]), seats, self.seed)


def _as_argument(source: str) -> str:
    """Return how a file that a record names would be given on the command line."""
    return Path(source).stem if source.startswith("(bundled)/") else source


def _bot_names(count: int, people: Sequence[str]) -> list[str]:
    """Return "Bot 1", "Bot 2" and so on, without any name that a person has taken."""
    taken = {name.casefold() for name in people}
    numbered = (f"Bot {number}" for number in itertools.count(1))
    free = (name for name in numbered if name.casefold() not in taken)
    return list(itertools.islice(free, count))


def check_resume_flags(
    humans: str | None, players: int | None, settings: list[str] | None, variants: list[str] | None, seed: int | None
) -> None:
    """Raises UsageError if any of these flags was given, as they only describe a new game."""
    given = {"--humans": humans, "--players": players, "--set": settings, "--with": variants, "--seed": seed}
    for flag, value in given.items():
        if value is not None:
            raise UsageError(f"{flag} cannot be given with --resume: the record says how the game is played.")
