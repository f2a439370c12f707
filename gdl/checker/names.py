"""What a name means: a local, something declared, a word, or else something built in."""

from __future__ import annotations

from attrs import evolve

from .. import model as m
from ..diagnostics import Note, RulesError, error, listed, suggest
from ..geometry import DIRECTIONS
from ..loading.variants import Entry
from ..source import Span
from ..syntax import tree as t
from ..things import NONE, NOTHING, PLAYER, TEXT, TRUTH, List, Piece, Sort, Type, Word
from . import declarations, effects, formulas, functions
from .context import BROKEN, Reported, Scope
from .typing import convert, fixed, single

BUILT_IN = (
    "me",
    "active",
    "previous",
    "players",
    "others",
    "winners",
    "none",
    "true",
    "false",
    "all",
    "base",
    "Direction",
)
_MEANT = dict.fromkeys(("player", "current_player", "you", "I", "self"), "me") | {"everyone": "players"}
_DECLARATIONS = {"piece": "piece {}", "board": "board {} = grid 8 by 8", "setting": "setting {} in 1 to 9 = 1"}


def look_up(scope: Scope, name: t.Name) -> m.Expr:
    context, span = scope.context, name.span
    if var := scope.names.get(name.text):
        if var is BROKEN:
            raise Reported
        return m.Local(span, var.type, var)
    if name.text in context.words:
        return word(span, context.words[name.text][0])
    if name.text != "players" and (entry := context.entry(name.text)):
        return _declared(scope, name, entry)
    return _built_in(scope, name)


def word(span: Span, code: int) -> m.Expr:
    return m.Const(span, Word(frozenset([code])), code)


def words(span: Span, codes: tuple[int, ...]) -> m.Expr:
    return m.Const(span, List(Word(frozenset(codes))), codes)


def me(scope: Scope, span: Span) -> m.Expr:
    if not scope.has_me:
        hint = "Put this under `as players:` to do it for everyone, or name the player, as in `active's hand`."
        raise error(f"nobody is acting here, so `{span.text}` has no meaning", span, hint)
    return m.Local(span, PLAYER, m.ME)


def _declared(scope: Scope, name: t.Name, entry: Entry) -> m.Expr:
    context, span, declaration = scope.context, name.span, entry.declaration
    match declaration:
        case t.Thing(each=t.Each()):
            hint = f"Write `my {name.text}`, or `active's {name.text}`."
            raise error(f"every player has a `{name.text}`: say whose", span, hint)
        case t.Thing():
            store = declarations.store(context, entry, span)
            return m.Place(span, store.type, store)
        case t.Setting():
            return evolve(declarations.setting(context, entry, span), span=span)
        case t.Piece():
            sort = declarations.sort(context, entry, span)
            return m.Const(span, List(Piece(sort)), sort.copies) if sort.traits else m.Const(span, Piece(sort), 0)
        case t.Decl(keyword="kind"):
            return words(span, context.kinds[name.text])
        case t.Decl(keyword="rule"):
            return apply(scope, span, entry, ())
    hints = {"step": f"Write `do {name.text}`.", "action": f"Offer it with `may {name.text}` or `must {name.text}`."}
    message = f"`{name.text}` is declared with `{declaration.keyword}`, so it has no value"
    raise error(message, span, hints.get(declaration.keyword, ""))


def _built_in(scope: Scope, name: t.Name) -> m.Expr:
    span, count = name.span, scope.context.model.players
    match name.text:
        case "me":
            return me(scope, span)
        case "others":
            return m.Op(span, List(PLAYER), "others", (me(scope, span),))
        case "players" if count:
            return m.Const(span, List(PLAYER), tuple(range(count)))
        case "active" | "previous":
            return m.Op(span, PLAYER, name.text)
        case "winners":
            return m.Op(span, List(PLAYER), "winners")
        case "none":
            return m.Const(span, NOTHING, NONE)
        case "true" | "false":
            return m.Const(span, TRUTH, int(name.text == "true"))
        case "Direction":
            return words(span, tuple(range(len(DIRECTIONS))))
        case "all" if scope.everything:
            return evolve(scope.everything, span=span)
        case "base":
            return _base(scope, span, None)
    if name.text in DIRECTIONS:
        return word(span, DIRECTIONS.index(name.text))
    raise unknown(scope, name)


