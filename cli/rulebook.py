"""The rules in force as a rulebook, for the terminal, the page and the print."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator

from attrs import frozen

from gdl.diagnostics import listed
from gdl.model import Model
from gdl.source import printable
from gdl.syntax import tree as t
from gdl.variants import Entry

from .narrowing import spoken
from .phrases import Paragraph, Phraser

_NOT_RULES = ("always", "sometimes", "example", "figure", "limit", "players")
_SIGHT = {"open": "in view of all", "private": "seen only by its owner", "hidden": "seen by nobody"}
_PHASES = {"the setup": "To set up", "the play": "The course of play", "the turn": "On your turn"}


@frozen
class Section:
    title: str
    paragraphs: tuple[Paragraph, ...]


def rulebook(model: Model) -> list[Section]:
    """The first section is the title. For a variant, what differs comes next."""
    book, writer, counts = model.book, _Writer(model), model.player_counts
    many = f"{counts[0]} to {counts[-1]}" if len(counts) > 2 else listed(map(str, counts), "or")
    players = f"For {many} players. Play passes to the {model.going}." if counts != (1,) else "For 1 player."
    about = [Paragraph(each.text) for each in book.about if not book.is_variant(each.span.source)]
    sections = [Section(model.title, ())]
    for variant in book.variants:
        sections.append(Section(f"What {variant.text} changes", tuple(writer.differences(variant))))
    sections.append(Section(f"About {book.title}", (*about, Paragraph(players))))
    parts: dict[str, list[Paragraph]] = {}
    title, from_parts = "The rules", []
    for entry in book.entries.values():
        declaration = entry.declaration
        if declaration.span.source in book.parts:
            from_parts += writer.entry(entry)
            continue
        title = declaration.heading or (
            "Added by variants" if book.is_variant(declaration.span.source) and not entry.history else title
        )
        parts.setdefault(title, []).extend(writer.entry(entry))
    parts["Standard parts"] = from_parts
    return sections + [Section(title, tuple(paragraphs)) for title, paragraphs in parts.items() if paragraphs]


def as_text(sections: Iterable[Section], width: int) -> str:
    def lines(paragraph: Paragraph, depth: int) -> Iterator[str]:
        indent = "  " * depth + "- " * bool(depth)
        yield from textwrap.wrap(
            printable(paragraph.text),
            max(width, len(indent) + 20),
            initial_indent=indent,
            subsequent_indent=" " * len(indent),
        )
        for inner in paragraph.under:
            yield from lines(inner, depth + 1)

    blocks = []
    for index, section in enumerate(sections):
        title = printable(section.title)
        blocks.append(f"{title}\n{('-' if index else '=') * min(len(title), width)}")
        blocks += ("\n".join(lines(paragraph, 0)) for paragraph in section.paragraphs)
    return "\n\n".join(blocks)


def when_offered(model: Model, action: str) -> str:
    """The conditions around the places that offer an action, or nothing if one has none."""
    phraser, found = Phraser(model.book), list[str]()

    def search(block: t.Block, conditions: tuple[str, ...]) -> None:
        for s in block:
            if isinstance(s, t.Offer) and any(t.mentions(each, action) for each in s.actions):
                found.append(" and ".join(conditions))
            elif isinstance(s, t.If):
                search(s.then, (*conditions, f"when {phraser.phrase(s.condition)}"))
                search(s.otherwise, (*conditions, f"when it is not so that {phraser.phrase(s.condition)}"))
            elif isinstance(s, t.Attempt):
                tried = [
                    phraser.phrase(each)
                    for node in t.walk(s.first)
                    if isinstance(node, t.Offer)
                    for each in node.actions
                ]
                search((s.first,), conditions)
                search(
                    s.otherwise,
                    (*conditions, f"when you cannot {listed(tried, 'or') if tried else 'do anything else'}"),
                )
            elif isinstance(s, t.For | t.As | t.Repeat):
                search(s.body, conditions)

    for entry in model.book.entries.values():
        for layer in (*entry.layers, *entry.additions):
            search(layer.body, ())
    return ", or ".join(found) if all(found) else ""


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.phraser = model, Phraser(model.book)
        self.phrase = self.phraser.phrase

    def differences(self, variant: t.Heading) -> Iterator[Paragraph]:
        book, source = self.model.book, variant.span.source
        yield from (Paragraph(each.text) for each in book.about if each.span.source is source)
        for entry in book.entries.values():
            if entry.declaration.keyword in _NOT_RULES[:-1]:
                continue
            if entry.declaration.span.source is source:
                for paragraph in self.declaration(entry.declaration, entry.declaration):
                    yield Paragraph(
                        f"{'Replaced' if any(edit.declaration for edit in entry.history) else 'New'}: {paragraph.text}",
                        paragraph.under,
                    )
            yield from (
                self.edit(edit) for edit in entry.history if edit.span.source is source and not edit.declaration
            )
        if gone := [spoken(key) for key, edit in book.removed.items() if edit.span.source is source]:
            yield Paragraph(f"Removed: {listed(gone)}.")

    def entry(self, entry: Entry) -> list[Paragraph]:
        if entry.declaration.keyword in _NOT_RULES:
            return []
        changes = [self.edit(edit) for edit in (*entry.wrappers, *entry.additions)]
        return [*self.declaration(entry.declaration, entry.layers[0]), *changes]

    def edit(self, edit: t.Edit) -> Paragraph:
        name = spoken(edit.target.text) + _parts(edit.params)
        if edit.verb == "remove from":
            return Paragraph(f"From {name}, {self.phrase(edit.formula)} is taken out.")
        if edit.formula:
            return Paragraph(
                f"{_sentence(name)} now {'comes from' if edit.verb == 'change from' else 'is'}: {self.phrase(edit.formula)}."
            )
        opening = {"change": f"{_sentence(name)} now goes like this:"}.get(
            edit.verb, f"{edit.verb.capitalize()} {name}:"
        )
        return Paragraph(opening, self.phraser.steps(edit.body))

    def declaration(self, d: t.Decl, layer: t.Decl | t.Edit) -> list[Paragraph]:
        """`layer` gives the formula or steps, which a variant may have put in place of the declaration's."""
        name, formula, steps = spoken(d.name.text), self.phrase(layer.formula), self.phraser.steps(layer.body)
        if layer is not d and d.keyword == "action":
            steps = (*self.phraser.steps(tuple(s for s in d.body if getattr(s, "verb", "") == "needs")), *steps)
        if isinstance(d, t.Thing):
            text = self.thing(d, formula)
        elif isinstance(d, t.Claim):
            moment = f", after {spoken(d.moment.text)}," if d.moment else " at once"
            outcome = {"win": "You win", "shared win": "You win, alone or with others", "end": "The game ends"}[
                d.keyword
            ]
            text = f"{_sentence(name)}: {outcome[0].lower()}{outcome[1:]}{moment} when {formula}."
        elif isinstance(d, t.First):
            ways = {
                "=": f"First to play is {formula}.",
                "random": "Who goes first is picked at random.",
                "asking": f"To see who goes first, ask: {formula}",
            }
            text = ways.get(
                d.method,
                f"Everyone does the following, and the {d.method} {formula} goes first. Only those who tie do it again:",
            )
        else:
            text = self.other(d, name + _parts(layer.params or d.params), formula)
        return [Paragraph(f"{d.comment} {text}".strip(), steps)]

    def other(self, d: t.Decl, name: str, formula: str) -> str:
        match d:
            case t.Setting():
                return f"Setting {name}: {self.phrase(d.domain)}. In force: {self.model.settings[d.key].value.replace(',', ', ')}."
            case t.Piece():
                sort = next(sort for sort in self.model.sorts if sort.name == d.key)
                traits = listed(
                    f"a {spoken(param.name.text)}" + f" ({self.phrase(param.domain)})" * bool(param.domain)
                    for param in d.params
                )
                source = f", from {self.phrase(d.rows)}" if isinstance(d.rows, t.Text) else ""
                return (
                    f"{spoken(d.key)}: there are {sort.count} different ones{source}, each with {traits}."
                    if d.params
                    else f"{name}: all are alike."
                )
            case t.Arrows():
                return f"Arrows {name} on the {spoken(d.board.text)}: {formula}. Whatever lands on an arrow's tail follows it."
        owner = (
            f"For each {spoken(d.each.square.text)} of the {spoken(d.each.board.text)}, "
            if d.each and d.each.square and d.each.board
            else ""
        )
        return {
            "kind": f"{name}: {formula}.",
            "rule": _sentence(f'{owner}"{name}" means: {formula}.'),
            "score": f"Your score is {formula}.",
            "next player": f"After your turn, the next player is {formula}.",
            "phase": f"{_PHASES.get(d.key)}:",
            "action": f"To {spoken(d.key)}{self.choosing(d)}:",
        }.get(d.keyword, f"To {name}:")

    def choosing(self, d: t.Decl) -> str:
        chosen = [f"{spoken(param.name.text)} from {self.phrase(param.domain)}" for param in d.params if param.domain]
        return _parts(tuple(param for param in d.params if not param.domain)) + f", choose {listed(chosen)}" * bool(
            chosen
        )

    def thing(self, d: t.Thing, formula: str) -> str:
        holder = (
            "There is"
            if not d.each
            else f"Each square of the {spoken(d.each.board.text)} has"
            if d.each.board
            else "Each player has"
        )
        sight = d.sight or ("hidden" if d.keyword == "deck" else "open")
        text = f"{holder} a {'shuffled ' * (d.keyword == 'deck')}{d.keyword}, {spoken(d.name.text)}"
        if d.shape:
            a, b = self.phrase(d.shape.a), self.phrase(d.shape.b)
            text += (
                f": a track from {a} to {b}"
                if d.shape.form == "track"
                else f": a {d.shape.form} of {a} columns by {b} rows"
            )
            text += f", without {self.phraser.comprehension(d.holes)}" if d.holes else ""
        if d.keyword == "die":
            text += f", with the faces {formula}"
        elif d.domain:
            link = {"value": "which is one of", "token": "on the"}.get(d.keyword, "for pieces of")
            text += f", {link} {self.phrase(d.domain)}"
        text += f", {_SIGHT[sight]}" * (sight != "open") + "."
        if formula and d.keyword != "die":
            text += f" It starts {'at' if d.keyword in ('value', 'token') else 'with'} {'all of them' if formula == 'all' else formula}."
        if d.refill:
            text += f" When someone must draw and it is empty, {self.phrase(d.refill)} are shuffled into it."
        return text + f" It is cleared after each {listed((spoken(name.text) for name in d.during), 'or')}." * bool(
            d.during
        )


def _parts(params: tuple[t.Param, ...]) -> str:
    return f" ({listed(spoken(param.name.text) for param in params)})" if params else ""


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
