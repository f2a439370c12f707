"""Deals again what the seat to move does not know, for OpenSpiel's searches of information sets."""

from __future__ import annotations

import random
from collections.abc import Callable
from weakref import WeakKeyDictionary

from attrs import evolve

from ..bots.inference.particle_filter import Memory
from ..bots.sampling import NoSample, sample
from ..runtime.history import Witness
from ..runtime.match import Entry
from ..runtime.records import Move
from ..runtime.state import State
from .texts import Describer, Past, recollection

_TRIES = 40


class Resampler:
    """Makes samples for one seat. It keeps the bots' memory of the last game that it was asked about."""

    def __init__(self, start: Past, seat: int, describer: Describer) -> None:
        game = start.position.state.game
        self._start, self._seat, self._describer = start, seat, describer
        self._witness, self._memory = Witness(game, seat, seed=0), Memory(game, seat)
        self._entries: WeakKeyDictionary[Past, Entry | None] = WeakKeyDictionary()  # a witness knows them by identity
        self._rng = random.Random()
        self._latest: tuple[Past, Callable[[], State]] | None = None

    def resampled(self, past: Past, seed: float) -> Past:
        """Return a position that the seat cannot tell from this one. Only this seat keeps its recollection there."""
        seat, describer, true = self._seat, self._describer, past.position
        self._rng.seed(seed)
        if not self._latest or self._latest[0] is not past:
            self._latest = past, self._sampler(past)
        _heading, _, recalled = recollection(past, seat, describer).partition("\n")
        _news, facts = past.recalled[seat]
        for _ in range(_TRIES):
            guess = evolve(true, state=self._latest[1](), events=[])
            if guess.following.keys() == true.following.keys() and describer.facts(guess, seat) == facts:
                root = Past(guess)
                root.recalled[seat] = recalled, facts
                return root
        raise NoSample("No other deal fits this view: the options depend on what the seat cannot see. Run `gdl test`.")

    def _sampler(self, past: Past) -> Callable[[], State]:
        state, chain = past.position.state, past.chain()
        if chain[0] is not self._start:  # the game began at a sample, so it has no history to fit
            return lambda: sample(state, self._seat, self._rng)
        for link in chain:
            if link not in self._entries:
                self._entries[link] = _entry(link)
        history = self._witness.history([entry for link in chain if (entry := self._entries[link])])
        return self._memory.sampler(history, state, self._rng)


def _entry(link: Past) -> Entry | None:
    """Return a step as a match would log it, or None for a part of an option that is not yet whole."""
    game = link.position.state.game
    events = game.gather(link.position.events)
    if not link.earlier:
        return Entry(None, events)
    before = link.earlier.position
    if before.seat is None:
        return Entry(None, events, link.number)
    option = before.following[link.number]
    return None if option is None else Entry(Move(before.seat, game.numbering.name(link.number)), events, option)
