"""What the checker knows so far, and what is in scope at one place in a file."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, TypeVar, assert_never, cast

from attrs import Factory, define, evolve, frozen

from .. import builtins, keywords, limits
from .. import model as m
from ..builtins import paths
from ..constants import Budget
from ..diagnostics import Diagnostic, Note, RulesError, error, listed, warning
from ..loading.files import Loader
from ..loading.ruleset import Entry, RuleSet
from ..loading.shared_names import shared_name_warning
from ..model.topology import DIRECTIONS
from ..model.types import NOTHING, Basic, List, Piece, Square, Type, Word
from ..source import Span
from ..syntax import tree as t

T = TypeVar("T")
OFFERING = "offering "  # before an action's name, for the checking of its parts and needs apart from its steps
# The names that mean something when no file declares them.
BUILT_IN_NAMES = frozenset(
    {"players", "others", "none", "true", "false", "all", "base", "Direction", "partners", "seat", *DIRECTIONS}
    | {"earlier", "can", "afterwards", "said", *paths.SEARCHES, *builtins.NAMES, *builtins.FUNCTIONS}
)
BROKEN = m.Var("", NOTHING)  # stands for a name whose own line is wrong, so that its uses raise no more errors


class Reported(RulesError):
    """Raised for something that depends on an error which has been reported already."""


@define
class Vocabulary:
    """The words of the game's kinds. A word's code is its place in `words`."""

    words: list[str] = Factory(lambda: list(DIRECTIONS))
    codes: dict[str, int] = Factory(dict)  # the code of each word that the game declares
    declared: dict[str, t.Name] = Factory(dict)
    kinds: dict[str, tuple[int, ...]] = Factory(dict)

    def describe(self, type: Type) -> str:
        """Words a type for a message."""
        match type:
            case Basic():
                return type.name
            case Word():
                return self._describe_words(type)
            case Piece():
                return f"a {type.sort.name}"
            case Square():
                return f"a square of {type.board.name}"
            case List():
                if type.container:
                    return f"a {type.container.__class__.__name__.lower()}"
                return "an empty list" if type.item is NOTHING else f"a list, each item {self.describe(type.item)}"
            case _:
                assert_never(type)

    def _describe_words(self, type: Word) -> str:
        words = [self.words[code] for code in sorted(type.codes)]
        kind = next((name for name, codes in self.kinds.items() if type.codes <= set(codes)), None)
        if kind and len(words) == 1:
            return f"a word of {kind}"
        if kind and len(words) == len(self.kinds[kind]):
            return f"a {kind}"
        return listed(words, "or") if len(words) <= 13 else f"{', '.join(words[:12])} or another word"


@define
class Annotations:
    """What the checker has learned about places in the files, for tools."""

    types: dict[Span, Type] = Factory(dict)  # of each formula and each name that is given; in a rule, at its first use
    definitions: dict[Span, Span] = Factory(dict)  # from a use of a name to where it is given


@frozen
class _Underway:
    name: str
    is_given_values: bool
    use: Span


@define
class Context:
    rules: RuleSet
    loader: Loader
    asked_players: int | None
    asked_settings: Mapping[str, str]

    # The parts of the model that other parts need
    players: int = 0
    player_counts: tuple[int, ...] = ()
    going: str = "left"
    vocabulary: Vocabulary = Factory(Vocabulary)
    settings: dict[str, m.Setting] = Factory(dict)
    sorts: list[m.Sort] = Factory(list)
    components: list[m.Component] = Factory(list)
    moments: dict[str | None, list[Entry]] = Factory(dict)  # the claims, by the routine after which they are looked at

    # Findings
    errors: list[Diagnostic] = Factory(list)
    warnings: list[Diagnostic] = Factory(list)
    broken_tests: dict[str, tuple[Diagnostic, ...]] = Factory(dict)
    annotations: Annotations = Factory(Annotations)
    used: set[str] = Factory(set)
    doubtful: frozenset[str] = frozenset()  # the names that a line which does not parse may have declared
    named_pieces: set[tuple[m.Sort, int]] = Factory(set)  # those that a formula looks up by name
    done_later: frozenset[str] = frozenset()  # the keys of the routines that some `do ... later` names
    has_end_game: bool = False
    tried: list[m.Routine] = Factory(list)

    # Work done
    budget: Budget = Factory(Budget)
    slots: int = 0  # the least number of slots that the state needs
    _results: dict[Hashable, tuple[Any, list[str]]] = Factory(dict)
    _underway: list[_Underway] = Factory(list)
    _touched: list[str] = Factory(list)  # the entries looked at lately, to trace an error back to a variant
    _depth: int = 0
    _effort: int = 0

    def entry(self, key: str) -> Entry | None:
        """Looks up a declaration, which counts as using it."""
        if entry := self.rules.entries.get(key):
            self.used.add(key)
            self._touched.append(key)
        return entry

    def is_meant(self, name: t.Name, declared: t.Name) -> bool:
        return self.rules.can_mean(name, declared, name.text in BUILT_IN_NAMES)

    def meant(self, name: t.Name) -> Entry | None:
        """Returns the declaration that a name in a formula refers to, if there is one."""
        declaration = self.rules.declaration(name.text)
        return self.entry(name.text) if declaration and self.is_meant(name, declaration.name) else None

    def once(self, name: str, variety: Hashable, use: Span, check: Callable[[], T]) -> T:
        """Checks something named the first time that it is needed, and remembers the result.

        A rule or step is checked anew for each `variety`, such as the types of its arguments. Nothing may be needed
        for its own checking.
        """
        key = (name, variety)
        if key not in self._results:
            self._refuse_circle(name, use)
            self._underway.append(_Underway(name, bool(variety), use))
            result, start = None, len(self._touched)
            self.entry(name)
            with self.recovering():
                result = check()
            self._underway.pop()
            self._results[key] = result, list(dict.fromkeys(self._touched[start:]))
        result, touched = self._results[key]
        self._touched += (name for name in touched if self._last_edit(name))
        if result is None:
            raise Reported
        return cast(T, result)

    def _refuse_circle(self, name: str, use: Span) -> None:
        names = [each.name for each in self._underway]
        if name in names:
            written = (keywords.as_written(each.removeprefix(OFFERING)) for each in names[names.index(name) :])
            circle = list(dict.fromkeys(written))
            hint = "To do something again and again, use `repeat`."
            if name == keywords.EFFECT or isinstance(self.rules.declaration(name), t.Step):
                hint = f"To have it done again when this run is over, write `{use.text} later`, after the `do`. Or use `repeat`."
            if name.startswith(OFFERING) and keywords.EFFECT in names:
                hint = "Under an effect, start other effects with `do effect(card) later`, in an action of their own."
            elif name.startswith(OFFERING):
                hint = "An action cannot lead to itself. Offer it again from the turn, as under `after turn:` or in a `repeat`."
            raise error(f"`{circle[0]}` is defined by itself: {' -> '.join([*circle, circle[0]])}", use, hint)

    @contextlib.contextmanager
    def recovering(self) -> Iterator[None]:
        """Records any error that the block raises, and lets the checking go on."""
        start = len(self._touched)
        try:
            yield
        except RulesError as failure:
            for problem in failure.diagnostics:
                if all((problem.span, problem.message) != (old.span, old.message) for old in self.errors):
                    self.errors.append(evolve(problem, notes=problem.notes or self._causes(problem, start)))
            if len(self.errors) >= limits.ERRORS or self._exhausted:
                raise Reported from None

    def report(self, failure: RulesError) -> None:
        with self.recovering():
            raise failure

    @property
    def _exhausted(self) -> bool:
        return self._effort > limits.PROGRAM_SIZE or self.budget.left < 0

    @contextlib.contextmanager
    def apart(self) -> Iterator[list[Diagnostic]]:
        """Gathers the block's errors without counting them against the game.

        What failed is checked anew if the game uses it.
        """
        counted, known, found = self.errors, len(self._results), list[Diagnostic]()
        self.errors = found
        try:
            with contextlib.suppress(Reported), self.recovering():
                yield found
        finally:
            self.errors = counted
        if self._exhausted:
            self.errors += found
            raise Reported
        while found and len(self._results) > known:
            self._results.popitem()

    @contextlib.contextmanager
    def checking(self, entry: Entry) -> Iterator[None]:
        """Records the errors in checking an entry, and goes on.

        An inherited test that a variant breaks gets only a warning, since the game is still playable.
        """
        key = entry.declaration.key
        if not (t.is_test(entry.declaration) and self.rules.is_inherited(entry)):
            with self.recovering():
                yield
            return
        with self.apart() as found:
            yield
        if found and key not in self.broken_tests:
            self.broken_tests[key] = tuple(found)
            message = f"the inherited test `{key}` no longer fits: {found[0].message}"
            hint = f"Add `remove {key}` to the variant, or write the test anew after `replace`."
            self.warnings.append(warning(message, found[0].span, hint, *found[0].notes))

    @contextlib.contextmanager
    def nested(self, span: Span) -> Iterator[None]:
        """Counts one operation, and one level of nesting."""
        self._depth += 1
        self._effort += 1
        try:
            if self._depth > limits.EXPANDED_NESTING:
                raise limits.too_deep_when_expanded(span)
            if self._effort > limits.PROGRAM_SIZE:
                raise limits.too_large_when_expanded(span)
            yield
        finally:
            self._depth -= 1

    def _last_edit(self, name: str) -> Span | None:
        entry = self.rules.entries.get(name)
        return entry.history[-1].target.span if entry and entry.history else None

    def _causes(self, problem: Diagnostic, start: int) -> tuple[Note, ...]:
        """Returns notes on where a variant changed what a faulty line relies on, or else where a faulty rule
        was used.
        """
        here = problem.span.source if problem.span else None
        names = dict.fromkeys([*self._touched[start:], *(each.name for each in self._underway)])
        changes = [(name, span) for name in names if (span := self._last_edit(name)) and span.source is not here]
        notes = [Note(f"`{keywords.as_written(name)}` is changed here", span) for name, span in changes[:2]]
        uses = [Note(f"`{each.name}` is used here", each.use) for each in self._underway if each.is_given_values]
        return tuple(notes or uses[-1:])


Base = Callable[[Span, tuple[m.Expr, ...] | None], T]  # a use of `base`, with its arguments if it has any


@frozen
class Scope:
    context: Context
    names: Mapping[str, m.Var] = Factory(dict)
    has_me: bool = False
    base_formula: Base[m.Expr] | None = None  # what `base` means
    base_steps: Base[m.Stmt] | None = None  # what `do base` does
    everything: m.Expr | None = None  # what `all` means
    has_earlier: bool = False  # `earlier(...)` has a moment to look back to
    in_repeat: bool = False
    action: tuple[m.Routine, tuple[m.Var, ...]] | None = None  # in a need: what `afterwards` runs, and with what
    params: frozenset[m.Var] = frozenset()  # the parameters of the rule or property being checked

    def bind(self, name: t.Name, var: m.Var) -> Scope:
        """Returns the scope with a local name added.

        The name may hide one of a base, with a warning, but none of its own file.
        """
        context, rules, reader = self.context, self.context.rules, name.span.source
        declaration = rules.declaration(name.text)
        rival = declaration.name if declaration else context.vocabulary.declared.get(name.text)
        if name.text in self.names or name.text == "me" or (rival and rival.span.source is reader):
            notes = [Note("it is declared here", rival.span)] if rival else []
            context.report(error(f"the name `{name.text}` is already in use", name.span, "Choose another.", *notes))
        elif rival and rival.span.source in rules.ancestors[reader] - rules.for_any_game - rules.parts:
            hiding = shared_name_warning(name, rival)
            if hiding not in context.warnings:  # a rule can be checked several times
                context.warnings.append(hiding)
        context.annotations.types.setdefault(name.span, var.type)
        context.annotations.definitions[name.span] = name.span
        return evolve(self, names={**self.names, name.text: var})

    def define(self, name: t.Name, type: Type) -> tuple[Scope, m.Var]:
        var = m.Var(name.text, type, name.span)
        return self.bind(name, var), var

    def with_broken(self, names: list[str]) -> Scope:
        return evolve(self, names={**self.names, **dict.fromkeys(names, BROKEN)})

    def describe(self, type: Type) -> str:
        return self.context.vocabulary.describe(type)
