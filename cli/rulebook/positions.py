"""The position that an example starts from, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from gdl import model as m
from gdl.analysis.usage import container_at
from gdl.diagnostics import listed
from gdl.interpreter.runtime.layout import UNSEEN
from gdl.interpreter.runtime.views import View
from gdl.model.types import NONE, TRUTH

from ..display.naming import piece_words
from ..display.wording import spoken
from . import clauses, nouns, steps
from .document import Paragraph
from .english import Phrase, is_plural, plural
from .scope import Scope, component_noun, type_noun
from .survey import walk

_MOST_NAMED, _TOP_NAMED = 16, 4  # pieces of a heap, and from the top of a larger stack


def position(scope: Scope, lines: m.Block, view: View | None) -> list[Paragraph]:
    """A few plain steps are given as they are. For any others, the `view` of what they leave says where things lie."""
    worded = steps.block(scope, lines)
    is_plain = all(isinstance(line, m.Effect) and not isinstance(line, m.Let) for line in lines)
    if not view or (is_plain and not any("(" in each.text or " whose " in each.text for each in worded)):
        return worded
    touched = _touched(lines)
    return [
        Paragraph(fact)
        for each in scope.survey.model.components
        if each in touched
        for fact in _facts(scope, each, view)
    ]


def _touched(lines: m.Block) -> set[m.Component]:
    found: set[m.Component] = set()
    for node in walk(lines):
        if isinstance(node, m.Target):
            found.add(node.component)
        elif isinstance(node, m.Destination):
            found.add(container_at(node.place))
        elif isinstance(node, m.Move | m.Remove):
            found |= {
                each.component
                for each in walk(node)
                if isinstance(each, m.Ref) and isinstance(each.component, m.Container)
            }
    return found


def _facts(scope: Scope, component: m.Component, view: View) -> Iterator[str]:
    board = component if isinstance(component, m.Board) else component.on_board
    if board:
        for copy in range(board.copies):
            yield from _on_a_board(scope, component, board, copy, view)
        return
    for copy in range(component.copies):
        codes = view.codes(component, copy)
        if isinstance(component, m.Heap):
            yield from _heap(scope, component, copy, codes)
        elif isinstance(component, m.Scalar) and codes[0] not in (UNSEEN, component.initial[copy]):
            yield _value(scope, component, copy, codes[0])


def _named(scope: Scope, component: m.Component, copy: int) -> Phrase:
    name = component_noun(component, scope.survey.model)
    if group := component.group:
        name = f"{name} {scope.survey.wording.name(group.key_type, group.keys[copy % len(group.keys)])}"
        if not component.owner.copies_per_seat:
            return Phrase(name)
    if per_seat := component.owner.copies_per_seat:
        return Phrase(scope.names[copy // per_seat]).owning(name)
    return Phrase(f"the {name}", is_plural(name))


def _value(scope: Scope, value: m.Scalar, copy: int, code: int) -> str:
    named = _named(scope, value, copy)
    if value.holds is TRUTH and not value.group:
        owners = [Phrase(scope.names[copy])] if value.per_player else []
        return clauses.predicate(spoken(value.name), owners, not code).text
    words = nouns.constant(scope, value.holds, code).text
    return f"{named.text} {named.be} {'on ' if isinstance(value, m.Token) else ''}{words}"


def _heap(scope: Scope, heap: m.Heap, copy: int, codes: Sequence[int]) -> Iterator[str]:
    """Nothing is said of one that is as it always starts, nor of what is left of a deck."""
    now, at_first = Counter(codes), Counter(heap.contents[copy])
    if (
        UNSEEN in codes
        or (isinstance(heap, m.Stack) and heap.starts_shuffled)
        or (now == at_first and (not codes or isinstance(heap, m.Pile)))
    ):
        return
    named, held = _named(scope, heap, copy).text, plural(type_noun(heap.holds))
    number = str(len(codes)) if named.endswith(held) else f"{len(codes)} {held}"
    if len(now) == 1 < len(codes):
        words = number
    elif isinstance(heap, m.Stack) and len(codes) > 1:
        top = codes[::-1][: _TOP_NAMED if len(codes) > _MOST_NAMED else None]
        words = listed(nouns.constant(scope, heap.holds, code).text for code in top)
        words = (
            f"{words}, from the top down" if len(top) == len(codes) else f"{number}, starting from the top with {words}"
        )
    elif now <= at_first and (at_first - now).total() < len(codes):
        words = f"all but {_pieces(scope, heap, list((at_first - now).elements()))}"
    else:
        words = number if len(codes) > _MOST_NAMED else _pieces(scope, heap, codes)
    yield f"{named}: {words}"


def _pieces(scope: Scope, heap: m.Heap, codes: Sequence[int]) -> str:
    """Names that end alike are run together: 'the two and three of clubs; the ace of spades'."""
    alike: dict[str, list[str]] = {}
    for code in codes:
        start, link, end = nouns.constant(scope, heap.holds, code).text.partition(" of ")
        starts = alike.setdefault(link + end, [])
        starts.append(start.removeprefix("the ") if starts and link else start)
    return "; ".join(listed(starts) + end for end, starts in alike.items()) or "nothing"


def _on_a_board(scope: Scope, component: m.Component, board: m.Board, copy: int, view: View) -> Iterator[str]:
    """Each piece or value, with all the squares that have it."""
    topology, wording = board.topology, view.game.wording
    where: dict[int, list[str]] = {}
    for index in topology.squares:
        square = copy * topology.size + index
        codes = view.codes(board, copy)[index : index + 1] if component is board else view.codes(component, square)
        for code, many in Counter(codes).items():
            is_usual = isinstance(component, m.Scalar) and code == component.initial[square]
            if code not in (NONE, UNSEEN) and not is_usual:
                name = topology.name(index)
                where.setdefault(code, []).append(f"{many} on {name}" if isinstance(component, m.Heap) else name)
    whose = f" of {scope.names[copy]}'s {spoken(board.name)}" if board.per_player else ""
    for code, squares in sorted(where.items()):
        if isinstance(component, m.Scalar):
            name = spoken(component.name)
            verb = "are" if is_plural(name) else "is"
            yield f"the {name} of {listed(squares)}{whose} {verb} {wording.name(component.holds, code)}"
        elif isinstance(component, m.Container) and component.sort:
            piece = piece_words(wording, component.sort, code)
            if isinstance(component, m.Heap):
                yield f"{plural(piece)}: {listed(squares)}{whose}"
            else:
                yield f"{plural(piece) if len(squares) > 1 else piece} on {listed(squares)}{whose}"
