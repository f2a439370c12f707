"""Exchanges the pieces that a seat has not seen among their places, as if other ones had been drawn."""

from __future__ import annotations

import random
from collections import Counter, defaultdict

from attrs import define

from gdl import model as m

from ...runtime.layout import Place
from ...runtime.state import Snapshot, State
from .clues import Clues
from .legs import ImaginedMove, Value
from .replay import Replay
from .worlds import At, World

_EXCHANGES = 60  # how many exchanges are tried, to move pieces out of places that a clue rules out


@define(eq=False)
class _Piece:
    place: Place
    slot: int  # the piece's cell, or the count that it is part of
    was: int  # its kind before any exchange
    kind: int
    arrived: int  # the moment by which it was in that place
    draw: At | None  # the draw that decided its kind; None while it is in a shuffled deck
    is_needed: bool = False  # `bring` put it here, so it must stay


class Shuffle:
    """A rearrangement of the unseen pieces at the end of a world.

    Pieces are exchanged only between places that draws have linked, such as a deck and the hands dealt from it.
    """

    def __init__(self, replay: Replay, clues: Clues, world: World, rng: random.Random) -> None:
        self._replay, self._clues, self._world, self._rng = replay, clues, world, rng
        self.horizons: dict[Place, int] = {}  # for a pile, a later moment up to which it is to fit the clues
        self._arrivals: dict[int, int] = {}
        self._draws: dict[tuple[object, int], list[tuple[At, ImaginedMove]]] = defaultdict(list)
        self._linked: dict[Place, list[Place]] = {}
        self._returns: dict[tuple[object, int], At] = {}  # when each kind of piece was last shuffled into a deck
        slots = list(world.root.snapshot.slots)
        for at, step in world.steps():
            self._note_returns(at, step, slots)
            self._arrivals.update(dict.fromkeys(step.writes, at.moment))
            if step.mover is None and (sort := replay.drawn_sort(step.pause)) and replay.hides_a_piece(step):
                self._draws[sort, step.value[0]].append((at, step))
                self._link([place for slot in step.writes if (place := replay.sight.place_of[slot]).sort is sort])
        groups = {id(group): group for group in self._linked.values()}.values()
        self._groups = [[piece for place in group for piece in self._pieces_in(place)] for group in groups]

    def __bool__(self) -> bool:
        return any(len({piece.place for piece in group}) > 1 for group in self._groups)

    def _note_returns(self, at: At, step: ImaginedMove, slots: list[int]) -> None:
        for slot, value in step.writes.items():
            place = self._replay.sight.place_of[slot]
            if isinstance(place.component, m.Stack) and slot in place.counts and value > slots[slot]:
                self._returns[place.sort, slot - place.counts.start] = at
            slots[slot] = value

    def _link(self, places: list[Place]) -> None:
        merged = list(dict.fromkeys(each for place in places for each in self._linked.get(place, [place])))
        self._linked.update(dict.fromkeys(merged, merged))

    def _pieces_in(self, place: Place) -> list[_Piece]:
        slots, seen = self._world.state.snapshot.slots, self._replay.view_slots(self._world.reach - 1)
        found = [(at, slots[at]) for at in place.cells if slots[at] >= 0 and seen[at] < 0]
        found += [(at, kind) for kind, at in enumerate(place.counts) for _ in range(slots[at] - seen[at])]
        pieces = []
        for slot, kind in found:
            draws, draw = self._draws[place.sort, kind], None
            if slot in place.cells or place in self._replay.sight.piles:
                if not draws:  # the piece got there without a draw
                    continue
                draws.remove(drawn := next((each for each in reversed(draws) if slot in each[1].writes), draws[-1]))
                draw = drawn[0]
            pieces.append(_Piece(place, slot, kind, kind, self._arrivals.get(slot, -1), draw))
        return pieces

    def _is_misplaced(self, piece: _Piece, kind: int) -> bool:
        if piece.draw and kind != piece.was and piece.draw < self._returns.get((piece.place.sort, kind), piece.draw):
            return True
        return self._clues.lacks(piece.place, kind, piece.arrived, self.horizons.get(piece.place, self._world.reach))

    def mix(self) -> None:
        for group in self._groups:
            kinds = [piece.kind for piece in group]
            self._rng.shuffle(kinds)
            for piece, kind in zip(group, kinds, strict=True):
                piece.kind = kind

    def bring(self, pile: Place, kinds: Counter[int]) -> None:
        """Move pieces of these kinds into the pile by exchanges, as far as such pieces can be found."""
        group = next((each for each in self._groups if any(piece.place is pile for piece in each)), [])
        for kind in self._rng.sample(list(kinds.elements()), kinds.total()):
            free = [piece for piece in group if not piece.is_needed]
            inside, alike = [each for each in free if each.place is pile], [each for each in free if each.kind == kind]
            if there := [piece for piece in alike if piece.place is pile]:
                inside = alike = there[:1]
            allowed = [piece for piece in inside if not self._is_misplaced(piece, kind)] or inside
            if alike and allowed:
                one = self._rng.choice([piece for piece in allowed if not kinds[piece.kind]] or allowed)
                other = self._rng.choice(alike)
                one.kind, other.kind, one.is_needed = kind, one.kind, True

    def heed_clues(self) -> bool:
        """Exchange pieces out of the places that the clues rule out, and return whether that succeeded for all."""
        is_sound = True
        for group in self._groups:
            free = [piece for piece in group if not piece.is_needed]
            for _ in range(_EXCHANGES):
                if not (wrong := [piece for piece in free if self._is_misplaced(piece, piece.kind)]):
                    break
                one = self._rng.choice(wrong)
                others = [each for each in free if not self._is_misplaced(one, each.kind)] or [one]
                other = self._rng.choice([each for each in others if not self._is_misplaced(each, one.kind)] or others)
                one.kind, other.kind = other.kind, one.kind
            else:
                is_sound = False
        return is_sound

    def changes(self) -> dict[At, Value]:
        """Return the exchanges as changes to the world's draws, and to later secret choices of those pieces."""
        world, place_of = self._world, self._replay.sight.place_of
        changed = [piece for group in self._groups for piece in group if piece.kind != piece.was and piece.draw]
        values: dict[At, Value] = {}
        for piece in changed:
            assert piece.draw
            values[piece.draw] = (piece.kind, *world.leg(piece.draw.moment).steps[piece.draw.place].value[1:])
        by_kind = {(piece.place.sort, piece.was): piece for piece in changed}
        for at, step in world.steps():
            if step.mover not in (None, self._replay.seat) and step.writes:
                moved = {
                    (place.sort, slot - place.counts.start)
                    for slot in step.writes
                    if slot in (place := place_of[slot]).counts
                }
                pieces = [by_kind[each] for each in moved if each in by_kind]
                if renamed := {piece.was: piece.kind for piece in pieces if piece.draw and piece.draw < at}:
                    values[at] = (step.value[0], *(renamed.get(field, field) for field in step.value[1:]))
        return values

    def state(self) -> State:
        """Return the world's last state with the exchanges made. No replay has checked that it fits the history."""
        state = self._world.state
        slots = list(state.snapshot.slots)
        for piece in (piece for group in self._groups for piece in group):
            if piece.slot in piece.place.cells:
                slots[piece.slot] = piece.kind
            else:
                slots[piece.slot] -= 1
                slots[piece.place.counts[piece.kind]] += 1
        return State(state.game, Snapshot(tuple(slots), state.snapshot.options))
