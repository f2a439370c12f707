"""The reference interpreter: the definition of what core code means. It runs that code as Python."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from gdl import limits

from . import program as c
from .translation import Translation

Slots = Sequence[int]
Words = tuple[int, ...]
Events = list[tuple[int, int]]


class Failure(Exception):
    """A `Fail` was reached, or with no `words` a limit: on options at a choice's site, on steps elsewhere."""

    def __init__(self, site: int, words: Events | None) -> None:
        super().__init__(site, words)
        self.site, self.words = site, words


class Machine:
    """Each piece of code is translated when it is first needed."""

    def __init__(self, program: c.Program) -> None:
        self.program = program
        self._names = {procedure: f"p{index}" for index, procedure in enumerate(program.procedures)}
        self._shared: dict[str, Any] = {"Failure": Failure, "list_options": self.options}
        self._functions: dict[Any, Callable[..., Any]] = {}
        flow = Translation(program, self._names)
        text = flow.function("f(m, answer, out)", program.body, "part = resumes[m[0]]")
        for procedure in {statement.procedure for statement in c.walk(program.body) if isinstance(statement, c.Call)}:
            self._shared[self._names[procedure]] = self._procedure(procedure)
        # Runs `m` on to its next pause, given the answer to this one. Gives the options if that is a choice.
        self.resume: Callable[[list[int], Any, Callable[[Any], None]], list[Words] | None]
        self.resume = self._define(flow, text, resumes=flow.resumes)

    def options(self, index: int, m: Slots) -> list[Words]:
        """Empty if play does not pause at this choice."""
        choice = self.program.pauses[index]
        assert isinstance(choice, c.Choice)
        found = self._at(choice, "options", choice.options)(m, [0] * choice.answer.size, None)
        options = list(itertools.islice(found or (), limits.OPTIONS + 1))
        if len(options) > limits.OPTIONS:
            raise Failure(choice.site, None)
        if options:
            return [*options, (c.DECLINE,)] if choice.optional else options
        return [(c.NO_OPTION,)] if choice.always else []

    def text(self, m: Slots, name: str, option: Words = ()) -> Events:
        """One of the `texts` of the choice that `m` rests at."""
        choice, events = self.program.pauses[m[0]], Events()
        assert isinstance(choice, c.Choice)
        self._at(choice, name, choice.texts[name])(m, option, events.append)
        return events

    def evaluate(self, m: Slots, expr: c.Expr) -> int:
        """One of the operands of the pause that `m` rests at."""
        pause = self.program.pauses[m[0]]
        if isinstance(expr, int):
            return expr
        if isinstance(expr, c.Var):
            return m[1 + pause.saved.index(expr)]
        return self._emitted(m, pause, expr, lambda: [c.Emit(0, expr)])[0][1]

    def outcomes(self, m: Slots) -> list[tuple[int, Words, int]]:
        """At a chance node: each answer, the outcome that it stands for, and its weight."""
        pause = self.program.pauses[m[0]]
        if isinstance(pause, c.Draw):
            start = (pause.region.base or 0) + self.evaluate(m, pause.start)
            return [(kind, (kind,), weight) for kind, weight in enumerate(m[start : start + pause.kinds]) if weight]
        assert isinstance(pause, c.Pick)
        merged: dict[Words, tuple[int, Words, int]] = {}
        for answer, outcome in enumerate(self.picks(m)):
            first, _, weight = merged.get(outcome, (answer, outcome, 0))
            merged[outcome] = first, outcome, weight + 1
        return list(merged.values())

    def picks(self, m: Slots) -> list[Words]:
        """The outcome that each answer stands for."""
        assert isinstance(pause := self.program.pauses[m[0]], c.Pick)
        body: c.Body = [c.For(pause.var, pause.count, 0, [c.Emit(0, part) for part in pause.outcome])]
        values = (value for _, value in self._emitted(m, pause, "picks", lambda: body))
        return list(zip(*[values] * len(pause.outcome), strict=True))

    def call(self, procedure: c.Procedure, m: Slots) -> Events:
        """Runs a procedure that changes nothing, for what it emits."""
        events = Events()
        self._procedure(procedure)(m, events.append)
        return events

    def _emitted(self, m: Slots, pause: c.Pause, key: Any, body: Callable[[], c.Body]) -> Events:
        events = Events()
        (self._functions.get((pause, key)) or self._at(pause, key, body()))(m, None, events.append)
        return events

    def _at(self, pause: c.Pause, key: Any, body: c.Body) -> Callable[..., Any]:
        if (pause, key) not in self._functions:
            code = Translation(self.program, self._names, pause.answer if isinstance(pause, c.Choice) else None)
            text = code.function("f(m, a, out)", body, f"part = 0; {code.restore(pause)}")
            self._functions[pause, key] = self._define(code, text)
        return self._functions[pause, key]

    def _procedure(self, procedure: c.Procedure) -> Callable[..., Any]:
        if procedure not in self._functions:
            code = Translation(self.program, self._names)
            self._functions[procedure] = self._define(code, code.function("f(m, out)", procedure.body))
        return self._functions[procedure]

    def _define(self, code: Translation, text: str, **more: Any) -> Callable[..., Any]:
        names = {**self._shared, **more, **{name: table.initial for table, name in code.tables.items()}}
        exec(compile(text, "<core>", "exec"), names)
        function: Callable[..., Any] = names["f"]
        return function
