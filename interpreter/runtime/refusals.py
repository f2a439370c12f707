"""Why a move is not on offer, in the rule file's own words."""

from __future__ import annotations

from attrs import frozen

from ..lowering.notices import GroupKind
from .events import Group, groups
from .state import State, text


@frozen
class Refusal:
    """Every move of an action that begins with these parts is refused, for this reason."""

    action: str
    parts: tuple[Group, ...]
    reason: str


def refusals(state: State, seat: int) -> list[Refusal]:
    game, rest = state.game, state.seat_rest(seat)
    actions = game.decision(rest.slots[0]).actions
    return [
        Refusal(
            actions[each.value].name,
            tuple(groups(each.parts, GroupKind.PART)),
            game.wording.words(each.parts[0], 1 << seat),
        )
        for each in groups(text(game, rest, "refusals"), GroupKind.REFUSAL)
    ]
