"""The reprs of the syntax tree and of the model, which a debugger or a failing test shows."""

from support import load

from gdl.source import Source
from gdl.syntax import tree as t
from gdl.syntax.parser import parse


def test_a_node_shows_its_class_its_place_and_the_start_of_its_text():
    file = parse(Source("a.gdl", "rule target = 3\nrule long = 1" + " + 1" * 2000))
    shown = [repr(node) for item in file.items for node in t.walk(item)]
    assert "<Number at a.gdl:1:15: 3>" in shown and max(map(len, shown)) < 100
    assert repr(file) == "<File a.gdl>"


def test_the_model_shows_names_and_not_all_that_they_lead_to():
    model = load("chess").model
    assert repr(model) == "<Model 'Chess' for 2 players>"
    shown = [*model.components, *model.sorts, *model.claims, model.rules, model.turn, *model.turn.main.body]
    assert all(len(repr(each)) < 600 and " object at " not in repr(each) for each in shown)
