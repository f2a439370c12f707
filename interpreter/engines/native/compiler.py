"""Compiles a whole game: its procedures, its flow, and the functions that Python calls."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable

from attrs import frozen
from llvmlite.binding import ExecutionEngine

from ...core import program as c
from ...lowering.game import Lowered
from ...lowering.notices import Landmark
from ..protocol import Status
from . import answers, machine_code, packing
from .dead_code import without_dead_code
from .flow import CHANCE_OFFSET, Flow
from .ir import Function, Module, Value
from .machine_code import Effort
from .memory import Memory, Register, read, unrolled_range, write
from .outlining import Outliner
from .picking import CHECKS_IN_FIRST_GAME
from .remembering import add_memos
from .statements import Callee, Statements
from .vectors.vectorizing import vectorized

_GAME_STRIDE = 0x9E3779B97F4A7C15
_LOCK = threading.Lock()
_POINTER, _INT64 = ctypes.c_void_p, ctypes.c_int64
STEP_REGISTERS = (Register.TURNS, Register.FIRST, Register.ANSWERS, Register.SEAT, Register.WEIGHT, Register.TOTAL)


@frozen
class Code:
    """A compiled game. Each function takes the addresses of the memory and the registers, then what is listed here."""

    play: Callable[[int, int, int, int, int, int], int]  # start, rows, first game, count; returns the games played
    advance: Callable[[int, int, int, int, int, int], int]  # states, answers, reports, count; changes the states
    walk: Callable[[int, int, int, int], int]  # answer, where to stop; returns the status
    restart: Callable[[int, int, int, int], int]  # start, game number
    move: int  # the address of the function that `packing.py` describes
    memory: Memory
    rows: c.Region  # a choice's options, once play has stopped at it
    _engine: object  # owns the machine code


def compiled(
    lowered: Lowered, columns: list[int], steered: bool, effort: Effort = Effort.FULL, notes_lines: bool = False
) -> Code:
    """Compile a game. `columns` are the slots that fill a finished game's row. Plain code has only `play`."""
    with _LOCK:
        module, program = Module(machine_code.has_pdep()), lowered.program
        memory = Memory(program, module, notes_lines)
        answers.define(module, steered)
        rows = _flow(module, memory, lowered, columns, steered)
        _drivers(module, memory, len(program.start), columns, steered)
        if steered:
            packing.define(module, memory, program, rows)
        engine = machine_code.linked(str(module), effort)

    def function(name: str, *arguments: type[ctypes.c_int64 | ctypes.c_void_p]) -> Callable[..., int]:
        return ctypes.CFUNCTYPE(_INT64, _POINTER, _POINTER, *arguments)(engine.get_function_address(name))

    return Code(
        play=function("play", _POINTER, _POINTER, _INT64, _INT64),
        advance=function("advance", _POINTER, _POINTER, _POINTER, _INT64),
        walk=function("walk", _INT64, _INT64),
        restart=function("restart", _POINTER, _INT64),
        move=engine.get_function_address("move"),
        memory=memory,
        rows=rows,
        engine=engine,
    )


def with_own_drivers(
    lowered: Lowered, drivers: Callable[[Module, Memory, c.Region], None]
) -> tuple[ExecutionEngine, Memory]:
    """Compile the steered `run` with other entry points than those of `Code`.

    `drivers` writes those entry points. Its last argument is the region in which a choice lists its options.
    """
    with _LOCK:
        module = Module(machine_code.has_pdep())
        memory = Memory(lowered.program, module)
        answers.define(module, steered=True)
        drivers(module, memory, _flow(module, memory, lowered, [], steered=True))
        return machine_code.linked(str(module), Effort.SOME), memory


def _flow(module: Module, memory: Memory, lowered: Lowered, columns: list[int], steered: bool) -> c.Region:
    """Write the procedures and `run`, and return the region in which options are listed."""
    program = lowered.program
    in_state = [region for region in program.regions if region.base is not None]
    if steered:
        landmarks = {index for index, meaning in enumerate(lowered.meanings) if isinstance(meaning, Landmark)}
        wanted = in_state
    else:
        landmarks = set()
        wanted = [region for region in in_state if region.base in columns]
    called = dict.fromkeys(s.procedure for s in c.walk(program.body) if isinstance(s, c.Call))
    bodies = [program.body, *(procedure.body for procedure in called)]
    main, *bodies = without_dead_code(bodies, landmarks, wanted, resumable=steered)
    callees = {procedure: _callee(f"check{at}", bodies[at]) for at, procedure in enumerate(called)}
    add_memos([vectorized(body) for body in (main, *bodies)], memory)
    for callee, body in zip(callees.values(), bodies, strict=True):
        f = module.function(callee.name, "ptr noalias %m", attributes="noinline" if steered else "inlinehint")
        Statements(f, memory, {}, Outliner(body)).body(body)
        f.ret(0)
    f = module.function("run", "ptr noalias %m, ptr noalias %r", attributes="noinline" if steered else "alwaysinline")
    flow = Flow(f, memory, callees, program, steered)
    flow.compile(main)
    return flow.rows


