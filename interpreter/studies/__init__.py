"""Figures about a game: sampled by `simulating`, or exact by `solving`."""
