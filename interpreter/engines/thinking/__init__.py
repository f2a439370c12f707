"""How the sensible bot and the search think, on either engine.

`kernels/` holds the code that has to be fast. It is a small subset of Python, which the reference engine runs as it is,
and `native/kernels.py` compiles. The other modules set it up for a game, tune it, and call it.
"""
