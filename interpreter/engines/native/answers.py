"""The compiled functions that answer a pause: by chance, by a policy, or as the caller has said.

Each gives an index, or -1 if play is to stop there. Unless the code is `steered`, they only pick evenly.
"""

from __future__ import annotations

from ..protocol import STREAK, Habit, Stop
from .ir import Function, Module, Value
from .memory import Register, read, write

_STRIDE, _MIXER = 0xA0761D6478BD642F, 0xE7037ED1A0B428DB  # the constants of the wyrand generator
_TRIES = 2  # that are made at once
_SPARSE = 12  # a draw is by trial and error if one try in so many succeeds


def define(module: Module, steered: bool, has_pdep: bool) -> None:
    traits = "noinline" if steered else "alwaysinline"
    _below(module.function("below", "ptr %r, i64 %count", traits="alwaysinline"))
    _one_of(module.function("one_of", "ptr %r, i64 %mask", traits="alwaysinline"), has_pdep)
    _is_random(module.function("is_random", "ptr %r, i64 %seat", traits="alwaysinline"), steered)
    _pick(module.function("pick", "ptr %r, ptr %streak, i64 %count", traits=traits), steered)
    weights = "ptr %weights, i64 %count, i64 %total, i64 %heaviest"
    _draw(module.function("draw", f"ptr %r, ptr %streak, {weights}", traits=traits), steered)
    _choose(module.function("choose", "ptr %r, i64 %seat, i64 %count, i1 %optional", traits=traits), steered)
    _log(module.function("log", "ptr %r, i64 %pause, ptr %words, i64 %size", traits="noinline"))


def _halves(f: Function, left: Value, right: Value) -> tuple[str, str]:
    """Of a product: the high, and the low."""
    product = f.op("mul", f.cast("zext", left, "i64", "i128"), f.cast("zext", right, "i64", "i128"), "i128")
    return f.cast("trunc", f.op("lshr", product, 64, "i128"), "i128", "i64"), f.cast("trunc", product, "i128", "i64")


def scrambled(f: Function, value: Value) -> str:
    return f.op("xor", *_halves(f, value, f.op("xor", value, _MIXER)))


def _call_below(f: Function, count: Value) -> str:
    return f.value(f"call i64 @below(ptr %r, i64 {count})")


def _below(f: Function) -> None:
    """Exactly even: the few values that would tip the balance are drawn again."""
    again = f.begin()
    write(f, Register.RANDOM, state := f.op("add", read(f, Register.RANDOM), _STRIDE))
    high, low = _halves(f, scrambled(f, state), "%count")
    with f.when(f.test("ult", low, "%count"), rarely=True):
        f.jump_if(f.test("ult", low, f.op("urem", f.op("sub", 0, "%count"), "%count")), again)
    f.give(high)


def _one_of(f: Function, has_pdep: bool) -> None:
    """The place of one of the set bits."""
    skipped = _call_below(f, f.intrinsic("ctpop", "i64", "%mask"))
    if has_pdep:
        f.module.declare("i64 @llvm.x86.bmi.pdep.64(i64, i64)")
        left = f.value(f"call i64 @llvm.x86.bmi.pdep.64(i64 {f.op('shl', 1, skipped)}, i64 %mask)")
    else:
        bits = f.slot(initial="%mask")
        with f.count(skipped):
            f.put(bits, f.op("and", f.get(bits), f.op("sub", f.get(bits), 1)))
        left = f.get(bits)
    f.give(f.intrinsic("cttz", "i64", left, flag=True))


def _habit(f: Function) -> str:
    is_stubborn = f.test("ne", f.op("and", f.op("lshr", read(f, Register.STUBBORN), "%seat"), 1))
    return f.select(is_stubborn, read(f, Register.HABIT), int(Habit.RANDOM))


def _is_random(f: Function, steered: bool) -> None:
    if steered:
        with f.when(f.test("ne", f.op("or", read(f, Register.STOP), _habit(f)))):
            f.give(0)
        f.give(f.cast("zext", f.test("slt", read(f, Register.GIVEN)), "i1", "i64"))
    f.give(1)


