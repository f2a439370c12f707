"""Every way to write a formula, each with its type and with its meaning by docs/reference.md.

A form is a template, such as `count(each $ in <T list> where <$truth>)`:

- `<type>` is a hole for a formula of that type. `<$type>` is a hole in which the name `$` can be used.
- `=1` repeats the formula of the first hole.
- A capital letter in a type is a type variable. `VARIABLES` lists the types that it stands for.
- `@` is the name of a declaration that the form needs, which follows the first line of the template.

Beside the types of single values there are `T list`, `T short` (a list of at most seven items), `T plain` (a list that
is not a board itself), `T groups` (a list of lists), `T board`, and `small` (a number that is mostly from 1 to 3).
"""

import functools
import itertools
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from . import evaluator as e
from . import table
from .evaluator import Items, Undefined, assume, listed, rank, require, unordered

ITEMS = ["number", *table.DOMAINS]
_COMMON = ["number", "number", "disc", "disc", "man", *ITEMS]
VARIABLES = {
    "T": _COMMON,
    "U": _COMMON,
    "F": ["number", "disc", "size", "color"],  # These have few values, so their groups often match.
    "O": ["number", "size"],
    "P": ["disc", "man", "tile", "size"],
    "S": list(e.BOARDS),
    "D": ["field", "comb", "path", "yard"],  # These boards have directions.
    "G": ["field", "comb", "yard"],
    "C": ["field", "comb", "yard", "land"],
    "H": ["field", "yard"],
}
NO_VALUE, UNSPECIFIED = "an error", "anything"
HOLE = re.compile(r"<(\$?)(\w+(?: \w+)?)>")
# A formula with one of these words has no value before play.
_PLAY_WORDS = table.words_in(
    "active previous turn_number over winners top bottom piece pieces square box can action always"
) | {name for name, each in table.INPUTS.items() if not each.constant}


@dataclass(frozen=True, eq=False)
class Form:
    type: str
    template: str
    meaning: Callable  # It is given the names, and for each hole a function that works out the formula in that hole.
    weight: int = 1  # This is how often the form is drawn, compared with the others of its type.
    binds: str = ""  # This is the type of `$`, if the template does not show it as `$ in <...>`.
    is_looked_up: bool = False  # Loading refuses the form if it can tell that the item or the square does not exist.
    needs_play: bool = False

    @functools.cached_property
    def holes(self):
        """For each hole: its type, whether it can use `$`, and whether it lies in the declaration."""
        declaration = len(self.template.partition("\n")[0])
        return [(hole[2], bool(hole[1]), hole.start() > declaration) for hole in HOLE.finditer(self.template)]

    @functools.cached_property
    def bound_type(self):
        if self.binds or not (source := re.search(r"\$ in <(\w+) (\w+)>", self.template)):
            return self.binds
        return f"{source[1]} list" if source[2] == "groups" else source[1]

    @functools.cached_property
    def is_foldable(self):
        return not self.needs_play and not table.words_in(HOLE.sub("", self.template)) & _PLAY_WORDS

    @functools.cached_property
    def instances(self):
        """Return a copy of the form for each choice of its type variables."""
        letters = sorted(set(re.findall(r"\b[A-Z]\b", self.type + " " + self.template)))
        found = []
        for types in itertools.product(*(VARIABLES[letter] for letter in letters)):
            chosen = dict(zip(letters, types, strict=True))
            filled = functools.partial(re.sub, r"\b[A-Z](?=\b|_code)", lambda letter, chosen=chosen: chosen[letter[0]])
            found.append(
                replace(self, type=filled(self.type), template=filled(self.template), binds=filled(self.binds))
            )
        return found


class Node(NamedTuple):
    form: Form
    parts: tuple = ()
    name: str = ""  # This is the name that `$` stands for.

    def walk(self):
        yield self
        for part in self.parts:
            yield from part.walk()

    def __repr__(self):
        return f"Node({self.form.template!r}, {self.parts})"


class _Hole(NamedTuple):
    """The formula in a hole. A call works it out, with `$` as the given item if there is one."""

    formula: Node
    name: str
    names: dict

    def __call__(self, *item, names=None):
        names = names or self.names
        return evaluate(self.formula, names | {self.name: item[0]} if item else names)

    def uses_name(self):
        return any(part.form.template == self.name for part in self.formula.walk())


def evaluate(node, names):
    return e.within_limit(node.form.meaning(names, *(_Hole(part, node.name, names) for part in node.parts)))


def expected(node, names):
    """Return the value of a whole formula, or NO_VALUE, or UNSPECIFIED."""
    try:
        value = evaluate(node, names)
        if isinstance(value, Items):
            value.whole()
    except Undefined:
        return NO_VALUE
    except e.Unspecified:
        return UNSPECIFIED
    return value


