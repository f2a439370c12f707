"""The small closed sets of words in the language. The syntax tree and the model share them."""

import enum


class Operator(enum.Enum):
    PLUS = "+"
    MINUS = "-"
    TIMES = "*"
    DIVIDE = "/"


class Connective(enum.Enum):
    AND = "and"
    OR = "or"


class Relation(enum.Enum):
    IS = "is"
    IS_NOT = "is not"
    IS_IN = "is in"
    IS_NOT_IN = "is not in"
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="


class Quantifier(enum.Enum):
    SOME = "some"
    EVERY = "every"
    NO = "no"


class Extreme(enum.Enum):
    LOWEST = "lowest"
    HIGHEST = "highest"


class Visibility(enum.Enum):
    OPEN = "open"
    PRIVATE = "private"  # its owner sees it
    HIDDEN = "hidden"  # nobody does


class ClaimKind(enum.Enum):
    """A claim is a named condition that is looked at during play."""

    WIN = "win"
    SHARED_WIN = "shared win"
    END = "end"
    ALWAYS = "always"
    SOMETIMES = "sometimes"

    @property
    def is_win(self) -> bool:
        return self in (ClaimKind.WIN, ClaimKind.SHARED_WIN)

    @property
    def is_property(self) -> bool:
        """Whether the claim is a test. The other kinds end the game."""
        return self in (ClaimKind.ALWAYS, ClaimKind.SOMETIMES)


# The names of what a game has only one of. The space in each keeps it apart from any name that a designer can give.
SETUP = "the setup"
PLAY = "the play"
TURN = "the turn"
SERIES = "the series"
TEAM = "the team"
SCORE = "the score"
LIMIT = "the limit"
EFFECT = "the effect"  # the step that runs the effects of a piece
GAME = "the game"  # only `about` names it
FIRST_PLAYER = "first player"
NEXT_PLAYER = "next player"
BOT_SCORE = "bot score"
PHASES = (SETUP, PLAY, TURN, SERIES)


def as_written(key: str) -> str:
    """Returns a key as a rule file writes it: `turn` for "the turn"."""
    return key.removeprefix("the ")
