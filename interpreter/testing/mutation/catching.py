"""Writes an example that passes under the rules and fails under a mutant, from a game in which the two diverge."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from attrs import evolve

from gdl.diagnostics import GdlError

from ...engines.protocol import Policy
from ...engines.reference import PolicyPlayer
from ...engines.traces import play_answer
from ...runtime.compiled import Files
from ...runtime.events import TESTER
from ...runtime.faults import PlayError
from ...runtime.match import Match, stream
from ...runtime.spelling import Speller, said
from ...runtime.state import Option, State
from ..checked_run import Run
from ..delta_debugging import fewest
from ..divergence.differences import Aspect
from ..divergence.lockstep import PairedRun
from ..examples import due
from ..to_example import scenes
from ..to_example.drafts import Cue, Draft, Moment, Stage, cues_at, follow, play_cue
from ..to_example.placements import placement_of, standing, telling_apart

_PLAYED_ON = 40  # moves; an example cannot see odds or who knows what, but may see what comes of them


def catching_example(run: PairedRun, mutated: Files) -> Draft | None:
    """Return an example that catches a mutant, if one is found. It starts from a position if it can."""
    match = Run(run.game, run.moves, [run.game.start()]).story()
    assert match
    assert run.difference
    is_yet_to_come = run.difference.aspect in (Aspect.OFFERED, Aspect.CHANCE)  # or else the last move brought it
    before = len(match.entries) if is_yet_to_come else max(1, len(match.entries) - 1)
    openings = list(scenes.latest_openings(match, before))
    if run.difference.move is not None:
        play_answer(match, run.difference.move)
    _play_on(match)
    for opening in (*openings, None):
        with contextlib.suppress(GdlError):
            draft = _shortest(scenes.scene(match, opening), run.game.files, mutated)
            if draft and draft.passes(run.game.files) and draft.failure(mutated):
                return draft
    return None


def _play_on(match: Match) -> None:
    chooser = PolicyPlayer(Policy(), stream(0, "playing on"))
    for _ in range(_PLAYED_ON):
        if not (match.fault or match.state.is_over):
            play_answer(match, chooser(match.state))


def _shortest(draft: Draft, files: Files, mutated: Files) -> Draft | None:
    stages = Stage(files, draft), Stage(mutated, draft)

    def tried(kept: Sequence[int]) -> Draft | None:
        try:
            return _until_they_part(draft, stages, kept)
        except PlayError:
            return None

    whole = tried(range(len(draft.position or ())))
    if not whole or draft.position is None:
        return whole
    draft = evolve(draft, script=whole.script)
    kept = fewest(len(whole.position or ()), lambda lines: tried(lines) == whole)
    return evolve(whole, position=tuple(line for at, line in enumerate(whole.position or ()) if at in kept))


def _until_they_part(draft: Draft, stages: tuple[Stage, Stage], kept: Sequence[int]) -> Draft | None:
    """Cuts the script where something can first be checked. Raises PlayError if the rules themselves fail."""
    start = stages[0].start(kept)
    script: list[Cue] = []
    theirs: Moment | None = None
    for cue, ours in itertools.chain([(None, start)], follow(start, draft.script)):
        script += [cue] if cue else []
        try:
            theirs = play_cue(theirs.state, cue) if theirs and cue else stages[1].start(kept)
        except PlayError:
            theirs = None
        checks = next(_checks(ours, theirs), None) if theirs else (f"expect {standing(ours.state)}",)
        if checks:
            return evolve(draft, script=tuple(script), checks=checks)
    return None


def _checks(ours: Moment, theirs: Moment) -> Iterator[tuple[str, ...]]:
    """Yield endings for a script that hold under the original rules and not under the mutant, the plainest first."""
    one, other = ours.state, theirs.state
    if (one.is_over or other.is_over) and standing(one) != standing(other):
        yield (f"expect {standing(one)}",)
    for fact in telling_apart(placement_of(one), placement_of(other)):
        yield (f"expect {fact}",)
    if one.is_over and other.is_over:
        for seat, (score, changed) in enumerate(zip(one.result.scores, other.result.scores, strict=True)):
            if score != changed:
                yield (f"expect players[{seat + 1}]'s score is {score}",)
    if one.to_move and other.to_move:
        yield from ((f"refuse {cue.text}",) for cue in _only_at(other, one))
    if not (one.is_over or other.is_over) and (one.is_chance or other.to_move):  # or else a script lets chance pass
        for cue in _only_at(one, other):
            if after := play_cue(one, cue):
                yield (f"{'chance' if one.is_chance else 'choose'} {cue.text}", f"expect {_outcome(ours, after)}")
    told, told_instead = (each.state.game.wording.story(each.nodes, TESTER) for each in (ours, theirs))
    if standing(one) != standing(other):
        yield (f"expect {standing(one)}",)
    for line in told:
        if not any(line in each for each in told_instead):
            yield (f"expect {said(line)}",)
    for line in told_instead:
        if not any(line in each for each in told):
            yield (f"expect not {said(line)}",)


def _only_at(state: State, other: State) -> Iterator[Cue]:
    """Yield the moves that a script can make in one state and not in the other."""
    if state.is_chance:
        possible = cues_at(other)
        yield from (cue for cue in reversed(cues_at(state)) if cue not in possible)
        return
    offered = {_as_matched(option) for option in other.options(due(other))} if other.to_move else set()
    for option in state.options(due(state)):
        if _as_matched(option) not in offered:
            yield Cue(option.seat, Speller(state.game).move(state, option))


def _as_matched(option: Option) -> tuple[str, ...]:
    """Return what a script matches an option by: the names of its parts, which do not say whose board a square is on."""
    return option.action, *(option.game.wording.words(part, TESTER) for part in option.parts)


def _outcome(before: Moment, after: Moment) -> str:
    return next(telling_apart(placement_of(after.state), placement_of(before.state)), standing(after.state))
