"""A session line by line: for pipes, screen readers and terminals that cannot keep a screen in place."""

from __future__ import annotations

from attrs import evolve
from rich.text import Text

from gdl.diagnostics import UsageError, listed
from gdl.interpreter.bots import registry
from gdl.interpreter.runtime.views import View

from ..display import naming
from ..display.scene import BoardView, Scene, Zone, arrange
from ..table.briefing import in_own_words
from ..table.seating import Setup, parse_people
from ..table.table import Table
from . import sides, story
from .boards import Renderer
from .drawing import draw
from .keyboard import Keyboard, Quit
from .session import READ_CARD, Session
from .text import side_by_side, widest, wrapped

_RECAP = 12  # lines of the story that a resumed game, or a private screen, begins with
_ONE_COLUMN = 9  # options; more stand side by side if they fit
_HELP = """Type the number of an option, a square such as b5, or some of its words. Or:
  NAME?   read a card: type its name and a question mark; it makes no move
  back    go back one part of this move
  why     ask why a move is not on offer; add its words to go straight to it
  undo    take back the last choice, even past a roll; the same roll comes again
  hint    ask what the search bot would do
  board   draw the table again
  rules   read the rules in brief; `rules all` gives the whole rulebook
  example write the game so far as a test, which tells its secrets
  quit    stop; the game is saved"""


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


