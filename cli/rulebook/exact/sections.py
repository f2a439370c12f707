"""Reads declarations out literally, under the headings that the rule file gives them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import assert_never

from gdl import keywords
from gdl.diagnostics import listed
from gdl.interpreter.runtime.events import Wording
from gdl.keywords import Visibility
from gdl.loading.ruleset import Entry, file_of
from gdl.model import Family, Model, player_range
from gdl.syntax import tree as t

from ...display.wording import indefinite, sentence, several, spoken
from ..document import Paragraph, Section
from ..vocabulary import OUTCOMES
from .steps import Narrator

_VISIBILITY = {Visibility.PRIVATE: " Only its owner sees it.", Visibility.HIDDEN: " Nobody sees it."}
_PHASES = {
    keywords.SETUP: "To set up",
    keywords.PLAY: "The course of play",
    keywords.TURN: "On your turn",
    keywords.SERIES: "The series of games",
}
_MOMENTS = {keywords.SETUP: "setup", keywords.PLAY: "play", keywords.TURN: "each turn", keywords.SERIES: "the series"}


def exact_reading(model: Model) -> list[Section]:
    """Returns the sections of the literal reading: the title, then what each variant changes, then the rules."""
    rules, writer = model.rules, _Writer(model)
    about = [Paragraph(each.text) for each in rules.about if not rules.is_variant(each.span.source)]
    sections = [Section(model.title, ())]
    for variant in rules.variants:
        sections.append(Section(f"What {variant.text} changes", tuple(writer.differences(variant))))
    sections.append(Section(f"About {rules.title}", (*about, Paragraph(writer.players()))))
    parts: dict[str, list[Paragraph]] = {}
    title, from_parts = "The rules", []
    for entry in rules.entries.values():
        declaration = entry.declaration
        if declaration.span.source in rules.parts:
            from_parts += writer.entry(entry)
            continue
        if rules.is_variant(declaration.span.source) and not _is_replaced(entry):
            title = "Added by variants"
        title = declaration.section or title
        parts.setdefault(title, []).extend(writer.entry(entry))
    parts["Standard parts"] = from_parts
    return sections + [Section(title, tuple(paragraphs)) for title, paragraphs in parts.items() if paragraphs]


def variant_reading(model: Model, variant: t.Title) -> tuple[Paragraph, ...]:
    """Words what one variant adds, changes and removes."""
    return tuple(_Writer(model).differences(variant))


def entry_reading(model: Model, entry: Entry) -> list[Paragraph]:
    """Words one declaration with what variants have done to it. Returns nothing if it is no part of play."""
    return _Writer(model).entry(entry)


def _is_replaced(entry: Entry) -> bool:
    return any(isinstance(edit, t.Replace) for edit in entry.history)


def _is_a_rule(declaration: t.Decl) -> bool:
    return not (t.is_test(declaration) or isinstance(declaration, t.Figure | t.BotScore))


def _is_told_anyway(declaration: t.Decl) -> bool:
    """Returns whether a declaration is read out even if nothing names it.

    A `rule` is not, unless it belongs to each square and so is drawn on the board.
    """
    is_formula = isinstance(declaration, t.Rule) and not (declaration.each and declaration.each.board)
    return _is_a_rule(declaration) and not is_formula


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.phraser = model, Narrator(model.rules)
        self.phrase = self.phraser.phrase
        self.wording = Wording(model, [f"Player {seat + 1}" for seat in range(model.players)])
        self.in_play = model.rules.in_use(_is_told_anyway)

    def players(self) -> str:
        counts = self.model.player_counts
        direction = "" if counts == (1,) else f" Play passes to the {self.model.going}."
        return f"For {player_range(counts)}.{direction}"

    def differences(self, variant: t.Title) -> Iterator[Paragraph]:
        rules, source = self.model.rules, variant.span.source
        yield from (Paragraph(each.text) for each in rules.about if each.span.source is source)
        for entry in rules.entries.values():
            declaration = entry.declaration
            if declaration.key not in self.in_play:
                continue
            if declaration.span.source is source:
                paragraph = self.declaration(declaration, declaration)
                status = "Replaced" if _is_replaced(entry) else "New"
                yield Paragraph(f"{status}: {paragraph.text}", paragraph.under)
            edits = [edit for edit in entry.history if edit.span.source is source and not isinstance(edit, t.Replace)]
            yield from (self.edit(declaration, edit) for edit in edits)
        removed = [key for key, edit in rules.removed.items() if edit.span.source is source]
        if gone := [f'"{spoken(key)}"' for key in removed if _is_a_rule(rules.former[key])]:
            yield Paragraph(f"Removed: {listed(gone)}.")

    def entry(self, entry: Entry) -> list[Paragraph]:
        if entry.declaration.key not in self.in_play or isinstance(entry.declaration, t.Players):
            return []
        changes = [self.edit(entry.declaration, edit) for edit in (*entry.wrappers, *entry.additions)]
        words = self.model.descriptions.get(entry.declaration.key)
        described = [Paragraph(f"In the author's words: {self.wording.constant(words.text)}")] if words else []
        return [self.declaration(entry.declaration, entry.layers[0]), *changes, *described]

    def edit(self, declaration: t.Decl, edit: t.Edit) -> Paragraph:
        name, formula = spoken(keywords.as_written(declaration.name.text)), self.phrase(edit.formula)
        if isinstance(edit, t.EntryRemoval):
            return Paragraph(f'{sentence(formula)} is taken out of "{name}".')
        if isinstance(edit, t.ChangeSource) and isinstance(declaration, t.Arrows):
            return Paragraph(f'The arrows "{name}" now come from {formula}.')
        if isinstance(edit, t.ChangeSource) and isinstance(declaration, t.Value):
            return Paragraph(f"The {name} of each square now comes from {formula}.")
        if isinstance(edit, t.ChangeSource):
            return Paragraph(f"The {several(name)} now come from {formula}.")
        if edit.formula and isinstance(declaration, t.Rule):
            return Paragraph(f"Changed: {self.rule(declaration, edit)}")
        if edit.formula:
            return Paragraph(self.new_value(declaration, formula))
        moment = self.moment(declaration.key) + _given(edit.params)
        opening = (
            f"{sentence(moment)} now goes like this"
            if isinstance(edit, t.Change)
            else f"{sentence(edit.KEYWORD)} {moment}"
        )
        steps = self.phraser.steps(edit.body)
        return Paragraph(f"{opening}:", steps) if steps else Paragraph(f"{opening}: only the wording differs.")

    def new_value(self, declaration: t.Decl, formula: str) -> str:
        name = spoken(keywords.as_written(declaration.name.text))
        if isinstance(declaration, t.Kind):
            return f"The {several(name)} are now {formula}."
        if isinstance(declaration, t.Die):
            return f"The faces of the {name} are now {formula}."
        if isinstance(declaration, t.Arrows):
            return f'The arrows "{name}" are now {formula}.'
        if isinstance(declaration, t.Players):
            return f"The game is now for {formula} players."
        if isinstance(declaration, t.Setting | t.Score | t.NextPlayer):
            return f"The {name} is now {formula}."
        if isinstance(declaration, t.Claim):
            return f'"{sentence(name)}" now needs this: {formula}.'
        return f"The {name} now starts as {formula}."

    def moment(self, name: str) -> str:
        key = self.model.rules.key_of(name, flow=True)
        return _MOMENTS.get(key, f'"{spoken(name)}"')

    def declaration(self, declaration: t.Decl, layer: t.Decl | t.Edit) -> Paragraph:
        """Words a declaration. `layer` gives its formula or steps, which a variant may have replaced."""
        body = layer.body
        if layer is not declaration and isinstance(declaration, t.Action):
            needs = [line for line in declaration.body if isinstance(line, t.ActionTerm)]
            body = (*needs, *body)
        text, steps = self.summary(declaration, layer), self.phraser.steps(body)
        if body and not steps:
            steps = (Paragraph("Nothing changes."),)
        return Paragraph(f"{layer.comment} {text}".strip(), steps)

    def summary(self, declaration: t.Decl, layer: t.Decl | t.Edit) -> str:
        name, formula = spoken(declaration.name.text), self.phrase(layer.formula)
        match declaration:
            case t.Players():
                return self.players()
            case t.Die() | t.Value() | t.Token() | t.Heap() | t.Board():
                return self.component(declaration, formula, file_of(layer))
            case t.Piece():
                return self.piece(declaration) + self.appearance(declaration)
            case t.FirstPlayer():
                return self.first_player(declaration)
            case t.Claim():
                told = f" It is told as {self.phrase(declaration.text)}." if declaration.text else ""
                moment = f"after {self.moment(declaration.moment.text)} if" if declaration.moment else "as soon as"
                return f"{sentence(name)}: {sentence(OUTCOMES[declaration.kind])} {moment} {formula}.{told}"
            case t.Setting():
                usual = f"It is usually {formula}."
                chosen = listed(map(spoken, self.model.settings[declaration.key].value.split(",")))
                return (
                    f"Before play, agree on the {name}: {self.phrase(declaration.domain)}. {usual} Here it is {chosen}."
                )
            case t.Arrows():
                board = spoken(declaration.board.text)
                course = f"are listed in {self.phrase(file_of(layer))}" if file_of(layer) else f"lead from {formula}"
                return f'The arrows "{name}" on the {board} {course}. Whatever lands on one follows it.'
            case t.Links():
                return f'The links "{name}" on the {spoken(declaration.board.text)} join {formula}.'
            case t.Team():
                return f"Your team is {formula}. Partners win together."
            case t.Kind():
                return f"The {several(name)} are {formula}."
            case t.Rule():
                return self.rule(declaration, layer)
            case t.Score():
                return f"Your score is {formula}."
            case t.NextPlayer():
                return f"Who plays after you: {formula}."
            case t.Phase():
                return f"{_PHASES[declaration.key]}:"
            case t.Step() | t.Action():
                return self.routine(declaration, layer)
            case t.Limit():
                return f"Random play that lasts more than {formula} turns is taken never to end."
            case t.Look():
                return f'"{sentence(name)}"{_given(declaration.params)} is drawn as {formula}.'
            case t.Figure() | t.BotScore() | t.Example():
                return ""  # they are no part of the rules
            case _:
                assert_never(declaration)

    def routine(self, declaration: t.Step | t.Action, layer: t.Decl | t.Edit) -> str:
        name, params = spoken(declaration.name.text), layer.params or declaration.params
        chosen = listed(self.choice(param) for param in declaration.params if param.domain)
        choosing = f", choose {chosen}" if any(param.domain for param in declaration.params) else ""
        if isinstance(declaration, t.Action) and declaration.part_by_part:
            choosing += ", one part at a time"
        given = tuple(param for param, own in zip(params, declaration.params, strict=False) if not own.domain)
        return f"To {name}{_given(given)}{choosing}:"

    def choice(self, param: t.Param) -> str:
        return f"{self.phraser.name(param.name.text)} from {self.phrase(param.domain)}"

    def rule(self, declaration: t.Decl, layer: t.Decl | t.Edit) -> str:
        name, formula = spoken(declaration.name.text), self.phrase(layer.formula)
        subjects = [indefinite(spoken(param.name.text)) for param in layer.params or declaration.params]
        if (each := declaration.each) and each.square and each.board:
            subjects = [f"{indefinite(spoken(each.square.text))} of the {spoken(each.board.text)}"]
        if not self.phraser.is_test(declaration.formula):
            whose = f" of {listed(subjects)}" if subjects else ""
            return f'The "{name}"{whose}: {formula}.'
        if len(subjects) == 1:
            return f'{sentence(subjects[0])} is "{name}" when {formula}.'
        for_what = f" for {listed(subjects)}" if subjects else ""
        return f'"{sentence(name)}" holds{for_what} when {formula}.'

    def piece(self, piece: t.Piece) -> str:
        family = f" They count as {several(piece.family.text)}." if piece.family else ""
        if not piece.params:
            return f"The {several(piece.key)} are all alike.{family}"
        members = (each.catalog.members if isinstance(each.catalog, Family) else (each,) for each in self.model.sorts)
        own = next(sort for sorts in members for sort in sorts if sort.name == piece.key)
        copies = f" With their copies, there are {len(own.catalog.full_set)} in all." if piece.copies else ""
        source = f" in {self.phrase(piece.rows)}" if piece.rows else ""
        traits = listed(self.trait(param) + self.cell(param) for param in piece.params)
        return f"There are {own.count} different {several(piece.key)}{source}, each with {traits}.{copies}{family}"

    def appearance(self, piece: t.Piece) -> str:
        called = f" Each is called {self.phrase(piece.called)}." if piece.called else ""
        return called + (f" It is drawn as {indefinite(piece.shape.text)}." if piece.shape else "")

    def cell(self, param: t.Param) -> str:
        """Words which column of a card file holds a part, and what a blank cell there means."""
        notes = [f"column {self.phrase(param.column)}"] if param.column else []
        if param.blank:
            meaning = self.phrase(param.blank)
            notes.append("may be blank" if meaning == '""' else f"{meaning} if blank")
        return f" ({'; '.join(notes)})" if notes else ""

    def trait(self, param: t.Param) -> str:
        name = spoken(param.name.text)
        if not param.domain:
            return f'a text "{name}"'
        domain = self.phrase(param.domain)
        return indefinite(name) if domain == f"the {several(name)}" else f"{indefinite(name)} from {domain}"

    def component(self, component: t.Component, start: str, file: t.Text | None) -> str:
        name = spoken(component.name.text)
        if not component.each:
            text = f"The {name}: "
        elif component.each.board:
            text = f"The {name} of each square of the {spoken(component.each.board.text)}: "
        else:
            text = f"Each player's {name}: "
        text += f"{self.form(component, start)}."
        if component.keys:
            text += f" There is one for each of {self.phrase(component.keys)}."
        if component.visibility:
            text += _VISIBILITY[component.visibility]
        if file:
            text += self.sheet(component, file, start)
        elif start and not isinstance(component, t.Die):
            link = "at" if isinstance(component, t.Value | t.Token) else "with"
            text += f" It starts {link} {'all of them' if start == 'all' else start}."
        if isinstance(component, t.Heap) and component.refill:
            text += f" When someone must draw and it is empty, shuffle {self.phrase(component.refill)} into it."
        if component.during:
            text += f" It is reset after {listed((self.moment(moment.text) for moment in component.during), 'or')}."
        return text

    def sheet(self, value: t.Component, file: t.Text, blank: str) -> str:
        text = f" It starts as {self.phrase(file)} has it" + (f", or at {blank} where that is blank." if blank else ".")
        board = self.model.rules.declaration(value.each.board.text) if value.each and value.each.board else None
        if board and board.each:
            text += " The players take its boards in seat order, and if those run out, from the first again."
        return text

    def form(self, component: t.Component, faces: str) -> str:
        match component:
            case t.Die():
                return f"a die with the faces {faces}"
            case t.Value() if component.domain:
                return f"one of {self.phrase(component.domain)}"
            case t.Value():
                return "true or false" if self.phraser.is_test(component.formula) else "something to keep track of"
            case t.Token():
                return f"a token on {self.phrase(component.board)}"
            case t.Heap() if component.form is t.HeapForm.DECK:
                return (
                    f"a shuffled deck of {several(component.piece.text)}{'' if component.visibility else ', face down'}"
                )
            case t.Heap():
                return f"a {component.keyword} of {several(component.piece.text)}"
            case t.Board():
                return self.board(component)
            case _:
                assert_never(component)

    def board(self, board: t.Board) -> str:
        shape = board.shape
        if isinstance(shape, t.Track):
            text = f"a track from {self.phrase(shape.first)} to {self.phrase(shape.last)}"
            text += self.phraser.part("in rows of", shape.row_length)
        elif isinstance(shape, t.Map):
            text = (
                f"a map of {listed(place.name.plain + self.phraser.part('at', place.cell) for place in shape.places)}"
            )
        else:
            cells = "hexagons" if shape.is_hex else "squares"
            text = f"a board of {cells} in {self.phrase(shape.columns)} columns and {self.phrase(shape.rows)} rows"
        if board.piece:
            text += f", for {several(board.piece.text)}"
        return f"{text}, without {self.phraser.comprehension(board.holes)}" if board.holes else text

    def first_player(self, first: t.FirstPlayer) -> str:
        if first.extreme:
            best = f"{self.phrase(first.formula)} is the {first.extreme.value}"
            return f"Everyone does the following. You go first if {best}; those who tie do it again:"
        if first.question:
            return f"To see who goes first, ask: {self.phrase(first.question)}"
        if first.formula:
            return f"First to play is {self.phrase(first.formula)}."
        return "Who goes first is picked at random."


def _given(params: tuple[t.Param, ...]) -> str:
    return f" with {listed(indefinite(spoken(param.name.text)) for param in params)}" if params else ""
