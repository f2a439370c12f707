"""The reference interpreter: the definition of what core code means. It runs that code as Python."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from gdl import limits

from . import program as c
from .costs import Meter, meter
from .translation import Translation

Slots = Sequence[int]
# An option as integers: its action's index (or DECLINE, or NO_OPTION), and then a field for each of the action's parts.
Encoding = tuple[int, ...]
Answer = int | Encoding  # a number answers a chance node, and an encoding answers a choice
Event = tuple[int, int]  # a meaning's index, and a value
Events = list[Event]


class WeightedOutcome(NamedTuple):
    answer: int  # the first answer that brings this outcome
    values: tuple[int, ...]  # the values that tell this outcome from the others
    weight: int


class Failure(Exception):
    """Raised when core code stops at a site.

    A `Fail` statement supplies the `message`. A message of None means that a limit was passed: the limit on options if
    the site is a choice's, and otherwise the limit on steps.
    """

    def __init__(self, site: int, message: Events | None) -> None:
        super().__init__(site, message)
        self.site, self.message = site, message


class Overworked(Failure):
    """Raised when the loop at this site passes the limit on work."""

    def __init__(self, site: int) -> None:
        super().__init__(site, None)


def declines(option: Encoding) -> bool:
    """Return whether the option takes no action, because the seat declined or had nothing to choose."""
    return option[0] < 0


def padded(option: Encoding, width: int) -> Encoding:
    """Return the option with zeros added, to fill a row of a table of options."""
    return option + (0,) * (width - len(option))


def merged(picks: Sequence[tuple[int, ...]]) -> list[WeightedOutcome]:
    """Return one outcome for all the answers to a `Pick` that have the same values."""
    answers: dict[tuple[int, ...], list[int]] = {}
    for answer, values in enumerate(picks):
        answers.setdefault(values, []).append(answer)
    return [WeightedOutcome(alike[0], values, len(alike)) for values, alike in answers.items()]


def lowest_seat(seats: int) -> int:
    """Return the lowest seat in a mask, or 0 if the mask is empty."""
    lowest_bit = seats & -seats
    return max(lowest_bit.bit_length() - 1, 0)


def ignore_event(event: Event) -> None:
    pass


class Machine:
    """Runs one program. Each part of its code is translated to Python when it is first needed."""

    def __init__(self, program: c.Program) -> None:
        self.program = program
        self._names = {procedure: f"p{index}" for index, procedure in enumerate(program.procedures)}
        self._globals: dict[str, Any] = {"Failure": Failure, "Overworked": Overworked, "list_options": self.options}
        self._functions: dict[Hashable, Callable[..., Any]] = {}
        flow = Translation(program, self._names)
        source = flow.function("f(m, answer, out, w)", program.body, "part = resumes[m[0]]")
        for procedure in {statement.procedure for statement in c.walk(program.body) if isinstance(statement, c.Call)}:
            self._globals[self._names[procedure]] = self._procedure(procedure)
        self._resume: Callable[..., list[Encoding] | None] = self._define(flow, source, resumes=flow.resumes)

    def resume(
        self, slots: list[int], answer: Answer, out: Callable[[Event], None], work: Meter | None = None
    ) -> list[Encoding] | None:
        """Answer the pause at which the slots rest, and run on to the next pause, changing the slots in place.

        Return the options if the next pause is a choice. Calls that make up one move share one `work` meter.
        """
        return self._resume(slots, answer, out, work or meter())

    def options(self, index: int, slots: Slots, work: Meter | None = None) -> list[Encoding]:
        """Return the options of the choice with this index, or an empty list if play does not pause there."""
        choice = self.program.choice(index)
        function = self._function_at(choice, "options", choice.options)
        # The function returns a generator, or None if its code has no `Yield`.
        found = function(slots, [0] * choice.answer.size, None, work or meter())
        options = list(itertools.islice(found or (), limits.OPTIONS + 1))
        if len(options) > limits.OPTIONS:
            raise Failure(choice.site, None)
        if options:
            return [*options, (c.DECLINE,)] if choice.optional else options
        return [(c.NO_OPTION,)] if choice.always else []

    def text(self, slots: Slots, which: c.ChoiceText, option: Encoding = ()) -> Events:
        """Return the events that make up one text of the choice at which the slots rest."""
        choice = self.program.choice(slots[0])
        events = Events()
        self._function_at(choice, which, choice.texts[which])(slots, option, events.append, meter())
        return events

    def evaluate(self, slots: Slots, expr: c.Expr) -> int:
        """Return the value of an operand of the pause at which the slots rest."""
        pause = self.program.pauses[slots[0]]
        if isinstance(expr, int):
            return expr
        if isinstance(expr, c.Var):
            return slots[1 + pause.saved.index(expr)]
        [(_, value)] = self.emitted(slots, pause, expr, lambda: [c.Emit(0, expr)])
        return value

    def outcomes(self, slots: Slots) -> list[WeightedOutcome]:
        """Return the outcomes of the chance node at which the slots rest. Answers with the same values are merged."""
        pause = self.program.pauses[slots[0]]
        if isinstance(pause, c.Draw):
            weights = self.draw_weights(slots, pause)
            return [WeightedOutcome(kind, (kind,), weight) for kind, weight in enumerate(weights) if weight]
        return merged(self.picks(slots))

    def draw_weights(self, slots: Slots, draw: c.Draw) -> Slots:
        """Return how many pieces of each kind there are to draw."""
        start = (draw.region.base or 0) + self.evaluate(slots, draw.start)
        return slots[start : start + draw.kinds]

    def picks(self, slots: Slots) -> list[tuple[int, ...]]:
        """Return the values of the outcome for each answer to the `Pick` at which the slots rest."""
        pause = self.program.pauses[slots[0]]
        assert isinstance(pause, c.Pick)

        def body() -> c.Body:
            return [c.For(pause.var, pause.count, 0, [c.Emit(0, part) for part in pause.outcome])]

        values = [value for _, value in self.emitted(slots, pause, "picks", body)]
        width = len(pause.outcome)
        columns = [values[field::width] for field in range(width)]
        return list(zip(*columns, strict=True))

    def call(self, procedure: c.Procedure, slots: Slots, work: Meter | None = None) -> Events:
        """Run a procedure on a copy of the slots, and return the events that it emits."""
        events = Events()
        self._procedure(procedure)(list(slots), events.append, work or meter())
        return events

    def emitted(self, slots: Slots, pause: c.Pause, key: Hashable, make_body: Callable[[], c.Body]) -> Events:
        """Run some code at a pause, and return its events. The code is made only once for each pause and key."""
        function = self._functions.get((pause, key)) or self._function_at(pause, key, make_body())
        events = Events()
        function(slots, None, events.append, meter())
        return events

    def _function_at(self, pause: c.Pause, key: Hashable, body: c.Body) -> Callable[..., Any]:
        """Return the body as a Python function, which starts by restoring the locals that this pause saved."""
        if (pause, key) not in self._functions:
            code = Translation(self.program, self._names, pause.answer if isinstance(pause, c.Choice) else None)
            tries_moves = any(
                isinstance(s, c.Store | c.Fill) and s.region.base and s.region is not code.answer for s in c.walk(body)
            )
            prelude = f"part = 0; {code.restore(pause)}"
            source = code.function("f(m, a, out, w)", body, f"m = list(m); {prelude}" if tries_moves else prelude)
            self._functions[pause, key] = self._define(code, source)
        return self._functions[pause, key]

    def _procedure(self, procedure: c.Procedure) -> Callable[..., Any]:
        if procedure not in self._functions:
            code = Translation(self.program, self._names)
            self._functions[procedure] = self._define(code, code.function("f(m, out, w)", procedure.body))
        return self._functions[procedure]

    def _define(self, code: Translation, source: str, **more_globals: Any) -> Callable[..., Any]:
        constants = {name: region.initial for region, name in code.constants.items()}
        namespace = {**self._globals, **more_globals, **constants}
        exec(compile(source, "<core>", "exec"), namespace)
        function: Callable[..., Any] = namespace["f"]
        return function
