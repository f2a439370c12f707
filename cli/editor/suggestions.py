"""Writes a variant to start from, with the usual edits of a house rule as comments to choose among."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator

from gdl import keywords, limits
from gdl.model import Model
from gdl.source import printable
from gdl.syntax import tree as t

_MOST_OF_A_KIND = 3  # edits under one heading
_WIDTH = 100


def first_variant(title: str, reference: str, model: Model, advice: str) -> str:
    """Return the text of a variant that changes nothing yet. `reference` is how its title line names the base.

    `advice` is its last sentence, which says how to test the variant.
    """
    lines = [f'variant "{title}" of {reference}', f"format {limits.FORMAT}", ""]
    lines += ["## A variant states only its difference. To use one of these, take away its # and edit it."]
    for heading, edits in _usual_edits(model):
        if edits:
            lines += ["", f"## {heading}"]
            lines += (f"# {printable(line)}" for each in edits[:_MOST_OF_A_KIND] for line in each.split("\n"))
    in_play = model.rules.in_play()
    names = ", ".join(keywords.as_written(key) for key in model.rules.entries if key in in_play)
    closing = (
        f"`change`, `replace` and `remove` work on anything that has a name: {printable(names)}.",
        f"Anything new is declared just as in a game. {advice}",
    )
    lines += ["", *(f"## {line}" for text in closing for line in textwrap.wrap(text, _WIDTH))]
    return "\n".join(lines) + "\n"


def _usual_edits(model: Model) -> Iterator[tuple[str, list[str]]]:
    """Yield each kind of edit that house rules often make, with examples of it for this game."""
    in_play = model.rules.in_play()
    entries = [entry for key, entry in model.rules.entries.items() if key in in_play]

    def changes(is_wanted: Callable[[t.Decl, t.Expr], bool]) -> list[str]:
        formulas = ((entry.declaration, entry.layers[0].formula) for entry in entries)
        return [f"change {each.key} = {_as_written(old)}" for each, old in formulas if old and is_wanted(each, old)]

    yield "Change a number or a setting.", changes(_is_a_number_or_setting)
    yield "Change a die or the arrows.", changes(lambda each, _: isinstance(each, t.Die | t.Arrows))
    declared = [entry.declaration for entry in entries]
    sheets = [(each.key, each.rows) for each in declared if isinstance(each, t.Piece) and isinstance(each.rows, t.Text)]
    yield "Use your own cards.", [f"change {name} from {sheet.span.text}" for name, sheet in sheets]
    actions = [_with_parts(each) for each in declared if isinstance(each, t.Action)]
    needs = [f'before {each}:\n  needs true else "say why not"' for each in actions]
    yield "Forbid some moves. Put your condition in place of `true`.", needs
    counting = "each player:\n  value times_done = 0\nafter {}:\n  set my times_done = my times_done + 1"
    yield "Add to what an action does. This one counts it.", [counting.format(each) for each in actions[-1:]]
    again = ["change next player = if false then me else base"] if model.turn else []
    yield "Give another turn. Put your condition in place of `false`.", again


def _is_a_number_or_setting(declaration: t.Decl, formula: t.Expr) -> bool:
    is_plain_rule = isinstance(declaration, t.Rule) and not declaration.params and not declaration.each
    return isinstance(declaration, t.Setting) or (is_plain_rule and isinstance(formula, t.Number))


def _with_parts(action: t.Action) -> str:
    return f"{action.key}({', '.join(part.name.text for part in action.params)})" if action.params else action.key


def _as_written(node: t.Node) -> str:
    """Return a node's source text, with its line breaks and the lines nested under it."""
    span = node.span
    return span.source.text[span.start : max(part.span.end for part in t.walk(node) if part.span.source is span.source)]
