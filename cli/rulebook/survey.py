"""What must be known of a whole game in order to word any part of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import attrs

from gdl import model as m
from gdl.interpreter.runtime.events import Wording
from gdl.syntax import tree as t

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


Topic = m.Rule | m.Routine | m.Action  # something with a name, which the rulebook explains once


def is_personal(rule: m.Rule) -> bool:
    """Returns whether a rule is about `me`, and not only about some player that it names."""

    def keeps_me(node: object) -> bool:
        return not (isinstance(node, m.Rule) and m.ME in node.params)

    return any(isinstance(node, m.Local) and node.var is m.ME for node in walk(rule.body, keeps_me))


class Survey:
    """`is_exact` is for the reading that folds nothing and uses no author's words in place of the rules.

    `dealt` is for a printed kit, whose boards already bear what the set-up gives their squares.
    """

    def __init__(self, model: m.Model, is_exact: bool = False, dealt: bool = False) -> None:
        self.model, self.rules, self.is_exact = model, model.rules, is_exact
        self.wording = Wording(model, [f"the player in seat {seat + 1}" for seat in range(model.players)])
        self._described = {self.rules.key_of(line.target.text) for line in self.rules.items(t.Description)}
        phases = model.setup, model.play, model.turn, model.series, model.first
        self.routines = [node for node in walk(phases) if isinstance(node, m.Routine)]
        self.claims = {each.name: each for each in (*model.claims, *(c for r in self.routines for c in r.claims))}
        self.outcomes = [self.claims[key] for key in self.rules.entries if key in self.claims]
        self.outcomes = [claim for claim in self.outcomes if not claim.kind.is_property]
        formulas = model.next_player, model.partners, model.score, *model.refills.values()
        square_rules = tuple(rule for rules in model.square_rules.values() for rule in rules.values())
        in_play = (*phases, *formulas, *square_rules, *(claim.condition for claim in self.outcomes))
        nodes = list(walk(in_play))
        self.topics: dict[str, Topic] = {}  # an action comes before its routine, which has the same name
        for node in nodes:
            if isinstance(node, Topic) and node.name in self.rules.entries:
                self.topics.setdefault(node.name, node)
        self.builtins = {node.builtin for node in nodes if isinstance(node, m.Call)}
        figures = (formula for each in model.figures.values() for formula in (each.formula, each.condition))
        self._tallies = _read((*figures, *(claim.condition for claim in self.claims.values()))) - _read(in_play)
        self.printed = _printed(model) if dealt else []

    def about(self, key: str) -> str:
        """Returns what an `about` line says of a name, or ""."""
        description = self.model.descriptions.get(key)
        return self.wording.constant(description.text) if description else ""

    def words(self, key: str) -> str:
        """Returns the author's words that take the place of the generated ones, or ""."""
        return "" if self.is_exact else self.about(key)

    def is_described(self, key: str) -> bool:
        """Returns whether some file has an `about` line for a name. Other words may rely on even an outdated one."""
        return key in self._described

    def comment(self, key: str) -> str:
        """Returns the comment above a name's declaration, or above the last edit of it."""
        if not (entry := self.rules.entries.get(key)):
            return ""
        return entry.history[-1].comment if entry.history else entry.declaration.comment

    def moment_of(self, claim: m.Claim) -> str:
        """Returns the key of the routine after which a claim is looked at, or "" if it names none."""
        return next(
            (routine.name for routine in self.routines for each in routine.claims if each.name == claim.name), ""
        )

    def is_bookkeeping(self, component: m.Component) -> bool:
        """Returns whether a component is a value that only tests and figures look at."""
        return isinstance(component, m.Variable) and component in self._tallies and not self.is_exact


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
