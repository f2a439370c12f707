"""Applies variants to their base, giving the rules in force."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import assert_never

from attrs import evolve

from .. import keywords, limits
from ..diagnostics import Note, RulesError, error, suggest, warning
from ..source import Source, Span
from ..syntax import tree as t
from ..syntax.layout import LineCache
from ..syntax.parser import parse
from . import shared_names
from .decoding import encoding_warnings
from .files import Disk, Loader, Purpose, bundled
from .ruleset import Entry, RuleSet, default_phase, file_of, is_next_seat
from .shared_names import Renamings

# What a game can leave out, each with a line that declares it.
_OPTIONAL = {
    "first player": "first player at random",
    "score": "score = my gold",
    "bot score": "bot score = my gold",
}

_parsed = functools.lru_cache(16)(parse)  # one run can load a game for many player counts and settings


def assemble(sources: Sequence[Source], loader: Loader, cache: LineCache | None = None) -> RuleSet:
    """Gathers the rules in force, and never raises.

    The first source is the game or a variant; the rest are variants.
    """
    rules = _assemble(sources, loader, {}, cache)
    separation = shared_names.separate(rules)
    if separation.renamings:
        rules = _assemble(sources, loader, separation.renamings, cache)
    rules.warnings += separation.warnings
    return rules


def _assemble(sources: Sequence[Source], loader: Loader, renamings: Renamings, cache: LineCache | None) -> RuleSet:
    assembler = _Assembler(loader, renamings, cache)
    try:
        for index, source in enumerate(sources):
            assembler.include(source, None, must_vary=index > 0)
    except RulesError as failure:
        assembler.rules.loading_errors += failure.diagnostics
    return assembler.rules


class _Assembler:
    def __init__(self, loader: Loader, renamings: Renamings, cache: LineCache | None) -> None:
        self.loader, self.renamings, self.cache = loader, renamings, cache
        self.rules = RuleSet()
        self.chain: list[tuple[Source, t.Name | None]] = []  # the files being read, and the line that named each

    def include(self, source: Source, via: t.Name | None, must_vary: bool = False, part: bool = False) -> None:
        rules, where = self.rules, via.span if via else None
        if any(source is earlier for earlier, _ in self.chain):
            circle = " -> ".join(file.name for file, _ in [*self.chain, (source, via)])
            notes = [Note("it goes through here", link.span) for _, link in self.chain if link]
            raise error(f"these files build on each other in a circle: {circle}", where, "", *notes)
        if source in rules.ancestors:
            return
        if len(rules.files) >= limits.FILES:
            raise error(f"this game is made of more than the limit of {limits.FILES} files", where)
        file = _parsed(source) if self.cache is None else parse(source, self.cache)
        if source in self.renamings:
            file = shared_names.renamed(file, self.renamings[source])
        rules.files[source] = file
        rules.warnings += encoding_warnings(source)
        self.chain.append((source, via))
        titles = [item for item in file.items if isinstance(item, t.Title)]
        self.check_titles(source, titles, must_vary, part)
        ancestors = self.include_ancestors(file)
        self.chain.pop()
        rules.ancestors[source] = ancestors
        rules.variants += [title for title in titles if title.is_variant]
        rules.about += [item for item in file.items if isinstance(item, t.About)]
        for item in file.items:
            try:
                if isinstance(item, t.Decl):
                    self.declare(item)
                elif isinstance(item, t.Edit):
                    self.edit(item)
            except RulesError as failure:
                rules.errors += failure.diagnostics
                if len(rules.errors) >= limits.ERRORS:
                    raise RulesError(*rules.errors) from None

    def include_ancestors(self, file: t.File) -> set[Source]:
        """Reads a file's base and its parts, and returns every file that it builds on."""
        ancestors: set[Source] = set()
        for item in file.items:
            if isinstance(item, t.Use):
                reference, purpose = item.part, Purpose.PART
            elif isinstance(item, t.Title) and item.base:
                reference, purpose = item.base, Purpose.BASE
            else:
                continue
            other = self.rules.links[reference.span] = self.loader.follow(reference, purpose)
            self.include(other, reference, part=purpose is Purpose.PART)
            ancestors |= {other, *self.rules.ancestors[other]}
        return ancestors

    def check_titles(self, source: Source, titles: list[t.Title], must_vary: bool, part: bool) -> None:
        rules = self.rules
        where = next((link.span for _, link in reversed(self.chain) if link), None)  # the line that led here
        if len(titles) == 1 and titles[0].is_variant and not titles[0].base:
            if not rules.span:
                hint = 'Add it to a game with `--with`, or name its base: `variant "Its name" of switch_house`.'
                raise error("this variant does not say which game it is of", titles[0].span, hint)
            rules.for_any_game.add(source)
        elif part:
            rules.parts.add(source)
            if titles:
                what = "variant of a game" if titles[0].is_variant else "game"
                hint = 'To build on it, start with `variant "Its name" of ...`, or add it with `--with`.'
                raise error(f"`use` brings in a part, not a {what}", where or titles[0].span, hint)
        elif not titles:
            hint = 'Start it with `game "Its name"`, or `variant "Its name" of switch_house`.'
            raise error("this file does not say which game it is", Span(source, 0, 0), hint)
        elif len(titles) > 1:
            raise error("a file has one title", titles[1].span, "", Note("the first is here", titles[0].span))
        elif not titles[0].base and rules.span:
            message = "this is a game, not a variant" if must_vary else "these files are not variants of one game"
            played = Note(f"the game being played is {rules.title}", rules.span)
            raise error(message, where or titles[0].span, "", played)
        elif not titles[0].base:
            rules.title, rules.span = titles[0].text, titles[0].span

    def declare(self, declaration: t.Decl) -> None:
        """Adds a declaration, and refuses a name that is taken.

        A variant's look replaces its base's, with no `replace`.
        """
        entry = self.rules.entries.get(declaration.key)
        if entry and is_next_seat(entry.layers[0]):  # the changes that were made to the default now build on this
            entry.declaration = declaration
            return
        if earlier := self.rules.declaration(declaration.key):
            name, first = declaration.name.span, earlier.name.span
            inherited = first.source is not name.source
            hint = "To put this in its place, start the line with `replace`." if inherited else "Rename or drop one."
            if inherited and first.source not in self.rules.ancestors[name.source]:
                hint = "To let one of these files win, start its line with `replace`, and name it last."
            if inherited and isinstance(declaration, t.NextPlayer):
                hint = "To combine them, let one build on the other: `change next player = if ... then me else base`."
            if not (inherited and isinstance(declaration, t.Look)):
                raise error(f"`{name.text}` is declared twice", name, hint, Note("first here", first))
        self.rules.removed.pop(declaration.key, None)
        self.rules.entries[declaration.key] = Entry(declaration)

    def edit(self, edit: t.Edit) -> None:
        rules = self.rules
        key = rules.key_of(edit.declaration.key if isinstance(edit, t.Replace) else edit.target.text, bool(edit.body))
        if key in (keywords.SETUP, keywords.PLAY) and key not in rules.entries and edit.body:
            self.declare(default_phase(key, edit.span, edit.target.span))
        if key == keywords.NEXT_PLAYER and key not in rules.entries and isinstance(edit, t.Change):
            self.declare(t.NextPlayer(edit.span, t.Name(edit.target.span, key)))
        if entry := rules.entries.get(key):
            self.check_form(edit, entry.declaration)
            self.check_order(edit, entry.declaration)
            self.check_rivals(edit, entry)
            self.apply(edit, key, entry)
        elif isinstance(edit, t.Replace) and key not in rules.removed and _has_default(edit.declaration):
            self.declare(edit.declaration)
        elif not (isinstance(edit, t.Removal) and (key in rules.removed or self.is_bundled_test(edit))):
            raise self.missing(edit, key)

    def is_bundled_test(self, removal: t.Removal) -> bool:
        """Returns whether a removal names a test of the bundled base.

        A user's own copy of that game may lack the test.
        """
        titles = (item for item in self.rules.files[removal.span.source].items if isinstance(item, t.Title))
        paths = (bundled().get(title.base.text) for title in titles if title.base)
        items = (item for path in paths if path for item in parse(Disk().open(path), self.cache).items)
        return any(isinstance(item, t.Decl) and t.is_test(item) and item.key == removal.target.text for item in items)

    def apply(self, edit: t.Edit, key: str, entry: Entry) -> None:
        entry.history.append(edit)
        old = entry.declaration
        match edit:
            case t.Replace():
                entry.declaration = evolve(
                    edit.declaration, each=edit.declaration.each or old.each, section=old.section
                )
                entry.replacement = None
            case t.ChangeSource():
                entry.declaration, entry.replacement = _with_source(entry, edit), None
            case t.Removal():
                del self.rules.entries[key]
                self.rules.removed[key], self.rules.former[key] = edit, old
            case t.Before() | t.After():
                entry.additions.append(edit)
            case t.Change() if _replaces(edit):
                entry.replacement = edit
            case t.Change() | t.EntryRemoval():
                entry.wrappers.append(edit)
            case _:
                assert_never(edit)

    def missing(self, edit: t.Edit, key: str) -> RulesError:
        name = edit.target.span.text
        if removal := self.rules.removed.get(key):
            return error(f"`{name}` has been removed", edit.target.span, "", Note("here", removal.target.span))
        if isinstance(edit, t.Change) and name in _OPTIONAL:
            hint = f"Declare it, with no `change` and no `base`, like `{_OPTIONAL[name]}`."
            return error(f"{self.rules.title} has no `{name}` line to change", edit.target.span, hint)
        names = [keywords.as_written(key) for key in self.rules.entries]
        is_whole = isinstance(edit, t.Replace)
        fallback = "To add it, leave out `replace`." if is_whole else "`gdl new --from GAME` lists what has a name."
        hint = suggest(name, names, fallback)
        return error(f"{self.rules.title} has nothing called `{name}`", edit.target.span, hint)

    def check_form(self, edit: t.Edit, declaration: t.Decl) -> None:
        name, has_steps = edit.target.span.text, isinstance(declaration, t.Routine)
        declared = Note("it is declared here", declaration.name.span)
        if edit.body and not has_steps:
            hint = f"Write `change {name} = ...`, or `replace` and the whole declaration."
            raise error(f"`{name}` has no steps: it is not a step or an action", edit.target.span, hint, declared)
        has_formula = (declaration.formula or file_of(declaration)) and not isinstance(declaration, t.FirstPlayer)
        if isinstance(edit, t.Change) and edit.formula and not (has_formula or is_next_seat(declaration)):
            whole = f"Write `replace {declaration.keyword} ...`."
            hint = f"Write `change {name}:` and its steps." if has_steps else whole
            raise error(f"`{name}` is not given by a formula", edit.target.span, hint, declared)
        if isinstance(edit, t.ChangeSource) and not isinstance(declaration, t.Piece):
            is_on_squares = isinstance(declaration, t.Value) and declaration.each and declaration.each.board
            if not is_on_squares and not isinstance(declaration, t.Arrows):
                hint = "Only pieces, arrows and the values of squares do."
                raise error(f"`{name}` is not a piece, so it comes from no file", edit.target.span, hint, declared)
            if edit.formula and not isinstance(edit.formula, t.Text):
                hint = f'Write `change {name} from "ours.csv"`, or `change {name} = ...`.'
                raise error("this is not the name of a file", edit.formula.span, hint)
        has_entries = isinstance(declaration, t.Kind | t.Die | t.Arrows | t.Heap | t.Action)
        if isinstance(edit, t.EntryRemoval) and not has_entries:
            hint = "Entries can be removed from a kind, a die, arrows, a pile, or an action's needs."
            raise error(f"`{name}` has no entries to remove", edit.target.span, hint, declared)
        for param in edit.params:
            if param.domain:
                hint = f"Write only `{param.name.text}`. To change what is chosen from, use `replace`."
                raise error(f"`{edit.KEYWORD}` only names the parts of `{name}`", param.domain.span, hint)

    def check_order(self, edit: t.Edit, declaration: t.Decl) -> None:
        """Warns if an edit gives one part the name of another.

        Parts are matched by position, so that is likely a mistake.
        """
        parts = [param.name.text for param in declaration.params]
        for part, param in zip(parts, edit.params, strict=False):
            if param.name.text != part and param.name.text in parts:
                message = f"parts are named in order, so this `{param.name.text}` stands for `{part}`"
                hint = f"Write `{edit.target.span.text}({', '.join(parts)})`."
                self.rules.warnings.append(warning(message, param.span, hint))
                return

    def check_rivals(self, edit: t.Edit, entry: Entry) -> None:
        """Refuses an edit that overrules its own file, or a variant that it knows nothing of.

        It may overrule its bases.
        """
        known, replaces = self.rules.ancestors[edit.span.source], _replaces(edit)
        if len(entry.history) >= limits.EDITS:
            message = f"`{edit.target.span.text}` is edited more than the limit of {limits.EDITS} times"
            raise error(message, edit.target.span, "Join some of the edits into one.")
        for rival in entry.history:
            apart = rival.span.source is not edit.span.source
            if rival.span.source in known:
                continue
            if (replaces and _replaces(rival)) or (apart and isinstance(edit, t.Removal)):
                message = f"two changes compete for `{edit.target.span.text}`"
                hint = "Keep one, or write a variant that says what the two do together."
                raise error(message, edit.target.span, hint, Note("this is the other", rival.target.span))


