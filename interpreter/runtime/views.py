"""The gate for secrets: the only way from a state to a player, a bot or a screen."""

from __future__ import annotations

import contextlib
import enum
import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from gdl import model as m
from gdl.diagnostics import UsageError, suggest
from gdl.model import types
from gdl.model.types import NONE, Type

from ..core.program import ChoiceText
from ..core.reference import Failure
from ..lowering.areas import told_digits
from ..lowering.notices import GroupKind
from .events import Group, data, groups, may_read
from .layout import UNSEEN

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt

    from .compiled import CompiledGame
    from .history import Moment
    from .state import State


class Hidden(enum.Enum):
    HIDDEN = "hidden"


HIDDEN = Hidden.HIDDEN  # stands for a value or piece that the seat does not know


@frozen
class Piece:
    name: str
    traits: Mapping[str, Any] = field(hash=False)

    def __str__(self) -> str:
        return self.name


class _Labels:
    """The labels of a seat's options, which are worded when they are first asked for."""

    def __init__(self, state: State, seat: int) -> None:
        self._state, self._seat = state, seat

    @functools.cached_property
    def worded(self) -> tuple[str, ...]:
        return tuple(map(str, self._state.options(self._seat)))

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self.worded,)


def _worded(labels: tuple[str, ...] | _Labels) -> tuple[str, ...]:
    return labels.worded if isinstance(labels, _Labels) else labels


