"""The figures behind a playtest's answers, as tables of text that the terminal and the page both show."""

from __future__ import annotations

from attrs import frozen

from gdl.interpreter.studies.playtest.leads import STAGES
from gdl.interpreter.studies.playtest.running import Playtest
from gdl.interpreter.studies.playtest.things import things_of
from gdl.interpreter.studies.playtest.trials import Forbidden, Nudged
from gdl.interpreter.studies.playtest.verdicts import Contrast, Effect, Ranking, Standing, Verdicts
from gdl.interpreter.studies.simulating import Simulation

from ...display.wording import counted, spoken
from .. import balance
from .phrases import NONE_STANDS_OUT, Results, family_title, percent, standing_out

_SHOWN_TOPICS = (balance.LENGTH, balance.WINS, balance.SCORES, balance.ENDINGS, balance.FIGURES)
STAR = "A star marks what is beyond luck."


@frozen
class Line:
    cells: list[str]  # the first is its label
    is_marked: bool = False
    is_heading: bool = False


@frozen
class Table:
    title: str
    headings: list[str]
    lines: list[Line]
    note: str = ""


def simulations(playtest: Playtest) -> dict[str, Simulation]:
    return {kind: each for kind, each in (("sensible", playtest.sensible), ("random", playtest.random)) if each}


def side_by_side(playtest: Playtest) -> Table:
    columns, topics = simulations(playtest), dict[str, dict[str, list[str]]]()
    for column, simulation in enumerate(columns.values()):
        for topic in balance.topics(simulation, [each.tally for each in columns.values()]):
            for row in topic.rows if topic.title in _SHOWN_TOPICS else ():
                cells = topics.setdefault(topic.title, {}).setdefault(row.label, ["-"] * len(columns))
                cells[column] = f"{row.value} ±{row.number(row.estimate.margin).removesuffix('%')}"
    lines = []
    for title in filter(topics.__contains__, _SHOWN_TOPICS):
        lines.append(Line([title], is_heading=True))
        lines += [Line([label, *cells]) for label, cells in topics[title].items()]
    games = " and ".join(f"{each.tally.games:,} {kind}" for kind, each in columns.items())
    return Table("Sensible and random players", ["", *columns], lines, f"From {games} games, with 95% margins.")


def _gain(contrast: Contrast, words: Results) -> str:
    star = "*" if contrast.effect in (Effect.BETTER, Effect.WORSE) else ""
    return f"{words.gap(contrast.gain.value, signed=True)} ±{words.gap(contrast.gain.margin)}{star}"


def ladder(verdicts: Verdicts) -> Table:
    words, lines = Results.of(verdicts.playtest.yardstick), []
    is_alone = verdicts.playtest.sensible.tally.players == 1
    for rung in verdicts.ladder:
        label = f"{rung.trial.bot} {'against' if is_alone else 'among'} {rung.trial.others}"
        cells = [label, words.exact(rung.result) if rung.games else "-", _gain(rung, words), f"{rung.games:,}"]
        lines.append(Line(cells, rung.effect is Effect.BETTER))
    note = (
        "The gain is in points, over what a weaker bot gets in that seat. An easy bot is a sensible one that makes two"
        f" choices in five at random, and a search thinks further ahead. {STAR}"
    )
    return Table("Skill", ["one bot", words.verb, "gain", "games"], lines, note)


def _cells(standing: Standing, words: Results) -> list[str]:
    """How often it came up, and how its player did."""
    result = "-"
    if standing.result:
        star = "*" if standing.stands_out else ""
        result = f"{words.exact(standing.result.value)} ±{words.gap(standing.result.margin)}{star}"
    return [f"{standing.per_game:,.2f}", "-" if standing.taken is None else percent(standing.taken), result]


def actions(verdicts: Verdicts) -> Table:
    words = Results.of(verdicts.playtest.yardstick)
    lines = [Line([spoken(each.name), *_cells(each, words)]) for each in verdicts.actions]
    note = (
        f'"Taken" is of the times that it could be taken or left, and "{words.verb}" is how the player who took it did'
        f" in the end. From {counted(verdicts.playtest.seen.games, 'game')}."
    )
    return Table("Actions", ["", "a game", "taken", words.verb], lines, note)


def handicaps(verdicts: Verdicts) -> Table:
    words, things = Results.of(verdicts.playtest.yardstick), things_of(verdicts.playtest.sensible.experiment.game)
    lines = []
    for each in verdicts.handicaps:
        match each.trial.handicap:
            case Forbidden(action):
                label = f"may not {spoken(action)}"
            case Nudged(thing, takes):
                action = spoken(things.families[thing[0]].name)
                label = f"{'takes' if takes else 'passes up'} {things.name(thing)} once ({action})"
        cells = [label, words.exact(each.result) if each.games else "-", _gain(each, words), f"{each.games:,}"]
        lines.append(Line(cells, each.effect in (Effect.BETTER, Effect.WORSE)))
    note = f"One sensible bot is held to this, and any others are not. It still takes an action that is its only option. {STAR}"
    return Table("What a bot loses", ["one bot", words.verb, "gain", "games"], lines, note)


def ranked(ranking: Ranking, words: Results, most: int) -> Table:
    """From the best to the worst. Of more than `most`, those that stand out are kept, and then both ends."""
    standings = sorted(ranking.standings, key=lambda each: (not each.result, -each.result.value if each.result else 0))
    known = sum(each.result is not None for each in standings)

    def priority(place: int) -> tuple[bool, bool, int]:
        return not standings[place].stands_out, place >= known, min(place, abs(known - 1 - place))

    kept = [standings[place] for place in sorted(sorted(range(len(standings)), key=priority)[:most])]
    lines = [Line([each.name, *_cells(each, words)], bool(each.stands_out)) for each in kept]
    headings = ["", "a game", "taken", words.verb]
    if all(each.taken is None for each in kept):
        for cells in (headings, *(line.cells for line in lines)):
            del cells[2]
    notes = (
        [] if ranking.usual is None else [f"With the usual one, a player {words.verb} {words.exact(ranking.usual)}."]
    )
    if any(each.stands_out for each in kept):
        notes.append(standing_out(ranking))
    elif ranking.usual is not None:
        notes.append(NONE_STANDS_OUT)
    if len(kept) < len(standings):
        notes.append(f"These are {len(kept)} of {len(standings):,}.")
    return Table(family_title(ranking.family), headings, lines, " ".join(notes))


def leader_wins(verdicts: Verdicts) -> dict[str, float]:
    """By how far the game has got. It is empty if there were too few games."""
    leads = verdicts.leads
    return {f"{stage * 10}%": leads.leader_wins(stage).share().value for stage in STAGES if leads.games}


LEAD_TITLE = "How often the leader wins, by how far the game has got"
LEAD_NOTE = (
    "The leader is whoever is likeliest to win, by a forecast that sees every secret and is fitted to other games."
)
