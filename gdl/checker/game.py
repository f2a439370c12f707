"""Checks a whole game, reporting every error that it can."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Mapping

from attrs import frozen

from .. import keywords, limits
from .. import model as m
from ..constants import evaluate
from ..diagnostics import Diagnostic, Note, UsageError, error, listed, suggest
from ..loading.files import Loader
from ..loading.ruleset import Entry, RuleSet, default_phase
from ..model.types import NUMBER, PLAYER, List, Square, Type
from ..syntax import tree as t
from . import (
    attributes,
    boards,
    components,
    descriptions,
    examples,
    figures,
    formulas,
    looks,
    names,
    piece_effects,
    pieces,
    routines,
    settings,
    statements,
    unused,
    writing,
)
from .context import Context, Reported, Scope
from .conversions import as_list, convert, ordered, stand_in

_FRAMES_PER_LEVEL = 40  # of Python's stack, for each level of nesting in the rules


@frozen
class Checked:
    model: m.Model | None  # None if there are errors
    errors: list[Diagnostic]
    warnings: list[Diagnostic]
    context: Context  # for tools: its annotations, and its vocabulary


def check(rules: RuleSet, loader: Loader, players: int | None, asked: Mapping[str, str]) -> Checked:
    """Checks the rules and builds their model. Raises UsageError for a player count or setting that the game lacks."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.EXPANDED_NESTING * _FRAMES_PER_LEVEL))
    _check_setting_names(rules, asked)
    doubtful = frozenset(name.text for line in rules.items(t.BadLine) for name in line.names)
    context = Context(
        rules, loader, players, asked, errors=[*rules.errors], warnings=[*rules.warnings], doubtful=doubtful
    )
    for entry in rules.entries.values():
        if isinstance(claim := entry.declaration, t.Claim):
            moment = rules.key_of(claim.moment.text, flow=True) if claim.moment else None
            context.moments.setdefault(moment, []).append(entry)
    nodes = (node for file in rules.files.values() for item in file.items for node in t.walk(item))
    later = (routines.name_of(node.call) for node in nodes if isinstance(node, t.Do) and node.later)
    context.done_later = frozenset(routines.step_key(context, name) for name in later if name)
    model = None
    with contextlib.suppress(Reported), context.budget.shared():
        model = _GameChecker(context).model()
    if model:
        writing.set_codes_aside(model)
    files = list(rules.ancestors)

    def position(problem: Diagnostic) -> tuple[int, int]:
        span = problem.span
        return (files.index(span.source), span.start) if span and span.source in files else (-1, 0)

    return Checked(model, sorted(context.errors, key=position)[: limits.ERRORS], context.warnings, context)


def _check_setting_names(rules: RuleSet, asked: Mapping[str, str]) -> None:
    known = [key for key, entry in rules.entries.items() if isinstance(entry.declaration, t.Setting)]
    for name in asked:
        if name not in known:
            hint = suggest(name, known, f"It has {listed(known)}." if known else "It has no settings.")
            raise UsageError(f"{rules.title} has no setting `{name}`. {hint}")


