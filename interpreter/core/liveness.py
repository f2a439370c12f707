"""Finds which locals are live at each pause, drops dead code, and lays out the state.

A local is live at a point if some later statement may read it before it is set again. A state holds only the live
ones, and that is what makes two states that play alike equal. Take:

    a = 3; b = a + 1; c = 7; PAUSE; emit b

Walking backward, `emit b` makes `b` live, so the pause saves `b`. Nothing reads `c`, so `c = 7` is dropped. `b = a + 1`
makes `a` live, but only before the pause. Two games that reach the same `b` from a different `a` are in one state.

A state is the pause's index, then a frame for the saved locals, then the regions.
"""

from __future__ import annotations

from . import program as c

Variable = c.Var | c.Region


def finish(program: c.Program) -> None:
    analysis = _Analysis(program)
    for procedure in program.procedures:
        analysis.live_in[procedure] = analysis.body(procedure.body, 0)
    analysis.body(program.body, 0)
    for body in (program.body, *(procedure.body for procedure in program.procedures)):
        analysis.prune(body)
    program.pauses = [c.Pause(), *(statement for statement in c.walk(program.body) if isinstance(statement, c.Pause))]
    _lay_out(program, {pause: analysis.variables(analysis.at_pause.get(pause, 0)) for pause in program.pauses})


def finish_procedure(program: c.Program, body: c.Body) -> list[c.Var]:
    """Drop the dead code from code that is added to a finished program. Return the locals that it reads unset."""
    analysis = _Analysis(program)
    live = analysis.body(body, 0)
    analysis.prune(body)
    return [variable for variable in analysis.variables(live) if isinstance(variable, c.Var)]


def _lay_out(program: c.Program, live_at: dict[c.Pause, list[Variable]]) -> None:
    ever_live = {variable for live in live_at.values() for variable in live}
    in_state = [region for region in program.regions if region.lifetime is c.Lifetime.GAME or region in ever_live]
    for index, (pause, live) in enumerate(live_at.items()):
        pause.index = index
        pause.saved = tuple(variable for variable in live if isinstance(variable, c.Var))
        pause.stale = tuple(region for region in in_state if region.lifetime is c.Lifetime.LOCAL and region not in live)
    program.frame = max(len(pause.saved) for pause in program.pauses)
    start = [0] * (1 + program.frame)
    for region in in_state:
        region.base = len(start)
        start += region.contents
    program.start = tuple(start)


def _sort_key(variable: Variable) -> tuple[int, int | str]:
    """Return a key that puts variables in a fixed order, so that the layout is the same in every run."""
    return (0, variable.id) if isinstance(variable, c.Var) else (1, variable.name)


class _Analysis:
    """Walks the code backward. Given what is live after some code, it works out what is live before that code.

    A set of locals and local regions is a bit mask.
    """

    def __init__(self, program: c.Program) -> None:
        self.program = program
        self.bits: dict[Variable, int] = {}
        self.reads: dict[c.Stmt, int] = {}
        self.live_in: dict[c.Stmt | c.Procedure, int] = {}  # what is live as each loop or procedure begins
        self.live_out: dict[c.Block, int] = {}  # what is live after each block, which is where a `Break` goes
        self.at_pause: dict[c.Pause, int] = {}
        self.kept: set[c.Stmt] = set()  # the statements that are not dead

    def bit(self, variable: Variable) -> int:
        """Return the variable's bit in a mask, or 0 for a region that is not local and so is not tracked."""
        if isinstance(variable, c.Region) and variable.lifetime is not c.Lifetime.LOCAL:
            return 0
        return 1 << self.bits.setdefault(variable, len(self.bits))

    def variables(self, mask: int) -> list[Variable]:
        return [variable for variable, place in self.bits.items() if mask >> place & 1]

    def keep(self, statement: c.Stmt) -> int:
        """Mark the statement as needed, and return the mask of the variables that it reads."""
        if statement not in self.reads:
            read = {variable for operand in c.operands(statement) for variable in c.reads(operand)}
            self.reads[statement] = sum(map(self.bit, sorted(read, key=_sort_key)))
        self.kept.add(statement)
        return self.reads[statement]

    def body(self, body: c.Body, live: int) -> int:
        for statement in reversed(body):
            live = self.statement(statement, live)
        return live

    def statement(self, s: c.Stmt, live: int) -> int:
        match s:
            case c.Set():
                bit = self.bit(s.var)
                if not live & bit:
                    return live
                return (live & ~bit) | self.keep(s)
            case c.Store() | c.Fill() | c.Forget():
                bit = self.bit(s.region)
                if bit and not live & bit:
                    return live
                if isinstance(s, c.Forget) or s.region.size == 1:  # the region's old contents are all overwritten
                    live &= ~bit
                return live | self.keep(s)
            case c.If():
                return self.keep_unless_empty(s, self.body(s.then, live) | self.body(s.otherwise, live))
            case c.Block():
                self.live_out[s] = live
                if s.repeats:
                    return self.loop(s, 0)
                return self.keep_unless_empty(s, self.body(s.body, live))
            case c.For():
                return self.loop(s, live) & ~self.bit(s.var)
            case c.Break():
                return self.live_out[s.block] | self.keep(s)
            case c.Fail():
                return self.body(s.body, 0) | self.keep(s)
            case c.Call():
                return live | self.live_in[s.procedure] | self.keep(s)
            case c.Pause():
                return self.pause(s, live)
            case _:
                return live | self.keep(s)

    def is_empty(self, statement: c.Stmt) -> bool:
        """Return whether every statement nested in this one is dead."""
        return not any(inner in self.kept for body in c.bodies(statement) for inner in body)

    def keep_unless_empty(self, statement: c.Stmt, live: int) -> int:
        return live if self.is_empty(statement) else live | self.keep(statement)

    def loop(self, s: c.For | c.Block, live_on_exit: int) -> int:
        """Return what is live at the top of a loop.

        Whatever is live at the top is live at the bottom too, so the body is walked until that set stops growing.
        """
        top = self.live_in.get(s, 0) | live_on_exit
        while True:
            wider = top | self.body(s.body, top)
            if not self.is_empty(s):
                wider |= self.keep(s)
                if isinstance(s, c.For):
                    wider |= self.bit(s.var)
            if wider == top:
                self.live_in[s] = top
                return top
            top = wider

    def pause(self, s: c.Pause, live: int) -> int:
        live |= self.keep(s)
        if isinstance(s, c.Choice):
            # A `Yield` reads the answer region without naming it. Treating the region as part of the game for a moment
            # keeps every store to it.
            lifetime = s.answer.lifetime
            s.answer.lifetime = c.Lifetime.GAME
            for body in (s.options, *s.texts.values()):
                live |= self.body(body, 0)
            s.answer.lifetime = lifetime
            live &= ~self.bit(s.answer)
        elif isinstance(s, c.Pick | c.Draw | c.Seal):
            live &= ~self.bit(s.var)
        for variable, companions in self.program.companions.items():
            if live & self.bit(variable):
                live |= sum(map(self.bit, companions))
        self.at_pause[s] = live
        return live

    def prune(self, body: c.Body) -> None:
        """Drop the dead statements, and those that cannot be reached."""
        body[:] = [statement for statement in body if statement in self.kept]
        for at, statement in enumerate(body):
            if isinstance(statement, c.Choice):
                for inner in (statement.options, *statement.texts.values()):
                    self.prune(inner)
            for inner in c.bodies(statement):
                self.prune(inner)
            if isinstance(statement, c.Break | c.Fail | c.End):
                del body[at + 1 :]
