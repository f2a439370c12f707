"""The compiled functions that answer a pause: by chance, by a policy, or as the caller has said.

`pick`, `draw` and `choose` answer a `Pick`, a `Draw` and a `Choice`. Each returns an index, or -1 if play is to stop
there. Unless the code is `steered`, they only pick at random.

Choices and chance have separate random streams. Each chance node has a stretch of its stream to itself, so what the
nth one brings does not depend on how many random numbers were used before it.
"""

from __future__ import annotations

from ..protocol import STREAK, Habit, Stop
from .ir import Function, Module, Value
from .memory import Register, read, write

_STRIDE, _MIXER = 0xA0761D6478BD642F, 0xE7037ED1A0B428DB  # the constants of the wyrand generator
_CHANCE_STRIDE = 0xD1B54A32D192ED03  # from one chance node's stretch to the next
_TRIES_AT_ONCE = 2
_SPARSE = 12  # a draw is by rejection sampling if at least one try in so many succeeds


def define(module: Module, steered: bool) -> None:
    attributes = "noinline" if steered else "alwaysinline"
    _next_below(module.function("next_below", "ptr %stream, i64 %count", attributes="alwaysinline"))
    _below(module.function("below", "ptr %r, i64 %count", attributes="alwaysinline"))
    _is_random(module.function("is_random", "ptr %r, i64 %seat", attributes="alwaysinline"), steered)
    _pick(module.function("pick", "ptr %r, ptr %streak, i64 %count", attributes=attributes), steered)
    weights = "ptr %weights, i64 %count, i64 %total, i64 %heaviest"
    _draw(module.function("draw", f"ptr %r, ptr %streak, {weights}", attributes=attributes), steered)
    _choose(module.function("choose", "ptr %r, i64 %seat, i64 %count, i1 %optional", attributes=attributes), steered)
    _log(module.function("log", "ptr %r, i64 %pause, ptr %fields, i64 %size", attributes="noinline"))


def _wide_product(f: Function, left: Value, right: Value) -> tuple[str, str]:
    """Return the high and the low 64 bits of a 128-bit product."""
    product = f.op("mul", f.cast("zext", left, "i64", "i128"), f.cast("zext", right, "i64", "i128"), "i128")
    return f.cast("trunc", f.op("lshr", product, 64, "i128"), "i128", "i64"), f.cast("trunc", product, "i128", "i64")


def mixed(f: Function, value: Value) -> str:
    return f.op("xor", *_wide_product(f, value, f.op("xor", value, _MIXER)))


def _call_below(f: Function, count: Value) -> str:
    return f.value(f"call i64 @below(ptr %r, i64 {count})")


def _below(f: Function) -> None:
    """Write `below`, which returns a random number below `%count` from the players' stream."""
    stream = f.slot()
    f.put(stream, read(f, Register.CHOICES))
    number = _from_stream(f, stream, "%count")
    write(f, Register.CHOICES, f.get(stream))
    f.ret(number)


def _chance_stream(f: Function) -> str:
    """Move on to the next chance node's stretch of the stream, and return a slot with the generator's state."""
    start, stream = f.op("add", read(f, Register.CHANCE), _CHANCE_STRIDE), f.slot()
    write(f, Register.CHANCE, start)
    f.put(stream, start)
    return stream


def _from_stream(f: Function, stream: str, count: Value) -> str:
    return f.value(f"call i64 @next_below(ptr {stream}, i64 {count})")


def _next_below(f: Function) -> None:
    """Write `next_below`, which returns a random number below `%count`.

    It uses Lemire's method: take the high half of a random 64-bit number times the count. The result is exactly
    uniform, because the few products that would bias it are drawn again.
    """
    again = f.begin()
    state = f.op("add", f.get("%stream"), _STRIDE)
    f.put("%stream", state)
    high, low = _wide_product(f, mixed(f, state), "%count")
    with f.when(f.test("ult", low, "%count"), rarely=True):
        f.jump_if(f.test("ult", low, f.op("urem", f.op("sub", 0, "%count"), "%count")), again)
    f.ret(high)


def _habit(f: Function) -> str:
    is_stubborn = f.test("ne", f.op("and", f.op("lshr", read(f, Register.STUBBORN), "%seat"), 1))
    return f.select(is_stubborn, read(f, Register.HABIT), int(Habit.RANDOM))


def _is_random(f: Function, steered: bool) -> None:
    """Write `is_random`, which says whether `%seat` will pick at random here, so that options need not be listed."""
    if steered:
        with f.when(f.test("ne", f.op("or", read(f, Register.STOP), _habit(f)))):
            f.ret(0)
        f.ret(f.cast("zext", f.test("slt", read(f, Register.GIVEN)), "i1", "i64"))
    f.ret(1)


