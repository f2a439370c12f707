"""A module for each command, with the `flags` that they share and the `study` that two of them run.

Each command imports what is slow to load only when it runs, so that all start quickly.
"""
