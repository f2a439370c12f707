"""Compiles a whole game: its procedures, its flow, and the functions that Python calls."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable

import llvmlite.binding as llvm
from attrs import frozen

from ...core import program as c
from ...lowering.game import Lowered
from ...lowering.notices import Landmark
from ..protocol import Status
from . import answers
from .flow import Flow
from .ir import Function, Module, Value
from .memory import Memory, Register, read, run_of, write
from .pruning import pruned
from .statements import Callee, Statements
from .tuning import tuned

_GAME_STRIDE = 0x9E3779B97F4A7C15
_HUGE = 3_000_000  # characters of LLVM's text; more would take it minutes to optimize
_LOCK = threading.Lock()
_POINTER, _WORD = ctypes.c_void_p, ctypes.c_int64
STEP_REGISTERS = (Register.TURNS, Register.FIRST, Register.ANSWERS, Register.SEAT, Register.WEIGHT, Register.TOTAL)


@frozen
class Code:
    """Each function takes the memory and the registers first."""

    play: Callable[[int, int, int, int, int, int], int]  # start, rows, first game, games; gives the games played
    advance: Callable[[int, int, int, int, int, int], int]  # states, answers, reports, how many; changes the states
    walk: Callable[[int, int, int, int], int]  # answer, where to stop; gives the status
    restart: Callable[[int, int, int, int], int]  # start, game
    memory: Memory
    rows: c.Region  # a choice's options, once play has stopped at it
    _engine: object  # owns the machine code


def compiled(lowered: Lowered, columns: list[int], steered: bool) -> Code:
    """`columns` are the slots that a finished game's row is made of. Only `steered` code has more than `play`."""
    with _LOCK:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        features = llvm.get_host_cpu_features()
        module, program = Module(), lowered.program
        memory = Memory(program, module)
        answers.define(module, steered, bool(features.get("bmi2")))
        rows = _flow(module, memory, lowered, columns, steered)
        _drivers(module, memory, len(program.start), columns, steered)
        engine = _machine_code(str(module), features.flatten(), quick=steered)

    def function(name: str, *arguments: type[ctypes._SimpleCData[int]] | type[ctypes.c_void_p]) -> Callable[..., int]:
        return ctypes.CFUNCTYPE(_WORD, _POINTER, _POINTER, *arguments)(engine.get_function_address(name))

    play, advance = function("play", _POINTER, _POINTER, _WORD, _WORD), function("advance", *[_POINTER] * 3, _WORD)
    return Code(
        play, advance, function("walk", _WORD, _WORD), function("restart", _POINTER, _WORD), memory, rows, engine
    )


def _machine_code(text: str, features: str, quick: bool) -> llvm.ExecutionEngine:
    level = 0 if len(text) > _HUGE else 1 if quick else 2
    target = llvm.Target.from_triple(llvm.get_process_triple())
    machine = target.create_target_machine(llvm.get_host_cpu_name(), features, opt=level, jit=True)
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=level)
    options.loop_vectorization = options.slp_vectorization = False  # sieves do that, where it pays
    options.loop_unrolling = not quick
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine


def _flow(module: Module, memory: Memory, lowered: Lowered, columns: list[int], steered: bool) -> c.Region:
    program = lowered.program
    landmarks = {index for index, token in enumerate(lowered.tokens) if steered and isinstance(token, Landmark)}
    called = dict.fromkeys(s.procedure for s in c.walk(program.body) if isinstance(s, c.Call))
    callees: dict[c.Procedure, Callee] = {}
    in_state = [each for each in program.regions if each.base is not None]
    wanted = [each for each in in_state if steered or each.base in columns]
    main, *bodies = pruned([program.body, *(each.body for each in called)], landmarks, wanted, steered)
    for procedure, body in zip(called, bodies, strict=True):
        statements = list(c.walk(body))
        reads = (each for s in statements for operand in c.operands(s) for each in c.reads(operand))
        writes = (s.region for s in statements if isinstance(s, c.Store | c.Fill))
        regions = frozenset(each for each in reads if isinstance(each, c.Region))
        callees[procedure] = Callee(f"check{len(callees)}", regions, frozenset(writes))
        f = module.function(callees[procedure].name, "ptr noalias %m", traits="noinline" if steered else "inlinehint")
        Statements(f, memory, {}).body(tuned(body))
        f.give(0)
    f = module.function("run", "ptr noalias %m, ptr noalias %r", traits="noinline" if steered else "alwaysinline")
    flow = Flow(f, memory, callees, program, steered)
    flow.compile(tuned(main))
    return flow.rows


def _drivers(module: Module, memory: Memory, size: int, columns: list[int], steered: bool) -> None:
    def public(name: str, parameters: str) -> Function:
        return module.function(name, f"ptr noalias %m, ptr noalias %r, {parameters}", public=True)

    _play(
        public("play", "ptr noalias %start, ptr noalias %rows, i64 %first, i64 %games"), memory, size, columns, steered
    )
    if not steered:
        return
    _advance(public("advance", "ptr %states, ptr %answers, ptr %reports, i64 %count"), size)
    f = public("restart", "ptr %start, i64 %game")
    _restart(f, "%start", "%game", size)
    f.give(0)
    f = public("walk", "i64 %answer, i64 %stop")
    write(f, Register.GIVEN, "%answer")
    write(f, Register.STOP, "%stop")
    f.give(f.value("call i64 @run(ptr %m, ptr %r)"))


def _restart(f: Function, start: str, game: Value, size: int) -> None:
    f.copy("%m", start, 4 * size)
    seed = answers.scrambled(f, f.op("add", read(f, Register.SEED), f.op("mul", game, _GAME_STRIDE)))
    for register in (Register.GAME_SEED, Register.RANDOM):
        write(f, register, seed)
    for register in (Register.TURNS, Register.MOVES, Register.FIRST):
        write(f, register, 0)


def _play(f: Function, memory: Memory, size: int, columns: list[int], steered: bool) -> None:
    with f.count("%games") as number:
        _restart(f, "%start", f.op("add", "%first", number), size)
        for at in run_of(f, memory.streaks.size * steered):
            memory.store(f, memory.streaks, at, 0)
        status = f.value("call i64 @run(ptr %m, ptr %r)")
        is_over = f.test("eq", status, int(Status.FINISHED))
        row = [status, read(f, Register.TURNS), read(f, Register.FIRST)]
        row += (f.select(is_over, f.load("%m", slot), 0) for slot in columns)
        for column, value in enumerate(row):
            f.store("%rows", f.op("add", f.op("mul", column, "%games"), number), value)
        with f.when(f.test("ne", f.op("and", f.op("lshr", read(f, Register.UNTIL), status), 1)), rarely=True):
            f.give(f.op("add", number, 1))
    f.give("%games")


def _advance(f: Function, size: int) -> None:
    with f.count("%count") as number:
        state = f.at("%states", f.op("mul", number, size))
        _restart(f, state, 0, size)
        write(f, Register.GIVEN, f.load("%answers", number))
        report = [f.value("call i64 @run(ptr %m, ptr %r)"), *(read(f, register) for register in STEP_REGISTERS)]
        f.copy(state, "%m", 4 * size)
        for column, value in enumerate(report):
            f.store("%reports", f.op("add", f.op("mul", number, len(report)), column), value)
    f.give(0)
