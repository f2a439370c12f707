"""Replaces small loops with code that tests all their rounds at once. `vectorizing.py` is the way in."""
