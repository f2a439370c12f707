"""Tells what a variant does: the shortest game in which it parts from its base."""

from __future__ import annotations

from collections.abc import Mapping

from gdl.diagnostics import Diagnostic, warning
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.testing.configurations import described
from gdl.interpreter.testing.divergence import variants
from gdl.interpreter.testing.divergence.accounts import Account, account_of
from gdl.interpreter.testing.divergence.search import find_divergence
from gdl.interpreter.testing.mutation.mutants import own_rules
from gdl.model import Model, player_range
from gdl.syntax import tree as t

from ..display.wording import counted
from ..terminal.progress import heartbeat
from ..terminal.screen import Screen
from .document import Block, Lines, Paragraph
from .terminal import show

_LAST_LINES = 6  # of the story


def tell(
    screen: Screen | None, files: Files, players: int | None, settings: Mapping[str, str], seed: int
) -> Diagnostic | None:
    """Print how a variant differs from its base, or return a warning if no game differs. Other files are ignored."""
    model = files.model(players, settings)
    base, title = variants.base_of(files, model), variants.own_title(files, model)
    if not base or not title:
        return None
    with heartbeat("Comparing the variant with its base"):
        inherited = base.model()
        found = find_divergence(variants.pairs(files, base, players, settings), seed)
    if found:
        account = account_of(found)
        blocks = [
            Paragraph(f"It parts from {inherited.title} {moment(account)}:"),
            story(account, "Here", "In the base"),
        ]
        if account.sequel:
            blocks.append(Lines(["  So it can go on:", *(f"    {line}" for line in account.sequel[:_LAST_LINES])]))
    elif model.player_counts != inherited.player_counts:
        ours, theirs = player_range(model.player_counts), player_range(inherited.player_counts)
        blocks = [Paragraph(f"It is for {ours}, and {inherited.title} is for {theirs}.")]
    elif _only_adorns(files, model, title):
        blocks = [Paragraph(f"It plays as {inherited.title} does: it changes only tests, looks or figures.")]
    else:
        hint = "Nothing differed in what is offered, said, seen or won, apart from any values of its own. Check that its rules can come into play."
        return warning(f"no game was found in which this variant parts from {inherited.title}", title.span, hint)
    if screen:
        show(screen, *blocks)
    return None


def _only_adorns(files: Files, model: Model, title: t.Title) -> bool:
    """Return whether a variant has no rules of its own, but does have tests, looks or figures."""
    items = model.rules.files[title.span.source].items
    has_something = any(isinstance(item, t.Decl | t.Edit) and not isinstance(item, t.Rule) for item in items)
    return has_something and not own_rules(files, model.rules) and not any(isinstance(item, t.Use) for item in items)


def moment(account: Account) -> str:
    when = f"in turn {account.turns}" if account.turns else "before the first turn"
    return f"{when}, with {described(account.players, account.settings)}"


def story(account: Account, first: str, second: str) -> Block:
    """Return the last lines that two games share, and then what happens in each, labelled `first` and `second`."""
    lines = list(account.story)
    if len(lines) > _LAST_LINES + 1:
        lines[:-_LAST_LINES] = [f"... ({counted(len(lines) - _LAST_LINES, 'line')} before these)"]
    return Lines([f"  {line}" for line in (*lines, f"> {first}: {account.first}", f"> {second}: {account.second}")])
