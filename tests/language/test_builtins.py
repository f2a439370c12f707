"""Each built-in operation has one record. These fail, naming it, if a table that is keyed by the records lacks one."""

import pytest
from support import load, random_match

from gdl import builtins
from gdl import model as m
from gdl.builtins import boards, lists, numbers, paths, players
from gdl.cli.rulebook.vocabulary import WORDS
from gdl.constants import evaluate
from gdl.diagnostics import RulesError
from gdl.interpreter.lowering.expressions.formulas import lowerings

GAME = """game "Folding"
format 3
players 3
kind Size = small, medium, large
board field = grid 4 by 3 without square where square's column is 2 and square's row is 2
board comb = hex 3 by 3
board path = track 5 to 9
arrows up on path = 6 -> 8
board hills = hexagon 2
board sites = corners of hills
board tracks = edges of hills
each player:
  board home = grid 2 by 2
  board fences = edges of home
piece Tile(north in Size, east in Size, south in Size, west in Size, worn = false)
rule beyond(square, way) = ray(square, way)
piece Card(number in 1 to 2)
piece Wild(size in Size) of Card
rule same(x) = x
rule own = players[2]'s home
play: say "{{sample}}"
rule sample = {}
"""
# For each operation that can be folded: formulas that use it, at its edges too. Some have no value.
SAMPLES = {
    numbers.ABS: ["abs(-3)", "abs(4)", "abs(same(none))"],
    numbers.REMAINDER: ["remainder(-7, 3)", "remainder(7, -3)", "remainder(1, 0)"],
    numbers.NOT: ["not true", "3 is not 4"],
    numbers.IS: ["small is medium", "same(none) is none", 'own["a1"] is players[1]\'s home["a1"]'],
    numbers.LESS: ["small < large", "2 > 2", "same(none) < 1"],
    numbers.AT_MOST: ["2 >= 2", "3 <= 2"],
    lists.LISTING: ["[1 + 1, none]", "[[1 + 1], [3, 4]]"],
    lists.RANGE: ["[2 to 4]", "[4 to 2]"],
    lists.CONCAT: ["[1, 2] + 2 + [3]"],
    lists.MINUS: ["[1, 2, 1, 3] - [1, 4]", "[1, 1, 1] - [1, 1]"],
    lists.COPIES: ["2 * [1, 2]", "(0 - 1) * [1]"],
    lists.SUBSETS: ["[x for x in some of [1, 2, 1]]", "[x for x in 2 of [1, 2, 1, 3]]", "[x for x in 0 of [1]]"],
    lists.REVERSE: ["reverse(Size)"],
    lists.DISTINCT: ["distinct([2, 1, 2, none, none])", "distinct([2 to 1])", "distinct(own + own)"],
    lists.SORTED: ["sorted(3, -1, 3)", "sorted(reverse(Size))", "sorted([1, none])", "sorted([2 to 1])"],
    lists.LEFTOVERS: [
        "leftovers([1, 2, 2, 3], [[1, 2], [2, 3], [2, 2], [7]], [1, 2, 2, 3])",
        "leftovers([1, 2], [[1], [1, 2]], [1, 0])",
        "leftovers([1, 2], [[1]], [1])",
    ],
    lists.FINGERPRINT: ['fingerprint(Size, none, -5, own["b1"], [])', "fingerprint([1, none], 1000000000)"],
    lists.IN_FAMILY: ["[Wild(size) for size in Size]"],
    players.COPY_OF: [],  # it only ever says which copy of a component is meant, and no component folds
    lists.COUNT: ["count(field)", "count([])"],
    lists.EMPTY: ["[] is empty", "Size is empty"],
    lists.SUM: ["sum(1, 2, 3)", "sum([])", "sum([1, none])", "sum(path)", "sum(1000000000, 1)"],
    lists.MIN: ["min(3, -1)", "min(Size)", "min([2 to 1])", "min([1, none])"],
    lists.MAX: ["max(3, -1)", "max(Size)", "max([1, none])"],
    lists.CONTAINS: ["2 is in [1, 2]", "same(none) is in [1, none]", 'own["a1"] is in players[1]\'s home'],
    lists.POSITION: ["position(2, [1, 2, 2])", "position(3, [1, 2])", 'position(field["a2"], field)'],
    lists.FIRST: ["first(Size)", "first(field's rows)", "first([2 to 1])"],
    lists.LAST: ["last(Size)", "last(field's columns)", "last([2 to 1])"],
    lists.AT: ["field's rows[2]", "field's corners[0]", "field's corners[5]"],
    lists.ONLY: ["the x in [2, 2] where x > 1", "the x in [1, 2] where x > 0", "the x in [1] where x > 1"],
    players.SEAT_AFTER: ["players[3]'s left", "players[1]'s right"],
    players.OTHERS: ["players[2]'s others"],
    boards.ROWS: ["field's rows", "[s's owner for s in first(own's rows)]"],
    boards.COLUMNS: ["field's columns"],
    boards.DIAGONALS: ["field's diagonals", "comb's diagonals"],
    boards.CORNERS: ["field's corners", "path's corners"],
    boards.LINES: ["lines(field, 3)", "lines(comb, 2)"],
    boards.CELL: ["field[3, 2]", "field[2, 2]", "own[2, 1]'s owner"],
    boards.NUMBERED: ["path[count(path) + 1]", "path[count(field)]"],
    boards.COLUMN: ['own["b1"]\'s column'],
    boards.ROW: ['field["d3"]\'s row'],
    boards.NUMBER_OF: ["last(path) + 1"],
    boards.OWNER: ['own["b2"]\'s owner'],
    boards.ARROW: ["[s's arrow for s in path]"],
    boards.NEIGHBORS: ['field["a1"]\'s neighbors', 'comb["b2"]\'s neighbors'],
    boards.SIDES: ['field["c2"]\'s sides', "first(own[\"a1\"]'s sides)'s owner"],
    boards.TOWARD: ['[toward(field["c2"], way) for way in Direction]', 'toward(own["a1"], east)\'s owner'],
    boards.RAY: ['ray(field["d2"], west)', 'ray(comb["a1"], northeast)', 'ray(toward(field["a1"], west), east)'],
    boards.CONNECTED: ['connected(field["a1"], field - field["a2"])', "connected(own's corners, own)"],
    boards.OPPOSITE: ["[opposite(way) for way in Direction]", "opposite(if true then none else north)"],
    boards.TOUCHING: ['hills["b2"]\'s sites', 'sites["b2 north"]\'s tracks', "own[\"b1\"]'s fences' owner"],
    boards.TURNED: [
        "[turned(Tile(small, medium, large, large), times) for times in -5 to 5]",
        "turned(Tile(small, medium, large, large), same(none))",
    ],
    boards.SIDE: [
        "[side(Tile(small, medium, large, small), way) for way in [north, east, south, west]]",
        "side(Tile(small, medium, large, small), same(northeast))",
    ],
    paths.REACHED: [
        'connected(field["d2"], beyond(west))',
        "connected(own's corners, sides)'s owner",
        'connected(toward(field["a1"], west), sides)',
    ],
    paths.DISTANCE: [
        'distance(field["a2"], [field["c2"], field["d3"]], sides)',
        'distance(field["a1"], field["a1"], neighbors)',
        'distance(field["a1"], field["b1"], beyond(north))',
        'distance(own["a1"], players[1]\'s home, sides)',
    ],
    paths.LONGEST_PATH: ['longest_path(hills["b2"]\'s sites, neighbors)', "longest_path(path - path[7], sides)"],
}
FOLDED = [builtin for builtin in builtins.ALL if builtin.fold]


