"""Finds which locals are still needed at each pause, drops code that nothing needs, and lays out the state.

This is what makes two states that play alike equal: a state holds no local that will never be read.
"""

from __future__ import annotations

from . import program as c


def finish(program: c.Program) -> None:
    analysis = _Analysis(program)
    for procedure in program.procedures:
        analysis.entries[procedure] = analysis.body(procedure.body, 0)
    analysis.body(program.body, 0)
    for body in (program.body, *(procedure.body for procedure in program.procedures)):
        analysis.prune(body)
    program.pauses = [c.Pause(), *(statement for statement in c.walk(program.body) if isinstance(statement, c.Pause))]
    needed = {pause: analysis.members(analysis.at_pause.get(pause, 0)) for pause in program.pauses}
    kept = {member for members in needed.values() for member in members}
    in_state = [region for region in program.regions if region.lifetime is c.Lifetime.GAME or region in kept]
    for index, (pause, members) in enumerate(needed.items()):
        pause.index = index
        pause.saved = tuple(member for member in members if isinstance(member, c.Var))
        pause.stale = tuple(
            region for region in in_state if region.lifetime is c.Lifetime.LOCAL and region not in members
        )
    program.frame = max(len(pause.saved) for pause in program.pauses)
    start = [0] * (1 + program.frame)
    for region in in_state:
        region.base = len(start)
        start += region.contents
    program.start = tuple(start)


class _Analysis:
    """Walks backward. A set of locals and local regions is a bit mask."""

    def __init__(self, program: c.Program) -> None:
        self.program = program
        self.bits: dict[c.Var | c.Region, int] = {}
        self.uses: dict[c.Stmt, int] = {}
        self.entries: dict[c.Stmt | c.Procedure, int] = {}  # what is needed at the top of each loop and procedure
        self.exits: dict[c.Block, int] = {}
        self.at_pause: dict[c.Pause, int] = {}
        self.useful: set[c.Stmt] = set()

    def bit(self, member: c.Var | c.Region) -> int:
        if isinstance(member, c.Region) and member.lifetime is not c.Lifetime.LOCAL:
            return 0
        return 1 << self.bits.setdefault(member, len(self.bits))

    def members(self, mask: int) -> list[c.Var | c.Region]:
        return [member for member, place in self.bits.items() if mask >> place & 1]

    def used(self, statement: c.Stmt) -> int:
        """Marks the statement as needed, and gives what it reads."""
        if statement not in self.uses:
            members = {member for operand in c.operands(statement) for member in c.reads(operand)}
            ordered = sorted(
                members, key=lambda member: (0, member.id) if isinstance(member, c.Var) else (1, member.name)
            )
            self.uses[statement] = sum(map(self.bit, ordered))
        self.useful.add(statement)
        return self.uses[statement]

    def body(self, body: c.Body, live: int) -> int:
        for statement in reversed(body):
            live = self.statement(statement, live)
        return live

    def statement(self, s: c.Stmt, live: int) -> int:
        match s:
            case c.Set():
                return live & ~self.bit(s.var) | self.used(s) if live & self.bit(s.var) else live
            case c.Store() | c.Fill() | c.Forget():
                bit = self.bit(s.region)
                if bit and not live & bit:
                    return live
                return (live & ~bit if isinstance(s, c.Forget) or s.region.size == 1 else live) | self.used(s)
            case c.If():
                live = self.body(s.then, live) | self.body(s.otherwise, live)
                return live | self.used(s) if self.any_useful(s) else live
            case c.For() | c.Block():
                return self.loop(s, live)
            case c.Break():
                return self.exits[s.block] | self.used(s)
            case c.Fail():
                return self.body(s.body, 0) | self.used(s)
            case c.Call():
                return live | self.entries[s.procedure] | self.used(s)
            case c.Pause():
                return self.pause(s, live)
        return live | self.used(s)

    def any_useful(self, statement: c.Stmt) -> bool:
        return any(inner in self.useful for body in c.bodies(statement) for inner in body)

    def loop(self, s: c.For | c.Block, after: int) -> int:
        if isinstance(s, c.Block):
            self.exits[s] = after
            if not s.repeats:
                live = self.body(s.body, after)
                return live | self.used(s) if self.any_useful(s) else live
        top = self.entries.get(s, 0) | (after if isinstance(s, c.For) else 0)
        while True:
            wider = top | self.body(s.body, top)
            if self.any_useful(s):
                wider |= self.used(s) | (self.bit(s.var) if isinstance(s, c.For) else 0)
            if wider == top:
                self.entries[s] = top
                return top & ~self.bit(s.var) if isinstance(s, c.For) else top
            top = wider

    def pause(self, s: c.Pause, live: int) -> int:
        live |= self.used(s)
        if isinstance(s, c.Choice):
            s.answer.lifetime, lifetime = c.Lifetime.GAME, s.answer.lifetime  # every store to it counts
            for body in (s.options, *s.texts.values()):
                live |= self.body(body, 0)
            s.answer.lifetime = lifetime
            live &= ~self.bit(s.answer)
        elif isinstance(s, c.Pick | c.Draw | c.Seal):
            live &= ~self.bit(s.var)
        for member, companions in self.program.companions.items():
            if live & self.bit(member):
                live |= sum(map(self.bit, companions))
        self.at_pause[s] = live
        return live

    def prune(self, body: c.Body) -> None:
        body[:] = [statement for statement in body if statement in self.useful]
        for at, statement in enumerate(body):
            inner = (statement.options, *statement.texts.values()) if isinstance(statement, c.Choice) else ()
            for each in (*inner, *c.bodies(statement)):
                self.prune(each)
            if isinstance(statement, c.Break | c.Fail | c.End):
                del body[at + 1 :]