@frozen(repr=False)
class View:
    """What one seat knows. In a game with secrets, it holds no reference to the state that it came from."""

    seat: int | None
    to_move: tuple[int, ...]
    is_over: bool
    prompt: str  # the question, if this seat owes a choice and the rules ask one
    _options: tuple[str, ...] | _Labels = field(eq=_worded)
    scores: tuple[int | None, ...]  # the scores so far; None if the rules declare no score, or it is not known
    slots: tuple[int, ...]
    game: CompiledGame = field(eq=False)
    history: tuple[Moment, ...] = field(default=(), eq=False)  # filled in only in the view that a bot is given

    @property
    def options(self) -> tuple[str, ...]:
        """Return the labels of this seat's options."""
        return _worded(self._options)

    @property
    def active(self) -> int:
        """Return the seat whose turn it is."""
        return self.slots[self.game.layout.active]

    def look(self, name: str, owner: int | None = None) -> Any:
        """Return the contents of a die, value, token, pile or board, by its name in the rule file.

        If every player has one, `owner` says whose is meant, and the default is this seat's own.
        """
        components = {component.key: component for component in self.game.model.components}
        if name not in components and name in self.game.model.rules.entries:
            hint = "Read it from `game.settings`." if name in self.game.settings else "Work it out from those."
            raise UsageError(
                f"`{name}` is not a die, value, token, pile or board, which are all that a view holds. {hint}"
            )
        if not (component := components.get(name)):
            raise UsageError(f"{self.game.title} has no `{name}`. {suggest(name, components)}".strip())
        seat = self.seat if owner is None else owner
        if not component.owner.copies_per_seat:
            seat = 0
        if seat is None:
            raise UsageError(f"Every player has a `{name}`: give a seat as the owner.")
        self.game.check_seat(seat)
        if group := component.group:
            keys = [_plain(self.game, group.key_type, key) for key in group.keys]
            return {key: self._held(component, seat * len(keys) + at) for at, key in enumerate(keys)}
        if component.on_board:
            topology = component.on_board.topology
            return {topology.name(at): self._held(component, seat * topology.size + at) for at in topology.squares}
        if isinstance(component, m.Board):
            cells = self.codes(component, seat)
            return {
                component.topology.name(at): _plain(self.game, component.holds, cells[at])
                for at in component.topology.squares
            }
        return self._held(component, seat)

    def _held(self, component: m.Component, copy: int) -> Any:
        found = [_plain(self.game, component.holds, code) for code in self.codes(component, copy)]
        return found if isinstance(component, m.Heap) else found[0]

    def array(self, chosen: Sequence[int] = ()) -> npt.NDArray[np.float32]:
        """Return the view as an array, laid out as `Game.planes` says.

        `chosen` has the numbers given so far for an option that is chosen part by part.
        """
        return self.game.planes.array(self.slots, self.seat, chosen)

    def codes(self, component: m.Component, copy: int) -> list[int]:
        return self.game.layout.places(component)[copy].codes(self.slots)

    def told_parts(self, container: m.Stack | m.Board, copy: int) -> dict[int, dict[int, int]]:
        """Return, by cell, the parts of its piece that have been shown by themselves: each part's index and value."""
        place, sort = self.game.layout.places(container)[copy], container.sort
        if not (place.told and sort):
            return {}
        digits = told_digits(sort, self.game.lowered.analysis.usage.shown_parts[sort], container.span)
        found = {}
        for cell, told in enumerate(self.slots[place.told.start : place.told.stop]):
            places = {index: told // weight % base for index, (weight, base) in digits.items()}
            if told:
                found[cell] = {index: sort.parts[index].domain[at - 1] for index, at in places.items() if at}
        return found

    def __repr__(self) -> str:
        whom = "all" if self.seat is None else f"seat {self.seat}"
        return f"<View of {self.game.title!r} for {whom}>"


def _plain(game: CompiledGame, type: Type, code: int) -> Any:
    """Convert a code to the Python value that `View.look` returns for it."""
    if code == NONE:
        return None
    if code == UNSEEN:
        return HIDDEN
    name = game.wording.name(type, code)
    match type:
        case types.Piece(family):
            traits: dict[str, Any] = {}
            sort, own_code = family.member(code)
            for index, trait in enumerate(sort.traits):
                value = sort.trait(own_code, index)
                if isinstance(value, tuple):
                    traits[trait.name] = [game.model.words[tag] for tag in value]
                else:
                    traits[trait.name] = value if isinstance(value, str) else _plain(game, trait.type, value)
            for index, mark in enumerate(family.marks, len(family.traits)):
                traits[mark.name] = _plain(game, mark.type, family.single_trait(code, index))
            return Piece(name, traits)
        case types.Word():
            return game.model.words[code]
        case types.Square(board):
            return int(name) if board.track else name
    return bool(code) if type is types.TRUTH else code


def plain_part(game: CompiledGame, part: Group, reader: int) -> Any:
    """Return one part of an option as the kind of value that `View.look` returns."""
    [hole] = groups(part.parts, GroupKind.HOLE)
    if not may_read(reader, hole):
        return HIDDEN
    found = [_plain(game, each.type, each.code) for each in data(hole.parts, reader)]
    return found if groups(hole.parts, GroupKind.LIST) else found[0]


def view(state: State, seat: int | None, reader: int | None = None) -> View:
    """Return what a seat knows of a state, or what everyone knows if the seat is None.

    `reader` overrides whose knowledge counts. A view for `TESTER` hides nothing.
    """
    game, to_move = state.game, state.to_move
    snapshot = state.snapshot_for(seat)
    if reader is None:
        reader = game.everyone if seat is None else 1 << seat
    prompt = ""
    labels: tuple[str, ...] | _Labels = ()
    if seat is not None and seat in to_move:
        prompt = game.wording.text(state.text(seat, ChoiceText.PROMPT), reader)
        labels = _Labels(state, seat)
        if game.keeps_secrets or game.original is not game:  # in a match's own copy, cards can still be written on
            labels = labels.worded
    return View(
        seat=seat,
        to_move=to_move,
        is_over=state.is_over,
        prompt=prompt,
        options=labels,
        scores=_scores(state, reader),
        slots=masked(game, snapshot.slots, reader),
        game=game,
    )


def bare_view(game: CompiledGame, slots: Sequence[int]) -> View:
    """Return a view that serves only to read components out of the slots. It masks nothing and has no options."""
    return View(None, (), False, "", (), (), tuple(slots), game)


def components_view(state: State, seat: int | None) -> View:
    """Return only the components, as a seat or the whole table knows them. Unlike `view`, this runs no rule."""
    reader = state.game.everyone if seat is None else 1 << seat
    return bare_view(state.game, masked(state.game, state.snapshot_for(seat).slots, reader))


def _scores(state: State, reader: int) -> tuple[int | None, ...]:
    game = state.game
    if game.model.score and state.is_over:
        return state.result.scores
    scores: list[int | None] = [None] * game.players
    if game.model.score:
        with contextlib.suppress(Failure):  # working out the scores has passed a limit
            for each in game.gather(game.machine.call(game.lowered.standings, state.snapshot.slots)):
                if readable := [datum.code for datum in data([each], reader)]:
                    seat, scores[seat] = readable
    return tuple(scores)


def winning_squares(state: State) -> set[tuple[m.Board, int]]:
    """Return the squares that made the win of a finished game hold, each as its board and its code."""
    lowered, slots = state.game.lowered, state.snapshot.slots
    found = set()
    for seat in state.result.winners:
        if procedure := lowered.winning_squares(lowered.endings[slots[state.game.layout.ending] - 1], seat):
            with contextlib.suppress(Failure):  # what the win reads may have been reset since
                squares = data(state.game.gather(state.game.machine.call(procedure, slots)), state.game.everyone)
                found |= {(each.type.board, each.code) for each in squares if isinstance(each.type, types.Square)}
    return found


def masked(game: CompiledGame, slots: Sequence[int], reader: int) -> tuple[int, ...]:
    return game.layout.sight(reader).masked(slots)