def may_be_refused(node, known):
    """Return whether loading can tell that a piece, an item or a square does not exist, even where play never looks."""

    def value(part):
        try:
            return expected(part, known)
        except KeyError:  # The part depends on play, or on the item of a list.
            return 1

    def is_wrong(lookup):
        if any(value(part) in (NO_VALUE, UNSPECIFIED) for part in lookup.walk()):
            return True
        if " board>[" in lookup.form.template:  # One coordinate is enough to be off the board.
            squares = table.DOMAINS[lookup.form.type][0]
            column, row = map(value, lookup.parts[1:])
            return column not in {each.column for each in squares} or row not in {each.row for each in squares}
        return lookup.form.template == "dice[<small>]" and value(lookup.parts[0]) not in range(1, 7)

    return any(is_wrong(part) for part in node.walk() if part.form.is_looked_up)


FORMS = []


def raw(type, template, meaning, **options):
    """Add a form whose meaning decides which holes are worked out."""
    FORMS.append(Form(type, template, meaning, **options))
    return FORMS[-1]


def lenient(type, template, operation, **options):
    """Add a form whose holes are all worked out, and may be `none`."""
    return raw(type, template, lambda _, *parts: operation(*(part() for part in parts)), **options)


def strict(type, template, operation, **options):
    """Add a form whose holes are all worked out, and must not be `none`."""
    return lenient(type, template, lambda *values: operation(*map(_present, values)), **options)


def _present(value):
    require(value is not None)
    return value


def constant(type, text, value):
    return Form(type, text, lambda _: value)


def name(type, text):
    return Form(type, text, lambda names: names[text])


def attribute(subject, word, type, get, **options):
    """Add `x's word` for one thing and for a list of things. `get` is given the names and the thing."""

    def of_each(names, items):
        def expand(item):
            found = get(names, _present(item))
            return found if isinstance(found, Items) else listed([found])

        return e.flat_map(items(), expand)

    raw(type, f"<{subject}>'s {word}", lambda names, thing: get(names, _present(thing())), weight=2, **options)
    raw(f"{type.split()[0]} list", f"<{subject} list>'s {word}", of_each, **options)


# Names

for _type, _word in [("player", "me"), ("player", "active"), ("player", "previous"), ("number", "turn_number")]:
    FORMS.append(name(_type, _word))
FORMS += [name("truth", "over"), name("player short", "winners")]
FORMS += [constant("truth", "true", True), constant("truth", "false", False), constant("small", "goal", 3)]
FORMS += [
    constant("direction list", "Direction", listed(e.DIRECTIONS)),
    constant("tile short", "Tile", listed(table.TILES)),
]
FORMS += [constant("player short", "players", listed(e.PLAYERS)), constant("disc short", "Skip", listed(table.SKIPS))]
FORMS += [constant("disc list", "box", unordered(disc.at("box") for disc in 2 * table.DISCS))]
FORMS += [constant("land groups", "roads", listed(map(listed, e.ROADS)))]
_RUNS = listed(listed(range(start, start + 3)) for start in (1, 2, 3))
FORMS += [constant("number groups", "runs", _RUNS)]
FORMS += [constant("disc", 'Disc["Green2"]', table.DISCS[4]), constant("land", 'land["mill"]', e.PLACES["Mill"])]
FORMS += [constant("field", 'field["c1"]', e.Square("field", 3, 1))]
FORMS += [constant("number short", "lane's number", listed([0, 1, 2])), constant("small", """spot["b3"]'s row""", 3)]

# Numbers

strict("number", "<number> + <number>", operator.add, weight=3)
strict("number", "<number> - <number>", operator.sub, weight=3)
strict("number", "<number> * <number>", operator.mul, weight=3)
strict("number", "<number> / <number>", e.divide, weight=4)
strict("number", "remainder(<number>, <number>)", e.remainder, weight=4)
strict("number", "-<number>", operator.neg)
strict("number", "abs(<number>)", abs, weight=2)
strict("number", "twice(<number>)", lambda number: 2 * number)
strict("number", "<path> + <number>", lambda square, number: square.column + number)
strict("small", "remainder(<number>, 4)", lambda number: number % 4)
strict("small", "1 + remainder(<number>, 3)", lambda number: 1 + number % 3, weight=3)
strict("small", "2 + remainder(<number>, -4)", lambda number: 2 + number % -4)


def _sweep(operation):
    """Return the meaning of a form that divides numbers of both signs by an odd number, which may be negative."""

    def meaning(names):
        divisor = 2 * names["a_number"] - 3
        return listed(operation(number, divisor) for number in range(-4, 5))

    return meaning


