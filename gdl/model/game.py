"""A whole game, with who starts it, its settings and its examples."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from attrs import frozen

from ..diagnostics import Diagnostic, listed
from ..keywords import Extreme
from ..loading.ruleset import RuleSet
from ..source import Located, Span
from .builtin import Constant
from .components import Board, Component, Heap
from .expressions import Const, Expr, Rule
from .looks import Looks
from .sorts import Sort
from .statements import Block, Claim, Routine


@frozen(eq=False)
class FirstNamed:
    span: Span
    player: Expr


@frozen(eq=False)
class FirstByChance:
    span: Span
    question: str  # if there is one, the people at the table answer it


@frozen(eq=False)
class FirstByContest:
    """A contest for the first turn. Everyone runs the body, and those whose keys tie for best do so again."""

    span: Span
    extreme: Extreme
    key: Expr
    body: Block


First = FirstNamed | FirstByChance | FirstByContest


@frozen(eq=False)
class _Cue(Located):
    """A line of an example's script."""

    args: tuple[Expr, ...]


class ChanceCue(_Cue):
    """A line that says what chance brings, as its one argument."""


class ExpectCue(_Cue):
    """A line whose one argument must be true."""


@frozen(eq=False)
class ChooseCue(_Cue):
    action: str


@frozen(eq=False)
class RefuseCue(_Cue):
    action: str
    reason: str | None


@frozen(eq=False)
class SaidCue(_Cue):
    """A line that checks whether a text, its one argument, has been told since the script's last move."""

    is_wanted: bool


Cue = ChanceCue | ExpectCue | SaidCue | ChooseCue | RefuseCue


@frozen(eq=False)
class Example:
    name: str
    span: Span
    players: int | None
    settings: Mapping[str, str]
    position: Block = ()
    script: tuple[Cue, ...] = ()
    from_the_start: bool = False  # its script covers `setup` and who starts, and it has no position
    checked: bool = True  # false if it asks for other settings or players than this model has


@frozen
class Setting:
    """A setting of the game. Its values are spelled as on the command line."""

    name: str
    choices: tuple[str, ...] | range
    several: bool
    default: str
    value: str


@frozen(eq=False)
class Figure:
    """A number or truth about a finished game. A figure for each player has an entry for each seat, in order."""

    formula: Expr
    condition: Expr | None  # games in which it is false are left out
    seat: int | None


@frozen
class Description:
    """The author's words for something, with their values filled in."""

    span: Span
    text: Constant


@frozen(eq=False, kw_only=True)
class Model:
    rules: RuleSet
    span: Span  # of the `game` line
    players: int
    player_counts: tuple[int, ...]
    going: str  # "left" or "right"
    words: tuple[str, ...]
    settings: Mapping[str, Setting]
    sorts: tuple[Sort, ...]
    components: tuple[Component, ...]
    refills: Mapping[Heap, Expr]  # what is shuffled into a heap when someone must draw and it is empty
    square_rules: Mapping[Board, Mapping[str, Rule]]  # the rules under `each square`
    looks: Looks
    setup: Routine
    first: First | None
    play: Routine
    turn: Routine | None
    series: Routine | None
    tried: tuple[Routine, ...]  # the routines that an `afterwards` runs
    next_player: Expr | None
    partners: Expr | None  # the partners of `me`, if there are teams
    claims: tuple[Claim, ...]  # the claims with no moment of their own
    score: Expr | None
    bot_score: Expr | None  # what bots play for, in place of their own measure of progress
    effects: Mapping[str, Const]  # for each `effect`, by its key, the list of the pieces that have it
    figures: Mapping[str, Figure]
    turn_limit: int
    examples: Mapping[str, Example]
    descriptions: Mapping[str, Description]  # by key; only those that no variant has outdated
    broken_tests: Mapping[str, tuple[Diagnostic, ...]]  # inherited tests that no longer fit the rules
    warnings: tuple[Diagnostic, ...]

    @property
    def title(self) -> str:
        return self.rules.full_title

    def population(self, sort: Sort) -> Counter[int]:
        """How many of each piece of a sort the game starts with."""
        heaps = [each for each in self.components if isinstance(each, Heap) and each.sort is sort]
        return Counter(code for heap in heaps for contents in heap.contents for code in contents)

    def __repr__(self) -> str:
        return f"<Model {self.title!r} for {self.players} players>"


def player_range(counts: tuple[int, ...]) -> str:
    """Words the numbers of players, like "3 to 10 players", "2 or 4 players" or "1 player"."""
    if counts == (1,):
        return "1 player"
    is_unbroken = len(counts) > 2 and counts[-1] - counts[0] < len(counts)
    return f"{counts[0]} to {counts[-1]} players" if is_unbroken else f"{listed(map(str, counts), 'or')} players"
