"""Defaults that a command shares with the pytest plugin. Both load this at every start."""

SHORTEN_SECONDS = 30
