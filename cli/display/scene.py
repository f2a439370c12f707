"""Arranges a view as a real table is laid: what lies in the middle, and what lies before each player."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from attrs import Factory, define, evolve, frozen

from gdl import keywords
from gdl import model as m
from gdl.constants import evaluate
from gdl.diagnostics import RulesError
from gdl.interpreter.runtime.layout import UNSEEN
from gdl.interpreter.runtime.views import View
from gdl.model.looks import PileStyle
from gdl.model.types import NONE, NUMBER, PLAYER, TRUTH, List, Piece, Square

from .colors import Color
from .geometry import Geometry
from .looks import NO_DECOR, Decor, Look, Looks, Marking
from .wording import noun_for, spoken


@frozen
class SquareView:
    """A square, with what is printed on it and what stands on it."""

    index: int
    name: str
    pieces: list[Look]  # from the bottom up
    markings: list[Marking]
    tokens: list[Look]
    arrow: int | None  # the square that it leads to
    decor: Decor = NO_DECOR


@frozen
class BoardView:
    component: m.Board
    copy: int  # the seat, if each player has such a board
    squares: dict[int, SquareView]
    geometry: Geometry
    last_piece: Look | None = None  # of those that it can hold, which is the largest if they have sizes
    rims: tuple[BoardView, ...] = ()  # the boards of its edges and then of its corners, which are drawn on it

    @property
    def layers(self) -> tuple[BoardView, ...]:
        return self, *self.rims

    @property
    def places(self) -> list[SquareView]:
        """The squares, edges and corners."""
        return [square for layer in self.layers for square in layer.squares.values()]


@frozen
class PileView:
    """A pile or a stack."""

    component: m.Heap
    pieces: list[Look]
    copy: int
    name: str
    style: PileStyle | None

    @property
    def is_worth_showing(self) -> bool:
        """Whether the pile is drawn. An empty pile is left out, unless it gets refilled."""
        return bool(self.pieces or self.component.is_refilled)


@frozen
class ValueView:
    """A value, die or token that has something to show."""

    component: m.Scalar | None  # None for a score, or for partners
    name: str
    text: str
    piece: Look | None = None  # if it holds one
    token: Look | None = None  # if it is one
    copy: int = 0
    symbol: str = ""
    color: Color | None = None
    code: int = NONE  # the value as a view has it, if it is seen


@frozen
class GroupView:
    """Dice, values or tokens under one name. Each member is named for its key; its text is "?" if it is not seen."""

    component: m.Scalar
    name: str
    members: list[ValueView]

    @property
    def is_sheet(self) -> bool:
        """Whether the group's keys have to be written beside its values, as on a score sheet."""
        assert self.component.group
        return isinstance(self.component, m.Variable) or self.component.group.key_type is not NUMBER


@define
class Zone:
    """The things that lie before one player, or in the middle if `seat` is None."""

    seat: int | None
    color: Color | None = None
    boards: list[BoardView] = Factory(list)
    piles: list[PileView] = Factory(list)
    values: list[ValueView] = Factory(list)
    groups: list[GroupView] = Factory(list)


@frozen
class Scene:
    middle: Zone
    seats: list[Zone]

    @property
    def boards(self) -> list[BoardView]:
        return [board for zone in (self.middle, *self.seats) for board in zone.boards]


