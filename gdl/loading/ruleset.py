"""The rules in force: every declaration of a game, with what its variants have done to it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from attrs import Factory, define

from .. import keywords
from ..diagnostics import Diagnostic
from ..source import Source, Span
from ..syntax import tree as t

Item = TypeVar("Item", bound=t.Item)

_BUILT_IN_SINCE_FORMAT_3 = ("distance", "distinct", "longest_path", "opposite", "side", "turned")


@define(eq=False)
class Entry:
    """A declaration, and all that variants have done to it."""

    declaration: t.Decl
    replacement: t.Change | None = None  # a `change` that does not use `base`
    wrappers: list[t.Change | t.EntryRemoval] = Factory(list)  # each `change` that does, and each `remove ... from`
    additions: list[t.Before | t.After] = Factory(list)
    history: list[t.Edit] = Factory(list)  # every edit, in order

    @property
    def layers(self) -> list[t.Decl | t.Edit]:
        """The declaration and its changes, innermost first. In each layer, `base` stands for the layer before."""
        return [self.replacement or self.declaration, *self.wrappers]


@define
class RuleSet:
    title: str = ""
    span: Span | None = None  # of the `game` line
    files: dict[Source, t.File] = Factory(dict)
    links: dict[Span, Source] = Factory(dict)  # the file that each `use` or `variant` line names
    ancestors: dict[Source, set[Source]] = Factory(dict)  # for each file, those that it builds on
    parts: set[Source] = Factory(set)  # the files that `use` brought in
    for_any_game: set[Source] = Factory(set)  # the variants that name no base
    variants: list[t.Title] = Factory(list)
    about: list[t.About] = Factory(list)
    entries: dict[str, Entry] = Factory(dict)
    removed: dict[str, t.Removal] = Factory(dict)
    former: dict[str, t.Decl] = Factory(dict)  # what each removed name was
    loading_errors: list[Diagnostic] = Factory(list)  # why the files could not all be put together
    errors: list[Diagnostic] = Factory(list)  # in single declarations and edits, which were left out
    warnings: list[Diagnostic] = Factory(list)

    @property
    def full_title(self) -> str:
        return " + ".join([self.title, *(variant.text for variant in self.variants)])

    @property
    def syntax_errors(self) -> list[Diagnostic]:
        return [problem for file in self.files.values() for problem in file.errors]

    def items(self, kind: type[Item]) -> list[Item]:
        """Returns the lines of one kind in all the files, whether or not they are still in force."""
        return [item for file in self.files.values() for item in file.items if isinstance(item, kind)]

    def in_use(self, is_root: Callable[[t.Decl], bool]) -> set[str]:
        """Returns the keys of the roots, and of every `rule` that they name, themselves or through other rules."""
        formulas = [entry for entry in self.entries.values() if isinstance(entry.declaration, t.Rule)]
        found = {entry for entry in self.entries.values() if is_root(entry.declaration)}
        pending = list(found)
        while pending:
            entry = pending.pop()
            named = t.names_in(entry.declaration, *entry.layers, *entry.additions)
            reached = [each for each in formulas if each.declaration.name.text in named and each not in found]
            found.update(reached)
            pending += reached
        return {key for key, entry in self.entries.items() if entry in found}

    def in_play(self) -> set[str]:
        """The keys of the game's own rules, which leave out a `rule` that only tests, looks or figures use."""
        return self.in_use(lambda declaration: t.bears_on_play(declaration) and not isinstance(declaration, t.Rule))

    def can_name(self, key: str) -> bool:
        """Returns whether a key can be named by a line that only speaks of something, as `about` and `intended` do."""
        return key in self.entries or key in self.removed or key in keywords.PHASES

    def declaration(self, key: str) -> t.Decl | None:
        entry = self.entries.get(key)
        return entry.declaration if entry else None

    def key_of(self, name: str, flow: bool = False) -> str:
        """Returns the key of the entry that a name means. If `flow` is true, a step, an action or a phase is wanted.

        `turn` is the turn unless the game has a `turn` of its own, and `size` is `house's size` if only the squares
        of `house` have one.
        """
        own = self.declaration(name)
        if name in self.removed or (own and (isinstance(own, t.Routine) or not flow)):
            return name
        if f"the {name}" in (*keywords.PHASES, keywords.SCORE, keywords.TEAM, keywords.LIMIT):
            return f"the {name}"
        if own:
            return name
        on_squares = [key for key in self.entries if key.endswith(f"'s {name}")]
        return on_squares[0] if len(on_squares) == 1 else name

    def known_to(self, source: Source) -> set[Source]:
        """Returns the files that the author of a file could see: that file, and those that it builds on."""
        return {source, *self.ancestors[source]}

    def is_inherited(self, entry: Entry) -> bool:
        """Whether a variant is in force that the entry's last author knew nothing of."""
        known = self.known_to((entry.history[-1] if entry.history else entry.declaration).span.source)
        return any(variant.span.source not in known for variant in self.variants)

    def is_variant(self, source: Source) -> bool:
        return any(variant.span.source is source for variant in self.variants)

    def is_used(self, declared: t.Name) -> bool:
        """Returns whether a declared name is used by a line of its own file, or of a file that builds on that one."""
        home = declared.span.source
        for reader in (source for source in self.ancestors if home in self.known_to(source)):
            for item in self.files[reader].items:
                if isinstance(item, t.Decl) and item.name.span == declared.span:
                    if t.acts_by_itself(item):
                        return True
                elif _names_for_use(item, declared.text):
                    return True
        return False

    def intended(self) -> list[t.Name | t.Text]:
        """Returns every name and text that the `intended` lines list."""
        return [doubt for line in self.items(t.Intended) for doubt in line.doubts]

    def is_intended(self, key: str) -> bool:
        """Whether an `intended` line names this declaration."""
        return any(isinstance(doubt, t.Name) and self.key_of(doubt.text) == key for doubt in self.intended())

    def is_out_of_reach(self, name: t.Name) -> bool:
        """Whether this is one of the game's own names, used in a variant that is for any game."""
        return name.span.source in self.for_any_game and self.declaration(name.text) is not None

    def can_mean(self, name: t.Name, declared: t.Name, is_built_in: bool) -> bool:
        """Whether a name in a formula stands for the declaration that is spelled alike.

        A variant's own name does not hide a built-in one from a file that knows nothing of the variant. If the variant
        never uses the name, then taking the built-in one's place is all that it can be for.
        """
        reader = name.span.source
        if declared.span.source is reader or declared.span.source in self.ancestors.get(reader, ()):
            return True
        if name.text in _BUILT_IN_SINCE_FORMAT_3 and reader in self.files and self.files[reader].is_part_before(3):
            is_built_in = False  # such a file was written to use the game's own
        return reader not in self.for_any_game and not (is_built_in and self.is_used(declared))

    def __repr__(self) -> str:
        return f"<RuleSet {self.title!r}>"


def _names_for_use(item: t.Item, spelling: str) -> bool:
    """Returns whether a line uses a name. An `about`, a `look` or the target of an edit only speaks of it."""
    if not isinstance(item, t.Decl | t.Edit) or isinstance(item, t.Look):
        return False
    target = item.target if isinstance(item, t.Edit) else None
    return any(isinstance(node, t.Name) and node.text == spelling and node is not target for node in t.walk(item))


def file_of(layer: t.Decl | t.Edit) -> t.Text | None:
    """Returns the sheet that stands in for the formula of a square's value, or of some arrows."""
    return layer.file if isinstance(layer, t.Value | t.Arrows) else None


def default_phase(key: str, span: Span, name_span: Span) -> t.Phase:
    """Returns the default for a phase that the game does not declare. Play takes turns, and the others do nothing."""
    return t.Phase(span, t.Name(name_span, key), body=(t.TakeTurns(span),) if key == keywords.PLAY else ())


def is_next_seat(layer: t.Decl | t.Edit) -> bool:
    """Returns whether a layer is the default `next player`, which a variant can change although no line declares it."""
    return isinstance(layer, t.NextPlayer) and not layer.formula
