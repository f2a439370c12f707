"""Runs an example: its position, then its script."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from gdl import limits
from gdl import model as m
from gdl.diagnostics import Diagnostic, listed
from gdl.model.types import Word, common
from gdl.source import Span
from gdl.syntax import tree as t

from ..lowering.notices import GroupKind, PositionSet
from ..runtime.compiled import CompiledGame, Files
from ..runtime.events import TESTER, Group, Node, groups
from ..runtime.faults import PlayError
from ..runtime.match import Match
from ..runtime.records import Seat
from ..runtime.refusals import refusals
from ..runtime.state import DECLINE, Option, State, guarded
from .findings import Finding, FindingKind, finding_of

_OPTIONS_QUOTED = 8


class _Unmet(Exception):
    """The game did not go as the example says."""

    def __init__(self, message: str, *details: str) -> None:
        self.message, self.details = message, details


def unfit(model: m.Model) -> list[Finding]:
    """Return the inherited tests that cannot be run, since they speak of something that a variant has changed."""
    return [
        Finding(
            FindingKind.UNFIT,
            evolve(first, message=f"`{name}` no longer fits the rules: {first.message}", hint=""),
            claim=name,
        )
        for name, (first, *_) in model.broken_tests.items()
    ]


def run_example(
    files: Files, model: m.Model, name: str, unchecked: frozenset[str] = frozenset()
) -> tuple[Finding | None, Match | None]:
    """Return what went wrong, if anything did, and the game so far. Properties are checked on the way."""
    example = model.examples[name]
    model = model if example.checked else files.model(example.players, example.settings)
    if name in model.broken_tests:  # an example with settings of its own is checked only under those
        return next(finding for finding in unfit(model) if finding.claim == name), None
    game = CompiledGame(files, model, testing=True, example=model.examples[name], unchecked=unchecked)
    match, span = None, example.span
    try:
        match = Match(game, [Seat(each, "random") for each in game.names], 0)
        while not any(PositionSet() in entry.events for entry in match.entries):
            if match.state.is_over:
                raise _Unmet("the game is over before the example begins")
            _unscripted(match)
        since = len(match.entries) - 1  # where the story that `said` looks at begins
        for cue in model.examples[name].script:
            span = cue.span
            _pass_over(match, cue)
            if isinstance(cue, m.ChanceCue | m.ChooseCue):
                since = len(match.entries)
            _follow(match, cue, since)
    except _Unmet as unmet:
        diagnostic = Diagnostic(f"example `{name}`: {unmet.message}", span)
        return Finding(FindingKind.EXAMPLE, diagnostic, unmet.details, name), match
    except PlayError as fault:
        found = finding_of(fault)
        if not found.claim and _is_within(found.diagnostic.span, model.rules.entries[name].declaration):
            message = f"example `{name}`: {found.diagnostic.message}"
            return Finding(FindingKind.EXAMPLE, evolve(found.diagnostic, message=message), found.details, name), match
        return evolve(found, details=(*found.details, f"in the example `{name}`")), match
    return None, match


def _is_within(span: Span | None, example: t.Decl) -> bool:
    """Return whether an error is in an example's own lines. That is a failure of the example, and no fault in the rules."""
    end = max(node.span.end for node in t.walk(example))
    return span is not None and span.source is example.span.source and example.span.start <= span.start < end


def _play(match: Match, move: Option | int) -> None:
    """Play an option, or the outcome of chance that has this index."""
    if isinstance(move, int):
        match.play(match.state.outcomes()[move][0])
    else:
        match.play_as_named(move)
        match.go_on()
    if match.fault:
        raise match.fault
    if len(match.entries) > limits.MOVES_IN_TURN:
        raise _Unmet("the game never gets this far")


def _unscripted(match: Match) -> None:
    """Play a move that the script leaves open. It goes the first way that it can."""
    _play(match, 0 if match.state.is_chance else match.state.options(due(match.state))[0])


def due(state: State) -> int:
    """Return the seat that a script speaks for next. Seats that choose at once go in turn, from the active one."""
    active = state.snapshot.slots[state.game.layout.active]
    return min(state.to_move, key=lambda seat: (seat - active) % state.game.players)


def _pass_over(match: Match, cue: m.Cue) -> None:
    """Plays what comes before the cue and is not in the script: other chance, and choices that a variant has added."""
    while not match.state.is_over:
        if match.state.is_chance:
            if isinstance(cue, m.ExpectCue | m.SaidCue) or (isinstance(cue, m.ChanceCue) and _is_for(match, cue)):
                return
            _unscripted(match)
        elif _is_added(match, cue):
            options = match.state.options(due(match.state))
            _play(match, options[-1] if options[-1].action == DECLINE else options[0])
        else:
            return