raw("number list", "[$ / (2 * a_number - 3) for $ in -4 to 4]", _sweep(e.divide))
raw("number list", "[remainder($, 2 * a_number - 3) for $ in -4 to 4]", _sweep(e.remainder))

# Truths

for _sign, _compare in {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}.items():
    strict("truth", f"<O> {_sign} <O>", lambda a, b, compare=_compare: compare(rank(a), rank(b)), weight=2)
strict("truth", "<path> < <number>", lambda square, number: square.column < number)
lenient("truth", "<T> is <T>", operator.eq, weight=4)
lenient("truth", "<T> is not <T>", operator.ne, weight=2)
lenient("truth", "<truth> is <truth>", operator.eq)
lenient("truth", "<T> is none", lambda value: value is None)
lenient("truth", "<disc> is Joker", lambda disc: disc == table.JOKER)
lenient("truth", "<T> is in <T list>", lambda item, items: item in items, weight=4)
lenient("truth", "<T> is not in <T list>", lambda item, items: item not in items)
strict("truth", "<F short> is <F short>", e.same_items)
strict(
    "truth", "<T short> is reverse(=1)", lambda items: e.same_items(items, replace(items, values=items.values[::-1]))
)
raw("truth", "[count(bag), 9] is [9, count(bag)]", lambda _: False)
raw("truth", "[1, 2] - box's pips + [8, 9] is [9, 8]", lambda _: False)
raw("truth", "box is reverse(box)", lambda _: True)
strict("truth", "<T plain> is empty", e.is_empty, weight=2)
strict("truth", "not <truth>", operator.not_, weight=2)
raw("truth", "<truth> and <truth>", lambda _, left, right: left() and right(), weight=3)
raw("truth", "<truth> or <truth>", lambda _, left, right: left() or right(), weight=3)
for _type in ("T", "truth", "T list"):
    raw(_type, f"if <truth> then <{_type}> else <{_type}>", lambda _, test, yes, no: yes() if test() else no())
raw("T", "if <truth> then <T> else none", lambda _, test, yes: yes() if test() else None)
raw(
    "number",
    "if <truth> then <number> else if <truth> then <number> else <number>",
    lambda _, test, yes, second, maybe, no: yes() if test() else maybe() if second() else no(),
)

_QUANTIFIERS = {
    "some": e.some,
    "every": lambda items, fits: not e.some(items, lambda item: not fits(item)),
    "no": lambda items, fits: not e.some(items, fits),
}
for _word, _holds in _QUANTIFIERS.items():
    for _source in ("T list", "T groups"):
        raw("truth", f"{_word} $ in <{_source}> has <$truth>", lambda _, items, fits, f=_holds: f(items(), fits))
    raw(
        "truth",
        f"{_word} $ in <T list> is <T>",
        lambda _, items, other, holds=_holds: holds(items(), lambda item: item == other()),
    )


def _has_pair(_, most, first, second):
    """The search through two ranges may be cut short, so an error in it may or may not count."""
    top, a, b = (_in_advance(hole) for hole in (most, first, second))
    assume(None not in (top, a, b) and abs(a) + abs(b) < 1000)
    return any(x + a - y == b for x in range(1, top + 1) for y in range(3))


raw("truth", "some $ in 1 to <small> has some $$ in 0 to 2 has $ + <number> - $$ is <number>", _has_pair)

# Building lists

for _length in (1, 2, 3, 5):
    lenient("T short", f"[{', '.join(['<T>'] * _length)}]", e.holding)
lenient("T short", "[<T>, <T>, =1, =2, =1]", lambda one, other: listed([one, other, one, other, one]))
lenient("number short", "[<small>, <small>, <small>, <small>]", e.holding)
lenient("T groups", "[<T short>, <T short>, <T short>]", e.holding, weight=2)
lenient("T list", "<T list> + []", lambda items: items)
strict("number short", "[<small> to <small>]", lambda low, high: listed(range(low, high + 1)))
strict("number list", "[<small> to 3, 2 to <small>]", lambda a, b: listed([*range(a, 4), *range(2, b + 1)]))
strict("T list", "<T list> + <T list>", e.joined, weight=2)
lenient("T list", "<T list> + <T>", lambda items, item: e.joined(items, listed([item])))
strict("T list", "<T list> - <T list>", e.without, weight=2)
lenient("T list", "<T list> - <T>", lambda items, item: e.without(items, listed([item])))
strict("T list", "<small> * <T list>", lambda times, items: e.joined(*[items] * times))
lenient("P short", "<small> * <P>", lambda times, item: listed([item] * _present(times)))
strict("T list", "reverse(<T list>)", lambda items: replace(items, values=items.whole()[::-1]))
strict("T list", "distinct(<T list>)", e.distinct, weight=2)
strict("O list", "sorted(<O list>)", lambda items: listed(sorted(items.whole(), key=rank)), weight=2)
strict("T groups", "some of <T short>", e.subsets, weight=2)
strict("T groups", "<small> of <T short>", lambda size, items: e.subsets(items, size), weight=2)
AS_PLAIN = Form("T list", "1 * <T list>", lambda _, items: items())


