"""What a seat's history says about single secrets, found by experiments on imagined states.

Clues only steer the search for a world. A wrong clue just costs time, since a replay decides whether a world fits.
"""

from __future__ import annotations

import bisect
import contextlib
import random
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from gdl import model as m

from ...core import program as c
from ...core.reference import Encoding, Failure
from ...runtime.faults import PlayError
from ...runtime.layout import UNSEEN, Place
from ...runtime.state import Snapshot, State
from ..dealers import likely_values
from .legs import Move, Script, Value
from .probing import PROBE_WORK, Recording, resume_unlisted, stores
from .replay import Replay

_FEW_READS = 2  # a leg that read no more secret values than this says something about each
_MOST_VALUES = 30  # a secret with more possible values than this is not probed
_MOST_KINDS = 150  # nor is a pile with more kinds of piece than this
_PROBE_COST = 1_000


class Clues:
    def __init__(self, replay: Replay) -> None:
        self._replay, self._game, self._sight = replay, replay.game, replay.sight
        self.values: dict[int, dict[int, frozenset[int]]] = defaultdict(dict)  # by moment and slot: the possible values
        self.absent: dict[tuple[Place, int], list[int]] = defaultdict(list)  # the moments when a pile lacked a kind
        self.source: dict[int, Place] = {}  # by moment: the pile that the pieces which were seen came from
        self._moments: dict[int, list[int]] = defaultdict(list)  # by slot: the moments at which it has a clue, in order
        self._effects: dict[tuple[int, int, Value], Mapping[int, int]] = {}
        self._studied: set[int] = set()
        self._cells = [at for place in self._sight.unseen for at in place.cells]

    @property
    def has_values(self) -> bool:
        return bool(self._moments)

    # A clue for a moment describes the state before the leg that leads to that moment.

    def note_shown(self, moment: int) -> None:
        """Record as clues the values that the seat was shown on the way to a moment."""
        before, now = self._replay.view_slots(moment - 1), self._replay.view_slots(moment)
        for at in self._cells:
            if before[at] == UNSEEN and now[at] != UNSEEN and now[at] >= 0:
                self._note(moment, at, frozenset([now[at]]))
        for heard in self._replay.targets[moment].observation.heard:
            if isinstance(heard, tuple) and isinstance(component := self._game.model.components[heard[0]], m.Scalar):
                at = self._game.layout.places(component)[heard[1]].cells.start
                if at in self._sight.place_of and len(heard) == 3 and at not in self.values[moment]:
                    self._note(moment, at, frozenset(heard[2:]))

    def _note(self, moment: int, at: int, allowed: frozenset[int]) -> None:
        if at not in self.values[moment]:
            bisect.insort(self._moments[at], moment)
            self.values[moment][at] = allowed

    def study(self, state: State, moment: int, steps: Script, rng: random.Random) -> None:
        """Find clues from steps that lead to the moment, by testing which changes to one secret would rule them out.

        Each moment is studied only once.
        """
        if moment in self._studied or not steps or state.branches:
            return
        if self._sight.piles and steps[0].mover not in (None, self._replay.seat):
            self._study_piles(state, moment, steps[0].value)
        if len(self._cells) > 1:
            self._study_values(state, moment, steps, rng)
        self._studied.add(moment)

    def _study_values(self, state: State, moment: int, steps: Script, rng: random.Random) -> None:
        read = [at for at in self.reads(state, moment, steps, rng) if not self._sight.place_of[at].sort]
        for at in read if len(read) <= _FEW_READS else ():
            component, slots = self._sight.place_of[at].component, state.snapshot.slots
            assert isinstance(component, m.Scalar)
            domain = likely_values(self._game, component)
            if at in self.values[moment] or len(domain) > _MOST_VALUES:
                continue
            allowed = {slots[at]}
            for value in {*domain} - allowed:
                changed = self.with_slots(state, [*slots[:at], value, *slots[at + 1 :]])
                if changed and self._replay.follow(changed, moment, rng, steps):
                    allowed.add(value)
            if not allowed.issuperset(domain):
                self._note(moment, at, frozenset(allowed))

    def _study_piles(self, state: State, moment: int, option: Value) -> None:
        """Note the kinds of piece that the option rules out of a pile, as when a player does not follow suit."""
        for pile in self.piles_read(state):
            slots = self.with_only_seen(state, moment, pile)
            if len(pile.counts) > _MOST_KINDS or option not in self._options(slots):
                continue
            barred = []
            for kind, at in enumerate(pile.counts):
                if not slots[at]:
                    slots[at] = 1
                    if option not in self._options(slots):
                        barred.append(kind)
                    slots[at] = 0
            for kind in barred:
                bisect.insort(self.absent[pile, kind], moment)

    def with_only_seen(self, state: State, moment: int, pile: Place) -> list[int]:
        """Return the slots, with the pile holding only the pieces that came into sight on the way to the moment."""
        slots, pieces = list(state.snapshot.slots), self._replay.targets[moment].pieces
        assert pile.sort
        for kind, at in enumerate(pile.counts):
            slots[at] = pieces.get((pile.sort, kind), 0)
        return slots

    def lacks(self, pile: Place, kind: int, since: int, until: int) -> bool:
        """Whether the pile is known to have lacked that kind of piece at a moment after `since`, up to `until`."""
        return any(since < moment <= until for moment in self.absent.get((pile, kind), ()))

    # Experiments

    def _options(self, slots: Any) -> list[Encoding]:
        self._replay.budget.spend(_PROBE_COST)
        try:
            return self._game.machine.options(slots[0], slots, [PROBE_WORK])
        except Failure:
            return []

    def with_slots(self, state: State, slots: list[int]) -> State | None:
        """Return the state with these slots, or None if its choice then has no option. Not for sealed blocks."""
        options = self._options(slots) if isinstance(state.pause, c.Choice) else None
        return None if options == [] else State(self._game, Snapshot(tuple(slots), options))

    def _listing_reads(self, state: State) -> list[int]:
        read: list[int] = []
        for mover in state.to_move:
            if mover != self._replay.seat:
                self._replay.budget.spend(5 * _PROBE_COST)
                self._options(recording := Recording(state.snapshot_for(mover).slots))
                read += [at for at in recording.read if at in self._sight.place_of]
        return read

    def piles_read(self, state: State) -> list[Place]:
        """Return the unseen piles that the other seats' options depend on."""
        places = dict.fromkeys(self._sight.place_of[at] for at in self._listing_reads(state))
        return [place for place in places if place in self._sight.piles]

    def reads(self, state: State, moment: int, script: Script, rng: random.Random) -> list[int]:
        """Return the secret slots that a leg reads, in order, when it follows the script as far as it can."""
        replay, pauses = self._replay, self._game.program.pauses
        mover = replay.mover(state)
        slots, moves = Recording(state.snapshot_for(mover).slots), replay.moves(state, mover, replay.targets[moment])
        written: set[int] = set()
        with contextlib.suppress(Failure, PlayError):
            for place in range(max(len(script), 1)):
                scripted = [move for move in moves if place < len(script) and move.value == script[place].value]
                if not moves:
                    break
                replay.budget.spend(10 * _PROBE_COST)
                resume_unlisted(self._game.program, slots, rng.choice(scripted or moves).answer)
                if not isinstance(pauses[slots[0]], c.Pick | c.Draw):
                    break
                written.update(script[place].writes.keys() - slots.read.keys() if script else ())
                moves = replay.moves(State(self._game, Snapshot(slots.contents())), None, replay.targets[moment])
        read = [at for at in slots.read if at in self._sight.place_of and at not in written]
        return list(dict.fromkeys(read + self._listing_reads(state)))

    def agreement(self, moment: int, steps: Script, state: State, mover: int | None, move: Move) -> float:
        """Rank a move by the secret values that it sets: 1 if a later clue confirms one, -2 if it rules one out."""
        key = moment, len(steps), move.value
        if key not in self._effects:
            self._replay.budget.spend(_PROBE_COST)
            stored = stores(self._game.program, state.snapshot_for(mover).slots, move.answer)
            self._effects[key] = {at: value for at, value in stored.items() if at in self._sight.place_of}
        score = 0
        for at, value in self._effects[key].items():
            moments = self._moments.get(at, ())
            if (later := bisect.bisect_right(moments, moment)) < len(moments):
                allowed = self.values[moments[later]][at]
                if value not in allowed:
                    score -= 2
                elif len(allowed) == 1:
                    score += 1
        return score
