"""Puts formulas into words. Each form has one wording, and a nested formula becomes a nested list."""

from __future__ import annotations

import itertools
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import assert_never

from attrs import Factory, define, evolve, frozen

from gdl import keywords
from gdl import model as m
from gdl.builtins import boards, lists, numbers, paths, players
from gdl.checker import groups
from gdl.constants import evaluate
from gdl.diagnostics import RulesError
from gdl.keywords import Connective, Operator
from gdl.model.builtin import Constant
from gdl.model.topology import letters
from gdl.model.types import (
    NONE,
    NUMBER,
    PLAYER,
    TEXT,
    TRUTH,
    List,
    Piece,
    Square,
    Type,
    Word,
    board_of,
    container_of,
    item_type,
)
from gdl.source import Span

from ..display.naming import piece_words
from ..display.wording import is_plural, plural
from .phrases import (
    YOU,
    Bit,
    Grip,
    Phrase,
    component_noun,
    listing,
    noun_of,
    phrase,
    quoted,
    series,
    type_noun,
    variable_noun,
)
from .survey import Survey, Topic, is_personal
from .vocabulary import OPERATORS, TRAILING, WORDS

_LONGEST_BRACKETED = 90  # letters; a longer part is set apart under a letter
_LONGEST_JOINED = 130  # letters of conditions that share a line
_MOST_FOLDED = 8  # items of a list that is given in place of the formula for it
_ORDERS = {
    (numbers.LESS, False): ("less than", "before"),
    (numbers.AT_MOST, False): ("at most", "no later than"),
    (numbers.LESS, True): ("more than", "after"),
    (numbers.AT_MOST, True): ("at least", "no earlier than"),
}


@define
class Agenda:
    """The rules, steps and actions that the text has named, each of which is explained once."""

    waiting: list[Topic] = Factory(list)
    named: set[str] = Factory(set)
    called: set[str] = Factory(set)  # the steps that generated words tell a player to carry out
    letters: Iterator[int] = Factory(lambda: itertools.count(1))  # for the parts that are set apart
    lets: set[Span] = Factory(set)  # the `let` names that have been explained under the current topic

    def add(self, topic: Topic) -> None:
        if topic.name not in self.named:
            self.named.add(topic.name)
            self.waiting.append(topic)

    def begin_topic(self) -> None:
        self.letters, self.lets = itertools.count(1), set()


