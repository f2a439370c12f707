"""What a designer may want to change, in plain words. Only what stands beyond luck is here."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen

from gdl.diagnostics import listed
from gdl.interpreter.runtime.state import DECLINE
from gdl.interpreter.studies.estimates import FEW
from gdl.interpreter.studies.playtest.things import ACTIONS, Things, things_of
from gdl.interpreter.studies.playtest.trials import Forbidden, Nudged
from gdl.interpreter.studies.playtest.verdicts import Contrast, Effect, Ranking, Standing, Verdicts
from gdl.interpreter.studies.playtest.worths import Worth
from gdl.model.types import Piece

from ...display.wording import counted, ordinal, sentence
from . import answers
from .phrases import Results, coming_by, percent, quoted

_NEVER = 500  # games; that something never happened is reported only after so many
_HARDLY_EVER = 0.02
_MOSTLY = 0.5  # bots that finish less than this share of what random players do are going round in circles
_MANY_DRAWS = 0.25
_RUNAWAY = 3  # tenths of a game; it is decided early if the winner is known by then
_DOMINANT = 0.95  # an action that is preferred to all others this often leaves no real choice
_OFTEN = 200  # choices that it takes to say so
_SELDOM = 0.2  # offers in a game
_MOST_NAMED = 3  # things in one finding


@frozen
class Finding:
    kind: str
    subjects: list[str]
    text: str


def findings(verdicts: Verdicts) -> list[Finding]:
    words, things = Results.of(verdicts.playtest.yardstick), things_of(verdicts.playtest.sensible.experiment.game)
    if trouble := _why_bots_cannot_play(verdicts, words):
        advice = "Tell them what to play for with a `bot score = ...` line, and check with an example that a win is possible."
        text = f"The bots cannot play this game, so nothing else is concluded from their play: {trouble}. {advice}"
        return [Finding("bots_cannot_play", [], text)]
    found = [*_of_the_cards(verdicts, things, words), *_of_the_whole(verdicts)]
    for contrast in verdicts.handicaps:
        if isinstance(handicap := contrast.trial.handicap, Forbidden):
            found += _of_an_action(verdicts, contrast, handicap.action, things, words)
    return [*found, *_unused(verdicts, things), *_standing_out(verdicts, things, words)]


def _why_bots_cannot_play(verdicts: Verdicts, words: Results) -> str:
    playtest, tally = verdicts.playtest, verdicts.playtest.sensible.tally
    if verdicts.ladder and (rung := verdicts.ladder[0]).effect is Effect.WORSE and rung.is_notable:
        return f"a sensible one {words.verb} {words.rough(rung.result)}, where a random one {words.verb} {words.rough(rung.usual)}"
    random = playtest.random.tally if playtest.random else tally
    if tally.games >= FEW and tally.finished / tally.games < _MOSTLY * random.finished / max(random.games, 1):
        return f"they finish only {percent(tally.finished / tally.games)} of their games, though random players finish theirs"
    can_be_won = playtest.sensible.experiment.game.lowered.can_be_won
    if (
        can_be_won
        and playtest.seen.choices
        and tally.by_place[0] == tally.finished >= _NEVER
        and random.by_place[0] == random.finished
    ):
        return f"nobody won any of {counted(tally.finished, 'game')}"
    return ""


def _of_the_whole(verdicts: Verdicts) -> Iterator[Finding]:
    playtest = verdicts.playtest
    tally, leads = playtest.sensible.tally, verdicts.leads
    if verdicts.is_unfair:
        shares = [share.value for share in tally.shares(tally.by_place)]
        best, even = ordinal(shares.index(max(shares)) + 1), sum(shares) / len(shares)
        text = f"Turn order matters: the {best} player wins {max(shares):.1%}, where an even share is {even:.1%}."
        yield Finding("unfair", [best], text)
    if answers.skill_matters(verdicts) is False:
        why = "no bot did better than a random one" if playtest.seen.choices else "nobody ever has a choice"
        yield Finding("luck", [], f"It plays as a game of pure luck: {why}.")
    draws = tally.proportion(tally.by_place[0])
    if verdicts.edges and draws.among(verdicts.looked_at).low > _MANY_DRAWS:
        yield Finding("draws", [], f"Among sensible players, nobody wins {percent(draws.value)} of games.")
    if leads.games and (early := leads.leader_wins(_RUNAWAY).share()).among(verdicts.looked_at).low > answers.KNOWN:
        text = f"It is decided early: whoever leads {_RUNAWAY * 10}% of the way through wins {percent(early.value)}."
        yield Finding("decided_early", [], text)


def _does(contrast: Contrast, words: Results) -> str:
    return f"{words.verb} {words.rough(contrast.result)} instead of {words.rough(contrast.usual)}"


def _of_an_action(
    verdicts: Verdicts, contrast: Contrast, action: str, things: Things, words: Results
) -> Iterator[Finding]:
    seen, thing = verdicts.playtest.seen, (ACTIONS, things.actions.index(action))
    if action == DECLINE:
        return
    times_taken = seen.uses[thing].times if thing in seen.uses else 0
    is_mostly_forced = times_taken > 2 * seen.offers.taken[thing]
    if is_mostly_forced or seen.offers.offered[thing] < _SELDOM * seen.games:
        return  # forbidding it says little about it
    if contrast.effect is Effect.NONE:
        bound = words.gap(abs(contrast.gain.value) + contrast.gain.margin)
        rate = seen.offers.rate(thing) or 0
        yield Finding(
            "useless",
            [action],
            f"{quoted(action)} {'is hardly ever worth it' if rate < _HARDLY_EVER else 'is not needed'}: a bot that is"
            f" forbidden it does as well, to within {bound} points. Bots take it {percent(rate)} of the times that they"
            " have the choice.",
        )
    elif contrast.effect is Effect.BETTER and contrast.is_notable:
        yield Finding(
            "trap", [action], f"{quoted(action)} is a trap: a bot that is forbidden it {_does(contrast, words)}."
        )
    elif contrast.effect is Effect.WORSE and contrast.is_notable:
        rate = seen.contests.rate(thing) or 0
        takes_cards = any(each.name == action and isinstance(each.type, Piece) for each in things.families)
        if rate >= _DOMINANT and seen.contests.offered[thing] >= _OFTEN and not takes_cards:  # those are tried singly
            yield Finding(
                "too_strong",
                [action],
                f"{quoted(action)} may be too strong: bots prefer it to any other action {percent(rate)} of the time,"
                f" and one that is forbidden it {_does(contrast, words)}.",
            )


def _of_the_cards(verdicts: Verdicts, things: Things, words: Results) -> Iterator[Finding]:
    def evidence(worth: Worth, it: str) -> str:
        gap = f"{words.gap(abs(worth.value))} points {'more' if worth.value > 0 else 'less'}"
        peers = listed(map(things.name, worth.peers[:_MOST_NAMED]))
        return (
            f"A bot that prefers {it} {words.verb} {gap} than one that goes without it. For others that are about as"
            f" hard to get, such as {peers}, that figure is {words.gap(worth.usual, signed=True)}."
        )

    gains = {each.trial.handicap: each.gain.value for each in verdicts.handicaps}
    weak, named = [], set()
    for card in (each for each in verdicts.cards if each.stands_out):
        worth, name = card.worth, things.name(card.worth.thing)
        if name in named:
            continue
        named.add(name)
        if card.stands_out > 0 and worth.value > card.margin:
            yield Finding("too_strong", [name], f"Weaken {name}, or make it harder to get. {evidence(worth, 'it')}")
        elif card.stands_out < 0 and worth.value < -card.margin and gains[Nudged(worth.thing, takes=True)] < 0:
            weak.append(worth)
    if weak:
        names, them = [things.name(each.thing) for each in reversed(weak)], "it is" if len(weak) == 1 else "they are"
        advice = f"Strengthen {listed(names)}, unless {them} meant as a penalty, or for plans that a bot cannot make."
        yield Finding("never_worth_it", names, f"{advice} {evidence(weak[-1], names[0])}")


def _unused(verdicts: Verdicts, things: Things) -> Iterator[Finding]:
    seen, simulation = verdicts.playtest.seen, verdicts.playtest.sensible
    at_random = verdicts.playtest.seen_at_random
    offered = {standing.name for standing in verdicts.actions}
    offered |= {things.name(thing) for thing in (*at_random.uses, *at_random.offers.offered) if thing[0] == ACTIONS}
    idle = [name for name in things.actions if name in things.declared_actions - offered]
    if idle and seen.games >= _NEVER:
        text = f"In {counted(seen.games, 'game')}, nobody had the chance to {listed(map(quoted, idle), 'or')}."
        yield Finding("never_offered", idle, text)
    endings, tally = simulation.experiment.game.lowered.endings, simulation.tally
    reached = {claim.name for at, claim in enumerate(endings, 1) if tally.endings[at]}
    unmet = list(dict.fromkeys(claim.name for claim in endings if claim.kind.is_win and claim.name not in reached))
    if unmet and tally.finished >= _NEVER:
        text = f"In {counted(tally.finished, 'game')}, nobody won by {listed(map(quoted, unmet), 'or')}."
        yield Finding("never_won", unmet, text)


def _standing_out(verdicts: Verdicts, things: Things, words: Results) -> Iterator[Finding]:
    """Report each thing that stands out, but only in its first family, since a card that is bought is also held.

    A card that has been tried is left out unless that experiment agrees.
    """
    tried = {
        (things.families[card.worth.thing[0]].type, card.worth.thing[1], card.stands_out) for card in verdicts.cards
    }
    told = {(type, code, direction) for type, code, _ in tried for direction in (1, -1)} - tried
    for ranking in verdicts.rankings:
        for direction in (1, -1):
            keys = {each: (ranking.family.type, each.thing[1], direction) for each in ranking.standings}
            fresh = [each for each, key in keys.items() if each.stands_out == direction and key not in told]
            told.update(keys[each] for each in fresh)
            if fresh:
                yield _goes_with(ranking, sorted(fresh, key=_distance, reverse=True), direction, words)


def _distance(standing: Standing) -> float:
    assert standing.result and standing.usual is not None
    return abs(standing.result.value - standing.usual)


def _goes_with(ranking: Ranking, standings: list[Standing], direction: int, words: Results) -> Finding:
    named = standings[:_MOST_NAMED]
    subject = sentence(coming_by(ranking.family, listed((each.name for each in named), "or")))
    results = listed((words.rough(each.result.value) for each in named if each.result), "or")
    if ranking.family.is_ordered:
        usual = f"{listed((words.rough(each.usual or 0) for each in named), 'or')} for those next to it"
    else:
        usual = f"{words.rough(ranking.usual or 0)} for the usual one"
    text = f"{subject} goes with {words.going_with(direction)}: that player {words.verb} {results}, against {usual}."
    if more := len(standings) - len(named):
        text += f" So {'does' if more == 1 else 'do'} {more:,} more."
    kind = "goes_with_winning" if direction > 0 else "goes_with_losing"
    return Finding(kind, [each.name for each in standings], text)
