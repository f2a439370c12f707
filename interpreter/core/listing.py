"""Writes core code as text, for people to read. `gdl explain --core` prints it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import assert_never

from . import program as c


def listing(program: c.Program, meanings: Sequence[str]) -> Iterator[str]:
    """Yield the lines that show the layout of a state, each procedure and the main code.

    `meanings` has a description of each meaning that an `Emit` can name.
    """
    writer = _Writer(program, meanings)
    yield f"state: {len(program.start)} slots"
    yield "  0: pause"
    if program.frame:
        yield f"  {_slots(1, program.frame)}: saved locals"
    for region in program.regions:
        if region.base is not None and region.size:
            yield f"  {_slots(region.base, region.size)}: {_name(region)}"
    for number, procedure in enumerate(program.procedures):
        if procedure.body:
            yield from writer.under(f"procedure {number}:", procedure.body)
    yield from writer.under("main:", program.body)


def _slots(first: int, count: int) -> str:
    return f"{first}-{first + count - 1}" if count > 1 else str(first)


def _name(region: c.Region) -> str:
    return region.name.replace(" ", "_")


def _expr(expr: c.Expr, bracketed: bool = False) -> str:
    match expr:
        case int():
            return str(int(expr))
        case c.Var():
            return f"v{expr.id}"
        case c.Load():
            return _name(expr.region) if expr.region.size == 1 else f"{_name(expr.region)}[{_expr(expr.index)}]"
        case c.Binary():
            text = f"{_expr(expr.left, True)} {expr.operator} {_expr(expr.right, True)}"
        case c.Select():
            text = f"{_expr(expr.then, True)} if {_expr(expr.condition, True)} else {_expr(expr.otherwise, True)}"
        case _:
            assert_never(expr)
    return f"({text})" if bracketed else text


class _Writer:
    def __init__(self, program: c.Program, meanings: Sequence[str]) -> None:
        self._program, self._meanings = program, meanings
        self._blocks: dict[c.Block, str] = {}

    def under(self, heading: str, body: c.Body) -> Iterator[str]:
        yield heading
        for statement in body:
            yield from (f"  {line}" for line in self._statement(statement))

    def _statement(self, s: c.Stmt) -> Iterator[str]:
        if isinstance(s, c.If):
            yield from self.under(f"if {_expr(s.condition)}:", s.then)
            if s.otherwise:
                yield from self.under("else:", s.otherwise)
        elif isinstance(s, c.For):
            yield from self.under(f"for {_expr(s.var)} below {_expr(s.stop)}:", s.body)
        elif isinstance(s, c.Block):
            self._blocks[s] = f"b{len(self._blocks)}"
            yield from self.under(f"{'loop' if s.repeats else 'block'} {self._blocks[s]}:", s.body)
        elif isinstance(s, c.Choice):
            yield from self.under(f"{self._line(s)}, among:", s.options)
        else:
            yield self._line(s)

    def _line(self, s: c.Stmt) -> str:
        match s:
            case c.Set():
                return f"{_expr(s.var)} = {_expr(s.value)}"
            case c.Store():
                return f"{_expr(c.Load(s.region, s.index))} = {_expr(s.value)}"
            case c.Fill():
                return f"fill {s.count} from {_expr(c.Load(s.region, s.start))} with {s.value}"
            case c.Forget():
                return f"forget {_name(s.region)}"
            case c.Break():
                return f"leave {self._blocks[s.block]}"
            case c.Emit():
                return f"emit {self._meanings[s.meaning]}" + (f" {_expr(s.value, True)}" if s.value != 0 else "")
            case c.Fail():
                return f"fail at line {self._program.sites[s.site].span.line}"
            case c.Tick():
                return "tick"
            case c.Call():
                return f"call procedure {self._program.procedures.index(s.procedure)}"
            case c.Yield():
                return f"yield an option of {s.width}"
            case c.Pause():
                saved = f", saving {' '.join(map(_expr, s.saved))}" if s.saved else ""
                return f"pause {s.index}: {_pause(s)}{saved}"
        raise TypeError(f"{type(s).__name__} has no listing")


def _pause(pause: c.Pause) -> str:
    match pause:
        case c.Pick():
            return f"chance picks {_expr(pause.var)} below {_expr(pause.count)}"
        case c.Draw():
            return f"chance draws {_expr(pause.var)} by the weights from {_expr(c.Load(pause.region, pause.start))}"
        case c.Choice():
            return f"seat {_expr(pause.seat)} {'may' if pause.optional else 'must'} choose {_name(pause.answer)}"
        case c.Seal():
            return f"seat {_expr(pause.var)} of the set {_expr(pause.pending)} acts unseen"
        case c.Turn():
            return f"the turn of seat {_expr(pause.seat)} begins"
        case c.End():
            return "the game is over"
    raise TypeError(f"{type(pause).__name__} has no listing")
