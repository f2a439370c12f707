"""Which pieces and values are out of a seat's sight, going by an imagined state from earlier in the game."""

from __future__ import annotations

import contextlib
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from attrs import frozen

from gdl import model as m

from ..runtime.compiled import CompiledGame
from ..runtime.faults import PlayError
from ..runtime.match import by_chance
from ..runtime.state import State
from ..runtime.views import UNSEEN
from .sight import Place, indexes, owner_of

_LONGEST_SETUP = 2_000  # rolls and draws


@frozen
class Recollection:
    """What is left of a seat's history when no world can be found that fits all of it."""

    state: State | None = None  # imagined, and fitting the history up to some moment
    seen_since: frozenset[tuple[m.Sort, int]] = frozenset()  # pieces
    is_new: bool = False  # the state is of a new game, and may have put other pieces out of play than the true one did


NOTHING = Recollection()


def after_setup(game: CompiledGame, rng: random.Random) -> State:
    """A new game, at its first choice."""
    state = game.start()
    with contextlib.suppress(PlayError):
        for _ in range(_LONGEST_SETUP):
            if not state.is_chance:
                break
            state = state.apply(by_chance(state, rng))
    return state


class Census:
    """Hands out what the seat's masked `slots` leave unaccounted for. With no recollection, that is by the rules' piles."""

    def __init__(
        self, game: CompiledGame, slots: Sequence[int], recollection: Recollection, rng: random.Random
    ) -> None:
        self._game, self._slots, self._rng = game, tuple(slots), rng
        self._earlier = recollection.state.snapshot.slots if recollection.state else None
        self._seen_since, self._is_new = recollection.seen_since, recollection.is_new
        self._pools: dict[tuple[m.Sort, int | None], list[int]] = {}  # by owner; the last piece is handed out first
        self.values: dict[int, int] = {}  # by slot
        for sort in game.model.sorts:
            self._count_pieces(sort)
        for component, area in game.lowered.areas.items():
            if isinstance(component, m.Variable | m.Token) and not component.is_open:
                self._count_values(component, indexes(area.cells, 0, area.cells.size))

    def piece(self, container: m.Container, copy: int) -> int:
        assert container.sort
        sort = container.sort
        others = (pool for (each, _), pool in self._pools.items() if each is sort)
        pools = (self._pools.get((sort, owner_of(container, copy))), self._pools[sort, None], *others)
        if pool := next(filter(None, pools), None):
            return pool.pop()
        seen = sorted(code for each, code in self._seen_since if each is sort)  # they may have been added since
        return self._rng.choice(seen or range(sort.count))

    def _count_pieces(self, sort: m.Sort) -> None:
        """Where no unseen pile is shared, as in a deck-building game, each seat's pieces are kept apart."""
        areas = {each: area for each, area in self._game.lowered.areas.items() if isinstance(each, m.Container)}
        areas = {each: area for each, area in areas.items() if each.sort is sort}
        then: dict[int | None, Counter[int]] = defaultdict(Counter)
        now: dict[int | None, Counter[int]] = defaultdict(Counter)
        for container, area in areas.items():
            for copy in range(container.copies):
                cells, counts = indexes(area.cells, copy, area.room), indexes(area.counts, copy, area.kinds)
                place, seat = Place(area, copy, cells, counts, range(0)), owner_of(container, copy)
                now[seat].update(place.pieces(self._slots))
                then[seat].update(place.pieces(self._earlier) if self._earlier else ())
        everything = sum(then.values(), Counter[int]()) if self._earlier else self._game.model.population(sort)
        unseen = everything - sum(now.values(), Counter[int]())
        if self._is_new:
            put_away = self._game.model.population(sort) - everything - sum(now.values(), Counter[int]())
            stand_ins = [code for code in self._shuffled(sort, put_away) if (sort, code) not in self._seen_since]
            unseen.update(stand_ins[: sum((sort, code) in self._seen_since for code in unseen)])
        if all(each.is_open or each.owner.copies_per_seat for each in areas):
            for seat in range(self._game.players):
                own = (then[seat] - now[seat]) & unseen
                unseen -= own
                self._pools[sort, seat] = self._shuffled(sort, own)
        self._pools[sort, None] = self._shuffled(sort, unseen)

    def _shuffled(self, sort: m.Sort, pieces: Counter[int]) -> list[int]:
        """If there are too many, it is those that were seen in the meantime that have left the game."""
        pool = sorted(pieces.elements())
        self._rng.shuffle(pool)
        spare = [code for code in dict.fromkeys(pool) if (sort, code) in self._seen_since]
        for code in spare:
            pool.remove(code)
        return spare + pool

    def _count_values(self, component: m.Scalar, cells: range) -> None:
        """Once they have been set, values such as roles keep their numbers, and where they can their places."""
        if not self._earlier or [self._earlier[at] for at in cells] == list(component.initial):
            return
        left = Counter(self._earlier[at] for at in cells) - Counter(self._slots[at] for at in cells)
        unseen = [at for at in cells if self._slots[at] == UNSEEN]
        self._rng.shuffle(unseen)
        for at in unseen:
            if left[self._earlier[at]]:
                left[self._earlier[at]] -= 1
                self.values[at] = self._earlier[at]
        spare = sorted(left.elements())
        self._rng.shuffle(spare)
        self.values.update(zip([at for at in unseen if at not in self.values], spare, strict=False))
