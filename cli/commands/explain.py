from __future__ import annotations

from .. import flags


def explain(
    file: flags.File, players: flags.Players = None, settings: flags.Settings = None, variants: flags.Variants = None
) -> None:
    """Print the rules in force as a rulebook. For a variant, what differs comes first.

    Example: gdl explain race_to_the_top --with race_bump
    """
    from ..rulebook import as_text, rulebook
    from ..terminal.screen import Screen

    print(as_text(rulebook(flags.load(file, players, settings, variants)._model), Screen().width))
