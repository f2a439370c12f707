"""The game loop at one keyboard."""

from __future__ import annotations

import contextlib
import math
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from gdl.diagnostics import UsageError
from gdl.interpreter import PlayError
from gdl.interpreter.bots import registry
from gdl.interpreter.lowering.notices import Decision
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.state import Option
from gdl.model import Model
from gdl.model.types import NONE
from gdl.source import printable

from ..display.looks import Looks
from ..shell.exits import ExitStatus
from ..shell.notes import mention_record, mention_slow_engine
from ..table import saves, why
from ..table.narrowing import Candidate, candidate
from ..table.saver import Saver
from ..table.seating import Setup, parse_people
from . import story
from .asking import Asker, Back, Commands, in_parts
from .drawing import draw
from .keyboard import Keyboard, Quit
from .screen import Screen

_RECAP = 12  # lines of the story that a resumed game, or a private screen, begins with
_WARM_UP = 0.2  # seconds, by which the prompt is up


class Undone(Exception):
    """The question that was being asked no longer stands."""


def _show_rules(screen: Screen, model: Model) -> None:
    # The rulebook is slow to load, and the first prompt does not need it.
    from ..rulebook.forms import as_text
    from ..rulebook.sections import rulebook

    screen.say(as_text(rulebook(model), screen.width))


def ask_who_plays(keyboard: Keyboard, setup: Setup) -> list[str]:
    screen = keyboard.screen
    while True:
        screen.say("Who is playing? Bots take the other seats.", "bold")
        typed = keyboard.read("Names with commas between them, or how many people (Enter for 1)> ")
        if typed.casefold() == "rules":
            _show_rules(screen, setup.model)
        elif typed.casefold() in ("help", "undo", "why", "hint", "back", "board", "?"):
            screen.say("The game has not begun. Type names like `Ann, Bo`, a number (0 to watch), `rules` or `quit`.")
        else:
            try:
                people = parse_people(typed or "1")
                setup.players_for(len(people))
            except UsageError as problem:
                screen.say(str(problem))
            else:
                return people