def _base(scope: Scope, span: Span, args: tuple[m.Expr, ...] | None) -> m.Expr:
    result = scope.base(span, args) if scope.base else None
    if not isinstance(result, m.Expr):
        raise error("`base` has no value here", span, "It stands for the old formula in `change NAME = ...`.")
    return result


def check_known(scope: Scope, name: t.Name, fallback: str) -> None:
    """For a place where the likely mend for an unknown name is not the usual one."""
    known = (scope.names, scope.context.words, scope.context.book.entries, BUILT_IN, DIRECTIONS)
    if not any(name.text in each for each in known):
        raise unknown(scope, name, fallback=fallback)


def unknown(scope: Scope, name: t.Name, keywords: tuple[str, ...] = (), fallback: str = "") -> RulesError:
    context = scope.context
    if removal := context.book.removed.get(name.text):
        hint = "Remove or change this too, or `replace` it instead of removing it."
        return error(
            f"`{name.text}` has been removed", name.span, hint, Note("it is removed here", removal.target.span)
        )
    entries = context.book.entries
    if keywords:
        declared = _DECLARATIONS.get(keywords[0], keywords[0] + " {}:").format(name.text)
        known = [key for key, entry in entries.items() if entry.declaration.keyword in keywords]
        hint = suggest(name.text, known, f"Declare it, like `{declared}`.")
        if name.text in ("setup", "play", "turn") and keywords == ("step",):
            hint = f"`{name.text}` runs by itself. To run its lines from here too, give them a `step` of their own."
        return error(f"there is no {listed(keywords, 'or')} called `{name.text}`", name.span, hint)
    known = [*scope.names, *context.words, *(key for key in entries if " " not in key), *BUILT_IN, *functions.NAMES]
    fallback = (
        fallback
        or f"Declare it, like `value {name.text} = 0`. A new word, such as a die's face, goes in a `kind` line."
    )
    hint, notes = suggest(name.text, known, fallback), list[Note]()
    if name.text in _MEANT:
        hint = f"Did you mean `{_MEANT[name.text]}`?"
    for entry in entries.values():
        parts = [param.name.text for param in entry.declaration.params]
        for edit in entry.history:
            if name.text in parts and name in t.walk(edit):
                named = ", ".join(parts[: parts.index(name.text) + 1])
                hint = f"Name the parts that you use: `{edit.verb} {edit.target.span.text}({named})`."
        if entry.declaration.keyword == "kind" and entry.history and t.mentions(entry.declaration, name.text):
            notes.append(Note("its kind is changed here", entry.history[-1].target.span))
            hint = "Change or remove what names it too; or keep the word, and remove only its faces or pieces."
    return error(f"nothing is called `{name.text}`", name.span, hint, *notes)


def is_test(scope: Scope, name: t.Name) -> bool:
    """Whether `x is NAME` asks a question about x, as in `is empty` or `is full`."""
    entry = scope.context.book.entries.get(name.text)
    if name.text in scope.names or name.text in scope.context.words:
        return False
    return entry.declaration.keyword == "rule" and len(entry.declaration.params) == 1 if entry else name.text == "empty"


def call(scope: Scope, span: Span, name: t.Name, args: tuple[m.Expr, ...]) -> m.Expr:
    entry = scope.context.entry(name.text)
    if entry and isinstance(entry.declaration, t.Piece):
        return _make(scope, span, declarations.sort(scope.context, entry, span), args)
    if entry and entry.declaration.keyword == "rule":
        return apply(scope, span, entry, args)
    if name.text == "base":
        return _base(scope, span, args)
    if name.text in functions.NAMES:
        return functions.call(scope, span, name.text, args)
    look_up(scope, name)
    raise error(f"`{name.text}` is not a rule, so it takes nothing in brackets", name.span)


def _make(scope: Scope, span: Span, sort: Sort, args: tuple[m.Expr, ...]) -> m.Expr:
    if any(trait.type is TEXT for trait in sort.traits):
        hint = f"Pick one out: `{sort.name}[1]`, or `the x in {sort.name} where ...`."
        raise error(f"a {sort.name} has text on it, so it cannot be named by its parts", span, hint)
    check_count(span, sort.name, [trait.name for trait in sort.traits], len(args))
    args = tuple(convert(scope, arg, trait.type) for arg, trait in zip(args, sort.traits, strict=True))
    piece = m.Op(span, Piece(sort), "make", args, sort)
    code = fixed(piece)
    return piece if code is None else m.Const(span, piece.type, code)


