"""Checks the `look` lines, and works them out for every piece, square and value."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import Factory, define, evolve, frozen

from .. import keywords, limits
from .. import model as m
from ..constants import Budget, NotConstant, evaluate
from ..diagnostics import error, listed, suggest
from ..loading import pictures
from ..loading.files import Purpose
from ..loading.ruleset import Entry
from ..model.builtin import Constant
from ..model.looks import COLOR_NAMES, BoardLook, BoardStyle, Cell, Face, Looks, Picture, PileStyle
from ..model.topology import Hex
from ..model.types import NONE, NUMBER, PLAYER, TEXT, TRUTH, Piece, Square, Type, Word
from ..source import Span, printable
from ..syntax import tree as t
from . import components, formulas, names, pieces
from .context import Context, Reported, Scope
from .conversions import convert

# The words that take something in brackets, each with a sample of its use.
_SAMPLES = {
    "symbol": 'symbol("★")',
    "picture": 'picture("king.png")',
    "color": 'color("red")',
    "named": 'named("Home")',
    "text": 'text("Draw two cards.")',
    "at": "at(column, row)",
    "colors": 'colors("white", "black")',
}
_BOARD_STYLES = ("checkered", "points", "pits", "spikes")
_RIVALS = (_BOARD_STYLES, ("ring", "at"), ("spread", "top"))  # a look has at most one of each
_WORDS = {
    "a piece": ("symbol", "picture", "color", "text"),
    "a token": ("symbol", "picture", "color", "off_table"),
    "a die or value": ("symbol", "color", "off_table"),
    "a pile": ("spread", "off_table"),
    "a stack": ("spread", "top", "off_table"),
    "a board": (*_BOARD_STYLES, "ring", "at", "named", "symbol", "color", "own_side", "cropped", "off_table"),
    "a rule of squares": ("off_table",),
    "the score": ("off_table",),
    "the players": ("colors",),
}
_PLAIN = "plain"  # says nothing, so that a variant can undo its base's look
ALL_WORDS = (*dict.fromkeys(word for words in _WORDS.values() for word in words), _PLAIN)
_LONGEST_SYMBOL = 8  # characters
_LONGEST_NAME = 40
_FARTHEST_CELL = 100


@frozen
class _Subject:
    """The thing that a look describes.

    The name in the look's brackets has this `type`, and stands for each of `codes`.
    """

    noun: str  # a key of _WORDS
    thing: m.Component | m.Sort | None = None
    type: Type | None = None
    codes: Sequence[int] = (0,)


@define
class _Draft:
    """What the words of one look have said so far."""

    words: list[str] = Factory(list)
    faces: dict[int, Face] = Factory(dict)
    cells: dict[int, Cell] = Factory(dict)
    colors: list[str] = Factory(list)


def looks(context: Context) -> Looks:
    checker, files = _LookChecker(context), list(context.rules.ancestors)
    entries = [entry for entry in context.rules.entries.values() if isinstance(entry.declaration, t.Look)]
    entries.sort(key=lambda entry: files.index(entry.declaration.span.source))
    latest = {context.rules.key_of(entry.declaration.name.text): entry for entry in entries}
    for key, entry in latest.items():
        if key not in context.rules.removed:
            with checker.forgiving(entry):
                checker.look(key, entry)
    return checker.result


class _LookChecker:
    def __init__(self, context: Context) -> None:
        self.context, self.result = context, Looks()
        self.budget = Budget()  # apart from the game's, so that no look can take a game past the limit

    @contextlib.contextmanager
    def forgiving(self, entry: Entry) -> Iterator[None]:
        """Records an error in a look, and goes on.

        If a variant has made its base's look unfit, the error is dropped.
        """
        with self.context.apart() if self.context.rules.is_inherited(entry) else self.context.recovering():
            yield

    def look(self, key: str, entry: Entry) -> None:
        declaration, draft = entry.declaration, _Draft()
        subject = self.subject(key, declaration.name)
        scope, var = self.scope(declaration, subject)
        assert declaration.formula
        for item in t.items_of(declaration.formula):
            with self.forgiving(entry):
                word, args = _word(item, subject, draft)
                self.apply(draft, word, [formulas.check(scope, arg) for arg in args], subject, var, item.span)
                draft.words.append(word)
        self.keep(key, subject, draft)

    def subject(self, key: str, name: t.Name) -> _Subject:
        context = self.context
        if not (entry := context.rules.entries.get(key)):
            if name.text in context.doubtful:
                raise Reported
            known = (keywords.as_written(each) for each in context.rules.entries if not each.startswith("look of "))
            raise error(f"nothing is called `{name.text}`", name.span, suggest(name.text, known))
        declaration = entry.declaration
        names.note_use(Scope(context), name, entry)
        if isinstance(declaration, t.Piece):
            own, first = pieces.member(context, entry, name.span)
            whole = pieces.sort(context, entry, name.span)
            return _Subject("a piece", whole, first.type, range(first.value, first.value + own.count))
        if isinstance(declaration, t.Component):
            return _component(components.component(context, entry, name.span), context.players)
        if isinstance(declaration, t.Players):
            return _Subject("the players")
        if isinstance(declaration, t.Score):
            return _Subject("the score")
        if declaration.each and declaration.each.board:
            return _Subject("a rule of squares")
        hint = "A look is of a piece, board, pile, die, value or token, or of `players` or `score`."
        raise error(f"`{name.text}` is declared with `{declaration.keyword}`, so it is not drawn", name.span, hint)

    def scope(self, declaration: t.Decl, subject: _Subject) -> tuple[Scope, m.Var | None]:
        scope, name = Scope(self.context), declaration.name.span.text
        if not declaration.params:
            return scope, None
        first, *others = declaration.params
        if not subject.type:
            hint = f"Write just `look {name} = ...`."
            if isinstance(subject.thing, m.Variable):
                hint = "To give each of its values a look, say what they are with `in`."
            raise error(f"the look of `{name}` takes nothing in brackets", first.span, hint)
        if others or first.domain:
            hint = f"Write `look {name}({first.name.text}) = ...`."
            raise error("a look takes one name in brackets", declaration.params[-1].span, hint)
        return scope.define(first.name, subject.type)

    def apply(
        self, draft: _Draft, word: str, args: list[m.Expr], subject: _Subject, var: m.Var | None, span: Span
    ) -> None:
        """Applies one word of a look to the draft. If the word has an error, the draft is left unchanged."""
        scope, board = Scope(self.context), subject.thing if isinstance(subject.thing, m.Board) else None
        if board and word in _BOARD_STYLES and isinstance(board.topology.shape, Hex):
            raise error(f"a hex board cannot be drawn with `{word}`", span)
        if word == "colors":
            draft.colors = [self.color_name(self.values(convert(scope, arg, TEXT))[0], arg.span) for arg in args]
        elif word == "ring" and board:
            if not board.track:
                raise error(f"only a track can be a ring, and {board.name} is not one", span)
            draft.cells = _ring(board.topology.squares)
        elif word == "at" and board:
            columns, rows = (self.values(convert(scope, arg, NUMBER), var, board.topology.squares) for arg in args)
            draft.cells = _cells(board, {square: (columns[square], rows[square]) for square in columns}, span)
        elif word == "text":
            paragraphs = [self.values(convert(scope, arg, TEXT), var, subject.codes) for arg in args]
            for code in subject.codes:
                texts = tuple(each[code] for each in paragraphs)
                draft.faces[code] = evolve(draft.faces.get(code, Face()), texts=texts)
        elif args:
            is_color = word == "color" and (args[0].type is PLAYER or isinstance(args[0].type, Word))
            formula = args[0] if is_color else convert(scope, args[0], TEXT)
            draft.faces |= {
                code: self.face(draft.faces.get(code, Face()), word, formula, value)
                for code, value in self.values(formula, var, subject.codes).items()
                if value != NONE
            }

    def values(self, formula: m.Expr, var: m.Var | None = None, codes: Sequence[int] = (0,)) -> dict[int, Any]:
        if mark := next(filter(_is_a_mark, m.within(formula)), None):
            raise error(
                "a look is fixed before play, so it cannot read a mark", mark.span, "Marks are drawn by themselves."
            )
        try:
            with self.budget.shared():
                return {code: evaluate(formula, {var: code} if var else {}) for code in codes}
        except NotConstant as failure:
            hint = "A look is fixed before play. To draw what changes, give a look to the value or piece that does."
            raise error(failure.diagnostics[0].message, failure.diagnostics[0].span, hint) from None

    def face(self, face: Face, word: str, formula: m.Expr, value: Constant) -> Face:
        span = formula.span
        if word == "named":
            _check_length("".join(bit for bit in value if isinstance(bit, str)), _LONGEST_NAME, "name", span)
            return evolve(face, name=value)
        if formula.type is PLAYER:
            return evolve(face, color=value)
        bits = value if formula.type is TEXT else ((formula.type, value),)
        if not (text := self.text(bits, span)):
            return face
        if word == "color":
            return evolve(face, color=self.color_name(bits, span))
        if word == "picture":
            return evolve(face, picture=self.picture(text, span))
        _check_length(text, _LONGEST_SYMBOL, "symbol", span)
        return evolve(face, symbol=printable(text))

    def text(self, bits: Constant, span: Span) -> str:
        """Spells out a constant text, which must be the same whoever plays.

        A word keeps its underscores, for file names.
        """
        parts = []
        for bit in bits:
            if isinstance(bit, str):
                parts.append(bit)
            elif bit[1] == NONE:
                parts.append("none")
            elif isinstance(bit[0], Word):
                parts.append(self.context.vocabulary.words[bit[1]])
            elif bit[0] is NUMBER:
                parts.append(str(bit[1]))
            else:
                hint = "For a player, write `'s seat`." if bit[0] is PLAYER else ""
                raise error("only words, numbers and text can be filled in here", span, hint)
        return "".join(parts)

    def color_name(self, bits: Constant, span: Span) -> str:
        name = self.text(bits, span).lower()
        if name not in COLOR_NAMES and not re.fullmatch("#[0-9a-f]{6}", name):
            hint = suggest(name, COLOR_NAMES, f'Give {", ".join(COLOR_NAMES[:-1])}, or a code like "#c08040".')
            raise error(f"there is no color `{name[:40]}`", span, hint)
        return name

    def picture(self, name: str, span: Span) -> Picture:
        known = self.result.pictures
        source = self.context.loader.follow(t.Name(span, name), Purpose.PICTURE)
        if source.name not in known:
            try:
                picture = Picture(len(known), pictures.checked(source.text))
            except ValueError as cause:
                raise error(f"cannot read {source.name}: {cause}", span) from None
            if picture.size + sum(each.size for each in known.values()) > limits.ALL_PICTURE_BYTES:
                message = f"`{name}` takes the game's pictures past the limit of {limits.ALL_PICTURE_BYTES:,} bytes"
                raise error(message, span, "Make them smaller.")
            known[source.name] = picture
        return known[source.name]

    def keep(self, key: str, subject: _Subject, draft: _Draft) -> None:
        result, thing, words = self.result, subject.thing, draft.words
        result.seat_colors.extend(draft.colors)
        if "off_table" in words:
            result.off_table.add(key)
        if isinstance(thing, m.Sort):
            result.pieces.update({(thing, code): face for code, face in draft.faces.items()})
        elif isinstance(thing, m.Board):
            style = next((BoardStyle(word) for word in words if word in _BOARD_STYLES), BoardStyle.SQUARES)
            result.boards[thing] = BoardLook(
                style,
                draft.faces,
                draft.cells,
                own_side="own_side" in words,
                cropped="cropped" in words,
                is_ring="ring" in words,
            )
        elif isinstance(thing, m.Heap):
            result.piles.update((thing, style) for style in PileStyle if style.value in words)
        elif thing:
            result.values.update({(thing, code): face for code, face in draft.faces.items()})


def _is_a_mark(formula: m.Expr) -> bool:
    piece = formula.piece.type if isinstance(formula, m.TraitOf) else None
    return isinstance(formula, m.TraitOf) and isinstance(piece, Piece) and formula.index >= len(piece.sort.traits)


def _component(component: m.Component, players: int) -> _Subject:
    if isinstance(component, m.Board):
        topology = component.topology
        codes = [copy * topology.size + square for copy in range(component.copies) for square in topology.squares]
        return _Subject("a board", component, Square(component), codes)
    if isinstance(component, m.Heap):
        return _Subject("a stack" if isinstance(component, m.Stack) else "a pile", component)
    if isinstance(component, m.Token):
        if component.owner.copies_per_seat:
            return _Subject("a token", component, PLAYER, range(players))
        return _Subject("a token", component)
    if component.holds is TRUTH:
        return _Subject("a die or value", component, TRUTH, (0, 1))
    if component.domain is None:
        return _Subject("a die or value", component, None, ())
    return _Subject("a die or value", component, component.holds, component.domain)


def _word(item: t.Expr, subject: _Subject, draft: _Draft) -> tuple[str, tuple[t.Expr, ...]]:
    """Splits one item of a look into its word and the arguments in its brackets."""
    allowed = _WORDS[subject.noun]
    choices = f"{subject.noun.capitalize()} can have {listed((f'`{word}`' for word in allowed), 'or')}."
    name, args = (item.name, item.arguments) if isinstance(item, t.Call) else (item, ())
    if not isinstance(name, t.Name):
        raise error("this is not a look", item.span, choices)
    word = name.span.text  # as written: the game's own names have no say here
    if word not in (*allowed, _PLAIN):
        if any(word in others for others in _WORDS.values()):
            raise error(f"`{word}` is not a look for {subject.noun}", name.span, choices)
        raise error(f"there is no look `{word}`", name.span, suggest(word, allowed, choices))
    wanted = _arguments_wanted(word, len(args))
    if len(args) != wanted:
        hint = f"Write it like `{_SAMPLES[word]}`." if wanted else f"Write just `{word}`."
        raise error(f"`{word}` takes {wanted or 'nothing'} in brackets", item.span, hint)
    if args and not subject.codes:
        raise error(f"`{word}` needs to know what this value can be", item.span, "Declare it with `in`.")
    rivals = next((each for each in _RIVALS if word in each), (word,))
    if earlier := next((each for each in draft.words if each in rivals), None):
        raise error(f"this look already has `{earlier}`", item.span, "Keep one.")
    return word, args


def _arguments_wanted(word: str, given: int) -> int:
    if word in ("colors", "text"):
        return max(given, 1)
    if word == "at":
        return 2
    return 1 if word in _SAMPLES else 0


def _check_length(text: str, most: int, noun: str, span: Span) -> None:
    if len(text) > most:
        raise error(f"`{text[: most + 10]}` is too long for a {noun}", span, f"The limit is {most} characters.")


def _ring(squares: Sequence[int]) -> dict[int, Cell]:
    """Places squares clockwise around a rectangle, from the bottom left.

    An odd number of them leaves a gap at the end.
    """
    half = max(math.ceil(len(squares) / 2), 2)
    height = half // 2 + 1
    width = half + 2 - height
    edge = [
        *((1, row) for row in range(1, height)),
        *((column, height) for column in range(1, width)),
        *((width, row) for row in range(height, 1, -1)),
        *((column, 1) for column in range(width, 1, -1)),
    ]
    return dict(zip(squares, edge, strict=False))


def _cells(board: m.Board, cells: Mapping[int, Cell], span: Span) -> dict[int, Cell]:
    taken: dict[Cell, int] = {}
    for square, cell in cells.items():
        name = board.topology.name(square)
        where = "column {} and row {}".format(*("none" if number == NONE else number for number in cell))
        if not all(1 <= number <= _FARTHEST_CELL for number in cell):
            hint = f"Columns and rows run from 1 to {_FARTHEST_CELL}, from the bottom left."
            raise error(f"this puts square {name} at {where}", span, hint)
        if taken.setdefault(cell, square) != square:
            raise error(f"this puts both square {board.topology.name(taken[cell])} and square {name} at {where}", span)
    return dict(cells)
