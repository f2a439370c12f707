"""The whole kit, as one page."""

from __future__ import annotations

from pathlib import Path

from gdl import model as m
from gdl.diagnostics import listed
from gdl.interpreter.runtime.compiled import CompiledGame
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.records import Seat

from ..display.looks import Looks
from ..display.markup import Content, page, tag
from ..display.pictures import boards, pieces
from ..display.scene import BoardView, SquareView, arrange
from ..display.wording import counted, spoken
from ..rulebook.forms import as_html
from ..rulebook.sections import rulebook
from . import cutouts, dice, sheets

_STYLE = Path(__file__).with_name("kit.css")


def kit(game: CompiledGame, seed: int) -> str:
    match = Match(game, [Seat(name, "random") for name in game.names], seed)
    looks = Looks(game)
    view = match.state.view()
    while match.state.is_chance and not (match.turns or match.fault):
        match.roll()
        view = match.state.view()
    if match.fault:
        raise match.fault
    every_board = arrange(looks, view).boards
    stock = cutouts.batches(looks, every_board)
    contents = [f"{each.title.lower()} ({len(each.looks)})" for each in stock]
    printed = [pages for board in every_board if (pages := list(sheets.board_sheets(game, board)))]
    if printed:
        contents.insert(0, counted(len(printed), "board"))
    about = f"A kit for {counted(game.players, 'player')}, from --seed {seed}"
    if contents:
        about += f", with {listed(contents)}"
    counters = [sheet for each in stock if not each.is_cards for sheet in cutouts.counter_sheets(each)]
    cards = [sheet for each in stock if each.is_cards for sheet in cutouts.card_sheets(each)]
    how = "Print it at full size, on one side of A4 or Letter."
    if cards:
        how += (
            f" The last {len(cards)} pages are cards and their backs:"
            " print those by themselves, on both sides, flipped on the long edge."
        )
    return page(
        "kit",
        game.title,
        _STYLE.read_text(encoding="utf-8"),
        pieces.gallery(game.model.looks.pictures.values()),
        tag(
            "section",
            tag("h1", game.title),
            tag("p", f"{about}. {how}"),
            tag("div", as_html(rulebook(game.model, game.files, dealt=True)[1:]), class_="rules"),
            _dice(looks),
            _start(game, every_board),
        ),
        printed,
        sheets.score_sheets(looks),
        sheets.answer_sheets(game),
        tag("div", counters, cards, class_="stock") if stock else None,
    )


def _dice(looks: Looks) -> Content:
    keys = [
        dice.key(spoken(die.name), [looks.name(die.holds, face) for face in die.faces], _how_many(die))
        for die in looks.model.components
        if isinstance(die, m.Die)
    ]
    return tag("div", tag("h2", "Dice"), keys, class_="whole") if keys else None


def _how_many(die: m.Die) -> str:
    if not die.group:
        return ""
    count = counted(len(die.group.keys), "die")
    return f"{count} for each player" if die.owner.copies_per_seat else count


def _is_set_up(board: BoardView, square: SquareView) -> bool:
    """Returns whether a square starts with anything that is not printed on it. Tokens on a track do not count."""
    has_tokens = square.tokens and not board.geometry.is_track
    return bool(square.pieces or has_tokens or square.markings != sheets.printed(square))


def _start(game: CompiledGame, every_board: list[BoardView]) -> Content:
    """Draws the boards as they stand at the start, since the boards themselves are printed empty."""
    pictures = [
        boards.board(board, spoken(board.component.name), class_="start")
        for board in every_board
        if any(_is_set_up(layer, square) for layer in board.layers for square in layer.squares.values())
    ]
    return tag("div", tag("h2", "At the start"), pictures, class_="whole") if pictures else None
