"""Lists, piles and stacks."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from ..model.builtin import BoardRead, Builtin, Constant, Expect, Form, NoValue, Parameter, Role
from ..model.types import NONE, NOTHING, NUMBER, TRUTH, List, Type, Word, common, item_type

Types = Sequence[Type]
Items = tuple[Constant, ...]

MOST_SPLIT = 30  # items that `leftovers` can split, so that a set of them fits a slot
_MOST_TRIES = 5_000  # for `leftovers` before play
FINGERPRINT_BASE, FINGERPRINT_ITEM_BASE, FINGERPRINT_MODULUS = 314_159_257, 271_828_171, 999_999_937

_LIST = Parameter("list", Expect.LIST, Role.SOURCE)
_STACK = Parameter("stack", Expect.STACK, Role.SOURCE)
_ITEM = Parameter("item", Expect.ITEM)


def _item(types: Types) -> Type:
    return item_type(types[0])


def _items(types: Types) -> Type:
    return List(item_type(types[0]))


def _word_or_number(types: Types) -> Type:
    return _item(types) if isinstance(_item(types), Word) else NUMBER


def _covering(types: Types) -> Type:
    result: Type = NOTHING
    for type in types:
        result = common(result, type) or result
    return result


def _without_none(items: Items) -> Items:
    if NONE in items:
        raise NoValue
    return items


def _at(_: Types, items: Items, place: int) -> Constant:
    if not 1 <= place <= len(items):
        raise NoValue
    return items[place - 1]


def _only(types: Types, items: Items) -> Constant:
    """Returns a list's only item. Equal single values count as one item."""
    different = items if isinstance(item_type(types[0]), List) else tuple(set(items))
    if len(different) != 1:
        raise NoValue
    return different[0]


def _minus(_: Types, items: Items, unwanted: Items) -> Items:
    left = list(items)
    for item in unwanted:
        if item in left:
            left.remove(item)
    return tuple(left)


def _subsets(_: Types, items: Items, size: int | None = None) -> Items:
    """Returns the subsets in depth-first order. Among equal items, the earlier ones are taken first."""

    def extend(taken: tuple[int, ...]) -> Iterator[Items]:
        for at in range(taken[-1] + 1 if taken else 0, len(items)):
            if all(before in taken for before in range(at) if items[before] == items[at]):
                longer = (*taken, at)
                if size in (None, len(longer)):
                    yield tuple(items[index] for index in longer)
                if size is None or len(longer) < size:
                    yield from extend(longer)

    return tuple(extend(()))


def _subsets_cost(items: Items, size: int | None = None) -> int:
    """Returns a bound on the partial subsets that the search visits, times the work on each."""
    longest = min(len(items) if size is None else max(size, 1), len(items), 32)
    visited: int = min(2 ** min(len(items), 32), (len(items) + 1) ** longest)
    return visited * len(items)


def _fingerprint(_: Types, *things: Constant) -> int:
    """Hashes the values. Each item is weighted by its position, so that the terms can be worked out in parallel."""
    result = 0
    for thing in things:
        items = thing if isinstance(thing, tuple) else (thing,)
        codes = (1 if item == NONE else 2 * item for item in items)
        total = sum(code * pow(FINGERPRINT_ITEM_BASE, at, FINGERPRINT_MODULUS) for at, code in enumerate(codes, 1))
        result = (result * FINGERPRINT_BASE + total + len(items)) % FINGERPRINT_MODULUS
    return result


def _leftovers(_: Types, items: Items, groups: tuple[Items, ...], worths: Items) -> Items:
    """Returns the items that are left after taking out the groups that are worth most and share no item.

    In a tie, the first way that is found wins.

    A group can be taken out again while there are copies of its members. The copies that are worth most go first.
    """
    if len(worths) != len(items) or len(items) > MOST_SPLIT:
        raise NoValue
    order = sorted(range(len(items)), key=lambda at: -worths[at])
    tries = iter(range(_MOST_TRIES))

    def without(left: frozenset[int], group: Items) -> frozenset[int] | None:
        for member in group:
            if (place := next((at for at in order if at in left and items[at] == member), None)) is None:
                return None
            left -= {place}
        return left

    @functools.cache
    def best(start: int, left: frozenset[int]) -> frozenset[int]:
        if next(tries, None) is None:
            raise NoValue("has too many combinations to work out before play")
        rests = ((at, without(left, groups[at])) for at in range(start, len(groups)) if groups[at])
        ways = (best(at, rest) for at, rest in rests if rest is not None)
        return min((left, *ways), key=lambda way: sum(_without_none(worths)[at] for at in way))

    return tuple(items[at] for at in sorted(best(0, frozenset(order))))


# Building a list

