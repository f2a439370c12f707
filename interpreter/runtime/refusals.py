"""Says why a move is not on offer, in the rule file's own words."""

from __future__ import annotations

from attrs import frozen

from ..core.program import ChoiceText
from ..lowering.notices import GroupKind
from .events import Group, groups
from .state import State


@frozen
class Refusal:
    """The reason for refusing every move of an action that begins with these parts."""

    action: str
    parts: tuple[Group, ...]
    reason: str


def refusals(state: State, seat: int) -> list[Refusal]:
    actions = state.decision(seat).actions
    return [
        Refusal(
            action=actions[each.value].name,
            parts=tuple(groups(each.parts, GroupKind.PART)),
            reason=state.game.wording.words(each.parts[0], 1 << seat),
        )
        for each in groups(state.text(seat, ChoiceText.REFUSALS), GroupKind.REFUSAL)
    ]
