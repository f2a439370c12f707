"""`gdl serve --watch`: at each save, loads the rules again, replays the game so far under them, and tests them."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import sys
from collections.abc import Callable

from gdl.atomic import stamp
from gdl.diagnostics import GdlError
from gdl.interpreter.runtime.compiled import Files
from gdl.loading.files import Copies, Disk, current_text, path_named
from gdl.source import printable

from ..display.wording import counted
from ..table.seating import Setup
from .protocol import Json
from .reloading import Reloader, load
from .room import Room

_POLL = 0.1  # seconds. A file has to stay the same for one more of these, since editors save in several moves.
_SHORTEN = 5  # seconds
_LONGEST_REPORT = 30_000  # characters


class HotReload:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._test = BackgroundTest(room.changed)
        self._reloader = Reloader(room, "Save the rule file, and the table follows.")
        self._names = list(room.lobby.setup.files.copies.sources)  # of the files that the last load read

    def page(self, seat: int | None) -> Json:
        return self._reloader.page(seat) | {"test": self._test.page}

    async def run(self) -> None:
        """Reload after each change until cancelled. What people pick in the lobby counts as a change too."""
        seen: object = None
        try:
            while True:
                now = self._fingerprint()
                await asyncio.sleep(_POLL)
                if now != seen and now == self._fingerprint():
                    seen = now
                    await self._reload()
        finally:
            await self._test.stop()

    def _fingerprint(self) -> object:
        """Return a value that changes whenever a reload is due.

        After an error it covers folders, as a file may be missing.
        """
        paths = [path_named(name) for name in self._names]
        if self._reloader.errors:
            paths += [path.parent for path in paths]
        setup = self._room.lobby.setup
        return [stamp(path) for path in paths], setup.variants, setup.settings, setup.players

    async def _reload(self) -> None:
        room, setup = self._room, self._room.lobby.setup
        in_force = [setup.files, *([room.table.game.files] if room.table else [])]
        if not self._reloader.errors and all(map(_is_current, in_force)):
            self._names = list(setup.files.copies.sources)
            return await self._test.start(setup)
        copies = Copies(disk := Disk())
        try:
            roots = tuple(copies.keep(disk.open(each)).name for each in (setup.file, *setup.variants))
            await self._take_up(Files(copies, roots))
        except GdlError as problem:
            self._names = list(dict.fromkeys([*self._names, *copies.sources]))
            await self._test.stop()
            self._reloader.fail(problem)
        else:
            self._names = list(copies.sources)
            await self._test.start(room.lobby.setup)
        return room.changed()

    async def _take_up(self, files: Files) -> None:
        """Switch to new rules.

        Play goes on while they load, so they load again if the game or the picks have changed.
        """
        room = self._room
        while True:
            setup, table = room.lobby.setup, room.table
            played = self._reloader.played(table) if table else None
            loaded = await asyncio.to_thread(load, setup, files, played)
            if (
                table is room.table
                and setup is room.lobby.setup
                and (not table or played is self._reloader.played(table))
            ):
                break
            if setup.variants != room.lobby.setup.variants:  # which has read the files afresh
                return
        self._reloader.take_up(loaded)


def _is_current(files: Files) -> bool:
    return all(current_text(name) == source.text for name, source in files.copies.sources.items())


class BackgroundTest:
    """Runs `gdl test` in a process of its own, so that play never waits for it."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self.page = _page("running", "Testing…")
        self._changed = changed
        self._task: asyncio.Task[None] | None = None
        self._subject: object = None

    async def start(self, setup: Setup) -> None:
        """Test these rules, in place of any run that is under way, unless that run is of the same rules."""
        arguments = [f"--with={each}" for each in setup.variants]
        arguments += [f"--set={name}={value}" for name, value in setup.settings.items()]
        arguments += [f"--players={setup.players}"] if setup.players else []
        subject = arguments, [source.text for source in setup.files.copies.sources.values()]
        if subject != self._subject:
            await self.stop()
            self._subject, self._task = subject, asyncio.create_task(self._run([*arguments, "--", setup.file]))

    async def stop(self) -> None:
        task, self._task, self._subject = self._task, None, None
        self.page = _page("waiting", "It runs once the errors are mended.")
        if task:
            task.cancel()
            await asyncio.wait([task])

    async def _run(self, arguments: list[str]) -> None:
        self._show(_page("running", "Testing…"))
        command = ["-P", "-m", "gdl.cli", "test", "--json", f"--shorten={_SHORTEN}", *arguments]
        try:
            process = await asyncio.create_subprocess_exec(
                sys.executable,
                *command,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                env={**os.environ, "PYTHONIOENCODING": "utf-8", "NO_COLOR": "1", "FORCE_COLOR": ""},
            )
        except OSError as cause:
            return self._show(_page("failed", f"It could not be started: {cause.strerror}."))
        try:
            if hasattr(os, "setpriority"):
                with contextlib.suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, process.pid, 15)
            output, report = await process.communicate()
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()
        return self._show(_verdict(output, report.decode(errors="replace")))

    def _show(self, page: Json) -> None:
        self.page = page
        self._changed()


def _page(state: str, summary: str, findings: list[str] | None = None, report: str = "") -> Json:
    report = "\n".join(map(printable, report.strip()[:_LONGEST_REPORT].splitlines()))
    return {"state": state, "summary": summary, "findings": findings or [], "report": report}


def _verdict(output: bytes, report: str) -> Json:
    try:
        verdict = json.loads(output)
    except ValueError:
        return _page("failed", "It stopped without a verdict.", report=report)
    failures, warnings = verdict["failures"], verdict["warnings"]
    summary = "Passed" if verdict["passed"] else f"Failed, with {counted(len(failures), 'fault')}"
    if verdict["passed"] and warnings:
        summary += f", with {counted(len(warnings), 'warning')}"
    findings = [
        printable(f"{each['file']}:{each['line']}: {each['message']}" if "line" in each else each["message"])
        for each in (*failures, *warnings)
    ]
    return _page("passed" if verdict["passed"] else "failed", f"{summary}.", findings, report)
