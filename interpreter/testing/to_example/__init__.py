"""Writes a game that was played as an example, ready to paste into its rule file."""
