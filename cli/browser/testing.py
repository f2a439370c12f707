"""Runs `gdl test` beside a watched table, in a process of its own so that play never waits for it."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import sys
from collections.abc import Callable
from typing import Any

from gdl.source import printable

from ..display.wording import counted
from ..table.seating import Setup

_SHORTEN = 5  # seconds
_LONGEST_REPORT = 30_000  # characters


class BackgroundTest:
    def __init__(self, changed: Callable[[], None]) -> None:
        self.page = _page("running", "Testing…")
        self._changed = changed
        self._task: asyncio.Task[None] | None = None
        self._subject: object = None

    async def start(self, setup: Setup) -> None:
        """In place of any run that is under way, unless that is of the same rules."""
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

    def _show(self, page: dict[str, Any]) -> None:
        self.page = page
        self._changed()


def _page(state: str, summary: str, findings: list[str] | None = None, report: str = "") -> dict[str, Any]:
    report = "\n".join(map(printable, report.strip()[:_LONGEST_REPORT].splitlines()))
    return {"state": state, "summary": summary, "findings": findings or [], "report": report}


def _verdict(output: bytes, report: str) -> dict[str, Any]:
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
