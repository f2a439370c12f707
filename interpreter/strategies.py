"""Hypothesis strategies, and a state machine, for any rule file.

Hypothesis draws a seed for the set-up and one for each turn. If it drew every move, long games would shrink for minutes.

It shrinks an example by taking draws away, so a game gets shorter only if a shorter game takes fewer draws. A playthrough
is always whole, and so it draws one more seed, which is never used, for each turn that the test looks at. When Hypothesis
takes a turn's seed away, the later turns move up, and the example is smaller if the test now fails a turn sooner.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import itertools
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import ClassVar

from hypothesis import Verbosity, assume, settings, stateful
from hypothesis import strategies as st
from hypothesis.control import cleanup, current_build_context
from hypothesis.reporting import report

from gdl.diagnostics import GdlError, UsageError

from .game import Game
from .runtime import records
from .runtime.compiled import CompiledGame, File, Files, SettingValue
from .runtime.faults import PlayError
from .runtime.state import State
from .testing.configurations import changed_settings, described
from .testing.playthroughs import FollowingPlay, Playthrough, SeededPlay, seeded_turns
from .testing.varying import setting_values

__all__ = ["GameMachine", "Playthrough", "games", "paired", "playthroughs", "states"]

Games = Game | st.SearchStrategy[Game]

_SEEDS = (
    256  # for a turn; few values shrink quickly, and the first seed makes each stand for another turn in every game
)
_first_seeds, _turn_seeds = st.integers(0, 2**16 - 1), st.integers(0, _SEEDS - 1)
_LONGEST_STORY = 60  # lines; a longer story loses its middle
_TRIAL_GAMES = 50  # in which a machine that made no choice looks for one


def games(
    file: File,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
    variants: Iterable[File] = (),
) -> st.SearchStrategy[Game]:
    """Return a strategy that loads the game with any player count and settings, apart from those that are given.

    It shrinks toward the defaults.
    """
    files = Files.open(file, variants)
    model, given = files.model(players, settings), dict(settings or {})

    free = {name: setting_values(each) for name, each in model.settings.items() if name not in given}

    @functools.cache
    def load(count: int, values: tuple[str, ...]) -> Game | None:
        changed = {name: value for name, value in zip(free, values, strict=True) if value != free[name][0]}
        try:
            return Game(CompiledGame(files, files.model(count, {**changed, **given})))
        except UsageError:  # what a setting can be may depend on the player count, and on other settings
            return None

    @st.composite
    def loaded(draw: st.DrawFn) -> Game:
        count = draw(st.sampled_from([players] if players else model.player_counts))
        values = tuple(draw(st.sampled_from(each)) for each in free.values())
        with _off_the_clock():
            game = load(count, values)
        assume(game)
        assert game
        return game

    return loaded()


@st.composite
def playthroughs(draw: st.DrawFn, game: Games) -> Playthrough:
    """Return a strategy for whole games, each as the list of its states. It shrinks toward a game that fails early."""
    compiled = _drawn(draw, game)
    first_seed, seeds = _seeds(draw, compiled)
    return _played_out(draw, SeededPlay(compiled, first_seed, iter(seeds).__next__))


@st.composite
def paired(draw: st.DrawFn, game: Game, other: Game) -> tuple[Playthrough, Playthrough]:
    """Return a strategy for a playthrough of each of two games, on the same chance and, where it can, the same choices."""
    if not (isinstance(game, Game) and isinstance(other, Game)):
        raise UsageError("`paired` takes two games from `Game.load`. To vary them, use a strategy's `flatmap`.")
    if game.players != other.players:
        raise UsageError(f"Paired games need the same number of players, not {game.players} and {other.players}.")
    first_seed, seeds = _seeds(draw, game.compiled, other.compiled)
    leader = _played_out(draw, SeededPlay(game.compiled, first_seed, iter(seeds).__next__))
    follower = _played_out(draw, FollowingPlay(other.compiled, first_seed, iter(seeds).__next__, leader))
    _afterward(lambda: report(_parting(leader.story, follower.story)))
    return leader, follower


def _parting(story: list[str], other: list[str]) -> str:
    """Say where two stories first differ."""
    for at, (one, two) in enumerate(itertools.zip_longest(story, other, fillvalue="(the game is over)")):
        if one != two:
            before = f", after:\n  {story[at - 1]}" if at else "."
            return f"The games part at line {at + 1}{before}\nThe first goes on:\n  {one}\nThe second goes on:\n  {two}"
    return "Both games tell the same story."


@st.composite
def states(draw: st.DrawFn, game: Games) -> State:
    """Return a strategy for reachable states. It shrinks toward the start of the game."""
    compiled = _drawn(draw, game)
    first_seed, seeds = _seeds(draw, compiled)
    play = SeededPlay(compiled, first_seed, iter(seeds).__next__)
    _finish(draw, play)
    whole, turn, stride = play.whole, 0, play.turn // _SEEDS + 1
    while turn < play.turn and draw(_turn_seeds) * (play.turn - turn + 1) >= _SEEDS * stride:  # any turn is as likely
        turn = min(turn + stride, play.turn)
    places = [place for place in range(len(whole)) if turn - stride < whole.turn_at(place) <= turn]
    place = places[-1 - draw(_turn_seeds) * len(places) // _SEEDS]  # what fails late in a turn often fails at its end
    _tell_afterward(lambda: whole.up_to(place))
    state: State = whole[place]
    return state


class GameMachine(stateful.RuleBasedStateMachine):
    """A state machine that plays `game`. A subclass sets `game`, and adds invariants that look at `self.state`.

    Chance happens by itself. The invariants are checked before each choice, and at the end of the game.
    """

    game: ClassVar[Games]

    def __init__(self) -> None:
        super().__init__()
        if not hasattr(self, "game"):
            raise UsageError(f'`{type(self).__name__}` needs a game. Add a line like `game = Game.load("pig")`.')
        draw: st.DrawFn = current_build_context().data.draw  # type: ignore[assignment]
        self._play = SeededPlay(_drawn(draw, self.game), draw(_first_seeds), lambda: draw(_turn_seeds))
        self._choices = 0
        _tell_afterward(lambda: self.playthrough)
        self._pass_chance()

    @property
    def state(self) -> State:
        return self._play.state

    @property
    def playthrough(self) -> Playthrough:
        """Every state so far."""
        return self._play.whole

    @stateful.rule(choices=st.sampled_from([1, 3, 10, 30]))
    def play(self, choices: int) -> None:
        """Make that many choices, unless the game ends first. With one to a step, a long game would never end."""
        for made in range(choices):
            if self.state.is_over:
                return
            if made:  # Hypothesis checks them only between steps
                self.check_invariants(settings(), lambda line: None, defaultdict(float))
            self._choices += 1
            self._play.move()
            self._pass_chance()

    def teardown(self) -> None:
        if not self._choices and not sys.exc_info()[1] and not _ever_asks(self._play.game):
            raise UsageError(
                f"This machine never made a choice, so it tested nothing: {self._play.game.title} has none."
            )

    def _pass_chance(self) -> None:
        while self.state.is_chance:
            self._play.move()


def _ever_asks(game: CompiledGame) -> bool:
    for seed in range(_TRIAL_GAMES):
        play = SeededPlay(game, seed, iter(range(seeded_turns(game))).__next__)
        while play.state.is_chance:
            play.move()
        if play.state.to_move:
            return True
    return False


def _drawn(draw: st.DrawFn, game: Games) -> CompiledGame:
    if not isinstance(game, Game | st.SearchStrategy):
        raise UsageError(f"A game from `Game.load`, or a strategy from `games`, is needed here, not {game!r}.")
    return (game if isinstance(game, Game) else draw(game)).compiled


def _seeds(draw: st.DrawFn, *games: CompiledGame) -> tuple[int, list[int]]:
    return draw(_first_seeds), [draw(_turn_seeds) for _ in range(max(map(seeded_turns, games)))]


def _finish(draw: st.DrawFn, play: SeededPlay) -> None:
    """Play to the end. If the rules break down, the example costs a draw for each turn before that."""
    try:
        with _off_the_clock():
            play.finish()
    except PlayError:
        for _ in range(min(play.turn, seeded_turns(play.game) + 1)):
            draw(_turn_seeds)
        _tell_afterward(lambda: play.whole)
        raise


def _played_out(draw: st.DrawFn, play: SeededPlay) -> Playthrough:
    """Return the whole game. Each turn that the test then looks at costs a draw, and a failure is told only that far."""
    _finish(draw, play)
    whole, paid, furthest = play.whole, 0, 0

    def on_look(place: int) -> None:
        nonlocal paid, furthest
        furthest = max(furthest, place)
        while paid < min(whole.turn_at(place), seeded_turns(play.game) + 1):
            paid += 1
            draw(_turn_seeds)

    def stop_watching() -> None:
        whole.on_look = lambda place: None

    def is_cut() -> bool:
        return 0 < furthest < len(whole.moves)

    whole.on_look = on_look
    cleanup(stop_watching)
    _tell_afterward(
        lambda: whole.up_to(furthest) if is_cut() else whole, lambda: "The test looked no further." * is_cut()
    )
    return whole


def _tell_afterward(game: Callable[[], Playthrough], closing: Callable[[], str] = str) -> None:
    _afterward(lambda: _tell(game(), closing()))


def _afterward(tell: Callable[[], None]) -> None:
    """If this is the last run of a test that has failed, call `tell` once the test has stopped."""
    if current_build_context().is_final and (settings.default or settings()).verbosity > Verbosity.quiet:
        cleanup(tell)


def _tell(game: Playthrough, closing: str) -> None:
    """Add a game's story to Hypothesis's report, and save its record."""
    lines, compiled = game.story, game.game
    if (left_out := len(lines) - _LONGEST_STORY) > 1:
        lines[10 : 10 + left_out] = [f"... ({left_out} more lines; `gdl replay` tells them all)"]
    turns = game.turn_at(len(game.moves)) if compiled.model.turn else 0
    length = f", in {turns} turn{'s' * (turns != 1)}" if turns else ""
    report(f"{compiled.title}, with {described(compiled.players, changed_settings(compiled.model))}{length}:")
    report("\n".join(f"  {line}" for line in (*lines, closing) if line))
    digest = hashlib.sha256(repr((compiled.files.copies.texts, game.moves)).encode(errors="replace")).hexdigest()[:8]
    path = records.home() / "failures" / f"hypothesis-{digest}.json"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        game.save(path)
        report(f"To step into it: gdl play --resume {records.quoted(path)}")
    except (OSError, GdlError) as cause:
        report(f"The game could not be saved: {cause}")


@contextlib.contextmanager
def _off_the_clock() -> Iterator[None]:
    """Keep the time inside from Hypothesis's health check, which allows a second for drawing ten examples.

    Loading and playing a game is the work that the test asked for. Hypothesis has no public way to say so.
    While it shrinks, Hypothesis also traces every line that is run, which would make play several times slower.
    """
    times, began, tracer = current_build_context().data.draw_times, time.perf_counter(), sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(tracer)
        times["generate:playing"] = times.get("generate:playing", 0.0) - (time.perf_counter() - began)
