"""Lowers statements and the course of a game. `flow.py` hands each kind of statement to the module that knows it."""
