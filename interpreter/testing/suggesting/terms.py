"""The formulas to watch in a game, written as a rule file would write them, and the moments at which to watch them.

A formula here is only a guess. One that does not load, or that fails in play, is dropped.
"""

from __future__ import annotations

import enum
import itertools
import math
from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from gdl import model as m
from gdl.analysis.walking import reachable, statements
from gdl.model.topology import Track
from gdl.model.types import NUMBER, PLAYER, List, Piece, Square, Word
from gdl.syntax import tree as t

from ...runtime.compiled import CompiledGame
from ..to_example.drafts import unused_name

_MOST_COMPONENTS = 16
_MOST_ROUTINES = 12
_MOST_RULES = 8
WON = "me is in winners"


class Role(enum.Enum):
    HELD = enum.auto()  # what one player or the table has; its change in a step is watched too
    TOTAL = enum.auto()  # what all the players have between them, which may be conserved
    ACTIVES = enum.auto()  # what the active player has, which matters where others act
    RULE = enum.auto()  # one of the game's own rules
    SEEN = enum.auto()  # anything else; only its value is watched


@frozen
class Term:
    text: str
    subject: str  # the name of the component, rule or part that it is about
    role: Role = Role.SEEN
    bounds: tuple[float, float] = (-math.inf, math.inf)  # those that the declarations guarantee
    is_on_track: bool = False  # it is a square, and is watched as that square's number

    @property
    def watched(self) -> str:
        return f"{self.text} + 0" if self.is_on_track else self.text


@frozen
class Moment:
    name: str  # of the action, step or phase; "" for every decision
    parts: tuple[str, ...] = ()

    @property
    def words(self) -> str:
        """What stands between a property's name and its `=`."""
        return f" after {self.name}" * bool(self.name) + f"({', '.join(self.parts)})" * bool(self.parts)


ALWAYS, TURN, PLAY = Moment(""), Moment("turn"), Moment("play")


def terms_by_moment(game: CompiledGame) -> dict[Moment, list[Term]]:
    model = game.model
    written = {each.key for summary in game.lowered.analysis.summaries.values() for each in summary.writes}
    changing = [each for each in model.components if each.key in written][:_MOST_COMPONENTS]
    own = [term for each in changing for term in _held(each, "my ")]
    others = [term for each in changing if model.players > 1 for term in _together(each, "others' ", Role.HELD)]
    totals = [term for each in changing for term in _together(each, "players' ", Role.TOTAL)]
    boards = [each for each in model.components if isinstance(each, m.Board)]
    lines = [term for each in boards for term in _of_lines(model, each)]
    fitting = [term for each in model.components for term in _of_fit(model, each)]
    secrets = [Term(f"knows(my left, {_place(each, 'my ')})", each.name) for each in changing if not each.is_open]
    rules = list(_rules(model, [each for each in changing if each.on_board]))
    state = [*own, *others, *secrets, *rules]
    seats = [Term(each, "active") for each in ("me", "active")]
    result = [Term(WON, "winners"), Term("count(winners)", "winners", bounds=(0, model.players))]
    found = {ALWAYS: [*own, *totals, *fitting, *lines, *secrets, *rules], PLAY: [*result, *seats, *own, *lines]}
    if model.turn:
        found[TURN] = [*state, *lines, Term("me", "previous"), *_following(model)]
    at_once = statements((line.body for line in reachable(model, None) if isinstance(line, m.AtOnce)), offers=True)
    sealed = {each.name for each in _run_by(at_once)}  # in these, a player can look only at their own things
    for routine in _routines(model):
        names = tuple(each.name.text for each in model.rules.entries[routine.name].declaration.params)
        parts = [Term(name, name) for name in names]
        for name, var in zip(names, routine.main.params, strict=True):
            parts += _of_part(model, name, var, changing)
        actives = [term for each in changing if isinstance(each, m.Scalar) for term in _held(each, "active's ", True)]
        rest = own if routine.name in sealed else [*state, *(evolve(each, role=Role.ACTIVES) for each in actives)]
        found[Moment(routine.name, names)] = [*parts, *seats, *rest]
    return found


def _run_by(lines: Iterable[m.Stmt]) -> list[m.Routine]:
    """Return the actions that some lines offer, and then the steps that they do."""
    ordered = sorted(lines, key=lambda line: (line.span.source.name, line.span.start))
    offered = (action for line in ordered if isinstance(line, m.Offer) for action in line.actions)
    steps = [line.routine for line in ordered if isinstance(line, m.Do)]
    return [*(link.routine for action in offered for link in action.links), *steps]


def _routines(model: m.Model) -> list[m.Routine]:
    """Return the actions and steps that the file declares. Of an action that goes part by part, that is the whole one."""
    found = {}
    for routine in _run_by(reachable(model, None)):
        declaration = model.rules.declaration(routine.name)
        if declaration and len(declaration.params) == len(routine.main.params):
            found[routine.name] = routine
    return list(found.values())[:_MOST_ROUTINES]


def _its(owner: str, name: str) -> str:
    return f"{owner}' {name}" if owner.endswith("s") else f"{owner}'s {name}"


def _place(component: m.Component, owner: str) -> str:
    if component.on_board:
        return _its(_place(component.on_board, owner), component.name)
    return f"{owner}{component.name}" if component.owner.copies_per_seat else component.name


def _amount(component: m.Component, place: str) -> str | None:
    """Return a formula for how much a place holds, if that is a number."""
    if isinstance(component, m.Heap):
        return f"count({place})"
    if isinstance(component, m.Board):
        return f"count({place}'s pieces)" if component.sort else None
    return f"sum({place})" if component.holds is NUMBER or m.on_track(component.holds) else None


