"""What makes play quick must change nothing: sampling an option, cutting subsets short, and keeping machine code."""

import itertools
import json
from collections import Counter

import pytest
from scipy import stats
from support import ROOT, load

pytest.importorskip("llvmlite")

from gdl.interpreter.engines.engine import Engine
from gdl.interpreter.engines.native import machine_code, picking
from gdl.interpreter.engines.protocol import SCORES, STATUS, Job, Status

TABLE = """game "One choice"
players 1
piece Stone
piece Card(number in 1 to 9)
board field of Stone = grid 9 by 9
pile hand of Card = all
value picked = 0
setup:
  for square in [field["a1"], field["b2"], field["i9"], field["c8"], field["b8"]]: add Stone to square
rule stones = each square in field where square is not empty
rule code(square) = position(square, field)
score = picked
action hop(start in stones, target in field):
  needs target is empty and target is in start's neighbors
  set picked = 100 * code(start) + code(target)
action slide(start in stones, way in [north, east], target in ray(start, way)):
  needs target is empty
  set picked = 10000 + 100 * code(start) + code(target)
action join(square in field):
  needs square is empty and afterwards(count(connected(square, stones)) > 1)
  add Stone to square
  set picked = 20000 + code(square)
action lay(cards in 3 of hand):
  needs sum(cards' number) is in [10, 15]
  set picked = 30000 + sum(card's number * card's number * card's number for card in cards)
action either(square in [field["a2"], field["a3"]] + stones): set picked = 40000 + code(square)
action rest: set picked = 1
action never(square in field):
  needs count(connected(square, stones)) > 5
  set picked = 2
"""


def one_choice(write, offer):
    unused = {"hop", "slide", "join", "lay", "either", "rest", "never"} - set(offer.replace(",", "").split())
    return load(write(TABLE + f"play: as players: {offer}\nstep spare: must {', '.join(unused)}\n"))


def assert_even(game):
    start = game.start()
    expected = Counter(start.apply(option).result.scores[0] for option in start.options(0))
    counts = Counter(Engine(game).play(Job(1, range(600 * expected.total()), 10)).rows[:, SCORES].tolist())
    assert set(counts) == set(expected)
    assert stats.chisquare([counts[each] for each in expected], [600 * n for n in expected.values()]).pvalue > 0.001


@pytest.mark.parametrize(
    "offer", ["must hop, slide, rest", "may join, never", "must lay, rest", "must hop, either", "may join, either"]
)
def test_a_sampled_option_is_an_even_pick(write, monkeypatch, offer):
    sampled = []
    monkeypatch.setattr(
        picking.Sampler, "compile", lambda self, real=picking.Sampler.compile: sampled.append(real(self))
    )
    assert_even(one_choice(write, offer))
    assert sampled


def test_a_pick_is_even_although_its_parts_are_uneven():
    assert_even(load(ROOT / "tests/interpreter/engines/programs/uneven.gdl"))


def test_with_no_option_nobody_declines(write):
    game = one_choice(write, "may never")
    assert Engine(game).trace(Job(1, range(1), 10), 5) == []


RARE_ERROR = """game "An error in one option of a thousand"
players 1
play: as players: must name
action name(number in 1 to 1000):
  needs count(each other in 1 to 3 where other / (number - 777) < 5) > 0
  say "{number}"
"""


def test_an_error_in_an_option_that_was_not_picked_is_found(write, run):
    path = write(RARE_ERROR)
    thorough, quick = (Engine(load(path), thorough).play(Job(1, range(50), 10)).rows for thorough in (True, False))
    assert set(thorough[:, STATUS].tolist()) == set(quick[:, STATUS].tolist()) == {Status.FAULT}
    assert "number - 777" in run("simulate", path, "--games", 5, "--jobs", 1, status=1)


