"""People at one keyboard: who is asked what, when the others must look away, and what each answer and command does.

A session reads no key and prints nothing. Its two faces do that: `plain.py` line by line, and `full/` on a full screen.
"""

from __future__ import annotations

import contextlib
import math
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, Protocol

from attrs import frozen

from gdl.diagnostics import UsageError, listed
from gdl.interpreter import PlayError
from gdl.interpreter.bots import registry
from gdl.interpreter.lowering.notices import GroupKind
from gdl.interpreter.runtime.events import Group, groups, may_read
from gdl.interpreter.runtime.state import Option, Outcome
from gdl.interpreter.runtime.views import components_view
from gdl.source import printable

from ..display import naming
from ..display.looks import Look
from ..shell.status import ExitStatus, mention_record, mention_slow_engine
from ..table import cards, why
from ..table.moves import Form, candidate, spellings
from ..table.table import Table, Undo
from . import story
from .keyboard import Quit
from .menu import Menu, Refused, goes_to_a_square
from .screen import Screen

READ_CARD = "card?"  # the command that a name with a question mark stands for
_MOST_TURNINGS = 6  # of a hexagon


@frozen
class Job:
    """A bot's move or a hint. A face calls `think`, on any thread, and then gives the result to `finish`."""

    think: Callable[[], Option]
    finish: Callable[[Option], None]


@frozen
class _Question:
    menu: Menu[Any]
    then: Callable[[Any], None]  # acts on the answer


