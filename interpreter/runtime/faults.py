"""The errors that can arise during play, and their messages."""

from __future__ import annotations

from collections.abc import Sequence

from gdl import limits
from gdl.diagnostics import Diagnostic, RulesError
from gdl.source import Span

from ..core import program as c
from ..core.reference import Failure, Overworked
from ..lowering.game import Lowered
from ..lowering.notices import GroupKind
from .events import TESTER, Node, Wording, gather, groups


class PlayError(RulesError):
    """Raised when the rules do not say what happens next, or a property breaks. Its text gives away no secret."""

    def __init__(self, diagnostic: Diagnostic, unmasked: Diagnostic | None = None) -> None:
        super().__init__(diagnostic)
        self.unmasked = unmasked or diagnostic
        self.claim = ""  # the name of the property that broke, if one did
        self.details: list[str] = []
        self.events: Sequence[Node] = ()  # what happened between the last move and the error


class Unending(PlayError):
    """Raised when turn after turn passes with nothing to decide."""


def explained(failure: Failure, lowered: Lowered, wording: Wording, reader: int) -> PlayError:
    """Return the error that describes a failure of core code. Its text holds only what `reader` may know."""
    if isinstance(failure, Overworked):
        return overworked(lowered.program.sites[failure.site].span)
    if failure.message is None:
        return _limit_passed(lowered.program, failure.site)
    site = lowered.program.sites[failure.site]
    nodes = gather(lowered.meanings, failure.message, wording)
    details = groups(nodes, GroupKind.DETAIL)
    sentence = [node for node in nodes if node not in details]
    fault = PlayError(
        Diagnostic(wording.text(sentence, reader), site.span, site.hint),
        unmasked=Diagnostic(wording.text(sentence, TESTER), site.span, site.hint),
    )
    fault.claim = site.claim
    fault.details = [wording.words(detail, TESTER) for detail in details]
    return fault


def overworked(span: Span) -> PlayError:
    message = "the rules have done or said more than the limit allows between one choice, roll or draw and the next"
    hint = "Check for a loop that cannot finish, a formula with very many combinations, or endless turns with nothing to decide."
    return PlayError(Diagnostic(message, span, hint))


def _limit_passed(program: c.Program, site: int) -> PlayError:
    if any(isinstance(pause, c.Choice) and pause.site == site for pause in program.pauses):
        message = f"this choice has more than the limit of {limits.OPTIONS:,} options"
        hint = "Split it into two choices, one after the other."
    elif program.sites[site].is_repeat:
        message = (
            f"this went round more than the limit of {limits.STEPS:,} times without a choice, a roll or a new turn"
        )
        hint = "Check that what it waits for can come true."
    else:
        message = f"working this out means trying more than the limit of {limits.STEPS:,} combinations"
        hint = "Give it shorter lists to go through, or split it into smaller questions."
    return PlayError(Diagnostic(message, program.sites[site].span, hint))
