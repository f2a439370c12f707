"""What is in the box: the pieces, boards and dice, where they start, and what has to be kept track of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from gdl import keywords
from gdl import model as m
from gdl.builtins import boards
from gdl.diagnostics import listed
from gdl.keywords import Visibility
from gdl.model.topology import Hex, Rims, letters
from gdl.model.types import NONE, NUMBER, PLAYER, TEXT, TRUTH, List, Piece, Square
from gdl.syntax import tree as t

from ..display.naming import piece_words
from ..display.wording import counted, indefinite, plural, sentence
from . import statements, topics
from .document import Table
from .formulas import Reader
from .phrases import Grip, Phrase, authors, component_noun, listing, noun_of, phrase, quoted, type_noun

_SECRECY = {Visibility.PRIVATE: ", seen only by its owner", Visibility.HIDDEN: ", seen by nobody", Visibility.OPEN: ""}
_MOST_NAMED = 13  # pieces or values that are listed one by one
_MOST_CARDS = 200  # that are set out in a table


def contents(reader: Reader) -> Iterator[Phrase]:
    model = reader.survey.model
    for family in model.sorts:
        for sort in family.catalog.members if isinstance(family.catalog, m.Family) else (family,):
            yield from _described(reader, sort.name, _sort(reader, family, sort))
        for mark in family.marks:
            start = reader.constant(mark.type, mark.domain[0]).text
            yield Phrase(
                f"each {type_noun(Piece(family))} also has its {quoted(mark.name)}, which changes in play and is {start} at first"
            )
    for component in model.components:
        if isinstance(component, m.Board | m.Die | m.Token) and not component.on_board:
            yield from _described(reader, component.key, _thing(reader, component))
    for key, entry in model.rules.entries.items():
        if isinstance(entry.declaration, t.Kind) and (words := reader.survey.words(key)):
            yield authors(words)


def of_component(reader: Reader, component: m.Component) -> list[Phrase]:
    """Word one component, wherever in the rulebook it belongs."""
    if component.on_board:
        return [_on_squares(reader, component, component.on_board)]
    thing = [_thing(reader, component)] if isinstance(component, m.Board | m.Die | m.Token) else []
    return [*thing, *filter(None, [_at_the_start(reader, component)])]


def _described(reader: Reader, key: str, generated: Phrase) -> list[Phrase]:
    """Put the author's words, if any, in place of the first line, and keep the points and the table under it."""
    if words := reader.survey.words(key):
        return [evolve(authors(words), points=generated.points, table=generated.table)]
    return topics.beside(reader, key, [generated])


def _so_many(number: int, noun: str) -> str:
    return indefinite(noun) if number == 1 else counted(number, noun)


def _for_each(component: m.Component) -> str:
    return " for each player" if component.owner.copies_per_seat else ""


# Pieces


def _sort(reader: Reader, family: m.Sort, sort: m.Sort) -> Phrase:
    noun = type_noun(Piece(sort))
    held, whose = _supply(reader.survey.model, family, sort)
    is_even = len(held) == sort.count and len(set(held.values())) == 1
    if sort.has_text_or_tags:
        different = f", of {sort.count} different kinds" if held.total() > sort.count else ""
        opening = f"{_so_many(held.total(), noun)}{whose}{different}" if held else plural(noun)
        return Phrase(opening + _called(reader, sort), table=_cards(reader, family, sort, held))
    if held and not is_even and len(held) <= _MOST_NAMED and len(sort.traits) <= 1:
        return Phrase(_pieces(reader, family, held.elements()) + whose + _called(reader, sort))
    traits = [_trait(reader, trait) for trait in sort.traits]
    opening = f"{_so_many(held.total(), noun)}{whose}" if held else f"{plural(noun)}, as many as are needed"
    parts = f", each with {listed(traits)}" if traits else ""
    counts = _cards(reader, family, sort, held) if held and not is_even else ()
    return Phrase(opening + parts + _called(reader, sort), table=counts)


def _trait(reader: Reader, trait: m.Trait) -> str:
    noun = noun_of(trait.name)
    if trait.type is PLAYER:
        return f"a player as its {noun}"
    if isinstance(trait.type, Square) and len(trait.domain) == len(trait.type.board.topology.squares):
        return f"a square of the {noun_of(trait.type.board.name)} as its {noun}"
    return f"{indefinite(noun)} ({reader.constant(List(trait.type), tuple(trait.domain), 'or').text})"


def _called(reader: Reader, sort: m.Sort) -> str:
    if not (reader.survey.is_exact and sort.called):
        return ""
    return f"; each is called {reader.part(sort.called.body, Grip.SERIES).text}"