class Session:
    """`is_live` says that a person is typing, and not a pipe.

    `notes` are shown as the message until a person has answered something.
    """

    def __init__(self, table: Table, is_live: bool, notes: Sequence[str] = ()) -> None:
        self.table, self.match, self.game = table, table.match, table.game
        self._is_live, self._notes = is_live, list(notes)
        # One person reads their own secrets openly. Several read what is public, and the rest in private.
        self.viewer = table.people[0] if len(table.people) == 1 else None
        self.step = 0  # goes up whenever the position changes, or who may look at the screen
        self.message: list[str] = []  # the reply to the last thing that was typed
        self.unread: list[Group] = []  # the lines of the story since the person being asked last saw their own view
        self._read_up_to = dict.fromkeys(table.people, 0)  # how many entries each person has had the chance to read
        self._holder: tuple[int, int] | None = None  # who last had the screen to themselves, and in which turn
        self._on_handed_over: Callable[[], None] | None = None
        self._mention_slow_engine = cache(mention_slow_engine)  # once
        self._is_warm = False
        self._advance()

    def _reset(self) -> None:
        """Drop all questions, and make the screen everyone's."""
        self.step += 1
        self.seat: int | None = None  # the person who is being asked
        self.bot: int | None = None  # the bot that is choosing
        self.job: Job | None = None
        self.selected: int | None = None  # the answer that Enter alone would give
        self.is_secret = False  # the rules keep this choice from the other players
        self.is_private = False  # of several people, only the one being asked is looking
        self.is_handing_over = False  # the others have been asked to look away
        self._form: Form | None = None
        self._questions: list[_Question] = []  # the choice, and over it any question that a command has raised

    # What a face shows

    @property
    def menu(self) -> Menu[Any] | None:
        """The menu that is waiting for an answer, if there is one."""
        return self._questions[-1].menu if self._questions and not (self.is_handing_over or self.job) else None

    @property
    def form(self) -> Form | None:
        """The form that is being filled in, while a person types words of their own on a card."""
        return self._form if self.menu and len(self._questions) == 1 else None

    @property
    def question(self) -> str:
        """What is being asked or awaited. It is empty once the game is over."""
        if self.is_handing_over and self.seat is not None:
            return f"Only {self.game.names[self.seat]} should see the next screen. Press Enter."
        if self.bot is not None:
            return f"{self.game.names[self.bot]} is choosing."
        if self.form:
            return self.form.question
        return self._questions[-1].menu.question if self._questions else ""

    @property
    def turnings(self) -> list[Look]:
        """The tile that each answer lays, if the answers are a few different tiles, or turnings of one."""
        if not self.menu or not 1 < len(self.labels) <= _MOST_TURNINGS:
            return []
        tile_in = self.table.looks.tile_in
        tiles = [{isinstance(each.move, Option) and tile_in(each.move) for each in left} for left in self.menu.left]
        found = [tile for each in tiles if len(each) == 1 for tile in each if tile]
        return found if len(set(found)) == len(tiles) else []

    @property
    def labels(self) -> list[str]:
        return self._questions[-1].menu.labels if self._questions and not (self.is_handing_over or self.form) else []

    @property
    def is_masked(self) -> bool:
        """Whether the answer is a secret, and others can see the screen."""
        return self.is_secret and not self.is_private and self.viewer is None

    @property
    def looking(self) -> int | None:
        """The seat whose secrets may be on the screen, if any."""
        return self.seat if self.is_private else self.viewer

    @property
    def reader(self) -> int:
        return self.game.everyone if self.looking is None else 1 << self.looking

    # Going on to what is next

    def _advance(self, message: str = "") -> None:
        self._reset()
        with self.catching_faults():
            if not self.table.is_over:
                self._begin_next()
        self.message = [message] if message else list(self._notes)

    def _begin_next(self) -> None:
        match = self.match
        if match.question:
            outcomes = [outcome for outcome, _ in match.state.outcomes()]
            self._put(Menu.of(printable(match.question), outcomes), self._play)
        elif (seat := self._next_to_choose()) in self.table.bots:
            self.bot, self.job = seat, Job(partial(self._think, seat), self._play)
        else:
            self._ask(seat)

    def _next_to_choose(self) -> int:
        """Return the seat to ask. When several choose at once, people go first, so that nobody waits for a bot."""
        waiting = self.match.state.to_move
        active = self.match.state.view().active if len(waiting) > 1 else 0
        return min(waiting, key=lambda seat: (seat in self.table.bots, (seat - active) % self.game.players))

    def _ask(self, seat: int) -> None:
        state, name = self.match.state, self.game.names[seat]
        decision, prompt = state.decision(seat), state.view(seat).prompt
        moves = [
            candidate(self.game.wording, seat, each.action, decision.actions, each.parts, each)
            for each in state.options(seat)
        ]
        in_parts = {each.name for each in decision.actions if goes_to_a_square(each)}
        question = f"{name}: {prompt}" if prompt else f"{name} to choose."
        menu = Menu(
            question,
            moves,
            naming.option_words,
            lambda option: option.action in in_parts,
            partial(spellings, self.game.model),
        )
        self.seat, self.is_secret, self._form = seat, decision.secret, Form.due(state, seat)
        self._questions = [_Question(menu, self._play)]
        events = (event for entry in self.match.entries[self._read_up_to[seat] :] for event in entry.events)
        self.unread = [line for line in groups(events, GroupKind.SAY) if may_read(1 << seat, line)]
        if self._needs_privacy(seat, menu):
            self.hand_over()
        else:
            self._show_choice(privately=False)

    def _put(self, menu: Menu[Any], then: Callable[[Any], None]) -> None:
        self._questions.append(_Question(menu, then))
        self._follow_up()

    def _follow_up(self) -> None:
        """Act on the top menu if it is settled, or else show its next part."""
        question = self._questions[-1]
        if question.menu.settled:
            self._questions.pop()
            question.then(question.menu.settled[0])
        else:
            self._show_menu()

    def _show_menu(self, message: str = "") -> None:
        self.select(0 if len(self.labels) == 1 else None)
        self._say(message)

    def _say(self, words: str) -> None:
        self.message = [words] if words else []

    def _play(self, move: Option | Outcome, texts: Sequence[str] = ()) -> None:
        if self.bot is None or (not self.table.people and self.match.turns > len(self.game.names)):
            self._notes = []
        self.table.play(move, texts)
        self._advance()

    @contextlib.contextmanager
    def catching_faults(self) -> Iterator[None]:
        """End the game if the rules break down in this block."""
        try:
            yield
        except PlayError as fault:
            self.match.fault = fault
            self._advance()

    # Secrets

    def _needs_privacy(self, seat: int, menu: Menu[Option]) -> bool:
        """Whether the others must look away while this person chooses."""
        if self.viewer is not None:
            return False
        is_given_away = self.is_secret and not menu.is_whole  # each part's list would tell the answer before it
        return is_given_away or self.table.shows_secret(seat, self.unread)

    def hand_over(self, then: Callable[[], None] | None = None) -> None:
        """Ask the others to look away, and call `then` once the screen is private.

        There is no wait for piped input, or for a person who had the screen for the last choice of this same turn.
        """
        self.step += 1
        self.is_handing_over, self._on_handed_over, self.selected, self.message = True, then, None, []
        if not self._is_live or self._holder == (self.seat, self.match.turns):
            self._finish_hand_over()

    def _finish_hand_over(self) -> None:
        self._show_choice(privately=True)
        if self._on_handed_over:
            self._on_handed_over()

    def _show_choice(self, privately: bool) -> None:
        assert self.seat is not None
        self.step += 1
        self.is_private, self.is_handing_over = privately, False
        self._holder = (self.seat, self.match.turns) if privately else None
        self._read_up_to[self.seat] = len(self.match.entries)
        self._show_menu()

    # Bots

    def _think(self, seat: int) -> Option:
        """Return a bot's move. With nobody waiting there is no limit on time, so that the seed alone decides."""
        table = self.table
        brief = bool(table.people) and not self.match.has_heard_a_person
        if registry.thinks(table.bots[seat].kind) and not brief:
            self._mention_slow_engine()
        return table.think(seat, registry.PATIENCE if self._is_live and table.people else math.inf, brief)

    def warm_up(self) -> None:
        """Start compiling the game for the bots, once. A face calls this when it is about to wait for a person."""
        if self._is_live and self.table.people and self.table.has_thinking_bots and not self._is_warm:
            self._is_warm = True
            threading.Thread(target=registry.warm_up, args=[self.game]).start()

    # Answers

    def select(self, at: int | None) -> None:
        """Pick out an answer, unless that would give it away."""
        self.selected = at if self.menu and not self.is_masked else None

    def answer(self, typed: str) -> bool:
        """Act on a line that is not a command. Return False if it fits none of the menu's answers, or several."""
        if self.is_handing_over and not typed:  # other words do not count, as they may be the last player's
            self._finish_hand_over()
        elif self.form:
            self._fill_in(self.form, typed)
        elif menu := self.menu:
            try:
                if not typed and self.selected is not None:
                    menu.pick(self.selected)
                else:
                    menu.answer(typed, self._objection, may_narrow=not self._is_overheard)
            except Refused as refusal:
                self._show_menu(str(refusal))
                return False
            self._follow_up()
        elif self.job and typed:
            self._say("That was too soon, so it does not count.")
        return True

    def _fill_in(self, form: Form, typed: str) -> None:
        try:
            form.add(typed)
        except UsageError as problem:
            return self._say(str(problem))
        if form.is_done:
            self._play(form.option, form.texts)
        else:
            self._show_menu()

    @property
    def _is_overheard(self) -> bool:
        """Whether a reply to what is typed could show others a secret answer."""
        return self.is_masked or (self.is_secret and not self._is_live)

    def _objection(self, typed: str) -> str:
        """Return the rules' reason against a typed move, unless it could show others what a secret answer was."""
        if self.seat is None or self._is_overheard or len(self._questions) > 1:
            return ""
        return why.objection(self.match.state, self.seat, typed)

    def back(self) -> bool:
        """Go back one part, or leave a question that a command raised. Return whether there was either."""
        if not self.menu:
            return False
        if self.menu.back():
            self._show_menu()
        elif self._questions[-1].then != self._play:
            self._questions.pop()
            self._return_to_choice()
        else:
            return False
        return True

    def _return_to_choice(self) -> None:
        if self._questions:
            self._show_menu()
        else:
            self._advance()

    # Commands

    def command_in(self, typed: str) -> tuple[str, str]:
        """Split a line into what may be a command, and the rest.

        Only `why ...` and `rules all` have several words, so `back two squares` is an answer. While a person writes on
        a card, any line of several words is their text. Otherwise a line that ends in a question mark asks about a
        card, unless it is an option's whole label.
        """
        name = typed.rstrip("?？ ")
        if name and name != typed and not self.form and typed.casefold() not in map(str.casefold, self.labels):
            command = self.command_in(name)
            return command if command[0] == "why" else (READ_CARD, name)
        word, _, rest = typed.casefold().partition(" ")
        may_have_rest = not self.form and (word == "why" or (word, rest) == ("rules", "all"))
        return (word, rest) if may_have_rest or not rest else ("", "")

    def run_command(self, word: str, rest: str) -> bool:
        """Carry out `why`, `hint`, `undo` or `back`, or show a card. Return False for any other word."""
        match word:
            case _ if word == READ_CARD:
                self._read_card(rest)
            case "why" | "hint" if self.seat is None or not self.menu:
                self._say(f"`{word}` works only while you are choosing a move.")
            case "why":
                self._why(rest)
            case "hint":
                self._hint()
            case "undo":
                self._undo()
            case "back":
                if not self.back():
                    self._say("There is no earlier part to go back to. `undo` takes back a whole choice.")
            case _:
                return False
        return True

    def _read_card(self, name: str) -> None:
        """Show a card. Which card a person asks about can give away their secret choice, so that is kept private."""
        if self.is_handing_over:
            return
        if self.is_masked:
            return self.hand_over(then=partial(self._read_card, name))
        self._show_menu()
        self.message = cards.read(self.table.looks, components_view(self.match.state, self.looking), name)

    def _why(self, typed: str) -> None:
        assert self.seat is not None
        del self._questions[1:]
        menu = Menu.of_reasons(why.candidates(self.match.state, self.seat, typed))
        self._put(menu, lambda verdict: self._show_menu(verdict.sentence))

    def _hint(self) -> None:
        assert self.seat is not None
        if self.is_masked:
            self.hand_over(then=self._hint)
        else:
            del self._questions[1:]
            self._show_menu("Thinking...")
            self.job = Job(partial(self.table.hint, self.seat), self._give_hint)

    def _give_hint(self, move: Option) -> None:
        self.job = None
        assert self.menu
        agreeing = (at for at, left in enumerate(self.menu.left) if any(each.move == move for each in left))
        self.select(next(agreeing, None))
        self._say(f"Hint: {naming.option_words(move)}")

    def _undo(self) -> None:
        if self.job and self.table.people:
            return self._say("Ask that when the bots have moved.")
        try:
            plan = self.table.plan_undo(None)
        except UsageError as refusal:
            return self._say(str(refusal))
        self._holder = None
        if plan.must_agree:
            self._reset()  # the others must see the question
            self._put(_agreement(plan, self.game.names), partial(self._finish_undo, plan))
        else:
            self._finish_undo(plan, is_agreed=True)

    def _finish_undo(self, plan: Undo, is_agreed: bool) -> None:
        if is_agreed:
            self._read_up_to = {seat: min(count, plan.place) for seat, count in self._read_up_to.items()}
        self._advance(self.table.undo(plan) if is_agreed else "")