def _callee(name: str, body: c.Body) -> Callee:
    writes = frozenset(s.region for s in c.walk(body) if isinstance(s, c.Store | c.Fill))
    return Callee(name, reads=c.regions_read(body), writes=writes)


def _drivers(module: Module, memory: Memory, size: int, columns: list[int], steered: bool) -> None:
    """Write the functions of `Code`. `size` is the number of slots in a state."""

    def public(name: str, parameters: str) -> Function:
        return module.function(name, f"ptr noalias %m, ptr noalias %r, {parameters}", public=True)

    f = public("play", "ptr noalias %start, ptr noalias %rows, i64 %first, i64 %games")
    _play(f, memory, size, columns, steered)
    if not steered:
        return
    _advance(public("advance", "ptr %states, ptr %answers, ptr %reports, i64 %count"), size)
    f = public("restart", "ptr %start, i64 %game")
    _restart(f, "%start", "%game", size)
    f.ret(0)
    f = public("walk", "i64 %answer, i64 %stop")
    write(f, Register.GIVEN, "%answer")
    write(f, Register.STOP, "%stop")
    f.ret(f.value("call i64 @run(ptr %m, ptr %r)"))


def _restart(f: Function, start: str, game: Value, size: int) -> None:
    f.copy("%m", start, 4 * size)
    seed = answers.mixed(f, f.op("add", read(f, Register.SEED), f.op("mul", game, _GAME_STRIDE)))
    write(f, Register.GAME_SEED, seed)
    is_checked = f.test("eq", f.op("and", game, read(f, Register.UNCHECKED)))
    is_bulk = f.test("sge", read(f, Register.UNCHECKED))
    allowance = f.select(is_bulk, f.op("udiv", CHECKS_IN_FIRST_GAME, f.op("add", game, 1)), 0)
    write(f, Register.CHECKS, f.select(is_checked, 1 << 62, allowance))
    write(f, Register.CHOICES, seed)
    write(f, Register.CHANCE, f.op("add", seed, CHANCE_OFFSET))
    for register in (Register.TURNS, Register.MOVES, Register.FIRST, Register.CHOSEN):
        write(f, register, 0)


def _play(f: Function, memory: Memory, size: int, columns: list[int], steered: bool) -> None:
    """Write `play`. It fills `%rows` column by column, because that is how the tallies read them."""
    with f.count("%games") as number:
        _restart(f, "%start", f.op("add", "%first", number), size)
        if steered:
            for at in unrolled_range(f, memory.streaks.size):
                memory.store(f, memory.streaks, at, 0)
        status = f.value("call i64 @run(ptr %m, ptr %r)")
        is_over = f.test("eq", status, int(Status.FINISHED))
        row = [status, read(f, Register.TURNS), read(f, Register.FIRST), read(f, Register.CHOSEN)]
        row += (f.select(is_over, f.load("%m", slot), 0) for slot in columns)
        for column, value in enumerate(row):
            f.store("%rows", f.op("add", f.op("mul", column, "%games"), number), value)
        ends_the_batch = f.test("ne", f.op("and", f.op("lshr", read(f, Register.UNTIL), status), 1))
        with f.when(ends_the_batch, rarely=True):
            f.ret(f.op("add", number, 1))
    f.ret("%games")


def _advance(f: Function, size: int) -> None:
    with f.count("%count") as number:
        state = f.at("%states", f.op("mul", number, size))
        _restart(f, state, 0, size)
        write(f, Register.GIVEN, f.load("%answers", number))
        report = [f.value("call i64 @run(ptr %m, ptr %r)"), *(read(f, register) for register in STEP_REGISTERS)]
        f.copy(state, "%m", 4 * size)
        for column, value in enumerate(report):
            f.store("%reports", f.op("add", f.op("mul", number, len(report)), column), value)
    f.ret(0)
