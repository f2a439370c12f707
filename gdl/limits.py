"""The bounds that make a stranger's file safe to load and run. The reference lists them for users."""

from .diagnostics import RulesError, error
from .source import Span

FORMAT = 3  # the version of the rule language that this release reads

RULE_FILE_BYTES = 500_000
CARD_FILE_BYTES = 5_000_000
WORKBOOK_BYTES = 40_000_000  # unpacked
WORKBOOK_ELEMENTS = 1_000_000  # of XML; a cell takes two to four
WORKBOOK_CELLS = 500_000  # in all sheets, with the blank ones above and to the left of others
PICTURE_BYTES = 500_000
PICTURE_PIXELS = 4_000  # each way; a small file can unpack to a huge picture
ALL_PICTURE_BYTES = 5_000_000  # in one game, since every record and every page holds them all
FILES = 50  # rule files in one game: bases, variants and parts
NESTING = 60  # blocks in blocks, formulas in formulas; keeps every tree walk within Python's stack
EXPANDED_NESTING = 150  # the same, once rules and steps are written out where they are used
PROGRAM_SIZE = 100_000  # operations, once rules and steps are written out where they are used
LOADING_STEPS = 3_000_000  # operations and list items, to work out all that is fixed before play
WORDS = 5_000  # in one kind
FIGURE_KEYS = 200  # words or numbers that one figure is given for
EDITS = 200  # of one name, by all variants together
PLAYERS = 20  # a set of seats fits one 32-bit slot
NUMBER = 1_000_000_000  # fits a 32-bit slot, and a product of two fits 64 bits
PIECES = 20_000  # different pieces of one sort, and pieces in one pile
SQUARES = 10_000  # on one board
STATE_SLOTS = 2_000_000
LIST_ITEMS = 1_000  # kept in a list whose length the rules do not bound
ADDED_PIECES = 250  # room in a stack for pieces that `add` brings in
WAITING = 100  # runs of one step that wait, by `do ... later`; there is room for 8 more for each square of a board
OPTIONS = 50_000  # at one decision
STEPS = 1_000_000  # rounds of loops between one choice, chance or turn and the next
WORK = 100_000_000  # operations between one choice or chance and the next, however many turns pass; see `core/costs.py`
MOVES_IN_TURN = 10_000  # choices and chance outcomes in one turn
TURNS = 5_000  # a game that passes this is taken not to end, unless its file states another `limit`
TYPED_TEXT = 200  # characters that a player can write in place of one text of a piece
ERRORS = 50  # reported in one run


def too_deep_when_expanded(span: Span) -> RulesError:
    return error(f"rules and steps are nested more than {EXPANDED_NESTING} deep here", span)


def too_large_when_expanded(span: Span) -> RulesError:
    hint = "Each rule and step is written out wherever it is used; use the large ones in fewer places."
    return error(f"these rules come to more than the limit of {PROGRAM_SIZE:,} operations", span, hint)
