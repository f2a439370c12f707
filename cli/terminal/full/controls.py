"""Turns keys into a session's answers and commands, and the session into a screenful of lines."""

from __future__ import annotations

from collections.abc import Sequence

from rich.text import Text

from gdl.source import printable

from ...display.wording import heading
from ...table.briefing import Briefing
from ...table.table import Table
from .. import story
from ..session import READ_CARD, Session
from ..text import clipped
from . import highlights
from .layout import HELP, PAGES, Frame, Layout, Page, prose
from .tabletop import Tabletop

MOVING_KEYS = ("up", "down", "left", "right", "pageup", "pagedown", "home", "end")
PAGE_KEYS = {"f1": "help", "f2": "table", "f3": "story", "f4": "rules"}
_PAGE_WORDS = {"board": "table", "story": "story", "rules": "rules", "help": "help", "?": "help", "example": "example"}
_PACE = 0.8  # seconds for a move, when only bots play
_EARLIER = 12  # entries before the news, which a screen with room to spare retells
_LONGEST_ANSWER = 500  # characters


class Controls:
    def __init__(self, table: Table, layout: Layout, notes: Sequence[str] = ()) -> None:
        self.layout = layout
        self.session = Session(table, is_live=True, notes=notes)
        self.typed = ""
        self.page: Page | None = None
        self.has_left = False
        self.is_watching = not table.people
        self.pace = _PACE if self.is_watching else 0.0
        self._is_paused = False
        self._briefed: tuple[int, Briefing] | None = None  # the latest briefing, and the session's step that it is for

    @property
    def is_held(self) -> bool:
        """Whether bots that are only being watched must wait, because of a pause or an open page."""
        return self.is_watching and (self._is_paused or self.page is not None)

    # The screen

    def screen(self) -> tuple[list[Text], int]:
        """Return every row, and the cursor's column in the last."""
        session, layout = self.session, self.layout
        lines = self.page.lines(layout, heading(session.game.model)) if self.page else layout.lines(self.frame)
        name = "" if session.seat is None or self.page else session.game.names[session.seat]
        is_hidden = session.is_masked or session.is_handing_over  # an answer typed too soon is not shown
        if session.is_masked and not self.page:
            name += " (secret)"
        prompt, cursor = layout.prompt(name, "" if is_hidden else self.typed, self._keys())
        return [clipped(line, layout.width) for line in (*lines, prompt)][-layout.height :], cursor

    @property
    def frame(self) -> Frame:
        """What the main screen is to show now."""
        session, match = self.session, self.session.match
        seat = session.viewer if session.seat is None else session.seat
        if not self._briefed or self._briefed[0] != session.step:
            self._briefed = session.step, session.table.briefing(seat, private=session.looking is not None)
        _, briefing = self._briefed
        frame = Frame(briefing, seat, match.turns, self._news_title(seat), session.question, session.labels)
        frame.earlier = session.table.chronicle.story(session.reader, briefing.since - _EARLIER, briefing.since)
        frame.message = list(session.message)
        if briefing.is_opening:
            frame.opening = story.opening_of(session.game.model)
        if session.menu and session.labels:
            answers = [highlights.options_in(left) for left in session.menu.left]
            frame.offered = highlights.any_squares(option for options in answers for option in options)
            frame.selected, frame.turnings = session.selected, session.turnings
            if session.selected is not None and answers[session.selected]:
                frame.lit = highlights.lit_squares(match.state, answers[session.selected])
        elif match.fault:
            frame.question = "The game has stopped: there is a fault in its rules."
            frame.message[:0] = str(match.fault).split("\n")
        elif session.table.is_over:
            *scores, frame.question = story.result_lines(match)
            frame.message[:0] = scores
        return frame

    def _news_title(self, seat: int | None) -> str:
        session = self.session
        if seat is None:
            return "Lately"
        if not session.match.choices_made(seat):
            return "So far"
        return f"Since {session.game.names[seat]}'s last move" if session.viewer is None else "Since your last move"

    def _keys(self) -> list[str]:
        """Return the hints for the bottom row. Where there is not room for all, the first are left out."""
        session, more = self.session, "Tab: table, story, rules"
        if self.page and self.page.name not in PAGES:
            return ["Arrows: scroll", "Esc: game"]
        if self.page:
            following = (*PAGES, "game")[PAGES.index(self.page.name) + 1]
            return ["Arrows: scroll", f"Tab: {following}", "Esc: game"]
        if session.table.is_over:
            return [more, "Enter: leave"]
        if self.is_watching:
            space = "go on" if self._is_paused else "pause"
            return ["+ -: pace", "Enter: skip to the end", f"Space: {space}", "Tab: more", "quit"]
        if session.menu and session.menu.has_begun:
            return ["why", "hint", "help", more, "Esc: back"]
        return ["why", "hint", "undo", "quit", "help", more]

    def _open(self, name: str | None) -> None:
        session = self.session
        match name:
            case "table":
                frame = self.frame
                tabletop = Tabletop(frame.briefing, None, self.layout.has_unicode, frame.lit)
                self.page = Page(name, tabletop.whole)
            case "story":
                told = session.table.chronicle.story(session.reader) or ["Nothing has happened yet."]
                self.page = Page(name, lambda width: prose(told, width), starts_at_end=True)
            case "rules":
                model = session.game.model
                self.page = Page(name, lambda width: prose(story.rules_page(model, width).split("\n"), width))
            case "example":
                written = [Text(printable(line)) for line in story.example_text(session.table).split("\n")]
                self.page = Page(name, lambda _: written)
            case "help":
                help_text = HELP.format(answered="✓" if self.layout.has_unicode else "=")
                self.page = Page(name, lambda width: prose(help_text.split("\n"), width))
            case _:
                self.page = None

    # Keys

    def press(self, key: str) -> None:
        """Act on a key, which is one character or a name such as "enter" or "pageup"."""
        with self.session.catching_faults():
            if key in ("tab", "backtab"):
                order = (None, *PAGES)
                at = order.index(self.page.name) if self.page and self.page.name in order else 0
                at += 1 if key == "tab" else -1
                self._open(order[at % len(order)])
            elif key in PAGE_KEYS:
                self._open(None if self.page and self.page.name == PAGE_KEYS[key] else PAGE_KEYS[key])
            elif self.page and key in (*MOVING_KEYS, " "):
                self.page.scroll(key)
            elif self.page and len(key) > 1:
                self.page = None
            else:
                self.page = None
                self._press_in_game(key)

    def _press_in_game(self, key: str) -> None:
        if key == "enter":
            self._enter()
        elif key in MOVING_KEYS:
            self._move(key)
        elif key in ("escape", "backspace") and not self.typed:
            self.session.back()
        elif key in ("escape", "clear"):
            self._type("")
        elif key == "backspace":
            self._type(self.typed[:-1])
        elif self.is_watching and not self.typed and key == " ":
            self._is_paused = not self._is_paused
        elif self.is_watching and not self.typed and key in ("+", "=", "-"):
            self.pace = min(self.pace * 2 or _PACE, 8 * _PACE) if key == "-" else self.pace / 2
        elif len(key) == 1:
            self._type((self.typed + printable(key))[:_LONGEST_ANSWER])

    def _type(self, typed: str) -> None:
        """Set what has been typed so far. It picks out an option as soon as it can mean only one."""
        self.typed = typed
        if (menu := self.session.menu) and not self.session.form:
            found = menu.answers_meant(typed.strip()) if typed else range(len(menu.labels))
            self.session.select(found[0] if len(found) == 1 else None)

    def _move(self, key: str) -> None:
        session = self.session
        if not (menu := session.menu) or session.form:
            return
        self.typed = ""
        frame = self.frame
        grid, last = self.layout.grid(frame), len(menu.labels) - 1
        if session.is_masked:  # the others would see which option is picked out
            session.hand_over(then=lambda: session.select(0))
            return
        at = session.selected
        page, column = grid.page_of(at), grid.rows if grid.across > 1 else 1
        jumps = {"home": 0, "end": last, "pagedown": min(page.stop, last), "pageup": max(page.start - 1, 0)}
        answers = [highlights.options_in(left) for left in menu.left]
        if key in jumps:
            session.select(jumps[key])
        elif at is None:
            session.select(last if key == "up" else 0)
        elif (toward := highlights.square_toward(answers, at, key, frame.briefing.scene)) is not None:
            session.select(toward)
        elif key in ("up", "down"):
            session.select((at + (1 if key == "down" else -1)) % (last + 1))
        elif 0 <= (beside := at + (column if key == "right" else -column)) <= last:
            session.select(beside)

    def _keep_card_in_sight(self) -> None:
        """Move a card from the message to a page if the message would be cut short, or wiped by a bot's move."""
        session, lines = self.session, self.session.message
        if session.job or len(prose(lines, self.layout.width)) > self.layout.message_rows:
            self.page, session.message = Page("card", lambda width: prose(lines, width)), []

    def _enter(self) -> None:
        session, typed = self.session, self.typed.strip()
        self.typed = ""
        word, rest = session.command_in(typed)
        if session.run_command(word, rest):
            if word == READ_CARD:
                self._keep_card_in_sight()
            return
        if word == "quit":
            self.has_left = True
        elif word in _PAGE_WORDS:
            self._open(_PAGE_WORDS[word])
        elif session.table.is_over and not session.menu:
            self.has_left = not typed  # a number that was meant for a next move does not skip the result
        elif self.is_watching and not typed:
            self.pace, self._is_paused = 0.0, False
        else:
            session.answer(typed)