class _GameChecker:
    def __init__(self, context: Context) -> None:
        assert context.rules.span
        self.context, self.rules, self.span = context, context.rules, context.rules.span
        self.refills: dict[m.Heap, m.Expr] = {}
        self.square_rules: dict[m.Board, dict[str, m.Rule]] = {}
        self.figures: dict[str, m.Figure] = {}
        self.examples: dict[str, m.Example] = {}

    def model(self) -> m.Model | None:
        context = self.context
        settings.declare_words(context)
        with context.recovering():
            self.players()
        if not context.players:  # so that the other errors are found too
            context.players, context.player_counts = 2, (2,)
        for key, entry in self.rules.entries.items():
            self.material(key, entry)
        setup, play, turn, series = map(self.phase, keywords.PHASES)
        partners = self.partners()
        if not {keywords.TURN, keywords.PLAY} & self.rules.entries.keys():
            self.lacks("nothing says what happens in a turn", "Add `turn:` and its steps.")
        first = self.first()
        next_player, score = self.formula(keywords.NEXT_PLAYER, PLAYER), self.formula(keywords.SCORE, NUMBER)
        bot_score = self.formula(keywords.BOT_SCORE, NUMBER)
        claims = routines.claims(Scope(context), None)
        turn_limit = self.turn_limit()
        self.tests_and_figures()
        self.check_ending()
        effects = piece_effects.check_all(context)
        declared_looks = looks.looks(context)
        self.intended()
        described = descriptions.in_force(context)
        unused.check_unused(context)
        if context.errors or self.rules.syntax_errors or not (setup and play):
            return None
        order = {key: place for place, key in enumerate(self.rules.entries)}
        return m.Model(
            rules=self.rules,
            span=self.span,
            players=context.players,
            player_counts=context.player_counts,
            going=context.going,
            words=tuple(context.vocabulary.words),
            settings=context.settings,
            sorts=tuple(context.sorts),
            components=tuple(sorted(context.components, key=lambda component: order[component.key])),
            refills=self.refills,
            square_rules=self.square_rules,
            looks=declared_looks,
            setup=setup,
            first=first,
            play=play,
            turn=turn if keywords.TURN in self.rules.entries else None,
            series=series if keywords.SERIES in self.rules.entries else None,
            tried=tuple(context.tried),
            next_player=next_player,
            partners=partners,
            claims=claims,
            score=score,
            bot_score=bot_score,
            effects=effects,
            figures=self.figures,
            turn_limit=turn_limit,
            examples=self.examples,
            descriptions=described,
            broken_tests=context.broken_tests,
            warnings=tuple(context.warnings),
        )

    def lacks(self, message: str, hint: str, *notes: Note) -> None:
        """Reports that the game lacks something, unless a line that does not parse may be the missing one."""
        if not self.rules.syntax_errors:
            self.context.errors.append(Diagnostic(message, self.span, hint, notes))

    def players(self) -> None:
        context, scope = self.context, Scope(self.context)
        entry = context.entry("players")
        if not entry or not isinstance(entry.declaration, t.Players):
            return self.lacks("nothing says how many can play", "Add a line like `players 2 to 4`.")
        formula = convert(scope, as_list(names.layered(scope, entry).body), List(NUMBER))
        counts = tuple(sorted(set(evaluate(formula))))
        if not counts and entry.history:
            raise error(f"this leaves no number of players who can play {self.rules.title}", formula.span)
        if not counts or counts[0] < 1 or counts[-1] > limits.PLAYERS:
            hint = "Write, for example, `players 2 to 4`."
            raise error(f"a game is for 1 to {limits.PLAYERS} players", formula.span, hint)
        context.player_counts = counts
        context.players = counts[0] if context.asked_players is None else context.asked_players
        if context.players not in counts:
            raise UsageError(f"{self.rules.title} is for {m.player_range(counts)}, not {context.players}.")
        if going := entry.declaration.going:
            if going.text not in ("left", "right"):
                raise error("play goes `left` or `right`", going.span, "Clockwise is `left`.")
            context.going = going.text

    def material(self, key: str, entry: Entry) -> None:
        """Checks a declaration of what the game is made of, without counting that as a use of it."""
        context, declaration = self.context, entry.declaration
        is_used = key in context.used
        with context.recovering():
            if isinstance(declaration, t.Setting):
                settings.setting(context, entry, declaration.span)
            elif isinstance(declaration, t.Piece):
                pieces.sort(context, entry, declaration.span)
            elif isinstance(declaration, t.Component):
                self.refill(components.component(context, entry, declaration.span), declaration)
            elif isinstance(declaration, t.Arrows | t.Links):
                boards.named(context, declaration.board)
                is_used = True
            elif declaration.each and declaration.each.board:
                board, span = boards.named(context, declaration.each.board), declaration.name.span
                applied = names.apply(Scope(context, has_me=True), span, entry, (stand_in(span, Square(board)),))
                self.square_rules.setdefault(board, {})[declaration.name.text] = applied.rule
                is_used = True  # it is drawn
        if not is_used:
            context.used.discard(key)

    def refill(self, heap: m.Component, declaration: t.Component) -> None:
        """Checks what refills a heap.

        This is done apart from the heap itself, since two heaps may refill each other.
        """
        if isinstance(heap, m.Heap) and isinstance(declaration, t.Heap) and declaration.refill:
            scope = Scope(self.context, has_me=heap.per_player)
            self.refills[heap] = convert(scope, as_list(formulas.check(scope, declaration.refill)), List(heap.holds))

    def phase(self, key: str) -> m.Routine | None:
        entry = self.rules.entries.get(key) or Entry(default_phase(key, self.span, self.span))
        with self.context.recovering():
            return routines.routine(Scope(self.context, has_me=key == keywords.TURN), entry, (), entry.declaration.span)
        return None

    def formula(self, key: str, type: Type) -> m.Expr | None:
        if entry := self.context.entry(key):
            with self.context.recovering():
                scope = Scope(self.context, has_me=True)
                return convert(scope, names.apply(scope, entry.declaration.name.span, entry, ()).rule.body, type)
        return None

    def partners(self) -> m.Expr | None:
        if entry := self.context.entry(keywords.TEAM):
            span = entry.declaration.name.span
            with self.context.recovering():
                return attributes.partners(Scope(self.context, has_me=True), span, m.local(span, m.ME))
        return None

    def first(self) -> m.First | None:
        entry, scope = self.context.entry(keywords.FIRST_PLAYER), Scope(self.context)
        if not entry or not isinstance(first := entry.declaration, t.FirstPlayer):
            return None
        with self.context.recovering():
            if first.formula and first.extreme:
                inner, body = statements.scoped_block(Scope(self.context, has_me=True), first.body)
                key = ordered(inner, formulas.check(inner, first.formula))
                return m.FirstByContest(first.span, first.extreme, key, body)
            if first.formula:
                return m.FirstNamed(first.span, formulas.check(scope, first.formula, PLAYER))
            formulas.optional(scope, first.question)
            parts = first.question.parts if first.question else ()
            return m.FirstByChance(first.span, "".join(part for part in parts if isinstance(part, str)))
        return None

    def turn_limit(self) -> int:
        if limit := self.formula(keywords.LIMIT, NUMBER):
            with self.context.recovering():
                if (turns := int(evaluate(limit))) < 1:
                    raise error("the limit is at least 1 turn", limit.span)
                return turns
        return limits.TURNS

    def tests_and_figures(self) -> None:
        context = self.context
        for key, entry in self.rules.entries.items():
            declaration = entry.declaration
            with context.checking(entry):
                if isinstance(declaration, t.Claim) and declaration.moment:
                    routines.moment(context, declaration.moment)
                elif isinstance(declaration, t.Example):
                    named_by_rules = set(context.named_pieces)
                    self.examples[key] = examples.example(context, declaration)
                    context.named_pieces = named_by_rules
                elif isinstance(declaration, t.Figure):
                    with context.recovering():
                        self.figures |= figures.figures(context, entry)
            if key in context.broken_tests:
                self.examples.pop(key, None)

    def intended(self) -> None:
        rules = self.rules
        for name in (doubt for doubt in rules.intended() if isinstance(doubt, t.Name)):
            if not rules.can_name(rules.key_of(name.text)):
                hint = "Name an action, a win or a component."
                self.context.report(names.unknown(Scope(self.context), name, fallback=hint))

    def check_ending(self) -> None:
        rules = self.rules
        if self.context.errors or self.context.has_end_game or any(map(_can_stop_play, rules.entries.values())):
            return
        play = rules.entries.get(keywords.PLAY)
        if not play or any(_is_endless(line) for layer in play.layers for line in layer.body):
            removed = [edit for key, edit in rules.removed.items() if not t.is_test(rules.former[key])]
            notes = [Note("this is removed here", edit.target.span) for edit in removed[-3:]]
            hint = "Add a line like `win first_home when ...`, or `end no_moves when ...`."
            self.lacks("this game cannot end: nothing wins or ends it", hint, *notes)


def _can_stop_play(entry: Entry) -> bool:
    claim = entry.declaration
    if not isinstance(claim, t.Claim) or claim.kind.is_property:
        return False
    return not claim.moment or claim.moment.text not in ("play", "series")


def _is_endless(line: t.Stmt) -> bool:
    if isinstance(line, t.Repeat):
        return not line.times and not line.until
    return isinstance(line, t.TakeTurns) and not line.until
