"""Turns keys into a session's answers and commands, and the session into a screenful of lines."""

from __future__ import annotations

from collections.abc import Sequence

from gdl.source import printable

from ...display.wording import heading
from ...table.matching import matching
from ...table.table import Table
from .. import story
from ..menu import command_in
from ..text import Text
from . import lights, options, pages
from .frame import Layout
from .pages import Page
from .session import Session, options_in
from .tabletop import Tabletop

MOVING_KEYS = ("up", "down", "left", "right", "pageup", "pagedown", "home", "end")
PAGE_KEYS = {"f1": "help", "f2": "table", "f3": "story", "f4": "rules"}
_PAGE_WORDS = {"board": "table", "story": "story", "rules": "rules", "help": "help", "?": "help", "example": "example"}
_PACE = 0.8  # seconds for a move, when only bots play
_LONGEST_ANSWER = 500  # characters


class Controls:
    def __init__(self, table: Table, layout: Layout, notes: Sequence[str] = ()) -> None:
        self.layout = layout
        self.session = Session(table, lambda labels: options.fit(labels, self.layout.width, self.layout.height), notes)
        self.typed = ""
        self.page: Page | None = None
        self.has_left = False
        self.is_watching = not table.people
        self.pace = _PACE if self.is_watching else 0.0
        self._is_paused = False

    @property
    def is_held(self) -> bool:
        """Bots that are only being watched wait while a page is open, too."""
        return self.is_watching and (self._is_paused or self.page is not None)

    # The screen

    def screen(self) -> tuple[list[Text], int]:
        """Every row, and the cursor's column in the last."""
        session, layout = self.session, self.layout
        lines = self.page.lines(layout, heading(session.game.model)) if self.page else layout.lines(session.frame)
        name = "" if session.seat is None or self.page else session.game.names[session.seat]
        is_hidden = session.is_masked or session.is_handing_over  # an answer typed too soon is not shown
        if session.is_masked and not self.page:
            name += " (secret)"
        prompt, cursor = layout.prompt(name, "" if is_hidden else self.typed, self._keys())
        return [line.clipped(layout.width) for line in (*lines, prompt)][-layout.height :], cursor

    def _keys(self) -> str:
        """Where there is not room for all, the first go."""
        session, more = self.session, "Tab: table, story, rules"
        if self.page and self.page.name not in pages.NAMES:
            return "Arrows: scroll   Esc: game"
        if self.page:
            following = (*pages.NAMES, "game")[pages.NAMES.index(self.page.name) + 1]
            return f"Arrows: scroll   Tab: {following}   Esc: game"
        if session.table.is_over:
            return f"{more}   Enter: leave"
        if self.is_watching:
            return f"+ -: pace   Enter: skip to the end   Space: {'go on' if self._is_paused else 'pause'}   Tab: more   quit"
        if session.menu and session.menu.has_begun:
            return f"why   hint   help   {more}   Esc: back"
        return f"why   hint   undo   quit   help   {more}"

    def _open(self, name: str | None) -> None:
        session = self.session
        match name:
            case "table":
                tabletop = Tabletop(session.frame.briefing, None, self.layout.has_unicode, session.frame.lit)
                self.page = Page(name, tabletop.whole)
            case "story":
                told = session.table.chronicle.story(session.reader) or ["Nothing has happened yet."]
                self.page = Page(name, lambda width: pages.prose(told, width), starts_at_end=True)
            case "rules":
                model = session.game.model
                self.page = Page(name, lambda width: pages.prose(story.rules_page(model, width).split("\n"), width))
            case "example":
                written = [Text(printable(line)) for line in story.example_text(session.table).split("\n")]
                self.page = Page(name, lambda _: written)
            case "help":
                help_text = pages.HELP.format(answered="✓" if self.layout.has_unicode else "=")
                self.page = Page(name, lambda width: pages.prose(help_text.split("\n"), width))
            case _:
                self.page = None

    # Keys

    def press(self, key: str) -> None:
        """A key is one character, or a name such as "enter" or "pageup"."""
        with self.session.catching_faults():
            if key in ("tab", "backtab"):
                order = (None, *pages.NAMES)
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
        """What is typed so far picks out an option, as soon as it can mean only one."""
        self.typed = typed
        if (menu := self.session.menu) and not self.session.is_writing:
            found = matching(typed.strip(), menu.labels) if typed else range(len(menu.labels))
            self.session.select(found[0] if len(found) == 1 else None)

    def _move(self, key: str) -> None:
        session = self.session
        if not (menu := session.menu) or session.is_writing:
            return
        self.typed = ""
        grid, last = self.layout.grid(session.frame), len(menu.labels) - 1
        if session.is_masked:  # the others would see which option is picked out
            session.hand_over(then=lambda: session.select(0))
            return
        at = session.frame.selected
        page, column = grid.page_of(at), grid.rows if grid.across > 1 else 1
        jumps = {"home": 0, "end": last, "pagedown": min(page.stop, last), "pageup": max(page.start - 1, 0)}
        answers = [options_in(left) for left in menu.left]
        if key in jumps:
            session.select(jumps[key])
        elif at is None:
            session.select(last if key == "up" else 0)
        elif (toward := lights.square_toward(answers, at, key, session.frame.briefing.scene)) is not None:
            session.select(toward)
        elif key in ("up", "down"):
            session.select((at + (1 if key == "down" else -1)) % (last + 1))
        elif 0 <= (beside := at + (column if key == "right" else -column)) <= last:
            session.select(beside)

    def _enter(self) -> None:
        session, typed = self.session, self.typed.strip()
        self.typed = ""
        word, rest = command_in(typed)
        if session.is_writing and rest:  # such as "why not both"
            session.answer(typed)
        elif word == "quit":
            self.has_left = True
        elif word in _PAGE_WORDS:
            self._open(_PAGE_WORDS[word])
        elif word == "why":
            session.why(rest)
        elif word == "hint":
            session.hint()
        elif word == "undo":
            session.undo()
        elif word == "back":
            if not session.back():
                session.say("There is no earlier part to go back to. `undo` takes back a whole choice.")
        elif session.table.is_over and not session.menu:
            self.has_left = not typed  # a number that was meant for a next move does not skip the result
        elif self.is_watching and not typed:
            self.pace, self._is_paused = 0.0, False
        else:
            session.answer(typed)