def _selection(article, has_while, has_where, choose):
    def meaning(_, source, *clauses):
        items, clauses = source(), list(clauses)
        if has_while:
            items = e.so_long_as(items, clauses.pop(0))
        if has_where:
            items = e.filtered(items, clauses.pop(0))
        if choose:
            items = e.best(items, choose, clauses.pop(0))
        return e.only(items) if article == "the" else items

    return meaning


for _article, _while, _where, _with in [
    ("each", False, False, ""),
    ("each", True, False, ""),
    ("each", False, True, ""),
    ("each", False, False, "lowest"),
    ("each", True, True, ""),
    ("each", True, False, "highest"),
    ("each", False, True, "highest"),
    ("each", True, True, "lowest"),
    ("the", False, True, ""),
    ("the", False, False, "highest"),
    ("the", False, True, "lowest"),
]:
    _clauses = " while <$truth>" * _while + " where <$truth>" * _where + f" with {_with} <$O>" * bool(_with)
    _meaning = _selection(_article, _while, _where, {"lowest": min, "highest": max}.get(_with))
    raw("T" if _article == "the" else "T list", f"{_article} $ in <T list>{_clauses}", _meaning)
raw(
    "P",
    "the $ in <P list> where $ is first(=1)",
    lambda _, items: e.only(e.filtered(items(), lambda item: item == e.first(items()))),
)
raw("T short", "each $ in <T short> where <$truth>", _selection("each", False, True, None))
raw("T groups", "each $ in <T groups> where <$truth>", _selection("each", False, True, None))
raw("T groups", "each $ in <T groups> with highest <$number>", _selection("each", False, False, max))
raw("T list", "the $ in <T groups> with lowest <$number>", _selection("the", False, False, min))


def _mapping(_, result, source, fits=lambda _: True):
    return e.mapped(e.filtered(source(), fits), result)


raw("T list", "[<$T> for $ in <U list>]", _mapping, weight=2)
raw("T list", "[<$T> for $ in <U list> where <$truth>]", _mapping)
raw(
    "T list",
    "[$$ for $ in <U short> where <$truth> for $$ in <$T short>]",
    lambda _, source, fits, inner: e.flat_map(e.filtered(source(), fits), inner),
)
raw("number list", "[<$number> for $ in <U groups>]", _mapping, weight=2)
raw("T groups", "[<$T short> for $ in <U short>]", _mapping)
raw("number", "sum(<$number> for $ in <U list>)", lambda *parts: e.total(_mapping(*parts).whole()), weight=2)
raw(
    "number list",
    "[<$number> for $ in <small> to <small>]",
    lambda _, result, low, high: e.mapped(listed(range(_present(low()), _present(high()) + 1)), result),
    binds="number",
)

# Asking about lists

strict("number", "count(<T list>)", lambda items: len(items.whole()), weight=4)
strict("number", "count(<T groups>)", lambda items: len(items.whole()), weight=2)
strict("number", "sum(<number list>)", lambda items: e.total(items.whole()), weight=2)
strict("number", "sum(<path list>)", lambda items: e.total(items.whole()))
strict("number", "sum(<number>, <number>, <number>)", lambda *numbers: e.total(numbers))
for _choose in (min, max):
    strict("O", f"{_choose.__name__}(<O list>)", lambda items, choose=_choose: e.extreme(choose, items.whole()))
    strict("O", f"{_choose.__name__}(<O>, <O>)", lambda *values, choose=_choose: e.extreme(choose, values))
for _type, _source in (("T", "T list"), ("T list", "T groups")):
    strict(_type, f"first(<{_source}>)", e.first)
    strict(_type, f"last(<{_source}>)", lambda items: e.item_at(items, len(items.values)))
strict("T", "<T plain>[<small>]", e.item_at, is_looked_up=True)
strict("T list", "<T groups>[<small>]", e.item_at, is_looked_up=True)
lenient("number", "position(<T>, <T list>)", e.position)
lenient(
    "number",
    "position(<T>, <T list> + =1)",
    lambda item, items: e.position(item, e.joined(items, listed([item]))),
    weight=2,
)
lenient(
    "truth",
    "fingerprint(<T>, <U short>) is fingerprint(<T>, =2)",
    lambda one, items, other: (one, items.in_order()) == (other, items.in_order()),
)
raw(
    "truth",
    "fingerprint(<T plain>) is fingerprint(reverse(=1))",
    lambda _, items: items().in_order() == items().in_order()[::-1],
)
strict("truth", "fingerprint(<F short>) is fingerprint(<F short>)", lambda a, b: a.in_order() == b.in_order())


