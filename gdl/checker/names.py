"""Resolves a name to a local, a declaration, a word, or else something built in."""

from __future__ import annotations

from attrs import evolve

from .. import builtins
from .. import model as m
from ..constants import NotConstant, evaluate
from ..diagnostics import Note, RulesError, error, listed, suggest
from ..loading.ruleset import Entry, is_next_seat
from ..model.topology import DIRECTIONS
from ..model.types import NONE, NOTHING, PLAYER, TEXT, TRUTH, List, Piece, Type, Word
from ..source import Span
from ..syntax import tree as t
from . import attributes, board_files, boards, components, formulas, functions, groups, named_pieces, pieces, settings
from .context import BROKEN, Reported, Scope
from .conversions import convert, fixed, single

BUILT_IN = ("me", "players", "others", "none", "true", "false", "all", "base", "Direction", "partners", *builtins.NAMES)
_MEANT = dict.fromkeys(("player", "current_player", "you", "I", "self"), "me") | {"everyone": "players"}
_SAMPLE_DECLARATIONS = {"piece": "piece {}", "board": "board {} = grid 8 by 8", "setting": "setting {} in 1 to 9 = 1"}


def look_up(scope: Scope, name: t.Name) -> m.Expr:
    context, span = scope.context, name.span
    if var := scope.names.get(name.text):
        if var is BROKEN:
            raise Reported
        if var.span:
            context.annotations.definitions[span] = var.span
        return m.local(span, var)
    if name.text in context.vocabulary.codes and context.is_meant(name, context.vocabulary.declared[name.text]):
        context.annotations.definitions[span] = context.vocabulary.declared[name.text].span
        return _word(span, context.vocabulary.codes[name.text])
    if name.text != "players" and (entry := context.meant(name)):
        note_use(scope, name, entry)
        return _declared(scope, name, entry)
    return _built_in(scope, name)


def note_use(scope: Scope, name: t.Name, entry: Entry) -> None:
    scope.context.annotations.definitions[name.span] = entry.declaration.name.span


def _word(span: Span, code: int) -> m.Expr:
    return m.Const(span, Word(frozenset([code])), code)


def _words(span: Span, codes: tuple[int, ...]) -> m.Expr:
    return m.Const(span, List(Word(frozenset(codes))), codes)


def _me(scope: Scope, span: Span) -> m.Expr:
    if not scope.has_me:
        hint = "Put this under `as players:` to do it for everyone, or name the player, as in `active's hand`."
        raise error(f"nobody is acting here, so `{span.text}` has no meaning", span, hint)
    return m.local(span, m.ME)


def _declared(scope: Scope, name: t.Name, entry: Entry) -> m.Expr:
    context, span, declaration = scope.context, name.span, entry.declaration
    if isinstance(declaration, t.Component):
        if declaration.each:
            hint = f"Write `my {name.text}`, or `active's {name.text}`."
            raise error(f"every player has a `{name.text}`: say whose", span, hint)
        return groups.reference(span, components.component(context, entry, span))
    if isinstance(declaration, t.Links):
        return boards.paths(context, declaration, span)
    if isinstance(declaration, t.Setting):
        return evolve(settings.setting(context, entry, span), span=span)
    if isinstance(declaration, t.Piece):
        own, first = pieces.member(context, entry, span)
        if not own.traits:
            return first
        return m.Const(span, List(first.type), tuple(first.value + code for code in own.catalog.full_set))
    if isinstance(declaration, t.Kind):
        return _words(span, context.vocabulary.kinds[name.text])
    if isinstance(declaration, t.Rule) or is_outcome(declaration):
        return apply(scope, span, entry, ())
    hint = ""
    if isinstance(declaration, t.Step):
        hint = f"Write `do {name.text}`."
    elif isinstance(declaration, t.Action):
        hint = f"Offer it with `may {name.text}` or `must {name.text}`."
    raise error(f"`{name.text}` is declared with `{declaration.keyword}`, so it has no value", span, hint)


