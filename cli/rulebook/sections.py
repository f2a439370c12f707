"""Puts declarations into a rulebook's words, under the headings that the rule file gives them."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import frozen

from gdl.diagnostics import listed
from gdl.loading.variants import TESTS, Entry, Rulebook
from gdl.model import Model
from gdl.syntax import tree as t

from ..display.wording import one, sentence, several, spoken
from .steps import Narrator, Paragraph

_NOT_RULES = (*TESTS, "figure", "limit")
_SIGHT = {"private": " Only its owner sees it.", "hidden": " Nobody sees it."}
_PHASES = {"the setup": "To set up", "the play": "The course of play", "the turn": "On your turn"}
_OUTCOMES = {"win": "You win", "shared win": "You win, alone or with others,", "end": "The game ends"}


@frozen
class Section:
    title: str
    paragraphs: tuple[Paragraph, ...]


def rulebook(model: Model) -> list[Section]:
    """The first section is the title. For a variant, what differs comes next."""
    book, writer = model.book, _Writer(model)
    about = [Paragraph(each.text) for each in book.about if not book.is_variant(each.span.source)]
    sections = [Section(model.title, ())]
    for variant in book.variants:
        sections.append(Section(f"What {variant.text} changes", tuple(writer.differences(variant))))
    sections.append(Section(f"About {book.title}", (*about, Paragraph(writer.players()))))
    parts: dict[str, list[Paragraph]] = {}
    title, from_parts = "The rules", []
    for entry in book.entries.values():
        declaration = entry.declaration
        if declaration.span.source in book.parts:
            from_parts += writer.entry(entry)
            continue
        if book.is_variant(declaration.span.source) and not any(edit.declaration for edit in entry.history):
            title = "Added by variants"
        title = declaration.heading or title
        parts.setdefault(title, []).extend(writer.entry(entry))
    parts["Standard parts"] = from_parts
    return sections + [Section(title, tuple(paragraphs)) for title, paragraphs in parts.items() if paragraphs]


def _rules_in_play(book: Rulebook) -> set[str]:
    """Everything but tests and figures, and the named formulas that only they use."""
    formulas = {key for key, entry in book.entries.items() if entry.declaration.keyword == "rule" and " " not in key}
    pending = [key for key, entry in book.entries.items() if entry.declaration.keyword not in _NOT_RULES]
    pending = [key for key in pending if key not in formulas]
    found = set(pending)
    while pending:
        entry = book.entries[pending.pop()]
        layers = (entry.declaration, *entry.history)
        named = {node.text for layer in layers for node in t.walk(layer) if isinstance(node, t.Name)}
        pending += (named & formulas) - found
        found |= named & formulas
    return found


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.phraser = model, Narrator(model.book)
        self.phrase = self.phraser.phrase
        self.in_play = _rules_in_play(model.book)

    def players(self) -> str:
        counts = self.model.player_counts
        if counts == (1,):
            return "For 1 player."
        unbroken = len(counts) > 2 and counts[-1] - counts[0] < len(counts)
        many = f"{counts[0]} to {counts[-1]}" if unbroken else listed(map(str, counts), "or")
        return f"For {many} players. Play passes to the {self.model.going}."

    def differences(self, variant: t.Heading) -> Iterator[Paragraph]:
        book, source = self.model.book, variant.span.source
        yield from (Paragraph(each.text) for each in book.about if each.span.source is source)
        for entry in book.entries.values():
            declaration = entry.declaration
            if declaration.key not in self.in_play:
                continue
            if declaration.span.source is source:
                paragraph = self.declaration(declaration, declaration)
                status = "Replaced" if any(edit.declaration for edit in entry.history) else "New"
                yield Paragraph(f"{status}: {paragraph.text}", paragraph.under)
            edits = [edit for edit in entry.history if edit.span.source is source and not edit.declaration]
            yield from (self.edit(declaration, edit) for edit in edits)
        removed = [key for key, edit in book.removed.items() if edit.span.source is source]
        if gone := [f'"{spoken(key)}"' for key in removed if book.former[key].keyword not in _NOT_RULES]:
            yield Paragraph(f"Removed: {listed(gone)}.")

    def entry(self, entry: Entry) -> list[Paragraph]:
        if entry.declaration.key not in self.in_play or entry.declaration.keyword == "players":
            return []
        changes = [self.edit(entry.declaration, edit) for edit in (*entry.wrappers, *entry.additions)]
        return [self.declaration(entry.declaration, entry.layers[0]), *changes]

    def edit(self, declaration: t.Decl, edit: t.Edit) -> Paragraph:
        name, formula = spoken(declaration.name.text).removeprefix("the "), self.phrase(edit.formula)
        if edit.verb == "remove from":
            return Paragraph(f'{sentence(formula)} is taken out of "{name}".')
        if edit.verb == "change from":
            return Paragraph(f"The {several(name)} now come from {formula}.")
        if edit.formula and declaration.keyword == "rule":
            return Paragraph(f"Changed: {self.rule(declaration, edit)}")
        if edit.formula:
            return Paragraph(self.new_value(declaration, formula))
        moment = self.moment(declaration.key) + _given(edit.params)
        opening = (
            f"{sentence(moment)} now goes like this" if edit.verb == "change" else f"{sentence(edit.verb)} {moment}"
        )
        steps = self.phraser.steps(edit.body)
        return Paragraph(f"{opening}:", steps) if steps else Paragraph(f"{opening}: only the wording differs.")

    def new_value(self, declaration: t.Decl, formula: str) -> str:
        name = spoken(declaration.name.text).removeprefix("the ")
        match declaration.keyword:
            case "kind":
                return f"The {several(name)} are now {formula}."
            case "die":
                return f"The faces of the {name} are now {formula}."
            case "arrows":
                return f'The arrows "{name}" are now {formula}.'
            case "players":
                return f"The game is now for {formula} players."
            case "setting" | "score" | "next player":
                return f"The {name} is now {formula}."
        if isinstance(declaration, t.Claim):
            return f'"{sentence(name)}" now needs this: {formula}.'
        return f"The {name} now starts as {formula}."

    def moment(self, name: str) -> str:
        key = self.model.book.key_of(name, flow=True)
        return {"the turn": "each turn", "the play": "play", "the setup": "setup"}.get(key, f'"{spoken(name)}"')

    def declaration(self, declaration: t.Decl, layer: t.Decl | t.Edit) -> Paragraph:
        """`layer` gives the formula or steps, which a variant may have put in place of the declaration's."""
        body = layer.body
        if layer is not declaration and declaration.keyword == "action":
            needs = [line for line in declaration.body if isinstance(line, t.Command) and line.verb == "needs"]
            body = (*needs, *body)
        text, steps = self.summary(declaration, layer), self.phraser.steps(body)
        if body and not steps:
            steps = (Paragraph("Nothing changes."),)
        return Paragraph(f"{declaration.comment} {text}".strip(), steps)

    def summary(self, declaration: t.Decl, layer: t.Decl | t.Edit) -> str:
        name, formula = spoken(declaration.name.text), self.phrase(layer.formula)
        match declaration:
            case t.Players():
                return self.players()
            case t.Thing():
                return self.thing(declaration, formula)
            case t.Piece():
                return self.piece(declaration)
            case t.First():
                return _first(declaration.method, formula)
            case t.Claim():
                moment = f"after {self.moment(declaration.moment.text)} if" if declaration.moment else "as soon as"
                return f"{sentence(name)}: {_OUTCOMES[declaration.keyword]} {moment} {formula}."
            case t.Setting():
                chosen = listed(map(spoken, self.model.settings[declaration.key].value.split(",")))
                return f"Before play, agree on the {name}: {self.phrase(declaration.domain)}. Here it is {chosen}."
            case t.Arrows():
                board = spoken(declaration.board.text)
                return f'The arrows "{name}" on the {board} lead from {formula}. Whatever lands on one follows it.'
            case t.Decl(keyword="kind"):
                return f"The {several(name)} are {formula}."
            case t.Decl(keyword="rule"):
                return self.rule(declaration, layer)
            case t.Decl(keyword="score"):
                return f"Your score is {formula}."
            case t.Decl(keyword="next player"):
                return f"Who plays after you: {formula}."
            case t.Decl(keyword="phase"):
                return f"{_PHASES[declaration.key]}:"
        params = layer.params or declaration.params
        chosen = listed(self.choice(param) for param in declaration.params if param.domain)
        choosing = f", choose {chosen}" if any(param.domain for param in declaration.params) else ""
        given = tuple(param for param, own in zip(params, declaration.params, strict=False) if not own.domain)
        return f"To {name}{_given(given)}{choosing}:"

    def choice(self, param: t.Param) -> str:
        return f"{self.phraser.name(param.name.text)} from {self.phrase(param.domain)}"

    def rule(self, declaration: t.Decl, layer: t.Decl | t.Edit) -> str:
        name, formula = spoken(declaration.name.text), self.phrase(layer.formula)
        subjects = [one(spoken(param.name.text)) for param in layer.params or declaration.params]
        if (each := declaration.each) and each.square and each.board:
            subjects = [f"{one(spoken(each.square.text))} of the {spoken(each.board.text)}"]
        if not self.phraser.is_test(declaration.formula):
            return f'The "{name}"{f" of {listed(subjects)}" if subjects else ""}: {formula}.'
        if len(subjects) == 1:
            return f'{sentence(subjects[0])} is "{name}" when {formula}.'
        return f'"{sentence(name)}" holds{f" for {listed(subjects)}" if subjects else ""} when {formula}.'

    def piece(self, piece: t.Piece) -> str:
        if not piece.params:
            return f"The {several(piece.key)} are all alike."
        count = next(sort.count for sort in self.model.sorts if sort.name == piece.key)
        source = f" in {self.phrase(piece.rows)}" if isinstance(piece.rows, t.Text) else ""
        traits = listed(self.trait(param) for param in piece.params)
        return f"There are {count} different {several(piece.key)}{source}, each with {traits}."

    def trait(self, param: t.Param) -> str:
        name = spoken(param.name.text)
        if not param.domain:
            return f'a text "{name}"'
        domain = self.phrase(param.domain)
        return one(name) if domain == f"the {several(name)}" else f"{one(name)} from {domain}"

    def thing(self, thing: t.Thing, start: str) -> str:
        name = spoken(thing.name.text)
        if not thing.each:
            text = f"The {name}: "
        elif thing.each.board:
            text = f"The {name} of each square of the {spoken(thing.each.board.text)}: "
        else:
            text = f"Each player's {name}: "
        text += f"{self.form(thing, start)}.{_SIGHT[thing.sight] if thing.sight else ''}"
        if start and thing.keyword != "die":
            link = "at" if thing.keyword in ("value", "token") else "with"
            text += f" It starts {link} {'all of them' if start == 'all' else start}."
        if thing.refill:
            text += f" When someone must draw and it is empty, shuffle {self.phrase(thing.refill)} into it."
        if thing.during:
            text += f" It is reset after {listed((self.moment(moment.text) for moment in thing.during), 'or')}."
        return text

    def form(self, thing: t.Thing, faces: str) -> str:
        pieces = several(thing.domain.text) if isinstance(thing.domain, t.Name) else ""
        match thing.keyword:
            case "die":
                return f"a die with the faces {faces}"
            case "value" if thing.domain:
                return f"one of {self.phrase(thing.domain)}"
            case "value":
                return "true or false" if self.phraser.is_test(thing.formula) else "something to keep track of"
            case "token":
                return f"a token on {self.phrase(thing.domain)}"
            case "deck":
                return f"a shuffled deck of {pieces}{'' if thing.sight else ', face down'}"
        if not thing.shape:
            return f"a {thing.keyword} of {pieces}"
        a, b = self.phrase(thing.shape.a), self.phrase(thing.shape.b)
        cells = {"grid": "squares", "hex": "hexagons"}.get(thing.shape.form)
        text = f"a board of {cells} in {a} columns and {b} rows" if cells else f"a track from {a} to {b}"
        text += f", for {pieces}" if pieces else ""
        return f"{text}, without {self.phraser.comprehension(thing.holes)}" if thing.holes else text


def _first(method: str, formula: str) -> str:
    match method:
        case "=":
            return f"First to play is {formula}."
        case "random":
            return "Who goes first is picked at random."
        case "asking":
            return f"To see who goes first, ask: {formula}"
    return f"Everyone does the following. You go first if {formula} is the {method}; those who tie do it again:"


def _given(params: tuple[t.Param, ...]) -> str:
    return f" with {listed(one(spoken(param.name.text)) for param in params)}" if params else ""
