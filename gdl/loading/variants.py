"""Applies variants to their base, giving the rules in force."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import Factory, define, evolve

from .. import limits
from ..diagnostics import Diagnostic, Note, RulesError, error, suggest
from ..source import Source, Span
from ..syntax import tree as t
from ..syntax.parser import parse
from .files import Shelf

_FLOW = {"phase", "step", "action"}
TESTS = ("always", "sometimes", "example")
_LISTED = {"kind", "die", "arrows", "pile", "stack", "deck", "action"}


@define(eq=False)
class Entry:
    """A declaration, and all that variants have done to it."""

    declaration: t.Decl
    replacement: t.Edit | None = None  # a `change` that does not use `base`
    wrappers: list[t.Edit] = Factory(list)  # each `change` that does, and each `remove ... from`
    additions: list[t.Edit] = Factory(list)
    history: list[t.Edit] = Factory(list)

    @property
    def layers(self) -> list[t.Decl | t.Edit]:
        """Innermost first: in each, `base` stands for the one before."""
        return [self.replacement or self.declaration, *self.wrappers]


@define
class Rulebook:
    title: str = ""
    span: Span | None = None
    variants: list[t.Heading] = Factory(list)
    about: list[t.Heading] = Factory(list)
    entries: dict[str, Entry] = Factory(dict)
    removed: dict[str, t.Edit] = Factory(dict)
    former: dict[str, t.Decl] = Factory(dict)  # what each removed name was
    ancestors: dict[Source, set[Source]] = Factory(dict)  # for each file, those that it builds on
    parts: set[Source] = Factory(set)
    problems: list[Diagnostic] = Factory(list)
    warnings: list[Diagnostic] = Factory(list)

    def key_of(self, name: str, flow: bool = False) -> str:
        """The entry that a designer means: `turn` is the turn unless the game has its own `turn`."""
        own = self.entries.get(name)
        if (own and not (flow and own.declaration.keyword not in _FLOW)) or name in self.removed:
            return name
        if name in ("setup", "play", "turn", "score", "limit"):
            return f"the {name}"
        if own and flow:
            return name
        squares = [key for key in self.entries if key.endswith(f"'s {name}")]
        return squares[0] if len(squares) == 1 else name

    def is_inherited(self, entry: Entry) -> bool:
        """Whether a variant is in force that the entry's last author knew nothing of."""
        source = (entry.history[-1] if entry.history else entry.declaration).span.source
        known = {source, *self.ancestors[source]}
        return any(variant.span.source not in known for variant in self.variants)

    def is_variant(self, source: Source) -> bool:
        return source not in self.parts and any(base not in self.parts for base in self.ancestors.get(source, ()))


def assemble(sources: Sequence[Source], shelf: Shelf) -> Rulebook:
    """The first source is the game or a variant of it; the others are further variants."""
    assembler = _Assembler(shelf)
    for index, source in enumerate(sources):
        assembler.include(source, None, must_vary=index > 0)
    return assembler.book


