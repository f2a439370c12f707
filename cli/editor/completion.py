"""Lists the completions: the names and keywords that can be typed at the cursor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from attrs import frozen
from lsprotocol import types as lsp
from lsprotocol.types import CompletionItemKind as Kind

from gdl import builtins, keywords
from gdl.checker import functions, looks, names, pieces
from gdl.checker.attributes import known_attributes
from gdl.checker.context import Annotations, Context, Scope
from gdl.loading.files import FOR_ANY_GAME, PARTS, bundled
from gdl.model.topology import DIRECTIONS
from gdl.model.types import PLAYER
from gdl.references import Symbol, SymbolRole, resolve
from gdl.source import printable
from gdl.syntax import tree as t

from .hover import heading_of
from .probing import FILLER, PROBE, probe
from .workspace import Document

_KINDS: dict[type, Kind] = {
    t.Kind: Kind.Enum,
    t.Piece: Kind.Struct,
    t.Setting: Kind.Constant,
    t.Rule: Kind.Function,
    t.Step: Kind.Method,
    t.PieceEffect: Kind.Method,
    t.Action: Kind.Method,
    t.Phase: Kind.Method,
    t.Claim: Kind.Event,
}


@frozen
class _Choice:
    text: str
    kind: Kind
    detail: str = ""
    comment: str = ""


def completions(document: Document, offset: int) -> list[lsp.CompletionItem]:
    """Returns the completions in order: the game's own names, nearest first, and then keywords."""
    if not (found := probe(document.source, offset)):
        return []
    choices = list(_Names(document.with_text(found.text), found.word.start).at_probe()) if found.text else []
    choices += (_Choice(word, Kind.Keyword) for word in found.keywords)
    unique: dict[str, _Choice] = {}
    for choice in choices:
        if PROBE not in choice.text and FILLER not in choice.text:
            unique.setdefault(choice.text, choice)
    place = document.range(found.word)
    return [
        lsp.CompletionItem(
            label=choice.text,
            kind=choice.kind,
            detail=printable(choice.detail) or None,
            documentation=printable(choice.comment) or None,
            sort_text=f"{index:05}",
            text_edit=lsp.TextEdit(place, choice.text),
        )
        for index, choice in enumerate(unique.values())
    ]


