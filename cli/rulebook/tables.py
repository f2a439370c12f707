"""A rule over a small kind, a sort of piece or a board's squares, worked out for each and set out as a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from gdl import model as m
from gdl.constants import Budget, evaluate
from gdl.diagnostics import RulesError, listed
from gdl.model.builtin import Constant
from gdl.model.topology import letters
from gdl.model.types import NONE, PLAYER, TEXT, TRUTH, List, Piece, Square, Word, item_type

from ..display.naming import piece_words
from ..display.wording import sentence, spoken
from .document import Table
from .formulas import Reader
from .phrases import noun_of, type_noun, variable_noun

Results = dict[int, Constant]
_MOST_VALUES, _MOST_ROWS, _MOST_IN_A_ROW = 400, 16, 13  # a rule with a larger table is put into words instead
_MOST_STEPS = 100_000  # to work out one table


def of_rule(reader: Reader, rule: m.Rule) -> Table:
    """Returns a table of a rule's results. It is empty if the rule depends on play, or the table would be too long."""
    if reader.survey.is_exact or len(rule.params) != 1 or rule.body.type is TEXT:
        return ()
    [var], wording = rule.params, reader.survey.wording
    codes = _codes(var)
    try:
        with Budget(_MOST_STEPS).shared():
            results = {code: evaluate(rule.body, {var: code}) for code in codes if len(codes) <= _MOST_VALUES}
    except RulesError:
        return ()
    heading, rows = variable_noun(var), None
    for name, aspect in _aspects(reader, var):
        if rows := _grouped(results, aspect):
            heading = name
            break
    type = var.type
    if not rows and isinstance(type, Piece):
        rows = _grouped(results, _piece_names(reader, var, results))
    rows = rows or _grouped(results, lambda code: wording.name(type, code))
    if not rows or len(rows) > _MOST_ROWS:
        return ()
    usual = max(rows, key=lambda result: len(rows[result]))
    if len(rows[usual]) > _MOST_IN_A_ROW // 2:
        del rows[usual]
        rows[usual] = [f"any other {heading}" if rows else f"every {heading}"]
    if any(len(names) > _MOST_IN_A_ROW for names in rows.values()):
        return ()
    body = ((listed(names, "or"), _result(reader, rule, result)) for result, names in rows.items())
    return (sentence(heading), sentence(noun_of(rule.name))), *body


def by_player(reader: Reader, rule: m.Rule) -> Table:
    """Returns a table for a rule that a player's seat settles, such as which side they play. Otherwise it is empty."""
    model = reader.survey.model
    if (
        reader.survey.is_exact
        or rule.params
        or len(model.player_counts) > 1
        or item_type(rule.body.type) in (PLAYER, TEXT, TRUTH)
    ):
        return ()
    try:
        results = [evaluate(rule.body, {m.ME: seat}) for seat in range(model.players)]
    except RulesError:
        return ()
    if len(set(results)) == 1 or isinstance(square := item_type(rule.body.type), Square) and square.board.per_player:
        return ()
    rows = (
        (reader.survey.wording.name(PLAYER, seat), reader.constant(rule.body.type, each).text)
        for seat, each in enumerate(results)
    )
    return ("For", sentence(spoken(rule.name))), *rows


def _result(reader: Reader, rule: m.Rule, result: Constant) -> str:
    if rule.body.type is TRUTH:
        return "yes" if result else "no"
    return reader.constant(rule.body.type, result).text


def _codes(var: m.Var) -> Sequence[int]:
    if isinstance(var.type, Word):
        return sorted(var.type.codes) if len(var.type.codes) > 1 else ()
    if isinstance(var.type, Piece):
        return range(var.type.sort.count)
    return var.type.board.topology.squares if isinstance(var.type, Square) else ()


def _aspects(reader: Reader, var: m.Var) -> list[tuple[str, Callable[[int], str]]]:
    """Returns the properties that might each settle a rule's value alone, such as a card's rank or a
    square's column.
    """
    type, wording = var.type, reader.survey.wording
    if isinstance(type, Square) and not type.board.track and not type.board.topology.names:
        shape = type.board.topology.shape
        return [("column", lambda at: letters(shape.column(at))), ("row", lambda at: str(shape.row(at)))]
    if not isinstance(type, Piece):
        return []
    sort = type.sort

    def trait_name(index: int) -> Callable[[int], str]:
        def name(code: int) -> str:
            value = sort.trait(code, index)
            if value in (NONE, ""):
                return type_noun(Piece(sort.member(code)[0]))
            return value if isinstance(value, str) else wording.name(sort.traits[index].type, value)

        return name

    singles = ((index, trait) for index, trait in enumerate(sort.traits) if not isinstance(trait.type, List))
    return [(spoken(trait.name), trait_name(index)) for index, trait in singles]


def _piece_names(reader: Reader, var: m.Var, results: Results) -> Callable[[int], str]:
    """Returns a function that names pieces.

    Pieces that share a trait and a result get one name, such as "any card whose suit is hearts".
    """
    assert isinstance(var.type, Piece)
    names = {code: piece_words(reader.survey.wording, var.type.sort, code) for code in results}
    usual = Counter(results.values()).most_common(1)[0][0] if results else None
    for trait, aspect in _aspects(reader, var):
        groups: dict[str, list[int]] = {}
        for code in results:
            groups.setdefault(aspect(code), []).append(code)
        for value, codes in groups.items():
            if len(codes) > 2 and len({results[code] for code in codes}) == 1 and results[codes[0]] != usual:
                names |= dict.fromkeys(codes, f"any {type_noun(var.type)} whose {trait} is {value}")
    return names.__getitem__


def _grouped(results: Results, name_of: Callable[[int], str]) -> dict[Constant, list[str]]:
    """Groups the names by their result. Returns nothing if one name has two different results."""
    by_name: dict[str, Constant] = {}
    for code, result in results.items():
        if by_name.setdefault(name_of(code), result) != result:
            return {}
    rows: dict[Constant, list[str]] = {}
    for name, result in by_name.items():
        rows.setdefault(result, []).append(name)
    return rows
