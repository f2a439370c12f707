"""Gets a match ready from the command line: a new one with people and bots seated, or a saved one."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import evolve, frozen

from gdl import limits
from gdl.diagnostics import Diagnostic, UsageError, listed
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.compiled import CompiledGame, Files, checked_names
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import Seat
from gdl.interpreter.runtime.restoring import restore
from gdl.loading.files import current_text
from gdl.model import Model
from gdl.source import printable

from ..shell.arguments import parse_settings, secret_seed
from . import saves


def parse_people(written: str) -> list[str]:
    """`--humans`: a count, or names with commas between them."""
    written = written.strip()
    if not written.lstrip("-").isdecimal():
        return list(checked_names(written.removesuffix(",").split(",")))
    if len(written) > 3 or not 0 <= int(written) <= limits.PLAYERS:
        raise UsageError(f"From 0 to {limits.PLAYERS} people can play, not {written}.")
    return [f"Player {number + 1}" for number in range(int(written))]


@frozen
class Setup:
    """A game that waits only to hear who is playing."""

    file: str
    files: Files
    model: Model
    bot: str
    players: int | None
    settings: dict[str, str]
    seed: int
    save: Path | None
    variants: tuple[str, ...] = ()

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
        kind = registry.check_kind(bot or registry.KINDS[0])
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
        """For another game by the rules that a match was played by, whatever has become of their files."""
        game, bots = match.game, [seat.bot for seat in match.seats if seat.bot]
        file, *variants = map(_as_argument, game.files.roots)
        changed = {name: each.value for name, each in game.model.settings.items() if each.value != each.default}
        has_spare_seats = bool(bots) and game.players > game.model.player_counts[0]
        return cls(
            file=file,
            files=game.files,
            model=game.model,
            bot=registry.check_kind(bot or next(iter(bots), registry.KINDS[0])),
            players=game.players if has_spare_seats else None,
            settings=changed,
            seed=secret_seed(),
            save=None,
            variants=tuple(variants),
        )

    def changed(self, variants: Sequence[str], settings: Mapping[str, str], players: int | None) -> Setup:
        """With other rules or seats. A setting that came with a variant goes with it."""
        files = self.files
        if tuple(variants) != self.variants:
            files = Files.open(self.file, variants)
            known = files.model(players).settings
            settings = {name: value for name, value in settings.items() if name in known}
        model = files.model(players, settings)
        return evolve(
            self, files=files, model=model, players=players, settings=dict(settings), variants=tuple(variants)
        )

    def check(self) -> list[Diagnostic]:
        """Raises now what would stop the game from starting, before people have gathered. Gives its warnings."""
        game = CompiledGame(self.files, self.model)
        game.start()
        if self.save:
            saves.check_place(self.save)
        return game.warnings

    def players_for(self, people: int) -> int:
        """The fewest seats that take everyone, unless a number was asked for."""
        counts = self.model.player_counts if self.players is None else (self.players,)
        if people > counts[-1]:
            seats = "is only 1 seat" if counts[-1] == 1 else f"are only {counts[-1]} seats"
            raise UsageError(f"{people} people cannot play: there {seats}.")
        return next(count for count in counts if count >= people)

    def seats_for(self, people: Sequence[str]) -> list[Seat]:
        """Theirs, and then bots in those that are left."""
        spare = self.players_for(len(people)) - len(people)
        return [*map(Seat, people), *(Seat(name, self.bot) for name in _bot_names(spare, people))]

    def start(self, people: Sequence[str]) -> tuple[Match, Path]:
        """A new match, and where to save it."""
        seats = self.seats_for(people)
        count = len(seats)
        model = self.model if count == self.model.players else self.files.model(count, self.settings)
        match = Match(CompiledGame(self.files, model, [seat.name for seat in seats]), seats, self.seed)
        return match, saves.place_for(self.file, self.save)


def _as_argument(source: str) -> str:
    """How a file that a record names would be given on the command line."""
    return Path(source).stem if source.startswith("(bundled)/") else source


def _bot_names(count: int, people: Sequence[str]) -> list[str]:
    """'Bot 1', 'Bot 2' and so on, without any name that a person has taken."""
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


def saved_match(record: str | None, save: Path | None, bot: str | None) -> tuple[Match, Path]:
    """The match in the named record, or else in the latest, and where to go on saving it."""
    path = Path(record) if record else saves.latest()
    saved = records.read(path)
    if not record:
        print(f"Resuming {saves.quoted(path)}", file=sys.stderr)
    if notice := changed_rules_notice(saved.files):
        print(notice, file=sys.stderr)
    match = restore(evolve(saved, seats=tuple(_reseated(seat, bot) for seat in saved.seats)))
    if match.fault and match.step_back():
        print(
            "This game stopped with an error. It goes on from the choice before that, as a new record.", file=sys.stderr
        )
        return match, saves.place_for(path.stem, save)
    if save and save.resolve() != path.resolve():
        return match, saves.place_for(path.stem, save)
    return match, path


def changed_rules_notice(files: Files) -> str:
    """What to say if any of a record's files is still there, and now says something else."""
    copies = files.copies.sources.values()
    changed = [Path(copy.name).name for copy in copies if current_text(copy.name) not in (None, copy.text)]
    if not changed:
        return ""
    return printable(f"The rules have changed since this game began, in {listed(changed)}. It goes on by the old ones.")


def _reseated(seat: Seat, kind: str | None) -> Seat:
    """The seat, with the bot that --bot names. A record may be a stranger's, so only --bot can import a custom one."""
    if seat.bot and kind:
        return Seat(seat.name, registry.check_kind(kind))
    if seat.bot and not registry.is_built_in(seat.bot):
        raise UsageError(
            f"{seat.name} is played by `{seat.bot}`. Name that with --bot if you trust it, or give --bot search."
        )
    return seat