def arrange(looks: Looks, view: View, public: Sequence[BoardView] = (), side: int | None = None) -> Scene:
    """Sorts everything in a view into zones, as it is seen from the seat `side`, or else from the view's own.

    `public` saves time when there are several viewers: it holds the boards of the same position as everyone sees
    them, and a board with nothing secret on it is taken from there.
    """
    ready = {(board.component, board.copy): board for board in public if _has_no_secrets(looks, board.component)}
    players, side = looks.game.players, view.seat if side is None else side
    middle, seats = Zone(None), [Zone(seat, looks.seat_color(seat)) for seat in range(players)]
    for component in filter(partial(_is_drawn_by_itself, looks), looks.model.components):
        per_seat = component.owner.copies_per_seat
        for place, zone in enumerate(seats if per_seat else [middle]):
            copies = range(place * per_seat, (place + 1) * per_seat) if per_seat else range(component.copies)
            if isinstance(component, m.Board):
                board = ready.get((component, place)) or _board(looks, view, component, place)
                zone.boards.append(_seen_by(board, side, players))
            elif isinstance(component, m.Heap):
                zone.piles += (_pile(looks, view, component, copy) for copy in copies)
            else:
                _add_values(zone, looks, view, component, copies)
    for seat, (zone, score) in enumerate(zip(seats, view.scores, strict=True)):
        is_shown = keywords.SCORE not in looks.declared.off_table and all(each.name != "score" for each in zone.values)
        if score is not None and is_shown:
            zone.values.append(ValueView(None, "score", str(score)))
        if partners := _partners(looks.model, seat):
            zone.values.append(ValueView(None, noun_for(len(partners), "partner"), looks.name(List(PLAYER), partners)))
    return Scene(middle, seats)


def _is_drawn_by_itself(looks: Looks, component: m.Component) -> bool:
    """Returns whether a component has a place of its own. Corners, edges and what squares have go with their board."""
    if isinstance(component, m.Board):
        return not component.base and (looks.is_on_table(component) or bool(_rims(looks, component)))
    return looks.is_on_table(component) and not component.on_board


def _rims(looks: Looks, board: m.Board) -> list[m.Board]:
    found = (each for each in looks.model.components if isinstance(each, m.Board) and each.base is board)
    return sorted(filter(looks.is_on_table, found), key=lambda each: not each.topology.is_edges)


def _seen_by(board: BoardView, seat: int | None, players: int) -> BoardView:
    if (geometry := board.geometry.seen_by(seat, players)) is board.geometry:
        return board
    squares = {at: evolve(each, pieces=list(map(Look.from_across, each.pieces))) for at, each in board.squares.items()}
    return evolve(board, geometry=geometry, squares=squares)


def key_name(looks: Looks, component: m.Component, copy: int) -> str:
    """Returns the name of a copy's key in its group, or "" if the component is not a group."""
    group = component.group
    return looks.name(group.key_type, group.keys[copy % len(group.keys)]) if group else ""


def _pile(looks: Looks, view: View, heap: m.Heap, copy: int) -> PileView:
    name = f"{spoken(heap.name)} {key_name(looks, heap, copy)}".rstrip()
    return PileView(heap, _pieces(looks, view, heap, copy), copy, name, looks.declared.piles.get(heap))


def _pieces(looks: Looks, view: View, heap: m.Heap, copy: int) -> list[Look]:
    told = view.told_parts(heap, copy) if isinstance(heap, m.Stack) else {}
    return [looks.piece(heap, code, told.get(cell)) for cell, code in enumerate(view.codes(heap, copy))]


def _add_values(zone: Zone, looks: Looks, view: View, component: m.Scalar, copies: range) -> None:
    """Adds a component's values to a zone.

    Unseen values and `none` are left out, except as the empty boxes of a sheet. So is idle bookkeeping.
    """
    codes = [view.codes(component, copy)[0] for copy in copies]
    if (
        isinstance(component, m.Variable)
        and not component.group
        and _is_idle(looks.model, component, codes[0], copies[0])
    ):
        return
    members = [_value(looks, component, copy, code) for copy, code in zip(copies, codes, strict=True)]
    is_empty_sheet = component.group and isinstance(component, m.Variable) and NONE in codes and not component.during
    if set(codes) <= {NONE, UNSEEN} and not is_empty_sheet:
        return
    if component.group:
        zone.groups.append(GroupView(component, spoken(component.name), members))
    else:
        zone.values += members