@contextlib.contextmanager
def _terminated_like_ctrl_c() -> Iterator[None]:
    """So that `kill` too wipes a private screen, and turns the echo back on."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


class Table:
    """People and bots playing a match, at one keyboard."""

    def __init__(self, match: Match, path: Path, keyboard: Keyboard) -> None:
        self.match = match
        self.path = path
        self.saver = Saver(match, path)
        self.keyboard = keyboard
        self.screen = keyboard.screen
        self.game = match.game
        self.looks = Looks(match.game)
        self.people = [seat for seat, each in enumerate(match.seats) if not each.bot]
        # One person reads their own secrets openly. Several read what is public, and the rest in private.
        self.viewer = self.people[0] if len(self.people) == 1 else None
        self.reader = self.game.everyone if self.viewer is None else 1 << self.viewer
        self.bots = registry.seated(match.seats)
        self._mention_slow_engine = cache(mention_slow_engine)  # once
        self._warm_up_timer: threading.Timer | None = None
        self.last_human_turn = match.turns if self.people else 0
        self.holder: int | None = None  # who has had the screen to themselves since the last choice, in this turn
        self.told = 0  # how many of the match's entries have been told
        self.told_privately = dict.fromkeys(self.people, 0)
        self.drawn_slots: tuple[int, ...] | None = None

    def run(self) -> ExitStatus:
        """Plays until the game ends or somebody stops it."""
        with self.saver:
            return self._run()

    def _run(self) -> ExitStatus:
        try:
            with _terminated_like_ctrl_c():
                self._play()
        except (Quit, KeyboardInterrupt) as stop:
            self.saver.save()
            saves.remember(self.path)
            self.screen.say()
            self.screen.say("The game is saved. To go on:")
            self.screen.say(f"  {saves.resume_command(self.path)}\n", end="")
            return ExitStatus.OK if isinstance(stop, Quit) else ExitStatus.INTERRUPTED
        except PlayError as fault:
            self.match.fault = fault
        self.saver.save()
        saves.remember(self.path, finished=True)
        self._draw()
        mention_record(self.path)
        if self.match.fault:
            raise self.match.fault
        story.conclude(self.screen, self.match)
        return ExitStatus.OK

    def _play(self) -> None:
        saves.remember(self.path)
        story.introduce(self.screen, self.match)
        if self.people:
            self.screen.say("At any prompt: help, rules, why, hint, undo, quit.", "dim")
        self._recap()
        while not (self.match.state.is_over or self.match.fault):
            try:
                self._move()
            except Back:
                self.screen.say("There is no earlier part to go back to. `undo` takes back a whole choice.")
            except Undone as undone:  # told here, as a private screen has been wiped by now
                self.screen.say(str(undone))
            self.match.check_length(since=self.last_human_turn)
            self._tell()

    def _recap(self) -> None:
        lines = self._story(0, self.reader)
        resumed = len(self.match.entries) > 1
        if resumed and len(lines) > _RECAP:
            lines = ["...", *lines[-_RECAP:]]
        for line in lines:
            self.screen.say(line)
        self.told = len(self.match.entries)

    def _story(self, start: int, reader: int) -> list[str]:
        return [line for entry in self.match.entries[start:] for line in self.game.wording.story(entry.events, reader)]

    def _tell(self) -> None:
        story.tell(self.screen, self.match, self.match.entries[self.told :], self.reader)
        self.told = len(self.match.entries)

    def _move(self) -> None:
        match, state = self.match, self.match.state
        if match.question:
            outcomes = [outcome for outcome, _ in state.outcomes()]
            asker = Asker(self.keyboard, "", self._commands(self.viewer, self._no_why("The table decides this.")))
            picked = asker.one_of(printable(match.question), [str(outcome) for outcome in outcomes])
            match.play(outcomes[picked])
        elif state.is_chance:
            match.roll()
            if not set(match.state.to_move) & set(self.people):
                return  # the seed brings it again, so it can wait to be saved
        else:
            seat = self._next_to_choose()
            match.play(self._think(seat) if seat in self.bots else self._ask(seat))
        self.saver.save()

    def _think(self, seat: int) -> Option:
        """A bot's choice. With nobody waiting there is no limit on time, so that the seed alone decides."""
        match, bot = self.match, self.bots[seat]
        brief = bool(self.people) and not match.has_heard_a_person
        if bot.kind == "search" and not brief:
            self._mention_slow_engine()
        seconds = registry.PATIENCE if self.keyboard.live and self.people else math.inf
        return bot.decide(match.state, seat, match.bot_stream(seat), seconds, brief)

    def _next_to_choose(self) -> int:
        """Of those who choose at once, the people go first, round the table, so that nobody waits for a bot."""
        waiting = self.match.state.to_move
        active = self.match.state.view().active if len(waiting) > 1 else 0
        return min(waiting, key=lambda seat: (seat in self.bots, (seat - active) % self.game.players))

    def _warm_up(self) -> None:
        """Compiles for the search bots while the person thinks."""
        if any(bot.kind == "search" for bot in self.bots.values()) and not self._warm_up_timer:
            self._warm_up_timer = threading.Timer(_WARM_UP, registry.warm_up, [self.game])
            self._warm_up_timer.start()

    def _ask(self, seat: int) -> Option:
        state = self.match.state
        if self.match.turns != self.last_human_turn:
            self.holder = None
        self.last_human_turn = self.match.turns
        if self.keyboard.live:
            self._warm_up()
        decision: Decision = state.decision(seat)
        moves = [
            candidate(self.game.wording, seat, option.action, decision.actions, option.parts, option)
            for option in state.options(seat)
        ]
        public = self._story(self.told_privately[seat], self.game.everyone)
        news = self._story(self.told_privately[seat], 1 << seat)
        has_secrets = (
            decision.reads_secrets
            or (decision.secret and in_parts(moves))  # each part's list would give away the answer before it
            or news != public
            or self._sees_more_than_others(seat)
        )
        if self.viewer is not None or not has_secrets:
            self._draw()
            self.holder = None
            self.told_privately[seat] = len(self.match.entries)
            return self._choose(seat, decision, moves)
        told_to_all = set(public)
        secrets = [line for line in news if line not in told_to_all]
        with self._handed_to(seat):
            self.holder = seat
            recent = news[-_RECAP:] if self.screen.can_hide else []
            for line in [line for line in secrets if line not in recent] + recent:
                self.screen.say(line)
            self.told_privately[seat] = len(self.match.entries)
            draw(self.screen, self.looks, state.view(seat))
            return self._choose(seat, decision, moves)

    def _sees_more_than_others(self, seat: int) -> bool:
        own, public = self.match.state.view(seat).slots, self.match.state.view().slots
        return any(mine not in (seen, NONE) for mine, seen in zip(own, public, strict=True))

    @contextlib.contextmanager
    def _handed_to(self, seat: int) -> Iterator[None]:
        """A screen for one person's eyes. Piped input does not wait for the keyboard to be passed."""
        name = self.game.names[seat]
        if self.keyboard.live and seat != self.holder:
            self._draw()
            if not self.screen.can_hide:
                self.screen.say("This output cannot be wiped, so what is shown next stays in it.")
            commands = self._commands(None, self._no_why("Ask that when your own screen is up."))
            asker = Asker(self.keyboard, name, commands, secret=True)  # an answer typed too soon is not echoed
            asker.wait(f"Only {name} should see the next screen. Press Enter.")
        with self.screen.privately():
            yield

    def _choose(self, seat: int, decision: Decision, moves: Sequence[Candidate[Option]]) -> Option:
        state, name = self.match.state, self.game.names[seat]

        secret = decision.secret and (self.viewer is None or not self.keyboard.live)  # alone, nobody is looking

        def ask_why(typed: str) -> None:
            commands = self._commands(seat, self._no_why("Pick the move that you want to ask about, or type back."))
            named = why.candidates(state, seat, typed)
            reasons = [each.move for each in named]
            with contextlib.suppress(Back):
                if len(set(reasons)) != 1:
                    question = "Which move do you mean? (`back` returns to your choice.)"
                    reasons = Asker(self.keyboard, name, commands, secret).narrow(question, named)
                self.screen.say(reasons[0])

        commands = {**self._commands(seat, ask_why), "hint": lambda _: self._hint(seat, decision)}
        asker = Asker(self.keyboard, name, commands, secret, objection=partial(why.objection, state, seat))
        prompt = state.view(seat).prompt
        while True:
            try:
                return asker.narrow(f"{name}: {prompt}" if prompt else f"{name} to choose.", moves, label=str)[0]
            except Back:
                self.screen.say("This is the first part of the move. `undo` takes back a whole choice.")

    def _hint(self, seat: int, decision: Decision) -> None:
        hint = registry.Player("search").decide(self.match.state, seat, self.match.bot_stream(seat), registry.PATIENCE)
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
            "rules": lambda _: _show_rules(self.screen, self.game.model),
            "board": lambda _: draw(self.screen, self.looks, self.match.state.view(seat)),
        }

    def _undo(self) -> None:
        try:
            move = self.match.undo()
        except UsageError as refusal:
            self.screen.say(str(refusal))
            return
        self.saver.save()
        self.told = len(self.match.entries)
        self.holder = None
        self.told_privately = {seat: min(told, self.told) for seat, told in self.told_privately.items()}
        assert move.seat is not None
        raise Undone(f"{self.game.names[move.seat]}'s last choice is taken back.")

    def _draw(self) -> None:
        """The table as all at the keyboard may see it, unless it is as last drawn."""
        view = self.match.state.view(self.viewer)
        if view.slots != self.drawn_slots:
            draw(self.screen, self.looks, view)
        self.drawn_slots = view.slots
