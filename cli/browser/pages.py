"""The JSON that a page is sent. All that it shows of a game comes from its own reader's briefing and story."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection

from attrs import frozen
from markupsafe import Markup

from gdl import limits
from gdl import model as m
from gdl.diagnostics import listed
from gdl.interpreter import PlayError
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.events import may_read
from gdl.interpreter.runtime.views import View
from gdl.model.types import PLAYER
from gdl.source import printable

from ..display.pictures.layouts import square_key
from ..display.pictures.pieces import gallery
from ..display.scene import BoardView, Zone
from ..display.wording import counted, heading, spoken, winners_line
from ..rulebook.forms import as_html
from ..rulebook.sections import opening, rulebook
from ..table.briefing import Briefing, Glimpse, Standing
from ..table.chronicle import Roll
from ..table.moves import Form
from ..table.news import PieceKey, Weight, pieces_in, reads_out
from ..table.table import Table
from . import choices, zones
from .lobby import Lobby, Variant
from .protocol import Json
from .room import Room
from .sharing import Reader, reader_of

STOPPED = "The game has stopped with an error."
_MOST_NEWS = 60  # items; no screen has room for more
_RECENT_LINES = 30  # of the story; a card that one of them has read out need not take room from a board
_MOST_NOTICES = 2
_MOST_AWAITED = 3  # who are named; more are counted


class Feed:
    """The messages for one open page. Within its `with` block the page counts as present, and changes call `on_change`.

    The page's greeting has its token, if it has one, and any others that its browser remembers.
    """

    def __init__(self, pages: Pages, greeting: Json, on_change: Callable[[], None]) -> None:
        self._pages, self._room, self._on_change = pages, pages.room, on_change
        self._token, remembered = str(greeting.get("token")), greeting.get("remembered")
        self._remembered = list(map(str, remembered)) if isinstance(remembered, list) else []
        self._sent: Json = {}
        self._sent_for: object = None  # the table and the person that `_sent` is about

    def __enter__(self) -> Feed:
        self._room.listeners.add(self._on_change)
        self._room.presence.arrive(self._token)
        return self

    def __exit__(self, *_: object) -> None:
        self._room.listeners.discard(self._on_change)
        self._room.presence.depart(self._token)

    def next_message(self) -> Json:
        """Return the entries that have changed since the last message. Of a story that has grown, only the new lines.

        An empty message must not be sent, or the number of messages could tell of a secret.
        """
        room = self._room
        reader = reader_of(room, self._token)
        state = self._pages.for_reader(reader)
        subject = room.table, state["you"], reader.is_private
        if self._sent_for != subject:  # nothing of another game, or another seat, may stay
            self._sent_for, self._sent = subject, {}
        state["yours"] = [
            listed(room.names[seat] for seat in seats) if seats else None
            for seats in map(room.tokens.held_by, self._remembered)
        ]
        sent, self._sent = self._sent, self._sent | state
        message = {name: value for name, value in state.items() if name not in sent or sent[name] != value}
        if "story" in message:
            message["story"] = message["story"].news(sent.get("story"))
        return message if sent else message | {"fresh": True}


class Pages:
    """Works out the whole state of a page, for a seat or for the shared screen, in the lobby and in play."""

    def __init__(self, room: Room, invitation: str = "", watch: Callable[[int | None], Json] | None = None) -> None:
        """`invitation` is markup that tells others how to join. `watch` returns a seat's panel for `gdl serve --watch`."""
        self.room, self._invitation, self._watch = room, invitation, watch
        self._table_pages: TablePages | None = None
        self._rules: tuple[m.Model, str] | None = None

    def for_reader(self, reader: Reader) -> Json:
        room, seat = self.room, reader.seat
        model = room.table.game.model if room.table else room.lobby.setup.model
        if not self._rules or self._rules[0] is not model:
            self._rules = model, as_html(rulebook(model)[1:])
        free = [{"seat": each, "name": room.names[each]} for each in room.people if not room.tokens.is_taken(each)]
        state: Json = {
            "you": None if seat is None else room.names[seat],
            "seat": seat,
            "held": list(reader.seats),
            "title": heading(model),
            "rules": self._rules[1],
            "free": free,
            "people": self._people(),
            "invitation": self._invitation,
            "lobby": not room.table,
            "again": room.is_over and (seat is not None or not room.people),
        }
        if self._watch:
            state["watch"] = self._watch(seat if reader.is_private else None)
        if not room.table:
            return state | self._lobby()
        state["latecomer"] = room.why_no_seat() if seat is None else ""
        state["may_open_lobby"] = room.may_open_lobby(seat)
        state["proposal"] = self._proposal(reader.seats)
        state["sharing"] = {"must_pass": reader.must_pass, "private": reader.is_private} if reader.is_shared else None
        if not self._table_pages or self._table_pages.table is not room.table:
            self._table_pages = TablePages(room, room.table)
        try:
            return state | self._table_pages.for_reader(reader)
        except PlayError as fault:  # in a label or a prompt
            if not room.table.match.fault:
                room.stop(fault)
            return state | {"status": STOPPED, "trouble": str(fault), "choice": None}

    def _people(self) -> list[Json]:
        room, here = self.room, self.room.presence.seats
        return [
            {
                "seat": seat,
                "name": room.names[seat],
                "taken": room.tokens.is_taken(seat),
                "away": seat not in here,
                "bot": bool(room.table and seat in room.table.bots),
            }
            for seat in room.people
        ]

    def _proposal(self, seats: Collection[int]) -> Json | None:
        """Return the latest proposal that waits for one of these seats, or else the latest of all."""
        if not (proposals := self.room.proposals):
            return None
        proposal = max(reversed(proposals), key=lambda each: any(seat in each.awaited for seat in seats))
        names, awaited = self.room.names, proposal.awaited
        is_asked, is_own = any(seat in awaited for seat in seats), proposal.asker in seats
        waiting = f"Waiting for {listed(names[each] for each in awaited)} to agree."
        asks = f"{names[proposal.asker]} asks to {proposal.wish}."
        text = f"{asks} {proposal.caution()}".strip() if is_asked else waiting if is_own else f"{asks} {waiting}"
        return {"number": proposal.number, "text": text, "yours": is_own and not is_asked, "asked": is_asked}

    def _lobby(self) -> Json:
        lobby = self.room.lobby
        model = lobby.setup.model
        here = f"{counted(len(lobby.names), 'person')} so far." if lobby.names else "Nobody is here yet."
        return {
            "status": f"{here} Bots fill any other seats.",
            "last_result": lobby.last_result,
            "picks": {
                "variants": [
                    {"title": each.title, "about": _about(lobby, each), "on": lobby.has(each)}
                    for each in lobby.variants
                ],
                "settings": [_setting(each) for each in model.settings.values()],
                "players": lobby.setup.players or 0,
                "player_counts": list(model.player_counts),
                "level": registry.level_of(lobby.setup.bot) or lobby.setup.bot,
                "levels": list(lobby.levels),
            },
        }