def _agreement(plan: Undo, names: Sequence[str]) -> Menu[bool]:
    """Return the menu that asks the other people whether a choice may be taken back."""
    others = listed(names[seat] for seat in plan.must_agree)
    verb = "Does" if len(plan.must_agree) == 1 else "Do"
    caution = plan.caution or "That takes back others' choices too."
    question = f"{names[plan.seat]}'s last choice would be taken back. {caution} {verb} {others} agree?"
    return Menu.of(question, [True, False], lambda is_agreed: "Yes" if is_agreed else "No")


class Face(Protocol):
    def play(self) -> None:
        """Run a session until the game is over. It may raise Quit or KeyboardInterrupt, or just return sooner."""

    def show_end(self) -> None:
        """Print the last position, to stay in the scrollback."""


def run(table: Table, screen: Screen, open_face: Callable[[], Face]) -> ExitStatus:
    """Play until the game ends or somebody stops it. Then print the result, or how to go on."""
    status = ExitStatus.OK
    with table:
        face = open_face()
        # `kill` acts as Ctrl-C does, so that it too wipes a private screen and turns the echo back on.
        handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with contextlib.suppress(Quit):
                face.play()
        except KeyboardInterrupt:
            status = ExitStatus.INTERRUPTED
        finally:
            signal.signal(signal.SIGTERM, handler)
        table.save()
        if not table.is_over:
            story.say_how_to_resume(screen, table.path)
            return status
        face.show_end()
        mention_record(table.path)
        if table.match.fault:
            raise table.match.fault
        story.conclude(screen, table.match)
        return status