LISTING = Builtin(
    "[...]",
    Form.SYNTAX,
    (Parameter("item", role=Role.SOURCE),),
    lambda types: List(_covering(types)),
    lambda _, *items: items,
    takes_none=True,
)
RANGE = Builtin(
    "to",
    Form.SYNTAX,
    (Parameter("low"), Parameter("high")),
    lambda _: List(NUMBER),
    lambda _, low, high: tuple(range(low, high + 1)),
    cost=lambda low, high: high - low,
)
CONCAT = Builtin(
    "list + list",
    Form.SYNTAX,
    (_LIST,),
    lambda types: List(item_type(_covering(types))),
    lambda _, *lists: tuple(item for items in lists for item in items),
    cost=lambda *lists: sum(map(len, lists)),
)
MINUS = Builtin(
    "list - list",
    Form.SYNTAX,
    (_LIST, Parameter("unwanted")),
    _items,
    _minus,
    cost=lambda items, unwanted: len(items) * len(unwanted) // 8,
)
COPIES = Builtin(
    "number * list",
    Form.SYNTAX,
    (Parameter("times"), _LIST),
    lambda types: List(item_type(types[1])),
    lambda _, times, items: items * times,
    cost=lambda times, items: times * len(items),
)
SUBSETS = Builtin(
    "some of",
    Form.SYNTAX,
    (_LIST, Parameter("size")),
    lambda types: List(_items(types)),
    _subsets,
    cost=_subsets_cost,
)
REVERSE = Builtin(
    "reverse", Form.FUNCTION, (Parameter("list", Expect.FLAT_LIST, Role.SOURCE),), _items, lambda _, items: items[::-1]
)
DISTINCT = Builtin(
    "distinct",
    Form.FUNCTION,
    (Parameter("list", Expect.FLAT_LIST, Role.SOURCE),),
    _items,
    lambda _, items: tuple(dict.fromkeys(items)),
)
SORTED = Builtin(
    "sorted",
    Form.FUNCTION,
    (Parameter("list", Expect.ORDERED),),
    lambda types: List(_word_or_number(types)),
    lambda _, items: tuple(sorted(_without_none(items))),
)
LEFTOVERS = Builtin(
    "leftovers",
    Form.FUNCTION,
    (
        Parameter("list", Expect.FLAT_LIST, Role.SOURCE),
        Parameter("groups", Expect.GROUPS),
        Parameter("worths", Expect.NUMBERS),
    ),
    _items,
    _leftovers,
    cost=lambda items, groups, _: len(items) * min(2 ** min(len(groups), 32), _MOST_TRIES),
)

# Asking about one

FINGERPRINT = Builtin(
    "fingerprint", Form.FUNCTION, (Parameter("things", Expect.THINGS),), lambda _: NUMBER, _fingerprint, takes_none=True
)

COUNT = Builtin(
    "count", Form.FUNCTION, (Parameter("list", Expect.LIST, Role.SIZE),), lambda _: NUMBER, lambda _, items: len(items)
)
EMPTY = Builtin(
    "empty",
    Form.FUNCTION,
    (Parameter("place", Expect.PLACE, Role.SIZE),),
    lambda _: TRUTH,
    lambda types, place: not place if isinstance(types[0], List) else None,
    board_read=BoardRead.OCCUPANCY,
)
SUM = Builtin(
    "sum",
    Form.FUNCTION,
    (Parameter("list", Expect.NUMBERS),),
    lambda _: NUMBER,
    lambda _, items: sum(_without_none(items)),
)
MIN = Builtin(
    "min",
    Form.FUNCTION,
    (Parameter("list", Expect.ORDERED),),
    _word_or_number,
    lambda _, items: min(_without_none(items)),
)
MAX = Builtin(
    "max",
    Form.FUNCTION,
    (Parameter("list", Expect.ORDERED),),
    _word_or_number,
    lambda _, items: max(_without_none(items)),
)
CONTAINS = Builtin(
    "is in",
    Form.SYNTAX,
    (_ITEM, Parameter("list")),
    lambda _: TRUTH,
    lambda _, item, items: item in items,
    takes_none=True,
)
POSITION = Builtin(
    "position",
    Form.FUNCTION,
    (_ITEM, Parameter("list", Expect.LIST)),
    lambda _: NUMBER,
    lambda _, item, items: items.index(item) + 1,
    takes_none=True,
)

# A piece of one declaration, as one of its family. The second argument is the family's first piece of that declaration.

IN_FAMILY = Builtin(
    "piece of a family",
    Form.SYNTAX,
    (Parameter("piece"), Parameter("first")),
    lambda types: types[1],
    lambda _, code, first: first + code,
)

# Picking an item

FIRST = Builtin("first", Form.FUNCTION, (_LIST,), _item, lambda types, items: _at(types, items, 1))
LAST = Builtin("last", Form.FUNCTION, (_LIST,), _item, lambda types, items: _at(types, items, len(items)))
AT = Builtin("list[place]", Form.SYNTAX, (_LIST, Parameter("place")), _item, _at)
ONLY = Builtin("the", Form.SYNTAX, (_LIST,), _item, _only)
TOP = Builtin("top", Form.ATTRIBUTE, (_STACK,), _item, fold=None)
BOTTOM = Builtin("bottom", Form.ATTRIBUTE, (_STACK,), _item, fold=None)
