"""Before a game and between games: who will play, and by which rules."""

from __future__ import annotations

import functools
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import evolve

from gdl.diagnostics import GdlError, UsageError, listed
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.compiled import checked_names
from gdl.interpreter.runtime.match import Match

from ..table.seating import Setup
from .refused import Refused, refusing
from .variants import Variant, on_offer, path_of


class Lobby:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.opened_with = setup  # as the command line had it
        self.names: list[str] = []
        self.last_result = ""

    @functools.cached_property
    def variants(self) -> list[Variant]:
        return on_offer(self.opened_with)

    def has(self, variant: Variant) -> bool:
        return variant.path in map(path_of, self.setup.variants)

    def join(self, name: str) -> int:
        """Gives the seat."""
        with refusing():
            names = checked_names([*self.names, name])
            self.setup.players_for(len(names))
        self.names = list(names)
        return len(names) - 1

    def start(self) -> tuple[Match, Path]:
        """A restart with fewer seats can leave too many names."""
        with refusing():
            self.setup.players_for(len(self.names))
        return self.setup.start(self.names)

    def pick_variant(self, number: int, on: bool) -> None:
        if not 0 <= number < len(self.variants):
            raise Refused("There is no such variant.", 422)
        path = self.variants[number].path
        others = [each for each in self.setup.variants if path_of(each) != path]
        self.pick([*others, str(path)] if on else others, self.setup.settings, self.setup.players)

    def pick_setting(self, name: str, value: str) -> None:
        self.pick(self.setup.variants, self.setup.settings | {name: value}, self.setup.players)

    def pick_players(self, players: int | None) -> None:
        self.pick(self.setup.variants, self.setup.settings, players)

    def pick_level(self, level: str) -> None:
        """A page can name no other kind of bot, since that could import code."""
        if level not in registry.LEVELS:
            raise Refused(f"Bots can be {listed(registry.LEVELS, 'or')}.", 422)
        self.setup = evolve(self.setup, bot=level)

    def pick(self, variants: Sequence[str], settings: Mapping[str, str], players: int | None) -> None:
        """Changes nothing unless the game could start that way."""
        try:
            setup = self.setup.changed(variants, settings, players)
            setup.players_for(len(self.names))
            setup.check()
        except UsageError as problem:
            raise Refused(str(problem), 422) from None
        except GdlError as problem:
            print(problem, file=sys.stderr)
            raise Refused("The rules do not work with that. The computer that serves the game says why.", 422) from None
        self.setup = setup
