"""The small changes that can be made at each node of the syntax tree, as edits of the text.

Nothing here asks whether a change makes sense. Those that do not load are dropped later.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from attrs import frozen

from gdl.builtins import paths
from gdl.keywords import ClaimKind, Relation
from gdl.model.types import PLAYER, Type
from gdl.source import Span
from gdl.syntax import tree as t

_TABLE = 4  # a list of so many constants is a table of data
_NOTHING = "let dropped_line = 0"  # since a block cannot be empty

_RELATIONS = {
    Relation.IS: ("is not",),
    Relation.IS_NOT: ("is",),
    Relation.IS_IN: ("is not in",),
    Relation.IS_NOT_IN: ("is in",),
    Relation.LESS: ("<=", ">="),
    Relation.AT_MOST: ("<", ">"),
    Relation.MORE: (">=", "<="),
    Relation.AT_LEAST: (">", "<"),
}
_OPERATORS = {"+": "-", "-": "+", "*": "+", "/": "*"}
_QUANTIFIERS = {"some": "every", "every": "some", "no": "some"}


def _both_ways(*pairs: tuple[str, str]) -> dict[str, str]:
    return {**dict(pairs), **{second: first for first, second in pairs}}


_KEYWORDS = _both_ways(
    ("and", "or"), ("lowest", "highest"), ("may", "must"), ("left", "right"), ("before", "after"), ("into", "onto")
)
_NAMES = {**_both_ways(("true", "false"), ("players", "others")), "active": "me", "me": "my left", "previous": "active"}
_FUNCTIONS = _both_ways(("min", "max"), ("first", "last"))
_WRAPPERS = ("distinct", "opposite", "turned")  # each gives something of the type of its first argument
_ATTRIBUTES = _both_ways(
    ("left", "right"), ("row", "column"), ("rows", "columns"), ("top", "bottom"), ("neighbors", "sides")
)


@frozen
class Change:
    span: Span
    text: str  # what takes its place
    summary: str


def _replace(span: Span, text: str) -> Change:
    return Change(span, text, f"`{text}` for `{span.text}`")


def _drop(span: Span, text: str = "") -> Change:
    return Change(span, text, f"without `{span.text}`")


def _whole(formula: t.Expr) -> Span:
    """Return a formula's span, including any brackets around it."""
    return formula.brackets[-1] if formula.brackets else formula.span


def _find(pattern: str, within: Span, start: int | None = None, end: int | None = None) -> list[Span]:
    """Find a keyword or a sign in the text, since the tree keeps no span for those."""
    start, end = within.start if start is None else start, within.end if end is None else end
    found = re.compile(pattern).finditer(within.source.text, start, end)
    return [Span(within.source, *each.span()) for each in found]


def _swap_keyword(word: str, within: Span, start: int | None = None, end: int | None = None) -> Iterator[Change]:
    for span in _find(rf"\b{word}\b", within, start, end)[-1:]:
        yield _replace(span, _KEYWORDS[word])


