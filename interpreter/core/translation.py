"""Writes core code as Python, statement for statement. Only integers and generated names reach the text.

In that text `m` is the state, as a list; `out` collects events; `a` is a choice's answer; `w` is the meter of
work; and `v3` is local 3.

Most code keeps its shape: a `For` becomes a `for`, and an `If` an `if`. That will not do for code that pauses, since
Python cannot jump into the middle of a loop to resume it, nor for code that is nested too deeply. Such code is cut into
numbered parts, like basic blocks, and a loop runs whichever one `part` names. So "3 times: roll" becomes, in outline:

    part = resumes[m[0]]
    while True:
        part 0:  v1 = 0; part = 2; continue
        part 1:  whatever follows the loop
        part 2:  if v1 >= 3: part = 1; continue
                 save the pause's index and v1 in m; return
        part 3:  restore v1 from m; v2 = answer; v1 += 1; part = 2; continue

The next call finds the pause's index in `m[0]`, and so starts at part 3.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import assert_never

from attrs import frozen

from gdl import limits

from . import program as c
from .costs import SLOTS_PER_UNIT, Costs

# Python nests only 20 loops and 100 indents. Deeper code, like code that pauses, is cut into numbered parts.
_DEEPEST = 17
_PREPAID = 1000  # a loop with no more rounds than this pays for all of them as it begins
_PYTHON_OPERATORS = {"/": "//", "floor/": "//", "floor%": "%", "wide%": "%"}


@frozen
class _Shape:
    """The facts that decide whether a statement can be written as nested Python, or must be cut into parts."""

    depth: int  # how deeply statements are nested in it
    pauses: bool
    leaves: frozenset[c.Block]  # the enclosing blocks that it breaks out of

    @property
    def must_be_cut(self) -> bool:
        return self.pauses or bool(self.leaves) or self.depth > _DEEPEST


class Translation:
    """Writes the text of one Python function. `names` gives the Python name of each procedure."""

    def __init__(self, program: c.Program, names: Mapping[c.Procedure, str], answer: c.Region | None = None) -> None:
        self.program = program
        self.names = names
        self.answer = answer  # a region that is read from the parameter `a`, even if it also has slots in the state
        self.scratch: dict[c.Region, str] = {}  # the names of the regions that are outside the state
        self.constants: dict[c.Region, str] = {}
        self.parts: list[list[str]] = [[]]
        self.lines = self.parts[0]  # the part that is being written
        self.exits: dict[c.Block, int] = {}  # for each block that is cut, the part that follows it
        self.resumes: dict[int, int] = {0: 0}  # for each pause, the part that goes on from it
        self.costs = Costs(program)
        self.shapes: dict[c.Stmt, _Shape] = {}

    def function(self, signature: str, body: c.Body, prelude: str = "part = 0") -> str:
        self.cut(body)
        self.lines.append("return")
        code = self.parts[0] if len(self.parts) == 1 else ["while True:", *_indent(self.dispatch(0, len(self.parts)))]
        scratch = [f"{name} = [{region.initial}] * {region.size}" for region, name in self.scratch.items()]
        cost = self.costs.of(body) + sum(region.size for region in self.scratch) // SLOTS_PER_UNIT
        lines = [f"fuel = {limits.STEPS}; leaving = 0; w[0] -= {cost}", *scratch, prelude, *code]
        return "\n".join([f"def {signature}:", *_indent(lines)])

    def dispatch(self, low: int, high: int) -> list[str]:
        """Return the lines of the parts from `low` up to `high`, under a binary search for the value of `part`."""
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

    # Charging for work. Only a loop can run for long, so only a loop checks how much work is left.

    def pay_round(self, loop: c.For | c.Block, rounds: str = "1") -> list[str]:
        cost = 1 + self.costs.of(loop.body)
        return [f"w[0] -= {cost} * {rounds}", f"if w[0] < 0: raise Overworked({loop.site})"]

    def pay_branch(self, branch: c.Body) -> list[str]:
        return [f"w[0] -= {self.costs.of(branch)}"] if self.costs.pays_for_itself(branch) else []

    def branch(self, body: c.Body, loops: list[c.Stmt]) -> list[str]:
        return _indent([*self.pay_branch(body), *self.nested(body, loops)])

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
                return f"({self.expr(e.left)} {_PYTHON_OPERATORS.get(e.operator, e.operator)} {self.expr(e.right)})"
            case c.Select(otherwise=0):
                return f"({self.expr(e.condition)} and {self.expr(e.then)})"
            case c.Select():
                return f"({self.expr(e.then)} if {self.expr(e.condition)} else {self.expr(e.otherwise)})"
            case int():
                return str(int(e))  # a bool is an int too
            case _:
                assert_never(e)

    def slot(self, region: c.Region, index: c.Expr) -> tuple[str, str]:
        """Return Python text for the list that holds a slot, and for the slot's index in that list."""
        if region is self.answer:
            return "a", self.expr(index)
        if region.base is not None:
            return "m", str(region.base + index) if isinstance(index, int) else f"{region.base} + {self.expr(index)}"
        if region.lifetime is c.Lifetime.TABLE:
            return self.constants.setdefault(region, f"t{len(self.constants)}"), self.expr(index)
        return self.scratch.setdefault(region, f"s{len(self.scratch)}"), self.expr(index)

    def fill(self, region: c.Region, start: c.Expr, count: int, value: int) -> str:
        array, index = self.slot(region, start)
        if count == 1:
            return f"{array}[{index}] = {value}"
        return f"{array}[{index}:{index} + {count}] = [{value}] * {count}"

    # Code that Python can nest as it is

    def nested(self, body: c.Body, loops: list[c.Stmt]) -> list[str]:
        """Return the body as nested Python.

        `loops` has an entry for each Python loop around the body: the core statement that a `break` there leaves.
        """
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
                return [f"out(({s.meaning}, {self.expr(s.value)}))"]
            case c.Fail():
                return [
                    "message = []; out = message.append",
                    *self.nested(s.body, []),
                    f"raise Failure({s.site}, message)",
                ]
            case c.Tick():
                return ["fuel -= 1", f"if fuel < 0: raise Failure({s.site}, None)"]
            case c.Call():
                return [f"{self.names[s.procedure]}(m, out, w)"]
            case c.Yield():
                return [f"yield tuple(a[:{s.width}])"]
            case c.If():
                otherwise = ["else:", *self.branch(s.otherwise, loops)] if s.otherwise else []
                return [f"if {self.expr(s.condition)}:", *self.branch(s.then, loops), *otherwise]
            case c.Break():
                return ["break"] if loops[-1] is s.block else [f"leaving = {loops.index(s.block) + 1}", "break"]
            case c.For() | c.Block():
                return self.loop(s, loops)
            case _:
                raise TypeError(f"{type(s).__name__} cannot be nested")

    def loop(self, s: c.For | c.Block, loops: list[c.Stmt]) -> list[str]:
        """Return the lines of a loop or a block. Python can break only out of a loop, so a block becomes a loop too.

        To break out of several loops, the code sets `leaving` to the depth of the outermost. A test after each inner
        loop then breaks again.
        """
        inner: c.Stmt = s
        if isinstance(s, c.Block) and not s.repeats and len(s.body) == 1:
            inner = s.body[0]  # a block around a lone `For` needs no loop of its own
        if isinstance(inner, c.For):
            stop, body = self.expr(inner.stop), self.nested(inner.body, [*loops, s])
            head = f"for v{inner.var.id} in range({stop}):"
            if inner.most > _PREPAID:
                lines = [head, *_indent([*self.pay_round(inner), *body])]
            else:
                lines = [*self.pay_round(inner, f"({stop} if {stop} > 0 else 0)"), head, *_indent(body)]
        elif isinstance(s, c.Block) and s.repeats:
            lines = ["while True:", *_indent([*self.pay_round(s), *self.nested(s.body, [*loops, s])])]
        else:
            lines = ["while True:", *_indent([*self.nested(s.body, [*loops, s]), "break"])]
        if self.shape(s).leaves:
            lines += ["if leaving:", f" if leaving == {len(loops)}: leaving = 0", " break"]
        return lines

    def shape(self, s: c.Stmt) -> _Shape:
        if s not in self.shapes:
            inner = [self.shape(each) for body in c.bodies(s) for each in body]
            leaves = {block for each in inner for block in each.leaves if block is not s}
            if isinstance(s, c.Break):
                leaves.add(s.block)
            self.shapes[s] = _Shape(
                depth=max((each.depth for each in inner), default=0) + 1,
                pauses=isinstance(s, c.Pause) or any(each.pauses for each in inner),
                leaves=frozenset(leaves),
            )
        return self.shapes[s]

    # Code that is cut into parts

    def new_part(self) -> int:
        self.parts.append([])
        return len(self.parts) - 1

    def jump(self, to: int, next_part: int) -> None:
        """End the current part with a jump to the part `to`, and go on writing in `next_part`."""
        self.lines.append(f"part = {to}; continue")
        self.lines = self.parts[next_part]

    def cut(self, body: c.Body) -> None:
        """Write a body into the current part, starting new parts only for the statements that must be cut."""
        for s in body:
            if isinstance(s, c.Fail) or not self.shape(s).must_be_cut:
                self.lines += self.statement(s, [])
            elif isinstance(s, c.Pause):
                self.pause(s)
            elif isinstance(s, c.Break):
                self.lines.append(f"part = {self.exits[s.block]}; continue")
            elif isinstance(s, c.If):
                self.cut_if(s)
            elif isinstance(s, c.For):
                self.cut_for(s)
            else:
                assert isinstance(s, c.Block)
                self.cut_block(s)

    def cut_if(self, s: c.If) -> None:
        if len(s.then) == 1 and isinstance(s.then[0], c.Break) and not s.otherwise:
            self.lines.append(f"if {self.expr(s.condition)}: part = {self.exits[s.then[0].block]}; continue")
            return
        after = self.new_part()
        otherwise = self.new_part() if s.otherwise else after
        self.lines.append(f"if not {self.expr(s.condition)}: part = {otherwise}; continue")
        self.lines += self.pay_branch(s.then)
        self.cut(s.then)
        self.jump(after, next_part=otherwise)
        if s.otherwise:
            self.lines += self.pay_branch(s.otherwise)
            self.cut(s.otherwise)
            self.jump(after, next_part=after)

    def cut_for(self, s: c.For) -> None:
        after, top = self.new_part(), self.new_part()
        self.lines.append(f"v{s.var.id} = 0")
        self.jump(top, next_part=top)
        self.lines.append(f"if v{s.var.id} >= {self.expr(s.stop)}: part = {after}; continue")
        self.lines += self.pay_round(s)
        self.cut(s.body)
        self.lines.append(f"v{s.var.id} += 1")
        self.jump(top, next_part=after)

    def cut_block(self, s: c.Block) -> None:
        after = self.exits[s] = self.new_part()
        if s.repeats:
            top = self.new_part()
            self.jump(top, next_part=top)
            self.lines += self.pay_round(s)
            self.cut(s.body)
            self.jump(top, next_part=after)
        else:
            self.cut(s.body)
            self.jump(after, next_part=after)

    def pause(self, s: c.Pause) -> None:
        """Write code that saves the locals and returns, and start the part that resumes with `answer`.

        At a choice, the code returns the options.
        """
        padding = ["0"] * (self.program.frame - len(s.saved))
        frame = [str(s.index), *(f"v{var.id}" for var in s.saved), *padding]
        self.lines.append(f"m[:{len(frame)}] = {', '.join(frame)},")
        self.lines += [self.fill(region, 0, region.size, region.contents[0]) for region in s.stale]
        resume = self.resumes[s.index] = self.new_part()
        if isinstance(s, c.Choice):
            self.lines += [
                f"options = list_options({s.index}, m, w)",
                "if options: return options",
                f"answer = {c.NO_OPTION},",
            ]
            self.jump(resume, next_part=resume)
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
