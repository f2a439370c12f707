"""Ludo, walked in step with a model that knows no squares: only how far each pawn has come."""

import random
import re

import pytest
from support import follow, moves

from gdl.interpreter import Game

YARD, LAST_ON_RING, HOME = -1, 50, 56


class Model:
    def __init__(self, players, blocks):
        self.corners = [0, 2] if players == 2 else list(range(players))
        self.pawns = [[YARD] * 4 for _ in range(players)]
        self.blocks = blocks

    def on_ring(self, seat, steps):
        return (13 * self.corners[seat] + steps) % 52 if 0 <= steps <= LAST_ON_RING else None

    def rivals_at(self, seat, steps):
        place = self.on_ring(seat, steps)
        return [
            (rival, pawn)
            for rival, pawns in enumerate(self.pawns)
            for pawn, theirs in enumerate(pawns)
            if rival != seat and place is not None and self.on_ring(rival, theirs) == place
        ]

    def targets(self, seat, roll):
        """Where each pawn that can move would land."""
        mine = self.pawns[seat]
        found = {pawn: steps + roll for pawn, steps in enumerate(mine) if YARD < steps <= HOME - roll}
        if roll == 6 and YARD in mine:
            found[mine.index(YARD)] = 0
        return {pawn: target for pawn, target in found.items() if self.is_clear(seat, mine[pawn], target)}

    def is_clear(self, seat, steps, target):
        return not self.blocks or all(len(self.rivals_at(seat, each)) < 2 for each in range(steps + 1, target + 1))

    def move(self, seat, pawn, target):
        self.pawns[seat][pawn] = target
        for rival, theirs in self.rivals_at(seat, target):
            self.pawns[rival][theirs] = YARD


def play_turn(state, model, seat, rng):
    for attempt in range(3):
        assert state.to_move == (seat,)
        roll = rng.choice([1, 2, 3, 4, 5, 6, 6])
        state = follow(state, "Roll the die", str(roll))
        targets = {} if (attempt, roll) == (2, 6) else model.targets(seat, roll)
        if targets:
            options = {int(re.search(r"pawn (\d)", str(option))[1]) - 1: option for option in moves(state)}
            assert set(options) == set(targets)
            pawn = rng.choice(sorted(targets))
            label = str(options[pawn])
            assert ("back to the yard" in label) == bool(model.rivals_at(seat, targets[pawn])), label
            assert ("which is home" in label) == (targets[pawn] == HOME), label
            assert ("home lane" in label) == (LAST_ON_RING < targets[pawn] < HOME), label
            model.move(seat, pawn, targets[pawn])
            state = state.apply(options[pawn])
        if roll != 6 or state.is_over:
            break
    return state


@pytest.mark.parametrize(
    ("players", "blocks", "seed"),
    [
        (2, True, 0),
        *(
            pytest.param(players, blocks, seed, marks=pytest.mark.slow)
            for players, blocks in [(2, False), (3, True), (4, True), (4, False)]
            for seed in (1, 2)
        ),
    ],
)
def test_a_whole_game_in_step(players, blocks, seed):
    rng, model = random.Random(seed), Model(players, blocks)
    state = follow(Game.load("ludo", players, {"blocks": blocks}).start(), "6", *["1"] * (players - 1))
    seat = 0
    while True:
        state = play_turn(state, model, seat, rng)
        if model.pawns[seat] == [HOME] * 4:
            break
        seat = (seat + 1) % players
    assert state.result.winners == (seat,)
    assert list(state.result.scores) == [pawns.count(HOME) for pawns in model.pawns]


@pytest.mark.slow
def test_the_board_is_the_usual_cross(write, run):
    """Each route is 57 squares that touch. Turning the board a quarter turn gives the next player's."""
    variant = write("""
variant "Geometry" of ludo
rule gap(one, other) = max(abs(one's column - other's column), abs(one's row - other's row))
rule turned(square) = cross[square's row, 16 - square's column]
example geometry with players = 4:
  expect count(cross) is 52 + 4 * 6 + 4 * 4
  expect every square in cross has square is in players' route + players' yard
  expect every player in players has count(player's route) is 57
  expect every player in players has every n in [1 to 56] has gap(player's route[n], player's route[n + 1]) is 1
  expect every player in players has every n in [1 to 57] has turned(player's route[n]) is player's left's route[n]
""")
    assert "passed" in run("test", variant, "--games", 1, "--players", 4, "--seed", 1)
