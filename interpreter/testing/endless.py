"""Finds where a game that never ends went wrong: the earliest position from which random play cannot finish."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve, frozen

from gdl.diagnostics import Diagnostic

from ..core.reference import Answer
from ..engines.protocol import STATUS, Job, Policy, Status
from ..runtime.state import State
from . import delta_debugging
from .checked_run import Run, checked_run, has_sealed_answers, replaying
from .configurations import Configuration
from .findings import Finding, FindingKind
from .shrinking import FaultShrinker, with_players

# So many random games must all fail to finish, for a position to count as a dead end.
_TRIALS_NATIVE = 30
_TRIALS_REFERENCE = 2
_FEWEST_TRIAL_TURNS = 200  # so that a low `limit` does not make a slow position look like a dead end
_MORE_DEAD_ENDS = 4  # that the native engine looks for, in the hope of a shorter
_LOOKED_THROUGH = 2000  # games, for each of those


@frozen
class Overlong:
    """A random game that passed the limit on turns."""

    configuration: Configuration
    answers: Sequence[Answer]

    def as_found(self) -> Run:
        """Return the failure as it stands before any search. It has no moves, since replaying them may take long."""
        model = self.configuration.game.model
        run = checked_run(self.configuration.game, replaying(()), model.turn_limit, inspect=False)
        message = f"a random game passed the limit of {model.turn_limit:,} turns"
        run.finding = Finding(FindingKind.TOO_LONG, Diagnostic(message, (model.turn or model.play).span))
        return run


def rest_of(run: Run, seed: int, policy: Policy, limit: int) -> Job | None:
    """Return the job that plays on from where a run was stopped, or None if there is no more to play."""
    if run.finding or run.states[-1].is_over or has_sealed_answers(run.states[-1]):
        return None
    return Job(seed, range(1), limit, policy, run.states[-1])


def played_on(configuration: Configuration, run: Run, seed: int) -> list[Answer] | None:
    """Play on at random from a run. Return all the answers if the game passes the limit on turns, or else None."""
    job = rest_of(run, seed, Policy(), configuration.game.model.turn_limit)
    if not job or configuration.engine.play(job).column(STATUS)[0] != Status.TOO_LONG:
        return None
    return [*run.answers, *configuration.engine.trace(job, 0)]


def find_dead_end(shrinker: FaultShrinker, overlong: Overlong, look_further: bool) -> None:
    """Make the shrinker's best game one that leads to a dead end. With `look_further`, other games are tried too."""
    configuration, configurations, seed = overlong.configuration, shrinker.configurations, shrinker.seed
    shrinker.best = earliest(configuration, overlong.answers, seed)
    assert shrinker.best.finding
    if shrinker.best.finding.kind == FindingKind.TOO_LONG:
        return
    if not _is_endless(shrinker.best):
        shrinker.shrink()
        return
    if look_further:
        shrinker.best = _without_idle_turns(configuration, shrinker.best, seed)
        fewest_players = with_players(shrinker.best, configurations, configurations[0].players) or configuration
        for other in dict.fromkeys([configurations[0], fewest_players]):
            if _look_in(other, shrinker):
                configuration = other
    shrinker.best = confirmed(configuration, shrinker.best, seed)


def _look_in(configuration: Configuration, shrinker: FaultShrinker) -> bool:
    """Looks for shorter dead ends in fresh games. Gives whether it found any."""
    if not configuration.engine.is_native:
        return False
    before = shrinker.best
    for attempt in range(_MORE_DEAD_ENDS):
        can_be_beaten = shrinker.best.turns > 0 or configuration.players < shrinker.best.game.players
        found = _another(configuration, shrinker.seed + 1 + attempt) if can_be_beaten else None
        if not found:
            break
        if found.size < shrinker.best.size:
            shrinker.best = found
    return shrinker.best is not before