def name_of(builtin):
    return builtin.name


@pytest.mark.parametrize("builtin", builtins.ALL, ids=name_of)
def test_it_is_lowered(builtin):
    assert builtin in lowerings(), f"`{builtin.name}` has no entry in any `LOWERINGS` of interpreter/lowering"


@pytest.mark.parametrize("builtin", builtins.FUNCTIONS.values(), ids=name_of)
def test_a_function_has_its_words(builtin):
    assert builtin in WORDS, f"`{builtin.name}` has no entry in `WORDS` of cli/rulebook/vocabulary.py"
    assert WORDS[builtin].count("{}") == len(builtin.params)


@pytest.mark.parametrize("builtin", FOLDED, ids=name_of)
def test_folding_equals_running(builtin, write):
    assert builtin in SAMPLES, f"`{builtin.name}` has no entry in `SAMPLES`, in this file"
    for sample in SAMPLES[builtin]:
        game = load(write(GAME.format(sample)))
        (say,) = game.model.play.main.body
        assert any(isinstance(part, m.Call) and part.builtin is builtin for part in m.within(say.text)), sample
        assert folded(game, say.text) == run(game), sample


def folded(game, text):
    try:
        return [game.wording.constant(evaluate(text))]
    except RulesError:
        return "no value"


def run(game):
    try:
        return game.wording.story(random_match(game, seed=0).entries[0].events, game.everyone)
    except RulesError:
        return "no value"
