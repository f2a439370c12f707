"""`gdl serve --watch`: at each save, loads the rules again, replays the game so far under them, and tests them."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import sys
from collections.abc import Callable, Sequence

from attrs import asdict, evolve, frozen

from gdl.atomic import stamp
from gdl.diagnostics import Diagnostic, GdlError, RulesError, Severity
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.restoring import Stop, replay
from gdl.loading.files import Copies, Disk, current_text, path_named
from gdl.source import printable

from ..display.wording import counted
from ..shell.status import mention_record
from ..table.seating import Setup
from ..table.table import Table
from .protocol import Json
from .room import Room

_POLL = 0.1  # seconds. A file has to stay the same for one more of these, since editors save in several moves.
_SHORTEN = 5  # seconds
_LONGEST_REPORT = 30_000  # characters


@frozen
class _Loaded:
    setup: Setup
    warnings: list[Diagnostic]
    match: Match | None  # at its start, if a game is in play


@frozen
class _Remainder:
    """A game that a save has cut short or replaced. A later save can bring it back, until a person plays on."""

    match: Match  # the whole game, by the rules that it was played under
    table: Table  # the table that has taken its place
    choices: tuple[int, ...]


class HotReload:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._test = BackgroundTest(room.changed)
        self._errors: Sequence[Diagnostic] = ()
        self._warnings: Sequence[Diagnostic] = ()
        self._outcome = "Save the rule file, and the table follows."
        self._stop: tuple[Table, Stop] | None = None
        self._remainder: _Remainder | None = None
        self._names = list(room.lobby.setup.files.copies.sources)  # of the files that the last load read

    def page(self, seat: int | None) -> Json:
        outcome = self._outcome
        if self._errors:
            outcome = f"The rules have {counted(len(self._errors), 'error')}, so the table keeps the last that worked."
        elif self._stop and self._stop[0] is self._room.table:
            outcome += f" {_why(self._stop[1], self._room.names, seat)}"
        return {
            "outcome": printable(outcome),
            "errors": _as_lines(self._errors),
            "warnings": _as_lines(self._warnings),
            "test": self._test.page,
        }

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
        if self._errors:
            paths += [path.parent for path in paths]
        setup = self._room.lobby.setup
        return [stamp(path) for path in paths], setup.variants, setup.settings, setup.players

    async def _reload(self) -> None:
        room, setup = self._room, self._room.lobby.setup
        in_force = [setup.files, *([room.table.game.files] if room.table else [])]
        if not self._errors and all(map(_is_current, in_force)):
            self._names = list(setup.files.copies.sources)
            return await self._test.start(setup)
        copies = Copies(disk := Disk())
        try:
            roots = tuple(copies.keep(disk.open(each)).name for each in (setup.file, *setup.variants))
            await self._take_up(Files(copies, roots))
        except GdlError as problem:
            self._names = list(dict.fromkeys([*self._names, *copies.sources]))
            await self._test.stop()
            self._fail(problem)
        else:
            self._names, self._errors = list(copies.sources), ()
            await self._test.start(room.lobby.setup)
        return room.changed()

    def _fail(self, problem: GdlError) -> None:
        found = problem.diagnostics if isinstance(problem, RulesError) else (Diagnostic(str(problem)),)
        errors = [each for each in found if each.severity is Severity.ERROR]
        if list(map(str, errors)) != list(map(str, self._errors)):
            print(*errors, sep="\n\n", end="\n\n", file=sys.stderr)
        self._errors, self._warnings = errors, ()

    async def _take_up(self, files: Files) -> None:
        """Switch to new rules.

        Play goes on while they load, so they load again if the game or the picks have changed.
        """
        room = self._room
        while True:
            setup, table = room.lobby.setup, room.table
            played = self._played(table) if table else None
            loaded = await asyncio.to_thread(_loaded, setup, files, played)
            if table is room.table and setup is room.lobby.setup and (not table or played is self._played(table)):
                break
            if setup.variants != room.lobby.setup.variants:  # which has read the files afresh
                return
        if table and loaded.match:
            self._resume(table, loaded.match)
        else:
            self._outcome, self._stop = "The rules are reloaded.", None
        room.lobby.setup, self._warnings = loaded.setup, loaded.warnings

    def _played(self, table: Table) -> Match:
        """Return the game to replay: one that an earlier save cut short, or else the table's own."""
        kept = self._remainder
        return kept.match if kept and kept.table is table and kept.choices == self._choices(table) else table.match

    def _choices(self, table: Table) -> tuple[int, ...]:
        return *map(table.match.choices_made, table.people), self._room.undos

    def _resume(self, old: Table, match: Match) -> None:
        """Replay the old table's moves in a new match.

        Unless they come out just the same, the match gets a new record.
        """
        room, path, played = self._room, old.path, self._played(old)
        is_new = match.seats != played.seats
        stop = None if is_new else replay(match, played.record.moves)
        if match.fault:
            raise match.fault
        if is_new or (match.seats, match.record.moves) != (old.match.seats, old.match.record.moves):
            path = room.store.place_for(room.lobby.setup.file, room.store.following(old.path))
        outcome, has_ended = _replayed(played, match, stop), match.state.is_over
        room.replace_rules(match, path)
        assert room.table
        self._outcome = f"The rules are reloaded. {outcome}".strip()
        self._stop = (room.table, stop) if stop and not has_ended else None
        self._remainder = _Remainder(played, room.table, self._choices(room.table)) if stop or is_new else None
        room.announce(self._outcome)
        print(self._outcome, file=sys.stderr)
        if path != old.path:
            mention_record(path)


