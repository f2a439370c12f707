"""Works out which pieces and values are out of a seat's sight, from an imagined state of earlier in the game."""

from __future__ import annotations

import contextlib
import random
from collections import Counter
from collections.abc import Iterator, Sequence

from attrs import frozen

from gdl import model as m

from ...runtime.compiled import CompiledGame
from ...runtime.faults import PlayError
from ...runtime.layout import UNSEEN, Place
from ...runtime.match import by_chance
from ...runtime.state import State
from ..kernels.dealing import ANYONE

_LONGEST_SETUP = 2_000  # rolls and draws


@frozen
class Recollection:
    """What is left of a seat's history when no world can be found that fits all of it."""

    state: State | None = None  # an imagined state that fits the history up to some moment
    seen_since: frozenset[tuple[m.Sort, int]] = frozenset()  # the pieces that the seat has seen since that moment
    is_new: bool = False  # the state is from a new game, which may have put different pieces out of play


NOTHING = Recollection()


def after_setup(game: CompiledGame, rng: random.Random) -> State:
    """Return a new game, played at random up to its first choice."""
    state = game.start()
    with contextlib.suppress(PlayError):
        for _ in range(_LONGEST_SETUP):
            if not state.is_chance:
                break
            state = state.apply(by_chance(state, rng))
    return state


class Census:
    """Counts the pieces and values that are missing from a seat's blotted `slots`.

    It compares them with the recollection's state, or if there is none, with the pieces that the rules start with.
    """

    def __init__(
        self, game: CompiledGame, slots: Sequence[int], recollection: Recollection, rng: random.Random
    ) -> None:
        self._game, self._slots, self._rng = game, slots, rng
        self._earlier = recollection.state.snapshot.slots if recollection.state else None
        self._seen_since, self._is_new = recollection.seen_since, recollection.is_new

    def bags(self, sort: m.Sort) -> Iterator[tuple[int, list[int]]]:
        """Yield the unseen pieces of a sort as (owner, bag): any seat's own bag, and last the bag for ANYONE.

        A seat's pieces are kept apart only where no unseen pile is shared, as in a deck-building game.
        """
        places = [place for place in self._game.layout.all_places() if place.sort is sort]
        seen_since = {code for each, code in self._seen_since if each is sort}
        unseen, wanted = self._unseen(sort, places, seen_since), self._blanks(places)
        if all(place.component.is_open or place.owner is not None for place in places):
            for seat in range(self._game.players):
                own = [place for place in places if place.owner == seat]
                pieces = (_pieces(own, self._earlier) - _pieces(own, self._slots)) & unseen
                bag = self._at_most(self._blanks(own), pieces, seen_since)
                unseen, wanted = unseen - Counter(bag), wanted - len(bag)
                yield seat, bag
        bag = self._at_most(wanted, unseen, seen_since)
        added = self._rng.choices(sorted(seen_since), k=wanted - len(bag)) if seen_since else []
        yield ANYONE, bag + added

    def _unseen(self, sort: m.Sort, places: Sequence[Place], seen_since: set[int]) -> Counter[int]:
        population, known = self._game.model.population(sort), _pieces(places, self._slots)
        everything = _pieces(places, self._earlier) if self._earlier else population
        unseen = everything - known
        # A piece that the true game has shown cannot have been put out of play there. So bring back as many of the
        # pieces that the new game put away.
        if self._is_new:
            put_away = [code for code in (population - everything - known).elements() if code not in seen_since]
            unseen.update(self._rng.sample(put_away, min(len(put_away), len(seen_since & unseen.keys()))))
        return unseen

    def _blanks(self, places: Sequence[Place]) -> int:
        """Return how many pieces have been blotted out of these places."""
        slots = self._slots
        unordered = sum(
            slots[place.counted.start] - sum(slots[at] for at in place.counts) for place in places if place.counts
        )
        return unordered + sum(slots[at] == UNSEEN for place in places for at in place.cells)

    def _at_most(self, wanted: int, pieces: Counter[int], seen_since: set[int]) -> list[int]:
        """Return up to `wanted` of the pieces at random. Those seen since, which may be gone, are dropped first."""
        spare = Counter(seen_since & pieces.keys())
        rest, last = sorted((pieces - spare).elements()), sorted(spare)
        self._rng.shuffle(rest)
        self._rng.shuffle(last)
        return (rest + last)[:wanted]

    def values(self) -> dict[int, int]:
        """Return guesses, by slot, for the secret values that the recollected state had already set.

        Values such as roles occur as many times as they did in that state, and stay in the same places where they can.
        """
        found: dict[int, int] = {}
        for component in self._game.model.components:
            if self._earlier and isinstance(component, m.Variable | m.Token) and not component.is_open:
                cells = [place.cells.start for place in self._game.layout.places(component)]
                if [self._earlier[at] for at in cells] != list(component.initial):
                    found |= self._rearranged(cells, self._earlier)
        return found

    def _rearranged(self, cells: Sequence[int], earlier: Sequence[int]) -> dict[int, int]:
        left = Counter(earlier[at] for at in cells) - Counter(self._slots[at] for at in cells)
        unseen, found = [at for at in cells if self._slots[at] == UNSEEN], dict[int, int]()
        self._rng.shuffle(unseen)
        for at in unseen:
            if left[earlier[at]]:
                left[earlier[at]] -= 1
                found[at] = earlier[at]
        spare = sorted(left.elements())
        self._rng.shuffle(spare)
        return found | dict(zip([at for at in unseen if at not in found], spare, strict=False))


def _pieces(places: Sequence[Place], slots: Sequence[int] | None) -> Counter[int]:
    return Counter(code for place in places for code in place.pieces(slots)) if slots else Counter()