def _supply(model: m.Model, family: m.Sort, sort: m.Sort) -> tuple[Counter[int], str]:
    """Return the pieces of one declaration that the game starts with, and " for each player" if that is for each."""
    heaps = [each for each in model.components if isinstance(each, m.Heap) and each.sort is family]
    holders = [
        heap for heap in heaps if any(family.member(code)[0] is sort for codes in heap.contents for code in codes)
    ]
    is_each = bool(holders) and all(heap.per_player and len(set(heap.contents)) == 1 for heap in holders)
    codes = (code for heap in holders for each in heap.contents[: 1 if is_each else None] for code in each)
    held = Counter(code for code in codes if family.member(code)[0] is sort)
    if is_each or len(model.player_counts) == 1 or not any(heap.owner.copies_per_seat for heap in holders):
        return held, " for each player" if is_each else ""
    return held, f" (with {counted(model.players, 'player')})"


def _cards(reader: Reader, family: m.Sort, sort: m.Sort, held: Counter[int]) -> Table:
    """Return a row for each card, with all its parts. Cards that are nothing but text are listed only if they are few."""
    is_all_text = all(trait.type is TEXT for trait in sort.traits)
    if sort.count > (_MOST_NAMED if is_all_text and not reader.survey.is_exact else _MOST_CARDS):
        return ()
    first = family.catalog.first_code(sort) if isinstance(family.catalog, m.Family) else 0
    rows, has_zeros = [], False
    for code in range(sort.count):
        name, parts = piece_words(reader.survey.wording, sort, code), []
        for at, trait in enumerate(sort.traits):
            value = sort.trait(code, at)
            has_zeros |= trait.type is NUMBER and not value
            if isinstance(value, str):
                parts += [f'"{value}"'] if value and value not in name else []
            elif value not in (NONE, ()) and (value or trait.type is not NUMBER):
                parts.append(f"{noun_of(trait.name)} {reader.constant(trait.type, value).text}")
        many = [f"{counted(held[first + code], 'copy')}"] if held else []
        rows += [(name, "; ".join([*many, *parts]))] if held[first + code] or isinstance(sort.catalog, m.Rows) else []
    return (sentence(type_noun(Piece(sort))), "What it has" + (" (0 of any other number)" if has_zeros else "")), *rows


