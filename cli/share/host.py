"""Hosts a room inside a page, for one device. The worker calls `Host.step`, and does all the input and output."""

from __future__ import annotations

import contextlib
import functools
import heapq
import itertools
import json
import pkgutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from attrs import asdict, evolve

from gdl.diagnostics import Diagnostic, GdlError, RulesError, Severity, error
from gdl.interpreter.bots import tuning_cache
from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.restoring import restore
from gdl.source import Source, Span, printable
from gdl.syntax import parser

from ..browser.bots import BotRunner
from ..browser.handlers import handle
from ..browser.lobby import Lobby, Variant, path_of, variant_in
from ..browser.pages import Feed, Pages
from ..browser.protocol import Json, Refused
from ..browser.reloading import Reloader, load
from ..browser.room import Room
from ..browser.seats import SeatTokens
from ..display.wording import plural, settings_edited
from ..shell.arguments import secret_seed
from ..table.seating import DEFAULT_BOT, Setup
from .shelf import Picks, SharedGame, Shelf

T = TypeVar("T")
_PACE = 0.8  # seconds
_DEVICE = "this device"


class _OneDevice(SeatTokens):
    """Gives every seat to the one device, whatever token it shows."""

    def held_by(self, token: str) -> tuple[int, ...]:
        return super().held_by(_DEVICE)

    def take(self, seat: int, token: str | None = None) -> str:
        return super().take(seat, _DEVICE)


class _Timers:
    """Implements `Executor` with no thread. Slow work waits in line with the timers."""

    def __init__(self) -> None:
        self._due: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()

    def submit(self, work: Callable[[], T], then: Callable[[Callable[[], T]], object]) -> None:
        def run() -> None:
            done = Future[T]()
            try:
                done.set_result(work())
            except Exception as problem:
                done.set_exception(problem)
            then(done.result)

        self.call_later(0, run)

    def call_later(self, seconds: float, callback: Callable[[], object]) -> None:
        heapq.heappush(self._due, (time.monotonic() + seconds, next(self._order), callback))

    def run_next(self) -> None:
        heapq.heappop(self._due)[-1]()

    @property
    def wait(self) -> float | None:
        return max(0, self._due[0][0] - time.monotonic()) if self._due else None


class _Store:
    """Implements `RoomStore` and each table's `Store`. It only notes that the page has something new to save."""

    def __init__(self) -> None:
        self.path, self.has_changed = Path(), False
        self._numbers = itertools.count(1)

    def place_for(self, game: str, asked: Path | None) -> Path:
        return Path(f"game-{next(self._numbers)}.json")

    def following(self, record: Path) -> None:
        return None

    def record(self, match: Match, path: Path) -> _Store:
        self.path = path
        return self

    def save(self, *_: object) -> None:
        self.has_changed = True

    __enter__ = __exit__ = save_seats = save_lobby = discard_lobby = mark_as_latest = mark_as_abandoned = save


class _PageLobby(Lobby):
    levels = ("easy", "normal")  # a search needs NumPy and compiled code

    def explain(self, problem: Exception) -> str:
        return problem.diagnostics[0].headline if isinstance(problem, RulesError) else printable(str(problem))


