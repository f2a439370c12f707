"""What is in the box: the pieces, boards and dice, where they start, and what has to be kept track of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from gdl import keywords
from gdl import model as m
from gdl.diagnostics import listed
from gdl.keywords import Visibility
from gdl.model.topology import Hex, letters
from gdl.model.types import NONE, PLAYER, TEXT, TRUTH, List, Piece, Square, Word
from gdl.syntax import tree as t

from ..display.naming import piece_words
from ..display.wording import counted, indefinite, is_plural, plural, spoken
from . import clauses, nouns, steps, terms
from .document import Paragraph
from .english import Phrase, so_many
from .scope import Scope, component_noun, type_noun

_SECRECY = {Visibility.PRIVATE: ", kept secret from the others", Visibility.HIDDEN: ", face down", Visibility.OPEN: ""}
_MOST_NAMED = 12  # pieces or values that are listed one by one
_FEW, _SHORT = 6, 24  # pieces with text that are listed by name, and the letters of each name
_MOST_HOLES = 24


def contents(scope: Scope) -> Iterator[Paragraph]:
    model = scope.survey.model
    for family in model.sorts:
        for sort in family.catalog.members if isinstance(family.catalog, m.Family) else (family,):
            yield _described(scope, sort.name, _sort(scope, sort))
    for component in model.components:
        if isinstance(component, m.Board):
            yield _described(scope, component.key, _board(scope, component))
        elif isinstance(component, m.Die) and not component.on_board:
            yield _described(scope, component.key, _die(scope, component))
        elif isinstance(component, m.Token) and not component.on_board:
            tokens = so_many(_group_size(component), spoken(component.name))
            yield _described(scope, component.key, Paragraph(tokens + _for_each(component)))
    for key, entry in model.rules.entries.items():
        if isinstance(entry.declaration, t.Kind) and (words := scope.survey.words(key)):
            yield Paragraph(words)


def _described(scope: Scope, key: str, paragraph: Paragraph) -> Paragraph:
    """Puts the author's words, if any, in place of a paragraph's first line, and keeps the points under it."""
    if words := scope.survey.words(key):
        return Paragraph(words, paragraph.under)
    return terms.annotated(scope, key, paragraph)


def _group_size(component: m.Component) -> int:
    return len(component.group.keys) if component.group else 1


def _for_each(component: m.Component) -> str:
    return " for each player" if component.owner.copies_per_seat else ""


def _sort(scope: Scope, sort: m.Sort) -> Paragraph:
    name = plural(type_noun(Piece(sort)))
    if any(trait.type is TEXT for trait in sort.traits):
        total = len(sort.catalog.full_set)
        copies = f", {total} with their copies" if total != sort.count else ""
        if 1 < sort.count <= _FEW and not copies and all(len(each) <= _SHORT for each in _names(scope, sort)):
            return Paragraph(f"{name}: {listed(_names(scope, sort))}")
        return Paragraph(f"{sort.count} different {name}{copies}")
    traits = [
        f"{indefinite(spoken(trait.name))} ({nouns.constant(scope, List(trait.type), tuple(trait.domain), 'or').text})"
        for trait in sort.traits
        if trait.type is not PLAYER
    ]
    owned = " for each player" if any(trait.type is PLAYER for trait in sort.traits) else ""
    if supply := _supply(scope.survey.model, sort):
        name, owned = f"{supply[0]} {name}", supply[1]
    return Paragraph(f"{name}{owned}, each with {listed(traits)}" if traits else name + owned)


def _names(scope: Scope, sort: m.Sort) -> list[str]:
    return [nouns.constant(scope, Piece(sort), code).text for code in range(sort.count)]


def _supply(model: m.Model, sort: m.Sort) -> tuple[int, str] | None:
    """Returns how many pieces of a sort there are and whose, if all start in the middle or all with the players."""
    heaps = [each for each in model.components if isinstance(each, m.Heap)]
    counts = {heap: sum(heap.sort.member(code)[0] is sort for code in heap.contents[0]) for heap in heaps}
    holders = [heap for heap in heaps if counts[heap]]
    if not holders or any(heap.group or heap.on_board or heap.owner != holders[0].owner for heap in holders):
        return None
    return sum(counts.values()), _for_each(holders[0])


def _die(scope: Scope, die: m.Die) -> Paragraph:
    faces = nouns.constant(scope, List(die.holds), tuple(die.faces)).text
    name = component_noun(die, scope.survey.model)
    dice = so_many(_group_size(die), name if name.endswith("die") else f"{name} die")
    return Paragraph(f"{dice}{_for_each(die)}, with the faces {faces}{_SECRECY[die.visibility]}")


def _board(scope: Scope, board: m.Board) -> Paragraph:
    topology, model = board.topology, scope.survey.model
    shape = topology.shape
    if board.track:
        form = f"a track of squares from {board.track.first} to {board.track.last}"
    elif topology.names:
        form = f"a map of {listed(map(topology.name, topology.squares))}"
    else:
        form = f"{counted(shape.width, 'column')} (a to {letters(shape.width)}) by {counted(shape.height, 'row')}"
        form += " of hexagons" if isinstance(shape, Hex) else ""
    points = []
    if topology.holes and not topology.names:
        is_sparse = len(topology.holes) > _MOST_HOLES
        holes = listed(map(topology.name, sorted(topology.holes)), "or")
        points.append(
            Paragraph(
                f"only the {len(topology.squares)} squares drawn on it are used" if is_sparse else f"it has no {holes}"
            )
        )
    if board.arrows:
        points.append(_arrows(scope, board))
    for name, paths in board.links.items():
        lines = "; ".join("-".join(map(topology.name, path)) for path in paths)
        points.append(_described(scope, name, Paragraph(f"the {spoken(name)}: {lines}")))
    for rule in model.square_rules.get(board, {}).values():
        scope.agenda.named.add(rule.name)
        points.append(terms.definition(scope, rule))
    points += [
        _described(scope, each.key, _on_squares(scope, each, board))
        for each in model.components
        if each.on_board is board and not scope.survey.is_bookkeeping(each)
    ]
    owner = "a board for each player, their" if board.per_player else "a board, the"
    return Paragraph(
        f"{owner} {spoken(board.name)}: {form}{_SECRECY[board.visibility]}{_lasting(board)}.", tuple(points)
    )


def _arrows(scope: Scope, board: m.Board) -> Paragraph:
    name, survey = board.topology.name, scope.survey
    keys = [
        key
        for key, entry in survey.rules.entries.items()
        if isinstance(each := entry.declaration, t.Arrows) and each.board.text == board.name
    ]
    words = " ".join(filter(None, (survey.words(key) or survey.comment(key) for key in keys)))
    ways: dict[str, list[str]] = {}
    for tail, head in sorted(board.arrows.items()):
        way = "forward" if head > tail else "back"
        ways.setdefault(way if board.track else "arrows", []).append(f"{name(tail)} to {name(head)}")
    opening = f"{words} Whatever is moved to the tail of an arrow follows it to its head.".strip()
    return Paragraph(opening, tuple(Paragraph(f"{way}: {listed(arrows)}") for way, arrows in ways.items()))


def _on_squares(scope: Scope, component: m.Component, board: m.Board) -> Paragraph:
    name, topology = component_noun(component, scope.survey.model), board.topology
    if not isinstance(component, m.Scalar):
        held = plural(type_noun(component.holds))
        return Paragraph(f"each square can hold any number of {held}{'' if name == held else f', its {name}'}")
    words = f"each square has {indefinite(name)}{_choices(scope, component)}{_SECRECY[component.visibility]}"
    starts: dict[int, list[str]] = {}
    for square in topology.squares:
        starts.setdefault(component.initial[square], []).append(topology.name(square))
    if len(starts) == 1:
        return Paragraph(words + _start(scope, component))
    if any(value != component.initial[at % topology.size] for at, value in enumerate(component.initial)):
        return Paragraph(f"{words}, as printed on that player's board")
    usual = max(starts, key=lambda value: len(starts[value]))
    rows = [
        (scope.survey.wording.name(component.holds, value), listed(squares))
        for value, squares in starts.items()
        if value != usual
    ]
    rows.append((scope.survey.wording.name(component.holds, usual), "all the others"))
    return Paragraph(words, table=((name.capitalize(), "Squares"), *rows))


def _choices(scope: Scope, value: m.Scalar) -> str:
    if isinstance(value.holds, Word) and value.domain and len(value.domain) <= _MOST_NAMED:
        return f" ({nouns.constant(scope, List(value.holds), tuple(value.domain), 'or').text})"
    return ""


def _start(scope: Scope, value: m.Scalar) -> str:
    starts = list(dict.fromkeys(value.initial))
    if starts == [NONE]:
        return ""
    if value.holds is TRUTH:
        return f": {'yes' if starts[0] else 'no'} at first"
    if isinstance(value.holds, Square):
        starts = list(dict.fromkeys(each % value.holds.board.topology.size for each in starts))
    values = starts if len(starts) == 1 else value.initial
    words = listed(nouns.constant(scope, value.holds, each).text for each in values)
    link = "on" if isinstance(value, m.Token) else "at"
    return f", starting {link} {words}{' in seat order' if len(starts) > 1 else ''}"


def _lasting(component: m.Component) -> str:
    verb = "reset" if isinstance(component, m.Scalar) and set(component.initial) != {NONE} else "cleared"
    moments = [steps.moment(each) for each in component.during if each != keywords.SERIES]
    return (
        f" (cleared after {listed(moments, 'or')})".replace("the turn", "each turn").replace("cleared", verb)
        if moments
        else ""
    )


def starting_places(scope: Scope) -> Iterator[Paragraph]:
    """Yields paragraphs on where things are before the set-up, and on the values to keep track of."""
    survey, tracked, empty = scope.survey, [], []
    for component in survey.model.components:
        if component.on_board or survey.is_bookkeeping(component):
            continue
        name = component_noun(component, survey.model)
        held = (
            Phrase("each player").owning(name)
            if component.owner.copies_per_seat
            else Phrase(f"the {name}", is_plural(name))
        )
        has_words = survey.words(component.key) or survey.comment(component.key)
        if isinstance(component, m.Heap) and not (any(component.contents) or component.is_refilled or has_words):
            secrecy = _SECRECY[component.visibility].removeprefix(", ")
            empty.append(held.text + (f" ({secrecy})" if secrecy else "") + _lasting(component))
        elif isinstance(component, m.Heap):
            yield _described(scope, component.key, _heap(scope, component, held))
        elif isinstance(component, m.Token) and (start := _start(scope, component)):
            yield Paragraph(f"put {held.text}{start.removeprefix(', starting')}")
        elif isinstance(component, m.Variable):
            what = held.text
            if component.holds is TRUTH and not component.group:
                subjects = [Phrase("each player")] if component.per_player else []
                what = f"whether {clauses.predicate(name, subjects, False).text}"
            if component.holds is TRUTH and component.group:
                keys = nouns.constant(scope, List(component.group.key_type), component.group.keys).text
                if component.owner.copies_per_seat:
                    what = f"whether {clauses.predicate(name, [Phrase('each player')], False).text}, for each of {keys}"
                else:
                    what = f"whether {clauses.predicate(name, [Phrase(f'each of {keys}')], False).text}"
            elif group := component.group:
                what += f" for each of {nouns.constant(scope, List(group.key_type), group.keys).text}"
            details = (
                _choices(scope, component)
                + _SECRECY[component.visibility]
                + _start(scope, component)
                + _lasting(component)
            )
            tracked.append(_described(scope, component.key, Paragraph(what + details)))
    if empty:
        yield Paragraph(f"leave room for {listed(empty)}")
    if tracked:
        yield Paragraph("keep track of", tuple(tracked))


def _heap(scope: Scope, heap: m.Heap, held: Phrase) -> Paragraph:
    verb = "start" if held.is_plural else "starts"
    starts = list(dict.fromkeys(heap.contents))
    if len(starts) > 1 and any(trait.type is PLAYER for trait in heap.sort.traits):
        words = f"{held.text} {verb} with {len(starts[0])} of their own {plural(type_noun(heap.holds))}"
    elif any(starts):
        pieces = "; ".join(_pieces(scope, heap.sort, each) for each in (starts if len(starts) == 1 else heap.contents))
        words = f"{held.text} {verb} with {pieces}{', in seat order' if len(starts) > 1 else ''}"
    else:
        words = f"leave room for {held.text}"
    if isinstance(heap, m.Stack) and heap.starts_shuffled:
        words += ", shuffled"
    words += _SECRECY[heap.visibility] + _lasting(heap)
    if refill := scope.survey.model.refills.get(heap):
        words += f". When someone must draw and it is empty, shuffle {nouns.noun(scope, refill).text} into it"
    return Paragraph(words)


def _pieces(scope: Scope, sort: m.Sort, codes: Sequence[int]) -> str:
    counts, full = Counter(codes), Counter(sort.catalog.full_set)
    sets = min((counts[code] // each for code, each in full.items()), default=0) if len(full) > 1 else 0
    name, words = plural(type_noun(Piece(sort))), []
    if sets:
        words.append(
            f"a full set of {full.total()} {name}" if sets == 1 else f"{sets} full sets of {full.total()} {name}"
        )
    rest = counts - Counter({code: each * sets for code, each in full.items()})
    for code, count in rest.items():
        piece = piece_words(scope.survey.wording, sort, code)
        words.append(
            so_many(count, piece)
            if piece.replace(" ", "").isalpha() and " of " not in piece
            else f'{count} of "{piece}"'
        )
    return listed(words) or "nothing"
