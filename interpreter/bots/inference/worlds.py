"""A world: an imagined game, with every secret in it, that fits a seat's history up to some moment."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from ...runtime.state import State
from .backtracking import Backtracking
from .legs import ImaginedMove, Leg, Ranking, Script, Spent, Value
from .replay import Replay


class At(NamedTuple):
    """The position of a step in a world."""

    moment: int  # the moment that the step's leg leads to
    place: int  # the step's index in that leg


@frozen(eq=False)
class World:
    root: State
    first: int = 0  # the moment that its first leg leads to; what came before can no longer be changed
    legs: tuple[Leg, ...] = ()
    plans: Mapping[int, Script] = Factory(dict)  # for later moments, the steps that fitted before a change

    @property
    def reach(self) -> int:
        """The first moment that the world has not reached."""
        return self.first + len(self.legs)

    @property
    def state(self) -> State:
        return self.legs[-1].state if self.legs else self.root

    def leg(self, moment: int) -> Leg:
        return self.legs[moment - self.first]

    def before(self, moment: int) -> State:
        return self.leg(moment - 1).state if moment > self.first else self.root

    def steps(self) -> Iterator[tuple[At, ImaginedMove]]:
        for moment, leg in enumerate(self.legs, self.first):
            for place, step in enumerate(leg.steps):
                yield At(moment, place), step

    def with_only(self, legs: int) -> World:
        """Return the world with only this many of its latest legs."""
        first = max(self.first, self.reach - legs)
        return evolve(self, root=self.before(first), first=first, legs=self.legs[first - self.first :])

    def changed(self, values: Mapping[At, Value]) -> World:
        """Return the world taken back to the earliest change, with the changed steps in its plans.

        A step that is given an empty value will be chosen afresh.
        """
        start = min((at.moment for at in values), default=self.reach)
        plans = dict(self.plans)
        for moment in range(start, self.reach):
            plans[moment] = [
                step.with_value(values[at]) if (at := At(moment, place)) in values else step
                for place, step in enumerate(self.leg(moment).steps)
            ]
        return evolve(self, legs=self.legs[: start - self.first], plans=plans)


def extended(
    replay: Replay,
    world: World,
    reach: int,
    rng: random.Random,
    ranking: Callable[[int], Ranking | None] = lambda _: None,
) -> World:
    """Return the world played on toward `reach`, for as long as it fits the history and the budget lasts."""
    legs, state = list(world.legs), world.state
    try:
        for moment in range(world.reach, reach):
            if not (leg := Backtracking(replay, moment, rng, ranking(moment)).leg(state, world.plans.get(moment, ()))):
                break
            legs.append(leg)
            state = leg.state
    except Spent:
        pass
    plans = {moment: script for moment, script in world.plans.items() if moment >= world.first + len(legs)}
    return evolve(world, legs=tuple(legs), plans=plans)