def _obey_caller(f: Function, stop: Stop, seat: Value, total: str, weights: str = "") -> None:
    """Write code that returns the caller's answer, or -1 if the caller asked to stop here, and else falls through."""
    given = read(f, Register.GIVEN)
    with f.when(f.test("sge", given)):
        given = f.intrinsic("umin", "i64", given, f.op("sub", "%count", 1))
        write(f, Register.GIVEN, -1)
        write(f, Register.WEIGHT, f.load(weights, given) if weights else 1)
        write(f, Register.TOTAL, total)
        f.ret(given)
    with f.when(f.test("sge", read(f, Register.STOP), int(stop))):
        write(f, Register.ANSWERS, "%count")
        write(f, Register.SEAT, seat)
        f.ret(-1)


def _streak_continues(f: Function, stream: str) -> tuple[str, str]:
    """Return whether streaky chance repeats its last outcome at this pause, and that outcome."""
    last, repeats = f.op("sub", f.load("%streak", 0), 1), f.slot("i1")
    with f.when(f.op("and", f.test("ne", read(f, Register.STREAKY)), f.test("sge", last), "i1")):
        f.put(repeats, f.test("slt", _from_stream(f, stream, 100), round(STREAK * 100)), "i1")
    return f.get(repeats, "i1"), last


def _return_outcome(f: Function, answer: str, steered: bool) -> None:
    """Write the return of a chance outcome. Steered code first stores the outcome, so that a streak can repeat it."""
    if steered:
        f.store("%streak", 0, f.op("add", answer, 1))
    f.ret(answer)


def _pick(f: Function, steered: bool) -> None:
    if steered:
        _obey_caller(f, Stop.PAUSES, -1, "%count")
    stream = _chance_stream(f)
    if steered:
        repeats, last = _streak_continues(f, stream)
        with f.when(f.op("and", repeats, f.test("slt", last, "%count"), "i1")):
            f.ret(last)
    _return_outcome(f, _from_stream(f, stream, "%count"), steered)


def _draw(f: Function, steered: bool) -> None:
    if steered:
        _obey_caller(f, Stop.PAUSES, -1, "%total", "%weights")
    stream = _chance_stream(f)
    if steered:
        repeats, last = _streak_continues(f, stream)
        with f.when(repeats), f.count("%count") as step:
            kind = f.op("urem", f.op("add", last, step), "%count")
            with f.when(f.test("ne", f.load("%weights", kind))):
                _return_outcome(f, kind, steered)
    tickets = f.op("mul", "%count", "%heaviest")
    with f.when(f.test("sge", f.op("mul", "%total", _SPARSE), tickets)):
        _return_outcome(f, _draw_by_rejection(f, stream, tickets), steered)
    left = f.slot()
    f.put(left, _from_stream(f, stream, "%total"))
    with f.count("%count") as kind:
        remaining = f.op("sub", f.get(left), f.load("%weights", kind))
        f.put(left, remaining)
        with f.when(f.test("slt", remaining)):
            _return_outcome(f, kind, steered)
    f.ret(0)


def _draw_by_rejection(f: Function, stream: str, tickets: str) -> str:
    """Draw a kind of piece by rejection sampling, and return it.

    Every kind has `%heaviest` tickets, and its weight says how many of them win. Tickets are drawn until one wins.
    """
    again = f.begin()
    found = "-1"
    for _ in range(_TRIES_AT_ONCE):
        ticket = _from_stream(f, stream, tickets)
        kind = f.op("udiv", ticket, "%heaviest")
        wins = f.test("slt", f.op("urem", ticket, "%heaviest"), f.load("%weights", kind))
        # `found = kind if wins else found`, with no branch. Keeping the last winner is as fair as keeping the first.
        keep = f.cast("sext", wins, "i1", "i64")
        found = f.op("xor", found, f.op("and", keep, f.op("xor", found, kind)))
    f.jump_if(f.test("slt", found), again)
    return found


def _choose(f: Function, steered: bool) -> None:
    if steered:
        _obey_caller(f, Stop.CHOICES, "%seat", "%count")
        habit, last = _habit(f), f.op("sub", "%count", 1)
        with f.when(f.test("eq", habit, int(Habit.FIRST))):
            f.ret(0)
        with f.when(f.test("eq", habit, int(Habit.LAST))):
            f.ret(f.intrinsic("smax", "i64", f.op("sub", last, f.select("%optional", 1, 0)), 0))
        with f.when(f.op("and", f.test("eq", habit, int(Habit.DECLINE)), "%optional", "i1")):
            f.ret(last)
    f.ret(_call_below(f, "%count"))


def _log(f: Function) -> None:
    """Write `log`, which appends a pause's index and its answer to the log. LOGGED counts even what does not fit."""
    start, log = read(f, Register.LOGGED), f.cast("inttoptr", read(f, Register.LOG), "i64", "ptr")
    end = f.op("add", start, f.op("add", "%size", 1))
    write(f, Register.LOGGED, end)
    with f.when(f.test("sle", end, read(f, Register.LOG_ROOM))):
        f.store(log, start, "%pause")
        with f.count("%size") as at:
            f.store(log, f.op("add", start, f.op("add", at, 1)), f.load("%fields", at))
    f.ret(0)
