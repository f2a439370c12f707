"""Shows a chosen answer in its own words. With `set my choice = side`, the value is `first`, but the label said more."""

from __future__ import annotations

from attrs import evolve, frozen

from gdl import model as m
from gdl.interpreter.core.reference import Encoding, declines
from gdl.interpreter.runtime.events import Datum, Group, Node, data
from gdl.interpreter.runtime.state import State
from gdl.model.types import PLAYER, Word


@frozen
class Answer:
    """The word that a seat last chose for a value of its own, and the label of that option."""

    variable: m.Variable
    seat: int
    code: int
    label: Node


def answer_in(state: State, seat: int, chosen: Encoding) -> Answer | None:
    """If the option only picks a word to keep. A label such as "Throw {hand}" has the word itself, which then stands."""
    if declines(chosen) or not (variable := _kept_in(state.decision(seat).actions[chosen[0]])):
        return None
    option = next(option for option in state.options(seat) if option.encoding == chosen)
    word = next(data(option.parts, 1 << seat))
    label = option.nodes[0]
    return Answer(variable, seat, word.code, word if word in data([label], 1 << seat) else label)


def _kept_in(action: m.Action) -> m.Variable | None:
    """The value to which an action sets its one chosen part, a word."""
    if len(action.chosen) != 1 or not isinstance(action.chosen[0].type, Word):
        return None
    layer = action.routine.main
    for statement in layer.body:
        match statement:
            case m.Set(
                target=m.Target(ref=m.Ref(component=m.Variable() as variable, owner=m.Local(var=m.ME))),
                value=m.Local(var=part),
            ) if part is layer.params[-1]:
                return variable
    return None


def in_own_words(line: Group, answers: list[Answer], reader: int) -> Group:
    """A line of the story that names one player and the word that they chose, with the label for the word."""
    named = {each.code for each in data([line], reader) if each.type is PLAYER}
    labels = {each.code: each.label for each in answers if {each.seat} == named}

    def reworded(node: Node) -> Node:
        if isinstance(node, Datum) and isinstance(node.type, Word):
            return labels.get(node.code, node)
        return evolve(node, parts=tuple(map(reworded, node.parts))) if isinstance(node, Group) else node

    return evolve(line, parts=tuple(map(reworded, line.parts))) if labels else line
