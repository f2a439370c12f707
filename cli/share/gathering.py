"""Gathers what a page needs of a game, and does ahead of time what the page cannot do: the bots' self-play."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from gdl.diagnostics import GdlError, UsageError
from gdl.interpreter.bots import tuning_cache
from gdl.interpreter.bots.factory import factory_for
from gdl.interpreter.bots.sensible import prepared
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.testing.exploring import Progress
from gdl.loading.files import BUNDLED, FOR_ANY_GAME, PARTS, Disk, bundled, path_named

from ..browser.lobby import Lobby, Variant, path_of
from ..editor.suggestions import first_variant
from ..table.seating import Setup
from .shelf import Offer, Picks, SharedGame, Tuned, actions_of, shape_of

_ADVICE = "Press Test to find its faults."


def gather(setup: Setup, progress: Progress) -> SharedGame:
    loaded = dict(_sound_variants(setup))
    tunings = _tunings(setup, loaded.values(), progress)  # first, as more players may need more files
    every = [setup.files, *(each.files for each in loaded.values())]
    texts = {name: text for files in every for name, text in files.copies.texts.items()}
    parts = {stem: Disk().open(path) for stem, path in (bundled(PARTS) | bundled(FOR_ANY_GAME)).items()}
    texts |= {part.name: part.text for part in parts.values()}
    public = _public_names(texts)
    by_path = {path_named(name).resolve(): shown for name, shown in public.items()}
    file = public[setup.files.roots[0]]
    numbered = (f"house_rule{f'_{number}' * (number > 1)}.gdl" for number in itertools.count(1))
    rule_file = next(name for name in numbered if name not in public.values())
    links = {(public[origin], name): public[to] for files in every for (origin, name), to in files.copies.links.items()}
    # A house rule can name a file as any other file does, and can name the game, its variants and the bundled parts.
    nameable = {name: to for (_, name), to in links.items()} | {stem: public[part.name] for stem, part in parts.items()}
    nameable |= {_reference(name).strip('"'): name for name in (*(by_path[each.path] for each in loaded), file)}
    links |= {(rule_file, name): to for name, to in nameable.items()}
    return SharedGame(
        file=file,
        picks=Picks([by_path[path_of(each)] for each in setup.variants], setup.settings, setup.players),
        offers=[Offer(by_path[each.path], each.title, each.about) for each in loaded],
        texts={public[name]: text for name, text in texts.items()},
        links=[(origin, name, to) for (origin, name), to in links.items()],
        rule_file=rule_file,
        suggestions=first_variant("Our house rule", _reference(file), Files.open(setup.file).model(), _ADVICE),
        tunings=tunings,
    )


def _sound_variants(setup: Setup) -> Iterator[tuple[Variant, Setup]]:
    """Yield each variant that the lobby offers, with the setup that picks it. One that has errors is left out."""
    lobby = Lobby(setup)
    for variant in lobby.variants:
        try:
            picked = setup if lobby.has(variant) else setup.changed([str(variant.path)], {}, None)
            picked.check()
        except GdlError:
            print(f"{variant.path.name} is left out. `gdl check` will say what is wrong with it.", file=sys.stderr)
        else:
            yield variant, picked


def _public_names(names: Iterable[str]) -> dict[str, str]:
    """Return a name for each file that tells nothing of the folders above the game's own."""
    paths = {name: path_named(name).resolve() for name in names}
    own = [path.parent for path in paths.values() if not path.is_relative_to(BUNDLED)]
    try:
        top = Path(os.path.commonpath(own or [BUNDLED]))
    except ValueError:
        raise UsageError("The game's files are on different drives. Put them in one folder.") from None
    return {
        name: f"(bundled)/{path.relative_to(BUNDLED).as_posix()}"
        if path.is_relative_to(BUNDLED)
        else path.relative_to(top).as_posix()
        for name, path in paths.items()
    }


def _reference(name: str) -> str:
    """Return how a rule file would name this file as its base."""
    return Path(name).stem if path_named(name).is_relative_to(BUNDLED) else f'"{name}"'


def _tunings(setup: Setup, variants: Iterable[Setup], progress: Progress) -> list[Tuned]:
    """Tune the bots for each number of players, and for each variant that no earlier tuning fits."""
    counts = (setup.players,) if setup.players else setup.model.player_counts
    tables = [*((setup, count) for count in counts), *((each, each.players) for each in variants)]
    tunings: dict[str, Tuned] = {}
    for done, (each, players) in enumerate(tables):
        progress("Teaching the bots", done, len(tables))
        try:
            game = CompiledGame(each.files, each.files.model(players, each.settings))
        except UsageError:  # a setting does not allow this many players
            continue
        factory = factory_for(game, native=False)
        if (shape := shape_of(factory)) not in tunings:
            tuning = tuning_cache.encoded(prepared(game, brief=False)[1])
            tunings[shape] = Tuned(shape, game.players, actions_of(factory), tuning)
    return list(tunings.values())
