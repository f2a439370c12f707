"""Works out what a player touches to make each move, from what the move takes from where and puts where.

Say that a move takes a checker from 24 to 22, hits a checker there, and uses up a die. Its gesture is 24 and then 22.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from attrs import Factory, define, frozen

from gdl import model as m
from gdl.interpreter.lowering.notices import Deed
from gdl.interpreter.runtime.rehearsals import Note, Rehearsal, Spot
from gdl.interpreter.runtime.views import View
from gdl.model.types import NONE, List

from ..display.looks import Looks
from ..display.naming import shown_name
from ..display.pictures.layouts import square_key
from .zones import piece_key, seat_key, thing_key


@frozen
class Touch:
    """Something on the page that can be tapped."""

    key: str
    square: tuple[m.Board, int] | None = None  # the board and the square's code, if it is a square
    is_piece: bool = False  # it is a piece in a pile or stack
    stack: str = ""  # the key of the whole stack, if it is the top piece of one


@define
class Gesture:
    """How one move is made. Squares are touched in the order of `path`, and other things in any order."""

    path: list[Touch] = Factory(list)
    optional: set[Touch] = Factory(set)  # those of the path that can be left out
    further: list[Touch] = Factory(list)  # what else the move involves, which may tell it from another
    shortcuts: list[str] = Factory(list)  # one tap on any of these makes the whole move
    is_several: bool = False  # it picks several things in any order, and is then confirmed
    keeps_dice: bool = False  # the things that it picks are the dice that are not rolled
    preview: str = ""  # what it would write in the box that is tapped

    @property
    def needed(self) -> list[Touch]:
        return [touch for touch in self.path if touch not in self.optional]


class Gestures:
    """The gestures at one choice, as one seat sees the table."""

    def __init__(self, looks: Looks, view: View) -> None:
        self._looks, self._view = looks, view

    def of_options(self, rehearsals: Sequence[Rehearsal]) -> list[Gesture]:
        """Return a gesture for each option, with as few taps as tell the options apart."""
        rolled = [self._touches(each.notes, Deed.ROLL) for each in rehearsals]
        rollable = list(dict.fromkeys(die for dice in rolled for die in dice))
        gestures = [self.of_move(each) for each in rehearsals]
        for gesture, dice in zip(gestures, rolled, strict=True):
            if gesture.is_several and dice:  # at a real table, a player sets aside the dice to keep
                gesture.path, gesture.keeps_dice = [die for die in rollable if die not in dice], True
            elif not gesture.path:
                gesture.shortcuts += (die.key for die in dice)
        _spare_a_common_source(gestures)
        _tell_apart(gestures)
        _add_lines(rehearsals, gestures)
        _keep_only_clear_shortcuts(gestures)
        return gestures

    def of_move(self, rehearsal: Rehearsal) -> Gesture:
        notes = rehearsal.notes
        chosen, players = self._touches(notes, Deed.CHOOSE), self._touches(notes, Deed.CHOOSE_PLAYER)
        moves = [note for note in notes if note.deed is Deed.MOVE and any(self._ends(note))]
        main = self._main_moves(moves, chosen)
        sources = [source for source, _ in map(self._ends, main) if source]
        if any(isinstance(var.type, List) for var in rehearsal.action.chosen):
            return Gesture(chosen or players or sources or self._boxes(notes), is_several=True)
        if len(sources) > 1 and all(source.is_piece for source in sources) and len(chosen) < len(sources):
            return Gesture(sources, is_several=True)
        gesture = self._along(main)
        gesture.path += (touch for touch in chosen if touch not in gesture.path)
        if not gesture.path and rehearsal.action.chosen:
            gesture.path = players or self._boxes(notes)[:1]
            gesture.preview = self._preview(notes, gesture.path)
        gesture.further = [*players, *(end for note in moves for end in self._ends(note) if end)]
        if len(gesture.needed) == 1:
            gesture.shortcuts += filter(None, [gesture.needed[0].stack])
        return gesture

    def _main_moves(self, moves: list[Note], chosen: list[Touch]) -> list[Note]:
        """Return the moves that a player makes by hand, as opposed to what follows from them, such as a capture.

        They are the outermost of those that move something chosen. With none, it is the first on a board, or the first.
        """
        of_chosen = [note for note in moves if any(end in chosen for end in self._ends(note))]
        if not of_chosen:
            on_board = [note for note in moves if any(end and end.square for end in self._ends(note))]
            return [] if chosen else sorted(on_board or moves, key=lambda note: note.depth)[:1]
        depth = min(note.depth for note in of_chosen)
        outermost = [note for note in moves if note.depth == depth]
        arrivals = {note.destination for note in outermost}
        main = [note for note in of_chosen if note.depth == depth and (note.destination or note.source not in arrivals)]
        handfuls = {(note.source, note.destination) for note in main if note.source and note.source.index == NONE}
        return [note for note in outermost if note in main or (note.source, note.destination) in handfuls]

    def _along(self, moves: list[Note]) -> Gesture:
        """Return the gesture through the ends of these moves. Squares must be touched, and a pile often need not be."""
        gesture = Gesture()
        for note in moves:
            source, destination = self._ends(note)
            gesture.path += (end for end in (source, destination) if end and end not in gesture.path)
            if source and destination and not source.square:
                gesture.optional.add(source if destination.square else destination)
            elif destination and not destination.square and not (source and note is moves[-1]):
                gesture.optional.add(destination)
        return gesture if gesture.needed else Gesture()

    def _ends(self, note: Note) -> tuple[Touch | None, Touch | None]:
        return self._touch(note.source, note.code), self._touch(note.destination)

    def _touches(self, notes: Iterable[Note], deed: Deed) -> list[Touch]:
        if deed is Deed.CHOOSE_PLAYER:
            return [Touch(seat_key(note.code)) for note in notes if note.deed is deed and note.code != NONE]
        return list(filter(None, (self._touch(note.source, note.code) for note in notes if note.deed is deed)))

    def _boxes(self, notes: Iterable[Note]) -> list[Touch]:
        """Return the members of groups, and the squares, whose values a move sets."""
        spots = (note.source for note in notes if note.deed is Deed.SET and note.source)
        return list(filter(None, (self._touch(at) for at in spots if at.component.group or at.component.on_board)))

    def _preview(self, notes: Iterable[Note], path: list[Touch]) -> str:
        for note in notes:
            is_of_box = note.deed is Deed.SET and [self._touch(note.source)] == path and note.code != NONE
            if is_of_box and note.source and isinstance(box := note.source.component, m.Variable) and box.group:
                return self._looks.value(box, note.code).name
        return ""

    def _touch(self, spot: Spot | None, piece: int = NONE) -> Touch | None:
        """Return what stands for a spot on the page: a square, a piece that is seen in a pile, or a whole thing."""
        if not spot:
            return None
        component, copy = spot.component, spot.copy
        if board := component if isinstance(component, m.Board) else component.on_board:
            code = copy * board.topology.size + spot.index if board is component else copy
            return Touch(square_key(board.name, code), (board, code)) if self._looks.is_on_table(board) else None
        if not self._looks.is_on_table(component):
            return None
        whole = thing_key(component.name, copy)
        if isinstance(component, m.Heap) and piece >= 0 and piece in (pieces := self._view.codes(component, copy)):
            name = shown_name(self._view.game.wording, component.sort, piece)
            is_top = isinstance(component, m.Stack) and piece == pieces[-1] and component.is_open
            return Touch(piece_key(component.name, copy, name), is_piece=True, stack=whole if is_top else "")
        return Touch(whole)


def _spare_a_common_source(gestures: list[Gesture]) -> None:
    """Let the first tap be left out if every move begins with it, as when a player has only one pawn."""
    needed = [gesture.needed for gesture in gestures if gesture.path]
    if len({tuple(each[:1]) for each in needed}) == 1 and all(each[1:] and each[1].square for each in needed):
        for gesture in gestures:
            gesture.optional.update(gesture.needed[:1])


def _tell_apart(gestures: list[Gesture]) -> None:
    """Where moves need the same taps, ask for the optional ones that differ, and then for further ones."""
    for alike in _alike(gestures):
        for gesture in alike:
            gesture.optional = {touch for touch in gesture.optional if all(touch in other.path for other in alike)}
    for alike in _alike(gestures):
        common = set.intersection(*(set(gesture.further) for gesture in alike))
        extra = [[touch for touch in each.further if touch not in common and touch not in each.path] for each in alike]
        if all(extra):
            for gesture, touches in zip(alike, extra, strict=True):
                gesture.path.append(touches[0])


def _alike(gestures: list[Gesture]) -> list[list[Gesture]]:
    by_taps: dict[tuple[Touch, ...], list[Gesture]] = defaultdict(list)
    for gesture in gestures:
        if gesture.path and not gesture.is_several:
            by_taps[tuple(gesture.needed)].append(gesture)
    return [alike for alike in by_taps.values() if len(alike) > 1]


def _add_lines(rehearsals: Sequence[Rehearsal], gestures: list[Gesture]) -> None:
    """Let a tap anywhere in a column or row stand for a move that picks that line, as when a disc is dropped."""
    landings = []
    for rehearsal, gesture in zip(rehearsals, gestures, strict=True):
        chosen = [note for note in rehearsal.notes if note.deed is Deed.CHOOSE]
        squares = [touch.square for touch in gesture.needed if touch.square]
        is_placing = len(squares) == len(gesture.needed) == 1 and not any(each.square for each in gesture.optional)
        moves_a_piece = any(note.deed is Deed.MOVE for note in rehearsal.notes)
        if is_placing and moves_a_piece and rehearsal.action.chosen and not chosen:
            landings.append((gesture, *squares[0]))
        elif gesture.is_several and squares and _line_through(*squares[0], {code for _, code in squares}):
            gesture.shortcuts += (touch.key for touch in gesture.path)
    if len({board for _, board, _ in landings}) != 1 or (board := landings[0][1]).track:
        return
    size = board.topology.size
    for lines in (board.topology.columns, board.topology.rows):
        through = [next(line for line in lines if code % size in line) for _, _, code in landings]
        if len(set(through)) == len(through):
            for (gesture, _, code), line in zip(landings, through, strict=True):
                gesture.shortcuts += (square_key(board.name, code - code % size + index) for index in line)
            return


def _line_through(board: m.Board, code: int, codes: set[int]) -> bool:
    """Return whether these squares, of which `code` is one, are a whole column or row."""
    first = code - code % board.topology.size
    lines = () if board.track or board.base else (*board.topology.columns, *board.topology.rows)
    return any(codes == {first + index for index in line} for line in lines)


def _keep_only_clear_shortcuts(gestures: list[Gesture]) -> None:
    """Drop each shortcut that another move could also be meant by."""
    uses = Counter(key for each in gestures for key in {*each.shortcuts, *(touch.key for touch in each.path)})
    for gesture in gestures:
        gesture.shortcuts = [key for key in dict.fromkeys(gesture.shortcuts) if uses[key] == 1]
