"""Errors during play."""

from __future__ import annotations

from collections.abc import Sequence

from gdl import limits
from gdl.diagnostics import Diagnostic, RulesError

from ..core import program as c
from ..core.reference import Failure
from ..lowering.game import Lowered
from ..lowering.notices import GroupKind
from .events import TESTER, Group, Node, Wording, gather


class PlayError(RulesError):
    """The rules did not say what happens here, or one of their properties broke. Its text gives away no secret."""

    def __init__(self, diagnostic: Diagnostic, unmasked: Diagnostic | None = None) -> None:
        super().__init__(diagnostic)
        self.unmasked = unmasked or diagnostic
        self.claim = ""
        self.details: list[str] = []
        self.events: Sequence[Node] = ()  # what happened between the last move and the error


class Unending(PlayError):
    """Turn after turn passes with nothing to decide."""


def explained(failure: Failure, lowered: Lowered, wording: Wording, everyone: int) -> PlayError:
    program = lowered.program
    site = program.sites[failure.site]
    if failure.words is None:
        if any(isinstance(pause, c.Choice) and pause.site == failure.site for pause in program.pauses):
            hint = "Split it into two choices, one after the other."
            return PlayError(
                Diagnostic(f"this choice has more than the limit of {limits.OPTIONS:,} options", site.span, hint)
            )
        message = (
            f"this went round more than the limit of {limits.STEPS:,} times without a choice, a roll or a new turn"
        )
        return PlayError(Diagnostic(message, site.span, "Check that what it waits for can come true."))
    nodes = gather(lowered.tokens, failure.words)
    details = [node for node in nodes if isinstance(node, Group) and node.kind == GroupKind.DETAIL]
    sentence = [node for node in nodes if node not in details]
    fault = PlayError(
        *(Diagnostic(wording.text(sentence, reader), site.span, site.hint) for reader in (everyone, TESTER))
    )
    fault.claim, fault.details = site.claim, [wording.words(detail, TESTER) for detail in details]
    return fault
