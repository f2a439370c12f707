"""Checks one choice for the faults that raise no error: options that give away a secret, or that look alike."""

from __future__ import annotations

from collections import Counter

from gdl.diagnostics import Diagnostic, listed

from ..bots.sampling import redeal
from ..runtime.events import TESTER
from ..runtime.faults import PlayError
from ..runtime.match import stream
from ..runtime.state import Option, State
from .findings import Finding, FindingKind

_REDEALS = 2  # at each choice whose options read a secret
_LABELS_QUOTED = 4


def inspect_choice(state: State, seed: int) -> Finding | None:
    options = state.options(state.to_move[0])
    labels = Counter(map(str, options))
    return _peeking(state, labels, seed) or _alike_labels(state, options, labels)


def _peeking(state: State, labels: Counter[str], seed: int) -> Finding | None:
    """Deals again what the seat cannot see. Its options must stay the same."""
    game, seat = state.game, state.to_move[0]
    decision = state.decision(seat)
    if not decision.reads_secrets:
        return None
    for attempt in range(_REDEALS):
        changed = _labels_after_redeal(state, seed, attempt)
        if changed is not None and changed != labels:
            message = f"{game.names[seat]}'s options give away a secret: they depend on what is hidden from them"
            sides = {
                "on offer only as the secrets are": labels - changed,
                "on offer if they were otherwise": changed - labels,
            }
            details = tuple(f"{side}: {_some(only)}" for side, only in sides.items() if only)
            hint = "Offer what the player can see, and let the action find out the rest."
            return Finding(FindingKind.PEEKING, Diagnostic(message, decision.span, hint), details)
    return None


def _labels_after_redeal(state: State, seed: int, attempt: int) -> Counter[str] | None:
    """None if this deal shows nothing either way."""
    seat = state.to_move[0]
    try:
        other = redeal(state, seat, stream(seed, attempt), anywhere=False)
        if other:
            return Counter(map(str, other.options(seat)))
    except PlayError:
        return None
    # In a sealed block, a deal can fail on account of the other seats. Elsewhere, it has left this one no option.
    return None if state.branches else Counter()


def _alike_labels(state: State, options: list[Option], labels: Counter[str]) -> Finding | None:
    label, many = labels.most_common(1)[0]
    if many == 1:
        return None
    alike = [option for option in options if str(option) == label]
    actions = state.decision(state.to_move[0]).actions
    span = next((action.label.span for action in actions if action.name == alike[0].action), state.span)
    hint = "Name in the label whatever tells them apart. If nothing does, choose among values, as in `some of dice`."
    diagnostic = Diagnostic(f'{many} options have one label: "{label}"', span, hint)
    return Finding(FindingKind.LABELS, diagnostic, tuple(map(_as_call, alike[:3])))


def _some(labels: Counter[str]) -> str:
    quoted = [f'"{label}"' for label in labels.elements()]
    if len(quoted) > _LABELS_QUOTED:
        quoted = [*quoted[:_LABELS_QUOTED], "more"]
    return listed(quoted)


def _as_call(option: Option) -> str:
    parts = ", ".join(option.game.wording.words(part, TESTER) for part in option.parts)
    return f"{option.action}({parts})"
