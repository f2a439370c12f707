"""A designer's questions, each answered in a sentence or two."""

from __future__ import annotations

from attrs import frozen

from gdl.diagnostics import listed
from gdl.interpreter.studies.estimates import FEW, Sample
from gdl.interpreter.studies.playtest.leads import STAGES, Leads
from gdl.interpreter.studies.playtest.verdicts import Contrast, Effect, Verdicts
from gdl.interpreter.studies.simulating import Simulation
from gdl.interpreter.studies.tallies import Unit, unit_for

from ...display.wording import changed_settings, counted, ordinal, sentence
from .. import balance
from .phrases import Results, amount, percent, quoted

KNOWN = 0.9  # how often the leader has to go on to win, for the winner to count as known
_TOO_FEW = "There were too few games to tell."
_MOST_ENDINGS = 4
_ENOUGH_WATCHED = 500  # games; with fewer, the report warns that little can stand out
_NOT_QUITE = 0.8  # the worst seat's wins over the best's; a game with less is plainly unfair


@frozen
class Answer:
    key: str
    question: str
    text: str


def heading(verdicts: Verdicts) -> str:
    playtest = verdicts.playtest
    experiment = playtest.sensible.experiment
    table = ", ".join([counted(experiment.players, "player"), *changed_settings(experiment.game.model)])
    games = sum(map(len, playtest.rows.values())) + sum(len(trial.rows) for trial in playtest.trials)
    return f"{table}; {counted(games, 'game')} among bots in {playtest.seconds:.0f} s (--seed {experiment.seed})"


def cautions(verdicts: Verdicts) -> list[str]:
    playtest = verdicts.playtest
    lines = ["Stopped early: this is what had been played so far."] if playtest.interrupted else []
    for kind, simulation in (("sensible", playtest.sensible), ("random", playtest.random)):
        if simulation:
            lines += [f"Among {kind} bots, {line}" for line in balance.mishaps(simulation)]
    if 0 < playtest.seen.games < _ENOUGH_WATCHED and not playtest.interrupted:
        lines.append(
            f"Cards, squares and the lead rest on only {counted(playtest.seen.games, 'game')}, in which little can"
            " stand out. For more, raise --seconds or --games."
        )
    return lines


def method(verdicts: Verdicts) -> list[str]:
    """Return the caveats that a reader needs, so as not to read too much into the report."""
    lines = [
        "The players are bots. A sensible one looks a move or so ahead and plans nothing, so people may find more."
        " Something that goes with winning need not cause it: those who are already ahead may be the ones who get it."
    ]
    if verdicts.looked_at:
        lines.append(
            f"The findings and the margins allow for the {counted(verdicts.looked_at, 'thing')} looked at:"
            " luck alone brings a finding in about one playtest in twenty, or fewer."
        )
    if any(winners.bit_count() > 1 for winners in verdicts.playtest.sensible.tally.by_place):
        lines.append("By turn order, a shared win is split. Elsewhere it counts as a win for each who shares it.")
    if (yardstick := verdicts.playtest.yardstick) and yardstick.has_draws:
        lines.append("For skill, actions, cards and squares, a game that nobody wins counts as an even share of a win.")
    return lines


def answers(verdicts: Verdicts) -> list[Answer]:
    """Answer each question that applies to the game, if the playtest got far enough to answer it."""
    playtest = verdicts.playtest
    if not playtest.sensible.tally.finished:
        return [Answer("length", "How long is it?", "No game among sensible players came to an end.")]
    found = [
        Answer("length", "How long is it?", _length(verdicts)),
        Answer("fairness", "Is it fair?", fairness(verdicts)),
        Answer("endings", "How does it end?", _endings(playtest.sensible)),
        Answer("skill", "Does skill matter?", skill(verdicts)),
        Answer("lead", "Does the lead change hands?", _lead(verdicts)),
    ]
    return [answer for answer in found if answer.text]


def _length(verdicts: Verdicts) -> str:
    tally, random = verdicts.playtest.sensible.tally, verdicts.playtest.random
    if not (unit := unit_for([tally])):
        return balance.NO_LENGTH
    short, long = balance.length_at(tally, unit, 0.1), balance.length_at(tally, unit, 0.9)
    text = "" if unit is Unit.TURNS else "It is not played in turns, so all the players' choices are counted. "
    if len(tally.lengths(unit)) == 1:
        text += f"Sensible players always took {counted(short, unit.singular)}."
    else:
        spread = f"from {short:,} to {long:,}" if short < long else f"{short:,}"
        mean = amount(tally.length(unit).mean().value)
        text += f"Sensible players take about {mean} {unit}, and most games take {spread}."
    if random and random.tally.finished and verdicts.playtest.seen.choices:
        text += f" Random players take {amount(random.tally.length(unit).mean().value)}."
    return text


