"""A playtest's report, as a document: the answers and findings, and then the figures behind them."""

from __future__ import annotations

from collections.abc import Sequence

from gdl.interpreter.studies.playtest.leads import STAGES, Leads
from gdl.interpreter.studies.playtest.running import Playtest
from gdl.interpreter.studies.playtest.things import Source, things_of
from gdl.interpreter.studies.playtest.trials import Forbidden
from gdl.interpreter.studies.playtest.verdicts import Contrast, Effect, Ranking, Standing, Verdicts
from gdl.model import Model
from gdl.model.types import Square

from ...display.geometry import Geometry
from ...display.wording import counted, spoken
from .. import balance
from .. import document as d
from ..balance import Topic
from . import answers
from .findings import findings
from .phrases import Results, amount, family_title, percent, quoted

_SHOWN_TOPICS = (Topic.LENGTH, Topic.WINS, Topic.SCORES, Topic.ENDINGS, Topic.FIGURES)
_STAR = "A star marks what is beyond luck."
_NONE_STANDS_OUT = "None stands out by enough to be sure that it matters."
_FEW_ROWS = 10  # that are shown of one family at first
_MOST_ROWS = 300  # that a page can unfold
_LEAST_RANGE = 3  # margins that a heat map's colors span, so that a board whose squares differ only by luck stays pale


def report(verdicts: Verdicts) -> d.Document:
    playtest, words = verdicts.playtest, Results.of(verdicts.playtest.yardstick)
    found = [each.text for each in findings(verdicts)]
    blocks = [
        d.Paragraph(answers.heading(verdicts)),
        *d.paragraphs(*answers.cautions(verdicts), tone=d.Tone.CAUTION),
        d.Section(
            "What to look at", [d.Bullets(found) if found else d.Paragraph("Nothing stands out in these games.")]
        ),
        d.Section("In short", [d.Definitions({each.question: each.text for each in answers.answers(verdicts)})]),
        *_side_by_side(playtest),
        *_ladder(verdicts, words),
        *_actions(verdicts, words),
        *_handicaps(verdicts, words),
        *_cards(verdicts, words),
        *_rankings(verdicts, words),
        *_lead(verdicts.leads),
        d.Section("How to read this", d.paragraphs(*answers.method(verdicts))),
    ]
    return d.Document(playtest.sensible.experiment.game.title, blocks)


def _table_section(title: str, headings: list[str], rows: Sequence[d.Row | d.Subheading], note: str) -> list[d.Block]:
    """Return a section with a table and a note under it, or nothing if the table has no rows."""
    return [d.Section(title, [d.Table(headings, rows), d.Paragraph(note, d.Tone.ASIDE)])] if rows else []


def _side_by_side(playtest: Playtest) -> list[d.Block]:
    columns = {kind: each for kind, each in (("sensible", playtest.sensible), ("random", playtest.random)) if each}
    topics: dict[Topic, dict[str, list[d.Cell]]] = {}
    for column, simulation in enumerate(columns.values()):
        for group in balance.groups(simulation, [each.tally for each in columns.values()]):
            for each in group.statistics:
                cells = topics.setdefault(group.topic, {}).setdefault(each.label, [d.Cell("-")] * len(columns))
                cells[column] = d.Cell(each.value, each.margin)
    rows: list[d.Row | d.Subheading] = []
    for topic in _SHOWN_TOPICS:
        if topic in topics:
            rows += [d.Subheading(topic), *(d.Row(label, cells) for label, cells in topics[topic].items())]
    games = " and ".join(f"{each.tally.games:,} {kind}" for kind, each in columns.items())
    note = f"From {games} games, with 95% margins."
    return _table_section("Sensible and random players", ["", *columns], rows, note) + balance.histogram_section(
        columns
    )


def _contrast_row(label: str, contrast: Contrast, words: Results, is_marked: bool) -> d.Row:
    star = "*" if contrast.effect in (Effect.BETTER, Effect.WORSE) else ""
    result = d.Cell(words.exact(contrast.result) if contrast.games else "-")
    gain = d.Cell(words.gap(contrast.gain.value, signed=True), f"±{words.gap(contrast.gain.margin)}{star}")
    return d.Row(label, [result, gain, d.Cell(f"{contrast.games:,}")], is_marked)