def check_count(span: Span, name: str, params: list[str], given: int) -> None:
    if given != len(params):
        hint = f"Write `{name}({', '.join(params)})`." if params else f"Write just `{name}`."
        raise error(f"`{name}` takes {len(params)} in brackets, not {given}", span, hint)


def apply(scope: Scope, span: Span, entry: Entry, args: tuple[m.Expr, ...]) -> m.Expr:
    """A use of a rule. Its types are inferred anew for each set of argument types."""
    declaration = entry.declaration
    check_count(span, declaration.name.text, [param.name.text for param in params_of(declaration)], len(args))
    types = tuple(arg.type for arg in args)
    blank = Scope(scope.context, has_me=scope.has_me, earlier=scope.earlier)
    variety = (types, scope.has_me, scope.earlier) if types or not scope.has_me else ()
    rule = scope.context.once(declaration.key, variety, span, lambda: layered(blank, entry, types))
    return m.Apply(span, rule.body.type, rule, args)


def params_of(declaration: t.Decl) -> tuple[t.Param, ...]:
    square = declaration.each and declaration.each.square
    return (t.Param(square.span, square, None), *declaration.params) if square else declaration.params


def parameters(scope: Scope, layer: t.Decl | t.Edit, types: tuple[Type, ...]) -> tuple[Scope, tuple[m.Var, ...]]:
    """Names a layer's parameters. A variant's layer may name only the first few, or none."""
    params = params_of(layer) if isinstance(layer, t.Decl) else layer.params
    if len(params) > len(types):
        raise error(f"this names {len(params)} parts, but there are only {len(types)}", params[len(types)].span)
    variables = tuple(m.Var(params[at].name.text if at < len(params) else "", type) for at, type in enumerate(types))
    for param, var in zip(params, variables, strict=False):
        scope = scope.bind(param.name, var)
    return scope, variables


def layered(scope: Scope, entry: Entry, types: tuple[Type, ...] = (), depth: int | None = None) -> m.Rule:
    """An entry's formula, with the variants' changes around it."""
    level = len(entry.layers) - 1 if depth is None else depth
    layer = entry.layers[level]
    inner, params = parameters(scope, layer, types)

    def base(span: Span, args: tuple[m.Expr, ...] | None) -> m.Expr:
        args = tuple(m.Local(span, var.type, var) for var in params) if args is None else args
        check_count(span, "base", [var.name or "..." for var in params], len(args))
        rule = layered(scope, entry, tuple(arg.type for arg in args), level - 1)
        return m.Apply(span, rule.body.type, rule, args)

    assert layer.formula
    if isinstance(layer, t.Edit) and layer.verb == "remove from":
        return m.Rule(params, _without(scope, base(layer.target.span, None), layer.formula))
    if isinstance(layer, t.Decl) and (typed := next((param for param in layer.params if param.domain), None)):
        raise error("a rule's parts take whatever it is given", typed.span, f"Write only `{typed.name.text}`.")
    return m.Rule(params, formulas.check(evolve(inner.inner(), base=base if level else None), layer.formula))


def _without(scope: Scope, source: m.Expr, entry: t.Expr) -> m.Expr:
    """`remove X from NAME`: the list with no X left in it."""
    unwanted, entries = single(scope, formulas.check(scope, entry)), fixed(source)
    if (
        not isinstance(source.type, List)
        or entries is None
        or fixed(convert(scope, unwanted, source.type.item)) not in entries
    ):
        raise error(f"`{source.span.text}` has no `{entry.span.text}` to remove", entry.span)
    value = fixed(unwanted)
    return m.Const(source.span, source.type, tuple(each for each in entries if each != value))


def check_spelling(scope: Scope, declaration: t.Decl) -> None:
    """Finds the names in a declaration that mean nothing anywhere, without typing it."""
    nodes = list(t.walk(declaration))
    given = [node.name for node in nodes if isinstance(node, t.Param | t.Comprehension | t.For | t.Field)]
    local = {name.text for name in given} | {"game", "turn", "play", "setup"}
    local |= {name for node in nodes if isinstance(node, t.Stmt) for name in effects.given_names(scope, node)}
    book = scope.context.book
    known = {*local, *book.entries, *book.removed, *scope.context.words, *BUILT_IN, *DIRECTIONS, *functions.NAMES}
    for node in nodes:
        if isinstance(node, t.Name) and node.text not in known:
            with scope.context.recovering():
                raise unknown(evolve(scope, names=dict.fromkeys(local, BROKEN)), node)
