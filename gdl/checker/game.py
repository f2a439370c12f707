"""Checks a whole game, reporting every error that it can."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Mapping

from .. import limits
from .. import model as m
from ..constants import evaluate
from ..diagnostics import Diagnostic, Note, RulesError, UsageError, error, listed, suggest
from ..geometry import DIRECTIONS
from ..loading.files import Shelf
from ..loading.variants import TESTS, Entry, Rulebook
from ..source import Source
from ..syntax import tree as t
from ..things import NUMBER, PLAYER, TRUTH, List, Square, Type
from . import boards, declarations, examples, formulas, names, routines, statements
from .context import Context, Reported, Scope
from .typing import as_list, convert

_FRAMES_PER_LEVEL = 40  # of Python's stack, for each level of nesting in the rules


def check(book: Rulebook, shelf: Shelf, players: int | None, settings: Mapping[str, str]) -> m.Model:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.EXPANDED_NESTING * _FRAMES_PER_LEVEL))
    context = Context(book, shelf, m.Model(book, words=list(DIRECTIONS)), players, settings, problems=[*book.problems])
    known = [key for key, entry in book.entries.items() if isinstance(entry.declaration, t.Setting)]
    for name in settings.keys() - known:
        hint = suggest(name, known, f"It has {listed(known)}." if known else "It has no settings.")
        raise UsageError(f"{book.title} has no setting `{name}`. {hint}")
    for entry in book.entries.values():
        if isinstance(claim := entry.declaration, t.Claim):
            context.moments.setdefault(book.key_of(claim.moment.text, flow=True) if claim.moment else None, []).append(
                entry
            )
    context.model.warnings += book.warnings
    with contextlib.suppress(Reported), context.budget.shared():
        _words(context)
        with context.recovering():
            _players(context)
        context.model.players = context.model.players or 2  # so that the other errors are found too
        for stage in (_things, _flow, _remainder):
            stage(context)
    if context.problems:
        files = list(book.ancestors)
        context.problems.sort(key=lambda problem: _position(problem, files))
        raise RulesError(*context.problems[: limits.ERRORS], *book.warnings)
    return context.model


def _position(problem: Diagnostic, files: list[Source]) -> tuple[int, int]:
    span = problem.span
    return (files.index(span.source), span.start) if span and span.source in files else (-1, 0)


def _words(context: Context) -> None:
    for key, entry in context.book.entries.items():
        if entry.declaration.keyword == "kind":
            first = len(context.model.words)
            for word in _kind(context, entry):
                rival = context.book.entries.get(word.text)
                earlier = rival.declaration.name if rival else context.words.get(word.text, (0, None))[1]
                if earlier:
                    with context.recovering():
                        note = Note("it is also declared here", earlier.span)
                        raise error(f"the name `{word.text}` is already in use", word.span, "Choose another.", note)
                context.words[word.text] = len(context.model.words), word
                context.model.words.append(word.text)
            context.kinds[key] = tuple(range(first, len(context.model.words)))


def _kind(context: Context, entry: Entry) -> list[t.Name]:
    words: list[t.Name] = []
    for layer in entry.layers:
        assert layer.formula
        with context.recovering():
            written = [item for item in t.items_of(layer.formula) if isinstance(item, t.Name)]
            if len(written) != len(t.items_of(layer.formula)) or not written:
                raise error(
                    "a kind is a list of new words", layer.formula.span, "Write, for example, `red, green, blue`."
                )
            if len(written) + len(words) * sum(item.text == "base" for item in written) > limits.WORDS:
                raise error(f"this kind has more than the limit of {limits.WORDS:,} words", layer.formula.span)
            if getattr(layer, "verb", "") != "remove from":
                words = [word for item in written for word in (words if item.text == "base" else [item])]
            elif all(word.text != written[0].text for word in words) or len(words) == 1:
                raise error(
                    f"`{written[0].text}` cannot be removed: it is not one of several in this kind", written[0].span
                )
            else:
                words = [word for word in words if word.text != written[0].text]
    return words


def _players(context: Context) -> None:
    model, entry = context.model, context.entry("players")
    if not entry or not isinstance(entry.declaration, t.Players):
        raise error("nothing says how many can play", context.book.span, "Add a line like `players 2 to 4`.")
    formula = convert(Scope(context), as_list(names.layered(Scope(context), entry).body), List(NUMBER))
    counts = tuple(sorted(set(evaluate(formula))))
    if not counts or counts[0] < 1 or counts[-1] > limits.PLAYERS:
        raise error(
            f"a game is for 1 to {limits.PLAYERS} players", formula.span, "Write, for example, `players 2 to 4`."
        )
    model.player_counts, model.players = counts, counts[0] if context.players is None else context.players
    if model.players not in counts:
        allowed = (
            f"{counts[0]} to {counts[-1]}"
            if len(counts) > 2 and counts[-1] - counts[0] < len(counts)
            else listed(map(str, counts), "or")
        )
        raise UsageError(f"{context.book.title} is for {allowed} player{'s' * (counts != (1,))}, not {model.players}.")
    if going := entry.declaration.going:
        if going.text not in ("left", "right"):
            raise error("play goes `left` or `right`", going.span, "Clockwise is `left`.")
        model.going = going.text


def _things(context: Context) -> None:
    """Checks the declarations, which does not count as using them."""
    for key, entry in context.book.entries.items():
        declaration, used = entry.declaration, key in context.used
        with context.recovering():
            if isinstance(declaration, t.Setting):
                declarations.setting(context, entry, declaration.span)
            elif isinstance(declaration, t.Piece):
                declarations.sort(context, entry, declaration.span)
            elif isinstance(declaration, t.Arrows):
                boards.named(context, declaration.board)
                used = True
            elif isinstance(declaration, t.Thing):
                _thing(context, entry, declaration)
            elif declaration.each and declaration.each.board:
                board = boards.named(context, declaration.each.board)
                square = m.Local(declaration.name.span, Square(board), m.Var("", Square(board)))
                mark = names.apply(Scope(context, has_me=True), square.span, entry, (square,))
                assert isinstance(mark, m.Apply)
                board.marks[declaration.name.text], used = mark.rule, True
        if not used:
            context.used.discard(key)
    order = {entry.declaration.name.span: index for index, entry in enumerate(context.book.entries.values())}
    context.model.stores.sort(key=lambda store: order[store.span])


def _thing(context: Context, entry: Entry, declaration: t.Thing) -> None:
    store = declarations.store(context, entry, declaration.span)
    store.during = tuple(routines.moment(context, name) for name in declaration.during)
    if declaration.refill:
        scope = Scope(context, has_me=store.per_player)
        store.refill = convert(scope, as_list(formulas.check(scope, declaration.refill)), List(store.holds))


def _formula(context: Context, key: str, type: Type, has_me: bool = True) -> m.Expr | None:
    if entry := context.entry(key):
        with context.recovering():
            scope = Scope(context, has_me=has_me)
            formula = names.apply(scope, entry.declaration.name.span, entry, ())
            assert isinstance(formula, m.Apply)
            body = formula.rule.body
            return body if entry.declaration.keyword == "figure" and body.type is TRUTH else convert(scope, body, type)
    return None


def _flow(context: Context) -> None:
    model, book = context.model, context.book
    assert book.span
    for key in ("the setup", "the play", "the turn"):
        body = (t.Command(book.span, "take turns", (None, None)),) * (key == "the play")
        entry = book.entries.get(key) or Entry(t.Decl(book.span, "phase", t.Name(book.span, key), body=body))
        with context.recovering():
            phase = routines.routine(Scope(context, has_me=key == "the turn"), entry, (), entry.declaration.span)
            setattr(model, key.removeprefix("the "), phase)
    if "the turn" not in book.entries:
        model.turn = None
        if "the play" not in book.entries:
            context.problems.append(
                Diagnostic("nothing says what happens in a turn", book.span, "Add `turn:` and its steps.")
            )
    if (first := context.entry("first player")) and isinstance(first.declaration, t.First):
        with context.recovering():
            model.first = _first(Scope(context), first.declaration)
    model.next_player = _formula(context, "next player", PLAYER)
    model.score = _formula(context, "the score", NUMBER)
    model.claims = list(routines.claims(Scope(context), None))
    limit = _formula(context, "the limit", NUMBER)
    model.turn_limit = limits.TURNS
    with context.recovering():
        if limit and (turns := evaluate(limit)) < 1:
            raise error("the limit is at least 1 turn", limit.span)
        model.turn_limit = turns if limit else limits.TURNS


def _first(scope: Scope, first: t.First) -> m.First:
    if not first.formula:
        return m.First(first.span, first.method)
    if first.method in ("=", "asking"):
        return m.First(
            first.span, first.method, formulas.check(scope, first.formula, PLAYER if first.method == "=" else None)
        )
    inner, body = statements.scoped_block(Scope(scope.context, has_me=True), first.body)
    return m.First(first.span, first.method, formulas.ordered(inner, formulas.check(inner, first.formula)), body)


def _remainder(context: Context) -> None:
    """What the flow does not reach: figures, examples, and whatever is never used."""
    model = context.model
    for key, entry in context.book.entries.items():
        declaration = entry.declaration
        with context.checking(entry):
            if isinstance(declaration, t.Claim) and declaration.moment:
                routines.moment(context, declaration.moment)
            elif isinstance(declaration, t.Example):
                model.examples[key] = examples.example(context, entry)
            elif declaration.keyword == "figure" and (figure := _formula(context, key, NUMBER, has_me=False)):
                model.figures[key] = figure
        if key in model.broken_tests:
            model.examples.pop(key, None)
    _check_ending(context)
    _unused(context)


def _unused(context: Context) -> None:
    book = context.book
    mentioned = {node.text for entry in book.entries.values() for node in _uses(entry)}
    for key, entry in book.entries.items():
        declaration = entry.declaration
        words = [context.model.words[code] for code in context.kinds.get(key, ())]
        if isinstance(declaration, t.Claim) or declaration.keyword in ("example", "figure", "players", "phase"):
            continue
        if key in context.used or mentioned.intersection(words) or book.is_inherited(entry):
            continue  # what a variant leaves idle in its base does no harm, even if it no longer fits
        if declaration.name.text not in mentioned and declaration.span.source not in book.parts:
            hints = {"step": f"Run it with `do {key}`.", "action": f"Offer it with `may {key}` or `must {key}`."}
            hint = hints.get(declaration.keyword, "Use it, or delete it.")
            context.model.warnings.append(
                Diagnostic(f"`{key}` is never used", declaration.name.span, hint, severity="warning")
            )
        with context.recovering():
            _check_unused(Scope(context, has_me=True), entry)


def _uses(entry: Entry) -> list[t.Name]:
    if entry.declaration.keyword == "kind":
        return []
    nodes = [node for layer in (*entry.layers, *entry.additions) for node in t.walk(layer)]
    own = [entry.declaration.name, *(edit.target for edit in entry.history)]
    return [node for node in nodes if isinstance(node, t.Name) and node not in own]


def _check_unused(scope: Scope, entry: Entry) -> None:
    """Without a use, nothing gives types to the parts of a rule or step; then only its names can be checked."""
    declaration = entry.declaration
    if declaration.keyword not in ("rule", "step", "action"):
        return
    if declaration.keyword == "action" and all(param.domain for param in declaration.params):
        routines.offered(scope, declaration.name)
    elif declaration.keyword == "step" and not declaration.params:
        routines.called(scope, declaration.name)
    elif not declaration.params:
        names.look_up(scope, declaration.name)
    else:
        names.check_spelling(scope, declaration)


def _is_endless(line: t.Stmt) -> bool:
    if isinstance(line, t.Repeat):
        return not line.times and not line.until
    return isinstance(line, t.Command) and line.verb == "take turns" and not line.operands[1]


def _check_ending(context: Context) -> None:
    book, entries = context.book, context.book.entries
    claims = [entry.declaration for entry in entries.values() if isinstance(entry.declaration, t.Claim)]
    endings = [claim for claim in claims if claim.keyword not in ("always", "sometimes")]
    if context.ends or any(not claim.moment or claim.moment.text != "play" for claim in endings):
        return
    play = entries.get("the play")
    lines = [line for layer in play.layers for line in layer.body] if play else []
    endless = any(map(_is_endless, lines))
    if (endless or not play) and not context.problems:
        removed = [edit for key, edit in book.removed.items() if book.former[key].keyword not in TESTS]
        notes = [Note("this is removed here", edit.target.span) for edit in removed]
        hint = "Add a line like `win first_home when ...`, or `end no_moves when ...`."
        context.problems.append(
            Diagnostic("this game cannot end: nothing wins or ends it", context.book.span, hint, tuple(notes[-3:]))
        )
