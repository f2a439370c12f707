"""Finds what each name in some rule files refers to, from their trees alone.

The checker resolves only what it types. That leaves out a rule that nothing uses, a declaration that a variant replaces,
an example for another table and the rest of a line with an error. An editor needs those too.
"""

from __future__ import annotations

import enum
from collections import defaultdict
from collections.abc import Iterable, Mapping

from attrs import Factory, define, frozen

from . import builtins, keywords
from .checker.context import BUILT_IN_NAMES, Annotations
from .loading.ruleset import RuleSet
from .source import Span
from .syntax import tree as t


class SymbolRole(enum.Enum):
    DECLARED = enum.auto()
    WORD = enum.auto()  # of a kind
    TRAIT = enum.auto()  # a part of a piece
    LOCAL = enum.auto()


@frozen(eq=False)
class Symbol:
    """Something with a name. A declaration and those that replace it are one symbol."""

    role: SymbolRole
    key: str  # as `RuleSet.entries` has it, if it is declared
    span: Span  # where it is first given
    declaration: t.Decl | None = None  # its own, or that of its kind or piece


Locals = Mapping[str, Symbol]
_BUILT_IN_ATTRIBUTES = {*builtins.ATTRIBUTES, "square", "pieces", "left", "right", "others", "seat", "partners"}


@define
class References:
    symbols: dict[Span, Symbol] = Factory(dict)  # by each place that gives or uses one
    unsure: dict[Span, list[Symbol]] = Factory(dict)  # names after `'s` that only a type could settle
    built_in: set[Span] = Factory(set)  # names after `'s` that a type has shown to be built in
    locals: dict[Span, Locals] = Factory(dict)  # those in scope at each name in a formula
    declared: dict[str, Symbol] = Factory(dict)  # all but the locals. A trait is under "Card's rank".


def resolve(rules: RuleSet, annotations: Annotations) -> References:
    resolver = _Resolver(rules, annotations)
    files = [rules.files[source] for source in dict.fromkeys([*rules.ancestors, *rules.files])]  # bases first
    items = [item for file in files for item in file.items]
    for item in items:
        resolver.declare(item)
    resolver.declare_touching_boards()
    for item in items:
        resolver.item(item)
    resolver.take_the_checkers()
    return resolver.found


