"""What lies where in a state: the statements that make one position from another, and formulas that tell two apart."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from attrs import frozen

from gdl import model as m
from gdl.model.types import NONE, Square

from ...runtime import views
from ...runtime.events import TESTER
from ...runtime.layout import UNSEEN
from ...runtime.spelling import Speller
from ...runtime.state import State
from ..parting.differences import is_lasting


@frozen
class Holding:
    """What a value, a pile or a square holds, as it would be written. A stack's runs from the bottom up."""

    component: m.Component
    items: tuple[str, ...]
    is_shuffled: bool = False


Position = dict[str, Holding]  # by the formula that names the place


def position_of(state: State, me: int = 0) -> Position:
    game, speller = state.game, Speller(state.game, me)
    view = views.bare_view(game, state.snapshot.slots)
    found: Position = {}
    for component in game.model.components:
        if not is_lasting(game, component) or (isinstance(component, m.Board) and not component.sort):
            continue
        for copy in range(component.copies):
            codes = view.codes(component, copy)
            if isinstance(component, m.Board):
                for square in component.topology.squares:
                    place = speller.square(component, copy * component.topology.size + square)
                    piece = () if codes[square] == NONE else (speller.value(component.holds, codes[square]),)
                    found[place] = Holding(component, piece)
            elif not _is_on_a_hole(component, copy):
                shuffled = _shuffled(state, component, copy) if UNSEEN in codes else []
                codes = [*shuffled, *(code for code in codes if code != UNSEEN)]
                items = tuple(_spelled(speller, component, code) for code in codes)
                found[speller.place(component, copy)] = Holding(component, items, bool(shuffled))
    return found


def _is_on_a_hole(component: m.Component, copy: int) -> bool:
    board = component.on_board
    return board is not None and copy % board.topology.size in board.topology.holes


def _shuffled(state: State, stack: m.Component, copy: int) -> list[int]:
    area = state.game.lowered.areas[stack]
    start = (area.counts.base or 0) + copy * area.kinds
    return [kind for kind, many in enumerate(state.snapshot.slots[start : start + area.kinds]) for _ in range(many)]


def _spelled(speller: Speller, component: m.Component, code: int) -> str:
    holds = component.holds
    if code != NONE and isinstance(holds, Square) and holds.board.track:
        return holds.board.topology.name(code % holds.board.topology.size)
    return speller.value(holds, code)


def statements(start: Position, wanted: Position) -> list[str]:
    """Those that make the one position into the other. They cannot say who has been shown what."""
    differing = {place: held for place, held in wanted.items() if place in start and not _is_alike(held, start[place])}
    lines = [
        f"set {place} = {held.items[0]}" for place, held in differing.items() if isinstance(held.component, m.Scalar)
    ]
    spare: list[tuple[str, str]] = []  # each piece that must leave a pile or a stack, with its place
    lacking: list[tuple[str, str]] = []
    shuffles = []
    for place, held in differing.items():
        if isinstance(held.component, m.Scalar):
            continue
        leaving, coming = _exchange(start[place], held)
        lacking += [(piece, place) for piece in coming]
        if not isinstance(held.component, m.Board):
            spare += [(piece, place) for piece in leaving]
        elif leaving:
            lines.append(f"remove {place}'s piece")
        if held.is_shuffled and (coming or not start[place].is_shuffled):
            shuffles.append(f"shuffle {place}")
    for piece, place in lacking:
        sources = [source for each, source in spare if each == piece]
        if not sources:
            lines.append(f"add {piece} to {place}")
            continue
        source = max(sources, key=lambda each: each.split()[:-1] == place.split()[:-1])  # the same player's, if any
        spare.remove((piece, source))
        lines.append(f"move {piece} from {source} to {place}")
    return [*lines, *(f"remove {piece} from {place}" for piece, place in spare), *shuffles]


def _has_order(held: Holding) -> bool:
    return not isinstance(held.component, m.Pile) and not held.is_shuffled


def _is_alike(one: Holding, other: Holding) -> bool:
    if _has_order(one) or _has_order(other):
        return (one.items, one.is_shuffled) == (other.items, other.is_shuffled)
    return sorted(one.items) == sorted(other.items)


def _exchange(start: Holding, wanted: Holding) -> tuple[list[str], list[str]]:
    """The pieces that leave a place, and those that come to it."""
    if not _has_order(wanted):
        had, has = Counter(start.items), Counter(wanted.items)
        return list((had - has).elements()), list((has - had).elements())
    kept = 0
    while _has_order(start) and start.items[kept : kept + 1] == wanted.items[kept : kept + 1] != ():
        kept += 1
    return list(start.items[kept:]), list(wanted.items[kept:])


def telling_apart(position: Position, other: Position, counting: bool = True) -> Iterator[str]:
    """Formulas that hold in the position and not in the other, at most one for each place.

    Without `counting`, nothing is said of a deck, whose size depends on all that has gone before.
    """
    for place, held in position.items():
        if place not in other or _is_alike(held, other[place]):
            continue
        theirs = other[place].items
        if isinstance(held.component, m.Scalar):
            yield f"{place} is {held.items[0]}"
        elif isinstance(held.component, m.Board):
            yield f"{place}'s piece is {held.items[0]}" if held.items else f"{place} is empty"
        elif not held.is_shuffled and (gained := [piece for piece in held.items if piece not in theirs]):
            yield f"{gained[-1]} is in {place}"
        elif not held.is_shuffled and (lost := [piece for piece in theirs if piece not in held.items]):
            yield f"{lost[-1]} is not in {place}"
        elif len(held.items) != len(theirs):
            if counting or not held.is_shuffled:
                yield f"count({place}) is {len(held.items)}"
        elif _has_order(held) and _has_order(other[place]) and held.items[-1] != theirs[-1]:
            yield f"{place}'s top is {held.items[-1]}"


def standing(state: State, me: int = 0) -> str:
    """A formula for whose turn it is, or for how the game has ended."""
    speller = Speller(state.game, me)
    if not state.is_over:
        return f"not over and active is {speller.player(views.view(state, None, TESTER).active)}"
    winners = sorted(state.result.winners, key=speller.seat)
    if not winners:
        return "over and winners is empty"
    return " and ".join(
        [*(f"{speller.player(seat)} is in winners" for seat in winners), f"count(winners) is {len(winners)}"]
    )
