"""Which declarations and edits of some files are the game's own rules, as against its tests, looks and figures."""

from __future__ import annotations

from gdl.loading.ruleset import RuleSet
from gdl.source import Source
from gdl.syntax import tree as t

from ...runtime.compiled import Files


def own_rules(files: Files, rules: RuleSet) -> list[t.Decl | t.Edit]:
    """For a variant, only its own lines. A `rule` that only tests, looks or figures use is left out."""
    in_play = rules.in_play()

    def is_of_the_game(item: t.Decl | t.Edit) -> bool:
        if isinstance(item, t.Replace):
            item = item.declaration
        key = item.key if isinstance(item, t.Decl) else rules.key_of(item.target.text, bool(item.body))
        declaration = rules.declaration(key) or rules.former.get(key)
        if not declaration or not t.bears_on_play(declaration):
            return False
        return not isinstance(declaration, t.Rule) or key in in_play or key in rules.removed

    items = (item for source in _own_sources(files, rules) for item in rules.files[source].items)
    return [item for item in items if isinstance(item, t.Decl | t.Edit) and is_of_the_game(item)]


def _own_sources(files: Files, rules: RuleSet) -> list[Source]:
    """The added variants if there are any, or else the file; and the user's files that those bring in with `use`."""
    sources = [files.copies.sources[name] for name in files.roots[1:] or files.roots]
    for source in sources:
        uses = [item.part for item in rules.files[source].items if isinstance(item, t.Use)]
        parts = [rules.links[name.span] for name in uses if not name.text.isidentifier()]  # a bare name is bundled
        sources += [part for part in parts if part not in sources]
    return sources
