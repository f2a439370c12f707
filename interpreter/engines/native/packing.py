"""Compiles `move`, which makes one move of a *packed* state: its slots, and after them a row for each option.

`move` takes three addresses in an array (the memory, the registers, and room for the next packed state), the packed state,
and the answer. It returns the next pause, its seat and its number of options as one number, which `unpacked` takes
apart. It returns 0 if play meets a fault or stops in a sealed block.
"""

from __future__ import annotations

from ...core import program as c
from ..protocol import Status, Stop
from .ir import Module
from .memory import Memory, Register, read, write
from .shortcuts import WRITTEN

SLOT = 4  # bytes
_PAUSE_AT, _SEAT_AT = 32, 24  # the bits at which those fields of the result begin


def row_widths(program: c.Program) -> list[int]:
    """Return the bytes in an option's row at each pause, or 0 where the pause is no choice."""
    return [SLOT * each.answer.size if isinstance(each, c.Choice) else 0 for each in program.pauses]


def unpacked(result: int) -> tuple[int, int, int]:
    """Return the pause, the seat and the number of options. The last two mean something only at a choice."""
    return result >> _PAUSE_AT, result >> _SEAT_AT & 0xFF, result & (1 << _SEAT_AT) - 1


def define(module: Module, memory: Memory, program: c.Program, rows: c.Region) -> None:
    f = module.function("move", "ptr %addresses, ptr %packed, i32 %given", public=True)
    for place, name in enumerate(("%m", "%r", "%next")):
        f.do(f"{name} = load ptr, ptr {f.at('%addresses', place, 'ptr')}")
    size, widths = SLOT * len(program.start), module.constant_array("widths", row_widths(program))
    answer, width = f.cast("sext", "%given", "i32", "i64"), f.load(widths, f.load("%packed", 0))
    f.copy("%m", "%packed", size)
    f.copy(memory.pointer(f, rows), f.at("%packed", f.op("add", size, f.op("mul", answer, width)), "i8"), width)
    write(f, Register.GIVEN, f.select(f.test("ne", width), WRITTEN, answer))
    write(f, Register.STOP, int(Stop.PAUSES))
    for register in (Register.TURNS, Register.MOVES, Register.SEALED):
        write(f, register, 0)
    status = f.value("call i64 @run(ptr %m, ptr %r)")
    has_failed = f.op("and", f.test("ne", status, int(Status.PAUSED)), f.test("ne", status, int(Status.FINISHED)), "i1")
    with f.when(f.op("or", has_failed, f.test("ne", read(f, Register.SEALED)), "i1"), rarely=True):
        f.ret(0)
    width = f.load(widths, pause := f.load("%m", 0))
    f.copy("%next", "%m", size)
    f.copy(f.at("%next", size, "i8"), memory.pointer(f, rows), f.op("mul", width, read(f, Register.ANSWERS)))
    choice = f.op("or", f.op("shl", read(f, Register.SEAT), _SEAT_AT), read(f, Register.ANSWERS))
    f.ret(f.op("or", f.op("shl", pause, _PAUSE_AT), f.select(f.test("ne", width), choice, 0)))
