"""How things look, worked out from their declarations alone. The terminal, the page and the print all use it."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import Any

from attrs import evolve, frozen

from gdl import model as m
from gdl.constants import evaluate
from gdl.diagnostics import RulesError
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.runtime.views import UNSEEN
from gdl.model.topology import DIRECTIONS
from gdl.model.types import NONE, NUMBER, PLAYER, TEXT, TRUTH, List, Piece, Type, Word

from .wording import spoken


@frozen
class Color:
    name: str
    letter: str  # so that nothing depends on color alone
    terminal: str  # Rich's name for it
    ink: str  # in SVG


COLORS = {
    color.name: color
    for color in (
        Color("red", "R", "red", "#d6402f"),
        Color("blue", "B", "bright_blue", "#2f6fd0"),
        Color("green", "G", "green", "#2e9450"),
        Color("yellow", "Y", "yellow", "#f0c020"),
        Color("purple", "P", "magenta", "#8a4fc0"),
        Color("orange", "O", "dark_orange", "#ee8420"),
        Color("cyan", "C", "cyan", "#22b0c0"),
        Color("pink", "N", "pink1", "#ee82b0"),
        Color("brown", "D", "orange4", "#8a5a34"),
        Color("black", "K", "bright_black", "#30323a"),
        Color("white", "W", "default", "#fafafa"),
        Color("gray", "A", "grey62", "#90949c"),
    )
}
_SEAT_COLORS = [
    COLORS[name] for name in ("red", "blue", "green", "yellow", "purple", "orange", "cyan", "pink", "brown", "gray")
]
COLORS["grey"] = COLORS["gray"]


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


def seat_color(seat: int) -> Color:
    return _SEAT_COLORS[seat % len(_SEAT_COLORS)]


class PieceShape(enum.Enum):
    """The shapes that a rule file can give a piece, and the back of one that is not seen."""

    PYRAMID = "pyramid"
    DISC = "disc"
    PAWN = "pawn"
    CARD = "card"
    TILE = "tile"
    LETTER = "letter"
    HIDDEN = "hidden"


@frozen
class Look:
    """A piece. `sign` is a few characters that tell it from others of its shape and size."""

    name: str
    shape: PieceShape
    sign: str
    color: Color | None = None
    size: int | None = None  # 0, 1 or 2
    owner: int | None = None
    suit: str = ""
    details: str = ""  # on a card with text, the parts that its name leaves out


@frozen
class Marking:
    """Something printed on a square: one of its values, or a rule that never changes."""

    name: str
    text: str
    sign: str
    color: Color | None = None
    sizes: tuple[int, ...] = ()


_TRUTH_SIGNS = "*#%&@$"
FACE_DOWN = Look("hidden", PieceShape.HIDDEN, "?")


def signs(names: Iterable[str]) -> list[str]:
    """A different character for each name: its first letter that is free, or for "Bot 2" its number."""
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
        self._pieces: dict[tuple[m.Sort, int], Look] = {}
        self._markings: dict[object, list[Marking]] = {}
        self._truths: dict[m.Board, list[str]] = {}  # the names of those that have been drawn on each board

    def piece(self, component: m.Component, code: int) -> Look:
        if code == UNSEEN:
            return FACE_DOWN
        assert isinstance(type := component.holds, Piece)
        if (type.sort, code) not in self._pieces:
            sort, own_code = type.sort.member(code)
            self._pieces[type.sort, code] = self._piece(sort, self.name(type, code), own_code)
        return self._pieces[type.sort, code]

    def token(self, token: m.Token, copy: int) -> Look:
        name = spoken(token.name)
        if not token.per_player:
            return Look(name, PieceShape.PAWN, name[0].lower())
        siblings = [
            component for component in self.model.components if isinstance(component, m.Token) and component.per_player
        ]
        sign = self.seat_signs[copy]
        if len(siblings) > 1:
            sign += signs(component.name for component in siblings)[siblings.index(token)].lower()
        return Look(f"{self.game.names[copy]}'s {name}", PieceShape.PAWN, sign, seat_color(copy), owner=copy)

    def _piece(self, sort: m.Sort, name: str, code: int) -> Look:
        """Each trait shows as a color, a suit or a size if it can, and otherwise adds to the sign."""
        color = None
        size = None
        owner = None
        suit = ""
        sign = ""
        for index, trait in enumerate(sort.traits):
            value = sort.trait(code, index)
            if isinstance(value, str):
                continue
            word = self.name(trait.type, value)
            if trait.type is PLAYER:
                owner = value
                color = color or seat_color(value)
                sign += self.seat_signs[value]
            elif word in COLORS and isinstance(trait.type, Word):
                color = COLORS[word]
                sign += color.letter
            elif word in SUITS and isinstance(trait.type, Word):
                suit = SUITS[word].symbol
                color = SUITS[word].color
            elif trait.name == "size" and len(trait.domain) <= 3 and value in trait.domain and sort.shape == "pyramid":
                size = _size(trait.domain, value)
            else:
                sign += self._sign(trait.type, value)
        if len(name) <= 2 and size is None:
            sign = name
        details = self._details(sort, code)
        return Look(name, _shape(sort), sign, color=color, size=size, owner=owner, suit=suit, details=details)

    def _details(self, sort: m.Sort, code: int) -> str:
        values = [(trait, sort.trait(code, index)) for index, trait in enumerate(sort.traits)]
        if sort.called or not any(isinstance(value, str) for _, value in values):
            return ""
        details = [
            f"{trait.name} {self.name(trait.type, value)}" for trait, value in values if not isinstance(value, str)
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

    def markings(self, board: m.Board, square: int, values: tuple[tuple[m.Component, int], ...]) -> list[Marking]:
        """What is printed on a square. `values` pairs each value that the square has with its code in the view."""
        key = (board, square, values)
        if key not in self._markings:
            own = (self._marking(component.name, component.holds, code) for component, code in values)
            found = [*self._fixed_markings(board, square), *filter(None, own)]
            self._markings[key] = [self._told_apart(board, marking) for marking in found]
        return self._markings[key]

    def _told_apart(self, board: m.Board, marking: Marking) -> Marking:
        """Gives each truth on a board a sign of its own. When the symbols run out, it is the name."""
        if marking.sign != "*" or marking.text != spoken(marking.name):
            return marking
        names = self._truths.setdefault(board, [])
        if marking.name not in names:
            names.append(marking.name)
        place = names.index(marking.name)
        return evolve(marking, sign=_TRUTH_SIGNS[place] if place < len(_TRUTH_SIGNS) else f"({marking.name})")

    def _fixed_markings(self, board: m.Board, square: int) -> Iterable[Marking]:
        for name, rule in self.model.square_rules.get(board, {}).items():
            try:
                marking = self._marking(name, rule.body.type, evaluate(rule.body, {rule.params[0]: square}))
            except RulesError:  # it depends on play, so it is not printed on the board
                continue
            if marking:
                yield marking

    def _marking(self, name: str, type: Type, value: Any) -> Marking | None:
        """None if there is nothing to print: no value, an unseen one, 0 or false."""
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
            return Marking(name, text, sign, seat_color(codes[0]))
        if not isinstance(item, Word):
            return None
        sized = name == "size" and len(item.codes) <= 3
        sizes = tuple(_size(sorted(item.codes), code) for code in codes) if sized else ()
        return Marking(name, text, sign, COLORS.get(text), sizes)


def _shape(sort: m.Sort) -> PieceShape:
    if sort.shape:
        return PieceShape(sort.shape)
    has_text = any(trait.type is TEXT for trait in sort.traits)
    return PieceShape.CARD if has_text else PieceShape.DISC


def _size(domain: Sequence[int], value: int) -> int:
    """0, 1 or 2. The last of the domain is always 2, however few sizes there are."""
    return domain.index(value) + 3 - len(domain)
