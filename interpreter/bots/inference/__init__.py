"""Works out which secrets fit all that a seat has seen and done. `particle_filter.py` is the way in."""
