"""Steps a second of Connect Four, in CPU time: `pettingzoo_env` beside PettingZoo's own, and `Batch` beside pyspiel.

PettingZoo's own game needs pygame, which nothing else here does: `pip install pygame`.
"""

import random
import time
from functools import partial

import numpy as np
import pyspiel
from speed import side_by_side, spread

from gdl.interpreter import Game
from gdl.interpreter.environments import Batch, pettingzoo_env

SECONDS = 0.4
SIZE = 4096


def rate(play):
    """`play` gives how many steps it took."""
    began, steps = time.process_time(), 0
    while time.process_time() - began < SECONDS:
        steps += play()
    return steps / (time.process_time() - began)


def aec_game(env):
    env.reset()
    steps = 0
    for _ in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.step(None)
        else:
            env.step(random.choice(observation["action_mask"].nonzero()[0].tolist()))
            steps += 1
    return steps


def spiel_games(game, observes):
    steps = 0
    for _ in range(20):
        state = game.new_initial_state()
        while not state.is_terminal():
            if observes:
                state.observation_tensor()
            state.apply_action(random.choice(state.legal_actions()))
            steps += 1
    return steps


class RandomBatch:
    """Picks evenly among each mask's options, by a table, and the time for that counts."""

    def __init__(self, game):
        self.batch, self.rng = Batch(game, SIZE, seed=0), np.random.default_rng(0)
        self.step = self.batch.reset()
        columns = range(game.option_count)
        legal = [[column for column in columns if mask >> column & 1] or [0] for mask in range(1 << len(columns))]
        self.table = np.array([np.resize(each, 420) for each in legal])  # 420 is a multiple of every length
        self.bits = (1 << np.array(columns)).astype(np.float32)

    def __call__(self):
        masks = (self.step.masks @ self.bits).astype(np.intp)
        self.step = self.batch.step(self.table[masks, self.rng.integers(420, size=SIZE)])
        return SIZE


def compare(name, ours, peer, theirs, target):
    speed, other, ratios = side_by_side(partial(rate, ours), partial(rate, theirs))
    print(f"{name}: {speed:,.0f} steps a second, {spread(ratios)} the {other:,.0f} of {peer} (target {target})")


def main():
    game, theirs = Game.load("connect_four"), pyspiel.load_game("connect_four")
    batch = RandomBatch(game)
    compare("Batch", batch, "pyspiel with observations", partial(spiel_games, theirs, True), 5)
    compare("Batch", batch, "pyspiel with none", partial(spiel_games, theirs, False), 5)
    try:
        from pettingzoo.classic.connect_four import connect_four
    except ImportError as cause:
        return print(f"PettingZoo's own Connect Four will not load: {cause}")
    ours = partial(aec_game, pettingzoo_env(game))
    compare("pettingzoo_env", ours, "PettingZoo's", partial(aec_game, connect_four.env()), 1)
    compare("pettingzoo_env", ours, "PettingZoo's with no wrappers", partial(aec_game, connect_four.raw_env()), 1)
