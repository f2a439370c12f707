"""Words for a formula that has a value: a number, a player, a piece, a square, a list or a text."""

from __future__ import annotations

import re
from typing import assert_never

from attrs import evolve

from gdl import model as m
from gdl.builtins import boards, lists, numbers, players
from gdl.diagnostics import listed
from gdl.keywords import Operator
from gdl.model.builtin import Constant, Form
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
    item_type,
)
from gdl.syntax import tree as t

from ..display.naming import piece_words
from ..display.wording import indefinite, is_plural, ordinal, plural, singular, spoken
from . import clauses, selections, terms
from .english import YOU, Phrase
from .scope import Scope, component_noun, type_noun, variable_noun
from .vocabulary import OPERATORS, WORDS

_NAMES = {
    players.ACTIVE: Phrase("the player whose turn it is"),
    players.PREVIOUS: Phrase("the player who took the last turn"),
    players.WINNERS: Phrase("the winners", is_plural=True),
    players.TURN_NUMBER: Phrase("the number of turns begun"),
}
EVERYONE = Phrase("the players", is_plural=True, possessive="all the players'")
_LONGEST_LIST = 6  # of a kind's words that are spelled out where the kind's name would do


def noun(scope: Scope, formula: m.Expr, last: str = "and") -> Phrase:
    """Words a formula as a noun phrase. `last` is the word that stands before the last item of a list."""
    if formula.type is TRUTH:
        return Phrase(f"whether {clauses.clause(scope, formula).text}", is_loose=True)
    if _is_better_folded(scope, formula) and (value := scope.value(formula)) is not None:
        return constant(scope, formula.type, value, last)
    match formula:
        case m.Const():
            return _written_constant(scope, formula, last)
        case m.Local():
            return scope.phrase(formula.var)
        case m.Ref(component=m.Die()) if formula.type is NUMBER and not formula.component.group:
            return Phrase(f"the number on {reference(scope, formula).text}")
        case m.Ref():
            return reference(scope, formula)
        case m.Call():
            return _call(scope, formula, last)
        case m.Arithmetic():
            return _arithmetic(scope, formula)
        case m.Conditional():
            return _conditional(scope, formula, last)
        case m.MakePiece():
            return _piece(scope, formula)
        case m.TraitOf():
            assert isinstance(formula.piece.type, Piece)
            trait = formula.piece.type.sort.traits[formula.index]
            return noun(scope, formula.piece).owning(
                f'"{spoken(trait.name)}" text' if trait.type is TEXT else spoken(trait.name)
            )
        case m.Earlier():
            return Phrase(f"{noun(scope, formula.formula).closed} beforehand")
        case m.Afterwards():
            return Phrase(f"{noun(scope, formula.formula).closed} after the move")
        case m.Filter(source=m.Call(builtin=players.OTHERS, args=(player, _))) if not formula.var.span:
            return noun(scope, player).owning("partners")
        case m.Filter() | m.While() | m.Best():
            chosen = selections.selection(scope, formula, name := plural(variable_noun(formula.var)))
            is_short = re.fullmatch(rf"{name} of that \w+( in [\w']+( [\w']+){{1,2}})?", chosen)
            return Phrase(f"the {chosen}", True, is_loose=not is_short)
        case m.Map() | m.FlatMap():
            return _mapping(scope, formula)
        case m.Apply():
            return terms.value(scope, formula, last)
        case m.Text():
            return Phrase(f'"{text(scope, formula)}"')
        case m.Logic() | m.Some():
            raise AssertionError("these are true or false")
        case _:
            assert_never(formula)


def _is_better_folded(scope: Scope, formula: m.Expr) -> bool:
    if isinstance(formula, m.Const) or (isinstance(formula, m.Apply) and scope.survey.words(formula.rule.name)):
        return False
    if isinstance(formula.type, List):
        item = formula.type.item
        return item is NUMBER or isinstance(item, Word) or (isinstance(item, Piece) and bool(scope.names))
    if isinstance(formula.type, Square):
        return not formula.type.board.per_player
    return formula.type is not TEXT and (formula.type is not PLAYER or bool(scope.names))


def _written_constant(scope: Scope, formula: m.Const, last: str) -> Phrase:
    declaration = scope.survey.rules.declaration(formula.span.text)
    if isinstance(formula.type, List) and isinstance(line := formula.type.item, List) and isinstance(line.item, Square):
        for name, paths in line.item.board.links.items():
            if paths == formula.value:
                return Phrase(f"the {spoken(name)}", is_plural(name))
    if isinstance(formula.type, List) and declaration:
        is_long_kind = isinstance(declaration, t.Kind) and len(formula.value) > _LONGEST_LIST
        if is_long_kind or isinstance(declaration, t.Piece | t.Links) and len(formula.value) > 1:
            return Phrase(f"the {plural(spoken(declaration.name.text).lower())}", is_plural=True)
    return constant(scope, formula.type, formula.value, last)


