"""What the checker knows so far, and what is in scope at one place in a file."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar, cast

from attrs import Factory, define, evolve, frozen

from .. import limits
from .. import model as m
from ..constants import Budget
from ..diagnostics import Diagnostic, Note, RulesError, error, listed
from ..loading.files import Shelf
from ..loading.variants import TESTS, Entry, Rulebook
from ..source import Span
from ..syntax import tree as t
from ..things import NOTHING, Basic, List, Piece, Square, Type, Word

T = TypeVar("T")
BROKEN = m.Var("", NOTHING)  # stands for a name whose own line is wrong, so that its uses raise no more errors


class Reported(RulesError):
    """This depends on something whose error has been reported."""


@define
class Context:
    book: Rulebook
    shelf: Shelf
    model: m.Model
    players: int | None
    settings: Mapping[str, str]
    words: dict[str, tuple[int, t.Name]] = Factory(dict)
    kinds: dict[str, tuple[int, ...]] = Factory(dict)
    problems: list[Diagnostic] = Factory(list)
    used: set[str] = Factory(set)
    budget: Budget = Factory(Budget)
    moments: dict[str | None, list[Entry]] = Factory(dict)  # the wins, endings and properties, by when they are tested
    slots: int = 0  # of state, at the least
    ends: bool = False  # something has been seen that ends the game
    _results: dict[Hashable, tuple[Any, list[str]]] = Factory(dict)
    _underway: list[tuple[str, Hashable, Span]] = Factory(list)
    _touched: list[str] = Factory(list)  # the entries looked at lately, to trace an error back to a variant
    _depth: int = 0
    _effort: int = 0

    def entry(self, key: str) -> Entry | None:
        if entry := self.book.entries.get(key):
            self.used.add(key)
            self._touched.append(key)
        return entry

    def once(self, name: str, variety: Hashable, span: Span, make: Callable[[], T]) -> T:
        """Checks something named the first time it is needed. Nothing may be needed for its own checking."""
        key = (name, variety)
        if key not in self._results:
            if any(name == earlier for earlier, _, _ in self._underway):
                circle = [earlier for earlier, _, _ in self._underway]
                circle = [earlier.removeprefix("the ") for earlier in circle[circle.index(name) :] + [name]]
                hint = "To do something again and again, use `repeat`."
                raise error(f"`{circle[0]}` is defined by itself: {' -> '.join(circle)}", span, hint)
            self._underway.append((name, variety, span))
            result, start = None, len(self._touched)
            self.entry(name)
            with self.recovering():
                result = make()
            self._underway.pop()
            self._results[key] = result, list(dict.fromkeys(self._touched[start:]))
        result, touched = self._results[key]
        self._touched += (name for name in touched if self._varied(name))
        if result is None:
            raise Reported
        return cast(T, result)

    @contextlib.contextmanager
    def recovering(self) -> Iterator[None]:
        """Notes an error and goes on."""
        start = len(self._touched)
        try:
            yield
        except RulesError as failure:
            for problem in failure.diagnostics:
                if all((problem.span, problem.message) != (old.span, old.message) for old in self.problems):
                    self.problems.append(evolve(problem, notes=problem.notes or self._causes(problem, start)))
            if len(self.problems) >= limits.ERRORS or self._exhausted:
                raise Reported from None

    @property
    def _exhausted(self) -> bool:
        return self._effort > limits.PROGRAM_SIZE or self.budget.left < 0

    @contextlib.contextmanager
    def apart(self) -> Iterator[list[Diagnostic]]:
        """Gathers errors that do not count against the game. What failed here is checked anew if the game uses it."""
        counted, known, found = self.problems, len(self._results), list[Diagnostic]()
        self.problems = found
        try:
            with contextlib.suppress(Reported), self.recovering():
                yield found
        finally:
            self.problems = counted
        if self._exhausted:
            self.problems += found
            raise Reported
        while found and len(self._results) > known:
            self._results.popitem()

    @contextlib.contextmanager
    def checking(self, entry: Entry) -> Iterator[None]:
        """Notes errors and goes on. An inherited test that a variant breaks is only warned of: the game is playable."""
        declaration = entry.declaration
        if declaration.keyword not in TESTS or not self.book.is_inherited(entry):
            with self.recovering():
                yield
            return
        with self.apart() as found:
            yield
        if found and (key := declaration.key) not in self.model.broken_tests:
            self.model.broken_tests[key] = tuple(found)
            message = f"the inherited test `{key}` no longer fits: {found[0].message}"
            hint = f"Add `remove {key}` to the variant, or write the test anew after `replace`."
            self.model.warnings.append(Diagnostic(message, found[0].span, hint, found[0].notes, "warning"))

    @contextlib.contextmanager
    def nested(self, span: Span) -> Iterator[None]:
        self._depth += 1
        self._effort += 1
        try:
            if self._depth > limits.EXPANDED_NESTING:
                raise error(f"rules and steps are nested more than {limits.EXPANDED_NESTING} deep here", span)
            if self._effort > limits.PROGRAM_SIZE:
                raise error(f"these rules come to more than the limit of {limits.PROGRAM_SIZE:,} operations", span)
            yield
        finally:
            self._depth -= 1

    def _varied(self, name: str) -> Span | None:
        entry = self.book.entries.get(name)
        return entry.history[-1].target.span if entry and entry.history else None

    def _causes(self, problem: Diagnostic, start: int) -> tuple[Note, ...]:
        """Where a variant changed what the faulty line relies on, or where a faulty rule was given its values."""
        here = problem.span.source if problem.span else None
        names = dict.fromkeys([*self._touched[start:], *(name for name, _, _ in self._underway)])
        changes = [(name, span) for name in names if (span := self._varied(name)) and span.source is not here]
        notes = [Note(f"`{name.removeprefix('the ')}` is changed here", span) for name, span in changes[:2]]
        calls = [Note(f"`{name}` is used here", span) for name, given, span in self._underway if given]
        return tuple(notes or calls[-1:])

    def describe(self, type: Type) -> str:
        match type:
            case Basic():
                return type.name
            case Word():
                words = [self.model.words[code] for code in sorted(type.codes)]
                kind = next((name for name, codes in self.kinds.items() if type.codes <= set(codes)), None)
                if kind and len(words) in (1, len(self.kinds[kind])):
                    return f"a {kind}" if len(words) > 1 else f"a word of {kind}"
                return listed(words, "or") if len(words) <= 13 else f"{', '.join(words[:12])} or another word"
            case Piece():
                return f"a {type.sort.name}"
            case Square():
                return f"a square of {type.board.name}"
            case List(store=store) if store:
                return f"a {store.form}"
        return f"a list, each item {self.describe(type.item)}" if type.item is not NOTHING else "an empty list"


@frozen
class Scope:
    context: Context
    names: Mapping[str, m.Var] = Factory(dict)
    has_me: bool = False
    base: Callable[[Span, tuple[m.Expr, ...] | None], Any] | None = None  # what `base` calls
    everything: m.Expr | None = None  # what `all` means
    earlier: bool = False  # `earlier(...)` has a moment to look back to
    outer: frozenset[m.Var] = frozenset()  # the names given outside the innermost branch or loop

    def bind(self, name: t.Name, var: m.Var) -> Scope:
        """Adds a local name, which may hide no other that its file can see."""
        book = self.context.book
        entry, word = book.entries.get(name.text), self.context.words.get(name.text)
        rival = entry.declaration.name if entry else word[1] if word else None
        visible = {name.span.source, *book.ancestors[name.span.source]}
        if name.text in self.names or name.text == "me" or rival and rival.span.source in visible:
            notes = (Note("it is declared here", rival.span),) if rival else ()
            problem = Diagnostic(f"the name `{name.text}` is already in use", name.span, "Choose another.", notes)
            with self.context.recovering():
                raise RulesError(problem)
        return evolve(self, names={**self.names, name.text: var})

    def define(self, name: t.Name, type: Type) -> tuple[Scope, m.Var]:
        var = m.Var(name.text, type)
        return self.bind(name, var), var

    def inner(self) -> Scope:
        return evolve(self, outer=frozenset(self.names.values()))
