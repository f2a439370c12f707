"""Types what follows `my` or `'s`, and what stands in square brackets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from attrs import evolve

from .. import builtins, keywords
from .. import model as m
from ..builtins import boards, lists, numbers, players
from ..diagnostics import error, listed, suggest
from ..keywords import Connective
from ..loading.ruleset import Entry
from ..model.builtin import BoardRead
from ..model.types import NONE, NUMBER, PLAYER, TEXT, TRUTH, List, Piece, Square, Type, container_of
from ..source import Span
from ..syntax import tree as t
from . import components, formulas, functions, groups, names, pieces
from .context import Reported, Scope
from .conversions import fixed, items, numbered, piece_held, single


def attribute(scope: Scope, span: Span, subject: m.Expr, name: t.Name) -> m.Expr:
    if found := _find(scope, span, subject, name):
        return found
    if name.text in scope.context.doubtful:
        raise Reported
    rules = scope.context.rules
    if name.text in rules.removed or rules.is_out_of_reach(name):
        raise names.unknown(scope, name)
    known = known_attributes(scope, subject.type)
    fallback = f"It has {listed(known[:15])}." if known else ""
    if subject.type is PLAYER:
        fallback = f"A player has {listed(known[:15])}. To add to that, declare it under `each player:`."
    message = f"`{subject.span.text}` is {scope.describe(subject.type)}, which has no `{name.text}`"
    if subject.span.text == "my":
        message = f"a player has no `{name.text}`"
    raise error(message, name.span, suggest(name.text, known, fallback))


def _find(scope: Scope, span: Span, subject: m.Expr, name: t.Name) -> m.Expr | None:
    """Looks up an attribute: first among what the game declares, then the built-ins, then rules with one parameter."""
    type, found = subject.type, None
    if type is PLAYER:
        found = _of_player(scope, span, subject, name)
    elif isinstance(type, Piece):
        found = _of_piece(scope, span, subject, type.sort, name)
    elif isinstance(type, Square):
        found = _of_square(scope, span, subject, type.board, name) or _built_in(scope, span, subject, name)
        found = found or _touching(scope, span, subject, type.board, name)
    elif isinstance(type, List):
        return _built_in(scope, span, subject, name) or _of_each(scope, span, subject, name)
    entry = None if found else scope.context.meant(name)
    if entry and isinstance(entry.declaration, t.Rule) and len(entry.declaration.params) == 1:
        return names.call(scope, span, name, (subject,))
    if not found and type is PLAYER and name.text == "seat":
        return m.call(span, lists.POSITION, subject, m.Const(span, List(PLAYER), tuple(range(scope.context.players))))
    if not found and type is PLAYER and name.text == "partners":
        return partners(scope, span, subject)
    return found


def _built_in(scope: Scope, span: Span, subject: m.Expr, name: t.Name) -> m.Expr | None:
    builtin = builtins.ATTRIBUTES.get(name.text)
    if builtin in (lists.TOP, lists.BOTTOM) and isinstance(pile := container_of(subject.type), m.Pile):
        raise error(f"a pile has no order, so it has no {name.text}", span, f"Declare {pile.name} as a `stack`.")
    if not builtin or not functions.fits(builtin.params[0].expects, subject.type):
        return None
    board = subject.type.board if isinstance(subject.type, Square) else container_of(subject.type)
    if isinstance(board, m.Board) and builtin.is_tabled:
        scope.context.budget.spend(board.topology.size, span)
    if isinstance(board, m.Board) and builtin.board_read is BoardRead.PIECES:
        piece_held(span, board)
    return m.call(span, builtin, subject)


def _of_each(scope: Scope, span: Span, subject: m.Expr, name: t.Name) -> m.Expr | None:
    """Types an attribute of a list, such as `players' hand`, which gathers what each item has into one list."""
    item = m.Var("item", items(scope, subject))
    each = _find(scope, span, m.local(subject.span, item), name)
    if not each and name.text == "pieces" and isinstance(item.type, Square):
        square, piece = m.local(subject.span, item), piece_held(span, item.type.board)
        taken = m.Filter(span, List(item.type), item, subject, formulas.negate(m.call(span, lists.EMPTY, square)))
        return m.Map(span, List(piece), item, taken, m.call(span, boards.PIECE, square))
    if not each:
        return None
    if each.type is TEXT:
        raise error("a list cannot hold text", span, "Use `for` to say it for each one.")
    if isinstance(each.type, List):
        return m.FlatMap(span, List(each.type.item), item, subject, each)
    return m.Map(span, List(each.type), item, subject, each)


def _of_player(scope: Scope, span: Span, player: m.Expr, name: t.Name) -> m.Expr | None:
    context = scope.context
    entry = context.meant(name) or context.entry(f"the {name.text}")
    if entry and isinstance(entry.declaration, t.Component):
        names.note_use(scope, name, entry)
        component = components.component(context, entry, span)
        if not component.owner.copies_per_seat:
            raise error(f"there is one `{name.text}` for the whole table", span, f"Write just `{name.text}`.")
        return groups.reference(span, component, player)
    if entry and _is_about_me(entry.declaration):
        names.note_use(scope, name, entry)
        return _for_player(scope, span, entry, player)
    if name.text in ("left", "right"):
        places = 1 if name.text == context.going else context.players - 1
        return m.call(span, players.SEAT_AFTER, player, _seats(scope, span), m.Const(span, NUMBER, places))
    return others(scope, span, player) if name.text == "others" else None


def _is_about_me(declaration: t.Decl) -> bool:
    is_formula = isinstance(declaration, t.Rule | t.Score | t.Team) or names.is_outcome(declaration)
    return is_formula and not declaration.params


def _for_player(scope: Scope, span: Span, entry: Entry, player: m.Expr) -> m.Expr:
    body = names.apply(evolve(scope, has_me=True), span, entry, ())
    return m.Apply(span, body.type, m.Rule((m.ME,), body), (player,))


def quality(scope: Scope, span: Span, player: m.Expr, name: t.Name) -> m.Expr | None:
    """Types `rival is last`, where `last` is a true-or-false rule about `me` or value of each player.

    Otherwise returns None.
    """
    if player.type is not PLAYER or name.text in scope.names:
        return None
    entry = scope.context.meant(name)
    if not entry or not (_is_about_me(entry.declaration) or entry.declaration.each):
        return None
    if isinstance(entry.declaration, t.Rule) and not scope.has_me:
        found: m.Expr | None = _for_player(scope, span, entry, player)
    else:
        found = _of_player(scope, span, player, name)
    return found if found and found.type is TRUTH else None


def partners(scope: Scope, span: Span, player: m.Expr) -> m.Expr:
    """Returns the formula for the other members of a player's team. A player whose team is `none` plays alone."""
    if not (entry := scope.context.entry(keywords.TEAM)):
        return m.Const(span, List(PLAYER), ())
    other = m.Var("other", PLAYER)
    own, theirs = (single(scope, _for_player(scope, span, entry, each)) for each in (player, m.local(span, other)))
    has_team = formulas.negate(m.call(span, numbers.IS, own, m.Const(span, own.type, NONE)))
    is_partner = m.Logic(span, TRUTH, Connective.AND, (has_team, m.call(span, numbers.IS, own, theirs)))
    return m.Filter(span, List(PLAYER), other, others(scope, span, player), is_partner)


