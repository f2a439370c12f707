"""The two engines that play games on raw slots: the reference interpreter, and native code.

Each engine implements the `Runner` of `protocol.py`: one in `reference.py`, and the other in `native/`. `engine.py`
picks a runner, and builds bulk play and walking on it. `stepping.py` steps many games at once for the environments.
"""
