"""Everything that a shared page knows of its game: the files, the variants on offer, and the bots' tunings."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Sequence
from typing import Any

from attrs import evolve, frozen

from gdl import limits
from gdl.diagnostics import UsageError, error, suggest
from gdl.interpreter.bots import tuning_cache
from gdl.interpreter.bots.dealers import dealer_for, kinds_of_choice, pools_of
from gdl.interpreter.bots.factory import KernelFactory, Tuning
from gdl.interpreter.runtime.compiled import Files
from gdl.loading.decoding import normalized
from gdl.loading.files import Copies, Purpose
from gdl.source import Source
from gdl.syntax.tree import Name

from ..browser.lobby import path_of


@frozen
class Offer:
    """A variant that can be picked."""

    file: str
    title: str
    about: str


@frozen
class Picks:
    """The rules and seats that a lobby has picked."""

    variants: Sequence[str]
    settings: dict[str, str]
    players: int | None


@frozen
class Tuned:
    """What self-play found for one set of rules and one number of players."""

    shape: str
    players: int
    actions: list[str]
    tuning: dict[str, Any]  # as `tuning_cache` encodes it


@frozen
class SharedGame:
    """The contents of `game.json`. Files are named as a record names them."""

    file: str
    picks: Picks  # as the lobby opens
    offers: list[Offer]
    texts: dict[str, str]  # by file
    links: list[tuple[str, str, str]]  # a file, a name in it, and the file that the name leads to
    rule_file: str  # the name of the house rule's file
    suggestions: str  # the text that a house rule starts from
    tunings: list[Tuned]

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> SharedGame:
        offers, tunings = [Offer(**each) for each in content["offers"]], [Tuned(**each) for each in content["tunings"]]
        return evolve(cls(**content), picks=Picks(**content["picks"]), offers=offers, tunings=tunings)


class Shelf:
    """Loads a shared game's files, and one house rule. It never reads the disk."""

    def __init__(self, game: SharedGame) -> None:
        self.game = game
        self._sources = {name: Source(name, text) for name, text in game.texts.items()}
        self._links = {(origin, name): target for origin, name, target in game.links}
        offered = (game.rule_file, *(each.file for each in game.offers))
        self._by_path = {str(path_of(name)): name for name in offered}  # a lobby names a variant by its path

    def house_rule(self, text: str) -> Source:
        """Return a text as the house rule's file. Raises RulesError if it is too long."""
        data = text.encode(errors="replace")
        if len(data) > limits.RULE_FILE_BYTES:
            raise error(f"the house rule is larger than the limit of {limits.RULE_FILE_BYTES:,} bytes", None)
        return Source(self.game.rule_file, normalized(data.decode()))

    def open(self, file: str, variants: Sequence[str], rule: Source | None = None) -> Files:
        known = self._sources | ({rule.name: rule} if rule else {})
        roots = file, *(self._by_path.get(each, each) for each in variants)
        if missing := [each for each in roots if each not in known]:
            raise UsageError(f"This page has no variant called `{missing[0]}`.")
        copies = Copies(self)
        return Files(copies, tuple(copies.keep(known[each]).name for each in roots))

    def follow(self, reference: Name, purpose: Purpose) -> Source:
        origin = reference.span.source.name
        if not (target := self._links.get((origin, reference.text))):
            names = (name for each, name in self._links if each == origin)
            hint = suggest(reference.text, names, "A house rule can use only the files that were shared with the game.")
            raise error(f"this page has no file `{reference.text}`", reference.span, hint)
        return self._sources[target]

    def tuning_for(self, factory: KernelFactory) -> Tuning:
        """Return what self-play found for rules of the same shape, or else for the rules that are most like these.

        Of a tuning of another shape, only how far it looks ahead applies. A choice that made no difference in other
        rules may make one in these, so none is taken to be blind.
        """
        shape, actions = shape_of(factory), set(actions_of(factory))

        def distance(each: Tuned) -> tuple[bool, int, int]:
            return each.shape != shape, len(actions ^ set(each.actions)), abs(each.players - factory.game.players)

        nearest = min(self.game.tunings, key=distance)
        tuning = tuning_cache.decoded(nearest.tuning)
        if nearest.shape == shape:
            return evolve(tuning, blind=())
        return evolve(factory.untuned, rollout=tuning.rollout) if tuning.rollout.tries else factory.untuned


def actions_of(factory: KernelFactory) -> list[str]:
    return sorted({action for kind in kinds_of_choice(factory.game) for action in kind})


@functools.lru_cache(maxsize=8)
def shape_of(factory: KernelFactory) -> str:
    """Return a digest of the game's aims, and of all that a tuning's numbers refer to. Rules alike in it can share one."""
    game, model, measures = factory.game, factory.game.model, factory.measures
    aims = [model.score, model.bot_score, *(each.condition.body for each in game.lowered.endings if each.kind.is_win)]
    shape = [
        game.players,
        [each.span.text for each in aims if each],
        measures.common,
        [role.name for role in measures.own],
        [(sort.name, sort.count) for sort in model.sorts],
        kinds_of_choice(game),
        (factory.topics.count, factory.topics.cards),
        [(pool.width, sorted(set(pool.rows))) for pool in pools_of(dealer_for(game))],
    ]
    return hashlib.sha256(repr(shape).encode()).hexdigest()[:16]
