"""A seat's options for the page: each with its label, and the pieces and squares that are tapped to make it."""

from __future__ import annotations

import functools
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from gdl import model as m
from gdl.analysis.walking import statements
from gdl.diagnostics import GdlError
from gdl.interpreter.bots.sampling import sample
from gdl.interpreter.core.reference import declines
from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime.events import Datum, Group, Node, data, groups, may_read
from gdl.interpreter.runtime.state import Option, State, step
from gdl.interpreter.runtime.views import View
from gdl.model.types import NONE, NUMBER, PLAYER, Piece, Square

from ..display.naming import option_words, shown_name
from ..display.pictures.boards import square_key
from .zones import piece_key, seat_key, thing_key

_TRIED = 12  # options that are played out, to see which square each leads to


def described(state: State, view: View) -> list[dict[str, Any]]:
    """Return the options as JSON.

    `taps` are the keys of what to tap, in order, or in any order if the option is `free`.

    One tap on any key in `shortcuts` makes the whole move.
    """
    assert view.seat is not None
    game, options = state.game, state.options(view.seat)
    actions = {each.name: each for each in state.decision(view.seat).actions}
    taps = [_taps(option, actions[option.action], view) if option.action in actions else [] for option in options]
    uses = Counter(map(tuple, taps))
    if any(keys and count > 1 for keys, count in uses.items()):  # as when two pieces can reach one square
        taps = [_taps(each, actions[each.action], view, True) if each.action in actions else [] for each in options]
    has_tokens = any(isinstance(component, m.Token) for component in game.model.components)
    if has_tokens and not any(taps) and len(options) <= _TRIED and not state.branches:
        taps = _destinations(state, view.seat) or taps
    found: list[dict[str, Any]] = [
        {"label": option_words(option), "taps": keys, "free": any(map(_has_list, option.parts))}
        for option, keys in zip(options, taps, strict=True)
    ]
    for each, option, keys in zip(found, options, _shortcuts(options, actions, view), strict=True):
        if keys:
            each["shortcuts"] = keys
        if declines(option.encoding):
            each["declines"] = True
    return found


def _shortcuts(options: list[Option], actions: dict[str, m.Action], view: View) -> list[list[str]]:
    """Return each option's shortcuts: the deck it draws from, the die it rolls or its column, if no other has it."""
    keys = [
        [*_chance_keys(actions[option.action].routine.layers, view), *_line_keys(option)]
        if option.action in actions
        else []
        for option in options
    ]
    uses = Counter(key for each in keys for key in set(each))
    return [[key for key in dict.fromkeys(each) if uses[key] == 1] for each in keys]


def _chance_keys(layers: Iterable[m.Layer], view: View) -> Iterator[str]:
    """Yield the keys of what these steps always draw from or roll, if it lies in the middle or is the seat's own."""
    for statement in (statement for layer in layers for statement in layer.body):
        places: list[m.Expr] = []
        match statement:
            case m.Draw(source=source):
                places = [source]
            case m.Roll(dice=dice):
                places = [die.ref for die in dice]
            case m.Do(routine=routine):
                yield from _chance_keys(routine.layers, view)
        for place in places:
            match place:
                case m.Ref(component=component, owner=None):
                    yield thing_key(component.name, 0)
                case m.Ref(component=component, owner=m.Local(var=m.ME)):
                    yield thing_key(component.name, view.seat or 0)


def _line_keys(option: Option) -> list[str]:
    """Return the squares of the line that an option picks: as a list, or by a column's or row's number."""
    chosen = list(_data(option.parts, option.seat))
    if len(option.parts) == 1 and len(squares := _squares(chosen)) == len(chosen) > 1:
        return squares if _is_line(chosen) else []
    named = [each for each in _data(option.nodes[:1], option.seat) if isinstance(each.type, Square)]
    if len(chosen) != 1 or chosen[0].type is not NUMBER or not named:
        return []
    assert isinstance(named[-1].type, Square)
    board = named[-1].type.board
    if board.track:
        return []
    copy, index = divmod(named[-1].code, board.topology.size)
    shape = board.topology.shape
    for number_of in (shape.column, shape.row):
        if number_of(index) == chosen[0].code:
            line = (each for each in board.topology.squares if number_of(each) == chosen[0].code)
            return [square_key(board.name, copy * board.topology.size + each) for each in line]
    return []


def _is_line(squares: list[Datum]) -> bool:
    """Whether these squares are a whole column or row."""
    assert isinstance(squares[0].type, Square)
    board = squares[0].type.board
    indices = {each.code % board.topology.size for each in squares}
    return not board.track and indices in map(set, (*board.topology.columns, *board.topology.rows))


