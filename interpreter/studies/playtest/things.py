"""The things that a player can choose or come to have, and how to read them off options and states.

All are found from the model. A thing is a member of a family, such as one card among the cards that can be bought.
"""

from __future__ import annotations

import enum
import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from attrs import frozen

from gdl import model as m
from gdl.model.types import NONE, NUMBER, PLAYER, TRUTH, List, Piece, Square, Type, Word, board_of
from gdl.syntax import tree as t

from ...core import program as c
from ...core.reference import Encoding, Failure
from ...engines.protocol import Vector
from ...lowering.areas import Area
from ...lowering.notices import GroupKind
from ...runtime import events
from ...runtime.compiled import CompiledGame
from ...runtime.state import DECLINE, action_name

_MOST_SLOTS = 20_000  # of one component; a larger one is not followed
_MOST_CACHED = 200_000  # options

Thing = tuple[int, int]  # the place of its family, and its code
Holding = tuple[int, Thing, int]  # a seat, a thing, and how many
Reader = Callable[[int], Holding | None]  # from the value of one slot


class Source(enum.StrEnum):
    """How a player comes by a thing."""

    ACTION = "action"
    CHOSEN = "chosen"  # as a part of an action
    HELD = "held"  # it came into a pile, value or board of theirs
    OCCUPIED = "occupied"  # a piece or token of theirs came to the square
    DRAWN = "drawn"  # in their turn, though nobody ever owns one


@frozen
class Family:
    source: Source
    name: str  # of the action, the component or the sort
    type: Type
    part: str = ""  # of the action

    @property
    def is_ordered(self) -> bool:
        """Whether each member is like its neighbors and unlike those far off, as numbers and a track's squares are."""
        return self.source is not Source.ACTION and (self.type is NUMBER or m.on_track(self.type))


ACTIONS = 0  # the place of their family; an action's code is its place in `Things.actions`


