"""Checks that formulas have the types that their places need, converting between types that a designer sees as one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .. import model as m
from ..builtins import boards, lists, paths, players
from ..constants import NotConstant, evaluate
from ..diagnostics import RulesError, error, suggest
from ..model.builtin import Constant
from ..model.topology import DIRECTIONS
from ..model.types import NOTHING, NUMBER, TEXT, TRUTH, List, Piece, Square, Type, Word, common, container_of, item_type
from ..source import Span
from ..syntax import tree as t
from .context import Scope


def mismatch(scope: Scope, formula: m.Expr, wanted: str, hint: str = "") -> RulesError:
    message = f"`{formula.span.text[:60]}` is {scope.describe(formula.type)}, but {wanted} is needed here"
    return error(message, formula.span, hint or _usual_mend(scope, formula, wanted))


def _usual_mend(scope: Scope, formula: m.Expr, wanted: str) -> str:
    written = formula.span.text
    if formula.type is TEXT:
        bare = written[1:-1]
        if bare.isdigit() or bare in scope.context.vocabulary.codes:
            return f"Leave out the quotes: `{bare}`."
        return 'Text is only for showing. To put a value in it, use braces: "You have {my gold}."'
    piece, wanted_sort = item_type(formula.type), wanted.removeprefix("a ")
    if isinstance(formula.type, Word) and (hint := _part_meant(scope, formula.type, wanted_sort)):
        return hint
    if isinstance(piece, Piece) and isinstance(scope.context.rules.declaration(wanted_sort), t.Piece):
        return f"For the two to share a pile, declare it as `piece {piece.sort.name} of {wanted_sort}`."
    if wanted == NUMBER.name and isinstance(formula.type, Word) and "," in formula.span.whole_line:
        return "A list holds only numbers or only words. For a mixed die, let a number stand for each word, or a word for each number."
    if wanted == NUMBER.name and re.fullmatch(r"[0-9]+(,[0-9]{3})+", written):
        return f"Write it without commas: `{written.replace(',', '')}`."
    if wanted == NUMBER.name and isinstance(formula.type, List):
        return "For how many it has, write `count(...)`."
    if "stack" in wanted and isinstance(pile := container_of(formula.type), m.Pile):
        return f"A pile has no order. Declare {pile.name} as a `stack` or a `deck`."
    return ""


def _part_meant(scope: Scope, word: Word, sort: str) -> str:
    """Returns a hint for a word that stands where a piece is needed, as in `card is queen`."""
    declaration = scope.context.rules.declaration(sort)
    kinds = {name for name, codes in scope.context.vocabulary.kinds.items() if word.codes <= set(codes)}
    for part in declaration.params if isinstance(declaration, t.Piece) else ():
        if isinstance(part.domain, t.Subsets) and part.domain.source.span.text in kinds:
            return f"That is a tag. To ask about it, write `... is in {sort.lower()}'s {part.name.text}`."
        if part.domain and part.domain.span.text in kinds:
            return f"That is one part of a {sort}. To ask about it, write `{sort.lower()}'s {part.name.text}`."
    return ""


def fixed(formula: m.Expr) -> Constant | None:
    """Returns the value of a plain formula that does not depend on play, or None for any other formula.

    An error in it is raised now, even if play never comes to its line. So what involves a component, a board's links
    or the seating is left to play: it is often meant for only some player counts or settings.
    """
    if any(map(_is_left_to_play, m.within(formula))):
        return None
    try:
        return evaluate(formula)
    except NotConstant:
        return None


def _is_left_to_play(formula: m.Expr) -> bool:
    if isinstance(formula, m.Call):
        follows_links = formula.builtin.is_tabled or formula.builtin in (boards.TOWARD, boards.RAY, boards.CONNECTED)
        return follows_links or formula.builtin in (players.OTHERS, lists.SUBSETS, *paths.SEARCHES.values())
    return isinstance(formula, m.Ref)


def convert(scope: Scope, formula: m.Expr, wanted: Type) -> m.Expr:
    """Converts a formula to the wanted type, or raises an error.

    A track's squares and their numbers convert to each other.
    """
    found, span = formula.type, formula.span
    if wanted is NUMBER and m.on_track(found):
        return m.call(span, boards.NUMBER_OF, formula)
    if found is NUMBER and isinstance(wanted, Square) and wanted.board.track and not wanted.board.per_player:
        return numbered(m.Ref(span, wanted.board.type, wanted.board), formula, wanted.board)
    if isinstance(found, List) and isinstance(wanted, List) and not common(found, wanted):
        item = m.Var("item", found.item)
        return m.Map(span, wanted, item, formula, convert(scope, m.local(span, item), wanted.item))
    if isinstance(found, Word) and isinstance(wanted, Word) and not found.codes & wanted.codes:
        hint = suggest(span.text, (scope.context.vocabulary.words[code] for code in wanted.codes))
        raise mismatch(scope, formula, scope.describe(wanted), hint)
    cannot_be_none = wanted in (TRUTH, TEXT) or isinstance(wanted, List)
    if common(found, wanted) and not (found is NOTHING and cannot_be_none):
        return formula
    hint = ""
    if wanted is TRUTH:
        hint = "Compare it with something, using `is`, `<` or `>`. For alternatives, write `is in [5, 6]`."
    elif wanted is TEXT:
        hint = f'Put it in quotes and braces: "{{{span.text[:60]}}}".'
    raise mismatch(scope, formula, scope.describe(wanted), hint)


def comparable(scope: Scope, formula: m.Expr, wanted: Type) -> m.Expr:
    """Converts a formula that is only compared or looked for.

    Unlike `convert`, it accepts any word of the same kind.
    """
    words = item_type(wanted)
    if not isinstance(words, Word):
        return convert(scope, formula, wanted)
    kinds = [tuple(range(len(DIRECTIONS))), *scope.context.vocabulary.kinds.values()]
    kindred = Word(words.codes.union(*(kind for kind in kinds if words.codes.intersection(kind))))
    return convert(scope, formula, List(kindred) if isinstance(wanted, List) else kindred)


def numbered(ref: m.Expr, number: m.Expr, board: m.Board) -> m.Expr:
    """Returns the formula for the square of a track that bears a number.

    `ref` says whose copy of the track is meant.
    """
    track, value = board.track, fixed(number)
    assert track
    if value is not None:
        square = board.topology.unless_hole(track.numbered(value))
        if square is None:
            hint = f"It runs from {track.first} to {track.last}."
            raise error(f"{board.name} has no square {value}", number.span, hint)
        if not board.per_player:
            return m.Const(number.span, Square(board), square)
    return m.call(number.span, boards.NUMBERED, ref, number)


def ordered(scope: Scope, formula: m.Expr) -> m.Expr:
    """Converts a formula to something that has an order: a number, or a word, which is ordered by its `kind` line."""
    return formula if isinstance(formula.type, Word) else convert(scope, formula, NUMBER)


def unify(scope: Scope, formulas: Sequence[m.Expr]) -> tuple[Type, tuple[m.Expr, ...]]:
    """Converts alternatives, or the items of a list, to one type.

    Beside numbers, a track's squares count as numbers.
    """
    result: Type = NOTHING
    for formula in formulas:
        if together := common(result, formula.type):
            result = together
        elif m.on_track(item_type(result)):
            result = formula.type
    return result, tuple(convert(scope, formula, result) for formula in formulas)


def as_list(formula: m.Expr) -> m.Expr:
    """Returns a list as it is, and wraps anything else in a list of one."""
    return formula if isinstance(formula.type, List) else listing(formula.span, formula.type, (formula,))


def listing(span: Span, item: Type, items: tuple[m.Expr, ...]) -> m.Expr:
    if item is TEXT:
        hint = 'Use the words of a `kind`, or pieces with text on them. A square is written like field["a1"].'
        raise error("a list cannot hold text", span, hint)
    values = tuple(each.value for each in items if isinstance(each, m.Const))
    if len(values) == len(items):
        return m.Const(span, List(item), values)
    return m.Call(span, List(item), lists.LISTING, items)


def items(scope: Scope, formula: m.Expr) -> Type:
    """Returns the type of a list's items. Raises an error if the formula is no list."""
    if not isinstance(formula.type, List):
        hint = "Write a range as `1 to 6`, and a list in square brackets."
        if isinstance(formula, m.Call) and formula.builtin in (lists.COUNT, lists.SUM):
            hint = "For one number to each, write a list like `count(player's hand) for player in players`."
        raise mismatch(scope, formula, "a list", hint)
    return formula.type.item