def _has_list(node: Node) -> bool:
    return isinstance(node, Group) and (node.kind == GroupKind.LIST or any(map(_has_list, node.parts)))


def _data(nodes: Iterable[Node], seat: int) -> Iterator[Datum]:
    return (each for each in data(nodes, 1 << seat) if each.code != NONE)


def _squares(named: Iterable[Datum]) -> list[str]:
    return [square_key(each.type.board.name, each.code) for each in named if isinstance(each.type, Square)]


def _taps(option: Option, action: m.Action, view: View, is_by_way: bool = False) -> list[str]:
    """Return the keys to tap for an option.

    They are the squares and pieces chosen; or else the members of a group; or else the label's last square; or else the
    players. With `is_by_way`, every square in the label counts, and not only the last.
    """
    keys: list[str] = []
    seats: list[int] = []
    members: list[str] = []
    for part, var, domain in zip(option.parts, action.chosen, action.domains, strict=True):
        named = list(_data([part], option.seat))
        seats += [each.code for each in named if each.type is PLAYER]
        if not action.is_partial and (group := _group_keyed_by(var, action)):
            members += (key for each in named for key in _member(group, each.code, view))
        if squares := _squares(named):
            keys += squares
            continue
        for each in named:
            if isinstance(each.type, Piece):
                keys += _in_pile(each, domain, [*seats, option.seat], view)
    if keys or members:
        return keys or members
    if in_label := _squares(_data(option.nodes[:1], option.seat)):
        return in_label if is_by_way else [in_label[-1]]
    return [seat_key(seat) for seat in seats]


@functools.lru_cache(maxsize=256)
def _group_keyed_by(part: m.Var, action: m.Action) -> m.Component | None:
    """Return the group whose members this part picks out to be changed, as `chosen` does in `roll dice[chosen]`."""
    layer = action.routine.main
    own = layer.params[action.params.index(part)]
    for statement in statements([layer.body], offers=False):
        for ref, keys in _changed(statement):
            if ref.component.group and isinstance(ref.owner, m.Call) and m.uses(keys or ref.owner.args[-1], own):
                return ref.component
    return None


def _changed(statement: m.Stmt) -> list[tuple[m.Ref, m.Expr | None]]:
    """Return what a statement writes to, each with the list that it goes through if it is for several."""
    match statement:
        case m.Roll(dice=targets):
            return [(target.ref, target.owners) for target in targets]
        case m.Set(target=target) | m.MoveToken(token=target):
            return [(target.ref, target.owners)]
        case m.Draw(source=m.Ref() as ref) if ref.component.group:
            return [(ref, None)]
        case m.Move() | m.Add() | m.Draw() if isinstance(place := statement.destination.place, m.Ref):
            return [(place, None)]
    return []


def _member(component: m.Component, key: int, view: View) -> list[str]:
    """Return the key of a member of a group that is the table's or the seat's own.

    A token is tapped where it stands.
    """
    assert (group := component.group)
    if key not in group.keys:
        return []
    copy = (view.seat or 0) * group.copies_per_seat + group.keys.index(key)
    if isinstance(component, m.Token) and isinstance(component.holds, Square):
        return [square_key(component.holds.board.name, code) for code in view.codes(component, copy) if code >= 0]
    return [thing_key(component.name, copy)]


def _in_pile(piece: Datum, domain: m.Expr, owners: list[int], view: View) -> list[str]:
    """Return the key of a piece in the piles that it is chosen from, if it is seen there.

    The `owners`' are searched first.
    """
    for place in m.within(domain):
        if isinstance(place, m.Ref) and isinstance(place.component, m.Heap) and place.component.holds == piece.type:
            component = place.component
            per_seat = 0 if component.on_board else component.owner.copies_per_seat
            likeliest = [seat * per_seat + at for seat in owners for at in range(per_seat)]
            for copy in [*likeliest, *range(component.copies)]:
                if piece.code in view.codes(component, copy):
                    name = shown_name(view.game.wording, component.sort, piece.code)
                    return [
                        square_key(component.on_board.name, copy)
                        if component.on_board
                        else piece_key(component.name, copy, name)
                    ]
    return []


def _destinations(state: State, seat: int) -> list[list[str]]:
    """Return the first square that each option's story names. Options are tried on a sample, so no secret has a say."""
    try:
        guess = sample(state, seat, random.Random(0), trial=0)
        stories = (state.game.gather(step(guess, option)[1]) for option in guess.options(seat))
        heard = ([line for line in groups(story, GroupKind.SAY) if may_read(1 << seat, line)] for story in stories)
        return [_squares(_data(lines, seat))[:1] for lines in heard]
    except GdlError:
        return []
