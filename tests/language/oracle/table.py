"""The game in which the formulas stand: its declarations, and the inputs that the formulas read.

A *world* is a dictionary that gives each input a value. A rule file holds only the declarations and inputs that its
formulas need, so that the file for one small formula is small too.
"""

import functools
import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass

from hypothesis import strategies as st

from .evaluator import (
    BOARDS,
    COLORS,
    DIRECTIONS,
    PLACES,
    PLAYERS,
    SIZES,
    TILE_SIDES,
    Items,
    Piece,
    Square,
    listed,
    piece,
    seat,
    seat_after,
    unordered,
)

DISCS = [piece("Disc", color=color, pips=pips) for color in COLORS for pips in (1, 2, 3)]
SKIPS = [piece("Skip", color=color) for color in COLORS]
JOKER = piece("Joker")
MEN = [piece("Man", side=player, grade=grade) for player in PLAYERS for grade in (1, 2)]
TILES = [piece("Tile", cost=cost, size=size) for cost, size in [(1, "small"), (1, "small"), (3, "large"), (2, "small")]]
BONES = [piece("Bone", low=low, high=high) for low in (1, 2, 3) for high in range(low, 4)]
PAVERS = [Piece("Paver", tuple(zip(TILE_SIDES, ends, strict=True))) for ends in itertools.product((1, 2), repeat=4)]
A1, C3 = Square("field", 1, 1), Square("field", 3, 3)  # No world has a man on c3, so an action can move one there.

# These are the types of single values, each with all its values and with the formula that lists them.
DOMAINS = {
    "size": (SIZES, "Size"),
    "color": (COLORS, "Color"),
    "direction": (DIRECTIONS, "Direction"),
    "player": (PLAYERS, "players"),
    "disc": ([*DISCS, *SKIPS, JOKER], "Disc + Skip + Joker"),
    "man": (MEN, "Man"),
    "tile": (TILES, "Tile"),
    "bone": (BONES, "Bone"),
    "paver": (PAVERS, "Paver"),
    **{name: (squares, "players' yard" if name == "yard" else name) for name, squares in BOARDS.items()},
}
CODE_MODULUS = 997

# Each declaration is listed under the words that call for it.
DECLARATIONS = {
    "Size small medium large": "kind Size = small, medium, large",
    "Color red green": "kind Color = red, green",
    "Disc": 'piece Disc(color in Color, pips in 1 to 3) called "{color}{pips}"',
    "Skip pips": 'piece Skip(color in Color) of Disc called "{color}S"',
    "Joker": 'piece Joker of Disc called "J"',
    "Man": 'piece Man(side in players, grade in 1 to 2) called "{side}{grade}"',
    "Tile": "piece Tile(cost in 1 to 3, size in Size) from [1, small], [1, small], [3, large], [2, small]"
    ' called "{cost}{size}"',
    "Bone": 'piece Bone(low in 1 to 3, high in low to 3) called "{low}{high}"',
    "Paver": "piece Paver(north in 1 to 2, east in 1 to 2, south in 1 to 2, west in 1 to 2)"
    ' called "{north}{east}{south}{west}"',
    "hills": "board hills = hexagon 3",
    **{
        f"{board}_{rim}": f"board {board}_{rim} = {rim} of {board}"
        for board in ("field", "comb")
        for rim in ("corners", "edges")
    },
    "field square": "board field of Man = grid 4 by 3 without s where s's column * 10 + s's row is in [22, 43]",
    "comb": "board comb = hex 3 by 4 without s where s's column is 2 and s's row is 3",
    "path": "board path = track 2 to 9 in rows of 4 without s where s's number is 5",
    "lane": "board lane = track 0 to 2",
    "spot": 'board spot = map "b3"',
    "arrow": "arrows jumps on path = 3 -> 7, 8 -> 4",
    "land roads": 'board land = map "Harbor" at "a1", "Isle" at "b1", "Farm" at "d1", "Mill" at "c2", "Fort" at "a3"\n'
    'links roads on land = ["Harbor", "Mill", "Farm"], ["Fort", "Mill"]',
    "yard": "each player:\n  board yard of Disc = grid 2 by 2",
    "shade": "each square in field:\n  rule shade = remainder(square's column + square's row, 2)",
    "box": "pile box of Disc = 2 * all",
    "goal": "setting goal in 1 to 9 = 3",
    "runs": "rule runs = [[start to start + 2] for start in 1 to 3]",
    "twice": "rule twice(n) = 2 * n",
    "team partners winners": "team = if me is loner then none else remainder(my seat, teams)",
    "score": "score = my seat * a_number",
    "crown over winners": "value crowned in players\nwin crown when me is crowned",
    "active previous turn_number": "first player = opener",
    "number_code": f"rule number_code(v) = if v is none then 0 else 1 + remainder(v, {CODE_MODULUS})",
    "truth_code": "rule truth_code(v) = if v then 1 else 2",
    **{
        f"{type}_code": f"rule {type}_code(v) = if v is none then 0 else position(v, {whole})"
        for type, (_, whole) in DOMAINS.items()
    },
}


