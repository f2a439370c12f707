"""Checks the arguments of a built-in function against what its record expects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from .. import builtins, limits
from .. import model as m
from ..builtins import boards, lists, paths
from ..constants import evaluate
from ..diagnostics import error, warning
from ..model.builtin import Builtin, Expect
from ..model.topology import DIRECTIONS
from ..model.types import NONE, NUMBER, PLAYER, List, Square, Type, Word, board_of, container_of
from ..source import Span
from .context import Scope
from .conversions import comparable, convert, items, keepable, listing, mismatch, ordered, piece_held, single, unify

EARLIER = "earlier"  # it is written like a function, but says when its argument is worked out
SAID = "said"  # only an example has it
CAN, AFTERWARDS = "can", "afterwards"  # their arguments are not worked out first; see `lookahead`
NAMES = (*{**builtins.FUNCTIONS, **paths.SEARCHES}, EARLIER, CAN, AFTERWARDS, SAID)
_DIRECTION = Word(frozenset(range(len(DIRECTIONS))))


def call(scope: Scope, span: Span, name: str, args: tuple[m.Expr, ...]) -> m.Expr:
    if name == EARLIER:
        return _earlier(scope, span, args)
    if name == SAID:
        raise error(
            "`said` stands by itself in an example", span, 'Write `expect said("...")`, or `expect not said("...")`.'
        )
    builtin = builtins.FUNCTIONS[name]
    if builtin.params[0].expects in (Expect.NUMBERS, Expect.ORDERED) and len(args) > 1:
        args = (listing(span, *unify(scope, [ordered(scope, arg) for arg in args])),)
    if len(args) != len(builtin.params) and builtin.params[0].expects is not Expect.THINGS:
        raise error(f"`{name}` is written `{name}({', '.join(param.name for param in builtin.params)})`", span)
    if builtin is lists.COUNT:
        _check_counted(scope, span, args[0])
    return m.call(span, builtin, *(_argument(scope, span, builtin, index, args) for index in range(len(args))))


def _check_counted(scope: Scope, span: Span, counted: m.Expr) -> None:
    """Warns of counting the squares of another player's board.

    All boards have the same squares, so the pieces must be meant.
    """
    match counted:
        case m.Ref(owner=None | m.Local(var=m.ME)):
            pass
        case m.Ref(component=m.Board() as board) if board.sort:
            hint = f"For what stands on it, write `count({counted.span.text}'s pieces)`."
            scope.context.warnings.append(warning("this counts the board's squares, which never change", span, hint))


def fits(expects: Expect, type: Type) -> bool:
    """Whether a square, board or stack of this type is what a parameter expects."""
    board = type.board if isinstance(type, Square) else None
    return {
        Expect.SQUARE: board is not None,
        Expect.GRID_SQUARE: board is not None and not board.track and not board.base,
        Expect.TRACK_SQUARE: m.on_track(type),
        Expect.OWNED_SQUARE: board is not None and board.per_player,
        Expect.BOARD: isinstance(container_of(type), m.Board),
        Expect.STACK: isinstance(container_of(type), m.Stack),
    }[expects]


def _argument(scope: Scope, span: Span, builtin: Builtin, index: int, args: Sequence[m.Expr]) -> m.Expr:
    arg, param = args[index], builtin.parameter(index)
    match param.expects:
        case Expect.ANY:
            return arg
        case Expect.NUMBER:
            return convert(scope, arg, NUMBER)
        case Expect.PLAYER:
            return convert(scope, arg, PLAYER)
        case Expect.DIRECTION:
            return convert(scope, arg, _DIRECTION)
        case Expect.LIST:
            items(scope, arg)
            return arg
        case Expect.FLAT_LIST:
            items(scope, keepable(arg))
            return arg
        case Expect.NUMBERS:
            return convert(scope, arg, List(NUMBER))
        case Expect.ORDERED:
            return arg if isinstance(items(scope, arg), Word) else convert(scope, arg, List(NUMBER))
        case Expect.ITEM:
            return comparable(scope, single(scope, arg), items(scope, args[-1]))
        case Expect.ITEMS:
            item = items(scope, _argument(scope, span, builtin, -1, args))
            return convert(scope, arg if isinstance(arg.type, List) else listing(span, arg.type, (arg,)), List(item))
        case Expect.GROUPS:
            return convert(scope, arg, List(List(items(scope, args[0]))))
        case Expect.THINGS:
            if isinstance(container_of(arg.type), m.Board):
                raise mismatch(
                    scope, arg, "something that changes", f"For what stands on it, write `{arg.span.text}'s piece`."
                )
            return keepable(arg)
        case Expect.PLACE:
            return _place(scope, span, arg)
        case Expect.SQUARES:
            if not isinstance(items(scope, arg), Square):
                raise mismatch(scope, arg, "a list of squares")
            return arg
        case (
            Expect.SQUARE | Expect.GRID_SQUARE | Expect.TRACK_SQUARE | Expect.OWNED_SQUARE | Expect.BOARD | Expect.STACK
        ):
            if not fits(param.expects, arg.type):
                raise mismatch(scope, arg, f"a {param.name}")
            return arg
        case Expect.PIECE_WITH_SIDES:
            if not boards.sides_of(arg.type):
                hint = (
                    "A square tile has the parts `north`, `east`, `south` and `west`. A six-sided one has `northeast`,"
                    " `east`, `southeast`, `southwest`, `west` and `northwest`."
                )
                raise mismatch(scope, arg, "a tile with sides", hint)
            if builtin is boards.TURNED and not boards.has_every_turning(arg.type):
                hint = "Declare its parts with no `from`, and list the tiles in the deck: `deck tiles of Tile = Tile(...), ...`."
                raise error(
                    "a turned tile must be a piece too, and these rows lack some of the turnings", arg.span, hint
                )
            return arg
        case Expect.LINE_LENGTH:
            return _line_length(scope, span, board_of(args[0].type), arg)
        case _:
            assert_never(param.expects)


def _place(scope: Scope, span: Span, arg: m.Expr) -> m.Expr:
    wanted = "a square, pile or list"
    if isinstance(arg.type, Square):
        piece_held(span, arg.type.board)
    elif isinstance(container_of(arg.type), m.Board):
        raise mismatch(scope, arg, wanted, f"Write `{arg.span.text}'s pieces is empty`.")
    elif not isinstance(arg.type, List):
        raise mismatch(scope, arg, wanted, "For a value that is not set, write `is none`.")
    return arg


def _line_length(scope: Scope, span: Span, board: m.Board, arg: m.Expr) -> m.Expr:
    length = evaluate(convert(scope, arg, NUMBER))
    if length == NONE or length < 1 or length * board.topology.size > limits.STEPS:
        raise error(f"{board.name} has no lines of {length}, or too many", arg.span)
    scope.context.budget.spend((length + len(DIRECTIONS)) * board.topology.size, span)
    return m.Const(arg.span, NUMBER, length)


def _earlier(scope: Scope, span: Span, args: tuple[m.Expr, ...]) -> m.Expr:
    """Types `earlier(...)`.

    In `earlier(rival's gold)` the rival is not known until later, so every player's gold is kept.
    """
    if len(args) != 1:
        raise error("`earlier` is written `earlier(formula)`", span)
    if not scope.has_earlier:
        hint = "For a test, write `always NAME after turn = ...`. In the rules, keep the old figure in a `value`."
        raise error("`earlier` belongs in a property that has a moment", span, hint)
    subject = keepable(args[0])
    if isinstance(subject.type, List):
        return m.Earlier(span, List(subject.type.item), subject)
    named = [var for var in scope.names.values() if var.type is PLAYER and var not in scope.params]
    named = [var for var in named if m.uses(subject, var)]
    if len(named) != 1:
        return m.Earlier(span, subject.type, subject)
    players = m.Const(span, List(PLAYER), tuple(range(scope.context.players)))
    for_each = m.Map(span, List(subject.type), named[0], players, subject)
    place = m.call(span, lists.POSITION, m.local(span, named[0]), players)
    return m.call(span, lists.AT, m.Earlier(span, for_each.type, for_each), place)
