"""What must be known of a whole game in order to word any part of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

import attrs

from gdl import model as m
from gdl.interpreter.runtime.events import Wording
from gdl.source import Span
from gdl.syntax import tree as t

from ..display.wording import ordinal

_NODES = (
    m.Expr
    | m.Stmt
    | m.First
    | m.Target
    | m.Destination
    | m.Branch
    | m.Layer
    | m.Routine
    | m.Action
    | m.Need
    | m.Rule
    | m.Case
    | m.Term
)


def walk(root: object, enters: Callable[[object], bool] = lambda _: True) -> Iterator[object]:
    """Yields the formulas, statements, routines and actions under `root`, in reading order and each once."""
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if isinstance(node, tuple):
            pending += reversed(node)
        elif isinstance(node, _NODES) and node not in seen:
            seen.add(node)
            yield node
            if not isinstance(node, m.Const) and (node is root or enters(node)):
                pending += reversed(attrs.astuple(node, recurse=False))


class Survey:
    def __init__(self, model: m.Model, dealt: bool = False) -> None:
        self.model, self.rules = model, model.rules
        self.wording = Wording(model, [_seat(seat) for seat in range(model.players)])
        self._described = {self.rules.key_of(line.target.text) for line in self.rules.items(t.Description)}
        routines = model.setup, model.play, model.turn, model.series, model.first
        nodes = list(walk(routines))
        everywhere = [*model.claims, *(claim for node in nodes if isinstance(node, m.Routine) for claim in node.claims)]
        self.outcomes = list({claim.name: claim for claim in everywhere if not claim.kind.is_property}.values())
        self.uses = Counter(
            name for name, _ in {(node.routine.name, node.span) for node in nodes if isinstance(node, m.Do)}
        )
        self.ended = {node.name for node in nodes if isinstance(node, m.End)}
        formulas = model.next_player, model.partners, model.score, *model.refills.values()
        conditions = tuple(claim.condition for claim in self.outcomes)
        self.read = _read((*routines, *formulas, *conditions))
        self.terms = {node.name for node in walk((*routines, *formulas, *conditions)) if isinstance(node, m.Rule)}
        self.printed = _printed(model) if dealt else []

    def words(self, key: str) -> str:
        """Returns what an `about` line says of a name, or ""."""
        description = self.model.descriptions.get(key)
        return self.wording.constant(description.text) if description else ""

    def is_described(self, key: str) -> bool:
        """Returns whether some file has an `about` line for a name, even an outdated one, which other words may rely
        on.
        """
        return key in self._described

    def is_changed(self, key: str) -> bool:
        """Returns whether a variant has changed a declaration in a way that may leave its own texts untrue."""
        entry = self.rules.entries[key]
        return bool(entry.replacement or entry.wrappers) or (self.is_described(key) and not self.words(key))

    def words_fit(self, line: m.Do, is_by_others: bool) -> bool:
        """Returns whether the author's words for a step suit this `do`.

        They say who does the step, so they may be wrong where a variant has other players do it.
        """
        description = self.model.descriptions.get(line.routine.name)
        if not description or line.span.source in self.rules.known_to(description.span.source):
            return True
        nodes = (node for file in self.rules.files.values() for item in file.items for node in t.walk(item))
        blocks = (node.body for node in nodes if isinstance(node, t.As))
        return not is_by_others and all(line.routine.name not in t.names_in(*block) for block in blocks)

    def is_covered(self, key: str, addition: Span | None) -> bool:
        """Returns whether the author's words cover a declaration, or if `addition` is given that addition to it."""
        description = self.model.descriptions.get(key)
        if not description or not addition:
            return bool(description)
        return addition.source in self.rules.known_to(description.span.source)

    def comment(self, key: str) -> str:
        """Returns the comment above a name's declaration, or above the last change to it."""
        if not (entry := self.rules.entries.get(key)):
            return ""
        changes = [edit for edit in entry.history if not isinstance(edit, t.Before | t.After)]
        return changes[-1].comment if changes else entry.declaration.comment

    def is_bookkeeping(self, component: m.Component) -> bool:
        """Returns whether a component is a value that only tests and figures look at."""
        return isinstance(component, m.Variable) and component not in self.read


def _seat(seat: int) -> str:
    words = "first", "second", "third", "fourth"
    return f"the {words[seat] if seat < len(words) else ordinal(seat + 1)} player"


def written(root: object) -> set[m.Component]:
    """Returns the components that the statements under `root` set."""
    return {node.component for node in walk(root) if isinstance(node, m.Target)}


def _printed(model: m.Model) -> list[m.Component]:
    """Returns the values that the set-up gives the squares once and for all, which a kit prints on them."""
    settled = written(model.setup) - written((model.play, model.turn))
    return [each for each in model.components if each in settled and each.on_board and each.is_open]


def _read(roots: tuple[object, ...]) -> set[m.Component]:
    """Returns the components that matter to something other than their own next value."""
    nodes = list(walk(roots, lambda node: not isinstance(node, m.Set)))
    found = {node.component for node in nodes if isinstance(node, m.Ref)}
    for change in (node for node in nodes if isinstance(node, m.Set)):
        sources = walk((change.value, change.target.ref.owner, change.target.owners))
        found |= {node.component for node in sources if isinstance(node, m.Ref)} - {change.target.component}
    return found