def _with_source(entry: Entry, edit: t.ChangeSource) -> t.Decl:
    """Returns the declaration with the edit's file.

    A value keeps its formula, for the squares that the file leaves blank.
    """
    old = entry.declaration
    if isinstance(old, t.Piece):
        return evolve(old, rows=edit.formula)
    assert isinstance(edit.formula, t.Text)
    if isinstance(old, t.Arrows):
        return evolve(old, file=edit.formula, formula=None)
    assert isinstance(old, t.Value)
    return evolve(old, file=edit.formula, formula=entry.layers[0].formula)


def _has_default(declaration: t.Decl) -> bool:
    """Returns whether a game can leave a declaration out, so that a variant may `replace` it although the base has
    none.
    """
    return isinstance(
        declaration, t.Phase | t.Look | t.Team | t.Score | t.BotScore | t.Limit | t.FirstPlayer | t.NextPlayer
    )


def _replaces(edit: t.Edit) -> bool:
    """Whether the edit throws away what was there, and does not build on it."""
    if not isinstance(edit, t.Change):
        return isinstance(edit, t.Replace | t.ChangeSource)
    only_adds_terms = bool(edit.body) and all(isinstance(line, t.ActionTerm) for line in edit.body)
    return "base" not in t.names_in(edit) and not only_adds_terms
