"""Hypothesis strategies for well-typed formulas, and for the worlds that they read.

The first choice of every draw is the simplest one, so a formula shrinks toward a name and a world toward empty piles.
"""

import functools
import re
from typing import NamedTuple

from hypothesis import strategies as st

from . import table
from .evaluator import BOARDS, listed
from .forms import AS_PLAIN, FORMS, NO_VALUE, UNSPECIFIED, Form, Node, constant, expected, may_be_refused, name, summary

WORLDS = 5


class Batch(NamedTuple):
    formulas: tuple
    worlds: tuple

    def __repr__(self):
        return "<the rule file in the message>"


def _fits(made, wanted):
    """Return whether a formula of the type `made` can stand in a hole of the type `wanted`."""
    item, _, shape = wanted.partition(" ")
    wider = {"list": (f"{item} short", f"{item} board")}.get(shape, ())
    return made == wanted or made in wider or (made, wanted) == ("small", "number")


@functools.cache
def _leaves(type, foldable):
    """Return the formulas of a type that have no hole, with the inputs first."""
    inputs = [name(each.type, word) for word, each in table.INPUTS.items() if _fits(each.type, type)]
    inputs = [form for form in inputs if form.is_foldable or not foldable]
    inputs = [form for form in inputs for _ in range(1 if form.template.startswith(("maybe", "wide")) else 4)]
    item, _, shape = type.partition(" ")
    values, whole = table.DOMAINS.get(item, ([], ""))
    if shape == "board":
        return [] if item == "yard" else [constant(type, item, listed(values))]
    if shape == "list" and item == "man" and not foldable:
        return []  # The men on the board are worth more than the list of every man.
    if shape and whole.isalpha() and (shape == "list" or (shape == "short" and len(values) < 5)):
        return [*inputs, *[constant(f"{item} board" if item in BOARDS else type, whole, listed(values))] * 2]
    if shape:
        return inputs
    values = {"number": [1, 2, 3, 0, 1, 2, 7, -1, -3], "small": [1, 2, 3], "truth": []}.get(item, values)
    return inputs * (1 + len(values) // 8) + [constant(type, table.literal(value), value) for value in values]


@functools.cache
def _choices(type, foldable, using=""):
    """Return the forms that make a type, each as the list of its instances. `using` is a type that a hole must have."""
    found = []
    for form in FORMS:
        instances = [each for each in _by_type(form) if _fits(each, type)]
        instances = [each for made in instances for each in _by_type(form)[made]]
        if using:
            instances = [each for each in instances if any(_is_like(using, hole[0]) for hole in each.holes)]
        if instances and (form.is_foldable or not foldable):
            found += [instances] * form.weight
    return found


@functools.cache
def _by_type(form):
    found = {}
    for instance in form.instances:
        found.setdefault(instance.type, []).append(instance)
    return found


def _is_like(bound, hole):
    return bound == hole.replace("plain", "list")


def _below(draw, count):
    return draw(table.places(count)) - 1


def _pick(draw, choices):
    return choices[_below(draw, len(choices))]


@functools.cache
@st.composite
def _formulas(draw, type, depth, foldable, scope):
    """Draw a formula of a type. `scope` has the name and the type of each item that the formula can use."""
    if type.endswith(" plain"):
        node = draw(_formulas(type.replace("plain", "list"), depth, foldable, scope))
        may_be_board = type.split()[0] in BOARDS and not re.match(r"\[|each .* where ", node.form.template)
        return Node(AS_PLAIN, (node,)) if may_be_board or node.form.template.startswith("cup") else node
    shape = _below(draw, 8)  # The two lowest ask for a leaf, and the odd ones prefer a name from the scope.
    near = [name(made, word) for word, made in reversed(scope) if _fits(made, type)]
    if near and (shape in (1, 3, 5) or (depth <= 0 and shape)):
        return Node(_pick(draw, near))
    if (depth <= 0 or shape < 2) and (leaves := _leaves(type, foldable)) and not (scope and depth == 0 and shape > 3):
        return Node(_pick(draw, leaves))
    choices = (scope and shape > 3 and _choices(type, foldable, scope[-1][1])) or _choices(type, foldable)
    if depth < 0 or not choices or (depth == 0 and not scope):
        choices = _simplest(type, foldable)
    if not choices:
        return Node(_pick(draw, _leaves(type, foldable)))
    return _filled(draw, _pick(draw, _pick(draw, choices)), depth, foldable, scope)


@functools.cache
def _simplest(type, foldable):
    """Return the forms that end a formula soonest, for a type that has no leaf."""
    item, _, shape = type.partition(" ")
    if shape == "groups":
        wanted = ("[<T short>, <T short>, <T short>]", "some of <T short>", "<small> of <T short>")
    elif item == "man" and shape == "list" and not foldable:
        wanted = ("<field board>'s pieces",)
    else:
        wanted = ("[<T>, <T>, <T>]", "[<T>, <T>, =1, =2, =1]", "<player>'s yard")
    found = [[each for each in form.instances if _fits(each.type, type)] for form in FORMS if form.template in wanted]
    return [] if _leaves(type, foldable) else [instances for instances in found if instances]


def _filled(draw, form: Form, depth, foldable, scope):
    """Draw a formula for each hole of a form. A hole in a declaration cannot use the names around the form."""
    word = "wxyz"[depth]  # Each level has its own name, because one name cannot hide another.
    bound = ((word, form.bound_type),)
    parts = []
    for type, uses_name, is_declared in form.holes:
        inner = (() if is_declared else scope) + (bound if uses_name else ())
        parts.append(draw(_formulas(type, max(depth - 1, -1), foldable, inner)))
    return Node(form, tuple(parts), word)


@st.composite
def _formulas_with(draw, form):
    """Draw a formula whose outermost form is the given one."""
    foldable = _below(draw, 2) == 0 and form.is_foldable
    instance = _pick(draw, form.instances)
    node = _filled(draw, instance, _pick(draw, [1, 1, 2, 2, 2, 3, 3]), foldable, ())
    item, _, shape = instance.type.partition(" ")
    return Node(summary(item), (node,)) if shape == "groups" else node


@st.composite
def _telling_formulas(draw, form, worlds):
    """Draw a formula that loads. One that has a value in none of the worlds tells little, so it is mostly drawn again."""
    spare_draws = min(_below(draw, 5), 1)

    def is_kept(node):
        nonlocal spare_draws
        if may_be_refused(node, {"going": "left"}) or may_be_refused(node, {"going": "right"}):
            return False
        spare_draws -= 1
        return spare_draws < 0 or any(expected(node, names) not in (NO_VALUE, UNSPECIFIED) for names in worlds)

    return draw(_formulas_with(form).filter(is_kept))


@st.composite
def _worlds(draw, going):
    return {word: draw(each.values) for word, each in table.INPUTS.items()} | {"going": going}


@st.composite
def _seldom_none(draw, strategy):
    return draw(strategy) if _below(draw, 250) else None


@st.composite
def batches(draw, forms, has_gaps=True):
    """Draw one formula for each of the forms, and some worlds.

    With `has_gaps`, any of them can be None, though it seldom is. That lets a failing batch shrink quickly, because
    Hypothesis can drop the formulas and worlds that play no part in the failure.
    """
    wrap = _seldom_none if has_gaps else lambda strategy: strategy
    going = _pick(draw, ["left", "right"])
    worlds = tuple(draw(wrap(_worlds(going))) for _ in range(WORLDS))
    in_play = [table.during_turn(world) for world in worlds if world]
    return Batch(tuple(draw(wrap(_telling_formulas(form, in_play))) for form in forms), worlds)