def is_outcome(declaration: t.Decl) -> bool:
    """Returns whether a declaration is a win or an ending, whose name can stand for its condition."""
    return isinstance(declaration, t.Claim) and not declaration.kind.is_property


def _built_in(scope: Scope, name: t.Name) -> m.Expr:
    span, count = name.span, scope.context.players
    match name.text:
        case "me":
            return _me(scope, span)
        case "others":
            return attributes.others(scope, span, _me(scope, span))
        case "partners":
            return attributes.partners(scope, span, _me(scope, span))
        case "players" if count:
            return m.Const(span, List(PLAYER), tuple(range(count)))
        case "none":
            return m.Const(span, NOTHING, NONE)
        case "true" | "false":
            return m.Const(span, TRUTH, int(name.text == "true"))
        case "Direction":
            return _words(span, tuple(range(len(DIRECTIONS))))
        case "all" if scope.everything:
            return evolve(scope.everything, span=span)
        case "base":
            return _base(scope, span, None)
    if name.text in builtins.NAMES:
        return m.call(span, builtins.NAMES[name.text])
    if name.text in DIRECTIONS:
        return _word(span, DIRECTIONS.index(name.text))
    raise unknown(scope, name)


def _base(scope: Scope, span: Span, args: tuple[m.Expr, ...] | None) -> m.Expr:
    if not scope.base_formula:
        raise error("`base` has no value here", span, "It stands for the old formula in `change NAME = ...`.")
    return scope.base_formula(span, args)


def check_known(scope: Scope, name: t.Name, fallback: str) -> None:
    """Raises an error if a name is unknown, with `fallback` in place of the usual hint."""
    known = (scope.names, scope.context.vocabulary.codes, scope.context.rules.entries, BUILT_IN, DIRECTIONS)
    if not any(name.text in each for each in known):
        raise unknown(scope, name, fallback=fallback)


def unknown(scope: Scope, name: t.Name, keywords: tuple[str, ...] = (), fallback: str = "") -> RulesError:
    """Returns the error for a name that means nothing here. `keywords` are the declarations that it could have been."""
    context = scope.context
    if name.text in context.doubtful:
        return Reported()
    if removal := context.rules.removed.get(name.text):
        hint = "Remove or change this too, or `replace` it instead of removing it."
        note = Note("it is removed here", removal.target.span)
        return error(f"`{name.text}` has been removed", name.span, hint, note)
    if context.rules.is_out_of_reach(name):
        hint = 'Name the game in its first line, like `variant "Ours" of switch_house`.'
        return error(f"this variant is for any game, so it cannot use this game's `{name.text}`", name.span, hint)
    return _unknown_declaration(scope, name, keywords) if keywords else _unknown_value(scope, name, fallback)


def _unknown_declaration(scope: Scope, name: t.Name, keywords: tuple[str, ...]) -> RulesError:
    sample = _SAMPLE_DECLARATIONS.get(keywords[0], keywords[0] + " {}:").format(name.text)
    known = [key for key, entry in scope.context.rules.entries.items() if entry.declaration.keyword in keywords]
    hint = suggest(name.text, known, f"Declare it, like `{sample}`.")
    if name.text in ("setup", "play", "turn") and keywords == ("step",):
        hint = f"`{name.text}` runs by itself. To run its lines from here too, give them a `step` of their own."
        hint += " For several games in a row, write `play game` under `series:`."
    return error(f"there is no {listed(keywords, 'or')} called `{name.text}`", name.span, hint)