def others(scope: Scope, span: Span, player: m.Expr) -> m.Expr:
    return m.call(span, players.OTHERS, player, _seats(scope, span))


def _seats(scope: Scope, span: Span) -> m.Expr:
    return m.Const(span, NUMBER, scope.context.players)


def _of_piece(scope: Scope, span: Span, piece: m.Expr, sort: m.Sort, name: t.Name) -> m.Expr | None:
    context = scope.context
    for index, trait in enumerate(sort.parts):
        if trait.name == name.text:
            context.annotations.definitions[name.span] = pieces.where_declared(context, sort, trait.name)
            return m.TraitOf(span, trait.type, piece, index)
    if name.text != "square":
        return None
    holders = [
        components.component(context, entry, span)
        for entry in context.rules.entries.values()
        if isinstance(board := entry.declaration, t.Board) and board.piece and board.piece.text == sort.name
    ]
    if len(holders) != 1:
        hint = "Start from the square instead: `square's piece`."
        raise error(f"{len(holders)} boards hold a {sort.name}, so `'s square` has no one meaning", span, hint)
    assert isinstance(holders[0], m.Board)
    return m.call(span, boards.SQUARE_OF, piece, m.Const(span, Square(holders[0]), 0))


def _of_square(scope: Scope, span: Span, square: m.Expr, board: m.Board, name: t.Name) -> m.Expr | None:
    """Types an attribute of a square that is declared under `each square`, or returns None if there is none."""
    if not (entry := scope.context.entry(f"{board.name}'s {name.text}")):
        return None
    names.note_use(scope, name, entry)
    if not isinstance(entry.declaration, t.Component):
        return names.apply(scope, span, entry, (square,))
    component = components.component(scope.context, entry, span)
    return m.Ref(span, component.type, component, square)


