"""Searches for leaks. Two games that differ only in what the first seat may not know must look the same to it.

A generated rule file has some episodes. In each, another player comes by a secret number (a source), passes it along
(a carrier) and puts it in a secret place (a sink). What all can see, such as the size of a pile, is the same whatever
the number. Between episodes come other statements, and a choice for the first seat, at which the games are compared.

Set GDL_LEAK_FILES for a longer search.
"""

import os
import random
import textwrap

import pytest
from support import load

from gdl.interpreter import PlayError
from gdl.interpreter.bots.memory import Memory
from gdl.interpreter.bots.sampling import sample
from gdl.interpreter.runtime.match import Match, by_chance, find
from gdl.interpreter.runtime.records import Move, Seat
from gdl.interpreter.runtime.refusals import refusals
from gdl.interpreter.runtime.state import begin, step

FILES = int(os.environ.get("GDL_LEAK_FILES", 25))
PLACES = """game "Leaks"
players 3
piece Card(n in 1 to 3)
board path = track 1 to 3
deck cards of Card = 5 * all
hidden pile box of Card = 5 * all
hidden stack heap of Card
hidden value key in 1 to 3 = 1
pile market of Card = 4 * all
die dice = 1 to 3
value small in 0 to 1 = 0
each player:
  private pile hand of Card = 5 * all
  private pile laid of Card
  private stack tower of Card
  private value plan in 1 to 3 = 1
  private die cup = 1 to 3
  private token spy on path = 1
  private board land of Card = grid 9 by 1
each square in path:
  hidden value mine = 0
rule same(number) = 4 - (4 - number)
score = my plan + count(my laid)
action look(number in 1 to 3):
  label "Look at {number}, {my left's laid} and {key}"
  needs number < 3 else "not with {my left's plan} and {my right's tower}"
  say "{me} sees {my left's spy}, {box} and {path[1]'s mine}." to me
step show_all:
  show key
  show box
  show heap
  show path's mine
  show players' plan
  show players' laid
  show players' tower
  show players' spy
"""

# Each stows X.
VALUE_SINKS = [
    "set my plan = X",
    "set key = X",
    "set path[X]'s mine = 1",
    "move my spy to X",
    "deal [X, X] to players[1]'s others' plan",
]
PIECE_SINKS = [
    "add Card(X) to my laid",
    "add Card(X) under my tower",
    "add Card(X) to box",
    "add Card(X) to heap",
    "add Card(X) to my land[EPISODE, 1]",
    "move Card(X) from my hand to my laid",
    "move Card(X) from my hand to my tower",
    "move Card(X) from my hand to my land[EPISODE, 1]",
    "move Card(X) from my hand under heap",
    "move Card(X) from my hand to box",
    "move Card(X) from box to my laid",
    "move Card(X) from cards to my laid",
    "move first(each one in my hand where one's n is X) to my laid",
    "remove Card(X) from my hand",
    "shuffle first(each one in my hand where one's n is X) into cards",
]
SINKS = VALUE_SINKS + PIECE_SINKS
# Each takes `x` to a sink, which is given the formula in brackets.
CARRIERS = [
    "SINK(x)",
    "SINK(same(x))",
    "let y = 4 - x\nSINK(y)",
    "let y = 1\nset y = x\nSINK(y)",
    "let y = 0\nrepeat x times: set y = y + 1\nSINK(y)",
    "let y = 1\nif x is 2: set y = 3\nSINK(y)",
    "let y = 1\nfor z in [1 to 3] where z <= x: set y = z\nSINK(y)",
    "if x is 1: SINK(1)\nelse if x is 2: SINK(2)\nelse: SINK(3)",
    "for z in [1 to 3] where z is x: SINK(z)",
    "for z in [1 to 3]:\n  if z is x: SINK(z)",
    "let ys = [x, x]\nSINK(max(ys))",
    "as me: SINK(x)",
    "do stow_EPISODE(x)",
    "must confirm_EPISODE(x)",
]
BY_CHANCE = [
    "pick x in [1 to 3]",
    "pick picked in Card\nlet x = picked's n",
    "pick picked in my hand\nlet x = picked's n",
    "draw from cards to my laid as drawn\nlet x = drawn's n",
    "draw from box to my tower as drawn\nlet x = drawn's n",
    "roll my cup\nlet x = my cup",
    "deal [1 to 3] to players[1]'s others' plan\nlet x = my plan",
    "let x = my plan",
]
# A line that ends in `# open` brings the same in both games.
BETWEEN = [
    "roll dice  # open",
    "draw from market to players[2]'s laid  # open",
    "shuffle cards",
    "shuffle heap into cards",
    "as players[2]: draw 2 from cards to my tower",
    "as players[2]: move my laid to my right's right's hand",
    "as players[3]: move my tower to heap",
    "show players[2]'s plan to players[3]",
    "show players[3]'s laid to players[2]",
    "say \"{key}, {heap}, {players[2]'s laid}, {players[3]'s spy} and {players[2]'s plan + 1}\"",
]
ENDINGS = [
    'end game "{key}"',
    "set small = key + 1",
    "set small = players[2]'s plan + 1",
    "set small = [0][key + 1]",
    "move Card(key) from players[1]'s laid to box",
    "deal [7, 8, 9] to players' plan",
    "pick bad in [4 to 6]\nset key = bad",
]


def block(head, body):
    return f"{head}:\n{textwrap.indent(body, '  ')}\n"


