"""Keeps the result of a long loop over a board until something that the loop looks at has changed.

A search for a chain of black stones asks of each cell only whether it holds a black stone. So its result holds until a
black stone comes or goes, whatever White does. Such a loop has an entry for each kind of piece that it may look for, with
the locals that went in and came out. For each kind, the board has a word with a bit for each loop whose entry is *fresh*.
A store clears the words of the piece that goes and of the piece that comes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from attrs import frozen

from ...core import program as c
from .expressions import Expressions
from .memory import Memory, kind_of
from .vectors.extents import Extents, expressions_of, mentions, written
from .vectors.nodes import LANE, AnyLine, CountLanes, MaskedLoop, flattened, unmasked
from .vectors.symbolic import children, depends_on, rewritten

_LONG = 65  # the fewest cells for which this pays; a smaller board is quick to search, often as a bitboard
_MOST_KINDS = 64
_MOST_LOOPS = 31  # since each has a bit in a slot
_LANE_TEST = MaskedLoop | CountLanes | AnyLine
_LOOP = c.For | c.Block | _LANE_TEST
_PURE = _LOOP | c.Set | c.If | c.Break | c.Fail | c.Store | c.Fill


@frozen
class Memo:
    board: c.Region
    piece: c.Expr  # what the loop looks for
    inputs: list[c.Var]
    outputs: list[c.Var]
    bit: int
    entries: c.Region

    def write(self, code: Expressions, work_out: Callable[[], None]) -> None:
        """Write code that takes the outputs from a fresh entry, or else works them out and makes the entry."""
        f, memory, done = code.f, code.memory, code.f.label()
        kind, words = kind_of(f, self.board, code.number(self.piece)), memory.freshness[self.board]
        entry = f.at(memory.pointer(f, self.entries), f.op("mul", kind, len(self.inputs) + len(self.outputs)), "i64")
        fields = [(var, f.at(entry, at, "i64")) for at, var in enumerate([*self.inputs, *self.outputs])]
        inputs, outputs = fields[: len(self.inputs)], fields[len(self.inputs) :]
        is_fresh = f.test("ne", f.op("and", memory.load(f, words, kind), self.bit))
        for var, field in inputs:
            is_fresh = f.op(
                "and", is_fresh, f.test("eq", f.value(f"load i64, ptr {field}, align 4"), code.number(var)), "i1"
            )
            f.do(f"store i64 {code.number(var)}, ptr {field}, align 4")
        with f.when(is_fresh):
            for var, field in outputs:
                f.put(code.slot(var), f.value(f"load i64, ptr {field}, align 4"))
            f.jump(done)
        work_out()
        for var, field in outputs:
            f.do(f"store i64 {f.get(code.slot(var))}, ptr {field}, align 4")
        memory.store(f, words, kind, f.op("or", memory.load(f, words, kind), self.bit))
        f.begin(done)


def memos(bodies: list[c.Body], memory: Memory) -> dict[c.Stmt, Memo]:
    """Return a memo for each outermost loop that can have one, and have the memory watch the boards that they read."""
    found: dict[c.Stmt, Memo] = {}
    boards = _worth_watching(bodies)

    def visit(body: c.Body, extents: Extents) -> None:
        for s in body:
            question = _looked_for(s, extents) if isinstance(s, _LOOP) and len(found) < _MOST_LOOPS else None
            if question and question[0] in boards:
                found[s] = _memo(s, *question, 1 << len(found), extents, memory)
                continue
            for inner in (s.options,) if isinstance(s, c.Choice) else c.bodies(unmasked(s)):
                visit(inner, extents)

    for body in bodies if boards else ():
        visit(body, Extents(body))
    return found


def _worth_watching(bodies: list[c.Body]) -> set[c.Region]:
    """Return the large boards, except those that a trial changes, since it puts every cell back afterwards."""
    statements = [s for body in bodies for s in flattened(body)]
    statements += [s for choice in statements if isinstance(choice, c.Choice) for s in flattened(choice.options)]
    tried = flattened([s for s in statements if isinstance(s, c.Block) and s.is_trial])
    stored = {s.region for s in statements if isinstance(s, c.Store)} - {
        s.region for s in tried if isinstance(s, c.Store)
    }
    return {region for region in stored if 0 < region.kinds <= _MOST_KINDS and region.size >= _LONG}


def _memo(s: c.Stmt, board: c.Region, piece: c.Expr, bit: int, extents: Extents, memory: Memory) -> Memo:
    inside = flattened([s])
    mentioned = dict.fromkeys(each for statement in inside for each in mentions(statement))
    shared = [each for each in mentioned if isinstance(each, c.Var) and each is not LANE and not extents.owns(s, each)]
    outputs = [each for each in shared if each in set(written(inside))]
    inputs = [each for each in shared if not (isinstance(s, CountLanes | AnyLine) and each is s.var)]
    if board not in memory.freshness:
        memory.freshness[board] = memory.region(board.kinds + 1)
    return Memo(board, piece, inputs, outputs, bit, memory.region(2 * (board.kinds + 1) * len([*inputs, *outputs])))


def _looked_for(s: c.Stmt, extents: Extents) -> tuple[c.Region, c.Expr] | None:
    """Return a board and a piece, if the statement only sets locals and only asks which cells hold that piece."""
    inside = flattened([s])
    if not all(isinstance(each, _PURE) for each in inside) or max(map(_rounds, inside)) < _LONG:
        return None
    blocks = {each for each in inside if isinstance(each, c.Block)}
    lists = {each.region for each in inside if isinstance(each, c.Store | c.Fill)}
    if any(each.block not in blocks for each in inside if isinstance(each, c.Break)):
        return None
    if not all(each.lifetime is c.Lifetime.LOCAL and extents.owns(s, each) for each in lists):
        return None
    changed = Counter(each for each in written(inside) if isinstance(each, c.Var))
    fixed = {
        each.var: each.value
        for each in inside
        if isinstance(each, c.Set) and not each.var.mutable and changed[each.var] == 1
    }
    changes = depends_on(*changed, *(each.test.lane for each in inside if isinstance(each, _LANE_TEST)))

    def expanded(e: c.Expr) -> c.Expr:
        return rewritten(e, lambda part: expanded(fixed[part]) if isinstance(part, c.Var) and part in fixed else None)

    questions = set()
    for region, piece in _questions([e for each in inside for e in expressions_of(each)], lists):
        if piece is None or changes(piece := expanded(piece)) or any(_questions([piece], set())):
            return None
        questions.add((region, piece))
    return questions.pop() if len(questions) == 1 else None


def _rounds(s: c.Stmt) -> int:
    if isinstance(s, _LANE_TEST):
        return s.test.lanes
    return s.most if isinstance(s, c.For) else 0


def _questions(pending: list[c.Expr], own: set[c.Region]) -> Iterator[tuple[c.Region, c.Expr | None]]:
    """Yield each region that the expressions read, with the value that it is compared to, or None for any other use."""
    seen: set[int] = set()  # a lane test shares its parts many times over
    while pending:
        if id(e := pending.pop()) in seen:
            continue
        seen.add(id(e))
        match e:
            case c.Binary("==" | "!=", c.Load(region, index), piece) if region.lifetime is c.Lifetime.GAME:
                yield region, piece
                pending.append(index)
            case c.Load(region) if region.lifetime is not c.Lifetime.TABLE and region not in own:
                yield region, None
            case _:
                pending += children(e)
