"""Compiles `step`, which takes an option number for each of many games, and plays each on to its next choice.

Between calls, a game is kept as a *record* of slots, a row of `StepRegister`s, and a row of *offers*. The offers say
whether each option number is allowed, and which option it completes, if any.
"""

from __future__ import annotations

import ctypes
import enum
from collections.abc import Callable

from attrs import frozen

from ...core import program as c
from ...lowering.choosing.numbering import END
from ...runtime.compiled import CompiledGame
from ..protocol import NO_ANSWER, NO_SEAT, Status
from ..stepping import MOST_DEALS
from . import observing
from .compiler import with_own_drivers
from .ir import Function, Module, Value
from .memory import Memory, Register, read, write
from .statements import Statements

# An offer is 0 if the number is not allowed, _MORE if more numbers must follow, or else _FIRST plus the option's row.
_MORE, _FIRST = 1, 2
_KEPT = (Register.CHANCE, Register.TURNS, Register.MOVES, Register.SEALED)
_POINTERS = ("m", "r", "start", "records", "counters", "offers")  # the same in every call
_ARRAYS = ("actions", "status", "results", "seats", "observations", "masks")


class StepRegister(enum.IntEnum):
    CHANCE = 0  # the first four hold the `Register`s of the same names
    TURNS = enum.auto()
    MOVES = enum.auto()
    SEALED = enum.auto()
    CHOSEN = enum.auto()  # how many numbers of an option have been given so far
    ANSWER = enum.auto()  # the last answer that `run` was given


@frozen
class Record:
    """The lengths, in slots, of the three parts of a game's record."""

    state: int
    sealed: int  # the state as the sealed block began, in a game that has one
    chosen: int  # the numbers given so far

    @classmethod
    def of(cls, game: CompiledGame) -> Record:
        size = len(game.program.start)
        return cls(size, size if game.has_seals else 0, game.numbering.most_numbers)

    @property
    def size(self) -> int:
        return self.state + self.sealed + self.chosen


@frozen
class StepCode:
    """The compiled `step`, and the layout of the memory that it works on.

    `step` takes _POINTERS, _ARRAYS, the number of games, and whether a game that ends restarts. If `actions` is null,
    every game restarts.

    It returns how many games it has stepped. If that is not all, the next game's status says why. That game's record is
    as it was before the last `run`, whose moves are in the log. If a number is not on offer, `step` changes no game and
    returns -1 - index.
    """

    step: Callable[..., int]
    memory: Memory
    record: Record
    _engine: object  # owns the machine code


def compiled_steps(game: CompiledGame) -> StepCode:
    record = Record.of(game)

    def drivers(module: Module, memory: Memory, rows: c.Region) -> None:
        f = module.function("offer", "ptr %m, i64 %options, ptr %chosen, i64 %depth, ptr %offers, ptr %mask")
        _offer(f, game, memory, rows)
        parameters = [*(f"ptr %{name}" for name in (*_POINTERS, *_ARRAYS)), "i64 %size", "i64 %restarts"]
        _Step(module.function("step", ", ".join(parameters), public=True), game, memory, record).write()

    engine, memory = with_own_drivers(game.lowered, drivers)
    pointers = [ctypes.c_void_p] * (len(_POINTERS) + len(_ARRAYS))
    signature = ctypes.CFUNCTYPE(ctypes.c_int64, *pointers, ctypes.c_int64, ctypes.c_int64)
    return StepCode(signature(engine.get_function_address("step")), memory, record, engine)


