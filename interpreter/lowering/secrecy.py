"""What an action gives away or keeps secret about the choice that led to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gdl import model as m
from gdl.things import List, Square, Store


def _within(block: Iterable[m.Stmt]) -> Iterator[m.Stmt]:
    """Every statement, through the steps that are done, but not the actions that are offered."""
    pending, seen = list(block), set[m.Routine]()
    while pending:
        yield (s := pending.pop())
        match s:
            case m.Do() if s.routine not in seen:
                seen.add(s.routine)
                pending += _layers(s.routine)
            case m.If():
                pending += (*s.then, *s.otherwise)
            case m.Attempt():
                pending += (*s.first, *s.otherwise)
            case m.For() | m.Repeat():
                pending += s.body


def _layers(routine: m.Routine) -> list[m.Stmt]:
    return [each for layer in (*routine.before, routine, *routine.after) for each in layer.body]


def _store(target: m.Expr | None, of_pieces: bool) -> Store | None:
    place = target.body if isinstance(target, m.Over) else target
    if isinstance(place, m.Place):
        return place.store
    if target and of_pieces and isinstance(target.type, List | Square):
        return target.type.board if isinstance(target.type, Square) else target.type.store
    return None


def conceals(routine: m.Routine) -> bool:
    """Whether it puts something where not all can see it, so that what was chosen is a secret too."""
    effects = (
        s for s in _within(_layers(routine)) if isinstance(s, m.Effect) and s.verb in ("set", "move token", "add")
    )
    stores = (_store(s.args[-1 if s.verb == "add" else 0], s.verb == "add") for s in effects)
    return any(store and store.sight != "open" for store in stores)


def laid_open(routine: m.Routine) -> set[int]:
    """Which of its parts it is sure to move to where all can see them, before anyone has another choice."""
    found: set[m.Var] = set()
    for s in () if any(map(_may_stop, routine.before)) else routine.body:
        if isinstance(s, m.Do):
            args = (s.args[at] for at in laid_open(s.routine))
            found |= {arg.var for arg in args if isinstance(arg, m.Local)}
        elif isinstance(s, m.Effect) and s.verb == "move" and isinstance(piece := s.args[0], m.Local):
            target = _store(s.args[-1], of_pieces=True)
            found |= {piece.var} if target and target.sight == "open" else set()
        if any(isinstance(each, m.Offer | m.Leave) for each in _within([s])):
            break
    return {at for at, var in enumerate(routine.params) if var in found and not var.mutable}


def _may_stop(routine: m.Routine) -> bool:
    return any(isinstance(s, m.Offer | m.Leave) for s in _within(_layers(routine)))
