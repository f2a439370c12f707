"""A playtest's report, in the terminal."""

from __future__ import annotations

from rich.console import JustifyMethod
from rich.text import Text

from gdl.interpreter.studies.playtest.verdicts import Ranking, Verdicts
from gdl.model.topology import letters
from gdl.source import printable

from ...display.wording import counted
from ...terminal.screen import Screen
from ..text import columns_of, show_lengths
from . import answers, tables
from .findings import findings
from .heat import Heat, heat
from .phrases import Results, family_title
from .tables import Table

_MOST_LINES = 10  # of one family
_LONGEST_LABEL = 44
_PROSE_WIDTH = 110
_WARM = 1 / 3  # a square that is further than this from the usual is colored


def show(screen: Screen, verdicts: Verdicts) -> None:
    playtest = verdicts.playtest
    screen.say(playtest.sensible.experiment.game.title, "bold")
    screen.say(answers.heading(verdicts))
    for caution in answers.cautions(verdicts):
        screen.say(caution, "bold")
    for answer in answers.answers(verdicts):
        screen.say(f"\n{answer.question}", "bold")
        _prose(screen, answer.text)
    screen.say("\nFindings", "bold")
    found = findings(verdicts)
    for finding in found:
        _prose(screen, f"- {finding.text}", hanging=4)
    if not found:
        _prose(screen, "Nothing stands out in these games.")
    _table(screen, tables.side_by_side(playtest))
    show_lengths(screen, {kind: each.tally for kind, each in tables.simulations(playtest).items()})
    for table in (tables.ladder(verdicts), tables.actions(verdicts), tables.handicaps(verdicts)):
        _table(screen, table)
    _rankings(screen, verdicts)
    if curve := tables.leader_wins(verdicts):
        line = tables.Line(["wins", *(f"{share:.0%}" for share in curve.values())])
        _table(screen, Table(tables.LEAD_TITLE, ["at", *curve], [line], tables.LEAD_NOTE))
    screen.say("\nHow to read this", "bold")
    for paragraph in answers.method(verdicts):
        _prose(screen, paragraph)


def _prose(screen: Screen, words: str, hanging: int = 2, style: str = "") -> None:
    screen.lines(screen.wrapped(Text(f"  {printable(words)}", style), min(screen.width, _PROSE_WIDTH), hanging))


def _table(screen: Screen, table: Table) -> None:
    if not table.lines:
        return
    screen.say(f"\n{printable(table.title)}", "bold")
    sides: list[JustifyMethod] = ["right"] * (len(table.headings) - 1)
    rows = columns_of("left", *sides)
    rows.add_row(*(Text(heading, "dim") for heading in table.headings))
    indent = "  " if any(line.is_heading for line in table.lines) else ""
    for line in table.lines:
        label, *cells = (printable(cell if screen.has_unicode else cell.replace("±", "+/-")) for cell in line.cells)
        if len(label) > _LONGEST_LABEL:
            label = f"{label[: _LONGEST_LABEL - 3]}..."
        style = "bold" if line.is_marked else ""
        rows.add_row(Text(label if line.is_heading else indent + label, style), *(Text(each, style) for each in cells))
    screen.tabulate(rows)
    if table.note:
        _prose(screen, table.note, style="dim")


def _rankings(screen: Screen, verdicts: Verdicts) -> None:
    """The first of each sort of thing is shown, and any other in which something new stands out."""
    words, model = Results.of(verdicts.playtest.yardstick), verdicts.playtest.sensible.experiment.game.model
    shown, skipped = set[object](), list[Ranking]()
    for ranking in verdicts.rankings:
        type = ranking.family.type
        news = {type, *((type, each.thing[1], each.stands_out) for each in ranking.standings if each.stands_out)}
        if news <= shown or ranking.usual is None:
            skipped.append(ranking)
            continue
        shown |= news
        board = heat(ranking, model, words)
        if board and (lines := _board(board)) and max(line.cell_len for line in lines) <= screen.width:
            screen.say(f"\n{printable(family_title(ranking.family))}", "bold")
            screen.lines(lines)
            _prose(screen, board.legend, style="dim")
        else:
            _table(screen, tables.ranked(ranking, words, _MOST_LINES))
    if skipped:
        screen.say("")
        _prose(
            screen, f"--html and --json also have {counted(len(skipped), 'table')} in which nothing more stands out."
        )


def _board(board: Heat) -> list[Text]:
    """Where the edges do not name a square, its name goes before its figure."""
    geometry, topology = board.geometry, board.geometry.topology
    placed = {}
    for square, cell in geometry.cells.items():
        spot = board.spots.get(square)
        figure = Text(spot.text if spot else ".", _color(spot.warmth) if spot else "dim")
        name = "" if geometry.has_coordinates else f"{printable(topology.name(square))}:"
        placed[cell] = Text.assemble((name, "dim"), figure, "" if figure.plain.endswith("*") else " ")
    width = max((each.cell_len for each in placed.values()), default=0) + 1
    lines = []
    for row, number in reversed(list(enumerate(geometry.rows))):
        line = Text(f"{number:>4} " if geometry.has_coordinates else " ")
        line.append(" " * (row * width // 2 if geometry.is_hex else 0))
        for column in range(len(geometry.columns)):
            shown = placed.get((column, row), Text())
            line.append(" " * (width - shown.cell_len)).append(shown)
        lines.append(line)
    if geometry.has_coordinates:
        lines.append(Text("    " + "".join(letters(column).rjust(width) for column in geometry.columns)))
    return lines


def _color(warmth: float) -> str:
    if abs(warmth) < _WARM:
        return ""
    strength = "bold reverse " if abs(warmth) > 2 * _WARM else ""
    return strength + ("red" if warmth > 0 else "blue")
