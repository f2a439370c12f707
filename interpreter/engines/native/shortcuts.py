"""The parts of steered code that let bots try many options from one state, and keep sealed answers from them."""

from __future__ import annotations

from ...core import program as c
from ..protocol import NO_ANSWER, Status
from .memory import Register, read, unrolled_range, write
from .statements import Statements

WRITTEN = -2  # as the given answer, this says that the option itself is in the first of the rows


def take_written_option(flow: Statements, choice: c.Choice, rows: c.Region, picked: str) -> None:
    """Write code that takes the option in the first row if the given answer is WRITTEN, and lists no options."""
    f, memory = flow.f, flow.memory
    with f.when(f.test("eq", read(f, Register.GIVEN), WRITTEN)):
        write(f, Register.GIVEN, NO_ANSWER)
        for at in unrolled_range(f, choice.answer.size):
            memory.store(f, choice.answer, at, memory.load(f, rows, at))
        f.jump(picked)


def at_seal(flow: Statements, seal: c.Seal, size: int) -> None:
    """Write code that stops a trial at a `Seal`, and that copies the state to BEFORE_SEAL as a sealed block begins.

    A `Seal` comes before each seat's part, and once more when no seat is pending. Only the first one copies the state.
    """
    f, pending = flow.f, flow.expressions().number(seal.pending)
    would_stop = f.op("and", f.test("ne", pending), f.test("ne", read(f, Register.STOP)), "i1")
    flow.fail_if(f.op("and", would_stop, f.test("ne", read(f, Register.STOPS_AT_SEAL)), "i1"), Status.PAUSED)
    address = read(f, Register.BEFORE_SEAL)
    with f.when(f.test("ne", address)):
        with f.when(f.test("eq", read(f, Register.SEALED))):
            f.copy(f.cast("inttoptr", address, "i64", "ptr"), "%m", 4 * size)
            write(f, Register.SEALED, pending)
        with f.when(f.test("eq", pending)):
            write(f, Register.SEALED, 0)