def _about(lobby: Lobby, variant: Variant) -> str:
    """Return the variant's own words, unless a setting has been picked that may make them untrue."""
    if overruled := lobby.overruled(variant):
        return f"It is played with the {listed(map(spoken, overruled))} set above, in place of its own."
    return variant.about


def _setting(setting: m.Setting) -> Json:
    described: Json = {
        "name": setting.name,
        "label": spoken(setting.name),
        "value": setting.value,
        "several": setting.several,
    }
    if isinstance(setting.choices, range) and not setting.several:
        return described | {"least": setting.choices[0], "most": setting.choices[-1]}
    return described | {"choices": list(map(str, setting.choices))}


@frozen(eq=False)
class Story:
    """The first `length` lines of a list that only grows. Two are compared without reading the lines."""

    lines: list[str]
    length: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Story) and self.lines is other.lines and self.length == other.length

    def news(self, sent: Story | None) -> Json:
        """Return the lines that a page lacks, given the story that it was last sent."""
        kept = sent.length if sent and sent.lines is self.lines else 0
        return {"from": kept, "lines": self.lines[kept : self.length]}


@frozen
class _Drawing:
    content: object  # what it was drawn from
    markup: Markup


class TablePages:
    """Works out the pages of one game, and caches what stays the same between moves or between readers."""

    def __init__(self, room: Room, table: Table) -> None:
        self._room, self.table = room, table
        self._gallery = gallery(table.game.model.looks.pictures.values())
        self._moment: object = None  # which position the next four are for
        self._briefings: dict[tuple[int | None, bool], Briefing] = {}
        self._choices: dict[int, Json] = {}
        self._public: list[BoardView] = []
        self._rolls: list[Roll] = []
        self._throws: dict[str, int] = {}  # how often each die has been seen to fall; the page turns it each time
        self._undos = -1
        self._told = 0
        self._stories: dict[int | None, list[str]] = {}
        self._drawn: dict[object, _Drawing] = {}

    def for_reader(self, reader: Reader) -> Json:
        room, match, seat = self._room, self.table.match, reader.seat
        self._catch_up()
        is_private = seat is not None and reader.is_private and not room.is_veiled(seat)
        briefing = self._briefing(seat, is_private)
        middle, seats = briefing.scene.middle, briefing.scene.seats
        story = self._stories[seat if is_private else None]
        choice = None if seat is None or reader.must_pass else self._choice(seat, briefing.view if is_private else None)
        if choice and seat is not None and reader.is_shared and not match.question:
            choice = choice | {"prompt": f"{room.names[seat]}: {choice['prompt']}"}
        glimpses = {each: [g for g in briefing.glimpses if g.seat == each] for each in (None, *range(len(seats)))}
        state: Json = {
            "status": self._status(None if reader.is_shared else seat),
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
            "may_undo": not room.is_over and any(map(match.choices_made, reader.seats)),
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

    def _news(self, briefing: Briefing, seat: int | None, is_private: bool) -> list[Json]:
        """Return the news with its weights.

        Only the page knows how much room there is, so it chooses what to leave out.
        """

        def told(text: str, weight: Weight, kind: str) -> Json:
            return {"text": text, "weight": weight, "turn": -1, "kind": kind}

        items = briefing.news
        kept = sorted(sorted(range(len(items)), key=lambda at: items[at].weight)[-_MOST_NEWS:])
        placed: list[tuple[int, Json]] = [
            (each.place, told(each.text, Weight.MINE, "notice"))
            for each in self._room.notices[-_MOST_NOTICES:]
            if each.place > briefing.since or not briefing.since
        ]
        for item in (items[at] for at in kept):
            line = told(item.text, item.weight, "mine" if item.touches else item.weight.name.lower())
            placed.append((item.place, line | {"turn": item.turn, "read_out": _keys_read_out(briefing, item.pieces)}))
        news = [line for _, line in sorted(placed, key=lambda pair: pair[0])]
        if seat is not None and self._room.is_veiled(seat):
            veiled = "This seat has a sealed answer from before. Its secrets show again once all have answered."
            news.append(told(veiled, Weight.MINE, "notice"))
        briefs = opening(self.table.game.model) if briefing.is_opening else {}
        weighed = zip(briefs.items(), (Weight.MINE, Weight.OUTCOME), strict=False)  # the goal outlasts the turn
        return [*(told(words, weight, "opening") | {"title": title} for (title, words), weight in weighed), *news]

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
                return "bot"
            if not room.tokens.is_taken(seat):
                return "empty"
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

    def _choice(self, seat: int, view: View | None) -> Json | None:
        match = self.table.match
        if not self._room.moves(seat):
            return None
        if seat not in self._choices:
            if match.question:
                prompt = printable(match.question)
                is_of_players = match.state.chance.type is PLAYER
                options: list[Json] = [
                    {"label": str(each), "taps": [zones.seat_key(each.code)] if is_of_players else [], "free": False}
                    for each, _ in match.state.outcomes()
                ]
            else:
                view = view or match.state.view(seat)
                prompt, options = view.prompt or "Your move", choices.described(match.state, seat, self.table.looks)
            self._choices[seat] = {"ticket": self._room.ticket(seat), "prompt": prompt, "options": options}
            if form := Form.due(match.state, seat):
                texts = zip(form.blank.fields, form.blank.printed, strict=True)
                blanks = [{"name": name, "printed": printed, "most": limits.TYPED_TEXT} for name, printed in texts]
                self._choices[seat] |= {"blanks": blanks, "sentence": form.blank.sentence(match.game.wording)}
        return self._choices[seat]


def _is_turned(middle: Zone) -> bool:
    """Whether a board in the middle is seen from the other side. The middle is cached once for each side."""
    return any(board.geometry.is_turned for board in middle.boards)


def _keys_read_out(briefing: Briefing, pieces: Collection[PieceKey]) -> list[str]:
    """Return the keys of the cards in the middle that are read out by naming these pieces."""
    values = (each for each in briefing.scene.middle.values if reads_out(pieces, each, briefing.view))
    return [zones.thing_key(each.component.name, each.copy) for each in values if each.component]


def _marks(briefing: Briefing) -> dict[str, str]:
    """Return what has moved and what won, by the key of the square or thing."""
    changes = briefing.changes
    marks = {zones.thing_key(component.name, copy): "changed" for component, copy in changes.components}
    for (board, copy, index), mark in changes.squares.items():
        marks[square_key(board.name, copy * board.topology.size + index)] = mark.value
    return dict(sorted(marks.items()))
