"""The game loop at one keyboard."""

from __future__ import annotations

import contextlib
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from gdl.diagnostics import Diagnostic, UsageError
from gdl.interpreter import PlayError, bots, records
from gdl.interpreter.match import Match
from gdl.interpreter.state import Option
from gdl.model import Model
from gdl.source import printable

from .. import saves
from ..looks import Looks
from ..narrowing import candidate
from ..rulebook import as_text, rulebook
from ..seating import people_of, players_for
from . import story, why
from .asking import Asker, Back
from .drawing import draw
from .keyboard import Keyboard, Quit

_RECAP = 12  # lines of the story that a resumed game, or a private screen, begins with


class Undone(Exception):
    pass


def ask_who_plays(keyboard: Keyboard, model: Model, players: int | None) -> list[str]:
    screen = keyboard.screen
    while True:
        screen.say(
            f"Who is playing {printable(model.title)}{'' if model.title[-1:] in '?' else ' today?'} Bots take the other seats."
        )
        typed = keyboard.read("Names with commas between them, or how many people (Enter for 1)> ")
        if typed.casefold() == "rules":
            screen.say(as_text(rulebook(model), screen.width))
        elif typed.casefold() in ("help", "undo", "why", "?"):
            screen.say("The game has not begun. Type names like `Ann, Bo`, a number (0 to watch), `rules` or `quit`.")
        else:
            try:
                players_for(model, len(people := people_of(typed or "1")), players)
                return people
            except UsageError as problem:
                screen.say(str(problem))