class _Resolver:
    def __init__(self, rules: RuleSet, annotations: Annotations) -> None:
        self.rules, self.annotations, self.found = rules, annotations, References()
        self.declared = self.found.declared
        self.attributes: dict[str, list[Symbol]] = defaultdict(list)  # what can follow `'s`, by name

    # What the files declare

    def declare(self, item: t.Item) -> None:
        declaration = item.declaration if isinstance(item, t.Replace) else item
        if isinstance(declaration, t.Decl) and not isinstance(declaration, t.Look):
            replaced = self.target(declaration.name.text) if item is not declaration and not declaration.each else None
            self.give(SymbolRole.DECLARED, replaced.key if replaced else declaration.key, declaration.name, declaration)
        if isinstance(declaration, t.Piece):
            family = (declaration.family or declaration.name).text
            for param in declaration.params:
                self.give(SymbolRole.TRAIT, f"{family}'s {param.name.text}", param.name, declaration)
        kind: t.Item | None = declaration
        if isinstance(item, t.Change):
            kind = target.declaration if (target := self.target(item.target.text)) else None
        if isinstance(kind, t.Kind) and isinstance(declaration, t.Layer) and declaration.formula:
            for word in t.items_of(declaration.formula):
                if isinstance(word, t.Name) and word.text != "base":
                    self.give(SymbolRole.WORD, word.text, word, kind)

    def declare_touching_boards(self) -> None:
        """Lets a board of corners or edges, and the board that it lies on, follow `'s`, as in `hill's sites`."""
        boards = (each.declaration for each in self.declared.values() if isinstance(each.declaration, t.Board))
        pairs = ((board.key, board.shape.board.text) for board in boards if isinstance(board.shape, t.Rims))
        for name in {name for pair in pairs for name in pair} & self.declared.keys():
            if self.declared[name] not in self.attributes[name]:
                self.attributes[name].append(self.declared[name])

    def give(self, role: SymbolRole, key: str, name: t.Name, declaration: t.Decl) -> None:
        if key not in self.declared:
            self.declared[key] = symbol = Symbol(role, key, name.span, declaration)
            is_about_a_player = role is SymbolRole.DECLARED and isinstance(
                declaration, t.Rule | t.Claim | t.Score | t.Team
            )
            if role is SymbolRole.TRAIT or declaration.each or is_about_a_player:
                self.attributes[keywords.as_written(name.text)].append(symbol)
        self.found.symbols[name.span] = self.declared[key]

    def target(self, name: str, flow: bool = False) -> Symbol | None:
        """Looks up a name as `RuleSet.key_of` does, but also finds removed names, and works if the files failed to
        load.
        """
        own = self.declared.get(name)
        if own and (not flow or isinstance(own.declaration, t.Routine)):
            return own
        if f"the {name}" in keywords.PHASES:
            return self.declared.get(f"the {name}")
        on_squares = [
            each for each in self.attributes.get(name, ()) if each.role is SymbolRole.DECLARED and each.key != name
        ]
        return self.declared.get(f"the {name}") or own or (on_squares[0] if len(on_squares) == 1 else None)

    # Uses

    def note(self, span: Span, symbol: Symbol | None) -> None:
        if symbol:
            self.found.symbols.setdefault(span, symbol)

    def targets(self, names: Iterable[t.Node | None], flow: bool = False) -> None:
        """Records names that can only refer to a declaration. `house's size` is one name in the tree, and two here."""
        for name in (each for each in names if isinstance(each, t.Name)):
            span, (board, possessive, own) = name.span, name.text.partition("'s ")
            if possessive:
                self.note(Span(span.source, span.start, span.start + len(board)), self.declared.get(board))
                span = Span(span.source, span.end - len(own), span.end)
            self.note(span, self.target(name.text, flow))

    def bind(self, name: t.Name, scope: Locals) -> Locals:
        symbol = self.found.symbols.setdefault(name.span, Symbol(SymbolRole.LOCAL, name.text, name.span))
        return {**scope, name.text: symbol}

    def name(self, name: t.Name, scope: Locals) -> None:
        self.found.locals[name.span] = scope
        symbol, declared = scope.get(name.text), self.declared.get(name.text)
        if declared and not symbol:
            if not self.rules.can_mean(name, t.Name(declared.span, name.text), name.text in BUILT_IN_NAMES):
                return
            symbol = declared
        self.note(name.span, symbol)

    def attribute(self, node: t.Attribute) -> None:
        span, candidates = node.name.span, self.attributes.get(node.name.text, [])
        if span in self.annotations.definitions or not candidates:
            return
        if node.span in self.annotations.types:
            self.found.built_in.add(span)
            return
        if isinstance(node.subject, t.Name) and node.subject.text == "me":
            candidates = [each for each in candidates if "'s " not in each.key]
        if len(candidates) == 1 and node.name.text not in _BUILT_IN_ATTRIBUTES:
            self.note(span, candidates[0])
        elif candidates:
            self.found.unsure[span] = candidates

    def take_the_checkers(self) -> None:
        """Adds the uses that the checker resolved, except locals.

        The checker takes a variant's name for an action's part to be the base's.
        """
        for use, definition in self.annotations.definitions.items():
            symbol = self.found.symbols.get(definition)
            if symbol and use.text.isidentifier():
                self.note(use, symbol)

    # The walk

    def item(self, item: t.Item) -> None:
        match item:
            case t.Title() | t.Use():
                pass  # they name files
            case t.Each():
                self.targets([item.board])
            case t.Format():
                own = {each.span.text: each for each in self.declared.values() if each.span.source is item.span.source}
                for name in item.added:
                    self.note(name.span, self.target(name.text) if name.text not in own else own[name.text])
            case t.Replace():
                self.declaration(item.declaration)
            case t.BadLine():
                self.statement(item, {})
            case _ if isinstance(item, t.Decl):
                self.declaration(item)
            case _ if isinstance(item, t.Edit):
                self.targets([item.target], flow=bool(item.body))
                scope = self.params(item.params, {})
                self.formula(item.formula, scope)
                self.block(item.body, scope)
            case _:
                self.targets(t.children(item))
                for text in (each for each in t.children(item) if isinstance(each, t.Text)):
                    self.formula(text, {})

    def declaration(self, declaration: t.Decl) -> None:
        each, scope = declaration.each, dict[str, Symbol]()
        done: list[t.Node | None] = [declaration.name, each, *declaration.params, *declaration.body]
        outer = self.bind(each.square, scope) if each and each.square else scope
        if isinstance(declaration, t.Piece):
            return self.piece(declaration)
        inner = self.params(declaration.params, outer)
        below = self.block(declaration.body, inner)
        if isinstance(declaration, t.Look):
            return self.look(declaration, inner)
        if isinstance(declaration, t.Players):
            done.append(declaration.going)
        if isinstance(declaration, t.PieceEffect) and (trigger := declaration.trigger):
            done.append(trigger)
            self.targets([trigger.moment], flow=True)
            self.formula(trigger.place, self.params(declaration.params[1:], outer))
        moments = declaration.during if isinstance(declaration, t.Component) else ()
        if isinstance(declaration, t.Claim) and declaration.moment:
            moments = (declaration.moment,)
        self.targets(moments, flow=True)
        for child in t.children(declaration):
            if child not in done and child not in moments:
                self.formula(child, below)  # `first player with lowest` can use the names that its block gives
        return None

    def piece(self, piece: t.Piece) -> None:
        traits = {param.name.text: self.found.symbols[param.name.span] for param in piece.params}
        unhidden = {name: symbol for name, symbol in traits.items() if name not in self.declared}
        for param in piece.params:
            self.formula(param.domain, unhidden)
            self.formula(param.blank, {})
            self.formula(param.start, {})
        self.formula(piece.family, {})
        self.formula(piece.rows, {})
        self.formula(piece.called, traits)

    def look(self, look: t.Look, scope: Locals) -> None:
        """Records the names in a look.

        Each entry starts with a word of the language, even if the game has the same name.
        """
        self.targets([look.name])
        for entry in t.items_of(look.formula) if look.formula else ():
            for argument in entry.arguments if isinstance(entry, t.Call) else ():
                self.formula(argument, scope)

    def params(self, params: Iterable[t.Param], scope: Locals) -> Locals:
        for param in params:
            self.formula(param.domain, scope)
            if param.name.text:  # an effect need not name its piece
                scope = self.bind(param.name, scope)
        return scope

    def block(self, lines: t.Block, scope: Locals) -> Locals:
        for line in lines:
            scope = self.statement(line, scope)
        return scope

    def statement(self, line: t.Node, scope: Locals) -> Locals:
        """Records the names in a statement, and returns the scope below it."""
        match line:
            case t.Let():
                self.formula(line.value, scope)
                return self.bind(line.name, scope)
            case t.Pick():
                self.formula(line.source, scope)
                self.formula(line.question, scope)
                for name in line.names:
                    scope = self.bind(name, scope)
            case t.Draw(name=t.Name() as name) if self.is_new(name, scope):
                for part in (line.count, line.source, line.destination):
                    self.formula(part, scope)
                return self.bind(name, scope)
            case t.For():
                self.formula(line.source, scope)
                inner = self.bind(line.name, scope)
                self.formula(line.condition, inner)
                self.block(line.body, inner)
            case t.End():
                self.targets([line.name], flow=True)
                self.formula(line.text, scope)
            case t.If():
                for branch in line.branches:
                    self.statement(branch, scope)
                self.block(line.otherwise, scope)
            case t.Branch() | t.As() | t.Repeat() | t.Fallback():
                for part in (each for each in t.children(line) if isinstance(each, t.Expr)):
                    self.formula(part, scope)
                self.block(line.body, scope)
            case t.Attempt():
                for step in (line.first, *line.fallbacks):
                    self.statement(step, scope)
            case t.BadLine():
                for name in line.names:
                    self.name(name, scope)
                self.block(line.body, scope)
            case _:
                self.formula(line, scope)
        return scope

    def is_new(self, name: t.Name, scope: Locals) -> bool:
        symbol = self.declared.get(name.text)
        return name.text not in scope and not (symbol and symbol.role is SymbolRole.DECLARED)

    def formula(self, node: t.Node | None, scope: Locals) -> None:
        if isinstance(node, t.Name):
            self.name(node, scope)
        elif isinstance(node, t.Attribute):
            self.formula(node.subject, scope)
            self.attribute(node)
        elif isinstance(node, t.Comprehension):
            self.formula(node.source, scope)
            inner = self.bind(node.name, scope)
            for child in t.children(node):
                if child is not node.source and child is not node.name:
                    self.formula(child, inner)
        elif node:
            for child in t.children(node):
                self.formula(child, scope)