def _touching(scope: Scope, span: Span, place: m.Expr, board: m.Board, name: t.Name) -> m.Expr | None:
    """Types `square's BOARD`, where one of the two boards is the corners or edges of the other, or both are of a third."""
    entry = scope.context.meant(name)
    if not (entry and isinstance(entry.declaration, t.Board)):
        return None
    other = components.component(scope.context, entry, span)
    if not isinstance(other, m.Board) or other is board or other.ground is not board.ground:
        return None
    names.note_use(scope, name, entry)
    scope.context.budget.spend(board.topology.size, span)
    return m.call(span, boards.TOUCHING, place, m.Const(span, Square(other), 0))


def _touching_boards(declarations: Mapping[str, t.Decl], board: m.Board) -> Iterator[str]:
    for key, each in declarations.items():
        if isinstance(each, t.Board) and key != board.name:
            ground = each.shape.board.text if isinstance(each.shape, t.Rims) else key
            if ground == board.ground.name:
                yield key


def known_attributes(scope: Scope, type: Type) -> list[str]:
    """Returns the names that can follow `'s` after a value of this type, with the game's own first."""
    declarations = {key: entry.declaration for key, entry in scope.context.rules.entries.items()}
    built_in = [name for name, each in builtins.ATTRIBUTES.items() if functions.fits(each.params[0].expects, type)]
    if isinstance(type, Piece):
        return [*(trait.name for trait in type.sort.parts), "square"]
    if isinstance(type, Square):
        own = [each.name.text for key, each in declarations.items() if key.startswith(f"{type.board.name}'s ")]
        return own + list(_touching_boards(declarations, type.board)) + built_in
    if isinstance(type, List):
        return built_in + known_attributes(scope, type.item)
    if type is not PLAYER:
        return []
    personal = [key for key, each in declarations.items() if each.each and not each.each.board]
    rules = [
        key for key, each in declarations.items() if isinstance(each, t.Rule) and not each.params and " " not in key
    ]
    return [*personal, "left", "right", "others", *rules]


def index(scope: Scope, span: Span, subject: m.Expr, keys: tuple[t.Expr, ...]) -> m.Expr:
    """Types `list[2]`, `track[12]`, `grid[3, 1]` or `grid["c1"]`."""
    item, board = items(scope, subject), container_of(subject.type)
    if groups.is_whole(subject) and len(keys) == 1:
        return groups.index(scope, span, subject, formulas.check(scope, keys[0]))
    if isinstance(board, m.Board) and not board.track:
        return _grid_square(scope, span, subject, board, keys)
    if len(keys) > 1:
        raise error("only a grid has columns and rows", keys[1].span)
    if isinstance(keys[0], t.Text) and isinstance(item, Piece):
        hint = f"Write `{item.sort.name}[{keys[0].span.text}]`."
        raise error(f"a piece is looked up by name in its sort, not in `{subject.span.text}`", span, hint)
    place = formulas.check(scope, keys[0], NUMBER)
    if isinstance(board, m.Board):
        return evolve(numbered(subject, place, board), span=span)
    found = m.call(span, lists.AT, subject, place)
    value = fixed(found)
    return found if value is None else m.Const(span, item, value)


def _grid_square(scope: Scope, span: Span, subject: m.Expr, board: m.Board, keys: tuple[t.Expr, ...]) -> m.Expr:
    shape, topology = board.topology.shape, board.topology
    if len(keys) == 2:
        column, row = (formulas.check(scope, key, NUMBER) for key in keys)
    elif not isinstance(keys[0], t.Text):
        if topology.names or board.base:
            raise error(
                f"a place of {board.name} is picked by its name",
                span,
                f'Write {board.name}["{topology.name(topology.squares[0])}"].',
            )
        raise error("a square of a grid needs a column and a row", span, 'Write [3, 1], or its name: ["c1"].')
    elif (square := topology.named(keys[0].plain)) is None:
        hint = f"It runs from a1 to {shape.name(shape.size - 1)}."
        if topology.names or board.base:
            hint = suggest(keys[0].plain, map(topology.name, topology.squares))
        raise error(f"{board.name} has no square {keys[0].plain}", keys[0].span, hint)
    else:
        column, row = (m.Const(span, NUMBER, at) for at in (shape.column(square), shape.row(square)))
    for coordinate, most in ((fixed(column), shape.width), (fixed(row), shape.height)):
        if coordinate is not None and not 1 <= coordinate <= most:
            hint = f"It has {shape.width} columns and {shape.height} rows."
            raise error(f"`{span.text}` is off the board", span, hint)
    return m.call(span, boards.CELL, subject, column, row)
