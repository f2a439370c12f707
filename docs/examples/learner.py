"""Learns a game by playing it against random rivals: a linear policy for each seat, trained by REINFORCE.

`python learner.py GAME` writes policy.npy. Then, in that folder, `gdl play GAME --bot learner:Learner`.
"""

import sys

import numpy as np

from gdl.interpreter import Game
from gdl.interpreter.environments import Agent, Batch

GAMES, ROUNDS, STEPS, RATE = 512, 40, 30, 0.01


def train(game):
    rng, batch = np.random.default_rng(0), Batch(game, GAMES, seed=0)
    step, games = batch.reset(), np.arange(GAMES)
    own_seats = games % game.players
    weights = np.zeros((game.players, step.observations.shape[1], game.option_count), np.float32)
    for _ in range(ROUNDS):
        moves = []
        for _ in range(STEPS):
            is_ours = step.seats == own_seats
            logits = (step.observations @ weights)[own_seats, games] * is_ours[:, None]  # rivals pick evenly
            logits[~step.masks] = -np.inf
            actions = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            gradient = -odds / odds.sum(axis=1, keepdims=True)
            gradient[games, actions] += 1
            observations, step = step.observations, batch.step(actions)
            moves.append((is_ours, observations, gradient, step))
        returns = np.zeros(GAMES)
        for is_ours, observations, gradient, after in reversed(moves):
            returns = np.where(after.terminated | after.truncated, after.rewards[games, own_seats], returns)
            for seat in range(game.players):
                rows = is_ours & (own_seats == seat)
                weights[seat] += RATE * observations[rows].T @ (gradient[rows] * returns[rows, None])
    return weights


class Learner(Agent):
    def __init__(self):
        self.weights = np.load("policy.npy")

    def act(self, observation, mask):
        seat = observation[: len(self.weights)].argmax()  # the first plane
        return np.where(mask, observation @ self.weights[seat], -np.inf).argmax()


if __name__ == "__main__":
    np.save("policy.npy", train(Game.load(sys.argv[1])))
