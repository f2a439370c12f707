"""Works out which secrets fit all that a seat has seen and done. `particle_filter.py` is the way in.

A seat's history has a *moment* for each time that play waited for a choice. A *world* is an imagined game that gives
the same history, with a *leg* of moves leading to each moment. Each of those moves is a *step* (`ImaginedMove`). To
*stir* a world is to change its unseen steps at random while it still fits.

`replay.py` makes moves and checks them, `backtracking.py` finds one leg, and `repair.py` changes the worlds, steered by
`clues.py`.
"""