def constant(scope: Scope, type: Type, value: Constant, last: str = "and") -> Phrase:
    survey = scope.survey
    if isinstance(type, List):
        if type.item is PLAYER and len(value) == survey.model.players:
            return EVERYONE
        if type.item is NUMBER and len(value) > 3 and value == tuple(range(value[0], value[0] + len(value))):
            return Phrase(f"{value[0]} to {value[-1]}", is_plural=True)
        items = [constant(scope, type.item, each).text for each in value]
        if isinstance(type.item, List):
            items = [f"({each})" for each in items]
        return Phrase(listed(items, last) or "nothing", is_plural=len(items) > 1)
    if value == NONE:
        return Phrase("nobody" if type is PLAYER else "none")
    if type is PLAYER and scope.names:
        return Phrase(scope.names[value])
    if type is TEXT:
        return Phrase(f'"{survey.wording.constant(value)}"')
    if isinstance(type, Piece):
        name = piece_words(survey.wording, type.sort, value)
        if any(trait.type is TEXT for trait in type.sort.member(value)[0].traits):
            return Phrase(f'"{name}"')
        return Phrase(name if name.startswith("the ") else f"the {name}")
    return Phrase(survey.wording.name(type, value))


def reference(scope: Scope, ref: m.Ref, whole: bool = False) -> Phrase:
    """Words a reference to a component. If `whole` is true, it stands for the component's whole group."""
    name, owner, group = component_noun(ref.component, scope.survey.model), ref.owner, ref.component.group
    if group and isinstance(owner, m.Call):
        player, _, place = owner.args
        owner = player if group.copies_per_seat else None
        if whole:
            name = plural(name) if group.key_type is NUMBER else name
        else:
            key = noun(scope, place.args[0] if isinstance(place, m.Call) else place).closed
            if key.isdigit():
                return (
                    Phrase(f"{singular(name)} {key}")
                    if not owner
                    else noun(scope, owner).owning(f"{singular(name)} {key}")
                )
            held = noun(scope, owner).owning(name).text if owner else f"the {name}"
            return Phrase(f"{held} for {key}")
    return noun(scope, owner).owning(name) if owner else Phrase(f"the {name}", is_plural(name))


def _call(scope: Scope, call: m.Call, last: str) -> Phrase:
    builtin, args = call.builtin, call.args
    if builtin in _NAMES:
        return _NAMES[builtin]
    if builtin is lists.ONLY and isinstance(chosen := args[0], m.Filter | m.While | m.Best):
        return Phrase(f"the {selections.selection(scope, chosen, variable_noun(chosen.var))}", is_loose=True)
    if builtin is lists.FIRST and isinstance(chosen := args[0], m.Filter):
        return Phrase(f"the first {selections.selection(scope, chosen, variable_noun(chosen.var))}", is_loose=True)
    if builtin in (lists.LISTING, lists.CONCAT):
        items = [noun(scope, each, last) for each in args if scope.value(each) != ()] or [Phrase("nothing")]
        return items[0] if len(items) == 1 else Phrase(listed((each.closed for each in items), last), is_plural=True)
    if builtin in (lists.MIN, lists.MAX) and (bounded := _bounded(scope, call)):
        return bounded
    parts = [noun(scope, each) for each in args]
    return _of_players(scope, call, parts) or _of_boards(scope, call, parts) or _of_lists(scope, call, parts)


def _bounded(scope: Scope, call: m.Call) -> Phrase | None:
    """Words `min(x, 10)` as "x, but at most 10", and `max` likewise. Returns None unless one of the two is fixed."""
    both = call.args[0]
    if not (isinstance(both, m.Call) and both.builtin is lists.LISTING and len(both.args) == 2):
        return None
    free, bound = sorted(both.args, key=lambda each: scope.value(each) is not None)
    if scope.value(bound) is None:
        return None
    limit = "at most" if call.builtin is lists.MIN else "at least"
    inner = noun(scope, free).text
    return Phrase(
        f"{inner}{' and' if ', but at ' in inner else ', but'} {limit} {noun(scope, bound).text}", is_loose=True
    )


def _of_players(scope: Scope, call: m.Call, parts: list[Phrase]) -> Phrase | None:
    model, builtin = scope.survey.model, call.builtin
    if builtin is players.OTHERS:
        is_mine = parts[0] == scope.me
        return Phrase("the other players" if is_mine else f"the players other than {parts[0].closed}", is_plural=True)
    if builtin is players.SEAT_AFTER:
        if model.player_counts == (2,):
            return parts[0].owning("opponent")
        other_way = "right" if model.going == "left" else "left"
        side = model.going if scope.value(call.args[2]) == 1 else other_way
        if model.players == 2:  # the model cannot tell the two sides apart
            side = "right" if call.span.text.endswith("right") else "left"
        return Phrase(f"the player on {parts[0].owning(side).text}")
    if builtin is lists.POSITION and parts[1] is EVERYONE:
        return parts[0].owning("seat number")
    return None


