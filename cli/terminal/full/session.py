"""What the full screen is asking, and what each answer and command does. It knows no key and no terminal."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from attrs import evolve, frozen

from gdl.diagnostics import UsageError
from gdl.interpreter import PlayError
from gdl.interpreter.runtime.state import Option, Outcome
from gdl.source import printable

from ...display.naming import option_words
from ...table import why
from ...table.forms import Form
from ...table.narrowing import Candidate
from ...table.table import Table, Undo
from .. import story
from ..hotseat import HotSeat, agreement
from ..menu import Menu, Refused
from . import lights
from .frame import Frame

_EARLIER = 12  # entries before the news, which a screen with room to spare retells


@frozen
class Job:
    """Thinking, which may be done in another thread. Until its move is given to `finish`, the match is left alone."""

    think: Callable[[], Option]
    finish: Callable[[Option], None]


@frozen
class _Question:
    menu: Menu[Any]
    then: Callable[[Any], None]


def options_in(candidates: Sequence[Candidate[Any]]) -> list[Option]:
    """None, if the menu is of something else, such as reasons."""
    return [each.move for each in candidates if isinstance(each.move, Option)]


class Session:
    """`fit` says whether some labels of whole moves can be listed at once."""

    def __init__(self, table: Table, fit: Callable[[list[str]], bool], notes: Sequence[str] = ()) -> None:
        self.table, self.match, self.game = table, table.match, table.game
        self.seats, self._fit = HotSeat(table, is_live=True), fit
        self.seat: int | None = None  # the person who is being asked
        self.job: Job | None = None
        self.form: Form | None = None  # while they are typing words of their own
        self.is_private = False  # of several people, only the one being asked is looking
        self.is_handing_over = False
        self._questions: list[_Question] = []  # the choice, and over it any question that a command has raised
        self._on_handed_over: Callable[[], None] | None = None
        self._notes = list(notes)  # they stay until a person has answered something
        self.frame: Frame
        self._advance()

    @property
    def menu(self) -> Menu[Any] | None:
        return self._questions[-1].menu if self._questions and not (self.is_handing_over or self.job) else None

    @property
    def is_writing(self) -> bool:
        return self.form is not None and self.menu is not None and len(self._questions) == 1

    @property
    def is_masked(self) -> bool:
        """The answer is a secret, and others can see the screen."""
        return self._is_secret and not self.is_private and self.seats.viewer is None

    @property
    def reader(self) -> int:
        seat = self.frame.briefing.view.seat
        return self.game.everyone if seat is None else 1 << seat

    def say(self, words: str) -> None:
        self.frame.message = [words] if words else []

    # Going on to what is next

    def _advance(self, message: str = "") -> None:
        self.seat, self.job, self.form, self._questions = None, None, None, []
        self.is_private = self.is_handing_over = self._is_secret = False
        try:
            self._begin_next()
        except PlayError as fault:
            self.match.fault = fault
            self._advance()
            return
        self.frame.message += [message] if message else self._notes

    def _begin_next(self) -> None:
        match = self.match
        if self.table.is_over:
            self._brief(self.seats.viewer)
            if match.fault:
                self.frame.question = "The game has stopped: there is a fault in its rules."
                self.frame.message = str(match.fault).split("\n")
            else:
                *self.frame.message, self.frame.question = story.result_lines(match)
        elif match.question:
            self._brief(self.seats.viewer)
            outcomes = [outcome for outcome, _ in match.state.outcomes()]
            self._put(Menu.of(printable(match.question), outcomes), self._play)
        elif (seat := self.seats.next_to_choose()) in self.table.bots:
            self._brief(self.seats.viewer)
            self.frame.question = f"{self.game.names[seat]} is choosing."
            self.job = Job(partial(self.seats.think, seat), self._play)
        else:
            self._ask(seat)

    def _brief(self, seat: int | None) -> None:
        """A new frame. With several people, it has nobody's secrets unless the screen `is_private`."""
        briefing = self.table.briefing(seat, private=self.is_private or self.seats.viewer is not None)
        if seat is None:
            title = "Lately"
        elif not self.match.choices_made(seat):
            title = "So far"
        elif self.seats.viewer is None:
            title = f"Since {self.game.names[seat]}'s last move"
        else:
            title = "Since your last move"
        self.frame = Frame(briefing, seat, self.match.turns, title)
        self.frame.earlier = self.seats.story(max(0, briefing.since - _EARLIER), self.reader, briefing.since)

    def _ask(self, seat: int) -> None:
        self.seat, self._is_secret = seat, self.match.state.decision(seat).secret
        menu = Menu(self.seats.question(seat), self.seats.moves(seat), option_words, self._fit)
        self._questions = [_Question(menu, self._play)]
        self.form = Form.due(self.match.state, seat)
        needs_privacy = self.seats.needs_privacy(seat, not menu.is_whole)
        if needs_privacy and not self.seats.holds_keyboard(seat):
            self._brief(seat)
            self.hand_over()
        else:
            self._show_choice(privately=needs_privacy)

    def hand_over(self, then: Callable[[], None] | None = None) -> None:
        """Asks the others to look away."""
        assert self.seat is not None
        self.is_handing_over, self._on_handed_over = True, then
        question = f"Only {self.game.names[self.seat]} should see the next screen. Press Enter."
        self.frame = evolve(self.frame, question=question, labels=(), selected=None, lit=(), offered=(), message=[])

    def _show_choice(self, privately: bool) -> None:
        assert self.seat is not None
        self.is_private, self.is_handing_over = privately, False
        self.seats.show_to(self.seat, privately)
        self._brief(self.seat)
        self._show_menu()

    def _put(self, menu: Menu[Any], then: Callable[[Any], None]) -> None:
        self._questions.append(_Question(menu, then))
        self._follow_up()

    def _follow_up(self) -> None:
        """After an answer: acts on it, or asks for the next part."""
        question = self._questions[-1]
        if question.menu.settled:
            self._questions.pop()
            question.then(question.menu.settled[0])
        else:
            self._show_menu()

    def _show_menu(self) -> None:
        menu = self._questions[-1].menu
        self.frame.question, self.frame.labels, self.frame.message = menu.question, menu.labels, []
        self.frame.offered = lights.any_squares(option for left in menu.left for option in options_in(left))
        self.select(0 if len(menu.labels) == 1 else None)
        if self.is_writing and self.form:
            self.frame.question, self.frame.labels, self.frame.selected = self.form.question, (), None

    def _play(self, move: Option | Outcome, texts: Sequence[str] = ()) -> None:
        if self.job is None or (not self.table.people and self.match.turns > len(self.game.names)):
            self._notes = []
        self.table.play(move, texts)
        self._advance()

    @contextlib.contextmanager
    def catching_faults(self) -> Iterator[None]:
        """Around anything that runs the rules. A fault in them ends the game."""
        try:
            yield
        except PlayError as fault:
            self.match.fault = fault
            self._advance()

    # Answers

    def select(self, at: int | None) -> None:
        """Picks out an answer and lights its squares, unless that would give it away."""
        self.frame.selected, self.frame.lit = None, ()
        if at is None or not self.menu or self.is_masked:
            return
        self.frame.selected = at
        if options := options_in(self.menu.left[at]):
            self.frame.lit = lights.lit_squares(self.match.state, options)

    def answer(self, typed: str) -> None:
        """Enter was pressed, after these words or none."""
        if self.is_handing_over and not typed:  # other words do not count, as they may be the last player's
            self._show_choice(privately=True)
            if self._on_handed_over:
                self._on_handed_over()
        elif self.is_writing and self.form:
            self._fill_in(self.form, typed)
        elif menu := self.menu:
            try:
                if not typed and self.frame.selected is not None:
                    menu.pick(self.frame.selected)
                else:
                    menu.answer(typed, self._objection)
            except Refused as refusal:
                self._show_menu()
                self.say(str(refusal))
            else:
                self._follow_up()
        elif self.job and typed:
            self.say("That was too soon, so it does not count.")

    def _fill_in(self, form: Form, typed: str) -> None:
        try:
            form.add(typed)
        except UsageError as problem:
            return self.say(str(problem))
        if form.is_done:
            self._play(form.option, form.texts)
        else:
            self._show_menu()

    def _objection(self, typed: str) -> str:
        if self.seat is None or self.is_masked or len(self._questions) > 1:
            return ""
        return why.objection(self.match.state, self.seat, typed)

    def back(self) -> bool:
        """Goes back one part, or leaves a question that a command raised. Gives whether there was any."""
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

    def _return_to_choice(self, message: str = "") -> None:
        if self._questions:
            self._show_menu()
            self.say(message)
        else:
            self._advance(message)

    # Commands

    def why(self, typed: str) -> None:
        if self.seat is None or not self.menu:
            self.say("Ask that at your own choice.")
            return
        del self._questions[1:]
        self._put(
            Menu.of_reasons(why.candidates(self.match.state, self.seat, typed)),
            lambda verdict: self._return_to_choice(verdict.sentence),
        )

    def hint(self) -> None:
        if self.seat is None or not self.menu:
            self.say("Ask that at your own choice.")
        elif self.is_masked:
            self.hand_over(then=self.hint)
        else:
            del self._questions[1:]
            self._return_to_choice("Thinking...")
            self.job = Job(partial(self.table.hint, self.seat), self._give_hint)

    def _give_hint(self, move: Option) -> None:
        self.job = None
        assert self.menu
        agreeing = (at for at, left in enumerate(self.menu.left) if any(each.move == move for each in left))
        self.select(next(agreeing, None))
        self.say(f"Hint: {option_words(move)}")

    def undo(self) -> None:
        if self.job:
            self.say("Ask that when the bots have moved." if self.table.people else "There is no choice to take back.")
            return
        try:
            plan = self.table.plan_undo(None)
        except UsageError as refusal:
            self.say(str(refusal))
            return
        if not plan.must_agree:
            self._advance(self.seats.undo(plan))
            return
        # The others must see this question, so the screen becomes everyone's.
        self.seats.take_keyboard_back()
        self.seat, self.form, self._questions = None, None, []
        self.is_private = self.is_handing_over = self._is_secret = False
        self._brief(None)
        self._put(agreement(plan, self.game.names), partial(self._undo_if_agreed, plan))

    def _undo_if_agreed(self, plan: Undo, answer: str) -> None:
        self._advance(self.seats.undo(plan) if answer == "Yes" else "")
