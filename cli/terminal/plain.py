"""The table line by line: for pipes, screen readers and terminals that cannot keep a screen in place."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from attrs import evolve

from gdl.diagnostics import UsageError, listed
from gdl.interpreter import PlayError
from gdl.interpreter.bots import registry
from gdl.interpreter.lowering.notices import Decision
from gdl.interpreter.runtime.state import Option
from gdl.source import printable

from ..display.naming import option_words
from ..shell.exits import ExitStatus
from ..shell.notes import mention_record
from ..table import why
from ..table.forms import Form
from ..table.narrowing import Candidate
from ..table.seating import Setup, parse_people
from ..table.table import Table
from . import story
from .asking import Asker, Back, Commands
from .drawing import draw
from .hotseat import HotSeat, agreement, terminated_like_ctrl_c
from .keyboard import Keyboard, Quit
from .menu import Menu, in_parts

_RECAP = 12  # lines of the story that a resumed game, or a private screen, begins with


class Undone(Exception):
    """The question that was being asked no longer stands."""


def ask_who_plays(keyboard: Keyboard, setup: Setup) -> tuple[Setup, list[str]]:
    """The setup may have other bots than it came with."""
    screen = keyboard.screen
    while True:
        screen.say("Who is playing? Bots take the other seats.", "bold")
        if level := registry.level_of(setup.bot):
            others = listed([each for each in registry.LEVELS if each != level], "or")
            screen.say(f"They are {level}. Type {others} to change that.")
        typed = keyboard.read("Names, with commas, or how many (Enter for 1)> ")
        if typed.casefold() in ("rules", "rules all"):
            screen.say(story.rules_text(setup.model, screen.width, whole=typed.casefold() == "rules all"))
        elif typed.casefold() in registry.LEVELS:
            setup = evolve(setup, bot=typed.casefold())
        elif typed.casefold() in ("help", "undo", "why", "hint", "back", "board", "?"):
            screen.say("The game has not begun. Type names like `Ann, Bo`, a number (0 to watch), `rules` or `quit`.")
        else:
            try:
                people = parse_people(typed or "1")
                setup.players_for(len(people))
            except UsageError as problem:
                screen.say(str(problem))
            else:
                return setup, people


class PlainTable:
    """People and bots playing a match, at one keyboard."""

    def __init__(self, table: Table, keyboard: Keyboard) -> None:
        self.table, self.match, self.game, self.looks = table, table.match, table.game, table.looks
        self.keyboard, self.screen = keyboard, keyboard.screen
        self.seats = HotSeat(table, keyboard.live)
        self.viewer, self.reader = self.seats.viewer, self.seats.reader
        self.told = len(self.match.entries)  # how many of the match's entries have been told, or are for the recap
        self.drawn_slots: tuple[int, ...] | None = None

    def run(self) -> ExitStatus:
        """Plays until the game ends or somebody stops it."""
        with self.table:
            try:
                with terminated_like_ctrl_c():
                    self._play()
            except (Quit, KeyboardInterrupt) as stop:
                self.table.save()
                self.screen.say()
                story.say_how_to_resume(self.screen, self.table.path)
                return ExitStatus.OK if isinstance(stop, Quit) else ExitStatus.INTERRUPTED
            except PlayError as fault:
                self.match.fault = fault
            self._draw()
            mention_record(self.table.path)
            if self.match.fault:
                raise self.match.fault
            story.conclude(self.screen, self.match)
            return ExitStatus.OK

    def _play(self) -> None:
        story.introduce(self.screen, self.match)
        if self.table.people:
            self.screen.say("At any prompt: help, rules, why, hint, undo, quit.", "dim")
        self._recap()
        self._tell()
        while not self.table.is_over:
            try:
                self._move()
            except Back:
                self.screen.say("There is no earlier part to go back to. `undo` takes back a whole choice.")
            except Undone as undone:  # told here, as a private screen has been wiped by now
                self.screen.say(str(undone))
            self._tell()

    def _recap(self) -> None:
        lines = self.seats.story(0, self.reader, self.told)
        if self.told > 1 and len(lines) > _RECAP:
            lines = ["...", *lines[-_RECAP:]]
        for line in lines:
            self.screen.say(line)

    def _tell(self) -> None:
        story.tell(self.screen, self.match, self.match.entries[self.told :], self.reader)
        self.told = len(self.match.entries)

    def _move(self) -> None:
        if question := self.match.question:
            outcomes = [outcome for outcome, _ in self.match.state.outcomes()]
            asker = Asker(self.keyboard, "", self._commands(self.viewer, self._no_why("The table decides this.")))
            self.table.play(asker.ask(Menu.of(printable(question), outcomes)))
        elif (seat := self.seats.next_to_choose()) in self.table.bots:
            self.table.play(self.seats.think(seat))
        else:
            form = Form.due(self.match.state, seat)
            self.table.play(self._ask(seat, form), form.texts if form else ())

    def _ask(self, seat: int, form: Form | None) -> Option:
        seats, decision = self.seats, self.match.state.decision(seat)
        seats.warm_up()
        moves = seats.moves(seat)
        if not seats.needs_privacy(seat, in_parts(moves)):
            self._draw()
            seats.show_to(seat, privately=False)
            return self._fill_in(form) if form else self._choose(seat, decision, moves)
        news = seats.story(seats.told_privately[seat], 1 << seat)
        told_to_all = set(seats.story(seats.told_privately[seat], self.game.everyone))
        secrets = [line for line in news if line not in told_to_all]
        with self._handed_to(seat):
            seats.show_to(seat, privately=True)
            recent = news[-_RECAP:] if self.screen.can_hide else []
            for line in [line for line in secrets if line not in recent] + recent:
                self.screen.say(line)
            draw(self.screen, self.looks, self.match.state.view(seat))
            return self._fill_in(form) if form else self._choose(seat, decision, moves)

    def _fill_in(self, form: Form) -> Option:
        while not form.is_done:
            self.screen.say(form.question)
            try:
                form.add(self.keyboard.read(f"{self.game.names[form.option.seat]}> "))
            except UsageError as problem:
                self.screen.say(str(problem))
        return form.option

    @contextlib.contextmanager
    def _handed_to(self, seat: int) -> Iterator[None]:
        """A screen for one person's eyes. Piped input does not wait for the keyboard to be passed."""
        name = self.game.names[seat]
        if self.keyboard.live and not self.seats.holds_keyboard(seat):
            self._draw()
            if not self.screen.can_hide:
                self.screen.say("This output cannot be wiped, so what is shown next stays in it.")
            commands = self._commands(None, self._no_why("Ask that when your own screen is up."))
            asker = Asker(self.keyboard, name, commands, secret=True)  # an answer typed too soon is not echoed
            asker.wait(f"Only {name} should see the next screen. Press Enter.")
        if self.screen.can_hide and not self.screen.has_alternate_screen:
            self.drawn_slots = None  # the public table is wiped along with the secrets
        with self.screen.privately():
            yield

    def _choose(self, seat: int, decision: Decision, moves: Sequence[Candidate[Option]]) -> Option:
        state, name = self.match.state, self.game.names[seat]

        secret = decision.secret and (self.viewer is None or not self.keyboard.live)  # alone, nobody is looking

        def ask_why(typed: str) -> None:
            commands = self._commands(seat, self._no_why("Pick the move that you want to ask about, or type back."))
            menu = Menu.of_reasons(why.candidates(state, seat, typed))
            with contextlib.suppress(Back):
                self.screen.say(Asker(self.keyboard, name, commands, secret).ask(menu).sentence)

        commands = {**self._commands(seat, ask_why), "hint": lambda _: self._hint(seat, decision)}
        asker = Asker(self.keyboard, name, commands, secret, objection=partial(why.objection, state, seat))
        while True:
            try:
                return asker.ask(Menu(self.seats.question(seat), moves, option_words))
            except Back:
                self.screen.say("This is the first part of the move. `undo` takes back a whole choice.")

    def _hint(self, seat: int, decision: Decision) -> None:
        hint = option_words(self.table.hint(seat))
        if decision.secret and self.viewer is None and self.keyboard.live and not self.screen.is_private:
            with self._handed_to(seat):
                Asker(self.keyboard, self.game.names[seat], {}, secret=True).wait(f"Hint: {hint}. Press Enter.")
        else:
            self.screen.say(f"Hint: {hint}")

    def _no_why(self, answer: str) -> Callable[[str], None]:
        """A `why` command for where there is no move to ask about."""
        return lambda _: self.screen.say(answer)

    def _commands(self, seat: int | None, ask_why: Callable[[str], None]) -> Commands:
        return {
            "why": ask_why,
            "hint": lambda _: self.screen.say("Ask that at your own choice."),
            "undo": lambda _: self._undo(),
            "rules": lambda more: self.screen.say(
                story.rules_text(self.game.model, self.screen.width, bool(more), self.game.files)
            ),
            "example": lambda _: self.screen.say(story.example_text(self.table)),
            "board": lambda _: draw(self.screen, self.looks, self.match.state.view(seat)),
        }

    def _undo(self) -> None:
        try:
            plan = self.table.plan_undo(None)
        except UsageError as refusal:
            self.screen.say(str(refusal))
            return
        is_agreed = not plan.must_agree
        if plan.must_agree:
            with contextlib.suppress(Back):
                is_agreed = Asker(self.keyboard, "", {}).ask(agreement(plan, self.game.names)) == "Yes"
        if is_agreed:
            told = self.seats.undo(plan)
            self.told = len(self.match.entries)
            raise Undone(told)

    def _draw(self) -> None:
        """The table as all at the keyboard may see it, unless it is as last drawn."""
        view = self.match.state.view(self.viewer)
        if view.slots != self.drawn_slots:
            draw(self.screen, self.looks, view)
        self.drawn_slots = view.slots