COINS = [1, 1, 1, 2, 2, 3, 5, 5]
NEEDS = {
    "sum(coins' worth) is 5": lambda coins: sum(coins) == 5,
    "sum(coins' worth) >= 12": lambda coins: sum(coins) >= 12,
    "sum(coin's worth - 2 for coin in coins) <= 0": lambda coins: sum(coins) <= 2 * len(coins),
    "count(coins) is 2 or sum(coins' worth) is 15": lambda coins: len(coins) == 2 or sum(coins) == 15,
    "coins is alike and count(coins) > 1": lambda coins: len(set(coins)) == 1 < len(coins),
    "max(coins' worth) - min(coins' worth) is count(coins) - 1": lambda c: max(c) - min(c) == len(c) - 1,
    "min(coins' worth) is 1 and Coin(3) is not in coins": lambda coins: min(coins) == 1 and 3 not in coins,
    "Coin(5) is in coins and count(coins) < 3": lambda coins: 5 in coins and len(coins) < 3,
    "count(coins) > 1 and 6 / (count(coins) - 1) is 2": lambda coins: len(coins) == 4,
    "count(coins) > 2 and every coin in coins has 1 / (coin's worth - min(coins' worth) + 1) >= 0": lambda c: (
        len(c) > 2
    ),
    "last(coins) is Coin(3)": lambda coins: coins[-1] == 3,
}


@pytest.mark.parametrize("need", NEEDS)
def test_cutting_subsets_short_loses_none(write, need):
    game = load(
        write(f"""game "Pay"
players 1
piece Coin(worth in 1 to 5) called "{{worth}}"
pile purse of Coin = {", ".join(f"Coin({each})" for each in COINS)}
rule alike(things) = every thing in things is first(things)
play: as players: must pay
action pay(coins in some of purse):
  label "{{coins' worth}}"
  needs {need}
  remove coins
""")
    )
    subsets = {each for size in range(1, 9) for each in itertools.combinations(COINS, size)}
    offered = [tuple(int(letter) for letter in str(each) if letter.isdigit()) for each in game.start().options(0)]
    assert offered == sorted(filter(NEEDS[need], subsets))


def test_a_few_ways_to_pay_are_found_among_countless_subsets(write):
    game = load(
        write("""game "Pay"
players 1
piece Coin(worth in 1 to 4)
pile purse of Coin = 60 * all
play: as players: must pay
action pay(coins in some of purse):
  needs sum(coins' worth) is 4 else "it costs 4"
  remove coins
""")
    )
    assert len(game.start().options(0)) == 5
    assert Engine(game, thorough=True).play(Job(1, range(9), 10)).rows[:, STATUS].tolist() == [Status.FINISHED] * 9


def test_machine_code_is_kept_and_its_loss_costs_only_time(tmp_path, monkeypatch):
    compiles = []
    real = machine_code._optimized
    monkeypatch.setattr(machine_code, "_optimized", lambda *given: compiles.append(1) or real(*given))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")

    def compiled_and_played():
        compiles.clear()
        rows = Engine(load("breakthrough")).play(Job(1, range(20), 500)).rows.tolist()
        return len(compiles), rows

    first, rows = compiled_and_played()
    assert (first, compiled_and_played()) == (1, (0, rows))
    [kept] = (tmp_path / "cache" / "native").iterdir()
    whole = kept.read_bytes()
    for damaged in (b"", whole[:-100], whole[:200] + bytes(50) + whole[250:]):
        kept.write_bytes(damaged)
        assert compiled_and_played() == (1, rows)
    assert compiled_and_played() == (0, rows)
    kept.unlink()
    kept.parent.rmdir()
    kept.parent.write_text("a file where the folder should be")
    assert compiled_and_played() == (1, rows)


def test_the_profile_names_the_slow_line(write, run):
    path = write("""game "One slow line"
players 1
die dice = 1 to 6
value total = 0
play:
  roll dice
  set total = sum(remainder(number * number, dice + 6) for number in 1 to 20000)
score = total
""")
    slowest, *_ = json.loads(run("profile", path, "--seconds", 0.3, "--json"))["lines"]
    assert (slowest["line"], slowest["share"] > 0.5) == (7, True)
