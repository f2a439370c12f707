"""What one seat, or the shared screen, is sent, in the lobby and in play."""

from __future__ import annotations

from typing import Any

import segno
from markupsafe import Markup

from gdl import model as m
from gdl.diagnostics import listed
from gdl.interpreter import PlayError
from gdl.interpreter.bots import registry

from ..display.markup import joined, tag
from ..display.wording import counted, heading, spoken
from ..rulebook.forms import as_html
from ..rulebook.sections import rulebook
from .lobby import Lobby
from .room import Room
from .seats import why_no_seat
from .table_pages import STOPPED, PageState, TablePages
from .variants import Variant
from .watching import Watch


class Pages:
    def __init__(self, room: Room, address: str, is_local: bool, watch: Watch | None = None) -> None:
        self.room, self.watch = room, watch
        code = Markup(segno.make(address, error="m").svg_inline(omitsize=True, border=2, light="#fff", title="QR code"))
        aside = tag("small", "Only this computer can reach it. To let phones in, serve with --lan.")
        self._invitation = joined(
            code, tag("p", "To join, scan this or open ", tag("a", address, href=address)), aside if is_local else None
        )
        self._table_pages: TablePages | None = None
        self._rules: tuple[m.Model, str] | None = None

    def for_seat(self, seat: int | None) -> PageState:
        room = self.room
        model = room.table.game.model if room.table else room.lobby.setup.model
        if not self._rules or self._rules[0] is not model:
            self._rules = model, as_html(rulebook(model)[1:])
        free = [{"seat": each, "name": room.names[each]} for each in room.people if not room.tokens.is_taken(each)]
        state: PageState = {
            "you": None if seat is None else room.names[seat],
            "seat": seat,
            "title": heading(model),
            "rules": self._rules[1],
            "free": free,
            "people": self._people(),
            "invitation": self._invitation,
            "lobby": not room.table,
            "again": room.is_over and (seat is not None or not room.people),
        }
        if self.watch:
            state["watch"] = self.watch.page(seat)
        if not room.table:
            return state | self._lobby()
        state["latecomer"] = why_no_seat(room) if seat is None else ""
        state["may_open_lobby"] = room.may_open_lobby(seat)
        state["proposal"] = self._proposal(seat)
        if not self._table_pages or self._table_pages.table is not room.table:
            self._table_pages = TablePages(room, room.table)
        try:
            return state | self._table_pages.for_seat(seat)
        except PlayError as fault:  # in a label or a prompt
            if not room.table.match.fault:
                room.stop(fault)
            return state | {"status": STOPPED, "trouble": str(fault), "choice": None}

    def _people(self) -> list[dict[str, Any]]:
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

    def _proposal(self, seat: int | None) -> dict[str, Any] | None:
        if not (proposal := self.room.proposal):
            return None
        names, awaited = self.room.names, proposal.awaited
        waiting = f"Waiting for {listed(names[each] for each in awaited)} to agree."
        asks = f"{names[proposal.asker]} asks to {proposal.wish}."
        if seat == proposal.asker:
            text = waiting
        else:
            text = f"{asks} {proposal.caution() if seat in awaited else waiting}".strip()
        return {"number": proposal.number, "text": text, "yours": seat == proposal.asker, "asked": seat in awaited}

    def _lobby(self) -> PageState:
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
                "levels": list(registry.LEVELS),
            },
        }


def _about(lobby: Lobby, variant: Variant) -> str:
    """Return the variant's own words, unless a setting has been picked that may make them untrue."""
    if overruled := lobby.overruled(variant):
        return f"It is played with the {listed(map(spoken, overruled))} set above, in place of its own."
    return variant.about


def _setting(setting: m.Setting) -> dict[str, Any]:
    described: dict[str, Any] = {
        "name": setting.name,
        "label": spoken(setting.name),
        "value": setting.value,
        "several": setting.several,
    }
    if isinstance(setting.choices, range) and not setting.several:
        return described | {"least": setting.choices[0], "most": setting.choices[-1]}
    return described | {"choices": list(map(str, setting.choices))}