def _leftovers_by_item(_, items, groups, worth):
    return e.leftovers(items(), groups(), e.mapped(items(), worth))


raw("F short", "leftovers(<F short>, <F groups>, [<$number> for $ in =1])", _leftovers_by_item, binds="F")
raw(
    "F short",
    "leftovers(<F short>, [$ for $ in <small> of =1 where <$truth>], [1 for $ in =1])",
    lambda _, items, size, fits: e.leftovers(
        items(), e.filtered(e.subsets(items(), _present(size())), fits), e.mapped(items(), lambda _: 1)
    ),
    binds="F list",
)
raw("number short", "leftovers(dice, runs, dice)", lambda names: e.leftovers(names["dice"], _RUNS, names["dice"]))
strict(
    "number short",
    "leftovers(<number short>, <number groups>, <number short>)",
    lambda items, groups, worths: e.leftovers(listed(items.in_order()), groups, listed(worths.in_order())),
)
lenient(
    "F short",
    "leftovers([<F>, <F>, =1, <F>, =2, =1], [[=1, =2], [=3, =1], [=2, =2]], [<small>, 2, <small>, 1, <small>, 2])",
    lambda a, b, c, *worths: e.leftovers(
        listed([a, b, a, c, b, a]),
        listed(map(listed, [[a, b], [c, a], [b, b]])),
        listed([worths[0], 2, worths[1], 1, worths[2], 2]),
    ),
)

# Rules


def _in_advance(formula):
    """Work out a rule's part, or what `earlier` keeps. If nothing looks at it, an error in it may or may not count."""
    try:
        value = formula()
    except Undefined:
        raise e.Unspecified from None
    assume(not (isinstance(value, Items) and value.broken))
    return value


def _call(_, argument, body):
    return body(_in_advance(argument))


def _about(names, player, body):
    me = _in_advance(player)
    assume(me is not None)
    return body(names=names | {"me": me})


raw("T", "@(<U>)\nrule @($) = <$T>", _call, binds="U")
raw("number", "@(<U list>)\nrule @($) = <$number>", _call, binds="U list")
raw("T list", "@(<T>)\nrule @($) = <$T list>", _call, binds="T")
raw("number", "<disc>'s @\nrule @($) = <$number>", _call, binds="disc")
raw("truth", "<T> is @\nrule @($) = <$truth>", _call, binds="T")
raw("number", "<player>'s @\nrule @ = <number>", _about)
raw("truth", "<player> is @\nrule @ = <truth>", _about)
raw(
    "number list",
    "@\nrule @ = <number>, <number>, <small> to 3",
    lambda _, a, b, low: listed([a(), b(), *range(_present(low()), 4)]),
)
lenient("text", '"{@} and more"\nrule @ = <T>', lambda value: f"{table.spelled(value)} and more")

# Players


def _team(names, player):
    return None if player == names["loner"] else e.seat(player) % names["teams"]


def _partners(names, player):
    own = _team(names, player)
    return unordered(other for other in e.others(player) if own is not None and _team(names, other) == own)


def _gold(names, player):
    return names["gold"].values[e.seat(player) - 1]


def _hand(names, player):
    return listed(disc.at(player) for disc in names["hand"][e.seat(player) - 1])


def _points(names, player):
    return listed(names["points"].values[3 * e.seat(player) - 3 :][:3])


def _end(items, index):
    return items.values[index] if items.values else None


attribute("player", "left", "player", lambda names, player: e.seat_after(player, 1 if names["going"] == "left" else -1))
attribute(
    "player", "right", "player", lambda names, player: e.seat_after(player, -1 if names["going"] == "left" else 1)
)
attribute("player", "others", "player short", lambda _, player: e.others(player))
attribute("player", "partners", "player short", _partners)
attribute("player", "seat", "number", lambda _, player: e.seat(player))
attribute("player", "team", "number", _team)
attribute("player", "score", "number", lambda names, player: e.seat(player) * names["a_number"])
attribute("player", "gold", "number", _gold)
attribute("player", "hand", "disc short", _hand)
raw("player short", "others", lambda names: e.others(names["me"]))
raw("player short", "partners", lambda names: _partners(names, names["me"]))
raw("player", "my left", lambda names: e.seat_after(names["me"], 1 if names["going"] == "left" else -1))
raw("disc short", "my hand", lambda names: _hand(names, names["me"]))

# Groups of values

