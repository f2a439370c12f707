"""Runs the controls under prompt_toolkit, which reads the keys, follows the size and redraws what has changed."""

from __future__ import annotations

import asyncio
import contextlib
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TextIO, cast

from prompt_toolkit.application import Application
from prompt_toolkit.data_structures import Point
from prompt_toolkit.formatted_text import ANSI
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, Layout, Window
from prompt_toolkit.output import ColorDepth, Output, create_output
from prompt_toolkit.output.vt100 import Vt100_Output

from ..printer import Printer
from .controls import MOVING_KEYS, PAGE_KEYS, Controls

_NAMES = {key: key for key in (*MOVING_KEYS, *PAGE_KEYS, "enter", "tab", "backspace", "escape")}
_NAMES |= {"c-j": "enter", "s-tab": "backtab", "c-u": "clear", "c-w": "clear"}
_ESCAPE_WAIT = 0.05  # seconds, to tell the Esc key from the start of an arrow
_POLL = 0.02  # seconds


class _PaintedOutput(Vt100_Output):
    """The other screen is open already, with the first frame on it. Opening it again could lose the main one's cursor."""

    is_open = True

    def enter_alternate_screen(self) -> None:
        if self.is_open:
            self.erase_screen()
            self.cursor_goto(0, 0)
        else:
            super().enter_alternate_screen()
        self.is_open = True

    def quit_alternate_screen(self) -> None:
        self.erase_screen()  # for a terminal that has only one
        self.cursor_goto(0, 0)
        super().quit_alternate_screen()
        self.is_open = False


class KeyLoop:
    def __init__(self, controls: Controls, printer: Printer) -> None:
        self._controls, self._printer = controls, printer
        stream = cast(TextIO, printer.file)
        self._cursor = Point(0, 0)
        self._pressed = asyncio.Event()
        self._output: Output = create_output(stream) if sys.platform == "win32" else _PaintedOutput.from_pty(stream)
        text = FormattedTextControl(self._text, focusable=True, get_cursor_position=lambda: self._cursor)
        self._app: Application[None] = Application(
            Layout(Window(text)),
            key_bindings=self._bindings(),
            full_screen=True,
            color_depth=ColorDepth.DEPTH_8_BIT,
            output=self._output,
        )
        self._app.ttimeoutlen = _ESCAPE_WAIT

    @property
    def is_on_other_screen(self) -> bool:
        return isinstance(self._output, _PaintedOutput) and self._output.is_open

    def run(self) -> None:
        """Until somebody leaves. Raises KeyboardInterrupt for Ctrl-C or a signal to stop."""
        with contextlib.suppress(EOFError):
            self._app.run(pre_run=self._start, set_exception_handler=False)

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
        self._cursor = Point(len(lines[-1].cut(0, column).plain), len(lines) - 1) if lines else Point(0, 0)
        return ANSI("\n".join(line.ansi(self._printer.has_color) for line in lines))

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
        """An error, such as a move that cannot be saved, closes the screen and is raised from `run`."""
        try:
            with self._controls.session.catching_faults():
                action()
        except Exception as cause:
            self._stop(cause)

    async def _do_jobs(self) -> None:
        """Bots think in another thread, so that keys and a new size are heeded meanwhile."""
        controls, thinker = self._controls, ThreadPoolExecutor(1)
        try:
            while not self._app.is_done:
                if not (job := controls.session.job):
                    self._pressed.clear()
                    if controls.session.table.people:
                        controls.session.seats.warm_up()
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