def _ladder(verdicts: Verdicts, words: Results) -> list[d.Block]:
    versus = "against" if verdicts.playtest.sensible.tally.players == 1 else "among"
    rows = [
        _contrast_row(f"{rung.trial.bot} {versus} {rung.trial.others}", rung, words, rung.effect is Effect.BETTER)
        for rung in verdicts.ladder
    ]
    note = (
        "The gain is in points, over what a weaker bot gets in that seat. An easy bot is a sensible one that makes two"
        f" choices in five at random, and a search thinks further ahead. {_STAR}"
    )
    return _table_section("Skill", ["one bot", words.verb, "gain", "games"], rows, note)


def _handicaps(verdicts: Verdicts, words: Results) -> list[d.Block]:
    rows = [
        _contrast_row(f"may not {spoken(handicap.action)}", each, words, each.effect in (Effect.BETTER, Effect.WORSE))
        for each in verdicts.handicaps
        if isinstance(handicap := each.trial.handicap, Forbidden)
    ]
    note = f"One sensible bot is held to this, and any others are not. It still takes an action that is its only option. {_STAR}"
    return _table_section("What a bot loses", ["one bot", words.verb, "gain", "games"], rows, note)


def _cards(verdicts: Verdicts, words: Results) -> list[d.Block]:
    things, rows = things_of(verdicts.playtest.sensible.experiment.game), []
    has_several = len({card.worth.thing[0] for card in verdicts.cards}) > 1
    for card in verdicts.cards:
        worth, action = card.worth, quoted(things.families[card.worth.thing[0]].name)
        name = f"{things.name(worth.thing)}, for {action}" if has_several else things.name(worth.thing)
        value = d.Cell(words.gap(worth.value, signed=True), f"±{words.gap(card.margin)}{'*' * bool(card.stands_out)}")
        usual = d.Cell(words.gap(worth.usual, signed=True) if worth.peers else "-")
        rows.append(d.Row(name, [value, usual, d.Cell(f"{worth.games:,}")], bool(card.stands_out)))
    purpose = f" for {action}" if verdicts.cards and not has_several else ""
    note = (
        f"The worth is in points: how much better a bot does that picks this{purpose} at its first two chances, than one that"
        ' goes without it. "Its peers" is the usual worth of those that are as hard to get, or a little harder. A star marks one that'
        " differs from those beyond luck."
    )
    return _table_section("What each is worth", ["", "worth", "its peers", "games"], rows, note)


def _standing_row(label: str, standing: Standing, words: Results, with_taken: bool = True) -> d.Row:
    """Return a row with how often a thing came up, how often it was taken, and how its player did."""
    result = d.Cell("-")
    if standing.result:
        star = "*" if standing.stands_out else ""
        result = d.Cell(words.exact(standing.result.value), f"±{words.gap(standing.result.margin)}{star}")
    taken = [d.Cell("-" if standing.taken is None else percent(standing.taken))] if with_taken else []
    return d.Row(label, [d.Cell(f"{standing.per_game:,.2f}"), *taken, result], bool(standing.stands_out))


def _actions(verdicts: Verdicts, words: Results) -> list[d.Block]:
    rows = [_standing_row(spoken(each.name), each, words) for each in verdicts.actions]
    note = (
        f'"Taken" is of the times that it could be taken or left, and "{words.verb}" is how the player who took it did'
        f" in the end. From {counted(verdicts.playtest.seen.games, 'game')}."
    )
    return _table_section("Actions", ["", "a game", "taken", words.verb], rows, note)


def _rankings(verdicts: Verdicts, words: Results) -> list[d.Block]:
    """Return each family in which something new stands out. The rest are details."""
    model, seen = verdicts.playtest.sensible.experiment.game.model, set[object]()
    main, rest = list[d.Block](), list[d.Block]()
    for ranking in verdicts.rankings:
        type, section = ranking.family.type, _ranking(ranking, model, words)
        news = {(type, each.thing[1], each.stands_out) for each in ranking.standings if each.stands_out}
        if news <= seen or ranking.usual is None:
            rest.append(section)
        else:
            main.append(section)
            seen |= news
    if rest:
        tables = f"{counted(len(rest), 'table')} in which nothing new stands out"
        main.append(d.Details(tables, rest, pointer=f"--html and --json also have {tables}."))
    return main