def fairness(verdicts: Verdicts) -> str:
    yardstick, tally = verdicts.playtest.yardstick, verdicts.playtest.sensible.tally
    if not (yardstick and yardstick.has_rivals):
        return ""
    if not verdicts.edges:
        return _TOO_FEW
    shares = [share.value for share in tally.shares(tally.by_place)]
    if not any(shares):
        return "Nobody won any game among sensible players."
    if not any(edge.excludes_zero for edge in verdicts.edges):
        most = max(abs(edge.value) + edge.margin for edge in verdicts.edges)
        return f"No seat has an edge that these games can tell from luck. Any edge is under {100 * most:.1f} points."
    best, worst = shares.index(max(shares)), shares.index(min(shares))
    verdict = "Nearly"
    if verdicts.is_unfair:
        verdict = "Not quite" if shares[worst] > _NOT_QUITE * shares[best] else "No"
    return (
        f"{verdict}. The {ordinal(best + 1)} player wins {shares[best]:.1%} of games,"
        f" and the {ordinal(worst + 1)} {shares[worst]:.1%}."
    )


def _endings(simulation: Simulation) -> str:
    tally = simulation.tally
    shares = sorted(((each.value, name) for name, each in balance.endings(simulation).items()), reverse=True)
    ways = [f"{quoted(name)} ({percent(share)})" for share, name in shares if share]
    if len(ways) > _MOST_ENDINGS:
        ways[_MOST_ENDINGS - 1 :] = [f"in {len(ways) - _MOST_ENDINGS + 1} rarer ways"]
    text = f"By {listed(ways, 'or')}." if len(ways) > 1 else f"Always by {quoted(shares[0][1])}."
    if 0 < tally.by_place[0] < tally.finished:
        text += f" Nobody wins {percent(tally.by_place[0] / tally.finished)} of games."
    return text


def skill_matters(verdicts: Verdicts) -> bool | None:
    """Return whether better bots do better, or None if the games cannot tell."""
    seen = verdicts.playtest.seen
    if any(rung.effect is Effect.BETTER for rung in verdicts.ladder):
        return True
    if seen.games >= FEW and not seen.choices:
        return False
    is_level = verdicts.ladder and verdicts.ladder[0].effect is Effect.NONE
    return False if is_level and all(rung.effect is not Effect.WORSE for rung in verdicts.ladder) else None


def skill(verdicts: Verdicts) -> str:
    words, matters = Results.of(verdicts.playtest.yardstick), skill_matters(verdicts)
    if matters is None and (yardstick := verdicts.playtest.yardstick) and not yardstick.varies:
        return "Every game had the same winners and the same scores, so there is nothing to tell it by."
    if not verdicts.ladder:
        return "No. Nobody ever had a choice to make, so it is all luck." if matters is False else ""
    first, *rest = verdicts.ladder
    if first.games < FEW:
        return _TOO_FEW
    verdict = "These games cannot tell."
    if matters:
        is_notable = any(rung.effect is Effect.BETTER and rung.is_notable for rung in verdicts.ladder)
        verdict = "Yes." if is_notable else "A little."
    elif matters is False:
        verdict = "Not that these bots can find: it plays as a game of luck."
    is_alone = verdicts.playtest.sensible.tally.players == 1
    text = (
        f"{verdict} {'A sensible player' if is_alone else 'Among random players, a sensible one'} {words.verb}"
        f" {words.rough(first.result)}, where a random one {words.verb} {words.rough(first.usual)}."
    )
    search = next((rung for rung in rest if rung.trial.others == "sensible"), None)
    return f"{text} {_thinking_ahead(search, words)}".strip()


def _thinking_ahead(rung: Contrast | None, words: Results) -> str:
    if not rung or rung.games < FEW:
        return ""
    if rung.effect is Effect.BETTER:
        return (
            f"Thinking further ahead pays: a bot that does {words.verb} {words.rough(rung.result)},"
            f" where a sensible one {words.verb} {words.rough(rung.usual)}."
        )
    return f"In {counted(rung.games, 'game')}, thinking further ahead brought no gain that could be told from luck."


def known_from(leads: Leads) -> int | None:
    """Return the first tenth of a game after which the leader nearly always wins, or None if there is none."""
    unsure = [stage for stage in STAGES if leads.leader_wins(stage).share().value < KNOWN]
    stage = max(unsure, default=0) + 1
    return stage if stage in STAGES else None


def _lead(verdicts: Verdicts) -> str:
    if not (leads := verdicts.leads).games:
        return _TOO_FEW if verdicts.playtest.seen.courses else ""
    changes, halfway = Sample.of(leads.changes.items()).mean().value, leads.leader_wins(5).share().value
    if stage := known_from(leads):
        known = f"from {stage * 10}% of the way through, the leader wins nine times in ten or more"
    else:
        late = percent(leads.leader_wins(STAGES[-1]).share().value)
        known = f"it stays open to the end: with a tenth of the game left, the leader wins {late}"
    return (
        f"In {percent(1 - leads.changes[0] / leads.games)} of games, and on average {changes:.1f} times a game."
        f" Whoever leads halfway wins {percent(halfway)}. {sentence(known)}."
    )