def _loaded(setup: Setup, files: Files, old: Match | None) -> _Loaded:
    """Load the rules, or raise GdlError. This changes nothing that is in play, so it can run in a thread."""
    setup = evolve(setup, files=files, model=files.model(setup.players, setup.settings))
    if not old:
        return _Loaded(setup, setup.check(), None)
    seats = list(old.seats)
    if len(seats) not in setup.model.player_counts:
        seats = setup.seats_for([seat.name for seat in seats if not seat.bot])
    model = setup.model if len(seats) == setup.model.players else files.model(len(seats), setup.settings)
    match = Match(CompiledGame(files, model, [seat.name for seat in seats]), seats, old.seed)
    return _Loaded(setup, match.game.warnings, match)


def _replayed(played: Match, match: Match, stop: Stop | None) -> str:
    """Say how much of a game the new match has. It counts turns, since most moves may be draws that nobody sees."""
    if match.seats != played.seats:
        return f"They are not for {counted(played.game.players, 'player')}, so this is a new game."
    reached = f"turn {match.turns}" if match.turns else "the setup"
    out_of = f" of {played.turns}" if 0 < match.turns < played.turns else ""
    if match.state.is_over and (stop or not played.state.is_over):
        return f"They end the game sooner, in {reached}{out_of}."
    if stop:
        return f"Replayed as far as {reached}{out_of}."
    has_begun = any(map(match.choices_made, range(match.game.players)))
    return f"Replayed the whole game so far, to {reached}." if has_begun else ""


def _as_lines(problems: Sequence[Diagnostic]) -> list[list[Json]]:
    return [list(map(asdict, lines)) for lines in dict.fromkeys(tuple(each.lines) for each in problems)]


def _why(stop: Stop, names: Sequence[str], reader: int | None) -> str:
    """Say why a replay stopped. A move may be a secret, so only the player who made a choice is told what it was."""
    seat, opening = stop.move.seat, "It stopped at"
    if seat is None:
        cause = "cannot come out that way now" if stop.is_due else "no longer comes there"
        return f"{opening} a roll or a draw that {cause}."
    choice = f'your choice "{stop.move.label}"' if seat == reader else f"a choice of {names[seat]}'s"
    if not stop.is_due:
        return f"{opening} {choice}: the game no longer asks for one there."
    reason = f": {stop.reason}" if stop.reason and seat == reader else ""
    return f"{opening} {choice}, which is no longer allowed{reason}."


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