def _of_boards(scope: Scope, call: m.Call, parts: list[Phrase]) -> Phrase | None:
    builtin, first = call.builtin, parts[0]
    if builtin is boards.NUMBER_OF:
        return first.owning("square") if is_token(call.args[0]) else first
    if builtin is boards.NUMBERED:
        return evolve(parts[1], text=f"square {parts[1].text}") if parts[1].text.isdigit() else parts[1]
    if builtin is boards.CELL:
        topology, at = board_of(call.type).topology, [scope.value(each) for each in call.args[1:]]
        if at[0] and at[1] and (square := topology.shape.at(at[0], at[1])) is not None:
            return Phrase(f"{topology.name(square)} of {first.closed}")
        column, row = (
            f"{word} {part.closed}"
            if not part.text.endswith(word)
            else part.text.replace(f"the {word}", f"that {word}")
            for word, part in zip(("column", "row"), parts[1:], strict=True)
        )
        return Phrase(f"the square of {first.closed} in {column} and {row}")
    if builtin is boards.PIECE:
        held = type_noun(call.type)
        return Phrase(
            f"the {plural(held) if first.is_each else held} on {first.closed}", first.is_each, is_each=first.is_each
        )
    if builtin is boards.PIECES:
        return Phrase(f"the {plural(type_noun(item_type(call.type)))} on {first.closed}", is_plural=True)
    if builtin is boards.SQUARE_OF:
        return first.owning("square")
    if builtin is boards.LINES:
        return Phrase(f"the straight lines of {parts[1].closed} squares on {first.closed}", is_plural=True)
    if builtin is boards.SIDES:
        return Phrase(f"the squares that share a side with {first.closed}", is_plural=True)
    if builtin is boards.DIAGONALS:
        return first.owning("long diagonals")
    return None


def _of_lists(scope: Scope, call: m.Call, parts: list[Phrase]) -> Phrase:
    builtin, first, words = call.builtin, parts[0], [each.closed for each in parts]
    if builtin in (lists.TOP, lists.BOTTOM):
        return Phrase(f"the {builtin.name} {type_noun(call.type)} of {first.closed}")
    if builtin.form is Form.ATTRIBUTE:
        return first.owning(builtin.name)
    if builtin is lists.COUNT:
        counted = call.args[0].body if isinstance(call.args[0], m.FlatMap) else call.args[0]
        held = plural(type_noun(item_type(call.args[0].type)))
        is_heap = isinstance(counted, m.Ref) and isinstance(counted.component, m.Heap)
        if not first.is_plural or (is_heap and held not in first.text.split()):  # a pile called `books` holds cards
            return Phrase(f"the number of {held} in {first.closed}")
        return Phrase(f"the number of {bare(first)}", is_loose=first.is_loose)
    if builtin is lists.AT:
        if (place := scope.value(call.args[1])) is not None:
            return Phrase(f"the {ordinal(place)} of {first.closed}")
        if isinstance(lines := call.args[0], m.Call) and lines.builtin in (boards.ROWS, boards.COLUMNS):
            line, board = singular(lines.builtin.name), noun(scope, lines.args[0]).closed
            return Phrase(f"that {line} of {board}" if words[1] == f"the {line}" else f"{line} {words[1]} of {board}")
        return Phrase(f"whichever of {first.closed} is numbered by {words[1]}", is_loose=True)
    if builtin is lists.RANGE:
        return Phrase(f"{words[0]} to {words[1]}", is_plural=True)
    if builtin is lists.MINUS:
        return Phrase(f"{words[0]} apart from {words[1]}", is_plural=True, is_loose=True)
    if builtin is lists.COPIES:
        return Phrase(
            f"{words[0]} {'of' if first.text.isdigit() else 'copies of'} {_as_several(parts[1])}", is_plural=True
        )
    if builtin is lists.SUBSETS:
        held = plural(type_noun(item_type(call.args[0].type)))
        source = f"of {words[0]}" if words[0].endswith(f" {held}") else f"{held} from {words[0]}"
        return Phrase(f"{words[1] if len(words) > 1 else 'one or more'} {source}", is_plural=True)
    if builtin in (lists.IN_FAMILY, lists.ONLY):
        return first
    gap = call.args[0]
    is_gap = isinstance(gap, m.Arithmetic) and [term.operator for term in gap.terms] == [Operator.MINUS]
    if builtin is numbers.ABS and is_gap:
        pair = (noun(scope, each).closed for each in m.subformulas(gap))
        return Phrase(f"the difference between {listed(pair)}", is_loose=True)
    if builtin in (lists.FIRST, lists.LAST) and first is EVERYONE:
        return Phrase(f"the {builtin.name} player")
    if len(builtin.params) == 1:
        return Phrase(WORDS[builtin].format(listed(words)), isinstance(call.type, List))
    return Phrase(WORDS[builtin].format(*words), isinstance(call.type, List), is_loose=builtin is numbers.REMAINDER)


