"""Typed formulas."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, assert_never

from attrs import frozen

from ..keywords import Connective, Extreme, Operator
from ..source import Located, Span
from .builtin import Builtin, Constant
from .components import Component
from .types import PLAYER, Type

if TYPE_CHECKING:
    from .statements import Routine


@frozen(eq=False)
class Var:
    """A name given by `let`, a loop, a parameter or the like. `span` is where, if the rule file names it."""

    name: str
    type: Type
    span: Span | None = None


ME = Var("me", PLAYER)


@frozen(eq=False)
class _Expr(Located):
    """The base class of formulas."""

    type: Type


@frozen(eq=False)
class Const(_Expr):
    value: Constant


@frozen(eq=False)
class Local(_Expr):
    var: Var


@frozen(eq=False)
class Ref(_Expr):
    """A component. `owner` is the player or square whose copy is meant."""

    component: Component
    owner: Expr | None = None


@frozen(eq=False)
class Call(_Expr):
    builtin: Builtin
    args: tuple[Expr, ...]


@frozen(eq=False)
class Term(Located):
    """An operator and what follows it. Its span starts where the whole chain does."""

    operator: Operator
    operand: Expr


@frozen(eq=False)
class Arithmetic(_Expr):
    """Numbers, worked out from left to right."""

    first: Expr
    terms: tuple[Term, ...]


@frozen(eq=False)
class Logic(_Expr):
    """An `and` or `or`. An operand is looked at only if those before it have not settled the answer."""

    connective: Connective
    operands: tuple[Expr, ...]


@frozen(eq=False)
class Case:
    condition: Expr
    result: Expr


@frozen(eq=False)
class Conditional(_Expr):
    cases: tuple[Case, ...]
    otherwise: Expr


@frozen(eq=False)
class MakePiece(_Expr):
    """The piece with these traits, which lies nowhere in particular."""

    traits: tuple[Expr, ...]


@frozen(eq=False)
class TraitOf(_Expr):
    piece: Expr
    index: int


@frozen(eq=False)
class Earlier(_Expr):
    """`earlier(...)` in a property: the formula's value when the property's routine began."""

    formula: Expr


@frozen(eq=False)
class Afterwards(_Expr):
    """`afterwards(...)` in a need: the formula's value once the action has run, as far as any choice or
    chance in it.
    """

    formula: Expr
    routine: Routine
    args: tuple[Local, ...]


@frozen(eq=False)
class _Over(_Expr):
    """A formula over a list, whose `body` is worked out with `var` as each item of `source`."""

    var: Var
    source: Expr
    body: Expr


class Filter(_Over):
    pass


class While(_Over):
    """The items before the first for which the body is false."""


class Map(_Over):
    pass


class FlatMap(_Over):
    """The lists that the body gives for each item, joined into one."""


class Some(_Over):
    pass


@frozen(eq=False)
class Best(_Over):
    """All the items whose body is the lowest, or the highest."""

    extreme: Extreme


@frozen(eq=False)
class Rule:
    """A formula with parameters, typed for one set of argument types."""

    params: tuple[Var, ...]
    body: Expr
    name: str = ""  # the key of its declaration, if it is the whole of one
    action: str = ""  # if it is what `can(action)` stands for


@frozen(eq=False)
class Apply(_Expr):
    rule: Rule
    args: tuple[Expr, ...]


@frozen(eq=False)
class Text(_Expr):
    parts: tuple[str | Expr, ...]


Over = Filter | While | Map | FlatMap | Some | Best
Expr = (
    Const
    | Local
    | Ref
    | Call
    | Arithmetic
    | Logic
    | Conditional
    | MakePiece
    | TraitOf
    | Earlier
    | Afterwards
    | Over
    | Apply
    | Text
)


def call(span: Span, builtin: Builtin, *args: Expr) -> Call:
    return Call(span, builtin.result([arg.type for arg in args]), builtin, args)


def local(span: Span, var: Var) -> Local:
    return Local(span, var.type, var)


def subformulas(formula: Expr) -> tuple[Expr, ...]:
    """Returns the formulas directly inside this one, and the body of a rule that it applies."""
    match formula:
        case Const() | Local():
            return ()
        case Ref():
            return (formula.owner,) if formula.owner else ()
        case Call():
            return formula.args
        case Arithmetic():
            return formula.first, *(term.operand for term in formula.terms)
        case Logic():
            return formula.operands
        case Conditional():
            return *(part for case in formula.cases for part in (case.condition, case.result)), formula.otherwise
        case MakePiece():
            return formula.traits
        case TraitOf():
            return (formula.piece,)
        case Earlier():
            return (formula.formula,)
        case Afterwards():
            return formula.formula, *formula.args
        case Filter() | While() | Map() | FlatMap() | Some() | Best():
            return formula.source, formula.body
        case Apply():
            return *formula.args, formula.rule.body
        case Text():
            return tuple(part for part in formula.parts if not isinstance(part, str))
        case _:
            assert_never(formula)


def within(formula: Expr) -> Iterator[Expr]:
    """Yields the formula and all the formulas in it, including those of the rules that it applies, each once."""
    pending, seen = [formula], {formula}
    while pending:
        current = pending.pop()
        yield current
        for part in subformulas(current):
            if part not in seen:
                seen.add(part)
                pending.append(part)


def uses(formula: Expr, var: Var) -> bool:
    return any(isinstance(part, Local) and part.var is var for part in within(formula))
