"""If-conversion: works out, as one expression, when a round of a loop has any effect.

An effect is whatever outlasts the round: a store, a `Yield`, a `Fail`, a `Break` out of the loop, or the setting of a
local that is also used outside it. The round is executed symbolically, keeping the condition under which each
statement is reached, and putting values in place of the loop's own locals. For

    for i below 9:
        piece = board[i]
        if piece == NONE:
            yield i

the one effect is the `yield`, and the predicate is `board[i] == NONE`. Anything that an earlier round may have changed
is UNKNOWN in it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from attrs import frozen

from ....core import program as c
from .symbolic import UNKNOWN, both, either, negated, rewritten, select

_MOST_STATEMENTS = 150  # the statements that are followed in one loop; any later one counts as an effect
_MOST_IF_NESTED = 25  # the same with several inner loops, where a test is inexact and slow to compile


def uses(body: c.Body) -> Iterator[c.Var]:
    """Yield a local each time that the body reads or sets it."""
    for s in c.walk(body):
        for operand in c.operands(s):
            yield from (each for each in c.reads(operand) if isinstance(each, c.Var))
        if isinstance(s, c.Set | c.For):
            yield s.var
        if isinstance(s, c.Pause):
            yield from s.saved
        if isinstance(s, c.Choice):
            yield from uses(s.options)


@frozen
class InnerSearch:
    """An inner loop that looks for a round, below `stop`, that passes a test."""

    loop: c.For
    stop: c.Expr
    test: c.Expr


class LoopSummary:
    """What a round of a loop does, up to the first effect on each path. The loop must contain no pause or call."""

    def __init__(self, loop: c.For, all_uses: Counter[c.Var]) -> None:
        """`all_uses` counts the uses of each local in the whole function."""
        self.predicate: c.Expr = 0  # the condition under which the round has an effect
        self.effects: list[c.Body] = []  # each effect, with the statements that follow it in its block
        self.searches: dict[c.Var, InnerSearch] = {}  # in the predicate, each key stands for its search's result

        statements = list(c.walk(loop.body))
        self._all_uses = all_uses
        self._own_locals = {var for var, times in Counter(uses(loop.body)).items() if times == all_uses[var]}
        self._written: set[c.Var | c.Region] = {s.var for s in statements if isinstance(s, c.Set)}
        self._written |= _lasting_stores(statements)
        self._values: dict[c.Var, c.Expr] = {}  # the values so far of the loop's own locals
        # For each block inside the loop, the condition under which a `Break` leaves it.
        self._breaks: dict[c.Block, c.Expr] = {s: 0 for s in statements if isinstance(s, c.Block)}
        is_nested = sum(isinstance(s, c.For) for s in statements) > 2
        self._left = _MOST_IF_NESTED if is_nested else _MOST_STATEMENTS
        self._follow(loop.body, 1)

    @property
    def on_found(self) -> c.Body | None:
        """The statements that a search runs at its first match, or None if the loop is not a search.

        A search is a loop whose only effect is to set constants and then leave.
        """
        if len(self.effects) != 1 or not self.effects[0]:
            return None
        *before, last = self.effects[0]
        leaves_the_loop = isinstance(last, c.Break) and last.block not in self._breaks
        sets_constants = all(isinstance(s, c.Set) and isinstance(s.value, int) for s in before)
        return self.effects[0] if leaves_the_loop and sets_constants else None

    @property
    def sum(self) -> tuple[c.Var, c.Expr] | None:
        """The local that a round adds to, and the amount, or None if the loop does anything else."""
        match self.effects:
            case [[c.Set(var, c.Binary("+", same, amount))]] if same is var:
                return var, self._evaluated(amount)
        return None

    def _evaluated(self, root: c.Expr) -> c.Expr:
        """Rewrite the expression in terms of the loop's counter and of the values from before the loop."""

        def rule(e: c.Expr) -> c.Expr | None:
            if isinstance(e, c.Var):
                return self._values.get(e, UNKNOWN if e in self._written else e)
            if isinstance(e, c.Load) and e.region in self._written:
                return UNKNOWN
            return None

        return rewritten(root, rule)

    def _follow(self, body: c.Body, path: c.Expr) -> c.Expr:
        """Follow a body that is reached when `path` holds. Return the condition for reaching its end with no effect."""
        for at, s in enumerate(body):
            self._left -= 1
            if path == 0:
                break
            if self._left < 0:
                self._add_effect(path, [])
                return 0
            if isinstance(s, c.Set) and s.var in self._own_locals:
                value = self._evaluated(s.value)
                self._values[s.var] = select(path, value, self._values.get(s.var, value))
            elif isinstance(s, c.If):
                path = self._branch(self._evaluated(s.condition), s.then, s.otherwise, path)
            elif isinstance(s, c.Break) and s.block in self._breaks:
                self._add_break(s.block, path)
                path = 0
            elif isinstance(s, c.Block) and not s.repeats:
                path = self._block(s, path)
            elif isinstance(s, c.For | c.Block):
                path = self._inner_loop(s, path)
            else:
                self._add_effect(path, body[at:])
                return 0
        return path

    def _add_effect(self, path: c.Expr, statements: c.Body) -> None:
        self.predicate = either(self.predicate, path)
        self.effects.append(statements)

    def _add_break(self, block: c.Block, path: c.Expr) -> None:
        self._breaks[block] = either(self._breaks[block], path)

    def _branch(self, test: c.Expr, then: c.Body, otherwise: c.Body, path: c.Expr) -> c.Expr:
        then_start, otherwise_start = both(path, test), both(path, negated(test))
        then_end = self._follow(then, then_start)
        otherwise_end = self._follow(otherwise, otherwise_start)
        if then_end is then_start and otherwise_end is otherwise_start:
            return path
        return either(then_end, otherwise_end)

    def _block(self, block: c.Block, path: c.Expr) -> c.Expr:
        effects_before = len(self.effects)
        end = self._follow(block.body, path)
        if len(self.effects) == effects_before and not _breaks_further_out(block):
            return path  # every path into the block reaches its end
        return either(end, self._breaks[block])

    def _inner_loop(self, loop: c.For | c.Block, path: c.Expr) -> c.Expr:
        """Follow an inner loop, and return the condition for getting past it with no effect.

        A search's result becomes a new local in the predicate. Whatever any other loop sets becomes UNKNOWN.
        """
        if isinstance(loop, c.For):
            inner = LoopSummary(loop, self._all_uses)
            if inner.on_found and not inner.searches:
                found = c.Var(-2)
                self.searches[found] = InnerSearch(loop, self._evaluated(loop.stop), self._evaluated(inner.predicate))
                return self._branch(found, inner.on_found, [], path)
        statements = list(c.walk(loop.body))
        if any(map(self._is_effect, statements)):
            is_entered = c.Binary("<", 0, self._evaluated(loop.stop)) if isinstance(loop, c.For) else 1
            self._add_effect(both(path, is_entered), [loop])
            return both(path, negated(is_entered))
        for s in statements:
            if isinstance(s, c.Set):
                self._values[s.var] = UNKNOWN
            elif isinstance(s, c.Break):
                self._add_break(s.block, both(path, UNKNOWN))
                path = both(path, UNKNOWN)
        return path

    def _is_effect(self, s: c.Stmt) -> bool:
        if isinstance(s, c.Set):
            return s.var not in self._own_locals
        if isinstance(s, c.Break):
            return s.block not in self._breaks
        return not isinstance(s, c.If | c.For | c.Block)


def _lasting_stores(statements: c.Body) -> set[c.Region]:
    """Return the regions that a round can leave changed."""
    trials = [s for s in statements if isinstance(s, c.Block) and s.is_trial]
    tried = set(c.walk(list(trials)))
    stores = (s for s in statements if isinstance(s, c.Store | c.Fill))
    return {s.region for s in stores if s not in tried or s.region.lifetime is not c.Lifetime.GAME}


def _breaks_further_out(block: c.Block) -> bool:
    inside = list(c.walk([block]))
    return any(s.block not in inside for s in inside if isinstance(s, c.Break))
