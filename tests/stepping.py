"""What the tests of the environments share."""

import functools

import numpy as np
from support import ROOT

from gdl.interpreter import Game


@functools.cache
def game(name, players=None):
    """A bundled game, or one in environments/games. It is loaded once, and so compiled once."""
    path = ROOT / "tests" / "interpreter" / "environments" / "games" / f"{name}.gdl"
    return Game.load(path if path.exists() else name, players)


def random_actions(masks, rng):
    return (rng.random(masks.shape) + masks).argmax(axis=1)


def allowed(mask):
    return np.flatnonzero(mask).tolist()