def _obey(f: Function, stop: Stop, seat: Value, total: str, weights: str = "") -> None:
    given = read(f, Register.GIVEN)
    with f.when(f.test("sge", given)):
        given = f.intrinsic("umin", "i64", given, f.op("sub", "%count", 1))
        write(f, Register.GIVEN, -1)
        write(f, Register.WEIGHT, f.load(weights, given) if weights else 1)
        write(f, Register.TOTAL, total)
        f.give(given)
    with f.when(f.test("sge", read(f, Register.STOP), int(stop))):
        write(f, Register.ANSWERS, "%count")
        write(f, Register.SEAT, seat)
        f.give(-1)


def _repeats(f: Function) -> tuple[str, str]:
    """Whether streaky chance brings again what it last did here, and what that was."""
    last, repeats = f.op("sub", f.load("%streak", 0), 1), f.slot("i1")
    with f.when(f.op("and", f.test("ne", read(f, Register.STREAKY)), f.test("sge", last), "i1")):
        f.put(repeats, f.test("slt", _call_below(f, 100), round(STREAK * 100)), "i1")
    return f.get(repeats, "i1"), last


def _bring(f: Function, answer: str, steered: bool) -> None:
    if steered:
        f.store("%streak", 0, f.op("add", answer, 1))
    f.give(answer)


def _pick(f: Function, steered: bool) -> None:
    if steered:
        _obey(f, Stop.PAUSES, -1, "%count")
        repeats, last = _repeats(f)
        with f.when(f.op("and", repeats, f.test("slt", last, "%count"), "i1")):
            f.give(last)
    _bring(f, _call_below(f, "%count"), steered)


def _draw(f: Function, steered: bool) -> None:
    if steered:
        _obey(f, Stop.PAUSES, -1, "%total", "%weights")
        repeats, last = _repeats(f)
        with f.when(repeats), f.count("%count") as step:
            kind = f.op("urem", f.op("add", last, step), "%count")
            with f.when(f.test("ne", f.load("%weights", kind))):
                _bring(f, kind, steered)
    tickets = f.op("mul", "%count", "%heaviest")
    with f.when(f.test("sge", f.op("mul", "%total", _SPARSE), tickets)):
        again, found = f.begin(), "-1"
        for _ in range(_TRIES):
            ticket = _call_below(f, tickets)
            kind = f.op("udiv", ticket, "%heaviest")
            wins = f.test("slt", f.op("urem", ticket, "%heaviest"), f.load("%weights", kind))
            # Any hit will do, as which one is kept depends only on which tries hit. Arithmetic spares a branch.
            keep = f.cast("sext", wins, "i1", "i64")
            found = f.op("xor", found, f.op("and", keep, f.op("xor", found, kind)))
        f.jump_if(f.test("slt", found), again)
        _bring(f, found, steered)
    left = f.slot()
    f.put(left, _call_below(f, "%total"))
    with f.count("%count") as kind:
        f.put(left, rest := f.op("sub", f.get(left), f.load("%weights", kind)))
        with f.when(f.test("slt", rest)):
            _bring(f, kind, steered)
    f.give(0)


def _choose(f: Function, steered: bool) -> None:
    if steered:
        _obey(f, Stop.CHOICES, "%seat", "%count")
        habit, last = _habit(f), f.op("sub", "%count", 1)
        with f.when(f.test("eq", habit, int(Habit.FIRST))):
            f.give(0)
        with f.when(f.test("eq", habit, int(Habit.LAST))):
            f.give(f.intrinsic("smax", "i64", f.op("sub", last, f.select("%optional", 1, 0)), 0))
        with f.when(f.op("and", f.test("eq", habit, int(Habit.DECLINE)), "%optional", "i1")):
            f.give(last)
    f.give(_call_below(f, "%count"))


def _log(f: Function) -> None:
    """Counts what there is no room for, too."""
    start, log = read(f, Register.LOGGED), f.cast("inttoptr", read(f, Register.LOG), "i64", "ptr")
    write(f, Register.LOGGED, end := f.op("add", start, f.op("add", "%size", 1)))
    with f.when(f.test("sle", end, read(f, Register.LOG_ROOM))):
        f.store(log, start, "%pause")
        with f.count("%size") as at:
            f.store(log, f.op("add", start, f.op("add", at, 1)), f.load("%words", at))
    f.give(0)
