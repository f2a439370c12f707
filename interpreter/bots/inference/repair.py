"""Changes the unseen steps of a world: to repair a world that misses the next moment, or to stir one that fits."""

from __future__ import annotations

import contextlib
import functools
import random
from collections import Counter

from attrs import evolve

from ...runtime.layout import Place, pieces_in
from .backtracking import Backtracking
from .clues import Clues
from .legs import ImaginedMove, Ranking, Spent, Value
from .replay import Replay
from .shuffling import Shuffle
from .worlds import At, World, extended

_PATIENCE = 3  # after this many changes that get no further, the clues are doubted, since they can be wrong
_BLIND = 0.4  # the share of changes that then ignore the clues
_WANDERING = 6  # after this many fruitless changes, a repair goes back to the world that got furthest
_SETBACK = 0.2  # how often a repair goes on from a blind change that got no further
_NEIGHBORS = 12  # how many of the latest steps that set one component may be redrawn together
_RECENT = 12  # half of all stirring changes only this many of the latest steps
_AFRESH = 0.15  # how often a blind change redraws every free step from some point on


class Repairs:
    def __init__(self, replay: Replay, clues: Clues) -> None:
        self._replay, self._clues = replay, clues

    def advanced(self, world: World, reach: int, rng: random.Random, heeding: bool = False) -> World:
        """Return the world played on toward `reach`, without repair. With `heeding`, clues rank the moves to try."""

        def ranking(moment: int) -> Ranking | None:
            is_hidden = heeding and any(step.writes for step in world.plans.get(moment, ()))
            return functools.partial(self._clues.agreement, moment) if is_hidden else None

        further = extended(self._replay, world, reach, rng, ranking)
        with contextlib.suppress(Spent):
            for moment in range(world.reach, further.reach):
                self._clues.study(further.before(moment), moment, further.leg(moment).steps, rng)
        return further

    def repaired(self, world: World, reach: int, rng: random.Random) -> World:
        """Change the world by local search until it fits or the budget runs out. Return the world that got furthest."""
        best, setbacks = world, 0
        with contextlib.suppress(Spent):
            while world.reach < reach:
                self._replay.budget.spend(10 * len(world.legs) + 500)
                trusts_clues = setbacks < _PATIENCE or rng.random() > _BLIND
                changes = self._by_clues(world, rng) if trusts_clues else {}
                is_blind = not changes
                changes = changes or self._blindly(world, rng)
                if not changes and setbacks > _WANDERING:  # there is nothing to change
                    break
                heeding = bool(self._clues.has_values and (trusts_clues or rng.random() > _BLIND))
                tried = self.advanced(world.changed(changes), reach, rng, heeding)
                setbacks = 0 if tried.reach > best.reach else setbacks + 1
                best = tried if tried.reach >= best.reach else best
                goes_on = setbacks % _WANDERING and (not is_blind or rng.random() < _SETBACK)
                world = tried if goes_on else best
        return best

    def _by_clues(self, world: World, rng: random.Random) -> dict[At, Value]:
        return self._values_mended(world, rng) or self._pieces_mended(world, rng)

    def _values_mended(self, world: World, rng: random.Random) -> dict[At, Value]:
        """Return changes that redraw the step that set each wrong value, or a step that could have set it right."""
        slots, place_of = world.state.snapshot.slots, self._replay.sight.place_of
        changes: dict[At, Value] = {}
        for slot, allowed in self._clues.values[world.reach].items():
            if slots[slot] in allowed:
                continue
            component = place_of[slot].component
            writers = [
                (at, step)
                for at, step in world.steps()
                if step.mover != self._replay.seat
                and any(place_of[each].component is component for each in step.writes)
            ]
            last = [(at, step) for at, step in writers if slot in step.writes][-1:]
            alike = [at for at, step in writers if allowed.intersection(step.writes.values())]
            changes.update({at: () for at, _ in last})
            if rng.random() < 0.5:  # other choices may be in the way, as ships are on a board
                changes.update({at: () for at, step in writers[-_NEIGHBORS:] if step.mover is not None})
            if writers and not (last and last[0][1].mover is None):
                changes[rng.choice(alike or [at for at, _ in last or writers])] = ()
        return changes

    def _pieces_mended(self, world: World, rng: random.Random) -> dict[At, Value]:
        """Return changes that put the pieces that were seen into a likely pile, and the rest where the clues allow."""
        replay, clues, moment, state = self._replay, self._clues, world.reach, world.state
        if not (replay.sight.piles and (shuffle := Shuffle(replay, clues, world, rng))):
            return {}
        piles = [clues.source[moment]] if moment in clues.source else self._sources(world, rng)
        if rng.random() < 0.5:
            shuffle.mix()
        if piles:
            shuffle.bring(pile := rng.choice(piles), self._seen(pile, moment))
        for pile in () if state.branches else replay.sight.piles:
            self._look_ahead(shuffle, pile, moment)
        shuffle.heed_clues()
        return shuffle.changes()

    def _seen(self, pile: Place, moment: int) -> Counter[int]:
        """Return the pieces that came into sight on the way to a moment, less those that the pile was known to hold."""
        replay = self._replay
        before, now = replay.view_slots(moment - 1), replay.view_slots(moment)
        near = [place for place in replay.sight.seen if place.owner in (None, pile.owner)]
        seen = pieces_in(near, now) - pieces_in(near, before) or replay.targets[moment].pieces
        if not pile.size(now) and near:  # the whole pile was laid out, while other pieces may have left sight
            arrivals = [pieces_in([place], now) - pieces_in([place], before) for place in near]
            most = max(arrivals, key=lambda pieces: pieces.total())
            seen = seen | most
        known = Counter(pile.pieces(before))
        return Counter({code: many for (sort, code), many in seen.items() if sort is pile.sort}) - known

    def _look_ahead(self, shuffle: Shuffle, pile: Place, start: int) -> None:
        """Also bring into the pile the pieces played from it at later moments, which saves a repair for each."""
        for moment in range(start + 1, len(self._replay.targets)):
            sizes = [pile.size(self._replay.view_slots(each)) for each in (moment - 2, moment - 1, moment)]
            if sizes[1] > sizes[0] or sizes[2] > sizes[1]:
                break
            if (seen := self._seen(pile, moment)).total() == sizes[1] - sizes[2] > 0:
                shuffle.bring(pile, seen)
            shuffle.horizons[pile] = moment

    def _sources(self, world: World, rng: random.Random) -> list[Place]:
        """Return the piles that may be why the next leg does not fit.

        If the leg fits when one pile holds only the pieces that were seen, that pile is noted as their source.
        """
        replay, clues, moment, state = self._replay, self._clues, world.reach, world.state
        read = dict.fromkeys(replay.sight.place_of[at] for at in self._reads(world, rng))
        piles = [place for place in read if place in replay.sight.piles]
        if state.branches:
            target = replay.targets[moment]
            givers = {step.mover for step in target.solved or () if target.piece_codes.intersection(step.value[1:])}
            return [pile for pile in piles if pile.owner in givers] or piles
        for pile in clues.piles_read(state):
            emptied = clues.with_slots(state, clues.with_only_seen(state, moment, pile))
            if emptied and (leg := Backtracking(replay, moment, rng, loosely=True).leg(emptied)):
                clues.study(emptied, moment, leg.steps, rng)
                clues.source[moment] = pile
                return [pile]
        return piles

    def _reads(self, world: World, rng: random.Random) -> list[int]:
        script = world.plans.get(world.reach) or self._replay.targets[world.reach].solved or ()
        return self._clues.reads(world.state, world.reach, script, rng)

    def _blindly(self, world: World, rng: random.Random) -> dict[At, Value]:
        """Return changes that ignore the clues: redraw a step that set what the next leg reads, or any unseen step."""
        if not (free := self._free_steps(world)):
            return {}
        if rng.random() < _AFRESH:
            start = rng.choice([0, rng.randrange(len(free))])
            return {at: () for at, _ in free[start:]}
        writers = {slot: at for at, step in free for slot in step.writes}
        suspects = list(dict.fromkeys(writers[slot] for slot in self._reads(world, rng) if slot in writers))
        if suspects and rng.random() > _BLIND:
            return {rng.choice([suspects[0], rng.choice(suspects)]): ()}
        return {free[-1 - int(len(free) * rng.random() ** 2)][0]: ()}  # a later step is likelier to be picked

    def _free_steps(self, world: World) -> list[tuple[At, ImaginedMove]]:
        """Return the steps that, as far as is known, could have gone another way without the seat noticing."""
        replay = self._replay
        return [
            (at, step)
            for at, step in world.steps()
            if step.mover != replay.seat
            and (step.writes or (step.probability < 1 and replay.targets[at.moment].may_vary(at.place)))
        ]

    def stirred(self, world: World, rng: random.Random) -> World:
        """Return the world after one Metropolis-Hastings step.

        Repairs favor some worlds, and enough stirring restores the true odds. A proposal redraws one or two steps,
        exchanges two, or redraws all from some step on. The other seats are assumed to choose at random.
        """
        replay = self._replay
        replay.budget.spend(10 * len(world.legs) + 500)
        if not (free := self._free_steps(world)):
            return world
        earliest = rng.choice([0, max(len(free) - _RECENT, 0)])
        start = rng.randrange(earliest, len(free))
        (one, step), (other, twin) = free[start], rng.choice(free[earliest:])
        changes: dict[At, Value] = rng.choice(
            [
                {one: ()},
                {one: (), other: ()},
                {one: twin.value, other: step.value} if step.pause == twin.pause else {one: ()},
                {at: () for at, _ in free[start:]},
            ]
        )
        changed, odds = world.changed(changes), 1.0
        legs, state, last = list(changed.legs), changed.state, max(changes).moment
        for moment in range(changed.reach, world.reach):
            if moment > last and state == world.before(moment):
                legs += world.legs[moment - world.first :]
                break
            if not (leg := replay.follow(state, moment, rng, changed.plans[moment])):
                return world
            for planned, old, new in zip(changed.plans[moment], world.leg(moment).steps, leg.steps, strict=False):
                if planned.value and (new.pause, new.mover) == (old.pause, old.mover) and new.mover != replay.seat:
                    odds *= new.probability / old.probability
            legs.append(leg)
            state = leg.state
        proposed = evolve(world, legs=tuple(legs))
        odds *= len(free) / max(len(self._free_steps(proposed)), 1)
        return proposed if rng.random() < odds else world
