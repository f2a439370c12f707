"""Works out, as one expression, when a round of a loop does anything that outlasts it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator

from attrs import frozen

from ...core import program as c

UNKNOWN = c.Var(-1)  # stands for whatever cannot be worked out before the loop starts
_LONGEST = 150  # statements that are followed in one loop


def both(left: c.Expr, right: c.Expr) -> c.Expr:
    return left if right == 1 else chosen(left, right, 0)


def either(left: c.Expr, right: c.Expr) -> c.Expr:
    return left if right == 0 else chosen(left, 1, right)


def chosen(condition: c.Expr, then: c.Expr, otherwise: c.Expr) -> c.Expr:
    if isinstance(condition, int):
        return then if condition else otherwise
    return then if then is otherwise else c.Select(condition, then, otherwise)


def negated(test: c.Expr) -> c.Expr:
    return int(not test) if isinstance(test, int) else c.Binary("==", test, 0)


def parts(e: c.Expr) -> tuple[c.Expr, ...]:
    match e:
        case c.Load():
            return (e.index,)
        case c.Binary():
            return e.left, e.right
        case c.Select():
            return e.condition, e.then, e.otherwise
    return ()


def rewritten(root: c.Expr, rule: Callable[[c.Expr], c.Expr | None]) -> c.Expr:
    """With what the rule gives in place of each outermost part that it gives anything for.

    Expressions here share their parts, so they are walked by identity, each part once.
    """
    done: dict[int, c.Expr] = {}

    def visit(e: c.Expr) -> c.Expr:
        if id(e) not in done:
            done[id(e)] = rebuilt(e) if (new := rule(e)) is None else new
        return done[id(e)]

    def rebuilt(e: c.Expr) -> c.Expr:
        match e:
            case c.Load():
                return c.Load(e.region, visit(e.index))
            case c.Binary(operator="==", right=0):
                return negated(visit(e.left))
            case c.Binary():
                return c.Binary(e.operator, visit(e.left), visit(e.right))
            case c.Select():
                return chosen(*map(visit, parts(e)))
        return e

    return visit(root)


def assuming(root: c.Expr, var: c.Var, value: int) -> c.Expr:
    return rewritten(root, lambda e: value if e is var else None)


def mentioning(*variables: c.Var) -> Callable[[c.Expr], bool]:
    known: dict[int, tuple[c.Expr, bool]] = {}

    def mentions(e: c.Expr) -> bool:
        if id(e) not in known:
            known[id(e)] = e, e in variables if isinstance(e, c.Var) else any(map(mentions, parts(e)))
        return known[id(e)][1]

    return mentions


def possible(root: c.Expr) -> c.Expr:
    """A test with nothing unknown in it, which holds whenever this one may."""
    is_unknown, done = mentioning(UNKNOWN), dict[tuple[int, bool], c.Expr]()

    def may_be(e: c.Expr, truth: bool) -> c.Expr:
        if (id(e), truth) not in done:
            done[id(e), truth] = judged(e, truth)
        return done[id(e), truth]

    def judged(e: c.Expr, truth: bool) -> c.Expr:
        match e:
            case _ if not is_unknown(e):
                return e if truth else negated(e)
            case c.Select():
                sides = ((True, e.then), (False, e.otherwise))
                return either(*(both(may_be(e.condition, way), may_be(side, truth)) for way, side in sides))
            case c.Binary(operator="==" | "!=", right=0):
                return may_be(e.left, truth == (e.operator == "!="))
        return 1

    return may_be(root, True)


def uses(body: c.Body) -> Iterator[c.Var]:
    """A local, each time that it is read or set."""
    for s in c.walk(body):
        yield from (each for operand in c.operands(s) for each in c.reads(operand) if isinstance(each, c.Var))
        yield from [s.var] if isinstance(s, c.Set | c.For) else s.saved if isinstance(s, c.Pause) else ()
        yield from uses(s.options) if isinstance(s, c.Choice) else ()


@frozen
class Search:
    """Whether some round of an inner loop passes a test."""

    loop: c.For
    stop: c.Expr
    test: c.Expr


class Round:
    """Follows one round of a loop that has no pause or call, up to the first lasting thing on each path."""

    def __init__(self, loop: c.For, all_uses: Counter[c.Var]) -> None:
        self._all_uses, statements = all_uses, list(c.walk(loop.body))
        self._own = {var for var, many in Counter(uses(loop.body)).items() if many == all_uses[var]}
        self._changed: set[c.Var | c.Region] = {s.var for s in statements if isinstance(s, c.Set)}
        self._changed |= {s.region for s in statements if isinstance(s, c.Store | c.Fill)}
        self._values: dict[c.Var, c.Expr] = {}
        self._exits: dict[c.Block, c.Expr] = {s: 0 for s in statements if isinstance(s, c.Block)}
        self._effort = 0
        self.guard: c.Expr = 0
        self.deeds: list[c.Body] = []  # each lasting thing, with what follows it in its block
        self.searches: dict[c.Var, Search] = {}  # the guard has each by its key
        self._follow(loop.body, 1)

    @property
    def verdict(self) -> c.Body | None:
        """If the loop only looks for a round that passes, what it does on finding one."""
        *notes, last = self.deeds[0] if len(self.deeds) == 1 else [None]
        leaves = isinstance(last, c.Break) and last.block not in self._exits
        return (
            self.deeds[0] if leaves and all(isinstance(s, c.Set) and isinstance(s.value, int) for s in notes) else None
        )

    @property
    def counter(self) -> c.Var | None:
        """If the loop only counts the rounds that pass, where it does."""
        match self.deeds:
            case [[c.Set(var, c.Binary("+", same, 1))]] if same is var:
                return var
        return None

    def _filled(self, root: c.Expr) -> c.Expr:
        def rule(e: c.Expr) -> c.Expr | None:
            if isinstance(e, c.Var):
                return self._values.get(e, UNKNOWN if e in self._changed else e)
            return UNKNOWN if isinstance(e, c.Load) and e.region in self._changed else None

        return rewritten(root, rule)

    def _follow(self, body: c.Body, path: c.Expr) -> c.Expr:
        """`path` says when the body is reached. Gives when its end is."""
        for at, s in enumerate(body):
            self._effort += 1
            if path == 0:
                break
            if self._effort > _LONGEST:
                return self._deed(path, [])
            if isinstance(s, c.Set) and s.var in self._own:
                value = self._filled(s.value)
                self._values[s.var] = chosen(path, value, self._values.get(s.var, value))
            elif isinstance(s, c.If):
                path = self._branch(self._filled(s.condition), s.then, s.otherwise, path)
            elif isinstance(s, c.Break) and s.block in self._exits:
                self._exits[s.block], path = either(self._exits[s.block], path), 0
            elif isinstance(s, c.Block) and not s.repeats:
                deeds, end = len(self.deeds), self._follow(s.body, path)
                path = path if deeds == len(self.deeds) and self._is_closed(s) else either(end, self._exits[s])
            elif isinstance(s, c.For | c.Block):
                path = self._inner(s, path)
            else:
                return self._deed(path, body[at:])
        return path

    def _is_closed(self, block: c.Block) -> bool:
        inside = list(c.walk([block]))
        return all(s.block in inside for s in inside if isinstance(s, c.Break))

    def _deed(self, path: c.Expr, statements: c.Body) -> c.Expr:
        self.guard = either(self.guard, path)
        self.deeds.append(statements)
        return 0

    def _branch(self, test: c.Expr, then: c.Body, otherwise: c.Body, path: c.Expr) -> c.Expr:
        starts = both(path, test), both(path, negated(test))
        ends = self._follow(then, starts[0]), self._follow(otherwise, starts[1])
        return path if ends[0] is starts[0] and ends[1] is starts[1] else either(*ends)

    def _inner(self, loop: c.For | c.Block, path: c.Expr) -> c.Expr:
        if isinstance(loop, c.For) and (inner := Round(loop, self._all_uses)).verdict and not inner.searches:
            self.searches[found := c.Var(-2)] = Search(loop, self._filled(loop.stop), self._filled(inner.guard))
            return self._branch(found, inner.deeds[0], [], path)
        statements = list(c.walk(loop.body))
        if not all(map(self._is_passing, statements)):
            entered = c.Binary("<", 0, self._filled(loop.stop)) if isinstance(loop, c.For) else 1
            self._deed(both(path, entered), [loop])
            return both(path, negated(entered))
        for s in statements:
            if isinstance(s, c.Set):
                self._values[s.var] = UNKNOWN
            elif isinstance(s, c.Break):
                self._exits[s.block], path = either(self._exits[s.block], both(path, UNKNOWN)), both(path, UNKNOWN)
        return path

    def _is_passing(self, s: c.Stmt) -> bool:
        if isinstance(s, c.Set):
            return s.var in self._own
        return s.block in self._exits if isinstance(s, c.Break) else isinstance(s, c.If | c.For | c.Block)