class _Offering(Statements):
    """Compiles a choice's numbering, to offer the next number of each option that begins with the numbers chosen."""

    def __init__(self, f: Function, memory: Memory, numbers: int) -> None:
        super().__init__(f, memory, {})
        self._numbers = numbers
        self._row, self._place, self._next, self._fits = f.slot(), f.slot(), f.slot(), f.slot("i1", 1)

    def in_place(self, s: c.Stmt) -> None:
        if not isinstance(s, c.Emit):
            return super().in_place(s)
        f, place = self.f, self.f.get(self._place)
        if s.value == END:
            return self._end_option(place)
        number = self.expressions().number(s.value)
        with f.when(f.test("slt", place, "%depth")), f.when(f.test("ne", f.load("%chosen", place), number)):
            f.put(self._fits, 0, "i1")
        f.put(self._next, f.select(f.test("eq", place, "%depth"), number, f.get(self._next)))
        f.increment(self._place)

    def _end_option(self, length: str) -> None:
        f = self.f
        with f.when(f.op("and", f.get(self._fits, "i1"), f.test("sgt", length, "%depth"), "i1")):
            number = f.intrinsic("umin", "i64", f.get(self._next), self._numbers - 1)
            is_last = f.test("eq", length, f.op("add", "%depth", 1))
            offer = f.select(is_last, f.op("add", f.get(self._row), _FIRST), _MORE)
            f.put(f.at("%offers", number, "i16"), f.cast("trunc", offer, "i64", "i16"), "i16")
            f.put(f.at("%mask", number, "i8"), 1, "i8")
        f.increment(self._row)
        f.put(self._place, 0)
        f.put(self._fits, 1, "i1")


def _offer(f: Function, game: CompiledGame, memory: Memory, rows: c.Region) -> None:
    numbering, pause = game.numbering, f.load("%m", 0)
    count = memory.region(1)
    memory.store(f, count, 0, "%options")
    for choice in numbering.choices:
        with f.when(f.test("eq", pause, choice.index)):
            _Offering(f, memory, numbering.count).body(numbering.code(choice, count, rows))
            f.ret(0)
    f.ret(0)