class PlainFace:
    def __init__(self, table: Table, keyboard: Keyboard) -> None:
        self._table, self._match, self._game = table, table.match, table.game
        self._keyboard, self._screen = keyboard, keyboard.screen
        self._session = Session(table, keyboard.live)
        self._reader = self._game.everyone if self._session.viewer is None else 1 << self._session.viewer
        self._told = len(self._match.entries)  # how many of the match's entries have been told, or are for the recap
        self._drawn_slots: tuple[int, ...] | None = None
        self._drawn_boards: list[BoardView] = []  # as they were then

    def play(self) -> None:
        try:
            self._introduce()
            while not self._table.is_over:
                with self._session.catching_faults():
                    self._take_step()
                self._tell()
        except (Quit, KeyboardInterrupt):
            self._screen.say()
            raise

    def show_end(self) -> None:
        self._draw_whole(self._session.viewer)

    def _introduce(self) -> None:
        story.introduce(self._screen, self._match)
        is_resumed = any(map(self._match.choices_made, range(self._game.players)))
        if self._table.people:
            for title, words in {} if is_resumed else story.opening_of(self._game.model).items():
                self._screen.say(Text.assemble((f"{title}: ", "bold"), words))
            self._screen.say("At any prompt: help, rules, board, why, hint, undo, quit.", "dim")
        lines = self._table.chronicle.story(self._reader)
        for line in ["...", *lines[-_RECAP:]] if is_resumed and len(lines) > _RECAP else lines:
            self._screen.say(line)

    def _tell(self) -> None:
        """Print what the last step brought about. Any private screen has been wiped by now."""
        if self._told > len(self._match.entries):  # the last step was an undo
            self._say_message()
        for line in self._table.chronicle.story(self._reader, self._told):
            self._screen.say(line)
        self._told = len(self._match.entries)

    def _take_step(self) -> None:
        session, screen = self._session, self._screen
        if session.bot is not None and session.job:
            return session.job.finish(session.job.think())
        if session.is_private and session.seat is not None:
            with screen.privately():
                self._show_secrets(session.seat)
                self._converse()
            if screen.can_hide and not screen.has_alternate_screen:
                self._drawn_slots, self._drawn_boards = None, []  # the public table was wiped along with the secrets
            return
        if session.seat is not None:
            self._draw()
        if session.is_handing_over and not screen.can_hide:
            screen.say("This output cannot be wiped, so what is shown next stays in it.")
        self._converse()

    def _show_secrets(self, seat: int) -> None:
        """Print the seat's secret news and its view. A screen that will be wiped repeats the latest public news too."""
        unread = self._session.unread
        recent = len(unread) - (_RECAP if self._screen.can_hide else 0)
        lines = [line for at, line in enumerate(unread) if at >= recent or self._session.table.tells_secret(line, seat)]
        for line in naming.story(self._game.wording, lines, 1 << seat):
            self._screen.say(line)
        self._draw_whole(seat)

    def _scene(self, view: View) -> Scene:
        reader = self._game.everyone if view.seat is None else 1 << view.seat
        return in_own_words(arrange(self._table.looks, view), self._table.chronicle, reader)

    def _draw_whole(self, seat: int | None) -> None:
        view = self._match.state.view(seat)
        draw(self._screen, self._scene(view), view)

    def _draw(self) -> None:
        """Draw the table as everyone at the keyboard may see it, unless it is as it was last drawn.

        A track and a rival's board are left out if they have nothing new. The players' lines say where their tokens are.
        """
        view = self._match.state.view(self._session.viewer)
        if view.slots == self._drawn_slots:
            return
        scene, seen = self._scene(view), self._drawn_boards
        self._drawn_slots, self._drawn_boards = view.slots, list(map(_lasting_part, scene.boards))

        def is_wanted(board: BoardView) -> bool:
            is_rivals = board.component.per_player and board.copy != self._session.seat
            return not (is_rivals or board.geometry.is_winding) or _lasting_part(board) not in seen

        def thinned(zone: Zone) -> Zone:
            return evolve(zone, boards=list(filter(is_wanted, zone.boards)))

        draw(self._screen, Scene(thinned(scene.middle), list(map(thinned, scene.seats))), view)

    def _converse(self) -> None:
        """Ask and read until the session takes its next step. A wrong answer or a card brings no new list."""
        session, step, must_list = self._session, self._session.step, True
        while session.step == step:
            if session.job:
                session.job.finish(session.job.think())
            self._say_message()
            if must_list:
                self._list_options()
            session.warm_up()
            session.select(None)  # nothing is picked out here, so Enter alone must not take a hint
            typed = self._read()
            word, rest = session.command_in(typed)
            must_list = (self._run_command(word, rest) or session.answer(typed)) and word != READ_CARD

    def _say_message(self) -> None:
        while self._session.message:
            self._screen.say(self._session.message.pop(0))

    def _list_options(self) -> None:
        screen, labels = self._screen, self._session.labels
        screen.say(self._session.question, "bold")
        screen.lines(sides.numbered(Renderer(screen.has_unicode), self._session.turnings, screen.width, 3))
        width = len(str(len(labels))) + 2
        lines = [Text.assemble((f"{at:>{width}}. ", "cyan"), label) for at, label in enumerate(labels, 1)]
        if len(lines) > _ONE_COLUMN and widest(lines) < screen.width // 2:
            screen.lines(side_by_side([[line] for line in lines], screen.width, spaced=False))
        else:
            screen.lines([part for line in lines for part in wrapped(line, screen.width, width + 2)])

    def _read(self) -> str:
        """Read a line. A secret answer is echoed only for one person alone, and an answer typed too soon never is."""
        session = self._session
        is_alone = session.viewer is not None and self._keyboard.live
        is_secret = session.is_handing_over or (session.is_secret and not is_alone and not session.form)
        name = "" if session.seat is None else self._game.names[session.seat]
        return self._keyboard.read(f"{name} (secret)> " if is_secret else f"{name}> ", is_secret)

    def _run_command(self, word: str, rest: str) -> bool:
        """Carry out a command, and return whether the word was one."""
        session, screen, game = self._session, self._screen, self._game
        match word:
            case "help" | "?":
                screen.say(_HELP)
            case "rules":
                screen.say(story.rules_text(game.model, screen.width, bool(rest), game.files))
            case "example":
                screen.say(story.example_text(self._table))
            case "board":
                seat = session.viewer if session.seat is None or session.is_handing_over else session.seat
                self._draw_whole(seat)
            case _:
                return session.run_command(word, rest)
        return True


def _lasting_part(board: BoardView) -> BoardView:
    """Return a track without its tokens, and any other board as it is."""
    if not board.geometry.is_winding:
        return board
    return evolve(board, squares={index: evolve(square, tokens=[]) for index, square in board.squares.items()})
