"""Lowers the choices that players make: the pause, its options, and their numbers."""