class _Step:
    def __init__(self, f: Function, game: CompiledGame, memory: Memory, record: Record) -> None:
        self.f, self.game, self.record = f, game, record
        self.spare = memory.pointer(f, memory.region(record.state))
        self.index = ""  # the game's index, in the loop that is being written

    def write(self) -> None:
        f, status = self.f, self.f.slot()
        has_actions = f.test("ne", "%actions", "null", "ptr")
        with f.when(has_actions):
            self._check()
        with f.count("%size") as self.index:
            for place, register in enumerate(_KEPT):
                write(f, register, f.get(self._counter(StepRegister(place))))
            f.put(status, int(Status.FINISHED))
            f.store("%status", self.index, int(Status.PAUSED))
            with f.when(has_actions):
                f.put(status, self._take_action())
            may_restart = f.op("or", f.test("ne", "%restarts"), f.test("eq", "%actions", "null", "ptr"), "i1")
            with f.when(f.op("and", f.test("ne", f.get(status), int(Status.PAUSED)), may_restart, "i1")):
                self._restart()
                f.put(status, int(Status.PAUSED))
            self._save()
            self._report(f.test("eq", f.get(status), int(Status.PAUSED)))
        f.ret("%size")

    def _row(self, array: str, length: int, type: str) -> str:
        """Return the address of the current game's row in an array."""
        return self.f.at(array, self.f.op("mul", self.index, length), type)

    def _counter(self, counter: StepRegister) -> str:
        return self.f.at(self._row("%counters", len(StepRegister), "i64"), int(counter), "i64")

    def _slots(self, start: int = 0) -> str:
        return self.f.at(self._row("%records", self.record.size, "i32"), start)

    def _chosen(self) -> str:
        return self._slots(self.record.state + self.record.sealed)

    def _action(self) -> str:
        return self.f.get(self.f.at("%actions", self.index, "i64"))

    def _offered(self, number: str) -> str:
        f = self.f
        offers = self._row("%offers", self.game.numbering.count, "i16")
        return f.cast("zext", f.get(f.at(offers, number, "i16"), "i16"), "i16", "i64")

    def _check(self) -> None:
        f = self.f
        with f.count("%size") as self.index:
            number = self._action()
            with f.when(f.test("uge", number, self.game.numbering.count), rarely=True):
                f.ret(f.op("sub", -1, self.index))
            with f.when(f.test("eq", self._offered(number)), rarely=True):
                f.ret(f.op("sub", -1, self.index))

    def _take_action(self) -> str:
        """Play the current game's option number, and return the status.

        If the number is only a part of an option, play resumes with no answer, which just lists the options again.
        """
        f, number, depth = self.f, self._action(), self.f.get(self._counter(StepRegister.CHOSEN))
        offer = self._offered(number)
        is_part = f.test("eq", offer, _MORE)
        f.store(self._chosen(), f.intrinsic("umin", "i64", depth, self.record.chosen - 1), number)
        f.put(self._counter(StepRegister.CHOSEN), f.select(is_part, f.op("add", depth, 1), 0))
        status = self._run(f.select(is_part, NO_ANSWER, f.op("sub", offer, _FIRST)))
        f.store("%status", self.index, status)
        with f.when(f.test("eq", status, int(Status.FINISHED))):
            results = self._row("%results", 1 + self.game.players, "i32")
            f.store(results, 0, f.load("%m", self.game.layout.winners))
            f.copy(f.at(results, 1), f.at("%m", self.game.layout.scores.start), 4 * self.game.players)
        return status

    def _run(self, answer: Value) -> str:
        """Play on from the game's record, and return the status. At a fault, `step` itself returns."""
        f, record = self.f, self.record
        f.copy("%m", self._slots(), 4 * record.state)
        if record.sealed:
            write(f, Register.BEFORE_SEAL, f.cast("ptrtoint", self._slots(record.state), "ptr", "i64"))
        f.put(self._counter(StepRegister.ANSWER), answer)
        write(f, Register.GIVEN, answer)
        write(f, Register.LOGGED, 0)
        status = f.value("call i64 @run(ptr %m, ptr %r)")
        with f.when(f.test("eq", status, int(Status.FAULT)), rarely=True):
            f.store("%status", self.index, status)
            f.ret(self.index)
        return status

    def _restart(self) -> None:
        f, dealt = self.f, self.f.label()
        f.copy(self._slots(), "%start", 4 * self.record.state)
        f.put(self._counter(StepRegister.CHOSEN), 0)
        with f.count(MOST_DEALS):
            for register in (Register.TURNS, Register.MOVES, Register.SEALED):
                write(f, register, 0)
            f.jump_if(f.test("eq", self._run(NO_ANSWER), int(Status.PAUSED)), dealt)
        f.store("%status", self.index, int(Status.FINISHED))
        f.ret(self.index)
        f.begin(dealt)

    def _save(self) -> None:
        f, record = self.f, self.record
        f.copy(self._slots(), "%m", 4 * record.state)
        for place, register in enumerate(_KEPT):
            f.put(self._counter(StepRegister(place)), read(f, register))

    def _report(self, is_in_play: str) -> None:
        f, game, after = self.f, self.game, self.f.label()
        count, seat = game.numbering.count, read(f, Register.SEAT)
        offers, mask = self._row("%offers", count, "i16"), self._row("%masks", count, "i8")
        out = self._row("%observations", game.planes.size, "float")
        observing.clear(f, offers, 2 * count)
        observing.clear(f, mask, count)
        f.store("%seats", self.index, f.select(is_in_play, seat, NO_SEAT))
        with f.when(is_in_play):
            chosen, depth = self._chosen(), f.get(self._counter(StepRegister.CHOSEN))
            options = read(f, Register.ANSWERS)
            f.do(f"call i64 @offer(ptr %m, i64 {options}, ptr {chosen}, i64 {depth}, ptr {offers}, ptr {mask})")
            observing.observe(f, game, "%m", self._before_sealing(), self.spare, seat, out)
            if game.planes.chosen:
                places = f.module.constant_array("chosen", [game.planes.chosen.get(each, 0) for each in range(count)])
                with f.count(depth) as at:
                    observing.count_one(f, out, f.load(places, f.load(chosen, at)))
            f.jump(after)
        observing.clear(f, out, 4 * game.planes.size)
        f.begin(after)

    def _before_sealing(self) -> str | None:
        f = self.f
        if not self.record.sealed:
            return None
        is_sealed = f.test("ne", read(f, Register.SEALED))
        return f.value(f"select i1 {is_sealed}, ptr {self._slots(self.record.state)}, ptr %m")