class Host:
    """A room that goes on from `saved`, which is what `step` last gave to be saved, or the part of it in a link."""

    def __init__(self, game: SharedGame, saved: Json, scratch: Path) -> None:
        self._shelf, self._scratch = Shelf(game), scratch
        self._rule: Source | None = None  # the last house rule that worked
        self._timers, self._store = _Timers(), _Store()
        self._replies: list[Json] = []
        self._has_news = False
        self._trouble = ""
        lobby = _PageLobby(self._restored_setup(saved))
        self.room = room = Room(lobby, _OneDevice(), _PACE, self._store, self._timers)
        self._reloader, self._pages = Reloader(room, ""), Pages(room)
        self._list_variants()
        self._restore_people(saved)
        self._open = contextlib.ExitStack()
        self._open.enter_context(BotRunner(room))
        self._feed = self._open.enter_context(Feed(self._pages, {}, self._note_news))

    def step(self, request: str | None) -> str:
        """Take a request, or else run the next timer. Return the replies, the news, what to save, and when to call again."""
        with tuning_cache.supplied_by(self._shelf.tuning_for):
            if request:
                self._take(**json.loads(request))
            else:
                self._timers.run_next()
        done: Json = {"news": self._feed.next_message() if self._has_news else None}
        if self._store.has_changed:
            done["saved"] = self._saved()
        done |= {"replies": self._replies, "wait": self._timers.wait}
        self._replies, self._has_news, self._store.has_changed = [], False, False
        return json.dumps(done)

    def _note_news(self) -> None:
        self._has_news = True

    def _take(self, number: int, path: str, body: Json) -> None:
        def reply(answer: Callable[[], Json]) -> None:
            try:
                self._replies.append({"number": number, "status": 200, "answer": answer()})
            except Refused as refusal:
                self._replies.append({"number": number, "status": refusal.status, "answer": {"reason": str(refusal)}})

        if path == "screen":
            self._feed, self._has_news = Feed(self._pages, {}, self._note_news), True
            reply(lambda: {"trouble": self._trouble})
        elif path == "rule":
            reply(lambda: self._follow(body["text"]))
        else:
            handle(self.room, f"/{path}", body, reply)

    # Saving, and going on

    def _saved(self) -> Json:
        lobby, record = self.room.lobby, None
        if table := self.room.table:
            records.write(table.match.record, self._scratch)
            record = self._scratch.read_text("utf-8")
        picks = Picks(lobby.setup.files.roots[1:], lobby.setup.settings, lobby.setup.players)
        rule = self._rule.text if self._rule else None
        return asdict(picks) | {
            "rule": rule,
            "title": self._title_in_force(),
            "bot": lobby.setup.bot,
            "names": lobby.names,
            "record": record,
        }

    def _restored_setup(self, saved: Json) -> Setup:
        """Return the saved picks, or the game as it was shared if there are none, or if they do not work."""
        if "variants" in saved:
            try:
                self._rule = self._shelf.house_rule(saved["rule"]) if saved["rule"] else None
                setup = self._setup(Picks(saved["variants"], saved["settings"], saved["players"]))
                if not saved.get("record"):
                    setup.check()
                return evolve(setup, bot=saved.get("bot", setup.bot))
            except GdlError:
                self._rule = None
                self._trouble = "The rules that were picked do not work here, so this is the game without them."
        return self._setup(self._shelf.game.picks)

    def _setup(self, picks: Picks) -> Setup:
        file, variants = self._shelf.game.file, tuple(picks.variants)
        files = self._shelf.open(file, variants, self._rule)
        model = files.model(picks.players, picks.settings)
        opener = functools.partial(self._shelf.open, rule=self._rule)
        return Setup(
            file, files, model, DEFAULT_BOT, picks.players, picks.settings, secret_seed(), None, variants, opener
        )

    def _restore_people(self, saved: Json) -> None:
        room = self.room
        room.lobby.names = saved.get("names", [])
        if saved.get("record"):
            self._scratch.write_text(saved["record"], "utf-8")
            try:
                record, files = records.read(self._scratch), room.lobby.setup.files
                if (record.files.roots, record.files.copies.texts) == (files.roots, files.copies.texts):
                    record = evolve(record, files=files)  # which have been parsed already
                room.begin(restore(record), self._store.place_for("", None))
            except GdlError:
                self._trouble = "The saved game cannot be played here, so this is a new one."
        for seat in room.people:
            room.tokens.take(seat)
        room.seats_changed()

    # The house rule

    def _list_variants(self) -> None:
        offers = [Variant(path_of(each.file), each.title, each.about, "") for each in self._shelf.game.offers]
        own = self._rule and variant_in(self._rule, path_of(self._rule.name))
        self.room.lobby.variants = [evolve(own, about=f"A house rule. {own.about}".strip()), *offers] if own else offers

    def _title_in_force(self) -> str | None:
        lobby = self.room.lobby
        return lobby.variants[0].title if self._rule and lobby.has(lobby.variants[0]) else None

    def _follow(self, text: str) -> Json:
        """Make the text the house rule in force, if it works. Return how that went, and the places to mark in it."""
        room, reloader, rule = self.room, self._reloader, None
        try:
            rule = self._shelf.house_rule(text)
            setup = self._with_rule(rule)
            reloader.take_up(load(setup, setup.files, reloader.played(room.table) if room.table else None))
        except GdlError as problem:
            reloader.fail(problem)
        else:
            self._rule = rule
            self._list_variants()
            room.seats_changed()
        seats = room.tokens.held_by(_DEVICE)
        marks = [_mark(each, rule) for each in (*reloader.errors, *reloader.warnings)] if rule else []
        return reloader.page(seats[0] if len(seats) == 1 else None) | {"marks": list(filter(None, marks))}

    def _with_rule(self, rule: Source) -> Setup:
        """Return the lobby's setup with this house rule. As the latest pick, the rule overrides settings and seats."""
        setup = self.room.lobby.setup
        variants = (*(each for each in setup.files.roots[1:] if each != rule.name), rule.name)
        files = self._shelf.open(setup.file, variants, rule)
        model = files.model()
        if not variant_in(rule, Path()):
            title = self._shelf.game.suggestions.partition("\n")[0]
            raise error("a house rule must say which game it changes", Span(rule, 0, 0), f"Begin with: {title}")
        open_settings = set(model.settings).difference(settings_edited(model, rule))
        return evolve(
            setup,
            files=files,
            variants=variants,
            settings={name: value for name, value in setup.settings.items() if name in open_settings},
            players=setup.players if setup.players in model.player_counts else None,
            open_files=functools.partial(self._shelf.open, rule=rule),
        )


def _mark(problem: Diagnostic, rule: Source) -> Json | None:
    """Return where the editor shows a problem. An error that is wholly in another file is shown at the start."""
    spans: Sequence[Span | None] = [problem.span, *(note.span for note in problem.notes)]
    span = next((each for each in spans if each and each.source is rule), None)
    if not span and problem.severity is not Severity.ERROR:
        return None
    offsets = (span.start, span.end) if span else (0, 0)
    start, end = (len(rule.text[:offset].encode("utf-16-le")) // 2 for offset in offsets)  # as JavaScript counts
    words = "\n".join(printable(part) for part in (problem.message, problem.hint) if part)
    return {
        "from": start,
        "to": end,
        "severity": "error" if problem.severity is Severity.ERROR else "warning",
        "message": words,
    }


def warm_up() -> None:
    """Do the slow work that is the same for every game. The worker keeps the result, to start from on a later visit."""
    from gdl.interpreter.bots import sensible  # noqa: F401
    from gdl.interpreter.bots.inference import particle_filter  # noqa: F401

    tables = pkgutil.get_data("gdl.syntax", "tables.pickle")
    assert tables
    parser.use_tables(tables)
    plural("card")


def open_table(game: str, saved: str) -> Callable[[str | None], str]:
    """Return the `step` of a new host. The arguments are JSON."""
    return Host(SharedGame.from_json(json.loads(game)), json.loads(saved), Path("record.json")).step
