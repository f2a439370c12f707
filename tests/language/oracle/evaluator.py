"""The values of formulas and the operations on them, written from docs/reference.md. Nothing is imported from gdl.

`forms.py` pairs each way of writing a formula with one of these operations. An operation raises `Undefined` where
the manual promises an error, and `Unspecified` where the manual allows more than one result. These points are
assumed, although the manual does not state them:

- A board lists its squares row by row from a1, and its rows, columns and pieces keep that order.
- A sort of piece runs through its last part fastest.
- `remainder` goes with a `/` that rounds down. Fewer than no copies of a list are none.
- `-` takes out the first of several alike items.
- `connected` starts only from squares that are in `among`.
- `distinct` keeps the first of several alike items.
- A direction that a board lacks leads over its edge.
"""

import itertools
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

LIMIT = 1_000_000_000
SIZES = ["small", "medium", "large"]
COLORS = ["red", "green"]
PLAYERS = ["Player 1", "Player 2", "Player 3", "Player 4"]
DIRECTIONS = ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"]
TILE_SIDES = DIRECTIONS[::2]


class Undefined(Exception):
    """The formula has no value, so gdl must stop with an error."""


class Unspecified(Exception):
    """The manual does not settle the result, as for the first item of a pile."""


def require(condition):
    if not condition:
        raise Undefined


def assume(condition):
    if not condition:
        raise Unspecified


class Square(NamedTuple):
    board: str
    column: int  # On a track, this is the square's number.
    row: int
    owner: str | None = None


@dataclass(frozen=True)
class Piece:
    """Alike pieces are equal wherever they lie. The place is a square, the name of a pile, or None."""

    sort: str
    parts: tuple  # Each part is a pair of its name and its value.
    place: object = field(default=None, compare=False)

    def part(self, name):
        return dict(self.parts).get(name)

    def at(self, place):
        return replace(self, place=place)


def piece(sort, **parts):
    return Piece(sort, tuple(parts.items()))


@dataclass(frozen=True)
class Items:
    """A list. If it is `broken`, the item after its `values` has no value, which matters only if that item is needed."""

    values: tuple
    ordered: bool = True  # This is false if the manual does not give the list's order.
    broken: bool = False

    def whole(self):
        require(not self.broken)
        return self.values

    def is_settled(self):
        """Return whether the order is known, or makes no difference because all the items are the same."""
        return self.ordered or len({(item, getattr(item, "place", None)) for item in self.values}) <= 1

    def in_order(self):
        values = self.whole()
        assume(self.is_settled())
        return values

    def __iter__(self):
        """Give the items to an operation that may stop before the last one."""
        assume(self.ordered or not self.broken)
        yield from self.values
        require(not self.broken)


def listed(values):
    return Items(tuple(values))


def unordered(values):
    return Items(tuple(values), ordered=False)


# Numbers and words


def within_limit(value):
    require(not isinstance(value, int) or abs(value) <= LIMIT)
    return value


def rank(value):
    """Return the number by which a number, a word or a track's square is compared."""
    require(value is not None)
    if isinstance(value, Square):
        return value.column
    return SIZES.index(value) if value in SIZES else value


def divide(number, divisor):
    require(divisor != 0)
    return number // divisor


def remainder(number, divisor):
    return number - divisor * divide(number, divisor)


def total(values):
    """The manual does not say whether a sum may pass the limit on its way to a result that is within it."""
    numbers = [rank(value) for value in values]
    result = within_limit(sum(numbers))
    assume(max(sum(n for n in numbers if n > 0), -sum(n for n in numbers if n < 0)) <= LIMIT)
    return result


def extreme(choose, values):
    require(values)
    return choose(values, key=rank)


def existing(value, among):
    require(value in among)
    return value


# Lists


def flat_map(items, expand):
    """Run together the lists that `expand` gives for the items, up to the first item that has no value."""
    values, ordered = [], items.ordered
    for item in items.values:
        try:
            more = expand(item)
        except Undefined:
            return Items(tuple(values), ordered, broken=True)
        values += more.values
        ordered &= more.ordered
        if more.broken:
            return Items(tuple(values), ordered, broken=True)
    return Items(tuple(values), ordered, items.broken)


def joined(*lists):
    return flat_map(listed(lists), lambda items: items)


def holding(*values):
    """Make a list of these values. The manual does not say when a list inside a list is worked out."""
    assume(not any(isinstance(value, Items) and value.broken for value in values))
    return listed(values)


def mapped(items, formula):
    return flat_map(items, lambda item: holding(formula(item)))


def filtered(items, fits):
    return flat_map(items, lambda item: listed([item] if fits(item) else []))


def so_long_as(items, fits):
    assume(items.is_settled() and (items.ordered or not items.broken))
    taken = []
    try:
        for item in items:
            if not fits(item):
                break
            taken.append(item)
    except Undefined:
        return Items(tuple(taken), broken=True)
    return listed(taken)


