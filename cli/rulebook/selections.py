"""Words for each, any or some of a list's items: 'card in your hand', 'squares that are empty'."""

from __future__ import annotations

import re

from gdl import model as m
from gdl.builtins import boards
from gdl.model.types import NUMBER, PLAYER, Word, container_of, item_type

from ..display.wording import indefinite, is_plural, plural, singular
from . import clauses, nouns
from .english import is_quality
from .scope import Scope, variable_noun


def among(scope: Scope, name: str, source: m.Expr, var: m.Var | None = None) -> str:
    """Words an item of a list, with no article: 'card in your hand'.

    `var` stands for the item in any condition on it.
    """
    if isinstance(source, m.Filter | m.While | m.Best) and source.var is var:
        return selection(scope, source, name)
    whole = nouns.noun(scope, source, "or" if not is_plural(name) else "and")
    if whole is nouns.EVERYONE:
        return name if singular(name) == "player" else f"{name} among the players"
    if whole.text == "the other players":
        return name if singular(name) in ("rival", "opponent") else f"other {name}".replace("other other", "other")
    if whole.text.startswith(f"the {plural(name)} ") and not whole.is_loose:
        return name + whole.text.removeprefix(f"the {plural(name)}")
    if whole.text.startswith(f"the {plural(name.rpartition(' ')[2])} on ") and not whole.is_loose:
        return f"{name} on {whole.text.partition(' on ')[2]}"
    if whole.text == f"the {plural(name)}":
        return f"{name} among {whole.text}" if isinstance(source, m.Local) and not is_plural(name) else name
    if is_quality(quality := whole.text.removeprefix("the ").removesuffix(f" {plural(name)}")):
        return f"{quality} {name}"
    if isinstance(source, m.Call) and source.builtin is boards.LINES:
        return f"straight {name}{whole.text.removeprefix('the straight lines')}"
    if isinstance(container_of(source.type), m.Board):
        return f"{name} {'of' if singular(name) == 'square' else 'on'} {whole.closed}"
    if item_type(source.type) is NUMBER or scope.value(source) is not None and isinstance(item_type(source.type), Word):
        return f"{name} from {whole.closed}"
    return f"{name} {'among' if whole.is_plural else 'in'} {whole.closed}"


def any_one(scope: Scope, var: m.Var, source: m.Expr) -> str:
    """Words any one item of a list: 'a card in your hand'."""
    name = variable_noun(var)
    items = among(scope, name, source)
    if not items.startswith(name):
        return f"an{items}" if items.startswith("other ") else f"{indefinite(items.split()[0]).split()[0]} {items}"
    return indefinite(name).removesuffix(name) + items


def selection(scope: Scope, formula: m.Filter | m.While | m.Best, name: str) -> str:
    """Words the items that a formula selects, with no article: 'squares of the field that are empty'."""
    items, subject = among(scope, name, formula.source, formula.var), scope.phrase(formula.var).text
    if isinstance(formula, m.Best):
        key = nouns.noun(scope, formula.body).closed
        return f"{items}{',' if ' who' in items else ''} for which {key} is {formula.extreme.value}"
    test = clauses.clause(scope, formula.body)
    if isinstance(formula, m.While):
        return f"{items}, for as long as {test.text}"
    is_person = formula.var.type is PLAYER
    if test.text.count(subject) == 1 and not test.is_loose and " that " not in items:
        if test.text.startswith(f"{subject}'s "):
            return f"{items} whose {test.text.removeprefix(subject)[3:]}"
        if test.text.startswith(f"{subject} is of that "):
            return items.replace(name, name + test.text.removeprefix(f"{subject} is"), 1)
        if test.text.startswith(f"{subject} is "):
            link = f"{'who' if is_person else 'that'} {'are' if is_plural(name) else 'is'}"
            return f"{items} {link} {test.text.removeprefix(f'{subject} is ')}"
        if test.text.startswith(f"{subject} holds "):
            return f"{items} that hold{'' if is_plural(name) else 's'}{test.text.removeprefix(f'{subject} holds')}"
    parts = re.split(r",? (?:and|or) ", test.text)
    if len(parts) == test.text.count(subject) > 1 and all(each.startswith(f"{subject}'s ") for each in parts):
        return items + " " + test.text.replace(f"{subject}'s ", "whose ")
    return f"{items} for {'whom' if is_person else 'which'} {test.text}"
