"""Tells apart a `say` that only reports what the lines beside it do from one that may be a rule, such as a forfeit.

A report is made of the game's own names and the common words of play. Any other word may ask something of the players
that the rules do not otherwise hold, so then the text is kept.
"""

from __future__ import annotations

import re

from gdl import model as m
from gdl.syntax import tree as t

from .scope import Scope

_DEMANDS = re.compile(r"\b(must|should|shall|has to|have to|may not|needs? to)\b", re.IGNORECASE)
_COMMON = """
    a an the this that these those their your its it is are was were be been has have had now no not none nothing so and
    or but of to from on onto in into at by for with against off out up down back ahead forward again more left all each
    they them you who next last first new one two three four five six s
    add advance bank become begin buy capture choose collect deal discard draw drop earn end enter gain get give go
    goes hold keep land lay lead lose make move pass pay pick place play put reach remove return roll score sell show
    shuffle spend start stay steal swap take turn win card die dice point square piece player round game total
"""


def narrates(scope: Scope, line: m.Say) -> bool:
    texts = [part for each in m.within(line.text) if isinstance(each, m.Text) for part in each.parts]
    said = " ".join(part for part in texts if isinstance(part, str))
    return not _DEMANDS.search(said) and _stems(said) <= _stems(f"{_COMMON} {_names(scope, line)}")


def _names(scope: Scope, line: m.Say) -> str:
    model = scope.survey.model
    declared = (key for key, entry in model.rules.entries.items() if not t.is_test(entry.declaration))
    filled_in = (each.var.name for each in m.within(line.text) if isinstance(each, m.Local))
    return " ".join([model.title, *model.words, *declared, *filled_in])


def _stems(text: str) -> set[str]:
    """Returns a text's words without their endings, so that "closes" matches `closed`."""
    return {re.sub(r"(?<=..)(e|es|ed|ing|s)$", "", word) for word in re.findall(r"[^\W\d_]+", text.lower())}
