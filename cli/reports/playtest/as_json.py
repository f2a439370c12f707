"""A playtest's report, as JSON. Its top level has the keys of a simulation, for the games of sensible bots."""

from __future__ import annotations

from typing import Any

import attrs

from gdl.interpreter.studies.estimates import Estimate, Sample
from gdl.interpreter.studies.playtest.leads import STAGES, Leads
from gdl.interpreter.studies.playtest.things import Things, things_of
from gdl.interpreter.studies.playtest.trials import Forbidden, Nudged
from gdl.interpreter.studies.playtest.verdicts import CardVerdict, Contrast, Ranking, Standing, Verdicts

from .. import simulation
from ..simulation import estimate_json
from . import answers
from .findings import findings
from .phrases import Results, family_title


def of_playtest(verdicts: Verdicts) -> dict[str, Any]:
    playtest = verdicts.playtest
    things, forbidden, nudged = things_of(playtest.sensible.experiment.game), {}, []
    for each in verdicts.handicaps:
        match each.trial.handicap:
            case Forbidden(action):
                forbidden[action] = _contrast(each)
            case Nudged(thing, takes):
                action = things.families[thing[0]].name
                nudged.append({"action": action, "name": things.name(thing), "takes": takes, **_contrast(each)})
    ladder = [{"bot": rung.trial.bot, "others": rung.trial.others, **_contrast(rung)} for rung in verdicts.ladder]
    return {
        **simulation.as_json(playtest.sensible),
        "interrupted": playtest.interrupted,
        "seconds": playtest.seconds,
        "random": simulation.as_json(playtest.random) if playtest.random else None,
        "answers": {answer.key: answer.text for answer in answers.answers(verdicts)},
        "findings": [attrs.asdict(finding) for finding in findings(verdicts)],
        "looked_at": verdicts.looked_at,
        "results_are": Results.of(playtest.yardstick).verb,
        "skill": {"matters": answers.skill_matters(verdicts), "ladder": ladder},
        "actions": {each.name: {**_standing(each), "forbidden": forbidden.get(each.name)} for each in verdicts.actions},
        "nudges": nudged,
        "cards": [_card(each, things) for each in verdicts.cards],
        "things": list(map(_ranking, verdicts.rankings)),
        "lead": _lead(verdicts.leads),
    }


def _card(card: CardVerdict, things: Things) -> dict[str, Any]:
    worth = card.worth
    return {
        "name": things.name(worth.thing),
        "action": things.families[worth.thing[0]].name,
        "games": worth.games,
        "worth": estimate_json(Estimate(worth.value, worth.value - card.margin, worth.value + card.margin)),
        "peers": list(map(things.name, worth.peers)),
        "usual": worth.usual if worth.peers else None,
        "stands_out": card.stands_out,
    }


def _contrast(contrast: Contrast) -> dict[str, Any]:
    return {
        "games": contrast.games,
        "unfinished": len(contrast.trial.rows) - contrast.games,
        "result": contrast.result if contrast.games else None,
        "usual": contrast.usual,
        "gain": estimate_json(contrast.gain),
        "effect": contrast.effect,
    }


def _standing(standing: Standing) -> dict[str, Any]:
    result = estimate_json(standing.result) if standing.result else None
    return {"per_game": standing.per_game, "taken": standing.taken, "result": result}


def _ranking(ranking: Ranking) -> dict[str, Any]:
    family = ranking.family
    members = [{"name": each.name, **_standing(each), "stands_out": each.stands_out} for each in ranking.standings]
    named = {"title": family_title(family), "source": family.source, "name": family.name, "part": family.part}
    return {**named, "usual": ranking.usual, "members": members}


def _lead(leads: Leads) -> dict[str, Any] | None:
    if not leads.games:
        return None
    stage = answers.known_from(leads)
    return {
        "games": leads.games,
        "changes": estimate_json(Sample.of(leads.changes.items()).mean()),
        "never_changes": leads.changes[0] / leads.games,
        "leader_wins": [{"at": at / 10, **estimate_json(leads.leader_wins(at).share())} for at in STAGES],
        "known_from": stage / 10 if stage else None,
    }
