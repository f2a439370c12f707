"""The syntax of formulas. A chain such as `a + b - c` is one flat node, so its length is not a depth."""

from __future__ import annotations

from attrs import field, frozen

from ..keywords import Connective, Extreme, Operator, Quantifier, Relation
from ..source import Span
from .nodes import Node, walk


@frozen(eq=False)
class _Formula(Node):
    brackets: tuple[Span, ...] = field(default=(), kw_only=True)  # each pair of round ones, innermost first


@frozen(eq=False)
class Name(_Formula):
    text: str


@frozen(eq=False)
class Number(_Formula):
    value: int


@frozen(eq=False)
class Text(_Formula):
    """Quoted text, with a formula for each pair of braces."""

    parts: tuple[str | Expr, ...]

    @property
    def plain(self) -> str:
        return "".join(part if isinstance(part, str) else f"{{{part.span.text}}}" for part in self.parts)

    @property
    def as_path(self) -> Name:
        """What stands between the quotes, where a backslash separates folders and escapes nothing."""
        span = self.span
        return Name(span, span.source.text[span.start + 1 : span.end - 1].replace("\\", "/"))


@frozen(eq=False)
class Listing(_Formula):
    """`[a, b]`, or after `=` just `a, b`."""

    items: tuple[Expr, ...]
    square_brackets: bool


@frozen(eq=False)
class Term(Node):
    """An operator and what follows it. Its span starts where the whole chain does."""

    operator: Operator
    operand: Expr


@frozen(eq=False)
class Arithmetic(_Formula):
    first: Expr
    terms: tuple[Term, ...]


@frozen(eq=False)
class Negative(_Formula):
    operand: Expr


@frozen(eq=False)
class Logic(_Formula):
    connective: Connective
    operands: tuple[Expr, ...]


@frozen(eq=False)
class Not(_Formula):
    operand: Expr


@frozen(eq=False)
class Comparison(_Formula):
    left: Expr
    relation: Relation
    right: Expr


@frozen(eq=False)
class Case(Node):
    condition: Expr
    result: Expr


@frozen(eq=False)
class Conditional(_Formula):
    """`if a then b else if c then d else e`."""

    cases: tuple[Case, ...]
    otherwise: Expr


@frozen(eq=False)
class Range(_Formula):
    low: Expr
    high: Expr


@frozen(eq=False)
class Arrow(_Formula):
    tail: Expr
    head: Expr


@frozen(eq=False)
class Subsets(_Formula):
    """`3 of source`, or with no size `some of source`."""

    size: Expr | None
    source: Expr


@frozen(eq=False)
class Index(_Formula):
    """`list[2]`, `grid[3, 1]` or `grid["c1"]`."""

    subject: Expr
    keys: tuple[Expr, ...]


@frozen(eq=False)
class Attribute(_Formula):
    """`subject's name`, or `my name`."""

    subject: Expr
    name: Name


@frozen(eq=False)
class Call(_Formula):
    name: Name
    arguments: tuple[Expr, ...]


@frozen(eq=False)
class Quantified(_Formula):
    """`some name in source has condition`."""

    quantifier: Quantifier
    name: Name
    source: Expr
    condition: Expr


@frozen(eq=False)
class Selection(_Formula):
    """`each name in source where condition with lowest key`. With `the`, it is `only_one`."""

    only_one: bool
    name: Name
    source: Expr
    condition: Expr | None
    extreme: Extreme | None = None
    key: Expr | None = None
    so_long_as: Expr | None = None  # after `while`


@frozen(eq=False)
class Mapping(_Formula):
    """`result for name in source where condition`."""

    result: Expr
    name: Name
    source: Expr
    condition: Expr | None
    has_more_loops: bool = False  # the result is a mapping for the next `for`, and its lists are joined


Comprehension = Quantified | Selection | Mapping
Expr = (
    Name
    | Number
    | Text
    | Listing
    | Arithmetic
    | Negative
    | Logic
    | Not
    | Comparison
    | Conditional
    | Range
    | Arrow
    | Subsets
    | Index
    | Attribute
    | Call
    | Comprehension
)


def items_of(formula: Expr) -> tuple[Expr, ...]:
    """The entries of `a, b, c`; a lone formula is one entry."""
    return formula.items if isinstance(formula, Listing) else (formula,)


def names_in(*roots: Node) -> set[str]:
    return {found.text for root in roots for found in walk(root) if isinstance(found, Name)}