def best(items, choose, key):
    keys = [rank(key(item)) for item in items.whole()]
    return replace(items, values=tuple(item for item, k in zip(items.values, keys, strict=True) if k == choose(keys)))


def some(items, fits):
    return any(mapped(items, fits))


def only(items):
    """Alike values count as one, but not pieces in different places or on different squares."""
    values = items.whole()
    assume(len(values) < 2 or not isinstance(values[0], Items))
    require(len(set(values)) == 1)
    places = {getattr(value, "place", None) for value in values}
    require(len(places - {None}) <= 1)
    assume(len(places) == 1)
    return values[0]


def first(items):
    assume(items.is_settled())
    for item in items:
        return item
    raise Undefined


def item_at(items, place):
    require(1 <= place <= len(items.whole()))
    return items.in_order()[place - 1]


def position(item, items):
    require(item in items)
    assume(items.is_settled())
    return items.values.index(item) + 1


def is_empty(items):
    """Whether a list is empty does not depend on the value of its first item, so that item may or may not fail."""
    assume(not items.broken or (items.values and items.ordered))
    return not items.values


def without(items, unwanted):
    left = list(items.whole())
    for item in unwanted.whole():
        if item in left:
            assume(items.ordered or len({getattr(each, "place", None) for each in left if each == item}) == 1)
            left.remove(item)
    return Items(tuple(left), items.ordered)


def distinct(items):
    values = items.whole()
    assume(items.ordered or len({(value, getattr(value, "place", None)) for value in values}) == len(set(values)))
    return replace(items, values=tuple(dict.fromkeys(values)))


def same_items(one, other):
    """Lists of different lengths may or may not be worked out. The order counts only if both lists have one."""
    assume(not one.broken and not other.broken)
    if Counter(one.values) != Counter(other.values):
        return False
    assume((one.ordered and other.ordered) or len(set(one.values)) <= 1)
    return one.values == other.values


def subsets(items, size=None):
    """Return each group of the items once, however many ways there are to make it from alike items."""
    values = items.whole()
    assume(size is None or size >= 1)
    has_alike = len(set(values)) < len(values)
    assume(len({(value, getattr(value, "place", None)) for value in values}) == len(set(values)))
    groups = {}
    for length in [size] if size else range(1, len(values) + 1):
        for group in itertools.combinations(values, length):
            groups.setdefault(frozenset(Counter(group).items()), Items(group, items.ordered and not has_alike))
    return unordered(groups.values())


def leftovers(items, groups, worths):
    """Try every way to take out groups, each as often as there are copies, and keep the first that leaves the least.

    Of alike items, the one with the highest worth is taken first, and the earlier one on a tie.
    """
    values, worth = items.whole(), [rank(each) for each in worths.whole()]
    wanted = [group.whole() for group in groups.whole() if group.values]
    require(len(values) == len(worth) <= 30)
    assume(sum(map(abs, worth)) <= LIMIT)

    def after_taking(group, left):
        for member in group:
            copies = [at for at in left if values[at] == member]
            if not copies:
                return None
            taken = max(copies, key=worth.__getitem__)
            left = tuple(at for at in left if at != taken)
        return left

    def ways(start, left):
        yield left
        for index in range(start, len(wanted)):
            if (rest := after_taking(wanted[index], left)) is not None:
                yield from ways(index, rest)

    results = best(listed(ways(0, tuple(range(len(values))))), min, lambda left: sum(worth[at] for at in left)).values
    assume(groups.ordered or len(set(results)) == 1)
    return Items(tuple(values[at] for at in results[0]), items.ordered)


# Boards