class Operators:
    """Lists the changes to a tree. `types` has the formulas' types, and `next_word` maps a word to another of its kind."""

    def __init__(self, types: Mapping[Span, Type], next_word: Mapping[str, str]) -> None:
        self._types, self._next_word = types, next_word

    def of_item(self, item: t.Decl | t.Edit) -> Iterator[Change]:
        match item:
            case t.Replace():
                yield from self.of_item(item.declaration)
                return
            case t.Players():  # the numbers of players are not played, but chosen
                if item.going and item.going.text in _KEYWORDS:
                    yield _replace(item.going.span, _KEYWORDS[item.going.text])
                return
            case t.Kind() | t.Removal() | t.ChangeSource():
                return
            case t.EntryRemoval():
                yield _drop(item.span)
                return
            case t.Die() | t.Arrows() | t.Links() if isinstance(item.formula, t.Listing | t.Arrow):
                yield from self._of_table(item.formula)
                yield from self._of_heading(item)
                return
        yield from self._of_heading(item)
        for param in item.params:
            yield from self._of_formulas(param.domain, param.start)
        yield from self._of_formula(item.formula)
        yield from self._of_block(item.body)

    def _of_heading(self, item: t.Decl | t.Edit) -> Iterator[Change]:
        if isinstance(item, t.Component):
            if item.visibility:
                yield from map(_drop, _find(r"\b(private|hidden)\s+", item.span, end=item.name.span.start))
            if item.during:
                for span in _find(r"\s+during\b", item.span, end=item.during[0].span.start)[-1:]:
                    yield _drop(Span(span.source, span.start, item.during[-1].span.end))
        match item:
            case t.Heap(refill=refill) if refill:
                for span in _find(r"\s+refilled\b", item.span, end=refill.span.start)[-1:]:
                    yield _drop(Span(span.source, span.start, _whole(refill).end))
            case t.Board(shape=t.Grid() as grid):
                yield from self._of_formulas(grid.columns, grid.rows, item.holes)
            case t.Board(shape=t.Track() as track):
                yield from self._of_formulas(track.first, track.last, item.holes)
            case t.Board(shape=t.Hexagon() as hexagon):
                yield from self._of_formulas(hexagon.side, item.holes)
            case t.Board(shape=t.Rims()):
                yield from self._of_formula(item.holes)
            case t.PieceEffect(trigger=trigger) if trigger:
                word = "after" if trigger.is_after else "before"
                yield from _swap_keyword(word, trigger.span, end=trigger.moment.span.start)
                yield from self._of_formula(trigger.place)
            case t.Piece(rows=t.Listing() as rows):
                yield from self._of_table(rows)
            case t.FirstPlayer(extreme=extreme, formula=formula) if extreme and formula:
                yield from _swap_keyword(extreme.value, item.span, end=formula.span.start)
            case t.Claim(formula=formula) if formula:
                yield Change(_whole(formula), "false", f"without the {item.keyword} `{item.name.text}`")
                if item.kind is ClaimKind.SHARED_WIN:
                    yield from map(_drop, _find(r"\bshared\s+", item.span, end=item.name.span.start))

    def _of_table(self, table: t.Expr) -> Iterator[Change]:
        """Change one entry in the middle of a table of data, which stands for all the entries."""
        nodes = sorted(t.walk(table), key=lambda node: node.span.start)
        entries = [node for node in nodes if isinstance(node, t.Number) or self._is_word(node)]
        if entries:
            entry = entries[len(entries) // 2]
            if isinstance(entry, t.Number):
                numbers = [each.value for each in entries if isinstance(each, t.Number)]
                text = str(entry.value - 1 if entry.value == max(numbers) else entry.value + 1)
            else:
                text = self._next_word[entry.span.text]
            yield Change(entry.span, text, f"`{text}` for `{entry.span.text}`, standing for any slip in this table")
        elif isinstance(table, t.Listing) and len(table.items) > 1:
            change = _without(table.items, len(table.items) // 2)
            yield Change(change.span, "", f"{change.summary}, standing for any slip in this table")

    def _is_word(self, node: t.Node) -> bool:
        return isinstance(node, t.Name) and node.text in self._next_word

    def _is_table(self, listing: t.Listing) -> bool:
        leaves = [node for node in t.walk(listing) if isinstance(node, t.Name | t.Number | t.Text)]
        is_constant = all(not isinstance(leaf, t.Name) or self._is_word(leaf) or leaf.text == "base" for leaf in leaves)
        return is_constant and (len(leaves) >= _TABLE or any(isinstance(each, t.Arrow) for each in listing.items))

    def _of_block(self, block: t.Block) -> Iterator[Change]:
        for statement in block:
            if isinstance(statement, t.Effect | t.Do | t.Offer | t.End | t.Needs) and not isinstance(statement, t.Let):
                yield _drop(statement.span, "" if len(block) > 1 else _NOTHING)
            yield from self._of_statement(statement)

    def _of_statement(self, statement: t.Stmt | t.Fallback | t.Branch) -> Iterator[Change]:
        span = statement.span
        match statement:
            case t.Label():  # no test can read a label or a prompt
                return
            case t.Offer():
                word = "may" if statement.optional else "must"
                yield from _swap_keyword(word, span, end=statement.actions[0].span.start)
                if len(statement.actions) > 1:
                    yield from (_without(statement.actions, at) for at in range(len(statement.actions)))
                for action in statement.actions:
                    yield from self._of_formulas(*(action.arguments if isinstance(action, t.Call) else ()))
                return
            case t.If():
                for branch in statement.branches:
                    yield from self._of_condition(branch.condition)
                    yield from self._of_block(branch.body)
                yield from self._of_block(statement.otherwise)
                return
            case t.Attempt():
                for part in (statement.first, *statement.fallbacks):
                    yield from self._of_statement(part)
                return
            case t.Needs():
                yield from self._of_condition(statement.condition)
                return
            case t.As(at_once=True):
                yield from map(_drop, _find(r"\s+at\s+once\b", span, statement.players.span.end)[:1])
            case t.Draw(under=True) | t.Move(under=True) | t.Add(under=True):
                for found in _find(r"\bunder\b", span, end=statement.destination.span.start)[-1:]:
                    yield _replace(found, "to")
            case t.Shuffle(on_top=True, into=stack) if stack:
                yield from _swap_keyword("onto", span, statement.subject.span.end, stack.span.start)
            case t.Do(later=True):
                yield from map(_drop, _find(r"\s+later\b", span)[-1:])
            case t.Say(audience=audience) | t.Show(audience=audience) if audience:
                yield _replace(_whole(audience), "players")
            case t.For(condition=condition) if condition:
                yield _drop(_whole(condition), "true")
        for child in t.children(statement):
            if isinstance(child, t.Expr):
                yield from self._of_formula(child)
        if isinstance(statement, t.For | t.As | t.Repeat | t.Fallback):
            yield from self._of_block(statement.body)

    def _of_condition(self, condition: t.Expr) -> Iterator[Change]:
        if isinstance(condition, t.Name | t.Call | t.Attribute):  # which has no sign to turn round
            yield _replace(condition.span, f"not {condition.span.text}")
        yield from self._of_formula(condition)

    def _of_formulas(self, *formulas: t.Expr | None) -> Iterator[Change]:
        for formula in formulas:
            yield from self._of_formula(formula)

    def _of_formula(self, formula: t.Node | None) -> Iterator[Change]:
        if formula is None:
            return
        span = formula.span
        match formula:
            case t.Number():
                yield from (
                    _replace(span, str(value)) for value in (formula.value + 1, formula.value - 1) if value >= 0
                )
            case t.Name() if span.text == formula.text:
                if other := self._next_word.get(formula.text) or _NAMES.get(formula.text):
                    yield _replace(span, other)
            case t.Text():  # a bare name in braces is wording
                yield from self._of_formulas(*(part for part in formula.parts if not isinstance(part, str | t.Name)))
                return
            case t.Listing() if self._is_table(formula):
                yield from self._of_table(formula)
                return
            case t.Listing() if len(formula.items) > 1:
                yield from (_without(formula.items, at) for at in range(len(formula.items)))
            case t.Attribute():
                yield from self._of_attribute(formula)
                return
            case t.Call():
                if other := _FUNCTIONS.get(formula.name.text):
                    yield _replace(formula.name.span, other)
                if formula.name.text in _WRAPPERS and not isinstance(formula.arguments[0], t.Mapping):
                    yield _replace(span, f"({formula.arguments[0].span.text})")
                if formula.name.text in paths.SEARCHES and (rule := formula.arguments[-1].span).text in _ATTRIBUTES:
                    yield _replace(rule, _ATTRIBUTES[rule.text])
                yield from self._of_formulas(*formula.arguments)
                return
            case t.Conditional():
                for case in formula.cases:
                    yield from self._of_condition(case.condition)
                yield from self._of_formulas(*(case.result for case in formula.cases), formula.otherwise)
                return
            case _:
                yield from _of_signs(formula)
        for child in t.children(formula):
            yield from self._of_formula(child)

    def _of_attribute(self, formula: t.Attribute) -> Iterator[Change]:
        subject = formula.subject
        if other := _ATTRIBUTES.get(formula.name.text):
            yield _replace(formula.name.span, other)
        if subject.span.text == "my":
            yield _replace(subject.span, "my left's")
        elif isinstance(subject, t.Name) and self._types.get(subject.span) is PLAYER:
            yield _replace(Span(subject.span.source, _whole(subject).start, formula.name.span.start), "my ")
        else:
            yield from self._of_formula(subject)


def _of_signs(formula: t.Node) -> Iterator[Change]:
    """Yield changes to the keywords and signs of a formula, and not to its operands."""
    span = formula.span
    match formula:
        case t.Comparison():
            pattern = r"\bis\b(\s+not\b)?(\s+in\b)?|[<>]=?"
            for found in _find(pattern, span, formula.left.span.end, formula.right.span.start)[-1:]:
                yield from (_replace(found, other) for other in _RELATIONS[formula.relation])
        case t.Arithmetic():
            operands = [formula.first, *(term.operand for term in formula.terms)]
            for before, term in zip(operands, formula.terms, strict=False):
                for found in _find(r"[-+*/]", span, before.span.end, term.operand.span.start)[:1]:
                    yield _replace(found, _OPERATORS[term.operator.value])
        case t.Negative() | t.Not():
            for found in _find(r"-|\bnot\b", span, end=formula.operand.span.start)[:1]:
                yield _drop(found)
        case t.Logic():
            for before, after in zip(formula.operands, formula.operands[1:], strict=False):
                yield from _swap_keyword(formula.connective.value, span, before.span.end, after.span.start)
            yield from (_without(formula.operands, at) for at in range(len(formula.operands)))
        case t.Quantified():
            word = formula.quantifier.value
            for found in _find(rf"\b{word}\b", span, end=formula.name.span.start)[-1:]:
                yield _replace(found, _QUANTIFIERS[word])
        case t.Selection() | t.Mapping():
            if formula.condition:
                yield _drop(_whole(formula.condition), "true")
            if isinstance(formula, t.Selection) and formula.extreme and formula.key:
                yield from _swap_keyword(formula.extreme.value, span, formula.source.span.end, formula.key.span.start)


def _without(items: tuple[t.Expr, ...], at: int) -> Change:
    """Drops one of several, with the comma or the word that joins it to the others."""
    own = _whole(items[at])
    if at:
        span = Span(own.source, _whole(items[at - 1]).end, own.end)
    else:
        span = Span(own.source, own.start, _whole(items[1]).start)
    return Change(span, "", f"without `{own.text}`")
