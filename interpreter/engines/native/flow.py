"""Compiles the flow of a game, with its pauses, as the one function `run`, which returns a `Status`."""

from __future__ import annotations

from collections.abc import Mapping

from gdl import limits

from ...core import costs
from ...core import program as c
from ..protocol import Status
from . import shortcuts
from .halting import is_halted
from .ir import Function, Value
from .memory import Memory, Register, read, unrolled_range, write
from .options import Enumerator, most_options
from .outlining import Outliner
from .picking import SAMPLED, Picker
from .statements import Callee, Statements
from .vectors.bitboards import OCCUPIED, bitboard_count
from .vectors.masks import mask_of
from .vectors.nodes import LaneTest, flattened

_MANY_STATEMENTS = 40  # a choice whose options have this many statements gets a function of its own
_MANY_CHOICES = 16  # in a game with more choices than this, every choice gets a function of its own
_TURN_STRIDE = 0x2545F4914F6CDD1D  # each turn has its own stretch of the players' random stream
CHANCE_OFFSET = 0x5851F42D4C957F2D  # the distance from the players' stream to the stream of chance


class Flow(Statements):
    """Writes `run`. Unless it is `steered`, the function only plays at random, from the start to the end."""

    def __init__(
        self, f: Function, memory: Memory, callees: Mapping[c.Procedure, Callee], program: c.Program, steered: bool
    ) -> None:
        super().__init__(f, memory, callees)
        self.program, self.steered = program, steered
        self.rows = c.Region("options", 1, c.Lifetime.LOCAL)  # where any choice lists its options
        self._spare = self.rows  # holds a sampled option while the rest are checked
        self._has_many_choices = False
        self._work = f.slot(initial=0)  # the work since the last move; never more than the reference interpreter counts
        self._resumes: dict[int, str] = {}  # for each pause, the label at which play resumes

    def compile(self, body: c.Body) -> None:
        f, start, dispatch = self.f, self.f.label(), self.f.label()
        choices = [s for s in flattened(body) if isinstance(s, c.Choice)]
        sizes = [(min(most_options(each.options), limits.OPTIONS) + 1) * each.answer.size for each in choices]
        self.rows = self.memory.region(max(sizes, default=1))
        self._spare = self.memory.region(max((each.answer.size for each in choices), default=1))
        self._has_many_choices = len(choices) > _MANY_CHOICES
        self.outliner = Outliner(body)
        for board in self.memory.bitboards:
            self._fill_bitboards(board)
        for watch in self.memory.watches.values():  # the caller may have changed the state
            self.fill(watch.fresh, 0, watch.fresh.size, 0)
        f.jump(dispatch)
        f.begin(start)
        self.body(body)
        f.begin(dispatch)
        cases = " ".join(f"i64 {index}, label %{label}" for index, label in self._resumes.items())
        f.end(f"switch i64 {f.load('%m', 0)}, label %{start} [{cases}]")

    def _fill_bitboards(self, board: c.Region) -> None:
        """Compute a board's bitboards from its cells. They are not in the state, so `run` does this on every entry."""
        bitboards = self.memory.bitboards_of(self.f, board)
        lane = c.Var(0)
        cell = c.Load(board, c.Binary("+", 0, lane))
        for number in range(bitboard_count(board)):
            if self.steered:
                test = c.Binary("<=", 0, cell) if number == OCCUPIED else c.Binary("&", cell, 1 << (number - 1))
                bitboards.put(number, mask_of(self.expressions(), LaneTest(lane, board.size, test)).bits)
            else:  # a board starts empty
                bitboards.put(number, 0)

    def statement(self, s: c.Stmt) -> None:
        f = self.f
        if isinstance(s, c.Pause):
            self.memory.note_line(f, s.span)
        match s:
            case c.Turn():
                self._turn(s)
            case c.Choice():
                self._resume_point(s)
                self._choice(s)
            case c.Pick() | c.Draw():
                self._resume_point(s)
                self._chance(s)
            case c.Seal():
                self._resume_point(s)
                if self.steered:
                    shortcuts.at_seal(self, s, len(self.program.start))
                # The lowest seat that is pending goes next. The extra bit bounds the result when there is none.
                pending = f.op("or", self.expressions().number(s.pending), 1 << limits.PLAYERS)
                f.put(self.slot(s.var), f.intrinsic("cttz", "i64", pending, zero_is_defined=True))
                f.put(self.fuel, limits.STEPS)
            case c.End():
                self._resume_point(s)
                self._save(s)
                f.ret(int(Status.FINISHED))
            case _:
                super().statement(s)

    def _resume_point(self, s: c.Pause) -> None:
        """Write the entry at which play resumes from this pause, and loads its locals. Running code jumps over it."""
        if self.steered:
            f, onward = self.f, self.f.label()
            f.jump(onward)
            self._resumes[s.index] = f.begin()
            for place, var in enumerate(s.saved, 1):
                f.put(self.slot(var), f.load("%m", place))
            f.begin(onward)

    def _save(self, s: c.Pause) -> None:
        """Store the pause and its locals, so that the state equals the reference interpreter's at this pause."""
        if self.steered:
            f = self.f
            frame: list[Value] = [s.index, *(f.get(self.slot(var)) for var in s.saved)]
            for place in range(1 + self.program.frame):
                f.store("%m", place, frame[place] if place < len(frame) else 0)
            for region in s.stale:
                self.fill(region, 0, region.size, region.contents[0])

    def _answer(self, s: c.Pause, call: str) -> str:
        """Call a function of `answers.py` and return its answer. If that is -1, save the state and stop play."""
        f = self.f
        answer = f.value(f"call i64 {call}")
        if self.steered:
            with f.when(f.test("slt", answer), rarely=True):
                self._save(s)
                f.ret(int(Status.PAUSED))
        return answer

    def _count_move(self, s: c.Pause, answer: c.Region, size: int) -> None:
        f = self.f
        if self.steered:
            with f.when(f.test("ne", read(f, Register.LOG)), rarely=True):
                f.do(f"call i64 @log(ptr %r, i64 {s.index}, ptr {self.memory.pointer(f, answer)}, i64 {size})")
        f.put(self.fuel, limits.STEPS)
        f.put(self._work, 0)
        moves = f.op("add", read(f, Register.MOVES), 1)
        write(f, Register.MOVES, moves)
        self.fail_if(f.test("sgt", moves, limits.MOVES_IN_TURN + 1), Status.STUCK)

    def _turn(self, s: c.Turn) -> None:
        f, before = self.f, read(self.f, Register.TURNS)
        with f.when(f.test("eq", read(f, Register.MOVES)), rarely=True):
            self._count_idle_turn()
        with f.when(f.test("eq", before), rarely=True):
            write(f, Register.FIRST, self.expressions().number(s.seat))
        turns = f.op("add", before, 1)
        write(f, Register.TURNS, turns)
        write(f, Register.MOVES, 0)
        stretch = f.op("add", read(f, Register.GAME_SEED), f.op("mul", turns, _TURN_STRIDE))
        write(f, Register.CHOICES, stretch)
        if self.steered:
            with f.when(f.test("ne", read(f, Register.CHANCE_BY_TURN))):
                write(f, Register.CHANCE, f.op("add", stretch, CHANCE_OFFSET))
        f.put(self.fuel, limits.STEPS)
        is_too_long = f.test("sgt", turns, read(f, Register.TURN_LIMIT))
        self.fail_if(f.op("or", is_too_long, is_halted(f), "i1"), Status.TOO_LONG)

    def _count_idle_turn(self) -> None:
        f = self.f
        steps = f.op("sub", limits.STEPS, f.get(self.fuel))
        work = f.op("add", f.get(self._work), f.op("add", f.op("mul", steps, costs.STEP), costs.TURN))
        f.put(self._work, work)
        self.fail_if(f.test("sgt", work, limits.WORK))

    def _chance(self, s: c.Pick | c.Draw) -> None:
        f, expressions, memory = self.f, self.expressions(), self.memory
        streak = f.at(memory.pointer(f, memory.streaks), s.index)
        if isinstance(s, c.Pick):
            answer = self._answer(s, f"@pick(ptr %r, ptr {streak}, i64 {expressions.number(s.count)})")
        else:
            start = f.intrinsic("umin", "i64", expressions.number(s.start), s.region.size - s.kinds)
            weights = (
                f"ptr {f.at(memory.pointer(f, s.region), start)}, i64 {s.kinds}, i64 {expressions.number(s.total)}"
            )
            answer = self._answer(s, f"@draw(ptr %r, ptr {streak}, {weights}, i64 {s.heaviest})")
            if self.steered:
                self.fail_if(f.test("eq", f.load(f.at(memory.pointer(f, s.region), start), answer)), Status.IMPOSSIBLE)
        f.put(self.slot(s.var), answer)
        if self.steered:
            memory.store(f, self.rows, 0, answer)
        self._count_move(s, self.rows, 1)

    def _choice(self, s: c.Choice) -> None:
        """Compile a choice. Options are drafted in the answer's region, which is free until one is picked."""
        f, memory, size = self.f, self.memory, s.answer.size
        picked, after = f.label(), f.label()
        if self.steered:
            shortcuts.take_written_option(self, s, self.rows, picked)
        picker = Picker(s, self.rows, self._spare)
        if self.outliner.extents.size(s) >= _MANY_STATEMENTS or self._has_many_choices:
            self.call_outlined(self.outlined(s, picker.results, picker.compile))
        else:
            picker.compile(self)
        count = self.slot(picker.count)
        f.jump_if(f.test("eq", f.get(count), SAMPLED), picked)
        is_empty = f.test("eq", f.get(count))
        if not s.always:
            with f.when(is_empty):
                self.fill(s.answer, 0, size, 0)
                memory.store(f, s.answer, 0, c.NO_OPTION)
                f.jump(after)
        if s.optional:
            memory.store(f, s.answer, 0, f.select(is_empty, c.NO_OPTION, c.DECLINE))
            Enumerator(self, s, self.rows, count).append(1)
        seat = self.expressions().number(s.seat)
        row = self._answer(s, f"@choose(ptr %r, i64 {seat}, i64 {f.get(count)}, i1 {int(s.optional)})")
        for at in unrolled_range(f, size):
            memory.store(f, s.answer, at, memory.load(f, self.rows, f.op("add", f.op("mul", row, size), at)))
        f.begin(picked)
        write(f, Register.CHOSEN, f.op("add", read(f, Register.CHOSEN), 1))
        self._count_move(s, s.answer, size)
        f.begin(after)
