"""The pages of one game. All of the game in a page comes from that reader's briefing and story."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection
from typing import Any

from attrs import frozen
from markupsafe import Markup

from gdl import limits
from gdl.diagnostics import listed
from gdl.interpreter.runtime.events import may_read
from gdl.interpreter.runtime.views import View
from gdl.source import printable

from ..display.pictures.boards import square_key
from ..display.pictures.pieces import gallery
from ..display.scene import BoardView, Zone
from ..display.wording import winners_line
from ..table.briefing import Briefing, Glimpse, Standing
from ..table.chronicle import Roll
from ..table.forms import Form
from ..table.news import PieceKey, Weight, pieces_in, reads_out
from ..table.table import Table
from . import choices, zones
from .room import Room
from .seats import is_veiled

STOPPED = "The game has stopped with an error."
PageState = dict[str, Any]  # the JSON that a page shows; it is sent those entries that have changed
_MOST_NEWS = 60  # items; no screen has room for more
_RECENT_LINES = 30  # of the story; a card that one of them has read out need not take room from a board
_MOST_NOTICES = 2
_MOST_AWAITED = 3  # who are named; more are counted


@frozen(eq=False)
class Story:
    """The first `length` lines of a list that only grows. Two are compared without reading the lines."""

    lines: list[str]
    length: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Story) and self.lines is other.lines and self.length == other.length

    def news(self, sent: Story | None) -> dict[str, Any]:
        """What a page lacks that has been sent `sent`."""
        kept = sent.length if sent and sent.lines is self.lines else 0
        return {"from": kept, "lines": self.lines[kept : self.length]}


@frozen
class _Drawing:
    content: object  # what it was drawn from
    markup: Markup


class TablePages:
    """It keeps what stays the same from one move to the next, or from one reader to another."""

    def __init__(self, room: Room, table: Table) -> None:
        self._room, self.table = room, table
        self._gallery = gallery(table.game.model.looks.pictures.values())
        self._moment: object = None  # which position the next four are for
        self._briefings: dict[tuple[int | None, bool], Briefing] = {}
        self._choices: dict[int, dict[str, Any]] = {}
        self._public: list[BoardView] = []
        self._rolls: list[Roll] = []
        self._throws: dict[str, int] = {}  # how often each die has been seen to fall; the page turns it each time
        self._undos = -1
        self._told = 0
        self._stories: dict[int | None, list[str]] = {}
        self._drawn: dict[object, _Drawing] = {}

    def for_seat(self, seat: int | None) -> PageState:
        room, match = self._room, self.table.match
        self._catch_up()
        is_private = seat is not None and not is_veiled(room, seat)
        briefing = self._briefing(seat, is_private)
        middle, seats = briefing.scene.middle, briefing.scene.seats
        story = self._stories[seat if is_private else None]
        choice = None if seat is None else self._choice(seat, briefing.view if is_private else None)
        glimpses = {each: [g for g in briefing.glimpses if g.seat == each] for each in (None, *range(len(seats)))}
        state: PageState = {
            "status": self._status(seat),
            "trouble": str(match.fault or room.trouble),
            "names": room.names,
            "order": [(place + (seat or 0)) % len(seats) for place in range(len(seats))],
            "due": [] if room.is_over else list(match.state.to_move),
            "over": room.is_over,
            "middle": self._cached(
                _is_turned(middle), (middle, glimpses[None]), lambda: zones.middle(middle, glimpses[None])
            ),
            "gallery": self._gallery,
            "rolls": zones.dice(self.table.looks, middle, briefing.rolls, self._throws),
            "news": self._news(briefing, seat, is_private),
            "read_out": _keys_read_out(briefing, self._lately_named(seat if is_private else None)),
            "marks": _marks(briefing),
            "story": Story(story, len(story)),
            "choice": choice,
            "may_undo": seat is not None and not room.is_over and match.choices_made(seat) > 0,
        }
        here = room.presence.seats
        for place, zone in enumerate(seats):
            note = self._note(place, briefing.standings[place], place in here, is_own=place == seat)
            state[f"seat{place}"] = self._seat(zone, note, glimpses[place], is_own=place == seat)
        return state

    def _briefing(self, seat: int | None, is_private: bool) -> Briefing:
        if (seat, is_private) not in self._briefings:
            self._briefings[seat, is_private] = self.table.briefing(seat, is_private, self._public)
        return self._briefings[seat, is_private]

    def _seat(self, zone: Zone, note: str, glimpses: list[Glimpse], is_own: bool) -> Markup:
        content = zone, note, glimpses
        return self._cached((zone.seat, is_own), content, lambda: zones.seat(self.table.looks, zone, note, glimpses))

    def _cached(self, place: object, content: object, draw: Callable[[], Markup]) -> Markup:
        """Draws a part of the page again only if its content has changed."""
        last = self._drawn.get(place)
        markup = last.markup if last and last.content == content else draw()
        # Equal content is stored anew: the next reader's boards are these very objects, so they compare at once.
        self._drawn[place] = _Drawing(content, markup)
        return markup

    def _catch_up(self) -> None:
        """Brings the stories, the dice and the public boards up to the match's latest entry."""
        match, game = self.table.match, self.table.game
        moment = len(match.entries), self._room.undos, match.fault
        if moment == self._moment:
            return
        self._briefings, self._choices, self._public = {}, {}, []
        shared = self._briefing(None, False)
        self._public = shared.scene.boards
        for roll in shared.rolls:
            if roll not in self._rolls:
                self._throws[roll.die.name] = self._throws.get(roll.die.name, 0) + 1
        self._rolls = shared.rolls
        if self._undos != self._room.undos:
            self._undos, self._told = self._room.undos, 0
            self._stories = {seat: [] for seat in (None, *self.table.people)}
        for said in self.table.chronicle.said[self._told :]:
            for seat, story in self._stories.items():
                reader = game.everyone if seat is None else 1 << seat
                story += game.wording.story([said.line], reader)
        self._told, self._moment = len(self.table.chronicle.said), moment

    def _news(self, briefing: Briefing, seat: int | None, is_private: bool) -> list[dict[str, Any]]:
        """The page leaves out the least weighty if it must, since only it knows how much room there is."""
        notices = [each.text for each in self._room.notices if each.place > briefing.since or not briefing.since]
        if seat is not None and not is_private:
            notices.append("This seat has a sealed answer from before. Its secrets show again once all have answered.")
        items = briefing.news
        kept = sorted(sorted(range(len(items)), key=lambda at: items[at].weight)[-_MOST_NEWS:])
        return [
            *({"text": text, "weight": Weight.MINE, "turn": -1, "kind": "notice"} for text in notices[-_MOST_NOTICES:]),
            *(
                {
                    "text": item.text,
                    "weight": item.weight,
                    "turn": item.turn,
                    "kind": item.weight.name.lower(),
                    "read_out": _keys_read_out(briefing, item.pieces),
                }
                for item in (items[at] for at in kept)
            ),
        ]

    def _lately_named(self, seat: int | None) -> set[PieceKey]:
        """Return the pieces that are named in the latest lines of the seat's story."""
        reader = self.table.game.everyone if seat is None else 1 << seat
        heard = (said.line for said in reversed(self.table.chronicle.said) if may_read(reader, said.line))
        return {piece for line in itertools.islice(heard, _RECENT_LINES) for piece in pieces_in(line, reader)}

    def _note(self, seat: int, standing: Standing, is_here: bool, is_own: bool) -> str:
        room = self._room
        if room.is_over:
            return standing.value if standing is Standing.WINNER else ""
        if seat in room.people:
            if seat in self.table.bots:
                return "bot playing"
            if not room.tokens.is_taken(seat):
                return "empty seat"
            if not is_here:
                return "away"
        return standing.value or ("you" if is_own else "")

    def _status(self, seat: int | None) -> str:
        match, names = self.table.match, self._room.names
        state = match.state
        if match.fault or self._room.trouble:
            return STOPPED
        if state.is_over:
            return winners_line([names[each] for each in state.result.winners])
        if match.question:
            return printable(match.question)
        awaited = ["you"] if seat in state.to_move else []
        others = [names[each] for each in state.to_move if each != seat]
        if len(state.to_move) > _MOST_AWAITED:
            others = [f"{len(others)} others" if awaited else f"{len(others)} players"]
        awaited += others
        waiting = f"Waiting for {listed(awaited)}."
        if not match.turns:
            return waiting
        active = self._briefing(None, False).view.active
        turn = "Your turn." if active == seat else f"{names[active]}'s turn."
        return turn if state.to_move == (active,) and not state.branches else f"{turn} {waiting}"

    def _choice(self, seat: int, view: View | None) -> dict[str, Any] | None:
        match = self.table.match
        if not (moves := self._room.moves(seat)):
            return None
        if seat not in self._choices:
            if match.question:
                prompt = printable(match.question)
                seat_keys = {name: [zones.seat_key(at)] for at, name in enumerate(match.game.names)}
                options: list[dict[str, Any]] = [
                    {"label": str(move), "taps": seat_keys.get(str(move), []), "free": False} for move in moves
                ]
            else:
                view = view or match.state.view(seat)
                prompt, options = view.prompt or "Your move", choices.described(match.state, view)
            self._choices[seat] = {"ticket": self._room.ticket(seat), "prompt": prompt, "options": options}
            if form := Form.due(match.state, seat):
                texts = zip(form.blank.fields, form.blank.printed, strict=True)
                blanks = [{"name": name, "printed": printed, "most": limits.TYPED_TEXT} for name, printed in texts]
                self._choices[seat]["blanks"] = blanks
        return self._choices[seat]


def _is_turned(middle: Zone) -> bool:
    """The middle is drawn once for each side that it is seen from."""
    return any(board.geometry.is_turned for board in middle.boards)


def _keys_read_out(briefing: Briefing, pieces: Collection[PieceKey]) -> list[str]:
    """Return the keys of the cards in the middle that are read out by naming these pieces."""
    values = (each for each in briefing.scene.middle.values if reads_out(pieces, each, briefing.view))
    return [zones.thing_key(each.component.name, each.copy) for each in values if each.component]


def _marks(briefing: Briefing) -> dict[str, str]:
    """What has moved and what won, by the key of the square or thing."""
    changes = briefing.changes
    marks = {zones.thing_key(component.name, copy): "changed" for component, copy in changes.components}
    for (board, copy, index), mark in changes.squares.items():
        marks[square_key(board.name, copy * board.topology.size + index)] = mark.value
    return dict(sorted(marks.items()))