def _pieces(reader: Reader, sort: m.Sort, codes: Iterable[int]) -> str:
    """Count pieces as a player would: 'a full set of 52 cards', '14 pies and 4 buns'."""
    counts, full = Counter(codes), Counter(sort.catalog.full_set)
    sets = min(counts[code] // each for code, each in full.items()) if len(full) > 3 else 0
    words = [f"{_so_many(sets, 'full set')} of {counted(full.total(), type_noun(Piece(sort)))}"] if sets else []
    for code, count in (counts - Counter({code: each * sets for code, each in full.items()})).items():
        member, name = sort.member(code)[0], piece_words(reader.survey.wording, sort, code)
        has_proper_name = member.has_text_or_tags or any(isinstance(trait.type, Square) for trait in member.traits)
        is_noun = len(member.traits) <= 1 and not has_proper_name and name[-1:].isalpha()
        words.append(_so_many(count, name) if is_noun else f'{count} of "{name}"')
    return listed(words) or "nothing"


# Dice, tokens and boards


def _thing(reader: Reader, thing: m.Board | m.Die | m.Token) -> Phrase:
    if isinstance(thing, m.Board):
        return _board(reader, thing)
    name = noun_of(thing.name)
    if isinstance(thing, m.Die):
        name = "die" if name == "dice" else name if name.endswith("die") else f"{name} die"
    faces = f", with the faces {_each(reader, thing, thing.faces)}" if isinstance(thing, m.Die) else ""
    many = _so_many(len(thing.group.keys) if thing.group else 1, name)
    return Phrase(f"{many}{_for_each(thing)}{_keys(reader, thing)}{faces}{_SECRECY[thing.visibility]}")


def _each(reader: Reader, scalar: m.Scalar, codes: Iterable[int], last: str = "and") -> str:
    return listed((reader.constant(scalar.holds, code).text for code in codes), last)


def _keys(reader: Reader, component: m.Component) -> str:
    group = component.group
    return f" (one for each of {reader.constant(List(group.key_type), group.keys).text})" if group else ""


def _board(reader: Reader, board: m.Board) -> Phrase:
    topology, model = board.topology, reader.survey.model
    if board.track:
        form = f"a track of squares from {board.track.first} to {board.track.last}"
    elif board.base and isinstance(topology.shape, Rims):
        form = f"made up of the {'corners' if topology.shape.is_corners else 'edges'} of the squares of the {noun_of(board.base.name)}"
    elif topology.names:
        form = f"a map of {listed(map(topology.name, topology.squares))}"
    else:
        shape = topology.shape
        form = f"a board of {counted(shape.width, 'column')} (a to {letters(shape.width)}) by {counted(shape.height, 'row')}"
        form += " of hexagons, each row half a cell to the right of the one below" if isinstance(shape, Hex) else ""
    points = [*_geography(reader, board), *_arrows(reader, board)]
    for name, paths in board.links.items():
        lines = "; ".join("-".join(map(topology.name, path)) for path in paths)
        points += _described(reader, name, Phrase(f"the {noun_of(name)} join these squares, in order: {lines}"))
    for rule in model.square_rules.get(board, {}).values():
        reader.agenda.named.add(rule.name)
        points += topics.explained(reader, rule)
    for each in model.components:
        if each.on_board is board and not reader.survey.is_bookkeeping(each):
            points += _described(reader, each.key, _on_squares(reader, each, board))
    owner = "each player's" if board.per_player else "the"
    return listing(f"{owner} {noun_of(board.name)} is {form}{_SECRECY[board.visibility]}{_lasting(board)}", points)


def _geography(reader: Reader, board: m.Board) -> Iterator[Phrase]:
    """Yield what a player must know of a board's shape to follow the rules that are written about it."""
    topology, used = board.topology, reader.survey.builtins
    if topology.holes and not topology.names:
        if len(topology.holes) <= len(topology.squares):
            yield Phrase(f"it has no square {listed(map(topology.name, sorted(topology.holes)), 'or')}")
        else:
            yield Phrase(f"its only squares are {listed(map(topology.name, topology.squares))}")
    if isinstance(topology.shape, Rims) and boards.NEIGHBORS in used:
        yield Phrase(
            f"two of them are neighbors if they {'are joined by an edge' if topology.shape.is_corners else 'meet at a corner'}"
        )
    if board.track or board.base:
        return
    if topology.names and used & {boards.ROW, boards.COLUMN, boards.ROWS, boards.COLUMNS, boards.CELL}:
        cells = (
            f"{topology.name(at)} at {topology.shape.name(at)}"
            for at in topology.squares
            if topology.name(at) != topology.shape.name(at)
        )
        yield from [Phrase(f"by column and row, the places are {places}")] if (places := listed(cells)) else []
    if used & {boards.TOWARD, boards.RAY} and not topology.names:
        upward = "northeast and northwest are" if isinstance(topology.shape, Hex) else "north is"
        yield Phrase(f"{upward} toward higher rows, and east toward later columns")
    if boards.NEIGHBORS in used and topology.paths is not None:
        yield Phrase("a square's neighbors are those that come just before or after it in one of the paths below")
    elif boards.NEIGHBORS in used:
        yield Phrase(
            "a square's neighbors are all those that touch it"
            + ("" if isinstance(topology.shape, Hex) else ", at a side or a corner")
        )


def _arrows(reader: Reader, board: m.Board) -> Iterator[Phrase]:
    name, survey = board.topology.name, reader.survey
    for key, entry in survey.rules.entries.items():
        is_own = isinstance(each := entry.declaration, t.Arrows) and each.board.text == board.name
        if is_own and (words := survey.about(key) or survey.comment(key)):
            yield authors(words)
    ways: dict[str, list[str]] = {}
    for tail, head in sorted(board.arrows.items()):
        way = "arrows" if not board.track else "forward" if head > tail else "back"
        ways.setdefault(way, []).append(f"{name(tail)} to {name(head)}")
    if ways:
        points = [Phrase(f"{way}: {listed(arrows)}") for way, arrows in ways.items()]
        yield listing("whatever is moved to the tail of an arrow follows it to its head", points)


def _on_squares(reader: Reader, component: m.Component, board: m.Board) -> Phrase:
    name, topology, wording = component_noun(component), board.topology, reader.survey.wording
    if not isinstance(component, m.Scalar):
        assert isinstance(component, m.Heap)
        start = (
            f", at first {_pieces(reader, component.sort, component.contents[0])}" if any(component.contents) else ""
        )
        return Phrase(
            f"each square has a {type(component).__name__.lower()} of {plural(type_noun(component.holds))}, its {name}{start}{_lasting(component)}"
        )
    has = (
        f"{quoted(component.name)} is true or false of each square"
        if component.holds is TRUTH
        else f"each square has its {name}"
    )
    words = has + _choices(reader, component) + _SECRECY[component.visibility]
    layouts = [component.initial[at : at + topology.size] for at in range(0, component.copies, topology.size)]
    if len({start[square] for start in layouts for square in topology.squares}) == 1:
        return Phrase(words + _start(reader, component) + _lasting(component))

    def table(start: Sequence[int]) -> Table:
        squares: dict[int, list[str]] = {}
        for square in topology.squares:
            squares.setdefault(start[square], []).append(topology.name(square))
        usual = max(squares, key=lambda value: len(squares[value]))
        rows = [
            (wording.name(component.holds, value), listed(each)) for value, each in squares.items() if value != usual
        ]
        return (sentence(name), "Squares"), *rows, (wording.name(component.holds, usual), "all the others")

    if len(set(map(tuple, layouts))) == 1:
        return Phrase(words + _lasting(component), table=table(layouts[0]))
    points = (Phrase(f"for {wording.name(PLAYER, seat)}", table=table(start)) for seat, start in enumerate(layouts))
    return listing(words + _lasting(component), points)


# Where things start


def starting_places(reader: Reader) -> Iterator[Phrase]:
    """Yield where things are before the set-up, and the values to keep track of."""
    survey, tracked, empty = reader.survey, list[Phrase](), list[Phrase]()
    for component in survey.model.components:
        if component.on_board or survey.is_bookkeeping(component) or not (words := _at_the_start(reader, component)):
            continue
        if isinstance(component, m.Token):
            yield words
        elif isinstance(component, m.Variable):
            tracked += _described(reader, component.key, words)
        elif isinstance(component, m.Heap) and not (any(component.contents) or component.is_refilled):
            empty += _described(reader, component.key, words)
        else:
            yield from _described(reader, component.key, words)
    if empty:
        yield listing("leave room for", empty)
    if tracked:
        yield listing("keep track of", tracked)


def _at_the_start(reader: Reader, component: m.Component) -> Phrase | None:
    whose = "each player's" if component.owner.copies_per_seat else "the"
    held = f"{whose} {component_noun(component)}{_keys(reader, component)}"
    details = _SECRECY[component.visibility] + _lasting(component)
    if isinstance(component, m.Heap):
        return _heap(reader, component, held, details)
    if isinstance(component, m.Token):
        return Phrase(held + start + details) if (start := _start(reader, component)) else None
    if not isinstance(component, m.Variable):
        return None
    if component.holds is TRUTH:
        held = f"whether {quoted(component.name)} is true{' of each player' if _for_each(component) else ''}{_keys(reader, component)}"
    return Phrase(held + _choices(reader, component) + _start(reader, component) + details)


def _choices(reader: Reader, value: m.Scalar) -> str:
    if value.holds is PLAYER:
        return " (a player)"
    if not value.domain or value.holds is TRUTH:
        return ""
    if isinstance(value.domain, range) and value.holds is NUMBER:
        return f" (from {value.domain[0]} to {value.domain[-1]})" if reader.survey.is_exact else ""
    return f" ({_each(reader, value, value.domain, 'or')})" if len(value.domain) <= _MOST_NAMED else ""


def _start(reader: Reader, value: m.Scalar) -> str:
    starts = list(value.initial)
    if set(starts) == {NONE}:
        return ", at first not set" if isinstance(value, m.Variable) and not value.on_board else ""
    if isinstance(value.holds, Square) and value.holds.board.per_player:
        names = [f"square {reader.survey.wording.name(value.holds, each)}" for each in starts]
    else:
        names = [reader.constant(value.holds, each).text for each in starts]
    verb = " starts on" if isinstance(value, m.Token) else ", at first"
    return f"{verb} {names[0]}" if len(set(names)) == 1 else f"{verb} {listed(names)}, in order"


def _lasting(component: m.Component) -> str:
    moments = [
        "each turn" if each == keywords.TURN else statements.moment(each)
        for each in component.during
        if each != keywords.SERIES
    ]
    kept = "; it is kept from one game to the next" if keywords.SERIES in component.during else ""
    return (f"; after {listed(moments, 'or')}, it goes back to how it started" if moments else "") + kept


def _heap(reader: Reader, heap: m.Heap, held: str, details: str) -> Phrase:
    starts, words = list(dict.fromkeys(heap.contents)), held
    if len(starts) > 1 and len(set(map(len, starts))) == 1 and [trait.type for trait in heap.sort.traits] == [PLAYER]:
        words += f": {len(starts[0])} of their own {plural(type_noun(heap.holds))}"
    elif len(starts) > 1:
        words += f", in order: {'; '.join(_pieces(reader, heap.sort, each) for each in heap.contents)}"
    elif len(set(starts[0])) > 3 and Counter(starts[0]) == reader.survey.model.population(heap.sort):
        words += f": all {counted(len(starts[0]), type_noun(heap.holds))}"
    elif starts[0]:
        words += f": {_pieces(reader, heap.sort, starts[0])}"
    if isinstance(heap, m.Stack):
        words += ", shuffled" if heap.starts_shuffled else ", in a stack"
    if not (refill := reader.survey.model.refills.get(heap)):
        return Phrase(words + details)
    reader = reader.given([m.ME], [Phrase("its owner", possessive="its owner's")])
    return phrase(
        f"{words}{details}. When someone must draw and it is empty, shuffle ",
        reader.part(refill, Grip.SERIES),
        " into it",
    )