def _is_added(match: Match, cue: m.Cue) -> bool:
    """Whether the choice that is due has no action which the cue's author could know of."""
    known, decision = match.game.model.rules.known_to(cue.span.source), match.state.decision(due(match.state))
    if isinstance(cue, m.ChooseCue | m.RefuseCue) and any(action.name == cue.action for action in decision.actions):
        return False
    return decision.span.source not in known and all(action.span.source not in known for action in decision.actions)


def _follow(match: Match, cue: m.Cue, since: int) -> None:
    game = match.game
    slots = match.state.snapshot.slots
    nodes = game.gather(guarded(game, lambda: game.machine.call(game.lowered.cues[cue], slots)))
    given = _texts(game, groups(nodes, GroupKind.PART))
    if isinstance(cue, m.ExpectCue):
        if given != ["true"]:
            raise _Unmet(
                "this is not so", *(game.wording.words(each, TESTER) for each in groups(nodes, GroupKind.DETAIL))
            )
    elif isinstance(cue, m.SaidCue):
        lines = match.story(since)
        if any(given[0] in line for line in lines) != cue.is_wanted:
            told = [f"what was: {line}" for line in lines[:_OPTIONS_QUOTED]] or ["nothing was"]
            raise _Unmet("this was not said" if cue.is_wanted else "this was said", *told)
    elif match.state.is_over:
        raise _Unmet("the game is over before this")
    elif isinstance(cue, m.ChanceCue):
        _chance(match, given[0])
    else:
        _choice(match, cue, given, _heaps(nodes))


def _is_for(match: Match, cue: m.Cue) -> bool:
    """Whether the cue names the sort of thing that the chance node due now brings."""
    brought, written = match.state.chance.type, cue.args[0].type
    return bool(common(brought, written)) and (not isinstance(brought, Word) or isinstance(written, Word))


def _chance(match: Match, wanted: str) -> None:
    if not match.state.is_chance:
        raise _Unmet(f"no chance is due here: {match.game.names[due(match.state)]} has a choice to make")
    labels = [str(outcome) for outcome, _ in match.state.outcomes()]
    if wanted not in labels:
        raise _Unmet(f"{wanted} cannot come up here", f"what can: {listed(labels[:12])}")
    _play(match, labels.index(wanted))


def _choice(match: Match, cue: m.ChooseCue | m.RefuseCue, given: list[str], heaps: set[int]) -> None:
    game, state, seat = match.game, match.state, due(match.state)
    options = state.options(seat)
    found = [each for each in options if each.action == cue.action and _fits(given, _texts(game, each.parts))]
    # Of alike pieces, the script means the one with the marks and in the place that it names.
    found.sort(key=lambda each: (_texts(game, each.parts)[: len(given)] != given, not heaps <= _heaps(each.nodes)))
    reasons = [
        each.reason
        for each in refusals(state, seat)
        if each.action == cue.action and _fits(given, _texts(game, each.parts))
    ]
    first_reason = [f'the reason: "{reasons[0]}"'] if reasons else []
    if isinstance(cue, m.RefuseCue) and found:
        raise _Unmet(f"this is not refused: {game.names[seat]} is offered it", f'the option: "{found[0]}"')
    if isinstance(cue, m.RefuseCue) and cue.reason is not None and cue.reason not in reasons:
        raise _Unmet("this is refused, but not for that reason", *first_reason)
    if isinstance(cue, m.ChooseCue) and not found:
        labels = [str(option) for option in options[:_OPTIONS_QUOTED]]
        if len(options) > _OPTIONS_QUOTED:
            labels.append("...")
        raise _Unmet("this is not on offer", *first_reason, f"{game.names[seat]} is offered: {'; '.join(labels)}")
    if isinstance(cue, m.ChooseCue):
        _play(match, found[0])


def _heaps(nodes: Sequence[Node]) -> set[int]:
    return {each.value for each in groups(nodes, GroupKind.HEAP)}


def _texts(game: CompiledGame, parts: Sequence[Group]) -> list[str]:
    def text(node: Node) -> str:
        if isinstance(node, Group):
            inner = list(map(text, node.parts))
            return ", ".join(sorted(inner)) if node.kind == GroupKind.LIST else "".join(inner)
        return game.wording.words(node, TESTER)

    return list(map(text, parts))


def _fits(given: list[str], parts: list[str]) -> bool:
    """Return whether a script's names match an option's parts. A piece named without its square or its marks matches any alike."""
    pairs = zip(given, parts, strict=False)
    return all(mine == theirs or theirs.startswith((f"{mine} on ", f"{mine} (")) for mine, theirs in pairs)