class Table:
    def __init__(self, match: Match, path: Path, keyboard: Keyboard) -> None:
        self.match, self.path, self.keyboard, self.screen = match, path, keyboard, keyboard.screen
        self.game, self.looks = match.game, Looks(match.game)
        self.people = [seat for seat, each in enumerate(match.seats) if not each.bot]
        self.shared = len(self.people) > 1
        # One person reads their own secrets openly. Several read what is public, and the rest in private.
        self.reader = 1 << self.people[0] if len(self.people) == 1 else self.game._everyone
        self.told = 0
        self.told_privately = dict.fromkeys(self.people, 0)
        self.drawn: object = None

    def run(self) -> int:
        """Gives the exit status."""
        story.introduce(self.screen, self.match)
        self._recap()
        try:
            self._save()
            saves.remember(self.path)
            while not (self.match.state.is_over or self.match.fault):
                with contextlib.suppress(Undone):
                    self._move()
                self._tell()
        except (Quit, KeyboardInterrupt) as stop:
            self._save()
            self.screen.say(f"\nThe game is saved. To go on: gdl play --resume {shlex.quote(str(self.path))}")
            return 0 if isinstance(stop, Quit) else 130
        except PlayError as fault:
            self.match.fault = fault
        self._save()
        print(f"The record is saved as {self.path}", file=sys.stderr)
        self._draw(self.people[0] if len(self.people) == 1 else None)
        if self.match.fault:
            raise self.match.fault
        story.conclude(self.screen, self.match)
        return 0

    def _recap(self) -> None:
        lines = self._story(0, self.reader)
        if self.people:
            self.screen.say("At any prompt: help, rules, why, undo, quit.", "dim")
        for line in ["...", *lines[-_RECAP:]] if len(lines) > _RECAP and self.match.entries[1:] else lines:
            self.screen.say(line)
        self.told = len(self.match.entries)

    def _story(self, start: int, reader: int) -> list[str]:
        return [line for entry in self.match.entries[start:] for line in self.game._wording.story(entry.events, reader)]

    def _tell(self) -> None:
        story.tell(self.screen, self.match, self.match.entries[self.told :], self.reader)
        self.told = len(self.match.entries)

    def _save(self) -> None:
        records.write(self.match.record, self.path)

    def _move(self) -> None:
        match, state, model = self.match, self.match.state, self.game._model
        if match.turns > model.turn_limit and not self.people:
            message = f"the bots have played {model.turn_limit:,} turns, and the game has not ended"
            raise PlayError(Diagnostic(message, (model.turn or model.play).span, "`gdl test` looks for the cause."))
        if match.question:
            outcomes = [outcome for outcome, _ in state.outcomes()]
            match.play(outcomes[self._ask_table([str(outcome) for outcome in outcomes])])
        elif state.is_chance:
            return match.roll()
        else:
            order = (
                sorted(
                    state.to_move,
                    key=lambda seat: (seat in self.people, (seat - state.view().active) % self.game.players),
                )
                if state.to_move[1:]
                else state.to_move
            )
            seat, kind = order[0], match.seats[order[0]].bot
            match.play(bots.decide(kind, state, seat, match.bot_stream(seat)) if kind else self._ask(seat))
        self._save()

    def _ask_table(self, labels: list[str]) -> int:
        commands = self._commands(None, lambda _: self.screen.say("Any of these will do: the table decides."))
        while True:
            with contextlib.suppress(Back):
                return Asker(self.keyboard, "", commands).one_of(printable(self.match.question), labels)

    def _ask(self, seat: int) -> Option:
        state, name = self.match.state, self.game.names[seat]
        about = self.game._program.pauses[state._seat_rest(seat).slots[0]].about
        public = self._story(self.told_privately[seat], self.game._everyone)
        news = self._story(self.told_privately[seat], 1 << seat)
        private = self.shared and (
            about.reads_secrets or news != public or state.view(seat)._slots != state.view()._slots
        )
        self.told_privately[seat] = len(self.match.entries)
        if not private:
            self._draw(None if self.shared else seat)
            return self._choose(seat, about.secret)
        live = self.keyboard.live and self.screen.console.is_terminal
        if live:
            commands = self._commands(None, lambda _: self.screen.say("Ask that when your own screen is up."))
            with contextlib.suppress(Back):
                Asker(self.keyboard, name, commands).one_of(
                    f"Only {name} should see the next screen. Press Enter.", ["Show it"]
                )
        with self.screen.privately() if live else contextlib.nullcontext():
            for line in news[-_RECAP:] if live else [line for line in news if line not in public]:
                self.screen.say(line)
            draw(self.screen, self.looks, state.view(seat))
            return self._choose(seat, about.secret and not live)

    def _choose(self, seat: int, secret: bool) -> Option:
        state, name = self.match.state, self.game.names[seat]
        actions = self.game._program.pauses[state._seat_rest(seat).slots[0]].about.actions

        def ask_why(typed: str) -> None:
            inner = {word: run for word, run in asker.commands.items() if word != "why"}
            why.explain(Asker(self.keyboard, name, inner, secret), state, seat, typed)

        asker = Asker(self.keyboard, name, self._commands(seat, ask_why), secret)
        moves = [
            candidate(self.game._wording, seat, each.action, actions, each._parts, each) for each in state.options(seat)
        ]
        prompt = state.view(seat).prompt
        return asker.narrow(f"{name}: {prompt}" if prompt else f"{name} to choose.", moves, str)[0]

    def _commands(self, seat: int | None, ask_why: Callable[[str], None]) -> dict[str, Callable[[str], None]]:
        return {
            "why": ask_why,
            "undo": lambda _: self._undo(),
            "rules": lambda _: self.screen.say(as_text(rulebook(self.game._model), self.screen.width)),
            "board": lambda _: draw(self.screen, self.looks, self.match.state.view(seat)),
        }

    def _undo(self) -> None:
        try:
            move = self.match.undo()
        except UsageError as refusal:
            return self.screen.say(str(refusal))
        self._save()
        self.screen.say(f"{self.game.names[move.seat or 0]}'s last choice is taken back.")
        self.told = len(self.match.entries)
        self.told_privately = {seat: min(told, self.told) for seat, told in self.told_privately.items()}
        raise Undone

    def _draw(self, seat: int | None) -> None:
        view = self.match.state.view(seat)
        if view._slots != self.drawn:
            draw(self.screen, self.looks, view)
        self.drawn = view._slots
