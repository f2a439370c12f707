"""The commands. `flags` has the options that they share, and `study` runs the simulations that several need.

A command imports NumPy, SciPy and the engines only when it runs, since together they take over a second to load.
"""
