"""A kit to print, for playing at a real table."""
