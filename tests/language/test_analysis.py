"""What the analysis says of each routine, and that it looks only at code that the game can reach."""

import pytest
from support import load

from gdl.interpreter.core import program as c
from gdl.loading.files import bundled

GAME = """game "Traces"
players 2
piece Card(number in 1 to 3)
deck cards of Card = 4 * all
stack table of Card
stack spare of Card
value round = 0
each player:
  private pile hand of Card
  private value plan in 1 to 3
setup:
  as players: do fill
step fill: draw 2 from cards to my hand
turn: must lay, scheme, peek
action lay(card in my hand):
  move card to table
  say "{me} lays a card."
action scheme(number in 1 to 3): set my plan = number
action peek:
  needs my left's hand is not empty
  show my left's hand to me
  if round > 1: say "Again!"
end over when count(table) is 4
step idle:
  add Card(1) to spare
  shuffle spare
example extra:
  add Card(1) to table
  expect count(table) is 1
"""


def names(components):
    return sorted(each.name for each in components)


@pytest.fixture
def analysis(write):
    return load(write(GAME)).lowered.analysis


@pytest.mark.parametrize(
    ("name", "reads", "writes", "reveals", "tells", "conceals", "lays_open"),
    [
        ("fill", [], ["cards", "hand"], [], False, False, set()),
        ("lay", [], ["hand", "table"], [], True, False, {0}),
        ("scheme", [], ["plan"], [], False, True, set()),
        ("peek", ["hand", "round"], [], ["hand"], False, False, set()),
        ("the turn", ["hand", "round"], ["hand", "plan", "table"], ["hand"], False, False, set()),
    ],
)
def test_a_routines_summary(analysis, name, reads, writes, reveals, tells, conceals, lays_open):
    (found,) = (summary for routine, summary in analysis.summaries.items() if routine.name == name)
    assert (names(found.reads), names(found.writes), names(found.reveals)) == (reads, writes, reveals)
    assert (found.tells, found.conceals, found.lays_open) == (tells, conceals, lays_open)


def test_an_unused_step_and_an_example_change_nothing(analysis):
    assert not analysis.usage.added
    assert names(analysis.usage.shuffled) == ["cards"]


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled())
def test_the_lowered_code_writes_just_the_values_and_pieces_that_the_analysis_says(name):
    lowered = load(name).lowered
    stores = {s.region for s in c.walk(lowered.program.body) if isinstance(s, c.Store | c.Fill)}
    written = [each for each, area in lowered.areas.items() if stores & {area.cells, area.counts}]
    summaries = lowered.analysis.summaries.values()
    assert names(written) == names({each for summary in summaries for each in summary.writes})