def episode(rng, number):
    """Its lines in `play`, and the declarations that they need."""
    sink, carrier, who = rng.choice(SINKS), rng.choice(CARRIERS), f"as players[{rng.choice([2, 3])}]"
    body = carrier
    for formula in ("x", "same(x)", "y", "z", "1", "2", "3", "max(ys)"):
        body = body.replace(f"SINK({formula})", sink.replace("X", f"({formula})"))
    declared = ""
    if "stow_" in carrier or "confirm_" in carrier:
        head = "step stow_EPISODE(w)" if "stow_" in carrier else "action confirm_EPISODE(w)"
        declared = block(head, sink.replace("X", "w"))
    match rng.choice(["chance", "chance", "part", "part", "piece", "action", "sealed", "decline"]):
        case "chance":
            lines = block(who, f"{rng.choice(BY_CHANCE)}\n{body}")
        case "part":
            lines = f"{who}: must act_EPISODE\n"
            declared += block("action act_EPISODE(x in 1 to 3)", body)
        case "piece":
            lines = f"{who}: must act_EPISODE\n"
            declared += block("action act_EPISODE(held in my hand)", f"let x = held's n\n{body}")
        case "action":
            lines = f"{who}: must one_EPISODE, two_EPISODE\n"
            declared = "".join(
                block(f"action {name}_EPISODE", sink.replace("X", x)) for name, x in [("one", "1"), ("two", "2")]
            )
        case "sealed":
            own = rng.choice(
                [each for each in SINKS if not any(w in each for w in ("key", "path", "box", "heap", "cards", "deal"))]
            )
            lines = "as players[1]'s others at once: must act_EPISODE\n"
            declared = block("action act_EPISODE(x in 1 to 3)", own.replace("X", "x"))
        case _:
            lines = f"{who}: may act_EPISODE, wait_EPISODE\n"
            declared = block("action act_EPISODE(x in 1 to 3)", rng.choice(VALUE_SINKS).replace("X", "x"))
            declared += 'action wait_EPISODE: label "Wait"\n'
    return lines.replace("EPISODE", str(number)), declared.replace("EPISODE", str(number))


def generated(seed):
    rng, play, declared = random.Random(seed), "if small is 1: do show_all\n", ""
    for number in range(1, 5):
        lines, more = episode(rng, number)
        play += f'{lines}{rng.choice(BETWEEN)}\nas players[1]: must look asking "Is it {{my left\'s plan}}?"\n'
        declared += more
    return PLACES + declared + block("play", play + rng.choice(ENDINGS))


def witnessed(game, seed):
    """All that the first seat gets from one game. The seed decides only the secrets."""
    openly, secretly = random.Random(0), random.Random(seed)
    state, events = begin(game)
    while True:
        yield from game.wording.story(game.gather(events), 1)
        if state.is_over:
            return
        if state.is_chance:
            move = by_chance(state, openly if state.span.whole_line.endswith("# open") else secretly)
        elif state.to_move == (0,):
            yield state.view(0), state.view()
            yield [refusal.reason for refusal in refusals(state, 0)]
            yield sample(state, 0, random.Random(0), trial=0)  # all that a hint or a bot is given
            move = openly.choice(state.options(0))
        else:
            move = secretly.choice(state.options(state.to_move[0]))
        try:
            state, events = step(state, move)
        except PlayError as fault:
            yield from game.wording.story(fault.events, 1)
            yield str(fault)
            return


@pytest.mark.parametrize("seed", range(FILES))
def test_games_that_differ_only_in_secrets_look_the_same(write, seed):
    game = load(write(text := generated(seed)))
    first, *twins = (list(witnessed(game, secrets)) for secrets in range(4))
    assert sum(isinstance(each, tuple) for each in first) == 4, text
    for twin in twins:
        assert twin == first, text


def remembered(game, seed):
    """The first seat's history and samples at each of its choices. The seed decides only the secrets."""
    openly, secretly = random.Random(0), random.Random(seed)
    match, memory = Match(game, [Seat(name) for name in game.names], 0), Memory(game, 0, size=2)
    while not (match.fault or (state := match.state).is_over):
        if state.is_chance:
            match.play(by_chance(state, openly if state.span.whole_line.endswith("# open") else secretly))
        elif state.to_move == (0,):
            deal = memory.sampler(match.history(0), state, random.Random(0))
            guesses = [deal() for _ in range(3)]
            assert all(guess.view(0) == state.view(0) for guess in guesses)
            yield match.history(0), guesses
            match.play(openly.choice(state.options(0)))
        else:
            match.play(secretly.choice(state.options(state.to_move[0])))


@pytest.mark.parametrize("seed", range(FILES // 6))
def test_games_that_differ_only_in_secrets_are_remembered_alike(write, seed):
    game = load(write(text := generated(seed)))
    first, twin = (list(remembered(game, secrets)) for secrets in range(2))
    assert len(first) == 4, text
    assert twin == first, text


def test_the_comparison_sees_a_secret_that_is_told(write):
    game = load(
        write(f"{PLACES}play:\n  if small is 1: do show_all\n  pick x in [1 to 3]\n  set key = x\n  show key\n")
    )
    assert len({tuple(witnessed(game, secrets)) for secrets in range(4)}) > 1


def test_several_cards_taken_blind_are_not_named_and_an_older_record_of_them_opens(write):
    game = load(
        write("""game "Blind pair"
players 2
piece Card(number in 1 to 3) called "card {number}"
deck cards of Card = all
each player:
  private pile hand of Card
setup:
  as players[2]: draw 3 from cards to my hand
play: as players[1]: must take
action take(two in 2 of my left's hand): move two to cards
""")
    )
    state, rng = game.start(), random.Random(1)
    while state.is_chance:
        state = state.apply(by_chance(state, rng))
    assert {str(option) for option in state.options(0)} == {"Take (hidden)"}
    assert find(state, Move(0, "Take card 1 and card 3", 0)) == state.options(0)[1]