raw(
    "number list",
    "<player list>'s points",
    lambda names, players: e.flat_map(players(), lambda player: _points(names, _present(player))),
)
raw(
    "number",
    "<player>'s points[<size>]",
    lambda names, player, size: _points(names, _present(player())).values[rank(size())],
    is_looked_up=True,
)
raw("number", "dice[<small>]", lambda names, key: e.item_at(names["dice"], _present(key())), is_looked_up=True)
raw(
    "number short",
    "cup[<number short> - [4 to 5]]",
    lambda names, keys: e.mapped(e.without(keys(), listed([4, 5])), lambda key: e.item_at(names["cup"], _present(key))),
)

# Pieces and stacks

for _sort, _part, _type in [
    ("disc", "color", "color"),
    ("disc", "pips", "number"),
    ("man", "side", "player"),
    ("man", "grade", "number"),
    ("tile", "cost", "number"),
    ("tile", "size", "size"),
    ("bone", "high", "number"),
]:
    attribute(_sort, _part, _type, lambda _, piece, part=_part: piece.part(part))
attribute("man", "square", "field", lambda _, man: e.square_of(man))
raw("field", "first(<field list>'s pieces)'s square", lambda names, squares: e.first(_pieces(names, squares())).place)


def _maker(sort, among):
    """Return the operation that makes a piece from the values of its parts."""
    return lambda *values: e.existing(e.Piece(sort, tuple(zip(dict(among[0].parts), values, strict=True))), among)


strict("disc", "Disc(<color>, <small>)", _maker("Disc", table.DISCS), is_looked_up=True, weight=2)
strict("disc", "Skip(<color>)", _maker("Skip", table.SKIPS), is_looked_up=True)
strict("man", "Man(<player>, <small>)", _maker("Man", table.MEN), is_looked_up=True)
strict("tile", "Tile(<small>, <size>)", _maker("Tile", table.TILES), is_looked_up=True)
strict("bone", "Bone(<small>, <small>)", _maker("Bone", table.BONES), is_looked_up=True)
raw("disc", "tower's top", lambda names: _end(names["tower"], -1))
raw("disc", "tower's bottom", lambda names: _end(names["tower"], 0))
raw("disc", "<player>'s hand's top", lambda names, player: _end(_hand(names, _present(player())), -1))

# Boards

_FIELD = listed(e.BOARDS["field"])


def _piece_on(names, square):
    return names["men" if square.board == "field" else "yards"].get(square)


def _pieces(names, squares):
    return e.flat_map(squares, lambda square: listed(filter(None, [_piece_on(names, _present(square))])))


strict("yard board", "<player>'s yard", e.yard_of)
strict("G", "<G board>[<small>, <small>]", e.cell, is_looked_up=True, weight=2)
strict("path", "path[<number>]", lambda number: e.cell(listed(e.BOARDS["path"]), number, 1), is_looked_up=True)
strict("path", "path[1 + <small>]", lambda n: e.cell(listed(e.BOARDS["path"]), 1 + n, 1), is_looked_up=True, weight=2)
strict("G groups", "<G board>'s rows", lambda board: e.grouped(board, "row"))
strict("G groups", "<G board>'s columns", lambda board: e.grouped(board, "column"))
strict("H groups", "<H board>'s diagonals", e.diagonals)
strict("G short", "<G board>'s corners", e.corners)
for _length in (2, 3):
    strict("D groups", f"lines(<D board>, {_length})", functools.partial(e.lines, length=_length))
attribute("C", "column", "number", lambda _, square: square.column)
attribute("C", "row", "number", lambda _, square: square.row)
attribute("path", "number", "number", lambda _, square: square.column)
attribute("path", "arrow", "path", lambda _, square: e.ARROWS.get(square))
attribute("yard", "owner", "player", lambda _, square: square.owner)
attribute("S", "neighbors", "S list", lambda _, square: e.neighbors(square))
for _board in ("comb", "path", "land"):  # Each shape of board has a form of its own, so that no batch goes without it.
    strict(f"{_board} short", f"<{_board}>'s neighbors", e.neighbors)
attribute("S", "sides", "S short", lambda _, square: e.sides(square))
attribute("field", "height", "number", lambda names, square: names["height"].values[_FIELD.values.index(square)])
attribute("field", "shade", "number", lambda _, square: (square.column + square.row) % 2)
for _board, _sort in (("field", "man"), ("yard", "disc")):
    attribute(_board, "piece", _sort, _piece_on)
    for _squares in ("board", "list"):
        raw(f"{_sort} list", f"<{_board} {_squares}>'s pieces", lambda names, squares: _pieces(names, squares()))