class _Assembler:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.book = Rulebook()
        self.chain: list[tuple[Source, t.Name | None]] = []
        self.files = 0

    def include(self, source: Source, via: t.Name | None, must_vary: bool = False, part: bool = False) -> None:
        if any(source is earlier for earlier, _ in self.chain):
            circle = " -> ".join(file.name for file, _ in [*self.chain, (source, via)])
            notes = [Note("it goes through here", link.span) for _, link in self.chain if link]
            raise error(f"these files build on each other in a circle: {circle}", via.span if via else None, "", *notes)
        if source in self.book.ancestors:
            return
        self.files += 1
        if self.files > limits.FILES:
            raise error(f"this game is made of more than the limit of {limits.FILES} files", via.span if via else None)
        file = parse(source)
        self.chain.append((source, via))
        headings = [item for item in file.items if isinstance(item, t.Heading)]
        self.title(source, [item for item in headings if item.keyword in ("game", "variant")], must_vary, part)
        ancestors: set[Source] = set()
        for heading in headings:
            if heading.reference:
                other = self.shelf.follow(heading.reference, "part" if heading.keyword == "use" else "base")
                self.include(other, heading.reference, part=heading.keyword == "use")
                ancestors |= {other, *self.book.ancestors[other]}
        self.chain.pop()
        self.book.ancestors[source] = ancestors
        self.book.variants += [item for item in headings if item.keyword == "variant"]
        self.book.about += [item for item in headings if item.keyword == "about"]
        for item in file.items:
            try:
                if isinstance(item, t.Decl):
                    self.declare(item)
                elif isinstance(item, t.Edit):
                    self.edit(item)
            except RulesError as failure:
                self.book.problems += failure.diagnostics
                if len(self.book.problems) >= limits.ERRORS:
                    raise RulesError(*self.book.problems) from None

    def title(self, source: Source, titles: list[t.Heading], must_vary: bool, part: bool) -> None:
        if part:
            self.book.parts.add(source)
            if titles:
                raise error(
                    "`use` brings in a part, not a game", titles[0].span, "To build on a game, write a variant."
                )
        elif not titles:
            hint = 'Start it with `game "Its name"`, or `variant "Its name" of switch_house`.'
            raise error("this file does not say which game it is", Span(source, 0, 0), hint)
        elif len(titles) > 1:
            raise error("a file has one title", titles[1].span, "", Note("the first is here", titles[0].span))
        elif titles[0].keyword == "game" and self.book.span:
            message = "this is a game, not a variant" if must_vary else "these files are not variants of one game"
            where = next((link.span for _, link in reversed(self.chain) if link), titles[0].span)
            raise error(message, where, "", Note(f"the game being played is {self.book.title}", self.book.span))
        elif titles[0].keyword == "game":
            self.book.title, self.book.span = titles[0].text, titles[0].span

    def declare(self, declaration: t.Decl) -> None:
        if earlier := self.book.entries.get(declaration.key):
            name, first = declaration.name.span.text, earlier.declaration.name.span
            inherited = first.source is not declaration.span.source
            hint = "To put this in its place, start the line with `replace`." if inherited else "Rename or drop one."
            raise error(f"`{name}` is declared twice", declaration.name.span, hint, Note("first here", first))
        self.book.removed.pop(declaration.key, None)
        self.book.entries[declaration.key] = Entry(declaration)

    def edit(self, edit: t.Edit) -> None:
        key = self.book.key_of(edit.declaration.key if edit.declaration else edit.target.text, bool(edit.body))
        if key in ("the setup", "the play") and key not in self.book.entries and edit.body:
            turns = (t.Command(edit.span, "take turns", (None, None)),) * (key == "the play")
            self.declare(t.Decl(edit.span, "phase", t.Name(edit.target.span, key), body=turns))
        entry = self.book.entries.get(key)
        if entry is None and key in self.book.removed and edit.verb == "remove":
            return
        if entry is None and edit.declaration and key not in self.book.removed and " " in key.replace("'s ", ""):
            return self.declare(edit.declaration)  # such as `first player`, which the base left to its default
        if entry is None:
            raise self.missing(edit, key)
        self.check_form(edit, entry.declaration)
        self.check_order(edit, entry.declaration)
        self.check_rivals(edit, entry)
        entry.history.append(edit)
        if edit.declaration:
            old = entry.declaration
            each, heading = edit.declaration.each or old.each, old.heading
            entry.declaration, entry.replacement = evolve(edit.declaration, each=each, heading=heading), None
        elif edit.verb == "change from" and isinstance(entry.declaration, t.Piece):
            entry.declaration = evolve(entry.declaration, rows=edit.formula)
        elif edit.verb == "remove":
            del self.book.entries[key]
            self.book.removed[key], self.book.former[key] = edit, entry.declaration
        elif edit.verb in ("before", "after"):
            entry.additions.append(edit)
        elif _replaces(edit):
            entry.replacement = edit
        else:
            entry.wrappers.append(edit)

    def missing(self, edit: t.Edit, key: str) -> RulesError:
        name = edit.target.span.text
        if removal := self.book.removed.get(key):
            return error(f"`{name}` has been removed", edit.target.span, "", Note("here", removal.target.span))
        names = [key.removeprefix("the ") for key in self.book.entries]
        fallback = "To add it, leave out `replace`." if edit.declaration else "`gdl explain` shows what has a name."
        hint = suggest(name, names, fallback)
        return error(f"{self.book.title} has nothing called `{name}`", edit.target.span, hint)

    def check_form(self, edit: t.Edit, declaration: t.Decl) -> None:
        name, keyword = edit.target.span.text, declaration.keyword
        declared = Note("it is declared here", declaration.name.span)
        if edit.body and keyword not in _FLOW:
            hint = f"Write `change {name} = ...`, or `replace` and the whole declaration."
            raise error(f"`{name}` has no steps: it is not a step or an action", edit.target.span, hint, declared)
        if edit.verb == "change" and edit.formula and (not declaration.formula or keyword == "first player"):
            hint = f"Write `change {name}:` and its steps." if keyword in _FLOW else f"Write `replace {keyword} ...`."
            raise error(f"`{name}` is not given by a formula", edit.target.span, hint, declared)
        if edit.verb == "change from" and keyword != "piece":
            raise error(f"`{name}` is not a piece, so it comes from no file", edit.target.span, "", declared)
        if edit.verb == "remove from" and keyword not in _LISTED:
            hint = "Entries can be removed from a kind, a die, arrows, a pile, or an action's needs."
            raise error(f"`{name}` has no entries to remove", edit.target.span, hint, declared)
        for param in edit.params:
            if param.domain:
                hint = f"Write only `{param.name.text}`. To change what is chosen from, use `replace`."
                raise error(f"`{edit.verb}` only names the parts of `{name}`", param.domain.span, hint)

    def check_order(self, edit: t.Edit, declaration: t.Decl) -> None:
        """Parts are named by position, so one that borrows another's name is most likely meant to be that other."""
        parts = [param.name.text for param in declaration.params]
        for part, param in zip(parts, edit.params, strict=False):
            if param.name.text != part and param.name.text in parts:
                message = f"parts are named in order, so this `{param.name.text}` stands for `{part}`"
                hint = f"Write `{edit.target.span.text}({', '.join(parts)})`."
                self.book.warnings.append(Diagnostic(message, param.span, hint, severity="warning"))
                return

    def check_rivals(self, edit: t.Edit, entry: Entry) -> None:
        """A variant may overrule its bases, but not itself or a variant that it knows nothing of."""
        known, replaces = self.book.ancestors[edit.span.source], _replaces(edit)
        if len(entry.history) >= limits.EDITS:
            message = f"`{edit.target.span.text}` is edited more than the limit of {limits.EDITS} times"
            raise error(message, edit.target.span, "Join some of the edits into one.")
        for rival in entry.history:
            apart = rival.span.source is not edit.span.source
            if rival.span.source in known:
                continue
            if replaces and _replaces(rival) or apart and edit.verb == "remove":
                message = f"two changes compete for `{edit.target.span.text}`"
                hint = "Keep one, or write a variant that says what the two do together."
                raise error(message, edit.target.span, hint, Note("this is the other", rival.target.span))


def _replaces(edit: t.Edit) -> bool:
    if edit.verb != "change":
        return edit.verb in ("replace", "change from")
    only_terms = all(isinstance(line, t.Command) and line.verb in ("needs", "label") for line in edit.body)
    return not t.mentions(edit, "base") and not (edit.body and only_terms)
