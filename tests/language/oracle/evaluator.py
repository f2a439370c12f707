"""A plain evaluator for formulas, which follows docs/reference.md and imports nothing from gdl.

A formula is a tree of `Node`s, each named by how it is written. Where the manual is silent, these are assumed:

- A board lists its squares row by row from a1, and a sort of piece runs through its last part fastest.
- `remainder` goes with a `/` that rounds down. Fewer than no copies of a list are none.
- `connected` starts only from squares that are in `among`.
- A direction that a board lacks leads over its edge.
"""

import itertools
import operator
from collections.abc import Iterator
from typing import NamedTuple

LIMIT = 1_000_000_000
SIZES = ["small", "medium", "large"]
COLORS = ["red", "green"]
PLAYERS = ["Player 1", "Player 2", "Player 3"]
DIRECTIONS = ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"]


class Node(NamedTuple):
    form: str  # with `{}` for each part, and `$` for the name that it gives to each item of a list
    parts: tuple = ()
    name: str = ""


class Disc(NamedTuple):
    color: str
    pips: int


class Square(NamedTuple):
    board: str
    column: int  # on a track, its number
    row: int


class Undefined(Exception):
    """The formula has no value."""


DISCS = [Disc(color, pips) for color in COLORS for pips in (1, 2, 3)]
HOLES = {Square("field", 2, 2), Square("field", 4, 3), Square("comb", 2, 3), Square("path", 5, 1)}


def _board(name, columns, rows):
    squares = [Square(name, column, row) for row in rows for column in columns]
    return [square for square in squares if square not in HOLES]


BOARDS = {
    "field": _board("field", range(1, 5), range(1, 4)),
    "comb": _board("comb", range(1, 4), range(1, 5)),
    "path": _board("path", range(2, 10), [1]),
}
ARROWS = {Square("path", 3, 1): Square("path", 7, 1), Square("path", 8, 1): Square("path", 4, 1)}
STEPS = {
    "field": dict(zip(DIRECTIONS, [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)], strict=True)),
    "comb": {
        "northeast": (0, 1),
        "east": (1, 0),
        "southeast": (1, -1),
        "southwest": (0, -1),
        "west": (-1, 0),
        "northwest": (-1, 1),
    },
    "path": {"east": (1, 0), "west": (-1, 0)},
}
CONSTANTS = {
    **{word: word for word in SIZES + COLORS + DIRECTIONS},
    **BOARDS,
    "true": True,
    "false": False,
    "none": None,
    "Size": SIZES,
    "Color": COLORS,
    "Direction": DIRECTIONS,
    "Disc": DISCS,
    "players": PLAYERS,
}


def require(condition):
    if not condition:
        raise Undefined


def rank(value):
    """What a number or a word is compared by."""
    require(value is not None)
    return SIZES.index(value) if value in SIZES else value


def divide(number, divisor):
    require(divisor != 0)
    return number // divisor


def item_at(items, place):
    require(1 <= place <= len(items))
    return items[place - 1]


def position(item, items):
    for place, each in enumerate(items, 1):
        if each == item:
            return place
    raise Undefined


def without(items, unwanted):
    left = list(items)
    for item in unwanted:
        if item in left:
            left.remove(item)
    return left


def extreme(choose, items):
    require(items)
    return choose(items, key=rank)


def only(items):
    require(len(set(items)) == 1)
    return items[0]


def each_has(attribute, items):
    for item in items:
        require(item is not None)
        found = attribute(item)
        yield from found if isinstance(found, list) else [found]


def existing(value, among):
    require(value in among)
    return value


def seat_after(player, places):
    return PLAYERS[(PLAYERS.index(player) + places) % len(PLAYERS)]


def toward(square, direction):
    if direction not in STEPS[square.board]:
        return None
    across, up = STEPS[square.board][direction]
    there = Square(square.board, square.column + across, square.row + up)
    return there if there in BOARDS[square.board] else None


def ray(square, direction):
    there = toward(square, direction)
    return [there, *ray(there, direction)] if there else []


def neighbors(square, directions=DIRECTIONS):
    return [there for direction in directions if (there := toward(square, direction))]


def sides(square):
    return neighbors(square, ["north", "east", "south", "west"] if square.board == "field" else DIRECTIONS)


def connected(starts, among):
    require(None not in starts + among)
    found = set(starts) & set(among)
    while more := {side for square in found for side in sides(square) if side in among} - found:
        found |= more
    return list(found)


def lines(squares, length):
    runs = ([square, *ray(square, direction)][:length] for square in squares for direction in DIRECTIONS[:4])
    return [run for run in runs if len(run) == length]


def grouped(squares, key):
    return [[square for square in squares if key(square) == each] for each in sorted(set(map(key, squares)))]


def corners(squares):
    columns, rows = [square.column for square in squares], [square.row for square in squares]
    ends = (min(columns), max(columns)), (min(rows), max(rows))
    return [square for square in squares if square.column in ends[0] and square.row in ends[1]]


def subtract(left, right):
    return without(left, right) if isinstance(left, list) else left - right