class _Names:
    """The names that fit where the probe stands in a file."""

    def __init__(self, probed: Document, offset: int) -> None:
        self.document, self.rules = probed, probed.inspection.rules
        self.references = resolve(self.rules, Annotations())
        nodes = (node for item in probed.items_at(offset) for node in t.walk(item))
        self.parents = {child: node for node in nodes for child in t.children(node)}

    def at_probe(self) -> Iterable[_Choice]:
        name = next((node for node in self.parents if isinstance(node, t.Name) and PROBE in node.text), None)
        if not name:
            return ()
        parent = self.parents[name]
        if isinstance(parent, t.Call) and name is parent.name:  # as for the name alone
            return self.in_place(parent, name)
        return self.in_place(name, name)

    def in_place(self, node: t.Node, name: t.Name) -> Iterable[_Choice]:
        parent = self.parents[node]
        match parent:
            case t.Attribute() if node is parent.name:
                return self.attributes(parent.subject)
            case t.Title():
                return (_Choice(stem, Kind.File) for stem in bundled())
            case t.Use():
                return (_Choice(stem, Kind.File) for stem in bundled(PARTS) | bundled(FOR_ANY_GAME))
            case t.Do():
                return self.steps(has_base=isinstance(self.item_of(parent), t.Change))
            case t.Offer() if node is not parent.prompt:
                return self.declared(t.Action)
            case t.Choose() | t.Refuse():
                return [*self.declared(t.Action), _Choice("decline", Kind.Keyword)]
            case t.Call(name=t.Name(text="can")):
                return self.declared(t.Action)
            case t.End(cancels=True):
                return [*self.declared(t.Action), *self.declared(t.Step)]
            case t.End():
                return [*self.moments(), _Choice("game", Kind.Keyword), _Choice("repeat", Kind.Keyword)]
            case t.Claim() | t.Trigger() if node is parent.moment:
                return self.moments()
            case t.Value() | t.Token() | t.Heap() | t.Board() if node in parent.during:
                return self.moments()
            case t.Heap() | t.Board() if node is parent.piece:
                return self.declared(t.Piece)
            case t.Piece() if node is parent.family:
                return self.declared(t.Piece)
            case t.Piece() if node is parent.shape:
                return (_Choice(shape, Kind.Keyword) for shape in pieces.SHAPES)
            case t.Token() | t.Arrows() | t.Links() | t.Each() | t.Rims() if node is parent.board:
                return self.declared(t.Board)
            case t.Players() if node is parent.going:
                return _Choice("left", Kind.Keyword), _Choice("right", Kind.Keyword)
            case t.Binding() if node is parent.name:
                return self.declared(t.Setting, t.Players)
            case t.BadLine():
                return ()
        return self.by_item(node, name)

    def by_item(self, node: t.Node, name: t.Name) -> Iterable[_Choice]:
        item = self.item_of(node)
        if isinstance(item, t.Edit) and node is item.target:
            return self.targets(item)
        if isinstance(item, t.Look) and node is item.name:
            return self.declared(t.Piece, t.Players, t.Die, t.Value, t.Token, t.Heap, t.Board)
        if isinstance(item, t.Look) and item.formula and node in t.items_of(item.formula):
            return (_Choice(word, Kind.Keyword) for word in looks.ALL_WORDS)
        if isinstance(item, t.Heading) and self.parents[node] is item:
            return self.declared(object)
        if name.span in self.references.symbols or name.span not in self.references.locals:
            return ()  # a new name is being given
        return self.values(name, isinstance(item, t.Change))

    def item_of(self, node: t.Node) -> t.Node:
        while node in self.parents and not isinstance(node, t.Each):
            node = self.parents[node]
        return node

    def symbols(self, *sorts: type) -> list[Symbol]:
        """Returns the declarations of these classes, except any that a variant has removed."""
        declared = (each for each in self.references.declared.values() if each.role is SymbolRole.DECLARED)
        declared = (each for each in declared if each.key != keywords.BOT_SCORE)  # which no line can name
        return [
            each for each in declared if isinstance(self.current(each), sorts) and each.key not in self.rules.removed
        ]

    def current(self, symbol: Symbol) -> t.Decl:
        assert symbol.declaration
        return (
            self.rules.declaration(symbol.key) if symbol.role is SymbolRole.DECLARED else None
        ) or symbol.declaration

    def choice(self, symbol: Symbol, text: str = "") -> _Choice:
        declaration = self.current(symbol)
        kind = _KINDS.get(type(declaration), Kind.Variable)
        return _Choice(text or keywords.as_written(symbol.key), kind, heading_of(declaration), declaration.comment)

    def declared(self, *sorts: type) -> list[_Choice]:
        return [self.choice(each) for each in self.symbols(*sorts)]

    def steps(self, has_base: bool) -> Iterator[_Choice]:
        """Yields what can follow `do`. The effects of pieces are reached through `effect`, and not by their names."""
        effects = self.symbols(t.PieceEffect)
        yield from (self.choice(each) for each in self.symbols(t.Step) if each not in effects)
        if effects:
            yield _Choice(keywords.as_written(keywords.EFFECT), Kind.Method, "effect(card)")
        if has_base:
            yield _Choice("base", Kind.Keyword)

    def moments(self) -> list[_Choice]:
        phases = (_Choice(keywords.as_written(key), Kind.Method) for key in (keywords.SETUP, keywords.PLAY))
        return [*self.declared(t.Phase, t.Step, t.Action), *phases]

    def values(self, name: t.Name, has_base: bool) -> Iterator[_Choice]:
        yield from (_Choice(local, Kind.Variable) for local in reversed(list(self.references.locals[name.span])))
        sorts = t.Setting, t.Die, t.Value, t.Token, t.Heap, t.Board, t.Rule, t.Piece, t.Kind, t.Links, t.Claim
        for symbol in self.symbols(*sorts):
            declaration = self.current(symbol)
            if not declaration.each and not t.is_test(declaration):
                yield self.choice(symbol)
            elif declaration.each and not declaration.each.board:
                yield self.choice(symbol, f"my {symbol.key}")
        for word in (each for each in self.references.declared.values() if each.role is SymbolRole.WORD):
            yield _Choice(word.key, Kind.EnumMember, f"a word of {self.current(word).name.text}")
        yield from (
            _Choice(each, Kind.Constant) for each in (*names.BUILT_IN, *DIRECTIONS) if each != "base" or has_base
        )
        for function in functions.NAMES:
            params = builtins.FUNCTIONS[function].params if function in builtins.FUNCTIONS else ()
            yield _Choice(function, Kind.Function, f"{function}({', '.join(each.name for each in params) or '...'})")

    def attributes(self, subject: t.Expr) -> Iterator[_Choice]:
        """Yields the attributes of the subject's type.

        If the type is unknown, as in an unused rule, yields them all.
        """
        is_me = isinstance(subject, t.Name) and subject.text == "me"
        type = PLAYER if is_me else self.document.inspection.types.get(subject.span)
        own = {
            each.key.rpartition("'s ")[2]: each
            for each in self.references.declared.values()
            if each.role is SymbolRole.TRAIT or (each.role is SymbolRole.DECLARED and self.current(each).each)
        }
        if type and not self.rules.loading_errors:
            known = known_attributes(Scope(Context(self.rules, self.document.disk, None, {})), type)
        else:
            known = [*own, *builtins.ATTRIBUTES, "left", "right", "others"]
        for text in known:
            symbol = self.references.declared.get(text) if type is PLAYER else own.get(text)
            yield (
                self.choice(symbol, text)
                if symbol and symbol.role is SymbolRole.DECLARED
                else _Choice(text, Kind.Field)
            )
        if "others" in known:
            yield from self.declared(t.Score, t.Team)
            yield from (_Choice(each, Kind.Field) for each in ("seat", "partners"))

    def targets(self, edit: t.Edit) -> Iterator[_Choice]:
        """Yields the names that this sort of edit can apply to, starting with those of the base game."""
        if isinstance(edit, t.Before | t.After):
            yield from self.moments()
            return
        board = edit.target.text.partition("'s ")[0] if "'s " in edit.target.text else ""
        for symbol in self.symbols(object):
            if _can_edit(edit, self.current(symbol)) and symbol.key.startswith(f"{board}'s " if board else ""):
                is_bare = board or isinstance(edit, t.Replace)
                yield self.choice(symbol, symbol.key.rpartition("'s ")[2] if is_bare and "'s " in symbol.key else "")
        if isinstance(edit, t.Removal) and not board:
            yield from self.entries()
        elif isinstance(edit, t.Change) and not board:
            yield from self.moments()

    def entries(self) -> Iterator[_Choice]:
        """Yields what `remove ... from` can take: the words of kinds, and the needs of actions."""
        for word in (each for each in self.references.declared.values() if each.role is SymbolRole.WORD):
            yield _Choice(word.key, Kind.EnumMember, f"a word of {self.current(word).name.text}")
        for action in self.symbols(t.Action):
            for line in self.current(action).body:
                if isinstance(line, t.Needs) and line.reason:
                    yield _Choice(f"{line.reason.span.text} from {action.key}", Kind.Text, line.span.text)


def _can_edit(edit: t.Edit, declaration: t.Decl) -> bool:
    if isinstance(edit, t.Replace):
        return isinstance(declaration, type(edit.declaration))
    if isinstance(edit, t.EntryRemoval):
        return isinstance(declaration, t.Kind | t.Die | t.Arrows | t.Heap | t.Action)
    if isinstance(edit, t.Change | t.ChangeSource):
        has_file = isinstance(declaration, t.Arrows) or bool(getattr(declaration, "rows", None))
        is_changeable = declaration.formula or has_file or isinstance(declaration, t.Routine | t.Value)
        return bool(is_changeable) and not isinstance(declaration, t.FirstPlayer)
    return True
