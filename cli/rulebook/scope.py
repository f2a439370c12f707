"""What the names mean at one place in the rulebook, and which formulas are settled before play."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import Factory, define, evolve, frozen

from gdl import model as m
from gdl.builtins import numbers
from gdl.constants import evaluate
from gdl.diagnostics import RulesError
from gdl.keywords import Connective
from gdl.model.builtin import Constant
from gdl.model.types import NUMBER, PLAYER, TRUTH, List, Piece, Square, Type, item_type

from ..display.wording import is_plural, plural, spoken
from .english import YOU, Phrase, is_participle
from .survey import Survey

_ADJECTIVES = {"old", "new", "other", "first", "second", "third", "last", "next", "chosen", "given", "mine", "extra"}
PREPOSITIONS = ("at ", "in ", "of ", "on ", "to ", "for ", "per ", "with ")
Topic = m.Rule | m.Routine | m.Action


@define
class Agenda:
    """The rules, steps and actions that the text has named, each of which is explained once."""

    waiting: list[Topic] = Factory(list)
    named: set[str] = Factory(set)
    variables: set[m.Var] = Factory(set)  # those that the text has used

    def add(self, topic: Topic) -> None:
        if topic.name not in self.named:
            self.named.add(topic.name)
            self.waiting.append(topic)


@frozen
class Scope:
    survey: Survey
    agenda: Agenda = Factory(Agenda)
    phrases: Mapping[m.Var, Phrase] = Factory(lambda: {m.ME: YOU})
    values: Mapping[m.Var, Constant] = Factory(dict)
    names: tuple[str, ...] = ()  # of the players, in an example

    @property
    def me(self) -> Phrase:
        return self.phrases[m.ME]

    def bind(self, var: m.Var, phrase: Phrase, value: Constant | None = None) -> Scope:
        values = {each: known for each, known in self.values.items() if each is not var}
        if value is not None:
            values[var] = value
        return evolve(self, phrases={**self.phrases, var: phrase}, values=values)

    def phrase(self, var: m.Var) -> Phrase:
        self.agenda.variables.add(var)
        if var in self.phrases:
            return self.phrases[var]
        noun = variable_noun(var)
        return Phrase(noun if len(noun) == 1 else f"the {noun}", is_plural(noun))

    def value(self, formula: m.Expr) -> Constant | None:
        """Returns a formula's value, or None if it depends on play or on a number of players that the rulebook leaves
        open.
        """
        try:
            value = evaluate(formula, self.values)
        except RulesError:
            return None
        is_open = len(self.survey.model.player_counts) > 1 and not self.names
        return None if is_open and any(part.type == List(PLAYER) for part in m.within(formula)) else value

    def truth(self, formula: m.Expr) -> bool | None:
        """Returns a condition's value if it is settled before play, as one operand may settle it.

        Otherwise returns None.
        """
        if isinstance(formula, m.Logic):
            parts, decisive = [self.truth(each) for each in formula.operands], formula.connective is Connective.OR
            if decisive in parts:
                return decisive
            return None if None in parts else not decisive
        if isinstance(formula, m.Call) and formula.builtin is numbers.NOT:
            inner = self.truth(formula.args[0])
            return None if inner is None else not inner
        if isinstance(formula, m.Apply) and not formula.args:
            return self.truth(formula.rule.body)
        value = self.value(formula)
        return None if value is None else bool(value)


def type_noun(type: Type) -> str:
    """Returns the noun for one value of a type."""
    if isinstance(type, List):
        return "line" if isinstance(type.item, Square) else "group"
    if isinstance(type, Piece):
        return spoken(type.sort.name).lower()
    if isinstance(type, Square):
        return "square"
    if type is PLAYER:
        return "player"
    return "number" if type is NUMBER else "one"


def variable_noun(var: m.Var) -> str:
    name = spoken(var.name)
    if name in ("", "item"):
        return type_noun(var.type)
    noun = type_noun(item_type(var.type))
    if name in _ADJECTIVES or (noun != "one" and (is_participle(name) or name.endswith("est"))):
        return f"{'original' if name == 'mine' else name} {plural(noun) if isinstance(var.type, List) else noun}"
    return name


def component_noun(component: m.Component, model: m.Model) -> str:
    """Returns a component's name, with a noun added where the name alone would not be said: 'kept cards'."""
    name = spoken(component.name)
    if isinstance(component, m.Die) and name == "dice":
        return "die"
    if isinstance(component, m.Heap):
        held = type_noun(component.holds)
        decks = [each for each in model.components if isinstance(each, m.Stack) and each.starts_shuffled]
        if component in decks and name == plural(held):
            return "deck" if len(decks) == 1 else f"{held} deck"
        if name.startswith("to "):
            return f"{plural(held)} {name}"
        return f"{name} {plural(held)}" if is_participle(name) else name
    if isinstance(component, m.Variable) and component.holds is TRUTH:
        return name
    if isinstance(component, m.Variable) and name.startswith(PREPOSITIONS):
        return f"{'amount' if component.holds is NUMBER else type_noun(component.holds)} {name}"
    if isinstance(component, m.Variable) and " " not in name and is_participle(name):
        return f"{name} {'total' if component.holds is NUMBER else type_noun(component.holds)}"
    return name