def _another(configuration: Configuration, seed: int) -> Run | None:
    """Look through fresh games, and return one that leads to a dead end, if any does."""
    job = Job(seed, range(_LOOKED_THROUGH), configuration.game.model.turn_limit, until=(Status.TOO_LONG,))
    statuses = configuration.engine.play(job).column(STATUS)
    if statuses[-1] != Status.TOO_LONG:
        return None
    found = earliest(configuration, configuration.engine.trace(job, len(statuses) - 1), seed)
    return _without_idle_turns(configuration, found, seed) if _is_endless(found) else None


def _is_endless(run: Run) -> bool:
    return bool(run.finding and run.finding.kind == FindingKind.ENDLESS)


def _without_idle_turns(configuration: Configuration, run: Run, seed: int) -> Run:
    """Return the game without its idle turns if that too comes to a dead end, and otherwise the game as it is."""
    shorter = checked_run(
        configuration.game,
        delta_debugging.replaying_loosely(delta_debugging.without_idle_turns(run)),
        run.turns,
        inspect=False,
    )
    if shorter.size < run.size and (answers := played_on(configuration, shorter, seed)):
        found = earliest(configuration, answers, seed)
        if _is_endless(found) and found.size < run.size:
            return found
    return run


def _is_dead(configuration: Configuration, state: State, seed: int, scale: int = 1) -> bool:
    trials = _TRIALS_NATIVE if configuration.engine.is_native else _TRIALS_REFERENCE
    games = range(trials * scale)
    turns = max(configuration.game.model.turn_limit, _FEWEST_TRIAL_TURNS)
    job = Job(seed, games, turns, start=state, until=(Status.FINISHED, Status.FAULT))
    return not state.is_over and configuration.engine.play(job).column(STATUS)[-1] not in job.until


def earliest(configuration: Configuration, answers: Sequence[Answer], seed: int) -> Run:
    """Return a game that passed the limit on turns, cut at its first dead end.

    Every position after a dead end is one too. So the game is replayed until it is in one, and then bisected.
    """
    model, reach = configuration.game.model, 128
    while True:
        run = checked_run(configuration.game, replaying(answers), min(reach, model.turn_limit), inspect=False)
        places = [place for place, state in enumerate(run.states) if not has_sealed_answers(state)]
        if run.finding or _is_dead(configuration, run.states[places[-1]], seed):
            break
        if reach >= model.turn_limit:
            message = f"random play passed the limit of {model.turn_limit:,} turns, although the game could still end"
            hint = f"If games really are this long, say so: `limit {model.turn_limit * 10} turns`."
            return evolve(
                run,
                finding=Finding(FindingKind.TOO_LONG, Diagnostic(message, (model.turn or model.play).span, hint)),
            )
        reach *= 4
    if run.finding:
        return run
    low, high = 0, len(places) - 1
    while low < high:
        middle = (low + high) // 2
        if _is_dead(configuration, run.states[places[middle]], seed):
            high = middle
        else:
            low = middle + 1
    return _story(configuration, answers, places[high])


def _story(configuration: Configuration, answers: Sequence[Answer], length: int) -> Run:
    """Return the first `length` moves of a game, with a finding that they lead to a dead end."""
    model = configuration.game.model
    run = checked_run(configuration.game, replaying(answers[:length]), model.turn_limit, inspect=False)
    message = f"this game never ends: from the last position, no random game finished in {model.turn_limit:,} turns"
    hint = "Give the players a way on from there, or add an `end` for it."
    run.finding = Finding(FindingKind.ENDLESS, Diagnostic(message, (model.turn or model.play).span, hint))
    run.whole_game = answers
    return run


def confirmed(configuration: Configuration, best: Run, seed: int) -> Run:
    """Check a dead end with far more games, since a few can miss a narrow way out. If one escapes, go a move later."""
    while len(best.moves) < len(best.whole_game):
        last = best.states[-1]
        if not has_sealed_answers(last) and _is_dead(configuration, last, seed + 1, scale=10):
            break
        best = _story(configuration, best.whole_game, len(best.moves) + 1)
    return best