def bare(several: Phrase) -> str:
    """Returns a phrase without its own article. In "the rival's pawns" the article is the rival's, so it stays."""
    return several.text if "'" in " ".join(several.text.split()[:3]) else several.text.removeprefix("the ")


def _as_several(piece: Phrase) -> str:
    for start in ("one of ", "a ", "an "):
        if piece.text.startswith(start):
            return plural(piece.text.removeprefix(start))
    return piece.closed


def is_token(formula: m.Expr) -> bool:
    return isinstance(formula, m.Ref) and isinstance(formula.component, m.Token)


def _arithmetic(scope: Scope, formula: m.Arithmetic) -> Phrase:
    words, adds = noun(scope, formula.first).closed, False
    if words == "0" and formula.terms[0].operator is Operator.MINUS:
        words = ""
    for term in formula.terms:
        is_product = term.operator in (Operator.TIMES, Operator.DIVIDE)
        if adds and is_product:
            words = f"({words})"
        adds = not is_product
        words = f"{words} {OPERATORS[term.operator]} {noun(scope, term.operand).closed}".lstrip()
        if term.operator is Operator.DIVIDE:
            words += " (rounded down)"
    return Phrase(words, is_loose=True)


def open_cases(scope: Scope, formula: m.Conditional) -> tuple[list[m.Case], m.Expr]:
    """Returns the cases that the settings do not settle, and the result if none of them holds."""
    cases: list[m.Case] = []
    for case in formula.cases:
        settled = scope.truth(case.condition)
        if settled:
            return cases, case.result
        if settled is None:
            cases.append(case)
    return cases, formula.otherwise


def _conditional(scope: Scope, formula: m.Conditional, last: str) -> Phrase:
    cases, otherwise = open_cases(scope, formula)
    if not cases:
        return noun(scope, otherwise, last)
    each = [
        f"{noun(scope, case.result, last).closed} if {clauses.clause(scope, case.condition).text}" for case in cases
    ]
    words = f"{'; '.join(each)}{';' if len(each) > 1 else ','} and otherwise {noun(scope, otherwise, last).text}"
    return Phrase(words, isinstance(formula.type, List), is_loose=True)


def _piece(scope: Scope, formula: m.MakePiece) -> Phrase:
    assert isinstance(formula.type, Piece)
    name, traits = type_noun(formula.type), formula.type.sort.traits
    if [trait.type for trait in traits] == [PLAYER]:
        return Phrase(f"one of {noun(scope, formula.traits[0]).owning(plural(name)).text}")
    if all(isinstance(trait.type, Word) for trait in traits) and len(traits) == 1:
        return Phrase(f"{indefinite(name)} of {noun(scope, formula.traits[0]).closed}")
    parts = (
        f"whose {spoken(trait.name)} is {noun(scope, each).closed}"
        for trait, each in zip(traits, formula.traits, strict=True)
    )
    return Phrase(f"{indefinite(name)} {listed(parts)}")


def _mapping(scope: Scope, formula: m.Map | m.FlatMap) -> Phrase:
    body, var = formula.body, formula.var
    if isinstance(body, m.Ref) and (group := body.component.group) and not var.span and var.name == "key":
        whole = reference(scope, body, whole=True)
        if formula.source.span is group.span:
            return evolve(whole, is_plural=True)
        return Phrase(f"{whole.text} for {noun(scope, formula.source).closed}", is_plural=True)
    if not var.span:  # as in `players' hand`
        source = evolve(noun(scope, formula.source), is_each=True)
        return evolve(noun(scope.bind(var, source), body), is_plural=True, is_each=False)
    each = selections.among(scope, variable_noun(var), formula.source, var)
    return Phrase(f"{noun(scope, body).text}, for each {each}", is_plural=True, is_loose=True)


def text(scope: Scope, formula: m.Text) -> str:
    """Words a text, describing in square brackets whatever is filled in during play."""
    words = ""
    for part in formula.parts:
        if isinstance(part, str):
            words += part
        elif (value := scope.value(part)) is not None and item_type(part.type) is not PLAYER:
            words += scope.survey.wording.constant(value if part.type is TEXT else [(part.type, value)])
        else:
            filled = noun(scope, part)
            words += "[your name]" if filled == YOU else f"[{filled.text}]"
    return words
