"""What a test run can find wrong with a game."""

from __future__ import annotations

import enum

from attrs import frozen

from gdl.diagnostics import Diagnostic

from ..runtime.faults import PlayError


class FindingKind(enum.Enum):
    ERROR = enum.auto()  # the rules do not say what happens
    PROPERTY = enum.auto()  # one of the file's own properties broke
    REPETITION = enum.auto()  # a position came round again, with no choice or chance in between
    STUCK = enum.auto()  # a turn does not end
    LABELS = enum.auto()  # several options have one label
    PEEKING = enum.auto()  # a seat's options depend on a secret
    ENDLESS = enum.auto()  # from some position, no game finishes
    TOO_LONG = enum.auto()  # a game passed the limit on turns, but could still have ended
    EXAMPLE = enum.auto()  # an example did not go as it is written
    SOMETIMES = enum.auto()  # a `sometimes` property never held
    UNFIT = enum.auto()  # an inherited test speaks of something that a variant has changed


@frozen
class Finding:
    kind: FindingKind
    diagnostic: Diagnostic
    details: tuple[str, ...] = ()
    claim: str = ""  # the name of the property or example

    def same(self, other: Finding | None) -> bool:
        """Whether the two are one fault, though perhaps in different games."""
        if other is None:
            return False
        return (self.kind, self.claim, _place(self)) == (other.kind, other.claim, _place(other))


def _place(finding: Finding) -> tuple[str, int] | None:
    """Return the file and offset of a fault, or None for a loop, which can be noticed at any of its lines."""
    span = finding.diagnostic.span
    if not span or finding.kind in (FindingKind.REPETITION, FindingKind.STUCK):
        return None
    return span.source.name, span.start


def finding_of(fault: PlayError) -> Finding:
    kind = FindingKind.PROPERTY if fault.claim else FindingKind.ERROR
    return Finding(kind, fault.unmasked, tuple(dict.fromkeys(fault.details)), fault.claim)