def code(value, type):
    """Return the number that the rule `TYPE_code` gives for a value."""
    if type == "truth":
        return 1 if value else 2
    if value is None:
        return 0
    return 1 + value % CODE_MODULUS if type == "number" else DOMAINS[type][0].index(value) + 1


def words_in(text):
    return set(re.findall(r"\w+", text))


def literal(value):
    """Write a value as a formula."""
    match value:
        case None | bool():
            return str(value).lower()
        case Items():
            return f"[{', '.join(map(literal, value))}]" if value.values else "0 * Disc"
        case Piece():
            return value.sort + (f"({', '.join(literal(part) for _, part in value.parts)})" if value.parts else "")
        case Square(board="path"):
            return f"path[{value.column}]"
        case Square(board="land"):
            return f'land["{spelled(value)}"]'
        case Square():
            owner = f"{literal(value.owner)}'s " if value.owner else ""
            return f"{owner}{value.board}[{value.column}, {value.row}]"
    return f"players[{seat(value)}]" if value in PLAYERS else str(value)


def spelled(value):
    """Write a single value as the table says it."""
    match value:
        case None | bool():
            return str(value).lower()
        case Piece():
            return "".join(str(part) for _, part in value.parts) + {"Skip": "S", "Joker": "J"}.get(value.sort, "")
        case Square(board="path"):
            return str(value.column)
        case Square(board="land"):
            return next(name for name, square in PLACES.items() if square == value)
        case Square():
            return f"{'abcd'[value.column - 1]}{value.row}"
    return str(value)


@functools.cache
def places(count):
    """Return a strategy for a place in a list, counted from 1.

    Hypothesis takes a small number that is counted from 0 for a choice between strategies, and tries to lower each of
    those before it shrinks anything else. For a whole batch that takes minutes.
    """
    return st.integers(1, count)


def one_among(values):
    return places(len(values)).map(lambda place: values[place - 1])


@dataclass(frozen=True)
class Input:
    """Something that differs between worlds."""

    words: str  # Any of these words in a rule file calls for the input.
    values: st.SearchStrategy
    declaration: str
    setup: Callable  # This gives the statements that set a value up.
    type: str = ""  # An input with a type is a formula by itself.
    constant: Callable | None = None  # This writes a value as a formula, if a rule can take the place of the input.
    stirring: str = (
        ""  # This is the input's statement in the step `stir`, which `afterwards` and `earlier` look across.
    )
    stirred: Callable = lambda value: value


def _single(name, type, values, domain, stirring="", stirred=lambda value: value):
    return Input(
        name,
        one_among(values),
        f"token {name} on path" if type == "path" else f"value {name} {domain}",
        lambda value: [] if value is None else [f"set {name} = {literal(value)}"],
        type,
        lambda value: f"if true then none else {literal(values[0])}" if value is None else literal(value),
        stirring and f"set {name} = {stirring}",
        stirred,
    )