def _held(component: m.Component, owner: str, only_own: bool = False) -> Iterator[Term]:
    if only_own and not component.owner.copies_per_seat:
        return
    place = _place(component, owner)
    if isinstance(component, m.Scalar) and not (component.group or component.on_board):
        bounds = -math.inf, math.inf
        if isinstance(component.holds, Square) and (track := component.holds.board.track):
            bounds = track.first, track.first + component.holds.board.topology.size - 1
        elif component.domain and component.holds is NUMBER:
            ends = component.domain if isinstance(component.domain, range) else sorted(component.domain)
            bounds = ends[0], ends[-1]
        role = Role.SEEN if isinstance(component, m.Die) else Role.HELD
        yield Term(place, component.name, role, bounds, m.on_track(component.holds))
    elif amount := _amount(component, place):
        most = len(component.topology.squares) if isinstance(component, m.Board) else math.inf
        yield Term(amount, component.name, Role.HELD, (-math.inf if isinstance(component, m.Scalar) else 0, most))


def _together(component: m.Component, owners: str, role: Role) -> Iterator[Term]:
    """Yield how much several players have between them. A total also covers what the table has."""
    is_wanted = (component.owner.copies_per_seat or role is Role.TOTAL) and not isinstance(component, m.Die)
    if is_wanted and (amount := _amount(component, _place(component, owners))):
        is_single = isinstance(component, m.Scalar) and component.copies == 1 and not component.owner.copies_per_seat
        yield Term(component.name if is_single else amount, component.name, role, (0, math.inf))


def _of_lines(model: m.Model, board: m.Board) -> Iterator[Term]:
    """Yield how full a board's fullest row is, and the like."""
    shape = board.topology.shape
    if isinstance(shape, Track) or board.topology.names or not board.sort:
        return
    place, (line, square) = _place(board, "my "), (_local(model, each) for each in ("line", "square"))
    for lines in ("rows", "columns", "diagonals"):
        text = f"max(count(each {square} in {line} where {square} is not empty) for {line} in {place}'s {lines})"
        yield Term(text, board.name, bounds=(0, max(shape.width, shape.height)))


def _of_fit(model: m.Model, component: m.Component) -> Iterator[Term]:
    """Yield what may always be true of where things stand."""
    if isinstance(component, m.Token) and isinstance(component.holds, Square) and component.holds.board.arrows:
        yield Term(f"{_place(component, 'my ')}'s arrow is none", component.name)
    if isinstance(component, m.Board) and component.sort:
        piece, printed = _local(model, "piece"), _printed_on(model, component)
        for name in (trait.name for trait in component.sort.traits if trait.name in printed):
            pieces = f"{_place(component, 'my ')}'s pieces"
            yield Term(f"(every {piece} in {pieces} has {piece}'s {name} is {piece}'s square's {name})", component.name)
    declaration = model.rules.declaration(component.key)
    if (
        component.on_board
        and isinstance(component.holds, Word)
        and isinstance(declaration, t.Value)
        and declaration.domain
    ):
        place, line, word = _place(component.on_board, "my "), _local(model, "line"), _local(model, "word")
        for lines in ("rows", "columns"):
            has_each = f"every {word} in {declaration.domain.span.text} is in {line}'s {component.name}"
            yield Term(f"(every {line} in {place}'s {lines} has {has_each})", component.on_board.name)


def _printed_on(model: m.Model, board: m.Board) -> list[str]:
    values = [each.name for each in model.components if each.on_board is board and isinstance(each, m.Scalar)]
    return [*values, *model.square_rules.get(board, ())]


def _of_part(model: m.Model, name: str, var: m.Var, components: list[m.Component]) -> Iterator[Term]:
    """Yield what one part of an action or step has."""
    if var.type is PLAYER:
        yield from (term for each in components for term in _held(each, f"{name}'s ", only_own=True))
    elif isinstance(var.type, Piece):
        for trait in var.type.sort.traits:
            part = f"{name}'s {trait.name}"
            yield Term(f"count({part})" if isinstance(trait.type, List) else part, name)
    elif isinstance(var.type, Square):
        counted = {each.name for each in components if each.on_board and each.holds is NUMBER}
        for each in _printed_on(model, var.type.board):
            yield Term(f"{name}'s {each}", name, Role.HELD if each in counted else Role.SEEN)
        if var.type.board.sort:
            yield Term(f"{name}'s piece", var.type.board.name)


def _rules(model: m.Model, on_squares: list[m.Component]) -> Iterator[Term]:
    """Yield the game's own rules that have no parts, each as a value, as a list, and as squares that hold things."""
    in_play = model.rules.in_play()
    rules = (entry.declaration for key, entry in model.rules.entries.items() if key in in_play)
    for rule in [each for each in rules if isinstance(each, t.Rule) and not each.params and not each.each][
        :_MOST_RULES
    ]:
        yield from (Term(rule.key, rule.key, Role.RULE), Term(f"count({rule.key})", rule.key, Role.RULE, (0, math.inf)))
        for each, owner in itertools.product(on_squares, ("my ", "my left's ")):
            held = _its(f"{owner}{rule.key}", each.name)  # the rule may give one square, or a list of them
            yield from (Term(text, each.name, Role.RULE, (0, math.inf)) for text in (held, _amount(each, held)) if text)


def _following(model: m.Model) -> Iterator[Term]:
    if model.players > 2:
        yield Term(f"(if previous is none then me else previous's {model.going})", "previous")


def _local(model: m.Model, name: str) -> str:
    return unused_name(model.rules, name) if name in model.rules.entries else name