@frozen
class Reader:
    """Reads formulas at one place in the rules, where the local names have certain words."""

    survey: Survey
    agenda: Agenda = Factory(Agenda)
    names: Mapping[m.Var, Phrase] = Factory(lambda: {m.ME: YOU})

    def given(self, params: Iterable[m.Var], args: Iterable[Phrase]) -> Reader:
        return evolve(self, names={**self.names, **dict(zip(params, args, strict=False))})

    def aside(self) -> Reader:
        """Return a reader whose words are only tried out: they put nothing on this agenda."""
        return evolve(self, agenda=Agenda())

    def local(self, var: m.Var) -> Phrase:
        if var in self.names:
            return self.names[var]
        if var.type is TRUTH:
            return Phrase(quoted(var.name))
        noun = variable_noun(var)
        is_several = isinstance(var.type, List) and is_plural(noun)
        return Phrase(f"the {noun}", is_plural=is_several, possessive="" if noun.endswith("s") else f"the {noun}'s")

    def within(self, words: Phrase, grip: Grip, noun: str = "condition") -> Phrase:
        """Return a phrase that holds together at least so tightly: as it is, in brackets, or as a letter with a note."""
        if words.grip >= grip:
            return words
        if not (words.points or words.has_brackets) and len(words.text) <= _LONGEST_BRACKETED:
            return evolve(phrase("(", words, ")", is_plural=words.is_plural), has_brackets=True)
        name = f"{noun} {letters(next(self.agenda.letters)).upper()}"
        if noun == "condition":
            return Phrase(f"{name} is met", Grip.CLAUSE, notes=(phrase(f"here, {name} is that ", words),))
        return Phrase(name, notes=(phrase(f"here, {name} is ", words),))

    def part(self, formula: m.Expr, grip: Grip = Grip.TIGHT) -> Phrase:
        """Word a value that is one part of a longer phrase."""
        return self.within(
            self.value(formula), grip, "list" if isinstance(formula.type, List) else type_noun(formula.type)
        )

    def clause(self, formula: m.Expr, denied: bool = False) -> Phrase:
        """Word a condition that more words will follow."""
        return self.within(self.condition(formula, denied), Grip.LOOSE)

    # What is settled before play

    def settled(self, formula: m.Expr) -> Constant | None:
        """Return a formula's value if the settings decide it, whatever the number of players. The exact reading has none."""
        if self.survey.is_exact:
            return None
        try:
            value = evaluate(formula)
        except RulesError:
            return None
        is_open = len(self.survey.model.player_counts) > 1
        return None if is_open and any(part.type == List(PLAYER) for part in m.within(formula)) else value

    def truth(self, formula: m.Expr) -> bool | None:
        """Return a condition's value if it is settled before play, as one of its operands may settle it."""
        if isinstance(formula, m.Logic):
            parts, decisive = [self.truth(each) for each in formula.operands], formula.connective is Connective.OR
            return decisive if decisive in parts else None if None in parts else not decisive
        if isinstance(formula, m.Call) and formula.builtin is numbers.NOT:
            return None if (inner := self.truth(formula.args[0])) is None else not inner
        if isinstance(formula, m.Apply) and not formula.args:
            return self.truth(formula.rule.body)
        return None if (value := self.settled(formula)) is None else bool(value)

    def _folded(self, formula: m.Expr) -> Phrase | None:
        """Return the words for a settled formula's value, if it is short and the formula names no board or described rule."""
        if isinstance(formula, m.Const | m.Local | m.Ref | m.Text) or formula.type is TEXT:
            return None
        if (value := self.settled(formula)) is None or isinstance(item_type(formula.type), List):
            return None
        if isinstance(value, tuple) and (len(value) > _MOST_FOLDED or isinstance(item_type(formula.type), Square)):
            return None
        is_term = isinstance(formula, m.Apply) and self.survey.words(formula.rule.name)
        return None if is_term else self.constant(formula.type, value)

    def constant(self, type: Type, value: Constant, last: str = "and") -> Phrase:
        wording = self.survey.wording
        if isinstance(type, List):
            return self._constants(type.item, value, last)
        if value == NONE:
            return Phrase("nothing")
        if isinstance(type, Piece):
            return Phrase(f"the {piece_words(wording, type.sort, value)}")
        if isinstance(type, Square) and type.board.per_player:
            owner = wording.name(PLAYER, value // type.board.topology.size)
            return Phrase(f"square {wording.name(type, value)} of the {noun_of(type.board.name)} of {owner}")
        return Phrase(f"square {wording.name(type, value)}" if isinstance(type, Square) else wording.name(type, value))

    def _constants(self, item: Type, values: Sequence[Constant], last: str) -> Phrase:
        if not values:
            return Phrase("nobody" if item is PLAYER else "nothing")
        if item is PLAYER and tuple(values) == tuple(range(self.survey.model.players)):
            return Phrase("the players", is_plural=True)
        if item is NUMBER and len(values) > 3 and tuple(values) == tuple(range(values[0], values[0] + len(values))):
            return Phrase(f"the numbers from {values[0]} to {values[-1]}", Grip.SERIES, is_plural=True)
        if isinstance(item, Piece) and len(values) > 3 and tuple(values) == item.sort.catalog.full_set:
            return Phrase(f"a full set of {plural(type_noun(item))}")
        return series([self.within(self.constant(item, each), Grip.SUM, "list") for each in values], last)

    # Values

    def value(self, formula: m.Expr) -> Phrase:
        if formula.type is TRUTH:
            if isinstance(formula, m.Const):
                return self._setting(formula) or self.constant(TRUTH, formula.value)
            return phrase("whether ", self.condition(formula), grip=Grip.LOOSE)
        return self._folded(formula) or self._value(formula)

    def _value(self, formula: m.Expr) -> Phrase:
        match formula:
            case m.Const():
                return self._setting(formula) or self.constant(formula.type, formula.value)
            case m.Local():
                return self.local(formula.var)
            case m.Ref():
                held = self.component(formula)
                if isinstance(formula.component, m.Token | m.Die):
                    return phrase("the face of " if isinstance(formula.component, m.Die) else "the position of ", held)
                return held
            case m.Call():
                return self._call(formula)
            case m.Arithmetic():
                return self._arithmetic(formula)
            case m.Conditional():
                return self._cases(formula)
            case m.MakePiece():
                return self._made_piece(formula)
            case m.TraitOf():
                assert isinstance(formula.piece.type, Piece)
                return self.part(formula.piece).owning(noun_of(formula.piece.type.sort.parts[formula.index].name))
            case m.Earlier():
                return phrase(self.part(formula.formula), " as it was before", grip=Grip.SERIES)
            case m.Afterwards():
                return phrase(self.part(formula.formula), " as it would be after this action", grip=Grip.SERIES)
            case m.Filter() | m.While() | m.Best():
                return self._selection(formula)
            case m.Map() | m.FlatMap():
                return self._mapping(formula)
            case m.Apply():
                return self._applied(formula)
            case m.Text():
                return self.text(formula)
            case m.Logic() | m.Some():
                return self.value(formula)
            case _:
                assert_never(formula)

    def _setting(self, formula: m.Const) -> Phrase | None:
        """Return the name of a setting, which the exact reading gives in place of its value."""
        is_named = self.survey.is_exact and formula.span.text in self.survey.model.settings
        return Phrase(f"the setting {quoted(formula.span.text)}") if is_named else None

    def text(self, formula: m.Text) -> Phrase:
        """Quote an author's text. What play fills in stands in square brackets."""
        bits: list[Bit] = []
        for part in formula.parts:
            if isinstance(part, str):
                bits.append(part)
            else:
                blank = self.part(part, Grip.LOOSE)
                if isinstance(part, m.Local) and blank.text == f"the {variable_noun(part.var)}":
                    blank = Phrase(variable_noun(part.var))  # the author's own article may stand before it
                bits += ["[", "your name" if blank == YOU else blank, "]"]
        return phrase('"', *bits, '"')

    def component(self, ref: m.Ref) -> Phrase:
        """Word a component itself: 'your hand', 'the size of the square', 'your pawn numbered 2'."""
        component, name = ref.component, component_noun(ref.component)
        if component.group and (key := _key_of(ref)):
            link = " numbered " if key.type is NUMBER else " for "
            one = "die" if isinstance(component, m.Die) and name == "dice" else name
            return phrase(self._owned(ref, one), link, self.part(key))
        return self._owned(ref, name)

    def _owned(self, ref: m.Ref, name: str) -> Phrase:
        has_owner = ref.component.on_board or ref.component.owner.copies_per_seat
        owner = groups.player_of(ref) if has_owner else None
        return self.part(owner).owning(name) if owner else Phrase(f"the {name}", is_plural=is_plural(name))

    def _made_piece(self, piece: m.MakePiece) -> Phrase:
        assert isinstance(piece.type, Piece)
        pairs = zip(piece.type.sort.traits, piece.traits, strict=True)
        parts = [phrase(f"whose {noun_of(trait.name)} is ", self.part(value, Grip.SUM)) for trait, value in pairs]
        return phrase(f"a {type_noun(piece.type)} ", series(parts), grip=Grip.SERIES)

    def _arithmetic(self, formula: m.Arithmetic) -> Phrase:
        first, [term, *others] = formula.first, formula.terms
        if isinstance(first, m.Const) and first.span == formula.span and not others:  # a minus sign
            return phrase("-" if isinstance(term.operand, m.Const) else "minus ", self.part(term.operand))
        bits: list[Bit] = [self.part(first)]
        for term in formula.terms:
            bits += [f" {OPERATORS[term.operator]} ", self.part(term.operand)]
            bits += [" rounded down"] if term.operator is Operator.DIVIDE else []
        return phrase(*bits, grip=Grip.SUM)

    def open_cases(self, formula: m.Conditional) -> tuple[list[m.Case], m.Expr]:
        """Return the cases that the settings leave open, and the result if none applies."""
        cases = []
        for case in formula.cases:
            if (truth := self.truth(case.condition)) is None:
                cases.append(case)
            elif truth:
                return cases, case.result
        return cases, formula.otherwise

    def _cases(self, formula: m.Conditional) -> Phrase:
        cases, otherwise = self.open_cases(formula)
        if not cases:
            return self.value(otherwise)
        points = [phrase("if ", self.clause(each.condition), ": ", self.value(each.result)) for each in cases]
        return listing("the first of these that applies", [*points, phrase("otherwise: ", self.value(otherwise))])

    def _call(self, call: m.Call) -> Phrase:
        builtin, args = call.builtin, call.args
        match builtin:
            case lists.LISTING if len(args) == 1 and args[0].span != call.span:
                return phrase("a list of just ", self.part(args[0]))
            case lists.AT if isinstance(container_of(args[0].type), m.Stack):
                return phrase(self._filled(call), " from the bottom", grip=Grip.SERIES)
            case lists.LISTING:
                return series([self.part(each) for each in args])
            case lists.CONCAT:
                return phrase(series([self.part(each) for each in args]), " together", grip=Grip.SERIES, is_plural=True)
            case lists.SUBSETS:
                size = self.part(args[1]) if args[1:] else "one or more"
                return phrase("the groups of ", size, " from ", self.part(args[0]), grip=Grip.SERIES, is_plural=True)
            case lists.ONLY if isinstance(args[0], m.Filter | m.While | m.Best):
                return self._selection(args[0], is_single=True)
            case lists.ONLY | lists.IN_FAMILY | boards.NUMBER_OF:
                return self.value(args[0])
            case lists.COUNT if container_of(args[0].type) or not self.aside().value(args[0]).is_plural:
                return phrase(f"the number of {plural(type_noun(_item(args[0])))} in ", self.part(args[0]))
            case lists.SUM | lists.MIN | lists.MAX | lists.FINGERPRINT:
                listed = series([self.part(each, Grip.SERIES if len(args) == 1 else Grip.TIGHT) for each in args])
                return phrase(WORDS[builtin].format(""), listed, grip=listed.grip)
            case lists.POSITION if args[0].type is PLAYER and _is_everyone(args[1]):
                return self.part(args[0]).owning("seat number")
            case boards.CELL if all(isinstance(each, m.Const) for each in args[1:]) and (square := _square_name(call)):
                return phrase(f"square {square} of ", self.part(args[0]))
            case boards.NUMBERED if not board_of(call.type).per_player:
                return phrase("the square numbered ", self.part(args[1]))
            case boards.TOUCHING:
                return phrase(
                    f"the places of the {noun_of(board_of(call.type).name)} that touch ",
                    self.part(args[0]),
                    is_plural=True,
                )
            case paths.REACHED | paths.DISTANCE | paths.LONGEST_PATH if isinstance(steps := args[-1], m.Map):
                onward = phrase(
                    f"here, a step goes from a {variable_noun(steps.var)} to any of ", self.value(steps.body)
                )
                return _with_notes(self._filled(call), [onward])
            case players.SEAT_AFTER:
                return self._neighbor(call)
            case players.OTHERS:
                player = self.part(args[0])
                return evolve(
                    Phrase("the other players") if player == YOU else phrase("the players other than ", player),
                    is_plural=True,
                )
        return self._filled(call)

    def _filled(self, call: m.Call) -> Phrase:
        """Word a built-in operation by filling in its line of the vocabulary."""
        bits: list[Bit] = []
        for at, (words, field, *_) in enumerate(string.Formatter().parse(WORDS[call.builtin])):
            bits += [words] if field is None else [words, self.part(call.args[int(field or at)])]
        grip = Grip.SERIES if call.builtin in TRAILING else Grip.TIGHT
        return phrase(*bits, grip=grip, is_plural=isinstance(call.type, List))

    def _neighbor(self, call: m.Call) -> Phrase:
        model, player = self.survey.model, self.part(call.args[0])
        if model.player_counts == (2,) and not self.survey.is_exact:
            return evolve(player.owning("opponent"), possessive="your opponent's" if player == YOU else "")
        side = next((side for side in ("left", "right") if call.span.text.endswith(side)), model.going)
        return (
            phrase(f"the player on your {side}") if player == YOU else phrase(f"the player to the {side} of ", player)
        )

    def among(self, var: m.Var, source: m.Expr, is_several: bool = False) -> Phrase:
        """Return 'card in your hand', or 'cards in your hand'."""
        noun, items = variable_noun(var), self.part(source, Grip.SERIES)
        link = "among" if items.is_plural and not container_of(source.type) else "in"
        return phrase(f"{plural(noun) if is_several else noun} {link} ", items)

    def for_which(self, formula: m.Expr) -> Phrase:
        """Word the condition on the items of a list. One that goes through another list is a point by itself."""
        words = self.condition(formula)
        while isinstance(formula, m.Call) and formula.builtin is numbers.NOT:
            formula = formula.args[0]
        return (
            listing(" for which this is true", [words]) if isinstance(formula, m.Some) else phrase(" for which ", words)
        )

    def _selection(self, formula: m.Filter | m.While | m.Best, is_single: bool = False) -> Phrase:
        if not formula.var.span and isinstance(formula.source, m.Call) and formula.source.builtin is players.OTHERS:
            return self.part(formula.source.args[0]).owning("partners")
        items = phrase("the ", self.among(formula.var, formula.source, not is_single))
        if isinstance(formula, m.Best):
            rest = phrase(" for which ", self.part(formula.body, Grip.SERIES), f" is {formula.extreme.value}")
        elif isinstance(formula, m.While):
            rest = phrase(
                ", in order, stopping before the first for which ",
                self.within(self.condition(formula.body, denied=True), Grip.CLAUSE),
            )
        else:
            rest = self.for_which(formula.body)
        return phrase(items, rest, grip=Grip.LOOSE, is_plural=not is_single)

    def _mapping(self, formula: m.Map | m.FlatMap) -> Phrase:
        var, source, body = formula.var, formula.source, formula.body
        if isinstance(body, m.Ref) and groups.is_whole(formula):
            name = component_noun(body.component)
            return evolve(
                self._owned(body, name if isinstance(body.component, m.Variable) else plural(name)), is_plural=True
            )
        if var.span:
            each = self.among(var, source)
            opening = "what is gathered for each " if isinstance(formula, m.FlatMap) else "one result for each "
            return phrase(opening, each, ", which is ", self.value(body), grip=Grip.LOOSE)
        if isinstance(source, m.Filter) and source.var is var:
            return phrase("the pieces on ", self.part(source.source), is_plural=True)
        if isinstance(body, m.Call) and body.builtin is boards.NUMBER_OF:
            return self.value(source)
        link = (
            "each of "
            if self.aside().value(source).is_plural and not container_of(source.type)
            else f"each {type_noun(var.type)} in "
        )
        return self.given([var], [phrase(link, self.part(source))]).value(body)

    # Rules

    def _applied(self, use: m.Apply) -> Phrase:
        if not use.rule.name:
            inner, notes = self._inside(use)
            return _with_notes(inner.value(use.rule.body), notes)
        self.agenda.add(use.rule)
        return self.term(use.rule, [self.part(each) for each in use.args])

    def _inside(self, use: m.Apply) -> tuple[Reader, list[Phrase]]:
        """Return the reader for the body of a nameless rule. A `let` name keeps its name, and is explained in a note."""
        match use.rule.params, use.args:
            case [m.Var(span=Span() as span) as var], [arg] if (
                span.start < arg.span.start and span.line == arg.span.line
            ):
                if span in self.agenda.lets:
                    return self, []
                self.agenda.lets.add(span)
                return self, [phrase("here, ", self.local(var), f" {self.local(var).be} ", self.value(arg))]
        return self.given(use.rule.params, [self.part(each) for each in use.args]), []

    def term(self, rule: m.Rule, args: Sequence[Phrase]) -> Phrase:
        """Word a use of a named rule that is not true or false: 'your "army"', 'the "worth" of the card'."""
        me, name = self.names[m.ME], noun_of(rule.name)
        is_several = isinstance(rule.body.type, List) and is_plural(name)
        is_of_square = "'s " in rule.name
        if not (is_of_square or rule.name in (keywords.SCORE, keywords.TEAM)):
            name = quoted(rule.name)
        if not args:
            return me.owning(name, is_several) if is_personal(rule) else Phrase(f"the {name}", is_plural=is_several)
        used = phrase(f"the {name} of ", series(args), grip=series(args).grip, is_plural=is_several)
        return phrase(used, " for ", me, grip=Grip.SERIES) if me != YOU and is_personal(rule) else used

    def test(self, rule: m.Rule, args: Sequence[Phrase], denied: bool = False) -> Phrase:
        """Word a use of a named rule that is true or false: '"fits" is true of the pyramid and the square'."""
        me = self.names[m.ME]
        is_of_me = is_personal(rule) and (not args or me != YOU)
        return _flag(rule.name, [*args, me] if is_of_me else args, denied)

    # Conditions

    def condition(self, formula: m.Expr, denied: bool = False) -> Phrase:
        match formula:
            case m.Const() if setting := self._setting(formula):
                return phrase(setting, " is off" if denied else " is on", grip=Grip.CLAUSE)
            case m.Const():
                return Phrase("this is always so" if bool(formula.value) != denied else "this is never so", Grip.CLAUSE)
            case m.Ref():
                return _flag(formula.component.name, self.subjects(formula), denied)
            case m.TraitOf(piece=piece) if isinstance(piece.type, Piece):
                return _flag(piece.type.sort.parts[formula.index].name, [self.part(piece)], denied)
            case m.Logic():
                return self._logic(formula, denied)
            case m.Some():
                return self._quantified(formula, denied)
            case m.Conditional():
                return self._conditional_test(formula, denied)
            case m.Apply():
                return self._applied_test(formula, denied)
            case m.Afterwards():
                return phrase("once this action is done, ", self.condition(formula.formula, denied), grip=Grip.LOOSE)
            case m.Earlier():
                return phrase("beforehand, ", self.condition(formula.formula, denied), grip=Grip.LOOSE)
            case m.Call() if found := self._comparison(formula, denied):
                return found
        return phrase(self._value(formula), " is false" if denied else " is true", grip=Grip.CLAUSE)

    def subjects(self, ref: m.Ref) -> list[Phrase]:
        """Return what a true-or-false value is about: its player or square, and its key in a group."""
        has_owner = ref.component.on_board or ref.component.owner.copies_per_seat
        parts = (groups.player_of(ref) if has_owner else None), _key_of(ref)
        return [self.part(each) for each in parts if each]

    def _applied_test(self, use: m.Apply, denied: bool) -> Phrase:
        rule, me = use.rule, self.names[m.ME]
        if rule.action:
            able = phrase(me, f" {'cannot' if denied else 'can'} take the action {quoted(rule.action)}")
            given = [phrase(" with ", series([self.part(each) for each in use.args]))] if use.args else []
            return phrase(able, *given, grip=Grip.CLAUSE)
        if not rule.name:
            inner, notes = self._inside(use)
            return _with_notes(inner.condition(rule.body, denied), notes)
        self.agenda.add(rule)
        return self.test(rule, [self.part(each) for each in use.args], denied)

    def _logic(self, formula: m.Logic, denied: bool) -> Phrase:
        operands = [each for each in formula.operands if self.truth(each) is None]
        if (truth := self.truth(formula)) is not None:
            return self.condition(m.Const(formula.span, TRUTH, truth), denied)
        parts = [self.condition(each, denied) for each in operands]
        needs_all = (formula.connective is Connective.AND) != denied
        if len(parts) == 1:
            return parts[0]
        if len(parts) == 2 and all(part.grip >= Grip.CLAUSE for part in parts):
            joined = (
                phrase(parts[0], ", and ", parts[1]) if needs_all else phrase("either ", parts[0], ", or ", parts[1])
            )
            if len(joined.text) <= _LONGEST_JOINED:
                return evolve(joined, grip=Grip.LOOSE)
        return listing("all of these are true" if needs_all else "at least one of these is true", parts)

    def _quantified(self, some: m.Some, denied: bool) -> Phrase:
        items, body = self.among(some.var, some.source), some.body
        if not denied:
            return phrase("for at least one ", items, ", ", self.condition(body), grip=Grip.LOOSE)
        if isinstance(body, m.Call) and body.builtin is numbers.NOT:
            return phrase("for every ", items, ", ", self.condition(body, denied=True), grip=Grip.LOOSE)
        return phrase("there is no ", items, self.for_which(body), grip=Grip.LOOSE)

    def _conditional_test(self, formula: m.Conditional, denied: bool) -> Phrase:
        cases, otherwise = self.open_cases(formula)
        if not cases:
            return self.condition(otherwise, denied)
        openings: list[Bit] = [*(phrase("if ", self.clause(each.condition)) for each in cases), "otherwise"]
        results = [*(each.result for each in cases), otherwise]
        points = (
            phrase(opening, ", the test is that ", self.condition(result, denied))
            for opening, result in zip(openings, results, strict=True)
        )
        return listing("the test in the first of these cases that applies is passed", points)

    def _comparison(self, call: m.Call, denied: bool) -> Phrase | None:
        args, negation = call.args, " not" if denied else ""
        match call.builtin:
            case numbers.NOT:
                return self.condition(args[0], not denied)
            case numbers.IS if args[0].type is TRUTH:
                opening = "exactly one of these is true" if denied else "these are both true or both false"
                return listing(opening, map(self.condition, args))
            case numbers.IS if isinstance(args[1], m.Const) and args[1].value == NONE:
                if isinstance(args[0], m.Ref):
                    return self._predicated(args[0], " set" if denied else " not set")
                return phrase(
                    self.part(args[0], Grip.SERIES), " exists" if denied else " does not exist", grip=Grip.CLAUSE
                )
            case numbers.IS:
                return self._predicated(args[0], f"{negation} ", self.part(args[1], Grip.SERIES))
            case numbers.LESS | numbers.AT_MOST:
                return self._order(call, denied)
            case lists.EMPTY:
                return self._predicated(args[0], f"{negation} empty")
            case lists.CONTAINS if isinstance(each := args[1], m.Map) and not (each.var.span or groups.is_whole(each)):
                link = f"{'any' if denied else 'at least one'} {type_noun(each.var.type)} in "
                held = self.given([each.var], [phrase(link, self.part(each.source))]).part(each.body, Grip.SERIES)
                return self._predicated(args[0], f"{negation} ", held)
            case lists.CONTAINS:
                return self._predicated(args[0], negation, self._alternatives(args[1]))
            case players.OVER | players.KNOWS:
                return phrase("it is not so that " if denied else "", self._filled(call), grip=Grip.CLAUSE)
        return None

    def _predicated(self, subject: m.Expr, *predicate: Bit) -> Phrase:
        words = self.part(subject, Grip.SERIES)
        return phrase(words, f" {words.be}", *predicate, grip=Grip.CLAUSE)

    def _alternatives(self, items: m.Expr) -> Phrase:
        """Return what follows 'is' for being in a list: ' 1 or 2', ' in your hand', ' one of the rivals'."""
        if isinstance(items, m.Call) and items.builtin is lists.LISTING:
            return phrase(" ", series([self.part(each) for each in items.args], "or"))
        if (
            isinstance(items, m.Const)
            and not self._setting(items)
            and 0 < len(items.value) <= 3
            and items.type != List(PLAYER)
        ):
            return phrase(" ", self.constant(items.type, items.value, "or"))
        words = self.part(items, Grip.SERIES)
        return phrase(" one of " if words.is_plural and not container_of(items.type) else " in ", words)

    def _order(self, call: m.Call, denied: bool) -> Phrase:
        left, right = call.args
        is_turned = (
            left.span.source is right.span.source and right.span.start < left.span.start
        )  # it was written with >
        left, right = (right, left) if is_turned else (left, right)
        builtin = (
            {numbers.LESS: numbers.AT_MOST, numbers.AT_MOST: numbers.LESS}[call.builtin] if denied else call.builtin
        )
        of_numbers, of_words = _ORDERS[builtin, is_turned != denied]
        if not (isinstance(left.type, Word) and isinstance(right.type, Word)):
            return self._predicated(left, f" {of_numbers} ", self.part(right, Grip.SERIES))
        order = self.constant(List(left.type), sorted(left.type.codes | right.type.codes))
        compared = self._predicated(left, f" {of_words} ", self.part(right, Grip.SERIES))
        return _with_notes(compared, [phrase("here, the order is ", order)])


def _flag(name: str, subjects: Sequence[Phrase], denied: bool) -> Phrase:
    about = [phrase(" of ", series(subjects))] if subjects else []
    return phrase(f"{quoted(name)} is {'false' if denied else 'true'}", *about, grip=Grip.CLAUSE)


def _with_notes(words: Phrase, notes: Sequence[Phrase]) -> Phrase:
    return evolve(words, notes=(*notes, *words.notes))


def _key_of(ref: m.Ref) -> m.Expr | None:
    """Return the formula that picks a member out of its group."""
    match ref.owner:
        case m.Call(builtin=players.COPY_OF, args=(_, _, m.Call(args=(key, _)))):
            return key
    return None


def _item(items: m.Expr) -> Type:
    return items.type.item if isinstance(items.type, List) else items.type


def _is_everyone(formula: m.Expr) -> bool:
    return (
        isinstance(formula, m.Const)
        and formula.type == List(PLAYER)
        and formula.value == tuple(range(len(formula.value)))
    )


def _square_name(cell: m.Call) -> str:
    assert isinstance(cell.type, Square)
    topology = cell.type.board.topology
    index = topology.unless_hole(topology.shape.at(*map(evaluate, cell.args[1:])))
    return "" if index is None else topology.name(index)
