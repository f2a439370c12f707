"""The words for what is built into the language, which the rulebook and the exact reading share."""

from gdl.builtins import boards, lists, numbers, players
from gdl.keywords import ClaimKind, Operator

OPERATORS = {Operator.PLUS: "plus", Operator.MINUS: "minus", Operator.TIMES: "times", Operator.DIVIDE: "divided by"}
OUTCOMES = {
    ClaimKind.WIN: "you win",
    ClaimKind.SHARED_WIN: "you win, alone or with others,",
    ClaimKind.END: "the game ends",
}
# The words for each function, with a place for each argument.
WORDS = {
    numbers.ABS: "{} without its sign",
    numbers.REMAINDER: "what is left over from dividing {} by {}",
    lists.COUNT: "the number of {}",
    lists.SUM: "the total of {}",
    lists.MIN: "the lowest of {}",
    lists.MAX: "the highest of {}",
    lists.FIRST: "the first of {}",
    lists.LAST: "the last of {}",
    lists.REVERSE: "{} in reverse",
    lists.SORTED: "{} from lowest to highest",
    lists.FINGERPRINT: "the exact arrangement of {}",
    lists.LEFTOVERS: "what is left of {} after taking out the best of {} that do not overlap, going by {}",
    lists.EMPTY: "{} is empty",
    lists.POSITION: "the place of {} among {}",
    players.KNOWS: "{} knows {}",
    boards.LINES: "the straight runs on {} of {} squares",
    boards.TOWARD: "the next square from {} going {}",
    boards.RAY: "the squares from {} going {}",
    boards.CONNECTED: "the squares joined to {} among {}",
}