def _unknown_value(scope: Scope, name: t.Name, fallback: str) -> RulesError:
    entries = scope.context.rules.entries
    declared = [key for key in entries if " " not in key]
    known = [*scope.names, *scope.context.vocabulary.codes, *declared, *BUILT_IN, *functions.NAMES]
    usual = f"Declare it, like `value {name.text} = 0`. A new word, such as a die's face, goes in a `kind` line."
    hint, notes = suggest(name.text, known, fallback or usual), list[Note]()
    if name.text == "text":
        hint = "A value cannot hold text. To let a player type, draw a card that has text, and `write on` it."
    if name.text in _MEANT:
        hint = f"Did you mean `{_MEANT[name.text]}`?"
    if any(key.endswith(f"'s {name.text}") for key in entries):
        hint = f"Each square has its own, so name the square: `square's {name.text}`."
    for key, entry in entries.items():
        if isinstance(entry.declaration, t.Piece) and (spelled := named_pieces.spelling_of(scope.context, entry, name)):
            hint = f'Did you mean `{key}["{spelled}"]`?'
        parts = [param.name.text for param in entry.declaration.params]
        for edit in entry.history:
            if name.text in parts and name in t.walk(edit):
                named = ", ".join(parts[: parts.index(name.text) + 1])
                hint = f"Name the parts that you use: `{edit.KEYWORD} {edit.target.span.text}({named})`."
        if isinstance(entry.declaration, t.Kind) and entry.history and name.text in t.names_in(entry.declaration):
            notes.append(Note("its kind is changed here", entry.history[-1].target.span))
            hint = "Change or remove what names it too; or keep the word, and remove only its faces or pieces."
    return error(f"nothing is called `{name.text}`", name.span, hint, *notes)


def is_test(scope: Scope, name: t.Name) -> bool:
    """Whether `x is NAME` asks a question about x, as in `is empty` or `is full`."""
    if name.text in scope.names or name.text in scope.context.vocabulary.codes:
        return False
    if declaration := scope.context.rules.declaration(name.text):
        return isinstance(declaration, t.Rule) and len(declaration.params) == 1
    return name.text == "empty"


def call(scope: Scope, span: Span, name: t.Name, args: tuple[m.Expr, ...]) -> m.Expr:
    entry = scope.context.meant(name)
    if entry and isinstance(entry.declaration, t.Piece):
        note_use(scope, name, entry)
        own, first = pieces.member(scope.context, entry, span)
        piece = make_piece(scope, span, own, args)
        piece = piece if piece.type == first.type else m.call(span, builtins.lists.IN_FAMILY, piece, first)
        code = fixed(piece)
        return piece if code is None else m.Const(span, piece.type, code)
    if entry and isinstance(entry.declaration, t.Rule):
        note_use(scope, name, entry)
        return apply(scope, span, entry, args)
    if name.text == "base":
        return _base(scope, span, args)
    if name.text in functions.NAMES:
        return functions.call(scope, span, name.text, args)
    look_up(scope, name)
    raise error(f"`{name.text}` is not a rule, so it takes nothing in brackets", name.span)


def make_piece(scope: Scope, span: Span, sort: m.Sort, args: tuple[m.Expr, ...]) -> m.Expr:
    if sort.has_text_or_tags:
        hint = f"Pick one out: `{sort.name}[1]`, or `the x in {sort.name} where ...`."
        what = "text" if any(trait.type is TEXT for trait in sort.traits) else "tags"
        raise error(f"a {sort.name} has {what} on it, so it cannot be named by its parts", span, hint)
    check_count(span, sort.name, [trait.name for trait in sort.traits], len(args))
    traits = tuple(convert(scope, arg, trait.type) for arg, trait in zip(args, sort.traits, strict=True))
    return m.MakePiece(span, Piece(sort), traits)


def check_count(span: Span, name: str, params: list[str], given: int) -> None:
    if given != len(params):
        hint = f"Write `{name}({', '.join(params)})`." if params else f"Write just `{name}`."
        raise error(f"`{name}` takes {len(params)} in brackets, not {given}", span, hint)


