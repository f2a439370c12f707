"""Opens the full screen, plays on it, and leaves the result behind on the ordinary one."""

from __future__ import annotations

import contextlib
import io
import os
import sys
import time
from collections.abc import Iterator, Sequence

from ...shell.status import ExitStatus, mention_record
from ...table import news
from ...table.table import Table
from .. import story
from ..hotseat import terminated_like_ctrl_c
from ..keyboard import unechoed
from ..printer import CLEAR, MAIN_SCREEN, OTHER_SCREEN, Printer
from ..text import Text
from .controls import Controls
from .frame import Layout
from .tabletop import Tabletop

_OPENING = 0.3  # seconds for which bots that move before any person may put off the loading of the key handling
_LAST_NEWS = 6  # lines
_USUAL_SIZE = 80, 24  # for a terminal that does not say


def run(table: Table, printer: Printer, notes: Sequence[str]) -> ExitStatus:
    """Plays until the game ends or somebody stops it. `notes` are shown with the first question."""
    status = ExitStatus.OK
    with table:
        try:
            with terminated_like_ctrl_c(), _output_held_back():
                _play(table, printer, notes)
        except KeyboardInterrupt:
            status = ExitStatus.INTERRUPTED
        table.save()
        if not table.is_over:
            story.say_how_to_resume(printer, table.path)
            return status
        _show_the_end(table, printer)
        mention_record(table.path)
        if table.match.fault:
            raise table.match.fault
        story.conclude(printer, table.match)
        return status


def _play(table: Table, printer: Printer, notes: Sequence[str]) -> None:
    """prompt_toolkit takes over a tenth of a second to load, so the first screen is painted without it.

    Keys that are pressed meanwhile wait their turn, unseen.
    """
    size = os.get_terminal_size(printer.file.fileno())
    width, height = size if all(size) else _USUAL_SIZE
    controls = Controls(table, Layout(width, height, printer.has_unicode), notes)
    loop = None
    with unechoed():
        try:
            if sys.platform != "win32":
                printer.write(OTHER_SCREEN)
                _open_play(controls, printer)
            from .keys import KeyLoop

            loop = KeyLoop(controls, printer)
            loop.run()
        finally:
            if sys.platform != "win32" and (loop is None or loop.is_on_other_screen):
                printer.write(CLEAR + MAIN_SCREEN)


def _open_play(controls: Controls, printer: Printer) -> None:
    session, deadline = controls.session, time.monotonic() + _OPENING
    if session.job and not controls.is_watching:
        _paint(controls, printer)
        while (job := session.job) and time.monotonic() < deadline:
            with session.catching_faults():
                job.finish(job.think())
    _paint(controls, printer)


def _paint(controls: Controls, printer: Printer) -> None:
    lines, column = controls.screen()
    painted = "\r\n".join(line.ansi(printer.has_color) for line in lines)
    printer.write(f"{CLEAR}{painted}\x1b[{len(lines)};{column + 1}H")


@contextlib.contextmanager
def _output_held_back() -> Iterator[None]:
    """What else is printed, as by somebody's own bot, would spoil the screen. It comes out afterwards."""
    output, errors = io.StringIO(), io.StringIO()
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
            yield
    finally:
        sys.stdout.write(output.getvalue())
        sys.stderr.write(errors.getvalue())


def _show_the_end(table: Table, printer: Printer) -> None:
    """This stays in the scrollback, so it has only what everyone knows."""
    briefing = table.briefing(None)
    story.introduce(printer, table.match)
    printer.show([Text(), *Tabletop(briefing, None, printer.has_unicode).whole(printer.width), Text()])
    items, _ = news.fitted(briefing.news, _LAST_NEWS, lambda _: 1)
    for item in items:
        printer.say(item.text)
