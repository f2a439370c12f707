"""Compiles the first half of a choice: an option is sampled where that pays, and otherwise all are listed."""

from __future__ import annotations

from ...core import program as c
from .memory import Register, read, unrolled_range, write
from .options import Enumerator, can_fail, most_options
from .sampling import Sampler, can_sample, is_costly
from .statements import Statements

SAMPLED = -1  # stands in place of a count when a sampled option is already in the answer
_PLENTY = 8  # after a choice lists fewer options than this, it skips sampling the next time
_PLENTY_IF_COSTLY = 2

# Sampling tests only the option that it draws, so it could pass over an error that would stop the game at a table.
# Listing every option is up to ten times slower, so a long run cannot always do both. Each game has an allowance of
# listings, which for game N is this divided by N: a short run lists them all, and a long one pays about 0.1 s.
CHECKS_IN_FIRST_GAME = 500_000
_CHECKS_IF_COSTLY = 128  # how much of the allowance a listing uses, if testing one option takes a loop


class Picker:
    """Samples or lists a choice's options. It leaves in `count` the number of options in `rows`, or SAMPLED."""

    def __init__(self, choice: c.Choice, rows: c.Region, spare: c.Region) -> None:
        self.choice, self.rows, self.spare = choice, rows, spare
        self.count, self._was_scarce = c.Var(-6), c.Var(-7)
        self._plenty = _PLENTY_IF_COSTLY if is_costly(choice) else _PLENTY
        self.results = {self.count, self._was_scarce}

    def compile(self, code: Statements) -> None:
        choice = self.choice
        # Sampling does not pay for a few cheap tests. A `may` often has no option, which only listing can show.
        pays = not choice.optional or (is_costly(choice) and most_options(choice.options) >= _PLENTY)
        if pays and can_sample(choice, code.outliner.extents):
            self._sample_or_list(code)
        else:
            self._list(code)

    def _list(self, code: Statements) -> None:
        code.f.put(code.slot(self.count), 0)
        Enumerator(code, self.choice, self.rows, code.slot(self.count)).body(self.choice.options)

    def _sample_or_list(self, code: Statements) -> None:
        """Try to sample an option, and list the options if that fails.

        While `CHECKS` are left, the options are also listed after a successful sample, to find errors in them. The
        sampled option is still the one that is played.
        """
        f, choice, count, was_scarce = code.f, self.choice, code.slot(self.count), code.slot(self._was_scarce)
        accepted, listing, sampled, end = (f.label() for _ in range(4))
        declined, has_sample = f.slot(), f.slot()
        f.put(declined, 0)
        f.put(has_sample, 0)
        at_random = f.value(f"call i64 @is_random(ptr %r, i64 {code.expressions().number(choice.seat)})")
        with f.when(f.test("sgt", at_random, f.get(was_scarce))):
            Sampler(code, choice, accepted, declined).compile()
        f.jump(listing)

        f.begin(accepted)
        if can_fail(choice.options):
            cost = _CHECKS_IF_COSTLY if is_costly(choice) else 1
            with f.when(f.test("sge", checks := read(f, Register.CHECKS), cost), rarely=True):
                write(f, Register.CHECKS, f.op("sub", checks, cost))
                self._copy(code, choice.answer, self.spare)
                f.put(has_sample, 1)
                f.jump(listing)
        f.jump(sampled)

        f.begin(listing)
        self._list(code)
        with f.when(f.test("ne", f.get(has_sample)), rarely=True):
            self._copy(code, self.spare, choice.answer)
            f.jump(sampled)
        f.put(was_scarce, f.select(f.test("slt", f.get(count), self._plenty), 1, 0))
        f.jump_if(f.test("eq", f.op("mul", f.get(declined), f.get(count))), end)

        f.begin(sampled)
        f.put(count, SAMPLED)
        with f.when(f.test("ne", f.get(declined))):
            code.fill(choice.answer, 0, choice.answer.size, 0)
            code.memory.store(f, choice.answer, 0, c.DECLINE)
        f.begin(end)

    def _copy(self, code: Statements, source: c.Region, target: c.Region) -> None:
        for at in unrolled_range(code.f, self.choice.answer.size):
            code.memory.store(code.f, target, at, code.memory.load(code.f, source, at))
