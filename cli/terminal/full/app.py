"""Runs the controls under prompt_toolkit, which reads the keys, follows the size and redraws what has changed."""

from __future__ import annotations

import asyncio
import contextlib
import io
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TextIO, cast

from prompt_toolkit.application import Application
from prompt_toolkit.data_structures import Point
from prompt_toolkit.formatted_text import ANSI
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Window
from prompt_toolkit.layout import Layout as WindowLayout
from prompt_toolkit.output import ColorDepth, create_output
from rich.text import Text

from ...table import news
from ...table.table import Table
from .. import story
from ..screen import Screen
from ..text import ansi, cut
from .controls import MOVING_KEYS, PAGE_KEYS, Controls
from .layout import Layout
from .tabletop import Tabletop

_NAMES = {key: key for key in (*MOVING_KEYS, *PAGE_KEYS, "enter", "tab", "backspace", "escape")}
_NAMES |= {"c-j": "enter", "s-tab": "backtab", "c-u": "clear", "c-w": "clear"}
_ESCAPE_WAIT = 0.05  # seconds, to tell the Esc key from the start of an arrow
_LAST_NEWS = 6  # lines
_POLL = 0.02  # seconds


class FullScreenFace:
    """Shows a session on the full screen. `notes` are shown with the first question."""

    def __init__(self, table: Table, screen: Screen, notes: Sequence[str]) -> None:
        self._table, self._screen = table, screen
        self._output = create_output(cast(TextIO, screen.file))
        height, width = self._output.get_size()
        self._controls = Controls(table, Layout(width, height, screen.has_unicode), notes)
        self._cursor = Point(0, 0)
        self._pressed = asyncio.Event()
        text = FormattedTextControl(self._text, focusable=True, get_cursor_position=lambda: self._cursor)
        self._app: Application[None] = Application(
            WindowLayout(Window(text)),
            key_bindings=self._bindings(),
            full_screen=True,
            erase_when_done=True,  # for a terminal that has no alternate screen
            color_depth=ColorDepth.DEPTH_8_BIT,
            output=self._output,
        )
        self._app.ttimeoutlen = _ESCAPE_WAIT

    def play(self) -> None:
        """Run until somebody leaves. Raises KeyboardInterrupt for Ctrl-C or a signal to stop."""
        with _output_held_back(), contextlib.suppress(EOFError):
            self._app.run(pre_run=self._start, set_exception_handler=False)

    def show_end(self) -> None:
        """Print the last position and news. They stay in the scrollback, so they have only what everyone knows."""
        screen, briefing = self._screen, self._table.briefing(None)
        story.introduce(screen, self._table.match)
        screen.lines([Text(), *Tabletop(briefing, None, screen.has_unicode).whole(screen.width), Text()])
        items, _ = news.fitted(briefing.news, _LAST_NEWS, lambda _: 1)
        for item in items:
            screen.say(item.text)

    def _start(self) -> None:
        if sys.platform != "win32":
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._stop, KeyboardInterrupt())
        self._app.create_background_task(self._do_jobs())

    def _stop(self, cause: BaseException | None = None) -> None:
        if self._app.is_done or not self._app.is_running:
            return
        if cause:
            self._app.exit(exception=cause)
        else:
            self._app.exit()

    def _text(self) -> ANSI:
        layout = self._controls.layout
        layout.height, layout.width = self._output.get_size()
        try:
            lines, column = self._controls.screen()
        except Exception as cause:  # prompt_toolkit would log it, and leave the screen stuck
            self._stop(cause)
            lines, column = [], 0
        self._cursor = Point(len(cut(lines[-1], 0, column).plain), len(lines) - 1) if lines else Point(0, 0)
        has_color = not self._screen.console.no_color
        return ANSI("\n".join(ansi(line, has_color) for line in lines))

    def _bindings(self) -> KeyBindings:
        bindings = KeyBindings()
        for key, name in _NAMES.items():
            bindings.add(key, eager=True)(partial(self._press_named, name))
        bindings.add(Keys.Any)(self._press_character)
        bindings.add(Keys.BracketedPaste)(lambda event: self._press(*event.data.strip().replace("\r", " ")))
        bindings.add("c-d")(lambda _: self._stop())
        bindings.add("c-z")(lambda _: self._app.suspend_to_background())
        for key in ("c-c", Keys.SIGINT):
            bindings.add(key)(lambda _: self._stop(KeyboardInterrupt()))
        return bindings

    def _press_named(self, name: str, _: KeyPressEvent) -> None:
        self._press(name)

    def _press_character(self, event: KeyPressEvent) -> None:
        if len(event.data) == 1 and event.data.isprintable():
            self._press(event.data)

    def _press(self, *keys: str) -> None:
        for key in keys:
            self._guarded(partial(self._controls.press, key))
        self._pressed.set()
        if self._controls.has_left:
            self._stop()

    def _guarded(self, action: Callable[[], None]) -> None:
        """Run an action.

        Any error, such as a move that cannot be saved, closes the screen and is raised from `play`.
        """
        try:
            with self._controls.session.catching_faults():
                action()
        except Exception as cause:
            self._stop(cause)

    async def _do_jobs(self) -> None:
        """Run the session's jobs in another thread, so that keys and a new size are heeded while a bot thinks."""
        controls, thinker = self._controls, ThreadPoolExecutor(1)
        try:
            while not self._app.is_done:
                if not (job := controls.session.job):
                    self._pressed.clear()
                    controls.session.warm_up()
                    await self._pressed.wait()
                    continue
                began, thought = time.monotonic(), thinker.submit(job.think)
                with contextlib.suppress(Exception):  # `result` raises it again, below
                    await asyncio.wrap_future(thought)
                while controls.is_held or time.monotonic() < began + controls.pace:
                    await asyncio.sleep(_POLL)
                self._guarded(lambda: job.finish(thought.result()))  # noqa: B023
                self._app.invalidate()
        finally:
            thinker.shutdown(wait=False)


@contextlib.contextmanager
def _output_held_back() -> Iterator[None]:
    """Hold back anything else that is printed, as by a user's own bot, since it would spoil the screen."""
    output, errors = io.StringIO(), io.StringIO()
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
            yield
    finally:
        sys.stdout.write(output.getvalue())
        sys.stderr.write(errors.getvalue())
