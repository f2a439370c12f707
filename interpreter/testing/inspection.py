"""Checks one choice for the faults that raise no error: options that give away a secret, or that look alike."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

from attrs import evolve

from gdl.diagnostics import Diagnostic, listed
from gdl.model.types import Piece

from ..bots.inference.particle_filter import Memory
from ..bots.sampling import redeal
from ..lowering.notices import GroupKind
from ..runtime.compiled import CompiledGame
from ..runtime.events import TESTER, data, groups, may_read
from ..runtime.faults import PlayError
from ..runtime.match import Match, spelled, stream
from ..runtime.state import Option, State
from .findings import Finding, FindingKind

_REDEALS = 2  # at each choice whose options read a secret
_MORE_REDEALS = 8  # to see whether the options can differ in any way but all going
_WORLDS, _SAMPLES = 4, 40  # to see whether the seat could have worked the secret out
_ALWAYS_CHECKED = 4  # false alarms at one line of the rules; after that many, ever fewer are looked into
_LABELS_QUOTED = 4

_ALARMS = WeakKeyDictionary[CompiledGame, Counter[int]]()  # since the last true one, by pause


def inspect_choice(state: State, seed: int, match: Callable[[], Match | None]) -> Finding | None:
    """Return what is wrong with a choice, if anything. `match` replays the game so far, which is seldom needed."""
    options = state.options(state.to_move[0])
    labels = Counter(map(str, options))
    has_repeats = len(labels) < len(options)
    return _peeking(state, labels, seed, match) or (_alike_labels(state, options) if has_repeats else None)


def _peeking(state: State, labels: Counter[str], seed: int, match: Callable[[], Match | None]) -> Finding | None:
    """Deals again what the seat cannot see. Its options must stay the same, in any deal that it cannot rule out."""
    game, seat = state.game, state.to_move[0]
    decision = state.decision(seat)
    if not decision.reads_secrets:
        return None

    def differing(deals: int) -> Iterator[Counter[str]]:
        dealt = (_labels_after_redeal(state, seed, attempt) for attempt in range(deals))
        return (each for each in dealt if each is not None and each != labels)

    changed = next(differing(_REDEALS), None)
    if changed is not None and (some := next(filter(None, differing(_MORE_REDEALS)), None)):
        changed = _in_a_possible_game(state, labels, some, match)
    if changed is None:
        return None
    message = f"{game.names[seat]}'s options give away a secret: they depend on what is hidden from them"
    sides = {"on offer only as the secrets are": labels - changed, "on offer if they were otherwise": changed - labels}
    details = tuple(f"{side}: {_some(only)}" for side, only in sides.items() if only)
    hint = "Offer what the player can see, and let the action find out the rest."
    return Finding(FindingKind.PEEKING, Diagnostic(message, decision.span, hint), details)


def _in_a_possible_game(
    state: State, labels: Counter[str], suspect: Counter[str], match: Callable[[], Match | None]
) -> Counter[str] | None:
    """Return other labels that the seat would have in a game that fits all that it has seen, such as the roles dealt.

    If no game that fits can be found, the `suspect` labels stand.
    """
    seat, alarms = state.to_move[0], _ALARMS.setdefault(state.game, Counter())
    pause = state.snapshot_for(seat).slots[0]
    alarms[pause] += 1
    if alarms[pause] > _ALWAYS_CHECKED and alarms[pause].bit_count() > 1:
        return None
    played = match()
    assert played
    history = played.history(seat)
    unasked = (*history.observations[:-1], evolve(history.observations[-1], asked=()))
    worlds = Memory(state.game, seat, _WORLDS).fitting(evolve(history, observations=unasked), state, stream(0))
    found = [Counter(map(str, each.options(seat))) for each in itertools.islice(worlds, _SAMPLES) if each]
    changed = next((each for each in found if each != labels), None) if found else suspect
    if changed is not None:
        del alarms[pause]
    return changed


def _labels_after_redeal(state: State, seed: int, attempt: int) -> Counter[str] | None:
    """Return the seat's labels after its secrets are dealt again, or None if that deal shows nothing either way."""
    seat = state.to_move[0]
    try:
        other = redeal(state, seat, stream(seed, attempt), anywhere=False)
        if other:
            return Counter(map(str, other.options(seat)))
    except PlayError:
        return None
    # In a sealed block, a deal can fail on account of the other seats. Elsewhere, it has left this one no option.
    return None if state.branches else Counter()


def _alike_labels(state: State, options: list[Option]) -> Finding | None:
    """Report options that share a label, unless they differ only in face-down pieces or in which copy is written on."""
    by_label: dict[str, dict[object, Option]] = defaultdict(dict)
    for option in options:
        by_label[str(option)].setdefault(_as_its_chooser_has_it(state, option), option)
    label, different = max(by_label.items(), key=lambda pair: len(pair[1]))
    alike, many = list(different.values()), len(different)
    if many == 1:
        return None
    actions = state.decision(state.to_move[0]).actions
    span = next((action.label.span for action in actions if action.name == alike[0].action), state.span)
    hint = (
        "Name in the label whatever tells them apart. If that is whose piece it is, choose the player as a part too."
        " If nothing does, choose among values, as in `some of dice`."
    )
    diagnostic = Diagnostic(f'{many} options have one label: "{label}"', span, hint)
    return Finding(FindingKind.LABELS, diagnostic, tuple(map(_as_call, alike[:3])))


def _as_its_chooser_has_it(state: State, option: Option) -> object:
    """Return what tells an option from others. In a sealed block, face-down pieces differ, as none is picked again."""
    reader = 1 << option.seat
    is_face_down = any(
        not may_read(reader, hole) for part in option.parts for hole in groups(part.parts, GroupKind.HOLE)
    )
    sorts = [each.type.sort for each in data(option.parts, reader) if isinstance(each.type, Piece)]
    is_written = any(sort.written and not sort.marks for sort in sorts)
    if is_written or (is_face_down and not state.branches):
        return option.action, spelled(state, option)
    return option.encoding


def _some(labels: Counter[str]) -> str:
    quoted = [f'"{label}"' for label in labels.elements()]
    if len(quoted) > _LABELS_QUOTED:
        quoted = [*quoted[:_LABELS_QUOTED], "more"]
    return listed(quoted)


def _as_call(option: Option) -> str:
    parts = ", ".join(option.game.wording.words(part, TESTER) for part in option.parts)
    return f"{option.action}({parts})"
