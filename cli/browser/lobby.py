"""The lobby, before a game and between games: who will play, and by which rules and variants."""

from __future__ import annotations

import contextlib
import functools
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from attrs import evolve, frozen

from gdl.diagnostics import GdlError, UsageError, listed
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.compiled import checked_names
from gdl.interpreter.runtime.match import Match
from gdl.loading.files import Disk, bundled
from gdl.source import Source, printable
from gdl.syntax import tree as t
from gdl.syntax.parser import parse

from ..display.wording import settings_edited, settings_overruled
from ..table.seating import Setup
from .protocol import Refused, refusing


@frozen
class Variant:
    path: Path
    title: str
    about: str
    base: str  # the stem of the file that it builds on


def path_of(file: str) -> Path:
    """Return the full path of a rule file, given as a path or by its bundled name."""
    return (Path(file) if Path(file).is_file() else bundled().get(file, Path(file))).resolve()


def _on_offer(setup: Setup) -> list[Variant]:
    """Return the variants that fit the game, bundled or lying beside it, and any that it was started with."""
    game, chosen = path_of(setup.file), [path_of(each) for each in setup.variants]
    nearby = [*sorted(game.parent.glob("*.gdl")), *sorted(game.parent.glob("variants/*.gdl"))]
    found = list(_variants_among(list(dict.fromkeys([*chosen, *nearby, *map(Path.resolve, bundled().values())]))))
    bases = {each.path.stem: each.base for each in found}
    family = [game.stem]  # the game, what it is a variant of, and so on
    while (base := bases.get(family[-1])) and base not in family:
        family.append(base)
    fitting = [each for each in found if each.path in chosen or (each.base in family and each.path.stem not in family)]
    return sorted(fitting, key=lambda each: each.title.casefold())


def _variants_among(paths: list[Path]) -> Iterator[Variant]:
    for path in paths:
        with contextlib.suppress(GdlError):  # a file that is still being written is not offered
            source = Disk().open(path)
            if re.search(r"(?m)^variant\b", source.text) and (variant := variant_in(source, path)):
                yield variant


def variant_in(source: Source, path: Path) -> Variant | None:
    """Return how a file is offered in the lobby, or None if it is not a variant of any one game."""
    items = parse(source).items
    for title in items:
        if isinstance(title, t.Title) and title.base:
            about = next((item.text for item in items if isinstance(item, t.About)), "")
            return Variant(path, printable(title.text), printable(about), Path(title.base.text).stem)
    return None


class Lobby:
    levels: Sequence[str] = registry.LEVELS  # of the bots that can be picked, the strongest last

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.opened_with = setup  # as the command line had it
        self.names: list[str] = []
        self.last_result = ""

    @functools.cached_property
    def variants(self) -> list[Variant]:
        return _on_offer(self.opened_with)

    def explain(self, problem: Exception) -> str:
        """Return a sentence on why something failed. People at a server's table are not to read the problem itself."""
        print(problem, file=sys.stderr)
        return "The computer that serves the game says why."

    def has(self, variant: Variant) -> bool:
        return variant.path in map(path_of, self.setup.variants)

    def join(self, name: str) -> int:
        """Add a person, and return their seat."""
        with refusing():
            names = checked_names([*self.names, name])
            self.setup.players_for(len(names))
        self.names = list(names)
        return len(names) - 1

    def start(self) -> Match:
        with refusing():  # a server that was restarted with fewer seats can have too many names
            return self.setup.start(self.names)

    def overruled(self, variant: Variant) -> list[str]:
        """Return the settings that have been picked in place of the variant's own."""
        source = _source_of(self.setup, variant.path)
        return settings_overruled(self.setup.model, source) if source else []

    def pick_variant(self, number: int, on: bool) -> None:
        """Turn a variant on or off.

        The latest pick decides, so it overrides the settings and seats picked before it.
        """
        if not 0 <= number < len(self.variants):
            raise Refused("There is no such variant.", 422)
        setup, path = self.setup, self.variants[number].path
        others = [each for each in setup.variants if path_of(each) != path]
        variants = [*others, str(path)] if on else others
        with _refusing_bad_rules(self.explain):
            players = setup.players
            if players not in setup.changed(variants, {}, None).model.player_counts:
                players = None
            plain = setup.changed(variants, {}, players)
        if on:
            dropped = _settings_decided(plain, path, without=setup)
        else:  # a setting that only repeated the variant's own goes with it
            settings, source = setup.model.settings, _source_of(setup, path)
            edited = settings_edited(setup.model, source) if source else []
            dropped = {name for name in edited if settings[name].value == settings[name].default}
        self.pick(variants, {name: value for name, value in setup.settings.items() if name not in dropped}, players)

    def pick_setting(self, name: str, value: str) -> None:
        """Change a setting. The latest pick decides, so a variant that has nothing left to change is taken out."""
        self.pick(self.setup.variants, self.setup.settings | {name: value}, self.setup.players)
        setup = self.setup
        kept = [each for each in setup.variants if not _is_void(setup, each)]
        if len(kept) < len(setup.variants):
            with contextlib.suppress(Refused):  # the value may be one that only the variant allows
                self.pick(kept, setup.settings, setup.players)

    def pick_players(self, players: int | None) -> None:
        self.pick(self.setup.variants, self.setup.settings, players)

    def pick_level(self, level: str) -> None:
        """Set the level of the bots. A page can name no other kind of bot, since that could import code."""
        if level not in self.levels:
            raise Refused(f"Bots can be {listed(self.levels, 'or')}.", 422)
        self.setup = evolve(self.setup, bot=level)

    def pick(self, variants: Sequence[str], settings: Mapping[str, str], players: int | None) -> None:
        """Take these rules and seats, or refuse if the game could not start that way."""
        with _refusing_bad_rules(self.explain):
            setup = self.setup.changed(variants, settings, players)
            setup.players_for(len(self.names))
            setup.check()
        self.setup = setup


@contextlib.contextmanager
def _refusing_bad_rules(explain: Callable[[Exception], str]) -> Iterator[None]:
    try:
        yield
    except UsageError as problem:
        raise Refused(str(problem), 422) from None
    except GdlError as problem:
        raise Refused(f"The rules do not work with that. {explain(problem)}", 422) from None


def _source_of(setup: Setup, variant: Path) -> Source | None:
    """Return the text of a variant as it was loaded, or None if the variant is not picked."""
    roots = zip(setup.variants, setup.files.roots[1:], strict=True)
    return next((setup.files.copies.sources[root] for each, root in roots if path_of(each) == variant), None)


def _settings_decided(setup: Setup, variant: Path, without: Setup) -> set[str]:
    """Return the settings that a picked variant edits, and those whose defaults it changes through other rules."""
    source, before = _source_of(setup, variant), without.model.settings
    assert source
    moved = {
        name for name, each in setup.model.settings.items() if name in before and each.default != before[name].default
    }
    return {*settings_edited(setup.model, source), *moved}


def _is_void(setup: Setup, variant: str) -> bool:
    """Return whether a picked variant does nothing but change settings, which have all been set to something else."""
    source, rules = _source_of(setup, path_of(variant)), setup.model.rules
    assert source
    overruled = [edit for name in settings_overruled(setup.model, source) for edit in rules.entries[name].history]
    lines = (each for each in rules.files[source].items if isinstance(each, t.Decl | t.Edit | t.Use))
    changes = [each for each in lines if not (isinstance(each, t.Decl) and t.is_test(each))]
    return bool(overruled) and all(each in overruled for each in changes)
