"""The syntax tree: what a rule file says, before any name is looked up."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import field, fields, frozen

from ..source import Source, Span


@frozen(eq=False)
class Node:
    span: Span


# Formulas


@frozen(eq=False)
class Expr(Node):
    pass


@frozen(eq=False)
class Name(Expr):
    text: str


@frozen(eq=False)
class Number(Expr):
    value: int


@frozen(eq=False)
class Text(Expr):
    """Quoted text, with a formula for each pair of braces."""

    parts: tuple[str | Expr, ...]

    @property
    def plain(self) -> str:
        return "".join(part if isinstance(part, str) else f"{{{part.span.text}}}" for part in self.parts)


@frozen(eq=False)
class Listing(Expr):
    items: tuple[Expr, ...]
    bracketed: bool


@frozen(eq=False)
class Operation(Expr):
    """An operator, named as it is written: `+`, `is not in`, `to`, `->`, `if`, `some of`, `of`, `[]`."""

    operator: str
    operands: tuple[Expr, ...]


@frozen(eq=False)
class Field(Expr):
    """`owner's name`, or `my name`."""

    owner: Expr
    name: Name


@frozen(eq=False)
class Call(Expr):
    name: Name
    arguments: tuple[Expr, ...]


@frozen(eq=False)
class Comprehension(Expr):
    """A form that names each item of a list: `some`, `every`, `no`, `each`, `the`, or `... for`."""

    form: str
    name: Name
    source: Expr
    condition: Expr | None
    result: Expr | None = None  # what `for` gives, or what `extreme` compares
    extreme: str | None = None


# Statements


@frozen(eq=False)
class Stmt(Node):
    pass


Block = tuple[Stmt, ...]


@frozen(eq=False)
class Command(Stmt):
    """A one-line statement. `operands` are in the grammar's order, with None for a part left out."""

    verb: str
    operands: tuple[Expr | None, ...]
    under: bool = False


@frozen(eq=False)
class Offer(Stmt):
    optional: bool
    actions: tuple[Expr, ...]
    prompt: Expr | None


@frozen(eq=False)
class Attempt(Stmt):
    """A statement and its `otherwise`."""

    first: Stmt
    otherwise: Block


@frozen(eq=False)
class If(Stmt):
    condition: Expr
    then: Block
    otherwise: Block = ()


@frozen(eq=False)
class For(Stmt):
    name: Name
    source: Expr
    body: Block


@frozen(eq=False)
class As(Stmt):
    players: Expr
    at_once: bool
    body: Block


@frozen(eq=False)
class Repeat(Stmt):
    times: Expr | None
    until: Expr | None
    body: Block


@frozen(eq=False)
class Sequel(Stmt):
    """An `else` or `otherwise` line, until it is joined to the statement above."""

    word: str
    body: Block


# Declarations


@frozen(eq=False)
class Param(Node):
    name: Name
    domain: Expr | None


@frozen(eq=False)
class Decl(Node):
    """Something with a name. `keyword` is the word that declares it."""

    keyword: str
    name: Name
    params: tuple[Param, ...] = field(default=(), kw_only=True)
    formula: Expr | None = field(default=None, kw_only=True)  # what `change NAME = ...` stands in for
    body: Block = field(default=(), kw_only=True)  # what `change NAME: ...` stands in for
    each: Each | None = field(default=None, kw_only=True)
    comment: str = field(default="", kw_only=True)
    heading: str = field(default="", kw_only=True)

    @property
    def key(self) -> str:
        """Its name in the one namespace. What squares have goes under their board's name."""
        return f"{self.each.board.text}'s {self.name.text}" if self.each and self.each.board else self.name.text


@frozen(eq=False)
class Each(Node):
    """`each player:`, or `each square in board:`."""

    square: Name | None = None
    board: Name | None = None


@frozen(eq=False)
class Players(Decl):
    going: Name | None


@frozen(eq=False)
class Piece(Decl):
    rows: Expr | None
    called: Expr | None
    shape: Name | None


@frozen(eq=False)
class Setting(Decl):
    domain: Expr


@frozen(eq=False)
class Shape(Node):
    """`grid a by b`, `hex a by b`, or `track a to b in rows of width`."""

    form: str
    a: Expr
    b: Expr
    width: Expr | None = None


@frozen(eq=False)
class Thing(Decl):
    """A part of the state: a die, value, token, pile, stack, deck or board."""

    sight: str | None
    domain: Expr | None = None  # what follows `in`, `on` or `of`
    during: tuple[Name, ...] = ()
    refill: Expr | None = None
    shape: Shape | None = None
    holes: Comprehension | None = None


@frozen(eq=False)
class Arrows(Decl):
    board: Name


@frozen(eq=False)
class First(Decl):
    """Who starts: `=`, `random`, `asking`, `lowest` or `highest`."""

    method: str


@frozen(eq=False)
class Claim(Decl):
    """A win, an ending or a property: a condition, and the moment at which it is looked at."""

    moment: Name | None
    text: Text | None = None


@frozen(eq=False)
class Example(Decl):
    text: Text | None
    bindings: tuple[tuple[Name, Expr], ...]


@frozen(eq=False)
class Edit(Node):
    """What a variant does to a name: `replace`, `change`, `change from`, `before`, `after`, `remove`, `remove from`."""

    verb: str
    target: Name
    params: tuple[Param, ...] = ()
    formula: Expr | None = None
    body: Block = ()
    declaration: Decl | None = None
    comment: str = ""


@frozen(eq=False)
class Heading(Node):
    """A `game`, `variant`, `use`, `about` or `format` line."""

    keyword: str
    text: str
    reference: Name | None = None


@frozen(eq=False)
class File:
    source: Source
    items: tuple[Heading | Decl | Edit, ...]


def children(parent: Node) -> Iterator[Node]:
    for attribute in fields(type(parent)):
        value = getattr(parent, attribute.name)
        for child in value if isinstance(value, tuple) else (value,):
            if isinstance(child, Node):
                yield child


def walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (current := pending.pop())
        pending += children(current)


def mentions(root: Node, name: str) -> bool:
    return any(isinstance(found, Name) and found.text == name for found in walk(root))


def items_of(formula: Expr) -> tuple[Expr, ...]:
    """The entries of `a, b, c`; a lone formula is one entry."""
    return formula.items if isinstance(formula, Listing) else (formula,)