HOLES = {Square("field", 2, 2), Square("field", 4, 3), Square("comb", 2, 3), Square("path", 5, 1)}
PLACES = {
    "Harbor": Square("land", 1, 1),
    "Isle": Square("land", 2, 1),
    "Farm": Square("land", 4, 1),
    "Mill": Square("land", 3, 2),
    "Fort": Square("land", 1, 3),
}
ROADS = [[PLACES[name] for name in road] for road in (["Harbor", "Mill", "Farm"], ["Fort", "Mill"])]
ARROWS = {Square("path", 3, 1): Square("path", 7, 1), Square("path", 8, 1): Square("path", 4, 1)}
_GRID_STEPS = dict(zip(DIRECTIONS, [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)], strict=True))
_STEPS = {
    "field": _GRID_STEPS,
    "yard": _GRID_STEPS,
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


def _board(name, columns, rows, owners=(None,)):
    squares = [Square(name, column, row, owner) for owner in owners for row in rows for column in columns]
    return [square for square in squares if square not in HOLES]


BOARDS = {
    "field": _board("field", range(1, 5), range(1, 4)),
    "comb": _board("comb", range(1, 4), range(1, 5)),
    "path": _board("path", range(2, 10), [1]),
    "land": list(PLACES.values()),
    "yard": _board("yard", (1, 2), (1, 2), PLAYERS),
}


def yard_of(player):
    return listed(square for square in BOARDS["yard"] if square.owner == player)


def cell(board, column, row):
    return existing(board.values[0]._replace(column=column, row=row), board.values)


def toward(square, direction):
    if direction not in _STEPS[square.board]:
        return None
    across, up = _STEPS[square.board][direction]
    there = square._replace(column=square.column + across, row=square.row + up)
    return there if there in BOARDS[square.board] else None


def ray(square, direction):
    there = toward(square, direction)
    return [there, *ray(there, direction)] if there else []


def neighbors(square, directions=DIRECTIONS):
    if square.board == "land":
        links = [pair for road in ROADS for pair in itertools.pairwise(road) if square in pair]
        return unordered(end for pair in links for end in pair if end != square)
    return unordered(there for direction in directions if (there := toward(square, direction)))


def sides(square):
    return neighbors(square, DIRECTIONS if square.board == "comb" else ["north", "east", "south", "west"])


def connected(starts, among):
    """The manual does not say which items `connected` needs, so an item with no value may or may not be an error."""
    assume(not starts.broken and not among.broken and None not in starts.values + among.values)
    found = set(starts) & set(among)
    while more := {side for square in found for side in sides(square) if side in among} - found:
        found |= more
    return unordered(sorted(found))


def steps_on(board, onward):
    """Return the squares one step on from each square. A search may or may not ask about a square that it never reaches."""
    try:
        steps = {square: onward(square).whole() for square in BOARDS[board]}
    except Undefined:
        raise Unspecified from None
    assume(not any(None in each for each in steps.values()))
    return steps


def _squares(items):
    assume(not items.broken and None not in items.values)
    return set(items.values)


def _rings(starts, steps):
    """Yield the squares that are no steps from the starts, then those that are one step away, and so on."""
    ring, seen = _squares(starts), set()
    while ring:
        yield ring
        seen |= ring
        ring = {there for square in ring for there in steps[square]} - seen


def reached(starts, steps):
    return unordered(sorted(square for ring in _rings(starts, steps) for square in ring))


def distance(starts, goals, steps):
    wanted = _squares(goals)
    return next((far for far, ring in enumerate(_rings(starts, steps)) if ring & wanted), None)


def longest_path(through, steps):
    passable = _squares(through)

    def longest_from(here, used):
        fresh = [there for there in steps[here] if {here, there} not in used]
        lengths = (1 + (there in passable and longest_from(there, [*used, {here, there}])) for there in fresh)
        return max(lengths, default=0)

    return max(longest_from(square, []) for square in steps)


def rims(square, rim):
    """Return a square's corners or edges. Each is the set of the cells that meet there, whether or not they exist."""
    steps = _STEPS[square.board]
    cells = [square._replace(column=square.column + across, row=square.row + up) for across, up in steps.values()]
    is_grid = len(cells) == len(DIRECTIONS)
    starts = range(0, len(cells), 2 if is_grid else 1)
    width = 1 if rim == "edges" else 3 if is_grid else 2
    return [frozenset([square, *(cells + cells)[at : at + width]]) for at in starts]


def all_rims(board, rim):
    return {each for square in BOARDS[board] for each in rims(square, rim)}


def touching(place, rim):
    """Return the edges that end at a corner, or the corners at the ends of an edge."""
    return [each for each in all_rims(min(place).board, rim) if each < place or place < each]


def opposite(direction):
    across, up = _GRID_STEPS[direction]
    return next(way for way, step in _GRID_STEPS.items() if step == (-across, -up))


def turned(tile, times):
    """One turn clockwise brings the west side to the north."""
    north, east, south, west = (value for _, value in tile.parts)
    for _ in range(times % len(TILE_SIDES)):
        north, east, south, west = west, north, east, south
    return piece(tile.sort, north=north, east=east, south=south, west=west)


def lines(board, length, directions=DIRECTIONS[:4]):
    runs = ([square, *ray(square, direction)][:length] for square in board for direction in directions)
    return unordered(unordered(run) for run in runs if len(run) == length)


def diagonals(board):
    found = (lines(board, length, ["northeast", "southeast"]) for length in range(len(board.values), 0, -1))
    return next(longest for longest in found if longest.values)


def grouped(board, coordinate):
    keys = sorted({getattr(square, coordinate) for square in board})
    return listed(listed(square for square in board if getattr(square, coordinate) == key) for key in keys)


def corners(board):
    columns, rows = [square.column for square in board], [square.row for square in board]
    ends = (min(columns), max(columns)), (min(rows), max(rows))
    return unordered(square for square in board if square.column in ends[0] and square.row in ends[1])


def square_of(man):
    assume(man.place is not None)
    return man.place


# Players


def seat(player):
    return PLAYERS.index(player) + 1


def seat_after(player, places):
    return PLAYERS[(PLAYERS.index(player) + places) % len(PLAYERS)]


def others(player):
    return listed(seat_after(player, places) for places in range(1, len(PLAYERS)))