def apply(scope: Scope, span: Span, entry: Entry, args: tuple[m.Expr, ...]) -> m.Apply:
    """Types a use of a rule. The rule's types are inferred anew for each set of argument types."""
    declaration = entry.declaration
    check_count(span, declaration.name.text, [param.name.text for param in _params_of(declaration)], len(args))
    types = tuple(arg.type for arg in args)
    blank = Scope(scope.context, has_me=scope.has_me, has_earlier=scope.has_earlier)
    variety = (types, scope.has_me, scope.has_earlier) if types or not scope.has_me else ()
    rule = scope.context.once(
        declaration.key, variety, span, lambda: evolve(layered(blank, entry, types), name=declaration.key)
    )
    return m.Apply(span, rule.body.type, rule, args)


def _params_of(layer: t.Decl | t.Edit) -> tuple[t.Param, ...]:
    """Returns a layer's parameters. Under `each square in board`, the square is the first."""
    square = layer.each.square if isinstance(layer, t.Decl) and layer.each else None
    return (t.Param(square.span, square, None), *layer.params) if square else layer.params


def parameters(scope: Scope, layer: t.Decl | t.Edit, types: tuple[Type, ...]) -> tuple[Scope, tuple[m.Var, ...]]:
    """Names a layer's parameters. A variant's layer may name only the first few, or none."""
    params = _params_of(layer)
    if len(params) > len(types):
        raise error(f"this names {len(params)} parts, but there are only {len(types)}", params[len(types)].span)
    variables = []
    for param, type in zip(params, types, strict=False):
        scope, var = scope.define(param.name, type)
        variables.append(var)
    return scope, (*variables, *(m.Var("", type) for type in types[len(params) :]))


def base_arguments(span: Span, params: tuple[m.Var, ...], written: tuple[m.Expr, ...] | None) -> tuple[m.Expr, ...]:
    """Returns the arguments of a use of `base`. A bare `base` passes on the layer's own parameters."""
    args = tuple(m.local(span, var) for var in params) if written is None else written
    check_count(span, "base", [var.name or "..." for var in params], len(args))
    return args


def layered(scope: Scope, entry: Entry, types: tuple[Type, ...] = (), depth: int | None = None) -> m.Rule:
    """Types an entry's formula, with the variants' changes around it."""
    level = len(entry.layers) - 1 if depth is None else depth
    layer = entry.layers[level]
    inner, params = parameters(scope, layer, types)

    def base(span: Span, written: tuple[m.Expr, ...] | None) -> m.Expr:
        args = base_arguments(span, params, written)
        rule = layered(scope, entry, tuple(arg.type for arg in args), level - 1)
        return m.Apply(span, rule.body.type, rule, args)

    if isinstance(layer, t.Value) and layer.file:
        return m.Rule(params, board_files.square_values(scope, layer, params[0]))
    if is_next_seat(layer):
        me, side = (t.Name(layer.span, word) for word in ("me", scope.context.going))
        return m.Rule(params, formulas.check(inner, t.Attribute(layer.span, me, side)))
    assert layer.formula
    if isinstance(layer, t.EntryRemoval):
        return m.Rule(params, _without(scope, base(layer.target.span, None), layer.formula))
    typed = next((param for param in layer.params if param.domain), None)
    if typed and isinstance(layer, t.Decl) and not isinstance(layer, t.Figure):
        raise error("a rule's parts take whatever it is given", typed.span, f"Write only `{typed.name.text}`.")
    inner = evolve(inner, params=frozenset(params), base_formula=base if level else None)
    return m.Rule(params, formulas.check(inner, layer.formula))


def _without(scope: Scope, source: m.Expr, entry: t.Expr) -> m.Expr:
    """Applies `remove X from NAME`, returning the list with no X left in it."""
    unwanted = single(scope, formulas.check(scope, entry))
    absent = error(f"`{source.span.text}` has no `{entry.span.text}` to remove", entry.span)
    if not isinstance(source.type, List):
        raise absent
    try:
        entries, value = evaluate(source), evaluate(convert(scope, unwanted, source.type.item))
    except NotConstant:
        raise absent from None
    if value not in entries:
        raise absent
    return m.Const(source.span, source.type, tuple(each for each in entries if each != value))
