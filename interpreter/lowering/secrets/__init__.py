"""Writes the code that keeps track, during play, of which seats know each value and piece."""