# `none` in any part of these is an error.
STRICT = {
    "{} + {}": operator.add,
    "{} - {}": subtract,
    "{} * {}": operator.mul,
    "{} / {}": divide,
    "-{}": operator.neg,
    "abs({})": abs,
    "remainder({}, {})": lambda number, divisor: number - divisor * divide(number, divisor),
    "{} < {}": lambda left, right: rank(left) < rank(right),
    "{} <= {}": lambda left, right: rank(left) <= rank(right),
    "{} > {}": lambda left, right: rank(left) > rank(right),
    "{} >= {}": lambda left, right: rank(left) >= rank(right),
    "not {}": operator.not_,
    "[{} to {}]": lambda low, high: list(range(low, high + 1)),
    "{}[{}]": item_at,
    "{} is empty": lambda items: not items,
    "count({})": len,
    "sum({})": lambda items: sum(map(rank, items)),
    "sum({}, {}, {})": lambda *items: sum(items),
    "min({})": lambda items: extreme(min, items),
    "max({})": lambda items: extreme(max, items),
    "min({}, {})": lambda *items: extreme(min, items),
    "max({}, {})": lambda *items: extreme(max, items),
    "last({})": lambda items: item_at(items, len(items)),
    "reverse({})": lambda items: items[::-1],
    "{}'s left": lambda player: seat_after(player, 1),
    "{}'s right": lambda player: seat_after(player, -1),
    "{}'s others": lambda player: [seat_after(player, 1), seat_after(player, 2)],
    "Disc({}, {})": lambda color, pips: existing(Disc(color, pips), DISCS),
    "{}'s color": operator.attrgetter("color"),
    "{}'s pips": operator.attrgetter("pips"),
    "{}'s column": operator.attrgetter("column"),
    "{}'s row": operator.attrgetter("row"),
    "{}'s number": operator.attrgetter("column"),
    "{} + 0": operator.attrgetter("column"),  # a track's square stands for its number
    "{}'s arrow": ARROWS.get,
    "{}'s neighbors": neighbors,
    "{}'s sides": sides,
    "{}'s corners": corners,
    "{}'s rows": lambda squares: grouped(squares, operator.attrgetter("row")),
    "{}'s columns": lambda squares: grouped(squares, operator.attrgetter("column")),
    "{}[{}, {}]": lambda squares, column, row: existing(Square(squares[0].board, column, row), squares),
    "path[{}]": lambda number: existing(Square("path", number, 1), BOARDS["path"]),
    "toward({}, {})": toward,
    "ray({}, {})": ray,
    "connected({}, {})": connected,
    "lines({}, {})": lines,
    "twice({})": lambda number: 2 * number,
    "{} is even": lambda number: number % 2 == 0,
}
TAKING_NONE = {
    "{} is {}": operator.eq,
    "{} is not {}": operator.ne,
    "[{}]": lambda *items: list(items),
    "[{}, {}]": lambda *items: list(items),
    "[{}, {}, {}]": lambda *items: list(items),
    "{} - ({})": lambda items, item: without(items, [item]),
}


def evaluate(node, names):
    value = _within_limit(_evaluate(node, names))
    return list(value) if _is_list(value) else value


def _within_limit(value):
    require(not isinstance(value, int) or abs(value) <= LIMIT)
    return value


def _is_list(value):
    return isinstance(value, list | Iterator)


def _evaluate(node, names):
    """A list may come as an iterator, which works out each item when it is asked for."""

    def part(index):
        return evaluate(node.parts[index], names)

    def lazy(index):
        return _within_limit(_evaluate(node.parts[index], names))

    if not node.parts:
        return int(node.form) if node.form.isdigit() else (CONSTANTS | names)[node.form]
    if node.name:
        return _over_items(node, names)
    match node.form:
        case "{} and {}":
            return part(0) and part(1)
        case "{} or {}":
            return part(0) or part(1)
        case "if {} then {} else {}":
            return lazy(1) if part(0) else lazy(2)
        case "first({})":
            return item_at(list(itertools.islice(lazy(0), 1)), 1)
        case "position({}, {})":
            return position(part(0), lazy(1))
        case "{} is in {}":
            return part(0) in lazy(1)
        case "{} is not in {}":
            return part(0) not in lazy(1)
        case "{} + ({})":
            return itertools.chain(lazy(0), [part(1)])
    if node.form in TAKING_NONE:
        return TAKING_NONE[node.form](*map(part, range(len(node.parts))))
    values = [lazy(index) for index in range(len(node.parts))]
    require(None not in values)
    if _is_list(values[-1]):
        if node.form == "{} + {}":
            return itertools.chain(*values)
        if node.form == "{} * {}":
            return itertools.chain(*itertools.tee(values[1], max(values[0], 0)))
        if "'s" in node.form and not node.form.endswith(("rows", "columns", "corners")):
            return each_has(STRICT[node.form], values[0])
    return STRICT[node.form](*(list(each) if _is_list(each) else each for each in values))


def _over_items(node, names):
    """The first part is the list. The others are worked out for each item."""
    items = _evaluate(node.parts[0], names)

    def part(index, item):
        return evaluate(node.parts[index], {**names, node.name: item})

    match node.form.split()[0]:
        case "some":
            return any(part(1, item) for item in items)
        case "every":
            return all(part(1, item) for item in items)
        case "no":
            return not any(part(1, item) for item in items)
    if " where " in node.form:
        items = (item for item in items if part(1, item))
    if " for " in node.form:
        return (part(-1, item) for item in items)
    if " with " in node.form:
        items = list(items)
        keys = [rank(part(-1, item)) for item in items]
        best = (min if "lowest" in node.form else max)(keys, default=None)
        items = [item for item, key in zip(items, keys, strict=True) if key == best]
    return only(list(items)) if node.form.startswith("the") else items