raw("truth", "<H> is empty", lambda names, square: not _piece_on(names, _present(square())), needs_play=True, weight=2)
raw(
    "truth",
    "some $ in <H list> is empty",
    lambda names, squares: e.some(squares(), lambda square: not _piece_on(names, _present(square))),
    needs_play=True,
)
strict("D", "toward(<D>, <direction>)", e.toward, weight=3)
strict("D short", "ray(<D>, <direction>)", lambda square, direction: listed(e.ray(square, direction)), weight=3)
strict("S list", "connected(<S list>, <S list>)", e.connected, weight=2)
lenient("S list", "connected(<S>, <S list>)", lambda start, among: e.connected(listed([start]), among))
raw(
    "truth",
    "<S> is in connected(<S short>, each $ in <S board> where <$truth>)",
    lambda _, square, starts, board, fits: square() in e.connected(starts(), e.filtered(board(), fits)),
)

# Searches along a rule


def _search(find, board):
    """Return the meaning of a search whose last hole is the body of its rule."""
    return lambda _, *holes: find(*map(_in_advance, holes[:-1]), e.steps_on(board, holes[-1]))


def _along(find, board, onward):
    return lambda _, *holes: find(*map(_in_advance, holes), e.steps_on(board, onward))


for _board in ("field", "land", "yard"):
    _few, _rule = f"<{_board} short>", f"\nrule @($) = <${_board} short>"
    raw(f"{_board} list", f"connected({_few}, @){_rule}", _search(e.reached, _board), binds=_board)
    raw("number", f"distance({_few}, {_few}, @){_rule}", _search(e.distance, _board), binds=_board)
    raw("number", f"longest_path(<{_board} list>, sides)", _along(e.longest_path, _board, e.sides))
raw("number", "distance(<comb short>, <comb short>, neighbors)", _along(e.distance, "comb", e.neighbors))
raw(
    "number",
    "longest_path(<land list>, @)\nrule @($) = [<$land>, <$land>]",
    lambda _, through, one, other: e.longest_path(
        _in_advance(through), e.steps_on("land", lambda square: listed([one(square), other(square)]))
    ),
    binds="land",
)

# Corners, edges and tiles


def _squares_around(square, rim):
    return unordered(cell for place in e.rims(square, rim) for cell in place if cell in e.BOARDS[square.board])


def _neighbor_counts(square, rim, across):
    def count(place):
        return len({far for between in e.touching(place, across) for far in e.touching(between, rim)} - {place})

    return unordered(map(count, e.rims(square, rim)))


for _board, (_rim, _across) in itertools.product(("field", "comb"), itertools.permutations(("corners", "edges"))):
    _own = f"<{_board}>'s {_board}_{_rim}"
    strict(f"{_board} list", f"{_own}' {_board}", functools.partial(_squares_around, rim=_rim))
    strict(
        "number short",
        f"[count($'s neighbors) for $ in {_own}]",
        functools.partial(_neighbor_counts, rim=_rim, across=_across),
    )
    strict(
        "number short",
        f"[count($'s {_board}_{_across}) for $ in {_own}]",
        lambda square, rim=_rim, across=_across: unordered(len(e.touching(at, across)) for at in e.rims(square, rim)),
    )
_HEXAGON = [(q + 3, r + 3) for r in range(-2, 3) for q in range(-2, 3) if abs(q + r) <= 2]
raw("number list", "[10 * $'s column + $'s row for $ in hills]", lambda _: listed(10 * q + r for q, r in _HEXAGON))
strict("direction", "opposite(<direction>)", e.opposite)
strict("paver", "turned(<paver>, <number>)", e.turned, weight=2)
strict("number", "side(<paver>, <direction>)", lambda tile, way: tile.part(e.existing(way, e.TILE_SIDES)))


def summary(item):
    """Make the form that turns a list of lists into a list of numbers, which both engines can report."""
    return Form(
        "number list",
        f"[count(g) + sum({item}_code(v) * {item}_code(v) for v in g) for g in <{item} groups>]",
        lambda _, groups: e.mapped(
            groups(), lambda group: len(group.whole()) + e.total(table.code(v, item) ** 2 for v in group)
        ),
    )


# Actions. The value of an `offer` is the list of the action's options.


def _after_action(names):
    """Return the names as they are after an action that does `stir`, once the wins have been looked at."""
    assume(not names["over"])
    heir = names["heir"]
    team = [heir, *_partners(names, heir)] if heir else []
    return table.stirred(names) | {"over": bool(heir), "winners": unordered(team)}


def _options(items, fits):
    """Return the options. If an item has no value, a search that stops early or is cut short may not come to it."""
    found = e.filtered(items, fits)
    assume(None not in items.values)
    assume(not found.broken or not any(isinstance(item, Items) for item in items.values))
    return unordered(found.whole())