def single_items(scope: Scope, formula: m.Expr) -> Type:
    """Returns the type of a list's items. Raises an error unless they are single values."""
    item = items(scope, formula)
    single(scope, stand_in(formula.span, item))
    return item


def stand_in(span: Span, type: Type) -> m.Expr:
    """Returns a placeholder formula of a type, for a check that looks only at types."""
    return m.local(span, m.Var("", type))


def single(scope: Scope, formula: m.Expr) -> m.Expr:
    if isinstance(formula.type, List):
        raise mismatch(scope, formula, "a single value", "For lists, use `is in`, `is empty` or `count(...)`.")
    if formula.type is TEXT:
        raise mismatch(scope, formula, "a single value")
    return formula


def keepable(formula: m.Expr) -> m.Expr:
    """Refuses a formula that cannot be kept under a name. The state has room only for single values and flat lists."""
    type = formula.type
    if type is TEXT or isinstance(item_type(type), List):
        what = "text" if type is TEXT else "a list of lists"
        raise error(f"{what} cannot be kept under a name", formula.span, "Make it a `rule` instead.")
    return formula


def heap_of(scope: Scope, formula: m.Expr, wanted: str) -> m.Heap:
    heap = container_of(formula.type)
    if not isinstance(heap, m.Heap):
        raise mismatch(scope, formula, wanted)
    return heap


def stack_of(scope: Scope, formula: m.Expr, wanted: str) -> m.Stack:
    stack = container_of(formula.type)
    if not isinstance(stack, m.Stack):
        raise mismatch(scope, formula, wanted)
    return stack


def piece_held(span: Span, board: m.Board) -> Piece:
    """Returns the type of the pieces on a board, which must hold some."""
    if not board.sort:
        raise error(f"{board.name} holds no pieces", span, f"Declare it as `board {board.name} of SomePiece = ...`.")
    return Piece(board.sort)


def piece_type(scope: Scope, formula: m.Expr) -> Piece:
    """Returns the type of a piece, or of the items of a list of pieces."""
    type = item_type(formula.type)
    if isinstance(type, Piece):
        return type
    hint = ""
    if isinstance(type, Square):
        hint = "For what is on it, write `'s piece` or `'s pieces`."
    elif type is NUMBER:
        hint = "To change a number, write it like `set my gold = my gold + 1`."
    raise mismatch(scope, formula, "a piece or a list of pieces", hint)