def _ranking(ranking: Ranking, model: Model, words: Results) -> d.Section:
    board = _heat_map(ranking, model, words)
    blocks: list[d.Block] = [board] if board else _ranked(ranking, words, _FEW_ROWS)
    if board or len(ranking.standings) > _FEW_ROWS:
        summary = f"A table of {min(len(ranking.standings), _MOST_ROWS)}"
        blocks.append(d.Details(summary, _ranked(ranking, words, _MOST_ROWS)))
    return d.Section(family_title(ranking.family), blocks)


def _ranked(ranking: Ranking, words: Results, most: int) -> list[d.Block]:
    """Return a table of a family's members from the best to the worst, and a note.

    If there are more than `most`, it keeps the members that stand out, and then those nearest to either end.
    """
    standings = sorted(ranking.standings, key=lambda each: (not each.result, -each.result.value if each.result else 0))
    known = sum(each.result is not None for each in standings)

    def priority(place: int) -> tuple[bool, bool, int]:
        return not standings[place].stands_out, place >= known, min(place, abs(known - 1 - place))

    kept = [standings[place] for place in sorted(sorted(range(len(standings)), key=priority)[:most])]
    with_taken = any(each.taken is not None for each in kept)
    headings = ["", "a game", "taken", words.verb] if with_taken else ["", "a game", words.verb]
    notes = []
    if ranking.usual is not None:
        notes += [f"With the usual one, a player {words.verb} {words.exact(ranking.usual)}.", _star_note(ranking)]
    if len(kept) < len(standings):
        notes.append(f"These are {len(kept)} of {len(standings):,}.")
    rows = [_standing_row(each.name, each, words, with_taken) for each in kept]
    return [d.Table(headings, rows), *d.paragraphs(" ".join(notes), tone=d.Tone.ASIDE)]


def _star_note(ranking: Ranking) -> str:
    if not any(each.stands_out for each in ranking.standings):
        return _NONE_STANDS_OUT
    return f"A star marks one that differs from {'its neighbors' if ranking.family.is_ordered else 'that'} beyond luck."


def _heat_map(ranking: Ranking, model: Model, words: Results) -> d.HeatMap | None:
    """Show how each square goes with winning. Return None unless the family is of squares, and has results."""
    usual, type = ranking.usual, ranking.family.type
    if not isinstance(type, Square) or usual is None:
        return None

    def written(result: float) -> str:
        return amount(result) if words.by_score else f"{100 * result:.0f}"

    results = {each: each.result for each in ranking.standings if each.result}
    margins = sorted(result.margin for result in results.values())
    scale = max(_LEAST_RANGE * margins[len(margins) // 2], *(abs(each.value - usual) for each in results.values()))
    spots = {
        each.thing[1]: d.Spot(written(result.value), (result.value - usual) / (scale or 1), bool(each.stands_out))
        for each, result in results.items()
    }
    subject = "The score of a player who" if words.by_score else "The wins in 100 games of a player who"
    subject += " picks the square." if ranking.family.source is Source.CHOSEN else " comes to the square."
    legend = f"{subject} The usual is {written(usual)}. {_star_note(ranking)}"
    table = _ranked(ranking, words, _FEW_ROWS)
    return d.HeatMap(family_title(ranking.family), Geometry.of(type.board, model), spots, legend, table)


def _lead(leads: Leads) -> list[d.Block]:
    if not leads.games:
        return []
    title = "How often the leader wins, by how far the game has got"
    shares = [leads.leader_wins(stage).share().value for stage in STAGES]
    chart = d.BarChart(title, [f"{stage * 10}%" for stage in STAGES], {"": shares}, longest=1)
    note = (
        "The leader is whoever is likeliest to win, by a forecast that sees every secret and is fitted to other games."
    )
    return [d.Section(title, [chart, d.Paragraph(note, d.Tone.ASIDE)])]