def _with_man(names, man, changed):
    men = {square: each for square, each in names["men"].items() if square != man.place}
    return names | {"men": men | {changed.place: changed}}


def _changing_a_man(change, seen=lambda man, result: result):
    """Return the meaning of an action that changes a man, and needs what it then sees to equal another formula."""

    def meaning(names, result, other):
        def fits(man):
            changed = change(man)
            return seen(changed, result(changed, names=_with_man(names, man, changed))) == other(man)

        return _options(_pieces(names, _FIELD), fits)

    return meaning


def _promoted(man):
    return e.piece("Man", side=man.part("side"), grade=2).at(man.place)


def _offer(part, need, options):
    """A need that does not use the part may be tested before the part's list is made, or only for each item of it."""

    def meaning(names, *holes):
        if "$" not in HOLE.sub("", need) and not any(hole.uses_name() for hole in holes):
            assume((_in_advance(holes[0]) if HOLE.search(part) else _pieces(names, _FIELD)).values)
        return options(names, *holes)

    return meaning


def _can(offer):
    def meaning(names, *parts):
        assume(not names["over"])
        try:
            return bool(offer(names, *parts).values)
        except Undefined:
            raise e.Unspecified from None

    return meaning


_ACTIONS = [
    ("T", "$ in <T list>", "<$truth>", "do stir", lambda _, items, fits: _options(items(), fits)),
    ("F list", "$ in <F groups>", "<$truth>", "do stir", lambda _, items, fits: _options(items(), fits)),
    (
        "number list",
        "$ in some of <number short>",
        "sum($) <= <number>",
        "do stir",
        lambda _, items, most: _options(e.subsets(items()), lambda group: e.total(group) <= _present(most())),
    ),
    (
        "T",
        "$ in <T list>",
        "afterwards(<$truth>)",
        "do stir",
        lambda names, items, fits: _options(items(), lambda item: fits(item, names=_after_action(names))),
    ),
    (
        "T",
        "$ in <T list>",
        "afterwards(<T>) is $ or <$truth>",
        "do stir",
        lambda names, items, result, fits: _options(
            items(), lambda item: result(names=_after_action(names)) == item or fits(item)
        ),
    ),
    (
        "player",
        "$ in <player short>",
        "afterwards(over and $ is in winners)",
        "do stir",
        lambda names, items: _options(items(), lambda player: player in _after_action(names)["winners"]),
    ),
    (
        "T",
        "$ in <T short>",
        "afterwards(over and <$truth>)",
        "end game",
        lambda names, items, fits: _options(items(), lambda item: fits(item, names=names | {"over": True})),
    ),
    (
        "man",
        "$ in field's pieces",
        "afterwards($'s grade * <$small>) is <$small>",
        "set $'s grade = 2",
        _changing_a_man(_promoted, lambda man, times: man.part("grade") * rank(times)),
    ),
    ("man", "$ in field's pieces", "afterwards(<$truth>) is <$truth>", "set $'s grade = 2", _changing_a_man(_promoted)),
    (
        "man",
        "$ in field's pieces",
        "afterwards(<$truth>) is <$truth>",
        "if field[3, 3] is empty: move $ to field[3, 3]",
        _changing_a_man(lambda man: man.at(table.C3)),
    ),
]
for _type, _part, _need, _effect, _listing in _ACTIONS:
    _meaning = _offer(_part, _need, _listing)
    _action = f"\naction @({_part}):\n  needs {_need}\n  {_effect}"
    raw(f"offer {_type}", f"@{_action}", _meaning, binds=_type)
    if "move" not in _effect:  # A second move inside `afterwards` would find c3 taken.
        raw("truth", f"can(@){_action}", _can(_meaning), binds=_type)
raw("truth", "can(@(<T>))\naction @($):\n  needs <$truth>\n  do stir", _call, binds="T")

# Properties. The value of a `property` is whether it holds after the step `stir`.


def _has_not_fallen(names, number):
    return rank(_in_advance(number)) <= rank(number(names=table.stirred(names)))


def _was_in(names, item, items):
    kept = _in_advance(items)
    return item(names=table.stirred(names)) in kept


def _gold_has_moved_by(names, number):
    now = table.stirred(names)

    def has_moved(player):
        return _gold(names, player) - _gold(now, player) == number(names=now)

    return e.some(e.others(names["me"]), has_moved)


_PROPERTY = "@\nalways @ after @_step = "
raw("property", _PROPERTY + "earlier(<number>) <= =1", _has_not_fallen)
raw("property", _PROPERTY + "<T> is in earlier(<T list>)", _was_in)
raw("property", _PROPERTY + "some $ in others has earlier($'s gold) - $'s gold is <number>", _gold_has_moved_by)
