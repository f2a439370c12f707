"""Works out how things look from their declarations alone. The terminal, the browser and the printed kit all use it."""

from __future__ import annotations

import enum
import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from attrs import evolve, frozen

from gdl import model as m
from gdl.builtins.boards import sides_of
from gdl.constants import evaluate, piece_name
from gdl.diagnostics import RulesError
from gdl.interpreter.core import program as c
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.runtime.events import data
from gdl.interpreter.runtime.layout import UNSEEN
from gdl.interpreter.runtime.state import Option
from gdl.model.builtin import Constant
from gdl.model.looks import Face, Picture
from gdl.model.topology import DIRECTIONS
from gdl.model.types import NONE, NUMBER, PLAYER, TEXT, TRUTH, List, Piece, Type, Word
from gdl.source import printable

from .colors import COLORS, SEAT_COLORS, Color, in_one_ink, named_color
from .naming import part_words, parts_line, shown_name
from .wording import spoken


@frozen
class Suit:
    symbol: str
    color: Color


SUITS = {
    "clubs": Suit("♣", COLORS["black"]),
    "diamonds": Suit("♦", COLORS["red"]),
    "hearts": Suit("♥", COLORS["red"]),
    "spades": Suit("♠", COLORS["black"]),
}
RANKS = {"ace": "A", "jack": "J", "queen": "Q", "king": "K"} | {
    word: str(number)
    for number, word in enumerate(("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 2)
}


class PieceShape(enum.Enum):
    """The shapes that a rule file can give a piece, and the back of one that is not seen."""

    PYRAMID = "pyramid"
    DISC = "disc"
    PAWN = "pawn"
    CARD = "card"
    TILE = "tile"
    LETTER = "letter"
    HIDDEN = "hidden"


_STONES = PieceShape.DISC, PieceShape.PAWN


@frozen
class Side:
    """What one side of a tile shows. Sides that are alike have the same color."""

    direction: int
    text: str
    sign: str
    color: Color


@frozen
class Note:
    """Something that play has added to a piece: a mark that has changed, or a part that was shown by itself."""

    words: str
    sign: str
    color: Color | None = None


@frozen
class Look:
    """How one piece looks. `sign` is a few characters that tell it from other pieces of its shape and size."""

    name: str
    shape: PieceShape
    sign: str
    color: Color | None = None
    size: int | None = None  # 0, 1 or 2
    owner: int | None = None
    suit: str = ""
    details: str = ""  # on a card with text, the parts that its name leaves out
    symbol: str = ""
    badge: str = ""  # beside a symbol that pieces of several colors have
    picture: Picture | None = None
    heading: str = ""  # its name as a card has it, if that has line breaks
    text: str = ""  # on a card, below its name; it may have line breaks
    size_sign: str = ""  # the letter of its size, as a square's outline has it
    sides: tuple[Side, ...] = ()  # of a tile, clockwise
    reading: tuple[str, ...] = ()  # the lines that follow its name when a player asks about it
    notes: tuple[Note, ...] = ()
    without_notes: Look | None = None  # if it has any

    @property
    def caption(self) -> str:
        """The piece's name with all its notes. `name` has only the marks, since a move names a piece in that way."""
        if not self.without_notes:
            return self.name
        return f"{self.without_notes.name} ({', '.join(note.words for note in self.notes)})"

    @property
    def note_signs(self) -> str:
        return "".join(note.sign for note in self.notes)

    def noted(self, notes: Iterable[Note]) -> Look:
        return evolve(self, notes=(*self.notes, *notes), without_notes=self.without_notes or self)

    def from_across(self) -> Look:
        """Returns the look from the far side of the table, where a tile's north side is at the bottom."""
        turned = (evolve(side, direction=(side.direction + 4) % len(DIRECTIONS)) for side in self.sides)
        plain = self.without_notes and self.without_notes.from_across()
        return evolve(self, sides=tuple(turned), without_notes=plain) if self.sides else self

    @property
    def is_numbered(self) -> bool:
        """Whether this is a token that bears its number in a group."""
        return len(self.badge) > 1 and self.badge[-1].isdecimal()

    @property
    def is_stone(self) -> bool:
        """Whether this is a disc or pawn that is only black or white, and so needs no letter for its color."""
        is_bare = self.shape in _STONES and not (self.sign or self.symbol)
        return is_bare and self.color in (COLORS["black"], COLORS["white"])


@frozen
class Marking:
    """Something printed on a square: one of its values, or a rule that never changes."""

    name: str
    text: str
    sign: str
    color: Color | None = None
    sizes: tuple[int, ...] = ()
    symbol: str = ""  # in place of its text; then the color is the symbol's, and not the square's
    changes: bool = False  # play changes it, so it is no part of the printed board, and a piece must not cover it

    @property
    def is_claim(self) -> bool:
        """Whether the marking is a player, a color or something true, and so can be drawn as a piece is."""
        return bool(self.color) or self.text == spoken(self.name)

    @property
    def captioned(self) -> str:
        """The marking's text. A number comes after the name of what it counts."""
        return f"{spoken(self.name)} {self.text}" if self.text.lstrip("-").isdecimal() else self.text


@frozen
class Decor:
    """What the rule file's look puts on a square."""

    name: str = ""
    symbol: str = ""
    color: Color | None = None


_TRUTH_SIGNS = "*#%&@$"
_SIDE_COLORS = ("green", "yellow", "blue", "red", "purple", "orange", "cyan", "pink", "brown", "gray", "black")
_NO_FACE, NO_DECOR = Face(), Decor()
FACE_DOWN = Look("hidden", PieceShape.HIDDEN, "?")


def signs(names: Iterable[str]) -> list[str]:
    """Returns a different character for each name: its first letter that is free, or for "Bot 2" its number."""
    result: list[str] = []
    for place, name in enumerate(names):
        wanted = [*filter(str.isalnum, name.upper()), *"123456789", *ascii_uppercase]
        if name.startswith("Bot "):
            wanted.insert(0, name[-1])
        elif name.startswith("Player "):
            wanted.insert(0, ascii_uppercase[place % len(ascii_uppercase)])
        result.append(next((char for char in wanted if char not in result), "?"))
    return result


class Looks:
    def __init__(self, game: CompiledGame) -> None:
        self.game = game
        self.model = game.model
        self.name = game.wording.name
        self.seat_signs = signs(game.names)
        self.declared = game.model.looks
        chosen = [named_color(name) for name in self.declared.seat_colors]
        self._seat_colors = chosen + [color for color in SEAT_COLORS if color not in chosen]
        self._decor: dict[tuple[m.Board, int], Decor] = {}
        self._symbol_colors: dict[m.Sort, dict[str, set[Color | None]]] = {}
        # Each look is kept with the texts that it was drawn from.
        self._pieces: dict[tuple[m.Sort, int], tuple[dict[str, str], Look]] = {}
        self._markings: dict[object, list[Marking]] = {}
        self._truths: dict[m.Board, list[str]] = {}  # the true-or-false markings drawn on each board, by name

    @functools.cached_property
    def changed_in_play(self) -> list[m.Component]:
        """The components that change after the first turn or choice, and so cannot be printed on a board."""
        later = itertools.dropwhile(lambda s: not isinstance(s, c.Turn | c.Choice), c.walk(self.game.program.body))
        written = {s.region for s in later if isinstance(s, c.Store)}
        return [component for component, area in self.game.lowered.areas.items() if area.cells in written]

    def seat_color(self, seat: int) -> Color:
        return self._seat_colors[seat % len(self._seat_colors)]

    def is_on_table(self, component: m.Component) -> bool:
        return component.key not in self.declared.off_table

    def piece(self, component: m.Component, code: int, told: Mapping[int, int] | None = None) -> Look:
        """Returns the look of a piece in a component. `told` has the parts that were shown by themselves, by index."""
        assert isinstance(type := component.holds, Piece)
        look = FACE_DOWN if code == UNSEEN else self.of_sort(type.sort, code)
        if not told:
            return look
        parts = [(type.sort.parts[index], value) for index, value in told.items()]
        if code != UNSEEN:
            return look.noted(Note(f"{spoken(part.name)} shown", "!") for part, _ in parts)
        look = look.noted(self._note(part, value) for part, value in parts)
        return evolve(look, name=look.caption)

    def of_sort(self, sort: m.Sort, code: int) -> Look:
        known = self._pieces.get((sort, code))
        if not known or (known[0] and known[0] != self._own_texts(sort, code)):  # a player has written on it
            is_marked = sort.marks and code >= sort.count
            look = self._marked(sort, code) if is_marked else self._with_face(sort, code)
            if look.symbol and len(self._colors_by_symbol(sort)[_in_ink(look)]) > 1:
                letter = look.color.letter if look.color else ""
                look = evolve(look, badge=letter if look.owner is None else self.seat_signs[look.owner])
            known = self._pieces[sort, code] = self._own_texts(sort, code), look
        return known[1]

    def _marked(self, sort: m.Sort, code: int) -> Look:
        look = self.of_sort(sort, sort.printed(code))
        look = look.noted(self._note(mark, value) for mark, value in sort.changed_marks(code))
        return evolve(look, name=shown_name(self.game.wording, sort, code))

    def _note(self, part: m.Trait, value: int) -> Note:
        words, initial = part_words(self.game.wording, part, value), part.name[0].lower()
        if part.type is TRUTH:
            return Note(words, initial if value else f"-{initial}")
        if value == NONE or not isinstance(part.type, Word):
            return Note(words, initial + ("-" if value == NONE else self._sign(part.type, value)))
        word = self.name(part.type, value)
        return Note(words, self._sign(part.type, value), SUITS[word].color if word in SUITS else COLORS.get(word))

    def token(self, token: m.Token, copy: int) -> Look:
        """Returns the look of a token. A token in a group bears its number, or the first letter of its word."""
        name, sign, seat = spoken(token.name), "", seat_of(token, copy)
        if token.group:
            keys = [self.name(token.group.key_type, key) for key in token.group.keys]
            place = copy % len(keys)
            name = f"{name} {keys[place]}"
            sign = keys[place] if token.group.key_type is NUMBER else signs(keys)[place].lower()
        face = self.declared.values.get((token, seat or 0), _NO_FACE)
        if seat is None:
            look = Look(name, PieceShape.PAWN, name[0].lower() + sign, badge=sign)
        else:
            components = self.model.components
            siblings = [each for each in components if isinstance(each, m.Token) and each.owner.copies_per_seat]
            if len(siblings) > 1:
                sign = signs(each.name for each in siblings)[siblings.index(token)].lower() + sign
            if sign.isdecimal() and self.seat_signs[seat].isdecimal():
                sign = f".{sign}"
            name, sign = f"{self.game.names[seat]}'s {name}", self.seat_signs[seat] + sign
            look = Look(name, PieceShape.PAWN, sign, self.seat_color(seat), owner=seat, badge=sign)
        return self._dressed(look, face, has_shape=False)

    def value(self, component: m.Scalar, code: int) -> Decor:
        """Returns the name, symbol and color that a die or value shows when it holds this code."""
        face = _NO_FACE if isinstance(component, m.Token) else self.declared.values.get((component, code), _NO_FACE)
        return Decor(self.name(component.holds, code), face.symbol, self._color(face))

    def decor(self, board: m.Board, square: int) -> Decor:
        look = self.declared.boards.get(board)
        if not look or square not in look.faces:
            return NO_DECOR
        if (board, square) not in self._decor:
            face = look.faces[square]
            self._decor[board, square] = Decor(self.game.wording.constant(face.name), face.symbol, self._color(face))
        return self._decor[board, square]

    def _color(self, face: Face) -> Color | None:
        if isinstance(face.color, int):
            return self.seat_color(face.color)
        return named_color(face.color) if face.color else None

    def _with_face(self, family: m.Sort, code: int) -> Look:
        """Returns a piece's look, with its `look` line applied. A piece with no shape of its own takes its family's."""
        sort, own_code = family.member(code)
        face = self.declared.pieces.get((family, family.printed(code)), _NO_FACE)
        shape = _shape(sort if sort.shape else family)
        if face.texts and not (sort.shape or family.shape):
            shape = PieceShape.CARD
        look = self._piece(sort, shape, self.name(Piece(family), code), own_code)
        has_shape = bool(sort.shape or family.shape) or shape is PieceShape.CARD
        name, texts = shown_name(self.game.wording, family, code), self._own_texts(family, code)
        heading = self._in_lines(piece_name(family, code, texts)) if texts else name
        # The look's text was worked out before play, from the cells as they are on one line.
        now = {family.trait(code, at): texts[each.name] for at, each in enumerate(family.traits) if each.name in texts}
        lines = (self._in_lines([now.get(bit, bit) for bit in each]) for each in face.texts)
        look = evolve(look, name=name, heading=heading if heading != name else "", text="\n".join(filter(None, lines)))
        on_face = {*piece_name(family, family.printed(code)), *(bit for each in face.texts for bit in each)}
        others = [self._in_lines((text,)) for own, text in now.items() if own not in on_face]
        read = (parts_line(self.game.wording, family, code), look.text, *others)
        look = evolve(look, reading=tuple(line for each in read for line in each.split("\n") if line))
        return self._dressed(look, face, has_shape)

    def _own_texts(self, family: m.Sort, code: int) -> dict[str, str]:
        """Returns the present text of each of a card's text parts: what a player wrote, or the cell with its line
        breaks.
        """
        texts = {}
        for index, trait in enumerate(family.traits):
            if trait.type is TEXT and isinstance(own := family.trait(code, index), str):
                written = self.game.wording.trait_text(family, code, index)
                texts[trait.name] = str(family.printed_trait(code, index)) if written == own else written
        return texts

    def _in_lines(self, text: Constant) -> str:
        """Words a constant text as `Wording.constant` does, but keeps its line breaks."""
        whole = "".join(bit if isinstance(bit, str) else self.name(*bit) for bit in text)
        return "\n".join(map(printable, whole.split("\n")))

    def _dressed(self, look: Look, face: Face, has_shape: bool) -> Look:
        """Returns the look with the face's color, symbol and picture. If the rules give no shape, these stand alone."""
        shape = look.shape if has_shape or look.sides or not (face.symbol or face.picture) else PieceShape.LETTER
        sign = look.sign
        if not sign and look.color and (shape is not look.shape or face.color is not None):  # it is no longer a stone
            sign = look.color.letter
        color = self._color(face) or look.color
        return evolve(look, shape=shape, sign=sign, color=color, symbol=face.symbol, picture=face.picture)

    def _colors_by_symbol(self, sort: m.Sort) -> dict[str, set[Color | None]]:
        if sort not in self._symbol_colors:
            colors = self._symbol_colors[sort] = {}
            for look in (self._with_face(sort, code) for code in range(sort.count)):
                colors.setdefault(_in_ink(look), set()).add(look.color)
        return self._symbol_colors[sort]

    def _piece(self, sort: m.Sort, shape: PieceShape, name: str, code: int) -> Look:
        """Builds a piece's look from its traits.

        A trait shows as a color, suit or size if it can, or else adds to the sign.
        """
        color = None
        size = None
        owner = None
        suit = ""
        sign = size_sign = ""
        sides = {} if shape is PieceShape.CARD else sides_of(Piece(sort))  # a card needs its face for its words
        for index, trait in enumerate(sort.traits):
            value = sort.trait(code, index)
            if not isinstance(value, int) or value == NONE or index in sides.values():
                continue
            word = self.name(trait.type, value)
            if trait.type is PLAYER:
                owner = value
                color = color or self.seat_color(value)
                sign += self.seat_signs[value]
            elif word in COLORS and isinstance(trait.type, Word):
                color = COLORS[word]
                sign += color.letter
            elif word in SUITS and isinstance(trait.type, Word):
                suit = SUITS[word].symbol
                color = SUITS[word].color
            elif trait.name == "size" and len(trait.domain) <= 3 and value in trait.domain and sort.shape == "pyramid":
                size, size_sign = _size(trait.domain, value), self._sign(trait.type, value).upper()
            else:
                sign += self._sign(trait.type, value)
        if (len(name) <= 2 and size is None) or (shape is PieceShape.CARD and not sign and len(name) <= 12):
            sign = name
        elif shape in _STONES and len(sort.traits) == 1 and color in (COLORS["black"], COLORS["white"]):
            sign = ""
        details = self._details(sort, code)
        if sides:
            shown = tuple(self._side(sort, code, direction, index) for direction, index in sides.items())
            return Look(name, PieceShape.TILE, sign, color=color, owner=owner, sides=shown)
        return Look(
            name, shape, sign, color=color, size=size, owner=owner, suit=suit, details=details, size_sign=size_sign
        )

    def _side(self, sort: m.Sort, code: int, direction: int, index: int) -> Side:
        """Returns a side of a tile. Its color is a player's, or the one that it names, or else the next of a fixed list."""
        trait, value = sort.traits[index], sort.trait(code, index)
        if not isinstance(value, int):
            text = value if isinstance(value, str) else self.name(trait.type, value)
            return Side(direction, text, text[:1], COLORS["white"])
        if value == NONE or (trait.type is TRUTH and not value):
            return Side(direction, "", "", COLORS["white"])
        text = "*" if trait.type is TRUTH else self.name(trait.type, value)
        place = sorted(trait.type.codes).index(value) if isinstance(trait.type, Word) else value
        color = COLORS[text if text in COLORS else _SIDE_COLORS[place % len(_SIDE_COLORS)]]
        return Side(
            direction, text, self._sign(trait.type, value), self.seat_color(value) if trait.type is PLAYER else color
        )

    def tile_in(self, option: Option) -> Look | None:
        """Returns the look of the last tile with sides that an option chooses, if it chooses any."""
        for each in reversed(list(data(option.parts, 1 << option.seat))):
            if isinstance(each.type, Piece) and each.code >= 0 and sides_of(each.type):
                look = self.of_sort(each.type.sort, each.code)
                return look if look.sides else None
        return None

    def _details(self, sort: m.Sort, code: int) -> str:
        values = [(trait, sort.trait(code, index)) for index, trait in enumerate(sort.traits)]
        if sort.called or not any(isinstance(value, str) for _, value in values):
            return ""
        details = [
            f"{trait.name} {self.game.wording.name(trait.type, value)}"
            for trait, value in values
            if not isinstance(value, str) and value not in (NONE, ())
        ]
        return spoken(", ".join(details))

    def _sign(self, type: Type, code: int) -> str:
        if type is PLAYER:
            return self.seat_signs[code]
        if type is TRUTH:
            return "*" if code else ""
        if not isinstance(type, Word):
            return self.name(type, code)
        word = self.model.words[code]
        if word in COLORS:
            return COLORS[word].letter.lower()
        if code < len(DIRECTIONS):
            return word.replace("north", "n").replace("south", "s").replace("east", "e").replace("west", "w")
        siblings = [self.model.words[each] for each in sorted(type.codes)]
        if all(each in RANKS for each in siblings):
            return RANKS[word]
        return signs(siblings)[siblings.index(word)].lower()

    def markings(self, board: m.Board, square: int, values: tuple[tuple[m.Scalar, int], ...]) -> list[Marking]:
        """Returns what is printed on a square.

        `values` pairs each value that the square has with its code in the view.
        """
        key = (board, square, values)
        if key not in self._markings:
            found = list(self._fixed_markings(board, square))
            for component, code in values:
                if marking := self._value_marking(component, code):
                    found.append(evolve(marking, changes=component in self.changed_in_play))
            self._markings[key] = [self._told_apart(board, marking) for marking in found]
        return self._markings[key]

    def _value_marking(self, component: m.Scalar, code: int) -> Marking | None:
        marking = self._marking(component.name, component.holds, code)
        face = self.declared.values.get((component, code), _NO_FACE)
        if face is _NO_FACE or not (marking or face.symbol or face.color is not None):
            return marking
        marking = marking or Marking(component.name, "", "")
        return evolve(marking, symbol=face.symbol, color=self._color(face) or marking.color)

    def _told_apart(self, board: m.Board, marking: Marking) -> Marking:
        """Gives each true-or-false marking on a board a sign of its own.

        When the symbols run out, the sign is its name.
        """
        if marking.sign != "*" or marking.text != spoken(marking.name):
            return marking
        names = self._truths.setdefault(board, [])
        if marking.name not in names:
            names.append(marking.name)
        place = names.index(marking.name)
        return evolve(marking, sign=_TRUTH_SIGNS[place] if place < len(_TRUTH_SIGNS) else f"({marking.name})")

    def _fixed_markings(self, board: m.Board, square: int) -> Iterable[Marking]:
        for name, rule in self.model.square_rules.get(board, {}).items():
            if f"{board.name}'s {name}" in self.declared.off_table:
                continue
            try:
                marking = self._marking(name, rule.body.type, evaluate(rule.body, {rule.params[0]: square}))
            except RulesError:  # it depends on play, so it is not printed on the board
                continue
            if marking:
                yield marking

    def _marking(self, name: str, type: Type, value: Any) -> Marking | None:
        """Returns the marking for a value, or None if the value is `none`, unseen, 0 or false."""
        if type is TEXT:
            text = self.game.wording.constant(value)
            return Marking(name, text, text[:3]) if text else None
        item, codes = (type.item, value) if isinstance(type, List) else (type, (value,))
        if not codes or codes[0] in (NONE, UNSEEN):
            return None
        sign = "".join(self._sign(item, code) for code in codes)
        text = " or ".join(self.name(item, code) for code in codes)
        if item is TRUTH:
            return Marking(name, spoken(name), sign) if sign else None
        if item is NUMBER:
            return Marking(name, text, sign) if any(codes) else None
        if item is PLAYER:
            return Marking(name, text, sign, self.seat_color(codes[0]))
        if not isinstance(item, Word):
            return None
        sized = name == "size" and len(item.codes) <= 3
        sizes = tuple(_size(sorted(item.codes), code) for code in codes) if sized else ()
        return Marking(name, text, sign, COLORS.get(text), sizes)


def seat_of(component: m.Component, copy: int) -> int | None:
    """Returns the seat that owns a copy of a component, or None if no seat does."""
    per_seat = component.owner.copies_per_seat
    return copy // per_seat if per_seat else None


def _in_ink(look: Look) -> str:
    return in_one_ink(look.symbol, look.color)


def _shape(sort: m.Sort) -> PieceShape:
    if sort.shape:
        return PieceShape(sort.shape)
    return PieceShape.CARD if sort.has_text_or_tags else PieceShape.DISC


def _size(domain: Sequence[int], value: int) -> int:
    """Returns a value's size as 0, 1 or 2. The last value of the domain is always 2, however few sizes there are."""
    return domain.index(value) + 3 - len(domain)
