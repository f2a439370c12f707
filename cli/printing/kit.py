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
from ..display.pictures import boards
from ..display.scene import BoardView, arrange
from ..display.wording import counted, spoken
from ..rulebook.forms import as_html
from ..rulebook.sections import rulebook
from . import dice, sheets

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
    stock = sheets.stock(looks)
    contents = [f"{name.lower()} ({len(each)})" for name, each in stock.items()]
    if every_board:
        contents.insert(0, counted(len(every_board), "board"))
    about = f"A kit for {counted(game.players, 'player')}, from --seed {seed}"
    if contents:
        about += f", with {listed(contents)}"
    return page(
        game.title,
        _STYLE.read_text(encoding="utf-8"),
        tag(
            "section",
            tag("h1", game.title),
            tag("p", f"{about}. Print it at full size, on one side of A4 or Letter."),
            tag("div", as_html(rulebook(game.model, game.files, dealt=True)[1:]), class_="rules"),
            _dice(game),
            _start(game, every_board),
        ),
        (sheets.board_sheets(game, board) for board in every_board),
        sheets.answer_sheets(game),
        tag("div", (sheets.cut_sheets(name, each) for name, each in stock.items()), class_="stock") if stock else None,
    )


def _dice(game: CompiledGame) -> Content:
    keys = [
        dice.key(spoken(component.name), [game.wording.name(component.holds, face) for face in component.domain or ()])
        for component in game.model.components
        if isinstance(component, m.Die)
    ]
    return tag("div", tag("h2", "Dice"), keys, class_="whole") if keys else None


def _start(game: CompiledGame, every_board: list[BoardView]) -> Content:
    """The boards are printed empty, so this shows what stands on them at first."""
    pictures = [
        boards.board(board, spoken(board.component.name), class_="start")
        for board in every_board
        if any(square.pieces for square in board.squares.values())
    ]
    return tag("div", tag("h2", "At the start"), pictures, class_="whole") if pictures else None
