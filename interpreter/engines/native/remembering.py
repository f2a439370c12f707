"""Keeps the result of a long loop over a board until something that the loop looks at has changed.

A search for a chain of black stones asks of some cells whether they hold a black stone. So its result holds until a black
stone comes to one of those cells or leaves it. Such a loop has an entry for each kind of piece that it may look for, with
the locals that went in and came out. Each loop also has one bit in each word of the board's `Watch`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from attrs import evolve, frozen

from ...core import program as c
from .expressions import Expressions
from .ir import Function, Value
from .memory import Memory, padded_size
from .vectors.extents import Extents, expressions_of, mentions, written
from .vectors.masks import each_lane
from .vectors.nodes import LANE, AnyLine, CountLanes, MaskedLoop, flattened, unmasked
from .vectors.symbolic import UNKNOWN, children, depends_on, over_approximated, rewritten

_LONG = 65  # the fewest cells for which this pays; a smaller board is quick to search, often as a bitboard
_MOST_KINDS = 64
_MOST_LOOPS = 31  # since each has a bit in a slot
_LANE_TEST = MaskedLoop | CountLanes | AnyLine
_LOOP = c.For | c.Block | _LANE_TEST
_PURE = _LOOP | c.Set | c.If | c.Break | c.Fail | c.Store | c.Fill


class Watch:
    """Keeps track of which loops' entries for one board still hold."""

    def __init__(self, board: c.Region, memory: Memory) -> None:
        self.board, self.memory = board, memory
        self.fresh = memory.region(board.kinds + 1)  # for each kind, the loops whose entry still holds
        self.asked = memory.region((board.kinds + 1) * padded_size(board))  # for each kind and cell, those that asked

    def kind(self, f: Function, piece: Value) -> str:
        """Return a piece's code, or the number after the board's last code for NONE or any other value."""
        return f.intrinsic("umin", "i64", piece, self.board.kinds)

    def place(self, f: Function, kind: Value, cell: Value) -> str:
        room = padded_size(self.board)
        return f.op("add", f.op("mul", kind, room), f.op("and", cell, room - 1))

    def outdate(self, f: Function, piece: Value, cell: Value) -> None:
        """Write code for a piece that comes to a cell or leaves it."""
        kind = self.kind(f, piece)
        spared = f.op("xor", self.memory.load(f, self.asked, self.place(f, kind, cell)), -1)
        self.memory.store(f, self.fresh, kind, f.op("and", self.memory.load(f, self.fresh, kind), spared))

    def change_every_cell(self, f: Function, kind: Value, operation: str, bits: int) -> None:
        words, tag = (
            f.at(self.memory.pointer(f, self.asked), self.place(f, kind, 0)),
            self.memory.alias_tag(f, self.asked),
        )
        with f.count(self.board.size) as cell:
            f.store(words, cell, f.op(operation, f.load(words, cell, tag), bits), tag)


@frozen
class Memo:
    watch: Watch
    piece: c.Expr  # what the loop looks for
    inputs: list[c.Var]
    outputs: list[c.Var]
    bit: int
    entries: c.Region

    def write(self, code: Expressions, work_out: Callable[[], None]) -> None:
        """Write code that takes the outputs from a fresh entry, or else works them out and makes the entry."""
        f, memory, done = code.f, code.memory, code.f.label()
        kind, words = self.watch.kind(f, code.number(self.piece)), self.watch.fresh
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
        self.watch.change_every_cell(f, kind, "and", ~self.bit)
        work_out()
        for var, field in outputs:
            f.do(f"store i64 {f.get(code.slot(var))}, ptr {field}, align 4")
        memory.store(f, words, kind, f.op("or", memory.load(f, words, kind), self.bit))
        f.begin(done)

    def note_questions(self, code: Expressions, s: c.Stmt) -> None:
        """Write code that notes the cells that one statement of the loop is about to ask about."""
        f, watch = code.f, self.watch
        questions = [each for each in _questions(expressions_of(s)) if each.region is watch.board]
        if not questions:
            return

        def note(scalars: Expressions) -> None:
            for each in questions:
                at = watch.place(f, watch.kind(f, scalars.number(self.piece)), scalars.number(each.cell))
                code.memory.store(f, watch.asked, at, f.op("or", code.memory.load(f, watch.asked, at), self.bit))

        if isinstance(s, c.Set | c.If | c.Store | c.Fill):
            return note(code)
        # The answers matter only in the lanes that could pass the test on some board.
        if isinstance(s, _LANE_TEST) and (could := _on_any_board(s.test.test, watch.board)) != 1:
            with each_lane(code, evolve(s.test, test=could)) as lane:
                f.put(code.slot(s.test.lane), lane)
                return note(Expressions(f, code.memory, code.slot))
        watch.change_every_cell(f, watch.kind(f, code.number(self.piece)), "or", self.bit)


def add_memos(bodies: list[c.Body], memory: Memory) -> None:
    """Give a memo to each outermost loop that can have one, and have the memory watch the boards that they read."""
    found, boards = memory.memos, _worth_watching(bodies)

    def visit(body: c.Body, extents: Extents) -> None:
        for s in body:
            question = _looked_for(s, extents) if isinstance(s, _LOOP) and len(found) < _MOST_LOOPS else None
            if question and question[0] in boards:
                found[s] = _memo(s, *question, 1 << len(found), extents, memory)
                memory.inside_memos.update(dict.fromkeys(flattened([s]), found[s]))
                continue
            for inner in (s.options,) if isinstance(s, c.Choice) else c.bodies(unmasked(s)):
                visit(inner, extents)

    for body in bodies if boards else ():
        visit(body, Extents(body))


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
    if board not in memory.watches:
        memory.watches[board] = Watch(board, memory)
    entries = memory.region(2 * (board.kinds + 1) * len([*inputs, *outputs]))
    return Memo(memory.watches[board], piece, inputs, outputs, bit, entries)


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
    for region, _, piece in _questions([e for each in inside for e in expressions_of(each)]):
        if region in lists:
            continue
        if piece is None or changes(piece := expanded(piece)) or any(_questions([piece])):
            return None
        questions.add((region, piece))
    return questions.pop() if len(questions) == 1 else None


def _rounds(s: c.Stmt) -> int:
    if isinstance(s, _LANE_TEST):
        return s.test.lanes
    return s.most if isinstance(s, c.For) else 0


class _Question(NamedTuple):
    region: c.Region
    cell: c.Expr
    piece: c.Expr | None  # the value that the cell is compared to, or None if it is put to any other use


def _questions(pending: list[c.Expr]) -> Iterator[_Question]:
    """Yield each read of a region that is not constant."""
    seen: set[int] = set()  # a lane test shares its parts many times over
    while pending:
        if id(e := pending.pop()) in seen:
            continue
        seen.add(id(e))
        match e:
            case c.Binary("==" | "!=", c.Load(region, cell), piece) if region.lifetime is c.Lifetime.GAME:
                yield _Question(region, cell, piece)
                pending.append(cell)
            case c.Load(region, cell) if region.lifetime is not c.Lifetime.TABLE:
                yield _Question(region, cell, None)
                pending.append(cell)
            case _:
                pending += children(e)


def _on_any_board(test: c.Expr, board: c.Region) -> c.Expr:
    """Return a test that does not read the board, and that holds whenever the given test might."""
    return over_approximated(
        rewritten(test, lambda e: UNKNOWN if isinstance(e, c.Load) and e.region is board else None)
    )
