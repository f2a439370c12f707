"""Defaults that a command shares with the pytest plugin. This imports nothing, since every run of pytest loads it."""

SHORTEN_SECONDS = 30
