"""Writes core code as Python, statement for statement. Only integers and generated names reach the text.

`m` is the state, as a list, and `out` collects events.
"""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen

from gdl import limits

from . import program as c

# Python nests only 20 loops and 100 indents. Deeper code, like code that pauses, is cut into numbered parts.
_DEEPEST = 17
_PLAIN = {"/": "//", "floor/": "//", "floor%": "%"}


@frozen
class _Shape:
    depth: int
    pauses: bool
    leaves: frozenset[c.Block]  # the enclosing blocks that it breaks out of


class Translation:
    """One Python function. `names` are what its text calls the procedures."""

    def __init__(self, program: c.Program, names: Mapping[c.Procedure, str], answer: c.Region | None = None) -> None:
        self.program = program
        self.names = names
        self.answer = answer  # a region that is this function's parameter `a`, wherever else it lives
        self.scratch: dict[c.Region, str] = {}
        self.tables: dict[c.Region, str] = {}
        self.parts: list[list[str]] = [[]]
        self.lines = self.parts[0]
        self.exits: dict[c.Block, int] = {}
        self.resumes: dict[int, int] = {0: 0}  # for each pause, the part that goes on from it
        self.shapes: dict[c.Stmt, _Shape] = {}

    def function(self, signature: str, body: c.Body, prelude: str = "part = 0") -> str:
        self.cut(body)
        self.lines.append("return")
        code = self.parts[0] if len(self.parts) == 1 else ["while True:", *_indent(self.dispatch(0, len(self.parts)))]
        scratch = [f"{name} = [{region.initial}] * {region.size}" for region, name in self.scratch.items()]
        return "\n".join(
            [f"def {signature}:", *_indent([f"fuel = {limits.STEPS}; leaving = 0", *scratch, prelude, *code])]
        )

    def dispatch(self, low: int, high: int) -> list[str]:
        if high - low == 1:
            return self.parts[low]
        middle = (low + high) // 2
        return [
            f"if part < {middle}:",
            *_indent(self.dispatch(low, middle)),
            "else:",
            *_indent(self.dispatch(middle, high)),
        ]

    def restore(self, pause: c.Pause) -> str:
        return "; ".join(f"v{var.id} = m[{slot}]" for slot, var in enumerate(pause.saved, 1)) or "pass"

    # Expressions

    def expr(self, e: c.Expr) -> str:
        match e:
            case c.Var():
                return f"v{e.id}"
            case c.Load():
                array, index = self.slot(e.region, e.index)
                return f"{array}[{index}]"
            case c.Binary(operator="==", right=0):
                return f"(not {self.expr(e.left)})"
            case c.Binary(operator="min" | "max"):
                return f"{e.operator}({self.expr(e.left)}, {self.expr(e.right)})"
            case c.Binary():
                return f"({self.expr(e.left)} {_PLAIN.get(e.operator, e.operator)} {self.expr(e.right)})"
            case c.Select(otherwise=0):
                return f"({self.expr(e.condition)} and {self.expr(e.then)})"
            case c.Select():
                return f"({self.expr(e.then)} if {self.expr(e.condition)} else {self.expr(e.otherwise)})"
        return str(int(e))

    def slot(self, region: c.Region, index: c.Expr) -> tuple[str, str]:
        if region is self.answer:
            return "a", self.expr(index)
        if region.base is not None:
            return "m", str(region.base + index) if isinstance(index, int) else f"{region.base} + {self.expr(index)}"
        names, letter = (self.tables, "t") if region.lifetime is c.Lifetime.TABLE else (self.scratch, "s")
        return names.setdefault(region, f"{letter}{len(names)}"), self.expr(index)

    def fill(self, region: c.Region, start: c.Expr, count: int, value: int) -> str:
        array, index = self.slot(region, start)
        return (
            f"{array}[{index}] = {value}" if count == 1 else f"{array}[{index}:{index} + {count}] = [{value}] * {count}"
        )

    # Code that Python can nest as it is

    def nested(self, body: c.Body, loops: list[c.Stmt]) -> list[str]:
        """`loops` are the Python loops around it, each as the statement that a `break` there leaves."""
        return [line for statement in body for line in self.statement(statement, loops)] or ["pass"]

    def statement(self, s: c.Stmt, loops: list[c.Stmt]) -> list[str]:
        match s:
            case c.Set():
                return [f"v{s.var.id} = {self.expr(s.value)}"]
            case c.Store():
                return [f"{self.expr(c.Load(s.region, s.index))} = {self.expr(s.value)}"]
            case c.Fill():
                return [self.fill(s.region, s.start, s.count, s.value)]
            case c.Forget():
                return [self.fill(s.region, 0, s.region.size, 0) if s.region.base is not None else "pass"]
            case c.Emit():
                return [f"out(({s.token}, {self.expr(s.value)}))"]
            case c.Fail():
                return ["words = []; out = words.append", *self.nested(s.body, []), f"raise Failure({s.site}, words)"]
            case c.Tick():
                return ["fuel -= 1", f"if fuel < 0: raise Failure({s.site}, None)"]
            case c.Call():
                return [f"{self.names[s.procedure]}(m, out)"]
            case c.Yield():
                return [f"yield tuple(a[:{s.width}])"]
            case c.If():
                otherwise = ["else:", *_indent(self.nested(s.otherwise, loops))] if s.otherwise else []
                return [f"if {self.expr(s.condition)}:", *_indent(self.nested(s.then, loops)), *otherwise]
            case c.Break():
                return ["break"] if loops[-1] is s.block else [f"leaving = {loops.index(s.block) + 1}", "break"]
        assert isinstance(s, c.For | c.Block)
        return self.loop(s, loops)

    def loop(self, s: c.For | c.Block, loops: list[c.Stmt]) -> list[str]:
        inner = s.body[0] if isinstance(s, c.Block) and not s.repeats and len(s.body) == 1 else s
        if isinstance(inner, c.For):
            lines = [
                f"for v{inner.var.id} in range({self.expr(inner.stop)}):",
                *_indent(self.nested(inner.body, [*loops, s])),
            ]
        else:
            last = [] if isinstance(s, c.Block) and s.repeats else ["break"]
            lines = ["while True:", *_indent([*self.nested(s.body, [*loops, s]), *last])]
        if self.shape(s).leaves:
            lines += ["if leaving:", f" if leaving == {len(loops)}: leaving = 0", " break"]
        return lines

    def shape(self, s: c.Stmt) -> _Shape:
        if s not in self.shapes:
            inner = [self.shape(each) for body in c.bodies(s) for each in body]
            leaves = (
                frozenset([s.block]) if isinstance(s, c.Break) else frozenset().union(*(each.leaves for each in inner))
            )
            depth = max((each.depth for each in inner), default=0) + 1
            self.shapes[s] = _Shape(depth, isinstance(s, c.Pause) or any(each.pauses for each in inner), leaves - {s})
        return self.shapes[s]

    # Code that is cut into parts

    def part(self) -> int:
        self.parts.append([])
        return len(self.parts) - 1

    def jump(self, to: int | str, then: int) -> None:
        self.lines.append(f"part = {to}; continue")
        self.lines = self.parts[then]

    def cut(self, body: c.Body) -> None:
        for s in body:
            shape = self.shape(s)
            if not (shape.pauses or shape.leaves or shape.depth > _DEEPEST) or isinstance(s, c.Fail):
                self.lines += self.statement(s, [])
            elif isinstance(s, c.Pause):
                self.pause(s)
            elif isinstance(s, c.Break):
                self.lines.append(f"part = {self.exits[s.block]}; continue")
            elif isinstance(s, c.If) and len(s.then) == 1 and isinstance(s.then[0], c.Break) and not s.otherwise:
                self.lines.append(f"if {self.expr(s.condition)}: part = {self.exits[s.then[0].block]}; continue")
            elif isinstance(s, c.If):
                after = self.part()
                otherwise = self.part() if s.otherwise else after
                self.lines.append(f"if not {self.expr(s.condition)}: part = {otherwise}; continue")
                self.cut(s.then)
                self.jump(after, otherwise)
                if s.otherwise:
                    self.cut(s.otherwise)
                    self.jump(after, after)
            elif isinstance(s, c.For | c.Block):
                self.cut_loop(s)

    def cut_loop(self, s: c.For | c.Block) -> None:
        top = after = self.part()
        if isinstance(s, c.For):
            self.lines.append(f"v{s.var.id} = 0")
        if isinstance(s, c.For) or s.repeats:
            top = self.part()
            self.jump(top, top)
        if isinstance(s, c.For):
            self.lines.append(f"if v{s.var.id} >= {self.expr(s.stop)}: part = {after}; continue")
        else:
            self.exits[s] = after
        self.cut(s.body)
        if isinstance(s, c.For):
            self.lines.append(f"v{s.var.id} += 1")
        self.jump(top, after)

    def pause(self, s: c.Pause) -> None:
        """Saves the locals and returns, with the options if it is a choice. A new part goes on from `answer`."""
        frame = [str(s.index), *(f"v{var.id}" for var in s.saved), *["0"] * (self.program.frame - len(s.saved))]
        self.lines.append(f"m[:{len(frame)}] = {', '.join(frame)},")
        self.lines += [self.fill(region, 0, region.size, region.contents[0]) for region in s.stale]
        resume = self.resumes[s.index] = self.part()
        if isinstance(s, c.Choice):
            self.lines += [
                f"options = list_options({s.index}, m)",
                "if options: return options",
                f"answer = {c.NO_OPTION},",
            ]
            self.jump(resume, resume)
            array, start = self.slot(s.answer, 0)
            self.lines.append(f"{array}[{start}:{start} + len(answer)] = answer")
        else:
            self.lines.append("return")
            self.lines = self.parts[resume]
        self.lines.append(self.restore(s))
        if isinstance(s, c.Pick | c.Draw | c.Seal):
            self.lines.append(f"v{s.var.id} = answer")


def _indent(lines: list[str]) -> list[str]:
    return [" " + line for line in lines]