class Things:
    """The things of one game, by family. The families come in the same order in every process."""

    def __init__(self, game: CompiledGame) -> None:
        self._game = game
        entries = game.model.rules.entries
        declared = [name for name, entry in entries.items() if isinstance(entry.declaration, t.Action)]
        offered = [action for decision in game.lowered.decisions.values() for action in decision.actions]
        self.actions = list(dict.fromkeys([*declared, *(action.name for action in offered), DECLINE]))
        self.declared_actions = frozenset(declared)
        self.families = [Family(Source.ACTION, "", NUMBER)]
        self._parts = {action: [self._part(action, var) for var in action.chosen] for action in offered}
        self._options: dict[tuple[bytes, Encoding], tuple[Thing, ...]] = {}
        self._readers: dict[int, list[Reader]] = defaultdict(list)
        for area in game.lowered.areas.values():
            if area.cells.size + area.counts.size <= _MOST_SLOTS:
                for slot, reader in self._readers_of(area):
                    self._readers[slot].append(reader)
        self.slots = np.array(list(self._readers), np.intp)  # those that `arrivals` compares
        self._by_place = list(self._readers.values())
        self.draws = self._draws()  # the family of what is drawn at each of some pauses

    def name(self, thing: Thing) -> str:
        family, code = thing
        return self.actions[code] if family == ACTIONS else self._game.wording.name(self.families[family].type, code)

    def countable(self, most: int) -> list[Thing]:
        """Return at most `most` cards and words, in whole families."""
        found: list[Thing] = []
        for place, family in enumerate(self.families):
            codes: Sequence[int] = sorted(family.type.codes) if isinstance(family.type, Word) else ()
            if isinstance(family.type, Piece):
                codes = range(family.type.sort.count)
            if len(found) + len(codes) <= most:
                found += [(place, code) for code in codes]
        return found

    def action_of(self, pause: int, index: int) -> Thing:
        """Return the action that an option takes, given the option's first field."""
        return ACTIONS, self.actions.index(action_name(self._game.decision(pause), index))

    def _family(self, source: Source, name: str, type: Type, part: str = "") -> int:
        family = Family(source, name, type, part)
        if family not in self.families:
            self.families.append(family)
        return self.families.index(family)

    # Options

    def _part(self, action: m.Action, var: m.Var) -> int | None:
        type = var.type
        while isinstance(type, List):
            type = type.item
        if not (isinstance(type, Piece | Square | Word) or type in (NUMBER, TRUTH)):
            return None
        return self._family(Source.CHOSEN, action.name, type, var.name)

    def in_options(self, slots: Vector, options: list[list[int]]) -> list[tuple[Thing, ...]]:
        """Return each option's action and then its parts. A part is in the option, or in a local saved by the pause."""
        context, found = slots[: 1 + self._game.program.frame].tobytes(), []
        if len(self._options) > _MOST_CACHED:
            self._options.clear()
        for option in map(tuple, options):
            if (things := self._options.get((context, option))) is None:
                things = self._options[context, option] = tuple(self._in_option(tuple(slots.tolist()), option))
            found.append(things)
        return found

    def _in_option(self, slots: tuple[int, ...], option: Encoding) -> Iterator[Thing]:
        game, decision = self._game, self._game.decision(slots[0])
        yield self.action_of(slots[0], option[0])
        if option[0] < 0:
            return
        try:
            nodes = game.gather(game.machine.text(slots, c.ChoiceText.LABEL, decision.unpadded(option)))
        except Failure:  # of the label, which bulk play never needs
            return
        parts = events.groups(nodes, GroupKind.PART)
        for family, part in zip(self._parts[decision.actions[option[0]]], parts, strict=False):
            for datum in events.data(part.parts[:1], events.TESTER):
                if family is not None and datum.code != NONE:
                    is_square = isinstance(datum.type, Square)
                    yield family, datum.code % board_of(datum.type).topology.size if is_square else datum.code

    # States

    def arrivals(self, before: Vector, after: Vector) -> Iterator[Holding]:
        """Yield what each seat has gained between two moments, given the values of `slots` at each."""
        changed = (before != after).nonzero()[0]
        if not len(changed):
            return
        gains: dict[tuple[int, Thing], int] = defaultdict(int)
        for at, old, new in zip(changed.tolist(), before[changed].tolist(), after[changed].tolist(), strict=True):
            for read in self._by_place[at]:
                for value, sign in ((old, -1), (new, 1)):
                    if value >= 0 and (held := read(value)):
                        gains[held[0], held[1]] += sign * held[2]
        yield from ((seat, thing, gain) for (seat, thing), gain in gains.items() if gain > 0)

    def _readers_of(self, area: Area) -> Iterator[tuple[int, Reader]]:
        if area.component.owner.copies_per_seat:
            yield from self._owned(area)
        elif board := (area.component if isinstance(area.component, m.Board) else area.component.on_board):
            yield from self._on_shared_board(area, board)

    def _owned(self, area: Area) -> Iterator[tuple[int, Reader]]:
        component, players = area.component, self._game.players
        holds = component.holds
        if isinstance(component, m.Board) and component.sort:
            family = self._family(Source.OCCUPIED, component.name, Square(component))
            for at, slot in enumerate(_slots(area.cells)):
                yield slot, functools.partial(_if_filled, at // area.room, (family, at % area.room))
        is_varied = isinstance(holds, Square | Word) or (isinstance(holds, Piece) and holds.sort.count > 1)
        if not is_varied or (isinstance(holds, Word) and component.on_board):
            return
        family = self._family(Source.OCCUPIED if isinstance(holds, Square) else Source.HELD, component.name, holds)
        codes = holds.board.topology.size if isinstance(holds, Square) else 1 << 31
        for at, slot in enumerate(_slots(area.cells)):
            yield slot, functools.partial(_by_code, at * players // area.cells.size, family, codes)
        for at, slot in enumerate(_slots(area.counts)):
            yield slot, functools.partial(_by_count, at * players // area.counts.size, (family, at % area.kinds))

    def _on_shared_board(self, area: Area, board: m.Board) -> Iterator[tuple[int, Reader]]:
        """Yield the readers for a shared board, where a player holds a square if a value or a piece there names them."""
        component, size = area.component, board.topology.size
        owners = list(range(self._game.players)) if component.holds is PLAYER else _owners(component.holds)
        if not owners:
            return
        family = self._family(Source.OCCUPIED, component.name, Square(board))
        for at, slot in enumerate(_slots(area.cells)):
            yield slot, functools.partial(_by_owner, owners, (family, at * size // area.cells.size))
        for at, slot in enumerate(_slots(area.counts)):
            if (owner := owners[at % area.kinds]) != NONE:
                yield slot, functools.partial(_by_count, owner, (family, at // area.kinds))

    def _draws(self) -> dict[int, int]:
        owned = {family.type for family in self.families if family.source is Source.HELD}
        return {
            pause.index: self._family(Source.DRAWN, chance.type.sort.name, chance.type)
            for pause, chance in self._game.lowered.chances.items()
            if isinstance(pause, c.Draw) and isinstance(chance.type, Piece) and chance.type not in owned
        }


@functools.lru_cache(maxsize=4)
def things_of(game: CompiledGame) -> Things:
    return Things(game)


def _slots(region: c.Region) -> range:
    return range(0) if region.base is None else range(region.base, region.base + region.size)


def _owners(type: Type) -> list[int]:
    """Return the owner of each piece of a sort, which is the first of its traits that is a player."""
    if isinstance(type, Piece):
        for index, trait in enumerate(type.sort.traits):
            if trait.type is PLAYER:
                return [type.sort.single_trait(code, index) for code in range(type.sort.count)]
    return []


def _if_filled(seat: int, square: Thing, piece: int) -> Holding:
    return seat, square, 1


def _by_code(seat: int, family: int, codes: int, code: int) -> Holding:
    return seat, (family, code % codes), 1


def _by_count(seat: int, thing: Thing, count: int) -> Holding:
    return seat, thing, count


def _by_owner(owners: list[int], square: Thing, code: int) -> Holding | None:
    return None if owners[code] == NONE else (owners[code], square, 1)