def _is_idle(model: m.Model, value: m.Variable, code: int, copy: int) -> bool:
    """Returns whether a value is bookkeeping that has nothing to tell yet.

    That is so of a mark that is still `false`, and of a variant's value for one step or turn that is as it started.
    """
    is_scratch = bool(value.during) and model.rules.is_variant(value.span.source)
    return code == value.initial[copy] and (is_scratch or (value.holds is TRUTH and not code))


def _value(looks: Looks, component: m.Scalar, copy: int, code: int) -> ValueView:
    name = key_name(looks, component, copy) or spoken(component.name)
    if code in (NONE, UNSEEN):
        return ValueView(component, name, "?" if code == UNSEEN else "", copy=copy)
    piece = looks.piece(component, code) if isinstance(component.holds, Piece) else None
    token = looks.token(component, copy) if isinstance(component, m.Token) else None
    face = looks.value(component, code)
    holds = component.holds
    place = looks.decor(holds.board, code).name if isinstance(holds, Square) and not holds.board.topology.names else ""
    text = f"{face.name} ({place})" if place else face.name
    return ValueView(component, name, text, piece, token, copy, face.symbol, face.color, code)


def _partners(model: m.Model, seat: int) -> tuple[int, ...]:
    """Returns a seat's partners, if teams are fixed before play.

    Other teams follow from values that are shown anyway.
    """
    try:
        return evaluate(model.partners, {m.ME: seat}) if model.partners else ()
    except RulesError:
        return ()


def _has_no_secrets(looks: Looks, board: m.Board) -> bool:
    on_it = (each for each in looks.model.components if board in (each, each.on_board) or each.holds == Square(board))
    return all(each.is_open for each in on_it) and all(_has_no_secrets(looks, each) for each in _rims(looks, board))


def _board(looks: Looks, view: View, board: m.Board, copy: int) -> BoardView:
    topology, components = board.topology, list(filter(looks.is_on_table, looks.model.components))
    tokens: dict[int, list[Look]] = {}
    for token in (
        component for component in components if isinstance(component, m.Token) and component.holds == Square(board)
    ):
        for each in range(token.copies):
            tokens.setdefault(view.codes(token, each)[0], []).append(looks.token(token, each))
    piles = [component for component in components if component.on_board is board and isinstance(component, m.Heap)]
    values = [
        component
        for component in components
        if component.on_board is board and isinstance(component, m.Die | m.Variable)
    ]
    codes, told = view.codes(board, copy), view.told_parts(board, copy)
    squares = {}
    for index in topology.squares:
        square = copy * topology.size + index
        pieces = [look for pile in piles for look in _pieces(looks, view, pile, square)]
        if codes[index] != NONE and looks.is_on_table(board):
            pieces.append(looks.piece(board, codes[index], told.get(index)))
        markings = looks.markings(
            board, square, tuple((component, view.codes(component, square)[0]) for component in values)
        )
        name, arrow, decor = topology.name(index), board.arrows.get(index), looks.decor(board, square)
        squares[index] = SquareView(index, name, pieces, markings, tokens.get(square, []), arrow, decor)
    geometry = Geometry.of(board, looks.model)
    rims = tuple(_board(looks, view, each, copy) for each in _rims(looks, board))
    if geometry.look.cropped and not board.base:
        used = _in_use(looks, board, squares)
        for rim in rims:
            touched = rim.component.topology.touching(topology)
            used += (at for index in _in_use(looks, rim.component, rim.squares) for at in touched[index])
        geometry = geometry.around(used)
    last_piece = looks.piece(board, board.holds.sort.count - 1) if isinstance(board.holds, Piece) else None
    return BoardView(board, copy, squares, geometry, last_piece, rims)


def _in_use(looks: Looks, board: m.Board, squares: dict[int, SquareView]) -> list[int]:
    names = {each.name for each in looks.model.components if each.on_board is board}
    return [
        at
        for at, each in squares.items()
        if each.pieces or each.tokens or any(marking.name in names for marking in each.markings)
    ]