def _any_of(type, prefix):
    """Make an input that has any value of a type. One whose name starts with `maybe` can also be `none`."""
    values, whole = DOMAINS[type]
    choices = values + [None] * (len(values) // 2) if prefix == "maybe" else values
    return _single(f"{prefix}_{type}", type, choices, f"in {whole}", literal(values[-1]), lambda _: values[-1])


def _each(name, keys, member, values, declaration, type="", **more):
    """Make an input that has one value for each key. `member` writes the value of a key as a formula."""
    return Input(
        name,
        st.tuples(*[one_among(values)] * len(keys)).map(listed),
        declaration,
        lambda items: [f"set {member(key)} = {literal(value)}" for key, value in zip(keys, items, strict=True)],
        type,
        **more,
    )


def _heap(name, word, make, stirring, stirred):
    return Input(
        name,
        _FEW_DISCS.map(lambda discs: make(disc.at(name) for disc in discs if disc)),
        f"{word} {name} of Disc",
        lambda discs: [f"add {literal(discs)} to {name}"] if discs.values else [],
        "disc short",
        literal,
        stirring,
        stirred,
    )


def _standing(words, squares, pieces, **more):
    """Make an input that maps the squares of a board to the pieces on them."""
    return Input(
        words,
        st.tuples(*[one_among([None] * len(pieces) + pieces)] * len(squares)).map(
            lambda found: {square: each.at(square) for square, each in zip(squares, found, strict=True) if each}
        ),
        "",
        lambda placed: [f"add {literal(each)} to {literal(square)}" for square, each in placed.items()],
        **more,
    )


# The pieces and numbers come from a few, so that most lists have alike items.
_DISC_OR_GAP = one_among([None] * 3 + [DISCS[0]] * 4 + [DISCS[4]] * 2 + [DISCS[2], SKIPS[1], JOKER])
_FEW_DISCS = one_among([1, 4, 5, 6]).flatmap(lambda most: st.tuples(*[_DISC_OR_GAP] * most))
_WIDE = [0, -1, 2, -70_000, 31_623, 65_536, 999_999_999, 1_000_000_000, -1_000_000_000]
_NUMBERS = [1, 0, *range(2, 10), *range(-1, -8, -1)]
_STATES = [
    _single("a_number", "number", _NUMBERS, "in -7 to 9", "2 - a_number", lambda number: 2 - number),
    _single("b_number", "number", [1, 0, 2, 3, 4], "in 0 to 4", "4 - b_number", lambda number: 4 - number),
    _single("maybe_number", "number", [1, 2, 3, -2, None], "in -2 to 3", "none", lambda _: None),
    _single("wide", "number", _WIDE, "= 0", "-wide", lambda number: -number),
    _single("a_small", "small", [1, 2, 3], "in 1 to 3", "4 - a_small", lambda number: 4 - number),
    _single("a_truth", "truth", [True, False], "= false", "not a_truth", lambda truth: not truth),
    *[_any_of(type, "a") for type in DOMAINS if type != "yard"],
    *[_any_of(type, "maybe") for type in ("size", "player", "disc", "field")],
    _single("actor", "", PLAYERS, "in players"),
    _single("opener", "", PLAYERS, "in players"),
    _single("waits", "", [0, 1, 2, 5], "in 0 to 5"),  # So many turns pass before the formula is worked out.
    _single("loner", "", [None, *PLAYERS], "in players"),
    _single("teams", "", [2, 1, 3], "in 1 to 3"),
    _single("heir", "", [*PLAYERS, None], "in players"),  # This player wins by the step `stir`.
    _heap("tower", "stack", listed, "add Joker to tower", lambda discs: listed([*discs, JOKER.at("tower")])),
    _heap("bag", "pile", unordered, "remove bag", lambda _: unordered([])),
    _each(
        "dice",
        range(1, 7),
        "dice[{}]".format,
        [1, 2, 3, 3, 4, 5],
        "value dice[1 to 6] in 1 to 5",
        "number short",
        constant=literal,
        stirring="set dice[2] = dice[1]",
        stirred=lambda dice: listed([dice.values[0], dice.values[0], *dice.values[2:]]),
    ),
    _each("cup", range(1, 4), "cup[{}]".format, [1, 2, 3], "die cup[1 to 3] = 1 to 3", "number short"),
    _each(
        "gold",
        PLAYERS,
        lambda player: f"{literal(player)}'s gold",
        [0, 1, 2],
        "each player:\n  value gold in 0 to 2",
        stirring="as players: set my gold = 2 - my gold",
        stirred=lambda golds: listed(2 - gold for gold in golds),
    ),
    _each(
        "points",
        [(player, size) for player in PLAYERS for size in SIZES],
        lambda key: f"{literal(key[0])}'s points[{key[1]}]",
        [0, 1, 2],
        "each player:\n  value points[Size] in 0 to 2",
    ),
    _each(
        "height",
        BOARDS["field"],
        lambda square: f"{literal(square)}'s height",
        [0, 1, 2],
        "each square in field:\n  value height in 0 to 2",
    ),
    Input(
        "hand",
        st.tuples(*[st.lists(one_among([DISCS[0], DISCS[4]]), max_size=3)] * len(PLAYERS)),
        "each player:\n  stack hand of Disc",
        lambda hands: [
            f"add {literal(listed(hand))} to {literal(player)}'s hand"
            for player, hand in zip(PLAYERS, hands, strict=True)
            if hand
        ],
    ),
]
INPUTS = {
    **{each.words: each for each in _STATES},
    "men": _standing(
        "piece pieces empty",
        [square for square in BOARDS["field"] if square != C3],
        [MEN[0], MEN[0], MEN[1], MEN[2]],
        stirring=f"if field[1, 1] is empty: add {literal(MEN[-1])} to field[1, 1]",
        stirred=lambda men: {A1: MEN[-1].at(A1), **men},
    ),
    "yards": _standing("yard", BOARDS["yard"][:8], [DISCS[0], DISCS[4]]),
}


def during_turn(world):
    """Add to a world the names that the language itself gives a value."""
    active = seat_after(world["opener"], world["waits"])
    return world | {
        "me": world["actor"],
        "active": active,
        "previous": seat_after(active, -1) if world["waits"] else None,
        "turn_number": world["waits"] + 1,
        "over": False,
        "winners": listed([]),
    }


def before_play(world):
    """Return the names that are known when rules take the place of the inputs. Their pieces lie nowhere."""
    names = {name: world[name] for name, each in INPUTS.items() if each.constant}
    for name in ("tower", "bag"):
        names[name] = listed(disc.at(None) for disc in world[name])
    return names | {"going": world["going"], "me": world["actor"]}


def stirred(names):
    """Return the names as they are after the step `stir`."""
    return names | {name: each.stirred(names[name]) for name, each in INPUTS.items()}
